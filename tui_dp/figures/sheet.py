"""Figures as the bytes of a file. They need no window, and ignore the user's matplotlibrc."""

import io
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font

from .kinds import Picture, companions, draw, picture_for
from .spec import FigureSpec
from .style import INK, drawable

PRINT_DPI, SCREEN_DPI = 300, 100
MARGIN, GAP = 0.12, 0.3  # inches, around a figure and between its pictures
# For the characters that matplotlib's own font lacks, whichever of these are installed.
FALLBACK_FONTS = ("Noto Sans CJK JP", "Microsoft YaHei", "Hiragino Sans", "Arial Unicode MS")
SETTINGS: dict[str, Any] = {
    "svg.fonttype": "none",  # Text stays text.
    "svg.hashsalt": "tui-dp",  # The same figure gives the same file.
    "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
    "agg.path.chunksize": 10_000,  # A longer path can overflow the renderer.
    "axes.formatter.useoffset": False,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": INK,
}
# No dates, so that the same figure gives the same file.
METADATA: dict[str, dict[str, Any]] = {
    "png": {},
    "pdf": {"CreationDate": None},
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
}


@contextmanager
def house_style(kind: str) -> Iterator[None]:
    """The settings under which a file of this kind is drawn and saved."""
    installed = fontManager.get_font_names()
    fonts = ["DejaVu Sans", *(name for name in FALLBACK_FONTS if name in installed), "sans-serif"]
    log = logging.getLogger("matplotlib.font_manager")
    level = log.level
    log.setLevel(logging.ERROR)  # It remarks on the weight of a fallback font.
    before = drawable.get()
    try:
        settings = SETTINGS | {"font.family": fonts}
        with matplotlib.style.context(["default", settings]), warnings.catch_warnings():
            if kind == "svg":  # Its viewer draws the text, with fonts of its own.
                warnings.filterwarnings("ignore", "Glyph .* missing from")
            else:
                drawable.set(_code_points(*fonts))
            yield
    finally:
        drawable.set(before)
        log.setLevel(level)


@cache
def _code_points(*families: str) -> frozenset[int]:
    fonts = (get_font(findfont(FontProperties(family=[family]))) for family in families)
    return frozenset(code for font in fonts for code in font.get_charmap())


def blank_axis(size: tuple[float, float]) -> tuple[Figure, Axes]:
    """A figure that is all axis. Its labels lie outside, and saving takes them in."""
    figure = Figure(figsize=size, dpi=SCREEN_DPI)
    FigureCanvasAgg(figure)
    return figure, figure.add_axes((0, 0, 1, 1))


def saved(figure: Figure, kind: str, dpi: int = PRINT_DPI) -> bytes:
    """The figure as "png", "pdf" or "svg"."""
    stream = io.BytesIO()
    figure.savefig(
        stream,
        format=kind,
        dpi=dpi,
        bbox_inches="tight",
        pad_inches=MARGIN,
        metadata=METADATA[kind],
    )
    return stream.getvalue()


def picture_file(spec: FigureSpec, kind: str, dpi: int = PRINT_DPI) -> bytes:
    """The environment's picture as "png", "pdf" or "svg"."""
    with house_style(kind):
        picture = picture_for(spec.env)
        figure, ax = blank_axis(picture.size())
        draw(picture, ax, spec)
        width, height = picture.size()
        for companion in companions(picture, spec):
            _add(figure, companion, spec, beside=width <= height)
        return saved(figure, kind, dpi)


def _add(figure: Figure, picture: Picture, spec: FigureSpec, beside: bool) -> None:
    """Draw one more picture, clear of all that is there: to its right, or else beneath it."""
    taken = figure.get_tightbbox()  # in inches
    (wide, high), (width, height) = figure.get_size_inches(), picture.size()
    ax = figure.add_axes((0, 1 - height / high, width / wide, height / high))
    picture.draw(ax, spec)
    needed = ax.get_tightbbox()
    assert needed
    right = (taken.x1 + GAP - needed.x0 / figure.dpi) / wide if beside else 0
    up = 0 if beside else (taken.y0 - GAP - needed.y1 / figure.dpi) / high
    ax.set_position(ax.get_position(original=True).translated(right, up))
    ax.set_in_layout(True)  # Placing it by hand took it out of what is saved.

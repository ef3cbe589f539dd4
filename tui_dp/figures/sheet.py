"""A scene on a program's axis, or as a file. Files ignore the user's matplotlibrc."""

import io
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, Protocol

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.transforms import Affine2D, Bbox

from ..model.environment import Environment
from ..results.solution import Solution
from ..scene.display import Display
from ..scene.pictures import class_named, picture_for
from ..scene.scene import Scene
from ..scene.time_left import time_left_of
from ..scene.titles import result_title
from .long_run import long_run_picture
from .maps import HeatMap, PolicyMap
from .style import INK, Caption, Key, drawable, insets, put_title, size_in_points
from .time_left import TimeLeftChart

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


class Plotter(Protocol):
    """One way to draw the states of an environment."""

    def size(self) -> tuple[float, float]:
        """The width and the height that suit it, in inches, without its labels and key."""

    def draw(self, ax: Axes, display: Display) -> Caption:
        """Draw on the axis. Gives the caption that explains the marks in use."""


class MainPlotter(Plotter, Protocol):
    """One of `PICTURES`, on which a rollout can be shown."""

    def draw_agent(self, ax: Axes, display: Display) -> Key:
        """Lay the rollout over what `draw` has drawn."""


def plotter_for(env: Environment) -> MainPlotter:
    plotter: MainPlotter = class_named("figures", picture_for(env).figure)(env)
    return plotter


def companions(plotter: Plotter, scene: Scene) -> list[Plotter]:
    """The pictures that a file adds to this one, for what it leaves unsaid."""
    env = scene.env
    more: list[Plotter] = [PolicyMap(env)] if isinstance(plotter, HeatMap) else []
    if scene.offers("long run"):
        if isinstance(plotter, PolicyMap):
            more.append(HeatMap(env))
        more.append(long_run_picture(env))
    if scene.solution and (time_left := time_left_of(scene.solution)):
        periods = TimeLeftChart(env, time_left)
        more += [periods] if len(periods.states) else []
    return more


def plot(display: Display, ax: Axes | None) -> Axes:
    """Draw on a program's axis, or on a new figure that `pyplot.show` will show."""
    plotter = plotter_for(display.env)
    if ax is None:
        from matplotlib import pyplot

        width, height = plotter.size()
        # These margins, in inches, hold the labels, the title and the key.
        left, right, bottom, top = 1.2, 1.5, 1.3, 0.6
        wide, high = left + width + right, bottom + height + top
        figure = pyplot.figure(figsize=(wide, high))
        ax = figure.add_axes((left / wide, bottom / high, width / wide, height / high))
    elif ax.get_figure(root=True).get_layout_engine() is None:  # type: ignore[union-attr]
        _make_room_for_key(ax)
    caption = plotter.draw(ax, display)
    if display.agent is not None:
        caption = caption.adding(plotter.draw_agent(ax, display))
    caption.put(ax)
    put_title(ax, result_title(display.scene))
    return ax


def _make_room_for_key(ax: Axes) -> None:
    """Nothing else will move this axis, so it gives up its lower and right edges."""
    box, (width, height) = ax.get_position(), size_in_points(ax)
    right, bottom = min(35 / width, 0.2), min(50 / height, 0.3)
    ax.set_position(box.shrunk(1 - right, 1 - bottom).translated(0, box.height * bottom))
    ax.set_in_layout(True)  # A later `tight_layout` may still place it.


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


class NotebookFigure(Figure):
    """A notebook shows it even if pyplot has not been imported."""

    def _repr_png_(self) -> bytes:
        return saved(self, "png", SCREEN_DPI)


def blank_axis(size: tuple[float, float]) -> tuple[Figure, Axes]:
    """A figure that is all axis. Its labels lie outside, and saving takes them in."""
    figure = NotebookFigure(figsize=size, dpi=SCREEN_DPI)
    FigureCanvasAgg(figure)
    return figure, figure.add_axes((0, 0, 1, 1))


def fit(figure: Figure, box: Bbox) -> None:
    """Make the figure cover this box, in inches, with its axes staying where they are."""
    shift = Affine2D().scale(*figure.get_size_inches()).translate(-box.x0, -box.y0)
    shift.scale(1 / box.width, 1 / box.height)
    for ax in figure.axes:
        place(ax, ax.get_position(original=True).transformed(shift))
    figure.set_size_inches(box.width, box.height)
    for ax in figure.axes:  # A part may be drawn alone, so do what drawing the whole would do.
        ax.apply_aspect()
        for inset in insets(ax):
            locate: Any = inset.get_axes_locator()
            place(inset, locate(inset, None).frozen())
            inset.apply_aspect()


def fitted(figure: Figure) -> Figure:
    """The figure with all its labels inside it, so that a plain `savefig` loses none."""
    fit(figure, figure.get_tightbbox().padded(MARGIN))
    return figure


def place(ax: Axes, position: Bbox) -> None:
    ax.set_position(position)
    ax.set_in_layout(True)  # Placing it by hand took it out of what is saved.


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


def picture_figure(display: Display) -> Figure:
    """The environment's picture, with its companions."""
    plotter = plotter_for(display.env)
    figure, ax = blank_axis(plotter.size())
    plotter.draw(ax, display).put(ax)
    put_title(ax, result_title(display.scene))
    width, height = plotter.size()
    for companion in companions(plotter, display.scene):
        _add(figure, companion, display, beside=width <= height)
    return figure


def picture_file(display: Display, kind: str, dpi: int = PRINT_DPI) -> bytes:
    """That figure as "png", "pdf" or "svg"."""
    with house_style(kind):
        return saved(picture_figure(display), kind, dpi)


def _add(figure: Figure, plotter: Plotter, display: Display, beside: bool) -> None:
    """Draw one more picture, clear of all that is there: to its right, or else beneath it."""
    taken = figure.get_tightbbox()  # in inches
    (wide, high), (width, height) = figure.get_size_inches(), plotter.size()
    ax = figure.add_axes((0, 1 - height / high, width / wide, height / high))
    plotter.draw(ax, display).put(ax)
    needed = ax.get_tightbbox()
    assert needed
    right = (taken.x1 + GAP - needed.x0 / figure.dpi) / wide if beside else 0
    up = 0 if beside else (taken.y0 - GAP - needed.y1 / figure.dpi) / high
    place(ax, ax.get_position(original=True).translated(right, up))


def plot_solution(solution: Solution, ax: Axes | None) -> Axes:
    """What `Solution.plot` draws."""
    return plot(Display.of(solution), ax)


def notebook_png(solution: Solution) -> bytes:
    """What a notebook shows of a solution."""
    return picture_file(Display.of(solution), "png", SCREEN_DPI)

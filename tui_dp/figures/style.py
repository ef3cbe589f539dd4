"""The colours, text and keys that all figures share."""

import textwrap
from collections.abc import Hashable, Iterable, Sequence
from contextvars import ContextVar
from typing import Any, Literal, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize, to_rgb, to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.path import Path as Outline
from matplotlib.text import Text
from matplotlib.textpath import TextPath
from matplotlib.ticker import Formatter, Locator, MaxNLocator
from matplotlib.transforms import offset_copy
from numpy.typing import ArrayLike

from ..base.arrays import Floats, Indices
from ..base.text import printable
from ..model.environment import Environment
from ..model.layout import Grid
from ..model.number_line import as_numbers
from ..scene.display import Display
from ..scene.words import value_name

INK, MUTED, FAINT, BLANK = "#22263a", "#626982", "#c6c9d6", "#ececf0"
BLUE, AGENT, WALL, GOAL, TRAP, BAD = (
    "#1262b8",
    "#d6157f",
    "#1b1e2b",
    "#ffd45e",
    "#f8d3d6",
    "#a81e31",
)
TRAPPED = "#b9a9b4"
# Its brightness runs one way only, so it survives colour blindness and grey print.
RAMP = LinearSegmentedColormap.from_list(
    "values", ["#f7f7e0", "#cbe8b4", "#86cfb9", "#45adc2", "#2b7fbd", "#2f5bb7"]
)
# Goes with every text, or matplotlib may read a name as a formula or hand it to LaTeX.
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}
LETTER_WIDTH = 0.64  # of a digit, as a share of the font's size
LONGEST_NAME = 40
KEY_SIZE, SMALLEST_TEXT = 9, 5  # points

Key = list[tuple[Artist, str]]

# The code points that the fonts have; None if the fonts are up to an SVG's viewer, or to a program.
drawable: ContextVar[frozenset[int] | None] = ContextVar("drawable", default=None)
# Okabe and Ito's colours, which people with colour blindness can tell apart.
HUES = ("#0072b2", "#f0b030", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442")
MAX_KEY = 24  # actions


def colours_for(env: Environment, low: float, high: float) -> ScalarMappable:
    """A scale on which the best are the darkest, whether rewards or costs."""
    return ScalarMappable(Normalize(low, high), RAMP.reversed() if env.costs else RAMP)


def value_bar(display: Display, states: Indices) -> "ColourBar":
    """The colours of these states' values."""
    colours = colours_for(display.env, *value_range(display, states))
    return ColourBar(colours, value_name(display.env, display.scene.criterion))


def plain(name: object) -> str:
    """A name as one line, with codes for the characters that would all be drawn as one box."""
    known = drawable.get()

    def can_show(character: str) -> bool:
        in_xml = character not in "\ufffe\uffff"
        return in_xml and (known is None or ord(character) in known)

    return "".join(each if can_show(each) else ascii(each)[1:-1] for each in printable(name))


def with_infinity(number: str) -> str:
    return number.replace("-inf", "−∞").replace("inf", "∞")


def sample(items: Indices, most: int) -> Indices:
    """All the items, or as many as can be seen, evenly spread."""
    if len(items) <= most:
        return items
    places: Indices = np.linspace(0, len(items) - 1, most).round().astype(int)
    return items[places]


def label(name: object, position: int) -> str:
    """A name from a list. One that must be cut gets its position, so that no two look alike."""
    text = plain(name)
    return text if len(text) <= LONGEST_NAME else f"{text[: LONGEST_NAME - 8]}… #{position}"


def size_in_points(ax: Axes) -> tuple[float, float]:
    """The width and the height of the axis as it stands."""
    ax.apply_aspect()
    return ax.bbox.width * 72 / ax.figure.dpi, ax.bbox.height * 72 / ax.figure.dpi


def insets(ax: Axes) -> list[Axes]:
    """The axes that lie within this one, in the order in which they were made."""
    return [each for each in ax.child_axes if isinstance(each, Axes)]


def ink_on(colour: Any) -> str:
    """The colour of text that reads best on this one."""
    return INK if np.dot(to_rgb(colour), [0.299, 0.587, 0.114]) > 0.5 else "white"


def write(ax: Axes, x: float, y: float, text: str, size: float, ink: str) -> None:
    """Write text that is centred on a point."""
    size = max(size, 1)  # FreeType draws nothing smaller.
    ax.text(x, y, text, size=size, color=ink, ha="center", va="center", in_layout=False, **PLAIN)


def swatch(colour: Any) -> Patch:
    """A patch of colour for a key."""
    return Patch(facecolor=colour, edgecolor=FAINT, linewidth=0.5)


def sign(marker: str | Outline, colour: str = INK, size: float = 6) -> Line2D:
    """A marker for a key."""
    return Line2D([], [], linestyle="", marker=marker, color=colour, markersize=size)


def open_frame(ax: Axes) -> None:
    """Leave only the left and bottom edges of a chart."""
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_axisbelow(True)


def put_ticks(axis: Axis, names: Sequence[Any], room: float) -> None:
    """Name the positions 0, 1, 2 and so on, leaving out some if `room` points are too few."""
    need = 1.4 * KEY_SIZE
    if axis.axis_name == "x":  # type: ignore[attr-defined]
        longest = min(max(len(str(name)) for name in names), LONGEST_NAME)
        need = (longest + 0.5) * LETTER_WIDTH * KEY_SIZE
    strides = (factor * 10**power for power in range(9) for factor in (1, 2, 5))
    stride = next((each for each in strides if each * room >= need * len(names)), len(names))
    places = range(0, len(names), stride)
    axis.set_ticks(places, [label(names[at], at) for at in places], fontsize=KEY_SIZE, **PLAIN)


class ColourBar(NamedTuple):
    colours: ScalarMappable
    title: str
    ticks: Locator | None = None
    format: Formatter | None = None

    def put(self, ax: Axes) -> None:
        """Put it to the right of the axis."""
        width, _ = size_in_points(ax)
        bar_ax = ax.inset_axes((1 + 10 / width, 0, 10 / width, 1))
        bar = ax.figure.colorbar(self.colours, cax=bar_ax, ticks=self.ticks, format=self.format)
        bar.set_label(self.title, **PLAIN)
        bar_ax.tick_params(labelsize=KEY_SIZE)
        bar_ax.spines[:].set_visible(False)


class Caption(NamedTuple):
    """What explains a picture. It is kept apart, since panels and frames share one."""

    key: Key
    drop: float = 40  # points from the axis down to the key
    title: str | None = None  # of the key
    bar: ColourBar | None = None

    def put(self, ax: Axes) -> None:
        if self.bar:
            self.bar.put(ax)
        put_key(ax, once_each(self.key), self.drop, self.title)

    def adding(self, key: Key) -> "Caption":
        return self._replace(key=self.key + key)


def once_each(key: Key) -> Key:
    """The key without the entries that several panels have repeated."""
    marks = {words: mark for mark, words in key}
    return [(mark, words) for words, mark in marks.items()]


def put_key(ax: Axes, key: Key, drop: float, title: str | None = None) -> None:
    """Explain the marks, `drop` points beneath the axis, in as many columns as fit."""
    if not key:
        return
    width, _ = size_in_points(ax)
    legend = ax.legend(
        [mark for mark, _ in key],
        ["?"] * len(key),  # The words come later, since a legend skips any that begin with "_".
        loc="upper left",
        bbox_to_anchor=(0, 0),
        bbox_transform=offset_copy(ax.transAxes, ax.get_figure(root=True), y=-drop, units="points"),
        ncols=_key_columns([len(words) for _, words in key], width + 40),
        title=title,
        title_fontsize=KEY_SIZE,
        fontsize=KEY_SIZE,
        alignment="left",
        frameon=False,
        borderaxespad=0,
        borderpad=0,
        handlelength=1.8,
        handletextpad=0.5,
        columnspacing=1.4,
    )
    for text, (_, words) in zip(legend.get_texts(), key, strict=True):
        text.set(text=words, **PLAIN)


def _key_columns(lengths: list[int], room: float) -> int:
    """The most columns in which entries of so many letters fit in `room` points."""
    widths = np.array(lengths) * 0.53 * KEY_SIZE + 33
    for count in range(len(widths), 1, -1):
        if sum(column.max() for column in np.array_split(widths, count)) <= room:
            return count
    return 1


def axis_title(title: object) -> str:
    """An axis's title, on up to three lines."""
    return textwrap.fill(plain(title), 55, max_lines=3, placeholder="…")


def put_title(ax: Axes, title: str) -> Text:
    """Head the axis with a title, which may have several lines."""
    lines = [plain(line)[:200] for line in title.split("\n")]
    return ax.set_title("\n".join(lines), loc="left", fontsize=10, pad=8, **PLAIN)


class ActionColours:
    """Each action's colour and glyph. With no grid to give it one, its glyph is its name."""

    def __init__(self, actions: Sequence[Hashable], grid: Grid | None) -> None:
        self.actions = actions
        amounts = as_numbers(actions) if len(actions) > 3 else None
        self.scale: ScalarMappable | None = None
        if amounts is not None:  # Colours in order show how the amount rises and falls.
            self.scale = ScalarMappable(Normalize(amounts.min(), amounts.max()), RAMP)
            self.colours = np.asarray(self.scale.to_rgba(amounts))
        elif len(actions) <= len(HUES):
            self.colours = to_rgba_array(HUES[: len(actions)])
        else:
            self.colours = colormaps["turbo"](np.linspace(0.05, 0.95, len(actions)))
        self.glyphs = [plain(grid.glyph(action) if grid else action) for action in actions]

    def caption(self, meaning: str, used: Indices) -> Caption:
        """A key to the actions in use. Many amounts get a colour bar in its place."""
        if self.scale and len(self.actions) > 12:
            return Caption([], bar=ColourBar(self.scale, meaning, MaxNLocator(integer=True)))
        key: Key = []
        for action in used[:MAX_KEY].tolist():
            name, glyph = label(self.actions[action], action), self.glyphs[action]
            words = name if glyph == plain(self.actions[action]) else f"{name} ({glyph})"
            key.append((swatch(self.colours[action]), words))
        if len(used) > MAX_KEY:
            key.append((sign(""), f"and {len(used) - MAX_KEY:,} more"))
        return Caption(key, title=meaning if key else None)


def value_range(display: Display, states: Indices) -> tuple[float, float]:
    """The range of these states' values, in the scene and its peers."""
    scenes = display.scene, *display.peers
    return range_of(np.concatenate([scene.user_values[states] for scene in scenes]))


def range_of(values: Floats) -> tuple[float, float]:
    """A range, never empty, that holds the finite values."""
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
    # Differences as small as rounding must not be blown up into a shape.
    if high - low <= 1e-9 * abs(high):
        margin = abs(high) / 10 or 1.0
        return low - margin, high + margin
    return low, high


def put_badges(ax: Axes, display: Display, states: Indices, x: ArrayLike, y: ArrayLike) -> Key:
    """Draw the badges of these states, which lie at these places."""
    key: Key = []
    for mark, marked in display.badges(states):
        if (here := marked[states]).any():
            outline = TextPath((0, 0), mark.sign)
            marker = Outline(
                outline.vertices - outline.get_extents().corners().mean(0), outline.codes
            )
            ax.plot(
                *np.array([x, y])[:, here],
                linestyle="",
                marker=marker,
                color=BAD,
                mew=0,
                clip_on=False,
            )
            key.append((sign(marker, BAD), mark.meaning))
    return key


def glyph_size(glyphs: Iterable[str], width: float, height: float) -> float | None:
    """The size of font at which each fits whole in a cell of so many points, if it can be read."""
    longest = max(map(len, glyphs), default=1) or 1
    size = min(0.8 * width / (longest * LETTER_WIDTH), 0.6 * height, 9)
    return size if size >= SMALLEST_TEXT else None


def round_integers(most: int | Literal["auto"] = "auto") -> MaxNLocator:
    """Ticks at round whole numbers."""
    return MaxNLocator(most, steps=[1, 2, 5, 10], integer=True)

"""The legend beneath a picture: the colour ramp or the actions' colours, and the marks in use."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..base.arrays import Indices
from ..base.text import number
from ..scene.actions import ActionSigns
from ..scene.display import Mark
from .canvas import Canvas, spread
from .palette import ACTION, HUES, LEVELS, MUTED, PAPER, RAMP, tint
from .view import DrawSpec

STEPS = "▁▁▂▂▃▃▄▅▆▆▇█"
SHADES = "·░▒▓█"  # the ramp, where there are no colours
MAX_SWATCHES = 13


class LegendEntry(NamedTuple):
    """A sign as a view draws it, and what it means."""

    glyph: str
    ink: int
    meaning: str
    paper: int = PAPER
    flags: int = 0
    brief: str = ""  # the meaning in fewer words, for a narrow legend

    @property
    def width(self) -> int:
        """The columns that it takes up in a legend."""
        return len(spread(f"{self.glyph} {self.meaning}"))

    def write_glyph(self, canvas: Canvas, y: int, x: int) -> int:
        """Gives the column after it."""
        end = canvas.write(y, x, self.glyph, self.ink, self.flags)
        canvas.paper[y, x:end] = self.paper
        return end

    def write(self, canvas: Canvas, y: int, x: int) -> int:
        """Write the glyph and its meaning. Gives the column after them."""
        return canvas.write(y, self.write_glyph(canvas, y, x) + 1, self.meaning, MUTED)


def entry(mark: Mark, ink: int, glyph: str = "", paper: int = PAPER, flags: int = 0) -> LegendEntry:
    """The mark in this ink, with its own sign unless the view draws another `glyph`."""
    return LegendEntry(glyph or mark.sign, ink, mark.meaning, paper, flags, mark.brief)


def swatch(spec: DrawSpec, mark: Mark, paper: int, glyph: str = "") -> LegendEntry:
    """The mark on a colour of its own, in the ink that reads best there."""
    return entry(mark, int(spec.palette.ink_on[paper]), glyph, paper)


def draw_legend(
    spec: DrawSpec,
    width: int,
    note: str = "",
    marks: Sequence[LegendEntry] = (),
    rows: int = 1,
    steps: str = STEPS,
    needs_ramp: bool = True,
) -> Canvas:
    """The ramp between its two ends, then the `marks`, and at the right the `note`, if it fits.

    The marks run on over at most `rows` rows, and the canvas has only the rows that they need.
    For want of room they take their brief meanings, and then the ramp's place unless `needs_ramp`.
    Give the most important first. An ellipsis stands for any that still find no room.
    """
    canvas = Canvas(width, rows)
    if not rows:
        return canvas
    start = _write_ramp(canvas, spec, STEPS[1::2] if marks and steps == STEPS else steps)
    short = [mark._replace(meaning=mark.brief or mark.meaning) for mark in marks]
    attempts = [(marks, start, 3), (marks, start, 2), (short, start, 2)]
    attempts += [] if needs_ramp else [(short, 0, 2)]
    for worded, start, gap in attempts:
        places, ends = _arranged(worded, [start] + [0] * (rows - 1), width, gap)
        if len(places) == len(marks):
            break
    else:
        places, ends = _arranged(short, [start] + [0] * (rows - 1), width - 1, gap)
        places.append((LegendEntry("…", MUTED, ""), rows - 1, min(ends[-1] + 1, width - 1)))
        ends[-1] = width
    if not start:
        canvas = Canvas(width, rows)
    for mark, y, x in places:
        mark.write(canvas, y, x)
    height = sum(end > 0 for end in ends)
    for y in range(max(height - 1, 0), min(height + 1, rows)):
        if note and ends[y] + len(note) + 1 < width:
            canvas.right(y, note, MUTED)
            height = y + 1
            break
    used = Canvas(width, height)
    used.paste(0, 0, canvas)
    return used


def _write_ramp(canvas: Canvas, spec: DrawSpec, steps: str) -> int:
    """Write the ramp on the first row, and give the column after it."""
    low, high = map(number, spec.scale)
    actions = spec.env.mdp.actions
    if spec.shows_policy and actions:
        low, high = str(actions[0]), str(actions[-1])
    x = canvas.write(0, 1, f"{low} ", MUTED)
    for step, glyph in enumerate(steps):
        x = canvas.write(0, x, glyph, RAMP + 2 + step * (LEVELS - 3) // (len(steps) - 1))
    return canvas.write(0, x, f" {high}", MUTED)


def _arranged(
    marks: Sequence[LegendEntry], ends: list[int], width: int, gap: int
) -> tuple[list[tuple[LegendEntry, int, int]], list[int]]:
    """Put each mark on the first row with room for it. `ends` says how far each row is filled.

    Gives the marks that fit, each with its row and column, and the new ends.
    """
    places, ends = [], ends.copy()
    for mark in marks:
        for y, end in enumerate(ends):
            x = end + gap if end else 1
            if x + mark.width <= width:
                places.append((mark, y, x))
                ends[y] = x + mark.width
                break
    return places, ends


def action_papers(signs: ActionSigns) -> Indices:
    """Each action's colour: a hue of its own, or for numbers and many actions one on the ramp."""
    if len(signs.actions) <= (2 if signs.numeric else HUES):
        return ACTION + np.arange(len(signs.actions))
    low, high = signs.amounts.min(), signs.amounts.max()
    # The ramp's first colours are too like the background, which means that there is no state.
    return tint(signs.amounts, low - (high - low) / 6, high)


def draw_key(
    spec: DrawSpec, signs: ActionSigns, marks: Sequence[LegendEntry], width: int, rows: int
) -> Canvas:
    """The actions and then the marks, on so many rows."""
    canvas = Canvas(width, rows)
    if not signs.numeric:
        return write_entries(
            canvas, [*_action_entries(spec, signs, range(len(signs.texts))), *marks]
        )
    x = canvas.write(0, 1, "action ", MUTED)
    room = (width - x) // (max(map(len, signs.texts)) + 2)
    for action in _action_entries(spec, signs, _swatches(signs, max(2, min(room, MAX_SWATCHES)))):
        x = action.write_glyph(canvas, 0, x)
    meaning = [LegendEntry("=", MUTED, signs.meaning)] if signs.meaning else []
    return write_entries(canvas, [*meaning, *marks], x + 3)


def key_width(signs: ActionSigns) -> int:
    """The columns that the actions take up, if they are on one row."""
    if signs.numeric:
        swatches = sum(len(signs.texts[a]) + 2 for a in _swatches(signs, MAX_SWATCHES))
        return len("action ") + swatches + len(spread(signs.meaning))
    pairs = zip(signs.texts, signs.actions, strict=True)
    return sum(len(spread(f" {text}  {name}  ")) for text, name in pairs)


def _action_entries(
    spec: DrawSpec, signs: ActionSigns, actions: Iterable[int]
) -> Iterator[LegendEntry]:
    papers = action_papers(signs)
    for action in actions:
        mark = Mark(f" {signs.texts[action]} ", str(signs.actions[action]))
        yield swatch(spec, mark, int(papers[action]))


def _swatches(signs: ActionSigns, most: int) -> list[int]:
    """So many of the numeric actions at most, evenly from the least to the greatest."""
    rising = np.argsort(signs.amounts)
    chosen = np.linspace(0, len(rising) - 1, min(most, len(rising))).round().astype(int)
    return [int(action) for action in rising[chosen]]


def write_entries(canvas: Canvas, marks: Sequence[LegendEntry], x: int = 1) -> Canvas:
    """Write them in order, the first at column `x`. An ellipsis says that some found no room."""
    y = 0
    for mark in marks:
        if x > 1 and x + mark.width > canvas.width:
            if y == canvas.height - 1:
                canvas.write(y, min(x - 1, canvas.width - 1), "…", MUTED)
                break
            y, x = y + 1, 1
        x = mark.write(canvas, y, x) + 2
    return canvas

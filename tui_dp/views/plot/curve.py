"""The upper half of the plot: the states in sight, and a line through their numbers."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Indices
from ...base.text import number
from ...scene.display import AGENT, SELECTED
from ...scene.pictures import StateLine
from ...scene.scene import Quantity, Scene
from ..axes import draw_line, ticks_up
from ..canvas import Canvas
from ..legend import LegendEntry, entry
from ..palette import ACCENT, BOLD, MARK, MUTED, TEXT
from ..view import DrawSpec

ROOM_FOR_POINTS = 4  # With so many columns for each state, each is marked on the line.


@dataclass(frozen=True)
class Stretch:
    """The states of a line from rank `first` to before `stop`, spread over `width` columns."""

    line: StateLine
    first: int
    stop: int
    width: int

    @property
    def count(self) -> int:
        return self.stop - self.first

    @property
    def states(self) -> Indices:
        return self.line.order[self.first : self.stop]

    @property
    def index(self) -> Indices | slice:
        """Picks the `states` out of an array, without a copy where that is possible."""
        return slice(self.first, self.stop) if self.line.in_order else self.states

    @property
    def places(self) -> Floats:
        return self.line.places[self.first : self.stop]

    @cached_property
    def limits(self) -> tuple[float, float]:
        """The numbers at the two edges. They leave room for the first and the last step."""
        low, high = float(self.places[0]), float(self.places[-1])
        margin = (high - low) / (self.count - 1) / 2 if self.count > 1 else 0.5
        return low - margin, high + margin

    def across(self, places: Floats) -> Floats:
        """How far across these places are, from 0 to 1."""
        low, high = self.limits
        return (places - low) / (high - low)

    def columns_at(self, across: Floats) -> Indices:
        """The columns in which braille dots so far across fall."""
        dots: Indices = (across * (2 * self.width - 1)).round().astype(int)
        return dots // 2

    def in_sight(self, states: Indices) -> Indices:
        """Those of the states that are in this stretch."""
        ranks = self.line.rank_of[states]
        return states[(self.first <= ranks) & (ranks < self.stop)]

    def columns(self, states: Indices) -> Indices:
        """The columns of those of the states that are in sight."""
        return self.columns_at(self.across(self.line.place_of[self.in_sight(states)]))

    def state_at(self, column: int) -> int:
        """The state nearest to the middle of a column."""
        low, high = self.limits
        place = low + (high - low) * (2 * column + 0.5) / (2 * self.width - 1)
        after = int(self.places.searchsorted(place))
        near = slice(max(after - 1, 0), after + 1)
        return int(self.states[near][np.abs(self.places[near] - place).argmin()])


class Trace(NamedTuple):
    """The points of a line: how far across each is, and its number. NaN leaves a gap."""

    across: Floats
    numbers: Floats


@dataclass(frozen=True)
class Curve:
    """A run's numbers over a stretch, with those of the run that it is compared with."""

    spec: DrawSpec
    stretch: Stretch
    own: Trace
    rival: Trace | None
    low: float
    high: float

    @classmethod
    def of(cls, spec: DrawSpec, stretch: Stretch) -> "Curve":
        """The scale covers both runs, so that their two plots can be laid over each other."""
        rival = None
        if spec.visits is not None:
            own = _trace(stretch, spec.visits[stretch.index])
        else:
            own = _trace_of_run(stretch, spec.scene, spec.quantity)
            if spec.rival:
                rival = _trace_of_run(stretch, spec.rival, spec.quantity)
        numbers = own.numbers if rival is None else np.append(own.numbers, rival.numbers)
        known = numbers[np.isfinite(numbers)]
        if spec.quantity != "values" or spec.visits is not None or not len(known):
            known = np.append(known, 0)
        low, high = float(known.min()), float(known.max())
        if high - low <= 1e-9 * abs(low):  # What is left is rounding, and not a shape.
            low, high = (min(low, 0), max(high, 0)) if low else (0, 1)
        # A little room lets the axis reach the round number just beyond the line's end.
        room = (high - low) / 25
        return cls(spec, stretch, own, rival, low and low - room, high and high + room)

    @property
    def is_empty(self) -> bool:
        return bool(np.isnan(self.own.numbers).all())

    @property
    def has_points(self) -> bool:
        return self.stretch.count * ROOM_FOR_POINTS <= self.stretch.width

    def labels(self, height: int) -> dict[int, str]:
        """The ticks of the vertical axis, by row."""
        ticks = [] if self.is_empty else ticks_up(self.low, self.high, height)
        return {tick.cell: tick.label for tick in ticks}

    def draw(self, canvas: Canvas) -> None:
        """Draw the lines, and mark the selection or the agent on this run's."""
        if self.rival:
            draw_line(canvas, self.rival.across, self._up(self.rival.numbers), MUTED, dashed=True)
        draw_line(canvas, self.own.across, self._up(self.own.numbers), ACCENT)
        if self.has_points:
            points = self._points(self.stretch.states, canvas.height)
            for y, x, _ in points:
                canvas.write(y, x, "•", ACCENT, BOLD)
            _write_numbers(canvas, points)
        if self.spec.focus is not None:
            for y, x, _ in self._points(np.array([self.spec.focus]), canvas.height):
                focus_mark(self.spec).write_glyph(canvas, y, x)

    def _up(self, numbers: Floats) -> Floats:
        return (numbers - self.low) / (self.high - self.low)

    def _points(self, states: Indices, height: int) -> list[tuple[int, int, float]]:
        """The row, the column and the number of each of these states that is on the line."""
        states = self.stretch.in_sight(states)
        numbers = self.spec.numbers(states)
        drawn = np.isfinite(numbers) & ~self.stretch.line.mdp.absorbing[states]
        rows = ((1 - self._up(numbers[drawn])) * (4 * height - 1)).round().astype(int) // 4
        columns = self.stretch.columns(states[drawn])
        return list(zip(rows.tolist(), columns.tolist(), numbers[drawn].tolist(), strict=True))


def focus_mark(spec: DrawSpec) -> LegendEntry:
    """The mark of the agent, or else of the selection."""
    if spec.agent is None:
        return entry(SELECTED, TEXT, "◆", flags=BOLD)
    return entry(AGENT, MARK, flags=BOLD)


def write_near(canvas: Canvas, y: int, x: int, text: str, ink: int) -> None:
    """Write a label next to row `y` and column `x`, on a side where it touches nothing, if any."""
    size = len(text)
    middle = max(min(x - size // 2, canvas.width - size), 0)
    sides = [(y - 1, middle), (y - 1, x - size), (y - 1, x + 1), (y, x - size - 1), (y, x + 2)]
    for row, left in [*sides, (y + 1, middle), (y + 1, x + 1), (y + 1, x - size)]:
        if 0 <= row < canvas.height and 0 <= left <= canvas.width - size:
            around = canvas.chars[row, max(left - 1, 0) : left + size + 1]
            if ((around == ord(" ")) | (around == ord("┊"))).all():
                canvas.write(row, left, text, ink)
                return


def _write_numbers(canvas: Canvas, points: list[tuple[int, int, float]]) -> None:
    """Write each point's number beside it, if there is room for all of them."""
    texts = [number(value, 6) for _, _, value in points]
    if sum(len(text) + 3 for text in texts) <= canvas.width:
        for (y, x, _), text in zip(points, texts, strict=True):
            write_near(canvas, y, x, text, TEXT)


@lru_cache(maxsize=2)  # Moving the selection should not read a million values again.
def _trace_of_run(stretch: Stretch, scene: Scene, quantity: Quantity) -> Trace:
    return _trace(stretch, scene.numbers(quantity, stretch.index))


def _trace(stretch: Stretch, numbers: Floats) -> Trace:
    """The line through the numbers, with gaps at terminal states and at infinities."""
    # A terminal state is worth 0 by convention. Joining it to the line would draw a false cliff.
    if (ends := stretch.line.mdp.absorbing[stretch.index]).any():
        numbers = np.where(ends, np.nan, numbers)
    trace = _thinned(stretch, numbers)
    if np.isinf(trace.numbers).any():  # Thinning keeps the extremes, so it shows any infinity.
        return _thinned(stretch, np.where(np.isinf(numbers), np.nan, numbers))
    return trace


def _thinned(stretch: Stretch, numbers: Floats) -> Trace:
    """Where states crowd, each column of dots keeps its extremes, so that no spike is lost."""
    dots = 2 * stretch.width
    if stretch.count <= 4 * dots:
        return Trace(stretch.across(stretch.places), numbers)
    borders = np.linspace(*stretch.limits, 2 * dots - 1)[1::2]
    starts = np.unique(np.append(0, stretch.places.searchsorted(borders)))
    starts = starts[starts < stretch.count]
    ends = np.append(starts[1:], stretch.count) - 1
    lows, highs = np.fmin.reduceat(numbers, starts), np.fmax.reduceat(numbers, starts)
    points = np.column_stack([numbers[starts], lows, highs, numbers[ends]])
    return Trace(np.repeat(stretch.across(stretch.places[starts]), 4), points.ravel())

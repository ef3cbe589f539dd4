"""What stands round a policy map: its ticks, the titles of its axes, and its sliders."""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from ...base.arrays import Indices
from ...model.layout import Axis, Grid
from ...model.tuple_grid import TupleGrid
from ..axes import ticks_across, ticks_up, write_across
from ..canvas import Canvas, clipped, spread
from ..grid import Window, flipped, sampled
from ..palette import ACCENT, BOLD, FAINT, MUTED, TEXT

MAX_SLIDERS = 4  # The caption names the setting of any others.
LONGEST_LABEL = 24
TRACK = 19  # the columns of a slider's track


class MapMargins(NamedTuple):
    """The columns and rows that are kept on each side of the cells."""

    left: int
    right: int
    top: int
    bottom: int


class LayerSlider(NamedTuple):
    axis: Axis
    settings: Indices  # its position in each layer


class MapAxes:
    """Labels one grid. Titles go above and below it, or beside it in a `tight` space."""

    def __init__(self, grid: Grid) -> None:
        assert grid.axes
        self.grid = grid
        self.up, self.across = grid.axes
        self.up_width, self.across_width = (_widest(axis.labels) for axis in grid.axes)
        self.up_title = f"{'↑' if grid.upward else '↓'} {self.up.title}"
        self.across_title = f"{self.across.title} →"
        self.sliders = _sliders(grid)

    def margins(self, tight: bool) -> MapMargins:
        left, bottom = self.up_width + 1, 1 + min(len(self.sliders), MAX_SLIDERS)
        if tight:
            left += len(spread(self.up_title)) + 1
            return MapMargins(left, len(spread(self.across_title)) + 2, top=0, bottom=bottom)
        return MapMargins(left, self.across_width // 2, top=1, bottom=bottom + 1)

    def draw(self, canvas: Canvas, window: Window, tight: bool, shaded: bool) -> None:
        """Write the ticks and the titles round the window. `shaded` is as in `DrawSpec`."""
        width, height = window.extent
        left, below = window.x - self.up_width - 1, window.y + height
        self._tick_rows(canvas, window, shaded)
        self._tick_columns(canvas, window)
        if tight:
            canvas.write(window.y, left - len(spread(self.up_title)) - 1, self.up_title, TEXT, BOLD)
            canvas.write(below, window.x + width + 2, self.across_title, TEXT, BOLD)
        else:
            canvas.write(window.y - 1, left, self.up_title, TEXT, BOLD)
            x = window.x + (width - len(spread(self.across_title))) // 2
            canvas.write(below + 1, max(x, 0), self.across_title, TEXT, BOLD)

    def _tick_rows(self, canvas: Canvas, window: Window, shaded: bool) -> None:
        height = window.extent[1]
        ends = [flipped(self.grid, window.top + row) for row in (0, window.rows - 1)]
        shown = range(min(ends), max(ends) + 1)
        if self.grid.upward and len(shown) > height and (limits := _limits(self.up.labels, shown)):
            for tick in ticks_up(*limits, height):
                canvas.write(
                    window.y + tick.cell, window.x - 1 - len(tick.label), tick.label, MUTED
                )
            return
        for row in _ticks(self.up.labels, shown, room=height, needed=1, spaced=2):
            y = middle(flipped(self.grid, row) - window.top, window.rows, height)
            if shaded:  # The line shows one row only, which may be a neighbour of this one.
                row = flipped(self.grid, window.top + sampled(y, window.rows, height))
            label = clipped(self.up.labels[row], self.up_width)
            canvas.write(window.y + y, window.x - 1 - len(label), label, MUTED)

    def _tick_columns(self, canvas: Canvas, window: Window) -> None:
        width, height = window.extent
        shown = range(window.left, window.left + window.columns)
        needed = self.across_width + 1
        if len(shown) * needed > width and (limits := _limits(self.across.labels, shown)):
            ticks = ticks_across(*limits, width)
            write_across(canvas, window.y + height, window.x, width, ticks, MUTED)
            return
        for column in _ticks(self.across.labels, shown, width, needed, spaced=needed + 1):
            label = clipped(self.across.labels[column], self.across_width)
            x = middle(column - window.left, window.columns, width) - len(label) // 2
            canvas.write(window.y + height, max(window.x + x, 0), label, MUTED)

    def draw_sliders(self, canvas: Canvas, top: int, layer: int, hint: str) -> None:
        """Draw a slider on each row from `top` down, and after the first the `hint` if it fits."""
        for y, (axis, settings) in enumerate(self.sliders[:MAX_SLIDERS], top):
            position, start = int(settings[layer]), self._track_start()
            canvas.write(y, 1, clipped(axis.title, start - 2), TEXT, BOLD)
            knob = round(position * (TRACK - 1) / max(len(axis.labels) - 1, 1))
            spans = [
                ("━" * knob, ACCENT),
                ("●", ACCENT),
                ("─" * (TRACK - 1 - knob), FAINT),
                (f" {axis.labels[position]}", TEXT),
            ]
            if isinstance(self.grid, TupleGrid):
                spans.append((f" ({axis.labels[0]} to {axis.labels[-1]})", MUTED))
            end = canvas.line(y, start, spans)
            if y == top and end + 3 + len(hint) <= canvas.width:
                canvas.write(y, end + 3, hint, MUTED)

    def layer_at(self, x: int, row: int, layer: int) -> int | None:
        """The layer that a click on this row of the sliders asks for. The others move least."""
        share = (x - self._track_start()) / (TRACK - 1)
        if not (0 <= row < min(len(self.sliders), MAX_SLIDERS) and 0 <= share <= 1):
            return None
        axis, settings = self.sliders[row]
        missed = np.abs(settings - round(share * (len(axis.labels) - 1)))
        moved = np.sum([np.abs(each - each[layer]) for _, each in self.sliders], axis=0)
        return int(np.lexsort((moved, missed))[0])

    def _track_start(self) -> int:
        return _widest([slider.axis.title for slider in self.sliders]) + 3


def middle(cell: int, cells: int, characters: int) -> int:
    """The character in the middle of a cell, where so many cells span so many characters."""
    return (2 * cell + 1) * characters // (2 * cells)


def _sliders(grid: Grid) -> list[LayerSlider]:
    if isinstance(grid, TupleGrid):
        return list(map(LayerSlider, grid.sliders, grid.settings))
    layers = np.arange(len(grid.cells))
    names = grid.layers or [str(layer) for layer in layers]
    return [LayerSlider(Axis("layer", names), layers)] if len(layers) > 1 else []


def _widest(labels: Sequence[str]) -> int:
    widths = (len(label) if label.isascii() else len(spread(label)) for label in labels)
    return min(max(widths, default=0), LONGEST_LABEL)


def _limits(labels: Sequence[str], shown: range) -> tuple[float, float] | None:
    """The numbers at the two edges, if the labels are fractions that rise evenly.

    They stand for a continuous line then, on which any round number can be marked.
    """
    try:
        numbers = np.array(labels[shown.start : shown.stop], float)
    except ValueError:
        return None
    if len(numbers) < 3 or not np.isfinite(numbers).all() or not (numbers % 1).any():
        return None
    step = (numbers[-1] - numbers[0]) / (len(numbers) - 1)
    if not (np.abs(numbers - numbers[0] - step * np.arange(len(numbers))) < step / 4).all():
        return None
    return float(numbers[0] - step / 2), float(numbers[-1] + step / 2)


def _ticks(labels: Sequence[str], shown: range, room: int, needed: int, spaced: int) -> range:
    """Which of the positions `shown` get a label, in so much `room`.

    All do if each has the room `needed`. Otherwise they stand `spaced` apart, on round numbers.
    """
    if len(shown) * needed <= room:
        return shown
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    step = next(step for step in steps if step * max(room, 1) >= spaced * len(shown))
    first = 0
    if "0" in labels:
        first = labels.index("0")
    elif labels[0].removeprefix("-").isdecimal():
        first = -int(labels[0])
    return shown[(first - shown.start) % step :: step]

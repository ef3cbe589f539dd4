"""What every chart needs: round ticks whose labels do not collide, and connected lines."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from ..base.arrays import Floats
from .canvas import Canvas, spread


@dataclass(frozen=True)
class Tick:
    """A labelled place on an axis. `cell` counts columns from the left, or rows from the top."""

    value: float
    label: str
    cell: int


def ticks_across(low: float, high: float, width: int, whole: bool = False) -> list[Tick]:
    """Round ticks from `low` to `high` along `width` columns, as many as have room for a label.

    With `whole`, they are all whole numbers. `write_across` writes their labels.
    """

    def column(share: float) -> int:
        return round(share * (2 * width - 1)) // 2

    def apart(left: Tick, right: Tick) -> bool:
        return label_start(right, width) - label_start(left, width) >= len(left.label) + 3

    return _ticks(low, high, width, whole, column, apart)


def ticks_up(low: float, high: float, height: int, whole: bool = False) -> list[Tick]:
    """Round ticks from `low`, at the foot of `height` rows, to `high`, with empty rows between."""
    least = 2 if height > 4 else 1

    def row(share: float) -> int:
        return round((1 - share) * (4 * height - 1)) // 4

    def apart(lower: Tick, upper: Tick) -> bool:
        return lower.cell - upper.cell >= least

    return _ticks(low, high, height, whole, row, apart)


def write_across(canvas: Canvas, y: int, x: int, width: int, ticks: list[Tick], ink: int) -> None:
    """Write the labels of an axis that begins at column `x`, each centred on its tick."""
    for tick in ticks:
        canvas.write(y, x + label_start(tick, width), tick.label, ink)


def label_start(tick: Tick, width: int) -> int:
    """The column where the label begins: centred on its tick, but within the axis."""
    size = len(spread(tick.label))
    return max(min(tick.cell - size // 2, width - size), 0)


def _ticks(
    low: float,
    high: float,
    cells: int,
    whole: bool,
    cell_at: Callable[[float], int],
    apart: Callable[[Tick, Tick], bool],
) -> list[Tick]:
    """The ticks of the smallest round spacing at which all neighbours are `apart`."""
    span = high - low
    if cells < 1 or not math.isfinite(span):
        return []
    lone = [Tick(low, f"{low + 0.0:.6g}", cell_at(0.0))]
    if span <= 1e-12 * max(abs(low), abs(high), 1e-280):
        return lone
    for spacing in round_spacings(max(span / cells, 1.0) if whole else span / cells):
        first, last = math.ceil(low / spacing - 1e-9), math.floor(high / spacing + 1e-9)
        ticks: list[Tick] = []
        for multiple in range(first, last + 1):
            value = multiple * spacing
            tick = Tick(value, round_label(value, spacing), cell_at((value - low) / span))
            if ticks and not apart(ticks[-1], tick):
                break
            ticks.append(tick)
        else:
            break
    return ticks or lone


def round_spacings(least: float) -> Iterator[float]:
    """1, 2 and 5 times each power of ten, from `least` upward."""
    for power in count(math.floor(math.log10(least))):
        for digit in (1, 2, 5):
            if (spacing := digit * 10.0**power) >= least:
                yield spacing


def round_label(value: float, spacing: float) -> str:
    """The value with just the digits that tell it from its neighbours."""
    if value == 0:
        return "0"
    last_digit = math.floor(math.log10(spacing) + 1e-9)
    if -5 < last_digit < 6:
        return f"{value:,.{max(-last_digit, 0)}f}"
    digits = math.floor(math.log10(abs(value)) + 1e-9) - last_digit
    mantissa, power = f"{value:.{digits}e}".split("e")
    return f"{mantissa}e{int(power)}"


def draw_line(canvas: Canvas, across: Floats, up: Floats, ink: int, dashed: bool = False) -> None:
    """Join the points, in order, with a line of braille dots that fills the canvas.

    Both coordinates run from 0 to 1, from the bottom left. A NaN leaves a gap, and a point with a
    gap on both sides is a dot. The work grows with the number of points, so it suits millions.
    """
    known = np.isfinite(across + up)
    if not (canvas.width and canvas.height and known.any()):
        return
    right, top = 2 * canvas.width - 1, 4 * canvas.height - 1
    x = (across[known].clip(0, 1) * right).round()
    y = (up[known].clip(0, 1) * top).round()
    joined = np.append(known[1:], False)[known]  # to the next known point
    x, y = _dots_between(*_by_column(x, y, joined, dashed))
    if dashed:
        inked = np.arange(len(x)) % 8 < 4  # Each gap spans a whole character, for ASCII.
        x, y = x[inked], y[inked]
    canvas.dots(x / right, y / top, ink)


def _by_column(
    x: Floats, y: Floats, joined: np.ndarray, dashed: bool
) -> tuple[Floats, Floats, np.ndarray]:
    """Each stretch in one column of dots, cut to its first, lowest, highest and last points."""
    starts = np.flatnonzero(np.append(True, (x[1:] != x[:-1]) | ~joined[:-1]))
    if 4 * len(starts) >= len(x):
        return x, y, joined
    ends = np.append(starts[1:], len(x)) - 1
    heights = [y[starts], np.minimum.reduceat(y, starts), np.maximum.reduceat(y, starts), y[ends]]
    links = np.ones((len(starts), 4), bool)
    links[:, -1] = joined[ends]
    if not dashed:  # The stroke from the lowest to the highest covers the other two.
        links[:, 0] = links[:, 2] = False
    return np.repeat(x[starts], 4), np.column_stack(heights).ravel(), links.ravel()


def _dots_between(x: Floats, y: Floats, joined: np.ndarray) -> tuple[Floats, Floats]:
    """Every dot from each point up to the next, or the point alone if it is not joined to it."""
    run, rise = (np.append(x[1:], 0) - x) * joined, (np.append(y[1:], 0) - y) * joined
    lengths = np.where(joined, np.maximum(abs(run), abs(rise)), 1).astype(int)
    segment = np.repeat(np.arange(len(x)), lengths)
    share = (np.arange(len(segment)) - (lengths.cumsum() - lengths)[segment]) / lengths[segment]
    return x[segment] + share * run[segment], y[segment] + share * rise[segment]

"""The path of a rollout through a continuous space, as a line over the map."""

from itertools import pairwise

import numpy as np

from ..base.arrays import Indices, Mask
from .legend import Mark
from .map_cells import MapCells
from .palette import BOLD, MARK
from .window import flipped


def put_path(cells: MapCells, states: Indices) -> Mark:
    """Join the states in order, whatever their layers are. Gives the mark for the legend."""
    canvas, on_path = cells.canvas, _pixels_on_path(cells, states)
    upper, lower = on_path[::2], on_path[1::2]
    touched = upper | lower
    canvas.ink[touched] = MARK
    if cells.spec.shaded:
        canvas.chars[touched], canvas.flags[touched] = ord("•"), BOLD
        return Mark("•", MARK, "path", flags=BOLD)
    beneath = cells.pixels
    canvas.paper[touched] = np.where(upper, beneath[1::2], beneath[::2])[touched]
    canvas.chars[upper], canvas.chars[lower] = ord("▀"), ord("▄")
    canvas.chars[upper & lower], canvas.flags[touched] = ord("█"), 0
    return Mark("▄▄", MARK, "path")


def _pixels_on_path(cells: MapCells, states: Indices) -> Mask:
    """A pixel is half a character."""
    grid, window = cells.grid, cells.window
    height, width = 2 * cells.canvas.height, cells.canvas.width
    _, rows, columns = grid.places(states)
    on_path = np.zeros((height, width), bool)
    # A long rollout makes the same few moves again and again.
    for start, end in set(pairwise(zip(rows.tolist(), columns.tolist(), strict=True))):
        if (2 * np.abs(np.subtract(end, start)) > grid.shape).any():
            start = end  # It has wrapped round, as an angle does, and has not crossed the map.
        row, column = np.transpose([start, end])
        ys = (flipped(grid, row) - window.top + 0.5) * height // window.rows
        xs = (column - window.left + 0.5) * width // window.columns
        count = int(max(np.ptp(ys), np.ptp(xs))) + 1
        y, x = (np.linspace(a, b, count).round().astype(int) for a, b in (ys, xs))
        inside = (y >= 0) & (y < height) & (x >= 0) & (x < width)
        on_path[y[inside], x[inside]] = True
    return on_path

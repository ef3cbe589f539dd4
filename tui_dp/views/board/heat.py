"""A large grid as a heat map, two pixels to a character."""

from functools import lru_cache

import numpy as np

from ...base.arrays import Indices
from ...model.layout import Grid
from ...scene.display import AGENT, PATH, SELECTED, Mark
from ..canvas import Canvas
from ..grid import Window, flipped
from ..legend import SHADES, LegendEntry, entry
from ..palette import BAD, BOLD, GOAL, LEVELS, MARK, PAPER, RAMP, SHADED, TEXT, TRAP, WALL
from ..view import DrawSpec

MOST_SEARCHED = 10_000  # states. Beyond it, looking for badges in them all would slow each frame.
SIGNS = {WALL: "X", GOAL: "★", TRAP: "✗", MARK: "•", BAD: "≠"}


@lru_cache(maxsize=4)
def _shrunk(grid: Grid, layer: int, shrink: int) -> tuple[Indices, Indices]:
    """For each block of cells, a state that stands for it, and a fixed colour or else 0."""
    cells = grid.cells[layer]
    fixed = np.zeros(cells.shape, np.uint8)
    if grid.tiles is not None:
        by_kind = {"floor": 0, "goal": GOAL, "trap": TRAP}
        fixed = np.array([by_kind[tile.kind] for tile in grid.legend], np.uint8)[grid.tiles[layer]]
    fixed[cells < 0] = WALL

    def largest(plane: Indices) -> Indices:
        plane = plane[::-1] if grid.upward else plane
        plane = np.maximum.reduceat(plane, range(0, plane.shape[0], shrink), axis=0)
        return np.maximum.reduceat(plane, range(0, plane.shape[1], shrink), axis=1)

    states = largest(np.where(fixed, -1, cells))
    return states, np.where(largest(fixed == GOAL), GOAL, largest(fixed) * (states < 0))


def draw_heat(spec: DrawSpec, grid: Grid, window: Window) -> tuple[Canvas, list[LegendEntry]]:
    """Draw the window's cells as pixels of colour, with the trail, and the agent or selection."""
    shrink = window.size.shrink
    top, left = window.top // shrink, window.left // shrink
    part = np.s_[top : top - (-window.rows // shrink), left : left - (-window.columns // shrink)]
    states, fixed = (plane[part] for plane in _shrunk(grid, spec.layer, shrink))
    known = states.clip(0).ravel()
    tints = spec.tints(spec.numbers(known))
    tints[spec.scene.is_trapped(known)] = TRAP
    pixels = np.full((len(states) + len(states) % 2, states.shape[1]), PAPER, np.uint8)
    pixels[: len(states)] = np.where(fixed, fixed, tints.reshape(states.shape))

    def pixel(layer: Indices, row: Indices, column: Indices) -> tuple[Indices, Indices]:
        y, x = (flipped(grid, row) // shrink - top, column // shrink - left)
        inside = (
            (layer == spec.layer) & (y >= 0) & (y < len(states)) & (x >= 0) & (x < states.shape[1])
        )
        return y[inside], x[inside]

    in_sight = states[states >= 0] if spec.env.mdp.n_states < MOST_SEARCHED else known[:0]
    badges = []
    for mark, marked in spec.badges(in_sight):
        where = pixel(*grid.places(np.flatnonzero(marked)))
        pixels[where] = BAD
        badges += [mark] if len(where[0]) else []
    if len(spec.trail):
        pixels[pixel(*grid.places(np.asarray(spec.trail)))] = MARK
    canvas = (_shades if spec.shaded else _half_blocks)(pixels[::2], pixels[1::2])
    focus = (
        spec.selected_cell and (spec.layer, *spec.selected_cell)
        if spec.agent is None
        else grid.place(spec.agent)
    )
    if focus:
        for y, x in zip(*pixel(*np.array([focus]).T), strict=True):
            canvas.write(y // 2, x, "+" if spec.agent is None else "●", PAPER, BOLD)
            is_flagged = spec.agent is None and spec.selected_is_flagged
            canvas.paper[y // 2, x] = BAD if is_flagged else TEXT
    return canvas, _marks_in(spec, canvas, badges)


def _marks_in(spec: DrawSpec, heat: Canvas, badges: list[Mark]) -> list[LegendEntry]:
    """The marks that a heat map has in it."""
    meanings = {
        MARK: PATH.meaning,
        BAD: ", or ".join(mark.meaning for mark in badges),
        GOAL: "goal",
        TRAP: "trap or trapped",
        WALL: "wall",
    }
    used = np.zeros(256, bool)
    used[heat.ink] = used[heat.paper] = True
    marks = [
        entry(mark, PAPER, paper=TEXT, flags=BOLD)
        for mark in (AGENT, SELECTED)
        if (heat.chars == ord(mark.sign)).any()
    ]
    for ink, meaning in meanings.items():
        if used[ink]:
            marks.append(LegendEntry(SIGNS[ink] if spec.shaded else "█", ink, meaning))
    return marks


def _half_blocks(upper: Indices, lower: Indices) -> Canvas:
    """Draw two rows of pixels in each row of characters.

    Each change of colour costs an escape code. One pair of colours can draw four patterns, so the
    pair to the left is used again wherever it will do.
    """
    canvas = Canvas(upper.shape[1], len(upper))
    ink, paper = np.minimum(upper, lower), np.maximum(upper, lower)
    mixed = np.maximum.accumulate((ink != paper) * np.arange(canvas.width), axis=1)
    last_ink, last_paper = (np.take_along_axis(each, mixed, axis=1) for each in (ink, paper))
    continues = (ink == paper) & ((ink == last_ink) | (ink == last_paper))
    canvas.ink[:], canvas.paper[:] = (
        np.where(continues, last_ink, ink),
        np.where(continues, last_paper, paper),
    )
    patterns = np.array(list(map(ord, " ▄▀█")))
    canvas.chars[:] = patterns[2 * (upper != canvas.paper) + (lower != canvas.paper)]
    return canvas


def _shades(upper: Indices, lower: Indices) -> Canvas:
    canvas, looks = Canvas(upper.shape[1], len(upper)), np.full(SHADED, ord(" "))
    looks[RAMP:] = [ord(SHADES[level * 5 // LEVELS]) for level in range(LEVELS)]
    looks[list(SIGNS)] = list(map(ord, SIGNS.values()))
    marks = np.isin(lower, (GOAL, MARK, BAD)) | (upper == WALL)
    canvas.ink[:] = np.where(marks, lower, upper)
    canvas.chars[:] = looks[canvas.ink]
    return canvas

"""What the views of a grid share: the size of a cell, layers, scrolling and zoom."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import replace
from math import ceil
from typing import NamedTuple, TypeVar

import numpy as np

from ..base.arrays import Indices
from ..model.environment import Environment
from ..model.layout import Grid
from ..scene.display import Selection
from ..scene.pictures import required_grid
from ..scene.scene import Quantity
from .view import Drawing, DrawSpec, View

Position = TypeVar("Position", int, Indices)


class CellSize(NamedTuple):
    """The columns and rows of characters that one cell takes up."""

    width: int
    height: int
    shrink: int = 0  # In a heat map, half a character stands for `shrink` × `shrink` cells.

    @property
    def has_numbers(self) -> bool:
        """Whether a cell is wide enough to show its number."""
        return self.width >= 6

    @property
    def rank(self) -> tuple[int, int]:
        """A key that sorts sizes from the smallest to the largest."""
        return -self.shrink, self.width * self.height

    def characters_for(self, rows: int, columns: int) -> tuple[int, int]:
        """The width and the height that so many rows and columns of cells take up."""
        if self.shrink:
            return ceil(columns / self.shrink), ceil(rows / (2 * self.shrink))
        return columns * self.width, rows * self.height

    def cells_in(self, width: int, height: int) -> tuple[int, int]:
        """The rows and the columns of whole cells that fit in this width and height."""
        if self.shrink:
            return 2 * height * self.shrink, width * self.shrink
        return height // self.height, width // self.width


# The zoom levels, from the furthest out.
ZOOMS = (
    *(CellSize(1, 1, n) for n in (256, 128, 96, 64, 48, 32, 24, 16, 12, 8, 6, 4, 3, 2, 1)),
    *(CellSize(*size) for size in ((2, 1), (4, 2), (6, 2), (9, 3), (13, 4), (17, 6), (21, 8))),
)


class Window(NamedTuple):
    """The part of a grid that is in sight. Its rows count from the top of the drawing."""

    size: CellSize
    layer: int
    top: int
    left: int
    rows: int
    columns: int
    y: int  # where its first cell is on the canvas
    x: int
    stretch: tuple[int, int] | None = None  # a width and a height to fill, whatever `size` says

    @property
    def extent(self) -> tuple[int, int]:
        """Its width and its height, in characters."""
        return self.stretch or self.size.characters_for(self.rows, self.columns)

    def cell_at(self, grid: Grid, x: int, y: int) -> tuple[int, int] | None:
        """The grid's row and column at this place on the canvas, or None outside the window."""
        row, column = self.size.cells_in(x - self.x, y - self.y)
        if self.stretch:
            row = sampled(y - self.y, self.rows, self.stretch[1])
            column = sampled(x - self.x, self.columns, self.stretch[0])
        if 0 <= row < self.rows and 0 <= column < self.columns:
            return flipped(grid, self.top + row), self.left + column
        return None


def flipped(grid: Grid, row: Position) -> Position:
    """Turn a grid's row into its drawn row, or back. They differ if row 0 is at the bottom."""
    return grid.shape[0] - 1 - row if grid.upward else row


def sampled(pixel: Position, cells: int, pixels: int) -> Position:
    """The cell under the middle of a pixel, where so many cells are spread over so many pixels."""
    return (2 * pixel + 1) * cells // (2 * pixels)


def scrolled(first: int, shown: int, total: int, focus: int) -> int:
    """The first item to show, when only `shown` of `total` items fit.

    It is as near to the old `first` as keeps the item `focus` in sight, with a margin.
    """
    margin = min(shown // 5, 4)
    first = max(min(first, focus - margin), focus + margin + 1 - shown)
    return max(0, min(first, total - shown))


class Landings(NamedTuple):
    """Each has the shape of a layer."""

    states: Indices  # to show in the cells
    actions: Indices  # the one last taken in each cell, or -1


def shows_landings(spec: DrawSpec, grid: Grid) -> bool:
    """Whether the rollout has made a move, on such a map."""
    return len(spec.trail_actions) > 0 and len(grid.cells) > 1 and grid.is_one_map


def landings(spec: DrawSpec, grid: Grid) -> Landings:
    """The spec's layer, with the latest landing in each cell but the agent's."""
    states = grid.cells[spec.layer]
    if not shows_landings(spec, grid):
        return Landings(states, np.broadcast_to(-1, states.shape))
    states, actions = states.copy(), np.full(states.shape, -1)
    # A long trail repeats its states, and only the latest visit to each counts.
    _, from_end = np.unique(np.asarray(spec.trail)[::-1], return_index=True)
    for step in np.sort(len(spec.trail) - 1 - from_end).tolist():
        state = int(spec.trail[step])
        place = grid.place(state)
        if place and states[place[1:]] != spec.agent:
            states[place[1:]], actions[place[1:]] = state, spec.trail_actions[step]
    return Landings(states, actions)


class GridView(View[Window]):
    """A view of states on cells. A subclass says how large the cells are, and what is in them."""

    def __init__(self, env: Environment, grid: Grid | None = None) -> None:
        """`grid` is another arrangement than the environment's own."""
        super().__init__(env)
        self.grid = grid or required_grid(env)

    @abstractmethod
    def fitting_size(self, quantity: Quantity, width: int, height: int) -> CellSize:
        """The size of cell to use in this width and height, unless the user zooms."""

    def _window(
        self, size: CellSize, spec: DrawSpec, width: int, height: int, old: Window | None
    ) -> Window:
        """The window that keeps the agent or the selection in sight, and moves least to do so."""
        grid = self.grid
        room = size.cells_in(width, height)
        rows, columns = (max(1, min(pair)) for pair in zip(grid.shape, room, strict=True))
        place = None if spec.agent is None else grid.place(spec.agent)
        row, column = place[1:] if place else spec.selected_cell or (0, 0)
        row = flipped(grid, row)
        if old and old.size == size:
            top, left = old.top, old.left
        else:
            top, left = row - rows // 2, column - columns // 2
        used_width, used_height = size.characters_for(rows, columns)
        return Window(
            size=size,
            layer=spec.layer,
            top=scrolled(top, shown=rows, total=grid.shape[0], focus=row),
            left=scrolled(left, shown=columns, total=grid.shape[1], focus=column),
            rows=rows,
            columns=columns,
            y=max(height - used_height, 0) // 2,
            x=max(width - used_width, 0) // 2,
        )

    def detail(self, quantity: Quantity, width: int, height: int, tallest: int) -> int:
        """1 if the cells fit, 0 if they scroll, and below 0 for a heat map."""
        size = self.fitting_size(quantity, width, height)
        if size.shrink:
            return -size.shrink
        across, down = size.characters_for(*self.grid.shape)
        return int(across <= width and min(down, tallest) <= height)

    def caption(self, spec: DrawSpec) -> str:
        if len(self.grid.cells) == 1:
            return super().caption(spec)
        name = self.grid.layers[spec.layer] if self.grid.layers else f"layer {spec.layer}"
        return f"other arrows: {name}" if shows_landings(spec, self.grid) else name

    def action_label(self, action: int) -> str:
        name = self.env.mdp.actions[action]
        glyph = self.grid.glyph(name)
        return f"{glyph} {name}" if len(glyph) == 1 and not glyph.isalnum() else str(name)

    def _selection_at(self, layer: int, row: int, column: int) -> Selection:
        """Layers wrap round, while rows and columns stop at the edges."""
        layers, rows, columns = self.grid.cells.shape
        layer %= layers
        cell = max(0, min(row, rows - 1)), max(0, min(column, columns - 1))
        state = int(self.grid.cells[layer, *cell])
        return Selection(state=None if state < 0 else state, layer=layer, cell=cell)

    def select(self, state: int) -> Selection | None:
        place = self.grid.place(state)
        return self._selection_at(*place) if place else None

    def nearest(self, selection: Selection) -> Selection:
        return self._selection_at(selection.layer, *selection.cell or (0, 0))

    def _shifted(self, selection: Selection, down: int, right: int) -> Selection:
        row, column = selection.cell or (0, 0)
        row += -down if self.grid.upward else down
        return self._selection_at(selection.layer, row, column + right)

    def move(
        self, selection: Selection, down: int, right: int, drawing: Drawing[Window] | None
    ) -> Selection:
        stride = max(drawing.viewport.size.shrink, 1) if drawing else 1
        return self._shifted(selection, down * stride, right * stride)

    def page(
        self, selection: Selection, down: int, right: int, drawing: Drawing[Window]
    ) -> Selection:
        rows, columns = drawing.viewport.rows, drawing.viewport.columns
        return self._shifted(selection, down * max(rows - 1, 1), right * max(columns - 1, 1))

    def hit(self, drawing: Drawing[Window], x: int, y: int) -> Selection | None:
        cell = drawing.viewport.cell_at(self.grid, x, y)
        return self._selection_at(drawing.viewport.layer, *cell) if cell else None

    def zoomed(
        self, zoom: int | None, step: int, quantity: Quantity, drawing: Drawing[Window]
    ) -> int | None:
        canvas = drawing.canvas
        fitting = self.fitting_size(quantity, canvas.width, canvas.height - 1).rank
        now = fitting if zoom is None else ZOOMS[zoom].rank
        ranks = list(enumerate(size.rank for size in ZOOMS))
        if step > 0:
            return min((level for level, rank in ranks if rank > now), default=zoom)
        return max((level for level, rank in ranks if fitting < rank < now), default=None)

    def change_layer(self, selection: Selection, by: int) -> Selection:
        return self.nearest(replace(selection, layer=selection.layer + by))

    def with_agent(self, spec: DrawSpec, agent: int, acting: int) -> DrawSpec:
        """The layer is that of `acting`, which the panel explains, also after the last move."""
        place, end = self.grid.place(acting), self.grid.place(agent)
        if not place:
            return replace(spec, agent=agent)
        if end and self.grid.is_one_map:
            return replace(spec, layer=place[0], agent=int(self.grid.cells[place[0], *end[1:]]))
        on_this_layer = end is not None and end[0] == place[0]
        return replace(spec, layer=place[0], agent=agent if on_this_layer else acting)

"""Painting on all the cells in view at once."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import Indices, Mask
from ...model.layout import Grid
from ..canvas import Canvas, clipped
from ..grid import Window, landings
from ..large_type import LONGEST_ARROW, SHORTEST_ARROW, Font, font_for
from ..legend import LegendEntry
from ..palette import BOLD, GOAL, REVERSE, TRAP, UNDERLINE
from ..view import DrawSpec


def in_view(grid: Grid, window: Window, plane: NDArray[Any]) -> NDArray[Any]:
    """The part of an array of the grid's shape that lies in the window, top row first."""
    drawn = plane[::-1] if grid.upward else plane
    return drawn[window.top : window.top + window.rows, window.left : window.left + window.columns]


class BoardCells:
    """Paints many cells at once. A mask has one entry for each cell, row by row."""

    def __init__(self, spec: DrawSpec, grid: Grid, window: Window) -> None:
        self.spec, self.window, self.grid = spec, window, grid
        states, actions = landings(spec, grid)
        self.states = in_view(grid, window, states).ravel()
        self.landing_actions = in_view(grid, window, actions).ravel()  # -1 in most cells
        # `known` has state 0 in place of each wall, so that it can index arrays of states.
        self.open, self.known = self.states >= 0, self.states.clip(0)
        tiles = grid.tiles if grid.tiles is not None else np.broadcast_to(0, grid.cells.shape)
        self.tiles = in_view(grid, window, tiles[spec.layer]).ravel()
        kinds = np.array([tile.kind for tile in grid.legend])[self.tiles]
        self.exits = self.open & (kinds != "floor")
        self.goals = self.exits & (kinds == "goal")
        self.trapped = self.open & ~self.exits & spec.scene.is_trapped(self.known)
        self.ordinary = self.open & ~self.exits & ~self.trapped
        size, count = window.size, len(self.states)
        self.roomy = size.height >= 3 and size.width >= 8  # An arrow fits on each side.
        self.thin = grid.wall_right is not None or grid.wall_below is not None  # thin walls
        # Large cells keep a column and a row for the gap between them.
        self.gapped = size.height >= 4
        self.width = size.width - (self.gapped or (self.thin and (self.roomy or size.width != 8)))
        self.height = size.height - self.gapped
        # The upper half of the gap belongs to the cell, which moves its middle down.
        self.middle, self.centre = (self.height - 1 + self.gapped) // 2, (self.width - 1) // 2
        self.corner = (0, 1) if self.roomy else (self.height - 1, 0)  # where a small mark goes
        wants_q = spec.quantity == "Q-values" and spec.visits is None
        self.shows_q_values = wants_q and self.roomy and self.width >= 13
        self.font: Font | None = None
        if not self.shows_q_values:  # An arrow needs a row or two columns on each side.
            self.font = font_for(self.height - 2, self.width - 5, spec.half_blocks)
        self._place_number()
        self.marks: list[LegendEntry] = []  # those that have been drawn, for the legend
        shape = (count, size.height, size.width)
        self.chars = np.full(shape, ord(" "), np.uint32)
        self.ink, self.paper, self.flags = np.zeros((3, *shape), np.uint8)

    def _place_number(self) -> None:
        """Find the box that holds a roomy cell's number, and the rows of the arrows around it."""
        rows, columns = self.font.size if self.font else (1, min(9, self.width - 2))
        top, reach = self.middle - rows // 2, columns // 2
        self.rows_free = min(top, self.height - top - rows)
        apart = self.rows_free >= 2
        self.above, self.below = top - 1 - apart, top + rows + apart
        if self.font:  # A long number gives up a decimal for the arrows, and a column between.
            reach = min(reach, self.centre - SHORTEST_ARROW - 1)
        self.arrow_length = min(self.centre - reach - 1, LONGEST_ARROW)
        self.number_box = np.s_[top : top + rows, self.centre - reach : self.centre + reach + 1]

    def explain(self, which: Mask, mark: LegendEntry, first: bool = False) -> None:
        """Have the legend explain this mark, if `which` says that it was drawn anywhere."""
        if which.any():
            self.marks.insert(0 if first else len(self.marks), mark)

    def fill(self, tints: Indices, empty: int) -> Indices:
        """Colour the cells, and give the colour of each.

        Exits and trapped states have their own, cells with no state get `empty`, and the rest get
        their `tints`.
        """
        papers = tints.copy()
        papers[self.exits | self.trapped] = TRAP
        papers[self.goals] = GOAL
        papers[~self.open] = empty
        self.paper[:] = papers[:, None, None]
        self.ink[:] = self.spec.palette.ink_on[papers, None, None]
        return papers

    def put(
        self,
        which: Mask,
        y: int,
        x: int,
        texts: str | Sequence[str],
        flags: Any = 0,
        ink: int | None = None,
    ) -> None:
        """Write at row `y` and column `x` of each cell in `which`.

        Give one text for all, or one each. Spaces leave what is beneath them.
        """
        if not which.any() or not texts or not 0 <= x < self.chars.shape[2]:
            return
        codes = np.array([texts] if isinstance(texts, str) else texts).view(np.uint32)
        codes = codes.reshape(1 if isinstance(texts, str) else len(texts), -1)[
            :, : self.chars.shape[2] - x
        ]
        span, solid = (which, y, slice(x, x + codes.shape[1])), codes > ord(" ")
        self.chars[span] = np.where(solid, codes, self.chars[span])
        flags = flags[which, None] if isinstance(flags, np.ndarray) else flags
        self.flags[span] = np.where(solid, flags, self.flags[span])
        if ink is not None:
            self.ink[span] = np.where(solid, ink, self.ink[span])

    def put_lines(
        self, which: Mask, lines: Sequence[str], flags: Any = 0, ink: int | None = None
    ) -> None:
        """Write the same lines in the middle of each cell in `which`."""
        for y, line in enumerate(lines, self.middle - len(lines) // 2):
            self.put(which, y, max(self.centre - len(line) // 2, 0), line, flags, ink)

    def badge(self, which: Mask, y: int, x: int, text: str, paper: int) -> None:
        """Like `put`, but in bold on a background of the colour `paper`."""
        span = which, y, slice(max(x, 0), max(x, 0) + len(text))
        self.chars[span] = ord(" ")
        self.put(which, y, max(x, 0), text, BOLD)
        self.paper[span], self.ink[span] = paper, self.spec.palette.ink_on[paper]

    def centred(self, text: object, width: int | None = None) -> str:
        """The text, padded or cut to the width of a cell."""
        width = self.width if width is None else width
        wide = clipped(text, width, mark="")
        return wide.rjust((width + len(wide) + (not self.roomy)) // 2).ljust(width)

    def among(self, states: Any) -> Mask:
        """Which cells hold one of these states."""
        return self.open & np.isin(self.states, states)

    def canvas(self) -> Canvas:
        """The cells joined into one canvas."""
        window, size = self.window, self.window.size
        canvas = Canvas(window.columns * size.width, window.rows * size.height)
        # Each change of style costs an escape code, and a space looks the same in bold.
        plain_space = (self.chars == ord(" ")) & (self.flags & (REVERSE | UNDERLINE) == 0)
        flags = self.flags | plain_space * (self.flags & BOLD).max(axis=2, keepdims=True)
        own: tuple[Indices, ...] = (self.chars, self.ink, self.paper, flags)
        for plane, cells in zip(canvas.planes, own, strict=True):
            tiled = cells.reshape(window.rows, window.columns, size.height, size.width)
            plane[:] = tiled.transpose(0, 2, 1, 3).reshape(plane.shape)
        return canvas

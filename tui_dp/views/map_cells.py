"""The inside of a policy map: each state's colour, and its sign or number."""

from functools import lru_cache

import numpy as np

from ..base.arrays import Indices, Mask
from ..base.text import number
from ..model.layout import Grid
from ..session.arrows import Arrows
from ..session.snapshot import Snapshot
from . import palette as colour
from .action_signs import Signs
from .canvas import Canvas, clipped
from .legend import Mark
from .nouns import trapped_meaning
from .palette import BOLD, UNDERLINE
from .spec import DrawSpec
from .window import Window, flipped, sampled

SHADES = "·░▒▓█"
TIE = Mark("·", colour.TEXT, "all actions tie", colour.FAINT)
END = Mark("■", colour.MUTED, "an end", colour.FAINT)
READ = Mark("_", colour.TEXT, "read by the backup")
CHANGED = Mark("bold", colour.TEXT, "just changed", flags=BOLD)


class MapCells:
    """Paints a window of a grid. If its cells outnumber the pixels, each pixel shows one of them.

    The arrays have a row and a column for each row and column of cells that is shown.
    """

    def __init__(self, spec: DrawSpec, grid: Grid, window: Window, signs: Signs) -> None:
        self.spec, self.grid, self.window, self.signs = spec, grid, window, signs
        self.canvas = Canvas(*window.extent)
        self.marks: list[Mark] = []  # those in use, for the legend
        rows = sampled(np.arange(2 * self.canvas.height), window.rows, 2 * self.canvas.height)
        if spec.shaded:  # Without colours, a line cannot show two rows.
            rows = sampled(np.arange(self.canvas.height), window.rows, self.canvas.height).repeat(2)
        columns = sampled(np.arange(self.canvas.width), window.columns, self.canvas.width)
        # A pixel is half a character. These give the row and the column of the arrays at each.
        rows, self.row_at = np.unique(rows, return_inverse=True)
        columns, self.column_at = np.unique(columns, return_inverse=True)
        self.shown = np.ix_(flipped(grid, window.top + rows), window.left + columns)
        self.states = grid.cells[window.layer][self.shown]
        self.open = self.states >= 0
        self.papers = np.full(self.states.shape, colour.PAPER, np.uint8)
        self.texts = np.full(self.states.shape, "", "U12")
        self.flags = np.zeros(self.states.shape, np.uint8)

    def paint(self) -> None:
        """Fill the `canvas`, and list the `marks`."""
        spec, states = self.spec, self.states[self.open]
        if shows_policy(spec):
            self._choose_actions(states)
        else:
            self._choose_numbers(states)
        self._choose_exceptions(states)
        if spec.agent is None and not self.window.size.shrink:
            read = self.open & np.isin(self.states, list(spec.successors))
            self._flag(read, UNDERLINE, READ)
        self._put_papers()
        self._put_texts()
        self._put_thin_walls()

    def _choose_actions(self, states: Indices) -> None:
        if not self.signs.texts:
            return
        arrows = arrows_of(self.spec.snapshot, states)
        lead = (arrows.shown.astype(np.uint8) + arrows.taken).argmax(axis=1)
        self.papers[self.open] = self.signs.papers[lead]
        self.texts[self.open] = np.array(self.signs.texts)[lead]
        ends = self.spec.snapshot.env.mdp.absorbing[states]
        # A cell shows one action, so the first of a tie would pass for a choice.
        ties = arrows.all_tie & ~ends
        self._replace(self._where(ties), TIE)
        self._replace(self._where(ends), END)
        if not self.window.size.shrink:
            self._flag(self._where(arrows.changed & ~ties), BOLD, CHANGED)

    def _choose_numbers(self, states: Indices) -> None:
        numbers, size = self.spec.numbers(states), self.window.size
        self.papers[self.open] = tints = self.spec.tints(numbers)
        if size.has_numbers:
            room = min(size.width - 1, 8)
            self.texts[self.open] = ["?" if n != n else number(n, room) for n in numbers.tolist()]
        elif self.spec.shaded:
            levels = (tints - colour.RAMP).astype(int) * len(SHADES) // colour.LEVELS
            self.texts[self.open] = np.array([shade * size.width for shade in SHADES])[levels]
            self.marks.append(Mark(SHADES, colour.TEXT, "low to high"))

    def _choose_exceptions(self, states: Indices) -> None:
        """Trapped states and exits have looks of their own."""
        snapshot = self.spec.snapshot
        trapped = Mark("×", colour.BAD, trapped_meaning(snapshot.env), colour.TRAP)
        self._replace(self._where(np.isneginf(snapshot.values[states])), trapped)
        if self.grid.tiles is None:
            return
        tiles = self.grid.tiles[self.window.layer][self.shown]
        for code, tile in enumerate(self.grid.legend):
            if tile.kind != "floor":
                paper = colour.GOAL if tile.kind == "goal" else colour.TRAP
                glyph = clipped(tile.glyph, 1, "").strip() or ("★" if tile.kind == "goal" else "░")
                self._replace(
                    self.open & (tiles == code), badge(self.spec, glyph, tile.name, paper)
                )

    def _where(self, which: Mask) -> Mask:
        """Turn a mask of the states that are shown into a mask of the cells."""
        cells: Mask = np.zeros_like(self.open)
        cells[self.open] = which
        return cells

    def _replace(self, cells: Mask, mark: Mark) -> None:
        if cells.any():
            self.papers[cells], self.texts[cells] = mark.paper, mark.glyph
            self.marks.append(mark)

    def _flag(self, cells: Mask, flag: int, mark: Mark) -> None:
        cells = cells & (self.texts != "")
        if cells.any():
            self.flags[cells] |= flag
            self.marks.append(mark)

    @property
    def pixels(self) -> Indices:
        """The colour of each half of a character."""
        return self.papers[self.row_at][:, self.column_at]

    def _put_papers(self) -> None:
        canvas, pixels = self.canvas, self.pixels
        upper, lower = pixels[::2], pixels[1::2]
        # The background must stay a paper, since it may be the terminal's own.
        hangs = lower == colour.PAPER
        canvas.paper[:] = np.where(hangs, lower, upper)
        canvas.ink[:] = self.spec.palette.ink_on[canvas.paper]
        split = upper != lower
        canvas.ink[split] = np.where(hangs, upper, lower)[split]
        canvas.chars[split] = np.where(hangs, ord("▀"), ord("▄"))[split]

    def _put_texts(self) -> None:
        """Write in the middle of each cell, or at even steps if the cells are too small."""
        canvas, size = self.canvas, self.window.size
        lengths = np.char.str_len(self.texts)
        longest = int(lengths.max(initial=0))
        down, across = size.height, size.width
        if size.shrink:
            # Among colours a sign is only a reminder, but without them it is the whole picture.
            least = longest + (longest > 1) if self.spec.shaded else max(longest + 1, 3)
            per_cell = max(canvas.width // self.window.columns, 1)
            across = max(-(-least // per_cell), 1) * per_cell
        y, x = np.meshgrid(
            np.arange(down // 2, canvas.height, down),
            np.arange(across // 2, canvas.width, across),
            indexing="ij",
        )
        cells = self.row_at[2 * y], self.column_at[x]
        codes = self.texts[cells][..., None].view(np.uint32)
        starts = x - lengths[cells] // 2
        ends = starts + lengths[cells]
        fits = ends <= canvas.width
        if across == 1 and size.shrink and shows_policy(self.spec):
            # Solid blocks of letters look alike, so every other hue is set more loosely.
            loose = (self.papers[cells] >= colour.ACTION) & (
                self.papers[cells] % 2 != colour.ACTION % 2
            )
            fits &= ~loose | ((x + y) % 2 == 0)
        for offset in range(longest):  # A sign must lie wholly on its own colour.
            at = y, np.minimum(starts + offset, ends - 1).clip(0, canvas.width - 1)
            plain = (canvas.chars[at] == ord(" ")) & (canvas.paper[at] == self.papers[cells])
            fits &= plain | self.spec.shaded
        for offset in range(longest):
            here = fits & (offset < lengths[cells])
            at = y[here], starts[here] + offset
            canvas.chars[at], canvas.flags[at] = codes[here, offset], self.flags[cells][here]

    def _put_thin_walls(self) -> None:
        canvas, (width, height, shrink) = self.canvas, self.window.size
        if self.grid.wall_below is not None and not shrink:
            walled = self.grid.wall_below[self.shown][:, self.column_at]
            bottoms = canvas.chars[height - 1 :: height]
            bottoms[walled & (bottoms == ord(" "))] = ord("▁")
        if self.grid.wall_right is not None and not shrink:
            walled = self.grid.wall_right[self.shown][self.row_at[::2]]
            sides = canvas.chars[:, width - 1 :: width]
            sides[walled & (sides == ord(" "))] = ord("▕")


def shows_policy(spec: DrawSpec) -> bool:
    """Whether the colours stand for actions, rather than for numbers."""
    return spec.quantity == "policy" and spec.visits is None


def badge(spec: DrawSpec, glyph: str, meaning: str, paper: int) -> Mark:
    """A mark on a colour of its own, in the ink that reads best there."""
    return Mark(glyph, int(spec.palette.ink_on[paper]), meaning, paper)


def arrows_of(snapshot: Snapshot, states: Indices) -> Arrows:
    """The last answers are kept, since moving the selection draws the same states again."""
    return _arrows(snapshot, states.astype(np.int64).tobytes())


@lru_cache(maxsize=2)
def _arrows(snapshot: Snapshot, states: bytes) -> Arrows:
    return snapshot.arrows(np.frombuffer(states, np.int64))

"""The inside of a policy map: each state's colour and sign, and the marks laid over them."""

from itertools import pairwise

import numpy as np

from ...base.arrays import Indices, Mask
from ...base.text import number
from ...model.layout import Grid
from ...scene.actions import ActionSigns
from ...scene.display import AGENT, ALL_TIE, READ, SELECTED, VISITED, Mark
from ...scene.words import nouns
from ..canvas import Canvas, clipped
from ..grid import Window, flipped, sampled
from ..legend import SHADES, LegendEntry, action_papers, entry, swatch
from ..palette import (
    ACTION,
    BAD,
    BOLD,
    FAINT,
    GOAL,
    LEVELS,
    MARK,
    MUTED,
    PAPER,
    RAMP,
    REVERSE,
    TEXT,
    TRAP,
    UNDERLINE,
)
from ..view import DrawSpec

TIE = entry(ALL_TIE, TEXT, paper=FAINT)
BRACKETS = entry(SELECTED, TEXT, "[ ]", flags=BOLD | REVERSE)
END = LegendEntry("■", MUTED, "an end", FAINT)
CHANGED = LegendEntry("bold", TEXT, "just changed", flags=BOLD)


class MapCells:
    """Paints a window of a grid. If its cells outnumber the pixels, each pixel shows one of them.

    The arrays have a row and a column for each row and column of cells that is shown.
    """

    def __init__(self, spec: DrawSpec, grid: Grid, window: Window, signs: ActionSigns) -> None:
        self.spec, self.grid, self.window, self.signs = spec, grid, window, signs
        self.canvas = Canvas(*window.extent)
        self.marks: list[LegendEntry] = []  # those in the cells, for the legend
        self.overlaid: list[LegendEntry] = []  # those over them, the most important first
        self.longest = 0  # of the cells' texts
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
        self.papers = np.full(self.states.shape, PAPER, np.uint8)
        self.texts = np.full(self.states.shape, "", "U12")
        self.flags = np.zeros(self.states.shape, np.uint8)

    def paint(self) -> None:
        """Fill the `canvas`, and list the `marks`."""
        spec, states = self.spec, self.states[self.open]
        if spec.shows_policy:
            self._choose_actions(states)
        else:
            self._choose_numbers(states)
        self._choose_exceptions(states)
        if spec.agent is None and not self.window.size.shrink:
            read = self.open & np.isin(self.states, list(spec.successors))
            self._flag(read, UNDERLINE, entry(READ, TEXT, "_"))
        self._put_papers()
        self._put_texts()
        self._put_thin_walls()
        self._put_marks(states)

    def _choose_actions(self, states: Indices) -> None:
        if not self.signs.texts:
            return
        arrows = self.spec.scene.arrows(states)
        lead = arrows.lead
        self.papers[self.open] = action_papers(self.signs)[lead]
        self.texts[self.open] = np.array(self.signs.texts)[lead]
        ends = self.spec.env.mdp.absorbing[states]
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
            levels = (tints - RAMP).astype(int) * len(SHADES) // LEVELS
            self.texts[self.open] = np.array([shade * size.width for shade in SHADES])[levels]
            self.marks.append(LegendEntry(SHADES, TEXT, "low to high"))

    def _choose_exceptions(self, states: Indices) -> None:
        """Trapped states and exits have looks of their own."""
        scene = self.spec.scene
        trapped = LegendEntry("×", BAD, nouns(scene.env).trapped_meaning, TRAP)
        self._replace(self._where(scene.is_trapped(states)), trapped)
        if self.grid.tiles is None:
            return
        tiles = self.grid.tiles[self.window.layer][self.shown]
        for code, tile in enumerate(self.grid.legend):
            if tile.kind != "floor":
                paper = GOAL if tile.kind == "goal" else TRAP
                glyph = clipped(tile.glyph, 1, "").strip() or ("★" if tile.kind == "goal" else "░")
                self._replace(
                    self.open & (tiles == code), swatch(self.spec, Mark(glyph, tile.name), paper)
                )

    def _where(self, which: Mask) -> Mask:
        """Turn a mask of the states that are shown into a mask of the cells."""
        cells: Mask = np.zeros_like(self.open)
        cells[self.open] = which
        return cells

    def _replace(self, cells: Mask, mark: LegendEntry) -> None:
        if cells.any():
            self.papers[cells], self.texts[cells] = mark.paper, mark.glyph
            self.marks.append(mark)

    def _flag(self, cells: Mask, flag: int, mark: LegendEntry) -> None:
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
        # An empty half must be the background, as the terminal's own colour cannot be an ink.
        hangs = lower == PAPER
        canvas.paper[:] = np.where(hangs, lower, upper)
        canvas.ink[:] = self.spec.palette.ink_on[canvas.paper]
        split = upper != lower
        canvas.ink[split] = np.where(hangs, upper, lower)[split]
        canvas.chars[split] = np.where(hangs, ord("▀"), ord("▄"))[split]

    def _put_texts(self) -> None:
        """Write in the middle of each cell, or at even steps if the cells are too small."""
        canvas, size = self.canvas, self.window.size
        lengths = np.char.str_len(self.texts)
        self.longest = longest = int(lengths.max(initial=0))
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
        if across == 1 and size.shrink and self.spec.shows_policy:
            # Areas full of letters look alike, so every other action gets only half as many.
            loose = (self.papers[cells] >= ACTION) & (self.papers[cells] % 2 != ACTION % 2)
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
        if shrink or (self.grid.wall_right is None and self.grid.wall_below is None):
            return
        right, below = (walls[self.shown] for walls in self.grid.inner_walls)
        bottoms = canvas.chars[height - 1 :: height]
        bottoms[below[:, self.column_at] & (bottoms == ord(" "))] = ord("▁")
        sides = canvas.chars[:, width - 1 :: width]
        sides[right[self.row_at[::2]] & (sides == ord(" "))] = ord("▕")

    def _put_marks(self, states: Indices) -> None:
        """Lay the rollout, the badges and the selection over the cells."""
        spec = self.spec
        self._put_trail()
        for mark, marked in spec.badges(states):
            self._stamp(np.flatnonzero(marked), swatch(spec, mark, BAD))
        if spec.agent is not None:
            self._put_agent(spec.agent)
        elif spec.selected_cell:
            self._put_selection(*spec.selected_cell)

    def _put_trail(self) -> None:
        """A line in a continuous space. Elsewhere nothing lies between two states, so dots."""
        spec, trail = self.spec, np.asarray(self.spec.trail, int)
        if not (spec.env.is_continuous and len(trail) and spec.agent is not None):
            self._stamp(trail, swatch(spec, VISITED, MARK))
            return
        self.overlaid.append(_put_path(self, spec.path))

    def _corners(self, layers: Indices, rows: Indices, columns: Indices) -> tuple[Indices, Indices]:
        """The first character of each of these cells that is in the window."""
        window, canvas = self.window, self.canvas
        rows, columns = flipped(self.grid, rows) - window.top, columns - window.left
        inside = (layers == window.layer) & (rows >= 0) & (rows < window.rows)
        inside &= (columns >= 0) & (columns < window.columns)
        half = 0.5 if window.size.shrink else 0  # A shrunk cell is placed by its middle.
        y = ((rows[inside] + half) * canvas.height // window.rows).astype(int)
        return y, columns[inside] * canvas.width // window.columns

    def _stamp(self, states: Indices, mark: LegendEntry) -> None:
        """Put the mark beside each state's text, or in its place if there is no room."""
        canvas, size = self.canvas, self.window.size
        y, x = self._corners(*self.grid.places(states))
        if not len(y):
            return
        y += size.height // 2
        x += max(size.width // 2 - self.longest // 2 - 2, 0)
        # A number with one character covered would read as another number.
        if self.longest > 1:
            for row, column in set(zip(y.tolist(), x.tolist(), strict=True)):
                self._rub_out(row, column)
        canvas.chars[y, x], canvas.flags[y, x] = ord(mark.glyph), mark.flags
        canvas.ink[y, x], canvas.paper[y, x] = mark.ink, mark.paper
        self.overlaid.insert(0, mark)

    def _rub_out(self, y: int, x: int) -> None:
        """Clear the text that this character belongs to."""
        line = self.canvas.chars[y]
        if line[x] != ord(" "):
            for step in (-1, 1):
                column = x + step
                while 0 <= column < len(line) and ord(" ") < line[column] < 128:
                    line[column] = ord(" ")
                    column += step

    def _clear(self, box: tuple[slice, slice]) -> None:
        rows, columns = box
        if self.longest > 1:
            self._rub_out(rows.start, columns.start)
            self._rub_out(rows.start, min(columns.stop, self.canvas.width) - 1)
        self.canvas.chars[box] = ord(" ")

    def _box(self, layer: int, row: int, column: int) -> tuple[slice, slice] | None:
        """The characters of a cell, if it is in the window."""
        y, x = self._corners(*np.array([[layer], [row], [column]]))
        if not len(y):
            return None
        width = max(self.canvas.width // self.window.columns, 1)
        return slice(y[0], y[0] + self.window.size.height), slice(x[0], x[0] + width)

    def _put_agent(self, agent: int) -> None:
        place = self.grid.place(agent)
        if place and (box := self._box(*place)):
            if self.window.size.shrink:
                self._clear(box)
            self.canvas.paper[box], self.canvas.ink[box] = TEXT, PAPER
            self._stamp(np.array([agent]), entry(AGENT, MARK, paper=TEXT))

    def _put_selection(self, row: int, column: int) -> None:
        canvas, size = self.canvas, self.window.size
        if not (box := self._box(self.window.layer, row, column)):
            return
        canvas.paper[box], canvas.ink[box] = PAPER, TEXT
        canvas.flags[box] |= BRACKETS.flags
        line = canvas.chars[box][size.height // 2]
        if size.shrink:
            self._clear(box)
            glyph = self.spec.flag_sign if self.spec.selected_is_flagged else "+"
            line[len(line) // 2] = ord(glyph)
            self.overlaid.insert(0, BRACKETS._replace(glyph=glyph))
        elif len(line) >= 3 and line[0] == line[-1] == ord(" "):
            line[0], line[-1] = ord("["), ord("]")
            self.overlaid.insert(0, BRACKETS)
        else:
            self.overlaid.insert(0, BRACKETS._replace(glyph="  "))


def _put_path(cells: MapCells, states: Indices) -> LegendEntry:
    """Join the states in order, whatever their layers are. Gives the mark for the legend."""
    canvas, on_path = cells.canvas, _pixels_on_path(cells, states)
    upper, lower = on_path[::2], on_path[1::2]
    touched = upper | lower
    canvas.ink[touched] = MARK
    if cells.spec.shaded:
        canvas.chars[touched], canvas.flags[touched] = ord("•"), BOLD
        return LegendEntry("•", MARK, "path", flags=BOLD)
    beneath = cells.pixels
    canvas.paper[touched] = np.where(upper, beneath[1::2], beneath[::2])[touched]
    canvas.chars[upper], canvas.chars[lower] = ord("▀"), ord("▄")
    canvas.chars[upper & lower], canvas.flags[touched] = ord("█"), 0
    return LegendEntry("▄▄", MARK, "path")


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

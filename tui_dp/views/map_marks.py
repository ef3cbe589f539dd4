"""What is laid over a policy map: a rollout, differences, faults and the selection."""

import numpy as np

from ..base.arrays import Indices
from . import palette as colour
from .legend import Mark
from .map_cells import MapCells, arrows_of, badge
from .map_path import put_path
from .palette import BOLD, REVERSE
from .window import flipped

SELECTED = Mark("[ ]", colour.TEXT, "selected", flags=BOLD | REVERSE)
AGENT = Mark("●", colour.MARK, "agent", colour.TEXT)


class MapMarks:
    """Marks cells that have been painted."""

    def __init__(self, cells: MapCells) -> None:
        self.spec, self.grid, self.window = cells.spec, cells.grid, cells.window
        self.canvas, self.states = cells.canvas, cells.states[cells.open]
        self.longest = int(np.char.str_len(cells.texts).max(initial=0))
        self.cells = cells
        self.marks: list[Mark] = []

    def paint(self) -> None:
        """Mark the canvas, and list the `marks`, the most important first."""
        spec, states = self.spec, self.states
        self._put_trail()
        if spec.rival:
            shown = arrows_of(spec.snapshot, states).shown
            differing = states[spec.flags(states, shown)]
            self._stamp(differing, badge(self.spec, "≠", "the runs differ", colour.BAD))
        elif spec.flagged is not None:
            mark = badge(self.spec, spec.flag_sign, spec.flag_meaning, colour.BAD)
            self._stamp(np.flatnonzero(spec.flagged), mark)
        if spec.agent is not None:
            self._put_agent(spec.agent)
        elif spec.selected_cell:
            self._put_selection(*spec.selected_cell)

    def _put_trail(self) -> None:
        """Only in a continuous space is there a way between two states, which can be drawn."""
        spec, trail = self.spec, np.asarray(self.spec.trail, int)
        if not (spec.snapshot.env.is_continuous and len(trail) and spec.agent is not None):
            self._stamp(trail, badge(spec, "•", "visited", colour.MARK))
            return
        self.marks.append(put_path(self.cells, np.append(trail, spec.agent)))

    def _corners(self, layers: Indices, rows: Indices, columns: Indices) -> tuple[Indices, Indices]:
        """The first character of each of these cells that is in the window."""
        window, canvas = self.window, self.canvas
        rows, columns = flipped(self.grid, rows) - window.top, columns - window.left
        inside = (layers == window.layer) & (rows >= 0) & (rows < window.rows)
        inside &= (columns >= 0) & (columns < window.columns)
        half = 0.5 if window.size.shrink else 0  # A cell under a line high goes by its middle.
        y = ((rows[inside] + half) * canvas.height // window.rows).astype(int)
        return y, columns[inside] * canvas.width // window.columns

    def _stamp(self, states: Indices, mark: Mark) -> None:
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
        self.marks.insert(0, mark)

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
            self.canvas.paper[box], self.canvas.ink[box] = AGENT.paper, colour.PAPER
            self._stamp(np.array([agent]), AGENT)

    def _put_selection(self, row: int, column: int) -> None:
        canvas, size = self.canvas, self.window.size
        if not (box := self._box(self.window.layer, row, column)):
            return
        canvas.paper[box], canvas.ink[box] = colour.PAPER, colour.TEXT
        canvas.flags[box] |= SELECTED.flags
        line = canvas.chars[box][size.height // 2]
        if size.shrink:
            self._clear(box)
            glyph = self.spec.flag_sign if self.spec.selected_is_flagged else "+"
            line[len(line) // 2] = ord(glyph)
            self.marks.insert(0, SELECTED._replace(glyph=glyph))
        elif len(line) >= 3 and line[0] == line[-1] == ord(" "):
            line[0], line[-1] = ord("["), ord("]")
            self.marks.insert(0, SELECTED)
        else:
            self.marks.insert(0, SELECTED._replace(glyph="  "))

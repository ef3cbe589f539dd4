"""Writing edits into mazes of rooms, whose walls are hex digits or thin lines."""

from collections.abc import Mapping

import tui_dp

from ...reading.prose import without_remark
from ...worlds.painting import changed_walls
from ...worlds.world import World
from ..hex_walls import EAST, NORTH, SOUTH, WEST, digits_of
from ..options import Cell
from ..symbols import BLANK
from ..thin_walls import lattice_of
from .cells import cell_changes
from .changes import Replacement, line_at


def hex_changes(file: tui_dp.File, before: World, after: World) -> list[Replacement]:
    """A wall is a bit in each of the two rooms that it parts."""
    flips: list[tuple[Cell, int]] = []
    for row, column in changed_walls(before, after, "wall_right"):
        flips += [((row, column), EAST), ((row, column + 1), WEST)]
    for row, column in changed_walls(before, after, "wall_below"):
        flips += [((row, column), SOUTH), ((row + 1, column), NORTH)]
    sheet, (rows, columns) = digits_of(file), after.tiles.shape
    case = "x" if "".join(sheet.counts).islower() else "X"
    digits: dict[Cell, str] = {}
    for cell, bit in flips:
        if cell[0] < rows and cell[1] < columns:
            walls = int(digits.get(cell, sheet.symbol_at(cell)), 16)
            digits[cell] = format(walls ^ bit, case)
    return cell_changes(sheet, digits)


def thin_wall_changes(
    file: tui_dp.File, marks: Mapping[Cell, str], before: World, after: World
) -> list[Replacement]:
    assert after.wall_right is not None and after.wall_below is not None
    pen = _Pen(file)
    for room in changed_walls(before, after, "wall_right"):
        pen.draw_right(room, after.wall_right[room])
    for room in changed_walls(before, after, "wall_below"):
        pen.draw_below(room, after.wall_below[room])
    for room, mark in marks.items():
        pen.draw_mark(room, mark, after.wall_below[room])
    return pen.changes()


class _Pen:
    """Draws over the characters of a maze with thin walls."""

    def __init__(self, file: tui_dp.File) -> None:
        self.file, self.lattice = file, lattice_of(file)
        self.numbers = [line.number for line in self.lattice.lines]
        self.is_compact = self.numbers[1] == self.numbers[2]
        drawn = "".join(line_at(file, number)[1] for number in self.numbers)
        self.upright = max("|│┃║", key=drawn.count)
        self.level = "_" if self.is_compact else max("-─━═", key=drawn.count)
        self.drawn: dict[int, dict[int, str]] = {}  # by line and column

    def draw_right(self, room: Cell, is_wall: bool) -> None:
        line = self.numbers[2 * room[0] + 1]
        self._put(line, self._inside(room).stop, self.upright if is_wall else BLANK)

    def draw_below(self, room: Cell, is_wall: bool) -> None:
        line = self.numbers[2 * room[0] + 2]
        for column in self._inside(room):
            if not self._at(line, column).isalpha():
                self._put(line, column, self.level if is_wall else BLANK)

    def draw_mark(self, room: Cell, mark: str, has_wall_below: bool) -> None:
        line, inside = self.numbers[2 * room[0] + 1], self._inside(room)
        for column in inside:
            if self._at(line, column) not in " _":
                self._put(line, column, "_" if self.is_compact and has_wall_below else BLANK)
        for door in self._doorways(room):
            if self._at(*door).isupper():
                self._put(*door, BLANK)
        if mark != BLANK:
            self._put(line, inside[(len(inside) - 1) // 2], mark)

    def changes(self) -> list[Replacement]:
        changes = []
        for number, characters in self.drawn.items():
            start, text = line_at(self.file, number)
            end = len(without_remark(text))
            for column, character in characters.items():
                if column < end:
                    changes.append(Replacement(start + column, start + column + 1, character))
            beyond = "".join(characters.get(n, BLANK) for n in range(end, max(characters) + 1))
            changes.append(Replacement(start + end, start + end, beyond.rstrip()))
        return changes

    def _inside(self, room: Cell) -> range:
        left = self.lattice.indent + room[1] * self.lattice.pitch
        return range(left + 1, left + self.lattice.pitch)

    def _doorways(self, room: Cell) -> list[tuple[int, int]]:
        """The lines and columns around a room where its mark may stand, in or before a door."""
        above, line, below = self.numbers[2 * room[0] : 2 * room[0] + 3]
        lines = []
        if above == self.numbers[0] and room[0] == 0:
            lines += [above, above - 1]
        if below == self.numbers[-1]:
            lines += [below, below + 1]
        notes = {line.number for line in self.lattice.others}
        count, inside = len(tui_dp.split_lines(self.file)), self._inside(room)
        lines = [number for number in lines if 1 <= number <= count and number not in notes]
        sides = [(line, inside.start - 1), (line, inside.stop)]
        return sides + [(number, column) for number in lines for column in inside]

    def _at(self, line: int, column: int) -> str:
        return without_remark(line_at(self.file, line)[1])[column : column + 1] or BLANK

    def _put(self, line: int, column: int, character: str) -> None:
        self.drawn.setdefault(line, {})[column] = character

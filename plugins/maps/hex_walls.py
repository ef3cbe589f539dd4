"""A maze of one hex digit a room, whose bits are the room's walls."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

import tui_dp
from tui_dp import Line

from ..reading.words import without_comment
from ..worlds.painting import changed_walls
from ..worlds.world import World
from .ends import cells_of
from .maze import GridFormat, Roles
from .options import Cell, MapOptions
from .saving.cells import Replacement, cell_changes
from .sheet import Rooms, Sheet, lines_of, rectangle
from .spacing import Drawn

NORTH, EAST, SOUTH, WEST = 1, 2, 4, 8
ROOM = "0-F"
HEX_ROW = re.compile(r"[0-9A-Fa-f]{2,}")
ROUTE = re.compile(r"[NESW]+")  # the solution, which generators write last


def recognise(file: tui_dp.File) -> bool:
    """Its rooms agree on the walls between them, and on the outer wall, but for a slip or two."""
    # The corner at the bottom left has walls to the south and the west.
    if not re.search(r"(?m)^ *[C-Fc-f][0-9A-Fa-f]+ *($|#|//)", file.text):
        return False
    rows, _ = _rows(file)
    digits = set(re.findall("[0-9A-F]", "".join(row.text for row in rows[:50]).upper()))
    if len(digits) < 3 or (len(rows) < 2 and not digits & set("57")):
        return False
    if len({len(row.text) for row in rows}) > 1:
        return len(digits) > 6
    walls = _bits(_digits(file))
    closed = np.concatenate(_outer_walls(walls))
    return bool(closed.mean() > 0.7 and _disagreements(walls).sum() <= 4 + walls.size // 20)


def _sheet(file: tui_dp.File, options: MapOptions) -> Sheet:
    """Rooms that are all alike, with the walls that their digits give."""
    sheet = _digits(file)
    if sheet.uneven:
        raise file.error(*sheet.uneven)
    for symbol in sheet.counts:
        if not HEX_ROW.fullmatch(2 * symbol):
            raise file.error(f"{symbol!r} is no hex digit.", *sheet.place(symbol))
    walls = _bits(sheet)
    for row, column in np.argwhere(_disagreements(walls))[:1].tolist():
        complaint = "this room and the next one disagree on the wall between them."
        raise file.error(complaint, sheet.rows[row].number, column + 1)
    rooms = Rooms(walls & EAST > 0, walls & SOUTH > 0, _doors(walls))
    return replace(sheet, symbols=[ROOM], codes=np.zeros_like(sheet.codes), rooms=rooms)


def _meanings(sheet: Sheet, named: Roles) -> Roles:
    return {ROOM: "floor"}


def _digits(file: tui_dp.File) -> Sheet:
    rows, others = _rows(file)
    if not rows:
        raise file.error("there are no rows of hex digits here.")
    return rectangle(file, rows, [row.text for row in rows], others)


def _rows(file: tui_dp.File) -> tuple[list[Drawn], list[Line]]:
    """The lines from the first to the last that is largely hex digits, and all others."""
    lines = [
        Line(number, without_comment(text).strip())
        for number, text in lines_of(file)
        if text.strip()
    ]
    if len(lines) > 2 and ROUTE.fullmatch(lines[-1].text) and "," in lines[-2].text:
        lines.pop()
    width = max((len(text) for _, text in lines if HEX_ROW.fullmatch(text)), default=0)

    def is_row(text: str) -> bool:
        digits = len(re.sub(r"[^0-9A-Fa-f]", "", text))
        if text.startswith(("# ", "//")) or re.fullmatch(r"\(?\d+[\s,x]+\d+\)?", text):
            return False
        return digits >= max(width - 1, 2) and (" " not in text or len(text) <= width + 1)

    whole = tui_dp.split_lines(file)
    rows = [Drawn(n, text, whole[n - 1].text.find(text)) for n, text in lines if is_row(text)]
    return rows, [line for line in lines if not is_row(line.text)]


def _bits(sheet: Sheet) -> NDArray[Any]:
    digits = [int(s, 16) if HEX_ROW.fullmatch(2 * s) else 15 for s in sheet.symbols]
    bits: NDArray[Any] = np.array(digits, np.uint8)[sheet.codes]
    return bits


def _outer_walls(walls: NDArray[Any]) -> list[NDArray[np.bool_]]:
    sides = (walls[0] & NORTH, walls[-1] & SOUTH, walls[:, 0] & WEST, walls[:, -1] & EAST)
    return [side > 0 for side in sides]


def _disagreements(walls: NDArray[Any]) -> NDArray[np.bool_]:
    """Marks the rooms whose neighbour to the east or the south says otherwise of their wall."""
    marked = np.zeros(walls.shape, bool)
    marked[:, :-1] |= (walls[:, :-1] & EAST > 0) != (walls[:, 1:] & WEST > 0)
    marked[:-1] |= (walls[:-1] & SOUTH > 0) != (walls[1:] & NORTH > 0)
    return marked


def _doors(walls: NDArray[Any]) -> list[tuple[int, int]]:
    is_door = np.zeros(walls.shape, bool)
    edges = (is_door[0], is_door[-1], is_door[:, 0], is_door[:, -1])
    for edge, closed in zip(edges, _outer_walls(walls), strict=True):
        edge |= ~closed
    return cells_of(is_door)


def _draw(
    rooms: Sheet, marks: Mapping[Cell, str], before: World, after: World
) -> list[Replacement]:
    """A wall is a bit in each of the two rooms that it parts."""
    flips: list[tuple[Cell, int]] = []
    for row, column in changed_walls(before, after, "wall_right"):
        flips += [((row, column), EAST), ((row, column + 1), WEST)]
    for row, column in changed_walls(before, after, "wall_below"):
        flips += [((row, column), SOUTH), ((row + 1, column), NORTH)]
    sheet, (rows, columns) = _digits(rooms.file), after.tiles.shape
    case = "x" if "".join(sheet.counts).islower() else "X"
    digits: dict[Cell, str] = {}
    for cell, bit in flips:
        if cell[0] < rows and cell[1] < columns:
            walls = int(digits.get(cell, sheet.symbol_at(cell)), 16)
            digits[cell] = format(walls ^ bit, case)
    return cell_changes(sheet, digits)


HEX_WALLS = GridFormat(
    "hex-walls",
    "a maze of {} rooms, each a hex digit for its walls",
    _meanings,
    sheet=_sheet,
    has_marks=False,
    counts_x_first=True,
    draw=_draw,
)

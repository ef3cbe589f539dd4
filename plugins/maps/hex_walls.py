"""A maze of one hex digit a room, whose bits are the room's walls."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

import tui_dp
from tui_dp import Line, Row

from ..reading.prose import without_comment
from .ends import X_Y, cells_of, written_ends
from .maze import Found, blank_maze, laid_out
from .options import MapOptions
from .sheet import SymbolGrid, lines_of, rectangle

NORTH, EAST, SOUTH, WEST = 1, 2, 4, 8
HEX_ROW = re.compile(r"[0-9A-Fa-f]{2,}")
ROUTE = re.compile(r"[NESW]+")  # the solution, which generators write last


def recognise(file: tui_dp.File) -> bool:
    """Its rooms agree on the walls between them, and on the outer wall, but for a slip or two."""
    # The corner at the bottom left has walls to the south and the west.
    if not re.search(r"(?m)^ *[C-Fc-f][0-9A-Fa-f]+ *($|#|//)", file.text):
        return False
    rows, _ = _rows(file)
    digits = set(re.findall("[0-9A-F]", "".join(str(row.cells) for row in rows[:50]).upper()))
    if len(digits) < 3 or (len(rows) < 2 and not digits & set("57")):
        return False
    if len({len(row.cells) for row in rows}) > 1:
        return len(digits) > 6
    walls = _bits(rectangle(file, rows, []))
    closed = np.concatenate(_outer_walls(walls))
    return bool(closed.mean() > 0.7 and _disagreements(walls).sum() <= 4 + walls.size // 20)


def read(file: tui_dp.File, options: MapOptions) -> Found:
    """The world in the file. Raises InputError, or AmbiguousError if the user must be asked."""
    sheet = digits_of(file)
    for symbol in sheet.counts:
        if not HEX_ROW.fullmatch(2 * symbol):
            raise file.error(f"{symbol!r} is no hex digit.", *sheet.place(symbol))
    walls = _bits(sheet)
    for row, column in np.argwhere(_disagreements(walls))[:1].tolist():
        complaint = "this room and the next one disagree on the wall between them."
        raise file.error(complaint, sheet.lines[row], column + 1)
    blank = replace(
        blank_maze(sheet, options), wall_right=walls & EAST > 0, wall_below=walls & SOUTH > 0
    )
    written = written_ends(sheet, needs_size=False)
    if sheet.margins.bare:
        written = written._replace(likely=[X_Y])
    rooms = replace(sheet, symbols=["0-F"], codes=np.zeros_like(sheet.codes))
    kind = f"a maze of {sheet.size} rooms, each a hex digit for its walls"
    return laid_out(
        kind, blank, rooms, {"0-F": "floor"}, options, written=written, doors=_doors(walls)
    )


def digits_of(file: tui_dp.File) -> SymbolGrid:
    rows, others = _rows(file)
    if not rows:
        raise file.error("there are no rows of hex digits here.")
    return rectangle(file, rows, others)


def _rows(file: tui_dp.File) -> tuple[list[Row], list[Line]]:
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

    rows = [Row(*line) for line in lines if is_row(line.text)]
    return rows, [line for line in lines if not is_row(line.text)]


def _bits(sheet: SymbolGrid) -> NDArray[Any]:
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

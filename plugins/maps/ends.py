"""Where a map's start and goal are: as set, as marked, as stated beside it, or at its doors."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tui_dp import Reading

from ..reading.margins import LineError
from ..worlds.world import World
from .options import Cell, MapOptions
from .sheet import Sheet

ENDS = ("start", "goal")
Ends = dict[str, list[Cell]]  # by "start" and "goal"


class Convention(NamedTuple):
    """A way to write down a cell."""

    column_first: bool
    first: int  # the number of the first row and column

    def __str__(self) -> str:
        return f"{'X,Y' if self.column_first else 'ROW,COL'} from {self.first}"

    def written(self, cell: Cell) -> Cell:
        row, column = cell[0] + self.first, cell[1] + self.first
        return (column, row) if self.column_first else (row, column)

    def applied(self, written: Ends) -> Ends:
        order = -1 if self.column_first else 1
        return {
            role: [(cell[::order][0] - self.first, cell[::order][1] - self.first) for cell in cells]
            for role, cells in written.items()
        }


ROW_COL, X_Y = Convention(False, 0), Convention(True, 0)
CONVENTIONS = (ROW_COL, Convention(False, 1), X_Y, Convention(True, 1))


class Written(NamedTuple):
    """The cells that stand beside a map, and the conventions that the file gives grounds for."""

    ends: Ends
    line: int
    likely: Sequence[Convention]


def written_ends(sheet: Sheet, x_first: bool) -> Written:
    """Raises LineError for numbers that are neither a size that fits, nor a start and a goal.

    Unless the format counts `x_first`, only a size tells how bare numbers are counted.
    """
    margins, (rows, columns) = sheet.margins, sheet.codes.shape
    for line, size in margins.stated("size"):
        if not (set(size) <= {rows, columns} and len(size) <= 2):
            complaint = f"this size does not fit the map, which is {sheet.size}."
            raise LineError(sheet.file, complaint, line)
    numbers = [number for stated in margins.bare for number in stated.numbers]
    lines = [stated.line for stated in margins.bare]
    written = _size_and_ends(numbers, rows, columns, lines[-1]) if lines else None
    if not lines or (written and not written.ends):
        return _named_ends(sheet)
    if written and (written.likely or x_first) and not any(map(margins.stated, ENDS)):
        return written._replace(likely=[X_Y]) if x_first else written
    complaint = (
        "nothing explains these numbers. They are no row of the map, and no size that fits it, "
        "with or without a start and a goal."
    )
    raise LineError(sheet.file, complaint, *lines)


def _size_and_ends(numbers: list[float], rows: int, columns: int, line: int) -> Written | None:
    if any(number % 1 for number in numbers) or len(numbers) not in (1, 2, 4, 5, 6):
        return None
    size, cells = (
        (numbers, []) if len(numbers) < 4 else (numbers[:-4], list(map(int, numbers[-4:])))
    )
    if size not in ([], [rows], [columns], [rows, columns], [columns, rows]):
        return None
    ends = {"start": [(cells[0], cells[1])], "goal": [(cells[2], cells[3])]} if cells else {}
    if not size:
        return Written(ends, line, [])
    # The cells are likely written in the order that the size is.
    likely = [
        convention
        for convention in CONVENTIONS
        if size != ([rows, columns] if convention.column_first else [columns, rows])
        or rows == columns
    ]
    return Written(ends, line, likely)


def _named_ends(sheet: Sheet) -> Written:
    """From lines such as `start = (0, 0)`."""
    ends: Ends = {}
    line = 0
    for role in ENDS:
        for line, numbers in sheet.margins.stated(role):
            if len(numbers) % 2 or any(number % 1 for number in numbers):
                raise LineError(sheet.file, f"the {role} must be a cell, such as (0, 2).", line)
            whole = list(map(int, numbers))
            ends.setdefault(role, []).extend(zip(whole[::2], whole[1::2], strict=True))
    return Written(ends, line, [] if ends and sheet.margins.speaks_of_counting else [ROW_COL])


def on_the_map(sheet: Sheet, written: Written) -> Iterator[tuple[Convention, Ends]]:
    """The written cells by each convention that keeps them on the map, the likely ones first."""
    rows, columns = sheet.codes.shape
    for convention in dict.fromkeys([*written.likely, *CONVENTIONS]):
        ends = convention.applied(written.ends)
        cells = [cell for each in ends.values() for cell in each]
        if all(0 <= row < rows and 0 <= column < columns for row, column in cells):
            yield convention, ends


def place_ends(world: World, sheet: Sheet, options: MapOptions, written: Written) -> str:
    """Put into the world's tiles the start and the goal that no symbol marks, and say where."""
    unsaid = {role: cells for role, cells in written.ends.items() if not options.names(role)}
    placed = [(role, cells, "as set") for role, cells in options.cells.items()]
    if unsaid:
        convention, ends = _meant(world, sheet, written._replace(ends=unsaid))
        placed += [
            (role, cells, f"as the file says, in {convention}") for role, cells in ends.items()
        ]
    for role, cells, _ in placed:
        _put(world, sheet, role, cells)
    # With an exit or a prize to go for, a map needs no goal.
    names = world.cells("name") if not world.cells("goal").any() else np.array([])
    gains = world.rewards is not None and not world.costs and (world.rewards > 0).any()
    for role in ("start",) if gains or "exit" in names else ENDS:
        if not world.cells(role).any():
            cell, why = _likeliest(
                world, sheet, role, sheet.rooms.doors if sheet.rooms else _doors(world)
            )
            _put(world, sheet, role, [cell])
            placed.append((role, [cell], f"unmarked, so {why}"))
    return "".join(f"; {role} at {_spelt(cells, ' and ')} ({why})" for role, cells, why in placed)


def _spelt(cells: Sequence[Cell], between: str = " ") -> str:
    return between.join(f"{row},{column}" for row, column in cells)


def _settings(ends: Ends) -> dict[str, str]:
    return {role: _spelt(cells) for role, cells in ends.items()}


def cells_of(mask: NDArray[np.bool_]) -> list[Cell]:
    """The marked cells, row by row."""
    return [(row, column) for row, column in np.argwhere(mask).tolist()]


def _meant(world: World, sheet: Sheet, written: Written) -> tuple[Convention, Ends]:
    """The one convention that puts the written cells on open floor, or on their marks."""
    walls = world.cells("wall")
    marked = {role: cells for role in written.ends if (cells := cells_of(world.cells(role)))}
    possible: dict[Convention, Ends] = {}
    for convention, ends in on_the_map(sheet, written):
        if marked and all(sorted(ends[role]) == cells for role, cells in marked.items()):
            return convention, ends
        is_open = not any(walls[cell] for cells in ends.values() for cell in cells)
        if is_open and ends not in possible.values():
            possible[convention] = ends
    likely = [convention for convention in possible if convention in written.likely]
    if len(likely) == 1 and not marked:
        return likely[0], possible[likely[0]]
    readings = [Reading(_settings(ends), f"They are {how}.") for how, ends in possible.items()]
    if marked:
        readings.insert(0, Reading(_settings(marked), "The marks on the map count."))
        raise sheet.file.doubt("these cells are not the marked ones.", readings, written.line)
    if not readings:
        raise sheet.file.error(
            "this puts the start or the goal on a wall or off the map, however the cells are "
            "counted.",
            written.line,
        )
    raise sheet.file.doubt("nothing says how these cells are counted.", readings, written.line)


def _put(world: World, sheet: Sheet, role: str, cells: list[Cell]) -> None:
    names, (rows, columns) = [ground.name for ground in world.legend], world.tiles.shape
    for row, column in cells:
        if not (0 <= row < rows and 0 <= column < columns):
            raise sheet.file.error(
                f"{role}={row},{column} is off the map: rows are 0 to {rows - 1}, columns 0 to "
                f"{columns - 1}."
            )
        there = names[world.tiles[row, column]]
        if there == "wall" or {there, role} == {"start", "goal"}:
            raise sheet.file.error(
                f"{role}={row},{column} is on the {there}. It is ROW,COL, from 0."
            )
        world.tiles[row, column] = names.index(role)


def _doors(world: World) -> list[Cell]:
    border = ~world.cells("wall")
    border[1:-1, 1:-1] = False
    return cells_of(border)


def _likeliest(world: World, sheet: Sheet, role: str, doors: list[Cell]) -> tuple[Cell, str]:
    """A gap in the outer wall, or else the first or the last open cell."""
    free = world.tiles == [ground.name for ground in world.legend].index("floor")
    if not free.any():
        raise sheet.file.error(f"the map has no {role}, and no floor to put it on.")
    spare = [cell for cell in doors if free[cell]] if len(doors) <= 2 else []
    other_is_placed = world.cells("goal" if role == "start" else "start").any()
    if len(spare) == 2 and other_is_placed:
        readings = [Reading(_settings({role: [cell]})) for cell in spare]
        raise sheet.file.doubt(f"the {role} is not marked, and the wall has two gaps.", readings)
    if len(spare) == 2 or (spare and other_is_placed):
        return spare[0], "an opening in the border"
    which, end = ("first", 0) if role == "start" else ("last", -1)
    return divmod(int(np.flatnonzero(free)[end]), free.shape[1]), f"the {which} open cell"

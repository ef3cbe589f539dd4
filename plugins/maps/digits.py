"""A maze of digits: 1 is a wall, 0 floor, 2 the start and 3 the goal."""

from typing import Literal

import tui_dp

from .maze import Found, blank_maze, laid_out
from .number_grid import NumberGrid
from .options import MapOptions
from .polarity import check_which_is_the_wall
from .roles import marks
from .symbols import BLANK

ROLES = {0: "floor", 1: "wall", 2: "start", 3: "goal"}
SWAPPED = ROLES | {0: "wall", 1: "floor"}


def recognise(file: tui_dp.File) -> bool | Literal["perhaps"]:
    """Its numbers are the four digits. With others among them, it may still be a maze."""
    grid = NumberGrid.of(file)
    sheet, count = grid.sheet, grid.count
    numeric = sheet.count(sheet.numbers)
    if not any(sheet.numbers.values()) or 2 * numeric <= sheet.codes.size - sheet.count(BLANK):
        return False
    if grid.all_digits:
        if not grid.nonzero:  # The user has said what each other number is.
            return 0 in sheet.numbers.values() or "wall" in grid.named.values()
        return count(2) + count(3) <= max(4, sheet.codes.size // 4) or "perhaps"
    if not grid.floors and len(set(grid.numbers.values()) - ROLES.keys()) > 2:
        return False  # With no floor and so many other numbers, they are amounts and not codes.
    marked = count(2) == 1 or count(3) == 1 or grid.is_lettered("goal")
    unsigned = min(grid.numbers.values(), default=0) >= 0 and not grid.is_lettered("start")
    walls_of_ones = count(1) > (1 if unsigned else 2) or (
        count(1) > 0 and marked and (unsigned or count(2) == count(3))
    )
    if walls_of_ones and 2 * sum(map(count, ROLES)) > numeric:
        return "perhaps"
    return "perhaps" if _has_a_number_for_walls(grid) else False


def _has_a_number_for_walls(grid: NumberGrid) -> bool:
    """One digit closes the grid, is as common as walls are, or is all that hinders the way to G."""
    if grid.walls or not grid.nonzero or not grid.count(0):
        return False
    symbol, number = next(iter(grid.nonzero.items()))
    crowded = grid.sheet.counts[symbol] > max(5, grid.sheet.codes.size // 4)
    crowded |= len(grid.nonzero) == 1 and number > 0 and grid.is_lettered("goal")
    few_kinds = len(grid.numbers) <= 5 and (number > 0 or grid.floor_share > 1 / 3)
    return number in range(-9, 10) and few_kinds and (crowded or grid.border == symbol)


def read(file: tui_dp.File, options: MapOptions) -> Found:
    """The world in the file. Raises InputError, or AmbiguousError if the user must be asked."""
    grid = NumberGrid.of(file, options)
    sheet = grid.sheet
    said = {(sheet.numbers.get(symbol), role) for symbol, role in grid.named.items()}
    meanings = SWAPPED if said & {(0, "wall"), (1, "floor")} else ROLES
    if any(role == "wall" and number not in (0, 1, None) for number, role in said):
        # Where another number is the wall, a rare 1 is more likely a mark.
        meanings = {n: role for n, role in meanings.items() if n != 1 or grid.count(1) > 2}
    if not said & {(n, role) for n in (0, 1) for role in ("wall", "floor")}:
        check_which_is_the_wall(grid)
    roles = {symbol: meanings[int(n)] for symbol, n in sheet.numbers.items() if n in meanings}
    if "floor" not in roles.values():
        roles[BLANK] = "floor"
    roles |= marks(sheet, roles | grid.named)
    blank = blank_maze(sheet, options)
    return laid_out(f"a digit maze of {sheet.size}", blank, sheet, roles, options)

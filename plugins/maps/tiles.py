"""A maze of tiles such as # and a dot."""

from dataclasses import replace
from typing import Literal

import numpy as np

import tui_dp

from .maze import Found, blank_maze, laid_out
from .options import MapOptions
from .roles import marks, named_roles
from .sheet import SymbolGrid, sheet_of
from .symbols import BLANK, BLOCKS, FLOORS, WALLS
from .tracks import track_note


def recognise(file: tui_dp.File) -> bool | Literal["perhaps"]:
    """It is drawn with signs and letters. A few digits may be marks, if they are not set apart."""
    options = MapOptions.of(file.settings)
    sheet = sheet_of(file, options)
    named = named_roles(sheet, options)
    numbers = [s for s, number in sheet.numbers.items() if number and s not in named]
    if not numbers:
        only_digits = 2 * sheet.count(sheet.numbers) > sheet.codes.size
        return not (only_digits and any(sheet.numbers.values()))
    drawn_walls = sheet.count(WALLS) > sheet.count(numbers) or not sheet.count(["0", "_", BLANK])
    few = 4 * sheet.count(sheet.numbers) < sheet.codes.size
    like_marks = all(len(symbol) == 1 for symbol in numbers)
    lettered_goal = "goal" in marks(sheet, named).values()
    if not (few and like_marks and drawn_walls):
        return False
    could_be_exits = sheet.separated and not lettered_goal and "." not in sheet.counts
    return False if could_be_exits else "perhaps"


def read(file: tui_dp.File, options: MapOptions) -> Found:
    """The world in the file. Raises InputError, or AmbiguousError if the user must be asked."""
    sheet, kind = sheet_of(file, options), "a maze of {}"
    if file.settings.get("format") != "tiles" and _is_doubled(sheet):
        sheet = _halved(sheet)
        kind += ", with two characters to a tile (--set format=tiles reads each)"
    roles = _roles(sheet, options)
    found = laid_out(kind.format(sheet.size), blank_maze(sheet, options), sheet, roles, options)
    return found._replace(words=found.words + track_note(file, sheet))


def _roles(sheet: SymbolGrid, options: MapOptions) -> dict[str, str]:
    named = named_roles(sheet, options)
    counts = {symbol: count for symbol, count in sheet.counts.items() if symbol not in named}
    walls = ["#"] if "#" in counts else [symbol for symbol in counts if symbol in WALLS][:1]
    floors = [symbol for symbol in counts if symbol in FLOORS][:1]
    spaces_are_tiles = BLANK in sheet.dedented().counts and BLANK not in named
    if spaces_are_tiles and not (floors in (["."], ["·"]) and (walls or "wall" in named.values())):
        floors = []  # Beside blank floor, it may be an obstacle or a mark.
    roles = dict.fromkeys(walls, "wall") | dict.fromkeys([*floors, BLANK], "floor") | named
    roles |= marks(sheet, roles)
    if not all(role in roles.values() or options.names(role) for role in ("start", "goal")):
        # A symbol that stands alone may be the missing mark.
        for symbol in [*walls, *floors] if spaces_are_tiles else walls:
            if counts[symbol] == 1 and symbol not in "#" + BLOCKS:
                del roles[symbol]
    return roles


def _is_doubled(sheet: SymbolGrid) -> bool:
    """Characters are tall, so mazes are often printed with each tile twice."""
    rows, columns = sheet.codes.shape
    if sheet.separated or columns % 2 or columns < 6 or rows < 3:
        return False
    walls = sheet.mask(WALLS)
    enclosed = walls[:, 0].sum() >= rows - 2 and walls[0].mean() >= 0.6
    doubled_across = np.array_equal(walls[:, ::2], walls[:, 1::2])
    return bool(enclosed and doubled_across and not np.array_equal(walls[::2], walls[1::2]))


def _halved(sheet: SymbolGrid) -> SymbolGrid:
    """Of each pair of characters the rarer counts, since a mark is not printed twice."""
    counts = np.array([sheet.counts[symbol] for symbol in sheet.symbols])
    left, right = sheet.codes[:, ::2], sheet.codes[:, 1::2]
    return replace(sheet, codes=np.where(counts[left] <= counts[right], left, right), doubled=sheet)

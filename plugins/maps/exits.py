"""A grid world whose floor pays nothing, and whose other numbers are exits that pay once."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np

import tui_dp

from ..worlds.world import EXIT
from .maze import Found, blank_maze, laid_out
from .number_grid import NumberGrid
from .options import MapOptions
from .roles import marks
from .symbols import BLANK


def recognise(file: tui_dp.File) -> bool | Literal["perhaps"]:
    """Its floor is 0, _, a dot or blank, and its numbers stand apart and are no maze's digits."""
    grid = NumberGrid.of(file)
    sheet = grid.sheet
    if not grid.nonzero or grid.border in grid.nonzero:
        return False
    if grid.all_digits:
        return "perhaps" if _are_odd_for_a_maze(grid) else False
    unsigned = all(symbol.isdigit() and len(symbol) == 1 for symbol in grid.nonzero)
    if unsigned and grid.is_lettered("goal"):
        return False
    if not sheet.separated:
        usual_floor = grid.floor_share >= 1 / 2 and "_" not in grid.floors
        return "perhaps" if usual_floor else False
    only_floor_can_be = "_" in grid.floors or (grid.floors == [BLANK] and bool(grid.walls))
    if grid.floor_share >= 1 / 2 or only_floor_can_be:
        return True
    usual = next(iter(grid.nonzero.values()))
    some_floor = grid.floor_share >= 1 / 5 and sheet.count(grid.floors) > 2
    return "perhaps" if some_floor and not -1 <= usual < 0 else False


def _are_odd_for_a_maze(grid: NumberGrid) -> bool:
    """A maze has a goal or several walls, and does not mark with letters and digits at once."""
    if grid.is_lettered("goal") or grid.options.names("goal") or grid.floor_share < 1 / 2:
        return False
    ones, marked = grid.count(1), grid.count(2) + grid.count(3)
    if grid.is_lettered("start"):
        return marked > 0 or ones <= 2
    one_at_the_edge = ones == 1 and not grid.sheet.mask(grid.nonzero)[1:-1, 1:-1].any()
    return not marked and one_at_the_edge


def read(file: tui_dp.File, options: MapOptions) -> Found:
    """The world in the file. Raises InputError, or AmbiguousError if the user must be asked."""
    grid = NumberGrid.of(file, options)
    return grid_world(grid, "a grid world of {}, paid on entering")


def grid_world(grid: NumberGrid, kind: str, **defaults: Any) -> Found:
    """The world of a sheet whose numbers are exits. `defaults` replace a maze's rules."""
    sheet, options = grid.sheet, grid.options
    exits = {symbol: n for symbol, n in grid.numbers.items() if symbol not in grid.floors}
    roles = dict.fromkeys(grid.walls, "wall") | dict.fromkeys(grid.floors, "floor")
    roles |= dict.fromkeys(exits, "exit")
    ends_blank = sheet.separated and sheet.mask(BLANK)[:, -1].all()
    if ends_blank and not tui_dp.find_list(sheet.file):
        raise sheet.file.error(
            "every row ends in a separator, which may or may not be a column of floor. Take it "
            "out, or write the floor as 0.",
            sheet.lines[0],
        )
    roles |= marks(sheet, roles)
    # With nothing paid on the way, only a discount makes the nearer exit the better one.
    blank = blank_maze(sheet, options, **{"gamma": 0.9, "step_reward": 0.0} | defaults)
    blank = replace(blank, legend=(*blank.legend, EXIT))
    world, words, drawing = laid_out(kind.format(sheet.size), blank, sheet, roles, options)
    numbers = np.array([sheet.numbers.get(symbol, np.nan) for symbol in sheet.symbols])[sheet.codes]
    # A goal or a trap that has a reward of its own pays that, and else the number in its cell.
    rewards = np.where(world.cells("ends") | (world.cells("name") == "cliff"), numbers, np.nan)
    goals = world.cells("goal")
    if goals.any() and not np.isnan(world.cells("reward", np.nan)[goals]).any():
        rewards[goals] = np.nan
    elif np.isnan(rewards[goals]).any():
        raise sheet.file.error(
            "the numbers are exits, but nothing says what the goal pays. Give --set goal_reward."
        )
    return Found(replace(world, rewards=rewards, goals_are_wins=bool(goals.any())), words, drawing)

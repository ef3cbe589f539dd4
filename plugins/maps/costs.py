"""A grid of costs, each charged on entering its cell. Nothing in a file proves that it is one."""

from dataclasses import replace
from typing import Literal

import numpy as np

import tui_dp

from ..worlds.world import World
from . import digits, exits
from .maze import PLACES, Found, laid_out, maze_legend
from .number_grid import NumberGrid
from .options import MapOptions
from .roles import marks
from .symbols import BLANK

RULES = {
    "gamma": 1.0,
    "step_cost": 1.0,
    "goal_cost": None,
    "trap_cost": 100.0,
    "slip": 0.0,
    "step_limit": None,
}
INFINITE = ("inf", "infinity", "∞")
FREE_MOVES = (
    "; a 0 is free, so going to and fro on 0s for ever can beat every route to the goal "
    "(--set wall=0 makes them walls)"
)


def recognise(file: tui_dp.File) -> bool | Literal["perhaps"]:
    """It is made of numbers, most of them not negative, and is not plainly of another kind."""
    grid = NumberGrid.of(file)
    sheet = grid.sheet
    positive = sheet.count(symbol for symbol, number in grid.nonzero.items() if number > 0)
    others = sheet.codes.size - sheet.count([*sheet.numbers, *grid.walls, BLANK])
    if 2 * positive <= sheet.count(grid.nonzero) or sheet.count(sheet.numbers) < others:
        return False
    if digits.recognise(file) is True:
        return "perhaps" if _is_odd_for_digits(grid) else False
    if exits.recognise(file) is True:  # Among exits, a goal must be told what it pays.
        goal_pays = file.settings.get("goal_reward") is not None
        goal_pays |= bool(sheet.margins.stated("goal_reward"))
        return "perhaps" if grid.is_lettered("goal") and not goal_pays else False
    return "perhaps"


def _is_odd_for_digits(grid: NumberGrid) -> bool:
    """A maze of digits does not mark its start or its goal with a letter and a digit at once."""
    two_starts = grid.is_lettered("start") and grid.count(2) > 0
    two_goals = grid.is_lettered("goal") and grid.count(3) > 0
    return two_starts or two_goals


def read(file: tui_dp.File, options: MapOptions) -> Found:
    """The world in the file. Raises InputError, or AmbiguousError if the user must be asked."""
    grid = NumberGrid.of(file, options)
    sheet, numbers = grid.sheet, grid.sheet.numbers
    if not numbers:
        raise file.error("this grid of costs has no numbers.")
    # A negative number is as likely a code for a wall, so it is left to be asked about.
    floors = [symbol for symbol, number in numbers.items() if number >= 0]
    walls = [*grid.walls, BLANK, *(symbol for symbol in sheet.counts if symbol.lower() in INFINITE)]
    roles = dict.fromkeys([*floors, "."], "floor") | dict.fromkeys(walls, "wall")
    roles |= marks(sheet, roles)

    rules = sheet.margins.rules(RULES, options.rules, also=PLACES)
    step, goal, trap = (rules.pop(f"{name}_cost") for name in ("step", "goal", "trap"))
    legend = maze_legend(goal or 0.0, trap)
    blank = World(np.zeros((1, 1), int), legend, step_reward=step, costs=True, **rules)
    kind = f"a cost grid of {sheet.size}, charged on entering"
    world, words, drawing = laid_out(kind, blank, sheet, roles, options)

    costs = np.array([numbers.get(symbol, np.nan) for symbol in sheet.symbols])[sheet.codes]
    names = world.cells("name")
    # There, a number only names the tile.
    costs[np.isin(names, ("wall", "trap", "cliff"))] = np.nan
    if goal is not None:
        costs[names == "goal"] = np.nan
    if np.isnan(costs[names == "goal"]).any():
        words += f"; entering the goal costs {goal or 0:g} (goal_cost)"
    if (costs[names == "floor"] == 0).any():
        words += FREE_MOVES
    return Found(replace(world, rewards=costs), words, drawing)

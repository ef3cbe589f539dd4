"""A grid of rewards, each paid on entering. Unless one is marked, the highest is the goal."""

from dataclasses import replace
from typing import Literal

import numpy as np

import tui_dp

from .maze import Found, blank_maze, laid_out
from .number_grid import NumberGrid
from .options import MapOptions
from .roles import marks
from .symbols import BLANK


def recognise(file: tui_dp.File) -> bool | Literal["perhaps"]:
    """Most of its cells cost something. Positive numbers could as well be codes or costs."""
    grid = NumberGrid.of(file)
    sheet = grid.sheet
    others = sheet.codes.size - sheet.count([*sheet.numbers, *grid.walls, BLANK])
    if not grid.nonzero or sheet.count(sheet.numbers) <= others or "_" in sheet.counts:
        return False
    if grid.floors == [BLANK] and grid.walls:  # Blanks are its walls, and it needs no others.
        return False
    costs = sheet.count(symbol for symbol, number in sheet.numbers.items() if number < 0)
    if grid.floor_share >= 1 / 2:
        only_digits = all(symbol in "123456789" and len(symbol) == 1 for symbol in grid.nonzero)
        if only_digits and not grid.all_digits and grid.is_lettered("goal"):
            return "perhaps"  # They are no exits, since G is where the episode ends.
        usual = next(iter(grid.nonzero))
        many_steps = -1 <= grid.nonzero[usual] < 0 and sheet.counts[usual] > 5
        return "perhaps" if grid.floors == [BLANK] and many_steps else False
    if 2 * costs > sheet.count(sheet.numbers):
        return True
    if grid.all_digits and grid.count(2) + grid.count(3) <= max(4, sheet.codes.size // 4):
        return False
    return "perhaps" if grid.border not in grid.nonzero or not grid.count(0) else False


def read(file: tui_dp.File, options: MapOptions) -> Found:
    """The world in the file. Raises InputError, or AmbiguousError if the user must be asked."""
    grid = NumberGrid.of(file, options)
    sheet, numbers = grid.sheet, grid.sheet.numbers
    if not numbers:
        raise file.error("this grid of rewards has no numbers.")
    roles = dict.fromkeys(numbers, "floor") | dict.fromkeys([*grid.walls, BLANK], "wall")
    roles |= marks(sheet, roles)
    usual, highest = next(iter(numbers.values())), max(numbers.values())
    if "goal" not in roles.values() and highest > usual:
        roles |= {symbol: "goal" for symbol, number in numbers.items() if number == highest}
    blank = blank_maze(sheet, options, step_reward=usual)
    kind = f"a reward grid of {sheet.size}, paid on entering, where only goals and traps end"
    world, words, drawing = laid_out(kind, blank, sheet, roles, options)
    rewards = np.array([numbers.get(symbol, np.nan) for symbol in sheet.symbols])[sheet.codes]
    for name in ("goal", "trap"):
        if options.rules.get(f"{name}_reward") is not None or sheet.margins.stated(
            f"{name}_reward"
        ):
            rewards[world.cells("name") == name] = np.nan
    # At gamma 1, a reward that can be collected again and again would be worth infinity.
    gains = (rewards[~world.cells("ends") & ~world.cells("wall")] > 0).any()
    gamma = 0.9 if gains and not sheet.margins.stated("gamma") else world.gamma
    return Found(replace(world, rewards=rewards, gamma=gamma), words, drawing)

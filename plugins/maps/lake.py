"""A slippery lake of S, F, H and G."""

from dataclasses import replace

import tui_dp

from ..worlds.lakes import lake_world
from ..worlds.world import WALL
from .maze import PLACES, Found, laid_out
from .options import MapOptions
from .sheet import sheet_of

ROLES = {"F": "floor", "H": "hole", "S": "start", "G": "goal"}
REWARDS = ("goal_reward", "hole_reward", "step_reward")
RULES = {
    "gamma": 0.99,
    "is_slippery": True,
    "success_rate": 1 / 3,
    "reward_schedule": (1.0, 0.0, 0.0),
    **dict.fromkeys(REWARDS),
    "step_limit": None,
}


def recognise(file: tui_dp.File) -> bool:
    """It has ice or holes, and they are most of it, or it has nothing but a lake's letters."""
    if not any(letter in file.text for letter in "FHfh"):
        return False
    sheet = sheet_of(file).dedented()
    frozen = sheet.count("FHfh")
    only_lake_tiles = all(symbol.upper() in ROLES for symbol in sheet.counts)
    return frozen > 0 and (only_lake_tiles or 2 * frozen > sheet.codes.size)


def read(file: tui_dp.File, options: MapOptions) -> Found:
    """The world in the file. Raises InputError, or AmbiguousError if the user must be asked."""
    sheet = sheet_of(file, options).dedented()
    rules = sheet.margins.rules(RULES, options.rules, also=PLACES)
    rewards = [
        scheduled if (own := rules.pop(name)) is None else own
        for name, scheduled in zip(REWARDS, rules.pop("reward_schedule"), strict=True)
    ]
    success_rate = rules.pop("success_rate")
    blank = lake_world(["S"], success_rate if rules.pop("is_slippery") else 1, rewards, **rules)
    roles = {symbol: ROLES[symbol.upper()] for symbol in sheet.counts if symbol.upper() in ROLES}
    kind = f"a {'slippery lake' if blank.slip else 'lake'} of {sheet.size}"
    return laid_out(kind, replace(blank, legend=(*blank.legend, WALL)), sheet, roles, options)

"""What all formats of mazes share: their rules, and the way from symbols to a world."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..worlds.world import FLOOR, GOAL, START, TRAP, WALL, Ground, World
from .ends import Written, place_ends, written_ends
from .options import Cell, MapOptions
from .roles import in_words, with_tiles
from .sheet import SymbolGrid

RULES = {
    "gamma": 1.0,
    "step_reward": -1.0,
    "goal_reward": None,
    "trap_reward": TRAP.reward,
    "slip": 0.0,
    "step_limit": None,
}
PLACES = ("start", "goal", "size")  # what a file may state besides rules


class MapDrawing(NamedTuple):
    """How a file draws its world, which is kept for writing edits back."""

    sheet: SymbolGrid
    roles: Mapping[str, str]  # by symbol
    written: Written


class Found(NamedTuple):
    """What a reader finds in a file."""

    world: World
    words: str  # on how the file was read
    drawing: MapDrawing | None = None  # A YAML map has none.


def blank_maze(sheet: SymbolGrid, options: MapOptions, **defaults: Any) -> World:
    """A maze's legend and rules, with no tiles yet. `defaults` are the format's own."""
    rules = sheet.margins.rules(RULES | defaults, options.rules, also=PLACES)
    legend = maze_legend(rules.pop("goal_reward"), rules.pop("trap_reward"))
    return World(np.zeros((1, 1), int), legend, **rules)


def maze_legend(goal: float | None, trap: float) -> tuple[Ground, ...]:
    """A maze's kinds of tile, given what a goal pays and what a trap or a cliff does."""
    cliff = Ground("C", "cliff", reward=trap, teleport=START.symbol)
    return FLOOR, WALL, START, GOAL._replace(reward=goal), TRAP._replace(reward=trap), cliff


def laid_out(
    kind: str,
    blank: World,
    sheet: SymbolGrid,
    roles: Mapping[str, str],
    options: MapOptions,
    written: Written | None = None,
    doors: list[Cell] | None = None,
) -> Found:
    """The blank world with the sheet's tiles, a start and a goal."""
    world, roles = with_tiles(blank, sheet, roles, options)
    written = written or written_ends(sheet)
    placed = place_ends(world, sheet, options, written, doors)
    words = f"read as {kind}: {in_words(sheet, roles)}{placed}{sheet.margins.remarks}"
    return Found(world, words, MapDrawing(sheet, roles, written))

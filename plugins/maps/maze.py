"""What all formats of mazes share: their rules, and the way from symbols to a world."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from tui_dp import Symbol

from ..worlds.world import CLIFF, FLOOR, GOAL, START, TRAP, WALL, Ground, World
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
    paid: Mapping[str, float]  # by the symbols that pay an amount of their own

    @property
    def symbols(self) -> tuple[Symbol, ...]:
        return tuple(
            Symbol(text, cells, self.roles[text].replace("hole", "trap"), self.paid.get(text))
            for text, cells in self.sheet.counts.items()
        )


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
    cliff = CLIFF._replace(reward=trap)
    return FLOOR, WALL, START, GOAL._replace(reward=goal), TRAP._replace(reward=trap), cliff


def laid_out(
    kind: str,
    blank: World,
    sheet: SymbolGrid,
    roles: Mapping[str, str],
    options: MapOptions,
    written: Written | None = None,
    doors: list[Cell] | None = None,
    paid: Mapping[str, float] | None = None,
) -> Found:
    """The blank world with the sheet's tiles, a start and a goal.

    `roles` and what is `paid` are the format's own, by symbol. What the user says comes first.
    """
    world, roles = with_tiles(blank, sheet, roles, options)
    paid = _amounts(sheet, roles, paid or {}, options)
    if paid:
        amounts = np.array([paid.get(symbol, np.nan) for symbol in sheet.symbols])
        world = replace(world, rewards=amounts[sheet.codes])
    if "exit" in roles.values() and "goal" not in roles.values() and not options.names("goal"):
        world = replace(world, goals_are_wins=False)
    written = written or written_ends(sheet)
    placed = place_ends(world, sheet, options, written, doors)
    words = f"read as {kind}: {in_words(sheet, roles)}{placed}{sheet.margins.remarks}"
    return Found(world, words, MapDrawing(sheet, roles, written, paid))


def _amounts(
    sheet: SymbolGrid, roles: Mapping[str, str], usual: Mapping[str, float], options: MapOptions
) -> dict[str, float]:
    """What each symbol pays of its own. An exit that is a number pays that, unless told."""
    paid = {symbol: number for symbol, number in sheet.numbers.items() if roles[symbol] == "exit"}
    paid |= {symbol: amount for symbol, amount in usual.items() if not options.meaning(symbol)[0]}
    for symbol in sheet.counts:
        if (reward := options.meaning(symbol)[1]) is not None:
            paid[symbol] = reward
    return paid

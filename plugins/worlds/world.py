"""A grid world: a map, the meaning of its tiles, and the rules for moving."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

import tui_dp

MAX_CELLS = 16_000_000
DIRECTIONS = {
    "left": (0, -1), "down": (1, 0), "right": (0, 1), "up": (-1, 0),
    "down-left": (1, -1), "down-right": (1, 1), "up-right": (-1, 1), "up-left": (-1, -1),
}  # fmt: skip

SlipRule = Literal["sideways", "no-reverse"]
Pay = Literal["entering", "leaving"]


class Ground(NamedTuple):
    """A kind of tile."""

    symbol: str
    name: str = "floor"
    wall: bool = False
    start: bool = False
    ends: bool = False
    goal: bool = False  # an ending that counts as success
    reward: float | None = None  # in place of the step reward
    slip: float | None = None
    teleport: str | None = None  # the symbol of the tile that entering this one leads to
    jump: str | None = None  # likewise, for every move from this one
    wind: str | None = None
    strength: int = 1
    one_way: str | None = None


WALL, FLOOR = Ground("#", "wall", wall=True), Ground(".")
START, GOAL = Ground("S", "start", start=True), Ground("G", "goal", ends=True, goal=True)
TRAP = Ground("T", "trap", ends=True, reward=-100.0)
CLIFF = Ground("C", "cliff", reward=TRAP.reward, teleport=START.symbol)
EXIT = Ground("E", "exit", ends=True)  # It pays the reward of its cell.
MAZE_LEGEND = (FLOOR, WALL, START, GOAL, TRAP)


def check_size(rows: int, columns: int) -> None:
    """Raises InputError for a map with too many cells."""
    if rows * columns > MAX_CELLS:
        raise tui_dp.InputError(
            f"a map of {columns:,}x{rows:,} is over the limit of {MAX_CELLS:,} cells."
        )


def check_chance(name: str, chance: float) -> None:
    """Raises InputError unless the setting of this name is from 0 to 1."""
    if not 0 <= chance <= 1:
        raise tui_dp.InputError(f"{name} must be from 0 to 1, not {chance:g}.")


@dataclass(frozen=True, eq=False)
class World:
    """The tiles, what each kind of tile means, and the rules for moving."""

    tiles: NDArray[Any]  # (rows, columns): positions in `legend`
    legend: tuple[Ground, ...] = MAZE_LEGEND
    step_reward: float = -1.0
    bump_reward: float | None = None  # for a move that is blocked, in place of any other
    slip: float = 0.0
    slip_rule: SlipRule = "sideways"
    pay: Pay = "entering"
    exit_action: bool = False  # A tile that ends the episode has one action, "exit", which pays.
    goals_are_wins: bool = True  # False where the goals are merely the endings that pay most.
    costs: bool = False  # Every amount that is called a reward here is a cost, so less is better.
    moves: int = 4
    gamma: float = 1.0
    step_limit: int | None = None
    name: str = tui_dp.Environment.name
    description: str = ""
    rewards: NDArray[np.float64] | None = None  # of single cells; NaN where the tile's counts
    wall_right: NDArray[np.bool_] | None = None  # thin walls
    wall_below: NDArray[np.bool_] | None = None

    @classmethod
    def drawn(cls, rows: Sequence[str], legend: Sequence[Ground], **rules: Any) -> World:
        """From rows of equal length that hold only the legend's symbols."""
        codes = np.frombuffer("".join(rows).encode("utf-32-le"), np.uint32).reshape(len(rows), -1)
        symbols = np.array([ord(ground.symbol) for ground in legend])
        lookup = np.zeros(symbols.max() + 1, np.uint16)
        lookup[symbols] = np.arange(len(legend))
        return cls(lookup[codes], tuple(legend), **rules)

    def rows(self) -> list[str]:
        """The map in its legend's symbols."""
        return ["".join(row) for row in self.cells("symbol").tolist()]

    def own_rewards(self) -> NDArray[np.float64]:
        """`rewards`, as an array even if no cell has one."""
        return np.full(self.tiles.shape, np.nan) if self.rewards is None else self.rewards

    def cells(self, trait: str, missing: Any = None) -> NDArray[Any]:
        """One trait of `Ground` for every cell, with `missing` in place of None."""
        traits = [getattr(ground, trait) for ground in self.legend]
        return np.array([missing if each is None else each for each in traits])[self.tiles]  # type: ignore[no-any-return]

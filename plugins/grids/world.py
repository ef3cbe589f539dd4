"""A grid world: a map, the meaning of its tiles, and the rules for moving."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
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
    wind: str | None = None
    strength: int = 1
    one_way: str | None = None


WALL, FLOOR = Ground("#", "wall", wall=True), Ground(".")
START, GOAL = Ground("S", "start", start=True), Ground("G", "goal", ends=True, goal=True)
TRAP = Ground("T", "trap", ends=True, reward=-100.0)
MAZE_LEGEND = (FLOOR, WALL, START, GOAL, TRAP)


def check_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise tui_dp.InputError(
            f"a map of {columns:,}x{rows:,} is over the limit of {MAX_CELLS:,} cells."
        )


def check_chance(name: str, chance: float) -> None:
    if not 0 <= chance <= 1:
        raise tui_dp.InputError(f"{name} must be from 0 to 1, not {chance:g}.")


@dataclass(frozen=True, eq=False)
class World:
    """It is also the map's editor."""

    tiles: NDArray[Any]  # (rows, columns): positions in `legend`
    legend: tuple[Ground, ...] = MAZE_LEGEND
    step_reward: float = -1.0
    slip: float = 0.0
    slip_rule: SlipRule = "sideways"
    pay: Pay = "entering"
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

    def cells(self, trait: str, missing: Any = None) -> NDArray[Any]:
        """One trait of `Ground` for every cell, with `missing` in place of None."""
        traits = [getattr(ground, trait) for ground in self.legend]
        return np.array([missing if each is None else each for each in traits])[self.tiles]  # type: ignore[no-any-return]

    def environment(self, *notes: str) -> tui_dp.Environment:
        from .dynamics import environment

        return environment(self, notes)

    @property
    def _kinds(self) -> dict[str, int]:
        """Each ground by its brush: its name, and its symbol too if the name is taken."""
        kinds: dict[str, int] = {}
        for kind, ground in enumerate(self.legend):
            if ground.symbol != " ":
                kinds[ground.name + f" {ground.symbol}" * (ground.name in kinds)] = kind
        return kinds

    @property
    def brushes(self) -> Sequence[str]:
        thin = ("wall to the right", "wall below") if self.wall_right is not None else ()
        return (*self._kinds, *thin, "reward")

    def paint(self, row: int, column: int, brush: str, reward: float) -> World:
        if brush in ("wall to the right", "wall below"):
            side = "wall_below" if brush == "wall below" else "wall_right"
            walls = getattr(self, side).copy()
            walls[row, column] ^= True
            return replace(self, **{side: walls})
        rewards = np.full(self.tiles.shape, np.nan) if self.rewards is None else self.rewards.copy()
        tiles, kinds = self.tiles.copy(), self._kinds
        if brush == "reward":
            if self.legend[tiles[row, column]].wall:
                raise tui_dp.InputError("a wall cannot pay a reward.")
            rewards[row, column] = reward
        else:
            if self.legend[kinds[brush]].start:
                tiles[self.cells("start")] = kinds["floor"]
            tiles[row, column], rewards[row, column] = kinds[brush], np.nan
        world = replace(self, tiles=tiles, rewards=None if np.isnan(rewards).all() else rewards)
        if not world.cells("start").any():
            raise tui_dp.InputError("the map needs its start. Put the start elsewhere first.")
        return world

    def text(self, suffix: str, gamma: float | None = None) -> str:
        from .writing import world_text

        return world_text(self, suffix, self.gamma if gamma is None else gamma)

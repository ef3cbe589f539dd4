"""From a grid world to its model, by array operations alone."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

import tui_dp

from .world import DIRECTIONS, Ground, World, check_chance

Array = NDArray[Any]
COMPASS = ("left", "down-left", "down", "down-right", "right", "up-right", "up", "up-left")
GLYPHS = {"left": "«", "right": "»", "up": "^", "down": "v"}


class OpenCells(Sequence[tuple[int, int]]):
    """The open cells' (row, column), row by row, made only when asked for."""

    def __init__(self, numbers: Array) -> None:
        self.numbers, self.places = numbers, np.flatnonzero(numbers >= 0)

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, state: Any) -> Any:
        if isinstance(state, slice):
            return [self[each] for each in range(len(self))[state]]
        return divmod(int(self.places[state]), self.numbers.shape[1])

    def __iter__(self) -> Iterator[tuple[int, int]]:
        rows, columns = np.divmod(self.places, self.numbers.shape[1])
        return zip(rows.tolist(), columns.tolist(), strict=True)

    def index(self, cell: Any, start: int = 0, stop: int = 0) -> int:
        rows, columns = self.numbers.shape
        inside = (
            isinstance(cell, tuple)
            and len(cell) == 2
            and cell[0] in range(rows)
            and cell[1] in range(columns)
        )
        if not inside or self.numbers[cell] < 0:
            raise ValueError(cell)
        return int(self.numbers[cell])


def environment(
    world: World, editor: tui_dp.Editor | None = None, notes: Sequence[str] = ()
) -> tui_dp.Environment:
    """The world's model and board. Its states are the open cells, row by row."""
    check_chance("slip", world.slip)
    is_open = ~world.cells("wall")
    numbers = np.where(is_open, np.cumsum(is_open, dtype=np.int32).reshape(is_open.shape) - 1, -1)
    starts = world.cells("start")[is_open]
    if not starts.any():
        raise tui_dp.InputError("the map has no start.")
    outcomes = _outcomes(world, numbers)
    if world.exit_action:
        outcomes = _with_exit_action(outcomes, world.cells("ends")[is_open])
    grid = tui_dp.Grid(
        numbers[None],
        *_tiles(world),
        wall_right=world.wall_right,
        wall_below=world.wall_below,
    )
    return tui_dp.Environment(
        tui_dp.MDP.from_outcomes(outcomes),
        start=starts / starts.sum(),
        gamma=world.gamma,
        step_limit=world.step_limit,
        success=world.cells("goal")[is_open] if world.goals_are_wins else None,
        layout=grid,
        editor=editor,
        name=world.name,
        notes=notes,
        costs=world.costs,
    )


def _tiles(world: World) -> tuple[Array, list[tui_dp.Tile]]:
    """Floor and exits with a reward of their own show it, unless there are too many to tell."""
    tiles, legend = world.tiles.copy(), [_tile(ground, world.costs) for ground in world.legend]
    if world.rewards is None:
        return tiles[None], legend
    names = world.cells("name")
    floor = (names == "floor") & (np.abs(world.rewards - world.step_reward) > 0)
    exits = (names == "exit") & ~np.isnan(world.rewards)
    for own, ends in ((floor, False), (exits, True)):
        rewards, kinds = np.unique(world.rewards[own], return_inverse=True)
        if len(rewards) <= 100:
            tiles[own] = len(legend) + kinds
            legend += [_paying_tile(reward, world, ends) for reward in rewards]
    return tiles[None], legend


def _paying_tile(reward: float, world: World, ends: bool) -> tui_dp.Tile:
    if world.costs:
        return tui_dp.Tile(f"costs {reward:g}", f"{reward:g}" if reward in range(10) else "$")
    if not ends:
        name = f"{reward:+g}" if reward else "0"
        return tui_dp.Tile(name, name[0])
    if reward >= 0:
        return tui_dp.Tile(f"{reward:+g}", "+", "goal")
    return tui_dp.Tile(f"{reward:+g}", "-", "trap")


def _tile(ground: Ground, costs: bool) -> tui_dp.Tile:
    if ground.ends or ground.name == "cliff":
        gains = not costs and (ground.reward or 0) > 0
        is_good = ground.goal or ground.name == "exit" or gains
        return tui_dp.Tile(ground.name, ground.symbol, "goal" if is_good else "trap")
    if ground.wall or ground.name == "floor":
        return tui_dp.Tile()
    return tui_dp.Tile(ground.name, GLYPHS.get(ground.one_way or "", ground.symbol))


def _outcomes(world: World, numbers: Array) -> tui_dp.Outcomes:
    is_open, actions = numbers >= 0, tuple(DIRECTIONS)[: world.moves]
    ends, pays = world.cells("ends")[is_open], world.cells("reward", world.step_reward)[is_open]
    if world.rewards is not None:
        pays = np.where(np.isnan(world.rewards[is_open]), pays, world.rewards[is_open])
    acts = np.flatnonzero(~ends | (world.pay == "leaving")).astype(np.int32)

    # Each array below has a row for each state that acts, and a column for each direction.
    stepped = np.stack([_neighbours(world, numbers, way) for way in actions], axis=1)
    entered = _blown(world, numbers, stepped)[acts]
    moved = entered != acts[:, None]
    landed, jumps = entered, list(_links(world, numbers, "jump"))
    for is_tile, target in _links(world, numbers, "teleport"):
        landed = np.where(moved & is_tile[entered], target, landed)
    for is_tile, target in jumps:
        landed = np.where(is_tile[acts, None], target, landed)
    if world.pay == "entering":
        reward = np.where(moved, pays[np.where(ends[landed], landed, entered)], world.step_reward)
        for is_tile, _ in jumps:  # Such a tile pays for the jump, and not for the way onto it.
            reward[is_tile[entered]] = world.step_reward
        over = ends[landed]
    else:
        landed = np.where(ends[acts, None], acts[:, None], landed)
        passed = moved & (landed != entered) & ~ends[acts, None]  # A teleport is left at once.
        reward = np.where(passed, pays[entered], pays[acts, None])
        over = np.broadcast_to(ends[acts, None], landed.shape)
    if world.bump_reward is not None:
        reward[~moved & ~ends[acts, None]] = world.bump_reward
    for is_tile, _ in jumps:
        reward = np.where(is_tile[acts, None], pays[acts, None], reward)

    ways, chances = _slips(world, actions, world.cells("slip", world.slip)[is_open][acts])
    if world.slip_rule == "no-reverse":
        possible = chances * (stepped[acts] != acts[:, None])[:, ways]
        total = possible.sum(axis=2, keepdims=True)
        chances = np.where(total > 0, possible / np.where(total > 0, total, 1), chances)
    choice_counts = np.zeros(len(ends), np.int32)
    choice_counts[acts] = len(actions)
    return tui_dp.Outcomes(
        OpenCells(numbers),
        actions,
        choice_counts,
        np.tile(np.arange(len(actions), dtype=np.int32), len(acts)),
        np.broadcast_to(np.int32(ways.shape[1]), len(acts) * len(actions)),
        np.broadcast_to(chances, (len(acts), *ways.shape)).flatten(),
        landed.view(np.uint32).take(ways, axis=1).ravel(),
        reward.take(ways, axis=1).ravel(),
        over.take(ways, axis=1).ravel(),
    )


def _with_exit_action(outcomes: tui_dp.Outcomes, ends: Array) -> tui_dp.Outcomes:
    """Where the episode ends, every move does the same. One action, "exit", takes their place."""
    moves = len(outcomes.actions)
    exiting = np.repeat(ends, moves)
    kept = ~exiting | (outcomes.action == 0)
    counts = np.where(exiting, 1, outcomes.outcome_counts)
    ways = np.arange(outcomes.outcome_counts[0])
    kept_outcomes = (kept[:, None] & (ways < counts[:, None])).ravel()
    assert outcomes.ends is not None
    return tui_dp.Outcomes(
        outcomes.states,
        (*outcomes.actions, "exit"),
        np.where(ends, 1, moves),
        np.where(exiting, moves, outcomes.action)[kept],
        counts[kept],
        np.where(outcomes.ends, 1.0, outcomes.probability)[kept_outcomes],
        outcomes.target[kept_outcomes],
        outcomes.reward[kept_outcomes],
        outcomes.ends[kept_outcomes],
    )


def _slips(world: World, actions: Sequence[str], slip: Array) -> tuple[Array, Array]:
    """The directions in which each action may go, and their chances in each state."""
    if not slip.any():
        return np.arange(len(actions))[:, None], np.ones((1, 1, 1))
    turn = 8 // world.moves
    sides = [[COMPASS[(COMPASS.index(way) + by) % 8] for by in (-turn, 0, turn)] for way in actions]
    ways = np.array([[actions.index(way) for way in three] for three in sides])
    return ways, np.stack([slip / 2, 1 - slip, slip / 2], axis=1)[:, None, :]


def _shifted(cells: Array, down: int, right: int, outside: Any) -> Array:
    """For each cell, the entry that lies one move away."""
    rows, columns = cells.shape
    padded = np.pad(cells, 1, constant_values=outside)
    return padded[1 + down : 1 + down + rows, 1 + right : 1 + right + columns]


def _neighbours(world: World, numbers: Array, way: str) -> Array:
    """The state that one move leads to. A blocked move stays."""
    down, right = DIRECTIONS[way]
    ahead = _shifted(numbers, down, right, -1)
    blocked = ahead < 0
    if down and right:  # No squeezing between two walls.
        blocked |= (_shifted(numbers, down, 0, -1) < 0) & (_shifted(numbers, 0, right, -1) < 0)
    if right and world.wall_right is not None:
        blocked |= _shifted(world.wall_right, 0, min(right, 0), True)
    if down and world.wall_below is not None:
        blocked |= _shifted(world.wall_below, min(down, 0), 0, True)
    for kind, ground in enumerate(world.legend):
        if ground.one_way and ground.one_way != way:
            blocked |= world.tiles == kind
            if DIRECTIONS[ground.one_way] == (-down, -right):
                blocked |= _shifted(world.tiles == kind, down, right, False)
    return np.where(blocked, numbers, ahead)[numbers >= 0]


def _blown(world: World, numbers: Array, stepped: Array) -> Array:
    """After the move, the wind of the cell that was left pushes on."""
    for kind, ground in enumerate(world.legend):
        if ground.wind:
            windy = world.tiles[numbers >= 0] == kind
            pushed = _neighbours(world, numbers, ground.wind)
            stepped = stepped.copy()
            strength = min(ground.strength, max(numbers.shape))
            while strength:  # By repeated squaring, so the time grows only with its logarithm.
                if strength % 2:
                    stepped[windy] = pushed[stepped[windy]]
                if strength := strength // 2:
                    pushed = pushed[pushed]
    return stepped


def _links(world: World, numbers: Array, trait: str) -> Iterator[tuple[Array, np.int32]]:
    """For each kind of teleport or jump, which states have that tile, and where it leads."""
    symbols = [ground.symbol for ground in world.legend]
    for kind, ground in enumerate(world.legend):
        if (target := getattr(ground, trait)) and (world.tiles == kind).any():
            exits = numbers[(world.tiles == symbols.index(target)) & (numbers >= 0)]
            if len(exits) != 1:
                raise tui_dp.InputError(
                    f"{ground.symbol!r} leads to {target!r}, so the map needs exactly one "
                    f"open {target!r}; it has {len(exits)}."
                )
            yield world.tiles[numbers >= 0] == kind, exits[0]

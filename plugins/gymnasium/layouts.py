"""Each environment's real map, and the names of its actions."""

from collections import defaultdict
from dataclasses import replace
from math import isqrt
from numbers import Integral
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

import tui_dp
from tui_dp import Grid, Tile

WAYS = {(0, -1): "left", (1, 0): "down", (0, 1): "right", (-1, 0): "up"}
START, GOAL = Tile("start", "S"), Tile("goal", "G", "goal")
HOLE, CLIFF = Tile("hole", "H", "trap"), Tile("cliff", "C", "trap")


def dressed(env: tui_dp.Environment, core: Any) -> tui_dp.Environment:
    """The environment with a board and named actions, if its map can be made out."""
    kinds = {kind.__name__ for kind in type(core).__mro__}
    if "TaxiEnv" in kinds and (env.mdp.n_states, env.mdp.n_actions) == (500, 6):
        return _taxi(env, core)
    shape = _shape(env.mdp, core)
    if not shape:
        return env
    cells = np.arange(env.mdp.n_states).reshape(shape)
    desc, success = np.asarray(getattr(core, "desc", ())), None
    if desc.shape == shape and _is_lake(desc, kinds):
        legend = [Tile(), START, GOAL, HOLE]
        tiles = np.select([desc == b"S", desc == b"G", desc == b"H"], [1, 2, 3])
        success = (desc == b"G").ravel()
    else:
        marks = _exits(env)
        corner = env.mdp.n_states - 1
        if "CliffWalkingEnv" in kinds:
            marks |= dict.fromkeys(cells[core._cliff].tolist(), CLIFF)
            if corner in marks:
                marks[corner], success = GOAL, cells.ravel() == corner
        tiles = (env.start_chances.reshape(shape) > 0).astype(int)
        tiles = tiles if tiles.sum() <= 4 else tiles * 0
        codes = {Tile(): 0, START: 1}
        for state, tile in marks.items():
            tiles.flat[state] = codes.setdefault(tile, len(codes))
        legend = list(codes)
    names = _directions(env.mdp, shape)
    if "FrozenLakeEnv" in kinds and core.__module__.startswith("gym"):
        names = ["left", "down", "right", "up"] if env.mdp.n_actions == 4 else names
    if "CliffWalkingEnv" in kinds and core.__module__.startswith("gym"):
        names = ["up", "right", "down", "left"] if env.mdp.n_actions == 4 else names
    mdp = env.mdp.named(actions=names)
    return replace(env, mdp=mdp, success=success, layout=Grid(cells[None], tiles[None], legend))


def _is_lake(desc: NDArray[Any], kinds: set[str]) -> bool:
    """Only in FrozenLake's own alphabet is G sure to mean the goal."""
    if desc.dtype.kind != "S":
        return False
    letters = set(desc.flat)  # `np.unique` would import `numpy.ma`, and slow the start.
    return "FrozenLakeEnv" in kinds or (b"G" in letters and letters <= {b"S", b"F", b"H", b"G"})


def _exits(env: tui_dp.Environment) -> dict[int, Tile]:
    """A tile for each terminal state. Nothing says which is a goal, so each shows what it pays."""
    mdp = env.mdp
    arrivals = env.endings[~env.acting[mdp.target[env.endings]]]
    if not len(arrivals):
        return {}
    pays: dict[int, set[float]] = defaultdict(set)
    rewards = mdp.rewards(arrivals)
    for state, reward in zip(mdp.target[arrivals].tolist(), rewards.tolist(), strict=True):
        pays[state].add(reward)
    usual = float(np.median(mdp.table.reward[env.acting[mdp.owner]]))
    best = max(usual, float(rewards.max()))
    return {state: _exit(paid, usual, best) for state, paid in pays.items()}


def _exit(paid: set[float], usual: float, best: float) -> Tile:
    """The kind is only a look: an exit looks bad if it pays nothing, and less than can be had."""
    most = max(paid)
    kind: Literal["goal", "trap"] = "trap" if most <= 0 and most < best else "goal"
    if len(paid) > 1 or most == 0 or (most < 0 and most == usual):
        return Tile("exit", "X", kind)
    return Tile(f"{most:+g}", "+" if most > 0 else "-", kind)


def _shape(mdp: tui_dp.MDP, core: Any) -> tuple[int, int] | None:
    """The grid that the environment names, or a square one on which the moves are to neighbours."""
    pairs = (("nrow", "ncol"), ("rows", "cols"), ("n_rows", "n_cols"), ("height", "width"))
    for holder in (core, *vars(core).values()):  # It may keep its map in an object of its own.
        named: list[Any] = [tuple(getattr(holder, side, None) for side in pair) for pair in pairs]
        for shape in (getattr(holder, "shape", None), *named):
            whole = isinstance(shape, tuple | list) and all(isinstance(n, Integral) for n in shape)
            if shape and whole and len(shape) == 2 and mdp.states == range(shape[0] * shape[1]):
                return int(shape[0]), int(shape[1])
    side = isqrt(mdp.n_states)
    square = side > 1 and side * side == mdp.n_states and mdp.states == range(mdp.n_states)
    return (
        (side, side)
        if square and set(WAYS.values()) <= set(_directions(mdp, (side, side)))
        else None
    )


def _directions(mdp: tui_dp.MDP, shape: tuple[int, int]) -> list[Any]:
    """An action is named after the neighbour that it heads for on average, if that is clear."""
    choices = mdp.choice_of(np.arange(mdp.n_outcomes))
    (row, column), (to_row, to_column) = (
        np.divmod(s.astype(int), shape[1]) for s in (mdp.owner[choices], mdp.target)
    )
    down, right = to_row - row, to_column - column
    weight = mdp.table.probability * (np.abs(down) + np.abs(right) == 1)
    names: list[Any] = []
    for action, name in enumerate(mdp.actions):
        own = weight * (mdp.action[choices] == action)
        drift = np.array([own @ down, own @ right])
        way = tuple(np.sign(drift) * (np.abs(drift) > 2 * np.abs(drift[::-1])))
        clear = not isinstance(name, str) and np.abs(drift).max() > 0.2 * own.sum()
        names.append(WAYS[way] if clear and way in WAYS and WAYS[way] not in names else name)
    return names


def _taxi(env: tui_dp.Environment, core: Any) -> tui_dp.Environment:
    # A state is ((row * 5 + column) * 5 + passenger) * 4 + destination.
    cells = np.arange(500).reshape(5, 5, 20).transpose(2, 0, 1)
    tiles, legend, layers = np.zeros_like(cells), {Tile(): 0}, []
    for layer in range(20):
        passenger, destination = divmod(layer, 4)
        for stand, letter in enumerate("RGYB"):
            tile = Tile(letter, letter)
            if stand == passenger == destination:
                tile = Tile("destination", letter, "goal")
            elif stand == passenger:
                tile = Tile("passenger", letter + "@")
            elif stand == destination:
                tile = Tile("destination", letter + "*")
            tiles[(layer, *core.locs[stand])] = legend.setdefault(tile, len(legend))
        where = "aboard" if passenger == 4 else f"at {'RGYB'[passenger]}"
        layers.append(f"passenger {where}, going to {'RGYB'[destination]}")
    mdp = env.mdp.named(actions=("south", "north", "east", "west", "pickup", "dropoff"))
    walls = core.desc[1:-1, 2::2] == b"|"
    grid = Grid(cells, tiles, list(legend), {"pickup": "pick", "dropoff": "drop"}, layers, walls)
    delivered = np.arange(500) // 4 % 5 == np.arange(500) % 4
    return replace(env, mdp=mdp, layout=grid, success=delivered)

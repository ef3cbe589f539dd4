"""Environments that list their outcomes with a method `model`, as those of gym-classics do."""

from dataclasses import dataclass, replace
from math import fsum
from typing import Any

import numpy as np
from gymnasium import spaces

import tui_dp
from tui_dp import Axis, Grid, Tile

Row = list[tuple[float, int, float, bool]]

MOST_CHOICES, MOST_OUTCOMES = 1_000_000, 10_000_000
SINGLE_PRECISION = 1e-5  # how far chances that are held in it may miss a sum of 1
DIRECTIONS = {
    (0, 1): "up", (1, 0): "right", (0, -1): "down", (-1, 0): "left", (0, 0): "stay",
    (1, 1): "up-right", (1, -1): "down-right", (-1, -1): "down-left", (-1, 1): "up-left",
}  # fmt: skip


@dataclass(frozen=True)
class Tabled:
    """The attributes that an environment with a table would have."""

    P: list[list[Row]]
    initial_state_distrib: Any
    observation_space: Any
    action_space: Any


def register(module: Any) -> None:
    """Importing gym-classics registers nothing, so ask it to, once the user has named it."""
    if module.__name__ == "gym_classics" and getattr(module, "_backend", None) is None:
        module.register("gymnasium")


def has_model(core: Any) -> bool:
    """Whether it has the whole interface, since `model` alone can mean many things."""
    methods = (getattr(core, name, None) for name in ("model", "states", "actions", "decode"))
    both = (getattr(core, name, None) for name in ("observation_space", "action_space"))
    return all(map(callable, methods)) and all(isinstance(s, spaces.Discrete) for s in both)


def tabled(core: Any) -> Tabled:
    """The table that `model` describes. Raises InputError if that fails or is too large."""
    n_states, n_actions = int(core.observation_space.n), int(core.action_space.n)
    if n_states * n_actions > MOST_CHOICES:
        raise _too_large(MOST_CHOICES, "pairs of a state and an action")
    table, count = [], 0
    for state in range(n_states):
        tui_dp.report("asking model() for the table", state / n_states)
        table.append([_row(core, state, action) for action in range(n_actions)])
        count += sum(map(len, table[-1]))
        if count > MOST_OUTCOMES:
            raise _too_large(MOST_OUTCOMES, "outcomes")
    if hasattr(core, "_generate_transitions"):
        _part_endings(core, table)
    start = None  # It is then estimated from resets.
    if starts := [core.encode(state) for state in getattr(core, "_starts", ())]:
        start = np.bincount(starts, minlength=n_states) / len(starts)
    return Tabled(table, start, core.observation_space, core.action_space)


def _too_large(limit: int, what: str) -> tui_dp.InputError:
    return tui_dp.InputError(f"model() describes more than the limit of {limit:,} {what}.")


def _row(core: Any, state: int, action: int) -> Row:
    try:
        landings, rewards, ends, chances = (np.asarray(part) for part in core.model(state, action))
        chances = chances.astype(float)
        if abs((total := fsum(chances)) - 1) <= SINGLE_PRECISION:
            chances /= total
        columns = chances, landings, rewards, ends.astype(bool)
        return list(zip(*(column.tolist() for column in columns), strict=True))
    except Exception as error:
        raise tui_dp.InputError(
            f"model({state}, {action}) must give the next states, the rewards, the dones and the "
            f"probabilities, as four lists of one length. Reading it raised {error!r}."
        ) from error


def _part_endings(core: Any, table: list[list[Row]]) -> None:
    """Mend the rows in which `model` has merged an ending with staying put.

    In gym-classics an ending leads back to its own state, and `model` keeps one reward and one
    `done` for each next state. The list from which it works still tells the two apart.
    """
    if not any(ends for rows in table for row in rows for *_, ends in row):
        return
    for state, rows in enumerate(table):
        for action, row in enumerate(rows):
            if all(landing != state for _, landing, _, _ in row):
                continue
            listed = [
                (chance, core.encode(landing), reward, bool(ends))
                for landing, reward, ends, chance in core._generate_transitions(
                    core.decode(state), action
                )
            ]
            staying = [outcome for outcome in listed if outcome[1] == state]
            if len({(reward, ends) for _, _, reward, ends in staying}) > 1:
                rows[action] = [outcome for outcome in row if outcome[1] != state] + staying


def drawn(env: tui_dp.Environment, core: Any) -> tui_dp.Environment:
    """The environment on a board or a chart, if its states stand for pairs of whole numbers."""
    pairs = [core.decode(state) for state in range(env.mdp.n_states)]
    if not all(map(_is_pair, pairs)) or len(set(pairs)) < len(pairs):
        return env
    if _is_pair(getattr(core, "dims", None)):
        return _on_board(env, core, pairs)
    counts = np.max(pairs, axis=0) + 1
    axes = Axis("first number", range(counts[0])), Axis("second number", range(counts[1]))
    return replace(env, layout=Grid.of(env.mdp, pairs.__getitem__, axes=axes, upward=True))


def _is_pair(state: Any) -> bool:
    is_two = isinstance(state, tuple) and len(state) == 2
    return is_two and all(isinstance(part, int | np.integer) and part >= 0 for part in state)


def _on_board(env: tui_dp.Environment, core: Any, pairs: list[Any]) -> tui_dp.Environment:
    """A pair is (x, y), and y counts upward."""
    width, height = core.dims
    cells = [(height - 1 - y, x) for x, y in pairs]
    tiles = {(height - 1, width - 1): Tile(), (0, 0): Tile()}  # These keep the board's full size.
    tiles |= {cells[state]: Tile("start", "S") for state in np.flatnonzero(env.start_chances)}
    for state in np.flatnonzero(env.pays_on_leaving).tolist():
        pay = env.mdp.outcomes(env.mdp.choices(state)[0])[0].reward
        tiles[cells[state]] = Tile("exit", "X", "goal" if pay > 0 else "trap")
    mdp, notes = env.mdp, list(env.notes)
    if hasattr(core, "_move"):
        names = [DIRECTIONS.get(core._move((0, 0), action), action) for action in mdp.actions]
        mdp = mdp.named(actions=names) if len(set(names)) == len(names) else mdp
    if lost := sorted(set(getattr(core, "_goals", ())) - set(pairs)):
        places = " and ".join(f"row {height - 1 - y}, column {x}" for x, y in lost[:3])
        notes.append(
            f"Cells that end an episode are not among its states, so they look like walls. The "
            f"goal is at {places}."
        )
    return replace(env, mdp=mdp, layout=Grid.of(mdp, cells.__getitem__, tiles), notes=notes)

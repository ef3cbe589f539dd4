"""An environment as plain arrays and JSON values, so that it can be saved and opened again."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..base.errors import InputError
from .environment import Environment, Wins
from .layout import Axis, Grid, Plot, Tile
from .mdp import MDP
from .policy import as_policy
from .table import Outcomes

# Format 2 adds parts that change the answer: costs, a horizon, initial values and an approximation.
# A model without them is written in format 1, which every release reads.
VERSION = 2


def pack(env: Environment, gamma: float | None = None) -> dict[str, Any]:
    """An environment as NumPy arrays by name, with plain JSON values under "about"."""
    mdp, grid = env.mdp, env.grid
    reward = mdp.table.reward if mdp.outcome_reward is None else mdp.outcome_reward
    arrays: dict[str, Any] = {
        "choice_counts": np.diff(mdp.table.first_choice),
        "action": mdp.action,
        "outcome_counts": np.diff(mdp.table.first_outcome),
        "probability": mdp.table.probability,
        "target": mdp.target,
        "cost" if env.costs else "reward": mdp.for_user(reward),
        "ends": mdp.table.successor == mdp.n_states,
        "start": env.start_chances,
        "successes": env.successes,
    }
    about: dict[str, Any] = {
        "tui_dp_model": 1,
        "name": env.name,
        "gamma": env.gamma if gamma is None else gamma,
        "step_limit": env.step_limit and int(env.step_limit),
        "defines_win": env.defines_win,
        "states": _names(mdp.states),
        "actions": _names(mdp.actions),
        "plot": env.layout if isinstance(env.layout, Plot) else None,
    }
    if env.starting_values is not None:
        arrays["initial_values"] = mdp.for_user(env.starting_values)
    if env.costs or env.horizon or env.approximation or "initial_values" in arrays:
        about["tui_dp_model"] = VERSION
        about["horizon"] = env.horizon and int(env.horizon)
        about["approximation"] = env.approximation
    if len(env.wins.starts):
        arrays["winning_starts"] = env.wins.starts
    if env.policy is not None:
        policy = as_policy(mdp, env.policy)
        arrays["policy"] = np.zeros((mdp.n_states, mdp.n_actions))
        chances = 1 if policy.chances is None else policy.chances
        arrays["policy"][mdp.owner[policy.choices], mdp.action[policy.choices]] = chances
    if grid:
        parts = ("cells", "tiles", "wall_right", "wall_below")
        arrays |= {part: getattr(grid, part) for part in parts if getattr(grid, part) is not None}
        about["grid"] = {
            "legend": grid.legend,
            "glyphs": [grid.glyph(action) for action in mdp.actions],
            "layers": list(grid.layers),
            "axes": grid.axes and [(axis.title, list(axis.labels)) for axis in grid.axes],
            "upward": grid.upward,
            "action_meaning": grid.action_meaning,
        }
    return {"about": about, **arrays}


def _names(names: Sequence[Hashable]) -> int | list[Any]:
    def plain(name: Any) -> Any:
        if isinstance(name, tuple):
            return [plain(part) for part in name]
        name = name.item() if isinstance(name, np.generic) else name
        return name if isinstance(name, int | float | str | None) else str(name)

    return len(names) if names == range(len(names)) else [plain(name) for name in names]


def _hashable(name: Any) -> Hashable:
    return tuple(map(_hashable, name)) if isinstance(name, list) else name


def unpack(stored: Mapping[str, Any]) -> Environment:
    """The reverse of `pack`. The arrays may have become lists."""
    try:
        about = stored["about"]
        if about["tui_dp_model"] not in range(1, VERSION + 1):
            raise InputError(
                f"this model has format {about['tui_dp_model']}; upgrade tui-dp to read it."
            )
        return _unpack(about, stored)
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, IndexError, OverflowError) as error:
        raise InputError(f"this stored model is damaged: {error!r}.") from error


def _unpack(about: Mapping[str, Any], stored: Mapping[str, Any]) -> Environment:
    def array(key: str, kind: type) -> Any:
        return np.array(stored[key], kind) if key in stored else None

    def column(key: str, kind: type) -> Any:
        return np.array(stored[key], kind).ravel()

    states, actions = (
        range(names) if isinstance(names, int) else tuple(map(_hashable, names))
        for names in (about["states"], about["actions"])
    )
    counts = (column(key, int) for key in ("choice_counts", "action", "outcome_counts"))
    if "cost" in stored and "reward" in stored:
        raise InputError("this stored model is damaged: it has both rewards and costs.")
    amount = "cost" if "cost" in stored else "reward"
    kinds = {"probability": float, "target": int, amount: float, "ends": bool}
    mdp = MDP.from_outcomes(Outcomes(states, actions, *counts, *map(column, kinds, kinds.values())))
    layout: Grid | Plot | None = about["plot"] and Plot(*about["plot"])
    if grid := about.get("grid"):
        layout = Grid(
            array("cells", int),
            array("tiles", int),
            [Tile(*map(str, tile)) for tile in grid["legend"]],  # type: ignore[arg-type]
            dict(zip(actions, map(str, grid["glyphs"]), strict=True)),
            grid["layers"],
            array("wall_right", bool),
            array("wall_below", bool),
            grid["axes"] and (Axis(*grid["axes"][0]), Axis(*grid["axes"][1])),
            grid["upward"],
            str(grid.get("action_meaning", "")),
        )
    wins = Wins(
        endings=np.intersect1d(column("successes", int), mdp.endings).astype(np.uint32),
        starts=np.intersect1d(
            stored.get("winning_starts", []), np.flatnonzero(mdp.absorbing)
        ).astype(int),
    )
    env = Environment(
        mdp,
        column("start", float),
        about["gamma"],
        about["step_limit"],
        layout=layout,
        policy=array("policy", float),
        name=str(about["name"]),
        costs=amount == "cost",
        horizon=about.get("horizon"),
        initial_values=array("initial_values", float),
        approximation=str(about.get("approximation", "")),
    )
    defines_win = about["defines_win"] if "defines_win" in about else _shows_win(env, wins)
    return replace(env, success=wins) if defines_win else env


def _shows_win(env: Environment, wins: Wins) -> bool:
    """Whether an older file, which lists successes even where they were the default, meant them.

    It did if they differ from the default, or if its board marks each of them as a goal.
    """
    if not np.array_equal(wins.endings, env.successes):
        return True
    grid = env.grid
    if grid is None or grid.tiles is None:
        return False
    is_goal = np.array([tile.kind == "goal" for tile in grid.legend])
    lasts = env.mdp.target[np.intersect1d(wins.endings, env.endings)]
    return len(lasts) > 0 and bool(np.isin(lasts, grid.cells[is_goal[grid.tiles]]).all())

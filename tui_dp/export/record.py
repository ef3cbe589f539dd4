"""A result as plain data."""

import json
import math
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from ..base.arrays import Floats, Indices
from ..host.settings import spelt
from ..model.environment import Environment
from ..model.initial_values import as_initial_values
from ..model.mdp import MDP
from ..model.policy import Policy
from ..results.solution import APPROXIMATE_MODEL, Solution

VERSION = 1
MAX_PERIOD_ENTRIES = 5_000_000  # steps times states; as lists they take about 500 MB


def names(items: Iterable[Hashable]) -> list[str]:
    return list(map(str, items))


def finite(values: Floats | float) -> Any:
    """As lists, with None for what JSON cannot hold."""
    if isinstance(values, float):
        return values if math.isfinite(values) else None
    return np.where(np.isfinite(values), values + 0.0, None).tolist()  # type: ignore[call-overload]


def on_grid(env: Environment, values: Floats) -> Floats | None:
    """The layer where episodes start. Walls are NaN."""
    return np.append(values, np.nan)[env.grid.cells[env.first_layer]] if env.grid else None


def about(solution: Solution) -> dict[str, Any]:
    """The settings that reproduce a result, and how good it is."""
    env, method = solution.env, solution.method
    given = method.policy
    return {
        "tui_dp_result": VERSION,
        "environment": env.source or env.name,
        "settings": {
            key: v if isinstance(v, int | float | str | None) else spelt(v)
            for key, v in env.settings.items()
        },
        "notes": [*env.notes, *solution.policy_notes],
        "algorithm": method.algorithm,
        "update": method.update if method.definition.updates else None,
        "evaluation": method.evaluation,
        "given_policy": given if isinstance(given, str | None) else "custom",
        "tolerance": method.tolerance,
        "theta": method.theta,
        **method.criterion_options,
        **method.learning_options,
        "initial_values": _initial_values(solution),
        "gamma": solution.gamma,
        "costs": solution.costs,
        "approximation": solution.approximation,
        "converged": solution.converged,
        "stopped": solution.stop.reason,
        "sweeps": solution.sweeps,
        "error_bound": finite(float(solution.error_bound)),
        "error_bound_for": APPROXIMATE_MODEL if solution.approximation else "the model",
        **(_measures(solution) if method.definition.learning else {}),
        "start_value": finite(solution.start_value),
        **({"gain": solution.gain} if solution.problem.criterion.relative else {}),
    }


def record(solution: Solution) -> dict[str, Any]:
    """What `solve --json` prints."""
    env, odds, grid = solution.env, solution.odds, on_grid(solution.env, solution.values)
    return about(solution) | {
        "step_limit": odds.step_limit if solution.problem.criterion.horizon else env.step_limit,
        "success_probability": finite(solution.success_probability),
        "ending_probability": finite(solution.ending_probability),
        **(_beside_the_best(solution) if solution.evaluated else {}),
        "defines_win": env.defines_win,
        "states": names(env.mdp.states),
        "actions": names(env.mdp.actions),
        "values": finite(solution.values),
        "policy": _actions(solution.policy),
        "best_actions": solution.best_actions,
        **(
            {}
            if solution.reported_long_run is None
            else {"long_run": finite(solution.reported_long_run)}
        ),
        **(_periods(solution) if solution.problem.criterion.horizon else {}),
        **({} if grid is None else {"value_grid": finite(grid)}),
    }


def _measures(solution: Solution) -> dict[str, Any]:
    """How a learner did, which only the exact answer can tell."""
    measures = {"true_error": solution.true_error, "regret": solution.regret}
    return {name: None if each is None else finite(each) for name, each in measures.items()}


def _beside_the_best(solution: Solution) -> dict[str, Any]:
    regret, departures = solution.regret, solution.departures
    return {
        "regret": None if regret is None else finite(regret),
        "departures": None if departures is None else finite(departures),
    }


def has_too_many_periods(solution: Solution) -> bool:
    """Whether `record` has to leave the periods out."""
    entries = solution.sweeps * solution.env.mdp.n_states
    return bool(solution.problem.criterion.horizon) and entries > MAX_PERIOD_ENTRIES


def _periods(solution: Solution) -> dict[str, Any]:
    """Row k is for k + 1 steps left. A policy that was only evaluated has no rows."""
    values = policies = None
    if not has_too_many_periods(solution):
        times = range(1, solution.sweeps + 1)
        values = [finite(solution.values_at(steps_left)) for steps_left in times]
        if solution.schedule is not None:
            policies = [_actions(solution.policy_at(steps_left)) for steps_left in times]
    return {"values_by_steps_left": values, "policy_by_steps_left": policies}


def _actions(policy: Indices) -> list[int | None]:
    return [None if action < 0 else action for action in policy.tolist()]


def _initial_values(solution: Solution) -> Any:
    given, mdp = solution.method.initial_values, solution.env.mdp
    return None if given is None else finite(mdp.for_user(as_initial_values(mdp, given)))


def as_json(data: Any) -> str:
    return json.dumps(data, allow_nan=False, default=lambda each: each.tolist())


def has_rounds(solution: Solution) -> bool:
    """Whether the algorithm holds a policy, which it evaluates and improves in turn."""
    algorithm = solution.method.definition
    return algorithm.takes_policy and algorithm.optimises and algorithm.resumable


def new_policy(solution: Solution) -> Policy | None:
    """The policy that the run starts from, or that this step has improved it to."""
    step = solution.step
    return step.policy if step and step.kind in ("start", "improve") else None


def policy_words(mdp: MDP, policy: Policy) -> list[str]:
    """For each state, its action, or its actions with their chances."""
    words: list[list[str]] = [[] for _ in range(mdp.n_states)]
    chances = np.ones(len(policy.choices)) if policy.chances is None else policy.chances
    for choice, chance in zip(policy.choices.tolist(), chances.tolist(), strict=True):
        name = str(mdp.actions[mdp.action[choice]])
        words[mdp.owner[choice]].append(name if chance == 1 else f"{name} ({chance:g})")
    return [", ".join(each) for each in words]

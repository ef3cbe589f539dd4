"""Judging someone's values or policy."""

from typing import Any

import numpy as np

from ..base.errors import InputError
from ..model.environment import Environment
from ..model.policy import moot_states
from ..solvers.auto import optimum
from ..solvers.step import Method
from .answers import Answer
from .check_policy import check_policy
from .check_values import check_values
from .solution import problem_of, solution_of
from .verdict import Verdict


def check(
    env: Environment,
    values: Any,
    policy: Any,
    gamma: float | None,
    tolerance: float | None = None,
    after: Method | None = None,
) -> Verdict:
    """Values are compared with the optimum, or with what the method `after` gives."""
    if (values is None) == (policy is None):
        raise InputError("give either values or a policy to check.")
    problem = problem_of(env, gamma)
    answer = Answer.of(env, *((values, "values") if policy is None else (policy, "policy")))
    if after and policy is not None:
        raise InputError("--sweeps goes with --values.")
    truth = solution_of(env, problem, after).values if after else optimum(problem).values
    counts = env.acting & np.isfinite(truth)
    if policy is None:
        return check_values(env, problem, answer, truth, counts, tolerance)
    return check_policy(env, problem, answer, counts & ~moot_states(env.mdp))

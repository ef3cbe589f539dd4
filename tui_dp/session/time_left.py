"""The best action of every state with each number of steps left, to be drawn all at once."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..base.arrays import Indices, frozen
from ..model.environment import Environment
from ..model.initial_values import as_initial_values
from ..solvers.criteria.finite_horizon import FiniteHorizon
from ..solvers.method import Method
from ..solvers.problem import Problem

# Past either limit, the wait for the picture would be felt.
MOST_STEPS = 5000
MOST_WORK = 30_000_000  # steps times outcomes


class TimeLeft(NamedTuple):
    actions: Indices  # Row k has each state's with k + 1 steps left, or -1 where there is none.
    used: Indices  # the actions among them, in rising order
    last_change: int  # With more steps left than this, the policy stays the same.


def has_time_left(env: Environment, method: Method) -> bool:
    """Whether the method finds a policy for each time, and they are few enough to draw."""
    if not (method.horizon and method.definition.schedule):
        return False
    return method.horizon <= MOST_STEPS and method.horizon * env.mdp.n_outcomes <= MOST_WORK


@lru_cache(maxsize=2)  # Every step of a run shows a part of the same table.
def time_left(env: Environment, gamma: float, method: Method) -> TimeLeft:
    """The table for the method's whole horizon. Ask `has_time_left` first."""
    mdp, problem = env.mdp, Problem(env.mdp, gamma, method.horizon)
    assert isinstance(problem.criterion, FiniteHorizon) and method.definition.schedule
    if method.initial_values is not None:
        problem.criterion.pay_at_end(as_initial_values(mdp, method.initial_values))
    picks = method.definition.schedule(problem, problem.criterion.horizon)
    actions = np.where(mdp.absorbing, -1, mdp.actions_of(picks))
    changes = np.flatnonzero((actions[1:] != actions[:-1]).any(axis=1))
    used = np.flatnonzero(np.bincount(actions.ravel() + 1)[1:])
    return TimeLeft(frozen(actions), used, last_change=int(changes[-1]) + 2 if len(changes) else 1)

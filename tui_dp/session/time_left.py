"""The best action of every state with each number of steps left, to be drawn all at once."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..base.arrays import Indices, frozen
from ..model.environment import Environment
from ..solvers.criteria import Horizon
from ..solvers.method import Method

# Past either limit, the wait for the picture would be felt.
MOST_STEPS = 5000
MOST_WORK = 30_000_000  # steps times outcomes


class TimeLeft(NamedTuple):
    actions: Indices  # Row k has each state's with k + 1 steps left, or -1 where there is none.
    used: Indices  # the actions among them, in rising order
    last_change: int  # With more steps left than this, the policy stays the same.


def has_time_left(env: Environment, method: Method) -> bool:
    """Whether the method finds a policy for each time, and they are few enough to draw."""
    if not (method.horizon and method.definition.optimises):
        return False
    return method.horizon <= MOST_STEPS and method.horizon * env.mdp.n_outcomes <= MOST_WORK


@lru_cache(maxsize=2)  # Every step of a run shows a part of the same table.
def time_left(env: Environment, gamma: float, method: Method) -> TimeLeft:
    """The table for the method's whole horizon. Ask `has_time_left` first."""
    mdp, criterion = env.mdp, method.criterion(env.mdp, gamma)
    assert isinstance(criterion, Horizon)
    picks = criterion.schedule(mdp, criterion.steps)
    actions = np.where(mdp.absorbing, -1, mdp.actions_of(picks))
    changes = np.flatnonzero((actions[1:] != actions[:-1]).any(axis=1))
    used = np.flatnonzero(np.bincount(actions.ravel() + 1)[1:])
    return TimeLeft(frozen(actions), used, last_change=int(changes[-1]) + 2 if len(changes) else 1)

"""How the policy changes with the time left."""

from functools import cached_property, lru_cache

import numpy as np

from ..base.arrays import Indices, Mask
from ..model.mdp import MDP
from ..results.solution import Solution
from ..solvers.criteria import Criterion, Horizon

# Past either limit, the wait for the whole horizon's policy would be felt on the screen.
MOST_STEPS = 5000
MOST_WORK = 30_000_000  # steps times outcomes


class TimeLeft:
    """A policy for each number of steps left, and where it changes in the `counted` states."""

    def __init__(self, mdp: MDP, schedule: Indices, counted: Mask) -> None:
        """Row k of the schedule has each state's choice with k + 1 steps left."""
        self.mdp, self.schedule, self.counted = mdp, schedule, counted
        differs = (schedule[1:] != schedule[:-1]) & counted
        self.changes: Indices = differs.sum(axis=0)  # of each state
        # With this many steps left, or more, the policy is the same.
        self.last_change = int(np.flatnonzero(differs.any(axis=1)).max(initial=-1)) + 2

    @cached_property
    def actions(self) -> Indices:
        """The schedule as actions, with -1 for the states that do not count."""
        return np.where(self.counted, self.mdp.actions_of(self.schedule), -1)

    @cached_property
    def used(self) -> Indices:
        """The actions that are ever taken, in rising order."""
        return np.flatnonzero(np.bincount(self.actions.ravel() + 1)[1:])


def time_left_of(solution: Solution) -> TimeLeft | None:
    """That of a result, if it has more than one period."""
    env, schedule = solution.env, solution.schedule
    if schedule is None or len(schedule) == 1:
        return None
    # Off a map any state may be a start, whatever the environment's own start reaches.
    return TimeLeft(env.mdp, schedule, env.numbered if env.grid else ~env.mdp.absorbing)


def is_quick_to_plan(mdp: MDP, horizon: int) -> bool:
    return horizon <= MOST_STEPS and horizon * mdp.n_outcomes <= MOST_WORK


@lru_cache(maxsize=2)  # Every step of a run shows a part of the same table.
def whole_horizon(mdp: MDP, criterion: Criterion) -> TimeLeft:
    """That of a run, before it has got there. Ask `is_quick_to_plan` first."""
    assert isinstance(criterion, Horizon)
    return TimeLeft(mdp, criterion.schedule(mdp, criterion.steps), ~mdp.absorbing)


def stretches_of(choices: Indices) -> list[tuple[int, int]]:
    """The most and the fewest steps left of each run of equal rows, in the order of time."""
    differs = (choices[1:] != choices[:-1]).reshape(len(choices) - 1, -1).any(axis=1)
    ends = [0, *(np.flatnonzero(differs) + 1).tolist(), len(choices)]
    return [(ends[place], ends[place - 1] + 1) for place in range(len(ends) - 1, 0, -1)]

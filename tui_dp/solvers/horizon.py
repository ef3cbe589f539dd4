"""Policies that depend on the time left."""

import numpy as np

from ..base.arrays import Indices
from ..base.errors import InputError
from ..base.progress import report
from . import bellman
from .problem import Problem

MAX_ENTRIES = 250_000_000
MAX_HORIZON = 1_000_000


def check_horizon(problem: Problem, horizon: int) -> None:
    if horizon > MAX_HORIZON or horizon * problem.mdp.n_states > MAX_ENTRIES:
        raise InputError(
            f"a horizon of {horizon:,} is too long: the limits are {MAX_HORIZON:,} steps, and "
            f"{MAX_ENTRIES:,} for steps times states."
        )


def schedule(problem: Problem, horizon: int) -> Indices:
    """Backward induction. Row k holds each state's choice with k + 1 steps left."""
    mdp, gamma = problem.mdp, problem.gamma
    rows, values = np.empty((horizon, mdp.n_states), np.int32), np.zeros(mdp.n_states)
    picks = None
    for row in range(horizon):
        report("backward induction", row / horizon)
        # On a tie, do as with less time. That arrives early, where first-best would dawdle.
        best = bellman.best_choices(mdp, values, gamma, tie=bellman.NOISE)
        rows[row] = picks = bellman.first_of(mdp, best, picks)
        values, change = bellman.sweep(mdp, values, gamma, in_place=False)
        if change == 0:
            rows[row:] = picks
            break
    return rows

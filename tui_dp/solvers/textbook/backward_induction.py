"""Backward induction: the values with k steps left are one backup of those with k - 1 left."""

from collections.abc import Iterator

import numpy as np

from ...base.arrays import Indices
from ...base.progress import report
from ..algorithm import Algorithm, MenuEntry, Section
from ..bellman import greedy_choices, sweep_with_change
from ..criteria.finite_horizon import final_payment
from ..options import Options
from ..problem import Problem
from ..step import Step, Stop
from ..stopping import AS_ASKED, CONVERGED, StoppingRule


def backward_induction(problem: Problem, options: Options, step: Step) -> Iterator[Step]:
    """Sweep k gives the values with k steps left."""
    mdp, gamma, values = problem.mdp, problem.gamma, step.values
    while True:
        values, change = sweep_with_change(mdp, values, gamma, in_place=False)
        step = step.after_sweep(values, change)
        yield step


def schedule(problem: Problem, horizon: int) -> Indices:
    """The best policy for each time. Row k holds each state's choice with k + 1 steps left."""
    mdp, gamma = problem.mdp, problem.gamma
    rows = np.empty((horizon, mdp.n_states), np.int32)
    values, picks = final_payment(problem.criterion), None
    for row in range(horizon):
        report("backward induction", row / horizon)
        # On a tie, act as with less time left. That arrives early; the first best action may not.
        rows[row] = picks = greedy_choices(mdp, values, gamma, keep=picks)
        values, change = sweep_with_change(mdp, values, gamma, in_place=False)
        if change == 0:  # More time makes no difference.
            rows[row:] = picks
            break
    return rows


class UntilHorizon(StoppingRule):
    """The values are exact after one sweep for each step of the horizon."""

    def verdict(self, step: Step) -> Stop | None:
        if step.sweep == self.options.horizon:
            return CONVERGED
        if step.sweep == self.options.sweeps:
            return Stop(AS_ASKED)
        return None


BACKWARD_INDUCTION = Algorithm(
    name="backward-induction",
    steps=backward_induction,
    menu=(MenuEntry("backward induction", "plan for a number of steps", Section.VARIANT),),
    stopping_rule=UntilHorizon,
    needs_horizon=True,
    schedule=schedule,
)

"""A policy beside the best one: what it loses in all, and where."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..base.arrays import Floats, frozen
from ..base.errors import InputError
from ..model.environment import Environment
from ..model.policy import Policy
from ..solvers import kernels
from ..solvers.criteria import with_end_value
from ..solvers.method import Method

if TYPE_CHECKING:
    from .solution import Solution


class Regret:
    """Losses are never negative, whether the model has rewards or costs."""

    def __init__(self, policy: Policy, best: Solution) -> None:
        self.policy, self.best = policy, best

    @classmethod
    def of(cls, env: Environment, gamma: float, method: Method, policy: Policy) -> Regret | None:
        """Under the method's criterion. None if there are no best values to compare with."""
        from .solution import solution_of

        try:
            return cls(policy, solution_of(env, gamma, method.fastest()))
        except InputError:
            return None

    def in_all(self, own: Solution) -> float:
        """From the start, or a step under the average. `own` holds the policy's true values."""
        best, env = self.best, self.best.env
        if best.solver_gain is not None and own.solver_gain is not None:
            most, earned = best.solver_gain, own.solver_gain
        else:
            most, earned = env.at_start(best.solver_values), env.at_start(own.solver_values)
        if most == earned or most - earned <= best.error_bound + own.error_bound:
            return 0.0
        return float(most - earned)

    @cached_property
    def by_state(self) -> Floats:
        """What is lost by following the policy for one step, and the best one from then on."""
        best, choices = self.best, self.policy.choices
        mdp = with_end_value(best.problem.mdp, best.end_value)
        q_values = kernels.choice_q_values(mdp, best.ahead, best.gamma, np.arange(mdp.n_choices))
        most = mdp.greatest_by_state(q_values)
        owners = mdp.owner[choices]
        departs = ~best.best[choices] & (q_values[choices] < most[owners])
        losses = most[owners[departs]] - q_values[choices[departs]]
        if self.policy.chances is not None:
            losses *= self.policy.chances[departs]
        return frozen(np.bincount(owners[departs], losses, mdp.n_states).astype(float))

"""The numbers of a result, in the user's terms. `Solution` adds the policy."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral

import numpy as np

from ..base.arrays import Floats, frozen
from ..base.errors import InputError
from ..model.environment import Environment
from ..model.mdp import MDP
from ..model.policy import Policy
from ..solvers.criteria import Problem, with_end_value
from ..solvers.criteria.horizon import Periods
from ..solvers.kernels import q_table
from ..solvers.method import Method
from ..solvers.step import Step, Stop
from .running import as_environment


@dataclass(eq=False, repr=False)
class Valuation:
    """Values and their bound. All else is worked out when it is first read.

    For a model of costs, every number is a cost, except the fields and `ahead`: those are rewards.
    """

    model: Environment | MDP
    problem: Problem
    method: Method
    solver_values: Floats  # in rewards
    error_bound: float
    stop: Stop
    sweeps: int = 0  # of a textbook run; auto counts none
    step: Step | None = None  # a textbook run's last
    caveat: str = ""  # says so if the sweeps have no true values to reach
    solved_by: str | None = None  # the method with which the fast solver found the values
    solver_gain: float | None = None  # under average reward; `error_bound` is then on this
    end_value: float = 0.0  # under average reward, the relative value of an episode's end
    true_error: float | None = None  # a learner's largest, in the states that episodes can reach

    @cached_property
    def env(self) -> Environment:
        return as_environment(self.model)

    @property
    def gamma(self) -> float:
        return self.problem.gamma

    @property
    def converged(self) -> bool:
        return self.stop.converged

    @property
    def costs(self) -> bool:
        """Whether the values are costs, so that less is better."""
        return self.problem.mdp.costs

    @property
    def approximation(self) -> str:
        """If the model only stands in for the real thing, a few words on how."""
        return self.env.approximation

    @cached_property
    def values(self) -> Floats:
        return frozen(self.problem.mdp.for_user(self.solver_values))

    @property
    def gain(self) -> float | None:
        """The average reward or cost a step, if that was sought."""
        gain = self.solver_gain
        return None if gain is None else self.problem.mdp.for_user(float(gain))

    @property
    def start_value(self) -> float:
        return self.env.at_start(self.values)

    @property
    def evaluated(self) -> Policy | None:
        """The policy whose values these are, if it was only evaluated."""
        return self.step.policy if self.step and not self.method.definition.optimises else None

    @property
    def learnt(self) -> Floats | None:
        """A learner's Q-table, by choice and in rewards."""
        return self.step.q if self.step else None

    @cached_property
    def ahead(self) -> Floats:
        """The values of the next state: with a horizon, those with one step less to go."""
        if self.problem.criterion.stationary or not self.sweeps:
            return self.solver_values
        return self._periods.values_at(self.sweeps - 1)

    @cached_property
    def _periods(self) -> Periods:
        problem = self.problem.under(self.evaluated) if self.evaluated else self.problem
        return Periods(problem.mdp, self.gamma, self._final, self.sweeps)

    @property
    def _final(self) -> Floats:
        """The values with no steps left."""
        return self.problem.criterion.start(np.zeros(self.problem.mdp.n_states))

    def values_at(self, steps_left: int) -> Floats:
        """The values with that many steps to go, from 0. Only with a horizon do they differ."""
        if self.problem.criterion.stationary:
            return self.values
        self._check_steps_left(steps_left, least=0)
        return frozen(self.problem.mdp.for_user(self._periods.values_at(steps_left)))

    def _check_steps_left(self, steps_left: int, least: int) -> None:
        if not (isinstance(steps_left, Integral) and least <= steps_left <= self.sweeps):
            raise InputError(f"steps_left must be from {least} to {self.sweeps}.")

    def value_of(self, state: Hashable) -> float:
        """The value of the state with this name. Raises InputError if there is none."""
        return float(self.values[self._position(state)])

    @cached_property
    def _positions(self) -> dict[Hashable, int]:
        return {name: position for position, name in enumerate(self.problem.mdp.states)}

    def _position(self, state: Hashable) -> int:
        # `MDP.index` searches the states one by one, which is too slow for a loop over them all.
        if isinstance(state, Hashable) and state in self._positions:
            return self._positions[state]
        return self.problem.mdp.index(state)

    @cached_property
    def q_values(self) -> Floats:
        """Of shape (states, actions). An action that a state lacks is infinitely bad.

        Under the average, the gain is taken off, so that a state's best is its relative value.
        """
        mdp = with_end_value(self.problem.mdp, self.end_value)
        table = q_table(mdp, self.ahead, self.gamma)
        if self.learnt is not None:
            table[mdp.owner, mdp.action] = self.learnt
        if self.solver_gain:
            table -= self.solver_gain
        return frozen(mdp.for_user(table))

"""What a function is meant to do, and what it gave at each of its steps."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ...base.arrays import Floats, Mask
from ...checking.allowances import slack_of
from ...checking.backup import Operator, values_of
from ...checking.hypotheses import other_gammas
from ...checking.mistakes import COMMON_GAMMAS, RARE_GAMMAS, Cause, mistaken_backups
from ...checking.reference import Reference
from ...model.environment import Environment
from ...model.mdp import MDP
from ...model.policy import Policy, indifferent_states
from ...solvers.criteria import Problem, for_gamma
from ...solvers.method import Method

USUAL_THETA = 1e-3


@dataclass(frozen=True, eq=False)
class Iterate:
    """What a function held after one step, or returned. Tables are by state and action."""

    values: Floats | None = None
    weights: Floats | None = None  # the policy, as the chance of each action
    q: Floats | None = None
    only_q: bool = False  # It gave no values, so these are the Q-table's.
    held: tuple[Floats, ...] = ()  # the policies that were seen beside it, as the code keeps them
    position: int = 0  # among all that the function gave

    @property
    def is_blank(self) -> bool:
        numbers = self.q if self.only_q else self.values
        return numbers is not None and not numbers[numbers != -np.inf].any()

    def same_as(self, other: Iterate) -> bool:
        pairs = [(self.values, other.values), (self.weights, other.weights), (self.q, other.q)]
        return all(
            mine is None or (theirs is not None and np.array_equal(mine, theirs))
            for mine, theirs in pairs
        )


@dataclass(frozen=True, eq=False)
class Task:
    """To find the optimum of a model, or the values of `policy` if there is one."""

    env: Environment
    gamma: float
    policy: Policy | None = None
    # Its name allows that it is policy iteration. That picks among causes, and sways no verdict.
    improves: bool = True
    theta: float | None = None  # the threshold that the user gave, or else its own parameter
    tolerance: float | None = None  # the whole error allowed at the end, in place of theta
    allows_rough_policy: bool = False  # The user has chosen the threshold.
    shares_policy: bool = False  # It was seen to keep the old policy without making a copy.
    second_run: Callable[[int], list[Floats]] = lambda sign: []  # as `Trials.until_it_stops`
    in_costs: bool = False  # The function works in costs. All is held in rewards even so.
    is_guessed: bool = False  # On a model of costs, only a trial told what it works in.

    def for_function(self, amount: float) -> float:
        """A reward or a value as the function has it."""
        return 0.0 - float(amount) if self.in_costs else float(amount) + 0.0

    @property
    def threshold(self) -> float:
        """The change at which it may stop. A count of sweeps can run out before a small theta."""
        return max(self.theta or 0, USUAL_THETA)

    def knowing(self, **facts: Any) -> Task:
        """The same task, with all that it has worked out already."""
        task = copy(self)
        vars(task).update(facts)
        return task

    @cached_property
    def reference(self) -> Reference:
        method = Method("policy-evaluation", policy=self.policy) if self.policy else Method("auto")
        return Reference(self.env, Problem(self.env.mdp, for_gamma(self.gamma)), method)

    @property
    def truth(self) -> Floats:
        """Raises InputError if the model has no true values."""
        return self.reference.answer.values

    @property
    def judged(self) -> Mask:
        return self.reference.judged

    @cached_property
    def precision(self) -> Floats:
        """For each state, what a whole run in single precision may lose."""
        return slack_of(self.truth, self.reference.scales, converged=False)

    @cached_property
    def slack(self) -> Floats:
        """For each state, the tolerance if the user gives none. It is that of a saved answer."""
        return slack_of(self.truth, self.reference.scales, converged=True)

    @cached_property
    def deciding(self) -> Mask:
        """The states whose action is judged."""
        return self.judged & ~indifferent_states(self.env.mdp)

    @cached_property
    def backup(self) -> Operator:
        """The right one. Nothing follows an absorbing state, whatever value it is given."""
        right = Operator.of(self.env, self.gamma, evaluates=self.policy is not None)
        return right.but(ends=right.ends | self.env.mdp.absorbing[right.next])

    @cached_property
    def mistakes(self) -> list[tuple[Cause, Operator]]:
        """The backups with another gamma, and those of the catalogue. The likeliest are first."""
        right, found = self.backup, self._other_gammas(COMMON_GAMMAS)
        for cause, wrong in mistaken_backups(right, self.in_costs):
            found.append((cause, wrong))
            # The terminal states may come by their values sweep by sweep. With the right rewards,
            # that is only a leak.
            if wrong.held.any() and not np.array_equal(wrong.reward, right.reward):
                found.append((cause, wrong.but(ends=np.zeros_like(wrong.ends))))
        return found + self._other_gammas(RARE_GAMMAS)

    def _other_gammas(self, gammas: tuple[float, ...]) -> list[tuple[Cause, Operator]]:
        hypotheses = other_gammas(self.reference, gammas)
        return [(each.cause, self.backup.but(gamma=each.gamma)) for each in hypotheses]

    @cached_property
    def swept(self) -> MDP:
        """The model whose sweeps lead to the true values."""
        return self.policy.chain(self.env.mdp) if self.policy else self.env.mdp

    @cached_property
    def available(self) -> Mask:
        """Marks the actions that each state has."""
        mdp = self.env.mdp
        table = np.zeros((mdp.n_states, max(mdp.n_actions, 1)), bool)
        table[mdp.owner, mdp.action] = True
        return table

    @cached_property
    def weights(self) -> Floats | None:
        return None if self.policy is None else self.weights_of(self.policy)

    @cached_property
    def zeros(self) -> Iterate:
        """Where the textbook starts."""
        return Iterate(np.zeros(self.env.mdp.n_states), q=np.zeros(self.available.shape))

    def weights_of(self, policy: Any) -> Floats:
        """From a Policy, an action's position for each state, or a table of chances."""
        if isinstance(policy, Policy):
            return policy.table(self.env.mdp)
        given = np.nan_to_num(np.asarray(policy, float))
        if given.ndim == 1:
            given = given[:, None] == np.arange(self.available.shape[1])
        table = given * self.available.astype(float)
        # In a Gymnasium table, an action that a state lacks does what its first action does.
        firsts = self.available.argmax(axis=1)
        table[np.arange(len(table)), firsts] += (given * ~self.available).sum(axis=1)
        totals = table.sum(axis=1, keepdims=True)
        return np.asarray(table / np.where(totals > 0, totals, 1))

    def iterate_of(self, values: Any, policy: Any, q: Any) -> Iterate:
        weights = None if policy is None else self.weights_of(policy)
        if q is not None:
            q = np.where(self.available, np.asarray(q, float), -np.inf)
        if values is not None:
            return Iterate(np.asarray(values, float), weights, q)
        if q is None:
            return Iterate(weights=weights)
        return Iterate(values_of(q, self.weights), weights, q, only_q=True)

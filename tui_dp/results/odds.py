"""The exact odds of a policy: what endless rollouts would average out to."""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base.arrays import Floats, Indices, Mask
from ..base.errors import InputError
from ..base.progress import report
from ..model import graph
from ..model.environment import Environment
from ..model.mdp import MDP
from ..model.policy import Policy
from ..solvers import kernels, many_steps
from ..solvers.criteria import Problem, Total
from ..solvers.criteria.horizon import backward_induction, induce
from ..solvers.criteria.loops import UnboundedError
from ..solvers.fast import ties
from ..solvers.fast.solver import optimise, optimum

ENDLESS_STEPS = 100  # for a task that cannot end
MANY_STATES = 50_000
SHORT_LIMIT = 10_000  # steps that are always worked through one by one
# Work is counted in outcomes, of which compiled sweeps get through about 500 million a second.
BRIEF_WORK = 1_000_000  # before a shortcut is tried
PATIENT_WORK = 1_000_000_000  # once none has helped
SWEEP_OVERHEAD = 4000


@dataclass(frozen=True, eq=False)
class Plan:
    """A policy at work in an environment."""

    env: Environment
    policy: Policy | Indices  # or a schedule: row k has the choices with k + 1 steps left
    horizon: int | None = None
    final: Floats | None = None  # the reward in each state once the horizon is reached
    # If the policy is greedy, the table of Q-values behind it, in rewards, by the steps left.
    # Between the points of a grid, a rollout interpolates these.
    q_values: Callable[[int], Floats] | None = None

    @property
    def paid_at_end(self) -> Floats | None:
        """`final`, unless it is all 0 or the step limit cuts every episode off before it."""
        is_paid = self.final is not None and self.limit == self.horizon and self.final.any()
        return self.final if is_paid else None

    @property
    def limit(self) -> int | None:
        limits = [limit for limit in (self.horizon, self.env.step_limit) if limit]
        endless = not len(self.env.endings) and self.env.acting.any()
        return min(map(int, limits), default=ENDLESS_STEPS if endless else None)


@dataclass(frozen=True, eq=False)
class Odds:
    """Each figure is within the plan's step limit, and is worked out when it is first read.

    Under a very long limit, a figure that cannot be had quickly is NaN.
    """

    plan: Plan
    start: int | None = None  # or else the environment's own

    @property
    def step_limit(self) -> int | None:
        return self.plan.limit

    @cached_property
    def success(self) -> float:
        return _capped(self._won_at_once + self._won_by_moving)

    @cached_property
    def best_success(self) -> float:
        """The best chance that any policy has, even one that watches the clock."""
        if self.success == 1:
            return 1.0
        best = self._won_at_once + self._total(self._winning, None, chance=True)
        return self.success if self.success > best else _capped(best)

    @cached_property
    def ending(self) -> float:
        """The chance that an episode ends at all, with success or without."""
        env, mdp = self.plan.env, self.plan.env.mdp
        if len(env.successes) == len(mdp.endings):
            by_moving = self._won_by_moving
        else:
            ending = mdp.paying(mdp.chances_of(mdp.endings))
            by_moving = self._total(ending, self.plan.policy, chance=True)
        return _capped(self._chance_of_starting_in(env.terminal_starts) + by_moving)

    @property
    def best_is_quick(self) -> bool:
        return bool(self.step_limit) or self._solves_quickly or self.success == 1

    @property
    def _solves_quickly(self) -> bool:
        """With no step limit, the best chance takes dozens of linear solves."""
        mdp = self.plan.env.mdp
        return mdp.n_outcomes == mdp.n_choices or mdp.n_states <= MANY_STATES

    @cached_property
    def expected_return(self) -> float:
        """Undiscounted, with the final payment; in a model of costs, the expected cost.

        Infinite, or NaN, if the policy may collect rewards for ever.
        """
        return self.plan.env.mdp.for_user(self._expected_reward())

    def _expected_reward(self) -> float:
        env = self.plan.env
        if (final := self.plan.paid_at_end) is not None:
            return self._at_start(_with_final_payment(self.plan, final))
        differs = env.mdp.states_with(env.mdp.table.reward != self._winning.table.reward)
        if self.start is None and not (differs & env.acting).any():
            return self._won_by_moving
        try:
            return self._total(self.plan.env.mdp, self.plan.policy, chance=False)
        except UnboundedError:
            return np.inf
        except InputError:
            return np.nan

    @property
    def _won_at_once(self) -> float:
        return self._chance_of_starting_in(self.plan.env.wins.starts)

    @cached_property
    def _won_by_moving(self) -> float:
        return _capped(self._total(self._winning, self.plan.policy, chance=True))

    def _chance_of_starting_in(self, states: Indices) -> float:
        if self.start is None:
            return float(self.plan.env.start_chances[states].sum())
        return float(self.start in states)

    @cached_property
    def _winning(self) -> MDP:
        env = self.plan.env
        return env.mdp.paying(env.mdp.chances_of(env.successes))

    def _total(self, mdp: MDP, policy: Policy | Indices | None, chance: bool) -> float:
        """What `mdp` pays under a policy or a schedule, or else at best."""
        limit = self.plan.limit
        if chance and not mdp.table.reward.any():
            return 0.0
        if isinstance(policy, Policy):
            mdp = policy.chain(mdp)
        if limit is None:
            return self._at_start(self._without_limit(mdp, chance))
        if isinstance(policy, np.ndarray):
            return self._at_start(_on_schedule(mdp, policy, limit, np.zeros(mdp.n_states)))
        # Values that are out of reach might keep changing after the rest have settled.
        return self._within_limit(self._within_reach(mdp), limit)

    def _within_limit(self, mdp: MDP, limit: int) -> float:
        """A sweep for each step, unless there are too many. NaN if no quick way is sure."""

        def by_sweeps(work: float) -> float | None:
            affordable = work / (mdp.n_outcomes + mdp.n_states + SWEEP_OVERHEAD)
            periods = backward_induction(mdp, 1.0, np.zeros(mdp.n_states), limit)
            for done, values in enumerate(periods):  # noqa: B007
                if limit > SHORT_LIMIT and affordable < done < limit:
                    return None
            return self._at_start(values)

        if (total := by_sweeps(BRIEF_WORK)) is not None:
            return total
        if limit > sys.float_info.max:
            return np.nan
        if np.diff(mdp.table.first_choice).max() <= 1:
            total = many_steps.total_of(mdp, self._start_chances, limit)
        else:
            total = self._best_with_time_to_spare(limit)
        if total is None:
            total = by_sweeps(PATIENT_WORK)
        return np.nan if total is None else total

    def _best_with_time_to_spare(self, limit: int) -> float | None:
        """The best chance with no limit, if some policy has that chance within the limit too."""
        if not self._solves_quickly:
            return None
        mdp, problem = self._winning, Problem(self._winning, Total())
        values, picks = optimum(problem).values, ties.best_policy(self.plan.env, problem)
        chain = self._within_reach(Policy.picking(picks).chain(mdp))
        at_least, at_most = self._within_limit(chain, limit), self._at_start(values)
        return at_most if many_steps.is_negligible(at_most - at_least, at_most) else None

    def _at_start(self, values: Floats) -> float:
        return self.plan.env.at_start(values) if self.start is None else float(values[self.start])

    @cached_property
    def _start_chances(self) -> Floats:
        if self.start is None:
            return self.plan.env.start_chances
        chances = np.zeros(self.plan.env.mdp.n_states)
        chances[self.start] = 1
        return chances

    @property
    def _starts(self) -> Mask:
        return self._start_chances > 0

    def _within_reach(self, mdp: MDP) -> MDP:
        return mdp.keeping(np.flatnonzero(graph.reachable(mdp, self._starts)[mdp.owner]))

    def _without_limit(self, mdp: MDP, chance: bool) -> Floats:
        if chance and mdp.n_choices:  # Certain success can be read from the graph.
            never_fails = mdp.chances_of(mdp.endings) <= mdp.table.reward + 1e-15
            if graph.sure_ways_to(mdp, mdp.table.reward > 0, never_fails)[self._starts].min() >= 0:
                return np.ones(mdp.n_states)
        return optimise(Problem(self._within_reach(mdp), Total()), 1e-10).values


def _with_final_payment(plan: Plan, final: Floats) -> Floats:
    assert plan.horizon
    if isinstance(plan.policy, Policy):
        return induce(plan.policy.chain(plan.env.mdp), 1.0, final, plan.horizon)
    return _on_schedule(plan.env.mdp, plan.policy, plan.horizon, final)


def _on_schedule(mdp: MDP, schedule: Indices, limit: int, final: Floats) -> Floats:
    values, rows = final, schedule[len(schedule) - limit :]
    last_to_differ = np.flatnonzero((rows != rows[-1]).any(axis=1)).max(initial=-1)
    for done, picks in enumerate(rows):
        report(many_steps.TASK, done / limit)
        ahead, values = values, np.append(kernels.choice_q_values(mdp, values, 1.0), 0.0)[picks]
        if done > last_to_differ and np.array_equal(values, ahead):
            break  # The same policy from the same values changes nothing more.
    return values


def _capped(chance: float) -> float:
    """Rounding may take a chance past 1. NaN stays NaN."""
    return 1.0 if chance > 1 else chance

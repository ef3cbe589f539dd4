"""Mistaken problems, each with the cause that it stands for."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..base.arrays import Floats
from ..base.errors import InputError
from ..base.text import counted
from ..model.mdp import MDP
from ..model.policy import Policy
from ..solvers import kernels
from ..solvers.bellman import sweep_with_change
from .backup import Operator, values_of
from .mistakes import COMMON_GAMMAS, RARE_GAMMAS, WORST, Cause, mistaken_backups
from .reference import Reference, Result, same_choices

MAX_DENSE_STATES = 500  # for a mistake that takes a dense linear solve
MAX_ITERATIONS, MAX_ITERATED_OUTCOMES = 3000, 10_000_000  # for a mistake that is no model
EARLY_STOPS = {"sync": "sync sweeps", "in-place": "in-place sweeps"}  # kinds of cause, by update


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """A mistaken problem, and what it would give."""

    cause: Cause
    reference: Reference  # A mistake may also lie in which answer was worked out.
    gamma: float
    backup: Operator | None = None  # if that is where the mistake lies
    sign: int = 1  # -1 if the answer is the negative of that problem's

    @cached_property
    def mdp(self) -> MDP | None:
        """None if the mistaken backup is that of no model."""
        with suppress(InputError):
            return self.backup.model() if self.backup else self.reference.env.mdp
        return None

    @cached_property
    def result(self) -> Result | None:
        with suppress(InputError):  # A mistaken model may have no finite answer.
            if self.mdp:
                result = self.reference.result_of(self.reference.problem_of(self.mdp, self.gamma))
                return replace(result, sign=self.sign)
        return None

    @cached_property
    def periods(self) -> list[Result]:
        """As `Reference.periods`, for a mistake that leaves the choices as they are."""
        results = (
            self.reference.periods_of(self.reference.problem_of(self.mdp, self.gamma))
            if self.mdp
            else []
        )
        return [replace(result, sign=self.sign) for result in results]

    @cached_property
    def swept(self) -> MDP | None:
        """The model whose sweeps lead to its values."""
        if not (self.mdp and self.reference.evaluates):
            return self.mdp
        fits = same_choices(self.mdp, self.reference.env.mdp)
        return self.reference.policy.chain(self.mdp) if fits else None

    def residual(self, values: Floats) -> float:
        """How far the values are from their own backup, which is cheap to find."""
        if self.swept is None:
            return np.inf
        known = self.sign * np.where(np.isfinite(values), values, 0).clip(-1e100, 1e100)
        after = sweep_with_change(self.swept, known, self.gamma, in_place=False)[0]
        added = (after - known)[np.isfinite(values) & self.reference.judged]
        return float(np.square(self.reference.measure.unsettled(added)).sum())

    def expects_of_terminals(self) -> Floats | float:
        """The values that it would give the states which are not judged."""
        if self.backup and self.backup.held.any():
            return self.backup.held
        return self.sign * self.result.values if self.result else 0.0


class Transposed(Hypothesis):
    """The right policy, evaluated with its matrix transposed.

    The rows of that matrix may add up to more than 1, so it is no model, and cannot be swept.
    """

    @cached_property
    def mdp(self) -> None:
        return None

    @cached_property
    def result(self) -> Result | None:
        reference, real = self.reference, self.reference.env.mdp
        optimal = Policy.picking(kernels.first_of(real, reference.answer.best))
        chain = (reference.policy if reference.evaluates else optimal).chain(real)
        count, table = real.n_states, chain.table
        matrix, rewards = np.zeros((count, count + 1)), np.zeros(count)  # The end has a column.
        states = chain.sources()
        np.add.at(matrix, (states, table.successor), table.probability)
        rewards[chain.owner] = table.reward
        system = np.eye(count) - self.gamma * matrix[:, :count].T
        with suppress(np.linalg.LinAlgError):
            values = np.linalg.solve(system, rewards).astype(np.float64)
            return Result(real, self.gamma, values, values)
        return None


class Iterated(Hypothesis):
    """A mistake in what is stored. No model has that backup, so it is repeated until it rests."""

    @cached_property
    def mdp(self) -> None:
        return None

    @cached_property
    def result(self) -> Result | None:
        backup, real = self.backup, self.reference.env.mdp
        assert backup and backup.store
        weights = self.reference.policy.table(real) if backup.evaluates else None
        values = np.zeros(real.n_states)
        for _ in range(min(MAX_ITERATIONS, MAX_ITERATED_OUTCOMES // real.n_outcomes)):
            old, q = values, backup.q_table(values[backup.next])
            values = backup.store(q, values_of(q, weights), old)
            if not (size := np.abs(values).max()) < 1e30:
                break
            if np.abs(values - old).max() <= 1e-10 * size:
                return Result(real, self.gamma, values, values)
        return None


def iterated_hypotheses(reference: Reference) -> list[Hypothesis]:
    """The mistakes that `usual_hypotheses` leaves out, since they are no model."""
    env, problem = reference.env, reference.problem
    if not reference.is_a_fixed_point or problem.criterion.relative:
        return []
    backups = mistaken_backups(Operator.of(env, problem.gamma, reference.evaluates), env.costs)
    return [Iterated(cause, reference, b.gamma, b) for cause, b in backups if b.store]


def usual_hypotheses(reference: Reference) -> list[Hypothesis]:
    """The likeliest first: another gamma, a mistake in the backup, or another question's answer."""
    env, problem = reference.env, reference.problem
    hypotheses, right = other_gammas(reference, COMMON_GAMMAS), Operator.of(env, problem.gamma)
    for cause, wrong in mistaken_backups(right, env.costs):
        if not wrong.store:
            hypotheses.append(Hypothesis(cause, reference, wrong.gamma, wrong))
    of_signs = _of_signs(reference, right)
    hypotheses = of_signs + hypotheses if env.costs else hypotheses + of_signs
    hypotheses = _of_the_horizon(reference) + hypotheses
    if reference.is_a_fixed_point and problem.gamma < 1 and env.mdp.n_states <= MAX_DENSE_STATES:
        words = "the policy's transition matrix is transposed: P[next, state] for P[state, next]"
        hypotheses.append(Transposed(Cause("transposed matrix", words), reference, problem.gamma))
    uniform = reference.without_end.but(algorithm="policy-evaluation", policy="uniform")
    random = Cause("random policy", "this comes from the uniform random policy's values")
    hypotheses.append(Hypothesis(random, uniform, problem.gamma))
    if reference.evaluates or not reference.is_a_fixed_point:
        optimal = Cause("optimal", "this is the optimal answer, and not the one that was asked for")
        if not reference.stationary and not reference.evaluates:
            optimal = Cause("optimal", "the horizon is left out: this is the plan without an end")
        hypotheses.append(Hypothesis(optimal, reference.without_end, problem.gamma))
    return hypotheses


def _of_the_horizon(reference: Reference) -> list[Hypothesis]:
    """A final payment that is forgotten or negated, and a horizon that is off by one."""
    horizon, gamma = reference.horizon, reference.problem.gamma
    if not horizon:
        return []
    hypotheses = []
    if reference.start.any():
        words = "the final payment is left out: the values with no steps left are taken to be 0"
        forgotten = reference.but(initial_values=0)
        hypotheses.append(Hypothesis(Cause("final payment", words), forgotten, gamma))
        words = "the final payment has the wrong sign"
        if reference.env.costs:
            words += ": in a model of costs, money received is negative"
        negated = reference.but(initial_values=-reference.env.mdp.for_user(reference.start))
        hypotheses.append(Hypothesis(Cause("final payment", words), negated, gamma))
    for other in (horizon - 1, horizon + 1):
        if other:
            words = (
                f"the horizon is off by one: it plans for {counted(other, 'step')}, not {horizon:,}"
            )
            cause = Cause("horizon", words, other)
            hypotheses.append(Hypothesis(cause, reference.but(asked={"horizon": other}), gamma))
    return hypotheses


def _of_signs(reference: Reference, right: Operator) -> list[Hypothesis]:
    """The right answer negated, and the worst one, which is the best for the opposite amounts."""
    costs, gamma = reference.env.costs, reference.problem.gamma
    words = "the costs are given as negative rewards" if costs else "rewards are given as costs"
    negated = Cause("negated", f"the values are negated: {words}")
    hypotheses = [Hypothesis(negated, reference, gamma, sign=-1)]
    if not reference.evaluates and len(right.reward):
        worst, opposite = WORST.worded(costs), right.but(reward=-right.reward)
        turned = reference.but(initial_values=-reference.env.mdp.for_user(reference.start))
        hypotheses.append(Hypothesis(worst, turned, gamma, opposite, sign=-1))
    return hypotheses


def other_gammas(reference: Reference, gammas: Sequence[float]) -> list[Hypothesis]:
    right = reference.problem.gamma
    causes = [Cause(*reference.measure.other_gamma(g, right), g) for g in gammas]
    if not reference.problem.criterion.has_gamma:
        # At gamma 1 the model may have no values, and each hypothesis brings its own gamma.
        method = replace(reference.method, asked={})
        reference = Reference(reference.env, method.problem(reference.env, 0.0), method)
    return [Hypothesis(c, reference, g) for c, g in zip(causes, gammas, strict=True) if g != right]


def fitted_gammas(reference: Reference, values: Floats) -> list[float]:
    """The gamma with which the values come nearest to their own backups, in a few roundings."""
    low, high = 0.0, 1.0
    for _ in range(5):
        trials = np.linspace(low, high, 11).tolist()
        hypotheses = [Hypothesis(Cause("", ""), reference, gamma) for gamma in trials]
        best = int(np.argmin([hypothesis.residual(values) for hypothesis in hypotheses]))
        low, high = trials[max(best - 1, 0)], trials[min(best + 1, 10)]
    fit = (low + high) / 2
    near = (round(fit + n * 10**-places, places) for places in (2, 3, 4) for n in (0, -1, 1))
    known = (*COMMON_GAMMAS, *RARE_GAMMAS)
    return [gamma for gamma in dict.fromkeys(near) if 0 <= gamma <= 1 and gamma not in known]

"""The answer that is wanted, and the answers that each mistake would give."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..base.arrays import Floats, Mask
from ..base.errors import InputError
from ..model.environment import Environment
from ..model.initial_values import as_initial_values
from ..model.mdp import MDP
from ..model.policy import Policy
from ..results.running import reporting
from ..solvers import kernels, linear
from ..solvers.average.gains import gains_of
from ..solvers.criteria import Problem, Total, with_end_value
from ..solvers.fast.solver import optimum
from ..solvers.method import Method
from ..solvers.options import UPDATES
from ..solvers.run import Run, starting_policy
from .allowances import scales_of
from .states import left_out, terminal_states


@dataclass(frozen=True, eq=False)
class Result:
    """Values, with the model and the gamma from which Q-values and best actions follow."""

    mdp: MDP  # with the choices of the real model
    gamma: float
    values: Floats
    ahead: Floats  # what the Q-values read: the same, or those of one sweep less
    sign: int = 1  # -1 if someone would write these numbers with the opposite sign
    gain: float = 0.0  # under average reward, where the values are relative
    before: Floats | None = None  # the values of one step less, in a run that stops early

    @cached_property
    def q_values(self) -> Floats:
        """For each choice."""
        return kernels.choice_q_values(self.mdp, self.ahead, self.gamma)

    @cached_property
    def best(self) -> Mask:
        """Marks the best choices, by the tie rule of `solve`."""
        return kernels.best_choices(self.mdp, self.ahead, self.gamma)


class TotalMeasure:
    """What a check must know of a criterion under which rewards add up to values."""

    rate = ""  # what follows an amount that is earned
    updates: Sequence[str] = UPDATES  # that people's sweeps may use
    sweeps_converge = True

    def earned(self, problem: Problem, policy: Policy) -> Floats:
        """By the policy, from each state."""
        return linear.evaluate(policy.chain(problem.mdp), problem.gamma)[0]

    def best(self, result: Result) -> Floats:
        """What the best policy earns from each state."""
        return result.values

    def unsettled(self, changes: Floats) -> Floats:
        """The part of a sweep's changes that is 0 at a solution."""
        return changes

    def other_gamma(self, gamma: float, right: float) -> tuple[str, str]:
        """The kind and the words of the cause, for an answer with another gamma."""
        if gamma == 1:
            return "gamma", f"gamma is left out, or is 1 and not {right:g}"
        if gamma == 0:
            return "gamma", "the next state's value never counts, as if gamma were 0"
        return "gamma", f"gamma is {gamma:g}, not {right:g}"


class GainMeasure(TotalMeasure):
    """The same under average reward, where a policy earns a gain and values are relative."""

    rate = " a step"
    updates = ("sync",)
    sweeps_converge = False  # They grow by the gain for ever.

    def earned(self, problem: Problem, policy: Policy) -> Floats:
        return gains_of(policy.chain(problem.mdp)).gain

    def best(self, result: Result) -> Floats:
        return np.full(len(result.values), result.gain)

    def unsettled(self, changes: Floats) -> Floats:
        return changes - changes.mean() if len(changes) else changes

    def other_gamma(self, gamma: float, right: float) -> tuple[str, str]:
        words = f"this is the discounted answer, for gamma {gamma:g}, and not that of the average"
        return "discounted", words


@dataclass(frozen=True, eq=False)
class Reference:
    """Which answer is wanted: the optimum, a policy's values, or a run that stops early."""

    env: Environment
    problem: Problem
    method: Method
    any_update: bool = False  # A run that theta stops may be sync or in-place.
    shown: Result | None = None  # a step that has been made already, in place of running the method

    @property
    def is_stopped_early(self) -> bool:
        method = self.method
        counts_sweeps = self.evaluates and isinstance(method.evaluation, int)
        return method.sweeps is not None or method.theta is not None or counts_sweeps

    @property
    def stationary(self) -> bool:
        return self.problem.criterion.stationary

    @property
    def measure(self) -> TotalMeasure:
        return GainMeasure() if self.problem.criterion.relative else TotalMeasure()

    @property
    def horizon(self) -> int | None:
        """The horizon, if the answer is that of all its periods."""
        return self.problem.criterion.horizon if self.method.sweeps is None else None

    def earned(self, policy: Policy) -> Floats:
        """From each state: the policy's values, or under average reward its gains."""
        return self.measure.earned(self.problem, policy)

    @property
    def is_a_fixed_point(self) -> bool:
        return not self.is_stopped_early and self.stationary

    @property
    def evaluates(self) -> bool:
        return not self.method.definition.optimises

    @cached_property
    def start(self) -> Floats:
        """Where sweeps start, which is also what is paid at the end of a horizon."""
        given = self.method.initial_values
        return as_initial_values(self.env.mdp, 0 if given is None else given)

    def but(self, **options: Any) -> Reference:
        """The question with other options of the method."""
        other = replace(self, method=replace(self.method, **options))
        return replace(other, problem=other.problem_of(self.env.mdp, self.problem.gamma))

    @property
    def without_end(self) -> Reference:
        """The question for the optimum, with any horizon left out."""
        method = Method("auto", asked=self.method.asked if self.stationary else {}, no_horizon=True)
        problem = self.problem if self.stationary else method.problem(self.env, self.problem.gamma)
        return Reference(self.env, problem, method)

    def problem_of(self, mdp: MDP, gamma: float) -> Problem:
        """This or a mistaken model, under the same criterion."""
        problem = Problem(mdp, self.method.criterion(self.env.mdp, gamma))
        is_own = mdp is self.problem.mdp and problem.criterion == self.problem.criterion
        return self.problem if is_own else problem

    @cached_property
    def answer(self) -> Result:
        return self.shown or self.result_of(self.problem)

    @cached_property
    def judged(self) -> Mask:
        """The states that are compared. Programs differ in what they give a trapped state."""
        return ~left_out(self.env) & np.isfinite(self.answer.values)

    @cached_property
    def scales(self) -> Floats:
        """For each state, how large the values are that its own is made of."""
        answer, mdp = self.answer, self.env.mdp
        taken = answer.best
        if self.evaluates:
            taken = np.zeros(mdp.n_choices, bool)
            taken[self.policy.choices] = True
        return scales_of(mdp, np.where(self.judged, answer.values, 0.0), taken)

    @cached_property
    def variants(self) -> list[Result]:
        """The answer, and then what it would be by other conventions that are just as right."""
        return [self.shown] if self.shown else [self.answer, *self._variants()]

    def _variants(self) -> Iterator[Result]:
        mdp, gamma, method = self.env.mdp, self.problem.gamma, self.method
        if self.problem.criterion.relative:
            # Our relative value iteration damps its sweeps when they stall, and others' does not.
            if method.sweeps and (self.evaluates or not method.definition.takes_policy):
                last, before = self._last_values(Problem(mdp, Total()), replace(method, asked={}))
                yield from (Result(mdp, 1.0, last, ahead) for ahead in (last, before))
            return
        # Some give a terminal state the value of its listed moves, and some give it 0.
        pinned = terminal_states(self.env) & ~self.env.acting & ~mdp.absorbing
        if np.append(pinned, False)[mdp.table.successor].any():
            goes_on = ~pinned[mdp.sources()]
            stopped = mdp.costing(np.where(pinned[mdp.owner], 0, -mdp.table.reward), goes_on)
            yield self.result_of(self.problem_of(stopped, gamma))
        if method.theta:
            for update in UPDATES if self.any_update else [method.update]:
                last, before = self._last_values(self.problem, replace(method, update=update))
                # Many loops leave before they keep the sweep that changed too little.
                yield from (Result(mdp, gamma, values, values) for values in (last, before))
        elif method.sweeps and self.stationary:
            last, before = self._last_values(self.problem, method)
            yield Result(mdp, gamma, last, before)  # Q-values that were made during the last sweep.

    def result_of(self, problem: Problem) -> Result:
        """What the same method makes of this or a mistaken problem. It may raise InputError."""
        real, method = self.env.mdp, self.method
        has_our_choices = same_choices(problem.mdp, real)
        if not has_our_choices and method.definition.takes_policy:
            raise InputError("the policy does not fit this model.")
        mdp, gain, before = problem.mdp if has_our_choices else real, 0.0, None
        if self.is_a_fixed_point:
            found = optimum(problem.under(self.policy) if self.evaluates else problem)
            values = ahead = found.values
            mdp, gain = with_end_value(mdp, found.end_value), found.gain or 0.0
        else:
            values, before = self._last_values(problem, method)
            ahead = values if self.stationary else before
        return Result(mdp, problem.gamma, values, ahead, gain=gain, before=before)

    @cached_property
    def periods(self) -> list[Result]:
        return self.periods_of(self.problem)

    def periods_of(self, problem: Problem) -> list[Result]:
        """Under a horizon, the result with no steps left, with one, and so on."""
        run = list(self._values_of_run(problem, self.method))
        pairs = zip(run, [run[0], *run], strict=False)
        return [Result(problem.mdp, problem.gamma, values, ahead) for values, ahead in pairs]

    @cached_property
    def policy(self) -> Policy:
        """The one that is evaluated, or that policy iteration starts from."""
        return starting_policy(self.env.mdp, self.method, self.env.policy)

    def _last_values(self, problem: Problem, method: Method) -> tuple[Floats, Floats]:
        """The values at the end of a textbook run, and those of the step before."""
        last_two = deque(self._values_of_run(problem, method), maxlen=2)
        return last_two[-1], last_two[0]

    def _values_of_run(self, problem: Problem, method: Method) -> Iterator[Floats]:
        if method.definition.takes_policy:  # A mistaken model has lost the names of the actions.
            method = replace(method, policy=self.policy)
        run = Run(problem, method, env=self.env)
        run.require_an_end()
        yield run.start.values
        for step in reporting(run, run.steps()):
            yield step.values


def same_choices(model: MDP, real: MDP) -> bool:
    same_states = np.array_equal(model.table.first_choice, real.table.first_choice)
    return same_states and np.array_equal(model.action, real.action)

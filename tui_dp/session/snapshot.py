"""One point in a run: everything that is needed to draw it and to explain it."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from ..base.arrays import Floats, Indices, Mask, entries_of, frozen
from ..base.kernel import Kernel
from ..model.environment import Environment
from ..model.mdp import MDP
from ..model.policy import Policy
from ..results.solution import Solution
from ..solvers import kernels
from ..solvers.criteria import Criterion, with_end_value
from ..solvers.method import Method
from ..solvers.step import Step
from .arrows import Arrows, best_marks, best_marks_at
from .findings import Findings
from .time_left import TimeLeft, has_time_left, time_left

Quantity = Literal["policy", "values", "Q-values", "change", "true error", "long run", "time left"]
LEFT_OVER = 1e-7  # A Q-value that is left with so small a share of the gain is shown as 0.
MOST_REMEMBERED = 50_000  # states, which is more than a screen shows


@dataclass(frozen=True, eq=False)
class Snapshot:
    env: Environment
    gamma: float
    method: Method
    step: Step
    before: Step | None = None
    cursor: int | None = None  # how many of the step's backups are made, if not all
    truth: Floats | None = None
    solution: Solution | None = None  # gives the arrows, at the end of a run
    caveat: str = ""  # says so if there is no `truth` to be had
    findings: Findings | None = None  # if the run is of the user's own function
    _scales: dict[str, tuple[float, float]] = field(default_factory=dict)

    @classmethod
    def of(cls, solution: Solution) -> Snapshot:
        """The snapshot of a finished result."""
        step = solution.step or Step(
            kind="solve",
            sweep=0,
            values=solution.solver_values,
            change=0.0,
            stop=solution.stop,
            gain=solution.solver_gain,
            end_value=solution.end_value,
        )
        return cls(solution.env, solution.gamma, solution.method, step, solution=solution)

    @cached_property
    def criterion(self) -> Criterion:
        return self.method.criterion(self.env.mdp, self.gamma)

    @property
    def stationary(self) -> bool:
        """False if the best actions depend on the time left, and so look at the step before."""
        return self.criterion.stationary

    def offers(self, quantity: Quantity) -> bool:
        """The long run needs the average as the criterion, and the time left needs a horizon."""
        if quantity == "long run":
            return quantity in self.criterion.quantities
        return quantity != "time left" or has_time_left(self.env, self.method)

    @property
    def gain(self) -> float | None:
        """The average reward or cost a step, in the user's terms, once there is an estimate."""
        return None if self.step.gain is None else self.env.mdp.for_user(self.step.gain)

    @cached_property
    def policy(self) -> Policy:
        """What a rollout from here follows, if that does not depend on the time left."""
        if self.plays_policy and self.step.policy:
            return self.step.policy
        if self.solution:
            return Policy.picking(self.solution.picks)
        best = kernels.best_choices(self._judged(self.step), self.values, self.gamma)
        return Policy.picking(kernels.first_of(self.env.mdp, best))

    @cached_property
    def long_run(self) -> Floats:
        """The share of time that `policy` spends in each state, from the start."""
        from ..solvers.average.long_run import long_run

        return long_run(self.env.mdp, self.policy, self.env.start_chances)

    @property
    def time_left(self) -> TimeLeft:
        """The policy for each number of steps left, if the snapshot `offers` that."""
        return time_left(self.env, self.gamma, self.method)

    def _judged(self, step: Step) -> MDP:
        """The model by which the step judges actions. Under the average, an end has a value."""
        return with_end_value(self.env.mdp, step.end_value)

    @cached_property
    def values(self) -> Floats:
        return self.step.values if self.cursor is None else self.values_after(self.cursor)

    @cached_property
    def previous(self) -> Floats:
        if self.cursor is not None:
            return self.values_after(self.cursor - 1)
        return (self.before or self.step).values

    @property
    def ahead(self) -> Floats:
        """The values that actions are judged by. With k steps left, they are those for k - 1."""
        if self.stationary:
            return self.values
        if self.before:
            return self.before.values
        return self.solution.ahead if self.solution else self.values

    def values_after(self, backups: int) -> Floats:
        """The values part of the way through this step."""
        assert self.before
        step, values = self.step, self.before.next_input.copy()
        if step.log is None:
            values[:backups] = step.values[:backups]
        else:
            values[step.log.states[:backups]] = step.log.values[:backups]
        return values

    @property
    def backed_up(self) -> int | None:
        """The state whose single backup was just made."""
        if self.cursor is None:
            return None
        return (
            self.cursor - 1 if self.step.log is None else int(self.step.log.states[self.cursor - 1])
        )

    def numbers(self, quantity: Quantity, states: Indices | slice) -> Floats:
        """This quantity for these states, in the user's terms. NaN where it is not known yet."""
        if quantity == "long run":
            return self.long_run[states]
        values = self.values[states]
        if quantity not in ("change", "true error"):
            return self.env.mdp.for_user(values)
        other = self.previous if quantity == "change" else self.truth
        if other is None:
            return np.full(len(values), np.nan)
        with np.errstate(invalid="ignore"):
            gap = np.where(values == other[states], 0.0, values - other[states])
        return self.env.mdp.for_user(gap) if quantity == "change" else np.abs(gap)

    def old_and_new(self, state: int) -> tuple[float, float]:
        """The state's value before and after the last step, in the user's terms."""
        mdp = self.env.mdp
        return mdp.for_user(float(self.previous[state])), mdp.for_user(float(self.values[state]))

    def q_values(self, choices: Indices) -> Floats:
        """These choices judged by the values `ahead`, less any gain, in the user's terms."""
        q_values = kernels.choice_q_values(self._judged(self.step), self.ahead, self.gamma, choices)
        return self.env.mdp.for_user(self.less_gain(q_values))

    def less_gain(self, q_values: Floats) -> Floats:
        """With the gain taken off, a state's best Q-value ends at its relative value."""
        if not (gain := self.step.gain):
            return q_values
        return np.where(np.abs(q_values - gain) <= LEFT_OVER * abs(gain), 0.0, q_values - gain)

    def scale(self, quantity: Quantity) -> tuple[float, float]:
        """The range that the colours span. Terminal states have no say in it."""
        if self.offers("time left"):  # The arrows read it, and the screen must find it ready.
            _ = self.time_left
        quantity = quantity if quantity in ("change", "true error", "long run") else "values"
        if quantity not in self._scales:
            numbers = self.numbers(quantity, slice(None))
            numbers = numbers if quantity == "values" else np.abs(numbers)
            low, high = _extent(len(numbers), frozen(numbers[:]), self.env.numbered)
            self._scales[quantity] = (low if quantity == "values" else 0.0, high)
        return self._scales[quantity]

    @property
    def follows_policy(self) -> bool:
        """Whether the arrows are those of the policy being evaluated, rather than greedy ones."""
        policy = self.step.policy
        own = policy is not None and policy.chances is None
        if self.method.program:  # Its policy is shown even at the end, since it may be wrong.
            return own or self.has_own_policy
        return own and not (self.solution and self.solution.evaluated is None)

    @property
    def has_own_policy(self) -> bool:
        """Whether the step's policy is one that the user's function has found."""
        return bool(self.method.program and self.method.definition.optimises and self.step.policy)

    @property
    def plays_policy(self) -> bool:
        """Whether a rollout follows the policy being evaluated, rather than greedy actions.

        It follows the arrows, except that a random policy which the user gave is played as it is.
        """
        given = self.method.policy is not None and not self.method.definition.optimises
        return self.follows_policy or given

    def arrows(self, states: Indices) -> Arrows:
        """The best actions of these states, or those of the policy being evaluated."""
        mdp = self.env.mdp
        choices, counts = entries_of(mdp.table.first_choice, states)
        rows = np.repeat(np.arange(len(states)), counts)

        def table(marks: Mask) -> Mask:
            marked = np.zeros((len(states), mdp.n_actions), bool)
            marked[rows, mdp.action[choices]] = marks
            return marked

        def marks_at(step: Step, values: Floats) -> Mask:
            if step.policy and (step.policy.chances is None or self.has_own_policy):
                own = step.policy.choices
                return own[own.searchsorted(choices).clip(max=len(own) - 1)] == choices  # type: ignore[no-any-return]
            if values is step.values and len(states) <= MOST_REMEMBERED:
                return best_marks_at(mdp, self.gamma, step, states.astype(np.int64).tobytes())
            return best_marks(self._judged(step), self.gamma, values, states)

        taken = np.zeros((len(states), mdp.n_actions), bool)
        changed = np.zeros(len(states), bool)
        if self.solution and not self.follows_policy:
            marks = self.solution.best[choices]
            if self.solution.converged:
                taken = table(self.solution.picks[states][rows] == choices)
        else:
            marks = marks_at(self.step, self.ahead)
            if self.before and self.stationary:
                earlier = self.before if self.cursor is None else self.step
                changed[rows[marks != marks_at(earlier, self.previous)]] = True
        if self.before and self.step.sweep > 1 and self.offers("time left"):
            earlier_actions, actions = self.time_left.actions[self.step.sweep - 2 :][:2, states]
            changed = actions != earlier_actions
        all_tie = counts > 1
        all_tie[rows[~marks]] = False
        return Arrows(table(marks), taken, all_tie, changed)

    @property
    def where(self) -> str:
        """The place in the run, in words."""
        step = self.step
        parts = self.method.definition.describe_step(step)
        if self.cursor is not None:
            return " · ".join([*parts, f"backup {self.cursor:,}"])
        if step.stop:
            parts.append("converged" if step.converged else "stopped")
        return " · ".join(parts) or "not solved yet"


@Kernel
def _extent(numbers: Floats, counted: Mask) -> tuple[float, float]:
    """The least and the greatest of the finite numbers that count, in one pass."""
    low, high = np.inf, -np.inf
    for state in range(len(numbers)):
        number = numbers[state]
        if low <= number <= high:  # Most are, and asking this first halves the time.
            continue
        if counted[state] and abs(number) < np.inf:
            low, high = min(low, number), max(high, number)
    return (low, high) if low <= high else (0.0, 0.0)

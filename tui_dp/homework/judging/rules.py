"""The rules by which a function may back up a state: the right one, and the mistaken ones."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ...base.arrays import Floats, Indices, Mask
from ...checking.backup import Operator
from ...checking.hypotheses import COMMON_GAMMAS, RARE_GAMMAS, Cause
from ...checking.mistakes import MISTAKES
from .task import Task, average_of, best_of

# From the Q-values, the right new values and the old ones, to the values that are stored.
Store = Callable[[Floats, Floats, Floats], Floats]


@dataclass(frozen=True, eq=False)
class Rule:
    backup: Operator
    cause: Cause | None = None  # None for the right rule
    store: Store | None = None  # if the mistake comes after the Q-values are made

    def q_table(self, read: Floats) -> Floats:
        """By state and action, given the value that is read at each outcome."""
        b = self.backup
        return self._added_up(b.reward + b.gamma * np.where(b.ends, self._held, read), -np.inf)

    def sizes(self, read: Floats) -> Floats:
        """How large the terms of each sum are, which says how far rounding can go."""
        b = self.backup
        terms = np.abs(b.reward) + np.abs(np.where(b.ends, 0.0, read))
        return self._added_up(np.where(np.isfinite(terms), terms, 0), 0.0)

    def _added_up(self, terms: Floats, blank: float) -> Floats:
        b = self.backup
        sums = np.bincount(self._places, b.chance * terms, len(self._blanks))
        return np.where(self._blanks, blank, sums).reshape(len(b.held), self.width)

    @cached_property
    def width(self) -> int:
        return max(int(self.backup.action.max(initial=0)) + 1, self.backup.env.mdp.n_actions)

    @cached_property
    def _places(self) -> Indices:
        return self.backup.state * self.width + self.backup.action

    @cached_property
    def _blanks(self) -> Mask:
        counts = np.bincount(self._places, minlength=len(self.backup.held) * self.width)
        return np.asarray(counts == 0)

    @cached_property
    def _held(self) -> Floats:
        return self.backup.held[self.backup.next]


def _or_zero(q: Floats) -> Floats:
    return np.where(q == -np.inf, 0.0, q)


def _mean(q: Floats, new: Floats, old: Floats) -> Floats:
    return average_of(q, (q > -np.inf) / np.maximum((q > -np.inf).sum(axis=1, keepdims=True), 1))


def _least(q: Floats, new: Floats, old: Floats) -> Floats:
    return -best_of(np.where(q == -np.inf, q, -q))


def _overwritten(backup: Operator, q: Floats, new: Floats, old: Floats) -> Floats:
    """An action that may stay put reads the best of the actions before it, not the old value."""
    stays, loops = np.zeros(q.shape), (backup.next == backup.state) & ~backup.ends
    np.add.at(stays, (backup.state[loops], backup.action[loops]), backup.chance[loops])
    best = _or_zero(q[:, 0])
    for action in range(1, q.shape[1]):
        best = np.maximum(best, q[:, action] + backup.gamma * stays[:, action] * (best - old))
    return best


OVERWRITTEN = Cause(
    "overwritten", "the state's value is overwritten while its actions are still being compared"
)
IN_ANY_BACKUP: dict[Cause, Store] = {
    Cause("integers", "the values are kept in an array of integers, which drops their fractions"): (
        lambda q, new, old: np.trunc(new)
    ),
    Cause("added on", "the backup is added to the state's old value: += in place of ="): (
        lambda q, new, old: old + new
    ),
    Cause("sum of actions", "the actions' values are added up, each at full weight"): (
        lambda q, new, old: _or_zero(q).sum(axis=1)
    ),
    Cause("mean of actions", "the actions' values are averaged, each at the same weight"): _mean,
    Cause("state left out", "the loop over the states leaves out the last one"): (
        lambda q, new, old: np.append(new[:-1], 0.0)
    ),
    Cause("state left out", "the loop over the states leaves out the first one"): (
        lambda q, new, old: np.append(0.0, new[1:])
    ),
}
IN_OPTIMISING: dict[Cause, Store] = {
    Cause("worst action", "the worst action is taken: {min} in place of {max}"): _least,
    Cause("never falls", "the old value takes part in the {maximum}, so no value can {fall}"): (
        lambda q, new, old: np.maximum(old, new)
    ),
    Cause("running sum", "the sum is not set back to 0 between one action and the next"): (
        lambda q, new, old: _or_zero(q).cumsum(axis=1).max(axis=1)
    ),
    Cause(
        "argmax", "the best action's number is stored as the value: {argmax} in place of {max}"
    ): (lambda q, new, old: q.argmax(axis=1).astype(float)),
}
IN_EVALUATING: dict[Cause, Store] = {
    Cause("best action", "the best action is taken, and not the policy's"): (
        lambda q, new, old: best_of(q)
    ),
}


def mistaken_rules(task: Task) -> Iterator[Rule]:
    """The commonest first."""
    right = task.backup
    for name, sentence, change in MISTAKES if len(right.state) else ():
        if wrong := change(right):
            cause = Cause(name, sentence).worded(task.in_costs)
            yield Rule(wrong, cause)
            # The terminal states may come by their values sweep by sweep. With the right rewards,
            # that is only a leak.
            if wrong.held.any() and not np.array_equal(wrong.reward, right.reward):
                yield Rule(wrong.but(ends=np.zeros_like(wrong.ends)), cause)
    for gamma in (*COMMON_GAMMAS, *RARE_GAMMAS):
        words = f"gamma is {gamma:g}, not {task.gamma:g}"
        if gamma == 1:
            words = "gamma is left out, so nothing is discounted"
        if gamma != task.gamma:
            yield Rule(right.but(gamma=gamma), Cause("gamma", words, gamma))
    if not task.policy:
        yield Rule(right, OVERWRITTEN, partial(_overwritten, right))
    for cause, store in (IN_ANY_BACKUP | (IN_EVALUATING if task.policy else IN_OPTIMISING)).items():
        yield Rule(right, cause.worded(task.in_costs), store)

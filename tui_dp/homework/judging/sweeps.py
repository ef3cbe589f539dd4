"""Holding a function's steps against a backup of its own numbers, in each order of states."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import pairwise, starmap
from typing import Literal, NamedTuple

import numpy as np

from ...base.arrays import Floats, Mask
from ...checking.allowances import SINGLE_PRECISION
from ...checking.backup import Operator, even_mix, values_of
from .task import Iterate, Task

NOISE = 1e-12  # of the terms, and at least: what double precision or a linear solve can lose
FURTHER = 40  # steps that are enough to show a pattern
LAST_STEPS = 5  # that are enough to show that a run ends with right backups
ORDINARY_TERMS = 10  # Larger ones excuse no more, since they may cancel.

# "solved" values are their own backups. In "any order", each value that a backup reads is either
# the old one or the new one. "some states" is the same, but leaves the other states as they were.
# "aliased" is what `V = new_V` makes of a sync loop: it is in place from its second sweep on.
Order = Literal["sync", "in-place", "reversed", "aliased", "solved", "any order", "some states"]
# Whose actions are backed up: the best ones, or those of the policy that is to be evaluated, that
# came with this step, or that came with the step before.
Whose = Literal["best", "given", "current", "previous"]
SWEEPING: tuple[Order, ...] = ("sync", "in-place", "reversed", "aliased")
EXACT: tuple[Order, ...] = (*SWEEPING, "solved")
LOOSE: tuple[Order, ...] = ("any order", "some states")
NAMES = {
    "sync": "sweeps, each from the values of the one before",
    "in-place": "sweeps in place",
    "aliased": "sweeps, in place from the second on",
    "reversed": "sweeps in place, from the last state to the first",
}


class Scheme(NamedTuple):
    """How a right function may get from one step to the next."""

    order: Order
    actions: Whose

    @property
    def improves(self) -> bool:
        return self.actions in ("current", "previous")

    @property
    def words(self) -> str:
        """What the textbook calls it, if anything."""
        return "policy iteration" if self.improves else NAMES.get(self.order, "")


def schemes_for(task: Task, every: bool = False) -> list[Scheme]:
    """The likeliest first. With `every`, even those that the function's name speaks against."""
    schemes = [Scheme(order, "given" if task.policy else "best") for order in EXACT + LOOSE]
    if (every or task.improves) and not task.policy:
        kinds: list[Whose] = ["current", "previous"]
        orders: list[Order] = ["solved", "sync", "in-place", "reversed"]
        schemes += [Scheme(order, actions) for order in orders for actions in kinds]
    return schemes


@dataclass(frozen=True, eq=False)
class Residual:
    """One step of a function, held against a backup. Its tables have a row for each state, with one
    column for a value or else one for each action."""

    got: Floats
    expected: Floats
    gaps: Floats  # 0 where nothing is compared
    allowed: Floats
    read: Floats  # the value that was read at each outcome
    q: Floats
    weights: Floats | None  # of the actions that were backed up, unless they were the best

    @property
    def wrong(self) -> Mask:
        return np.asarray(self.gaps > self.allowed)

    @property
    def is_small(self) -> bool:
        return not self.wrong.any()


def residual_of(
    task: Task,
    backup: Operator,
    scheme: Scheme,
    before: Iterate,
    after: Iterate,
    slack: Floats | float,
) -> Residual:
    """What the backup makes of the function's own numbers. Each state may be off by `slack`."""
    assert before.values is not None and after.values is not None
    weights = {"given": task.weights, "current": after.weights, "previous": before.weights}.get(
        scheme.actions
    )
    by_action = after.only_q and after.q is not None
    got = after.q if after.q is not None and by_action else after.values[:, None]
    compared = task.judged[:, None] & (task.available if by_action else True)
    # Solved values do not tell what they were before, so no mistake that reads that can fit them.
    old = before.values * (np.nan if scheme.order == "solved" else 1)

    def backed_up(read: Floats) -> tuple[Floats, Floats]:
        q = backup.q_table(read)
        if backup.width != task.available.shape[1] and (by_action or scheme.actions != "best"):
            return q, np.full(got.shape, np.nan)  # The mistake is one of choosing the best action.
        if by_action:
            return q, np.full(got.shape, np.nan) if backup.store else q
        new = values_of(q, weights_for(q))
        return q, (backup.store(q, new, old) if backup.store else new)[:, None]

    def weights_for(q: Floats) -> Floats | None:
        is_untold = scheme.improves and weights is None and not by_action
        return _nearest_policy(q, got) if is_untold else weights

    with np.errstate(all="ignore"):
        if scheme.order in LOOSE:
            read = np.minimum(before.values, after.values)[backup.next]
            highest = backed_up(np.maximum(before.values, after.values)[backup.next])[1]
            q, lowest = backed_up(read)
            expected = np.clip(got, lowest, highest)
        else:
            read = _values_read(task, backup, scheme.order, before, after)
            q, expected = backed_up(read)
        gaps = np.nan_to_num(np.where(compared, np.abs(got - expected), 0), nan=np.inf)
        if scheme.order == "some states":
            gaps[got == (before.q if by_action and before.q is not None else old[:, None])] = 0
        terms = backup.sizes(read)
        if terms.shape != got.shape or not by_action:  # Only the action that gave the value counts.
            nearest = np.nan_to_num(np.abs(q - expected[:, :1]), nan=np.inf).argmin(axis=1)
            terms = np.take_along_axis(terms, nearest[:, None], axis=1)
        size = np.nan_to_num(np.abs(expected), posinf=0) + np.minimum(terms, ORDINARY_TERMS)
        allowed = np.reshape(slack, (-1, 1)) + SINGLE_PRECISION * size + NOISE * (terms + 1)
        return Residual(got, expected, gaps, allowed, read, q, weights_for(q))


def _nearest_policy(q: Floats, got: Floats) -> Floats:
    """In each state, the action or the even mix whose value comes nearest to the function's."""
    even = even_mix(q)
    options = np.column_stack([q, values_of(q, even)])
    nearest = np.nan_to_num(np.abs(options - got), nan=np.inf).argmin(axis=1)[:, None]
    return np.asarray(np.where(nearest == q.shape[1], even, nearest == np.arange(q.shape[1])))


def _values_read(
    task: Task, backup: Operator, order: Order, before: Iterate, after: Iterate
) -> Floats:
    """For each outcome. Both steps are known, so even a sweep in place needs no loop."""
    assert before.values is not None and after.values is not None
    if order == "aliased":
        order = "in-place" if before.values.any() else "sync"
    if order in ("sync", "solved"):
        return (before.values if order == "sync" else after.values)[backup.next]
    fresh = backup.next < backup.state if order == "in-place" else backup.next > backup.state
    read = np.where(fresh, after.values[backup.next], before.values[backup.next])
    if after.only_q and after.q is not None and before.q is not None:
        # In a Q-table, a state that leads to itself sees the new entries of its earlier actions.
        for action in range(1, after.q.shape[1]):
            mixed = np.hstack([after.q[:, :action], before.q[:, action:]])
            own = values_of(mixed, task.weights)
            loops = (backup.next == backup.state) & (backup.action == action)
            read[loops] = own[backup.state[loops]]
    return read


def bellman_residual(
    task: Task, backup: Operator, iterate: Iterate, slack: Floats | float
) -> Residual:
    """The values, held against their own backups."""
    scheme = Scheme("solved", "given" if task.policy else "best")
    return residual_of(task, backup, scheme, iterate, iterate, slack)


@dataclass(eq=False)
class Fit:
    """How far one backup, in one scheme, accounts for a function's steps."""

    task: Task
    backup: Operator
    scheme: Scheme
    rounding: float
    from_zeros: bool = True  # whether the first iterate is zeros, or one step from them
    has_start: bool = False  # The first iterate holds the starting values, and is no sweep.
    length: int = 0  # of the run that it accounts for
    misfit: Residual | None = None  # of the step after that

    def follow(self, iterates: list[Iterate]) -> Fit:
        """Go on through the iterates that are new."""
        while not self.misfit and self.length < len(iterates):
            if self.length == 0:
                self._begin(iterates[0])
            elif not (step := self.residual(*iterates[self.length - 1 : self.length + 1])).is_small:
                self.misfit = step
            elif self.length == 1 and iterates[0].is_blank and iterates[1].same_as(iterates[0]):
                self.has_start = True
            self.length += not self.misfit
        return self

    def residual(self, before: Iterate, after: Iterate) -> Residual:
        task, scheme, slack = self.task, self.scheme, self._slack
        residual = residual_of(task, self.backup, scheme, before, after, slack)
        if residual.is_small or not scheme.improves:
            return residual
        # Policy iteration may evaluate each policy from zeros.
        zeros = replace(task.zeros, weights=before.weights)
        afresh = residual_of(task, self.backup, scheme, zeros, after, slack)
        if afresh.is_small:
            return afresh
        return self.of_a_held_policy(before, after) or residual

    def of_a_held_policy(self, before: Iterate, after: Iterate) -> Residual | None:
        """The step, if it is the backup of a policy that the code was seen to hold then."""
        task = self.task
        for weights in map(task.weights_of, (*after.held, *before.held)):
            for start in (before, task.zeros):
                old, new = (replace(each, weights=weights) for each in (start, after))
                found = residual_of(task, self.backup, self.scheme, old, new, self._slack)
                if found.is_small:
                    return found
        return None

    @property
    def _slack(self) -> float:
        return self.rounding + (self.task.threshold if self.scheme.order == "solved" else 0)

    def _begin(self, first: Iterate) -> None:
        assert first.values is not None
        residual = self.residual(self.task.zeros, first)
        if residual.is_small:
            return
        # One number for all states is a start, unless the first sweep gives them one number too.
        is_even = np.ptp(first.values) == 0 and np.ptp(residual.q.max(axis=1)) != 0
        self.has_start = first.is_blank or bool(is_even)
        self.from_zeros = first.is_blank
        if self.scheme.order == "solved" and not self.has_start:
            self.misfit = residual  # Where it started is of no account.

    def number_of(self, place: int) -> int:
        """Sweeps count from 1."""
        return place if self.has_start else place + 1

    @property
    def reach(self) -> tuple[float, bool, int]:
        """Orders fits by how much of the run they account for."""
        if not self.misfit:
            return np.inf, self.from_zeros, 0
        return self.length, self.from_zeros, -int(self.misfit.wrong.sum())

    def accounts_for(self, iterates: list[Iterate]) -> bool:
        """Whether all the steps fit, and that shows something."""
        if self.follow(iterates).misfit:
            return False
        if self.scheme.order != "some states":
            return len(iterates) > 1 or self.from_zeros or self.has_start
        # Almost any run fits if states may be skipped, so each step must change just one.
        changes = np.diff(np.array([iterate.values for iterate in iterates[:FURTHER]]), axis=0)
        return len(changes) > 1 and bool((np.count_nonzero(changes, axis=1) <= 1).all())


def ends_in_right_sweeps(task: Task, iterates: list[Iterate], rounding: float) -> bool:
    """For a run that no one scheme accounts for, as when each evaluation starts at random."""
    steps = list(pairwise(iterates[-LAST_STEPS - 1 :]))
    schemes = (each for each in schemes_for(task, every=True) if each.order in SWEEPING)
    fits = [Fit(task, task.backup, scheme, rounding) for scheme in schemes]
    if len(steps) == LAST_STEPS and all(any(f.residual(*s).is_small for f in fits) for s in steps):
        return True
    # A free order leaves so much room near the end that the whole run must fit.
    shuffled = Fit(task, task.backup, Scheme("any order", "current"), rounding)
    return bool(steps) and all(starmap(shuffled.of_a_held_policy, pairwise(iterates)))

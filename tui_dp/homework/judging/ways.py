"""The ways in which a right function may get from one step to the next."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from ...base.arrays import Floats, Mask
from ...checking.allowances import SINGLE_PRECISION
from .rules import Rule
from .task import Entry, Task, average_of, best_of

NOISE = 1e-12  # of the terms, and at least: what double precision or a linear solve can lose
ORDINARY_TERMS = 10  # Larger ones excuse no more, since they may cancel.
MOST_DECIMALS = 8

# "solved" values are their own backups. In "any order", each value that a backup reads is either
# the old one or the new one. "some states" is the same, but leaves the other states as they were.
# "aliased" is what `V = new_V` makes of a sync loop: it is in place from its second sweep on.
Order = Literal["sync", "in-place", "reversed", "aliased", "solved", "any order", "some states"]
# Whose actions are backed up: the best ones, or those of the policy that is to be evaluated, that
# came with this step, or that came with the step before.
Actions = Literal["best", "given", "current", "previous"]
SWEEPING: tuple[Order, ...] = ("sync", "in-place", "reversed", "aliased")
EXACT: tuple[Order, ...] = (*SWEEPING, "solved")
LOOSE: tuple[Order, ...] = ("any order", "some states")


class Way(NamedTuple):
    order: Order
    actions: Actions


def ways_for(task: Task, every: bool = False) -> list[Way]:
    """The likeliest first. With `every`, even those that the function's name speaks against."""
    kinds: list[Actions] = ["given"] if task.policy else ["best"]
    ways = [Way(order, kinds[0]) for order in EXACT + LOOSE]
    if (every or task.improves) and not task.policy:
        kinds = ["current", "previous"]
        orders: list[Order] = ["solved", "sync", "in-place", "reversed"]
        ways += [Way(order, actions) for order in orders for actions in kinds]
    return ways


def rounding_of(numbers: Floats) -> float:
    """The last decimal place that the numbers use, or 0 if they do not seem to be rounded.

    Exact values can be whole numbers or tenths too, so fewer than two places count as two.
    """
    finite = numbers[np.isfinite(numbers)]
    for places in range(2, MOST_DECIMALS + 1):
        if np.allclose(finite, finite.round(places), rtol=1e-14, atol=0):
            return float(10.0**-places)
    return 0.0


@dataclass(frozen=True, eq=False)
class Trial:
    """One step of a function, held against a rule. Its tables have a row for each state, with one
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
    def fits(self) -> bool:
        return not self.wrong.any()


def trial_of(
    task: Task, rule: Rule, way: Way, before: Entry, after: Entry, slack: Floats | float
) -> Trial:
    """What the rule makes of the function's own numbers. Each state may be off by `slack`."""
    assert before.values is not None and after.values is not None
    weights = {"given": task.weights, "current": after.weights, "previous": before.weights}.get(
        way.actions
    )
    by_action = after.only_q and after.q is not None
    got = after.q if after.q is not None and by_action else after.values[:, None]
    compared = task.judged[:, None] & (task.available if by_action else True)

    def backed_up(read: Floats) -> tuple[Floats, Floats]:
        q = rule.q_table(read)
        if rule.width != task.available.shape[1] and (by_action or way.actions != "best"):
            return q, np.full(got.shape, np.nan)  # The mistake is one of choosing the best action.
        if by_action:
            return q, np.full(got.shape, np.nan) if rule.store else q
        return q, _stored(rule, way, q, weights, before, after)[:, None]

    with np.errstate(all="ignore"):
        if way.order in LOOSE:
            read = np.minimum(before.values, after.values)[rule.backup.next]
            highest = backed_up(np.maximum(before.values, after.values)[rule.backup.next])[1]
            q, lowest = backed_up(read)
            expected = np.clip(got, lowest, highest)
        else:
            read = _values_read(task, rule, way.order, before, after)
            q, expected = backed_up(read)
        gaps = np.nan_to_num(np.where(compared, np.abs(got - expected), 0), nan=np.inf)
        if way.order == "some states":
            old = before.q if by_action and before.q is not None else before.values[:, None]
            gaps[got == old] = 0
        terms = rule.sizes(read)
        if terms.shape != got.shape or not by_action:  # Only the action that gave the value counts.
            nearest = np.nan_to_num(np.abs(q - expected[:, :1]), nan=np.inf).argmin(axis=1)
            terms = np.take_along_axis(terms, nearest[:, None], axis=1)
        size = np.nan_to_num(np.abs(expected), posinf=0) + np.minimum(terms, ORDINARY_TERMS)
        allowed = np.reshape(slack, (-1, 1)) + SINGLE_PRECISION * size + NOISE * (terms + 1)
    return Trial(got, expected, gaps, allowed, read, q, weights)


def _stored(
    rule: Rule, way: Way, q: Floats, weights: Floats | None, before: Entry, after: Entry
) -> Floats:
    assert before.values is not None and after.values is not None
    if way.actions == "best":
        new = best_of(q)
    elif weights is not None:
        new = average_of(q, weights)
    else:  # The policy is not told, so it is the action or the even mix that comes nearest.
        known = q > -np.inf
        options = np.column_stack([q, average_of(q, known / known.sum(axis=1, keepdims=True))])
        nearest = np.nan_to_num(np.abs(options - after.values[:, None]), nan=np.inf).argmin(axis=1)
        new = options[np.arange(len(q)), nearest]
    # Solved values do not tell what they were before, so no rule that reads that can fit them.
    old = np.full(len(q), np.nan) if way.order == "solved" else before.values
    return rule.store(q, new, old) if rule.store else new


def _values_read(task: Task, rule: Rule, order: Order, before: Entry, after: Entry) -> Floats:
    """For each outcome. Both steps are known, so even a sweep in place needs no loop."""
    assert before.values is not None and after.values is not None
    b = rule.backup
    if order == "aliased":
        order = "in-place" if before.values.any() else "sync"
    if order in ("sync", "solved"):
        return (before.values if order == "sync" else after.values)[b.next]
    fresh = b.next < b.state if order == "in-place" else b.next > b.state
    read = np.where(fresh, after.values[b.next], before.values[b.next])
    if after.only_q and after.q is not None and before.q is not None:
        # In a Q-table, a state that leads to itself sees the new entries of its earlier actions.
        for action in range(1, after.q.shape[1]):
            mixed = np.hstack([after.q[:, :action], before.q[:, action:]])
            own = best_of(mixed) if task.weights is None else average_of(mixed, task.weights)
            loops = (b.next == b.state) & (b.action == action)
            read[loops] = own[b.state[loops]]
    return read

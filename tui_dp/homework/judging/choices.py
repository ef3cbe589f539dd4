"""Mistakes in choosing actions: in improving a policy, or in reading one off the values."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...base.arrays import Floats
from ...checking.backup import values_of
from ...checking.causes import once_each
from ...checking.mistakes import WORST, Cause
from ...checking.verdict import apart, place_of
from .difference import Difference, name_of
from .ending import look_ahead, worse_actions
from .sweeps import Fit
from .task import Iterate, Task
from .trace import RunTrace

NEVER_IMPROVED = Cause("never improved", "the policy is never improved: it stays as it began")
FIRST_ACTION = Cause(
    "never improved",
    "every state has its first action: the policy is never improved, or never stored",
)
NO_REWARD = Cause("no reward", "only the next state's value counts, and not the {reward}")
MOST_CAUSES = 2  # A policy that more mistakes would give tells nothing about which was made.
LEAST_WRONG = 2  # states. One wrong action can match a mistake by chance.


def wrong_improvement(trace: RunTrace, fit: Fit) -> Difference | None:
    """The first new policy that is greedy neither in its own step's values nor in those before."""
    task, iterates = trace.task, trace.iterates
    slack = 2 * (trace.rounding + task.threshold)
    # A step holds either the policy that was evaluated, or the one that comes of that.
    lag = int(fit.scheme.actions == "current")
    for place, iterate in enumerate(iterates):
        before = iterates[max(place - 1, 0)]
        is_old = place > 0 and Iterate(weights=iterate.weights).same_as(before)
        if iterate.weights is None or is_old or (place == 0 and (lag or iterate.is_blank)):
            continue
        assert before.values is not None and iterate.values is not None
        tables = [look_ahead(task, values) for values in (before.values, iterate.values)]
        if all(worse_actions(task, iterate.weights, q, slack).any() for q in tables):
            values = before.values if lag else iterate.values
            number = max(fit.number_of(place - lag), 1) if trace.yields else None
            when = f"After step {number:,}" if number else "At the end"
            found = _wrong_action(task, iterate.weights, values, slack, number, when)
            causes = _choosing_mistakes(task, iterate.weights, values, [])
            return found and replace(found, causes=causes, report=iterate.position)
    return None


def wrong_final_policy(trace: RunTrace, values: Floats, slack: float) -> Difference | None:
    """The first state in which the last policy is not greedy in these values."""
    task, weights = trace.task, trace.last.weights
    if weights is None:
        return None
    sweep = len(trace.policies) or None
    when = f"After step {sweep:,}, its last" if sweep else "At the end"
    found = _wrong_action(task, weights, values, slack + 2 * trace.rounding, sweep, when)
    # A mistake may lie in values that were never seen, and a policy alone says too little of it.
    is_seen = found and trace.last.values is not None
    is_clear = is_seen and not _may_be_stale(trace, weights, values)
    causes = _choosing_mistakes(task, weights, values, trace.policies) if is_clear else ()
    return found and replace(found, causes=causes, report=trace.last.position)


def _may_be_stale(trace: RunTrace, weights: Floats, values: Floats) -> bool:
    """Whether the policy may have been rightly chosen by earlier values, and then evaluated."""
    task = trace.task
    own = values_of(look_ahead(task, values), weights)
    if (np.abs(own - values) > task.threshold)[task.judged].any():
        return False
    earlier = (np.asarray(each.values) for each in (task.zeros, *trace.iterates))
    return any(not worse_actions(task, weights, look_ahead(task, v), 0).any() for v in earlier)


def _wrong_action(
    task: Task, weights: Floats, values: Floats, slack: float, sweep: int | None, when: str
) -> Difference | None:
    """The first state whose action is not a best one by these values."""
    q = look_ahead(task, values)
    wrong = np.flatnonzero(worse_actions(task, weights, q, slack))
    if not len(wrong):
        return None
    state = int(wrong[0])
    best = int(q[state].argmax())
    chosen, got = None, np.nan
    if weights[state].any():
        chosen = int(np.where(weights[state] > 0, q[state], np.inf).argmin())
        got = task.for_function(q[state, chosen])
    expected = task.for_function(q[state, best])
    theirs, ours = apart(got, expected)
    takes = "no action" if chosen is None else f"action {name_of(task, chosen)}, worth {theirs}"
    verb = "sometimes takes" if np.count_nonzero(weights[state]) > 1 else "takes"
    return Difference(
        kind="action",
        sweep=sweep,
        state=state,
        got=got,
        expected=expected,
        place=f"{when}, {place_of(task.env, state)}",
        finding=f"your policy {verb} {takes}, and action {name_of(task, best)} is worth {ours}.",
        sum=task.backup.written(
            state, np.eye(q.shape[1])[best], values[task.backup.next], task.for_function
        ),
        action=chosen,
    )


def _choosing_mistakes(
    task: Task, weights: Floats, values: Floats, earlier: list[Floats]
) -> tuple[Cause, ...]:
    """The mistakes that turn these values into this policy, after the `earlier` ones."""
    deciding = task.deciding
    if deciding.sum() < LEAST_WRONG:
        return ()
    policies = [each[deciding] for each in earlier]
    idle: tuple[Cause, ...] = ()
    if len(policies) > 1 and all(np.array_equal(each, weights[deciding]) for each in policies):
        idle = (NEVER_IMPROVED,)
    elif (weights[np.arange(len(weights)), task.available.argmax(axis=1)] == 1)[deciding].all():
        idle = (FIRST_ACTION,)
    if worse_actions(task, weights, look_ahead(task, values), 0).sum() < LEAST_WRONG:
        return idle
    found = []
    for cause, q in _mistaken_tables(task, values):
        # Any policy is greedy where all actions tie, so the ties must be broken as argmax does.
        firsts = np.isclose(q, q.max(axis=1, keepdims=True), rtol=1e-12, atol=0).argmax(axis=1)
        taken = weights[np.arange(len(q)), q.argmax(axis=1)] + weights[np.arange(len(q)), firsts]
        if taken[deciding].all() and not worse_actions(task, weights, q, 0).any():
            found.append(cause._replace(words=f"in choosing the actions, {cause.words}"))
    found = once_each(found)
    return (*idle, *found) if len(found) <= MOST_CAUSES else idle


def _mistaken_tables(task: Task, values: Floats) -> Iterator[tuple[Cause, Floats]]:
    right = look_ahead(task, values)
    rewards = np.where(task.available, look_ahead(task, np.zeros_like(values)), 0)
    yield WORST.worded(task.in_costs), np.where(task.available, -right, -np.inf)
    yield NO_REWARD.worded(task.in_costs), right - rewards
    for cause, backup in task.mistakes:
        if not backup.store and backup.width == right.shape[1]:
            yield cause, look_ahead(task, values, backup)

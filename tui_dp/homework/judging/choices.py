"""Mistakes in choosing actions: in improving a policy, or in reading one off the values."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ...base.arrays import Floats
from ...checking.hypotheses import Cause
from ...checking.verdict import apart, place_of
from .difference import Difference, arithmetic, name_of
from .ending import look_ahead, worse_actions
from .rules import mistaken_rules
from .task import Entry, Task

NEVER_IMPROVED = Cause("never improved", "the policy is never improved: it stays as it began")
FIRST_ACTION = Cause(
    "never improved",
    "every state has its first action: the policy is never improved, or never stored",
)
MOST_CAUSES = 2  # A policy that more mistakes would give tells nothing about which was made.
LEAST_WRONG = 2  # states. One wrong action can match a mistake by chance.


def wrong_action(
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
    return Difference(
        kind="action",
        sweep=sweep,
        state=state,
        got=got,
        expected=expected,
        place=f"{when}, {place_of(task.env, state)}",
        finding=f"your policy takes {takes}, and action {name_of(task, best)} is worth {ours}.",
        sum=arithmetic(task, state, np.eye(q.shape[1])[best], values[task.backup.next]),
        action=chosen,
    )


def choosing_mistakes(
    task: Task, weights: Floats, values: Floats, earlier: list[Entry]
) -> tuple[Cause, ...]:
    """The mistakes that turn these values into this policy. `earlier` are the steps up to it."""
    deciding = task.deciding
    if deciding.sum() < LEAST_WRONG:
        return ()
    policies = [entry.weights[deciding] for entry in earlier if entry.weights is not None]
    idle: tuple[Cause, ...] = ()
    if len(policies) > 1 and all(np.array_equal(each, weights[deciding]) for each in policies):
        idle = (NEVER_IMPROVED,)
    elif (weights[np.arange(len(weights)), task.available.argmax(axis=1)] == 1)[deciding].all():
        idle = (FIRST_ACTION,)
    if worse_actions(task, weights, look_ahead(task, values), 0).sum() < LEAST_WRONG:
        return idle
    found: dict[str, Cause] = {}
    for cause, q in _mistaken_tables(task, values):
        # Any policy is greedy where all actions tie, so the ties must be broken as argmax does.
        firsts = np.isclose(q, q.max(axis=1, keepdims=True), rtol=1e-12, atol=0).argmax(axis=1)
        taken = weights[np.arange(len(q)), q.argmax(axis=1)] + weights[np.arange(len(q)), firsts]
        if taken[deciding].all() and not worse_actions(task, weights, q, 0).any():
            words = f"in choosing the actions, {cause.words}"
            found.setdefault(cause.kind, cause._replace(words=words))
    return (*idle, *found.values()) if len(found) <= MOST_CAUSES else idle


def _mistaken_tables(task: Task, values: Floats) -> Iterator[tuple[Cause, Floats]]:
    right = look_ahead(task, values)
    yield (
        Cause("worst action", "the worst is taken: {argmin} in place of {argmax}").worded(
            task.in_costs
        ),
        np.where(task.available, -right, -np.inf),
    )
    yield (
        Cause("no reward", "only the next state's value counts, and not the {reward}").worded(
            task.in_costs
        ),
        right - np.where(task.available, look_ahead(task, np.zeros_like(values)), 0),
    )
    for rule in mistaken_rules(task):
        if rule.cause and not rule.store and rule.width == right.shape[1]:
            yield rule.cause, look_ahead(task, values, rule)

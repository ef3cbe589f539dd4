"""Measuring what a function ends with against the true answer."""

from __future__ import annotations

import numpy as np

from ...base.arrays import Floats, Mask
from ...base.errors import InputError
from ...checking.allowances import SINGLE_PRECISION
from ...checking.backup import Operator, values_of
from ...checking.verdict import can_end
from ...model.policy import Policy
from .task import Task


def errors_of(task: Task, values: Floats) -> Floats:
    """For each state, by the convention for terminal states that suits the values best."""
    with np.errstate(invalid="ignore"):
        each = [
            np.where(task.judged, np.abs(values - r.values), 0) for r in task.reference.variants
        ]
    return min((np.where(np.isnan(errors), np.inf, errors) for errors in each), key=np.max)


def are_exact(task: Task, values: Floats) -> bool:
    return bool((errors_of(task, values) <= task.precision).all())


def look_ahead(task: Task, values: Floats, backup: Operator | None = None) -> Floats:
    backup = backup or task.backup
    with np.errstate(all="ignore"):
        return backup.q_table(values[backup.next])


def worse_actions(task: Task, weights: Floats, q: Floats, slack: float) -> Mask:
    """Marks the states where the policy takes no action, or one that falls short by these Q."""
    best = values_of(q)[:, None]
    with np.errstate(invalid="ignore"):
        short = (weights > 0) & ~(q >= best - slack - SINGLE_PRECISION * np.abs(best) - 1e-12)
    return np.asarray(task.deciding & (short.any(axis=1) | ~weights.any(axis=1)))


def policy_of(task: Task, weights: Floats) -> Policy:
    """With a best action wherever the weights give none, or the action is not judged."""
    mdp = task.env.mdp
    counts = (task.deciding & weights.any(axis=1))[mdp.owner]
    best = task.reference.answer.best | ~mdp.states_with(task.reference.answer.best)[mdp.owner]
    return Policy.weighing(mdp, np.where(counts, weights[mdp.owner, mdp.action], best))


def losses_of(task: Task, weights: Floats) -> Floats:
    """How much less than the best the policy earns from each state. No action loses all."""
    try:
        earned = task.reference.earned(policy_of(task, weights))
    except InputError:
        earned = np.full(len(weights), -np.inf)
    earned = np.where(task.deciding & ~weights.any(axis=1), -np.inf, earned)
    return np.where(task.judged, np.where(task.judged, task.truth, 0) - earned, 0)


def goes_in_circles(task: Task, weights: Floats) -> bool:
    """Whether, undiscounted, each action is among the best and yet together they never end."""
    is_greedy = not worse_actions(task, weights, look_ahead(task, task.truth), 0).any()
    if task.gamma < 1 or not is_greedy:
        return False
    is_endless = ~can_end(task.env.mdp, policy_of(task, weights).choices)
    return bool((is_endless & (losses_of(task, weights) > task.slack)).any())

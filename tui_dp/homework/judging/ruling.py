"""Whether a function is right. It goes only by what the function was seen to do.

A function is right if it ends within the tolerance. A rougher end passes if its values are where
right sweeps stop, only the stop is shown to make them rough, and any policy with them is optimal.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Literal

import numpy as np

from ...base.arrays import Floats
from ...checking.allowances import COARSEST, sizes_of
from ..running.watch import is_rounding_of
from . import ending
from .blame import known_mistakes
from .reproducing import leads_to_the_truth
from .stops import stopping_mistakes
from .sweeps import SWEEPING, Fit, bellman_residual, ends_in_right_sweeps, schemes_for
from .task import USUAL_THETA, Iterate, Task
from .trace import RunTrace

Fault = Literal["values", "Q-table", "policy"]
LOOSEST_THETA = 0.01  # that is ordinary, where a value is ten or more
LAST_PLACES = 3  # units of its last decimal place, that rounding in each sweep may add up to
SLIGHT = 0.002  # of the values ahead: a loss that no ordinary threshold can see


def fault_of(trace: RunTrace) -> Fault | None:
    """The part of its result that is wrong, or None if the function is right."""
    task, last = trace.task, trace.last
    is_good = last.weights is None or bool(task.policy) or _is_good(trace, last.weights)
    if trace.gave_only_a_policy and is_good:
        return None
    if last.values is not None:
        is_near = _are_within_tolerance(task, last.values)
        if not is_near and not _are_only_rough(trace, last.values):
            return "values"
        table = replace(last, only_q=True)
        if last.q is not None and not _is_settled(trace, table, _threshold(task)):
            return "Q-table"
    return None if is_good else "policy"


def _are_within_tolerance(task: Task, values: Floats) -> bool:
    allowed = task.slack if task.tolerance is None else task.tolerance
    return bool((ending.errors_of(task, values) <= allowed).all())


def _are_only_rough(trace: RunTrace, values: Floats) -> bool:
    """Whether the values miss the true ones by an ordinary stop or by rounding, and by no more."""
    task, last = trace.task, trace.last
    errors = ending.errors_of(task, values)
    # However small its steps have become, a run that is not halfway there has shown nothing.
    if task.tolerance is not None or not (errors <= task.reference.scales / 2 + task.slack).all():
        return False
    if _are_rounded(task, values) and not known_mistakes(trace):
        return True
    if not _is_settled(trace, last, _threshold(task)) or not leads_to_the_truth(task, values):
        return False
    sweeps = trace.inner or trace.iterates
    if len(sweeps) > 1 and is_rounding_of(values, np.asarray(sweeps[-2].values)):
        sweeps = sweeps[:-1]  # It rounds only its result.
    # Rounding in every sweep is a backup of its own, which no further sweep would mend.
    rounding = trace.rounding if errors.max() <= LAST_PLACES * trace.rounding else 0.0
    fits = [Fit(task, task.backup, scheme, rounding) for scheme in schemes_for(task, every=True)]
    fits.sort(key=lambda fit: fit.scheme.order not in SWEEPING)
    swept = (fit for fit in fits if fit.scheme.order != "solved")
    fit = next((fit for fit in swept if fit.accounts_for(sweeps)), None)
    if trace.is_cut:
        return False
    if not fit:
        return ends_in_right_sweeps(task, sweeps, rounding) and not known_mistakes(trace)
    if fit.scheme.order in SWEEPING:
        return not (task.theta and stopping_mistakes(task, sweeps, fit))
    return (fit.from_zeros or fit.has_start) and not known_mistakes(trace)


def _are_rounded(task: Task, values: Floats) -> bool:
    """Whether they are the true values, to enough decimal places to tell."""
    places = next((n for n in range(8) if np.array_equal(values, values.round(n))), None)
    if not places:  # Whole numbers come of an array of integers more often than of rounding.
        return False
    rounding = 0.5 * 10.0**-places
    is_fine = rounding <= COARSEST * sizes_of(task.truth, task.reference.scales)
    allowed = task.slack + np.where(is_fine, rounding, 0)
    return bool((ending.errors_of(task, values) <= allowed).all())


def _threshold(task: Task) -> Floats:
    """For each state, the change at which a run may stop: an ordinary one, or the run's own."""
    ordinary = np.clip(USUAL_THETA * np.abs(task.truth), USUAL_THETA, LOOSEST_THETA)
    return np.maximum(ordinary, max(task.theta or 0, 2 * (task.tolerance or 0)))


def _is_settled(trace: RunTrace, iterate: Iterate, threshold: Floats | float) -> bool:
    """Whether one more right sweep would change nothing by more than the threshold."""
    task = trace.task
    return bellman_residual(task, task.backup, iterate, threshold + trace.rounding).is_small


def _is_good(trace: RunTrace, weights: Floats) -> bool:
    """Whether the policy is optimal, or as good as the allowed error in the values can make it."""
    task, values = trace.task, trace.last.values
    losses = ending.losses_of(task, weights)
    if (losses <= task.precision + (task.tolerance or 0)).all():
        return True
    if values is None or not np.isfinite(losses).all() or ending.goes_in_circles(task, weights):
        return False
    # Where two actions are nearer than the allowed error, the values may pick either.
    is_greedy = not ending.worse_actions(task, weights, ending.look_ahead(task, values), 0).any()
    slight = np.minimum(USUAL_THETA, SLIGHT * task.reference.scales)
    is_slight = (losses <= np.maximum(slight, 2 * (task.tolerance or task.slack))).all()
    return is_greedy and bool(is_slight or task.allows_rough_policy)

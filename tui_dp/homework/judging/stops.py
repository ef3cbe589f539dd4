"""Mistakes of the stopping rule, in a run whose steps are right."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...base.arrays import Floats
from ...base.text import counted
from ...checking.mistakes import Cause
from ..running.trials import GAMMA, stopping_model
from .difference import Difference, at_the_end, first_wrong, in_backup
from .sweeps import Fit, Scheme, bellman_residual, residual_of
from .task import USUAL_THETA, Iterate, Task
from .trace import RunTrace

LAST_STATE = Cause(
    "last change", "the loop stops on the change of the last state, and not on the largest change"
)
NO_ABS = Cause(
    "no abs", "the change is measured without abs, so changes in one direction are missed"
)
SMALLEST = Cause("least change", "the loop stops on the smallest change, and not on the largest")
ALIASED = Cause(
    "aliased copy",
    "the loop ends at once, as when the old values and the new are one array (V_old = V makes no "
    "copy), or `return` is inside it",
)
LEFT_EARLY = Cause(
    "left early",
    "the loop ends while the policy still changes, as when `stable = True` is inside the loop over "
    "the states, or the old policy and the new are one array",
)
IMPROVABLE = (
    "It stopped too soon, at the values of a policy that can be improved. In one more sweep"
)


def stopping_mistakes(task: Task, iterates: list[Iterate], fit: Fit) -> list[Cause]:
    """Those that foretell the sweep at which the code stops, both here and on a second model.

    A count of sweeps is all that they foretell, and one count is easily matched by chance.
    """
    run = [iterate.values for iterate in iterates if iterate.values is not None]
    if not fit.has_start:
        if not fit.from_zeros:
            return []
        run.insert(0, np.zeros(len(run[0])))
    changes, theta = np.diff(run, axis=0), task.theta or USUAL_THETA
    # Many right loops leave before they keep the sweep that changed too little.
    next_sweep = bellman_residual(task, fit.backup, iterates[-1], 2 * theta + fit.rounding)
    if not len(changes) or np.abs(changes[-1]).max() <= theta or next_sweep.is_small:
        return []

    last = 0 if fit.scheme.order == "reversed" else -1
    here = _stopping_at_the_end(changes, last, theta)
    here |= _stopping_at_the_end(changes[:, task.judged], last, theta) & {LAST_STATE}
    aliased = Fit(task, fit.backup, fit.scheme._replace(order="aliased"), fit.rounding)
    is_at_once = len(changes) == 1 or (len(changes) == 2 and aliased.accounts_for(iterates))
    if not here and not is_at_once:
        return []
    # Without abs, only the changes in one direction are missed, so both are tried.
    for sign in (1, -1) if NO_ABS in here else (1,):
        if not (second := task.second_run(sign)):
            break
        there = np.diff(second, axis=0, prepend=0.0)
        there = there[there.any(axis=1)]  # It may give its start, and its result twice.
        if not len(there) or np.abs(there[-1]).max() <= theta:
            continue
        if is_at_once and _is_aliased(there, sign):
            return [ALIASED]
        # The same count on both models may be a limit of its own.
        if len(there) != len(changes) and (both := here & _stopping_at_the_end(there, last, theta)):
            return sorted(both)
    return []


def _is_aliased(changes: Floats, sign: int) -> bool:
    """Whether the second run is one sweep, or two of which only the later is in place."""
    if len(changes) != 2:
        return len(changes) == 1
    task = Task(stopping_model(sign), GAMMA)
    fit = Fit(task, task.backup, Scheme("aliased", "best"), 0.0)
    sweeps = [Iterate(values) for values in changes.cumsum(axis=0)]
    return fit.accounts_for(sweeps) and fit.from_zeros


def _stopping_at_the_end(changes: Floats, last: int, theta: float) -> set[Cause]:
    """The faulty tests that would stop these sweeps at the last one, and at none before."""

    def stops_there(measured: Floats) -> bool:
        # The function's threshold may be lower than theta, which is only the loosest that it holds.
        return bool(
            measured[-1] <= theta and (measured[:-1] > max(measured[-1], theta / 1000)).all()
        )

    stops = {
        LAST_STATE: stops_there(np.abs(changes[:, last])),
        NO_ABS: stops_there(changes.max(axis=1)) or stops_there((-changes).max(axis=1)),
        SMALLEST: stops_there(np.abs(changes).min(axis=1)),
    }
    return {cause for cause, stopped in stops.items() if stopped}


def missing_sweep(trace: RunTrace, fit: Fit) -> Difference | None:
    """The first backup of the sweep that was never made, or None if it would change nothing."""
    task, iterates = trace.task, trace.iterates
    residual = bellman_residual(task, task.backup, iterates[-1], trace.rounding)
    if residual.is_small:
        return None
    sweeps = fit.number_of(len(iterates) - 1)
    when = f"It stopped after {counted(sweeps, 'sweep')}, too soon. In sweep {sweeps + 1:,}"
    found = in_backup(task, residual, first_wrong(residual), sweeps + 1, when)
    causes = () if trace.is_inferred else tuple(stopping_mistakes(task, iterates, fit))
    return replace(found, kind="stop", causes=causes, report=trace.last.position)


def missing_round(trace: RunTrace, slack: float) -> Difference | None:
    """The stop, if the last values are within the slack of a policy's, and that can be improved."""
    task, last = trace.task, trace.last
    assert last.values is not None
    if task.policy or not task.improves:
        return None
    # With no policy before it, each value is held against the action that comes nearest.
    scheme, values = Scheme("solved", "previous"), Iterate(last.values)
    if not residual_of(task, task.backup, scheme, task.zeros, values, slack).is_small:
        return None
    # A change within its threshold is what any rough evaluation leaves.
    if bellman_residual(task, task.backup, last, task.threshold).is_small:
        return None
    # Many mistakes end with one value for all states, however many rounds they take.
    is_even = np.ptp(last.values[task.judged]) <= task.threshold
    shows_a_change = last.weights is not None and (trace.yields == 1 or not is_even)
    stop = last_stop(trace, IMPROVABLE)
    return (
        replace(stop, causes=(LEFT_EARLY,))
        if stop and (task.shares_policy or shows_a_change)
        else stop
    )


def last_stop(trace: RunTrace, when: str) -> Difference | None:
    """Where one more sweep would change the last values most."""
    found = at_the_end(trace.task, trace.last, trace.rounding, when)
    return found and replace(found, kind="stop", sweep=trace.yields + 1 if trace.yields else None)

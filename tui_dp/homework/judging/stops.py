"""Mistakes of the stopping rule, in a run whose backups are right."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...base.arrays import Floats
from ...base.text import counted
from ...checking.hypotheses import Cause
from .difference import Difference, first_wrong, in_backup
from .ending import residual_of
from .path import Path
from .task import USUAL_THETA, Entry, Task
from .ways import Order, Way, trial_of

LAST_STATE = Cause(
    "last change", "the loop stops on the change of the last state, and not on the largest change"
)
NO_ABS = Cause(
    "no abs", "the change is measured without abs, so changes in one direction are missed"
)
SMALLEST = Cause("least change", "the loop stops on the smallest change, and not on the largest")
ALIASED = Cause(
    "aliased copy",
    "the old values and the new are one array (V_old = V makes no copy), so no change is seen",
)


def stopping_mistakes(task: Task, entries: list[Entry], path: Path) -> list[Cause]:
    """Those that would stop the run at its last sweep, and at none before."""
    run = [entry.values for entry in entries if entry.values is not None]
    if not path.has_start:
        if not path.from_zeros:
            return []
        run.insert(0, np.zeros(len(run[0])))
    changes, theta = np.diff(run, axis=0), task.theta or USUAL_THETA
    # Many right loops leave before they keep the sweep that changed too little.
    next_sweep = residual_of(task, path.rule, entries[-1], 2 * theta + path.rounding)
    if not len(changes) or np.abs(changes[-1]).max() <= theta or next_sweep.fits:
        return []

    def stops_there(measured: Floats) -> bool:
        # The function's threshold may be lower than theta, which is only the loosest that it holds.
        return bool(
            measured[-1] <= theta and (measured[:-1] > max(measured[-1], theta / 1000)).all()
        )

    last = 0 if path.way.order == "reversed" else -1
    judged = changes[:, task.judged]
    stops = {
        ALIASED: _is_aliased(task, run, path),
        LAST_STATE: any(stops_there(np.abs(each[:, last])) for each in (changes, judged)),
        NO_ABS: stops_there(changes.max(axis=1)) or stops_there((-changes).max(axis=1)),
        SMALLEST: stops_there(np.abs(changes).min(axis=1)),
    }
    found = [cause for cause, stopped in stops.items() if stopped]
    if len(changes) == 2:
        found.sort(key=lambda cause: cause == ALIASED)  # Its sign is a stop after one sweep.
    # The smallest change is at most any other, so it says nothing beside them.
    return [cause for cause in found if cause != SMALLEST] or found


def _is_aliased(task: Task, run: list[Floats], path: Path) -> bool:
    """With one array for both, a sweep is in place and is the last. A sync one may come first."""
    in_place: Order = "reversed" if path.way.order == "reversed" else "in-place"
    orders: list[Order] = [in_place] if len(run) == 2 else ["sync", in_place]
    return len(run) <= 3 and all(
        trial_of(task, path.rule, Way(order, path.way.actions), Entry(old), Entry(new), 0.0).fits
        for order, (old, new) in zip(orders, pairwise(run), strict=True)
    )


def early_stop(task: Task, entries: list[Entry], path: Path) -> Difference | None:
    """The first backup of the sweep that was never made, or None if it would change nothing."""
    way = Way("sync", "given" if task.policy else "best")
    trial = trial_of(task, path.rule, way, entries[-1], entries[-1], path.rounding)
    if trial.fits:
        return None
    sweeps = path.number_of(len(entries) - 1)
    when = f"It stopped after {counted(sweeps, 'sweep')}, too soon. In sweep {sweeps + 1:,}"
    difference = in_backup(task, trial, first_wrong(trial), sweeps + 1, when)
    return replace(difference, kind="stop")

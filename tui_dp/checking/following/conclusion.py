"""Deciding whether a whole run is right, and if not, which difference comes first."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...base.arrays import Floats
from ...base.errors import InputError
from . import ending
from .blame import LEAST_GAIN, final_backup, final_mistakes, wrong_backup
from .choices import choosing_mistakes, wrong_action
from .difference import Difference
from .improving import (
    early_end,
    evaluating_path,
    in_final_policy,
    in_improving,
    in_policy_iteration,
)
from .path import Path, is_blank
from .record import Record
from .rules import Rule
from .stops import early_stop, stopping_mistakes
from .task import Entry
from .ways import ways_for
from .wording import RunVerdict, right_verdict, wrong_verdict

LEAST_STEPS = 8  # from which it can be told that a run has settled


def conclusion(record: Record) -> RunVerdict:
    """Raises InputError if the run gave nothing that can be judged."""
    task, last = record.task, record.last
    if last.values is None and (last.weights is None or task.policy):
        raise InputError("the function gave no values to check.")
    if not task.judged.any():
        raise InputError("this model has no state whose value can be checked.")
    if last.values is None:
        return _on_a_policy(record)
    if not record.yields:
        record = _as_if_it_yielded(record)
    path = record.whole_path()
    sweeps = path if path and path.way.order != "solved" else None
    threshold = ending.loosest_threshold(task) if sweeps else task.threshold
    is_near = ending.are_near(task, last, threshold, record.rounding)
    if is_near and task.tolerance is None and not ending.are_exact(task, last.values):
        is_near = _is_only_rough(record, sweeps)
    if not is_near:
        return wrong_verdict(record, _first_difference(record, path))
    if difference := _in_the_rest(record, last.values, threshold):
        return wrong_verdict(record, difference)
    return right_verdict(record, path)


def _is_only_rough(record: Record, sweeps: Path | None) -> bool:
    """Whether values that are near the true ones miss them by an early stop, and by no mistake."""
    task, entries, last = record.task, record.entries, record.last
    if sweeps:
        return not (task.theta and stopping_mistakes(task, entries, sweeps))
    slack = record.rounding + (task.theta or 0)
    residual = ending.residual_of(task, Rule(task.backup), last, slack)
    if residual.fits:
        return True
    if final_mistakes(task, last, record.rounding):
        return False
    if task.improves or len(entries) < LEAST_STEPS:
        return True
    # A run that has all but stood still for its last quarter would not have come any nearer.
    late = np.array([entry.values for entry in (entries[3 * len(entries) // 4], last)])
    return bool(LEAST_GAIN * np.ptp(late[:, task.judged], axis=0).max() > residual.gaps.max())


def _as_if_it_yielded(record: Record) -> Record:
    """Values that a textbook's sweep gives are taken to come from the sweeps up to it."""
    task, last = record.task, record.last
    if last.values is None or ending.are_exact(task, last.values):
        return record
    evaluating = evaluating_path(record)
    if evaluating and evaluating.is_whole and evaluating.way.order == "solved":
        return record  # They are a policy's values, which says more.
    if not (run := ending.as_textbook_run(task, last, record.rounding)):
        return record
    paths = [Path(task, Rule(task.backup), way, 0.0) for way in ways_for(task)]
    return replace(record, entries=run, paths=paths, yields=len(run))


def _first_difference(record: Record, whole: Path | None) -> Difference | None:
    task, entries, last = record.task, record.entries, record.last
    causes = final_mistakes(task, last, record.rounding)
    evaluating = evaluating_path(record)
    if evaluating and evaluating.is_whole and (found := in_policy_iteration(record, evaluating)):
        # In one set of values, a wrong backup can look like a right evaluation of a poor policy.
        rivals = causes if Entry(last.values).same_as(entries[0]) else ()
        is_in_the_code = found.kind == "stop" and task.shares_policy
        if is_in_the_code or {each.kind for each in rivals} <= {each.kind for each in found.causes}:
            return found
        return replace(found, causes=() if len(rivals) > 1 else (*found.causes, *rivals))
    # A wrong backup can end with a policy's values too, unless the code or the steps rule it out.
    is_plain = task.shares_policy or (whole and whole.way.actions in ("current", "previous"))
    ends_early = early_end(record) if is_plain or not causes else None
    if not record.yields:
        return ends_early or final_backup(task, last, record.rounding, causes)
    if len(entries) == 1 and is_blank(last):  # Then these zeros were a sweep, and no start.
        entries = [task.zeros, last]
        paths = [Path(task, Rule(task.backup), way, 0.0) for way in ways_for(task)]
        return ends_early or wrong_backup(task, entries, [path.follow(entries) for path in paths])
    backup = wrong_backup(task, entries, [path.follow(entries) for path in record.paths])
    action = evaluating and in_improving(record, evaluating)
    if action and not (backup and (backup.report <= action.report or backup.causes)):
        return action
    if backup:
        return backup
    is_sweeping = whole and whole.way.order != "solved" and whole.way.actions in ("best", "given")
    if whole and is_sweeping and (stop := early_stop(task, entries, whole)):
        causes = tuple(stopping_mistakes(task, entries, whole))
        return replace(stop, causes=causes, report=last.position)
    return ends_early or final_backup(task, last, record.rounding, causes)


def _in_the_rest(record: Record, values: Floats, threshold: float) -> Difference | None:
    """What is wrong with the Q-table or the policy that comes with right values."""
    task, last, rounding = record.task, record.last, record.rounding
    change = ending.residual_of(task, Rule(task.backup), Entry(values), 0.0).gaps.max()
    if last.q is not None and not last.only_q:
        table = replace(last, only_q=True)
        if not ending.residual_of(task, Rule(task.backup), table, threshold + rounding).fits:
            causes = final_mistakes(task, table, rounding)
            return final_backup(task, table, rounding, causes)
    if last.weights is None or task.policy:
        return None
    if not ending.worse_actions(task, last.weights, ending.look_ahead(task, task.truth), 0).any():
        return None
    # The actions may have been chosen during the last sweep, or changed only for a clear gain.
    return in_final_policy(record, values, 2 * max(change, task.theta or threshold))


def _on_a_policy(record: Record) -> RunVerdict:
    """For a function that gives no values, so that only the true ones can judge it."""
    task, weights = record.task, record.last.weights
    assert weights is not None
    slack = task.tolerance or 2 * task.threshold
    difference = wrong_action(task, weights, task.truth, slack, None, "At the end")
    if not difference or (task.tolerance is None and ending.is_greedy_on_the_way(task, weights)):
        return right_verdict(record, None)
    causes = choosing_mistakes(task, weights, task.truth, record.reports[: record.yields])
    return wrong_verdict(record, replace(difference, causes=causes, report=record.last.position))

"""From the judge's ruling on a whole run to the difference that comes first."""

from __future__ import annotations

from dataclasses import replace

from ...base.errors import InputError
from ...checking.hypotheses import Cause
from . import ending
from .blame import final_backup, final_mistakes, known_mistakes, wrong_backup
from .choices import choosing_mistakes, wrong_action
from .difference import Difference
from .improving import (
    early_end,
    evaluating_path,
    in_final_policy,
    in_improving,
    in_policy_iteration,
    last_stop,
)
from .judge import fault_of
from .path import Path, is_blank
from .record import Record
from .reproducing import as_textbook_run
from .rules import Rule
from .stops import early_stop, stopping_mistakes
from .task import Entry
from .ways import ways_for
from .wording import RunVerdict, right_verdict, wrong_verdict

NOT_KEPT = Cause("not kept", "it finds the right values, but gives the zeros that it began with")
ROUGH = "It stopped too soon for its values to show the best actions. In one more sweep"


def conclusion(record: Record) -> RunVerdict:
    """Raises InputError if the run gave nothing that can be judged."""
    task, last = record.task, record.last
    if last.values is None and (last.weights is None or task.policy):
        raise InputError("the function gave no values to check.")
    if not task.judged.any():
        raise InputError("this model has no state whose value can be checked.")
    if not record.yields:
        record = _as_if_it_yielded(record)
    match fault_of(record):
        case None:
            return right_verdict(record)
        case "values":
            return wrong_verdict(record, _in_the_values(record))
        case "Q-table":
            table = replace(last, only_q=True)
            causes = final_mistakes(task, table, record.rounding)
            return wrong_verdict(record, final_backup(task, table, record.rounding, causes))
        case "policy":
            return wrong_verdict(record, _in_the_policy(record))


def _as_if_it_yielded(record: Record) -> Record:
    """Values that a textbook's sweep gives are taken to come from the sweeps up to it."""
    task, last = record.task, record.last
    if last.values is None or ending.are_exact(task, last.values):
        return record
    evaluating = evaluating_path(record)
    if evaluating and evaluating.is_whole and evaluating.way.order == "solved":
        return record  # They are a policy's values, which says more.
    if not (run := as_textbook_run(record)):
        return record
    paths = [Path(task, Rule(task.backup), way, 0.0) for way in ways_for(task)]
    return replace(record, entries=run, paths=paths, yields=len(run))


def _in_the_values(record: Record) -> Difference | None:
    task, computed = record.task, record.entries[-2:][0].values
    if computed is not None and len(record.entries) > 2 and ending.are_exact(task, computed):
        return final_backup(task, record.last, record.rounding, (NOT_KEPT,) * is_blank(record.last))
    found = _first_difference(record, record.whole_path())
    if found and found.kind == "backup" and not found.sweep and not found.causes:
        return replace(found, causes=known_mistakes(record))
    return found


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
    if not record.yields or (task.shares_policy and ends_early):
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


def _in_the_policy(record: Record) -> Difference | None:
    """A wrong choice of action, or else the stop that left the values too rough to choose by."""
    task, last = record.task, record.last
    assert last.weights is not None
    if last.values is None:
        found = wrong_action(task, last.weights, task.truth, 0.0, None, "At the end")
        causes = choosing_mistakes(task, last.weights, task.truth, record.reports[: record.yields])
        return found and replace(found, causes=causes, report=last.position)
    if ending.are_exact(task, last.values):
        return in_final_policy(record, last.values, 0.0)
    # The actions may have been chosen during the last sweep, or changed only for a clear gain.
    if found := in_final_policy(record, last.values, 2 * task.threshold):
        return found
    stop = last_stop(record, ROUGH)
    return replace(stop, causes=()) if stop else in_final_policy(record, last.values, 0.0)

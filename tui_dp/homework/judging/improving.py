"""Following the improvements of policy iteration."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...base.arrays import Floats
from ...checking.hypotheses import Cause
from . import ending
from .choices import choosing_mistakes, wrong_action
from .difference import Difference, in_backup
from .path import Path, is_blank
from .record import Record
from .rules import Rule
from .task import Entry
from .ways import Way, trial_of

LEFT_EARLY = Cause(
    "left early",
    "the loop ends while the policy still changes, as when the old and the new are one array",
)
TOO_SOON = "It stopped too soon, at the values of a policy that can be improved. In one more sweep"


def evaluating_path(record: Record) -> Path | None:
    """The way of evaluating policies that accounts for most of a run, if it tells a policy."""
    if record.last.weights is None or not record.entries:
        return None
    paths = [path for path in record.paths if path.way.actions in ("current", "previous")]
    if not record.yields or len(record.entries) == 1:
        paths = [path for path in paths if path.way.order == "solved"]
    return max(paths, key=lambda path: path.follow(record.entries).reach, default=None)


def in_policy_iteration(record: Record, path: Path) -> Difference | None:
    """What is wrong with a run whose every evaluation is right."""
    task, last = record.task, record.last
    assert last.values is not None
    if len(record.entries) == 1 and not path.trial(task.zeros, record.entries[0]).fits:
        return early_end(record)  # These are the starting values, unless they are a policy's.
    found = in_improving(record, path) or in_final_policy(record, last.values, 2 * task.threshold)
    if found or path.way.order != "solved":
        return found
    return _unfinished(record)  # Its last policy is an improvement that was never evaluated.


def early_end(record: Record) -> Difference | None:
    """The stop, if the last values are those of some policy, and any policy with them is greedy."""
    task, last = record.task, record.last
    assert last.values is not None
    if task.policy or not task.improves:
        return None
    slack = record.rounding + (task.theta or 0)
    # With no policy before it, each value is held against the action that comes nearest.
    way, values = Way("solved", "previous"), Entry(last.values)
    if not trial_of(task, Rule(task.backup), way, task.zeros, values, slack).fits:
        return None
    if last.weights is not None and in_final_policy(record, last.values, 2 * task.threshold):
        return None
    return _unfinished(record)


def _unfinished(record: Record) -> Difference | None:
    """The stop at a policy's values, if a better action changes one by more than the threshold."""
    task = record.task
    if ending.residual_of(task, Rule(task.backup), record.last, task.threshold).fits:
        return None
    return last_stop(record, TOO_SOON)


def last_stop(record: Record, when: str) -> Difference | None:
    """Where one more sweep would change the last values most."""
    task, last = record.task, record.last
    trial = ending.residual_of(task, Rule(task.backup), last, record.rounding)
    if trial.fits:
        return None
    state, column = np.unravel_index(trial.gaps.argmax(), trial.gaps.shape)
    sweep = record.yields + 1 if record.yields else None
    stop = in_backup(task, trial, (int(state), int(column)), sweep, when)
    # A change within its threshold is what any rough evaluation leaves.
    has_left = trial.gaps.max() > task.threshold and _shows_a_last_change(record)
    causes = (LEFT_EARLY,) if task.shares_policy or has_left else ()
    return replace(stop, kind="stop", causes=causes, report=last.position)


def _shows_a_last_change(record: Record) -> bool:
    """Whether the numbers alone show that the loop ended on a policy that it never evaluated."""
    assert record.last.values is not None
    # Many mistakes end with one value for all states, however many rounds they take.
    is_even = np.ptp(record.last.values[record.task.judged]) <= record.task.threshold
    return record.last.weights is not None and (record.yields == 1 or not is_even)


def in_improving(record: Record, path: Path) -> Difference | None:
    """The first new policy that is greedy neither in its own step's values nor in those before."""
    task, entries = record.task, record.entries
    slack = 2 * (record.rounding + task.threshold)
    # A step holds either the policy that was evaluated, or the one that comes of that.
    lag = int(path.way.actions == "current")
    for place, entry in enumerate(entries):
        before = entries[max(place - 1, 0)]
        is_old = place > 0 and Entry(weights=entry.weights).same_as(before)
        if entry.weights is None or is_old or (place == 0 and (lag or is_blank(entry))):
            continue
        assert before.values is not None and entry.values is not None
        tables = [ending.look_ahead(task, values) for values in (before.values, entry.values)]
        if all(ending.worse_actions(task, entry.weights, q, slack).any() for q in tables):
            values = before.values if lag else entry.values
            number = max(path.number_of(place - lag), 1) if record.yields else None
            when = f"After step {number:,}" if number else "At the end"
            found = wrong_action(task, entry.weights, values, slack, number, when)
            causes = choosing_mistakes(task, entry.weights, values, [])
            return found and replace(found, causes=causes, report=entry.position)
    return None


def in_final_policy(record: Record, values: Floats, slack: float) -> Difference | None:
    """The first state in which the last policy is not greedy in these values."""
    task, weights = record.task, record.last.weights
    assert weights is not None
    told = [each for each in record.reports[: record.yields] if each.weights is not None]
    sweep = len(told) or None
    when = f"After step {sweep:,}, its last" if sweep else "At the end"
    found = wrong_action(task, weights, values, slack + 2 * record.rounding, sweep, when)
    causes = choosing_mistakes(task, weights, values, told)
    return found and replace(found, causes=causes, report=record.last.position)

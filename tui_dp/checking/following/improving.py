"""Following the improvements of policy iteration."""

from __future__ import annotations

from dataclasses import replace

from ...base.arrays import Floats
from ..hypotheses import Cause
from . import ending
from .blame import final_backup
from .choices import choosing_mistakes, wrong_action
from .difference import Difference
from .path import Path, is_blank
from .record import Record
from .task import Entry

LEFT_EARLY = Cause(
    "left early",
    "the loop ends while the policy still changes, as when the old and the new are one array",
)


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
        return None  # These are the starting values, and nothing was evaluated.
    found = in_improving(record, path) or in_final_policy(record, last.values, 2 * task.threshold)
    if found or path.way.order != "solved":
        return found
    # Its last policy is an improvement that was never evaluated.
    if not (stop := final_backup(task, last, record.rounding, (LEFT_EARLY,))):
        return None
    return replace(stop, kind="stop", sweep=record.yields + 1 if record.yields else None)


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

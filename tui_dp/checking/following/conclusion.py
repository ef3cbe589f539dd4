"""The verdict on a whole run, and the words for it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ...base.arrays import Floats
from ...base.errors import InputError
from ...base.text import at_most, counted
from ...model.policy import Policy
from ..verdict import Verdict, cause_lines, earnings, place_of
from . import ending
from .blame import LEAST_GAIN, final_backup, final_mistakes, way_in_words, wrong_backup
from .choices import choosing_mistakes, wrong_action
from .difference import Difference
from .path import Path
from .rules import Rule
from .stops import early_stop, stopping_mistakes
from .task import Entry, Task
from .ways import EXACT, Way, ways_for

LEAST_STEPS = 8  # from which it can be told that a run has settled


@dataclass(frozen=True)
class RunVerdict(Verdict):
    difference: Difference | None = None  # None if the function is right


@dataclass(frozen=True, eq=False)
class Record:
    """A run that is over."""

    task: Task
    last: Entry
    reports: list[Entry]
    entries: list[Entry]  # the reports that have values
    paths: list[Path]  # of the right rule
    rounding: float
    yields: int
    is_cut: bool = False  # The run was too long for all its steps to be kept.

    def whole_path(self) -> Path | None:
        """The likeliest way that accounts for every step."""
        paths = sorted(self.paths, key=lambda path: path.way.order not in EXACT)
        sweeping = (path for path in paths if path.way.order != "some states")
        whole = (path for path in sweeping if path.follow(self.entries).is_whole)
        if not self.yields or self.is_cut:
            return None
        return next((p for p in whole if p.from_zeros or len(self.entries) > 1), None)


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
        return _wrong(record, _first_difference(record, path))
    if difference := _in_the_rest(record, last.values, threshold):
        return _wrong(record, difference)
    return _right(record, path)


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
    if not (run := ending.as_textbook_run(task, last, record.rounding)):
        return record
    paths = [Path(task, Rule(task.backup), way, 0.0) for way in ways_for(task)]
    return replace(record, entries=run, paths=paths, yields=len(run))


def _first_difference(record: Record, whole: Path | None) -> Difference | None:
    task, entries, last = record.task, record.entries, record.last
    final = len(record.reports) - 1
    if record.yields:
        paths = [path.follow(entries) for path in record.paths]
        backup = wrong_backup(task, entries, paths)
        action = _in_improving(record) if task.improves and not task.policy else None
        if action and not (backup and (backup.report <= action.report or backup.causes)):
            return action
        if backup:
            return backup
        is_sweeping = (
            whole and whole.way.order != "solved" and whole.way.actions in ("best", "given")
        )
        if whole and is_sweeping and (stop := early_stop(task, entries, whole)):
            return replace(
                stop, causes=tuple(stopping_mistakes(task, entries, whole)), report=final
            )
    causes = final_mistakes(task, last, record.rounding)
    if last.weights is not None and last.values is not None and not task.policy and not causes:
        # If the values are those of its policy, the fault is that the policy can be improved.
        own = Path(task, Rule(task.backup), Way("solved", "current"), record.rounding)
        if own.trial(last, last).fits and (action := _in_final_policy(record, last.values, 0.0)):
            return action
    return final_backup(task, last, record.rounding, causes, final)


def _in_improving(record: Record) -> Difference | None:
    """The first new policy that is greedy neither in its own step's values nor in those before."""
    task, entries = record.task, record.entries
    slack = 2 * (record.rounding + task.threshold)
    for place, (before, after) in enumerate(pairwise(entries), 1):
        if after.weights is None or before.values is None or after.values is None:
            continue
        if before.weights is not None and np.array_equal(before.weights, after.weights):
            continue
        tables = [ending.look_ahead(task, each) for each in (before.values, after.values)]
        if all(ending.worse_actions(task, after.weights, q, slack).any() for q in tables):
            # A step holds either the policy that was evaluated, or the one that comes of that.
            own = Path(task, Rule(task.backup), Way("solved", "current"), record.rounding)
            values, number = before.values, place
            if not own.trial(after, after).fits:
                values, number = after.values, place + 1
                if (
                    before.weights is not None
                    and ending.worse_actions(task, before.weights, tables[0], slack).any()
                    and place == 1
                    and before.values.any()
                ):
                    after, values, number, place = before, before.values, 1, 0
            assert after.weights is not None
            found = wrong_action(task, after.weights, values, slack, number, f"Round {number:,}")
            causes = choosing_mistakes(task, after.weights, values, [])
            return found and replace(found, causes=causes, report=place)
    return None


def _in_final_policy(record: Record, values: Floats, slack: float) -> Difference | None:
    task, weights = record.task, record.last.weights
    assert weights is not None
    told = [each for each in record.reports[: record.yields] if each.weights is not None]
    sweep = len(record.entries) if told else None
    when = f"Round {sweep:,}, its last" if sweep else "At the end"
    found = wrong_action(task, weights, values, slack + 2 * record.rounding, sweep, when)
    causes = choosing_mistakes(task, weights, values, told)
    return found and replace(found, causes=causes, report=len(record.reports) - 1)


def _in_the_rest(record: Record, values: Floats, threshold: float) -> Difference | None:
    """What is wrong with the Q-table or the policy that comes with right values."""
    task, last, rounding = record.task, record.last, record.rounding
    change = ending.residual_of(task, Rule(task.backup), Entry(values), 0.0).gaps.max()
    if last.q is not None and not last.only_q:
        table = replace(last, only_q=True)
        if not ending.residual_of(task, Rule(task.backup), table, threshold + rounding).fits:
            causes = final_mistakes(task, table, rounding)
            return final_backup(task, table, rounding, causes, len(record.reports) - 1)
    if last.weights is None or task.policy:
        return None
    if not ending.worse_actions(task, last.weights, ending.look_ahead(task, task.truth), 0).any():
        return None
    # The actions may have been chosen during the last sweep, or changed only for a clear gain.
    return _in_final_policy(record, values, 2 * max(change, task.theta or threshold))


def _on_a_policy(record: Record) -> RunVerdict:
    """For a function that gives no values, so that only the true ones can judge it."""
    task, weights = record.task, record.last.weights
    assert weights is not None
    slack = task.tolerance or 2 * task.threshold
    difference = wrong_action(task, weights, task.truth, slack, None, "At the end")
    if not difference or (task.tolerance is None and ending.is_greedy_on_the_way(task, weights)):
        return _right(record, None)
    causes = choosing_mistakes(task, weights, task.truth, record.reports[: record.yields])
    return _wrong(record, replace(difference, causes=causes, report=len(record.reports) - 1))


def _policy_lines(record: Record) -> list[str]:
    """A policy that the textbook's own steps give can still fall short, which is worth knowing."""
    task, weights = record.task, record.last.weights
    if weights is None or task.policy:
        return []
    mdp = task.env.mdp
    chances = np.where(task.deciding[:, None], weights, task.available)[mdp.owner, mdp.action]
    try:
        earned = earnings(task.reference.problem, Policy.weighing(mdp, chances))
    except InputError:
        return []
    loss = float(np.max(task.truth[task.judged] - earned[task.judged]))
    if loss <= 1e-6 * ending.size_of(task):
        return ["Its policy is optimal."]
    why = "its values are rough"
    if not ending.worse_actions(task, weights, ending.look_ahead(task, task.truth), 0).any():
        why = "actions that tie for best go round in circles"
    return [f"Its policy earns up to {at_most(loss)} less than the best, because {why}."]


def _right(record: Record, path: Path | None) -> RunVerdict:
    task, values = record.task, record.last.values
    lines, error = ["Right: its policy is among the best."], 0.0
    if values is not None:
        error = float(ending.errors_of(task, values).max())
        wanted = "the policy's values" if task.policy else "the optimal values"
        lines = [f"Right: it ends within {at_most(error)} of {wanted}."]
        if error > 1e-3 * ending.size_of(task):
            lines.append("That is rough, but its stopping rule or its rounding explains it.")
        if path and (way := way_in_words(path.way)):
            count = counted(path.number_of(len(record.entries) - 1), "step")
            lines.append(f"It keeps to the textbook's {way}, for {count}.")
        elif record.yields > 1:
            lines.append("It takes another path than the textbook's sweeps, which is no fault.")
    nowhere = np.zeros(task.env.mdp.n_states, bool)
    return RunVerdict(True, lines + _policy_lines(record), nowhere, error)


def _wrong(record: Record, difference: Difference | None) -> RunVerdict:
    task, values = record.task, record.last.values
    errors = np.zeros(task.env.mdp.n_states) if values is None else ending.errors_of(task, values)
    worst = int(errors.argmax())
    wrong = errors > max(1e-3 * errors[worst], 1e-6 * ending.size_of(task))
    said = "Wrong: its policy is not the best."
    if values is not None and not (difference and difference.kind == "action" and not wrong.any()):
        said = (
            f"Wrong: it comes to {values[worst]:.6g} at {place_of(task.env, worst)}, "
            f"whose true value is {task.truth[worst]:.6g}."
        )
    if not difference:
        return RunVerdict(False, [said, *cause_lines([])], wrong, float(errors[worst]), worst)
    if not wrong.any():
        wrong[difference.state], worst = True, difference.state
        if difference.kind == "backup":
            said = "Wrong: its values are right, but its Q-table is not."
    causes = list(difference.causes)
    lines = [said, *difference.lines, *cause_lines(causes)]
    return RunVerdict(
        False, lines, wrong, float(errors[worst]), worst, causes=causes, difference=difference
    )

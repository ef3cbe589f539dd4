"""The verdict on a function, and the words for it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...base.errors import InputError
from ...base.text import at_most
from ...model.policy import Policy
from ...solvers.own.ending import falls_short
from ...solvers.own.program import SAY_WHICH
from ..verdict import Verdict, cause_lines, earnings, place_of
from . import ending
from .blame import way_in_words
from .difference import Difference
from .path import Path
from .record import Record
from .task import Task


@dataclass(frozen=True)
class RunVerdict(Verdict):
    difference: Difference | None = None  # None if the function is right

    @property
    def leaves_doubt(self) -> bool:
        """Whether the tiny models may tell more than this one model has."""
        return self.right or len(self.causes) != 1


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
    return [f"Its policy {falls_short(mdp, loss)} than the best, because {why}."]


def _table_lines(task: Task) -> list[str]:
    """On a model of costs, which of the two tables the function was given."""
    if not task.env.costs:
        return []
    if task.in_costs:
        return ["It was given the costs in place of rewards, and its values are read as costs."]
    return ["It is written for rewards, so it was given each cost as a negative reward."]


def right_verdict(record: Record, path: Path | None) -> RunVerdict:
    task, values = record.task, record.last.values
    lines, error = ["Right: its policy is among the best."], 0.0
    if values is not None:
        error = float(ending.errors_of(task, values).max())
        wanted = "the policy's values" if task.policy else "the optimal values"
        nearness = f"within {at_most(error)} of" if error else "with"
        lines = [f"Right: it ends {nearness} {wanted}."]
        if error > 1e-3 * ending.size_of(task):
            lines.append("That is rough, but its stopping rule or its rounding explains it.")
        if path and (way := way_in_words(path.way)):
            lines.append(f"From start to end, it keeps to the textbook's {way}.")
        elif record.yields > 1:
            lines.append("It takes another path than the textbook's sweeps, which is no fault.")
    nowhere = np.zeros(task.env.mdp.n_states, bool)
    return RunVerdict(True, lines + _policy_lines(record) + _table_lines(task), nowhere, error)


def wrong_verdict(record: Record, difference: Difference | None) -> RunVerdict:
    """Raises InputError if the function may only have been given the table that it did not want."""
    task, values = record.task, record.last.values
    if task.is_guessed and difference and any(c.kind == "worst action" for c in difference.causes):
        raise InputError(
            "this is a model of costs, and the function takes the worst actions of the table that "
            f"it was given, which held {'costs' if task.in_costs else 'rewards'}. {SAY_WHICH}"
        )
    errors = np.zeros(task.env.mdp.n_states) if values is None else ending.errors_of(task, values)
    worst = int(errors.argmax())
    wrong = np.isinf(errors) | (errors > max(1e-3 * errors[worst], 1e-6 * ending.size_of(task)))
    said = "Wrong: its policy is not the best."
    if values is not None and not (difference and difference.kind == "action" and not wrong.any()):
        got, true = task.for_function(values[worst]), task.for_function(task.truth[worst])
        said = (
            f"Wrong: it comes to {got:.6g} at {place_of(task.env, worst)}, "
            f"whose true value is {true:.6g}."
        )
    if not difference:
        lines = [said, *cause_lines([]), *_table_lines(task)]
        return RunVerdict(False, lines, wrong, float(errors[worst]), worst)
    if not wrong.any():
        wrong[difference.state], worst = True, difference.state
        if difference.kind == "backup":
            said = "Wrong: its values are right, but its Q-table is not."
    causes = list(difference.causes)
    lines = [said, *difference.lines, *cause_lines(causes), *_table_lines(task)]
    return RunVerdict(
        False, lines, wrong, float(errors[worst]), worst, causes=causes, difference=difference
    )

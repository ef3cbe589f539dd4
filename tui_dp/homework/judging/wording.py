"""The verdict on a function, and the words for it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ...base.errors import InputError
from ...base.text import at_most
from ...checking.mistakes import Cause
from ...checking.verdict import Verdict, apart, cause_lines, place_of
from ..running.ending import falls_short
from ..running.program import SAY_WHICH
from . import ending
from .difference import Difference
from .ruling import Fault
from .stops import IMPROVABLE
from .sweeps import bellman_residual
from .task import Task
from .trace import RunTrace

TINY_MODELS_TELL_MORE = (
    "One model can hide a mistake. The tiny models tell more: check the function with no "
    "environment."
)
NO_POLICY = (
    "A policy is optional, and only its values were checked. To have one checked too, return an "
    "action's number for each state."
)
TOO_SOON = "Let it run further. To accept a rougher end, give --theta or --tolerance."
NOT_IMPROVED = "Look at how it improves the policy, and at its test for a stable one."
UNSEEN = "It may have stopped too soon, or its backup may be slightly off."


@dataclass(frozen=True)
class RunVerdict(Verdict):
    difference: Difference | None = None  # None if the function is right
    lacks_a_policy: bool = False  # It is right, but a policy was not among what it gave.

    @property
    def leaves_doubt(self) -> bool:
        """Whether the tiny models may tell more than this one model has."""
        return self.right or len(self.causes) != 1

    def blaming(self, causes: list[Cause]) -> RunVerdict:
        """The same verdict, with these causes in place of its own."""
        told = cause_lines(self.causes)
        if told[0] not in self.lines:  # Only its stop is at fault.
            return self
        start = self.lines.index(told[0])
        lines = [*self.lines[:start], *cause_lines(causes), *self.lines[start + len(told) :]]
        difference = self.difference and replace(self.difference, causes=tuple(causes))
        return replace(self, lines=lines, causes=causes, difference=difference)


def _policy_lines(trace: RunTrace, is_right: bool = False) -> list[str]:
    """What the policy is worth, if the function gave one."""
    task, weights = trace.task, trace.last.weights
    if weights is None or task.policy:
        return []
    losses = ending.losses_of(task, weights)
    if (losses <= task.precision).all():
        return [f"Its policy is optimal{'' if is_right else ' on this model, all the same'}."]
    if not np.isfinite(losses).all():
        return ["From some states its policy never reaches an end."]
    circles = ending.goes_in_circles(task, weights)
    why = ", because actions that tie for best go round in circles" if circles else ""
    return [f"Its policy {falls_short(task.env.mdp, float(losses.max()))} than the best{why}."]


def _only_the_stop(trace: RunTrace, difference: Difference) -> str:
    """What to say in place of a cause, if every sweep was right; or else nothing."""
    fit = trace.whole_fit()
    if difference.kind != "stop" or difference.causes or not fit:
        return ""
    task = trace.task
    if task.theta and bellman_residual(task, task.backup, trace.last, task.theta).is_small:
        reason = f"a threshold of {task.theta:g} is too loose for this model"
    elif fit.scheme.improves:  # It may be a round that is missing.
        return ""
    else:
        reason = "there are too few for this model"
    return f"Its sweeps are right, but {reason} at gamma {task.gamma:g}."


def _stopping_lines(trace: RunTrace, difference: Difference) -> list[str]:
    """What it costs to have stopped too soon, if that may be all that is wrong."""
    if difference.causes or difference.kind == "action":
        return _policy_lines(trace) if difference.kind == "stop" else []
    if difference.place.startswith(IMPROVABLE) and not _only_the_stop(trace, difference):
        return [*_policy_lines(trace), NOT_IMPROVED]  # It ended by itself, and at no threshold.
    is_settled = abs(difference.got - difference.expected) <= trace.task.threshold
    # A function that has a theta of its own is known to have stopped there.
    unseen = [UNSEEN] if is_settled and not (difference.sweep or trace.task.theta) else []
    return [*unseen, *_policy_lines(trace), TOO_SOON] if unseen or difference.kind == "stop" else []


def _table_lines(task: Task) -> list[str]:
    """On a model of costs, which of the two tables the function was given."""
    if not task.env.costs:
        return []
    if task.in_costs:
        return ["It was given the costs in place of rewards, and its values are read as costs."]
    return ["It was given each cost as a negative reward."]


def right_verdict(trace: RunTrace) -> RunVerdict:
    task, values = trace.task, trace.last.values
    lines, error = ["Right: it gave only a policy, so no values were checked."], 0.0
    if values is not None and not trace.gave_only_a_policy:
        errors, fit = ending.errors_of(task, values), trace.whole_fit()
        error = float(errors.max())
        wanted = "the policy's values" if task.policy else "the optimal values"
        nearness = f"within {at_most(error)} of" if error else "with"
        lines = [f"Right: it ends {nearness} {wanted}."]
        if (errors > 1e-3 * task.reference.scales + task.slack).any():
            lines.append("That is rough, but its stopping rule or its rounding explains it.")
        if fit and fit.scheme.words:
            lines.append(f"From start to end, it keeps to the textbook's {fit.scheme.words}.")
        elif trace.yields > 1:
            lines.append("It takes another path than the textbook's sweeps, which is no fault.")
    lacks_a_policy = trace.last.weights is None and not task.policy
    unchecked = trace.unchecked if lacks_a_policy else ""
    lines += [unchecked or NO_POLICY] if lacks_a_policy else _policy_lines(trace, is_right=True)
    lines += _table_lines(task)
    nowhere = np.zeros(task.env.mdp.n_states, bool)
    return RunVerdict(
        True, lines, nowhere, error, lacks_a_policy=lacks_a_policy, unchecked=unchecked
    )


def wrong_verdict(trace: RunTrace, difference: Difference | None, part: Fault) -> RunVerdict:
    """Raises InputError if the function may only have been given the table that it did not want."""
    task, values = trace.task, trace.last.values
    if task.is_guessed and difference and any(c.kind == "worst action" for c in difference.causes):
        raise InputError(
            "this is a model of costs, and the function takes the worst actions of the table that "
            f"it was given, which held {'costs' if task.in_costs else 'rewards'}. {SAY_WHICH}"
        )
    errors = np.zeros(task.env.mdp.n_states) if values is None else ending.errors_of(task, values)
    if part == "values" and trace.gave_only_a_policy:
        part = "policy"  # It was free to leave its values rough.
    wrong = (errors > task.precision) & (part == "values")
    worst = int(np.where(wrong, errors, 0).argmax())
    if values is not None and wrong.any():
        got, true = task.for_function(values[worst]), task.for_function(task.truth[worst])
        theirs, ours = apart(got, true)
        said = f"it comes to {theirs} at {place_of(task.env, worst)}, whose true value is {ours}."
    elif part == "Q-table":
        said = "its values are right, but its Q-table is not."
    elif values is None or trace.gave_only_a_policy or (difference and difference.kind == "stop"):
        said = "its policy is not the best."
    else:
        said = "its values are right, but its policy is not the best."
    causes, fault = [], ""
    if difference:
        if not wrong.any():
            wrong[worst := difference.state] = True
        causes, fault = list(difference.causes), _only_the_stop(trace, difference)
        lines = [*difference.lines, *([fault] if fault else cause_lines(causes))]
        lines += _stopping_lines(trace, difference)
    else:
        weights = trace.last.weights
        is_explained = weights is not None and ending.goes_in_circles(task, weights)
        lines = _policy_lines(trace) + ([] if is_explained else cause_lines([]))
    lines, error = [f"Wrong: {said}", *lines, *_table_lines(task)], float(errors[worst])
    return RunVerdict(
        False, lines, wrong, error, worst, causes=causes, fault=fault, difference=difference
    )

"""The one judge of a function, for `solve`, `check` and the app."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...base.errors import InputError
from ...checking.causes import once_each
from ...checking.mistakes import Cause
from ..running.report import Report
from .blame import final_mistakes, final_suspects, known_mistakes, parting, wrong_backup
from .choices import FIRST_ACTION, wrong_final_policy, wrong_improvement
from .difference import Difference, at_the_end
from .ending import are_exact, errors_of
from .reproducing import as_if_watched
from .ruling import fault_of
from .stops import LEFT_EARLY, last_stop, missing_round, missing_sweep
from .sweeps import EXACT, SWEEPING, bellman_residual
from .task import Iterate, Task
from .trace import RunTrace
from .wording import RunVerdict, right_verdict, wrong_verdict

LOOKS = (2, 8, 40)  # steps after the parting, at which a mistake that reproduces them is sought
NOT_KEPT = Cause("not kept", "it finds the right values, but gives the zeros that it began with")
ROUGH = "It stopped too soon for its values to show the best actions. In one more sweep"


class Judge:
    """Give it each report in order with `see`, and call `finish` when no more will come.

    `difference` is None until the function is known to be wrong. That is so a few steps after a
    known mistake shows, and else at the end, since other steps may lead to the right answer.
    Until then `parting` says where the run leaves the textbook's, which blames nobody.
    """

    def __init__(self, task: Task) -> None:
        self.trace = RunTrace(task)
        self.difference: Difference | None = None
        self._since_parting = 0

    def see(self, report: Report) -> Difference | None:
        """Gives `difference`. Raises InputError if the model has no true values."""
        trace, count = self.trace, len(self.trace.iterates)
        trace.add(report)
        if self.difference or len(trace.iterates) == count or trace.textbook_fit():
            return self.difference
        if self._since_parting in LOOKS:
            # The other schemes leave so much room that a few steps can fit a mistake by chance.
            found = wrong_backup(trace, SWEEPING)
            if found and found.sweep and _cannot_end_right(trace.task, found.causes):
                self.difference = found
        self._since_parting += 1
        return self.difference

    @property
    def scheme(self) -> str:
        """The textbook's scheme that the run has kept to so far, in words; or nothing."""
        fit = self.trace.textbook_fit()
        return fit.scheme.words if fit and self.trace.yields else ""

    @property
    def parting(self) -> Difference | None:
        """The first step that no textbook's scheme accounts for. The function may yet be right."""
        trace = self.trace
        if self.difference or not trace.iterates or trace.textbook_fit():
            return self.difference
        return parting(max(trace.fits(EXACT), key=lambda fit: fit.reach), trace.iterates)

    def finish(self) -> RunVerdict:
        """Sets `difference` for good. Raises InputError if there is nothing to judge."""
        task, last = self.trace.task, self.trace.last
        if last.values is None and (last.weights is None or task.policy):
            raise InputError("the function gave no values to check.")
        if not task.judged.any():
            raise InputError("this model has no state whose value can be checked.")
        trace = as_if_watched(self.trace)
        fault = fault_of(trace)
        finders = {"values": _in_the_values, "Q-table": _in_the_table, "policy": _in_the_policy}
        self.difference = finders[fault](trace) if fault else None
        if not fault:
            return right_verdict(trace)
        verdict = wrong_verdict(trace, self.difference, fault)
        if fault == "values" and not verdict.causes:
            return replace(verdict, lookalikes=_lookalikes(trace))
        return verdict


def _lookalikes(trace: RunTrace) -> list[Cause]:
    """The mistakes that would end as it does, and that only other models can tell apart."""
    found = [suspect.cause for suspect in final_suspects(trace, trace.last)]
    if missing_round(trace, trace.rounding + trace.task.threshold):
        found += [LEFT_EARLY, FIRST_ACTION]
    return once_each(found)


def _cannot_end_right(task: Task, causes: tuple[Cause, ...]) -> bool:
    """Whether each mistake that reproduces the run would move the true values too."""
    truth = Iterate(np.where(np.isfinite(task.truth), task.truth, 0.0))
    backups = (backup for cause, backup in task.mistakes if cause in causes)
    residuals = (bellman_residual(task, each, truth, task.tolerance or 0.0) for each in backups)
    return bool(causes) and not any(residual.is_small for residual in residuals)


def _in_the_values(trace: RunTrace) -> Difference | None:
    task, iterates = trace.task, trace.iterates
    end = at_the_end(task, trace.last, trace.rounding)
    if len(iterates) > 2 and are_exact(task, np.asarray(iterates[-2].values)):
        return end and replace(end, causes=(NOT_KEPT,) if trace.last.is_blank else ())
    found = _in_policy_iteration(trace) or _in_the_steps(trace) or end
    if found and trace.last.is_blank and not task.shares_policy:
        # Zeros come of a wrong backup, a poor policy and an early stop alike.
        return replace(found, causes=()) if found.kind == "backup" or trace.policies else end
    if found and found.kind == "backup" and not found.sweep and not found.causes:
        return replace(found, causes=known_mistakes(trace))
    return found


def _in_policy_iteration(trace: RunTrace) -> Difference | None:
    """What is wrong with a run that is seen to evaluate its policies rightly."""
    task, values, fit = trace.task, np.asarray(trace.last.values), trace.evaluating_fit()
    whole = trace.whole_fit()
    is_value_iteration = whole and whole.scheme.order in SWEEPING and not whole.scheme.improves
    if is_value_iteration and not (task.shares_policy or trace.last.is_blank or trace.policies):
        return None
    choice = wrong_final_policy(trace, values, 2 * task.threshold)
    stop = None if choice else missing_round(trace, trace.rounding + task.threshold)
    if stop and task.shares_policy:
        return stop
    if not fit or fit.misfit or (fit.has_start and len(trace.iterates) == 1):
        return None
    found = (
        wrong_improvement(trace, fit) or choice or (stop if fit.scheme.order == "solved" else None)
    )
    if found and (Iterate(values).same_as(trace.iterates[0]) or FIRST_ACTION in found.causes):
        # With only one policy, a wrong backup can look like a right evaluation of a poor one.
        rivals = {cause.kind for cause in final_mistakes(trace, trace.last)}
        if rivals - {cause.kind for cause in found.causes}:
            return replace(found, causes=())
    return found


def _in_the_steps(trace: RunTrace) -> Difference | None:
    """The first wrong backup or improvement, or else the step that is missing."""
    task, evaluating, whole = trace.task, trace.evaluating_fit(), trace.whole_fit()
    backup = wrong_backup(trace) if trace.yields else None
    action = evaluating and trace.yields and wrong_improvement(trace, evaluating)
    if action and not (backup and (backup.report <= action.report or backup.causes)):
        return action
    if backup:
        return backup
    if whole and whole.scheme.order != "solved" and not whole.scheme.improves:
        # A lone array of zeros may be a wrong sweep as well as a start.
        return None if trace.last.is_blank else missing_sweep(trace, whole)
    # A wrong backup can end with a policy's values too, unless the steps rule it out.
    if not (whole and whole.scheme.improves) and final_mistakes(trace, trace.last):
        return None
    if wrong_final_policy(trace, np.asarray(trace.last.values), 2 * task.threshold):
        return None
    return missing_round(trace, trace.rounding + (task.theta or 0))


def _in_the_table(trace: RunTrace) -> Difference | None:
    table = replace(trace.last, only_q=True)
    found = at_the_end(trace.task, table, trace.rounding)
    return found and replace(found, causes=final_mistakes(trace, table))


def _in_the_policy(trace: RunTrace) -> Difference | None:
    """A wrong choice of action, or else the stop that left the values too rough to choose by."""
    task, values = trace.task, trace.last.values
    if values is None or are_exact(task, values):
        return wrong_final_policy(trace, task.truth if values is None else values, 0.0)
    # The actions may have been chosen during the last sweep, or changed only for a clear gain.
    error = errors_of(task, values).max()
    found = wrong_final_policy(trace, values, 2 * min(task.threshold, 2 * error))
    return found or last_stop(trace, ROUGH) or wrong_final_policy(trace, values, 0.0)

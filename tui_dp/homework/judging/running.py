"""Running someone's function on one model, until there is a verdict."""

from __future__ import annotations

import re
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any

import numpy as np

from ...base.errors import InputError
from ...base.progress import report
from ...base.text import counted
from ...model.environment import Environment
from ...model.policy import Policy, as_policy
from ...solvers.method import Method
from ..running.algorithm import program_of
from ..running.call import EDITS_MODEL
from ..running.ending import MAX_YIELDS
from ..running.outline import SCRIPT
from ..running.program import Program
from ..running.report import MixedPolicyError, ProgramError, TimeLimitError
from ..running.trials import AMOUNTS, EVALUATION
from .ending import are_exact
from .judge import Judge
from .stops import missing_round
from .task import Iterate, Task
from .trace import RunTrace
from .wording import RunVerdict

SPARE_OUTCOMES = 1_000_000  # that a function may go on sweeping, once its verdict seems clear
LEAST_PATIENCE, MOST_PATIENCE = 20, 10_000  # yields, likewise
STILL = 1e-13  # A change this small beside the value is only rounding.
HUGE = 1e100
# Wrong value iteration can make the very sweeps of a poor policy's right evaluation.
SWEEPS_ONLY = re.compile(r"(?i)val(ue)?s?_?it|^q|^vi$|^vi_|_vi$")


def task_of(env: Environment, gamma: float, method: Method) -> Task:
    """What the method's function is meant to do on this model."""
    program = program_of(method)
    policy = None
    if evaluates(program) or (program.name == SCRIPT and method.policy is not None):
        given = env.policy if method.policy is None else method.policy
        # A function that takes no policy can only have the random one built in.
        takes_it = given is not None and program.takes_policy
        policy = as_policy(env.mdp, given if takes_it else "uniform")
    return Task(
        env,
        gamma,
        policy,
        improves=not SWEEPS_ONLY.search(program.name),
        theta=method.theta,
        tolerance=method.tolerance,
        allows_rough_policy=method.theta is not None,
        second_run=program.trials.until_it_stops,
        in_costs=program.takes_costs(env),
        is_guessed=env.costs and not program.outline.unit,
    )


def evaluates(program: Program) -> bool:
    return program.evaluates or (
        not program.takes_policy and bool(EVALUATION.match(program.outline.short_name))
    )


def verdict_on(env: Environment, gamma: float, method: Method) -> RunVerdict:
    """Raises ProgramError if the function fails before anything is known to be wrong, and
    InputError if it cannot be judged."""
    program = program_of(method)
    if program.fault:
        raise program.fault
    if method.sweeps is not None:
        raise InputError("--sweeps goes with an answer. A function is followed to its own end.")
    judge = Judge(task_of(env, gamma, method))
    _ = judge.trace.task.truth  # A model that has no true values is refused before any code runs.
    try:
        note = _follow(judge, program, method)
    except ProgramError as fault:
        values = judge.trace.last.values
        has_arrived = values is not None and are_exact(judge.trace.task, values)
        if not judge.difference and not (has_arrived and isinstance(fault, TimeLimitError)):
            raise
        note = f"Later it was ended: {fault}"
    verdict = judge.finish()
    if not verdict.right and EDITS_MODEL in judge.trace.notes:
        raise InputError(f"it cannot be held against this model. {EDITS_MODEL} Leave that out.")
    if program.path and not (verdict.right or verdict.causes) and program.trials.is_unrelated:
        raise InputError(
            f"{program.name} is no solver of this model: its numbers depend on neither the "
            "rewards nor the discount that it is given."
        )
    if program.name == SCRIPT and _may_be_an_evaluation(judge.trace, verdict):
        raise InputError(
            "the script finds the values of a fixed policy, and not the optimal ones. If it is "
            "meant to, name that policy, as in --policy uniform, or keep it in a variable `policy`."
        )
    is_built_in = evaluates(program) and not program.takes_policy and not verdict.right
    if is_built_in and (not verdict.causes or program.trials.plain.earns(*AMOUNTS)):
        raise InputError(
            f"{program.name} does not find the uniform policy's values, and it is not known which "
            "policy it means. Let it take that as a parameter called `policy`."
        )
    notes = [*filter(None, [note]), *judge.trace.notes]
    if program.evaluates and (variable := program.outline.policy_variable):
        notes.append(f"It only evaluates `{variable}`, which was set to this run's policy.")
    return replace(verdict, lines=verdict.lines + notes)


def _may_be_an_evaluation(trace: RunTrace, verdict: RunVerdict) -> bool:
    """Whether code that was to optimise makes no policy, and ends at the values of a poor one."""
    if verdict.right or trace.task.policy or trace.last.weights is not None:
        return False
    if verdict.causes:
        return any(cause.kind == "mean of actions" for cause in verdict.causes)
    return not trace.last.is_blank and missing_round(trace, trace.task.threshold) is not None


def verdict_on_any_policy(env: Environment, gamma: float, method: Method, usual: Any) -> RunVerdict:
    """Where the user names no policy, code that knows only one action a state gets such a one."""
    if method.policy is not None or not program_of(method).evaluates:
        return verdict_on(env, gamma, method)
    verdict = None
    with suppress(MixedPolicyError):
        verdict = verdict_on(env, gamma, replace(method, policy=usual))
    if verdict is not None and (verdict.right or verdict.causes):
        return verdict
    mdp, task = env.mdp, Task(env, gamma)
    actions = (np.arange(mdp.n_states) + 1) % mdp.n_actions
    if gamma == 1 or not task.available[np.arange(mdp.n_states), actions].all():
        best = task.reference.answer.best | ~task.judged[mdp.owner]
        policy = Policy.weighing(mdp, best.astype(float))
        actions = np.where(task.available.any(axis=1), task.weights_of(policy).argmax(axis=1), -1)
    plain = verdict_on(env, gamma, replace(method, policy=actions))
    plain.lines.append("It cannot take a policy that mixes actions, so it got one that does not.")
    return plain if verdict is None or plain.right else verdict


def _learner_error(program: Program) -> InputError:
    return InputError(
        f"{program.name} learns from samples, so no sweep says what its numbers should be. "
        "To see how near it comes to the true values, use `solve` or the app."
    )


def _follow(judge: Judge, program: Program, method: Method) -> str:
    """Feed the judge until the function ends or has no more to show. Says if it was stopped."""
    if program.path and program.outline.parameter("env") and program.trials.learns:
        raise _learner_error(program)  # Its episodes on this model might never end.
    task = judge.trace.task
    patience = int(
        np.clip(SPARE_OUTCOMES // (task.env.mdp.n_outcomes + 1), LEAST_PATIENCE, MOST_PATIENCE)
    )
    if not program.outline.returns:  # Nothing can follow but more of the same.
        patience = LEAST_PATIENCE
    reports = program.reports(
        task.env, task.gamma, policy=method.policy, theta=method.theta, time_limit=method.time_limit
    )
    still, states = 0, task.env.mdp.n_states
    with closing(reports):
        for each in reports:
            report(f"following {program.name}")
            if each.sampled:
                raise _learner_error(program)
            before = judge.trace.last
            judge.see(each)
            if each.returned or each.watched:  # The function has ended already.
                continue
            still = still + 1 if _is_still(before, judge.trace.last) else 0
            after = f"after {counted(judge.trace.yields, 'yield')}"
            values = judge.trace.last.values
            if values is not None and not (np.abs(values[task.judged]) < HUGE).all():
                return f"It was stopped {after}, since its values were out of all bounds."
            # A function that yields after each backup may be still for long, and then move.
            if still >= patience and (still >= 20 * states + patience or _has_rested(judge)):
                return f"It was stopped {after}, since nothing changed any more."
            if judge.difference and judge.trace.yields * len(task.backup.state) > SPARE_OUTCOMES:
                return f"It was stopped {after}, since it was known to be wrong."
            if judge.trace.yields >= MAX_YIELDS:
                if judge.scheme:
                    raise InputError(
                        f"{program.name} had not settled after {MAX_YIELDS:,} yields, which is the "
                        "limit. Its backups were right so far. Try a smaller gamma."
                    )
                return f"It was stopped {after}, which is the limit."
    return ""


def _has_rested(judge: Judge) -> bool:
    values = judge.trace.last.values
    return bool(judge.difference) or (values is not None and are_exact(judge.trace.task, values))


def _is_still(before: Iterate, after: Iterate) -> bool:
    if before.values is None or after.values is None:
        return after.values is None and after.same_as(before)
    if after.weights is not None and not Iterate(weights=after.weights).same_as(before):
        return False
    now, earlier = np.nan_to_num(after.values), np.nan_to_num(before.values)
    return bool((np.abs(now - earlier) <= STILL * (np.abs(now) + STILL)).all())

"""Running someone's function on all the tiny models."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...base.columns import aligned
from ...base.errors import InputError
from ...base.text import counted
from ...checking.mistakes import Cause
from ...solvers.method import Method
from ..running.algorithm import program_of
from ..running.report import ProgramError, TimeLimitError
from .running import verdict_on_any_policy
from .tiny_models import ACTIONS, GAMMA, TINY_MODELS, TinyModel
from .wording import NO_POLICY, RunVerdict

TIME_LIMIT = 10.0  # seconds on each model
MOST_HANGS = 3
MIXED = (0.4, 0.3, 0.2, 0.1)  # An even mix would hide weights that are left out.


class TinyResult(NamedTuple):
    model: TinyModel
    verdict: RunVerdict | None  # None if the function failed
    fault: ProgramError | None = None


@dataclass(frozen=True)
class SetVerdict(RunVerdict):
    """Its difference and causes are those of the model that shows the mistake best."""

    rows: tuple[TinyResult, ...] = ()
    model: str | None = None


def judge_on_tiny_models(method: Method, gamma: float | None = None) -> SetVerdict:
    """Raises ProgramError if the function fails on one, and is wrong on none."""
    if method.policy is not None:
        raise InputError("the tiny models bring their own policies. Name a model to use --policy.")
    program = program_of(method)
    if program.fault:
        raise program.fault
    gamma = GAMMA if gamma is None else gamma
    costs = program.outline.unit == "costs"
    rows = []
    for model in TINY_MODELS:
        env = model.environment(costs)
        limit = method.time_limit or TIME_LIMIT
        try:
            mixed = np.tile(MIXED, (env.mdp.n_states, 1)) if program.evaluates else None
            verdict = verdict_on_any_policy(env, gamma, replace(method, time_limit=limit), mixed)
            rows.append(TinyResult(model, verdict))
        except ProgramError as fault:
            rows.append(TinyResult(model, None, fault))
            if sum(isinstance(row.fault, TimeLimitError) for row in rows) == MOST_HANGS:
                break  # It would most likely take as long on each of the others.
    wrong = [
        (row.model, row.verdict) for row in rows if row.verdict is not None and not row.verdict
    ]
    if wrong:
        return _wrong(rows, wrong, gamma, costs)
    for model, _, failure in rows:
        if failure:
            about = f"on the tiny model '{model.name}', of {len(model.states)} states"
            raise type(failure)(f"{about}: {failure.problem}", failure.place)
    lines = [*_table(rows), "", f"Right on all {counted(len(rows), 'tiny model')}."]
    verdicts = [row.verdict for row in rows if row.verdict]
    unchecked = next((each.unchecked for each in verdicts if each.unchecked), "")
    if unchecked or all(each.lacks_a_policy for each in verdicts):
        lines.append(unchecked or NO_POLICY)
    return SetVerdict(True, lines, np.zeros(0, bool), unchecked=unchecked, rows=tuple(rows))


def _leading(verdicts: list[RunVerdict]) -> list[str]:
    """Of the mistakes that one model cannot tell apart, the true one shows on the others too."""
    votes = Counter(cause.kind for verdict in verdicts for cause in verdict.causes)
    stops = [each for each in verdicts if each.difference and each.difference.kind == "stop"]
    # A mistake of stopping predicts only a count of sweeps, which one model can match by chance.
    for kind in {cause.kind for verdict in stops for cause in verdict.causes}:
        if 2 * votes[kind] <= len(stops):
            del votes[kind]
    # Likewise, a wrong backup may look like a known one on a model or two, and on no other.
    backups = [each for each in verdicts if each.difference and each.difference.kind == "backup"]
    for kind in {cause.kind for verdict in backups for cause in verdict.causes}:
        if votes[kind] < sum(_speaks_against(verdict, kind) for verdict in backups):
            del votes[kind]
    return [kind for kind, count in votes.items() if count == max(votes.values())]


def _speaks_against(verdict: RunVerdict, kind: str) -> bool:
    """Whether this mistake does not give its numbers, and no second mistake accounts for that."""
    return not verdict.causes and kind not in {cause.kind for cause in verdict.lookalikes}


def _wrong(
    rows: list[TinyResult], wrong: list[tuple[TinyModel, RunVerdict]], gamma: float, costs: bool
) -> SetVerdict:
    leading = _leading([verdict for _, verdict in wrong])

    def clarity(verdict: RunVerdict) -> tuple[bool, bool, int]:
        is_named = any(cause.kind in leading for cause in verdict.causes)
        return is_named, verdict.difference is not None, -len(verdict.causes)

    model, verdict = max(wrong, key=lambda pair: clarity(pair[1]))
    causes = [cause for cause in verdict.causes if cause.kind in leading]
    verdict = verdict.blaming(causes)
    lines = [
        *_table(rows),
        "",
        f"Wrong on {len(wrong)} of {counted(len(rows), 'tiny model')}. "
        f"This is '{model.name}', with gamma {gamma:g}:",
        *_described(model, costs),
        "",
        *verdict.lines,
    ]
    others = [
        f"'{other.name}'" for other, its in wrong if causes and _shows_another(its, causes[0])
    ]
    if not costs and any(cause.kind == "worst action" for cause in causes):
        lines.append('If it is meant to minimise costs, say so in its `def` line: `P: "costs"`.')
    if others:
        lines.append(
            f"A second mistake may show on {', '.join(others)}. Mend this one, and check again."
        )
    return SetVerdict(**vars(replace(verdict, lines=lines)), rows=tuple(rows), model=model.name)


def _shows_another(verdict: RunVerdict, cause: Cause) -> bool:
    """Only a wrong backup tells that much, since one mistake can stop or choose in many ways."""
    is_backup = verdict.difference is not None and verdict.difference.kind == "backup"
    kinds = {each.kind for each in verdict.causes}
    return is_backup and bool(kinds) and cause.kind not in kinds


def _table(rows: list[TinyResult]) -> list[str]:
    table = [("model", "verdict", "made to reveal")]
    for model, verdict, _ in rows:
        word = "failed" if verdict is None else "right" if verdict else "wrong"
        table.append((model.name, word, model.reveals))
    faults = [f"It failed on '{row.model.name}': {row.fault}" for row in rows if row.fault]
    return aligned(table) + faults[:1]


def _described(model: TinyModel, costs: bool) -> list[str]:
    """The model's `P`, with the actions that repeat one another on one line."""
    lines = []
    for state, actions in model.table.items():
        alike: dict[str, list[str]] = {}
        for action, outcomes in actions.items():
            given = [(p, to, 0 - paid if costs else paid, ends) for p, to, paid, ends in outcomes]
            alike.setdefault(str(given), []).append(str(action))
        for text, numbers in alike.items():
            which = "any" if len(numbers) == ACTIONS else " or ".join(numbers)
            lines.append(f"  P[{state}][{which}] = {text}")
    return lines

"""Judging the user's function while the app steps it."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from ...base.text import shell_word
from ...checking.verdict import apart
from ...model.environment import Environment
from ...scene.findings import FirstError, Judgement
from ...solvers.method import Method
from .difference import Difference
from .judge import Judge
from .running import task_of
from .wording import TINY_MODELS_TELL_MORE

if TYPE_CHECKING:
    from ..running.report import Report


class RunJudge:
    """A `Judge` that says what `check --algorithm` says."""

    def __init__(self, env: Environment, gamma: float, method: Method) -> None:
        self._judge = Judge(task_of(env, gamma, method))
        self._parting: FirstError | None = None
        self._advice = [TINY_MODELS_TELL_MORE]
        if method.definition.file:
            self._advice.append(f"  tui-dp check --algorithm {shell_word(method.definition.name)}")

    def see(self, report: Report) -> Judgement:
        judge = self._judge
        if difference := judge.see(report):
            return Judgement(_first_error(difference), right=False)
        if scheme := judge.scheme:
            self._parting = None
            return Judgement(lines=(f"So far it keeps to the textbook's {scheme}.",))
        # Later steps can show that it parted sooner, but looking each time would be slow.
        if not self._parting or judge.trace.yields.bit_count() == 1:
            parting = judge.parting
            self._parting = replace(_first_error(parting), kind="parting") if parting else None
        return Judgement(self._parting)

    def finish(self) -> Judgement:
        verdict = self._judge.finish()
        error = _first_error(verdict.difference) if verdict.difference else None
        advice = self._advice if verdict.leaves_doubt else []
        return Judgement(error, right=verdict.right, lines=(*verdict.lines, *advice))


def _first_error(difference: Difference) -> FirstError:
    got, expected = apart(difference.got, difference.expected)
    place, position = difference.place, difference.report + 1
    is_backup = difference.kind == "backup"
    if is_backup and difference.sweep not in (None, position):  # It yields its start too.
        place += f", in yield {position:,}"
    return FirstError(
        kind="result" if is_backup and not difference.sweep else difference.kind,
        position=position,
        order=difference.order,
        state=difference.state,
        got=got,
        expected=expected,
        place=place,
        headline=difference.headline,
        arithmetic=difference.sum,
        mistakes=tuple(cause.words for cause in difference.causes[:3]),
    )

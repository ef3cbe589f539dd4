"""Judging the user's function while the app steps it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..model.environment import Environment
from ..session.findings import ORDERS, FirstError, Judgement
from ..solvers.method import Method
from .following.difference import Difference, apart
from .following.follower import Follower
from .following.judge import task_of

if TYPE_CHECKING:
    from ..solvers.own.report import Report


class RunJudge:
    """A `Judge` that says what `check --algorithm` says."""

    def __init__(self, env: Environment, gamma: float, method: Method) -> None:
        self._follower = Follower(task_of(env, gamma, method))
        self._parting: Difference | None = None

    def see(self, report: Report) -> Judgement:
        follower = self._follower
        if difference := follower.see(report):
            return Judgement(_first_error(difference), right=False)
        if way := follower.way:
            return Judgement(lines=(f"So far it keeps to the textbook's {way}.",))
        self._parting = self._parting or follower.parting
        if not self._parting:
            return Judgement()
        doubt = "It leaves the textbook's path. Only its end can tell whether it is wrong."
        return Judgement(lines=(doubt, *self._parting.lines))

    def finish(self) -> Judgement:
        verdict = self._follower.finish()
        error = _first_error(verdict.difference) if verdict.difference else None
        return Judgement(error, right=verdict.right, lines=tuple(verdict.lines))


def _first_error(difference: Difference) -> FirstError:
    got, expected = apart(difference.got, difference.expected)
    when = difference.headline.partition(",")[0]
    return FirstError(
        kind=difference.kind,
        position=difference.report + 1,
        order=next((each for each in ORDERS if f"({each})" in when), None),
        state=difference.state,
        got=got,
        expected=expected,
        headline=difference.headline,
        arithmetic=difference.arithmetic,
        mistakes=tuple(cause.words for cause in difference.causes),
    )

"""Putting a function before the judge while `solve` runs it."""

from __future__ import annotations

from collections.abc import Generator
from contextlib import closing
from typing import Any

from ...base.errors import InputError
from ...model.environment import Environment
from ...solvers.method import Method
from ..running.program import Program
from ..running.report import Report
from .judge import Judge
from .running import task_of


class Judged(Program):
    """The same program, whose latest call is followed."""

    def __init__(self, program: Program, method: Method) -> None:
        vars(self).update(vars(program))
        self._method = method
        self._judge: Judge | None = None

    def reports(self, env: Environment, gamma: float, **options: Any) -> Generator[Report]:
        judge = Judge(task_of(env, gamma, self._method))
        self._judge = judge
        with closing(super().reports(env, gamma, **options)) as reports:
            for report in reports:
                if self._judge:
                    try:
                        judge.see(report)
                    except InputError:  # The model has no true values.
                        self._judge = None
                yield report

    def is_right(self) -> bool | None:
        try:
            return self._judge.finish().right if self._judge and not self.learns else None
        except InputError:
            return None

"""The way in from the rest of the program. The judge is imported only when it is needed."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from ..model.environment import Environment
from ..solvers.method import Method
from .running.algorithm import Watched, with_program
from .running.program import Program


class Homework(Watched):
    """The user's function, with a judge for `solve`, for `check` and for the app."""

    def judged(self, method: Method) -> Method:
        from .judging.solving import Judged

        return with_program(method, Judged(self.program, method))

    def verdict(self, env: Environment | None, gamma: float | None, method: Method) -> Any:
        from .marking import verdict_on_all

        return verdict_on_all(env, gamma, method)

    @property
    def history(self) -> Callable[..., Any]:
        from .recording import Recording

        return Recording


def algorithm_of(given: Callable[..., Any] | str | os.PathLike[str], title: str = "") -> Homework:
    """Raises InputError if there is no such file. `title` is a plugin's name for a function."""
    return Homework.of(Program(given, title))

"""The runs that an export shows: of one algorithm or several, whole or at chosen sweeps."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from numbers import Integral
from typing import Any

import numpy as np

from ..base.errors import InputError
from ..model.environment import Environment
from ..results.running import reporting, run_of
from ..session.history import History
from ..solvers.criteria import ASKED_BY_NAME
from ..solvers.method import Method
from ..solvers.run import Run
from ..solvers.step import Step

HISTORY_BYTES = 64 * 2**20
END = "end"
BOOK_SWEEPS = 0, 1, 2, 3, 10, END  # as in Sutton & Barto's figure 4.1
MAX_PANELS = 24


def share_out(
    algorithms: Sequence[Any], options: Mapping[str, Any], plugged: Callable[[], Any]
) -> list[dict[str, Any]]:
    """For each algorithm, its name and those of the options that it takes.

    All get an option that says what is to be solved. So they do one that none takes, to refuse it.
    """

    def takes(algorithm: Any, name: str) -> bool:
        try:
            Method.of(algorithm, plugged=plugged, **{name: options[name]})
        except InputError:
            return False
        return True

    shares: list[dict[str, Any]] = [{"algorithm": each} for each in algorithms or [None]]
    for name, given in options.items():
        takers = []
        if len(shares) > 1 and given is not None and name not in (*ASKED_BY_NAME, "initial_values"):
            takers = [share for share in shares if takes(share["algorithm"], name)]
        for share in takers or shares:
            share[name] = given
    return shares


def stepped_run(env: Environment, gamma: float | None, method: Method) -> Run:
    """Raises InputError if the method has no steps to show."""
    require_steps(method)
    return run_of(env, method.problem(env, gamma), method)


def require_steps(method: Method) -> None:
    if method.definition.solve_at_once:
        raise InputError(
            f"{method.algorithm} has no steps to show. Choose another, such as value-iteration."
        )


def whole_run(run: Run, measured: bool = False) -> History:
    """The run to its end. If `measured`, each step has its true error, where there is one."""
    require_steps(run.method)
    return finished(run, measured)


def finished(run: Run, measured: bool = False) -> History:
    """The same for any run, even one that jumps to its answer."""
    run.require_an_end()
    history = History(run, HISTORY_BYTES)
    if measured and not run.target.refusal:
        history.learn(run.target.truth().values)
    history.reach(sys.maxsize)
    return history


def thinned(count: int, most: int) -> list[int]:
    """At most so many of the numbers below `count`, with the first and the last.

    Most happens early, so half of them follow one another, and then the gaps grow.
    """
    if count <= most:
        return list(range(count))
    whole = most // 2
    skipped = np.geomspace(whole, whole + count - most, most - whole + 1)[1:] - whole
    return [*range(whole), *(np.arange(whole, most) + skipped.round().astype(int)).tolist()]


def steps_at(run: Run, at: str | Iterable[int | str] | None) -> list[tuple[Step, str]]:
    """The steps that end these sweeps, or these rounds if the run makes no sweeps.

    A later step stands for any that the run does not have, and comes with words that say so.
    """
    wanted, steps = _sweeps(BOOK_SWEEPS if at is None else at), []
    if sys.maxsize in wanted:
        run.require_an_end()
    for step in chain([run.start], reporting(run, run.steps())):
        unit, count = run.algorithm.unit, step.sweep
        if step.kind != "start" and not step.sweep:
            unit, count = "round", step.round
        if due := {each for each in wanted if each <= count or step.stop}:
            lacking = ", ".join(map(str, sorted(due - {count, sys.maxsize})))
            note = f"the run has no {unit} {lacking}" if lacking and at is not None else ""
            steps.append((step, note))
            wanted -= due
        if not wanted:
            break
    return steps


def _sweeps(at: str | Iterable[int | str]) -> set[int]:
    given = at.split(",") if isinstance(at, str) else at if isinstance(at, Iterable) else [at]
    sweeps = set()
    for each in given:
        word = str(each).strip() if isinstance(each, str | Integral) else ""
        if word != END and not (word.isdecimal() and len(word) < 10):
            raise InputError(f"--at takes numbers of sweeps, as in 0,1,10,end, and not {each!r}.")
        sweeps.add(sys.maxsize if word == END else int(word))
        if len(sweeps) > MAX_PANELS:
            break
    if not 1 <= len(sweeps) <= MAX_PANELS:
        raise InputError(f"--at takes from 1 to {MAX_PANELS} sweeps.")
    return sweeps

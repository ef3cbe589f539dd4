"""What `check` says of a function, of each solver in a file, and of each file in a folder."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from pathlib import Path

import numpy as np

from ..base.errors import InputError
from ..checking.check import Graded, each_graded, files_in, tally
from ..checking.verdict import approximation_lines
from ..model.environment import Environment, checked_gamma
from ..solvers.method import Method
from .judging.running import verdict_on_any_policy
from .judging.tiny_set import judge_on_tiny_models
from .judging.wording import TINY_MODELS_TELL_MORE, RunVerdict
from .running.algorithm import program_of, with_program

SETTLING_SECONDS = 2.0  # on each tiny model, where the verdict is known and only a cause is sought
OWN_DISCOUNT = "It keeps a discount of its own, {:g}, and is judged at that."


@dataclass(frozen=True)
class FileVerdict(RunVerdict):
    """Its difference and causes are those of the first solver that is wrong."""

    solvers: tuple[Graded, ...] = ()


def verdict_on_all(env: Environment | None, gamma: float | None, method: Method) -> RunVerdict:
    """Raises InputError if every solver fails or cannot be judged."""
    program = program_of(method)
    if len(program.solvers) < 2 or not program.fault:
        return _verdict(env, gamma, method)
    rows = tuple(_rows(env, gamma, method, ""))
    lines = []
    for name, _, message in rows:
        said = (line for line in message.split("\n") if line != TINY_MODELS_TELL_MORE)
        lines += [name, *(f"  {line}".rstrip() for line in said), ""]
    if all(row.verdict is None for row in rows):
        raise InputError("\n".join(["none of its solvers can be judged.", *lines[:-1]]))
    if any(TINY_MODELS_TELL_MORE in row.message for row in rows):
        lines.append(TINY_MODELS_TELL_MORE)
    lines.append(tally(rows, "solver"))
    wrong = (row.verdict for row in rows if isinstance(row.verdict, RunVerdict) and not row.verdict)
    first = next(wrong, RunVerdict(True, [], np.zeros(0, bool)))
    facts = {each.name: getattr(first, each.name) for each in fields(RunVerdict)}
    return replace(
        FileVerdict(**facts, solvers=rows), right=all(row.verdict for row in rows), lines=lines
    )


def marked(
    env: Environment | None, gamma: float | None, folder: Path, method_of: Callable[[Path], Method]
) -> Iterator[Graded]:
    """A row for each solver in each file of code."""
    files = [path for path in files_in(folder) if path.suffix.lower() in (".py", ".ipynb")]
    if not files:
        raise InputError(f"{folder} holds no .py or .ipynb files.")
    return each_graded(folder, files, lambda path, name: _rows(env, gamma, method_of(path), name))


def _rows(
    env: Environment | None, gamma: float | None, method: Method, file: str
) -> Iterator[Graded]:
    program = program_of(method)
    for each in [program.picking(name) for name in program.solvers] or [program]:
        name = file if each.fault else ":".join(filter(None, (file, each.outline.entry)))
        try:
            verdict = _verdict(env, gamma, with_program(method, each))
        except InputError as error:
            yield Graded(name, None, str(error))
        else:
            yield Graded(name, verdict, str(verdict))


def _verdict(env: Environment | None, gamma: float | None, method: Method) -> RunVerdict:
    program = program_of(method)
    program.is_quiet = True  # Its prints would bury the verdict.
    if own := program.own_discount:
        verdict = _verdict_at(env, own, method)
        verdict.lines.insert(1 if env else len(verdict.lines), OWN_DISCOUNT.format(own))
        return verdict
    return _verdict_at(env, gamma, method)


def _verdict_at(env: Environment | None, gamma: float | None, method: Method) -> RunVerdict:
    if env is None:
        return judge_on_tiny_models(method, gamma)
    gamma = env.gamma if gamma is None else checked_gamma(gamma)
    verdict = verdict_on_any_policy(env, gamma, method, None)
    if verdict.lookalikes:
        verdict = _settled_by_tiny_models(verdict, method)
    if verdict.leaves_doubt:
        verdict.lines.append(TINY_MODELS_TELL_MORE)
    verdict.lines.extend(approximation_lines(env))
    return verdict


def _settled_by_tiny_models(verdict: RunVerdict, method: Method) -> RunVerdict:
    """Of the mistakes that one model cannot tell apart, those are named that show there too."""
    with suppress(InputError):
        briefly = replace(method, policy=None, time_limit=SETTLING_SECONDS)
        shown = {cause.kind for cause in judge_on_tiny_models(briefly).causes}
        if causes := [cause for cause in verdict.lookalikes if cause.kind in shown]:
            return verdict.blaming(causes)
    return verdict

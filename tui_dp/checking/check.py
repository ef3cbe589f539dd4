"""Judging answers to one question: a file, a folder of them, or a function."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..base.errors import InputError
from ..base.progress import report
from ..base.text import counted
from ..model.environment import Environment
from ..model.policy import Policy, as_policy
from ..solvers.method import Method, Plugged
from .answers.actions import agents_policy, greedy_policy, is_a_word, read_policy
from .answers.answer import Answer, Kind
from .answers.blocks import Block
from .answers.periods import periods_in
from .answers.reading import blocks_of, results_in
from .causes import CauseFinder
from .numbers import Numbers, judge_numbers
from .periods import Timetable, judge_periods, likeliest
from .policies import judge_policy
from .reference import Reference
from .relative import RelativeNumbers
from .verdict import Verdict, approximation_lines

MAX_FILES = 10_000


class Checker:
    """It solves the problem once, however many answers it is shown."""

    def __init__(self, reference: Reference, kind: Kind, tolerance: float | None = None) -> None:
        self.reference, self.kind, self.tolerance = reference, kind, tolerance
        self.finder = CauseFinder(reference)

    def verdict(self, given: Any) -> Verdict:
        """On data, or on the file at a path. Raises InputError if it cannot be read."""
        env = self.reference.env
        if self.kind == "policy" and (is_a_word(env, given) or isinstance(given, Integral)):
            verdict = self._on_a_policy(as_policy(env.mdp, given), str(given))
        elif self.kind == "policy" and (policy := agents_policy(env, given)):
            verdict = self._on_a_policy(policy, "the policy")
        else:
            blocks, name = blocks_of(env, given, self.kind)
            on_periods = self._on_every_period(blocks, name)
            verdict = self._on_one_result(blocks, name) if on_periods is None else on_periods
        verdict.lines.extend(approximation_lines(env))
        return verdict

    def _on_every_period(self, blocks: list[Block], name: str) -> Verdict | None:
        """None unless the blocks hold a table of the periods of a horizon."""
        reference, kind = self.reference, self.kind
        if not reference.horizon:
            return None
        found = periods_in(reference.env, blocks, kind, name, reference.horizon)
        tables = [Timetable(reference, periods, kind, self.tolerance) for periods in found]
        if not tables:
            return None
        table, causes = likeliest(self.finder, tables)
        if not (table.periods.is_headed or causes or table.right_rows > 1):
            # Its two rows may be values and a policy, or its columns the chances of the actions.
            with suppress(InputError):
                if len(results_in(reference.env, blocks, kind, name)) == 1:
                    return self._on_one_result(blocks, name)
        return judge_periods(self.finder, table, causes)

    def _on_one_result(self, blocks: list[Block], name: str) -> Verdict:
        reference = self.reference
        readings = results_in(reference.env, blocks, self.kind, name)[-1]
        if self.kind == "policy" and (greedy := greedy_policy(reference.env, readings[0], name)):
            verdict = self._on_a_policy(greedy, name)
        elif self.kind == "policy":
            verdict = judge_policy(self.finder, readings, name)
        else:
            numbers = RelativeNumbers if reference.problem.criterion.relative else Numbers
            candidates = [(numbers.of(reference, each, self.tolerance), each) for each in readings]
            verdict = judge_numbers(self.finder, candidates, name)
        if (count := readings[0].results) > 1:
            verdict.lines.insert(1, f"Of the {count:,} results in {name}, this is about the last.")
        return verdict

    def _on_a_policy(self, policy: Policy, name: str) -> Verdict:
        table = policy.table(self.reference.env.mdp)
        verdict = judge_policy(self.finder, [Answer(table.astype(str).astype(object))], name)
        if policy.reading:
            verdict.lines.append(f"The policy was {policy.reading}.")
        return verdict


class ProgramChecker(NamedTuple):
    """Judges someone's function, on a model or else on the tiny ones."""

    env: Environment | None
    gamma: float | None

    def verdict(self, method: Method) -> Verdict:
        """Raises InputError if the function fails, or cannot be judged."""
        verdict: Verdict = method.definition.verdict(self.env, self.gamma, method)
        return verdict


def checker_for(
    env: Environment | None,
    values: Any = None,
    policy: Any = None,
    q_values: Any = None,
    gamma: float | None = None,
    tolerance: float | None = None,
    plugged: Plugged = dict,
    **options: Any,
) -> tuple[Checker | ProgramChecker, Any]:
    """The checker for what is given, and that answer.

    Beside values or Q-values, a policy is the one that they should belong to. The `options` are
    those of `solve`, and say which answer is wanted. If their algorithm is the user's own function,
    that is the answer, and it needs no `env`.
    """
    if values is not None and q_values is not None:
        raise InputError("give either values or Q-values, and not both.")
    if tolerance is not None and not 0 <= tolerance < np.inf:
        raise InputError(f"tolerance must be a number from 0, not {tolerance!r}.")
    numbers = q_values if values is None else values
    algorithm = options.pop("algorithm", None)
    if row := Method.of(algorithm, plugged=plugged).row:
        if numbers is not None:
            raise InputError("check either your function or a file of values, and not both.")
        if env and policy is not None:
            policy = read_policy(env, policy)
        method = Method.of(row, policy=policy, tolerance=tolerance or None, **options)
        return ProgramChecker(env, gamma), method.for_environment(env) if env else method
    if env is None:
        raise InputError(
            "name the environment, or give your own function with --algorithm FILE.py."
        )
    if numbers is None and policy is None:
        raise InputError("give values, Q-values or a policy to check, or --algorithm FILE.py.")
    kind: Kind = "policy" if numbers is None else "q_values" if values is None else "values"
    evaluated = None if numbers is None or policy is None else read_policy(env, policy)
    method = Method.of(algorithm, policy=evaluated, **options).for_environment(env)
    method.check_gamma(gamma)
    if method.definition.learning:
        raise InputError(
            f"the numbers of {method.algorithm} depend on its luck, so yours need not match them. "
            "Leave --algorithm out, to check against the true ones within a --tolerance."
        )
    if not method.kind.takes_maximum:
        raise InputError(f"answers cannot be checked under --{method.kind.name}.")
    if kind == "policy" and not method.definition.optimises:
        raise InputError(
            "policy evaluation gives values. Check those, with this policy beside them."
        )
    problem = method.problem(env, gamma)
    method = replace(
        method, no_horizon=not method.horizon
    )  # Else the environment's horizon returns.
    reference = Reference(env, problem, method, options.get("update") is None)
    if problem.criterion.relative and (
        method.theta or (reference.is_stopped_early and not env.mdp.endless)
    ):
        raise InputError(
            "under --average, programs differ too much in where they stop and in what an ending is "
            "worth on the way. Check the final values, with --tolerance if they are rough."
        )
    return Checker(reference, kind, tolerance), policy if numbers is None else numbers


class Graded(NamedTuple):
    """The result for one file of a folder."""

    file: str  # its path within the folder
    verdict: Verdict | None  # None if it cannot be read
    message: str

    @property
    def word(self) -> str:
        return "not judged" if self.verdict is None else "right" if self.verdict else "wrong"


def tally(rows: Sequence[Graded], noun: str) -> str:
    words = [row.word for row in rows]
    counts = (f"{words.count(word):,} {word}" for word in ("right", "wrong", "not judged"))
    return f"{counted(len(rows), noun)}: {', '.join(counts)}"


def files_in(folder: Path, skip: Path | None = None) -> list[Path]:
    """Those in the folder and below it, but for hidden ones and `skip`."""
    files = []
    for path in folder.rglob("*"):
        hidden = any(part.startswith((".", "__")) for part in path.relative_to(folder).parts)
        if not hidden and not path.is_dir() and not (skip and path.resolve() == skip.resolve()):
            files.append(path)
        if len(files) > MAX_FILES:
            raise InputError(f"{folder} holds more than the limit of {MAX_FILES:,} files.")
    return sorted(files)


def graded(checker: Checker, folder: Path, skip: Path | None = None) -> Iterator[Graded]:
    """A row for each of the folder's files."""
    if not (files := files_in(folder, skip)):
        raise InputError(f"{folder} holds no files.")
    _ = checker.reference.variants  # A fault of the problem is not that of each file.

    def row(path: Path, name: str) -> list[Graded]:
        if not path.is_file():  # Reading a pipe would wait for ever.
            raise InputError(f"{path.name} is not a regular file.")
        verdict = checker.verdict(path)
        return [Graded(name, verdict, str(verdict))]

    yield from each_graded(folder, files, row)


def each_graded(
    folder: Path, files: list[Path], rows_of: Callable[[Path, str], Iterable[Graded]]
) -> Iterator[Graded]:
    """Whatever one file does, and even if the fault is ours, the others still get their rows."""
    for count, path in enumerate(files):
        report("checking the files", count / len(files))
        name = path.relative_to(folder).as_posix()
        try:
            yield from rows_of(path, name)
        except InputError as error:
            yield Graded(name, None, str(error))
        except Exception as error:
            yield Graded(name, None, f"{path.name} cannot be checked: {error!r:.200}")

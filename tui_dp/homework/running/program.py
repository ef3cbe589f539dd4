"""The user's own function, from Python or from a file."""

from __future__ import annotations

import os
import re
import sys
from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ...base.capture import real_output
from ...base.errors import InputError
from ...base.progress import OwnCodeTask, report
from ...base.text import printable
from ...model.environment import Environment
from ...model.mdp import MDP
from ...solvers.options import TIME_LIMIT
from .arguments import Arguments
from .call import Call, Stopwatch, out_of_time
from .child import Job
from .outline import SCRIPT, Outline, outline_of
from .printed import KEPT_LINES, Printed
from .report import Place, ProgramError, Report, TimeLimitError
from .source import SourceFile
from .workers import Process, Thread, Worker, reports_from

__all__ = ["Program", "ProgramError", "Report"]

QUIET_SECONDS = 5.0  # of waiting for the function, after which a line says so
SAY_WHICH = 'Say which in its `def` line, as `P: "costs"` or `P: "rewards"`.'
TRIAL_SECONDS, TRIAL_REPORTS = 5.0, 2000  # for a call that is only to show what the code does
SOLVER = re.compile(r"(?i)(value|policy|q)_?(iter|eval)|^[pv]i$")
EVALUATION = re.compile(r"(?i)^(?!.*(improve|(policy|value)_?iter)).*(eval|predict)")
LEAST, MOST = 3.5, 7.25


def small_lake() -> Environment:
    """Sixteen states and four actions, which much homework takes for granted."""

    def moves(state: int, action: int) -> list[tuple[float, int, float, bool]]:
        ahead = (min(state + 1 + action, 15), max(state - 1, 0))
        return [(0.5, to, float(to == 15), to == 15) for to in ahead]

    table = [[moves(state, action) for action in range(4)] for state in range(15)]
    return Environment(MDP.from_table([*table, [[(1.0, 15, 0.0, True)]] * 4]))


def two_amounts() -> Environment:
    """State 0 offers the least or the most. State 1 leads there for nothing."""
    doors = [[(1.0, 2, amount, True)] for amount in (LEAST, MOST, LEAST, MOST)]
    stay = [[(1.0, 2, 0.0, True)]] * 4
    return Environment(MDP.from_table([doors, [[(1.0, 0, 0.0, False)]] * 4, stay]))


class Program:
    """Made from a function, or from "FILE" or "FILE:FUNCTION". A file may hold several solvers.

    Raises InputError if there is no such file. Any fault in the file is kept as `fault`, and
    raised by `reports`, so that the app can open on it and wait for a better one.
    """

    def __init__(self, given: Callable[..., Any] | str | os.PathLike[str], title: str = "") -> None:
        """`title` is the name under which a plugin has registered the function."""
        self.given, self.title = given, title
        self.printed: deque[str] = deque(maxlen=KEPT_LINES)  # the latest lines
        self.fault: ProgramError | None = None
        self.path: Path | None = None  # only of a file, which can be read again
        self.solvers: list[str] = []  # all that its file holds, if none was named
        self.learns = False  # It has been seen to learn from samples.
        self.is_quiet = False  # What it prints is kept, but not shown.
        if callable(given):
            try:
                self.outline = outline_of(given)
            except (TypeError, ValueError):
                raise InputError(f"the parameters of {given!r:.80} cannot be read.") from None
            return
        named = re.fullmatch(
            r"(.+\.(?:py|ipynb))(?::(.*))?", os.fspath(given), re.IGNORECASE | re.DOTALL
        )
        if not named:
            raise InputError(
                f"an algorithm's file must end in .py or .ipynb, unlike {os.fspath(given)!r}."
            )
        self._source = SourceFile.read(named[1])
        self.path = self._source.path
        try:
            self.solvers = [] if named[2] else self._solvers()
            if len(self.solvers) > 1:
                choices = " or ".join(f"{named[1]}:{name}" for name in self.solvers)
                problem = f"it has several solvers. Say which to run, with --algorithm {choices}"
                raise ProgramError(problem, Place(named[1]))
            self.outline = self._source.outline(named[2] or self.solvers[0])
        except ProgramError as fault:
            self.fault, self.outline = fault, Outline(named[2] or self.path.stem)

    def picking(self, name: str) -> Program:
        """One function of the same file."""
        program = Program(f"{self._source.file}:{name}")
        program.solvers = self.solvers
        return program

    def _solvers(self) -> list[str]:
        """The ways into the file that prove to be solvers, but for those that only call one."""
        source = self._source
        entries = source.entries()
        if len(entries) > 1:
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                seen = dict(zip(entries, pool.map(self._trial, entries), strict=True))
            entries = [name for name in entries if seen[name] in ("gives", "sweeps")]
            entries = entries or [name for name in seen if seen[name] == "learns"]
            failing = [name for name in seen if seen[name] == "fails"]
            entries = entries or [name for name in failing if name != SCRIPT] or failing
            used = {each for name in entries for each in source.uses(name)}
            outlines = {name: source.outline(name) for name in entries}
            # An evaluation that is not given its policy means nothing apart from its caller.
            parts = {name for name in used if EVALUATION.search(name.rpartition(".")[2])}
            entries = [name for name in entries if outlines[name].evaluates or name not in parts]
            whole = {name for name in entries if not outlines[name].evaluates}
            entries = [
                name
                for name in entries
                if not source.uses(name) & (set(entries) if name == SCRIPT else whole)
                or (seen[name] == "gives" and outlines[name].parameter("gamma"))
            ]
        if not entries:
            problem = "it has no solver, such as `def value_iteration(P, gamma):` with its sweeps."
            raise ProgramError(problem, Place(source.file))
        return entries

    def _trial(self, name: str) -> Literal["gives", "sweeps", "learns", "fails", None]:
        """What a function does on a small lake: gives a result, only sweeps, learns or fails."""
        program = self.picking(name)
        program.is_quiet, outline = True, program.outline
        policy = 1 if outline.evaluates else None
        reports = program.reports(small_lake(), 0.9, policy=policy, time_limit=TRIAL_SECONDS)
        seen: list[Report] = []
        has_failed = False
        try:
            with closing(reports):
                seen.extend(islice(reports, TRIAL_REPORTS))
        except ProgramError:
            has_failed = True
        if len(seen) > 1:
            return "learns" if program.learns else "sweeps" if seen[-1].watched else "gives"
        if outline.parameter("values") or program.learns:
            return None
        # A broken solver must not be passed over, and it has shown nothing but its `def` line.
        is_discounted = outline.parameter("gamma")
        if SOLVER.search(name.rpartition(".")[2]) or (is_discounted and outline.parameter("theta")):
            return "sweeps"
        if has_failed:
            return "fails"
        return "gives" if is_discounted and seen and np.any(seen[0].values) else None

    @property
    def name(self) -> str:
        """The function's name."""
        return self.outline.name

    @property
    def label(self) -> str:
        """How results name it. For a file or a plugin, --algorithm takes this."""
        if self.path:
            return self._source.file if self.fault else f"{self._source.file}:{self.name}"
        return self.title or self.name

    @property
    def about(self) -> str:
        """A few words for the menu."""
        described = self.title and (self.given.__doc__ or "").strip().partition("\n")[0]
        return printable(described or "your own function").rstrip(".")

    @property
    def takes_policy(self) -> bool:
        return self.outline.parameter("policy") is not None or self.name == SCRIPT

    @property
    def evaluates(self) -> bool:
        """Whether it finds the values of a given policy, and not the optimal ones."""
        return self.outline.evaluates

    def takes_costs(self, env: Environment) -> bool:
        """Whether its table holds costs, and its values are costs. Else both are rewards.

        Raises ProgramError if the model is one of costs, and a trial does not tell.
        """
        if not env.costs or self.evaluates:
            return env.costs and self.outline.unit != "rewards"
        if self._unit is None:
            raise ProgramError(
                f"this is a model of costs, and it is not plain whether {self.name} minimises "
                f"costs or maximises rewards. {SAY_WHICH}",
                Place(self.label),
            )
        return self._unit == "costs"

    @cached_property
    def _unit(self) -> str | None:
        """What its annotation says, or else whether it is seen to seek the least or the most."""
        if self.outline.unit:
            return self.outline.unit
        with closing(self.reports(two_amounts(), 0.5, time_limit=TRIAL_SECONDS)) as reports:
            last = deque(islice(reports, TRIAL_REPORTS), maxlen=1).pop()
        if last.values is None and last.q is None:
            return {0: "costs", 1: "rewards"}.get(int(np.ravel(last.policy)[0]) % 2)
        amounts = last.q[1] if last.values is None and last.q is not None else last.values
        assert amounts is not None
        reached = 2 * amounts[0] if last.values is None else amounts[0]
        return {LEAST: "costs", MOST: "rewards"}.get(round(float(np.nan_to_num(reached)), 2))

    def why_endless(self, gamma: float) -> str:
        """The likely cause if it does not end at this gamma, and what to try; or nothing."""
        if gamma < 1:
            return ""
        own = self.outline.gamma if self.outline.gamma and self.outline.gamma < 1 else None
        replaced = f", which replaced the function's own default of {own}" if own else ""
        return (
            f"The likely cause is a gamma of 1{replaced}. Try --gamma {own or 0.99}: without a "
            "discount, the values of a policy that never ends may never settle."
        )

    def is_right(self) -> bool | None:
        """The judge's verdict on the latest call, or None if no judge has followed it."""
        return None

    def reloaded(self) -> Program:
        """The same function, from the file as it is now. Raises InputError if that is gone."""
        return Program(self.given, self.title)

    def reports(
        self,
        env: Environment,
        gamma: float,
        *,
        policy: Any = None,
        theta: float | None = None,
        time_limit: float | None = None,
    ) -> Generator[Report]:
        """Call the function afresh, and give each yield, and then the return if it has a value.

        There may be no end to them; `close` stops the function. `policy` is in any form that
        `as_policy` takes. A function that evaluates gets the environment's own by default, or else
        the uniform one. `time_limit` is in seconds of the function's own running, in all. While it
        waits, this calls `report`, so it can be cancelled. The reports are in rewards, whatever
        the function works in. Raises ProgramError.
        """
        if self.fault:
            raise self.fault
        if policy is None and self.evaluates:
            policy = "uniform" if env.policy is None else env.policy
        costs, limit = self.takes_costs(env), time_limit or TIME_LIMIT
        arguments = Arguments.of(env, gamma, policy, theta, costs)
        # A function from Python prints where it always did. Other code must keep off our output.
        printed = Printed(
            self.printed,
            None if self.path or self.title else real_output(sys.stdout),
            self.is_quiet,
        )
        worker: Worker
        if callable(self.given):
            inner = getattr(self.given, "func", self.given)
            path = getattr(getattr(inner, "__code__", None), "co_filename", self.name)
            call = Call(arguments, self.outline, Path(path).name, path, limit)
            worker = Thread(call, self.given, printed)
        else:
            worker = Process(Job(self._source, self.outline, arguments.pickled(), limit))
        waiting = _Waiting(self.name, limit, self.why_endless(gamma))
        reports = reports_from(worker, printed.write, waiting.tell)
        try:
            waiting.start()
            for each in reports:
                waiting.stop()
                if SOLVER.search(self.name):  # It only tries its policy between its sweeps.
                    each = each._replace(sampled=False)
                self.learns = self.learns or each.sampled
                yield each.negated() if costs else each
                waiting.start()
        except TimeLimitError as late:
            raise out_of_time(limit, late.place, self.why_endless(gamma)) from None
        finally:
            reports.close()
            printed.finish()


class _Waiting(Stopwatch):
    """The time spent in waiting for a function, which is not left to pass in silence."""

    def __init__(self, name: str, limit: float, cause: str) -> None:
        super().__init__()
        self._name = printable(name)
        self._notice = f"{self._name} is still running, and has up to {limit:g} s. {cause}".strip()

    def tell(self) -> None:
        report(OwnCodeTask(f"running {self._name}"))
        if self._notice and self.seconds > QUIET_SECONDS:
            # On a terminal, a progress bar holds the line. It is drawn again below.
            erase = "\r\x1b[K" if sys.stderr.isatty() else ""
            print(f"{erase}tui-dp: {self._notice}", file=sys.stderr)
            self._notice = ""

"""The user's own function, from Python or from a file."""

from __future__ import annotations

import os
import re
import sys
from collections import deque
from collections.abc import Callable, Generator
from functools import cached_property
from pathlib import Path
from typing import Any

from ...base.capture import real_output
from ...base.errors import InputError
from ...base.progress import OwnCodeTask, report
from ...base.text import printable
from ...model.environment import Environment
from ...solvers.options import TIME_LIMIT
from .arguments import Arguments
from .call import Call, Stopwatch, out_of_time
from .child import Job
from .outline import SCRIPT, Outline, outline_of
from .printed import KEPT_LINES, Printed
from .report import Place, ProgramError, Report, TimeLimitError
from .source import SourceFile
from .trials import SOLVER, solvers_in, unit_of
from .workers import Process, Thread, Worker, reports_from

__all__ = ["Program", "ProgramError", "Report"]

QUIET_SECONDS = 5.0  # of waiting for the function, after which a line says so
SAY_WHICH = 'Say which in its `def` line, as `P: "costs"` or `P: "rewards"`.'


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
            self.solvers = [] if named[2] else solvers_in(self._source, self.picking)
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

    @property
    def name(self) -> str:
        """The function's name."""
        return self.outline.name

    @property
    def label(self) -> str:
        """How results name it. For a file or a plugin, --algorithm takes this."""
        if self.path:
            return self._source.file if self.fault else f"{self._source.file}:{self.outline.entry}"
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
        return self.outline.unit or unit_of(self)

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

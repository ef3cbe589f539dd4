"""The user's own function, from Python or from a file."""

from __future__ import annotations

import os
import re
import sys
from collections import deque
from collections.abc import Callable, Generator
from contextlib import closing
from copy import copy
from functools import partial
from pathlib import Path
from queue import Empty
from typing import Any

from ...base.capture import real_output
from ...base.errors import InputError
from ...base.progress import OwnCodeTask, report
from ...base.text import printable
from ...host.settings import docstring
from ...model.environment import Environment
from ...solvers.options import TIME_LIMIT
from .arguments import Arguments
from .call import Call, Stopwatch, out_of_time
from .child import Job
from .outline import SCRIPT, Outline, outline_of, parts_of_script
from .printed import KEPT_LINES, Printed
from .report import Place, ProgramError, Report, TimeLimitError
from .source import SourceFile
from .trials import LEAST, MOST, Trials, solvers_among
from .workers import Process, Thread

TRIAL_SECONDS = 10.0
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
        self.solvers: dict[str, Trials] = {}  # all that its file holds, if none was named
        self.learns = False  # It has been seen to learn from samples.
        self.is_quiet = False  # What it prints is kept, but not shown.
        if callable(given):
            try:
                self.trials = self._trials(outline_of(given))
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
            self.solvers = self._solvers([named[2]] if named[2] else self._source.entries())
            if not self.solvers:
                problem = (
                    "it has no solver, such as `def value_iteration(P, gamma):` with its sweeps."
                )
                raise ProgramError(problem, Place(named[1]))
            if len(self.solvers) > 1:
                choices = " or ".join(f"{named[1]}:{name}" for name in self.solvers)
                problem = f"it has several solvers. Say which to run, with --algorithm {choices}"
                raise ProgramError(problem, Place(named[1]))
            [self.trials] = self.solvers.values()
        except ProgramError as fault:
            self.fault, self.trials = fault, self._trials(Outline(named[2] or self.path.stem))

    def _solvers(self, names: list[str]) -> dict[str, Trials]:
        outlines = [self._source.outline(name) for name in names]
        if outlines and outlines[-1].name == SCRIPT:
            asked, survey = outlines.pop(), self._trials(Outline(SCRIPT)).plain
            parts = parts_of_script(dict(survey.conduct.solving_lines), self._source.text)
            if asked.lines:
                parts = [each for each in parts if each.lines and each.lines[0] == asked.lines[0]]
            outlines += parts
            if not outlines or (not parts and isinstance(survey.fault, TimeLimitError)):
                outlines.append(asked)
        found = {each.entry: self._trials(each) for each in outlines}
        return {name: found[name] for name in solvers_among(found)} if len(found) > 1 else found

    def _trials(self, outline: Outline) -> Trials:
        return Trials(
            outline, partial(self._run, TRIAL_SECONDS, Printed(deque(maxlen=0), is_quiet=True), "")
        )

    def picking(self, name: str) -> Program:
        """One of the solvers in its file."""
        program = copy(self)
        program.given, program.trials = f"{self._source.file}:{name}", self.solvers[name]
        program.fault, program.printed, program.learns = None, deque(maxlen=KEPT_LINES), False
        return program

    @property
    def outline(self) -> Outline:
        return self.trials.outline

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
        if self.fault and self.solvers:
            return "your file, whose solvers follow"
        described = self.title and docstring(self.given).partition("\n")[0]
        return printable(described or "your own function").rstrip(".")

    @property
    def takes_policy(self) -> bool:
        return self.outline.parameter("policy") is not None or self.name == SCRIPT

    @property
    def evaluates(self) -> bool:
        return self.trials.evaluates

    @property
    def own_discount(self) -> float | None:
        return None if self.fault else self.trials.own_discount

    def takes_costs(self, env: Environment) -> bool:
        """Whether its table holds costs, and its values are costs. Else both are rewards.

        Raises ProgramError if the model is one of costs, and a trial does not tell.
        """
        if not env.costs or self.outline.unit or self.evaluates:
            return env.costs and self.outline.unit != "rewards"
        trial = self.trials.plain
        if trial.earns(LEAST, MOST) or trial.diverges:  # That would show with either table.
            return trial.earns(LEAST)
        raise trial.fault or ProgramError(
            f"this is a model of costs, and it is not plain whether {self.name} minimises "
            f"costs or maximises rewards. {SAY_WHICH}",
            Place(self.label),
        )

    def why_endless(self, gamma: float) -> str:
        """A possible cause if it does not end at this gamma, and what to try; or nothing."""
        if gamma < 1:
            return ""
        own = self.outline.gamma if self.outline.gamma and self.outline.gamma < 1 else None
        replaced = f", which replaced the function's own default of {own}" if own else ""
        return (
            f"One possible cause is a gamma of 1{replaced}. Try --gamma {own or 0.99}: without a "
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
        outline = self.trials.plain.outline if self.outline.may_misread else self.outline
        allowed = f"{limit:g} s of the processor's time" if self.path else f"{limit:g} s"
        notice = f"{self.name} is still running, and has up to {allowed}. {self.why_endless(gamma)}"
        try:
            with closing(self._run(limit, printed, notice, arguments, outline)) as reports:
                for each in reports:
                    self.learns = self.learns or (each.sampled and self.trials.learns)
                    each = each._replace(sampled=self.learns)
                    yield each.negated() if costs else each
        except TimeLimitError as late:
            raise out_of_time(limit, late.place, self.why_endless(gamma)) from None

    def _run(
        self, limit: float, printed: Printed, notice: str, arguments: Arguments, outline: Outline
    ) -> Generator[Report]:
        """`notice` is what to say if the wait grows long."""
        worker: Process | Thread
        if callable(self.given):
            inner = getattr(self.given, "func", self.given)
            path = getattr(getattr(inner, "__code__", None), "co_filename", outline.name)
            call = Call(arguments, outline, Path(path).name, path, limit)
            worker = Thread(call, self.given, printed)
        else:
            worker = Process(Job(self._source, outline, arguments.pickled(), limit))
        waited, notice = Stopwatch(), printable(notice.strip())
        try:
            while True:
                try:
                    waited.start()
                    message = worker.receive()
                except Empty:
                    message = ""
                waited.stop()
                if message is None:
                    return
                if isinstance(message, ProgramError):
                    raise message
                if isinstance(message, Report):
                    yield message
                    continue
                printed.write(message)
                report(OwnCodeTask(f"running {printable(outline.name)}"))
                if notice and waited.seconds > QUIET_SECONDS:
                    # On a terminal, a progress bar holds the line. It is drawn again below.
                    erase = "\r\x1b[K" if sys.stderr.isatty() else ""
                    print(f"{erase}tui-dp: {notice}", file=sys.stderr)
                    notice = ""
        finally:
            worker.end()
            printed.finish()

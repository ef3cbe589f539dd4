"""The user's own function, from Python or from a file."""

from __future__ import annotations

import os
import re
import sys
from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from copy import copy
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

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
from .trials import AMOUNTS, LEAST, MOST, TRIAL_GAMMA, Trial, evaluates, solvers_among, trial_model
from .workers import Process, Thread, Worker, reports_from

__all__ = ["Program", "ProgramError", "Report"]

TRIAL_SECONDS, TRIAL_REPORTS = 5.0, 2000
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
        self.solvers: dict[str, Outline] = {}  # all that its file holds, if none was named
        self.learns = False  # It has been seen to learn from samples.
        self.is_quiet = False  # What it prints is kept, but not shown.
        self.policy_from: str | None = None  # in the latest call; empty if the code gave it
        self._trials: dict[tuple[Any, ...], Trial] = {}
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
            [self.outline] = self.solvers.values()
        except ProgramError as fault:
            self.fault, self.outline = fault, Outline(named[2] or self.path.stem)

    def _solvers(self, names: list[str]) -> dict[str, Outline]:
        outlines = [self._source.outline(name) for name in names if name != SCRIPT]
        if SCRIPT in names:
            starts = self._as(Outline(SCRIPT)).trial().conduct.solving_lines
            ends = [*(start - 1 for start in starts[1:]), len(self._source.text.splitlines())]
            for lines in zip(starts, ends, strict=False):
                outlines.append(Outline(SCRIPT, lines=lines, is_one_of_several=len(starts) > 1))
            outlines = outlines or [Outline(SCRIPT)]
        programs = {each.entry: self._as(each) for each in outlines}
        if len(programs) > 1:
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                trials = dict(
                    zip(programs, pool.map(Program._fitting, programs.values()), strict=True)
                )
            learners = {name for name in trials if trials[name].solves and programs[name]._samples}
            programs = {name: programs[name] for name in solvers_among(trials, learners)}
        return {name: each.outline for name, each in programs.items()}

    def _as(self, outline: Outline) -> Program:
        program = copy(self)
        program.outline, program.fault, program.printed = outline, None, deque(maxlen=KEPT_LINES)
        return program

    def picking(self, name: str) -> Program:
        """One of the solvers in its file."""
        program = self._as(self.solvers[name])
        program.given = f"{self._source.file}:{name}"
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

    def trial(
        self,
        door: int | None = None,
        gamma: float = TRIAL_GAMMA,
        bonus: float = 0.0,
        misfits: tuple[str, ...] = (),
    ) -> Trial:
        """A call on the trial model. `door` is the action of the policy that it is given."""
        key = (self.outline.entry, self.outline.lines, door, gamma, bonus, misfits)
        if key not in self._trials:
            policy = 0 if door is None and self.outline.needs("policy") else door
            arguments = replace(Arguments.of(trial_model(), gamma, policy, None), bonus=bonus)
            outline, seen, fault = replace(self.outline, misfits=misfits), list[Report](), None
            printed = Printed(deque(maxlen=0), is_quiet=True)
            try:
                with closing(self._run(arguments, outline, TRIAL_SECONDS, printed)) as reports:
                    seen.extend(islice(reports, TRIAL_REPORTS))
            except ProgramError as error:
                fault = error
            self._trials[key] = Trial(outline, seen, fault)
        return self._trials[key]

    def _fitting(
        self, door: int | None = None, gamma: float = TRIAL_GAMMA, bonus: float = 0
    ) -> Trial:
        return self.trial(door, gamma, bonus, self._misfits)

    @property
    def _misfits(self) -> tuple[str, ...]:
        """Arrays in a wrong order may run too, so they are tried until the result is right."""
        misfits: tuple[str, ...] = ()
        while self.outline.needs("R") and (trial := self.trial(misfits=misfits)).reports:
            if trial.earns(*AMOUNTS) and 0 < trial.discount <= 1:
                return misfits
            if not trial.reports[0].form:
                break
            misfits += (trial.reports[0].form,)
        return ()

    @property
    def evaluates(self) -> bool:
        """Whether it finds the values of a given policy, and not the optimal ones."""
        return bool(self.outline.parameter("policy")) and evaluates(self._fitting(), self._fitting)

    @property
    def _samples(self) -> bool:
        """Whether its values come from what its steps pay, and not from the model's table."""
        trial = self._fitting()
        if not trial.conduct.played:
            return False
        if trial.fault or not np.nan_to_num(trial.values).any():
            return isinstance(trial.fault, TimeLimitError | None) or not trial.earns(*AMOUNTS)
        return not np.array_equal(trial.values, self._fitting(bonus=1.0).values)

    @property
    def own_discount(self) -> float | None:
        """The one that it is seen to keep, if it is given none."""
        if self.fault or self.outline.parameter("gamma"):
            return None
        trial = self._fitting()
        own = trial.discount
        if not 0 < own <= 1 or abs(own - TRIAL_GAMMA) < 0.01:
            return None
        if trial.conduct.has_discount and (own == 1 or self.name == SCRIPT):
            return None  # It has a variable for the discount, and ignores it.
        return own if self._fitting(gamma=own).discount == own else None

    def takes_costs(self, env: Environment) -> bool:
        """Whether its table holds costs, and its values are costs. Else both are rewards.

        Raises ProgramError if the model is one of costs, and a trial does not tell.
        """
        if not env.costs or self.outline.unit or self.evaluates:
            return env.costs and self.outline.unit != "rewards"
        trial = self._fitting()
        if trial.earns(LEAST, MOST):
            return trial.earns(LEAST)
        raise trial.fault or ProgramError(
            f"this is a model of costs, and it is not plain whether {self.name} minimises "
            f"costs or maximises rewards. {SAY_WHICH}",
            Place(self.label),
        )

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
        outline = replace(self.outline, misfits=self._misfits)
        self.policy_from = None
        try:
            with closing(self._run(arguments, outline, limit, printed)) as reports:
                for each in reports:
                    self.learns = self.learns or (each.sampled and self._samples)
                    if each.policy is not None:
                        self.policy_from = each.policy_from
                    each = each._replace(sampled=self.learns)
                    yield each.negated() if costs else each
        except TimeLimitError as late:
            raise out_of_time(limit, late.place, self.why_endless(gamma)) from None

    def _run(
        self, arguments: Arguments, outline: Outline, limit: float, printed: Printed
    ) -> Generator[Report]:
        worker: Worker
        if callable(self.given):
            inner = getattr(self.given, "func", self.given)
            path = getattr(getattr(inner, "__code__", None), "co_filename", self.name)
            call = Call(arguments, outline, Path(path).name, path, limit)
            worker = Thread(call, self.given, printed)
        else:
            worker = Process(Job(self._source, outline, arguments.pickled(), limit))
        waiting = _Waiting(self.name, limit, self.why_endless(arguments.gamma))
        try:
            with closing(reports_from(worker, printed.write, waiting.tell)) as reports:
                waiting.start()
                for each in reports:
                    waiting.stop()
                    yield each
                    waiting.start()
        finally:
            printed.finish()


class _Waiting(Stopwatch):
    """The time spent in waiting for a function, which is not left to pass in silence."""

    def __init__(self, name: str, limit: float, cause: str) -> None:
        super().__init__()
        self._name = printable(name)
        self._notice = f"{self._name} is still running, and has up to {limit:g} s. {cause}".strip()
        if limit == TRIAL_SECONDS:
            self._notice = ""

    def tell(self) -> None:
        report(OwnCodeTask(f"running {self._name}"))
        if self._notice and self.seconds > QUIET_SECONDS:
            # On a terminal, a progress bar holds the line. It is drawn again below.
            erase = "\r\x1b[K" if sys.stderr.isatty() else ""
            print(f"{erase}tui-dp: {self._notice}", file=sys.stderr)
            self._notice = ""

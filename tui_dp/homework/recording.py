"""The history of the user's own function, which may print, fail, hang or be wrong."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Generator
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any

from ..base.errors import InputError
from ..base.progress import COMPILING, current_watcher, watching
from ..model.environment import Environment
from ..results.running import run_of
from ..scene.findings import Basis, Findings, JudgeFor, Judgement
from ..session.history import History
from ..solvers.criteria import Problem
from ..solvers.method import Method
from ..solvers.step import Step, Stop
from .running.algorithm import program_of, with_program
from .running.ending import MAX_YIELDS, MOST_PATIENCE, as_judged
from .running.program import Program
from .running.report import Place, ProgramError, Report

CHOOSE = "it has several solvers: {}. Choose one in the menu of algorithms."
SHOWN_LINES = 12  # of what it printed, for each step
SCOUTING_SECONDS = 0.7  # for which the function runs ahead of the user, to be judged
LAST_STEP_SECONDS = 1.0  # for the step that is under way by then, before it is broken off
SLOW_SECONDS = 2.0  # A function whose first step takes longer does not run ahead.


class _Tap(Program):
    """The same program for one run alone. It keeps its reports, which say more than steps do."""

    def __init__(self, program: Program) -> None:
        vars(self).update(vars(program))
        self.printed = deque(maxlen=SHOWN_LINES)
        self.unread: deque[Report] = deque()
        self._count = 0

    def reports(self, *arguments: Any, **options: Any) -> Generator[Report]:
        self.printed.clear()
        with closing(super().reports(*arguments, **options)) as reports:
            for number, report in enumerate(reports):
                if number == self._count:  # A second call repeats the earlier ones.
                    self.unread.append(report)
                    self._count += 1
                yield report


class _OutOfTime(BaseException):
    """Ends the scouting. It is no Exception, so that nothing takes it for a failure."""


class Recording(History):
    """A fault of the function is not raised. It ends the run at the last step that was made."""

    def __init__(
        self,
        env: Environment,
        problem: Problem,
        method: Method,
        budget: int,
        judge_for: JudgeFor | None,
    ) -> None:
        program = program_of(method)
        self._tap = _Tap(program)
        super().__init__(run_of(env, problem, with_program(method, self._tap)), budget)
        self.method = method
        self._fault: ProgramError | None = None
        self._cancelled = self._watched = False
        self._why_endless = program.why_endless(problem.gamma)
        self._printed: list[tuple[str, ...]] = [()]  # for each step
        self._sources: list[Basis] = ["values"]
        self._judgement, self._run_judge = Judgement(), None
        # A learner has no sweeps to judge, and a plugin's algorithm is no homework to remark on.
        self._is_homework = not program.title
        if program.fault and program.solvers:
            self._fail(
                ProgramError(CHOOSE.format(", ".join(program.solvers)), Place(program.label))
            )
        elif program.fault:
            self._fail(program.fault)
        elif judge_for and not self.run.target.refusal:
            self._run_judge = judge_for(env, problem.gamma, method)

    @property
    def wrong_at(self) -> int | None:
        error = self._judgement.error
        return error.position if error else None

    def findings(self, index: int) -> Findings:
        is_last = index == len(self) - 1
        broke_off = is_last and (self._fault or self._cancelled)
        return Findings(
            position=index,
            judgement=self._judgement,
            source=self._sources[index],
            printed=tuple(self._tap.printed) if broke_off else self._printed[index],
            fault=self._fault if is_last else None,
            cancelled=is_last and self._cancelled,
            why_endless=self._why_endless if is_last and self._cancelled else "",
            watched=self._watched,
            learns=self._tap.learns,
        )

    def reach(self, index: int) -> int:
        if len(self) <= index and not self.finished:
            self._cancelled = True  # unless this comes to an end
            is_first, began = len(self) == 1, time.monotonic()
            self._run_on(index)
            self._cancelled = False
            if is_first and time.monotonic() - began < SLOW_SECONDS:
                self._scout()
        return max(0, min(index, len(self) - 1))

    def _run_on(self, index: int) -> None:
        watcher = current_watcher()

        def with_output(task: str, done: float | None) -> None:
            if self._tap.printed and task != COMPILING:
                task += f" · it printed: {self._tap.printed[-1]:.60}"
            watcher(task, done)

        try:
            with watching(with_output):
                super().reach(index)
        except ProgramError as fault:
            self._fail(fault)
        except InputError as error:  # The model cannot be given to it, or its policy fits none.
            self._fail(ProgramError(str(error), Place(self._tap.label)))

    def _scout(self) -> None:
        """Run ahead for a moment, since only later steps tell a wrong one from another path."""
        watcher, deadline = current_watcher(), time.monotonic() + SCOUTING_SECONDS

        def impatient(task: str, done: float | None) -> None:
            watcher(task, done)
            if task != COMPILING and time.monotonic() > deadline + LAST_STEP_SECONDS:
                raise _OutOfTime

        with suppress(_OutOfTime), watching(impatient):
            while self._run_judge and not self.finished and time.monotonic() < deadline:
                if self._judgement.right is not None or not self._is_homework:
                    break
                self._run_on(len(self))

    def _fail(self, fault: ProgramError) -> None:
        self._fault = fault
        self.last = replace(self.last, stop=Stop(str(fault).partition("\n")[0], failed=True))

    def _append(self, step: Step) -> None:
        super()._append(step)
        unread, printed = self._tap.unread, tuple(self._tap.printed)
        report = unread.popleft() if unread else None  # Its end may bring none.
        self._watched |= bool(report and report.watched)
        self._sources.append(_source_of(report) if report else self._sources[-1])
        self._printed.append(self._printed[-1] if printed == self._printed[-1] else printed)
        if self._tap.learns:
            self._run_judge, self._judgement = None, Judgement()
        elif self._run_judge and self._tap.path and len(self) == 2:
            own = self._tap.own_discount
            if own and own != self.run.problem.gamma:
                said = f"Not checked: it keeps a discount of its own. Set gamma to {own:g}."
                self._run_judge, self._judgement = None, Judgement(lines=(said,))
        if not self._run_judge:
            return
        try:
            # A verdict that was broken off halfway could not be taken up again.
            with watching(lambda task, done: None):
                if report:
                    self._take(self._run_judge.see(report))
                if self._ended_by_itself(step):
                    judgement = self._run_judge.finish()
                    self._take(judgement)
                    self.last = replace(
                        step, stop=step.stop and as_judged(step.stop, judgement.right)
                    )
        except InputError as error:
            self._run_judge, self._judgement = None, Judgement(lines=(f"Not checked: {error}",))

    def _ended_by_itself(self, step: Step) -> bool:
        """A run that an option or a limit cut short cannot be blamed for where it ends."""
        if not step.stop:
            return False
        if step.kind == "solve" or step.converged or self._judgement.right is False:
            return True
        # If it yields after each backup, a large model may stand still for longer than we wait.
        has_settled = step.sweep < MAX_YIELDS and 2 * len(step.values) <= MOST_PATIENCE
        return step.stop.failed and has_settled

    def _take(self, judgement: Judgement) -> None:
        if not self._is_homework:
            return
        if (error := judgement.error) and error.position >= len(self):
            judgement = replace(judgement, error=replace(error, position=len(self) - 1))
        self._judgement = judgement


def _source_of(report: Report) -> Basis:
    if report.values is not None:
        return "values"
    return "policy" if report.q is None else "Q-table"

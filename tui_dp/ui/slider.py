"""One open slider: the value that is wanted, the one that is shown, and the search along it."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from ..base.errors import InputError
from ..base.progress import report
from ..model.environment import Environment
from ..session.scale import Scale
from ..session.survey import Survey, surveys
from ..session.trial import Trial
from ..session.workbench import Workbench
from .driver import Driver
from .jobs import Jobs

if TYPE_CHECKING:
    from ..results.vary_search import Switch

CALM_SECONDS = 0.15  # after a move, before the search takes its share of the processor again
NEWS_SECONDS = 0.1  # between the search's reports to the screen


class Attempt(NamedTuple):
    """A value that was solved for, and why it was refused, if it was."""

    value: float
    refusal: str = ""


class Passed(NamedTuple):
    """The last switch that the picture went past."""

    switch: Switch
    rising: bool


class Slider:
    """Belongs to the screen's thread, except where it says otherwise."""

    def __init__(
        self,
        trial: Trial,
        value: float,
        driver: Driver,
        searches: Jobs,
        on_shown: Callable[[Slider], object],
    ) -> None:
        """`on_shown` is called each time that the picture has followed. Call `start` next."""
        self.trial, self.number = trial, trial.number
        self.driver, self.searches, self._on_shown = driver, searches, on_shown
        self.value = value  # where the knob is
        self.shown: float | None = None  # the value that the picture is for
        self.attempt: Attempt | None = None  # the last one
        self.passed: Passed | None = None
        self.survey = Survey(self.number.usual_scale(value).holding(value))
        self._queued = False
        self._moved_at = 0.0

    @property
    def scale(self) -> Scale:
        return self.survey.scale

    @property
    def refusal(self) -> str:
        """Why the value at the knob has no picture. Empty if it has one, or may yet get one."""
        return self.attempt.refusal if self.attempt and self.attempt.value == self.value else ""

    def start(self) -> None:
        """Show the first value, and begin the search."""
        self._ask_for_picture()
        self.search(self.scale)

    def go(self, value: float) -> None:
        """Move the knob. The picture follows as soon as it can, and skips values left behind."""
        if value != self.value:
            self.value = value
            self._ask_for_picture()

    def _ask_for_picture(self) -> None:
        self._moved_at = time.monotonic()
        if not self._queued:  # Otherwise the job that waits will find the new value.
            self._queued = True
            self.driver.do(self._solve_for_newest, then=self._take)

    def _solve_for_newest(self, workbench: Workbench) -> Attempt:
        """On the driver's thread."""
        self._queued = False
        value = self.value
        try:
            self.trial.show(workbench, value)
        except InputError as error:
            return Attempt(value, refusal=str(error))
        return Attempt(value)

    def _take(self, attempt: Attempt) -> None:
        self.attempt = attempt
        if attempt.refusal:
            return
        before, self.shown = self.shown, attempt.value
        if before is not None and (crossed := self.survey.crossed(before, attempt.value)):
            self.passed = Passed(crossed[-1], rising=attempt.value > before)
        elif not self.survey.done:  # It may have gone past a switch that is not yet known.
            self.passed = None
        self._on_shown(self)

    def search(self, scale: Scale) -> None:
        """Take this range, and search it in place of any other."""
        self.survey, self.passed = Survey(scale), None
        self.searches.cancel()
        self.searches.submit(partial(self._search, scale))

    def _search(self, scale: Scale) -> None:
        """On the thread of `searches`."""
        due = 0.0
        for survey in surveys(self._build_when_calm, scale, self.trial.method_for):
            if survey.done or time.monotonic() >= due:
                self.searches.call(self._learn, survey)
                due = time.monotonic() + NEWS_SECONDS

    def _build_when_calm(self, value: float) -> tuple[Environment, float]:
        """On the thread of `searches`. It gives way to the picture, which it would slow."""
        report("looking for switches")
        while self.driver.jobs.busy or time.monotonic() < self._moved_at + CALM_SECONDS:
            time.sleep(0.02)
            report("looking for switches")
        return self.trial.build(value)

    def _learn(self, survey: Survey) -> None:
        if survey.scale is self.scale:  # News of an earlier range may have been on its way.
            self.survey = survey
            if self.passed and self.passed.switch not in survey.switches:  # It was merged.
                self.passed = None

"""The mode in which the keys and the mouse change one number, and the picture follows."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from ...base.errors import InputError
from ...base.progress import report
from ...base.text import counted
from ...host.registry import Registry
from ...model.environment import Environment
from ...session.numbers import Number
from ...session.scale import Scale, written
from ...session.slider import SearchProgress, WhatIf, search_range
from ...session.workbench import Workbench
from ...views.palette import BAD
from ...views.slider import Strip, flipped_states, switch_lines
from .. import keys
from ..bars import Status
from ..driver import Driver
from ..jobs import Jobs
from ..keys import Handlers, Hint
from ..questions import Questions
from ..state import Overlay, ScreenState

STEPS_A_PAGE = 10
# These would change a run or a map that is only being tried.
HELD_BACK = (
    *("step", "backup", "back", "evaluate", "play", "reset", "algorithm", "update", "settings"),
    *("compare", "edit", "undo", "redo", "warm", "save", "open", "slider", "criterion"),
)
HINTS = (
    Hint("left", word="less"),
    Hint("right", word="more"),
    Hint("scrub_on", word="switch"),
    Hint("finish", word="keep"),
    Hint("close", word="undo"),
    Hint("range"),
    Hint("go_to", word="value"),
    Hint("scrub_back", word="switch below"),
    Hint("rollout"),
)
JUMPS = (Hint("scrub_back", "for the switch below"), Hint("scrub_on", "for the one above"))
RANGE = Hint("range", "for the range")
AGENT_KEYS = ("step", "back", "play", "finish")  # A rollout has these while it lasts.
if TYPE_CHECKING:
    from ...results.vary.switch import Switch

IDLE_SECONDS = 0.15  # after the knob has moved, before the search goes on
REPORT_SECONDS = 0.1  # between the search's reports to the screen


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
        what_if: WhatIf,
        value: float,
        driver: Driver,
        searches: Jobs,
        on_shown: Callable[[Slider], object],
    ) -> None:
        """`on_shown` is called each time that the picture has followed. Call `start` next."""
        self.what_if, self.number = what_if, what_if.number
        self.driver, self.searches, self._on_shown = driver, searches, on_shown
        self.value = value  # where the knob is
        self.shown: float | None = None  # the value that the picture is for
        self.attempt: Attempt | None = None  # the last one
        self.passed: Passed | None = None
        self.progress = SearchProgress(self.number.usual_scale(value).holding(value))
        self._queued = False
        self._moved_at = 0.0

    @property
    def scale(self) -> Scale:
        return self.progress.scale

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
            self.what_if.show(workbench, value)
        except InputError as error:
            return Attempt(value, refusal=str(error))
        return Attempt(value)

    def _take(self, attempt: Attempt) -> None:
        self.attempt = attempt
        if attempt.refusal:
            return
        before, self.shown = self.shown, attempt.value
        if before is not None and (crossed := self.progress.crossed(before, attempt.value)):
            self.passed = Passed(crossed[-1], rising=attempt.value > before)
        elif not self.progress.done:  # It may have gone past a switch that is not yet known.
            self.passed = None
        self._on_shown(self)

    def search(self, scale: Scale) -> None:
        """Take this range, and search it in place of any other."""
        self.progress, self.passed = SearchProgress(scale), None
        self.searches.cancel()
        self.searches.submit(partial(self._search, scale))

    def _search(self, scale: Scale) -> None:
        """On the thread of `searches`."""
        due = 0.0
        for progress in search_range(self._build_when_idle, scale, self.what_if.method_for):
            if progress.done or time.monotonic() >= due:
                self.searches.call(self._learn, progress)
                due = time.monotonic() + REPORT_SECONDS

    def _build_when_idle(self, value: float) -> tuple[Environment, float]:
        """On the thread of `searches`. It waits for the board, which it would slow."""
        report("looking for switches")
        while self.driver.jobs.busy or time.monotonic() < self._moved_at + IDLE_SECONDS:
            time.sleep(0.02)
            report("looking for switches")
        return self.what_if.build(value)

    def _learn(self, progress: SearchProgress) -> None:
        if progress.scale is self.scale:  # A report may be late, and of an earlier range.
            self.progress = progress
            if self.passed and self.passed.switch not in progress.switches:  # It was merged.
                self.passed = None


class SlidingMode:
    """A `Mode` that is on while a slider is open."""

    def __init__(
        self,
        state: ScreenState,
        driver: Driver,
        questions: Questions,
        *,
        registry: Registry,
        searches: Jobs,
        keymap: dict[str, str],
    ) -> None:
        self.state, self.driver, self.questions = state, driver, questions
        self.registry, self.searches, self.keymap = registry, searches, keymap
        self.slider: Slider | None = None
        self._closing = False  # The workbench has yet to keep or undo the value.

    @property
    def active(self) -> bool:
        return self.slider is not None

    def key(self, action: str) -> str:
        """The action's key, as the user has mapped it."""
        return keys.shown(action, self.keymap)

    def handlers(self) -> Handlers:
        slider = self.slider
        if not slider:
            return {}
        own: Handlers = {
            "left": partial(self.move, -1),
            "right": partial(self.move, 1),
            "page_left": partial(self.move, -STEPS_A_PAGE),
            "page_right": partial(self.move, STEPS_A_PAGE),
            "scrub_back": partial(self._jump, slider, -1),
            "scrub_on": partial(self._jump, slider, 1),
            "go_to": partial(self._ask_for_value, slider),
            "range": partial(self._ask_for_range, slider),
            "finish": partial(self._keep, slider),
        }
        if self._closing:
            own = dict.fromkeys(own, lambda: None)
        close = self.state.clear if self.state.playback else partial(self._undo, slider)
        handlers: Handlers = dict.fromkeys(HELD_BACK, self._hold_back) | own | {"close": close}
        if self._agent_is_moving:
            return {action: call for action, call in handlers.items() if action not in AGENT_KEYS}
        return handlers

    @property
    def _agent_is_moving(self) -> bool:
        return self.state.playback is not None and not self.state.playback.over

    def hints(self) -> Sequence[Hint]:
        return HINTS if self.slider and not self._agent_is_moving else ()

    def status(self) -> Status | None:
        slider = self.slider
        if not slider:
            return None
        name = slider.number.name
        if slider.refusal:
            kept = "" if slider.shown is None else f", so this is still {written(slider.shown)}"
            return Status(f"{written(slider.value)} is refused{kept}: {slider.refusal}", ink=BAD)
        if slider.shown is None:
            return Status(f"solving for {name} = {written(slider.value)}")
        if slider.passed:
            switch, rising = slider.passed
            headline, detail = switch_lines(self.state.env, switch, slider.progress, rising)
            return Status(headline, detail=detail, advice=(RANGE,))
        headline = f"the optimal policy at {name} = {written(slider.shown)}"
        if horizon := self.state.timeline.scene.criterion.horizon:
            headline += f", with {counted(horizon, 'step')} left"
        return Status(headline, advice=(*JUMPS, RANGE) if slider.progress.switches else (RANGE,))

    def strip(self) -> Strip | None:
        """What the slider's bar shows, or None while there is no slider."""
        slider = self.slider
        if not slider:
            return None
        return Strip(
            name=slider.number.name,
            value=slider.value,
            was=slider.number.value,
            refused=bool(slider.refusal),
            progress=slider.progress,
        )

    def begin(self, number: Number, value: float) -> None:
        """Open a slider for the number, at this value."""
        status = self.driver.status
        env = self.state.env if number.setting is None else status.saved
        what_if = WhatIf(self.registry, env, number, status)
        self.state.clear()
        self.driver.stop()
        self.slider = Slider(what_if, value, self.driver, self.searches, on_shown=self._mark_flips)
        self.slider.start()

    def move(self, steps: int) -> None:
        """Move the knob so many steps up, or down if they are negative."""
        if self.slider:
            self._go(self.slider, self.slider.scale.moved(self.slider.value, steps))

    def point_at(self, share: float, reach: float) -> None:
        """Move the knob this share of the way along, or just past a switch within `reach`."""
        if not (slider := self.slider):
            return
        scale = slider.scale
        near = [
            each for each in slider.progress.switches if abs(scale.share(each.at) - share) < reach
        ]
        if not near:
            self._go(slider, scale.at(share))
            return
        switch = min(near, key=lambda each: abs(each.at - slider.value))
        self._go(slider, slider.progress.just_past(switch, 1 if switch.at > slider.value else -1))

    def _go(self, slider: Slider, value: float) -> None:
        if not self._closing:
            self.state.error = self.state.notice = None
            slider.go(value)

    def _mark_flips(self, slider: Slider) -> None:
        if slider.passed:
            self.state.overlay = Overlay(
                flipped=flipped_states(self.state.env, slider.passed.switch)
            )

    def _jump(self, slider: Slider, direction: int) -> None:
        progress = slider.progress
        if switch := progress.next_switch(slider.value, direction):
            self._go(slider, progress.just_past(switch, direction))
            if (state := switch.states[0]) < self.state.env.mdp.n_states:
                self.state.select(self.state.options.view.select(state))
            return
        side = f"{'above' if direction > 0 else 'below'} {written(slider.value)}"
        if progress.done:
            detail = f"Press {self.key('range')} for another range."
            self.state.notice = Status(f"no switch was found {side} in this range", detail=detail)
        else:
            self.state.notice = Status(f"the search has not yet found the next switch {side}")

    def _ask_for_value(self, slider: Slider) -> None:
        def go(text: str) -> None:
            value = slider.number.read(text)
            if (scale := slider.scale.holding(value)) != slider.scale:
                slider.search(scale)
            self._go(slider, value)

        self.questions.text(slider.number.name, "The value to go to.", then=go)

    def _ask_for_range(self, slider: Slider) -> None:
        def take(text: str) -> None:
            scale = slider.number.read_scale(text)
            slider.search(scale)
            value = round(slider.value) if scale.whole else slider.value
            self.state.clear()
            self._go(slider, max(scale.low, min(value, scale.high)))

        now = f"{written(slider.scale.low)}:{written(slider.scale.high)}"
        advice = "LOW:HIGH. A narrower range has finer steps, and is searched more finely."
        self.questions.text(f"range of {slider.number.name}", advice, value=now, then=take)

    def _hold_back(self) -> None:
        keep, undo = self.key("finish"), self.key("close")
        self.state.notice = Status(f"first press {keep} to keep this value, or {undo} to undo it")

    def _keep(self, slider: Slider) -> None:
        if slider.refusal:
            return  # The status lines say why.
        value = slider.value

        def keep(workbench: Workbench) -> None:
            if slider.shown != value:  # It has not been solved yet, and so may be refused.
                slider.what_if.show(workbench, value)
            slider.what_if.keep(workbench, value)

        def failed(error: Exception) -> None:
            self._closing, self.state.error = False, error

        self._closing, words = True, f"kept {slider.number.name} = {written(value)}"
        self.driver.do(keep, then=lambda _: self._end(words), failed=failed)

    def _undo(self, slider: Slider) -> None:
        self._closing = True
        self.driver.jobs.cancel()
        self.driver.do(slider.what_if.undo, then=lambda _: self._end(""))

    def _end(self, words: str) -> None:
        self.searches.cancel()
        self.slider, self._closing = None, False
        self.state.clear()
        self.state.notice = Status(words) if words else None

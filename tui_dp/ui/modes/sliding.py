"""The mode in which the keys and the mouse change one number, and the picture follows."""

from collections.abc import Sequence
from functools import partial

from ...base.text import counted
from ...host.registry import Registry
from ...session.numbers import Number
from ...session.scale import written
from ...session.trial import Trial
from ...session.workbench import Workbench
from ...views.palette import BAD
from ...views.slider import Strip, flipped_states, switch_lines
from .. import keys
from ..bars import Status
from ..driver import Driver
from ..jobs import Jobs, complaint
from ..keys import Handlers, Hint
from ..questions import Questions
from ..slider import Slider
from ..state import Notice, Overlay, ScreenState

LEAP = 10  # steps
# These would change a run or a map that is only on trial.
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
        self._closing = False  # The workbench has yet to keep or undo the trial.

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
            "page_left": partial(self.move, -LEAP),
            "page_right": partial(self.move, LEAP),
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
            headline, detail = switch_lines(self.state.env, switch, slider.survey, rising)
            return Status(headline, detail=detail, advice=(RANGE,))
        headline = f"the optimal policy at {name} = {written(slider.shown)}"
        if horizon := self.state.timeline.scene.method.horizon:
            headline += f", with {counted(horizon, 'step')} left"
        return Status(headline, advice=(*JUMPS, RANGE) if slider.survey.switches else (RANGE,))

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
            survey=slider.survey,
        )

    def begin(self, number: Number, value: float) -> None:
        """Open a slider for the number, at this value."""
        status = self.driver.status
        env = self.state.env if number.setting is None else status.saved
        trial = Trial(self.registry, env, number, status)
        self.state.clear()
        self.driver.stop()
        self.slider = Slider(trial, value, self.driver, self.searches, on_shown=self._mark_flips)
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
            each for each in slider.survey.switches if abs(scale.share(each.at) - share) < reach
        ]
        if not near:
            self._go(slider, scale.at(share))
            return
        switch = min(near, key=lambda each: abs(each.at - slider.value))
        self._go(slider, slider.survey.just_past(switch, 1 if switch.at > slider.value else -1))

    def _go(self, slider: Slider, value: float) -> None:
        if not self._closing:
            self.state.error, self.state.notice = "", None
            slider.go(value)

    def _mark_flips(self, slider: Slider) -> None:
        if slider.passed:
            self.state.overlay = Overlay(
                flipped=flipped_states(self.state.env, slider.passed.switch)
            )

    def _jump(self, slider: Slider, direction: int) -> None:
        survey = slider.survey
        if switch := survey.next_switch(slider.value, direction):
            self._go(slider, survey.just_past(switch, direction))
            if (state := switch.states[0]) < self.state.env.mdp.n_states:
                self.state.select(self.state.options.view.select(state))
            return
        side = f"{'above' if direction > 0 else 'below'} {written(slider.value)}"
        if survey.done:
            detail = f"Press {self.key('range')} for another range."
            self.state.notice = Notice(f"no switch was found {side} in this range", detail)
        else:
            self.state.notice = Notice(f"the search has not yet found the next switch {side}")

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
        self.state.notice = Notice(f"first press {keep} to keep this value, or {undo} to undo it")

    def _keep(self, slider: Slider) -> None:
        if slider.refusal:
            return  # The status lines say why.
        value = slider.value

        def keep(workbench: Workbench) -> Exception | None:
            try:
                if slider.shown != value:  # It may yet be refused.
                    slider.trial.show(workbench, value)
                slider.trial.keep(workbench, value)
            except Exception as error:
                return error
            return None

        def kept(error: Exception | None) -> None:
            if error:
                self._closing = False
                self.state.error = complaint(error)
            else:
                self._end(f"kept {slider.number.name} = {written(value)}")

        self._closing = True
        self.driver.do(keep, then=kept)

    def _undo(self, slider: Slider) -> None:
        self._closing = True
        self.driver.jobs.cancel()
        self.driver.do(slider.trial.undo, then=lambda _: self._end(""))

    def _end(self, words: str) -> None:
        self.searches.cancel()
        self.slider, self._closing = None, False
        self.state.clear()
        self.state.notice = Notice(words) if words else None

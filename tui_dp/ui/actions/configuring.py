"""The actions that change what is run: the algorithm, the settings, and a run to compare with."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...base.errors import InputError
from ...model.environment import Environment
from ...session.numbers import Number, numbers_of
from ...session.workbench import Workbench
from ...solvers.method import Method
from .. import menus
from ..driver import Driver
from ..jobs import complaint
from ..keys import Handlers
from ..modes.editing import EditingMode
from ..modes.sliding import SlidingMode
from ..questions import Questions, any_number, whole_number
from ..state import ScreenState

if TYPE_CHECKING:
    from ..form import FormValues
    from ..settings_panel import SettingsPanel


class ConfigureActions:
    """Each asks a question, and then has the workbench act on the answer."""

    def __init__(
        self,
        state: ScreenState,
        driver: Driver,
        questions: Questions,
        editing: EditingMode,
        sliding: SlidingMode,
    ) -> None:
        self.state, self.driver, self.questions, self.editing = state, driver, questions, editing
        self.sliding = sliding

    def handlers(self) -> Handlers:
        """What to call for each of these actions."""
        return {
            "algorithm": self._ask_for_algorithm,
            "update": self._switch_update,
            "compare": self._compare_or_stop,
            "settings": self._ask_for_settings,
            "slider": self._ask_what_to_slide,
            "range": self._ask_what_to_slide,  # There is no range without a slider.
        }

    def _choose(self, method: Method) -> None:
        self.driver.interrupt(lambda workbench: workbench.choose(method))

    def _ask_for_algorithm(self) -> None:
        method = self.driver.status.method
        entries = menus.algorithms(method, self.driver.status.offered())

        def chosen(index: int) -> None:
            if choice := entries[index].method:
                self._choose(choice)
            else:
                self.questions.text(
                    "horizon",
                    "How many steps to plan for.",
                    value=str(method.horizon or self.state.env.step_limit or 20),
                    then=lambda text: self._choose(Method.of(horizon=whole_number(text))),
                )

        choices = [(entry.name, entry.about) for entry in entries]
        current = menus.position_of(method, entries)
        self.questions.choose("algorithm", choices, current=current, then=chosen)

    def _switch_update(self) -> None:
        self.driver.interrupt(
            lambda workbench: workbench.choose(menus.other_update(workbench.session.method))
        )

    def _compare(self, gamma: float | None, rival: Method | None) -> None:
        self.driver.seek(lambda session: session.compare(gamma, rival))

    def _compare_or_stop(self) -> None:
        if self.state.comparing:
            self._compare(gamma=None, rival=None)
            return
        method = self.driver.status.method
        entries = menus.rivals(method, self.driver.status.offered())

        def chosen(index: int) -> None:
            if rival := entries[index].method:
                self._compare(gamma=None, rival=rival)
            else:
                self.questions.text(
                    "another gamma",
                    "From 0 to 1.",
                    then=lambda text: self._compare(gamma=any_number(text), rival=method),
                )

        choices = [(entry.name, entry.about) for entry in entries]
        self.questions.choose("compare with", choices, then=chosen)

    def _ask_for_settings(self) -> None:
        gamma = self.state.timeline.snapshot.gamma
        self.questions.settings(
            self.driver.status.saved,
            gamma,
            then=self._apply_settings,
            slide=self._slide,
            slider_key=self.sliding.key("slider"),
        )

    def _apply_settings(self, panel: SettingsPanel, values: FormValues) -> None:
        def configure(workbench: Workbench) -> Environment | Exception:
            try:
                workbench.configure(
                    values.settings if values.settings_changed else None, values.gamma
                )
            except Exception as error:
                return error
            return workbench.saved

        def report(result: Environment | Exception) -> None:
            if panel.is_attached:
                panel.report(values, result)
            elif isinstance(result, Exception):  # The form is shut, so the status line says it.
                self.state.error = complaint(result)

        def apply() -> None:
            panel.begin()
            self.driver.stop()
            self.driver.do(configure, then=report)

        if values.settings_changed:
            self.editing.unless_unsaved("Load it again with these settings", then=apply)
        else:
            apply()

    def _slide(self, setting: str | None) -> None:
        """Open a slider for this setting, or with None for gamma."""
        self._choose_among([each for each in self._numbers() if each.setting == setting])

    def _numbers(self) -> list[Number]:
        if self.editing.active:
            raise InputError(
                f"press {self.sliding.key('edit')} to stop editing, before you use a slider."
            )
        return numbers_of(self.driver.status.saved, self.state.timeline.snapshot.gamma)

    def _ask_what_to_slide(self) -> None:
        self._choose_among(self._numbers())

    def _choose_among(self, numbers: list[Number]) -> None:
        if not numbers:
            raise InputError("that setting is not a number that can slide.")
        if len(numbers) == 1:
            self._start_sliding(numbers[0])
            return
        choices = [(number.name, _about(number)) for number in numbers]
        self.questions.choose(
            "slide", choices, then=lambda index: self._start_sliding(numbers[index])
        )

    def _start_sliding(self, number: Number) -> None:
        def begin() -> None:
            if number.value is not None:
                self.sliding.begin(number, number.value)
                return
            advice = "It is not set. Give a value to start from."
            self.questions.text(
                number.name, advice, then=lambda text: self.sliding.begin(number, number.read(text))
            )

        if number.setting is None:
            begin()
        else:
            self.editing.unless_unsaved("Slide this setting on the saved map", then=begin)


def _about(number: Number) -> str:
    value = "not set" if number.value is None else f"{number.value:.6g}"
    return f"{value:<9} {number.help:.36}{'…' if len(number.help) > 36 else ''}"

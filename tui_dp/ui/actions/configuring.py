"""The actions that change what is run: the algorithm, the settings, and a run to compare with."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from ...base.errors import InputError
from ...model.environment import Environment
from ...session.carrying import under, without_end
from ...session.numbers import Number, numbers_of
from ...session.workbench import Workbench
from ...solvers.criteria import Criterion, Horizon
from ...solvers.criteria.criterion import Option
from ...solvers.method import Method
from .. import menus
from ..driver import Driver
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
            "criterion": self._ask_for_criterion,
            "update": self._switch_update,
            "compare": self._compare_or_stop,
            "settings": self._ask_for_settings,
            "slider": self._ask_what_to_slide,
            "range": self._ask_what_to_slide,  # There is no range without a slider.
        }

    def _choose(self, method: Method) -> None:
        self.driver.interrupt(lambda workbench: workbench.choose(method))

    @property
    def _method(self) -> Method:
        """The user's method, with the environment's own horizon if that is in force."""
        return self.driver.status.method.for_environment(self.state.env)

    def _ask_for_algorithm(self) -> None:
        entries = menus.algorithms(self._method, self.state.env, self.driver.status.offered())

        def chosen(index: int) -> None:
            if choice := entries[index].method:
                self._choose(choice)
            else:
                self._choose_criterion(Horizon, Method())

        choices = [(entry.name, entry.about) for entry in entries]
        current = menus.position_of(self._method, entries)
        self.questions.choose("algorithm", choices, current=current, then=chosen)

    def _ask_for_criterion(self) -> None:
        aims = menus.criteria(self.driver.status.gamma, self.state.env)
        criteria, method = list(aims), self.driver.status.method
        self.questions.choose(
            "criterion",
            [(criterion.name, aim) for criterion, aim in aims.items()],
            current=criteria.index(self._method.kind),
            then=lambda index: self._choose_criterion(criteria[index], method),
        )

    def _choose_criterion(self, criterion: type[Criterion], method: Method) -> None:
        """Run the method under this criterion, but first ask for its option's value, if any."""
        env, option = self.state.env, criterion.option
        if option is None:
            self._choose(without_end(method, env))
            return
        if option.metavar is None:
            self._choose(under(criterion, True, method, env))
            return
        suggested = self._method.asked.get(criterion.name, option.suggested(env))

        def answered(text: str) -> None:
            given = whole_number(text) if isinstance(suggested, int) else _parsed(option, text)
            self._choose(under(criterion, given, method, env))

        advice = option.question or option.help
        if criterion.has_gamma:
            advice += f" Gamma stays {self.driver.status.gamma:g}."
        self.questions.text(criterion.name, advice, value=str(suggested), then=answered)

    def _switch_update(self) -> None:
        def switch(workbench: Workbench) -> None:
            other = menus.other_update(workbench.session.method)
            workbench.choose(replace(workbench.session.chosen, update=other.update))

        self.driver.interrupt(switch)

    def _compare(self, gamma: float | None, rival: Method) -> None:
        self.driver.interrupt(lambda workbench: workbench.compare(gamma, rival))

    def _compare_or_stop(self) -> None:
        if self.state.comparing:
            self.driver.seek(lambda session: session.compare(None, None))
            return
        env, method = self.state.env, self._method
        entries = menus.rivals(method, env, self.driver.status.offered())
        discounted = method if method.kind.has_gamma else without_end(method, env)

        def chosen(index: int) -> None:
            if rival := entries[index].method:
                self._compare(gamma=None, rival=rival)
            else:
                self.questions.text(
                    entries[index].name,
                    "From 0 to 1.",
                    then=lambda text: self._compare(gamma=any_number(text), rival=discounted),
                )

        choices = [(entry.name, entry.about) for entry in entries]
        self.questions.choose("compare with", choices, then=chosen)

    def _ask_for_settings(self) -> None:
        self.questions.settings(
            self.driver.status.saved,
            self.driver.status.gamma,
            then=self._apply_settings,
            slide=self._slide,
            slider_key=self.sliding.key("slider"),
        )

    def _no_gamma(self) -> InputError:
        name, key = self._method.kind.name, self.sliding.key("criterion")
        return InputError(f"the {name} has no gamma. To discount, press {key} on the board.")

    def _apply_settings(self, panel: SettingsPanel, values: FormValues) -> None:
        def configure(workbench: Workbench) -> Environment:
            workbench.configure(values.settings if values.settings_changed else None, values.gamma)
            return workbench.saved

        def report(result: Environment | Exception) -> None:
            if panel.is_attached:
                panel.report(values, result)
            elif isinstance(result, Exception):  # The form is shut, so the status line says it.
                self.state.error = result

        def apply() -> None:
            panel.begin()
            self.driver.stop()
            self.driver.do(configure, then=report, failed=report)

        if not self._method.kind.has_gamma and values.gamma != self.driver.status.gamma:
            panel.report(values, self._no_gamma())
        elif values.settings_changed:
            self.editing.unless_unsaved("Load it again with these settings", then=apply)
        else:
            apply()

    def _slide(self, setting: str | None) -> None:
        """Open a slider for this setting, or with None for gamma."""
        if setting is None and not self._method.kind.has_gamma:
            raise self._no_gamma()
        self._choose_among([each for each in self._numbers() if each.setting == setting])

    def _numbers(self) -> list[Number]:
        if self.editing.active:
            raise InputError(
                f"press {self.sliding.key('edit')} to stop editing, before you use a slider."
            )
        numbers = numbers_of(self.driver.status.saved, self.driver.status.gamma)
        if self._method.kind.has_gamma:
            return numbers
        if len(numbers) == 1:
            raise self._no_gamma()
        return [number for number in numbers if number.setting is not None]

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


def _parsed(option: Option, text: str) -> object:
    try:
        return option.parse(text)
    except ValueError:
        raise InputError(f"{text!r} is not a valid value. {option.help}") from None


def _about(number: Number) -> str:
    value = "not set" if number.value is None else f"{number.value:.6g}"
    return f"{value:<9} {number.help:.36}{'…' if len(number.help) > 36 else ''}"

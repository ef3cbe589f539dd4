"""The settings form, beside the board of a run."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen

from ..model.environment import Environment
from .form import Form, FormValues, NumberInput, form_width
from .jobs import complaint
from .widgets import CanvasWidget, hints


class SettingsPanel(ModalScreen[None]):
    """A clear screen that takes the keys, and covers only the columns that the run has left free.

    It stays open when values are applied, so that their effect can be seen and another tried.
    """

    CSS_PATH = "form.tcss"
    AUTO_FOCUS = "Input"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,q,ctrl+c", "close")]

    def __init__(
        self,
        env: Environment,
        gamma: float,
        apply: Callable[["SettingsPanel", FormValues], object],
        make_room: Callable[[int], object],
        slide: Callable[[str | None], object],
        slider_key: str,
    ) -> None:
        """`apply` calls `begin` and `report`. `make_room` is told how many columns to free.

        `slide` gets the name of a setting, or None for gamma, once the form has closed for it.
        """
        super().__init__()
        self.env, self.apply, self.make_room = env, apply, make_room
        self.slide, self.slider_key = slide, slider_key
        self.form = self._form(gamma)
        self._applying = self._submitted_meanwhile = False

    def _form(self, gamma: float | None) -> Form:
        form = Form(self.env.form, self.env.settings, gamma)
        form.border_title = "settings"
        return form

    def compose(self) -> ComposeResult:
        yield self.form
        offered = [
            ("enter", "apply"),
            ("↑↓", "choose"),
            (self.slider_key, "slide a number"),
            ("space", "switch or list"),
            ("escape", "close"),
        ]
        yield CanvasWidget(hints(offered, always=1), id="keys")

    def on_mount(self) -> None:
        self.form.show_fallbacks(self.env)
        self.on_resize()

    def on_resize(self) -> None:
        self.form.styles.width = columns = form_width(self.app.size.width)
        self.make_room(columns)

    def on_form_submitted(self, event: Form.Submitted) -> None:
        if self._applying:  # What counts as a change is known only once that has ended.
            self._submitted_meanwhile = True
        elif event.values.texts:
            self.apply(self, event.values)
        else:
            self.action_close()

    def on_number_input_slider_wanted(self, event: NumberInput.SliderWanted) -> None:
        if self.form.touched:
            self.form.complain("press enter to apply your changes, before you slide a number.")
        elif self.is_active:
            setting = self.form.focused_setting
            self.action_close()
            self.slide(setting)

    def begin(self) -> None:
        """Show that the values are being applied. `report` must follow."""
        self._applying = True
        self.form.say("Applying …")

    def report(self, values: FormValues, result: Environment | Exception) -> None:
        """Show that the values have made this environment, or why they were refused."""
        again, self._applying, self._submitted_meanwhile = self._submitted_meanwhile, False, False
        if isinstance(result, Exception):
            self.form.complain(complaint(result))
            return
        old, self.env = self.env, result
        if list(old.form) != list(result.form):  # Another format has other settings.
            self.call_next(self._start_again, values.gamma)
            return
        self.form.accept(values, result)
        self.form.say("Applied. Try another value, or press escape to close.")
        if again:
            self.form.action_submit()

    async def _start_again(self, gamma: float | None) -> None:
        await self.form.remove()
        self.form = self._form(gamma)
        await self.mount(self.form, before=0)
        self.on_mount()
        self.form.gamma.control.focus()

    def action_close(self) -> None:
        if self.is_active:  # A second key may already be on its way.
            self.make_room(0)
            self.dismiss()

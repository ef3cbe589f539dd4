"""A form for gamma and an environment's settings."""

from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.message import Message
from textual.widgets import Input, Static

from ..base.errors import InputError
from ..host.settings import Setting
from ..model.environment import Environment
from ..session.numbers import fallbacks
from .dialogs import text
from .fields import Field, field_for

GAMMA = Setting("gamma", (float, type(None)), None, "The discount, from 0 to 1.")


class FormValues(NamedTuple):
    """What a form holds when it is submitted."""

    gamma: float | None  # None leaves it to the environment
    settings: dict[str, Any]
    settings_changed: bool
    texts: dict[Field, str]  # of the fields that were changed


class Form(Vertical):
    """A field for gamma and for each setting, above a note. It posts `Submitted` if all are valid.

    Only a field that was changed is read. The others keep the very values that they were given.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "app.focus_next"),
        Binding("up", "app.focus_previous"),
        Binding("enter", "submit"),
    ]

    class Submitted(Message):
        """The user has pressed enter, and every field is valid."""

        def __init__(self, values: FormValues) -> None:
            super().__init__()
            self.values = values

    def __init__(
        self,
        settings: Mapping[str, Setting],
        values: Mapping[str, Any],
        gamma: float | None,
        about: str = "",
    ) -> None:
        """The note says `about` while no field has the focus."""
        super().__init__()
        self.given, self.given_gamma, self.about = dict(values), gamma, about
        # A function that takes **options has values that none of its settings describes.
        extra = {name: Setting(name, (Any,), None) for name in values if name not in settings}
        self.gamma = field_for(GAMMA, gamma)
        self.fields = [
            field_for(setting, values.get(name, setting.default))
            for name, setting in {**settings, **extra}.items()
        ]
        self.note = Static(text(about), classes="note")
        self._at_fault: Field | None = None

    def compose(self) -> ComposeResult:
        fields = [self.gamma, *self.fields]
        rows = Vertical(*fields, classes="fields")
        # The fields scroll in a short form. In a tall one, the note stays close beneath them.
        rows.styles.max_height = len(fields) + sum(field.has_class("long") for field in fields)
        yield rows
        yield self.note

    def show_fallbacks(self, env: Environment) -> None:
        """Show what this environment uses where a setting is not set. The form must be mounted."""
        self.gamma.show_fallback(env.gamma)
        rules = fallbacks(env)
        for field in self.fields:
            name = field.setting.name
            field.show_fallback(rules.get(name) if env.settings.get(name) is None else None)

    @property
    def touched(self) -> bool:
        """Whether any field holds a change that has not been applied."""
        return any(field.touched for field in (self.gamma, *self.fields))

    @property
    def focused_setting(self) -> str | None:
        """The name of the setting that has the focus. None stands for gamma."""
        return next((each.setting.name for each in self.fields if each.has_focus_within), None)

    def action_submit(self) -> None:
        """Post the values, or show what is wrong with the first bad one."""
        texts = {field: field.text for field in (self.gamma, *self.fields) if field.touched}
        gamma, settings = self.given_gamma, self._untouched()
        for field, typed in texts.items():
            try:
                if field is self.gamma:
                    gamma = _read_gamma(typed)
                elif not typed and field.setting.default is None:
                    settings.pop(field.setting.name, None)
                else:
                    field.setting.read(typed)
                    settings[field.setting.name] = typed  # It is read when the model is loaded.
            except InputError as error:
                self.complain(str(error), field)
                return
        changed = any(field is not self.gamma for field in texts)
        values = FormValues(gamma=gamma, settings=settings, settings_changed=changed, texts=texts)
        self.post_message(self.Submitted(values))

    def _untouched(self) -> dict[str, Any]:
        settings = {field.setting.name: field.setting for field in self.fields}
        return {name: settings[name].to_give(value) for name, value in self.given.items()}

    def accept(self, values: FormValues, env: Environment) -> None:
        """Take submitted values as the present ones, now that they have made this environment."""
        self.given, self.given_gamma = dict(env.settings), values.gamma
        for field, typed in values.texts.items():
            field.initial = typed
        self.show_fallbacks(env)

    def say(self, words: str) -> None:
        """Put these words in the note, in place of any complaint."""
        self.note.update(text(words))
        self.query(".wrong").remove_class("wrong")
        self._at_fault = None
        self.call_after_refresh(self._keep_focus_in_sight)

    def _keep_focus_in_sight(self) -> None:
        """A longer note leaves fewer rows for the fields."""
        for field in self.query(".current"):
            field.scroll_visible(animate=False)

    def complain(self, words: str, field: Field | None = None) -> None:
        """Show what is wrong, and go to the field at fault if it is known."""
        self.say(f"✗ {words}")
        self.note.add_class("wrong")
        self._at_fault = field
        if field:
            field.add_class("wrong")
            field.control.focus()

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        for field in (self.gamma, *self.fields):
            if field.control is event.widget and field is not self._at_fault:
                self.say(field.advice)

    def on_descendant_blur(self) -> None:
        if self.about and not self.has_focus_within and not self.note.has_class("wrong"):
            self.say(self.about)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self.action_submit()


def _read_gamma(typed: str) -> float | None:
    gamma: float | None = GAMMA.read(typed)
    if gamma is not None and not 0 <= gamma <= 1:
        raise InputError(f"gamma must be a number from 0 to 1, not {typed.strip()}.")
    return gamma


def form_width(screen_width: int) -> int:
    """The columns that a form takes, with its frame. The picture beside it gets the rest."""
    return min(max(screen_width // 3, 34), 48, screen_width)

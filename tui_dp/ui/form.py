"""A form for gamma and an environment's settings, with a switch, list or line for each."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Horizontal, Vertical
from textual.content import Content
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Input, OptionList, Select, Static, Switch

from ..base.errors import InputError
from ..base.text import printable
from ..host.settings import REQUIRED, Setting, spelt
from ..model.environment import Environment
from ..session.numbers import fallbacks, holds_number
from . import keys
from .dialogs import text

GAMMA = Setting("gamma", (float, type(None)), None, "The discount, from 0 to 1.")
NAME_ROOM, VALUE_ROOM = 17, 10  # in the narrowest form. Anything longer takes a second row.
NOT_SET, NEEDED = "not set", "needed"


class Toggle(Switch, inherit_bindings=False):
    """A switch that leaves enter to the form."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("space,left,right", "toggle_switch")]


class Dropdown(Select[str], inherit_bindings=False):
    """A list that leaves enter, up and down to the form while it is shut."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("space,right", "show_overlay")]


class NumberInput(Input):
    """A line for a number, in which the slider's key is not typed but obeyed."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(keys.ACTIONS["slider"].keys, "slide", priority=True, id="slider")
    ]

    class SliderWanted(Message):
        """The user wants a slider for the setting with the focus."""

    def action_slide(self) -> None:
        self.post_message(self.SliderWanted())


class Field(Container):
    """A setting's name beside its control. `text` is the value as one would type it."""

    control: Widget  # takes the focus
    how = ""  # which key changes the value, if that is not plain
    fallback: Any = None

    def __init__(self, setting: Setting, initial: str) -> None:
        super().__init__()
        self.setting, self.initial = setting, initial
        self.set_class(len(setting.name) > NAME_ROOM or len(initial) > VALUE_ROOM, "long")

    def compose(self) -> ComposeResult:
        yield Static(Content(printable(self.setting.name)), classes="name")
        yield self.beside_name()

    def beside_name(self) -> Widget:
        """The control, with anything that goes with it."""
        return self.control

    @property
    def text(self) -> str:
        """What the control holds now."""
        raise NotImplementedError

    @property
    def touched(self) -> bool:
        """Whether it holds something other than it was given."""
        return self.text != self.initial

    @property
    def advice(self) -> str:
        """What the setting is for, and how to change it."""
        advice = f"{self.setting.help} {self.how}".strip() or f"Give {self.setting.expects}."
        if self.fallback is not None and self.text in ("", "none"):
            return f"{advice} The value in brackets counts until you set one."
        return advice

    def show_fallback(self, value: Any) -> None:
        """Show the value that counts while the setting is not set. None if that is not known."""
        self.fallback = value

    def on_descendant_focus(self) -> None:
        self.add_class("current")  # Textual does not restyle the name for :focus-within.

    def on_descendant_blur(self) -> None:
        self.set_class(self.has_focus_within, "current")

    def on_click(self) -> None:
        if not self.has_focus_within:
            self.control.focus()


class TextField(Field):
    """A line of text. While it is empty, it shows faintly what counts instead."""

    control: Input

    def __init__(self, setting: Setting, value: Any) -> None:
        super().__init__(setting, _as_text(value))
        line = NumberInput if holds_number(setting, value) else Input
        self.control = line(self.initial, compact=True)
        self.show_fallback(None)

    @property
    def text(self) -> str:
        return self.control.value

    def show_fallback(self, value: Any) -> None:
        super().show_fallback(value)
        if self.setting.default is REQUIRED:
            self.control.placeholder = NEEDED
        elif self.setting.default is None:
            self.control.placeholder = NOT_SET if value is None else _label(value)
        elif self.setting.optional:
            self.control.placeholder = NOT_SET


class SwitchField(Field):
    """A switch, with its value in a word, which needs no colour."""

    control: Toggle
    how = "Space switches it."

    def __init__(self, setting: Setting, value: bool) -> None:
        super().__init__(setting, spelt(value))
        self.control, self.word = Toggle(value, animate=False), Static(self.initial)

    def beside_name(self) -> Widget:
        return Horizontal(self.control, self.word)

    @property
    def text(self) -> str:
        return spelt(self.control.value)

    def on_switch_changed(self) -> None:
        self.word.update(self.text)


class ListField(Field):
    """A list of the setting's choices. It also has the present value, if that is none of them."""

    control: Dropdown
    how = "Space opens the list."

    def __init__(self, setting: Setting, value: Any) -> None:
        super().__init__(setting, "" if value is REQUIRED else spelt(value))
        self.words = list(dict.fromkeys([*setting.offered, self.initial]))
        self.control = Dropdown(
            self._options(None), value=self.initial, allow_blank=False, compact=True
        )
        if any(len(word) > VALUE_ROOM for word in self.words):
            self.add_class("long")

    def on_mount(self) -> None:
        widest = max(label.cell_len for label, _ in self._options(None))
        self.query_one(OptionList).styles.min_width = min(widest, 26) + 5  # with frame and bar

    def _options(self, fallback: Any) -> list[tuple[Text, str]]:
        labels = {"": NEEDED} if self.setting.default is REQUIRED else {}
        if self.setting.optional:
            labels["none"] = NOT_SET if fallback is None else _label(fallback)
        return [(Text(printable(labels.get(word, word))), word) for word in self.words]

    @property
    def text(self) -> str:
        chosen = self.control.selection  # A Select has none until it is mounted.
        return self.initial if chosen is None else chosen

    def show_fallback(self, value: Any) -> None:
        super().show_fallback(value)
        if self.setting.optional and self.setting.default is None:
            chosen = self.text
            self.control.set_options(self._options(value))
            self.control.value = chosen
            # A Select draws its label again only when its value changes.
            self.control.mutate_reactive(Dropdown.value)  # type: ignore[misc]


def field_for(setting: Setting, value: Any) -> Field:
    """The kind of field that suits the setting, holding this value."""
    if setting.kinds == (bool,) and isinstance(value, bool):
        return SwitchField(setting, value)
    if setting.offered:
        return ListField(setting, value)
    return TextField(setting, value)


def _label(fallback: Any) -> str:
    """A value that the user has not set, which brackets tell from one that they have."""
    if not isinstance(fallback, float):
        return f"({spelt(fallback)})"
    rounded = f"{fallback:g}"
    return (
        f"({rounded})" if math.isclose(float(rounded), fallback, rel_tol=1e-12) else f"(~{rounded})"
    )


def _as_text(value: Any) -> str:
    if value is None or value is REQUIRED:
        return ""
    if isinstance(value, list | tuple) and not value:
        return "[]"  # An empty field would say that it is not set.
    return printable(spelt(value))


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

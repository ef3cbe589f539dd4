"""The rows of a form: a switch, a list or a line of text for one setting."""

import math
from typing import Any, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Horizontal
from textual.content import Content
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Input, OptionList, Select, Static, Switch

from ..base.text import printable
from ..host.settings import REQUIRED, Setting, spelt
from ..session.numbers import holds_number
from . import keys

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

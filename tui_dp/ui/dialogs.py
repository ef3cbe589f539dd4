"""Small questions that are asked over the screen, and the help page."""

from collections.abc import Sequence
from typing import ClassVar, Literal, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Input, OptionList, Static

from ..base.text import printable

Answer = TypeVar("Answer")


def text(words: object) -> Content:
    """The words as content that is never read as markup or as terminal escapes."""
    return Content("\n".join(map(printable, str(words).split("\n"))))


class Dialog(ModalScreen[Answer | None]):
    """A box over the screen. It is dismissed with its answer, or with None by escape."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,q,ctrl+c", "answer(None)", show=False)]
    hint = "enter accept · escape cancel"

    def __init__(self, heading: str, *body: Widget) -> None:
        super().__init__(classes="dialog")
        self.heading, self.body = heading, body

    def compose(self) -> ComposeResult:
        box = Vertical(*self.body, id="box")
        box.border_title, box.border_subtitle = text(self.heading), self.hint
        yield box

    def action_answer(self, answer: Answer | None) -> None:
        if self.is_active:  # A second key may already be on its way.
            self.dismiss(answer)


class Ask(Dialog[str]):
    """Answers with a line of text."""

    def __init__(self, heading: str, advice: str, value: str = "") -> None:
        super().__init__(heading, Static(text(advice)), Input(printable(value), compact=True))

    def on_mount(self) -> None:
        self.set_focus(self.query_one(Input))  # AUTO_FOCUS would miss the first keys.

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.action_answer(event.value.strip() or None)


class Choose(Dialog[int]):
    """Answers with the position of a choice."""

    def __init__(
        self, heading: str, choices: Sequence[tuple[str, str]], current: int = 0, advice: str = ""
    ) -> None:
        width = max(len(name) for name, _ in choices) + 2
        options = OptionList(
            *(
                Content.assemble(name.ljust(width), (printable(about), "dim"))
                for name, about in choices
            ),
            compact=True,
        )
        options.highlighted = current
        above = [Static(text(f"{advice}\n"))] if advice else []
        super().__init__(heading, *above, options)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.action_answer(event.option_index)


class Confirm(Dialog[Literal[True]]):
    """Answers True for a yes. A no is the same as escape."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "answer(True)"),
        Binding("n", "answer(None)"),
    ]
    hint = "y yes · n no"

    def __init__(self, heading: str, question: str) -> None:
        super().__init__(heading, Static(text(question)))


class Tell(Dialog[None]):
    """Shows a text, and has no answer."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter,space", "answer(None)")]
    hint = "escape close"

    def __init__(self, heading: str, words: str) -> None:
        super().__init__(heading, Static(text(words)))

"""Small questions that are asked over the screen, and the help page."""

import textwrap
from collections.abc import Callable, Sequence
from typing import ClassVar, Literal, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Input, OptionList, Static

from ..base.text import printable
from ..views.canvas import Canvas
from ..views.palette import ACCENT, BOLD, GOOD, MUTED
from .keys import GROUPS, shown
from .widgets import CanvasWidget

Answer = TypeVar("Answer")
LEGEND = (
    "The legend under each picture explains the marks in use. Click to select, or drag along the "
    "timeline. While editing, 1 to 9 pick a tile and paint it. "
    "On a slider, left and right change the number, the timeline's two keys jump to the next "
    "switch of the policy, enter keeps the value and escape undoes it."
)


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


class Help(Dialog[None]):
    """Scrolls a page, which `page` draws for a given width."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("question_mark", "answer(None)")]
    hint = "↑ ↓ scroll · escape close"

    def __init__(self, page: Callable[[int], Canvas]) -> None:
        self.page, self.sheet = page, CanvasWidget(self._paint)
        super().__init__("help", VerticalScroll(self.sheet))

    def _paint(self, width: int, height: int) -> Canvas:
        return self.page(width)

    def on_resize(self) -> None:
        self.sheet.styles.height = self.page(max(min(self.size.width, 124) - 8, 1)).height


def help_page(keymap: dict[str, str], width: int) -> Canvas:
    """Draw every action with its key, in as many columns as fit, above the legend."""
    columns: list[list[tuple[str, str]]] = [[] for _ in range(max(1, min(3, width // 36)))]
    for group, actions in GROUPS.items():
        rows = [(shown(action.id, keymap), action.help) for action in actions]
        min(columns, key=len).extend([("", group), *rows, ("", "")])
    legend, height = textwrap.wrap(LEGEND, max(width, 1)), max(map(len, columns))
    canvas, size = Canvas(width, height + len(legend)), width // len(columns)
    for index, column in enumerate(columns):
        part, indent = Canvas(size - 1, height), 1 + max(len(key) for key, _ in column)
        for y, (key, words) in enumerate(column):
            part.write(y, 0, key or words, ACCENT if key else GOOD, BOLD)
            part.write(y, indent, words if key else "")
        canvas.paste(0, index * size, part)
    for y, line in enumerate(legend, height):
        canvas.write(y, 0, line, MUTED)
    return canvas

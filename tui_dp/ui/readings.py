"""Choosing among the readings of a file that is in doubt."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.screen import Screen
from textual.widgets import OptionList, Static

from ..base.errors import AmbiguousError, Reading
from ..base.text import printable, shell_word
from ..model.environment import Environment
from ..scene.scene import Scene
from ..session.session import preview
from ..views.canvas import Canvas
from .dialogs import text
from .jobs import Jobs, complaint
from .opening import Opened, Preview
from .widgets import CanvasWidget, hints

HINTS = [("enter", "open this one"), ("↑↓", "choose"), ("escape", "none of these")]


class Readings(Screen[Opened | None]):
    """Shows the highlighted reading solved, and gives a session on the one that is chosen."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q", "dismiss(None)"),
        Binding("ctrl+c", "app.leave", priority=True),
    ]

    def __init__(
        self,
        doubt: AmbiguousError,
        load: Callable[[Mapping[str, Any]], Environment],
        begin: Callable[[Environment], Opened],
    ) -> None:
        """`load` reads the file with a reading's settings, and `begin` makes it a session."""
        super().__init__()
        self.doubt, self.load, self.begin = doubt, load, begin
        self.answered = Reading({})  # One answer may raise another question.
        self.jobs = Jobs(self, self._failed)
        self.question, self.about = Static(id="question"), Static(id="about")
        self.options, self.preview = OptionList(compact=True, id="readings"), Preview()

    def compose(self) -> ComposeResult:
        self.options.border_title = "which is meant?"
        yield from (self.question, self.options, self.preview, self.about)
        yield CanvasWidget(hints(HINTS, always=1), id="keys")

    def on_mount(self) -> None:
        self._ask(self.doubt)

    def on_unmount(self) -> None:
        self.jobs.cancel()

    def on_jobs_call(self, message: Jobs.Call) -> None:
        message.action()

    def _ask(self, doubt: AmbiguousError) -> None:
        self.doubt = doubt
        self.question.update(text(doubt.question))
        labels = [_label(reading) for reading in doubt.readings]
        width = max(map(len, labels)) + 2
        self.options.set_options(
            Content.assemble(label.ljust(width), (printable(reading.words), "dim"))
            for label, reading in zip(labels, doubt.readings, strict=True)
        )
        self.options.highlighted = 0

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        settings = self.answered.then(self.doubt.readings[event.option_index]).settings
        self.jobs.cancel()
        self.preview.show(Canvas, "preview")
        self.about.update("")
        self.jobs.submit(lambda: preview(self.load(settings)), self._show)

    def _show(self, scene: Scene) -> None:
        self.preview.show_scene(scene)
        self.about.update(text("; ".join(scene.env.remarks)))

    def _failed(self, error: Exception) -> None:
        if isinstance(error, AmbiguousError):
            self.about.update(text(f"This leaves another question: {error.question}"))
        else:
            self.about.update(text(complaint(error)))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        reading = self.answered.then(self.doubt.readings[event.option_index])

        def opened() -> Opened | AmbiguousError:
            try:
                return self.begin(self.load(reading.settings))
            except AmbiguousError as further:
                return further

        self.jobs.cancel()
        self.jobs.submit(opened, partial(self._go_on, reading))

    def _go_on(self, reading: Reading, result: Opened | AmbiguousError) -> None:
        if isinstance(result, AmbiguousError):
            self.answered = reading
            self._ask(result)
        elif self.is_active:
            self.dismiss(result)


def _label(reading: Reading) -> str:
    pairs = (f"{key}={shell_word(value)}" for key, value in reading.settings.items())
    return printable(" ".join(pairs))

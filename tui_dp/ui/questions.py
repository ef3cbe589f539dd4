"""Asking the user, in dialogs whose answers have types.

Each method imports its dialog when it is called, because their widgets would slow the start.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from textual.app import App
from textual.widget import AwaitMount

from ..base.errors import InputError
from ..host.settings import parse_number
from ..model.environment import Environment

if TYPE_CHECKING:
    from .dialogs import Dialog
    from .form import FormValues
    from .settings_panel import SettingsPanel

Answer = TypeVar("Answer")


class Questions:
    """Opens dialogs. Each method's `then` gets the answer, and is not called if there is none."""

    def __init__(
        self,
        app: App[None],
        pause: Callable[[], object],
        perform: Callable[[Callable[[], object]], None],
        make_room: Callable[[int], object],
    ) -> None:
        """`pause` is called before a dialog opens. `perform` calls `then` and shows its effect.

        `make_room` leaves so many columns free beside the board.
        """
        self._app, self._pause, self._perform = app, pause, perform
        self._make_room = make_room

    def _open(self, dialog: Dialog[Answer], then: Callable[[Answer], object]) -> AwaitMount:
        def answered(answer: Answer | None) -> None:
            if answer is not None:
                self._perform(partial(then, answer))

        self._pause()
        return self._app.push_screen(dialog, answered)

    def text(
        self, heading: str, advice: str, *, then: Callable[[str], object], value: str = ""
    ) -> AwaitMount:
        """Ask for a line of text, offering `value`. Await it to hold keys until it takes them."""
        from .dialogs import Ask

        return self._open(Ask(heading, advice, value), then)

    def choose(
        self,
        heading: str,
        choices: Sequence[tuple[str, str]],
        *,
        then: Callable[[int], object],
        current: int = 0,
        advice: str = "",
    ) -> None:
        """Ask for one of the choices, each a name and a description. The answer is its position."""
        from .dialogs import Choose

        self._open(Choose(heading, choices, current, advice), then)

    def confirm(self, heading: str, question: str, *, then: Callable[[], object]) -> None:
        """Ask for a yes or a no, and go on only after a yes."""
        from .dialogs import Confirm

        self._open(Confirm(heading, question), lambda _: then())

    def tell(self, heading: str, words: str) -> None:
        """Show a text until it is closed."""
        from .dialogs import Tell

        self._open(Tell(heading, words), lambda _: None)

    def settings(
        self,
        env: Environment,
        gamma: float,
        *,
        then: Callable[[SettingsPanel, FormValues], object],
        slide: Callable[[str | None], object],
        slider_key: str,
    ) -> None:
        """Open the form beside the board. `then` is called each time that changes are submitted.

        `slide` gets the name of a setting, or None for gamma, if the user wants a slider for it.
        """
        from .settings_panel import SettingsPanel

        def apply(panel: SettingsPanel, values: FormValues) -> None:
            self._perform(partial(then, panel, values))

        def to_slider(setting: str | None) -> None:
            self._perform(partial(slide, setting))

        self._pause()
        panel = SettingsPanel(env, gamma, apply, self._make_room, to_slider, slider_key)
        self._app.push_screen(panel)


def whole_number(text: str) -> int:
    """Read an answer such as 1,000. Raises InputError."""
    if not text.replace(",", "").isdecimal():
        raise InputError(f"{text!r} is not a whole number.")
    return int(text.replace(",", ""))


def any_number(text: str) -> float:
    """Read an answer such as 0.5 or 1/2. Raises InputError."""
    try:
        return parse_number(text)
    except ValueError:
        raise InputError(f"{text!r} is not a number.") from None

"""What the main screen's actions share: questions, and results laid over the board."""

from collections.abc import Callable
from typing import Any

from ..base.errors import InputError
from ..host.settings import parse_number
from .screen import BoardScreen
from .stage import Extras


class AskingScreen(BoardScreen):
    def ask(self, kind: str, then: Callable[[Any], object], *arguments: Any) -> None:
        """Open a dialog, and go on only if it is answered."""
        from . import dialogs  # Its widgets take a while to import.

        def answered(answer: Any) -> None:
            try:
                _ = answer is None or answer is False or then(answer)
            except InputError as error:
                self.failed(error)

        self.driver.pause()
        self.app.push_screen(getattr(dialogs, kind)(*arguments), answered)

    def unless_unsaved(self, doing: str, action: Callable[[], object]) -> None:
        if self.bench.unsaved or (self.editing and self.jobs.busy):
            self.ask(
                "Confirm",
                lambda _: action(),
                "unsaved edits",
                f"The map has unsaved edits. {doing} and lose them?",
            )
        else:
            action()

    def lay_over(self, extras: Extras) -> None:
        self.leave_extras()
        self.extras = extras
        self.redraw()


def whole_number(text: str) -> int:
    if not text.replace(",", "").isdecimal():
        raise InputError(f"{text!r} is not a whole number.")
    return int(text.replace(",", ""))


def any_number(text: str) -> float:
    try:
        return parse_number(text)
    except ValueError:
        raise InputError(f"{text!r} is not a number.") from None

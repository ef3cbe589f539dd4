"""The modes of the main screen. In each, the same few keys mean something else."""

from collections.abc import Sequence
from typing import Protocol

from ..bars import Status
from ..keys import Handlers, Hint


class Mode(Protocol):
    """The screen asks its modes in turn, and takes the first answer that it gets."""

    def handlers(self) -> Handlers:
        """The actions that it takes just now, including those that switch it on."""

    def hints(self) -> Sequence[Hint]:
        """What the footer should offer, the most useful first. Empty while the mode is off."""

    def status(self) -> Status | None:
        """What the status lines should say. None while the mode is off."""

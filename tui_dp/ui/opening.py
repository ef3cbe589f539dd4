"""What opening an environment gives: a session, or a question for the user."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..base.errors import AmbiguousError
from ..session.session import Session, Timeline


class Opened(NamedTuple):
    """A new session, with its first timeline, which is too slow for the screen's thread to make."""

    session: Session
    timeline: Timeline


class Undecided(NamedTuple):
    """A file that can be read in several ways, and the arguments that it was opened with."""

    doubt: AmbiguousError
    what: object
    settings: Mapping[str, Any]
    gamma: float | None

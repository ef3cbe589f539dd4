"""The user's own function, which is read again when its file is saved."""

from __future__ import annotations

from typing import NamedTuple

from ..host import files
from ..solvers.method import Method
from .carrying import without_end
from .session import Session


class Bookmark(NamedTuple):
    """A place in a run that can be found in another version of it."""

    position: int
    at_end: bool


def has_file(method: Method) -> bool:
    return method.definition.file is not None


def stamp_of(method: Method | None) -> object:
    """Changes whenever the function's file is saved. None if there is no such file."""
    return files.stamp(method.definition.file) if method else None


class OwnFunction:
    """It stays on offer while another algorithm is chosen. `method` is None if there is none."""

    def __init__(self, method: Method | None) -> None:
        self.method, self.stamp = method, stamp_of(method)
        self._place = Bookmark(0, at_end=False)  # where the user was before the last save
        self._landed: tuple[Session, int] | None = None  # and where that save has left them

    def just_reloaded(self, session: Session) -> bool:
        """Whether the user has not moved since the last save."""
        return self._landed == (session, session.position)

    def reload(self, old: Session) -> Session | None:
        """Read the file. If the session runs it, gives a new one that is at its start.

        Raises InputError if the file cannot be read.
        """
        if not self.method:
            return None
        if has_file(old.method):  # It may be another solver of the same file.
            self.method = old.chosen
        self.stamp = stamp_of(self.method)
        self.method = own = self.method.reloaded()
        if not (has_file(old.method) or (old.rival and has_file(old.rival[1]))):
            return None
        if not self.just_reloaded(old):  # A version that fails early must not lose the place.
            scene = old.timeline().scene
            failed = scene.findings and scene.findings.fault
            self._place = Bookmark(old.position, at_end=bool(scene.step.stop and not failed))
        own = without_end(own, old.env)  # It can run only once a horizon has been turned off.
        method = own if has_file(old.method) else old.chosen
        session = old.changed(old.env, old.gamma, method, keep_place=False)
        if old.rival:
            problem, rival = old.rival
            session.compare(problem.gamma, own if has_file(rival) else rival)
        return session

    def find_place(self, session: Session) -> None:
        """Take the session that `reload` gave to where the user was, or as near as it gets."""
        position, at_end = self._place
        try:
            while (at_end or session.position < position) and session.forward():
                pass
        finally:  # It may be cancelled.
            self._landed = session, session.position

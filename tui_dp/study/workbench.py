"""A session with its surroundings: the file behind it, and the edits made to its map."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..base.errors import InputError
from ..host import files
from ..host.registry import Registry
from ..model.environment import Environment
from ..model.policy import Policy
from ..solvers.step import Method
from .frame import Frame
from .session import AUTO, Session, carried_over

EDITS_KEPT = "the file has changed on disk. It was not reloaded, so that your edits are kept."


class Workbench:
    def __init__(self, registry: Registry, session: Session) -> None:
        self.registry, self.session = registry, session
        self._adopt(session.env)
        self.before_editing: Frame | None = None

    def _adopt(self, env: Environment) -> None:
        """This version of the map is the one on disk, or the built-in one."""
        self.saved, self.stamp = env, files.stamp(env.path)
        self.stale = ""  # why the board does not show what the file holds now
        self.versions, self.version, self.saved_editor = [env.editor], 0, env.editor

    @property
    def env(self) -> Environment:
        return self.session.env

    @property
    def unsaved(self) -> bool:
        return self.versions[self.version] is not self.saved_editor

    def configure(self, settings: Mapping[str, Any] | None, gamma: float | None) -> None:
        """With no settings, only gamma changes, and edits are kept."""
        env = self.env if settings is None else self.registry.load(self.saved.source, settings)
        self._switch(env, gamma)
        if settings is not None:
            self._adopt(env)

    def choose(self, method: Method) -> None:
        self.session = self.session.changed(
            self.env, self.session.problem.gamma, method, keep_place=False
        )

    def _switch(self, env: Environment, gamma: float | None) -> None:
        old, method = self.session, self.session.method
        if isinstance(method.policy, Policy) and env.mdp is not old.env.mdp:
            # A policy from a file was made for the old model's choices.
            alike = (
                env.mdp.n_states == old.env.mdp.n_states
                and env.mdp.action.tobytes() == old.env.mdp.action.tobytes()
            )
            method = method if alike else replace(method, policy=None)
        session = old.changed(env, gamma, method, keep_place=not self.before_editing)
        if self.before_editing:
            session.start_over(method=AUTO)
            session.forward()
        self.session = session

    def file_changed(self) -> bool:
        """Or it changed while there were edits, which have since been undone."""
        waited = self.stale == EDITS_KEPT and not self.unsaved
        return waited or files.stamp(self.saved.path) not in (None, self.stamp)

    def reload(self) -> None:
        """If the file is broken, the last good version stays."""
        self.stamp = stamp = files.stamp(self.saved.path)
        gamma, self.stale = self.session.problem.gamma, EDITS_KEPT if self.unsaved else ""
        try:
            if not self.unsaved:
                self.configure(self.saved.settings, None if gamma == self.saved.gamma else gamma)
        except InputError as error:
            self.stale = str(error)
        self.stamp = stamp  # A save during the reading must not be missed.

    def begin_editing(self) -> None:
        if not (self.env.editor and self.env.grid):
            raise InputError("only mazes and lakes can be edited.")
        self.before_editing = self.session.moment().frame
        self._switch(self.env, self.session.problem.gamma)

    def end_editing(self, start: str) -> None:
        """Go on from the "solution", from "zero", or from the "values" before the edits."""
        before, self.before_editing = self.before_editing, None
        if start == "solution":
            self._switch(self.env, self.session.problem.gamma)
        else:
            before = before or self.session.moment().frame
            self.session.start_over(carried_over(before, self.env) if start == "values" else None)

    def paint(self, row: int, column: int, brush: str, reward: float) -> None:
        editor = self.versions[self.version]
        assert editor
        painted = editor.paint(row, column, brush, reward)
        self._show(painted)
        self.versions[self.version + 1 :] = [painted]
        # Large maps keep fewer versions, so that undoing has a budget too.
        del self.versions[: -max(10, 20_000_000 // self.env.mdp.n_states)]
        self.version = len(self.versions) - 1

    def undo(self, by: int) -> None:
        """-1 undoes, and 1 redoes."""
        if not 0 <= self.version + by < len(self.versions):
            raise InputError(f"there is nothing to {'undo' if by < 0 else 'redo'}.")
        self._show(self.versions[self.version + by])
        self.version += by

    def _show(self, editor: Any) -> None:
        env = self.saved
        if editor is not self.saved_editor:
            env = replace(editor.environment(), name=f"{env.name} (edited)")
        self._switch(env, self.session.problem.gamma)

    def save(self, path: Path, overwrite: bool) -> None:
        editor = self.versions[self.version]
        if not editor:
            raise InputError("only mazes and lakes can be saved as a map. Press x to export.")
        files.write_text(path, editor.text(path.suffix, self.session.problem.gamma), overwrite)
        env = self.registry.load(path, {})
        self.saved, self.stamp, self.saved_editor = env, files.stamp(env.path), editor
        self.stale = ""
        self._switch(env, self.session.problem.gamma)

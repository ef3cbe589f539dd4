"""A session with its surroundings: the file behind it, and the edits made to its map."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from ..base.errors import InputError
from ..host import files
from ..host.registry import Registry
from ..model.environment import Editor, Environment
from ..model.policy import Policy
from ..scene.scene import Scene
from ..solvers.method import Method, Plugged, plugged_names
from .carrying import GivenValues, carried_over, lost_by_saving, with_objective_of
from .edits import (
    ChangedError,
    Edits,
    Stroke,
    contents_for,
    differs_on_disk,
    is_same_file,
    original_of,
)
from .own_function import OwnFunction, stamp_of
from .session import Session

EDITS_KEPT = "the file has changed on disk. It was not reloaded, so that your edits are kept."
BROKEN_OFF = "the file has changed on disk, but reloading it was cancelled. Save it to try again."
Restart = Literal["solution", "zero", "values"]


def can_edit(env: Environment) -> bool:
    """Whether the environment is a map whose cells can be painted."""
    return bool(env.editor and env.grid)


@dataclass(frozen=True, eq=False)
class WorkbenchStatus:
    """What other threads may know of a workbench. It never changes, so any of them can read it."""

    method: Method  # the one that the user chose
    gamma: float  # likewise, though the average has no use for it
    given: GivenValues  # the user's initial values
    gap: str  # says so if those leave out some states of this version
    saved: Environment  # without the unsaved edits
    stamp: object  # of its file, when that was read
    unsaved: bool
    unsaved_strokes: tuple[Stroke, ...]
    stale: str  # why the board does not show what the file holds now, if it does not
    own: Method | None  # the user's own function, even while another algorithm is chosen
    code_stamp: object  # of its file, when that was read
    reloaded_at: int | None  # the position at which a save of that file has left the user
    plugged: Plugged

    def offered(self) -> list[Method]:
        """The algorithms of plugins, and the user's own function. This may import plugins."""
        names = plugged_names(self.plugged)
        methods = [Method.of(name, plugged=self.plugged) for name in names]
        if not self.own:
            return methods
        return [*methods, self.own, *map(Method.of, self.own.definition.alternatives())]

    def code_stamp_now(self) -> object:
        """The stamp of the function's file, or None. This looks at the disk."""
        return stamp_of(self.own)

    def file_changed(self) -> bool:
        """Whether the file should be read again. This looks at the disk."""
        edits_were_undone = self.stale == EDITS_KEPT and not self.unsaved
        return edits_were_undone or files.stamp(self.saved.path) not in (None, self.stamp)


class Workbench:
    """Replaces its session when the map, the settings or the algorithm change.

    Only one thread may use it. A method raises InputError if the new model or run is refused.
    """

    def __init__(self, registry: Registry, session: Session, own: Method | None = None) -> None:
        """`own` is the user's own function, which stays on offer beside the other algorithms."""
        self.registry, self.session = registry, session
        self.own = OwnFunction(own)
        self.given, self._gap = GivenValues(session.env, session.chosen.initial_values), ""
        self._adopt(session.env)
        self.before_editing: Scene | None = None

    def _adopt(self, env: Environment) -> None:
        """This version of the map is the one on disk, or the built-in one."""
        self.saved, self.stamp = env, files.stamp(env.path)
        self.stale = ""  # why the board does not show what the file holds now
        self.edits = Edits(env.editor)

    @property
    def env(self) -> Environment:
        """The environment that is being run, with any edits."""
        return self.session.env

    @property
    def unsaved(self) -> bool:
        """Whether the map differs from the one that was read or last saved."""
        return self.edits.unsaved

    def configure(self, settings: Mapping[str, Any] | None, gamma: float | None) -> None:
        """Go on with these settings and this gamma. With no settings, edits are kept."""
        env = self.env if settings is None else self.registry.load(self.saved.source, settings)
        self._switch(env, gamma)
        if settings is not None:
            self._adopt(env)

    def choose(self, method: Method) -> None:
        """Start over with another method."""
        method = self.given.fitted(method, self.env)
        self.session = self.session.changed(self.env, self.session.gamma, method, keep_place=False)

    def compare(self, gamma: float | None, rival: Method) -> None:
        """Start over beside a second run, which has the same initial values."""
        self.session.compare(gamma, self.given.fitted(rival, self.env))

    def _switch(self, env: Environment, gamma: float | None) -> None:
        old, method = self.session, self._fitted(self.session.chosen, env)
        method = self.given.fitted(method, env)
        session = old.changed(env, gamma, method, keep_place=not self.before_editing)
        if self.before_editing:
            session.jump_to_answer()
        if self.own.method:
            self.own.method = self._fitted(self.own.method, env)
        self.session, self._gap = session, self.given.gap_in(env)

    def _fitted(self, method: Method, env: Environment) -> Method:
        """A policy from a file was made for the old model's choices, and is dropped with them."""
        old, new = self.env.mdp, env.mdp
        if not isinstance(method.policy, Policy) or new is old:
            return method
        alike = new.n_states == old.n_states and new.action.tobytes() == old.action.tobytes()
        return method if alike else replace(method, policy=None)

    def status(self) -> WorkbenchStatus:
        """The present state of the file and the edits, to hand to another thread."""
        return WorkbenchStatus(
            method=self.session.chosen,
            gamma=self.session.gamma,
            given=self.given,
            gap=self._gap,
            saved=self.saved,
            stamp=self.stamp,
            unsaved=self.unsaved,
            unsaved_strokes=tuple(self.edits.unsaved_strokes()),
            stale=self.stale,
            own=self.own.method,
            code_stamp=self.own.stamp,
            reloaded_at=self.session.position if self.own.just_reloaded(self.session) else None,
            plugged=self.registry.algorithms,
        )

    def reload_code(self) -> None:
        """Read the function's file again. If it is what runs, go to the same place in its run."""
        if not (session := self.own.reload(self.session)):
            return
        self.session = session
        if self.before_editing:
            self._switch(self.env, session.gamma)
        else:
            self.own.find_place(session)
        if self.stale == BROKEN_OFF:  # The old code may have hung on the new map.
            self.reload()

    def reload(self) -> None:
        """Read the file again. If it is broken, or there are edits, `stale` says so instead."""
        self.stamp = stamp = files.stamp(self.saved.path)
        gamma, self.stale = self.session.gamma, EDITS_KEPT if self.unsaved else BROKEN_OFF
        try:
            if not self.unsaved:
                self.configure(self.saved.settings, None if gamma == self.saved.gamma else gamma)
        except InputError as error:
            self.stale = str(error)
        self.stamp = stamp  # A save during the reading must not be missed.

    def begin_editing(self) -> None:
        """Show the solved map from now on. Raises InputError if this is not a map."""
        if not can_edit(self.env):
            raise InputError("only mazes and lakes can be edited.")
        self.before_editing = self.session.timeline().scene
        self._switch(self.env, self.session.gamma)

    def end_editing(self, start: Restart) -> None:
        """Go on from the "solution", from "zero", or from the "values" before the edits."""
        before, self.before_editing = self.before_editing, None
        if start == "solution":
            self._switch(self.env, self.session.gamma)
        else:
            before = before or self.session.timeline().scene
            self.session.start_over(carried_over(before, self.env) if start == "values" else None)

    def paint(self, row: int, column: int, brush: str, reward: float) -> None:
        """Paint one cell, as one edit. `reward` is used only by the reward brush."""
        editor, stroke = self.edits.current.editor, Stroke(row, column, brush, reward)
        assert editor
        self._add(editor.paint(*stroke), [stroke])

    def repaint(self, strokes: Sequence[Stroke]) -> int:
        """Paint as one edit those strokes that fit the map, and tell how many did not."""
        editor, grid = self.edits.current.editor, self.env.grid
        assert editor and grid
        rows, columns = grid.shape
        painted = []
        for stroke in strokes:
            on_the_map = 0 <= stroke.row < rows and 0 <= stroke.column < columns
            if on_the_map and stroke.brush in editor.brushes:
                with suppress(InputError):
                    editor = editor.paint(*stroke)
                    painted.append(stroke)
        if painted:
            self._add(editor, painted)
        return len(strokes) - len(painted)

    def _add(self, editor: Editor, strokes: Sequence[Stroke]) -> None:
        self._show(editor)
        # Large maps keep fewer versions, so that undoing has a budget too.
        self.edits.add(editor, strokes, keep=max(10, 20_000_000 // self.env.mdp.n_states))

    def undo(self, by: int) -> None:
        """Undo an edit (-1) or redo one (1). Raises InputError if there is none."""
        self._show(self.edits.beside(by))
        self.edits.move(by)

    def _show(self, editor: Editor | None) -> None:
        env = self.saved
        if editor and editor is not self.edits.saved:
            edited = replace(editor.environment(), name=f"{env.name} (edited)")
            env = with_objective_of(env, edited)
        self._switch(env, self.session.gamma)

    def save(self, path: Path, overwrite: bool) -> None:
        """Write the edited map to `path`, and go on with that file.

        Raises CannotHoldError if its format cannot hold the map. Without `overwrite`, also raises
        ChangedError or ExistsError where something would be lost.
        """
        editor, gamma = self.edits.current.editor, self.session.gamma
        if not editor:
            raise InputError("only mazes and lakes can be saved as a map. Press x to export.")
        if lost := lost_by_saving(self.env, editor.environment()):
            raise InputError(
                f"the map alone would be saved, and would not say {lost}. "
                "Make your edits in the file that the map comes from."
            )
        contents = contents_for(path, editor, gamma)
        if not overwrite and is_same_file(path, self.saved.path):
            if self._differs_on_disk():
                raise ChangedError(f"{path} has changed on disk since it was read.")
            overwrite = is_same_file(path, contents.patch_of)  # A patch loses nothing.
        with files.writing(path, overwrite) as stream:
            stream.write(contents.data)
        # A bare name could be taken for that of a built-in environment.
        env = self.registry.load(path if path.suffix else path.absolute(), contents.settings)
        self.saved, self.stamp, self.stale = env, files.stamp(env.path), ""
        self.edits.mark_saved(env.editor or editor)
        self._switch(env, gamma)

    def _differs_on_disk(self) -> bool:
        original = original_of(self.saved.editor)
        if original:
            return differs_on_disk(original)
        return bool(self.stale) or self.status().file_changed()

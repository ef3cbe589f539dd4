"""A map that is being edited: its versions, and what saving it writes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import count
from os.path import lexists, realpath
from pathlib import Path
from typing import Any, NamedTuple, Protocol, runtime_checkable

from ..base.errors import InputError
from ..host.files import File
from ..model.environment import Editor

YAML_SUFFIXES = (".yaml", ".yml")


class Stroke(NamedTuple):
    """The arguments of `Editor.paint`."""

    row: int
    column: int
    brush: str
    reward: float


@runtime_checkable
class ComparingEditor(Protocol):
    """What an `Editor` may add, so that edits that were undone past a save can be kept too."""

    def strokes_to(self, other: Editor) -> Sequence[tuple[int, int, str, float]]:
        """The strokes that turn this editor's map into the other's."""


class Version(NamedTuple):
    """The map after some edits."""

    editor: Editor | None
    strokes: tuple[Stroke, ...] | None  # since the saved version; None if it does not lead here


class Edits:
    """Undo and redo, and which version is the saved one."""

    def __init__(self, editor: Editor | None) -> None:
        self.saved = editor
        self.current = Version(editor, ())
        self._earlier: list[Version] = []
        self._undone: list[Version] = []

    @property
    def unsaved(self) -> bool:
        """Whether the current version is not the saved one."""
        return self.current.editor is not self.saved

    def unsaved_strokes(self) -> list[Stroke]:
        """What must be painted on the saved version to give the current one."""
        editor, strokes = self.current
        if strokes is None and editor and isinstance(self.saved, ComparingEditor):
            return [Stroke(*stroke) for stroke in self.saved.strokes_to(editor)]
        return list(strokes or ())

    def add(self, editor: Editor, strokes: Sequence[Stroke], keep: int) -> None:
        """Make `editor` the current version, which the strokes made of the one before.

        Only the last `keep` versions can be gone back to.
        """
        before = self.current.strokes
        self._earlier = [*self._earlier, self.current][-keep:]
        self._undone = []
        self.current = Version(editor, None if before is None else (*before, *strokes))

    def beside(self, by: int) -> Editor | None:
        """The editor that `move` leads to. Raises InputError if there is none."""
        versions = self._earlier if by < 0 else self._undone
        if not versions:
            raise InputError(f"there is nothing to {'undo' if by < 0 else 'redo'}.")
        return versions[-1].editor

    def move(self, by: int) -> None:
        """-1 undoes, and 1 redoes."""
        source, target = (self._earlier, self._undone) if by < 0 else (self._undone, self._earlier)
        target.append(self.current)
        self.current = source.pop()

    def mark_saved(self, editor: Editor | None) -> None:
        """The current version has been written, and read back as this editor."""
        self._earlier = [Version(version.editor, None) for version in self._earlier]
        self._undone = [Version(version.editor, None) for version in self._undone]
        self.saved, self.current = editor, Version(editor, ())


@runtime_checkable
class PatchingEditor(Protocol):
    """What an `Editor` may add, so that saving changes only what was edited."""

    @property
    def original(self) -> File | None:
        """The file that the map was read from."""

    def patched(self) -> bytes | None:
        """The original with only the edits changed, or None if its format cannot hold them."""


class CannotHoldError(InputError):
    """The file's format cannot hold the map, but a YAML file can."""


class ChangedError(InputError):
    """The map's file has changed since it was read, and nobody has agreed to replace it."""


class Contents(NamedTuple):
    """What saving a map would write."""

    data: bytes
    settings: Mapping[str, Any]  # with which it must be read
    patch_of: Path | None = None


def original_of(editor: Editor | None) -> File | None:
    """The file that the editor's map was read from, if the editor can patch it."""
    return editor.original if isinstance(editor, PatchingEditor) else None


def contents_for(path: Path, editor: Editor, gamma: float) -> Contents:
    """What to write to `path`: the patched original if the suffix is the same, else a new text.

    Raises CannotHoldError if only YAML can hold the map, and InputError for other faults.
    """
    suffix, original = path.suffix.lower(), original_of(editor)
    if isinstance(editor, PatchingEditor) and original and suffix == original.suffix:
        if data := editor.patched():
            return Contents(data, original.settings, original.path)
        if suffix not in YAML_SUFFIXES or is_same_file(path, original.path):
            raise CannotHoldError(f"{path.name} cannot hold these edits.")
    try:
        return Contents(editor.text(path.suffix, gamma).encode(), settings={})
    except InputError as error:
        if isinstance(editor, PatchingEditor) and suffix not in YAML_SUFFIXES:
            raise CannotHoldError(
                f"{path.name} cannot hold this map's rules or rewards."
            ) from error
        raise


def is_same_file(path: Path, other: Path | None) -> bool:
    """Whether both paths lead to one file, through any links."""
    return other is not None and realpath(path) == realpath(other)


def differs_on_disk(file: File) -> bool:
    """Whether the file now holds something other than what was read from it."""
    try:
        return file.path is not None and file.path.read_bytes() != file.data
    except FileNotFoundError:
        return False  # Nothing is lost by writing it anew.
    except OSError:
        return True


def free_yaml_name(path: Path) -> Path:
    """A name like this one that no file has."""
    endings = ("" if number == 1 else f"-{number}" for number in count(1))
    names = (path.with_name(f"{path.stem}{ending}.yaml") for ending in endings)
    return next(name for name in names if not lexists(name.expanduser()))

"""Reading and writing users' files."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from ..base.errors import AmbiguousError, InputError, ModelError, Reading, suggest
from ..base.text import parse_number

MAX_BYTES = 256 * 2**20


def expanded(name: str | Path) -> Path:
    """A path as a shell reads it: `~` and `~user` are homes, and `~v.txt` is just a name."""
    try:
        # Path.expanduser raises where there is no such user, and takes `./~` for a home too.
        return Path(os.path.expanduser(name))  # noqa: PTH111
    except ValueError:  # No user could have such a name.
        return Path(name)


@dataclass(frozen=True, eq=False)
class File:
    """A user's file, read into memory."""

    name: str
    data: bytes = field(repr=False)
    path: Path | None = None
    cache: dict[Any, Any] = field(default_factory=dict, repr=False)  # for work that formats share
    settings: Mapping[str, Any] = field(default_factory=dict)  # as the user gave them, unchecked

    @classmethod
    def read(cls, name: str | Path) -> File:
        """The file at this path; `-` is standard input."""
        path = None if name == "-" else expanded(name)
        if path and path.is_dir():
            raise InputError(f"{name} is a folder, not a file.")
        try:
            if path and path.stat().st_size > MAX_BYTES:
                raise _too_large(name)
            with path.open("rb") if path else sys.stdin.buffer as stream:
                data = stream.read(MAX_BYTES + 1)
        except FileNotFoundError:
            raise missing(name) from None
        except OSError as error:
            raise InputError(f"{name} cannot be read: {error.strerror}.") from None
        label = path.name if path else "standard input"
        if len(data) > MAX_BYTES:
            raise _too_large(label)
        if not data or data.isspace():
            raise InputError(f"{label} is empty.")
        return cls(label, data, path)

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower() if self.path else ""

    @cached_property
    def text(self) -> str:
        """The contents, with `\\n` for every kind of line end."""
        import webencodings

        try:
            text: str = webencodings.decode(self.data, "utf-8", errors="strict")[0]
        except UnicodeDecodeError as error:
            line = self.data.count(b"\n", 0, error.start) + 1
            raise self.error(
                "this is binary, or not Unicode text. Save it as UTF-8.", line
            ) from None
        if "\0" in text:
            raise self.error("this is binary, or UTF-16 with no byte-order mark. Save it as UTF-8.")
        if "\r" not in text:  # One character is found far more quickly than two.
            return text
        return re.sub("\r+\n?", "\n", text) if "\r\n" in text else text.replace("\r", "\n")

    def number(self, text: str, line: int, column: int | None = None) -> float:
        """A decimal or a fraction from this line. Raises an InputError that says where if not."""
        try:
            return parse_number(text)
        except ValueError:
            complaint = f"{text!r:.80} is not a number, such as 0.5 or 1/2."
            raise self.error(complaint, line, column) from None

    def error(
        self, complaint: str, line: int | None = None, column: int | None = None
    ) -> InputError:
        """An error that says where it is. Lines and columns count from 1."""
        place = [self.name, line and f"line {line}", column and f"column {column}"]
        error = InputError(f"{', '.join(part for part in place if part)}: {complaint}")
        error.names_file = True
        return error

    @contextmanager
    def naming_errors(self) -> Iterator[None]:
        """Put the file's name before any error in reading it that lacks that."""
        try:
            yield
        except InputError as error:
            if error.names_file or isinstance(error, AmbiguousError):
                raise
            if isinstance(error, ModelError):
                raise ModelError([f"{self.name}: {each}" for each in error.faults]) from None
            raise self.error(str(error)) from None

    def doubt(
        self,
        question: str,
        readings: Sequence[Reading],
        line: int | None = None,
        column: int | None = None,
        otherwise: str = "",
    ) -> AmbiguousError:
        """An error that says where the doubt lies, and offers the readings to choose from."""
        doubt = AmbiguousError(str(self.error(question, line, column)), readings, otherwise)
        doubt.names_file = True
        return doubt


def _too_large(name: object) -> InputError:
    return InputError(f"{name} is larger than the limit of {MAX_BYTES // 2**20} MB.")


def missing(name: str | Path) -> InputError:
    """The error for a file that is not there, with the nearest name beside it."""
    path = Path(name)
    try:
        siblings = [str(path.with_name(each.name)) for each in path.parent.iterdir()][:2000]
    except (OSError, ValueError):
        siblings = []
    return InputError(f"there is no file {str(name)!r}.{suggest(name, siblings)}")


class ExistsError(InputError):
    """A file is in the way, and nobody has agreed to replace it."""


@contextmanager
def writing(path: Path, replace: bool) -> Iterator[IO[bytes]]:
    """The file appears whole or not at all."""
    path = Path(os.path.realpath(expanded(path)))  # Write through a link, not over it.
    draft = path.with_name(f".{path.name[:100]}.{os.urandom(4).hex()}.part")

    def refuse_what_is_there() -> None:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a regular file.")
        if path.exists() and not replace:
            raise ExistsError(f"{path} already exists. Pass --force to replace it.")

    try:
        refuse_what_is_there()
        try:
            with draft.open("xb") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            refuse_what_is_there()
            if path.exists():
                draft.chmod(path.stat().st_mode)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None


def write_text(path: Path, text: str, replace: bool) -> None:
    """Write UTF-8. Raises ExistsError if a file is in the way and may not be replaced."""
    with writing(path, replace) as stream:
        stream.write(text.encode())


def stamp(path: Path | None) -> tuple[int, int] | None:
    """Changes whenever the file is saved."""
    try:
        return (path.stat().st_mtime_ns, path.stat().st_size) if path and path.is_file() else None
    except OSError:
        return None

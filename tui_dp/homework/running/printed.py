"""What the user's function prints."""

import io
import sys
from collections import deque
from typing import TextIO

from ...base.text import printable

KEPT_LINES = 200
LONGEST_LINE = 2000  # characters
MAX_SHOWN = 1_000_000  # characters, in one run


class Printed(io.TextIOBase):
    """Adds lines to `kept`, and shows them on standard error, which the app has turned off.

    With a `stream`, the text goes there instead, as it is.
    """

    def __init__(
        self, kept: deque[str], stream: TextIO | None = None, is_quiet: bool = False
    ) -> None:
        self._kept, self._stream = kept, stream
        self._is_quiet = is_quiet
        self._unfinished, self._shown = "", 0

    def write(self, text: str) -> int:
        if self._stream:
            self._stream.write(text)
        *lines, rest = (self._unfinished + text).split("\n")
        self._unfinished = rest[:LONGEST_LINE]
        for line in lines:
            self._add(line)
        return len(text)

    def finish(self) -> None:
        if self._unfinished:
            self._add(self._unfinished)
        self._unfinished = ""

    def _add(self, line: str) -> None:
        line = printable(line[:LONGEST_LINE].rstrip("\r").expandtabs())
        self._kept.append(line)
        if self._stream or self._is_quiet or self._shown > MAX_SHOWN:
            return
        self._shown += len(line) + 1
        print(line, file=sys.stderr)
        if self._shown > MAX_SHOWN:
            print("tui-dp: the rest of what it prints is left out.", file=sys.stderr)

"""Catching what one thread prints."""

import sys
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO

_switching = threading.Lock()
# `print` keeps no hold on `sys.stdout`, so Python crashes if another thread frees it meanwhile.
_retired: deque[object] = deque(maxlen=100)


class _OutputByThread:
    """Stands in for `sys.stdout`, which all threads share, while any of them is captured."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._captures: dict[int, list[TextIO]] = {}  # by thread, the innermost last

    def __getattr__(self, name: str) -> Any:
        captures = self._captures.get(threading.get_ident())
        return getattr(captures[-1] if captures else self._stream, name)


@contextmanager
def capturing(capture: TextIO) -> Iterator[None]:
    """Send this thread's standard output to `capture`, and leave that of the others alone."""
    thread = threading.get_ident()
    with _switching:
        stream: Any = sys.stdout
        output = stream if isinstance(stream, _OutputByThread) else _OutputByThread(stream)
        output._captures.setdefault(thread, []).append(capture)
        sys.stdout = output
    try:
        yield
    finally:
        with _switching:
            output._captures[thread].pop()
            if not any(output._captures.values()) and sys.stdout is output:
                _retired.append(output)
                sys.stdout = output._stream


def real_output(stream: Any) -> Any:
    """The stream behind `sys.stdout`, to which a capture can pass text on."""
    return stream._stream if isinstance(stream, _OutputByThread) else stream

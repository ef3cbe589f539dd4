"""Work that runs off the screen's thread, in order, and can be cancelled."""

import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Any

from textual.message import Message
from textual.message_pump import MessagePump

from ..base.errors import InputError
from ..base.progress import COMPILING, watching

Then = Callable[[Any], object]


class Cancelled(BaseException):
    """Not an Exception, so that no plugin or guard mistakes it for a failure."""


class Jobs:
    """A queue of jobs with one thread, which lives only while there is work.

    The `owner` must handle `Jobs.Call` by calling its action. `failed` then gets the error of any
    job that raises.
    """

    class Call(Message, bubble=False):
        """Asks the owner to run `action` on the screen's thread."""

        def __init__(self, action: Callable[[], object]) -> None:
            super().__init__()
            self.action = action

    class Idle(Message, bubble=False):
        """The last job has ended."""

    def __init__(self, owner: MessagePump, failed: Callable[[Exception], object]) -> None:
        self.owner, self.failed = owner, failed
        self.progress: tuple[str, float | None] = ("working", None)
        self.began = 0.0
        self._queue: deque[tuple[Callable[[], Any], Then | None, Then]] = deque()
        self._lock, self._cancelled = threading.Lock(), threading.Event()
        self.thread: threading.Thread | None = None

    @property
    def busy(self) -> bool:
        """Whether a job is running or waiting."""
        return self.thread is not None

    def submit(
        self, work: Callable[[], Any], then: Then | None = None, failed: Then | None = None
    ) -> None:
        """Queue the work. Unless it is cancelled, `then` gets its result on the screen's thread.

        If it raises, `failed` gets the error there, in place of the queue's own `failed`.
        """
        with self._lock:
            self._queue.append((work, then, failed or self.failed))
            if not self.thread:
                self.began = time.monotonic()
                self.thread = threading.Thread(target=self._serve, name="tui-dp", daemon=True)
                self.thread.start()

    def cancel(self) -> None:
        """The running job stops at its next report, and the waiting ones are dropped."""
        with self._lock:
            self._queue.clear()
            self._cancelled.set()

    def call(self, action: Callable[..., object], *arguments: Any) -> None:
        """From any thread, have the action called on the screen's thread."""
        self.owner.post_message(self.Call(lambda: action(*arguments)))

    def _serve(self) -> None:
        while True:
            with self._lock:
                if not self._queue:
                    self.thread = None
                    break
                work, then, failed = self._queue.popleft()
                self.progress = "working", None
                self._cancelled.clear()
            try:
                with watching(self._watch):
                    result = work()
                if then and not self._cancelled.is_set():
                    self.call(then, result)
            except Cancelled:
                continue
            except Exception as error:
                self.call(failed, error)
        self.owner.post_message(self.Idle())

    def _watch(self, task: str, done: float | None) -> None:
        self.progress = task, done
        if self._cancelled.is_set() and task != COMPILING:
            raise Cancelled


def complaint(error: Exception) -> str:
    """The error in words for the user."""
    return (
        str(error)
        if isinstance(error, InputError)
        else f"unexpected {type(error).__name__}: {error}"
    )

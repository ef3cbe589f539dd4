"""Long work reports here. Whoever watches may draw a bar, or raise to cancel the work."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

Result = TypeVar("Result")
Watcher = Callable[[str, float | None], None]

COMPILING = "compiling fast loops; each is compiled only once"
BACKGROUND = "tui-dp background call"


class OwnCodeTask(str):
    """The name of a task that waits for the user's own function, which may never return."""

    def __add__(self, remark: str) -> "OwnCodeTask":
        """A watcher may add a remark as it passes the task on."""
        return OwnCodeTask(f"{self}{remark}")


@cache
def announce_compiling() -> None:
    """Say on standard error that loops are being compiled."""
    print(f"tui-dp: {COMPILING}", file=sys.stderr)


def _only_compiling(task: str, done: float | None) -> None:
    if task == COMPILING:
        announce_compiling()


class _Current(threading.local):
    def __init__(self) -> None:
        self.watcher: Watcher = _only_compiling


_current = _Current()


def report(task: str, done: float | None = None) -> None:
    """Say what is going on and, if it is known, what share of it is done."""
    _current.watcher(task, done)


def current_watcher() -> Watcher:
    """Who gets this thread's reports, for a new watcher that passes them on."""
    return _current.watcher


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    """Send this thread's reports to `watcher`."""
    before, _current.watcher = _current.watcher, watcher
    try:
        yield
    finally:
        _current.watcher = before


def interruptibly(task: str, call: Callable[[], Result], fragile: bool = False) -> Result:
    """Wait for a long library call in a way that Ctrl-C and a watcher can break off.

    The call itself runs on. Python waits for a `fragile` one, which would crash if Python ended.
    """
    from concurrent.futures import Future, wait

    future: Future[Result] = Future()

    def work() -> None:
        try:
            future.set_result(call())
        except BaseException as error:
            future.set_exception(error)

    thread = threading.Thread(target=work, name=BACKGROUND, daemon=not fragile)
    thread.start()
    while not wait([future], timeout=0.1).done:
        report(task)
    thread.join()
    return future.result()


def undisturbed(call: Callable[[], Result]) -> Result:
    """Hold Ctrl-C back until a short call is over."""
    if threading.current_thread() is not threading.main_thread():
        return call()
    if not callable(handler := signal.getsignal(signal.SIGINT)):
        return call()
    held: list[int] = []
    signal.signal(signal.SIGINT, lambda number, _: held.append(number))
    try:
        return call()
    finally:
        signal.signal(signal.SIGINT, handler)
        if held:
            signal.raise_signal(signal.SIGINT)


def left_running() -> bool:
    """Whether a call that was broken off has yet to return."""
    return any(thread.name == BACKGROUND for thread in threading.enumerate())

"""Being told to end, by SIGTERM, a closed terminal's SIGHUP, or Ctrl-Break on Windows."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

ENDING = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP", "SIGBREAK")]


@contextmanager
def ending_in_order(wind_up: Callable[[int], None]) -> Iterator[None]:
    """On such a signal, call `wind_up`, which should make the block end soon.

    After the block, the signal takes its usual course, so the exit status tells of it.
    """
    received: list[int] = []

    def handle(number: int, _: object) -> None:
        received.append(number)
        wind_up(number)

    before = {}
    if threading.current_thread() is threading.main_thread():
        for number in ENDING:
            if signal.getsignal(number) not in (signal.SIG_IGN, None):  # nohup ignores SIGHUP.
                before[number] = signal.signal(number, handle)
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        if received:
            signal.raise_signal(received[0])


@contextmanager
def ending_as_on_ctrl_c() -> Iterator[None]:
    """Such a signal unwinds the block, so that no part of a file is left behind."""
    interrupted = False

    def interrupt(_: int) -> None:
        nonlocal interrupted
        if interrupted:  # Shells often send it twice, and cleaning up must not be broken off.
            return
        interrupted = True
        handler = signal.getsignal(signal.SIGINT)  # It may be holding Ctrl-C back for a moment.
        if not callable(handler):
            raise KeyboardInterrupt
        handler(signal.SIGINT, None)

    with ending_in_order(interrupt):
        yield


def end_now(number: int) -> None:
    """End the process as this signal does where nothing handles it."""
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)

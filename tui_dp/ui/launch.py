"""Running the app from a program, which may have an event loop of its own."""

import asyncio
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from textual.app import App

from ..base.errors import InputError


def require_terminal() -> None:
    """Raises InputError where the app could be neither seen nor left."""
    if not all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout)):
        raise InputError(
            "the app needs a terminal, or a Jupyter notebook. Use tui_dp.solve() or "
            "tui_dp.steps() here, or write a player with `tui-dp export ENV --out run.html`."
        )
    if threading.current_thread() is not threading.main_thread():
        raise InputError(
            "the app handles the terminal's signals, so call show() in the main thread."
        )


def run_until_closed(app: App[None]) -> None:
    """An event loop that is already running waits meanwhile, as it does for any blocking call."""
    try:
        outer = asyncio.get_running_loop()
    except RuntimeError:
        app.run()
        return
    with _set_aside(outer), asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        runner.run(app.run_async())


@contextmanager
def _set_aside(loop: asyncio.AbstractEventLoop) -> Iterator[None]:
    """A thread runs one loop at a time, and Textual's signal handlers rule out another thread.

    asyncio has no public way to set a loop aside. Raises InputError if its private one has gone.
    """
    try:
        leave_task, enter_task = asyncio._leave_task, asyncio._enter_task
        set_running_loop = asyncio._set_running_loop
    except AttributeError:
        raise InputError(
            "with this version of Python, the app cannot open while an event loop is running. "
            "Call show() outside the loop, or run `tui-dp ENV`."
        ) from None
    task = asyncio.current_task()
    if task:
        leave_task(loop, task)
    set_running_loop(None)
    try:
        yield
    finally:
        set_running_loop(loop)
        if task:
            enter_task(loop, task)

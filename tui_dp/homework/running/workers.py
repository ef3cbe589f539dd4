"""Where a function runs: a file's in a process, and one from Python in a thread.

Either way the caller only waits for messages, so it can always be cancelled or interrupted.
`receive` gives the next message, or raises Empty if none comes within a moment. `end` stops the
function, wherever it is.
"""

import ctypes
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from math import inf
from queue import Empty, SimpleQueue
from typing import IO, Any

import numpy as np

from ...base.capture import capturing
from .call import Call, out_of_time
from .child import Job
from .report import Place, ProgramError, Report
from .rewriting import watched

Message = Report | ProgramError | str | None  # Text was printed, and None is the end.
TICK = 0.1  # seconds
GRACE = 5.0  # seconds that a process may be silent beyond its time limit
AHEAD = 32  # messages that are read from a process before they are asked for
ATTEMPTS = 20  # to end a thread, whose code may catch every exception
NO_WINDOWS = {"MPLBACKEND": "Agg", "SDL_VIDEODRIVER": "dummy"}
# NumPy's spare threads spin while they wait, which would count against the time limit.
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}
START = f"import sys; sys.path[:] = sys.argv[1:]; import {Job.__module__} as child; child.main()"


class Process:
    def __init__(self, job: Job) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="tui-dp-", ignore_cleanup_errors=True)
        self._job = job._replace(scratch=self._scratch.name)
        self._silence = -inf  # seconds since its last message. Starting up does not count.
        self._messages: SimpleQueue[Message] = SimpleQueue()
        self._room = threading.Semaphore(AHEAD)
        self._ended = False
        self._process = subprocess.Popen(
            [sys.executable, "-c", START, *map(os.path.abspath, filter(None, sys.path))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | NO_WINDOWS | ONE_THREAD,
            start_new_session=True,  # It has no terminal, and its own children can be found.
        )
        pipes = (self._process.stdin, self._process.stdout)
        threading.Thread(target=self._talk, args=pipes, daemon=True).start()

    def _talk(self, to_child: IO[bytes], from_child: IO[bytes]) -> None:
        with suppress(OSError), to_child, from_child:
            try:
                pickle.dump(self._job, to_child)
                to_child.flush()
                while self._room.acquire() and not self._ended:
                    self._messages.put(pickle.load(from_child))
            except (EOFError, OSError, pickle.UnpicklingError):
                self._messages.put(self._sudden_end())

    def _sudden_end(self) -> ProgramError:
        status = self._process.wait()
        how = f"status {status}" if status >= 0 else f"a signal ({signal.strsignal(-status)})"
        return ProgramError(f"it ended Python, with {how}.", Place(self._job.source.file))

    def receive(self) -> Message:
        # The child keeps its own time, but cannot while one long call holds its interpreter.
        if self._silence > self._job.time_limit + GRACE:
            return out_of_time(self._job.time_limit, Place(self._job.source.file))
        try:
            message = self._messages.get(timeout=TICK)
        except Empty:
            self._silence += TICK
            raise
        self._silence = 0.0
        self._room.release()
        return message

    def end(self) -> None:
        if hasattr(os, "killpg") and self._process.returncode is None:
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        self._process.wait()
        self._scratch.cleanup()
        self._ended = True
        self._room.release()  # The reader may be waiting for room.


class _Ended(BaseException):
    """Raised inside a thread to end it."""


class Thread:
    """Never runs ahead, since the caller can see what the function does."""

    def __init__(self, call: Call, function: Callable[..., Any], output: Any) -> None:
        self._call, self._asked = call, False
        self._messages: SimpleQueue[Message] = SimpleQueue()
        self._go_on: SimpleQueue[bool] = SimpleQueue()
        reports = call.reports(lambda: watched(function, call.watch))
        self._thread = threading.Thread(target=self._work, args=(reports, output), daemon=True)
        self._thread.start()

    def _work(self, reports: Iterator[Report], output: Any) -> None:
        # Values that overflow are reported once, in words, and a trial's are nobody's concern.
        with suppress(_Ended), capturing(output), np.errstate(over="ignore", invalid="ignore"):
            try:
                while self._go_on.get():
                    self._messages.put(next(reports, None))
            except ProgramError as error:
                self._messages.put(error)

    def receive(self) -> Message:
        if self._call.stopwatch.seconds > self._call.time_limit:
            return self._call.out_of_time(self._thread.ident)
        if not self._asked:
            self._asked = True
            self._go_on.put(True)
        message = self._messages.get(timeout=TICK)
        self._asked = False
        return message

    def end(self) -> None:
        self._go_on.put(False)
        for _ in range(ATTEMPTS):
            if not self._thread.is_alive() or self._thread is threading.current_thread():
                return
            if self._call.stopwatch.is_running:
                # Python has no other way to stop a loop in another thread.
                thread = ctypes.c_ulong(self._thread.ident or 0)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(_Ended))
            self._thread.join(TICK / 10)

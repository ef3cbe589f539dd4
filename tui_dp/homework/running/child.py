"""The process in which a file runs. It reads a `Job`, and writes pickled messages.

A message is a `Report`, text that was printed, a `ProgramError`, or None at the end.
Empty text only shows that the process is alive.
"""

import io
import os
import pickle
import random
import signal
import sys
import threading
from pathlib import Path
from time import process_time, sleep
from typing import BinaryIO, NamedTuple

import numpy as np

from .call import Call
from .outline import Outline
from .report import ProgramError
from .script import Script
from .source import SourceFile
from .surroundings import work_in

TICK = 0.1  # seconds between looks at the clock
IDLE = 0.05  # the share of a processor below which code is waiting for something


class Job(NamedTuple):
    source: SourceFile
    outline: Outline
    arguments: bytes
    time_limit: float
    scratch: str = ""  # a folder for it to write in


class Channel(io.TextIOBase):
    """The way to the parent. It also stands in for standard output and standard error."""

    encoding = "utf-8"

    def __init__(self, pipe: BinaryIO, call: Call) -> None:
        self._pipe, self._call, self._lock = pipe, call, threading.RLock()
        self._line = ""

    def send(self, message: object) -> None:
        """Waits while the pipe is full, so the function runs only a little ahead of its reader."""
        with self._lock:
            if self._line:
                pickle.dump(self._line, self._pipe)
                self._line = ""
            pickle.dump(message, self._pipe)
            self._pipe.flush()

    def write(self, text: str) -> int:
        with self._lock:
            self._line += text
            if "\n" in text or len(self._line) > io.DEFAULT_BUFFER_SIZE:
                line, self._line = self._line, ""
                with self._call.stopwatch.pausing():
                    self.send(line)
        return len(text)

    def reconfigure(self, **options: object) -> None:
        """Scripts call this to choose an encoding, which text that is never encoded needs not."""


def main() -> None:
    # The pipes move aside, so that not even a library in C can read or write them by mistake.
    lifeline, pipe = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    job: Job = pickle.load(lifeline)
    _end_with_parent(lifeline)
    source, arguments = job.source, pickle.loads(job.arguments)
    call = Call(arguments, job.outline, source.file, str(source.path), job.time_limit)
    sys.stdout = sys.stderr = channel = Channel(pipe, call)
    channel.send("")
    threading.Thread(target=_keep_time, args=(call, channel), daemon=True).start()
    sys.dont_write_bytecode = True  # Nothing is left in the user's folder.
    work_in(Path(job.scratch), source.path.parent)
    random.seed(0)
    np.random.seed(0)
    call.script = script = Script(source, job.outline, arguments, call.watch)
    try:
        for report in call.reports(script.load):
            channel.send(report)
        channel.send(None)
    except ProgramError as error:
        channel.send(error)
    os._exit(0)  # Threads that the function has left are not waited for.


def _keep_time(call: Call, channel: Channel) -> None:
    """Counts the processor's time, so that a busy machine changes no verdict."""
    spent, clock, processor = 0.0, call.stopwatch.seconds, process_time()
    while spent <= call.time_limit:
        sleep(TICK)
        passed, worked = call.stopwatch.seconds - clock, process_time() - processor
        clock, processor = clock + passed, processor + worked
        # Code that waits for ever uses no processor, so it is held to the clock.
        spent += passed if worked < IDLE * passed else min(passed, worked)
        channel.send("")
    channel.send(call.out_of_time(threading.main_thread().ident))
    os._exit(0)


def _end_with_parent(lifeline: BinaryIO) -> None:
    """The parent writes nothing more, so the next thing to happen to this pipe is its death."""
    if sys.platform == "linux":
        import fcntl

        # The signal ends our whole group, even inside a call that lets no other thread run.
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)

    def wait() -> None:
        os.read(lifeline.fileno(), 1)
        if hasattr(os, "killpg"):  # What the function has started ends too.
            os.killpg(os.getpid(), signal.SIGKILL)
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()

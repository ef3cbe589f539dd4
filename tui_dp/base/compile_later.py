"""A command answers first, and leaves its lesser loops to be compiled for the next one.

Most of a job's loops make only a pass or two, which is over sooner as plain Python than numba could
compile them. Run as a module, this file compiles the loops that its standard input lists.
"""

import os
import pickle
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from .kernel import Kernel, Signature

Loops = dict[Kernel[..., Any], Signature]


@contextmanager
def compiling_later() -> Iterator[Loops]:
    """Gives the loops that are put off in here. Another process then compiles those that remain."""
    put_off: Loops = {}
    Kernel.put_off = put_off
    try:
        yield put_off
    finally:
        Kernel.put_off = None
        if loops := {kernel: types for kernel, types in put_off.items() if not kernel.compiled}:
            with suppress(OSError):  # They only save time.
                _hand_over(loops)


def _hand_over(loops: Loops) -> None:
    from subprocess import DEVNULL, Popen
    from tempfile import TemporaryFile

    named = [(each.plain.__module__, each.plain.__name__, types) for each, types in loops.items()]
    first_source = next(iter(loops)).plain.__code__.co_filename
    with TemporaryFile() as file, warnings.catch_warnings():
        warnings.simplefilter("ignore", ResourceWarning)  # It is meant to outlive this process.
        pickle.dump(named, file)
        file.seek(0)
        # It starts beside this package, so that it imports this copy and none of the user's files.
        Popen(
            [sys.executable, "-m", __name__, first_source],
            cwd=Path(__file__).parents[2],
            stdin=file,
            stdout=DEVNULL,
            stderr=DEVNULL,
            start_new_session=True,
        )


def _compile_listed(first_source: Path) -> None:
    """That file serves as a lock, so that a run of like commands keeps only one process busy."""
    with first_source.open("rb") as lock:
        if sys.platform != "win32":
            import fcntl

            os.nice(19)
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return
        for module, name, signature in pickle.load(sys.stdin.buffer):
            getattr(import_module(module), name).compile(signature)


if __name__ == "__main__":
    _compile_listed(Path(sys.argv[1]))

"""A command answers first, and leaves its lesser loops to be compiled for the next one.

Most of a job's loops make only a pass or two, which is over sooner as plain Python than numba could
compile them. Run as a module, this file compiles the loops that its standard input lists.
"""

import os
import pickle
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any

from .kernel import Kernel, Signature


@contextmanager
def compiling_later() -> Iterator[None]:
    """Loops may be put off in here. If all goes well, another process then compiles them."""
    put_off: dict[Kernel[..., Any], Signature] = {}
    Kernel.put_off = put_off
    try:
        yield
    finally:
        Kernel.put_off = None
    loops = [
        (kernel.plain.__module__, kernel.plain.__name__, signature)
        for kernel, signature in put_off.items()
        if not kernel.compiled
    ]
    if loops:
        with suppress(OSError):  # They only save time.
            _hand_over(pickle.dumps(loops))


def _hand_over(loops: bytes) -> None:
    from subprocess import DEVNULL, Popen
    from tempfile import TemporaryFile

    with TemporaryFile() as file:
        file.write(loops)
        file.seek(0)
        # With -P, no file in the user's folder can be taken for a library.
        command = [sys.executable, "-P", "-m", __name__]
        Popen(command, stdin=file, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True)


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(19)
    for module, name, signature in pickle.load(sys.stdin.buffer):
        getattr(import_module(module), name).compile(signature)

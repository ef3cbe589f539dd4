"""Loops that are written once, and run as plain Python or compiled by numba.

Importing numba takes longer than a small job does, so a loop is compiled only when its job is
large or the small jobs have added up. Both ways give the same bits, but for one SIMD sum on models
that are too large to run plain.

Time any change to a `@helper`: a slice or a second branch in one can leave numba counting
references in the inner loop, at five times the cost.
"""

import os
import threading
import time
from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, TypeVar, cast

import numpy as np

from .progress import COMPILING, interruptibly, report, undisturbed

if TYPE_CHECKING:
    from concurrent.futures import Executor

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Other = TypeVar("Other")
Function = TypeVar("Function", bound=Callable[..., Any])

PATIENCE = 0.3  # seconds of plain running after which compiled code pays
FEW_CALLS = 8  # A loop that is called more often than this is likely to be called again.
TINY_JOB = 200  # work that is over in a twentieth of a millisecond even as plain Python
SECONDS_PER_UNIT = 3e-7  # about what plain Python spends on one outcome
LONG = 120_000_000  # work that may take a good part of a second, even compiled
BRIEF = 20_000  # work that is over in microseconds
SHARED_FROM = 400_000  # outcomes
ALWAYS_LARGE = int(PATIENCE / SECONDS_PER_UNIT)

_unregistered: list[Any] = []
_compiling = threading.Lock()


class _Thread(threading.local):
    may_wait = True


this_thread = _Thread()  # The screen's thread clears `may_wait`, and then never compiles.


def helper(function: Function) -> Function:
    """Mark a function that kernels call."""
    _unregistered.append(_with_options(function, forceinline=True, fastmath=set()))
    return function


def vector_helper(function: Function) -> Function:
    """A helper whose sums may be reordered for SIMD. Use it only in jobs that are always large."""
    reordering = {"reassoc", "contract"}
    _unregistered.append(_with_options(function, forceinline=True, fastmath=reordering))
    return function


def _with_options(function: Any, **options: Any) -> Any:
    """A function carries the options that it is compiled with, so that the cache sees them too."""
    function.compile_options = {"error_model": "numpy", **options}
    return function


class Kernel(Generic[Arguments, Result]):
    """A loop over arrays. Its first argument, `work`, estimates the outcomes that it will visit.

    Decorate a loop with `@Kernel`, or with `@array_kernel` if it returns arrays.
    """

    spent = 0.0  # seconds that all kernels together have run as plain Python

    def __init__(self, function: Callable[Arguments, Result], gives_arrays: bool = False) -> None:
        self.plain = function
        self.gives_arrays = gives_arrays
        self.calls = 0
        self.compiled: Callable[Arguments, Result] | None = None

    def __call__(self, work: int, /, *args: Arguments.args, **named: Arguments.kwargs) -> Result:
        if self.compiled:
            if work > LONG:  # Compiled code cannot see Ctrl-C.
                return interruptibly("solving", partial(self.compiled, *args, **named))
            if work > BRIEF and self.gives_arrays:
                return undisturbed(partial(self.compiled, *args, **named))
            return self.compiled(*args, **named)
        self.calls, cost = self.calls + 1, work * SECONDS_PER_UNIT
        # A loop that has only run a few tiny jobs is never worth compiling.
        pays = Kernel.spent + cost > PATIENCE and (self.calls > FEW_CALLS or work > TINY_JOB)
        if pays and this_thread.may_wait:
            self.compiled = _compile(self.plain, args) or cast(Any, self.run_plain)
            Kernel.spent = PATIENCE
            return self(work, *args, **named)
        return self.run_plain(*args)

    def shared(self, size: int, work: int, count: int, *args: Any) -> None:
        """Run a loop over `begin, end, *args`, on two cores if its `size` pays for that."""
        run: Callable[..., Result] = self
        if size < SHARED_FROM or count < 2 or not self.compiled:
            run(work, 0, count, *args)
        else:
            first = partial(run, work, 0, count // 2, *args)
            side_by_side(size, first, partial(run, 0, count // 2, count, *args))

    def run_plain(self, *args: Any) -> Result:
        """Run the loop uncompiled, and add its time to `spent`."""
        plain: Callable[..., Result] = self.plain
        began = time.perf_counter()
        with np.errstate(all="ignore"):  # Compiled code does not warn either.
            result = plain(*map(_quick_to_index, args))
        Kernel.spent += time.perf_counter() - began
        return result


def array_kernel(function: Callable[Arguments, Result]) -> Kernel[Arguments, Result]:
    """A kernel that returns arrays. Ctrl-C is held back until it has, or numba would crash."""
    return Kernel(function, gives_arrays=True)


def side_by_side(
    size: int, first: Callable[[], Result], second: Callable[[], Other]
) -> tuple[Result, Other]:
    """Do two jobs, on two cores if their `size` pays for the hand-over."""
    if size < SHARED_FROM:
        return first(), second()
    other = _second_core(os.getpid()).submit(second)
    return first(), other.result()


@cache
def _second_core(process: int) -> "Executor":
    """One for each process, since a forked child has none of its parent's threads."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(1)


def _quick_to_index(argument: Any) -> Any:
    """A memoryview hands out Python numbers, which is several times quicker than NumPy's."""
    if isinstance(argument, np.ndarray):
        return argument.data
    if isinstance(argument, tuple):
        return type(argument)(*map(_quick_to_index, argument))
    return argument


def _compile(
    function: Callable[Arguments, Result], sample: Any
) -> Callable[Arguments, Result] | None:
    """None if the user has turned compiling off, with NUMBA_DISABLE_JIT."""
    import numba
    from numba.core.event import install_listener
    from numba.extending import register_jitable

    from .compile_cache import cache_if_possible

    if numba.config.DISABLE_JIT:
        return None
    with _compiling, install_listener("numba:compile", _announcer()):
        while _unregistered:
            inner = _unregistered.pop()
            register_jitable(**inner.compile_options)(inner)
        loop = _with_options(function, nogil=True)
        compiled = numba.njit(**loop.compile_options)(loop)
        cache_if_possible(compiled)
        compiled.compile(tuple(map(numba.typeof, sample)))
    return compiled  # type: ignore[no-any-return]


@cache
def _announcer() -> Any:
    """A listener that reports when numba compiles, which it does only if nothing is cached."""
    from numba.core.event import Listener

    class Announcer(Listener):  # type: ignore[misc]
        def on_start(self, event: object) -> None:
            report(COMPILING)

        def on_end(self, event: object) -> None:
            """Nothing more needs saying."""

    return Announcer()

"""Loops that are written once, and run as plain Python or compiled by numba.

Importing numba takes longer than a small job does, so a loop is compiled only when its job is
large or the small jobs have added up. Both ways give the same bits, but for one SIMD sum on large
models with long rows, whose rounding every bound allows for.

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
Signature = tuple[Any, ...]  # numba's types of a loop's arguments

PATIENCE = 0.3  # seconds of plain running after which compiled code pays
SECONDS_PER_BYTE = 5e-4  # about what numba spends on compiling one byte of Python's bytecode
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
    """A helper whose sums may be reordered for SIMD. Use it only in large jobs."""
    reordering = {"reassoc", "contract"}
    _unregistered.append(_with_options(function, forceinline=True, fastmath=reordering))
    return function


def _with_options(function: Any, **options: Any) -> Any:
    """A function carries the options that it is compiled with, so that the cache sees them too."""
    function.compile_options = {"error_model": "numpy", "no_cfunc_wrapper": True, **options}
    return function


class Kernel(Generic[Arguments, Result]):
    """A loop over arrays. Its first argument, `work`, estimates the outcomes that it will visit.

    Decorate a loop with `@Kernel`, or with `@array_kernel` if it returns arrays.
    """

    spent = 0.0  # seconds that all kernels together have run as plain Python
    # A process that will soon end may set this, and gets the loops that were not worth waiting for.
    put_off: "dict[Kernel[..., Any], Signature] | None" = None

    def __init__(self, function: Callable[Arguments, Result], gives_arrays: bool = False) -> None:
        self.plain = function
        self.gives_arrays = gives_arrays
        self.calls, self.seconds = 0, 0.0  # as plain Python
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
        if pays and this_thread.may_wait and not self._can_wait(cost, args):
            self.compile(_signature(args))
            return self(work, *args, **named)
        return self.run_plain(*args)

    def compile(self, signature: Signature) -> None:
        """Load the compiled loop for arguments of these types, or else make it and store it."""
        import numba
        from numba.core.event import install_listener

        Kernel.spent = PATIENCE
        if numba.config.DISABLE_JIT:
            self.compiled = cast(Any, self.run_plain)
            return
        dispatcher = _dispatcher(self.plain)
        with _compiling, install_listener("numba:compile", _announcer()):
            dispatcher.compile(signature)
        self.compiled = dispatcher

    def _can_wait(self, cost: float, args: Any) -> bool:
        """Put the loop off if it has never been compiled, and would run plain in less time."""
        foreseen = self.seconds + 2 * cost  # A large call is seldom the last.
        if Kernel.put_off is None or foreseen > _seconds_to_compile(self.plain):
            return False
        from .compile_cache import would_store

        if self not in Kernel.put_off and would_store(_dispatcher(self.plain), _signature(args)):
            Kernel.put_off[self] = _signature(args)
        return self in Kernel.put_off

    def shared(self, work: int, count: int, *args: Any) -> None:
        """Run a loop over `begin, end, *args`, on two cores if the work pays for that."""
        run: Callable[..., Result] = self
        if work < SHARED_FROM or count < 2 or not self.compiled:
            run(work, 0, count, *args)
        else:
            first = partial(run, work, 0, count // 2, *args)
            side_by_side(work, first, partial(run, 0, count // 2, count, *args))

    def run_plain(self, *args: Any) -> Result:
        """Run the loop uncompiled, and add its time to `spent`."""
        plain: Callable[..., Result] = self.plain
        began = time.thread_time()  # Waiting for a busy machine is no reason to compile.
        with np.errstate(all="ignore"):  # Compiled code does not warn either.
            result = plain(*map(_quick_to_index, args))
        seconds = time.thread_time() - began
        self.seconds, Kernel.spent = self.seconds + seconds, Kernel.spent + seconds
        return result


def expect(work: int) -> None:
    """Say how large a job of many small calls will be, so that they need not add up first."""
    if Kernel.spent + work * SECONDS_PER_UNIT > PATIENCE:
        Kernel.spent = PATIENCE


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


@cache
def _seconds_to_compile(function: Callable[..., Any]) -> float:
    """A rough estimate, from the length of a loop and of its helpers."""
    named = [function.__globals__.get(name) for name in function.__code__.co_names]
    helpers = [each for each in named if hasattr(each, "compile_options")]
    own = SECONDS_PER_BYTE * len(function.__code__.co_code)
    return own + sum(map(_seconds_to_compile, helpers))


def _signature(args: Any) -> Signature:
    import numba

    return tuple(map(numba.typeof, args))


@cache
def _dispatcher(function: Callable[..., Any]) -> Any:
    """Numba's stand-in for a loop, with nothing compiled yet."""
    import numba
    from numba.extending import register_jitable

    from .compile_cache import cache_if_possible

    with _compiling:
        while _unregistered:
            inner = _unregistered.pop()
            register_jitable(**inner.compile_options)(inner)
    loop = _with_options(function, nogil=True)
    dispatcher = numba.njit(**loop.compile_options)(loop)
    cache_if_possible(dispatcher)
    return dispatcher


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

"""One call of the user's function. It is the same in a thread and in a process of its own."""

import inspect
import linecache
import sys
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from math import inf
from numbers import Real
from pathlib import Path
from types import FrameType
from typing import Any

from .arguments import Arguments, Unfit
from .outline import Outline
from .reading import Reader
from .report import Place, ProgramError, Report, TimeLimitError

PACKAGE = str(Path(__file__).parents[2])
LONG_WAIT = 0.2  # seconds; the reader has then stopped reading, as the app does between steps
LIBRARIES = (PACKAGE, sys.prefix, sys.base_prefix, "<frozen")


class Stopwatch:
    """Adds up the time inside `with` blocks. Another thread may read it."""

    def __init__(self) -> None:
        self._state: tuple[float, float | None] = (0.0, None)  # the total, and the last start

    @property
    def seconds(self) -> float:
        total, since = self._state
        return total if since is None else total + time.monotonic() - since

    @property
    def is_running(self) -> bool:
        return self._state[1] is not None

    @contextmanager
    def pausing(self) -> Iterator[None]:
        """Leave out a long wait. Short ones count, or a loop that only prints would never end."""
        if not self.is_running:
            yield
            return
        self.stop()
        began = time.monotonic()
        yield
        waited = time.monotonic() - began
        self._state = (self.seconds + (waited if waited < LONG_WAIT else 0), time.monotonic())

    def start(self) -> None:
        self._state = (self.seconds, time.monotonic())

    def stop(self, *_: object) -> None:
        self._state = (self.seconds, None)

    __enter__, __exit__ = start, stop


class Call:
    """`file` is how messages name the code at `path`."""

    def __init__(
        self, arguments: Arguments, outline: Outline, file: str, path: str, time_limit: float
    ) -> None:
        self.arguments, self.outline, self.time_limit = arguments, outline, time_limit
        self.file, self.path = file, path
        self.stopwatch = Stopwatch()
        self._line: int | None = None  # of the `def`, and then of the last yield
        self._theta: float | None = None

    def reports(self, load: Callable[[], Any]) -> Iterator[Report]:
        """Call the function that `load` gives. Whatever goes wrong is raised as a ProgramError."""
        try:
            for report in self._reports(load):
                yield report._replace(theta=self._theta)
        except Unfit as unfit:
            raise ProgramError(str(unfit), self._place(self.path, self._line)) from None
        except GeneratorExit:
            raise
        except BaseException as error:
            raise self.fault(error) from error

    def _reports(self, load: Callable[[], Any]) -> Iterator[Report]:
        arguments = self.arguments
        reader = Reader(arguments.env.mdp, arguments.cells, self.outline.hints)
        with self.stopwatch:
            function = load()
        if not callable(function):
            raise Unfit(f"{self.outline.name} is not a function.")
        code = getattr(inspect.unwrap(function), "__code__", None)
        if code and code.co_filename == self.path:
            self._line = code.co_firstlineno
        positional, keywords = arguments.for_call(function, self.outline)
        theta = keywords.get(self.outline.parameter("theta") or "")
        self._theta = float(theta) if isinstance(theta, Real) and 0 < float(theta) < inf else None
        with self.stopwatch:
            result = function(*positional, **keywords)
        if not isinstance(result, Iterator):
            with self.stopwatch:  # A policy may be a function too.
                report = reader.read(result, returned=True, variables={})
            yield report
            return
        yielded = False
        while True:
            with self.stopwatch:
                try:
                    given = next(result)
                except StopIteration as end:
                    result = end.value
                    break
                report = reader.read(given, returned=False, variables=self._variables(result))
            yielded = True
            yield report
        if not (yielded and (result is None or isinstance(result, int | float | str))):
            yield reader.read(result, returned=True, variables={})

    def _variables(self, generator: Any) -> Mapping[str, Any]:
        """Note where a generator stands, and give its variables."""
        while inspect.isgenerator(getattr(generator, "gi_yieldfrom", None)):
            generator = generator.gi_yieldfrom
        frame = getattr(generator, "gi_frame", None)
        if frame is None:
            return {}
        if frame.f_code.co_filename == self.path:
            self._line = frame.f_lineno
        variables: Mapping[str, Any] = frame.f_locals
        return variables

    def fault(self, error: BaseException) -> ProgramError:
        """What the function raised, at the last line of the user's that ran."""
        place = self._last_own(list(traceback.walk_tb(error.__traceback__)))
        if isinstance(error, SystemExit):
            code = "" if error.code is None else repr(error.code)
            return ProgramError(f"it called exit({code:.200}). Use `return` to end it.", place)
        if isinstance(error, SyntaxError) and error.filename:
            place = self._place(error.filename, error.lineno)
        said = traceback.format_exception_only(error)[-1].strip()
        if isinstance(error, EOFError):
            said += ". There is no keyboard to read from here."
        return ProgramError(f"{said:.500}", place)

    @property
    def is_overdue(self) -> bool:
        return self.stopwatch.seconds > self.time_limit

    def out_of_time(self, thread: int | None) -> TimeLimitError:
        """The error for the time limit, at the line that this thread is running."""
        frame = sys._current_frames().get(thread or 0)
        stack = list(traceback.walk_stack(frame)) if frame else []
        return out_of_time(self.time_limit, self._last_own(stack[::-1]))

    def _last_own(self, stack: list[tuple[FrameType, int]]) -> Place:
        for frame, line in reversed(stack):
            path = frame.f_code.co_filename
            if path == self.path or not (path.startswith(LIBRARIES) or "site-packages" in path):
                return self._place(path, line)
        return self._place(self.path, self._line)

    def _place(self, path: str, line: int | None) -> Place:
        file = self.file if path == self.path else Path(path).name
        return Place(file, line, linecache.getline(path, line or 0))


def out_of_time(limit: float, place: Place, cause: str = "") -> TimeLimitError:
    sentences = (
        f"it was still running at the time limit of {limit:g} s.",
        cause,
        "If it is slow and not endless, allow more with --time-limit.",
    )
    return TimeLimitError(" ".join(filter(None, sentences)), place)

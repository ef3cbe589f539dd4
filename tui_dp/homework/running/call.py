"""One call of the user's function. It is the same in a thread and in a process of its own."""

import inspect
import linecache
import pickle
import sys
import time
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from copy import deepcopy
from itertools import chain
from math import inf
from numbers import Real
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np

from .arguments import MIXED, Arguments
from .forms import POLICY_FORMS, Form, other_forms
from .names import kind_of, role_of
from .outline import Outline, named_in
from .reading import Reader
from .report import MixedPolicyError, Place, ProgramError, Report, TimeLimitError, Unfit
from .script import OWN_MODEL, Script
from .source import PYTHON_2
from .watch import Watch, variables_of

PACKAGE = str(Path(__file__).parents[2])
INNER = 50  # sweeps between two yields, that are kept to show that they are right
MISFITS = (TypeError, AttributeError, LookupError, ValueError)  # that a wrong form raises at once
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
        self.watch = Watch(arguments.sizes, arguments.gamma)
        self._frame: FrameType | None = None
        self.script: Script | None = None  # if the function is in a file
        vars(arguments)["on_step"] = self._count_step

    def _count_step(self) -> None:
        self.watch.steps += 1
        self.watch.on_round()

    def reports(self, load: Callable[[], Any]) -> Iterator[Report]:
        """Call the function that `load` gives. Whatever goes wrong is raised as a ProgramError."""
        try:
            for report in self._reports(load):
                yield report._replace(theta=self._theta)
        except Unfit as unfit:
            raise ProgramError(str(unfit), self._place(self.path, self._line)) from None
        except (GeneratorExit, ProgramError):
            raise
        except BaseException as error:
            raise self.fault(error) from error

    def _reports(self, load: Callable[[], Any]) -> Iterator[Report]:
        with self.stopwatch:
            function = load()
        if not callable(function):
            raise Unfit(f"{self.outline.name} is not a function.")
        code = getattr(inspect.unwrap(function), "__code__", None)
        if code and code.co_filename == self.path:
            self._line = code.co_firstlineno
        misfits: list[Exception] = []
        for form in self._forms(function):
            reports = self._in_form(function, form)
            try:
                first = next(reports, None)
            except MISFITS as error:
                misfits.append(error)
                continue
            except Unfit as unfit:
                if "R" not in form.given:  # Arrays in a wrong order can give a wrong shape.
                    raise
                misfits.append(unfit)
                continue
            if self.script and not self.script.has_model:
                raise Unfit(OWN_MODEL)
            if form.given["policy"] in POLICY_FORMS[2:] and self.arguments.mixes:
                raise MixedPolicyError(MIXED, self._place(self.path, self._line))
            for report in chain([first] if first else [], reports):
                yield report._replace(form=form.words)
            return
        raise misfits[0]

    def _forms(self, function: Any) -> Iterator[Form]:
        """Each form of the model, with each form of a policy if the function takes one."""
        arguments, parameters = self.arguments, named_in(function)
        names = self.outline.parameters or dict.fromkeys(parameters, True)
        roles = {role_of(name) for name, required in names.items() if required}
        said = [
            each for each in POLICY_FORMS if each in [p.annotation for p in parameters.values()]
        ]
        policies = said or POLICY_FORMS[: None if "policy" in map(role_of, names) else 1]
        models: Iterable[Form] = [Form("", {})]
        if roles & {"P", "env"}:
            others = other_forms(arguments.P, arguments.env.mdp, arguments.gamma, roles)
            models = chain(models, others)
        for model in models:
            if "R" in roles and not model.words and "R" not in map(role_of, self._authors("")):
                continue
            for policy in policies:
                yield model._replace(given=model.given | {"policy": policy})

    def _authors(self, method: str) -> dict[str, Any]:
        """What the file's own call gave to the function, or to this method of its class."""
        name = self.outline.name
        name = f"{name.partition('.')[0]}.{method}" if method else name
        return self.script.calls.get(name, {}) if self.script else {}

    def _call(self, function: Any, form: Form, method: str = "") -> Any:
        positional, keywords = self.arguments.for_call(function, form.given, self._authors(method))
        if self.script and {"P", "env", "nS"} & set(map(role_of, named_in(function))):
            self.script.has_model = True
        theta = keywords.get(self.outline.parameter("theta") or "")
        if isinstance(theta, Real) and 0 < float(theta) < inf:
            self._theta = float(theta)
        sys.setprofile(self._note_frame)
        try:
            return function(*positional, **keywords)
        finally:
            sys.setprofile(None)

    def _note_frame(self, frame: FrameType, event: str, _: object) -> None:
        """A frame that is kept still has its variables after the function has returned."""
        if event == "call":
            self._frame = frame
            sys.setprofile(None)

    def _in_form(self, function: Any, form: Form) -> Iterator[Report]:
        """What it yields, or else the sweeps that it was seen to make; and then its result."""
        watch, owner = self.watch, None
        reader = Reader(self.arguments.env.mdp, self.arguments.cells, form.spare)
        watch.start(reader)
        method = self.outline.name.partition(".")[2] if self.script else ""
        try:
            with self.stopwatch:
                if method:
                    owner = self._call(function, form, "__init__")
                    function = (lambda: None) if method == "__init__" else getattr(owner, method)
                left = vars(owner) if method else self.script.names if self.script else {}
                before = _policies_in(left)
                result = self._call(function, form)
        except Exception:
            yield from self._watched(None)
            raise
        if isinstance(result, Iterator):
            yield from self._yielded(result, reader)
            return
        variables = self._variables()
        with self.stopwatch:  # A policy may be a function too.
            try:
                report = reader.read(result, returned=True, variables=variables)
            except Unfit:
                is_a_count = result is None or result is owner or np.isscalar(result)
                if not (is_a_count and watch.sweeps(None)):
                    raise
                policy = _policy_left(left, before, reader)
                report = Report(policy=policy, returned=True, watched=True)
        sweeps = list(self._watched(report.q if report.values is None else report.values))
        yield from sweeps
        if report.watched:
            report = report._replace(values=sweeps[-1].values, q=sweeps[-1].q)
        has_sampled = sweeps[-1].sampled if sweeps else watch.steps > 0
        report = report._replace(
            solving_lines=tuple(self.script.solving_lines if self.script else ())
        )
        yield report._replace(sampled=has_sampled, shares_policy=_shares_policy(variables))

    def _watched(self, result: Any) -> Iterator[Report]:
        series = self.watch.sweeps(result)
        for array in series:
            values, q = (array, None) if array.ndim == 1 else (None, array)
            yield Report(values, q=q, watched=True, sampled=id(series) in self.watch.sampled)

    def _yielded(self, generator: Iterator[Any], reader: Reader) -> Iterator[Report]:
        yielded, outermost = False, getattr(generator, "gi_frame", None)
        while True:
            with self.stopwatch:
                try:
                    given = next(generator)
                except StopIteration as end:
                    result = end.value
                    self._frame = outermost
                    break
                self._note_place(generator)
                variables = self._variables()
                report = reader.read(given, returned=False, variables=variables)
            yielded = True
            shares, inner = _shares_policy(variables), self.watch.leading_to(report.values)
            self.watch.forget()
            report = report._replace(inner=tuple(inner[-INNER:]) if len(inner) > 2 else ())
            yield report._replace(sampled=self.watch.steps > 0, shares_policy=shares)
        if not (yielded and (result is None or isinstance(result, int | float | str))):
            variables = self._variables()
            report = reader.read(result, returned=True, variables=variables)
            yield report._replace(shares_policy=_shares_policy(variables))

    def _variables(self) -> Mapping[str, Any]:
        return variables_of(self._frame) if self._frame else {}

    def _note_place(self, generator: Any) -> None:
        while inspect.isgenerator(getattr(generator, "gi_yieldfrom", None)):
            generator = generator.gi_yieldfrom
        self._frame = frame = getattr(generator, "gi_frame", None)
        if frame and frame.f_code.co_filename == self.path:
            self._line = frame.f_lineno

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
        if getattr(error, "name", "") == "xrange":
            said += f".{PYTHON_2}"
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


def _policies_in(variables: Mapping[str, Any]) -> dict[str, Any]:
    tables = (each for each in variables.items() if isinstance(each[1], np.ndarray | list | dict))
    return {name: deepcopy(table) for name, table in tables if kind_of(name) == "policy"}


def _policy_left(variables: Mapping[str, Any], before: Mapping[str, Any], reader: Reader) -> Any:
    """The policy of code that returns none, if it has left just one, and has changed that."""
    policies = []
    for name, table in _policies_in(variables).items():
        if name not in before or pickle.dumps(table) != pickle.dumps(before[name]):
            with suppress(Unfit):
                policies.append(reader.read({"policy": table}, returned=True, variables={}).policy)
    return policies[0] if len(policies) == 1 else None


def _shares_policy(variables: Mapping[str, Any]) -> bool:
    """Whether the policy and its "old" copy are one array."""
    arrays = (each for each in variables.items() if isinstance(each[1], np.ndarray | list))
    named = [(name, id(array)) for name, array in arrays if kind_of(name) == "policy"]
    places = [place for name, place in named if "new" not in name.lower()]
    return len(set(places)) < len(places)


def out_of_time(limit: float, place: Place, cause: str = "") -> TimeLimitError:
    sentences = (
        f"it was still running at the time limit of {limit:g} s.",
        cause,
        "If it is slow and not endless, allow more with --time-limit.",
    )
    return TimeLimitError(" ".join(filter(None, sentences)), place)

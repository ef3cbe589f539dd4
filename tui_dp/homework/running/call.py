"""One call of the user's function. It is the same in a thread and in a process of its own."""

import inspect
import linecache
import sys
import textwrap
import time
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from math import inf
from numbers import Real
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np

from ...base.arrays import Floats
from .arguments import MIXED, Arguments
from .forms import POLICY_FORMS, AimaModel, BerkeleyModel, Form, other_forms
from .names import kind_of, role_of
from .outline import SCRIPT, Outline, named_in
from .policies import extracted, worst_of
from .reading import NoAnswer, Reader
from .report import Conduct, MixedPolicyError, Place, ProgramError, Report, TimeLimitError, Unfit
from .script import OWN_MODEL, Cut, Script
from .source import PYTHON_2
from .watch import EndlessError, Tables, Watch, variables_of

PACKAGE = str(Path(__file__).parents[2])
INNER = 50  # sweeps between two yields, that are kept to show that they are right
# What a wrong form of the model raises before the first sweep.
MISFITS = (TypeError, AttributeError, LookupError, ValueError, AssertionError, Unfit)
LONG_WAIT = 0.2  # seconds; the reader has then stopped reading, as the app does between steps
LIBRARIES = (PACKAGE, sys.prefix, sys.base_prefix, "<frozen")
UNREAD = "What it returns is neither values nor a policy, so its last sweep was judged."
EDITS_MODEL = "Its top level changes the model's table before the solver runs."
NO_FORM = "It fits no form of the model that is known. Let it read `P[state][action]`."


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
        self.watch = Watch(arguments.sizes, arguments.gamma, arguments.most_rounds)
        self._frame: FrameType | None = None
        self.script: Script | None = None  # if the function is in a file
        self._form = ""  # of the model, in which it has failed
        self._failed: Conduct | None = None  # in that form, if others were tried after it
        self._handed: dict[str, Any] = {}  # the policy that it was given, by its parameter
        self._as_handed = Tables({})
        vars(arguments)["on_step"] = self.watch.step

    def reports(self, load: Callable[[], Any]) -> Iterator[Report]:
        """Call the function that `load` gives. Whatever goes wrong is raised as a ProgramError."""
        try:
            for report in self._reports(load):
                yield report._replace(theta=self._theta, conduct=self._conduct())
        except (GeneratorExit, ProgramError):
            raise
        except BaseException as error:
            cause = self._cause_of(error)
            if not (self.script and isinstance(cause, Cut)):
                raise self._fault(cause) from error
            self.script.needed.add(cause.args[0])  # What was taken for a demo is its set-up.
            yield from self.reports(load)

    def _cause_of(self, error: BaseException) -> BaseException:
        return self.script.cause_of(error) if self.script else error

    def _conduct(self) -> Conduct:
        watch, script = self.watch, self.script
        name = "<module>" if self.outline.name == SCRIPT else self.outline.short_name
        own = (each for each in list(watch.series.items()) if each[0].code.co_name == name)
        loops = any(len(series) > 1 or kind_of(key.variable) != "policy" for key, series in own)
        lines = tuple(script.solving_lines.items() if script else ())
        calls, played = frozenset(watch.calls), watch.steps > 0
        return Conduct(calls, loops, played, watch.has_discount, self._form, lines)

    def _reports(self, load: Callable[[], Any]) -> Iterator[Report]:
        self._failed = None
        model = {"P": self.arguments.P} if self.script else {}
        as_given = Tables(model)
        with self.stopwatch:
            function = load()
        edits = (EDITS_MODEL,) if as_given.changed(model) else ()
        if not callable(function):
            raise Unfit(f"{self.outline.name} is not a function.")
        code = getattr(inspect.unwrap(function), "__code__", None)
        if code and code.co_filename == self.path:
            self._line = code.co_firstlineno
        misfits = []
        for form in self._forms(function):
            reports, self._form = self._in_form(function, form), form.words
            self.watch.repeats.clear()
            try:
                first = next(reports, None)
            except MISFITS as error:
                misfits.append((self._progress(error), form.words, self._conduct(), error))
                continue
            if self.script and not self.script.has_model:
                raise Unfit(OWN_MODEL)
            if form.given["policy"] in POLICY_FORMS[2:] and self.arguments.mixes:
                raise MixedPolicyError(MIXED, self._place(self.path, self._line))
            for report in chain([first] if first else [], reports):
                yield report._replace(form=form.words, problems=report.problems + edits)
            return
        if not misfits:
            raise Unfit(NO_FORM)
        _, self._form, self._failed, furthest = max(misfits, key=lambda misfit: misfit[0])
        if isinstance(furthest, Unfit) and self._frame and self.script:  # It has run to its end.
            raise furthest if self.script.has_model else Unfit(OWN_MODEL)
        raise furthest

    def _progress(self, error: BaseException) -> tuple[int, list[int]]:
        """How far the code came. The form in which it comes furthest is the one that it wants."""
        stack = traceback.walk_tb(error.__traceback__)
        lines = [line for frame, line in stack if frame.f_code.co_filename == self.path]
        has_ended = isinstance(error, Unfit)
        return len(self.watch.repeats), [sys.maxsize] if has_ended else lines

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
            if model.words in self.outline.misfits or ({"P", "R"} <= roles and not model.words):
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
        self._handed = {name: each for name, each in keywords.items() if role_of(name) == "policy"}
        self._as_handed = Tables(self._handed)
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
        watch, owner, result = self.watch, None, None
        reader = Reader(self.arguments.env.mdp, self.arguments.cells, form.spare)
        watch.start(reader)
        method = self.outline.name.partition(".")[2] if self.script else ""
        left = self.script.names if self.script else {}
        before = Tables(left)
        try:
            with self.stopwatch:
                if method:
                    owner = self._call(function, form, "__init__")
                    left, function = vars(owner), getattr(owner, method)
                if self.outline.name not in watch.calls:  # A constructor may have run it.
                    before = Tables(left)
                    result = self._call(function, form)
        except Exception as error:
            if not isinstance(self._cause_of(error), Cut):
                yield from self._watched(None)
            raise
        if isinstance(result, Iterator):
            yield from self._yielded(result, reader)
            return
        with self.stopwatch:  # A policy may be a function too.
            report = self._result(result, reader, is_nothing=result is None or result is owner)
        sweeps = list(self._watched(report.q if report.values is None else report.values))
        shares = _shares_policy(self._variables())
        report = report._replace(sampled=watch.steps > 0, shares_policy=shares)
        if report.policy is None:
            for name in self._as_handed.changed(self._handed):
                report = report._replace(policy=reader.policy_in(self._handed[name]))
        yield from sweeps
        if report.policy is None and not self._handed:
            changed = {name: left[name] for name in before.changed(left)}
            values = report.values if report.q is None else report.q.max(axis=1)
            assert values is not None
            with self.stopwatch:
                made = self._policies_made(result, owner, changed, values, form)
                name, policy = worst_of(made, reader, values, watch.gamma)
            failures = (
                f"Its policy was not checked, since `{function}` raised {error!r:.200}."
                for function, error in made.items()
                if isinstance(error, Exception) and policy is None
            )
            report = report._replace(policy=policy, policy_from=name, unchecked=next(failures, ""))
        yield report

    def _result(self, result: Any, reader: Reader, is_nothing: bool) -> Report:
        try:
            return reader.read(result, returned=True, variables=self._variables())
        except Unfit as unfit:
            last = self.watch.last_values()
            if last is not None and (is_nothing or np.isscalar(result)):
                return _seen(last)._replace(returned=True)
            if isinstance(unfit, NoAnswer) and self.watch.sweeps(None):
                return _seen(self.watch.sweeps(None)[-1])._replace(
                    returned=True, problems=(UNREAD,)
                )
            numbers = reader.numbers_in(result)
            if last is None or numbers is None or np.array_equal(numbers, last):
                raise
            try:  # Its values were seen elsewhere, so these whole numbers are actions.
                return Report(policy=reader.policy_in(result), returned=True)
            except Unfit:
                raise unfit from None

    def _policies_made(
        self, result: Any, owner: Any, changed: dict[str, Any], values: Floats, form: Form
    ) -> dict[str, Any]:
        """What it has left under a policy's name, or else what the file makes from its values."""
        script, is_script = self.script, self.outline.name == SCRIPT
        left = {name: table for name, table in changed.items() if kind_of(name) == "policy"}
        if not script or (left and not is_script):
            return left

        def call(function: Any, given: Mapping[str, Any]) -> Any:
            positional, keywords = self.arguments.for_call(function, {**form.given, **given}, {})
            return function(*positional, **keywords)

        things = [result, *(result if isinstance(result, tuple | list) else ())]
        things += [*changed.values(), *self._variables().values()]
        with self.watch.looking_away() as reader:
            made = {} if is_script else dict(extracted(script, reader, owner, things, values, call))
            # The rest of the file goes with its own call, which may have another model or gamma.
            gamma = self._authors("").get(self.outline.parameter("gamma") or "", self.watch.gamma)
            if made or owner or form.words or gamma != self.watch.gamma:
                return made
            return left | dict(script.policies_after(result, set(changed)))

    def _watched(self, result: Any) -> Iterator[Report]:
        watch, sweeps = self.watch, self.watch.sweeps(result)
        for array in sweeps:
            repeated = array is sweeps[-1] and watch.repeated[id(array)]
            held = watch.held[id(array)]
            yield _seen(array)._replace(sampled=watch.steps > 0, held=held, repeated=repeated)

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

    def _fault(self, error: BaseException) -> ProgramError:
        """What the function raised, at the last line of the user's that ran."""
        place = self._last_own(list(traceback.walk_tb(error.__traceback__)))
        said = textwrap.shorten("".join(traceback.format_exception_only(error)), 500)
        if isinstance(error, Unfit):
            said, place = str(error), self._place(self.path, self._line)
        elif isinstance(error, SystemExit):
            code = "" if error.code is None else repr(error.code)
            said = f"it called exit({code:.200}). Use `return` to end it."
        elif isinstance(error, SyntaxError) and error.filename:
            said, place = f"SyntaxError: {error.msg}", self._place(error.filename, error.lineno)
        elif isinstance(error, EOFError):
            said += ". There is no keyboard to read from here."
        elif getattr(error, "name", "") == "xrange":
            said += f".{PYTHON_2}"
        elif isinstance(error, AttributeError) and self._is_model(error.obj):
            said = f"it asks its model for {error.name!r}. {NO_FORM}"
        elif self._form:
            said = f"given the model as {self._form}: {said}"
        is_endless = isinstance(error, EndlessError)
        fault = (
            TimeLimitError("it never settles.", place) if is_endless else ProgramError(said, place)
        )
        fault.conduct = self._failed or self._conduct()
        return fault

    def _is_model(self, thing: Any) -> bool:
        return hasattr(thing, "nS") or isinstance(thing, BerkeleyModel | AimaModel)

    def out_of_time(self, thread: int | None) -> TimeLimitError:
        """The error for the time limit, at the line that this thread is running."""
        frame = sys._current_frames().get(thread or 0)
        stack = list(traceback.walk_stack(frame)) if frame else []
        error = out_of_time(self.time_limit, self._last_own(stack[::-1]))
        error.conduct = self._conduct()
        return error

    def _last_own(self, stack: list[tuple[FrameType, int]]) -> Place:
        for frame, line in reversed(stack):
            path = frame.f_code.co_filename
            if path == self.path or not (path.startswith(LIBRARIES) or "site-packages" in path):
                return self._place(path, line)
        return self._place(self.path, self._line)

    def _place(self, path: str, line: int | None) -> Place:
        file = self.file if path == self.path else Path(path).name
        return Place(file, line, linecache.getline(path, line or 0))


def _seen(array: Floats) -> Report:
    return Report(array, watched=True) if array.ndim == 1 else Report(q=array, watched=True)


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

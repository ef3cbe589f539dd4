"""Watching code run: its loops report to a `Watch`, which keeps the arrays that they change."""

from __future__ import annotations

import itertools
import pickle
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sized
from contextlib import contextmanager, suppress
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...solvers.bellman import sweep_with_change
from .names import kind_of
from .reading import Reader

KEPT_NUMBERS = 30_000_000  # in all the series together
AT_REST = 0.01  # of the largest value; a run whose last change is more was only a demonstration
IDLE_ROUNDS = 100  # after which a loop that only plays is looked at once in so many
Series = list[Floats]  # what one variable held after each round of one loop


class EndlessError(Exception):
    """Arrays of the wrong shape may broadcast, and then nothing fails and nothing settles."""


class Key(NamedTuple):
    code: CodeType
    line: int  # of the loop
    variable: str
    ndim: int


class Watch:
    """It records only while it has a `reader`, which knows what a state-sized array is."""

    def __init__(self, sizes: set[int], gamma: float, most_rounds: int = 0) -> None:
        self.most_rounds = most_rounds
        self.sizes, self.gamma = sizes, gamma  # `sizes` are those of ranges over the model
        self.repeats: dict[int, bool] = {}  # by a loop's line: whether it counts rounds
        self.limit: Callable[[], None] | None = None  # It raises to end a demo.
        self.on_entry: Callable[[str], None] = lambda name: None
        self.has_discount = False  # A variable of the code has been given this run's.
        self.start(None)

    def start(self, reader: Reader | None) -> None:
        self.reader, self._room = reader, KEPT_NUMBERS
        self.series: dict[Key, Series] = defaultdict(list)
        self.calls: dict[str, dict[str, Any]] = {}  # what each function was first given
        self.rounds = 0  # of loops that repeat
        self.steps = 0  # taken in the environment
        self._idle: Counter[int] = Counter()  # by a loop's line: rounds of play with no change
        self.held: dict[int, tuple[Floats, ...]] = {}  # by an array's id: the policies beside it
        self.repeated: dict[int, bool] = {}  # likewise: a further sweep left it as it was
        self._loops = 0  # that have begun, which measures work
        self._work: dict[int, tuple[int, int]] = {}  # by a loop's line: up to and in its last round

    def enter(self, name: str, given: dict[str, Any]) -> None:
        self.calls[name] = dict(given)
        self.on_entry(name)

    def discount(self) -> float:
        self.has_discount = True
        return self.gamma

    def step(self) -> None:
        self.steps += 1
        if self.limit:
            self.limit()

    @staticmethod
    def as_in_old_gym(given: Any) -> Any:
        """What `step` or `reset` used to give."""
        match given:
            case (state, reward, terminated, truncated, info):
                return state, reward, terminated or truncated, info
            case (state, dict()):
                return state
        return given

    def begin(self, line: int, is_used: bool, items: Any) -> Any:
        """A loop over states, actions or outcomes is within a sweep, and is left to run freely."""
        self._loops += 1
        counted = getattr(items, "iterable", items)  # as in a progress bar
        if type(counted) is range:
            self.repeats[line] = not (is_used and len(counted) in self.sizes)
        else:
            self.repeats[line] = type(counted) is itertools.count
        return self._limited(items) if self.limit and not isinstance(items, Sized) else items

    def _limited(self, items: Any) -> Iterator[Any]:
        for item in items:
            if self.limit:
                self.limit()
            yield item

    def look(self, line: int) -> None:
        self.rounds += 1
        self._idle[line] += self.steps > 0
        idle = self._idle[line]
        if self.reader and (idle < IDLE_ROUNDS or idle % IDLE_ROUNDS == 0):
            self._record(self.reader, sys._getframe(1), line)
            is_due = self.most_rounds and self.rounds % self.most_rounds == 0
            if is_due and line not in self.repeats and not any(map(self.rests, self.series)):
                raise EndlessError
        if self.limit:
            self.limit()

    def _record(self, reader: Reader, frame: FrameType, line: int) -> None:
        arrays = {
            Key(frame.f_code, line, name, array.ndim): array
            for name, thing in variables_of(frame).items()
            if (array := reader.numbers_in(thing)) is not None
        }
        held = tuple(array for key, array in arrays.items() if kind_of(key.variable) == "policy")
        new = {key: array for key, array in arrays.items() if self._is_new(key, array)}
        # A round that only tests whether to stop does far less work than a sweep.
        total, before = self._work.get(line, (0, 0))
        has_swept = 0 < before <= 2 * (self._loops - total)
        self._work[line] = (self._loops, self._loops - total)
        for key, array in arrays.items():
            series = self.series[key]
            if key in new:
                self._room -= array.size
                self._idle[line] = 0
                if self._room < 0 and len(series) > 1:
                    self.held.pop(id(series.pop()))  # There is room only for the latest.
                series.append(array)
                self.held[id(array)], self.repeated[id(array)] = held, False
            elif series and has_swept:  # But its result may be in another array, and not kept.
                others = (each for each in new.values() if each.ndim == array.ndim)
                self.repeated[id(series[-1])] = all(np.array_equal(o, array) for o in others)

    def _is_new(self, key: Key, array: Floats) -> bool:
        series = self.series[key]
        return array.tobytes() != (series[-1] if series else np.zeros_like(array)).tobytes()

    @contextmanager
    def looking_away(self) -> Iterator[Reader]:
        """What runs meanwhile is not the solver's doing."""
        reader, calls, steps = self.reader, dict(self.calls), self.steps
        assert reader
        self.reader = None
        try:
            yield reader
        finally:
            self.reader, self.calls, self.steps = reader, calls, steps

    def forget(self) -> None:
        for seen in (self.series, self.held, self.repeated):
            seen.clear()
        self._room, self.rounds = KEPT_NUMBERS, 0

    def rests(self, key: Key) -> bool:
        """Whether the series has all but stopped changing, or has come to the optimal values."""
        series = self.series[key]
        if len(series) < 2:
            return False
        change = np.abs(series[-1] - series[-2]).max() if len(series) > 2 else np.inf
        return bool(min(change, self._unrest(series)[0]) <= AT_REST * np.abs(series[-1]).max())

    def leading_to(self, result: Floats | None) -> Series:
        """The longest series that ends in the result, or in what that is a rounding of."""
        if result is None:
            return []
        alike = [each for each in self.series.values() if each and each[-1].shape == result.shape]
        exact = [each for each in alike if each[-1].tobytes() == result.tobytes()]
        leading = exact or [each for each in alike if is_rounding_of(result, each[-1])]
        return max(leading, key=len, default=[])

    def sweeps(self, result: Floats | None) -> Series:
        """The series that leads to the result, or else the one that comes nearest to rest."""
        if leading := self.leading_to(result):
            return leading
        found = self.series.values()
        longest = max(map(len, found), default=0)
        moving = [each for each in found if len(each) > max(1, longest // 2)]
        return min(moving, key=self._unrest, default=[])

    def last_values(self) -> Floats | None:
        """Those of the last sweep. Values that hardly moved can be known only by their name."""
        if sweeps := self.sweeps(None):
            return sweeps[-1]
        for key, series in self.series.items():
            if self.reader and key.ndim == 1 and kind_of(key.variable) == "values":
                return series[-1] if series else np.zeros(self.reader.shape[0])
        return None

    def _unrest(self, series: Series) -> tuple[float, int]:
        """How much a right sweep would change its last values. Values go before a Q-table."""
        assert self.reader
        last = series[-1]
        values = np.nan_to_num(last.max(axis=1) if last.ndim == 2 else last)
        with np.errstate(all="ignore"):
            _, change = sweep_with_change(self.reader.mdp, values, self.gamma, in_place=False)
        return float(np.nan_to_num(change, nan=np.inf)), last.ndim


def is_rounding_of(shown: Floats, exact: Floats) -> bool:
    """Whether they are the same numbers, but perhaps to fewer decimal places."""
    forms = itertools.chain([exact], (exact.round(places) for places in range(1, 11)))
    return any(np.array_equal(shown, each, equal_nan=True) for each in forms)


def variables_of(frame: FrameType) -> dict[str, Any]:
    """All that the code can name: its locals, the globals that it uses, and their attributes."""
    shared = frame.f_globals
    variables = {name: shared[name] for name in frame.f_code.co_names if name in shared}
    variables.update(frame.f_locals)
    for name, thing in list(variables.items()):
        if not isinstance(thing, type | ModuleType | FunctionType | Watch):
            attributes = getattr(thing, "__dict__", None)
            if isinstance(attributes, dict):
                variables |= {f"{name}.{key}": value for key, value in attributes.items()}
    return variables


class Tables:
    """The arrays and other collections among some variables, as they are now."""

    def __init__(self, variables: Mapping[str, Any]) -> None:
        self._marks = {}
        for name, thing in list(variables.items()):
            if isinstance(thing, np.ndarray | list | dict | tuple) and not name.startswith("__"):
                with suppress(Exception):  # It may hold anything.
                    self._marks[name] = hash(pickle.dumps(thing))

    def changed(self, variables: Mapping[str, Any]) -> set[str]:
        now = Tables(variables)._marks
        return {name for name, mark in now.items() if mark != self._marks.get(name)}

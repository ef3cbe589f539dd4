"""Watching code run: its loops report to a `Watch`, which keeps the arrays that they change."""

from __future__ import annotations

import ast
import itertools
import linecache
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

import numpy as np

from ...base.arrays import Floats
from ...solvers.bellman import sweep_with_change
from .reading import Reader

HOOK = "__watch__"  # the name by which instrumented code finds its Watch
KEPT_NUMBERS = 30_000_000  # in all the series together
AT_REST = 0.01  # of the largest value; a run whose last change is more was only a demonstration
Series = list[Floats]  # what one variable held after each round of one loop


class Instrumenter(ast.NodeTransformer):
    """Makes each loop that could repeat sweeps tell the watch when a round of it ends."""

    def visit_While(self, loop: ast.While) -> list[ast.AST]:
        self.generic_visit(loop)
        look = f"{HOOK}.look({loop.lineno})"
        return [_ending_with(loop, look), statement(look, loop)]  # Its test may be what sweeps.

    def visit_For(self, loop: ast.For) -> ast.AST:
        self.generic_visit(loop)
        if not isinstance(loop.target, ast.Name):
            return loop
        line, counter = loop.lineno, loop.target.id
        names = (each for part in loop.body for each in ast.walk(part))
        is_used = any(isinstance(each, ast.Name) and each.id == counter for each in names)
        begin = statement(f"{HOOK}.begin({line}, {is_used})", loop).value
        begin.args.append(loop.iter)
        loop.iter = begin
        return _ending_with(loop, f"if {HOOK}.repeats[{line}]: {HOOK}.look({line})")


def statement(text: str, place: ast.AST) -> Any:
    """New code that counts as being on the line of `place`."""
    node = ast.parse(text).body[0]
    for part in ast.walk(node):
        ast.copy_location(part, place)
    return node


def _ending_with(loop: ast.While | ast.For, text: str) -> ast.AST:
    """A round may also end by `break`, `continue` or `return`."""
    guarded = ast.Try(loop.body, [], [], [statement(text, loop)])
    loop.body = [ast.copy_location(guarded, loop)]
    return loop


class Watch:
    """It records only while it has a `reader`, which knows what a state-sized array is."""

    def __init__(self, sizes: set[int], gamma: float) -> None:
        self.sizes, self.gamma = sizes, gamma  # `sizes` are those of ranges over the model
        self.repeats: dict[int, bool] = {}  # by a loop's line: whether it counts rounds
        self.on_round: Callable[[], None] = lambda: None
        self.on_entry: Callable[[str, dict[str, Any]], None] = lambda name, given: None
        self.start(None)

    def start(self, reader: Reader | None) -> None:
        self.reader, self._room = reader, KEPT_NUMBERS
        self.series: dict[tuple[CodeType, int, str, int], Series] = defaultdict(list)
        self.steps = 0  # taken in the environment
        self.sampled: set[int] = set()  # the ids of the series that went on changing after one

    def begin(self, line: int, is_used: bool, items: Any) -> Any:
        """A loop over states, actions or outcomes is within a sweep, and is left to run freely."""
        counted = getattr(items, "iterable", items)  # as in a progress bar
        if type(counted) is range:
            self.repeats[line] = not (is_used and len(counted) in self.sizes)
        else:
            self.repeats[line] = type(counted) is itertools.count
        return items

    def look(self, line: int) -> None:
        self.on_round()
        if not self.reader:
            return
        frame = sys._getframe(1)
        for name, thing in variables_of(frame).items():
            array = self.reader.numbers_in(thing)
            if array is None:
                continue
            series = self.series[frame.f_code, line, name, array.ndim]
            if array.tobytes() == (series[-1] if series else np.zeros_like(array)).tobytes():
                continue
            if self.steps and series:
                self.sampled.add(id(series))
            self._room -= array.size
            if self._room < 0 and len(series) > 1:
                series.pop()  # There is room only for the latest.
            series.append(array)

    def forget(self) -> None:
        self.series.clear()
        self._room = KEPT_NUMBERS

    def settled_at_top(self) -> int:
        """How many series of the file's top level have come to rest, without sampling."""
        return sum(
            bool(np.abs(series[-1] - series[-2]).max() <= AT_REST * np.abs(series[-1]).max())
            for (code, *_), series in self.series.items()
            if code.co_name == "<module>" and len(series) > 2 and id(series) not in self.sampled
        )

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


def watched(function: Any, watch: Watch) -> Any:
    """A copy of a function from Python that reports its loops, as do its helpers in the same file.

    Without its source, as at Python's prompt, it stays as it is.
    """
    if isinstance(function, partial):
        return partial(watched(function.func, watch), *function.args, **function.keywords)
    if not isinstance(function, FunctionType):
        return function
    path = function.__code__.co_filename
    try:
        tree = ast.parse("".join(linecache.getlines(path)))
        plain = compile(tree, path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return function
    instrumented = compile(Instrumenter().visit(tree), path, "exec", dont_inherit=True)
    # Code that the file no longer matches is not found here, and so is never replaced.
    by_place = {(each.co_qualname, each.co_firstlineno): each for each in _codes_in(instrumented)}
    twins = {each: by_place[each.co_qualname, each.co_firstlineno] for each in _codes_in(plain)}
    names = function.__globals__ | {HOOK: watch}

    def twin_of(original: Any) -> Any:
        if not isinstance(original, FunctionType) or original.__code__ not in twins:
            return original
        code, defaults = twins[original.__code__], original.__defaults__
        twin = FunctionType(code, names, original.__name__, defaults, original.__closure__)
        twin.__kwdefaults__, twin.__annotations__ = (
            original.__kwdefaults__,
            original.__annotations__,
        )
        vars(twin).update(vars(original))
        return twin

    names.update({name: twin_of(thing) for name, thing in names.items()})
    return twin_of(function)


def _codes_in(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType) and not constant.co_name.startswith("<"):
            yield constant
            yield from _codes_in(constant)

"""What a function's code says about where it means to stop, and whether it takes samples."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from ...solvers.own.names import role_of
from ...solvers.own.program import Program
from .ending import LOOSEST_THETA

SIZES = ("abs", "fabs", "absolute", "norm", "allclose", "isclose")


class Clues(NamedTuple):
    theta: float | None  # the largest number in it that could be a threshold
    takes_steps: bool  # It calls `step`, as an agent does that learns from samples.
    uses_abs: bool


class _Threshold(NamedTuple):
    """The default of a parameter such as `theta`, which counts however large it is."""

    value: float


def clues_of(program: Program) -> Clues:
    """From the function and the helpers and constants that it names. Nothing is run."""
    if program.path:
        found = list(_in_file(program.path.read_bytes(), program.name))
    else:
        found = list(_in_object(program.given, set()))
    thetas = [each for each in found if isinstance(each, float) and 0 < each <= LOOSEST_THETA]
    thetas += [each.value for each in found if isinstance(each, _Threshold) and each.value > 0]
    return Clues(
        max(thetas, default=None),
        "step" in found and "reset" in found,
        any(word in found for word in SIZES),
    )


def _in_file(text: bytes, name: str) -> Iterator[object]:
    definitions: dict[str, ast.AST] = {}
    with suppress(SyntaxError, ValueError):
        for node in ast.parse(text).body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                definitions[node.name] = node
            elif isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
                stored = (each for each in ast.walk(node) if isinstance(each, ast.Name))
                definitions |= {n.id: node.value for n in stored if isinstance(n.ctx, ast.Store)}
    waiting = [definitions.pop(name)] if name in definitions else []
    while waiting:
        for each in ast.walk(waiting.pop()):
            match each:
                case ast.Name(id=used) if used in definitions:
                    waiting.append(definitions.pop(used))
                case ast.Constant(value=float() as number):
                    yield number
                case ast.BinOp(
                    ast.Constant(10), ast.Pow(), ast.UnaryOp(ast.USub(), ast.Constant(int() as n))
                ):
                    yield 10.0 ** -min(n, 300)
                case ast.Attribute(attr=word) | ast.Name(id=word):
                    yield word
                case ast.arguments(args=parameters, defaults=defaults):
                    for parameter, default in zip(parameters[::-1], defaults[::-1], strict=False):
                        yield from _as_default(parameter.arg, getattr(default, "value", None))


def _as_default(name: str, value: object) -> Iterator[_Threshold]:
    if role_of(name) == "theta" and isinstance(value, int | float):
        yield _Threshold(float(value))


def _in_object(thing: Any, seen: set[int]) -> Iterator[object]:
    if isinstance(thing, float):
        yield float(thing)
    elif isinstance(thing, partial):
        for part in (thing.func, *thing.args, *thing.keywords.values()):
            yield from _in_object(part, seen)
    elif inspect.ismethod(thing):
        for part in (thing.__func__, *getattr(thing.__self__, "__dict__", {}).values()):
            yield from _in_object(part, seen)
    elif isinstance(thing, FunctionType) and id(thing) not in seen:
        seen.add(id(thing))
        parts = list(_in_code(thing.__code__))
        names = [part for part in parts if isinstance(part, str)]
        yield from names
        for name, parameter in inspect.signature(thing).parameters.items():
            yield from _as_default(name, parameter.default)
            parts.append(parameter.default)
        for cell in thing.__closure__ or ():
            with suppress(ValueError):  # It is empty.
                parts.append(cell.cell_contents)
        for part in (*parts, *map(thing.__globals__.get, names)):
            # A library's numbers are not the user's.
            if getattr(part, "__module__", thing.__module__) == thing.__module__:
                yield from _in_object(part, seen)


def _in_code(code: CodeType) -> Iterator[object]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _in_code(constant)
        elif isinstance(constant, float):
            yield constant

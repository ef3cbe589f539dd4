"""Whether a function is written for costs or for rewards, as far as reading it can tell."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from .names import role_of
from .policy_form import Helpers

Unit = Literal["costs", "rewards"]
UNITS: tuple[Unit, ...] = ("costs", "rewards")
EXTREME = re.compile(r"(?:nan|a|f)?(?:arg|idx)?(min|max)(?:imum)?")
CHANGE = re.compile(r"(?i)^f?abs|norm|delta|diff|change|err|resid|gap|theta|tol|^eps")


class Amounts(NamedTuple):
    unit: Unit | None = None  # None if the signs conflict, or there are none
    is_said: bool = False  # by an annotation, or by calling the amount a cost


def amounts_of(node: ast.FunctionDef, helpers: Helpers) -> Amounts:
    """From the function and the helpers that it names."""
    parameters = (each for each in ast.walk(node.args) if isinstance(each, ast.arg))
    if said := annotated(getattr(each.annotation, "value", None) for each in parameters):
        return said
    nodes = list(_with_helpers(node, helpers, {node.name}))
    names = set(_names_of_amounts(nodes))
    if any(_negates(each, names) for each in nodes):
        return Amounts()  # It may be given one and give the other.
    if any("cost" in name.lower() for name in names):
        return Amounts("costs", is_said=True)
    units = {unit for each in nodes if (unit := _seeks(each))}
    return Amounts(units.pop() if len(units) == 1 else None)


def annotated(annotations: Iterable[object]) -> Amounts | None:
    """What an annotation such as `P: "costs"` says."""
    texts = [each.strip("'\"") for each in annotations if isinstance(each, str)]
    return next((Amounts(unit, is_said=True) for unit in UNITS if unit in texts), None)


def amounts_by_names(names: Iterable[str]) -> Amounts:
    """Without the source. One that minimises still takes the maximum of its changes."""
    extremes = {found[1] for name in names if (found := EXTREME.fullmatch(name))}
    return Amounts("costs" if "min" in extremes else "rewards" if extremes else None)


def _with_helpers(node: ast.AST, helpers: Helpers, seen: set[str]) -> Iterator[ast.AST]:
    for each in ast.walk(node):
        yield each
        if isinstance(each, ast.Name) and each.id not in seen:
            seen.add(each.id)
            if helper := helpers(each.id):
                yield from _with_helpers(helper, helpers, seen)


def _names_of_amounts(nodes: list[ast.AST]) -> Iterator[str]:
    """The third of each four names that are unpacked, as in `for p, to, cost, done in ...`."""
    for each in nodes:
        match each:
            case ast.Tuple(elts=[_, _, ast.Name(id=name), _], ctx=ast.Store()):
                yield name


def _seeks(node: ast.AST) -> Unit | None:
    """Costs for `min(...)` or `if q < best: best = q`, unless that is about the change."""
    match node:
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            found = EXTREME.fullmatch(name)
            if found and not _is_about_a_change(node) and not _reads_a_policy(node):
                return "costs" if found[1] == "min" else "rewards"
        case ast.If(test=test, body=body) if not _is_about_a_change(test):
            for each in ast.walk(test):
                if isinstance(each, ast.Compare) and (unit := _keeps(each, body)):
                    return unit
    return None


def _keeps(test: ast.Compare, body: list[ast.stmt]) -> Unit | None:
    """Which extreme is kept, where one side of a comparison is then replaced by the other."""
    if not isinstance(test.ops[0], ast.Lt | ast.LtE | ast.Gt | ast.GtE):
        return None
    less, more = ast.unparse(test.left), ast.unparse(test.comparators[0])
    if isinstance(test.ops[0], ast.Gt | ast.GtE):
        less, more = more, less
    for line in body:
        if isinstance(line, ast.Assign):
            targets, values = _parts(line.targets[0]), _parts(line.value)
            if more in targets and less in values:
                return "costs"
            if less in targets and more in values:
                return "rewards"
    return None


def _parts(node: ast.expr) -> list[str]:
    return list(map(ast.unparse, node.elts if isinstance(node, ast.Tuple) else [node]))


def _is_about_a_change(node: ast.AST) -> bool:
    words = (getattr(each, "attr", getattr(each, "id", "")) for each in ast.walk(node))
    return any(CHANGE.search(word) for word in words)


def _reads_a_policy(call: ast.Call) -> bool:
    """As `np.argmax(policy[s])` does, which finds the action in a row of chances."""
    names = [each.id for each in ast.walk(call) if isinstance(each, ast.Name)]
    has_no_sum = not any(isinstance(each, ast.BinOp) for each in ast.walk(call))
    return has_no_sum and any(role_of(name) == "policy" for name in names)


def _negates(node: ast.AST, names: set[str]) -> bool:
    match node:
        case ast.UnaryOp(ast.USub(), ast.Name(id=name)) | ast.BinOp(_, ast.Sub(), ast.Name(name)):
            return name in names
    return False

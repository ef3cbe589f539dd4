"""The changes that are made to the user's code, so that it can be watched on our model."""

import ast
import linecache
from collections.abc import Iterator
from functools import partial
from types import CodeType, FunctionType
from typing import Any

from .names import role_of

HOOK = "__watch__"  # the name by which instrumented code finds its Watch


def rewritten(tree: ast.Module) -> ast.Module:
    """A file with its loops instrumented, this run's discount, and the Gym that it expects."""
    _Discounting().visit(tree)
    steps = (each for each in ast.walk(tree) if isinstance(each, ast.Assign))
    counts = {len(getattr(s.targets[0], "elts", ())) for s in steps if _method(s.value) == "step"}
    if 4 in counts and 5 not in counts:
        _OldGym().visit(tree)
    Instrumenter().visit(tree)
    return tree


def _method(call: ast.expr) -> str:
    return getattr(getattr(call, "func", None), "attr", "")


class _OldGym(ast.NodeTransformer):
    """For a file that takes four things from a step, and so one from a reset."""

    def visit_Call(self, node: ast.Call) -> Any:
        self.generic_visit(node)
        is_played = _method(node) in ("step", "reset")
        return _passed_to(f"{HOOK}.as_in_old_gym()", node) if is_played else node


class _Discounting(ast.NodeTransformer):
    """Puts the run's gamma in each variable for it. Code that is given one must use that."""

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        given = (each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg))
        return node if "gamma" in map(role_of, given) else self.generic_visit(node)

    def visit_For(self, node: ast.For) -> ast.AST:
        if role_of(getattr(node.target, "id", "")) == "gamma":
            node.iter = statement(f"[{HOOK}.discount()]", node).value
        return self.generic_visit(node)

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        targets = getattr(node.targets[0], "elts", [node.targets[0]])
        values = getattr(node.value, "elts", [node.value])
        for place, (target, value) in enumerate(zip(targets, values, strict=False)):
            name = getattr(target, "id", getattr(target, "attr", ""))
            is_paired = len(targets) > 1 or value is node.value
            if role_of(name) == "gamma" and isinstance(value, ast.Constant) and is_paired:
                values[place] = statement(f"{HOOK}.discount()", node).value
                node.value = node.value if len(targets) > 1 else values[0]
        return node


class Instrumenter(ast.NodeTransformer):
    """Makes each loop that could repeat sweeps tell the watch when a round of it ends."""

    def visit_While(self, loop: ast.While) -> list[ast.AST]:
        self.generic_visit(loop)
        look = f"{HOOK}.look({loop.lineno})"
        return [_ending_with(loop, look), statement(look, loop)]  # Its test may be what sweeps.

    def visit_For(self, loop: ast.For) -> ast.AST:
        self.generic_visit(loop)
        if isinstance(loop.iter, ast.Subscript) and isinstance(loop.target, ast.Tuple):
            return loop  # It goes over outcomes, where any hook would cost much.
        line, counter = loop.lineno, getattr(loop.target, "id", "")
        names = (each for part in loop.body for each in ast.walk(part))
        is_used = any(isinstance(each, ast.Name) and each.id == counter for each in names)
        loop.iter = _passed_to(f"{HOOK}.begin({line}, {is_used})", loop.iter)
        return _ending_with(loop, f"if {HOOK}.repeats[{line}]: {HOOK}.look({line})")


def statement(text: str, place: ast.AST) -> Any:
    """New code that counts as being on the line of `place`."""
    node = ast.parse(text).body[0]
    for part in ast.walk(node):
        ast.copy_location(part, place)
    return node


def _passed_to(call: str, value: ast.expr) -> Any:
    node = statement(call, value).value
    node.args.append(value)
    return node


def _ending_with(loop: ast.While | ast.For, text: str) -> ast.AST:
    """A round may also end by `break`, `continue` or `return`."""
    guarded = ast.Try(loop.body, [], [], [statement(text, loop)])
    loop.body = [ast.copy_location(guarded, loop)]
    return loop


def watched(function: Any, watch: object) -> Any:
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

"""What can be told about a function by reading it, without running it."""

from __future__ import annotations

import ast
import inspect
import re
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from types import CodeType
from typing import Any

from .amounts import Amounts, amounts_by_names, amounts_of, annotated
from .names import Kind, Role, kind_of, role_of
from .policy_form import Form, Helpers, policy_form

OPTIMISER = re.compile("(policy|value)_?iter|improve|^[pv]i$", re.IGNORECASE)
SAMPLING = {"step", "random", "sample", "rng", "choice", "shuffle", "randrange", "integers"}
Hints = dict[tuple[bool, int], tuple[Kind | None, ...]]


@dataclass(frozen=True)
class Outline:
    name: str
    parameters: dict[str, bool] = field(default_factory=dict)  # whether each must be given
    # By (whether it is the return, how many things are given): what their names say they are
    hints: Hints = field(default_factory=dict)
    policy_form: Form | None = None
    samples: bool = False  # It draws at random, so it may stand still for long and then move.
    explores: bool = False  # It learns from `env.step`, so its values are only estimates.
    returns: bool = False  # It has a `return` with a value.
    amounts: Amounts = field(default_factory=Amounts)  # what it expects of a model of costs
    gamma: float | None = None  # its own default, which the run's gamma replaces
    shares_policy: bool = False  # It has `old = policy`, and then changes `policy` in place.

    def parameter(self, role: Role) -> str | None:
        """The name of the parameter with this role, if there is one."""
        return next((name for name in self.parameters if role_of(name) == role), None)

    @property
    def learns(self) -> bool:
        """Whether it takes steps in the environment to learn, and not only to try its policy."""
        return self.explores and not re.search("iter|eval", self.name, re.IGNORECASE)

    @property
    def evaluates(self) -> bool:
        """Whether it finds the values of the policy that it is given, and not the best ones."""
        policy = self.parameter("policy")
        if policy is None:
            return False
        if "eval" in self.name.lower():
            return True
        return self.parameters[policy] and not OPTIMISER.search(self.name)


def outline_of(
    node: ast.FunctionDef, helpers: Helpers, parameters: dict[str, bool] | None = None
) -> Outline:
    """`helpers` finds the functions that this one calls."""
    if parameters is None:
        parameters = parameters_of(node)
    policy = next((name for name in parameters if role_of(name) == "policy"), None)
    words = {getattr(each, "attr", getattr(each, "id", "")) for each in ast.walk(node)}
    return Outline(
        name=node.name,
        parameters=parameters,
        hints=_hints(node),
        policy_form=policy_form(node, policy, helpers) if policy else None,
        samples=bool(words & SAMPLING),
        explores=any(
            isinstance(each, ast.Attribute) and each.attr == "step" for each in ast.walk(node)
        ),
        returns=any(isinstance(each, ast.Return) and each.value for each in own_nodes(node)),
        amounts=amounts_of(node, helpers),
        gamma=_default_gamma(node),
        shares_policy=_shares_policy(node),
    )


def _default_gamma(node: ast.FunctionDef) -> float | None:
    positional = [*node.args.posonlyargs, *node.args.args]
    pairs = [
        *zip(positional[::-1], node.args.defaults[::-1], strict=False),
        *zip(node.args.kwonlyargs, node.args.kw_defaults, strict=True),
    ]
    for parameter, default in pairs:
        match default:
            case ast.Constant(value=float() as number) if role_of(parameter.arg) == "gamma":
                return number
    return None


def _shares_policy(node: ast.FunctionDef) -> bool:
    """Whether a loop gives the policy a second name, and changes it without making it anew."""
    for loop in own_nodes(node):
        if not isinstance(loop, ast.While | ast.For):
            continue
        shared, changed, made = [], set(), []
        for each in ast.walk(loop):
            match each:
                case ast.Assign(targets=[ast.Name(id=new)], value=ast.Name(id=old)):
                    shared.append((new, old))
                case ast.Subscript(value=ast.Name(id=name), ctx=ast.Store()):
                    changed.add(name)
                case ast.Name(id=name, ctx=ast.Store()):
                    made.append(name)
        for new, old in shared:
            is_one_array = old not in made and made.count(new) == 1
            if is_one_array and kind_of(old) == "policy" and changed & {new, old}:
                return True
    return False


def outline_of_object(function: Callable[..., Any]) -> Outline:
    """Where the source is not to be had, as at Python's prompt, only the parameters are known."""
    parameters = {name: each.default is each.empty for name, each in named_in(function).items()}
    inner = inspect.unwrap(getattr(function, "func", function))
    if (node := _definition(inner)) is None:
        said = annotated(each.annotation for each in named_in(function).values())
        amounts = said or amounts_by_names(_names_in(getattr(inner, "__code__", None)))
        name = getattr(inner, "__name__", type(inner).__name__)
        return Outline(name, parameters, amounts=amounts)
    return outline_of(node, lambda name: _definition(inner.__globals__.get(name)), parameters)


def _names_in(code: object) -> Iterator[str]:
    if isinstance(code, CodeType):
        yield from code.co_names
        for constant in code.co_consts:
            yield from _names_in(constant)


def named_in(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """A function's parameters, but for `*args` and `**kwargs`."""
    return {
        name: each
        for name, each in inspect.signature(function).parameters.items()
        if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    }


def _definition(function: Any) -> ast.FunctionDef | None:
    try:
        node = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    except (OSError, TypeError, SyntaxError, IndexError):
        return None
    return node if isinstance(node, ast.FunctionDef) else None


def parameters_of(node: ast.FunctionDef) -> dict[str, bool]:
    """Each parameter's name, and whether it lacks a default."""
    positional = [*node.args.posonlyargs, *node.args.args]
    required = len(positional) - len(node.args.defaults)
    found = {each.arg: place < required for place, each in enumerate(positional)}
    for each, default in zip(node.args.kwonlyargs, node.args.kw_defaults, strict=True):
        found[each.arg] = default is None
    return found


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """All that is in a function, but for the insides of the functions that it defines."""
    for child in ast.iter_child_nodes(node):
        yield child
        if not isinstance(child, ast.FunctionDef | ast.Lambda | ast.ClassDef):
            yield from own_nodes(child)


def _hints(node: ast.FunctionDef) -> Hints:
    """Where two yields or two returns disagree about a position, nothing is known of it."""
    hints: Hints = {}
    for each in own_nodes(node):
        if isinstance(each, ast.Return | ast.Yield) and each.value:
            parts = (
                each.value.elts if isinstance(each.value, ast.Tuple | ast.List) else [each.value]
            )
            key = (isinstance(each, ast.Return), len(parts))
            kinds = tuple(map(_kind, parts))
            pairs = zip(hints.get(key, kinds), kinds, strict=True)
            hints[key] = tuple(new if new == old else None for old, new in pairs)
    return hints


def _kind(expression: ast.expr) -> Kind | None:
    """Sees through copies and reshaping, as in `V.copy()`, `np.array(V)` and `V[:]`."""
    match expression:
        case ast.Call(func=ast.Attribute(attr="argmax" | "argmin")):
            return "policy"
        case ast.Call(func=ast.Attribute(attr="max" | "min")):
            return "values"
        case ast.Call(
            func=ast.Attribute(attr="copy" | "deepcopy" | "array" | "asarray")
            | ast.Name(id="list" | "dict" | "copy" | "deepcopy"),
            args=[inner, *_],
        ):
            return _kind(inner)
        case (
            ast.Call(
                func=ast.Attribute(
                    value=inner, attr="copy" | "tolist" | "astype" | "reshape" | "flatten" | "ravel"
                )
            )
            | ast.Subscript(value=inner, slice=ast.Slice())
        ):
            return _kind(inner)
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return kind_of(name)
    return None

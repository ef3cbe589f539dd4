"""A function's keyword arguments, as settings that can be typed in."""

from __future__ import annotations

import ast
import inspect
import re
import types
import typing
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from functools import partial
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Literal

from ..base.errors import InputError, suggest, unknown
from ..base.text import parse_number as parse_number
from .files import expanded

REQUIRED = inspect.Parameter.empty
TRUTHS = {"true": True, "yes": True, "on": True, "1": True}
TRUTHS |= {"false": False, "no": False, "off": False, "0": False}
WORDS = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    Path: "a path",
}


@dataclass(frozen=True)
class Setting:
    """One keyword argument."""

    name: str
    kinds: tuple[Any, ...]  # the members of its type, if that is a union
    default: Any = REQUIRED
    help: str = ""
    usual: tuple[str, ...] = ()  # values to offer, where others are allowed too

    @property
    def optional(self) -> bool:
        """Whether it may be None."""
        return types.NoneType in self.kinds

    @property
    def offered(self) -> tuple[str, ...]:
        """The spellings for a list to choose from. There are none if the value must be typed."""
        return self.usual or tuple(self.choices)

    @property
    def choices(self) -> dict[str, Any]:
        """All values by their spelling, if they are few."""
        found: dict[str, Any] = {}
        for kind in self.kinds:
            if kind is bool:
                found |= {"true": True, "false": False}
            elif typing.get_origin(kind) is Literal:
                found |= {spelt(choice): choice for choice in typing.get_args(kind)}
            elif isinstance(kind, type) and issubclass(kind, Enum):
                found |= {member.name: member for member in kind}
            elif kind is types.NoneType:
                found["none"] = None
            else:
                return {}
        return found

    @property
    def expects(self) -> str:
        if self.choices:
            return " or ".join(self.choices)
        kinds = (kind for kind in self.kinds if kind is not types.NoneType)
        return " or ".join(dict.fromkeys(map(_in_words, kinds)))

    def read(self, given: Any) -> Any:
        """The value for what was typed, or passed from Python."""
        is_list = isinstance(given, list | tuple)  # An empty one is spelt as nothing.
        if self.optional and not is_list and spelt(given).lower() in ("none", ""):
            return None
        if choices := self.choices:
            word = spelt(given).strip()
            by_lower = {name.lower(): choice for name, choice in choices.items()}
            by_lower |= {str(c.value).lower(): c for c in choices.values() if isinstance(c, Enum)}
            by_lower |= TRUTHS if bool in self.kinds else {}
            if word.lower() in by_lower:
                return choices.get(word, by_lower[word.lower()])
        else:
            for kind in self.kinds:
                with suppress(ValueError, ArithmeticError):
                    return _converted(given, kind)
        near = suggest(given, self.choices)
        raise InputError(f"{self.name} must be {self.expects}, not {given!r}.{near}")

    def to_give(self, value: Any) -> Any:
        """What `read` turns into this value. Text that would be taken for a number is quoted."""
        if type(value) is str and self.read(value) != value:
            return repr(value)
        return value


def _in_words(kind: Any) -> str:
    parts = typing.get_args(kind)
    if typing.get_origin(kind) is tuple and ... not in parts:
        return f"{len(parts)} values with commas between them"
    return WORDS.get(kind, "a value such as 1,2")


def _converted(given: Any, kind: Any) -> Any:
    text = isinstance(given, str)
    if kind is int and (text or isinstance(given, Integral)):
        return int(given)
    if kind is float and (text or isinstance(given, Real)):
        return parse_number(given) if text else parse_number(repr(float(given)))
    if kind is str and text:
        return given
    if kind is Path and (text or isinstance(given, Path)):
        return expanded(given)
    if kind is bool and spelt(given).lower() in TRUTHS:
        return TRUTHS[spelt(given).lower()]
    if typing.get_origin(kind) is Literal:
        return Setting("", (kind,)).read(given)
    if kind in (*WORDS, types.NoneType):
        raise ValueError
    value = _literal(given) if text else given
    container = typing.get_origin(kind) or kind
    if text and container in (list, tuple):
        items = value if isinstance(value, list | tuple) else given.split(",")
        inner = typing.get_args(kind) or (Any, ...)
        if container is list or ... in inner:
            inner = inner[:1] * len(items)
        return container(_converted(*each) for each in zip(items, inner, strict=True))
    return value


def _literal(text: str) -> Any:
    """A Python value such as 3, [1, 2] or {"a": 1}; else the text itself. No code is run."""
    try:
        return ast.literal_eval(text.title() if text in ("true", "false", "none") else text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return text


def spelt(value: Any) -> str:
    """A value as one would type it."""
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, list | tuple) and not any(
        isinstance(each, list | tuple) for each in value
    ):
        return ",".join(map(spelt, value))
    if isinstance(value, float) and value == 1 / 3:
        return "1/3"
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


@dataclass(frozen=True)
class Signature:
    """The settings of a function. `read` checks and converts what a user gives for them."""

    description: str
    settings: dict[str, Setting]
    open_ended: bool  # it takes **options too

    @classmethod
    def of(cls, function: Callable[..., Any]) -> Signature:
        """Help comes from docstring lines of the form `name: help`."""
        inner = function
        while isinstance(inner, partial):  # One with a docstring of its own keeps its layers.
            inner = inner.func
        parameters = list(inspect.signature(function).parameters.values())
        doc = docstring(inner)
        settings = {}
        for each in parameters:
            if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY):
                line = re.search(rf"^( *){each.name}(?: \(.*\))?: (.*(?:\n\1 +.*)*)\n?", doc, re.M)
                doc = doc.replace(line[0], "") if line else doc
                help = " ".join(line[2].split()) if line else ""
                settings[each.name] = Setting(each.name, _kinds(each, inner), each.default, help)
        doc = doc if docstring(function) == docstring(inner) else docstring(function)
        paragraphs = re.sub(r"(?m)^(Args|Settings):$", "", doc).strip().split("\n\n")
        description = "\n\n".join(" ".join(paragraph.split()) for paragraph in paragraphs)
        return cls(description, settings, any(p.kind == p.VAR_KEYWORD for p in parameters))

    def read(self, given: Mapping[str, Any]) -> dict[str, Any]:
        values = {}
        for name, value in given.items():
            if name in self.settings:
                values[name] = self.settings[name].read(value)
            elif self.open_ended:
                values[name] = _converted(value, Any)
            elif name == "gamma":
                raise InputError("gamma is not a setting of the environment. Use --gamma.")
            elif not self.settings:
                raise InputError(f"unknown setting {name!r}: this environment has none.")
            else:
                raise unknown("setting", name, self.settings)
        for name, setting in self.settings.items():
            if setting.default is REQUIRED and name not in values:
                raise InputError(f"{name} has no default. Give {setting.expects}: --set {name}=...")
        return values


def docstring(function: Any) -> str:
    """A partial has its function's, unless it was given one of its own."""
    own = getattr(function, "__dict__", {}).get("__doc__")
    return inspect.cleandoc(own or getattr(function, "func", function).__doc__ or "")


def _kinds(parameter: inspect.Parameter, function: Any) -> tuple[Any, ...]:
    kind, default = parameter.annotation, parameter.default
    if isinstance(kind, str):
        if isinstance(function, type):
            function = inspect.getattr_static(function, "__init__")
        try:
            kind = eval(kind, getattr(inspect.unwrap(function), "__globals__", {}))
        except NameError:  # The name is imported only for type checkers.
            kind = REQUIRED
    if kind is REQUIRED:
        kind = Any if default in (None, REQUIRED) else type(default)
        kind = int | float if kind is int else kind
    if typing.get_origin(kind) is typing.Annotated:
        kind = typing.get_args(kind)[0]
    union = typing.get_origin(kind) in (typing.Union, types.UnionType)
    return typing.get_args(kind) if union else (kind,)

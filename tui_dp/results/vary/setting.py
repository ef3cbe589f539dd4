"""The setting that is varied, how to build the model at one value, and the values to try."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from numbers import Integral, Real
from typing import Any, Literal, NamedTuple

import numpy as np

from ...base.errors import InputError, unknown
from ...base.text import parse_number
from ...host.registry import Registry
from ...host.settings import Setting, Signature, spelt
from ...model.environment import Environment, checked_gamma
from ...solvers.options import check_count
from .point import Build

GAMMA = Setting("gamma", (float,))
HORIZON = Setting("horizon", (int,))
NUMBERS_IN_A_FILE = (
    "To vary a number that is written in the file, make it a parameter of a Python function that "
    "builds the model. The manual's page on plugins (docs/reference/plugins.md) shows how."
)
POINTS = 101  # in a range, unless the user says otherwise; it cuts the range into hundredths
MAX_POINTS = 10_000
LARGEST = 1e100  # of a range's ends, and its inverse of a range's length

# What lies between two neighbouring values, and so can be tried too.
Between = Literal["numbers", "whole numbers", "nothing"]


@dataclass(frozen=True)
class Varied:
    """Gamma, the horizon or a setting, with everything else held fixed."""

    setting: Setting
    build: Build

    @property
    def name(self) -> str:
        return self.setting.name

    def read(self, given: Any) -> Any:
        """The value for what was typed or passed. Raises InputError if it is of the wrong kind."""
        value = self.setting.read(given)
        if self.setting is HORIZON:
            check_count(HORIZON.name, value, least=1)
        return checked_gamma(value) if self.setting is GAMMA else value


def varied_setting(
    registry: Registry, what: object, settings: Mapping[str, Any], name: str, gamma: float | None
) -> Varied:
    """`what` is anything that `load` takes. Raises InputError if `name` cannot be varied."""
    if name in settings or (name == GAMMA.name and gamma is not None):
        raise InputError(f"{name} is varied, so it cannot also have one value. Leave that out.")
    if name == GAMMA.name:
        env = registry.load(what, settings)
        return Varied(GAMMA, lambda value: (env, value))
    if gamma is not None:
        checked_gamma(gamma)
    if name == HORIZON.name and not _has_setting(registry, what, settings, name):
        env = registry.load(what, settings)
        return Varied(HORIZON, lambda value: (replace(env, horizon=value), gamma))
    if isinstance(what, Environment) and what.source not in (None, "-"):
        what, settings = _origin(registry, what)
    signature, load = _loader(registry, what, settings, name)
    if name not in signature.settings and not signature.open_ended:
        known = dict.fromkeys([GAMMA.name, HORIZON.name, *signature.settings])
        error = unknown("setting", name, known)
        if isinstance(what, str | os.PathLike) and registry.find(os.fspath(what), settings).formats:
            raise InputError(f"{error} {NUMBERS_IN_A_FILE}")
        raise error
    setting = signature.settings.get(name, Setting(name, (Any,)))
    return Varied(setting, lambda value: (load({**settings, name: setting.to_give(value)}), gamma))


def _has_setting(registry: Registry, what: object, settings: Mapping[str, Any], name: str) -> bool:
    if isinstance(what, Environment):
        return name in what.form
    if what == "-" or not (isinstance(what, str | os.PathLike) or callable(what)):
        return False
    signature, _ = _loader(registry, what, settings, name)
    return name in signature.settings


def _loader(
    registry: Registry, what: object, settings: Mapping[str, Any], name: str
) -> tuple[Signature, Callable[[Mapping[str, Any]], Environment]]:
    if what == "-":
        raise InputError(f"standard input can be read only once. To vary {name}, give a file.")
    if isinstance(what, str | os.PathLike):
        source = registry.find(os.fspath(what), settings)
        if not source.formats:  # A plugin's file is run once, and not for each value.
            return source.signature, source.build
        signature = source.signature
    elif callable(what):
        signature = Signature.of(what)
    else:
        raise InputError(
            "only gamma and the horizon can be varied in a model that is already built. "
            f"To vary {name}, pass its name, its file, or a function that builds it."
        )
    return signature, lambda chosen: registry.load(what, chosen)


def _origin(registry: Registry, env: Environment) -> tuple[str | None, dict[str, Any]]:
    """The name and settings that load this environment again. Raises InputError if none do."""
    settings = {
        key: env.form[key].to_give(value) if key in env.form else value
        for key, value in env.settings.items()
    }
    again = registry.load(env.source, settings)
    is_same = (
        all(map(np.array_equal, env.mdp.table, again.mdp.table))
        and np.array_equal(env.start_chances, again.start_chances)
        and (env.gamma, env.step_limit) == (again.gamma, again.step_limit)
        and (env.costs, env.horizon) == (again.costs, again.horizon)
        and np.array_equal(np.asarray(env.starting_values), np.asarray(again.starting_values))
    )
    if not is_same:
        raise InputError(
            f"this environment is no longer what {env.source!r} loads, so its settings cannot be "
            "varied. Pass a function that builds it."
        )
    return env.source, settings


class Values(NamedTuple):
    listed: list[Any]  # in the order of the rows
    between: Between

    @property
    def are_numbers(self) -> bool:
        """Whether they are taken in rising order, and not as listed."""
        return self.between != "nothing" or all(type(value) is int for value in self.listed)

    @property
    def span(self) -> Any:
        """From the least to the greatest."""
        return max(self.listed) - min(self.listed) if self.are_numbers else 0

    @property
    def left_out(self) -> float:
        """How many values lie between those that are listed."""
        if self.between == "numbers":
            return math.inf
        count: int = self.span + 1 - len(set(self.listed)) if self.are_numbers else 0
        return count


def typed_values(varied: Varied, text: str) -> tuple[float, float] | list[str]:
    """From "LOW:HIGH" or "A,B,C" to a range or a list. Raises InputError."""
    if ":" not in text or "," in text:
        return [word.strip() for word in text.split(",")]
    try:
        low, high = map(parse_number, text.split(":"))
    except ValueError:
        raise InputError(
            f"a range is two numbers, as in {varied.name}=0:1, not {text!r}. "
            "--points says how many values it has."
        ) from None
    return low, high


def values_to_try(varied: Varied, given: Iterable[Any], points: int | None) -> Values:
    """A tuple of two numbers is a range, and anything else a list. Raises InputError."""
    if isinstance(given, tuple) and len(given) == 2 and all(map(is_number, given)):
        return _range(varied, min(given), max(given), POINTS if points is None else points)
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise InputError(f"give a range such as (0, 1), or a list of values, not {given!r}.")
    if points is not None:
        raise InputError("a list has its own values. The number of points goes with a range.")
    words = list(islice(given, MAX_POINTS + 1))
    if not 1 <= len(words) <= MAX_POINTS:
        raise InputError(f"a list must have from 1 to {MAX_POINTS:,} values.")
    if any(isinstance(word, str) and not word for word in words):
        raise InputError(f"a value of {varied.name} is missing. Give LOW:HIGH or A,B,C.")
    listed = [varied.read(word.item() if isinstance(word, np.generic) else word) for word in words]
    if all(map(is_number, listed)) and not varied.setting.choices and len(set(listed)) > 1:
        _check_size(min(listed), max(listed))
        if not _is_whole(varied, listed):
            return Values(listed, "numbers")
    return Values(listed, "nothing")


def _range(varied: Varied, low: float, high: float, points: int) -> Values:
    setting = varied.setting
    if not (isinstance(points, Integral) and 2 <= points <= MAX_POINTS):
        raise InputError(f"points must be a whole number from 2 to {MAX_POINTS:,}, not {points!r}.")
    if low == high:
        raise InputError(f"the range of {varied.name} needs two different ends.")
    _check_size(low, high)
    if setting.choices:
        within = [v for v in setting.choices.values() if is_number(v) and low <= v <= high]
        if not within:
            listed = ",".join(setting.choices)
            raise InputError(f"{varied.name} takes a list, such as {varied.name}={listed}.")
        return Values(sorted(within), "nothing")
    ends = [int(end) if float(end).is_integer() else float(end) for end in (low, high)]
    ends = [varied.read(end) for end in ends]
    if _is_whole(varied, ends):
        return Values(spread(low, high, points, whole=True), "whole numbers")
    return Values(spread(low, high, points, whole=False), "numbers")


def _check_size(low: float, high: float) -> None:
    if not (max(abs(low), abs(high)) <= LARGEST and high - low >= 1 / LARGEST):
        raise InputError(
            f"values from {spelt(low)} to {spelt(high)} cannot be searched. They must be within "
            f"{LARGEST:g} of 0, and at least {1 / LARGEST:g} apart."
        )


def _is_whole(varied: Varied, values: list[Any]) -> bool:
    """Where the setting's type leaves it open, the environment is asked to take a fraction."""
    if varied.setting is HORIZON:
        return True
    if varied.setting is GAMMA or not all(isinstance(value, Integral) for value in values):
        return False
    low, high = min(values), max(values)
    for fraction in (low + 0.5, (low + high) // 2 + 0.5, high - 0.5):
        try:
            varied.build(fraction)
        except InputError:
            continue
        return False
    return True


def is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def spread(low: float, high: float, points: int, whole: bool) -> list[Any]:
    """Round values, about evenly spaced, from `low` to `high`, both included."""
    if whole:
        first, length = int(low), int(high) - int(low)
        return sorted({first + length * step // (points - 1) for step in range(points)})
    digits = _decimals(high - low, points) if high > low else 0
    inner = (round(value, digits) + 0.0 for value in np.linspace(low, high, points)[1:-1].tolist())
    return sorted({float(low), *inner, float(high)})


def _decimals(length: float, points: int) -> int:
    """How many decimals the values of a range keep."""
    step = length / (points - 1)
    if math.isclose(step, float(f"{step:.3g}")):
        # The step is round. This only turns 0.30000000000000004 and 1e-17 into 0.3 and 0.
        return 12 - math.floor(math.log10(length))
    return -math.floor(math.log10(step / 5))  # No value moves by over a tenth of a step.

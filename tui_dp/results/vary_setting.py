"""The setting that is varied, and how to build the model at one of its values."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..base.errors import InputError, unknown
from ..host.registry import Registry
from ..host.settings import Setting, Signature
from ..model.environment import Environment, checked_gamma
from ..solvers.options import check_count
from .vary_point import Build

GAMMA = Setting("gamma", (float,))
HORIZON = Setting("horizon", (int,))
NUMBERS_IN_A_FILE = (
    "To vary a number that is written in the file, make it a parameter of a Python function that "
    "builds the model. The first example in the manual's page on plugins (docs/plugins.md) "
    "shows how."
)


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

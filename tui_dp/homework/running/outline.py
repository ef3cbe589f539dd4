"""What is known of a function before it runs: its name and its parameters."""

from __future__ import annotations

import dis
import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise
from types import CodeType
from typing import Any

from .names import Role, role_of

OPTIMISER = re.compile("(policy|value)_?iter|improve|^[pv]i$", re.IGNORECASE)
SCRIPT = "script"  # the name of a file's top level


@dataclass(frozen=True)
class Outline:
    name: str  # as in "solve", or "Agent.solve", whose parameters include the constructor's
    parameters: dict[str, bool] = field(default_factory=dict)  # whether each must be given
    unit: str | None = None  # "costs" or "rewards", if an annotation says
    gamma: float | None = None  # its own default, which the run's gamma replaces
    returns: bool = True  # A generator may have no result to return.
    lines: tuple[int, int] | None = None  # if it is only this part of the top level

    @property
    def entry(self) -> str:
        """What picks it, after the file's name."""
        return "lines{}-{}".format(*self.lines) if self.lines else self.name

    def parameter(self, role: Role) -> str | None:
        """The name of the parameter with this role, if there is one."""
        return next((name for name in self.parameters if role_of(name) == role), None)

    @property
    def evaluates(self) -> bool:
        """Whether it is meant to find the values of the policy that it is given."""
        policy, name = self.parameter("policy"), self.name.rpartition(".")[2]
        if policy is None:
            return False
        return "eval" in name.lower() or (self.parameters[policy] and not OPTIMISER.search(name))


def outline_of(function: Callable[..., Any], name: str = "") -> Outline:
    inner = inspect.unwrap(getattr(function, "func", function))
    parameters = named_in(function)
    said = [str(each.annotation).strip("'\"") for each in parameters.values()]
    gammas = [each.default for key, each in parameters.items() if role_of(key) == "gamma"]
    return Outline(
        name=name or str(getattr(inner, "__name__", type(inner).__name__)),
        parameters={key: each.default is each.empty for key, each in parameters.items()},
        unit=next((each for each in said if each in ("costs", "rewards")), None),
        gamma=next((each for each in gammas if isinstance(each, float)), None),
        returns=not inspect.isgeneratorfunction(inner) or _has_a_result(inner.__code__),
    )


def _has_a_result(code: CodeType) -> bool:
    return any(
        this.opname == "RETURN_VALUE" and (last.opname, last.argval) != ("LOAD_CONST", None)
        for last, this in pairwise(dis.get_instructions(code))
    )


def named_in(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """A function's parameters, but for `*args` and `**kwargs`."""
    return {
        name: each
        for name, each in inspect.signature(function).parameters.items()
        if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    }

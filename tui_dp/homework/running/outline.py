"""What is known of a function before it runs: its name and its parameters."""

from __future__ import annotations

import dis
import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise
from types import CodeType
from typing import Any

from .names import Role, role_of

SCRIPT = "script"  # the name of a file's top level


@dataclass(frozen=True)
class Outline:
    name: str  # as in "solve", or "Agent.solve", whose parameters include the constructor's
    parameters: dict[str, bool] = field(default_factory=dict)  # whether each must be given
    unit: str | None = None  # "costs" or "rewards", if an annotation says
    gamma: float | None = None  # its own default, which the run's gamma replaces
    returns: bool = True  # A generator may have no result to return.
    lines: tuple[int, int] | None = None  # of the top level, from the statement with the sweeps
    is_one_of_several: bool = False  # such parts
    policy_variable: str = ""  # that stands for the parameter `policy` of such a part
    misfits: tuple[str, ...] = ()  # forms of the model that it runs on, but reads wrongly

    @property
    def entry(self) -> str:
        """What picks it, after the file's name."""
        return "lines{}-{}".format(*self.lines or ()) if self.is_one_of_several else self.name

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def is_free(self) -> bool:
        """Whether it is no method."""
        return "." not in self.name

    @property
    def may_misread(self) -> bool:
        """Whether it takes a model that courses give in several forms of one shape."""
        return self.needs("R") or "mdp" in self.parameters

    def parameter(self, role: Role) -> str | None:
        """The name of the parameter with this role, if there is one."""
        return next((name for name in self.parameters if role_of(name) == role), None)

    def needs(self, role: Role) -> bool:
        """Whether it has such a parameter, and no default for it."""
        return self.parameters.get(self.parameter(role) or "", False)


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


def parts_of_script(starts: dict[int, str], text: str) -> list[Outline]:
    """`starts` has the line of each statement with sweeps, and the variable of its policy."""
    ends = [*(start - 1 for start in list(starts)[1:]), len(text.splitlines())]
    return [
        Outline(
            SCRIPT,
            parameters={"policy": True} if variable else {},
            lines=(start, end),
            is_one_of_several=len(starts) > 1,
            policy_variable=variable,
        )
        for (start, variable), end in zip(starts.items(), ends, strict=False)
    ]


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

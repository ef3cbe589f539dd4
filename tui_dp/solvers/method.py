"""The table of algorithms, and a choice of one with its options."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..base.errors import InputError, unknown
from .algorithm import Algorithm
from .auto import AUTO
from .conflicts import check_fit, check_own
from .options import (
    Options,
    check_count,
    check_threshold,
    check_update,
    checked_evaluation,
    checked_horizon,
)
from .textbook.backward_induction import BACKWARD_INDUCTION
from .textbook.policy_evaluation import POLICY_EVALUATION
from .textbook.policy_iteration import POLICY_ITERATION
from .textbook.prioritized_sweeping import PRIORITIZED_SWEEPING
from .textbook.value_iteration import VALUE_ITERATION

if TYPE_CHECKING:
    from ..model.environment import Environment
    from .own.program import Program

    # A name from the table, "FILE.py[:FUNCTION]", or the user's function
    Given = str | os.PathLike[str] | Callable[..., Any] | Program

Plugged = Callable[[], Mapping[str, Callable[..., Any]]]  # as `Registry.algorithms`

# Menus, --help, completion and validation all derive from this table.
ALGORITHMS = (
    AUTO,
    VALUE_ITERATION,
    POLICY_ITERATION,
    POLICY_EVALUATION,
    PRIORITIZED_SWEEPING,
    BACKWARD_INDUCTION,
)
BY_NAME = {each.name: each for each in ALGORITHMS if not each.needs_horizon}
BY_SHORT_NAME = {each.short_name: each for each in ALGORITHMS if each.short_name}


@dataclass(frozen=True, eq=False)
class Method(Options):
    """An algorithm's name, with its options. Use `Method.of` for what a user gave."""

    algorithm: str = VALUE_ITERATION.name
    program: Program | None = None  # the user's own function, if that is what runs

    @classmethod
    def of(
        cls,
        algorithm: Given | None = None,
        *,
        update: str | None = None,
        evaluation: str | int | None = None,
        policy: Any = None,
        sweeps: int | None = None,
        tolerance: float | None = None,
        theta: float | None = None,
        horizon: int | str | None = None,
        average: bool | None = False,
        initial_values: Any = None,
        time_limit: float | None = None,
        default: str = AUTO.name,
        plugged: Plugged = dict,
    ) -> Method:
        """Check the options, and pick the algorithm that they imply if none is named.

        If they imply none either, it is `default`. `plugged` is asked only for a name that is not
        in the table. Raises InputError for an unknown name, a bad value, or an option that the
        algorithm cannot take.
        """
        check_threshold("tolerance", tolerance)
        check_threshold("theta", theta)
        check_threshold("the time limit", time_limit)
        check_update(update)
        check_count("sweeps", sweeps, least=0)
        no_horizon = isinstance(horizon, str)
        horizon = checked_horizon(horizon)
        if average and horizon:
            raise InputError(
                "--average is for a task that goes on for ever, and --horizon for one that stops. "
                "Leave one of them out."
            )
        evaluation = checked_evaluation(evaluation)
        given = {
            "update": update,
            "evaluation": evaluation,
            "policy": policy,
            "sweeps": sweeps,
            "theta": theta,
            "horizon": horizon,
        }
        if program := _program(algorithm, plugged):
            built_in_only = {
                "update": update,
                "evaluation": evaluation,
                "horizon": horizon,
                "average": average or None,
                "initial-values": initial_values,
            }
            check_own(program, policy, built_in_only)
            return cls(
                program.label,
                program,
                policy=policy,
                sweeps=sweeps,
                tolerance=tolerance,
                theta=theta,
                no_horizon=no_horizon,
                time_limit=time_limit,
            )
        if time_limit:
            raise InputError("a time limit is for your own function, as in --algorithm FILE.py.")
        chosen = _choose(
            str(algorithm or ""), default, {name for name in given if given[name] is not None}
        )
        if chosen.solve_at_once and initial_values is not None:
            chosen = VALUE_ITERATION  # Only sweeps start from values.
        check_fit(chosen, given | {"average": average}, ALGORITHMS)
        if chosen.takes_policy and not evaluation and (sweeps is not None or theta or horizon):
            evaluation = "sweeps"  # These options count sweeps, which an exact solve would skip.
        return cls(
            chosen.name,
            update=update or "sync",
            evaluation=evaluation,
            policy=policy,
            sweeps=sweeps,
            tolerance=tolerance,
            theta=theta,
            horizon=horizon,
            no_horizon=no_horizon,
            average=bool(average),
            initial_values=initial_values,
        )

    def for_environment(self, env: Environment) -> Method:
        """This method with the environment's own horizon and initial values, where it has none.

        Doing this twice is harmless. Raises InputError if it cannot plan for that horizon.
        """
        method = self
        if env.horizon and not (self.horizon or self.no_horizon or self.average):
            method = self._with_own_horizon(env.horizon)
        # What an environment pays at its horizon means nothing once that is turned off.
        applies = not self.program and (method.horizon or not env.horizon)
        if applies and self.initial_values is None and env.initial_values is not None:
            method = replace(method, initial_values=env.initial_values)
        return method

    def _with_own_horizon(self, horizon: int) -> Method:
        try:
            return Method.of(
                self.program or self.algorithm,
                update=self.update if self.update != "sync" else None,
                evaluation=self.evaluation if self.evaluation != "sweeps" else None,
                policy=self.policy,
                sweeps=self.sweeps,
                tolerance=self.tolerance,
                theta=self.theta,
                horizon=horizon,
                initial_values=self.initial_values,
            )
        except InputError as error:
            raise InputError(
                f"this environment has a horizon of {horizon:,}, and {error} "
                "To plan without end, add --horizon none."
            ) from None

    def fastest(self) -> Method:
        """The quickest way to the optimum under the same horizon, final payment or average."""
        return Method(
            VALUE_ITERATION.name if self.horizon else AUTO.name,
            horizon=self.horizon,
            no_horizon=self.no_horizon,
            average=self.average,
            initial_values=self.initial_values,
        )

    def check_gamma(self, gamma: float | None) -> None:
        """Raises InputError if the user gave a gamma that this method cannot obey."""
        if self.average and gamma is not None and gamma != 1:
            raise InputError(
                f"--average counts every step alike, so it cannot have a gamma of {gamma}. "
                "Leave one of them out."
            )

    def reloaded(self) -> Method:
        """The same method, with its file as it is now. Raises InputError if that is gone."""
        if not self.program:
            return self
        program = self.program.reloaded()
        return replace(self, algorithm=program.label, program=program)

    @cached_property
    def definition(self) -> Algorithm:
        """The algorithm that runs: the named one, or what stands in for it under its criterion."""
        if self.program:
            from .own.algorithm import algorithm_of

            return algorithm_of(self.program)
        named = BY_NAME[self.algorithm]
        if self.average and named.with_average:
            return named.with_average
        return named.with_horizon if self.horizon and named.with_horizon else named

    @property
    def has_choice_of_update(self) -> bool:
        return len(self.definition.updates) > 1

    @property
    def in_place(self) -> bool:
        if self.has_choice_of_update:
            return self.update == "in-place"
        return self.definition.updates == ("in-place",)

    def __str__(self) -> str:
        return self.title()

    def title(self, brief: bool = False) -> str:
        """The algorithm and its main option, in words; if `brief`, with the name abbreviated."""
        title = self.definition.name.replace("-", " ")
        if self.program:  # A whole path would crowd out the rest of a header.
            path = self.program.path
            title = f"{path.name}:{self.program.name}" if path else self.program.label
        if brief and self.definition.abbreviation:
            title = self.definition.abbreviation
        if self.average:
            return f"{title} · average"
        if self.horizon:
            return f"{title} · horizon {self.horizon}"
        return f"{title} · {self.update}" if self.has_choice_of_update else title


def plugged_names(plugged: Plugged) -> list[str]:
    """The names of the plugins' algorithms, but for any that the table has already."""
    return [name for name in plugged() if name not in BY_NAME | BY_SHORT_NAME]


def _program(given: Given | None, plugged: Plugged) -> Program | None:
    """None for a name from the table. The code that runs programs is imported only for one."""
    if given is None or (isinstance(given, str) and given in ("", *BY_NAME, *BY_SHORT_NAME)):
        return None
    from .own.program import Program

    if isinstance(given, str) and not re.search(r"(?i)\.py(:|$)", given):
        if function := plugged().get(given):
            return Program(function, title=given)
        error = unknown("algorithm", given, [*BY_NAME, *plugged_names(plugged)])
        raise InputError(f"{error} For your own code, give FILE.py or FILE.py:FUNCTION.")
    if isinstance(given, Program):
        return given
    if not (callable(given) or isinstance(given, str | os.PathLike)):
        raise InputError(
            f"an algorithm is a name, FILE.py or a function, not {type(given).__name__}. "
            "Pass the function itself, without calling it."
        )
    return Program(given)


def _choose(name: str | None, default: str, given: set[str]) -> Algorithm:
    """Options about sweeps overrule an algorithm that makes none. Later rows are more specific."""
    named = (BY_NAME | BY_SHORT_NAME)[name or default]
    if given and (not name or named.solve_at_once):
        for algorithm in reversed(ALGORITHMS):
            if given.intersection(algorithm.implied_by):
                return algorithm
    return named

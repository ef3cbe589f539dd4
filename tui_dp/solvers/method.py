"""What the user asks for: an algorithm, its options, and a criterion."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from ..base.errors import CriterionError, InputError, unknown
from ..model.environment import Environment, checked_gamma
from ..model.initial_values import as_initial_values
from ..model.mdp import MDP
from .algorithms import AUTO, BY_NAME, BY_SHORT_NAME, VALUE_ITERATION, Algorithm, algorithms_for
from .criteria import ASKED_BY_NAME, Criterion, Discounted, Horizon, Problem, for_gamma
from .options import (
    Learning,
    Options,
    check_count,
    check_threshold,
    check_update,
    checked_evaluation,
)

if TYPE_CHECKING:
    # A name from the table, "FILE.py[:FUNCTION]", or the user's function
    Given = str | os.PathLike[str] | Callable[..., Any] | Algorithm

Plugged = Callable[[], Mapping[str, Callable[..., Any]]]  # as `Registry.algorithms`
LEARNING_LABELS = {"alpha": "α", "epsilon": "ε", "planning": "planning"}  # in a title


@dataclass(frozen=True, eq=False)
class Method(Options):
    """An algorithm's name, with its options. Use `Method.of` for what a user gave."""

    algorithm: str = VALUE_ITERATION.name
    row: Algorithm | None = None  # if it is none of the table's, as the user's own function is not
    # The option that asks for a criterion, as in {"horizon": 5}. With none, gamma decides.
    asked: Mapping[str, Any] = field(default_factory=dict)
    no_horizon: bool = False  # The environment's own horizon is turned off.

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
        initial_values: Any = None,
        time_limit: float | None = None,
        default: str = AUTO.name,
        plugged: Plugged = dict,
        **others: Any,
    ) -> Method:
        """Check the options, and pick the algorithm that they imply if none is named.

        If they imply none either, it is `default`. The `others` are the options of the learners
        and of the criteria. `plugged` is asked only for a name that a plugin may take. Raises
        InputError for an unknown name, a bad value, or an option that the algorithm cannot take.
        """
        learning, asked = _sorted_options(others)
        check_threshold("tolerance", tolerance)
        check_threshold("theta", theta)
        check_threshold("the time limit", time_limit)
        check_update(update)
        check_count("sweeps", sweeps, least=0)
        no_horizon = isinstance(others.get(Horizon.name), str)
        evaluation = checked_evaluation(evaluation)
        given = {
            "update": update,
            "evaluation": evaluation,
            "policy": policy,
            "sweeps": sweeps,
            "theta": theta,
        }
        if row := _outside_row(algorithm, plugged):
            built_in_only = {
                "update": update,
                "evaluation": evaluation,
                **asked,
                **learning,
                "initial-values": initial_values,
            }
            _check_own(row, policy, built_in_only)
            return cls(
                row.name,
                row,
                policy=policy,
                sweeps=sweeps,
                tolerance=tolerance,
                theta=theta,
                no_horizon=no_horizon,
                time_limit=time_limit,
            )
        if time_limit:
            raise InputError("a time limit is for your own function, as in --algorithm FILE.py.")
        named = {name for name, option in (given | asked).items() if option is not None}
        chosen = _choose(str(algorithm or ""), default, named)
        if chosen.solve_at_once and initial_values is not None:
            chosen = VALUE_ITERATION  # Only sweeps start from values.
        if learning or chosen.learning:
            _check_learning(chosen, learning, given | {"tolerance": tolerance})
        _check_fit(chosen, given, asked)
        counts_sweeps = sweeps is not None or theta or Horizon.name in asked
        if chosen.takes_policy and not evaluation and counts_sweeps:
            evaluation = "sweeps"  # An exact solve would skip them.
        return cls(
            chosen.name,
            update=update or "sync",
            evaluation=evaluation,
            policy=policy,
            sweeps=sweeps,
            tolerance=tolerance,
            theta=theta,
            asked=asked,
            no_horizon=no_horizon,
            initial_values=initial_values,
            learning=Learning.of(**learning) if learning else Options.learning,
        )

    @property
    def kind(self) -> type[Criterion]:
        """The criterion that an option asks for. Without one, gamma may still make it `Total`."""
        return ASKED_BY_NAME[min(self.asked)] if self.asked else Discounted

    @property
    def horizon(self) -> int | None:
        return self.asked.get(Horizon.name)

    @property
    def criterion_options(self) -> dict[str, Any]:
        """What each criterion's option was given, for a record of the result."""
        return {
            name: self.asked.get(name, None if kind.option and kind.option.metavar else False)
            for name, kind in ASKED_BY_NAME.items()
        }

    @property
    def learning_options(self) -> dict[str, Any]:
        """Those that the algorithm takes, likewise."""
        return {name: getattr(self.learning, name) for name in self.definition.learning}

    def criterion(self, mdp: MDP, gamma: float) -> Criterion:
        """What is to be maximised. Raises InputError for a bad gamma or bad initial values."""
        gamma, initial = checked_gamma(gamma), self.initial_values
        if not self.asked:
            return for_gamma(gamma)
        given = self.asked[self.kind.name]
        return self.kind.of(
            given, gamma, lambda: as_initial_values(mdp, 0 if initial is None else initial)
        )

    def problem(self, model: Environment | MDP, gamma: float | None) -> Problem:
        """The model under this method's criterion, at this gamma or its own. Raises InputError."""
        if isinstance(model, MDP):
            return Problem(
                model, self.criterion(model, Environment.gamma if gamma is None else gamma)
            )
        gamma = model.gamma if gamma is None else gamma
        return Problem(model.mdp, self.for_environment(model).criterion(model.mdp, gamma))

    def for_environment(self, env: Environment) -> Method:
        """This method with the environment's own horizon and initial values, where it has none.

        Doing this twice is harmless. Raises InputError if it cannot plan for that horizon.
        """
        method = self
        if env.horizon and not (self.asked or self.no_horizon):
            method = self._with_own_horizon(env.horizon)
        # What an environment pays at its horizon means nothing once that is turned off.
        applies = self.definition.resumable and (method.horizon or not env.horizon)
        if applies and self.initial_values is None and env.initial_values is not None:
            method = replace(method, initial_values=env.initial_values)
        return method

    def _with_own_horizon(self, horizon: int) -> Method:
        try:
            return Method.of(
                self.row or self.algorithm,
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
            raise CriterionError(
                f"this environment has a horizon of {horizon:,}, and {error} "
                "To plan without end, add --horizon none."
            ) from None

    def fastest(self) -> Method:
        """The quickest way to the optimum under the same criterion."""
        return Method(
            VALUE_ITERATION.name if self.horizon else AUTO.name,
            asked=self.asked,
            no_horizon=self.no_horizon,
            initial_values=self.initial_values,
        )

    def check_gamma(self, gamma: float | None) -> None:
        """Raises InputError if the user gave a gamma that this method cannot obey."""
        if not self.kind.has_gamma and gamma is not None and gamma != 1:
            raise InputError(
                f"--{self.kind.name} counts every step alike, so it cannot have a gamma of "
                f"{gamma}. Leave one of them out."
            )

    def reloaded(self) -> Method:
        """The same method, with its file as it is now. Raises InputError if that is gone."""
        row = self.row and self.row.reloaded()
        return replace(self, algorithm=row.name, row=row) if row else self

    def judged(self) -> Method:
        """The same method. If it runs someone's function, the run fails unless `check` passes."""
        method: Method = self.definition.judged(self)
        return method

    @property
    def definition(self) -> Algorithm:
        """The row that runs under this name and criterion."""
        if self.row:
            return self.row
        rows = algorithms_for(self.kind) if self.asked else BY_NAME
        return rows.get(self.algorithm) or BY_NAME[self.algorithm]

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

    def title(self, brief: bool = False, bare: bool = False, separator: str = " · ") -> str:
        """The algorithm, abbreviated if `brief`, and then its main option unless `bare`."""
        title = self.definition.title or self.definition.name.replace("-", " ")
        if brief and self.definition.abbreviation:
            title = self.definition.abbreviation
        option = self.update if self.has_choice_of_update else ""
        options = [self.criterion_label or option]
        for name, given in self.learning_options.items():
            if name in LEARNING_LABELS and (given or name != "planning") and not brief:
                options.append(f"{LEARNING_LABELS[name]} {given:g}")
        return title if bare else separator.join(filter(None, [title, *options]))

    @property
    def criterion_label(self) -> str:
        """Such as "horizon 5". It is empty if gamma decides."""
        return self.kind.label(self.asked[self.kind.name]) if self.asked else ""


def plugged_names(plugged: Plugged) -> list[str]:
    """The names of the plugins' algorithms, but for any that the table keeps to itself."""
    return [name for name in plugged() if not _is_reserved(name)]


def _is_reserved(name: str | None) -> bool:
    """A learner gives way to a plugin's of the same name: those are what courses write."""
    return name in BY_SHORT_NAME or (name in BY_NAME and not BY_NAME[name].learning)


def _outside_row(given: Given | None, plugged: Plugged) -> Algorithm | None:
    """None for a name from the table. The code that runs programs is imported only for one."""
    name = given if isinstance(given, str) else None
    if given is None or name == "" or _is_reserved(name):
        return None
    if name in BY_NAME and name not in plugged():
        return None
    from ..homework.algorithm import algorithm_of

    if isinstance(given, str) and not re.search(r"(?i)\.(py|ipynb)(:|$)", given):
        if function := plugged().get(given):
            return algorithm_of(function, title=given)
        error = unknown("algorithm", given, [*BY_NAME, *plugged_names(plugged)])
        raise InputError(f"{error} For your own code, give FILE.py or FILE.py:FUNCTION.")
    if isinstance(given, Algorithm):
        return given
    if isinstance(given, list | tuple):
        raise InputError(
            "give one algorithm here. To compare several, use tui_dp.plot(env, algorithm=[...])."
        )
    if not (callable(given) or isinstance(given, str | os.PathLike)):
        raise InputError(
            f"an algorithm is a name, FILE.py or a function, not {type(given).__name__}. "
            "Pass the function itself, without calling it."
        )
    return algorithm_of(given)


def _choose(name: str | None, default: str, given: set[str]) -> Algorithm:
    """Options about sweeps overrule an algorithm that makes none. Later rows are more specific."""
    named = BY_SHORT_NAME.get(name or default) or BY_NAME[name or default]
    if given and (not name or named.solve_at_once):
        for algorithm in reversed(BY_NAME.values()):
            if given.intersection(algorithm.implied_by):
                return algorithm
    return named


def _sorted_options(options: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The learners' options that were given, and the one, if any, that asks for a criterion."""
    learning, asked = {}, {}
    for name, given in options.items():
        if name in Learning._fields:
            if given is not None:
                learning[name] = given
        elif name not in ASKED_BY_NAME:
            raise TypeError(f"there is no option {name!r}.")
        elif given is not None and (checked := ASKED_BY_NAME[name].checked(given)) is not None:
            asked[name] = checked
    if len(asked) > 1:
        names = " and ".join(f"--{name}" for name in sorted(asked))
        raise InputError(f"{names} each say how rewards add up. Leave one of them out.")
    return learning, asked


def _check_learning(
    chosen: Algorithm, learning: Mapping[str, Any], given: Mapping[str, Any]
) -> None:
    """Raises InputError if a learner gets an option about sweeps, or another gets a learner's."""
    for name in learning:
        if name not in chosen.learning:
            able = " or ".join(each.name for each in BY_NAME.values() if name in each.learning)
            raise InputError(f"{chosen.name} takes no {_flag(name)}. Use --algorithm {able}.")
    for name, option in given.items():
        if chosen.learning and option is not None and name != "policy":
            raise InputError(
                f"{chosen.name} takes no {_flag(name)}: it makes no sweeps, and proves no bound. "
                "It stops after --training-episodes."
            )


def _flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def _check_fit(chosen: Algorithm, given: Mapping[str, Any], asked: Mapping[str, Any]) -> None:
    """Raises InputError if an option does not fit the algorithm, and names those that take it."""
    if given["update"] == "in-place" and "in-place" not in chosen.updates:
        raise InputError(f"{chosen.name} makes no in-place sweeps.")
    if not chosen.takes_policy and (given["policy"] is not None or given["evaluation"]):
        others = " or ".join(name for name, each in BY_NAME.items() if each.takes_policy)
        raise InputError(f"{chosen.name} evaluates no policy. Use {others}.")
    for name in asked:
        criterion = ASKED_BY_NAME[name]
        if chosen.name not in (able := algorithms_for(criterion)):
            raise InputError(criterion.unfit.format(algorithm=chosen.name, others=", ".join(able)))
        criterion.check_options(given)


def _check_own(row: Algorithm, policy: Any, built_in_only: Mapping[str, Any]) -> None:
    """Raises InputError if the user's function is given an option that it cannot take."""
    for name, option in built_in_only.items():
        if option is not None:
            raise InputError(f"{_flag(name)} is for the built-in algorithms, not for {row.name}.")
    if policy is not None and not row.takes_policy:
        raise InputError(f"{row.name} has no parameter called `policy`, to take --policy.")

"""Solving across the values of a setting: a row for each value, and the switches between them."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from numbers import Integral
from typing import Any

import numpy as np

from ...base.arrays import Indices
from ...base.errors import AmbiguousError, InputError
from ...base.progress import report
from ...host.settings import spelt
from ...model.environment import Environment
from ...solvers.criteria.loops import UnboundedError
from ...solvers.method import Method
from ...solvers.stopping import CONVERGED
from ..solution import Solution, solution_of
from .point import Point, Refusal
from .search import SwitchSearch
from .setting import GAMMA, HORIZON, Between, Values, Varied
from .switch import Switch

MAX_ENTRIES = 200_000_000  # in the policies of all the rows together


@dataclass(frozen=True, eq=False)
class VariationRow:
    """What `solve` gives at one value. If `error` says why there is no answer, the rest is None.

    For a model of costs, the start value and the gain are costs.
    """

    value: Any
    start_value: float | None = None
    success_probability: float | None = None
    sweeps: int | None = None  # None unless an algorithm that sweeps was chosen
    policy: Indices | None = None  # for each of `states`, a position in `actions`, or -1
    states: Sequence[Hashable] = ()
    actions: Sequence[Hashable] = ()
    error: str | None = None
    shortfall: str | None = None  # why the algorithm did not reach its aim, if it did not
    gain: float | None = None  # the average reward or cost a step, if that was sought


@dataclass(frozen=True, eq=False, repr=False)
class Variation:
    """The rows and the switches, and how finely those were searched for."""

    name: str
    title: str  # the environment's name, or its source if the name changes with the value
    env: Environment  # at the first value that has an answer
    gamma: float | None  # None if it varies
    method: Method
    has_horizon: bool  # Then the switches are those of the first step.
    rows: list[VariationRow]
    switches: list[Switch]  # of the optimal policy, whatever the algorithm
    between: Between  # what was tried between the rows
    extra_solves: int  # how many such values were tried
    max_solves: int
    reached_limit: bool  # whether `max_solves` kept the search from looking somewhere
    complete: bool  # True only if no value between the rows is untried, so no switch is missed
    approximation: str  # If a row's model only stands in for the real thing, a few words on how.

    def __repr__(self) -> str:
        counts = f"{len(self.rows)} rows, {len(self.switches)} switches"
        note = self.approximation and f", approximation={self.approximation!r}"
        return f"Variation({self.name!r}, {counts}{note})"

    def __str__(self) -> str:
        from ...export.variation_words import variation_lines

        return "\n".join(variation_lines(self))

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        """How a notebook shows a variation."""
        return {"text/plain": str(self)}

    @property
    def spacing(self) -> float | None:
        """The widest step between two rows. None if the values are only compared as listed."""
        if self.between == "nothing":
            return None
        values = sorted(row.value for row in self.rows)
        return float(f"{max(high - low for low, high in pairwise(values)):.12g}")


def variation_of(
    varied: Varied,
    values: Values,
    method_for: Callable[[Environment | None], Method],
    max_solves: int | None = None,
) -> Variation:
    """`method_for` gives the method for an environment, or only its options if there is none.

    Raises InputError if no value has an answer, or the method fails.
    """
    if max_solves is not None and not (isinstance(max_solves, Integral) and max_solves >= 0):
        raise InputError(f"max_solves must be a whole number, 0 or more, not {max_solves!r}.")
    listed, method = values.listed, method_for(None)
    order = list(range(len(listed)))
    if values.are_numbers:
        order.sort(key=listed.__getitem__)
    if not method.kind.has_gamma and varied.setting is GAMMA:
        option = f"--{method.kind.name}"
        raise InputError(f"{option} has no gamma to vary. Vary a setting, or leave {option} out.")
    longest = None
    if varied.setting is HORIZON:
        _check_horizon_can_vary(method)
        # The longest plan holds every shorter one. Solving it first also refuses one too long.
        env, gamma = varied.build(max(listed))
        longest = solution_of(env, gamma, method_for(env).for_environment(env))
    elif varied.name == HORIZON.name and values.are_numbers:
        _check_own_horizon(varied, max(listed), method)

    def objective(env: Environment) -> Method:
        # Initial values may have to be read anew for each model.
        return method if method.initial_values is None else method_for(env)

    search = SwitchSearch(varied.build, values, objective, max_solves, varied.setting is HORIZON)
    maker = _RowMaker(method_for, len(listed), longest)
    rows: dict[int, VariationRow] = {}
    for place in order:
        report(f"{varied.name} = {spelt(listed[place])}", len(rows) / len(listed))
        rows[place] = maker.row(search.visit(listed[place]))
    if maker.first is None:
        error = maker.refusals[0].error
        if isinstance(error, AmbiguousError):
            raise error
        first = f"{varied.name}={spelt(maker.refusals[0].value)}"
        raise InputError(f"no value has an answer. With {first}: {error}") from error
    return Variation(
        name=varied.name,
        title=maker.first.name if len(maker.names) == 1 else maker.first.source or "model",
        env=maker.first,
        gamma=maker.gammas.pop() if len(maker.gammas) == 1 else None,
        method=maker.shared_method(method),
        has_horizon=any(maker.horizons),
        rows=[rows[place] for place in range(len(listed))],
        switches=search.switches,
        between=values.between,
        extra_solves=search.solves,
        max_solves=search.limit,
        reached_limit=search.reached_limit,
        complete=search.complete,
        approximation=maker.approximation(varied.name),
    )


def _check_horizon_can_vary(method: Method) -> None:
    if method.asked and not method.horizon:
        option = f"--{method.kind.name}"
        raise InputError(f"{option} has no horizon to vary. Leave {option} out.")
    if method.horizon or method.no_horizon:
        raise InputError("horizon is varied, so it cannot also have one value. Leave that out.")
    # Check the algorithm now. Later, the error would say that the environment set the horizon.
    if not method.definition.resumable:
        raise InputError("your own function takes no horizon. Leave --algorithm out.")
    Method.of(method.algorithm, policy=method.policy, horizon=1)


def _check_own_horizon(varied: Varied, greatest: Any, method: Method) -> None:
    """Where the horizon is a setting of the model, refuse one that is too long before any work."""
    try:
        env, gamma = varied.build(greatest)
    except InputError:
        return  # Its row gives the reason.
    method.problem(env, gamma)


class _RowMaker:
    """Makes the rows in turn. What a row shares with the one before is not worked out again."""

    def __init__(
        self,
        method_for: Callable[[Environment | None], Method],
        count: int,
        longest: Solution | None,
    ) -> None:
        """`longest` is the solution for the longest horizon, if that is what varies."""
        self.method_for, self.count, self.longest = method_for, count, longest
        self.first: Environment | None = None
        self.names: set[str] = set()
        self.refusals: list[Refusal] = []
        self.gammas: set[float] = set()
        self.horizons: set[int | None] = set()
        self.approximations: dict[str, Any] = {}  # each with the first value that had it
        self._last: tuple[Point, Solution, VariationRow] | None = None

    def row(self, point: Point | Refusal) -> VariationRow:
        if isinstance(point, Refusal):
            # Its traceback would keep the model alive.
            self.refusals.append(point._replace(error=point.error.with_traceback(None)))
            return VariationRow(point.value, error=str(point.error))
        mdp = point.mdp
        if self.count * mdp.n_states > MAX_ENTRIES:
            raise InputError(
                f"{self.count:,} policies of {mdp.n_states:,} states would pass the limit of "
                f"{MAX_ENTRIES:,} entries. Try fewer values."
            )
        try:
            solution = self._solution(point)
        except UnboundedError as error:  # A policy may have no values where the model has.
            return self.row(Refusal(point.value, error))
        self.first = self.first or point.env
        self.names.add(point.env.name)
        self.approximations.setdefault(point.env.approximation, point.value)
        self.gammas.add(solution.gamma)
        self.horizons.add(solution.method.horizon)
        states, actions = mdp.states, mdp.actions
        if self._last and self._last[0].is_like(point):
            _, last_solution, last_row = self._last
            states, actions = last_row.states, last_row.actions
            if _have_same_odds(last_solution, solution):
                solution.odds = last_solution.odds
        row = VariationRow(
            value=point.value,
            start_value=solution.start_value,
            success_probability=solution.success_probability,
            sweeps=solution.sweeps if solution.step else None,
            policy=solution.policy,
            states=states,
            actions=actions,
            shortfall=solution.stop.reason if solution.stop.failed else None,
            gain=solution.gain,
        )
        self._last = point, solution, row
        return row

    def approximation(self, name: str) -> str:
        """The words of the first model that has any, and its value unless all models agree."""
        words = next(filter(None, self.approximations), "")
        if len(self.approximations) == 1:
            return words
        return f"with {name}={spelt(self.approximations[words])}, {words}"

    def shared_method(self, method: Method) -> Method:
        """The method with the environment's own horizon, unless that differs between rows."""
        assert self.first
        own = method.for_environment(self.first)
        return own if len(self.horizons) == 1 else replace(own, asked={})

    def _solution(self, point: Point) -> Solution:
        method = self.method_for(point.env).for_environment(point.env)
        if self.longest and self.longest.converged:
            return _last_steps_of(self.longest, point.env, method)
        if method.definition.solve_at_once is None:
            # A textbook run starts afresh, so that its sweeps are those of `solve`.
            return solution_of(point.env, point.problem.gamma, method)
        solution = Solution(point.env, point.problem, method, point.ahead, math.inf, CONVERGED)
        if found := point.problem.optimum:
            solution.solver_gain, solution.end_value = found.gain, found.end_value
        solution.best = point.best
        return solution


def _last_steps_of(longest: Solution, env: Environment, method: Method) -> Solution:
    """The plan for a shorter horizon is the end of the plan for a longer one."""
    assert method.horizon
    values = env.mdp.from_user(longest.values_at(method.horizon))
    problem = method.problem(env, longest.gamma)
    shorter = replace(
        longest,
        model=env,
        problem=problem,
        method=method,
        solver_values=values,
        sweeps=method.horizon,
    )
    if longest.schedule is not None:
        shorter.schedule = longest.schedule[: method.horizon]
    return shorter


def _have_same_odds(one: Solution, other: Solution) -> bool:
    """The chance of success depends on neither gamma nor the rewards."""
    if any(each.schedule is not None or each.evaluated or each.own_policy for each in (one, other)):
        return False
    if not np.array_equal(one.picks, other.picks):
        return False
    first, second = one.env, other.env
    return first is second or (
        first.step_limit == second.step_limit
        and all(map(np.array_equal, first.mdp.table[:-1], second.mdp.table[:-1]))
        and np.array_equal(first.mdp.absorbing, second.mdp.absorbing)
        and np.array_equal(first.start_chances, second.start_chances)
        and all(map(np.array_equal, first.wins, second.wins))
    )

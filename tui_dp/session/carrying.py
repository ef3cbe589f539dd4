"""What is kept when the map, a setting, the criterion or the environment changes."""

from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from ..base.arrays import Floats
from ..base.errors import InputError
from ..base.text import counted
from ..model.environment import Environment
from ..model.initial_values import as_initial_values
from ..results.vary.point import matching_states
from ..scene.scene import Scene
from ..solvers.algorithms import VALUE_ITERATION, Algorithm, algorithms_for
from ..solvers.criteria import Average, Criterion, Horizon
from ..solvers.method import Method


@dataclass(frozen=True, eq=False)
class GivenValues:
    """Initial values, with the version of the model that they were given for."""

    env: Environment
    values: Any  # in any form that `as_initial_values` takes, or None

    def _hold_for(self, env: Environment) -> bool:
        return self.values is None or isinstance(self.values, Real) or env.mdp is self.env.mdp

    def on(self, env: Environment) -> Any:
        """The values for another version. A state that is new there gets 0."""
        if self._hold_for(env):
            return self.values
        old = self.env.mdp.for_user(as_initial_values(self.env.mdp, self.values))
        places = matching_states(env, self.env)
        return np.where(places >= 0, old[places], 0.0)

    def fitted(self, method: Method, env: Environment) -> Method:
        """The method, starting from these values on another version."""
        if self.values is None or method.program:
            return method
        return replace(method, initial_values=self.on(env))

    def gap_in(self, env: Environment) -> str:
        """Says so if the version has states that were given no value."""
        if self._hold_for(env):
            return ""
        new = int((matching_states(env, self.env) < 0).sum())
        return f"your initial values leave 0 for {counted(new, 'new state')}" if new else ""


def with_objective_of(saved: Environment, edited: Environment) -> Environment:
    """An editor knows only its map, so the rest of what is sought is put back."""
    initial_values = edited.initial_values
    if initial_values is None:
        initial_values = GivenValues(saved, saved.initial_values).on(edited)
    return replace(
        edited,
        costs=edited.costs or saved.costs,
        horizon=edited.horizon or saved.horizon,
        initial_values=initial_values,
        approximation=edited.approximation or saved.approximation,
    )


def lost_by_saving(env: Environment, drawn: Environment) -> str:
    """What the environment has that its map alone, which is all that is saved, does not."""
    if env.costs and not drawn.costs:
        return "that its amounts are costs"
    if env.horizon and not drawn.horizon:
        return "its horizon"
    if env.initial_values is not None and drawn.initial_values is None:
        return "its initial values"
    return ""


def carried_over(scene: Scene, env: Environment) -> Floats:
    """A scene's values on another version of its map. New cells start at 0."""
    values, old, new = np.zeros(env.mdp.n_states), scene.env.grid, env.grid
    if old and new and old.cells.shape == new.cells.shape:
        both = (old.cells >= 0) & (new.cells >= 0)
        values[new.cells[both]] = scene.values[old.cells[both]]
    return np.where(env.mdp.absorbing, 0.0, values)


def without_end(method: Method, env: Environment) -> Method:
    """The same algorithm, for the discounted or total reward of a run with no horizon."""
    evaluation = None if method.horizon else method.evaluation  # A horizon forces sweeps.
    return replace(method, evaluation=evaluation, asked={}, no_horizon=bool(env.horizon))


def within(horizon: int, method: Method, env: Environment) -> Method:
    """Backward induction, or the same policy's evaluation. Raises InputError for a bad horizon."""
    algorithm = _able(method, Horizon)
    planned = Method.of(
        algorithm.name,
        policy=method.policy if algorithm.takes_policy else None,
        horizon=horizon,
        initial_values=method.initial_values,
    )
    # The environment's own horizon is left to it, so that a setting can still change it.
    return replace(planned, asked={}) if horizon == env.horizon else planned


def on_average(method: Method) -> Method:
    """The same algorithm for the average a step, or else relative value iteration."""
    algorithm = _able(method, Average)
    return Method(
        algorithm.name,
        evaluation=method.evaluation if algorithm.takes_policy else None,
        policy=method.policy if algorithm.takes_policy else None,
        tolerance=method.tolerance,
        asked={Average.name: True},
        initial_values=method.initial_values,
    )


def for_another(env: Environment, method: Method) -> Method:
    """What is kept when another environment is opened: the algorithm, if that suits it."""
    asked = method.asked if method.horizon and not env.horizon else {}
    kept = replace(method, policy=None, asked=asked, no_horizon=False, initial_values=None)
    try:
        kept.for_environment(env)
    except InputError:
        return Method()
    return kept


def _able(method: Method, criterion: type[Criterion]) -> Algorithm:
    """The method's algorithm if it can solve for the criterion, and else value iteration."""
    return algorithms_for(criterion).get(method.algorithm, VALUE_ITERATION)

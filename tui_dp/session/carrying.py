"""What is kept when the map, a setting, the criterion or the environment changes."""

from collections.abc import Mapping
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
from ..solvers.algorithms import VALUE_ITERATION, algorithms_for
from ..solvers.criteria import Criterion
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
        if self.values is None or not method.definition.resumable:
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


def under(criterion: type[Criterion], given: Any, method: Method, env: Environment) -> Method:
    """The same algorithm under a criterion that has an option, or else value iteration.

    `given` is the option's value. Raises InputError if it is a bad one.
    """
    algorithm = algorithms_for(criterion).get(method.algorithm, VALUE_ITERATION)
    if not algorithm.takes_policy:
        method = replace(method, policy=None, evaluation=None)
    option: dict[str, Any] = {criterion.name: given}
    new = Method.of(algorithm.name, policy=method.policy, tolerance=method.tolerance, **option)
    return replace(
        new,
        evaluation=new.evaluation or method.evaluation,
        initial_values=method.initial_values,
        # What the environment asks for is left to it, so that a setting can still change it.
        asked={} if new.asked == asked_by(env) else new.asked,
    )


def asked_by(env: Environment) -> Mapping[str, Any]:
    """The environment's own criterion, in the form of `Method.asked`."""
    return Method().for_environment(env).asked


def for_another(env: Environment, method: Method) -> Method:
    """What is kept when another environment is opened: the algorithm, if that suits it."""
    asked = method.asked if method.horizon and not env.horizon else {}
    kept = replace(method, policy=None, asked=asked, no_horizon=False, initial_values=None)
    try:
        kept.for_environment(env)
    except InputError:
        return Method()
    return kept

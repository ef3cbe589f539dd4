"""Taking a method from one criterion, or one environment, to another."""

from dataclasses import replace

from ..base.errors import InputError
from ..model.environment import Environment
from ..solvers.algorithms import VALUE_ITERATION, Algorithm, algorithms_for
from ..solvers.criteria import Average, Criterion, Horizon
from ..solvers.method import Method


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

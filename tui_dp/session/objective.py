"""Taking a method from one criterion, or one environment, to another."""

from dataclasses import replace

from ..base.errors import InputError
from ..model.environment import Environment
from ..solvers.algorithm import Algorithm
from ..solvers.method import BY_NAME, Method
from ..solvers.textbook.value_iteration import VALUE_ITERATION


def without_end(method: Method, env: Environment) -> Method:
    """The same algorithm, for the discounted or total reward of a run with no horizon."""
    evaluation = None if method.horizon else method.evaluation  # A horizon forces sweeps.
    return replace(
        method, evaluation=evaluation, horizon=None, no_horizon=bool(env.horizon), average=False
    )


def within(horizon: int, method: Method, env: Environment) -> Method:
    """Backward induction, or the same policy's evaluation. Raises InputError for a bad horizon."""
    algorithm = _named(method)
    if not algorithm.with_horizon:
        algorithm = VALUE_ITERATION
    planned = Method.of(
        algorithm.name,
        policy=method.policy if algorithm.takes_policy else None,
        horizon=horizon,
        initial_values=method.initial_values,
    )
    # The environment's own horizon is left to it, so that a setting can still change it.
    return replace(planned, horizon=None) if horizon == env.horizon else planned


def on_average(method: Method) -> Method:
    """The same algorithm for the average a step, or else relative value iteration."""
    algorithm = _named(method)
    if not algorithm.with_average:
        algorithm = VALUE_ITERATION
    return Method(
        algorithm.name,
        evaluation=method.evaluation if algorithm.takes_policy else None,
        policy=method.policy if algorithm.takes_policy else None,
        tolerance=method.tolerance,
        average=True,
        initial_values=method.initial_values,
    )


def for_another(env: Environment, method: Method) -> Method:
    """What is kept when another environment is opened: the algorithm, if that suits it."""
    horizon = None if env.horizon else method.horizon
    kept = replace(
        method, policy=None, horizon=horizon, no_horizon=False, average=False, initial_values=None
    )
    try:
        kept.for_environment(env)
    except InputError:
        return Method()
    return kept


def _named(method: Method) -> Algorithm:
    """The user's own function has no other criterion, so value iteration stands in for it."""
    return VALUE_ITERATION if method.program else BY_NAME[method.algorithm]

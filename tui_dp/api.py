"""The functions that programs call."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from .base.errors import InputError
from .model.environment import Environment
from .model.mdp import MDP
from .results.running import as_environment, run_of, step_for_user
from .results.solution import Solution, solution_of
from .solvers.method import Method
from .solvers.step import Step

if TYPE_CHECKING:
    import gymnasium
    from matplotlib.figure import Figure

    from .checking.audit import Audit
    from .checking.verdict import Verdict
    from .host.registry import Registry
    from .results.vary.variation import Variation


@cache
def _registry() -> Registry:
    from .host.registry import Registry

    return Registry()


def load(env: object, /, **settings: Any) -> Environment:
    """An environment from a name, an id, a path, a function, or any library's model.

    Raises InputError if it cannot be found or read, or a setting does not fit.
    """
    return _registry().load(env, settings)


def _plugged() -> dict[str, Callable[..., Any]]:
    return _registry().algorithms()


def _model(env: object) -> Environment | MDP:
    return env if isinstance(env, (MDP, Environment)) else load(env)


def _with_policy_read(method: Method, model: Environment | MDP | None) -> Method:
    if method.policy is None or model is None:
        return method
    from .checking.answers.actions import read_policy

    return replace(method, policy=read_policy(as_environment(model), method.policy))


def solve(
    env: object,
    gamma: float | None = None,
    algorithm: str | Callable[..., Any] = "auto",
    tolerance: float | None = None,
    *,
    update: str | None = None,
    evaluation: str | int | None = None,
    policy: Any = None,
    sweeps: int | None = None,
    theta: float | None = None,
    horizon: int | str | None = None,
    average: bool = False,
    initial_values: Any = None,
    time_limit: float | None = None,
    training_episodes: int | None = None,
    alpha: float | None = None,
    epsilon: float | None = None,
    planning: int | None = None,
    seed: int | None = None,
    **criteria: Any,
) -> Solution:
    """Solve anything that `load` takes. The options are those of `tui-dp solve`.

    Raises InputError for a bad option, or if the model has no values at this gamma.
    """
    model = _model(env)
    method = Method.of(
        algorithm,
        update=update,
        evaluation=evaluation,
        policy=policy,
        sweeps=sweeps,
        tolerance=tolerance,
        theta=theta,
        horizon=horizon,
        average=average,
        initial_values=initial_values,
        time_limit=time_limit,
        training_episodes=training_episodes,
        alpha=alpha,
        epsilon=epsilon,
        planning=planning,
        seed=seed,
        plugged=_plugged,
        **criteria,
    )
    method.check_gamma(gamma)
    return solution_of(model, gamma, _with_policy_read(method, model).judged())


def steps(
    env: object,
    gamma: float | None = None,
    algorithm: str | Callable[..., Any] | None = None,
    **options: Any,
) -> Iterator[Step]:
    """A textbook algorithm's steps, up to the one that ends it. It takes the options of `solve`."""
    model = as_environment(_model(env))
    method = Method.of(algorithm, **options, default="value-iteration", plugged=_plugged)
    method.check_gamma(gamma)
    method = _with_policy_read(method, model)
    run = run_of(model, method.problem(model, gamma), method.judged())
    return (step_for_user(model.mdp, step) for step in run.steps())


def show(
    env: object = None,
    gamma: float | None = None,
    algorithm: str | Callable[..., Any] | None = None,
    **options: Any,
) -> None:
    """Open the app on anything that `load` takes, or on the picker. A notebook gets the player."""
    from .host.terminal import in_notebook, lacks_unicode

    method = Method.of(algorithm, **options, default="value-iteration", plugged=_plugged)
    method.check_gamma(gamma)
    if in_notebook():
        from .export.player import display_player

        if env is None:
            raise InputError('a notebook has no picker. Say what to show, as in show("labyrinth").')
        model = as_environment(_model(env))
        method = _with_policy_read(method, model)
        display_player(model, run_of(model, method.problem(model, gamma), method))
        return

    from .ui.app import prepared
    from .ui.launch import require_terminal, run_until_closed

    require_terminal()
    method_for = partial(_with_policy_read, method)
    app = prepared(_registry(), env, {}, gamma, method_for, lacks_unicode(sys.stdout))
    run_until_closed(app)


def check(
    env: object = None,
    values: Any = None,
    policy: Any = None,
    gamma: float | None = None,
    *,
    q_values: Any = None,
    tolerance: float | None = None,
    algorithm: str | Callable[..., Any] | None = None,
    **options: Any,
) -> Verdict:
    """Judge someone's values, Q-table or policy, given as data or as the path of a file.

    Beside values, `policy` is the one that they should belong to. The options are those of
    `tui-dp check`. With a function as `algorithm`, that is judged, and with no `env`, on the tiny
    models. Raises InputError if the answer cannot be read.
    """
    from .checking.check import checker_for

    model = None if env is None else as_environment(_model(env))
    options |= {"algorithm": algorithm, "plugged": _plugged}
    checker, answer = checker_for(model, values, policy, q_values, gamma, tolerance, **options)
    return checker.verdict(answer)


def vary(
    env: object,
    name: str,
    values: Iterable[Any],
    gamma: float | None = None,
    algorithm: str | Callable[..., Any] | None = None,
    *,
    points: int | None = None,
    max_solves: int | None = None,
    **options: Any,
) -> Variation:
    """Solve across the values of gamma, the horizon or a setting, and find the policy's switches.

    A tuple of two numbers is a range, and anything else a list. The options are those of
    `tui-dp vary`. Raises InputError for a bad option, or if no value gives an answer.
    """
    from .results.vary.setting import values_to_try, varied_setting
    from .results.vary.variation import variation_of

    method = Method.of(algorithm, **options, plugged=_plugged)
    method.check_gamma(gamma)
    varied = varied_setting(_registry(), env, {}, name, gamma)
    method_for = partial(_with_policy_read, method)
    return variation_of(varied, values_to_try(varied, values, points), method_for, max_solves)


def plot(
    env: object,
    gamma: float | None = None,
    algorithm: str | Callable[..., Any] | Sequence[str | Callable[..., Any]] | None = None,
    *,
    figure: str = "board",
    at: str | Iterable[int | str] | None = None,
    **options: Any,
) -> Figure:
    """A figure of `tui-dp export`, which a notebook shows. It takes the options of `solve`.

    For "board" and "convergence", `algorithm` may be a list. Raises InputError as the command does.
    """
    from .export.figures import DRAWINGS, Subject, figure_for_program
    from .export.files import FIGURES, check_figure
    from .export.runs import share_out

    algorithms = algorithm if isinstance(algorithm, list | tuple) else [algorithm]
    check_figure(figure, len(algorithms), at)
    model, methods = as_environment(_model(env)), []
    for share in share_out(algorithms, options, _plugged):
        method = Method.of(**share, default=FIGURES[figure], plugged=_plugged)
        method.check_gamma(gamma)
        methods.append(_with_policy_read(method, model).judged())
    return figure_for_program(DRAWINGS[figure](Subject(model, gamma, methods, at)))


def check_environment(env: object, /, **settings: Any) -> Audit:
    """Every fault of a model. In a plugin's tests: `assert not check_environment(f).faults`."""
    from .checking.audit import audit

    return audit(lambda: load(env, **settings))


def to_gymnasium(env: object) -> gymnasium.Env[int, int]:
    """Anything that `load` takes, as a Gymnasium environment with a `P` table.

    An action that a state lacks acts as its first. `info["action_mask"]` says which it has.
    """
    from .model.as_gymnasium import ModelEnv

    return ModelEnv(as_environment(_model(env)))

"""What a figure of a solution shows. Nothing here imports matplotlib."""

import textwrap
from collections.abc import Iterable
from typing import Protocol

import numpy as np

from ..base.arrays import Floats, Indices, Mask
from ..base.text import counted, printable
from ..figures.spec import FigureSpec
from ..model.environment import Environment
from ..model.policy import Policy
from ..solvers.criteria import Problem
from ..solvers.method import Method
from ..solvers.step import Step, Stop
from .captions import approximation_words, gain_words, quantity

TITLE_WIDTH = 64  # characters


class Solved(Protocol):
    """The parts of a `Solution` that are drawn. That class imports this file, to draw itself."""

    problem: Problem
    method: Method
    stop: Stop
    step: Step | None

    @property
    def env(self) -> Environment: ...
    @property
    def values(self) -> Floats: ...
    @property
    def gain(self) -> float | None: ...
    @property
    def long_run(self) -> Floats | None: ...
    @property
    def schedule(self) -> Indices | None: ...
    @property
    def best(self) -> Mask: ...
    @property
    def picks(self) -> Indices: ...
    @property
    def evaluated(self) -> Policy | None: ...


def figure_title(env: Environment, criterion: str, lines: Iterable[str] = ()) -> str:
    """The name and the criterion, over those lines. It never hides an approximation."""
    note = textwrap.wrap(approximation_words(env), TITLE_WIDTH, max_lines=3, placeholder="…")
    return "\n".join([" · ".join(filter(None, [printable(env.name), criterion])), *note, *lines])


def criterion_words(env: Environment, problem: Problem, method: Method) -> str:
    """What is maximised or minimised."""
    if method.average:
        return "average cost" if env.costs else "average reward"
    return f"costs · γ = {problem.gamma:g}" if env.costs else f"γ = {problem.gamma:g}"


def figure_spec(solution: Solved, brief: bool = False) -> FigureSpec:
    """The values, with the actions that are greedy in them or else the policy under evaluation.

    If `brief`, it lacks the long-run shares and the other periods, which take time to find.
    """
    method, step, evaluated = solution.method, solution.step, solution.evaluated
    marked, picks, meaning = solution.best, solution.picks, "best action"
    if evaluated and evaluated.chances is None:
        marked = np.zeros_like(marked)
        marked[evaluated.choices] = True
        picks, meaning = evaluated.picks(solution.env.mdp), "evaluated policy"
    elif evaluated:
        meaning = "greedy action"
    elif method.horizon and step and step.sweep:
        meaning = f"best action with {counted(step.sweep, 'step')} left"
    elif not solution.stop.converged:
        meaning = "greedy action"
    env, lines = solution.env, []
    if step and not method.definition.solve_at_once:
        lines.append(" · ".join([str(method), *method.definition.describe_step(step)]))
    if solution.gain is not None:
        lines.append(f"gain: {gain_words(env, solution.gain)}")
    return FigureSpec(
        env=env,
        values=solution.values,
        marked=marked,
        picks=picks,
        title=figure_title(env, criterion_words(env, solution.problem, method), lines),
        meaning=meaning,
        settled=solution.stop.converged,
        quantity=quantity(env, method.average),
        schedule=None if brief else solution.schedule,
        long_run=None if brief else solution.long_run,
    )

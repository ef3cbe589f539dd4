"""From an environment to a problem and a run, and through a run to its end."""

import math
from collections.abc import Iterator
from dataclasses import replace

from ..base.arrays import Floats, frozen
from ..base.progress import report
from ..model.environment import Environment
from ..model.mdp import MDP
from ..solvers.criteria import Problem
from ..solvers.estimate import TOLERANCE
from ..solvers.method import Method
from ..solvers.run import Run
from ..solvers.step import Step


def as_environment(model: Environment | MDP) -> Environment:
    """An environment as it is, or a bare model with the default settings."""
    return model if isinstance(model, Environment) else Environment(model)


def run_of(env: Environment, problem: Problem, method: Method, values: Floats | None = None) -> Run:
    """A run with the environment's own policy, horizon and initial values. Raises InputError."""
    return Run(problem, method.for_environment(env), values, env)


def step_for_user(mdp: MDP, step: Step) -> Step:
    """The step with its numbers as costs, if the model has costs. No run can go on from that."""
    if not mdp.costs:
        return step
    return replace(
        step,
        values=frozen(mdp.for_user(step.values)),
        gain=None if step.gain is None else mdp.for_user(step.gain),
        end_value=mdp.for_user(step.end_value),
        log=step.log and step.log._replace(values=mdp.for_user(step.log.values)),
        q=None if step.q is None else frozen(mdp.for_user(step.q)),
    )


def last_step(run: Run) -> Step:
    """Run to the end."""
    step = run.start
    for step in reporting(run, run.steps()):  # noqa: B007
        pass
    return step


def reporting(run: Run, steps: Iterator[Step]) -> Iterator[Step]:
    """Pass steps on, and report how far the run has come."""
    method, first = run.method, 0.0
    total = method.sweeps or method.horizon or method.learning_options.get("training_episodes")
    aim = method.theta or method.tolerance or TOLERANCE
    for step in steps:
        done = step.sweep / total if total else None
        first = first or step.change
        if not total and step.policy is None and aim < step.change < first < math.inf:
            # The change shrinks by about the same factor in each sweep.
            done = math.log(first / step.change) / math.log(first / aim)
        report(f"{run.algorithm.unit} {step.sweep:,}", done)
        yield step

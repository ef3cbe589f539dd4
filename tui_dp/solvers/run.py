"""One algorithm at work on one problem: its first step, the steps that follow, and its end."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..base.arrays import Floats, frozen
from ..model.environment import Environment
from ..model.initial_values import as_initial_values
from ..model.mdp import MDP
from ..model.policy import Policy, as_policy
from .criteria import Problem
from .method import Method
from .step import Step
from .target import Target


def starting_policy(mdp: MDP, method: Method, default: object) -> Policy:
    """The method's policy, or else `default`, or else the uniform one. Raises InputError."""
    if method.policy is not None:
        return as_policy(mdp, method.policy)
    return as_policy(mdp, "uniform" if default is None else default)


class Run:
    """Starts from `values`, or else from the method's initial values, or from zeros.

    Raises InputError if the policy does not fit the model, or the method must solve exactly
    for values that do not exist.
    """

    def __init__(
        self,
        problem: Problem,
        method: Method,
        values: Floats | None = None,
        env: Environment | None = None,
    ) -> None:
        self.problem = problem
        self.method = method
        self.algorithm = method.definition
        mdp = problem.mdp
        self.env = env = env or Environment(mdp)
        algorithm, policy = self.algorithm, None
        if algorithm.takes_policy and (algorithm.resumable or not algorithm.optimises):
            policy = starting_policy(mdp, method, env.policy)
        if values is None and method.initial_values is not None:
            values = as_initial_values(env.mdp, method.initial_values)
        if not algorithm.resumable:
            values = None  # It sets its own.
        values = np.zeros(mdp.n_states) if values is None else np.where(np.isinf(values), 0, values)
        values = problem.criterion.start(values)
        self.start = Step(kind="start", sweep=0, values=frozen(values), change=0.0, policy=policy)
        if algorithm.begin:
            self.start = algorithm.begin(env, method, self.start)

        sought = problem.under(policy) if policy and not algorithm.optimises else problem
        self.target = Target(sought, env.start_chances > 0 if algorithm.learning else None)
        if self.target.refusal and (self.algorithm.solve_at_once or method.evaluation == "exact"):
            raise self.target.refusal
        if method.sweeps == 0:
            stop = self.target.stopped("stopped before the first sweep")
            self.start = replace(self.start, stop=stop)
        self._tape = algorithm.tape(env, problem, method, self.start)

    def close(self) -> None:
        """Stop the user's function, if one is running. Dropping the run does that too."""
        if self._tape:
            self._tape.close()

    @property
    def seeks_optimum(self) -> bool:
        """Whether this run should reach the same values as the fast solver."""
        algorithm = self.algorithm
        return algorithm.optimises and not algorithm.learning and self.problem.criterion.stationary

    def require_an_end(self) -> None:
        """Raises InputError if the run is to go on until it converges, and never can."""
        if self.target.refusal and self.method.sweeps is None and not self.algorithm.learning:
            raise self.target.refusal

    def after(self, step: Step) -> Iterator[Step]:
        """The steps that follow any step of this run, without end unless a function returns."""
        if self._tape:
            return self._tape.after(step)
        method = self.method
        if self.target.refusal and method.evaluation is None:
            method = replace(method, evaluation="sweeps")  # There are no values to solve for.
        return self.algorithm.steps(self.target.problem, method, step)

    def steps(self, before: Step | None = None) -> Iterator[Step]:
        """The steps that follow `before`, or the start, up to the one that has a `stop`."""
        before = before or self.start
        if before.stop:
            return
        rule = self.algorithm.stopping_rule(self.target, self.method, before)
        for step in self.after(before):
            if stop := rule.verdict(step):
                self.close()
                values = step.values
                if stop.converged and self.target.trapped is not None:
                    values = frozen(np.where(self.target.trapped, -np.inf, values))
                yield replace(step, values=values, stop=stop)
                return
            yield step

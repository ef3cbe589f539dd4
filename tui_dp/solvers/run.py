"""A textbook algorithm on one problem: where it starts, and how far off it is."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..base.arrays import EPSILON, Floats, frozen
from ..base.progress import report
from ..model.policy import as_policy
from . import bellman, textbook
from .auto import optimum
from .prioritized import prioritized_sweeping
from .problem import Estimate, Problem, largest
from .step import WITH_POLICY, Method, Step, Stop
from .stopping import Referee

STEPPERS = {
    "auto": textbook.at_once,
    "value-iteration": textbook.value_iteration,
    "policy-iteration": textbook.policy_iteration,
    "policy-evaluation": textbook.policy_evaluation,
    "prioritized-sweeping": prioritized_sweeping,
}


class Run:
    def __init__(
        self, problem: Problem, method: Method, values: Floats | None = None, usual: object = None
    ) -> None:
        """From zeros or `values`; and from the method's policy, the `usual` one, or chance."""
        self.problem, self.method, mdp = problem, method, problem.mdp
        policy = None
        if method.algorithm in WITH_POLICY:
            given = next(each for each in (method.policy, usual, "uniform") if each is not None)
            policy = as_policy(mdp, given)
        values = np.zeros(mdp.n_states) if values is None else np.where(np.isinf(values), 0, values)
        self.start = Step("start", 0, frozen(values), 0.0, policy)
        self.optimises = method.algorithm != "policy-evaluation"
        self.target = problem  # whose optimum this run should reach
        if policy and not self.optimises:
            self.target = Problem(policy.chain(mdp), problem.gamma)
        self.trapped = None
        if problem.gamma == 1 and method.horizon is None:
            self.trapped = self.target.trapped
            if self.target.loops.cancelling.any():
                optimum(self.target)  # It refuses a total that never settles.
        if method.sweeps == 0:
            self.start = replace(self.start, stop=Stop("stopped before the first sweep"))
        self._truth: Estimate | None = None

    def after(self, step: Step) -> Iterator[Step]:
        """The steps that follow, without end."""
        return STEPPERS[self.method.algorithm](self.target, self.method, step)

    def steps(self, before: Step | None = None) -> Iterator[Step]:
        """The steps that follow, up to one with a `stop`."""
        before = before or self.start
        referee = Referee(self, before)
        for step in () if before.stop else self.after(before):
            if stop := referee.verdict(step):
                values = step.values
                if stop.converged and self.trapped is not None:
                    values = frozen(np.where(self.trapped, -np.inf, values))
                yield replace(step, values=values, stop=stop)
                return
            yield step

    def truth(self) -> Estimate:
        """The values that this run should reach."""
        if self.method.horizon is None:
            return optimum(self.target)
        if self._truth is None:
            for step in self.after(self.start):
                report("backward induction", step.sweep / self.method.horizon)
                if step.sweep == self.method.horizon:
                    self._truth = Estimate(step.values, self._rounding(step))
                    break
        assert self._truth
        return self._truth

    def error_bound(self, step: Step) -> float:
        if step.sweep == self.method.horizon:
            return self._rounding(step)
        if self.method.horizon is None and self.target.gamma < 1 and not self.target.optimum:
            values = bellman.padded(step.values)
            residual = bellman.residual(self.target.mdp, values, self.target.gamma)[0]
            return self.target.error_bound(values, residual)
        return (
            bellman.distance(step.values, self.truth().values) * (1 + EPSILON)
            + self.truth().error_bound
        )

    def _rounding(self, step: Step) -> float:
        mdp, gamma = self.target.mdp, self.target.gamma
        steps = min(step.sweep, 1 / (1 - gamma)) if gamma < 1 else step.sweep
        terms = mdp.width + 3
        return float(terms * EPSILON * steps * steps * largest(mdp.table.reward))

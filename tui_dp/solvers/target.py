"""The values that a run should reach, and how far from them it is."""

import numpy as np

from ..base.arrays import EPSILON, Floats, Mask
from ..base.errors import InputError
from ..model import graph
from ..model.policy import Policy
from . import kernels, linear
from .criteria import Problem
from .estimate import TOLERANCE, Estimate
from .fast.solver import optimum
from .kernels import greedy_choices
from .step import Step, Stop


def refusal_of(problem: Problem) -> InputError | None:
    """The error that says why a problem has no values, or None if it has them."""
    if problem.unbounded:
        return problem.unbounded
    if problem.criterion.may_never_settle(problem):
        try:
            optimum(problem)
        except InputError as error:
            return error
    return None


class Target:
    """The true values of a problem.

    Sweeps can be shown even if there are no true values. `refusal` then says why. A run that
    only plays episodes gives their `starts`, and is not blamed for states that none can reach.
    """

    def __init__(self, problem: Problem, starts: Mask | None = None) -> None:
        self.problem = problem
        self.in_reach = None if starts is None else graph.reachable(problem.mdp, starts)
        self.refusal = refusal_of(problem)
        self.trapped = None if self.refusal else problem.trapped

    @property
    def caveat(self) -> str:
        """A few words to go with every step if there are no true values, and else none."""
        return self.problem.criterion.caveat(self.problem) if self.refusal else ""

    def stopped(self, reason: str) -> Stop:
        """An end before convergence. It adds the refusal, if there is one."""
        return Stop(f"{reason}; {self.refusal}" if self.refusal else reason)

    def truth(self) -> Estimate:
        """The true values, which are found once. Raises InputError if there are none."""
        return optimum(self.problem)

    def error(self, values: Floats, truth: Floats) -> float:
        """The true error. Sweeps find the trapped states in the end, but episodes never do."""
        if self.in_reach is None:
            return kernels.distance(values, truth)
        return float(np.abs(values - truth)[self.in_reach].max(initial=0))

    def is_near(self, values: Floats) -> bool:
        """Whether each value is right to the default tolerance, judged by its own size alone."""
        truth, mdp, gamma = self.truth(), self.problem.mdp, self.problem.gamma
        finite = np.isfinite(truth.values)
        errors = np.abs(np.where(finite, values, 0.0) - np.where(finite, truth.values, 0.0))
        chain = Policy.picking(greedy_choices(mdp, truth.values, gamma, keep=None)).chain(mdp)
        return not truth.rough and linear.are_within(TOLERANCE, errors, truth.values, chain, gamma)

    def error_bound(self, step: Step) -> float:
        """The most that any of the step's values, or else its gain, can differ from the truth."""
        if self.refusal:
            return np.inf
        if (bound := self.problem.criterion.bound_at(self.problem, step)) is not None:
            return bound
        truth = self.truth()
        distance = kernels.distance(step.values, truth.values)
        if self.in_reach is not None and self.trapped is not None:
            distance = np.inf
        return distance * (1 + EPSILON) + truth.error_bound

"""Gamma below 1: a reward that comes k steps later counts gamma ** k times."""

from ...base.arrays import Floats, padded
from .. import kernels
from ..step import Step
from .criterion import Criterion, Problem


class Discounted(Criterion):
    """Every model has values, and a backup shrinks their error by a factor of gamma."""

    name = "discounted"

    def error_bound(self, problem: Problem, values: Floats, residual: float) -> float:
        # All later backups together change a value by residual * (1 + gamma + gamma ** 2 + ...).
        return residual / (1 - self.gamma)

    def bound_at(self, problem: Problem, step: Step) -> float | None:
        if problem.optimum:  # The true values give a much tighter bound.
            return None
        residual, _ = kernels.residual(problem.mdp, padded(step.values), self.gamma)
        return self.error_bound(problem, step.values, residual)

"""The fast solver: the quickest sound method for the model's structure, with a proven bound."""

from ...base.arrays import Floats
from .. import linear
from ..estimate import Estimate
from ..problem import Problem
from .methods import beats_linear_solve, optimise


def optimum(problem: Problem, start: Floats | None = None) -> Estimate:
    """`optimise` to rounding accuracy, tiny values included. The problem keeps the result."""
    if problem.optimum is None:
        problem.optimum = optimise(problem, 0.0, start)
    return problem.optimum


def evaluate_exactly(chain: Problem) -> Floats:
    """The values of a policy's chain. One that may be paid for ever gets minus infinity."""
    if beats_linear_solve(chain):
        return optimum(chain).values
    return linear.evaluate(chain.mdp, chain.gamma).values

"""Which choices a result holds to be the best."""

import numpy as np

from ..base.arrays import Floats, Indices, Mask
from ..model.mdp import MDP
from ..model.policy import Policy
from ..solvers import kernels
from ..solvers.criteria.average import with_end_value
from ..solvers.estimate import Estimate, largest
from ..solvers.fast.solver import optimum
from ..solvers.problem import Problem

QUICK_TO_REFINE = 2000  # outcomes up to which refining the values beats looking for near ties
FEW_CONTENDERS = 0.25  # Copying a larger share of the choices costs more than it saves.
SAME_VALUES = 1e-6  # Relative values that are this near, for their size, are the same solution.


def optimal_choices(problem: Problem, values: Floats, error_bound: float) -> Mask:
    """Marks the choices that tie for best, given values that are this near to the optimal ones."""
    mdp, gamma = problem.mdp, problem.gamma
    # A value within its bound of 0 may be many digits too large, which is slow to wear off.
    start = np.where(np.abs(values) > error_bound, values, 0.0)
    if not problem.optimum and mdp.n_outcomes > QUICK_TO_REFINE:
        # Values that are a little off cannot settle a near tie, but often there is none.
        near = kernels.best_choices(mdp, values, gamma, margin=2 * error_bound)
        if near.sum() == np.count_nonzero(np.diff(mdp.table.first_choice)):
            return near
        if gamma < 1 and near.sum() < FEW_CONTENDERS * mdp.n_choices:
            return _best_among(problem, np.flatnonzero(near), start)
    return kernels.best_choices(mdp, optimum(problem, start).values, gamma)


def _best_among(problem: Problem, contenders: Indices, start: Floats) -> Mask:
    """No other choice can be best, so a model of these alone has the same optimal values."""
    narrowed = Problem(problem.mdp.keeping(contenders), problem.gamma)
    problem.optimum = refined = optimum(narrowed, start)
    best = np.zeros(problem.mdp.n_choices, bool)
    best[contenders] = kernels.best_choices(narrowed.mdp, refined.values, problem.gamma)
    return best


def best_on_average(problem: Problem, found: Estimate, is_optimal: bool) -> Mask:
    """Marks the choices that tie for best by these relative values."""
    if is_optimal and (problem.optimum or problem.mdp.n_outcomes <= QUICK_TO_REFINE):
        # Finer values settle the ties, unless they are another of several right sets.
        refined = optimum(problem, found.values)
        if kernels.distance(found.values, refined.values) <= SAME_VALUES * largest(found.values):
            found = refined
    return kernels.best_choices(with_end_value(problem.mdp, found.end_value), found.values, 1.0)


def likeliest_choices(mdp: MDP, policy: Policy) -> Indices:
    """Each state's first choice among those to which the policy gives the highest chance."""
    chances = np.zeros(mdp.n_choices)
    chances[policy.choices] = 1 if policy.chances is None else policy.chances
    return kernels.first_of(mdp, chances == mdp.greatest_by_state(chances)[mdp.owner])

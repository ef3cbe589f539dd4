"""Which choices a result holds to be the best."""

import numpy as np

from ..base.arrays import Indices, Mask
from ..model.mdp import MDP
from ..model.policy import Policy
from ..solvers import kernels
from ..solvers.criteria import Discounted, Problem
from ..solvers.estimate import Estimate, largest
from ..solvers.fast.solver import optimum

QUICK_TO_REFINE = 2000  # outcomes up to which refining the values beats looking for near ties
FEW_CONTENDERS = 0.25  # Copying a larger share of the choices costs more than it saves.
SAME_VALUES = 1e-6  # Relative values that are this near, for their size, are the same solution.


def optimal_choices(problem: Problem, found: Estimate) -> Mask:
    """Marks the choices that tie for best, given values that are near to the optimal ones."""
    mdp, criterion = problem.mdp, problem.criterion
    is_slow_to_refine = not problem.optimum and mdp.n_outcomes > QUICK_TO_REFINE
    if not criterion.relative:
        return _best_by_bound(problem, found, is_slow_to_refine)
    if not is_slow_to_refine:
        # Finer values settle the ties, unless they are another of several right sets.
        refined = optimum(problem, found.values)
        if kernels.distance(found.values, refined.values) <= SAME_VALUES * largest(found.values):
            found = refined
    return criterion.best_choices(mdp, found.values, found.end_value)


def _best_by_bound(problem: Problem, found: Estimate, is_slow_to_refine: bool) -> Mask:
    mdp, criterion = problem.mdp, problem.criterion
    # A value within its bound of 0 may be many digits too large, which is slow to wear off.
    start = np.where(np.abs(found.values) > found.error_bound, found.values, 0.0)
    if is_slow_to_refine:
        # Values that are a little off cannot settle a near tie, but often there is none.
        near = kernels.best_choices(mdp, found.values, problem.gamma, margin=2 * found.error_bound)
        if near.sum() == np.count_nonzero(np.diff(mdp.table.first_choice)):
            return near
        if isinstance(criterion, Discounted) and near.sum() < FEW_CONTENDERS * mdp.n_choices:
            # No other choice can be best, so a model of these alone has the same optimal values.
            narrowed = Problem(mdp.keeping(np.flatnonzero(near)), criterion)
            problem.optimum = refined = optimum(narrowed, start)
            near[near] = criterion.best_choices(narrowed.mdp, refined.values)
            return near
    return criterion.best_choices(mdp, optimum(problem, start).values)


def likeliest_choices(mdp: MDP, policy: Policy) -> Indices:
    """Each state's first choice among those to which the policy gives the highest chance."""
    chances = np.zeros(mdp.n_choices)
    chances[policy.choices] = 1 if policy.chances is None else policy.chances
    return kernels.first_of(mdp, chances == mdp.greatest_by_state(chances)[mdp.owner])

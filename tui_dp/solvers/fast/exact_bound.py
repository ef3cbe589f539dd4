"""How far the values that policy iteration ends with can be from the optimum."""

from collections.abc import Callable

import numpy as np

from ...base.arrays import Floats, Mask
from ...model.mdp import MDP
from ...model.policy import Policy, tied_states
from .. import kernels, linear
from ..criteria.loops import Loops
from ..estimate import NEAR_ENOUGH, Estimate, largest
from ..problem import Problem
from .exact import Evaluated


def bound_of(
    problem: Problem, best: Evaluated, tolerance: float,
    solve_coarsely: Callable[[MDP], Estimate],
) -> float:  # fmt: skip
    """Dearer bounds are tried while the last is too loose."""
    values, steps = best.values, best.steps
    if not np.isfinite(values).all():
        return np.inf
    mdp, criterion = problem.mdp, problem.criterion
    residuals = kernels.residuals(mdp, values, problem.gamma)
    residual = float(residuals.max())
    bound = residual * steps if residual else 0.0
    bound, loops = min(bound, criterion.error_bound(values, residual)), criterion.loops
    enough = max(tolerance, NEAR_ENOUGH * largest(values))
    if loops and bound > enough and steps < linear.MANY_STEPS:
        bound = min(bound, _error_without_ties(mdp, values))
    if loops and 0 < tolerance < bound and steps < linear.MANY_STEPS:
        # Most steps may be taken where the residual is far below its largest.
        chain = Policy.picking(best.picks).chain(mdp)
        summed = linear.evaluate(chain.paying(residuals[chain.owner]), 1.0).values
        bound = min(bound, linear.STEPS_MARGIN * float(np.abs(summed).max()))
    if loops and bound > enough and mdp.n_choices > mdp.n_states and loops.cost < 1:
        # The last policy is slow, but one that ties with it may not be.
        shortfall = residual + 4 * kernels.NOISE * (largest(values) + largest(mdp.table.reward))
        fewest = solve_coarsely(_race_among_ties(mdp, loops, values))
        bound = min(bound, shortfall * float(fewest.error_bound - fewest.values.min()))
    return bound


def _error_without_ties(mdp: MDP, values: Floats) -> float:
    """A policy that is clearly best in every state is optimal, so only its values can be off."""

    def only_best(margin: float) -> Mask | None:
        best = kernels.best_choices(mdp, values, 1.0, margin=margin)
        return None if tied_states(mdp, best).any() else best

    if (best := only_best(kernels.TINY)) is None:
        return np.inf
    error = linear.error_of(Policy.picking(kernels.first_of(mdp, best)).chain(mdp), values)
    return error if error < np.inf and only_best(2 * error) is not None else np.inf


def _race_among_ties(mdp: MDP, loops: Loops, values: Floats) -> MDP:
    """The best choices alone, as a model in which every step costs 1."""
    best = kernels.best_choices(mdp, values, 1.0, tie=kernels.NOISE)
    resting = (values == 0) & (loops.rest >= 0)
    tied = mdp.keeping(np.flatnonzero(best & ~resting[mdp.owner]))
    goes_on = np.append(np.diff(tied.table.first_choice) > 0, False)[tied.table.successor]
    return tied.costing(np.ones(tied.n_choices), goes_on)

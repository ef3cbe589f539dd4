"""The quickest way to sweep a policy's chain, and to solve it exactly."""

from ..base.arrays import Floats
from . import linear, sure_moves
from .criteria import Problem
from .fast.outward import MAX_WIDTH
from .fast.solver import optimum
from .libraries import DENSE_STATES


def sweep_chain(chain: Problem, values: Floats, in_place: bool) -> tuple[Floats, float]:
    """The new values, and the largest change."""
    if sure_moves.are_sure(chain.mdp):
        return sure_moves.sweep(chain.mdp, values, chain.gamma, in_place)
    return chain.criterion.sweep(chain.mdp, values, in_place)


def evaluate_exactly(chain: Problem, with_bound: bool = False) -> Floats:
    """The values of a policy's chain. One that may be paid for ever gets minus infinity.

    `with_bound` also proves them, and leaves the proof in the chain's `optimum`.
    """
    mdp, is_discounted = chain.mdp, chain.gamma < 1
    # Factors of long rows fill in, and sweeps then get down to rounding sooner.
    has_long_rows = mdp.n_states > DENSE_STATES and mdp.n_outcomes > MAX_WIDTH * mdp.n_choices
    if with_bound or (is_discounted and has_long_rows):
        return optimum(chain).values
    if is_discounted and sure_moves.are_sure(mdp):
        return sure_moves.values_of(mdp, chain.gamma)
    return linear.evaluate(mdp, chain.gamma).values

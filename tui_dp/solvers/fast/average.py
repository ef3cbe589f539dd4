"""The fast solver's methods for average reward."""

import numpy as np

from ...base.arrays import EPSILON, Floats, frozen
from ...base.progress import report
from ...model.mdp import MDP
from ...model.policy import Policy
from ..average.gains import gains_of, improved
from ..bellman import greedy_choices
from ..criteria.average import require_one_gain, with_bound
from ..estimate import Estimate, largest
from ..kernels import NOISE, choice_q_values, padded
from .mixing import mixing


def mix_relatively(mdp: MDP, start: Floats | None) -> Estimate:
    """Sweeps, down to rounding. The bound is infinite if they stall before that.

    No tolerance stops them sooner, since the values can be much further off than the gain.
    """
    values, residual = mixing(mdp, 1.0, 0.0, None if start is None else padded(start))
    values = frozen(values[:-1] - values[0])
    first = np.arange(mdp.table.first_choice[1])
    gain = float(choice_q_values(mdp, values, 1.0, first).max())
    size = largest(values) + largest(mdp.table.reward)
    if residual > (mdp.width * EPSILON + NOISE) * size:
        return Estimate(values, np.inf)
    # The first state's gain may be at either end of the span, of which the residual is half.
    return Estimate(values, 4 * residual, final=True, gain=gain)


def iterate_gains(mdp: MDP, start: Floats | None) -> Estimate:
    """Multichain policy iteration. Raises InputError if the best gain differs between states."""
    picks = greedy_choices(mdp, np.zeros(mdp.n_states) if start is None else start, 1.0, None)
    tried: set[int] = set()
    while hash(picks.tobytes()) not in tried:
        report("solving exactly")
        tried.add(hash(picks.tobytes()))
        gains = gains_of(Policy.picking(picks).chain(mdp))
        picks = improved(mdp, picks, gains)
    require_one_gain(mdp, gains.gain)
    return with_bound(mdp, gains.relative(mdp))._replace(final=True)

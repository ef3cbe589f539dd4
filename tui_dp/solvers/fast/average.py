"""The fast solver's methods for average reward."""

import numpy as np

from ...base.arrays import Floats
from ...base.progress import report
from ...model.mdp import MDP
from ...model.policy import Policy
from ..average.gains import gains_of, improved
from ..bellman import greedy_choices
from ..criteria.average import require_one_gain, with_bound
from ..estimate import Estimate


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

"""How far a right number may be from the true one. Each entry has an allowance of its own."""

import numpy as np

from ..base.arrays import Floats, Mask
from ..model import graph
from ..model.mdp import MDP

SINGLE_PRECISION = 1e-6
# What a careful stopping rule leaves: this share of a value, up to a fixed amount.
UNCONVERGED, MOST_UNCONVERGED = 1e-4, 1e-3
COARSEST = 0.05  # Rounding by more than this share of the values ahead hides too much.
SMALLEST_SCALE = 1e-30


def scales_of(mdp: MDP, values: Floats, taken: Mask) -> Floats:
    """For each state, the largest value that the `taken` choices can lead to, or up to twice that.

    A value near 0 is made of larger ones, and is only as accurate as they are. But no state that
    it never leads to has any say. A state with only zeros ahead gets the smallest scale there is.
    """
    sizes = np.where(np.isfinite(values), np.abs(values), 0.0)
    scales, waiting = np.zeros(len(sizes)), np.ones(len(sizes), bool)
    scale = 0.0
    while (largest := sizes.max(where=waiting, initial=0)) > SMALLEST_SCALE:
        scale, large = largest, sizes >= largest / 2
        leading = large | (graph.ways_to(mdp, large[mdp.owner] & taken, taken) >= 0)
        scales[waiting & leading] = scale
        waiting &= ~leading
    return np.where(waiting, scale, scales)


def slack_of(expected: Floats, scales: Floats, converged: bool) -> Floats:
    """What single precision may have lost, and for `converged` values a stopping rule too."""
    own = np.where(np.isfinite(expected), np.abs(expected), 0.0)
    # The scale is capped, so that a huge value ahead excuses no more than an ordinary one.
    slack = SINGLE_PRECISION * np.maximum(own, np.minimum(scales, 10)) + 1e-300
    if converged:
        slack += np.minimum(UNCONVERGED * np.maximum(own, np.minimum(scales, 1)), MOST_UNCONVERGED)
    return np.asarray(slack)

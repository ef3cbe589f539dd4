"""How far a right number may be from the true one. Each entry has an allowance of its own."""

import numpy as np

from ..base.arrays import Floats, Mask
from ..model import graph
from ..model.mdp import MDP

SINGLE_PRECISION = 1e-6  # the share of a number that computing in single precision may lose
# What a careful stopping rule leaves: this share of a value, up to a fixed amount.
UNCONVERGED, MOST_UNCONVERGED = 1e-4, 1e-3
COARSEST = 0.05  # Rounding by more than this share of an entry's size hides too much.
SMALLEST_SCALE = 1e-30
RARE = 1e-3  # the chance of an outcome that adds too little to a value to set its scale
MAX_SWEPT_OUTCOMES = 300_000_000  # in one run of the checker's own
SWEEP_COST = 3000  # what a sweep costs beside its outcomes, counted in outcomes


def affordable_sweeps(mdp: MDP) -> int:
    """How many sweeps the checker may spend on one run."""
    return max(MAX_SWEPT_OUTCOMES // (mdp.n_outcomes + SWEEP_COST), 2)


def scales_of(mdp: MDP, values: Floats, taken: Mask) -> Floats:
    """For each state, the largest value that the `taken` choices can lead to, or up to twice that.

    A value near 0 is made of larger ones, and is only as accurate as they are. Those behind a rare
    outcome do not count. A state with only zeros ahead gets the smallest scale there is.
    """
    likely = mdp.costing(np.zeros(mdp.n_choices), goes_on=mdp.table.probability >= RARE)
    sizes = np.where(np.isfinite(values), np.abs(values), 0.0)
    scales, waiting = np.zeros(len(sizes)), np.ones(len(sizes), bool)
    scale = 0.0
    while (largest := sizes.max(where=waiting, initial=0)) > SMALLEST_SCALE:
        scale, large = largest, sizes >= largest / 2
        leading = large | (graph.ways_to(likely, large[mdp.owner] & taken, taken) >= 0)
        scales[waiting & leading] = scale
        waiting &= ~leading
    return np.where(waiting, scale, scales)


def sizes_of(expected: Floats, scales: Floats, cap: float = 1) -> Floats:
    """How large each entry counts as. The cap keeps a huge value ahead from excusing anything."""
    own = np.where(np.isfinite(expected), np.abs(expected), 0.0)
    return np.maximum(own, np.minimum(scales, cap))


def slack_of(expected: Floats, scales: Floats, converged: bool) -> Floats:
    """What single precision may have lost, and for `converged` values a stopping rule too."""
    slack = SINGLE_PRECISION * sizes_of(expected, scales, cap=10) + 1e-300
    if converged:
        slack += np.minimum(UNCONVERGED * sizes_of(expected, scales), MOST_UNCONVERGED)
    return np.asarray(slack)

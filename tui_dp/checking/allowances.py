"""How far a right number may be from the true one. Each entry has an allowance of its own."""

import numpy as np

from ..base.arrays import Floats, Mask
from ..model import graph
from ..model.mdp import MDP
from ..solvers import kernels

SINGLE_PRECISION = 1e-6  # the share of a number that computing in single precision may lose
# What a careful stopping rule leaves: this share of a value, up to a fixed amount.
UNCONVERGED, MOST_UNCONVERGED = 1e-4, 1e-3
COARSEST = 0.05  # Rounding by more than this share of an entry's size hides too much.
SMALLEST_SCALE = 1e-30
MAX_SWEPT_OUTCOMES = 300_000_000  # in one run of the checker's own
SWEEP_COST = 3000  # what a sweep costs beside its outcomes, counted in outcomes


def affordable_sweeps(mdp: MDP) -> int:
    """How many sweeps the checker may spend on one run."""
    return max(MAX_SWEPT_OUTCOMES // (mdp.n_outcomes + SWEEP_COST), 2)


def scales_of(mdp: MDP, values: Floats, taken: Mask) -> Floats:
    """For each state, about the largest value that it can expect to meet by the `taken` choices.

    A value near 0 is made of larger ones, and is only as accurate as they are. Each of them counts
    by the chance of reaching it. A state with only zeros ahead gets the smallest scale there is.
    """
    sizes = np.where(np.isfinite(values), np.abs(values), 0.0)
    scales, unpaid = _largest_ahead(mdp, sizes, taken), mdp.paying(np.zeros(mdp.n_choices))
    least = scales.min(where=scales > 0, initial=scales.max(initial=0))
    # These sweeps only lower an upper bound, so they may stop at any time.
    for _ in range(affordable_sweeps(mdp) // 10):
        ahead = np.where(taken, kernels.choice_q_values(unpaid, scales, 1.0), 0)
        before, scales = scales, sizes.copy()
        np.maximum.at(scales, mdp.owner, ahead)
        if (scales >= 0.9 * before).all():
            break
    return np.where(scales > SMALLEST_SCALE, scales, least)


def _largest_ahead(mdp: MDP, sizes: Floats, taken: Mask) -> Floats:
    """For each state, the largest size that it can reach at all, or up to twice that."""
    bounds, waiting = np.zeros(len(sizes)), np.ones(len(sizes), bool)
    while (largest := sizes.max(where=waiting, initial=0)) > SMALLEST_SCALE:
        large = sizes >= largest / 2
        leading = large | (graph.ways_to(mdp, large[mdp.owner] & taken, taken) >= 0)
        bounds[waiting & leading] = largest
        waiting &= ~leading
    return bounds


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

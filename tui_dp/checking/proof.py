"""The one standard of proof: a mistake is named only if it reproduces an answer beyond chance."""

import math

import numpy as np

from ..base.arrays import Floats

# A cause must make the answer this many times likelier than random slips would. With a few dozen
# distinct mistakes to choose from, that leaves well under 2% of slips with a cause by chance.
LEAST_ODDS = 400


def is_proof(log_odds: float) -> bool:
    return log_odds >= math.log(LEAST_ODDS)


def log_subsets(count: int, chosen: int) -> float:
    """The logarithm of the number of ways to choose so many."""
    return math.lgamma(count + 1) - math.lgamma(chosen + 1) - math.lgamma(count - chosen + 1)


def log_odds_of_numbers(compared: int, gaps: Floats, windows: Floats) -> float:
    """Random slips would have to hit just the wrong entries among those `compared`, which are
    `gaps` from the right ones, and land in a window around each."""
    closeness = np.maximum(np.log(np.minimum(gaps, 1e300)) - np.log(2 * windows), 0).sum()
    return log_subsets(compared, len(gaps)) + float(closeness)

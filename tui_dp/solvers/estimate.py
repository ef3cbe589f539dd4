"""Values with a proven bound on their error, and whether that bound is good enough."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Indices
from ..base.text import at_most

TOLERANCE = 1e-8  # unless the user gives one
NEAR_ENOUGH = 1e-9  # of the largest value; a tenth of what the default tolerance accepts
ROUGHEST_GAIN = 1e-4  # However large the values are, a gain needs this relative accuracy.


class Estimate(NamedTuple):
    values: Floats
    error_bound: float
    final: bool = False  # known to be as near as floating point gets, tiny values included
    solved_by: str | None = None  # the fast solver's method, if one found these values
    gain: float | None = None  # under average reward; the bound is then on this
    end_value: float = 0.0  # under average reward, the relative value of an episode's end
    picks: Indices | None = None  # under average reward, a policy that earns these, if one is known
    rough: bool = False  # Some state's error is too large for that state's own numbers.


def nothing_found(n_states: int) -> Estimate:
    """What a method gives if it has not even a guess to hand on."""
    return Estimate(np.full(n_states, np.nan), np.inf)


def meets(estimate: Estimate, tolerance: float | None) -> bool:
    """Whether the bound is within the tolerance.

    With none given, values that are too large to be right to 1e-8 are held to that relatively,
    unless that would excuse the error of a smaller one.
    """
    if tolerance is None and estimate.error_bound > TOLERANCE and not estimate.rough:
        allowed = TOLERANCE * largest(estimate.values)
        if estimate.gain is not None:
            gain = abs(estimate.gain)
            allowed = min(max(allowed, TOLERANCE * gain), ROUGHEST_GAIN * (gain or 1))
        return estimate.error_bound <= allowed
    return estimate.error_bound <= (tolerance or TOLERANCE)


def largest(values: Floats) -> float:
    """The greatest magnitude among the finite values, or 0."""
    greatest = float(np.abs(values).max(initial=0))
    return greatest if greatest < np.inf else largest(values[np.isfinite(values)])


def unreachable(estimate: Estimate, tolerance: float | None) -> str:
    """The message for a run that rounding keeps from its tolerance."""
    return (
        f"a tolerance of {tolerance or TOLERANCE:g} is finer than floating point allows here; "
        f"the error is at most {at_most(estimate.error_bound)}."
    )

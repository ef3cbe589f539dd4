"""The ways to add up rewards. A new criterion is one file, and one row in `CRITERIA`."""

from functools import lru_cache

from .average import Average
from .criterion import Criterion, Problem, with_end_value
from .discounted import Discounted
from .horizon import Horizon
from .total import Total

__all__ = [
    "ASKED_BY_NAME",
    "Average",
    "Criterion",
    "Discounted",
    "Horizon",
    "Problem",
    "Total",
    "for_gamma",
    "with_end_value",
]

# The options of the commands and of `solve` derive from this table.
CRITERIA: tuple[type[Criterion], ...] = (Discounted, Total, Horizon, Average)
ASKED_BY_NAME = {criterion.name: criterion for criterion in CRITERIA if criterion.option}


@lru_cache
def for_gamma(gamma: float) -> Criterion:
    """The criterion that holds if no option asks for another."""
    return Discounted(gamma) if gamma < 1 else Total()

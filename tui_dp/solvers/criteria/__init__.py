"""The ways to add up rewards. A new criterion is one file, and one row in `CRITERIA`."""

from .average import Average
from .criterion import Criterion
from .discounted import Discounted
from .finite_horizon import FiniteHorizon
from .total import Total

CRITERIA: tuple[type[Criterion], ...] = (FiniteHorizon, Discounted, Total)


def criterion_for(gamma: float, horizon: int | None, average: bool = False) -> type[Criterion]:
    """Average reward if that is asked for, and else the first in the table that applies."""
    if average:
        return Average
    for criterion in CRITERIA:
        if criterion.applies(gamma, horizon):
            return criterion
    raise AssertionError(f"no criterion applies to gamma {gamma}")

"""The shop of Puterman's section 3.2, which orders stock against an uncertain demand."""

import math
from collections.abc import Sequence

import numpy as np

import tui_dp

from .limits import ROUNDING, check_range
from .poisson import poisson

MOST_ITEMS = 300  # A shelf this large has up to 9 million outcomes.
PUTERMANS_DEMAND = (0.25, 0.5, 0.25)


def inventory(
    capacity: int = 3,
    demand: list[float] | None = None,
    mean_demand: float | None = None,
    price: float = 8.0,
    order_cost: float = 4.0,
    unit_cost: float = 2.0,
    holding_cost: float = 1.0,
) -> tui_dp.Environment:
    """Each month, order stock for a shop whose unmet demand is lost. Puterman, section 3.2.

    capacity: How many items the shelf holds, from 1 to 300.
    demand: The chances that 0, 1, 2 and so on items are wanted. By default 1/4,1/2,1/4.
    mean_demand: The mean of a Poisson demand, in place of those chances.
    price: What a sale earns.
    order_cost: The fixed cost of an order of any size but 0.
    unit_cost: The cost of each item ordered.
    holding_cost: The cost of each item on the shelf after ordering.
    """
    check_range(1, MOST_ITEMS, capacity=capacity)
    chances = _demand(demand, mean_demand, capacity)
    counts = np.arange(capacity + 1)
    # selling[shelf, sold]: a demand for the whole shelf or more sells the whole shelf.
    selling = np.tril(np.tile(chances, (capacity + 1, 1)), -1)
    selling[counts, counts] = np.cumsum(chances[::-1])[::-1]

    allowed = counts[:, None] + counts <= capacity
    stock, order = np.nonzero(allowed)
    shelf = stock + order
    spent = order_cost * (order > 0) + unit_cost * order + holding_cost * shelf
    choice, sold = np.nonzero((selling > 0)[shelf])
    amounts = price * sold - spent[choice]
    outcomes = tui_dp.Outcomes(
        range(capacity + 1),
        range(capacity + 1),
        allowed.sum(axis=1),
        order,
        np.bincount(choice),
        selling[shelf[choice], sold],
        shelf[choice] - sold,
        amounts,
    )
    mdp = tui_dp.MDP.from_outcomes(outcomes)
    return tui_dp.Environment(mdp, gamma=0.9, layout=tui_dp.Plot("stock", "order"))


def _demand(listed: Sequence[float] | None, mean: float | None, most: int) -> list[float]:
    """The chances of a demand for 0 to `most` items. The last holds all larger demands too."""
    if mean is not None:
        if listed is not None:
            raise tui_dp.InputError("give either demand or mean_demand, not both.")
        check_range(0, 1_000_000, mean_demand=mean)
        return poisson(mean, most)
    listed = PUTERMANS_DEMAND if listed is None else listed
    total = math.fsum(listed)
    if not (abs(total - 1) <= ROUNDING and min(listed) >= 0):
        raise tui_dp.InputError(
            "demand must list the chances that 0, 1, 2 and so on items are wanted, such as "
            f"1/4,1/2,1/4. They must be from 0 to 1 and add up to 1; they add up to {total:.9g}."
        )
    padded = [*listed, *[0.0] * most]
    return [*padded[:most], math.fsum(padded[most:])]

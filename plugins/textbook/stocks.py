"""Stock that meets a random demand: Puterman's shop, and Jack's car rental."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

import tui_dp

from .limits import ROUNDING, check_range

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
        return _poisson(mean, most)
    listed = PUTERMANS_DEMAND if listed is None else listed
    total = math.fsum(listed)
    if not (abs(total - 1) <= ROUNDING and min(listed) >= 0):
        raise tui_dp.InputError(
            "demand must list the chances that 0, 1, 2 and so on items are wanted, such as "
            f"1/4,1/2,1/4. They must be from 0 to 1 and add up to 1; they add up to {total:.9g}."
        )
    padded = [*listed, *[0.0] * most]
    return [*padded[:most], math.fsum(padded[most:])]


def _site(
    cars: int, requests: float, returns: float
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """From the cars at dawn: the chances of each count at dusk, and the cars rented on average."""
    renting, returning = np.zeros((2, cars + 1, cars + 1))
    for count in range(cars + 1):
        renting[count, count::-1] = _poisson(requests, count)
        returning[count, count:] = _poisson(returns, cars - count)
    return renting @ returning, np.arange(cars + 1) - renting @ np.arange(cars + 1)


def car_rental(
    cars: int = 20,
    most_moved: int = 5,
    move_cost: float = 2.0,
    rent: float = 10.0,
    free_moves: int = 0,
    parking_cost: float = 0.0,
    free_parking: int = 10,
) -> tui_dp.Environment:
    """Jack moves cars between two sites overnight. Sutton & Barto, figure 4.2.

    cars: How many a site can hold, from 1 to 30.
    most_moved: How many can be moved in a night. A positive action moves them to site 2.
    move_cost: The cost of moving one.
    rent: What a rented car earns.
    free_moves: How many are moved from site 1 to site 2 for nothing. Exercise 4.7 has 1.
    parking_cost: Paid by each site that has too many cars after the move. Exercise 4.7 has 4.
    free_parking: How many cars a site can keep overnight without paying that.
    """
    if not (1 <= cars <= 30 and 0 <= most_moved <= 30):
        raise tui_dp.InputError("cars must be from 1 to 30, and most_moved from 0 to 30.")
    check_range(0, 30, free_moves=free_moves, free_parking=free_parking)
    (first, first_rented), (second, second_rented) = _site(cars, 3, 3), _site(cars, 4, 2)
    side, moves = cars + 1, np.arange(-most_moved, most_moved + 1)
    here, there = np.divmod(np.arange(side * side)[:, None], side)
    available = (moves <= here) & (-moves <= there)
    here, there = (here - moves).clip(0, cars), (there + moves).clip(0, cars)
    P = (first[here][..., None] * second[there][..., None, :]).reshape(side * side, len(moves), -1)
    paid_moves = np.abs(moves) - moves.clip(0, free_moves)
    crowded_sites = (here > free_parking).astype(int) + (there > free_parking)
    income = rent * (first_rented[here] + second_rented[there])
    R = income - move_cost * paid_moves - parking_cost * crowded_sites
    names = [divmod(state, side) for state in range(side * side)]
    mdp = tui_dp.MDP.from_arrays(P, R, available=available, order="SAS")
    mdp = mdp.named(names, moves.tolist())
    counts = [str(count) for count in range(side)]
    axes = tui_dp.Axis("cars at site 1", counts), tui_dp.Axis("cars at site 2", counts)
    meaning = "cars moved to site 2 (minus: to site 1)"
    layout = tui_dp.Grid.of(mdp, axes=axes, upward=True, action_meaning=meaning)
    return tui_dp.Environment(mdp, (cars // 2, cars // 2), 0.9, layout=layout, policy="0")


def _poisson(mean: float, most: int) -> list[float]:
    """The chances of the counts from 0 to `most`. The last of them holds the whole tail."""
    if mean == 0:
        return [1.0] + [0.0] * most
    # Logarithms, because the powers and factorials of large counts overflow.
    logs = (count * math.log(mean) - mean - math.lgamma(count + 1) for count in range(most))
    head = [math.exp(log) for log in logs]
    return [*head, max(0.0, 1 - math.fsum(head))]

"""Jack's car rental, from Sutton & Barto."""

import numpy as np
from numpy.typing import NDArray

import tui_dp

from .limits import check_range
from .poisson import poisson


def _site(
    cars: int, requests: float, returns: float
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """From the cars at dawn: the chances of each count at dusk, and the cars rented on average."""
    renting, returning = np.zeros((2, cars + 1, cars + 1))
    for count in range(cars + 1):
        renting[count, count::-1] = poisson(requests, count)
        returning[count, count:] = poisson(returns, cars - count)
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

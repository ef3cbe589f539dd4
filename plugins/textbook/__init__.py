"""The classic problems of dynamic programming courses."""

from collections.abc import Callable

import tui_dp

from . import chains, diagrams, grids, lakes, racetrack, stocks

ENVIRONMENTS: dict[str, Callable[..., tui_dp.Environment]] = {
    "frozen-lake": lakes.frozen_lake,
    "no-reverse-lake": lakes.no_reverse_lake,
    "corner-grid": grids.corner_grid,
    "small-gridworld": grids.small_gridworld,
    "teleport-gridworld": grids.teleport_gridworld,
    "four-by-three": grids.four_by_three,
    "gambler": chains.gambler,
    "car-rental": stocks.car_rental,
    "student": diagrams.student,
    "recycling-robot": diagrams.recycling_robot,
    "river-swim": chains.river_swim,
    "forest": chains.forest,
    "inventory": stocks.inventory,
    "racetrack": racetrack.racetrack,
}


@tui_dp.hookimpl
def register_environments(register: tui_dp.Register) -> None:
    for name, function in ENVIRONMENTS.items():
        register(name, function)

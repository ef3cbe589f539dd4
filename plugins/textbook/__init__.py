"""The classic problems of dynamic programming courses."""

from collections.abc import Callable

import tui_dp

from . import (
    car_rental,
    forest,
    gambler,
    grids,
    inventory,
    lakes,
    racetrack,
    recycling_robot,
    river_swim,
    student,
)

ENVIRONMENTS: dict[str, Callable[..., tui_dp.Environment]] = {
    "frozen-lake": lakes.frozen_lake,
    "no-reverse-lake": lakes.no_reverse_lake,
    "corner-grid": grids.corner_grid,
    "small-gridworld": grids.small_gridworld,
    "teleport-gridworld": grids.teleport_gridworld,
    "four-by-three": grids.four_by_three,
    "gambler": gambler.gambler,
    "car-rental": car_rental.car_rental,
    "student": student.student,
    "recycling-robot": recycling_robot.recycling_robot,
    "river-swim": river_swim.river_swim,
    "forest": forest.forest,
    "inventory": inventory.inventory,
    "racetrack": racetrack.racetrack,
}


@tui_dp.hookimpl
def register_environments(register: tui_dp.Register) -> None:
    for name, function in ENVIRONMENTS.items():
        register(name, function)

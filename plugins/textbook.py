"""The classic problems of Sutton & Barto and of Russell & Norvig."""

from __future__ import annotations

import math
from typing import Literal

import numpy as np
from numpy.typing import NDArray

import tui_dp

from .grids.world import DIRECTIONS, FLOOR, GOAL, MAZE_LEGEND, START, TRAP, WALL, World


def corner_grid(slip: float = 0.0, step_reward: float = -1.0) -> tui_dp.Environment:
    """Walk across an empty 4x4 grid. The smallest place to watch values spread.

    slip: The chance that a move goes to one side instead.
    step_reward: Paid for each move.
    """
    rows = ("S...", "....", "....", "...G")
    return World.drawn(
        rows, MAZE_LEGEND, gamma=0.9, slip=slip, step_reward=step_reward
    ).environment()


def small_gridworld() -> tui_dp.Environment:
    """Two exits and -1 a move, for evaluating the random policy. Sutton & Barto, figure 4.1."""
    return World.drawn(("G...", "....", "....", "S..G"), MAZE_LEGEND).environment()


def teleport_gridworld() -> tui_dp.Environment:
    """A task that never ends, with two teleports that pay. Sutton & Barto, figures 3.2 and 3.5."""
    jumps = {(0, 1): ((4, 1), 10.0), (0, 3): ((2, 3), 5.0)}
    cells = [(row, column) for row in range(5) for column in range(5)]

    def outcomes(cell: tuple[int, int], action: str) -> list[tuple[float, tuple[int, int], float]]:
        ahead = (cell[0] + DIRECTIONS[action][0], cell[1] + DIRECTIONS[action][1])
        return [(1, *jumps.get(cell, (ahead, 0.0) if ahead in cells else (cell, -1.0)))]

    mdp = tui_dp.MDP.explore(cells, list(DIRECTIONS)[:4], outcomes)
    marks = {(0, 1): "A", (4, 1): "A'", (0, 3): "B", (2, 3): "B'"}
    tiles = {cell: tui_dp.Tile(mark, mark) for cell, mark in marks.items()}
    return tui_dp.Environment(mdp, gamma=0.9, layout=tui_dp.Grid.of(mdp, tiles=tiles))


def four_by_three(
    edition: Literal[3, 4] = 4, step_reward: float = -0.04, slip: float = 0.2
) -> tui_dp.Environment:
    """The 4x3 world of Russell & Norvig, whose values differ between editions.

    edition: The 3rd pays for the cell that you are in; the 4th for the move that you make.
    step_reward: Paid outside the two exits.
    slip: The chance that a move goes to one side instead.
    """
    legend = (FLOOR, WALL, START, GOAL._replace(reward=1.0), TRAP._replace(reward=-1.0))
    rules = {
        "step_reward": step_reward,
        "slip": slip,
        "pay": "leaving" if edition == 3 else "entering",
    }
    return World.drawn(("...G", ".#.T", "S..."), legend, **rules).environment()


def gambler(win_probability: float = 0.4, goal: int = 100) -> tui_dp.Environment:
    """Stake part of your capital on coin flips until you reach the goal. Sutton & Barto, 4.3.

    win_probability: The chance of heads.
    goal: The capital at which you have won, from 2 to 5,000.
    """
    if not (0 <= win_probability <= 1 and 2 <= goal <= 5000):
        raise tui_dp.InputError("win_probability must be from 0 to 1, and goal from 2 to 5,000.")
    capitals, stakes = (
        np.arange(goal + 1, dtype=np.int64),
        np.arange(1, goal // 2 + 1, dtype=np.int64),
    )
    allowed = stakes <= np.minimum(capitals, goal - capitals)[:, None]
    capital, action = np.nonzero(allowed)
    after = np.column_stack([capital + stakes[action], capital - stakes[action]]).ravel()
    chances = np.tile([win_probability, 1 - win_probability], len(action))
    counts, pairs = allowed.sum(axis=1), np.full_like(action, 2)
    rewards = np.where(after == goal, 1.0, 0.0)
    outcomes = tui_dp.Outcomes(
        range(goal + 1), stakes.tolist(), counts, action, pairs, chances, after, rewards
    )
    mdp, plot = tui_dp.MDP.from_outcomes(outcomes), tui_dp.Plot("capital", "stake")
    return tui_dp.Environment(mdp, goal // 2, 1.0, success=capitals == goal, layout=plot)


def _site(
    cars: int, requests: float, returns: float
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """From the cars at dawn: the chances of each count at dusk, and the cars rented on average."""

    def poisson(mean: float, most: int) -> list[float]:
        head = [math.exp(-mean) * mean**count / math.factorial(count) for count in range(most)]
        return [*head, max(0.0, 1 - math.fsum(head))]  # The last entry holds the whole tail.

    renting, returning = np.zeros((2, cars + 1, cars + 1))
    for count in range(cars + 1):
        renting[count, count::-1] = poisson(requests, count)
        returning[count, count:] = poisson(returns, cars - count)
    return renting @ returning, np.arange(cars + 1) - renting @ np.arange(cars + 1)


def car_rental(
    cars: int = 20, most_moved: int = 5, move_cost: float = 2.0, rent: float = 10.0
) -> tui_dp.Environment:
    """Jack moves cars between two sites overnight. Sutton & Barto, figure 4.2.

    cars: How many a site can hold, from 1 to 30.
    most_moved: How many can be moved in a night. A positive action moves them to site 2.
    move_cost: The cost of moving one.
    rent: What a rented car earns.
    """
    if not (1 <= cars <= 30 and 0 <= most_moved <= 30):
        raise tui_dp.InputError("cars must be from 1 to 30, and most_moved from 0 to 30.")
    (first, first_rented), (second, second_rented) = _site(cars, 3, 3), _site(cars, 4, 2)
    side, moves = cars + 1, np.arange(-most_moved, most_moved + 1)
    here, there = np.divmod(np.arange(side * side)[:, None], side)
    available = (moves <= here) & (-moves <= there)
    here, there = (here - moves).clip(0, cars), (there + moves).clip(0, cars)
    P = (first[here][..., None] * second[there][..., None, :]).reshape(side * side, len(moves), -1)
    R = rent * (first_rented[here] + second_rented[there]) - move_cost * np.abs(moves)
    names = [divmod(state, side) for state in range(side * side)]
    mdp = tui_dp.MDP.from_arrays(P, R, available=available).named(names, moves.tolist())
    counts = [str(count) for count in range(side)]
    axes = tui_dp.Axis("cars at site 1", counts), tui_dp.Axis("cars at site 2", counts)
    layout = tui_dp.Grid.of(mdp, axes=axes, upward=True)
    return tui_dp.Environment(mdp, (cars // 2, cars // 2), 0.9, layout=layout, policy="0")


@tui_dp.hookimpl
def register_environments(register: tui_dp.Register) -> None:
    for model in (
        corner_grid,
        small_gridworld,
        teleport_gridworld,
        four_by_three,
        gambler,
        car_rental,
    ):
        register(model.__name__.replace("_", "-"), model)

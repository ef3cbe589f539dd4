"""Slippery lakes of any shape, without Gymnasium."""

from functools import partial

import tui_dp

from ..maps.editor import editable
from ..worlds.lakes import lake_world, random_rows, rows_of
from ..worlds.world import Pay, SlipRule

CLASSIC = ("SFFF", "FHFH", "FFFH", "HFFG")


def _lake(
    gamma: float,
    desc: str | list[str] | None = None,
    size: int | None = None,
    seed: int = 0,
    holes: float = 0.2,
    is_slippery: bool = True,
    success_rate: float = 1 / 3,
    slip_rule: SlipRule = "sideways",
    goal_reward: float = 1.0,
    hole_reward: float = 0.0,
    step_reward: float = 0.0,
    pay: Pay = "entering",
    step_limit: int | None = None,
) -> tui_dp.Environment:
    """Cross a slippery lake of any shape, with your own odds and rewards.

    desc: The map, such as SFFF,FHFH,FFFH,HFFG.
    size: The side of a random lake that can be crossed, in place of a map.
    seed: Picks the random lake.
    holes: The share of a random lake that is holes.
    is_slippery: If false, every move goes as meant.
    success_rate: The chance that a move goes as meant.
    slip_rule: Slip sideways as in Gymnasium, or to any neighbour on the map but backward.
    goal_reward: Paid for the goal.
    hole_reward: Paid for a hole.
    step_reward: Paid for any other move.
    pay: Whether a cell pays on entering it, or on leaving it.
    step_limit: Where rollouts are cut off.
    """
    if desc is not None and size is not None:
        raise tui_dp.InputError("give either desc or size, not both.")
    if size is None:
        rows = rows_of(CLASSIC if desc is None else desc)
    else:
        rows = random_rows(size, size, seed, holes)
    rewards = goal_reward, hole_reward, step_reward
    rules = {"slip_rule": slip_rule, "pay": pay, "gamma": gamma, "step_limit": step_limit}
    return editable(lake_world(rows, success_rate if is_slippery else 1, rewards, **rules))


frozen_lake = partial(_lake, 0.99)
no_reverse_lake = partial(
    _lake, 0.95, slip_rule="no-reverse", goal_reward=1000.0, hole_reward=-100.0, pay="leaving"
)
no_reverse_lake.__doc__ = "A lake where you slip any way but back, and cells pay on leaving."

"""The recycling robot of Sutton & Barto."""

import tui_dp

from .limits import check_range


def recycling_robot(
    alpha: float = 0.8,
    beta: float = 0.6,
    search_reward: float = 2.0,
    wait_reward: float = 1.0,
    rescue_reward: float = -3.0,
) -> tui_dp.Environment:
    """Search for cans, wait, or recharge, on a battery that runs down. Sutton & Barto, 3.3.

    alpha: The chance that a high battery stays high during a search.
    beta: The chance that a low battery lasts through a search.
    search_reward: Paid for a search that the battery lasts through.
    wait_reward: Paid for waiting.
    rescue_reward: Paid when the battery goes flat, and the robot is carried back to be recharged.
    """
    check_range(0, 1, alpha=alpha, beta=beta)
    table = {
        "high": {
            "search": [(alpha, "high", search_reward), (1 - alpha, "low", search_reward)],
            "wait": [(1.0, "high", wait_reward)],
        },
        "low": {
            "search": [(beta, "low", search_reward), (1 - beta, "high", rescue_reward)],
            "wait": [(1.0, "low", wait_reward)],
            "recharge": [(1.0, "high", 0.0)],
        },
    }
    return tui_dp.Environment(tui_dp.MDP.from_table(table), gamma=0.9)

"""The forest that is the first example of the MDP toolboxes for MATLAB, R and Python."""

import numpy as np

import tui_dp

from .limits import check_range

MOST_AGES = 1_000_000
WAIT, CUT = 0, 1


def forest(
    size: int = 3,
    fire: float = 0.1,
    wait_reward: float = 4.0,
    cut_reward: float = 2.0,
    young_cut_reward: float = 1.0,
) -> tui_dp.Environment:
    """Each year, cut the forest for its wood, or let it grow and risk a fire. From pymdptoolbox.

    size: How many ages there are, from 2 to 1,000,000. The toolbox calls this S.
    fire: The chance of a fire in a year of waiting, which is the toolbox's p.
    wait_reward: Paid for waiting at the oldest age, which is the toolbox's r1.
    cut_reward: Paid for cutting at the oldest age, which is the toolbox's r2.
    young_cut_reward: Paid for cutting at any other age but 0.
    """
    check_range(2, MOST_AGES, size=size)
    check_range(0, 1, fire=fire)
    # Each age has three outcomes: waiting ends in a fire or in growth, and then comes cutting.
    next_age = np.zeros((size, 3), np.int64)
    next_age[:, 1] = np.minimum(np.arange(size) + 1, size - 1)
    rewards = np.zeros((size, 3))
    rewards[1:, 2] = young_cut_reward
    rewards[-1] = wait_reward, wait_reward, cut_reward
    outcomes = tui_dp.Outcomes(
        range(size),
        ("wait", "cut"),
        np.full(size, 2),
        np.tile([WAIT, CUT], size),
        np.tile([2, 1], size),
        np.tile([fire, 1 - fire, 1.0], size),
        next_age.ravel(),
        rewards.ravel(),
    )
    mdp = tui_dp.MDP.from_outcomes(outcomes)
    return tui_dp.Environment(mdp, gamma=0.9, layout=tui_dp.Plot("age", "action"))

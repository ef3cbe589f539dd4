"""Problems whose states lie along a line: the gambler, the forest and RiverSwim."""

import numpy as np

import tui_dp

from .limits import ROUNDING, check_range

WAIT, CUT = 0, 1


def gambler(win_probability: float = 0.4, goal: int = 100) -> tui_dp.Environment:
    """Stake part of your capital on coin flips until you reach the goal. Sutton & Barto, 4.3.

    win_probability: The chance of heads.
    goal: The capital at which you have won, from 2 to 5,000.
    """
    if not (0 <= win_probability <= 1 and 2 <= goal <= 5000):
        raise tui_dp.InputError("win_probability must be from 0 to 1, and goal from 2 to 5,000.")
    capitals = np.arange(goal + 1, dtype=np.int64)
    stakes = np.arange(1, goal // 2 + 1, dtype=np.int64)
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
    check_range(2, 1_000_000, size=size)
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


def river_swim(
    size: int = 6,
    forward: float = 0.35,
    back: float = 0.05,
    first_forward: float = 0.6,
    last_back: float = 0.4,
    small_reward: float = 0.005,
    large_reward: float = 1.0,
) -> tui_dp.Environment:
    """Drift left to a small sure reward, or swim right, against the current, to a large one.

    size: How many states lie in the row, from 2 to 100,000.
    forward: The chance that swimming right gains a state, in the middle of the river.
    back: The chance that it loses one there. Otherwise the swimmer stays.
    first_forward: The chance that swimming right leaves the first state.
    last_back: The chance that swimming right in the last state loses it.
    small_reward: Paid for going left in the first state.
    large_reward: Paid for staying in the last state by swimming right.
    """
    # Strehl and Littman's test of exploration. The defaults are those of Osband et al.
    check_range(2, 100_000, size=size)
    check_range(0, 1, forward=forward, back=back, first_forward=first_forward, last_back=last_back)
    if forward + back > 1 + ROUNDING:
        raise tui_dp.InputError(
            f"forward and back must add up to 1 at most, not {forward + back:g}."
        )
    stay, last = max(0.0, 1 - forward - back), size - 1

    def outcomes(state: int, action: str) -> list[tuple[float, int, float]]:
        if action == "left":
            return [(1.0, 0, small_reward)] if state == 0 else [(1.0, state - 1, 0.0)]
        if state == 0:
            return [(first_forward, 1, 0.0), (1 - first_forward, 0, 0.0)]
        if state == last:
            return [(1 - last_back, last, large_reward), (last_back, last - 1, 0.0)]
        return [(forward, state + 1, 0.0), (stay, state, 0.0), (back, state - 1, 0.0)]

    mdp = tui_dp.MDP.explore(range(size), ["left", "right"], outcomes)
    return tui_dp.Environment(mdp, gamma=0.95, layout=tui_dp.Plot("place", "stroke"))

"""RiverSwim, the test of exploration by Strehl and Littman, with the numbers of Osband et al."""

import tui_dp

from .limits import ROUNDING, check_range

MOST_STATES = 100_000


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
    check_range(2, MOST_STATES, size=size)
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

"""An answer that only stopped early is told how to be judged as it was meant."""

import tui_dp


def test_an_early_stop_is_pointed_to_theta_and_then_passes():
    rough = tui_dp.solve("FrozenLake-v1", theta=1e-4, update="in-place").values
    assert "--theta" in str(tui_dp.check("FrozenLake-v1", rough))
    assert tui_dp.check("FrozenLake-v1", rough, theta=1e-4).right
    wrong_gamma = tui_dp.solve("FrozenLake-v1", gamma=0.9).values
    assert "--theta" not in str(tui_dp.check("FrozenLake-v1", wrong_gamma))


def test_a_slip_in_sweeps_by_hand_is_shown_its_sum():
    # Sutton and Barto, figure 4.1, at k = 2. Beside a corner, one move in four ends the episode.
    values = [0, -1.57, -2, -2, -1.75, -2, -2, -2, -2, -2, -2, -1.75, -2, -2, -1.75, 0]
    said = str(tui_dp.check("small-gridworld", policy="uniform", sweeps=2, values=values))
    assert "0.75 * (-1 + 1 * -1)" in said and "0.25 * (-1 + 0 at the end)" in said

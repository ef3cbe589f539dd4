"""An answer that only stopped early is told how to be judged as it was meant."""

import tui_dp


def test_an_early_stop_is_pointed_to_theta_and_then_passes():
    rough = tui_dp.solve("FrozenLake-v1", theta=1e-4, update="in-place").values
    assert "--theta" in str(tui_dp.check("FrozenLake-v1", rough))
    assert tui_dp.check("FrozenLake-v1", rough, theta=1e-4).right
    wrong_gamma = tui_dp.solve("FrozenLake-v1", gamma=0.9).values
    assert "--theta" not in str(tui_dp.check("FrozenLake-v1", wrong_gamma))

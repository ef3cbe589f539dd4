"""Every simulator goes from observations to states and back."""

import numpy as np
import pytest

import tui_dp


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("Taxi-v4", {}),
        ("Blackjack-v1", {}),
        ("MountainCar-v0", {"bins": 9}),
        ("Pendulum-v1", {"bins": 9}),
    ],
)
def test_a_states_observation_leads_back_to_it(name, settings):
    simulator = tui_dp.load(name, **settings).simulator
    for state in (3, 40, 77):
        states, weights = simulator.states_of(simulator.observation_of(state))
        assert (states[weights.argmax()], weights.max()) == (state, pytest.approx(1, abs=1e-3))
    with pytest.raises(tui_dp.InputError, match="observation"):
        simulator.states_of(np.arange(7))

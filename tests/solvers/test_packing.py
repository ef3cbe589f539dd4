"""The environment that reaches a function in a file."""

from pathlib import Path

import gymnasium
import pytest
from gymnasium.utils import EzPickle

import tui_dp

STEPPING = """
def values(env):
    env.reset()
    return [env.step(0)[1], 0]
"""


@pytest.mark.parametrize("wrap", [lambda env: env, gymnasium.wrappers.OrderEnforcing])
def test_an_ezpickle_environment_keeps_its_changes(wrap):
    class Prize(gymnasium.Env, EzPickle):
        def __init__(self):
            EzPickle.__init__(self)
            self.observation_space = gymnasium.spaces.Discrete(2)
            self.action_space = gymnasium.spaces.Discrete(1)
            self.itself = self
            self.offer(1)

        def offer(self, prize):
            self.prize = prize
            self.P = {0: {0: [(1.0, 1, prize, True)]}, 1: {0: [(1.0, 1, 0, True)]}}

        def reset(self, *, seed=None, options=None):
            return 0, {}

        def step(self, action):
            return 1, self.prize, True, False, {}

    env = Prize()
    env.offer(7)
    # The model, which stands in for an environment that cannot be sent, has no `itself`.
    Path("mine.py").write_text(STEPPING.replace("env.step", "env.unwrapped.itself.step"))
    assert tui_dp.solve(wrap(env), 0.9, "mine.py").values.tolist() == [7, 0]

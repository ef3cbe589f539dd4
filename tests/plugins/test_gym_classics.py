"""Environments with a method `model`, through a stand-in with the interface of gym-classics."""

import sys
from types import ModuleType

import gymnasium
import numpy as np
import pytest

import tui_dp


class Ledge(gymnasium.Env):
    """Two cells, one above the other. Half of all moves fail, and climbing off the top pays 1."""

    dims, _starts = (1, 2), ((0, 0),)
    observation_space = action_space = gymnasium.spaces.Discrete(2)

    def states(self):
        return range(2)

    actions = states

    def encode(self, cell):
        return cell[1]

    def decode(self, state):
        return 0, state

    def _move(self, cell, action):
        return 0, cell[1] + (1, -1)[action]

    def _generate_transitions(self, cell, action):
        height = self._move(cell, action)[1]
        yield cell, 0.0, False, 0.5
        yield (cell, 1.0, True, 0.5) if height == 2 else ((0, max(height, 0)), 0.0, False, 0.5)

    def model(self, state, action):
        """As in the package, the last outcome for a next state decides its reward and its end."""
        merged = {}
        for cell, reward, done, chance in self._generate_transitions((0, state), action):
            before = merged.get(cell, [0])[-1]
            merged[cell] = cell[1], reward, float(done), before + chance
        return [np.array(column) for column in zip(*merged.values(), strict=True)]

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.cell = 0, 0
        return 0, {}

    def step(self, action):
        both = list(self._generate_transitions(self.cell, action))
        self.cell, reward, done, _ = both[self.np_random.integers(2)]
        return self.cell[1], reward, done, False, {}


def test_an_ending_that_model_merges_with_a_failed_move_is_told_apart():
    # top = 1/2 + 0.9 top / 2, and bottom = 0.9 (top + bottom) / 2
    assert tui_dp.solve(Ledge(), 0.9).values == pytest.approx([90 / 121, 10 / 11])


def test_the_board_has_y_upward_and_named_moves():
    env = tui_dp.load(Ledge())
    assert env.grid.cells.tolist() == [[[1], [0]]]
    assert list(env.mdp.actions) == ["up", "down"]


def test_a_reward_wrapper_counts():
    doubled = gymnasium.wrappers.TransformReward(Ledge(), lambda reward: 2 * reward)
    assert tui_dp.solve(doubled, 1).start_value == pytest.approx(2)


def test_a_model_that_step_contradicts_is_refused():
    class Generous(Ledge):
        def step(self, action):
            state, reward, *rest = super().step(action)
            return state, reward + 1, *rest

    with pytest.raises(tui_dp.ModelError, match="which the table does not list"):
        tui_dp.load(Generous())


def test_a_model_of_another_shape_is_refused():
    class Other(Ledge):
        def model(self, state, action):
            return state, 0.0

    with pytest.raises(tui_dp.InputError, match=r"model\(0, 0\) must give the next states"):
        tui_dp.load(Other())


def test_naming_the_package_registers_its_environments(monkeypatch):
    def register(backend):
        spec = gymnasium.envs.registration.EnvSpec("Ledge-v0", Ledge)
        monkeypatch.setitem(sys.modules[backend].registry, spec.id, spec)

    package = ModuleType("gym_classics")
    package.register = register
    monkeypatch.setitem(sys.modules, "gym_classics", package)
    assert tui_dp.load("gym_classics:Ledge-v0").mdp.n_states == 2

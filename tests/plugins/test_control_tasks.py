"""Continuous environments on a grid. Expected values come from the real environments."""

import json
import math
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

import tui_dp
from tui_dp import InputError


class Slider(gymnasium.Env):
    """Moves 0.3 left or right, and is done beyond 1."""

    action_space = spaces.Discrete(2)
    observation_space = spaces.Box(-1, 1, (1,))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.state, self.clock = np.array([self.np_random.uniform(-0.5, 0)]), 0
        self.luck = self.np_random.random()
        return self.state.astype(np.float32), {}

    def push(self, action):
        return 0.3 if action else -0.3

    def reward(self):
        return -1.0

    def step(self, action):
        self.clock += 1
        self.state = np.clip(self.state + self.push(action), -1, 1)
        return self.state.astype(np.float32), self.reward(), self.state[0] >= 1, False, {}


def slider(**methods):
    return type("Odd", (Slider,), methods)()


def mean_return(name, episodes, seed, **settings):
    played = tui_dp.solve(tui_dp.load(name, **settings)).rollout(episodes, seed)
    return np.mean([episode.total for episode in played])


def chances(env, state, action):
    mdp = env.mdp
    outcomes = mdp.outcomes(mdp.choices(mdp.index(state))[action])
    found = dict.fromkeys((mdp.states[outcome.state] for outcome in outcomes), 0)
    for outcome in outcomes:
        found[mdp.states[outcome.state]] += outcome.probability
    return found


@pytest.mark.parametrize(
    ("name", "episodes", "least"),
    [("MountainCar-v0", 10, -105), ("CartPole-v1", 3, 495), ("Pendulum-v1", 30, -175)],
)
def test_the_default_grids_solve_the_real_tasks(name, episodes, least):
    assert mean_return(name, episodes, seed=5000) >= least


@pytest.mark.parametrize(
    ("name", "settings", "episodes", "published"),
    [
        ("MountainCar-v0", {"bins": 100}, 30, -98.1),
        ("CartPole-v1", {"bins": "9,9,15,15", "ranges": "2.5,3,0.22,3"}, 5, 500),
        ("Pendulum-v1", {"bins": [61, 61], "actions": 5}, 30, -130.8),
    ],
)
def test_given_grids_match_an_independent_prototype(name, settings, episodes, published):
    assert mean_return(name, episodes, seed=0, **settings) == pytest.approx(published, rel=0.01)


def test_the_chances_are_the_weights_of_the_interpolation():
    env = tui_dp.load(Slider(), bins=5)
    assert chances(env, 0.0, 1) == pytest.approx({0.0: 0.4, 0.5: 0.6})
    assert chances(env, -0.5, 0) == pytest.approx({-1.0: 0.6, -0.5: 0.4})


def test_an_angle_wraps():
    env = tui_dp.load("Pendulum-v1", bins="4,3")
    real = gymnasium.make("Pendulum-v1").unwrapped
    real.state = np.array([-math.pi, -8])
    real.step(np.zeros(1))
    share = (-math.pi - real.state[0]) / (math.pi / 2)
    expected = {(-3.1, -8): 1 - share, (1.6, -8): share}
    assert chances(env, (-3.1, -8), 2) == pytest.approx(expected)


def test_a_rollout_takes_the_best_interpolated_q_value_in_the_real_environment():
    from scipy.interpolate import RegularGridInterpolator

    solution = tui_dp.solve(tui_dp.load("MountainCar-v0", bins="19,15"))
    marks = np.linspace(-1.2, 0.6, 19), np.linspace(-0.07, 0.07, 15)
    q_at = RegularGridInterpolator(marks, solution.q_values.reshape(19, 15, 3))
    (episode,) = solution.rollout(seed=3)
    real = gymnasium.make("MountainCar-v0")
    real.reset(seed=3)
    for action, state in zip(episode.actions, episode.states, strict=False):
        position, speed = real.unwrapped.state
        q_values = q_at([position, speed])[0]
        assert q_values[action] == pytest.approx(q_values.max(), abs=1e-9)
        assert abs(solution.env.mdp.states[state].position - position) <= 0.05
        _, _, ended, _, _ = real.step(action)
    assert ended
    assert episode.outcome == "success"


def test_the_axes_are_position_and_speed():
    env = tui_dp.load(gymnasium.make("MountainCar-v0"), bins="4,3")
    up, across = env.grid.axes
    assert across == ("position", ["-1.2", "-0.6", "0", "0.6"])
    assert up == ("speed", ["-0.07", "0", "0.07"])
    assert env.mdp.states[env.grid.cells[0, 2, 1]] == (-0.6, 0.07)
    assert pickle.loads(pickle.dumps(env.mdp.states)) == env.mdp.states
    assert (env.step_limit, env.approximation) == (200, "a grid of 4x3 points")


def test_every_fall_of_the_pole_pays_as_the_first_does():
    env = tui_dp.load("CartPole-v1", bins=3)
    assert set(env.mdp.table.reward) == {1}
    assert not env.leaving


def test_wrappers_count_and_the_users_object_is_left_alone():
    doubled = gymnasium.wrappers.TransformReward(Slider(), lambda reward: 2 * reward)
    solution = tui_dp.solve(doubled)
    assert set(solution.env.mdp.table.reward) == {-2}
    (episode,) = solution.rollout(start=0.0)
    assert (episode.total, episode.outcome) == (-8, "ended")
    assert not hasattr(doubled.unwrapped, "state")


def test_random_steps_are_refused_until_they_may_be_sampled():
    gusty = slider(push=lambda self, action: 0.5 * (self.np_random.random() < 0.25))
    with pytest.raises(InputError, match=r"random.*samples=10"):
        tui_dp.load(gusty, bins=5)
    env = tui_dp.load(gusty, bins=5, samples=500)
    assert chances(env, 0.0, 1) == pytest.approx({0.0: 0.75, 0.5: 0.25}, abs=0.07)


@pytest.mark.parametrize(
    "methods",
    [
        {"push": lambda self, action: (action - 0.5) / self.clock},
        {"reward": lambda self: float(self.state[0] > self.luck)},
        {"push": lambda self, action: np.random.default_rng().random()},
    ],
)
def test_what_the_state_does_not_decide_is_refused(methods):
    with pytest.raises(InputError, match="does not decide a step"):
        tui_dp.load(slider(**methods), samples=2)


@pytest.mark.parametrize(
    ("name", "settings", "words"),
    [
        ("MountainCar-v0", {"bins": 10**6}, "the limit is 2,000,000"),
        ("MountainCar-v0", {"bins": 1}, "2 or more"),
        ("MountainCar-v0", {"bins": "3,4,5"}, r"each part of the state \(position, speed\)"),
        ("MountainCar-v0", {"ranges": "1:0,1"}, "lower end first"),
        ("MountainCar-v0", {"ranges": "0:1,1"}, "starts with position at -0"),
        ("MountainCar-v0", {"wrap": "position"}, "position does not wrap"),
        ("MountainCar-v0", {"actions": "0,7"}, "They are 0, 1, 2"),
        ("MountainCar-v0", {"state": "nothing"}, "`nothing` is not an attribute"),
        ("Pendulum-v1", {"actions": "-3,3"}, "not in the action space"),
        ("Pendulum-v1", {"actions": 5000}, "the limit is 1,000"),
    ],
)
def test_a_setting_that_does_not_fit_is_explained(name, settings, words):
    with pytest.raises(InputError, match=words):
        tui_dp.load(name, **settings)


def test_a_goal_that_shows_only_in_the_observation_is_refused():
    class Shown(gymnasium.ObservationWrapper):
        def observation(self, observation):
            return {"place": observation, "goal": self.unwrapped.luck}

    with pytest.raises(InputError, match="two different observations"):
        tui_dp.load(Shown(Slider()), ranges=1)


def test_a_step_limit_is_found_that_random_actions_never_reach():
    def step(self, action):
        return *Slider.step(self, action)[:3], self.clock >= 900, {}

    assert tui_dp.load(slider(step=step)).step_limit == 900


def test_unknown_ranges_are_asked_for():
    with pytest.raises(InputError, match="--set ranges=LOW:HIGH"):
        tui_dp.load(slider(observation_space=spaces.Box(-np.inf, np.inf, (1,))))


def test_the_command_gives_no_exact_odds_for_an_approximation(cli):
    words = ("rollout", "CartPole-v1", "--set", "bins=3", "--policy", "uniform", "--episodes", "5")
    said = cli(*words).out
    assert "measured in the real environment" in said
    assert "exactly" not in said
    record = json.loads(cli(*words, "--json").out)
    assert record["expected_return"] is record["success_rate"] is None
    assert {episode["outcome"] for episode in record["episodes"]} == {"ended"}

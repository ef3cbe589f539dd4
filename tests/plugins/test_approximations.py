"""A model that is not all of its Gymnasium environment says so, and claims no exact odds."""

import math

import gymnasium
import pytest

import tui_dp


class Hall(gymnasium.Env):
    """Walk right to a prize at the end."""

    action_space, observation_space = gymnasium.spaces.Discrete(2), gymnasium.spaces.Discrete(200)
    length, episodes = 4, 0

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place, self.time, self.prize, self.episodes = 0, 0, 1.0, self.episodes + 1
        self.draw()
        return self.place, {}

    def draw(self):
        pass

    def step(self, action):
        self.place, self.time = self.place + action, self.time + 1
        ended = self.place == self.length
        return self.place, self.paid() if ended else 0.0, ended, False, {}

    def paid(self):
        return self.prize


class Shrinking(Hall):
    def paid(self):
        return 1 / self.time


class HiddenLength(Hall):
    def draw(self):
        self.length = int(self.np_random.integers(3, 6))


class FarHiddenPrize(Hall):
    length = 150  # No random walk gets there.

    def draw(self):
        self.prize = float(self.np_random.integers(1, 9))


class RandomStart(Hall):
    def draw(self):
        self.place = int(self.np_random.normal() > 0)


class RedrawnTable(Hall):
    """Only its chances change, so no step is ever one that the table rules out."""

    observation_space = gymnasium.spaces.Discrete(2)

    def __init__(self):
        self.reset(seed=0)

    def draw(self):
        self.chance = self.np_random.uniform(0.1, 0.9)
        bet = [(self.chance, 1, 1.0, True), (1 - self.chance, 1, 0.0, True)]
        self.P = {0: {0: bet, 1: bet}, 1: {a: [(1.0, 1, 0.0, True)] for a in range(2)}}

    def step(self, action):
        return 1, float(self.np_random.random() < self.chance), True, False, {}


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        (Shrinking, "earliest arrival"),
        (HiddenLength, "one seed"),
        (FarHiddenPrize, "one seed"),
        (RandomStart, "sample of resets"),
        (RedrawnTable, "reset() hides"),
    ],
)
def test_a_model_that_leaves_something_out_is_an_approximation(kind, words):
    solution = tui_dp.solve(kind())
    assert words in repr(solution) and words in repr(solution.env)
    assert math.isnan(solution.success_probability) and not solution.env.is_continuous


def test_an_explored_environment_that_hides_nothing_is_exact():
    solution = tui_dp.solve(gymnasium.wrappers.RecordEpisodeStatistics(Hall()))
    assert (solution.approximation, solution.success_probability) == ("", 1)


def test_every_command_tells_of_an_approximation_and_speaks_of_no_grid(cli, monkeypatch):
    spec = gymnasium.envs.registration.EnvSpec("Shrinking-v0", Shrinking)
    monkeypatch.setitem(gymnasium.registry, spec.id, spec)
    for name, *options in (["solve"], ["rollout"], ["vary", "gamma=0.5,0.9"]):
        out = cli(name, spec.id, *options).out
        assert "earliest arrival" in out
        assert not any(word in out for word in ("exactly", "grid", "near"))
        assert "earliest arrival" in cli(name, spec.id, *options, "--json").json["approximation"]
    assert cli("rollout", spec.id, "--json").json["expected_return"] is None


def test_a_variation_is_an_approximation_if_any_of_its_rows_is():
    def hall(shrinks: bool = False):
        return tui_dp.load(Shrinking() if shrinks else Hall())

    assert "with shrinks=true, the last reward" in repr(tui_dp.vary(hall, "shrinks", [False, True]))


def test_minigrid_is_an_approximation_in_both_ways():
    words = tui_dp.load("minigrid:MiniGrid-Empty-5x5-v0").approximation
    assert "one seed" in words and "earliest arrival" in words

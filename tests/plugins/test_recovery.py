"""The exact model of a random environment comes from its step() and reset()."""

import bisect
import math
import random
import threading
from random import choices

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.envs.toy_text.utils import categorical_sample
from scipy import stats

import tui_dp

MODULE_RNG = np.random.default_rng(5)
N = 4


class Drawing(gymnasium.Env):
    """`draw(env, chances)` gives each state, the first too. Arriving pays the state's number."""

    observation_space, action_space = spaces.Discrete(N), spaces.Discrete(2)

    def __init__(self, draw, seed=0):
        rng = np.random.default_rng(seed)
        self.draw, self.own, self.legacy = draw, random.Random(1), np.random.RandomState(2)
        self.kept = {"uniform": rng.random}
        weights = rng.random((N + 1, 2, N)) ** 8  # This makes some outcomes rare.
        self.chances = weights / weights.sum(axis=2, keepdims=True)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.at = int(self.draw(self, self.chances[N, 0]))
        return self.at, {}

    def step(self, action):
        self.at = int(self.draw(self, self.chances[self.at, action]))
        return self.at, float(self.at), False, self.at < 0, {}


def by_subtraction(_, p):
    left = random.uniform(0, 100)
    return next((at for at in range(N) if (left := left - 100 * p[at]) <= 0), N - 1)


def by_coins(env, p):
    return next((at for at in range(N - 1) if env.legacy.binomial(1, p[at] / p[at:].sum())), N - 1)


def shuffled(shuffle):
    shuffle(cards := list(range(N)))
    return cards[1]


def redrawn(env, _):
    while (drawn := env.np_random.integers(N + 1)) == N:
        pass
    return drawn


def as_given(p):
    return p


def even(_):
    return np.full(N, 1 / N)


def capped(law):
    return [*law.pmf(range(N - 1)), law.sf(N - 2)]


DRAWS = {
    "choice": (lambda env, p: env.np_random.choice(N, p=p), as_given),
    "global choice": (lambda _, p: np.random.choice([0, 1, 2, 3], 1, p=p)[0], as_given),
    "imported choices": (lambda _, p: choices(range(N), weights=p)[0], as_given),
    "categorical_sample": (lambda env, p: categorical_sample(p, env.np_random), as_given),
    "searchsorted": (lambda _, p: np.searchsorted(p.cumsum()[:-1], np.random.rand()), as_given),
    "bisect": (lambda env, p: bisect.bisect(p.cumsum()[:-1], env.own.random()), as_given),
    "from above": (lambda _, p: sum(1 - MODULE_RNG.random() > p.cumsum()[:-1]), as_given),
    "kept method": (lambda env, p: sum(p.cumsum()[:-1] < env.kept["uniform"]()), as_given),
    "new generator": (lambda _, p: np.random.default_rng().multinomial(1, p).argmax(), as_given),
    "subtraction": (by_subtraction, as_given),
    "coins": (by_coins, as_given),
    "int(u * n)": (lambda *_: int(random.random() * N), even),
    "randint": (lambda *_: random.randint(1, N) - 1, even),
    "space": (lambda env, _: 2 * env.action_space.sample() + np.random.randint(2), even),
    "array": (lambda env, _: (env.np_random.random(2) < 0.5) @ [1, 2], even),
    "shuffle": (lambda *_: shuffled(random.shuffle), even),
    "numpy shuffle": (lambda env, _: shuffled(env.np_random.shuffle), even),
    "sample": (lambda *_: random.sample(range(N), 2)[1], even),
    "redrawn": (redrawn, even),
    "binomial": (
        lambda env, p: env.np_random.binomial(N - 1, p[0]),
        lambda p: capped(stats.binom(N - 1, p[0])),
    ),
    "poisson": (
        lambda _, p: min(np.random.poisson(3 * p[0]), N - 1),
        lambda p: capped(stats.poisson(3 * p[0])),
    ),
    "geometric": (
        lambda env, p: min(env.np_random.geometric(0.5 + p[0] / 3), N) - 1,
        lambda p: capped(stats.geom(0.5 + p[0] / 3, loc=-1)),
    ),
}


def limited(env):
    return gymnasium.wrappers.TimeLimit(env, 20)


@pytest.mark.parametrize(("seed", "kind"), list(enumerate(DRAWS)))
def test_a_table_that_is_hidden_behind_step_is_recovered(seed, kind):
    draw, law = DRAWS[kind]
    env = tui_dp.load(limited(theirs := Drawing(draw, seed)))
    assert env.approximation == ""
    assert env.start_chances == pytest.approx(law(theirs.chances[N, 0]), abs=1e-12)
    for state, rows in env.mdp.to_table().items():
        for action, row in rows.items():
            found = np.bincount([o[1] for o in row], [o[0] for o in row], N)
            assert found == pytest.approx(law(theirs.chances[state, action]), abs=1e-12)
            assert all(reward == to for _, to, reward, _ in row)


@pytest.mark.parametrize(
    "draw",
    [
        lambda env, _: env.np_random.normal() > 0,
        lambda env, _: math.sqrt(env.np_random.random()) > 0.5**0.5,
        lambda *_: random.random() < random.random(),
        lambda *_: stats.bernoulli.rvs(0.5),
    ],
)
def test_draws_that_cannot_be_listed_are_sampled_and_labelled(draw):
    solution = tui_dp.solve(tui_dp.load(limited(Drawing(draw)), samples=300), 0.5)
    assert "300 samples" in solution.approximation
    assert solution.start_value == pytest.approx(1, abs=0.2)


def test_the_global_generators_are_left_as_they_were():
    def states():
        return random.getstate(), np.random.get_state()[1].tolist(), random.random, np.random.rand

    before = states()
    tui_dp.load(limited(Drawing(lambda *_: random.randint(0, 1) + (np.random.rand() < 0.5))))
    assert states() == before


def test_another_thread_keeps_its_own_draws():
    drawn = []

    def draw(*_):
        if len(drawn) < 50:
            other = threading.Thread(target=lambda: drawn.append(random.random()))
            other.start()
            other.join()
        return random.randrange(N)

    random.seed(3)
    assert tui_dp.load(limited(Drawing(draw))).approximation == ""
    alone = random.Random(3)
    assert drawn == [alone.random() for _ in range(50)]


class Hall(gymnasium.Env):
    """Walk right, further than a random walk gets, to a prize."""

    observation_space, action_space = spaces.Discrete(151), spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        self.given, self.rng = seed, np.random.default_rng(seed)
        self.at, self.log = 0, {"time": 0, "lever": False}
        return 0, {}

    def step(self, action):
        self.log["time"] += 1
        self.log["lever"] |= (self.at, action) == (70, 0)
        self.at += action
        return self.at, self.prize() if self.at == 150 else 0, self.at == 150, False, {}

    def prize(self):
        return 1


def test_storing_the_seed_hides_nothing():
    assert tui_dp.load(Hall()).approximation == ""


@pytest.mark.parametrize("prize", [lambda time: 1 / time, lambda time: time < 2000])
def test_a_far_reward_that_shrinks_with_time_is_found(prize):
    kind = type("Late", (Hall,), {"prize": lambda env: prize(env.log["time"])})
    assert "earliest arrival" in tui_dp.load(kind()).approximation


def test_a_hidden_flag_that_pays_far_away_is_refused():
    kind = type("Lever", (Hall,), {"prize": lambda env: 1 + env.log["lever"]})
    with pytest.raises(tui_dp.InputError, match="hides a part of its state"):
        tui_dp.load(kind())


def test_blackjacks_hidden_card_is_never_frozen_into_an_exact_model():
    game = gymnasium.wrappers.TransformReward(gymnasium.make("Blackjack-v1"), lambda r: 2 * r)
    assert "one seed" in tui_dp.load(game).approximation


def test_minigrid_is_played_by_reading_the_live_room():
    game = gymnasium.make("minigrid:MiniGrid-DoorKey-5x5-v0")
    solution = tui_dp.solve(game)
    simulator, (observation, _), ended = solution.env.simulator, game.reset(seed=0), False
    while not ended:
        (state,), _ = simulator.states_of(observation)
        observation, reward, ended, cut, _ = game.step(
            simulator.real_action(solution.policy[state])
        )
        assert not cut
    assert reward > 0.9


SHARED = {"chance": 0.5}


class Bet(gymnasium.Env):
    """Walk a step, and then win 1 if `wins` says so. `hide` runs at each reset."""

    observation_space, action_space = spaces.Discrete(3), spaces.Discrete(1)

    def __init__(self, wins, hide=lambda env: None):
        self.wins, self.hide = wins, hide

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.at = 0
        self.hide(self)
        return 0, {}

    def step(self, action):
        self.at += 1
        return self.at, float(self.at == 2 and self.wins(self)), self.at == 2, False, {}


def test_hidden_draws_that_matter_only_together_are_not_taken_as_exact():
    def hide(env):
        env.red, env.blue = env.np_random.integers(6), env.np_random.integers(6)

    found = tui_dp.load(Bet(lambda env: env.red + env.blue == 10, hide))
    assert "one seed" in found.approximation


def test_a_chance_that_a_module_hides_is_refused():
    def hide(env):
        SHARED["chance"] = env.np_random.choice([0.1, 0.9])

    with pytest.raises(tui_dp.InputError, match="in real episodes"):
        tui_dp.load(Bet(lambda env: env.np_random.random() < SHARED["chance"], hide))


@pytest.mark.parametrize("make", [random.Random, random.SystemRandom, np.random.RandomState])
def test_a_generator_that_is_made_in_step_is_sampled_and_labelled(make):
    found = tui_dp.load(Bet(lambda env: make().random() < 1e-4), samples=20)
    assert "20 samples" in found.approximation


def test_seeding_numpy_in_reset_leaves_its_generator_as_it_was():
    np.random.seed(7)
    env = Bet(lambda env: np.random.sample() < 0.3, hide=lambda env: np.random.seed(None))
    solution = tui_dp.solve(env, 1)
    assert (solution.start_value, solution.approximation) == (pytest.approx(0.3), "")
    assert np.random.rand() == np.random.RandomState(7).rand()


class Ring(gymnasium.Env):
    """A step pays with chance 0.9, but with `late` from step 50 on."""

    observation_space, action_space, late = spaces.Discrete(15, start=1), spaces.Discrete(4), 0.9

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.time, self.at = 0, 7
        return self.at + 1, {}

    def step(self, action):
        wins = self.np_random.random() < (0.9 if self.time < 50 else self.late)
        self.time, self.at = self.time + 1, (self.at + action) % 15
        return self.at + 1, float(wins), False, False, {}


def test_a_slight_change_late_in_an_episode_is_refused():
    with pytest.raises(tui_dp.InputError, match="`time`"):
        tui_dp.load(type("Worn", (Ring,), {"late": 0.899})())


def test_states_are_in_the_order_of_their_numbers_wherever_those_start():
    assert list(tui_dp.load(Ring()).mdp.states) == list(range(1, 16))


def test_observations_of_floats_may_be_finite():
    space = spaces.Box(0, 1, (15,))
    env = gymnasium.wrappers.TransformObservation(
        Ring(), lambda at: np.eye(15, dtype=np.float32)[at - 1], space
    )
    solution = tui_dp.solve(env, 0.5)
    assert (solution.start_value, solution.approximation) == (pytest.approx(1.8), "")


def test_an_observation_that_shows_the_time_ends_at_the_limit(monkeypatch):
    monkeypatch.setattr("tui_dp_plugins.gymnasium.recovery.search.MAX_STATES", 300)
    env = gymnasium.wrappers.TimeAwareObservation(gymnasium.wrappers.TimeLimit(Ring(), 3))
    assert tui_dp.solve(env, 1).start_value == pytest.approx(2.7)

"""Anyone's Gymnasium environment, and the way back."""

import inspect
import sys
import threading

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces, wrappers
from gymnasium.envs.toy_text import FrozenLakeEnv
from gymnasium.utils import EzPickle
from gymnasium.utils.env_checker import check_env

import tui_dp
from tui_dp import InputError


class Corridor(gymnasium.Env):
    """Three steps to the right end it. It has no table."""

    observation_space, action_space = spaces.Discrete(4), spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.at, self.clock = 0, 0
        return 0, {}

    def move(self, action):
        return 1 if action else -1

    def step(self, action):
        self.at, self.clock = max(self.at + self.move(action), 0), self.clock + 1
        return self.at, -1.0, self.at == 3, False, {}


def lake():
    return gymnasium.make("FrozenLake-v1")


def test_an_object_is_loaded_with_its_map_and_limit_and_is_never_stepped():
    theirs = gymnasium.make("FrozenLake-v1", map_name="8x8", max_episode_steps=50)
    theirs.reset(seed=0)
    env = tui_dp.load(theirs)
    tui_dp.solve(env).rollout(3)
    assert (env.grid.shape, env.step_limit, theirs.unwrapped.s) == ((8, 8), 50, 0)


@pytest.mark.parametrize("name", ["FrozenLake-v1", "CliffWalking-v1", "Taxi-v4"])
def test_each_arrow_points_where_its_action_goes(name):
    env = tui_dp.load(name, **({"is_slippery": False} if "Lake" in name else {}))
    row, column = (2, 2) if "Taxi" in name else (1, 2)
    state = int(env.grid.cells[0, row, column])
    for action, outcomes in list(env.mdp.to_table()[state].items())[:4]:
        _, to_row, to_column = env.grid.place(outcomes[0].state)
        arrows = {(0, -1): "←", (0, 1): "→", (-1, 0): "↑", (1, 0): "↓"}
        assert env.grid.glyph(env.mdp.actions[action]) == arrows[to_row - row, to_column - column]


def test_taxis_walls_are_where_its_moves_are_blocked():
    env = tui_dp.load("Taxi-v4")
    table = env.mdp.to_table()
    blocked = [
        [table[state][2][0].state == state for state in row] for row in env.grid.cells[3].tolist()
    ]
    assert env.grid.wall_right.tolist() == blocked


def test_course_code_with_old_habits():
    class Old:
        shape, isd = (1, 3), np.array([1.0, 0, 0])

        def __init__(self):
            self.P = [[[(1.0, max(s - 1, 0), -(s < 2))], [(1.0, s + 1, -1)]] for s in range(2)] + [
                [[(1.0, 2, 0)]] * 2
            ]

        def reset(self):
            self.s = 0
            return 0

        def step(self, action):
            ((_, self.s, reward),) = self.P[self.s][action]
            return self.s, reward, self.s == 2, {}

    solution = tui_dp.solve(Old(), 1)
    assert (solution.start_value, solution.env.mdp.actions, solution.rollout()[0].steps) == (
        -2,
        ["left", "right"],
        2,
    )


@pytest.mark.parametrize(
    ("wrap", "value", "first_action"),
    [
        (lambda env: wrappers.TransformReward(env, lambda r: 10 * r), 5.4202593, 0),
        (
            lambda env: wrappers.TransformAction(env, lambda a: 3 - a, env.action_space),
            0.54202593,
            3,
        ),
        (wrappers.FlattenObservation, 0.54202593, 0),
        (wrappers.RecordEpisodeStatistics, 0.54202593, 0),
    ],
)
def test_a_wrapper_that_can_be_modelled_is(wrap, value, first_action):
    solution = tui_dp.solve(wrap(lake()))
    assert (solution.start_value, solution.policy[0]) == (pytest.approx(value), first_action)
    assert solution.rollout(5)


class Penalty(gymnasium.Wrapper):
    def step(self, action):
        seen, reward, *rest = self.env.step(action)
        return seen, reward - 1, *rest


class Lucky(gymnasium.RewardWrapper):
    def reward(self, reward):
        return reward * 100 if reward and self.np_random.random() < 0.02 else reward


class Tiring(gymnasium.RewardWrapper):
    steps = 0

    def reward(self, reward):
        self.steps += 1
        return reward - (self.steps > 5000)


@pytest.mark.parametrize(
    "wrap",
    [
        Penalty,
        Lucky,
        Tiring,
        wrappers.NormalizeReward,
        lambda env: wrappers.StickyAction(env, 0.25),
        lambda env: wrappers.TransformObservation(env, lambda s: s // 4, spaces.Discrete(4)),
        lambda env: wrappers.TransformObservation(env, lambda s: 15 - s, spaces.Discrete(16)),
    ],
)
def test_any_other_wrapper_is_refused_by_name(wrap):
    env = wrap(lake())
    with pytest.raises(InputError, match=f"wrapper {type(env).__name__} cannot be modelled"):
        tui_dp.load(env)


def test_a_reward_that_reads_the_state_is_right_even_far_from_the_start():
    class Prize(gymnasium.RewardWrapper):
        def reward(self, reward):
            return 10 * reward if self.unwrapped.s == 399 else reward

    desc = ["S" + "F" * 19, *["F" * 20] * 18, "F" * 19 + "G"]
    solution = tui_dp.solve(Prize(gymnasium.make("FrozenLake-v1", desc=desc, is_slippery=False)), 1)
    assert solution.start_value == solution.rollout()[0].total == 10


def test_discovery_covers_every_start():
    class Anywhere(Corridor):
        def reset(self, *, seed=None, options=None):
            super().reset(seed=seed)
            self.at = int(self.np_random.integers(3))
            return self.at, {}

        def move(self, action):
            return action

    solution = tui_dp.solve(Anywhere(), 1)
    assert solution.values.tolist() == [-3, -2, -1, 0]
    assert {episode.steps for episode in solution.rollout(30)} == {1, 2, 3}


def test_a_subclass_whose_step_ignores_its_table_is_refused():
    class Costly(FrozenLakeEnv):
        def step(self, action):
            seen, reward, *rest = super().step(action)
            return seen, reward - 1, *rest

    with pytest.raises(InputError, match=r"state \d+, action .*does not list"):
        tui_dp.load(Costly())


def test_a_deterministic_environment_is_discovered_with_its_wrappers():
    solution = tui_dp.solve(Penalty(Corridor()), 1)
    assert (solution.values.tolist(), solution.policy[:3].tolist()) == ([-6, -4, -2, 0], [1, 1, 1])


def test_discovery_on_a_third_party_package():
    options = {
        "obstacle_map": ["0000", "1110", "0000"],
        "reset_options": {"start_loc": 0, "goal_loc": 8},
        "render_mode": None,
    }
    solution = tui_dp.solve(tui_dp.load("gym_simplegrid:SimpleGrid-v0", **options))
    (real,) = solution.rollout()
    assert real.steps == 8
    assert solution.start_value == pytest.approx(0.99 ** np.arange(8) @ real.rewards)
    assert solution.env.grid.cells[0, 1].tolist() == [-1, -1, -1, 7]


def test_a_hidden_state_is_refused_with_two_histories_that_look_alike():
    class Tiring(Corridor):
        def move(self, action):
            return (1 if action else -1) * (self.clock < 4)

    with pytest.raises(InputError, match=r"hides .* after .*, and after .*`clock`"):
        tui_dp.load(Tiring())


@pytest.mark.parametrize(
    "name", ["four-by-three", "gambler", "no-reverse-lake", "teleport-gridworld", "Taxi-v4"]
)
def test_any_environment_can_be_had_as_a_gymnasium_one(name):
    ours = tui_dp.load(name)
    theirs = tui_dp.to_gymnasium(ours)
    check_env(theirs, skip_render_check=True)
    again = tui_dp.load(theirs)
    assert again.step_limit == ours.step_limit
    assert tui_dp.solve(again, ours.gamma).start_value == pytest.approx(
        tui_dp.solve(ours).start_value
    )


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("FrozenLake-v1", {}),
        ("CliffWalkingSlippery-v1", {}),
        ("Taxi-v4", {"is_rainy": True}),
        ("Blackjack-v1", {"sab": False, "natural": True}),
    ],
)
def test_the_checker_raises_no_false_alarm(name, settings):
    audit = tui_dp.check_environment(name, **settings)
    assert audit.faults == [] and "real steps" in audit.notes[-1]


def test_the_checker_finds_chances_that_step_does_not_keep():
    class Grippy(FrozenLakeEnv):
        def step(self, action):
            if self.s == 9 and self.np_random.random() < 0.3:
                _, self.s, reward, done = self.P[9][action][1]
                return self.s, reward, done, False, {}
            return super().step(action)

    faults = tui_dp.check_environment(Grippy()).faults
    assert len(faults) == 4 and all(fault.startswith("state 9, action") for fault in faults)


class PickledCorridor(Corridor, EzPickle):
    def __init__(self):
        EzPickle.__init__(self)
        self.lock = threading.Lock()


@pytest.mark.parametrize("wrap", [lambda env: env, lambda env: wrappers.TimeLimit(env, 9)])
def test_an_ezpickle_environment_keeps_its_state_when_it_is_copied(wrap):
    assert tui_dp.solve(wrap(PickledCorridor()), 1).values.tolist() == [-3, -2, -1, 0]


def test_an_ezpickle_wrapper_keeps_what_was_set_after_it_was_built():
    class Scaled(gymnasium.RewardWrapper, EzPickle):
        def __init__(self, env):
            super().__init__(env)
            EzPickle.__init__(self, env)
            self.scale = 1

        def reward(self, reward):
            return self.scale * reward

    env = Scaled(lake())
    env.scale = 10
    assert tui_dp.solve(env).start_value == pytest.approx(5.4202593)


@pytest.mark.parametrize("id", ["Beside-v0", "Beside"])
def test_a_named_modules_entry_point_may_lie_beside_it(tmp_path, id):
    header = "import gymnasium\nfrom gymnasium import spaces\n"
    (tmp_path / "beside_env.py").write_text(header + inspect.getsource(Corridor))
    (tmp_path / "beside.py").write_text(
        header + "gymnasium.register('Beside-v0', 'beside_env:Corridor')"
    )
    try:
        assert tui_dp.solve(f"beside:{id}", 1).start_value == -3
        assert str(tmp_path) not in sys.path
    finally:
        gymnasium.registry.pop("Beside-v0", None)
        for module in ("beside", "beside_env"):
            sys.modules.pop(module, None)


class TwoAims(Corridor):
    def step(self, action):
        seen, reward, *rest = super().step(action)
        return seen, np.array([reward, 2 * reward]), *rest


def with_table(env, length=3, reward=-1.0):
    """Give a corridor its P."""
    env.P = {
        at: [[(1.0, to, reward, to == length)] for to in (max(at - 1, 0), at + 1)]
        for at in range(length)
    }
    env.P[length] = [[(1.0, length, 0.0, True)]] * 2
    return env


@pytest.mark.parametrize(
    "env", [TwoAims(), with_table(TwoAims()), with_table(TwoAims(), reward=np.array([-1, -2]))]
)
def test_vector_rewards_are_refused_as_such(env):
    with pytest.raises(InputError, match="is a vector"):
        tui_dp.load(env)


def test_vector_rewards_that_a_wrapper_weighs_are_solved():
    assert tui_dp.solve(wrappers.TransformReward(TwoAims(), sum), 1).start_value == -9


@pytest.mark.parametrize(
    ("space", "forward", "name", "count"),
    [
        (spaces.MultiDiscrete([2, 3], start=[0, -1]), np.array([1, -1]), (1, -1), 6),
        (spaces.MultiBinary(3), np.array([1, 0, 1]), (1, 0, 1), 8),
        (spaces.Tuple([spaces.Discrete(2), spaces.Discrete(2, start=5)]), (0, 6), (0, 6), 4),
        (spaces.Dict(a=spaces.Discrete(2), b=spaces.Discrete(2)), {"a": 1, "b": 0}, (1, 0), 4),
        (spaces.Discrete(3, start=-1), 1, 1, 3),
    ],
)
def test_every_finite_action_space_is_explored_and_named_as_step_takes_it(
    space, forward, name, count
):
    class Combination(Corridor):
        action_space = space

        def move(self, action):
            assert space.contains(action)
            return 1 if np.array_equal(action, forward) else -1

    wrapped = wrappers.TransformAction(
        with_table(Corridor()), lambda action: int(np.array_equal(action, forward)), space
    )
    for env in (Combination(), wrapped):
        solution = tui_dp.solve(env, 1)
        actions = solution.env.mdp.actions
        assert (len(actions), actions[solution.policy[0]]) == (count, name)
        assert solution.start_value == solution.rollout()[0].total == -3


def test_a_shifted_action_is_named_by_its_number_and_keeps_its_arrow():
    theirs = wrappers.TransformAction(lake(), lambda a: a - 1, spaces.Discrete(4, start=1))
    env = tui_dp.load(theirs)
    assert (env.mdp.actions, env.grid.glyph(1)) == ([1, 2, 3, 4], "←")


def test_too_many_combinations_of_actions_are_refused_before_they_are_listed():
    with pytest.raises(InputError, match="1,099,511,627,776 combinations"):
        tui_dp.load(type("Wide", (Corridor,), {"action_space": spaces.MultiBinary(40)})())


@pytest.mark.parametrize("inner", [lake, Corridor])
@pytest.mark.parametrize("shift", [1, -1, 100])
def test_a_wrapper_that_shifts_the_observations_is_refused(inner, shift):
    env = inner()
    space = spaces.Discrete(env.observation_space.n, start=shift)
    for declared in (space, env.observation_space):
        with pytest.raises(InputError, match="TransformObservation cannot be modelled: it renum"):
            tui_dp.load(wrappers.TransformObservation(env, lambda seen: seen + shift, declared))


class Hurried(Corridor):
    """A corridor of any length that truncates whenever `is_late(self)`."""

    def __init__(self, length, is_late):
        self.observation_space = spaces.Discrete(length + 1)
        self.length, self.is_late = length, is_late

    def step(self, action):
        seen, reward, *_ = super().step(action)
        return seen, reward, self.at == self.length, self.is_late(self), {}


with_and_without_table = pytest.mark.parametrize(
    "offer", [lambda env: env, lambda env: with_table(env, env.length)], ids=["explored", "table"]
)


@with_and_without_table
@pytest.mark.parametrize(("length", "limit"), [(3, 2), (3, 3), (3, 700), (160, 150)])
def test_an_environments_own_truncation_is_its_step_limit(offer, length, limit):
    solution = tui_dp.solve(offer(Hurried(length, lambda env: env.clock >= limit)), 1)
    (episode,) = solution.rollout()
    assert (solution.env.step_limit, episode.steps) == (limit, min(length, limit))
    assert solution.success_probability == (episode.outcome == "success") == (length <= limit)


def test_the_limit_that_is_seen_outranks_the_one_that_is_declared():
    env = Hurried(3, lambda env: env.clock > env.max_steps)
    env.max_steps = 2
    assert tui_dp.load(env).step_limit == 3


@with_and_without_table
@pytest.mark.parametrize(
    "is_late",
    [lambda env: env.at == 2, lambda env: env.at == 140, lambda env: env.clock >= 300 + env.at],
)
def test_truncation_that_is_no_step_limit_is_refused(offer, is_late):
    with pytest.raises(InputError, match=r"truncated one episode at step \d+, but let another"):
        tui_dp.load(offer(Hurried(400, is_late)))


def test_a_rollout_never_goes_on_past_a_truncation_that_was_not_foreseen():
    late = []
    solution = tui_dp.solve(Hurried(3, lambda _: bool(late)), 1)
    late.append(True)
    with pytest.raises(InputError, match="truncated an episode at step 1"):
        solution.rollout()


class Final(Hurried):
    """It sets `terminated` as well when time is up."""

    def step(self, action):
        seen, reward, ended, late, info = super().step(action)
        return seen, reward, ended or late, late, info


@with_and_without_table
@pytest.mark.parametrize("limit", [10, 500])
def test_raising_both_flags_when_time_is_up_is_a_step_limit_too(offer, limit):
    assert tui_dp.load(offer(Final(3, lambda env: env.clock >= limit))).step_limit == limit


def test_running_out_of_time_is_never_explored_as_a_win():
    with pytest.raises(InputError, match="hides a part of its state"):
        tui_dp.load(Final(3, lambda env: env.clock >= 2))


def test_an_environment_that_cannot_be_explored_beyond_its_limit_says_so():
    def is_late(env):
        assert env.clock <= 2, "call reset()"
        return env.clock == 2

    with pytest.raises(InputError, match="truncates at step 2, before all its states are found"):
        tui_dp.load(Hurried(5, is_late))

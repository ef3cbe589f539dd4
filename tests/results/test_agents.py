"""Policies as people have them, their regret, and a solution that acts."""

import json
import random
import subprocess
import sys
from collections import defaultdict

import gymnasium
import numpy as np
import pytest

import tui_dp
from tui_dp.scene.display import DEPARTS, Display

LAKE = tui_dp.load("FrozenLake-v1")
BEST, DOWN = 0.5420259, 0.0448486  # the start values of the best policy, and of always going down
DICE = random.Random(0)
Q_DOWN = np.tile([0.1, 0.7, -0.2, 0.3], (16, 1))
TRIP = {"home": {"bus": [(1, "work", 3)], "taxi": [(1, "work", 9)]}, "work": {}}
CHORES = {"in": {"rest": [(1, "in", 1)], "go": [(1, "out", 0)]}, "out": {"go": [(1, "in", 6)]}}


class Trained:
    def predict(self, observation, deterministic=False):
        return np.array(1 if deterministic else 0), None


@pytest.mark.parametrize(
    "agent",
    [
        1,
        lambda observation: 1,
        lambda observation: Q_DOWN[observation],
        Trained(),
        Q_DOWN,
        dict(enumerate(Q_DOWN)),
        {(state, action): Q_DOWN[state, action] for state in range(16) for action in range(4)},
        defaultdict(lambda: 1, {np.int64(0): 1}),
        defaultdict(lambda: Q_DOWN[0]),
    ],
)
def test_solve_and_check_score_an_agent_alike(agent):
    scored = tui_dp.solve(LAKE, policy=agent)
    assert (scored.start_value, scored.regret) == pytest.approx((DOWN, BEST - DOWN), abs=1e-6)
    assert tui_dp.check(LAKE, policy=agent).earns == pytest.approx(DOWN, abs=1e-6)


def test_blackjack_takes_observations_in_every_form():
    seen = [(total, card, ace) for total in range(4, 32) for card in range(1, 11) for ace in (0, 1)]
    by_observation = {each: int(each[0] < 17) for each in seen}
    q_values = np.zeros((32, 11, 2, 2))
    q_values[:17, :, :, 0] = -0.4
    rows = defaultdict(lambda: np.zeros(2), {s: q_values[s] for s in seen if s[0] < 17})
    game, values = tui_dp.load("Blackjack-v1"), []
    for agent in (lambda seen: int(seen[0] < 17), by_observation, q_values, rows):
        values += [tui_dp.solve(game, policy=agent).start_value]
        values += [tui_dp.check(game, policy=agent).earns]
    assert values == pytest.approx([values[0]] * 8) and -0.09 < values[0] < -0.07
    assert len(rows) == 13 * 20


@pytest.mark.parametrize(
    ("agent", "words"),
    [
        (np.tile([0.3, 0.3, 0.3, 0], (16, 1)), "add up to 0.9"),
        (np.vstack([[0.5, 0.2, 0, 0], np.full((15, 4), 0.25)]), "state 0.*add up to 0.7"),
        (lambda observation: int(DICE.random() < 0.05), "exploration"),
        (lambda observation: 7, "gave 7"),
        (lambda observation: 1 / 0, "ZeroDivisionError"),
        ({0: 1}, "state 1"),
    ],
)
def test_a_policy_in_doubt_is_refused(agent, words):
    with pytest.raises(tui_dp.InputError, match=words):
        tui_dp.solve(LAKE, policy=agent)


def test_a_result_says_how_a_table_was_read_unless_it_holds_chances():
    assert "Q-values" in repr(tui_dp.solve(LAKE, policy=Q_DOWN))
    assert "equally likely" in repr(tui_dp.solve(LAKE, policy=np.ones((16, 4))))
    assert "read as" not in repr(tui_dp.solve(LAKE, policy=np.full((16, 4), 0.25)))


def test_the_command_plays_a_q_table_and_says_so(tmp_path):
    np.savetxt(tmp_path / "q.csv", Q_DOWN, delimiter=",")
    words = [
        sys.executable,
        "-m",
        "tui_dp",
        "solve",
        "FrozenLake-v1",
        "--policy",
        str(tmp_path / "q.csv"),
    ]
    printed = subprocess.check_output(words, encoding="utf-8")
    assert "regret 0.49717" in printed and "read as Q-values" in printed
    found = json.loads(subprocess.check_output([*words, "--json"]))
    assert found["regret"] == pytest.approx(BEST - DOWN, abs=1e-6)


def test_regret_follows_the_objective():
    trip = tui_dp.Environment(tui_dp.MDP.from_table(TRIP), costs=True)
    by_taxi = tui_dp.solve(trip, policy={"home": [8.0, 2.0]})
    assert by_taxi.regret == pytest.approx(6) and by_taxi.departures.tolist() == [6, 0]
    chores = tui_dp.MDP.from_table(CHORES)
    assert tui_dp.solve(chores, policy="rest", average=True).regret == pytest.approx(3 - 1)
    assert tui_dp.solve(chores, 1, policy="rest", horizon=3).regret == pytest.approx(7 - 3)
    assert tui_dp.solve(chores, 0.5, policy="rest", sweeps=1).regret == pytest.approx(4 - 2)
    assert tui_dp.solve(chores).regret == 0


def test_the_board_marks_each_departure_and_shows_its_cost():
    trip = tui_dp.Environment(tui_dp.MDP.from_table(TRIP), costs=True)
    display, states = Display.of(tui_dp.solve(trip, policy="taxi")), np.arange(2)
    ((mark, marked),) = display.badges(states)
    assert mark == DEPARTS and marked.tolist() == [True, False]
    assert display.scene.numbers("departures", states).tolist() == [6, 0]
    assert not Display.of(tui_dp.solve(trip, policy="uniform")).badges(states)


def test_a_solution_acts_by_names_and_by_the_time_left():
    plan = tui_dp.solve(tui_dp.MDP.from_table(CHORES), 1, horizon=2)
    assert [plan.act("in", 2), plan.act("in", 1)] == ["go", "rest"]


@pytest.mark.parametrize("id", ["Taxi-v4", "MountainCar-v0"])
def test_a_solution_acts_as_its_rollout_does(id):
    solution, game = tui_dp.solve(id), gymnasium.make(id)
    observation, _ = game.reset(seed=0)
    agrees = []
    for expected in solution.rollout(seed=0)[0].actions:
        agrees.append(solution.act(observation) == expected)
        observation, _, ended, _, _ = game.step(expected)
    assert ended and np.mean(agrees) > 0.98  # An observation is rounded, which can turn a near tie.


def test_an_agent_of_to_gymnasium_speaks_in_positions():
    game = tui_dp.to_gymnasium(tui_dp.MDP.from_table(CHORES))
    assert tui_dp.solve(game, 0.5).act(0) == 1
    assert tui_dp.solve(game, 0.5, policy=[0, 1].__getitem__).regret == pytest.approx(2)


def test_a_discounted_model_that_never_ends_has_a_long_run():
    assert tui_dp.solve(tui_dp.MDP.from_table(CHORES)).long_run == pytest.approx([0.5, 0.5])
    assert tui_dp.solve(LAKE).long_run is None


@pytest.mark.parametrize("name", ["FrozenLake-v1", "Taxi-v4", "gambler"])
def test_sparse_matrices_give_the_same_values_back(name):
    mdp = tui_dp.load(name).mdp
    again = tui_dp.solve(tui_dp.MDP.from_sparse(*mdp.to_sparse())).values
    assert again[: mdp.n_states] == pytest.approx(tui_dp.solve(mdp).values, abs=1e-7)


def test_exploring_starts_from_the_entries_or_the_rows_of_an_array():
    def stay(state, action):
        return [(1, state, 0)]

    assert tui_dp.MDP.explore(np.arange(2), "a", stay).states == (0, 1)
    assert tui_dp.MDP.explore(np.eye(2, dtype=int), "a", stay).states == ((1, 0), (0, 1))


class Guessing(gymnasium.Env):
    """One guess at whether y is above x. Its observation's keys are not in alphabetical order."""

    action_space = gymnasium.spaces.Discrete(2)

    def __init__(self, height):
        self.height = height
        self.observation_space = gymnasium.spaces.Dict(
            y=gymnasium.spaces.Discrete(height), x=gymnasium.spaces.Discrete(2)
        )

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.y, self.x = int(self.np_random.integers(self.height)), int(self.np_random.integers(2))
        return {"y": self.y, "x": self.x}, {}

    def step(self, action):
        return {"y": self.y, "x": self.x}, float(action == (self.y > self.x)), True, False, {}


@pytest.mark.parametrize("order", [1, -1])
def test_a_table_for_a_dict_observation_may_have_its_parts_in_either_order(order):
    above = {(y, x)[::order]: 1 for y in range(3) for x in range(2) if y > x}
    table = defaultdict(int, above)
    assert tui_dp.solve(Guessing(3), policy=table).start_value == pytest.approx(1)


def test_a_table_that_fits_a_dict_observation_in_both_orders_is_refused():
    table = {(y, x): int(y > x) for y in range(2) for x in range(2)}
    with pytest.raises(tui_dp.InputError, match=r"table\[obs\['y'\], obs\['x'\]\]"):
        tui_dp.solve(Guessing(2), policy=table)

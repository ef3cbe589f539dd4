"""The course models, against data/objectives.json, which was computed outside this project."""

import json

import numpy as np
import pytest
from conftest import DATA, ROOT

import tui_dp

CASES = json.loads((DATA / "objectives.json").read_text())


def listed(env, state, action):
    """A choice's outcomes, as chances by (next state, reward)."""
    mdp = env.mdp
    row = mdp.to_table()[mdp.index(state)][list(mdp.actions).index(action)]
    return pytest.approx({(mdp.states[each.state], each.reward): each.probability for each in row})


@pytest.mark.parametrize("algorithm", ["auto", "vi", "pi"])
@pytest.mark.parametrize(
    ("name", "gamma", "key"),
    [
        ("inventory", None, "gamma_0.9"),
        ("forest", None, "gamma_0.9"),
        ("forest", 0.96, "gamma_0.96"),
        ("river-swim", None, "gamma_0.95"),
        ("recycling-robot", None, "gamma_0.9"),
        ("student", None, "optimal"),
    ],
)
def test_the_optimal_values(name, gamma, key, algorithm):
    solution = tui_dp.solve(name, gamma, algorithm=algorithm)
    assert solution.values == pytest.approx(CASES[name][key], abs=2e-8)


def test_the_student_who_acts_at_random():
    solution = tui_dp.solve("student", policy="uniform")
    assert list(solution.env.mdp.states) == CASES["student"]["order"]
    assert solution.values == pytest.approx(CASES["student"]["uniform_policy"], abs=2e-8)


def test_a_student_who_sleeps_has_not_won():
    assert tui_dp.solve("student").success_probability == 1
    assert (
        tui_dp.solve(tui_dp.load("student", pass_reward=1, pub_reward=0)).success_probability == 0
    )


def test_the_river_swimmer_turns_round_at_three_gammas():
    switches = [switch.at for switch in tui_dp.vary("river-swim", "gamma", (0.05, 0.99)).switches]
    assert switches == pytest.approx(CASES["river-swim"]["policy_switches_at_gamma"], abs=2e-6)


def test_exercise_4_7():
    solution = tui_dp.solve(tui_dp.load("car-rental", free_moves=1, parking_cost=4))
    for cars, (value, move) in CASES["car-rental, exercise 4.7"]["value_and_move"].items():
        state = tuple(map(int, cars.split(",")))
        assert solution.value_of(state) == pytest.approx(value, abs=1e-5)
        assert solution.action_at(state) == move


def test_the_robots_settings():
    rewards = {"search_reward": 5, "wait_reward": 3, "rescue_reward": -7}
    env = tui_dp.load("recycling-robot", alpha=0.3, beta=0.1, **rewards)
    assert listed(env, "high", "search") == {("high", 5): 0.3, ("low", 5): 0.7}
    assert listed(env, "low", "search") == {("low", 5): 0.1, ("high", -7): 0.9}
    assert listed(env, "low", "wait") == {("low", 3): 1}


def test_the_rivers_settings():
    chances = {"forward": 0.3, "back": 0.1, "first_forward": 0.2, "last_back": 0.7}
    env = tui_dp.load("river-swim", size=3, small_reward=5, large_reward=10_000, **chances)
    assert listed(env, 0, "left") == {(0, 5): 1}
    assert listed(env, 0, "right") == {(0, 0): 0.8, (1, 0): 0.2}
    assert listed(env, 1, "right") == {(0, 0): 0.1, (1, 0): 0.6, (2, 0): 0.3}
    assert listed(env, 2, "right") == {(1, 0): 0.7, (2, 10_000): 0.3}


def test_the_forests_settings():
    env = tui_dp.load("forest", size=5, fire=0.3, wait_reward=7, cut_reward=6, young_cut_reward=5)
    assert listed(env, 3, "wait") == {(0, 0): 0.3, (4, 0): 0.7}
    assert listed(env, 4, "wait") == {(0, 7): 0.3, (4, 7): 0.7}
    for age, reward in enumerate([0, 5, 5, 5, 6]):
        assert listed(env, age, "cut") == {(0, reward): 1}


def test_a_demand_beyond_the_shelf_sells_the_whole_shelf():
    prices = {"price": 100, "order_cost": 10, "unit_cost": 3, "holding_cost": 0.5}
    env = tui_dp.load("inventory", capacity=2, demand="0.1,0.2,0.3,0.4", **prices)
    assert listed(env, 1, 1) == {(2, -14): 0.1, (1, 86): 0.2, (0, 186): 0.7}
    assert listed(env, 1, 0) == {(1, -0.5): 0.1, (0, 99.5): 0.9}


def test_a_poisson_demand():
    none = np.exp(-2)
    env = tui_dp.load("inventory", mean_demand=2)
    assert listed(env, 2, 0) == {(2, -2): none, (1, 6): 2 * none, (0, 14): 1 - 3 * none}


@pytest.mark.parametrize(
    ("name", "settings", "words"),
    [
        ("forest", {"size": 1_000_001}, "size must be from 2 to 1,000,000"),
        ("forest", {"fire": 1.5}, "fire must be from 0 to 1, not 1.5"),
        ("river-swim", {"size": 1}, "size must be from 2"),
        ("river-swim", {"forward": 0.7, "back": 0.4}, "add up to 1 at most"),
        ("recycling-robot", {"beta": -0.1}, "beta must be from 0 to 1"),
        ("inventory", {"capacity": 301}, "capacity must be from 1 to 300"),
        ("inventory", {"demand": "0.5,0.6"}, "they add up to 1.1"),
        ("inventory", {"demand": "1.5,-0.5"}, "must be from 0 to 1"),
        ("inventory", {"demand": "1", "mean_demand": 2}, "not both"),
        ("car-rental", {"free_moves": -1}, "free_moves must be from 0"),
    ],
)
def test_a_bad_setting_is_named(name, settings, words):
    with pytest.raises(tui_dp.InputError, match=words):
        tui_dp.load(name, **settings)


def test_the_manual_lists_every_built_in_problem(cli):
    page = (ROOT / "docs" / "reference" / "settings.md").read_text("utf-8")
    names = [line.split()[0] for line in cli("list").out.splitlines() if line[:1].strip()]
    assert [name for name in names if f"`{name}`" not in page] == []

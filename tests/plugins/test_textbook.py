"""Every figure in data/textbook.json, which was computed independently of this project."""

import json
from itertools import islice
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from conftest import DATA, every_optimiser

import tui_dp

CASES = {case["case"]: case for case in json.loads((DATA / "textbook.json").read_text())}


def expected(words):
    return next(case for name, case in CASES.items() if words in name)["expected"]


def close(values, grid, within=2e-8):
    flat = [value for value in np.ravel(np.array(grid, object)) if value is not None]
    np.testing.assert_allclose(values, flat, rtol=0, atol=within)


@every_optimiser
@pytest.mark.parametrize(
    ("name", "settings", "gamma", "values"),
    [
        ("teleport-gridworld", {}, None, expected("figure 3.5")),
        ("four-by-three", {"edition": 3}, None, expected("3rd edition")),
        ("four-by-three", {"edition": 4}, None, expected("4th edition")),
        ("FrozenLake-v1", {}, 1, expected("FrozenLake-v1")),
        ("frozen-lake", {}, 1, expected("FrozenLake-v1")),
        ("corner-grid", {}, None, expected("corner")["optimal"]),
        ("no-reverse-lake", {}, None, expected("no-reverse")),
        ("gambler", {}, None, expected("gambler")["values"]),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_optimal_values(name, settings, gamma, values, method):
    solution = tui_dp.solve(tui_dp.load(name, **settings), gamma, **method)
    assert solution.converged
    assert solution.error_bound <= 1e-8
    close(solution.values, values)


@every_optimiser
@pytest.mark.parametrize("name", ["CliffWalking-v1", "Taxi-v4"])
@pytest.mark.parametrize("gamma", [0.9, 0.99, 1])
def test_start_values(name, gamma, method):
    solution = tui_dp.solve(name, gamma, **method)
    assert solution.start_value == pytest.approx(expected(name)[f"gamma_{gamma}"], abs=2e-8)


@pytest.mark.parametrize("update", ["sync", "in-place"])
@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("teleport-gridworld", expected("figure 3.2")),
        ("small-gridworld", expected("figure 4.1")["inf"]),
        ("corner-grid", expected("corner")["uniform random policy"]),
    ],
)
@pytest.mark.parametrize("evaluation", [None, "sweeps", "exact"])
def test_the_random_policy(name, values, update, evaluation):
    solution = tui_dp.solve(
        name, algorithm="policy-evaluation", update=update, evaluation=evaluation
    )
    assert solution.converged
    close(solution.values, values)


@pytest.mark.parametrize("sweeps", [1, 2, 3, 10])
def test_figure_4_1_sweep_by_sweep(sweeps):
    solution = tui_dp.solve("small-gridworld", policy="uniform", sweeps=sweeps)
    close(solution.values, expected("figure 4.1")[str(sweeps)], 1e-10)
    assert (solution.sweeps, solution.converged) == (sweeps, False)


def test_the_corner_grid_sweep_by_sweep():
    case, steps = expected("corner"), list(tui_dp.steps("corner-grid"))
    close(steps[0].values, case["sweep 1"])
    close(steps[1].values, case["sweep 2"])
    assert (
        max(step.sweep for step in steps if step.change) == case["last sweep that changes a value"]
    )
    solution = tui_dp.solve("corner-grid")
    names = [solution.env.mdp.actions[action] for action in solution.best_actions[0]]
    assert names == case["best actions at the start"]


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize("name", ["FrozenLake8x8-v1", "CliffWalkingSlippery-v1", "Taxi-v4"])
def test_sweeps_are_those_of_a_students_loop(name, in_place):
    P = gymnasium.make(name).unwrapped.P
    values = np.zeros(len(P))
    for step in islice(tui_dp.steps(name, 0.95, update="in-place" if in_place else "sync"), 8):
        old = values if in_place else values.copy()
        for s in P:
            values[s] = max(
                sum(p * (r + 0.95 * old[t] * (not done)) for p, t, r, done in row)
                for row in P[s].values()
            )
        np.testing.assert_allclose(step.values, values, rtol=1e-13, atol=1e-13)


@every_optimiser
def test_the_gamblers_tied_stakes(method):
    solution, case = tui_dp.solve("gambler", **method), expected("gambler")
    stakes = {str(s): [a + 1 for a in best] for s, best in enumerate(solution.best_actions) if best}
    assert stakes == case["optimal_stakes"]
    assert (stakes["51"], stakes["64"]) == (case["51"], case["64"])
    assert sum(len(each) > 1 for each in stakes.values()) == case["states_with_ties"]


@pytest.mark.parametrize("evaluation", [None, "exact"])
def test_car_rental_takes_the_books_four_improvements(evaluation):
    case = expected("car rental")
    steps = tui_dp.steps("car-rental", algorithm="pi", evaluation=evaluation)
    switched = [step.switched for step in steps if step.switched]
    assert switched == case["states_changed_per_improvement"]
    assert len(switched) == case["improvements"]


@pytest.mark.parametrize("algorithm", ["auto", "vi", "pi"])
def test_car_rentals_policy_and_values(algorithm):
    case, solution = expected("car rental"), tui_dp.solve("car-rental", algorithm=algorithm)
    assert (solution.policy - 5).reshape(21, 21).tolist() == case["policy"]
    close(solution.values[[0, -1]], [case["v_0_0"], case["v_20_20"]])
    top = np.sort(solution.q_values, axis=1)
    assert (top[:, -1] - top[:, -2]).min() == pytest.approx(
        case["smallest_gap_between_best_two_actions"], abs=1e-8
    )


@every_optimiser
@pytest.mark.parametrize(
    ("rules", "settings"),
    [("sab", {}), ("plain", {"sab": False}), ("natural", {"sab": False, "natural": True})],
)
def test_blackjack(rules, settings, method):
    solution = tui_dp.solve(tui_dp.load("Blackjack-v1", **settings), **method)
    assert solution.start_value == pytest.approx(expected("Blackjack")[rules], abs=1e-8)


@pytest.mark.parametrize(("name", "limit"), [("FrozenLake-v1", 100), ("FrozenLake8x8-v1", 200)])
def test_the_best_chance_within_the_step_limit(name, limit):
    case = expected(f"{name} within")
    assert tui_dp.solve(name).odds.best_success == pytest.approx(case["success"], abs=1e-10)
    for horizon, key in ((limit, "success"), (100, "success_within_100")):
        solution = tui_dp.solve(name, 1, horizon=horizon)
        assert solution.start_value == pytest.approx(case[key], abs=1e-10)
        assert solution.success_probability == pytest.approx(case[key], abs=1e-10)


@every_optimiser
@pytest.mark.parametrize(
    ("gamma", "key"),
    [
        (0.9, "gamma 0.9"),
        (0.99, "gamma 0.99"),
        (1, "gamma 1, ties broken by fewest expected steps"),
    ],
)
def test_the_greedy_policys_chance_on_the_large_lake(gamma, key, method):
    chances = CASES["FrozenLake8x8-v1 within its step limit"][
        "greedy_policy_success_within_200_steps"
    ]
    solution = tui_dp.solve("FrozenLake8x8-v1", gamma, **method)
    assert solution.success_probability == pytest.approx(chances[key], abs=1e-9)


def test_the_taxi_policy_earns_its_values_in_the_real_environment():
    policy, env, total = tui_dp.solve("Taxi-v4", 1).policy, gymnasium.make("Taxi-v4"), 0
    for state in np.flatnonzero(env.unwrapped.initial_state_distrib):
        env.reset()
        env.unwrapped.s, done, late = state, False, False
        while not (done or late):
            state, reward, done, late, _ = env.step(policy[state])
            total += reward
    assert total == expected("Taxi")["sum_of_returns_stepping_real_env_from_300_starts"]


@pytest.mark.parametrize(
    ("name", "settings", "value"),
    [
        ("CliffWalkingSlippery-v1", {}, -64.709176),
        ("Taxi-v4", {"is_rainy": True}, 3.954575),
        ("FrozenLake8x8-v1", {}, 1),
    ],
)
def test_slippery_start_values_at_gamma_1(name, settings, value):
    assert tui_dp.solve(tui_dp.load(name, **settings), 1).start_value == pytest.approx(
        value, abs=1e-6
    )


def test_a_sealed_room_does_not_keep_the_odds_going_to_the_step_limit():
    Path("room.yaml").write_text("step_limit: 1000000000\nmap: |\n  S..G#..\n")
    solution = tui_dp.solve("room.yaml")
    assert (solution.success_probability, solution.odds.expected_return) == (1, -3)


@pytest.mark.parametrize("pay", ["entering", "leaving"])
def test_a_yaml_map_with_jumps_and_bumps_is_the_books_gridworld(opened, pay):
    env = opened(
        f"gamma: 0.9\nstep_reward: 0\nbump_reward: -1\npay: {pay}\n"
        "legend: {A: {jump: a, reward: 10}, B: {jump: b, reward: 5}, a: {}, b: {}}\n"
        "map: [SA.B., ....., ...b., ....., .a...]\n",
        "book.yaml",
    )
    top_row = [3.3, 8.8, 4.4, 5.3, 1.5]  # Sutton & Barto, figure 3.2
    for each in env, opened(env.editor.text(".yaml", 0.9), "saved.yaml"):
        values = tui_dp.solve(each, policy="uniform").values
        assert values[:5] == pytest.approx(top_row, abs=0.05)

"""Against exact fractions, on models made to hide a gain in the rounding."""

import random
from fractions import Fraction
from itertools import product

import numpy as np
import oracles
import pytest

import tui_dp
from tui_dp import MDP, InputError
from tui_dp.solvers.fast import rational

NEARLY_1 = 1 - Fraction(1, 10**200)  # The slowest of these models takes about 1e80 steps.
INFINITE = 1e150
SEEDS = 130


def treacherous(dice, states, ending=0.3):
    """Free loops with tiny ways out, rewards of 1e9 that cancel, and one state of huge worth."""
    tiny = dice.choice([[1e-6], [1e-9, 1e-6], [1e-20], [1e-20, 1e-10, 0.5]])
    stake = dice.choice([0, 0, 1e9])
    debts = [dice.choice([0, stake]) for _ in range(states)]
    steps = dice.choice([[0], [0], [0, 0, 0, -1]])

    def outcome(state, chance, ending):
        target = dice.randrange(states)
        if dice.random() < ending:
            return chance, target, dice.choice([-1.05, 0, 0.1, 1, 2, 100]) + debts[state], True
        return chance, target, dice.choice(steps) + debts[state] - debts[target], False

    def outcomes(state):
        kind = dice.choice(["sure", "fair", "slow", "slow", "slow"])
        if kind == "sure":
            return [outcome(state, 1, 2 * ending)]
        chance = 0.3 if kind == "fair" else dice.choice(tiny)
        return [outcome(state, chance, 1.5 * ending), outcome(state, 1 - chance, 0)]

    table = [{action: outcomes(state) for action in range(2)} for state in range(states)]
    if dice.random() < 0.3:
        table.append({0: [(1, states, 1e15, True)]})
    return table


def best_of_all_policies(table, worth):
    return [max(each) for each in zip(*map(worth, product(*table)), strict=True)]


def assert_true_to(solution, best, earned):
    for value, truth, got in zip(solution.values.tolist(), best, earned, strict=True):
        if truth < -INFINITE:
            assert value == -np.inf or not solution.converged
            continue
        assert abs(Fraction(value) - truth) <= solution.error_bound + 1e-100
        if solution.converged:
            slack = 1e-5 if cancels(solution) else 1e-8
            assert value == pytest.approx(float(truth), rel=slack, abs=slack)
            assert float(got) == pytest.approx(value, rel=slack + 1e-6, abs=slack)


def cancels(solution):
    return bool((np.abs(np.abs(solution.env.mdp.table.reward) - 1e9) < 1e9 - 1e3).any())


def solve_and_compare(table, gamma, **method):
    def worth(policy):
        return oracles.exact_values(table, min(Fraction(gamma), NEARLY_1), policy)

    try:
        solution = tui_dp.solve(MDP.from_table(table), gamma, **method)
    except InputError as refusal:
        assert "cancel" in str(refusal) or max(best_of_all_policies(table, worth)) > INFINITE
        return None
    assert_true_to(solution, best_of_all_policies(table, worth), worth(solution.policy))
    return solution


@pytest.mark.parametrize("seed", range(SEEDS))
def test_no_bound_is_violated_and_each_policy_earns_its_value(seed):
    dice = random.Random(seed)
    table, gamma = treacherous(dice, dice.randint(2, 4)), dice.choice([1, 1, 1, 1 - 1e-14, 0.9])
    for method in ({}, {"evaluation": "exact"}):
        solution = solve_and_compare(table, gamma, **method)
        assert method or not solution or solution.converged or cancels(solution)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_bound_holds_where_the_model_is_too_large_for_fractions(seed, monkeypatch):
    monkeypatch.setattr(rational, "MOST_OUTCOMES", 0)
    dice = random.Random(seed)
    solve_and_compare(treacherous(dice, dice.randint(2, 4)), 1)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_gain_is_within_its_bound_and_is_refused_only_if_it_differs(seed):
    dice = random.Random(seed)
    tiny, size = dice.choice([1e-6, 1e-9, 1e-20]), dice.randint(2, 4)

    def outcomes(state):
        chance, reward = dice.choice([1, 0.3, tiny, tiny]), dice.choice([0, 0, 0.1, 1, -1])
        first = chance, dice.randrange(size), reward, dice.random() < 0.15
        return [first, (1 - chance, dice.choice([state, dice.randrange(size)]), reward, False)]

    table = [{action: outcomes(state) for action in range(2)} for state in range(size)]

    def gains(policy):
        return [value * (1 - NEARLY_1) for value in oracles.exact_values(table, NEARLY_1, policy)]

    best = best_of_all_policies(table, gains)
    try:
        solution = tui_dp.solve(MDP.from_table(table), average=True)
    except InputError as refusal:
        assert "depends on the start" in str(refusal) and max(best) - min(best) > 1e-100
        return
    assert (
        max(abs(Fraction(solution.gain) - gain) for gain in best) <= solution.error_bound + 1e-100
    )
    if solution.converged:
        assert list(map(float, gains(solution.policy))) == pytest.approx(
            [solution.gain] * size, abs=1e-8
        )


def streak(length, chance, cash=1, prize=100):
    """Cash in, or try for free until `length` tries in a row have succeeded."""
    last = length - 1
    return {
        run: {
            "cash": [(1, run, cash, True)],
            "try": [
                (chance, min(run + 1, last), prize * (run == last), run == last),
                (1 - chance, 0, 0),
            ],
        }
        for run in range(length)
    }


@pytest.mark.parametrize("method", [{}, {"algorithm": "pi"}, {"sweeps": 5000}])
@pytest.mark.parametrize("beside", [0, 1e15])
@pytest.mark.parametrize(("length", "chance"), [(3, 1e-6), (50, 0.5), (100, 0.3), (400, 0.5)])
def test_a_prize_that_is_sure_but_slow_is_found_or_else_not_claimed(length, chance, beside, method):
    table = streak(length, chance) | {"far": {"cash": [(1, "far", beside, True)]}}
    solution = tui_dp.solve(MDP.from_table(table), 1, **method)
    assert abs(solution.values[0] - 100) <= solution.error_bound
    assert solution.converged or method
    if solution.converged:
        assert solution.values[0] == pytest.approx(100)
        assert {solution.action_at(run) for run in range(length)} == {"try"}


def test_such_a_prize_is_found_beside_a_lake_that_is_too_large_for_fractions():
    lake = tui_dp.load("frozen-lake", size=45, holes=0.1, seed=1).mdp.to_table()
    table = {
        ("lake", state): {a: [(p, ("lake", to), *rest) for p, to, *rest in row[a]] for a in row}
        for state, row in lake.items()
    }
    solution = tui_dp.solve(MDP.from_table(streak(4, 1e-6) | table), 1)
    assert solution.converged
    assert (solution.value_of(0), solution.action_at(0)) == (pytest.approx(100), "try")


@pytest.mark.parametrize("gamma", [1, 0.5])
@pytest.mark.parametrize("debt", [1e9, 1e12, 1e14])
def test_a_huge_loan_that_is_paid_back_makes_no_worse_action_tie(debt, gamma):
    table = {
        "here": {"pay": [(1, "here", -1.25, True)], "borrow": [(1, "owing", -debt)]},
        "owing": {"settle": [(1, "owing", (debt - 1) / gamma, True)]},
        "bench": {"rest": [(1, "bench", 0)], "go": [(1, "bench", 0, True)]},
    }
    env = tui_dp.Environment(MDP.from_table(table), success=lambda state, reward: True)
    solution = tui_dp.solve(env, gamma)
    assert solution.converged
    assert (solution.value_of("here"), solution.action_at("here")) == (-1, "borrow")


def test_a_small_gain_on_a_loop_of_huge_rewards_is_unbounded():
    table = {
        "a": {"on": [(1, "b", 1e9)], "out": [(1, "a", 2e9, True)]},
        "b": {"on": [(1, "a", 0.05 - 1e9)]},
    }
    with pytest.raises(InputError, match="unbounded"):
        tui_dp.solve(MDP.from_table(table), 1)


def test_the_mean_of_huge_rewards_that_cancel_keeps_its_digits():
    outcomes = [(0.3, 0, 7e9 + 1, True), (0.7, 0, -3e9, True)]
    solution = tui_dp.solve(MDP.from_table([[outcomes]]), 1)
    assert (
        abs(Fraction(solution.values[0]) - oracles.backed_up(outcomes, 1, []))
        <= solution.error_bound
        < 1e-14
    )


@pytest.mark.parametrize("method", [{}, {"algorithm": "pi"}])
@pytest.mark.parametrize(("length", "chance"), [(1, 1e-6), (1, 1e-20), (3, 1e-6)])
def test_a_slow_but_sure_route_to_the_best_gain_is_taken(length, chance, method):
    table = {
        run: {
            "rush": [(1 - 1e-6, length, 0), (1e-6, run, 0, True)],
            "wait": [(chance, run + 1, 0), (1 - chance, 0, 0)],
        }
        for run in range(length)
    }
    table[length] = {"work": [(1, length, 1)]}
    solution = tui_dp.solve(MDP.from_table(table), average=True, **method)
    assert solution.gain == 1
    assert solution.converged or method
    assert solution.action_at(0) == "wait" or not solution.converged


def test_a_huge_prize_that_is_not_worth_its_price_loosens_no_bound_on_a_lake():
    lake = tui_dp.load("frozen-lake", size=25, holes=0.1, seed=1).mdp
    table = lake.to_table() | {"vault": {0: [(1, "vault", 1e6, True)], 1: [(1, 0, 0)]}}
    table[0]["buy"] = [(1, "vault", -2e6)]
    solution = tui_dp.solve(MDP.from_table(table), 1)
    assert solution.converged
    assert solution.values[:-1] == pytest.approx(tui_dp.solve(lake, 1).values, abs=1e-8)


@pytest.mark.parametrize("chance", [1e-9, 1e-20])
def test_a_better_loop_is_found_beyond_a_huge_bias(chance):
    def rarely(target, state, reward):
        return [(chance, target, reward), (1 - chance, state, reward)]

    table = [
        {0: [(0.3, 4, 0), (0.7, 0, 0)], 1: rarely(3, 0, -1)},
        {0: [(1, 2, 0.1)]},
        {0: [(1, 3, 0)]},
        {0: rarely(4, 3, 1), 1: [(1, 1, 0)]},
        {0: [(1, 4, 0)], 1: rarely(0, 4, -1)},
    ]
    solution = tui_dp.solve(MDP.from_table(table), average=True)
    assert solution.converged
    assert solution.gain == pytest.approx(0.1 / 3)  # on the loop through 1, 2 and 3

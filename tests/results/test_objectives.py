"""Costs, final payments and an environment's own horizon, through the Python functions."""

import random
from fractions import Fraction

import numpy as np
import oracles
import pytest
from conftest import OPTIMISERS

import tui_dp
from tui_dp import MDP, Environment, InputError

# Puterman's shop, with three months to go
PLAIN = [4.1875, 8.0625, 12.125, 14.1875]
SALVAGE, WITH_SALVAGE = [0, 2, 4, 6], [5.125, 8.65625, 12.5625, 15.125]
FOR_EVER = [17.53180961, 21.72125353, 25.44415646, 27.53180961]


def shop(**parts):
    return Environment(tui_dp.load("inventory").mdp, **{"gamma": 1} | parts)


def random_table(dice, ending):
    """Every choice may lead to the first state, so that there is one gain."""
    size = dice.randint(2, 5)

    def outcomes():
        targets = [0, dice.randrange(size), dice.randrange(size)]
        return [
            (chance, target, dice.randint(-4, 2), ending and chance == 0.25)
            for chance, target in zip((0.25, 0.125, 0.625), targets, strict=True)
        ]

    return [{a: outcomes() for a in range(3 if not s else dice.randint(1, 3))} for s in range(size)]


def negated(table):
    return [
        {action: [(p, to, -r, ends) for p, to, r, ends in each] for action, each in row.items()}
        for row in table
    ]


def test_the_shop_has_putermans_values_with_and_without_a_final_payment():
    assert tui_dp.solve("inventory", 1, horizon=3).values.tolist() == PLAIN
    solution = tui_dp.solve("inventory", 1, horizon=3, initial_values=SALVAGE)
    assert solution.values.tolist() == WITH_SALVAGE
    assert solution.odds.expected_return == WITH_SALVAGE[0]


def test_an_environments_own_horizon_and_payment_can_be_overridden_or_turned_off():
    env = shop(horizon=3, initial_values=SALVAGE)
    assert tui_dp.solve(env).values.tolist() == WITH_SALVAGE
    assert list(tui_dp.steps(env))[-1].values.tolist() == WITH_SALVAGE
    assert tui_dp.solve(env, initial_values=0).values.tolist() == PLAIN
    assert tui_dp.solve(env, horizon=5).values_at(3).tolist() == WITH_SALVAGE
    assert tui_dp.solve(env, 0.9, horizon="none").values == pytest.approx(FOR_EVER)
    assert not tui_dp.solve(env, 0.9, horizon="none", sweeps=0).values.any()
    assert tui_dp.solve(env, average=True).gain == pytest.approx(2.20454545)


@pytest.mark.parametrize("method", [m for m in OPTIMISERS if m["algorithm"] != "auto"], ids=str)
def test_any_run_starts_from_given_values_and_reaches_the_same_end(method):
    start = tui_dp.solve(shop(), 0.9, initial_values={2: 50}, sweeps=0, **method)
    assert start.values.tolist() == [0, 0, 50, 0]
    end = tui_dp.solve(shop(), 0.9, initial_values={2: 50}, **method)
    assert end.converged and end.values == pytest.approx(FOR_EVER)


@pytest.mark.parametrize("seed", range(8))
def test_every_period_agrees_with_exact_arithmetic(seed):
    dice = random.Random(seed)
    table, horizon = random_table(dice, ending=seed % 2), dice.randint(1, 12)
    gamma = 1 if seed < 4 else 0.9
    final = [dice.uniform(-1, 1) * 10 ** (seed % 3 * 4) for _ in table]
    solution = tui_dp.solve(MDP.from_table(table), gamma, horizon=horizon, initial_values=final)
    exact = list(map(Fraction, final))
    for left in range(1, horizon + 1):
        q = [[oracles.backed_up(o, Fraction(gamma), exact) for o in row.values()] for row in table]
        exact = list(map(max, q))
        chosen = [row[action] for row, action in zip(q, solution.policy_at(left), strict=True)]
        assert solution.values_at(left) == pytest.approx(exact) == chosen
    assert (
        max(abs(Fraction(v) - e) for v, e in zip(solution.values, exact, strict=True))
        <= solution.error_bound
    )
    assert solution.q_values.max(axis=1) == pytest.approx(exact)
    assert solution.values_at(0).tolist() == final
    if gamma == 1:
        assert solution.odds.expected_return == pytest.approx(exact[0])


def test_a_step_limit_before_the_horizon_cuts_off_the_final_payment():
    mdp = MDP.from_table([{"stay": [(1, 0, 1)]}])
    for limit, expected in ((2, 2), (3, 103)):
        env = Environment(mdp, gamma=1, step_limit=limit, horizon=3, initial_values=100)
        assert tui_dp.solve(env).odds.expected_return == expected
        assert tui_dp.solve(env, policy="stay").odds.expected_return == expected


def ways_to_solve(criterion):
    if "horizon" in criterion:
        return [{}, {"policy": "uniform"}]
    ways = [*OPTIMISERS, {"policy": "uniform"}]
    if "average" in criterion:
        return [w for w in ways if "update" not in w and "prior" not in w.get("algorithm", "")]
    return ways


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "criterion", [{"gamma": 0.7}, {"gamma": 1}, {"horizon": 4}, {"average": True}], ids=str
)
def test_costs_mirror_negated_rewards(criterion, seed):
    dice = random.Random(seed)
    table = random_table(dice, ending=criterion.get("gamma") == 1)
    start = np.array([dice.randint(-9, 9) for _ in table]) if seed else None
    rewards = Environment(MDP.from_table(table), initial_values=start)
    costs = Environment(
        MDP.from_table(negated(table)), costs=True, initial_values=-start if seed else None
    )
    for way in ways_to_solve(criterion):
        more, less = (tui_dp.solve(env, **criterion, **way) for env in (rewards, costs))
        assert less.converged and less.costs and not more.costs
        assert np.array_equal(less.values, -more.values), way
        assert np.array_equal(less.q_values, -more.q_values)
        assert np.array_equal(less.values_at(1), -more.values_at(1))
        assert less.best_actions == more.best_actions and less.error_bound == more.error_bound
        assert (less.start_value, less.value_of(1)) == (-more.start_value, -more.value_of(1))
        assert less.odds.expected_return == -more.odds.expected_return
        assert less.gain == (None if more.gain is None else -more.gain)
        assert less.rollout()[0].total == -more.rollout()[0].total
        more, less = (next(tui_dp.steps(env, **criterion, **way)) for env in (rewards, costs))
        assert np.array_equal(less.values, -more.values)
        assert less.gain == (None if more.gain is None else -more.gain)


def test_the_backups_take_and_give_costs():
    table = [{"dear": [(1, 1, 5)], "cheap": [(1, 1, 2)]}, {"dear": [(1, 1, 1)]}]
    mdp = Environment(MDP.from_table(table), costs=True).mdp
    assert tui_dp.q_values(mdp, [0, 10], 0.5).tolist() == [[10, 7], [6, np.inf]]
    assert tui_dp.sweep(mdp, [0, 10], 0.5).tolist() == [7, 6]
    assert tui_dp.greedy(mdp, [np.inf, 10], 0.5).tolist() == [1, 0]
    with pytest.raises(InputError, match="plus infinity"):
        tui_dp.sweep(mdp, [-np.inf, 0], 0.5)


def test_under_the_average_a_states_best_q_value_is_its_relative_value():
    solution = tui_dp.solve("inventory", average=True)
    assert solution.q_values.max(axis=1) == pytest.approx([0, 3.72727273, 7.54545455, 10])


def machine(repair: float = 1.0, months: int = 0):
    """A broken machine costs 2 a step. A repair mends it for one step."""
    table = {
        "broken": {"leave": [(1, "broken", 2)], "repair": [(1, "fine", repair)]},
        "fine": {"leave": [(1, "broken", 0)]},
    }
    final = {"broken": 3} if months else None
    return Environment(
        MDP.from_table(table), gamma=1, costs=True, horizon=months or None, initial_values=final
    )


def test_vary_finds_the_switch_of_an_average_cost():
    found = tui_dp.vary(machine, "repair", (1, 6.1), average=True, points=2)
    assert [row.gain for row in found.rows] == pytest.approx([0.5, 2])
    assert [switch.at for switch in found.switches] == pytest.approx([4])


def test_vary_uses_each_models_own_horizon_and_final_payment():
    found = tui_dp.vary(lambda repair=1.0: machine(repair, 1), "repair", (1, 6.1), points=2)
    assert [row.start_value for row in found.rows] == [1, 5]
    assert [switch.at for switch in found.switches] == pytest.approx([5])
    assert found.method.horizon == 1
    rows = tui_dp.vary(machine, "months", [1, 3]).rows
    assert [row.start_value for row in rows] == [1, 2]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"average": True, "gamma": 0.9}, "cannot have a gamma of 0.9"),
        ({"average": True, "horizon": 3}, "Leave one of them out"),
        ({"average": True, "update": "in-place"}, "needs sync sweeps"),
        ({"average": True, "algorithm": "prioritized-sweeping"}, "cannot find an average"),
        ({"algorithm": "pi"}, "has a horizon of 3.*--horizon none"),
        ({"initial_values": [1, 2]}, "must be 4 numbers"),
        ({"horizon": "never"}, "whole number from 1"),
    ],
)
def test_options_that_do_not_fit_are_refused(options, words):
    with pytest.raises(InputError, match=words):
        tui_dp.solve(shop(horizon=3), **options)

"""A huge number loosens nothing elsewhere, and too few digits earn no pass."""

import numpy as np
import pytest

import tui_dp

HUGE = [-1e9, 1e9, 1e15]


def model(table, gamma=0.9):
    return tui_dp.Environment(tui_dp.MDP.from_table(table), gamma=gamma)


def to(state, reward, done=False):
    return [(1.0, state, reward, done)]


def beside(huge, reward=1.0):
    """State 0 is paid for staying, or gives up. State 1 is paid a huge amount once."""
    return model([[to(0, reward), to(2, -abs(huge), True)], [to(2, huge, True)] * 2, []])


@pytest.mark.parametrize("huge", HUGE)
@pytest.mark.parametrize("reward", [1.0, 1e-7])
def test_a_value_is_held_to_its_own_size(huge, reward):
    env, value = beside(huge, reward), 10 * reward
    assert tui_dp.check(env, values=[value, huge, 0])
    for factor in (50, 1.0012):
        assert not tui_dp.check(env, values=[factor * value, huge, 0])
        assert not tui_dp.check(env, q_values=[[factor * value, -abs(huge)], [huge] * 2, [0, 0]])


@pytest.mark.parametrize("huge", HUGE)
def test_each_period_is_held_to_its_own_size(huge):
    rows = np.array([[2.71, huge, 0], [1.9, huge, 0], [1, huge, 0], [0, 0, 0]])
    assert tui_dp.check(beside(huge), values=rows, horizon=3)
    rows[1, 0] = 1.95
    assert not tui_dp.check(beside(huge), values=rows, horizon=3)


def test_huge_rewards_that_cancel_excuse_nothing():
    env = model([[to(1, 1e9)], [to(2, 10.25 - 1e9, True)], []], gamma=1)
    assert tui_dp.check(env, values=[10.25, 10.25 - 1e9, 0])
    assert not tui_dp.check(env, values=[10.75, 10.25 - 1e9, 0])


@pytest.mark.parametrize("huge", HUGE[:2])
@pytest.mark.parametrize("pinned", [0, 1])
def test_a_relative_value_is_held_to_its_own_size(huge, pinned):
    # The round from state 0 to 1 and back gains 2 a step, and state 2 only leads into it.
    env = model([[to(1, 1.0)], [to(0, 3.0)], [to(0, huge)]])
    values = np.array([0, 1, huge - 2]) - pinned
    assert tui_dp.check(env, values=values, average=True)
    assert not tui_dp.check(env, values=values + np.array([0, 0.25, 0]), average=True)


@pytest.mark.parametrize("average", [False, True])
def test_a_worse_action_is_wrong_beside_a_huge_value(average):
    env = model([[to(0, 1.0), to(0, 0.9999)], [to(0, 1e9)] * 2])
    assert tui_dp.check(env, policy=[0, 0], average=average)
    assert not tui_dp.check(env, policy=[1, 0], average=average)


@pytest.mark.parametrize("others", [0.0, 1e9])
@pytest.mark.parametrize(("true", "given"), [((3.5, 2.5), (4, 3)), ((6.3, 0.7), (6, 1))])
def test_too_few_digits_earn_no_pass(true, given, others):
    env = model([*([to(3, amount, True)] for amount in (*true, others)), []])
    verdict = tui_dp.check(env, values=[*given, int(others), 0])
    assert (verdict.right, verdict.too_few_digits) == (False, True)
    assert tui_dp.check(env, values=[*given, int(others), 0], tolerance=0.5)


def test_a_huge_value_ahead_excuses_no_rounding():
    env = model([[to(2, -996.5)], [to(2, -997.5)], [to(2, 1000, True)]], gamma=1)
    assert tui_dp.check(env, values=[4, 3, 1000]).too_few_digits


def test_a_value_behind_a_rare_outcome_excuses_no_rounding():
    env = model([[[(1 - 1e-9, 0, 0.04, True), (1e-9, 1, 0, False)]], [to(1, 1000.5, True)]])
    assert tui_dp.check(env, values=["0.0", "1000.5"]).too_few_digits
    assert tui_dp.check(env, values=["0.04", "1000.50"])


def test_a_rounded_table_passes_where_the_goal_is_seldom_reached():
    env = tui_dp.load("frozen-lake", size=16, holes=0.2, seed=1)
    assert tui_dp.check(env, tui_dp.solve(env, 0.9).values.round(3), gamma=0.9)


def test_a_huge_constant_excuses_no_relative_value():
    env = model([[to(1, 1e9)], [to(2, 0)], [to(1, 10)]])
    values = np.array([0, 5 - 1e9, 10 - 1e9])
    assert tui_dp.check(env, values=values, average=True)
    verdict = tui_dp.check(env, values=values + np.array([0, 0, 490.25]), average=True)
    assert verdict.wrong.tolist() == [False, False, True] and verdict.state == 2


@pytest.mark.parametrize(
    ("table", "gamma"),
    [
        ([[to(0, 0.99), to(0, 1)]], 1 - 1e-9),
        ([[to(0, -1.5, True), to(1, -1e14)], [to(1, 1e14 - 1, True)] * 2], 1),
    ],
)
def test_a_loss_that_one_step_hides_is_not_blamed_on_circles(table, gamma):
    verdict = tui_dp.check(model(table, gamma), policy=[0] * len(table))
    assert not verdict.right and not verdict.causes and "never arrive" not in str(verdict)


def test_too_few_digits_earn_no_pass_in_a_table_of_periods():
    env = model([[to(0, 1.1)], [to(1, 2.1)]], gamma=1)
    assert tui_dp.check(env, values=[[3, 6], [2, 4], [1, 2], [0, 0]], horizon=3).too_few_digits


# Sutton and Barto, figures 4.1, 3.2 and 3.5
@pytest.mark.parametrize(
    ("name", "options", "table"),
    [
        ("small-gridworld", {"sweeps": 2}, "0 -1.7 -2 -2 -1.7 -2 -2 -2 -2 -2 -2 -1.7 -2 -2 -1.7 0"),
        (
            "small-gridworld",
            {"sweeps": 3},
            "0 -2.4 -2.9 -3 -2.4 -2.9 -3 -2.9 -2.9 -3 -2.9 -2.4 -3 -2.9 -2.4 0",
        ),
        (
            "small-gridworld",
            {"sweeps": 10},
            "0 -6.1 -8.4 -9 -6.1 -7.7 -8.4 -8.4 -8.4 -8.4 -7.7 -6.1 -9 -8.4 -6.1 0",
        ),
        (
            "teleport-gridworld",
            {},
            "3.3 8.8 4.4 5.3 1.5 1.5 3 2.3 1.9 0.5 0.1 0.7 0.7 0.4 -0.4 "
            "-1 -0.4 -0.4 -0.6 -1.2 -1.9 -1.3 -1.2 -1.4 -2",
        ),
        (
            "teleport-gridworld",
            {"policy": None},
            "22 24.4 22 19.4 17.5 19.8 22 19.8 17.8 16 17.8 19.8 17.8 16 14.4 "
            "16 17.8 16 14.4 13 14.4 16 14.4 13 11.7",
        ),
    ],
)
def test_the_books_rounded_tables_pass(name, options, table):
    verdict = tui_dp.check(name, values=table.split(), **{"policy": "uniform"} | options)
    assert verdict.right, str(verdict)

"""The public backup functions, against sums that are small enough to do on paper."""

import numpy as np
import pytest

import tui_dp
from tui_dp import MDP, InputError

MODEL = MDP.from_table(
    {
        "a": {"stay": [(1, "a", 1)], "go": [(0.5, "b", 0), (0.5, "a", 4, True)]},
        "b": {"go": [(1, "a", 2)]},
        "c": {},
    }
)
FUNCTIONS = [tui_dp.q_values, tui_dp.greedy, tui_dp.sweep]


def test_q_values_let_nothing_flow_through_an_ending():
    expected = [[1 + 0.5 * 10, 2 + 0.25 * 20], [-np.inf, 2 + 0.5 * 10], [-np.inf, -np.inf]]
    assert tui_dp.q_values(MODEL, [10, 20, 0], 0.5).tolist() == expected


def test_greedy_gives_positions_and_the_first_action_on_a_tie():
    assert tui_dp.greedy(MODEL, [10, 20, 0], 0.5).tolist() == [1, 1, -1]
    assert tui_dp.greedy(MODEL, [10, 16, 0], 0.5).tolist() == [0, 1, -1]


def test_a_sweep_reads_old_values_unless_it_is_in_place():
    values = np.array([10.0, 20, 5])
    assert tui_dp.sweep(MODEL, values, 0.5).tolist() == [7, 7, 0]
    assert tui_dp.sweep(MODEL, values, 0.5, in_place=True).tolist() == [7, 5.5, 0]
    assert values.tolist() == [10, 20, 5]


def test_sweeps_from_zeros_are_value_iteration():
    mdp, values = tui_dp.load("FrozenLake-v1").mdp, [0] * 16
    for _ in range(12):
        values = tui_dp.sweep(mdp, values, 0.9)
    assert values.tobytes() == tui_dp.solve(mdp, 0.9, sweeps=12).values.tobytes()


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize(
    ("mdp", "values", "gamma", "words"),
    [
        (MODEL, [0, 0], 0.9, r"3 numbers, one for each state, not of shape \(2,\)"),
        (MODEL, {"a": 0}, 0.9, "in a list or an array"),
        (MODEL, [0, np.nan, 0], 0.9, "state 'b': its value is nan"),
        (MODEL, [0, 0, 0], 1.5, "gamma"),
        (tui_dp.Environment(MODEL), [0, 0, 0], 0.9, "expected an MDP, not Environment"),
    ],
)
def test_bad_arguments_are_explained(function, mdp, values, gamma, words):
    with pytest.raises(InputError, match=words):
        function(mdp, values, gamma)

"""An environment may carry costs, a horizon and initial values, and keeps them when stored."""

import json
from dataclasses import replace

import pytest

import tui_dp
from tui_dp import MDP, Environment, InputError
from tui_dp.export.record import as_json

TABLE = {"new": {"run": [(0.5, "new", 1), (0.5, "old", 3)]}, "old": {"fix": [(1, "new", 0)]}}


def test_costs_are_negated_once_however_often_the_environment_is_copied():
    env = Environment(MDP.from_table(TABLE), costs=True)
    for copy in (env, replace(env, gamma=0.5), Environment(env.mdp)):
        assert copy.costs
        assert copy.mdp.table.reward.tolist() == [-2, 0]
        assert str(copy.mdp.for_user(copy.mdp.table.reward).tolist()) == "[2.0, 0.0]"


@pytest.mark.parametrize(
    ("given", "held"), [(4, [-4, -4]), ([1, 2], [-1, -2]), ({"old": 5}, [0, -5])]
)
def test_initial_values_are_given_as_costs_too(given, held):
    env = Environment(MDP.from_table(TABLE), costs=True, initial_values=given)
    assert env.starting_values.tolist() == held


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"horizon": 0}, "the horizon must be a whole number above 0"),
        ({"initial_values": [1]}, "must be 2 numbers"),
        ({"initial_values": ["a", "b"]}, "must be 2 numbers"),
        ({"initial_values": [1, float("nan")]}, "state 'old': its initial value is nan"),
        ({"initial_values": {"odl": 1}}, "there is no state 'odl'"),
    ],
)
def test_parts_that_do_not_fit_are_refused(parts, message):
    with pytest.raises(InputError, match=message):
        Environment(MDP.from_table(TABLE), **parts)


def test_a_stored_model_keeps_its_objective():
    parts = {"costs": True, "horizon": 3, "initial_values": [0, 7], "approximation": "a grid"}
    stored = json.loads(as_json(tui_dp.pack(Environment(MDP.from_table(TABLE), **parts))))
    assert (stored["about"]["tui_dp_model"], stored["cost"]) == (2, [1, 3, 0])
    env = tui_dp.unpack(stored)
    assert (env.costs, env.horizon, env.approximation) == (True, 3, "a grid")
    assert env.starting_values.tolist() == [0, -7]
    assert env.mdp.table.reward.tolist() == [-2, 0]


def test_a_model_with_no_new_parts_is_still_stored_in_format_1():
    assert tui_dp.pack(Environment(MDP.from_table(TABLE)))["about"]["tui_dp_model"] == 1

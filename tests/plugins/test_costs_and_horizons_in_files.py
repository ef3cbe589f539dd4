"""Model files hold costs, a horizon and what is paid at its end."""

import io
from pathlib import Path

import numpy as np
import pytest

import tui_dp
from tui_dp import InputError

DATA = Path(__file__).parent.parent / "data"
YAML = """\
gamma: 1
horizon: 2
initial_values: {worn: 7}
states:
  good:
    run: [{to: good, p: 1/2, cost: 1}, {to: worn, p: 1/2, cost: 3}]
    fix: {to: good, cost: .inf}
  worn:
    run: {to: worn, cost: 4}
    fix: {to: good, cost: 6}
"""
CSV = """\
state,action,next,p,cost,gamma,horizon,initial value
good,run,good,1/2,1,1,2,
good,run,worn,1/2,3,,,
good,fix,good,1,inf,,,
worn,run,worn,1,4,,,7
worn,fix,good,1,6,,,7
"""
P = [[[0.5, 0.5], [1, 0]], [[0, 1], [1, 0]]]
C = [[2, np.inf], [4, 6]]


def npz(**arrays):
    stream = io.BytesIO()
    np.savez(stream, **arrays)
    return stream.getvalue()


def assert_is_the_machine(env):
    assert (env.costs, env.horizon, env.gamma) == (True, 2, 1)
    assert env.mdp.for_user(env.mdp.table.reward).tolist() == [2, 4, 6]
    assert env.mdp.for_user(env.starting_values).tolist() == [0, 7]


def test_each_format_gives_the_same_model_of_costs(opened):
    assert_is_the_machine(opened(YAML, "m.yaml"))
    assert_is_the_machine(opened(CSV, "m.csv"))
    arrays = npz(P=P, C=C, gamma=1, horizon=2, initial_values=[0, 7])
    assert_is_the_machine(opened(arrays, "m.npz", order="SAS"))


def test_a_model_stored_in_format_2_opens():
    env = tui_dp.load(DATA / "format-2.json")
    assert_is_the_machine(env)
    assert env.approximation == "two grades of wear"


@pytest.mark.parametrize(("given", "held"), [("[0, 7]", [0, 7]), ("5", [5, 5])])
def test_initial_values_may_be_a_list_or_one_number(opened, given, held):
    env = opened(YAML.replace("{worn: 7}", given), "m.yaml")
    assert env.mdp.for_user(env.starting_values).tolist() == held


def test_a_reward_of_minus_infinity_forbids_an_action_too(opened):
    for text, name in ((YAML.replace(".inf", "inf"), "m.yaml"), (CSV, "m.csv")):
        env = opened(text.replace("cost", "reward").replace("inf", "-inf"), name)
        assert not env.costs and env.mdp.table.reward.tolist() == [2, 4, 6]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("cost: 4", "reward: 4", "line 9: this is a reward, but line 6 has a cost"),
        (".inf", "-.inf", "line 7: a cost cannot be -.inf. To forbid the action, write inf"),
        ("cost: 4", "cost: nan", "line 9: expected a number"),
        ("cost: 3", "cost: inf", "state 'good': every action has an infinite cost"),
        ("cost: 3", "cost: 1e200", r"a cost is 1e\+200"),
        ("horizon: 2", "horizon: 2.5", "line 2: expected a whole number"),
        ("{worn: 7}", "{warn: 7}", "line 3: there is no state 'warn'"),
        ("7}\nstates:", "7, sold: 1}\nstates:\n  sold:", "line 3: 'sold' is terminal"),
        ("{worn: 7}", "[7]", "line 3: expected a number for each of the 2 states"),
    ],
)
def test_a_faulty_yaml_model_is_refused_in_its_own_terms(opened, old, new, message):
    with pytest.raises(InputError, match=message):
        opened(YAML.replace(old, new), "m.yaml")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("gamma", "reward", "line 1: a model has rewards or costs, not both"),
        ("inf", "-inf", "line 4: the cost '-inf' is not a clear number"),
        ("6,,,7", "6,,,8", "line 6: the state 'worn' has two different initial values"),
        ("6,,,7", "6,,3,7", "the column horizon holds several"),
        ("1,1,2,", "1,1,0,", "the horizon must be a whole number above 0"),
    ],
)
def test_a_faulty_table_is_refused(opened, old, new, message):
    with pytest.raises(InputError, match=message):
        opened(CSV.replace(old, new), "m.csv")


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"C": C, "R": C}, "rewards or costs, not both"),
        ({"C": C, "cost": C}, "two arrays stand for C"),
        ({"C": np.negative(C)}, "a cost cannot be -inf"),
        ({"C": [1, 2, 3]}, "C has shape"),
        ({"C": ["a", "b"]}, "C must be an array of numbers"),
        ({"C": C, "horizon": [1, 2]}, "the horizon must be a whole number"),
    ],
)
def test_faulty_arrays_are_refused(opened, arrays, message):
    with pytest.raises(InputError, match=message):
        opened(npz(P=P, **arrays), "m.npz", order="SAS")


@pytest.mark.parametrize("suffix", [".json", ".npz", ".csv", ".tsv"])
def test_an_exported_model_keeps_its_objective(cli, suffix):
    cli("export", DATA / "format-2.json", "--model", "--out", f"m{suffix}")
    env = tui_dp.load(f"m{suffix}")
    assert_is_the_machine(env)
    assert env.approximation == "two grades of wear"

"""Costs, horizons, the average and approximations, as `solve` prints them."""

from pathlib import Path

import pytest

SHOP = ("solve", "inventory", "--gamma", 1, "--horizon", 3)
PLUGIN = """
import tui_dp

TABLE = {
    "home": {"bus": [(1, "work", 3, True)], "taxi": [(1, "work", 9, True)]},
    "jam": {"bus": [(1, "jam", 1)]},
    "work": {},
}

def commute(grid: bool = False):
    mdp, words = tui_dp.MDP.from_table(TABLE), "a grid of 3 points" if grid else ""
    return tui_dp.Environment(mdp, gamma=1, costs=True, approximation=words)

@tui_dp.hookimpl
def register_environments(register):
    register("commute", commute)
"""


@pytest.fixture
def commute(cli):
    Path("commute.py").write_text(PLUGIN)
    return lambda *words: cli("solve", "commute", "--plugin", "commute.py", *words)


@pytest.mark.parametrize(
    "text", ["[0, 2, 4, 6]", "0\n2\n4\n6\n", '{"3": 6, "2": 4, "1": 2, "0": 0}']
)
def test_a_file_gives_the_final_payment(cli, text):
    Path("final.txt").write_text(text)
    result = cli(*SHOP, "--initial-values", "final.txt", "--json").json
    assert result["values"] == [5.125, 8.65625, 12.5625, 15.125]
    assert result["initial_values"] == [0, 2, 4, 6]


@pytest.mark.parametrize("text", ["[0, 2, 4]", "[0, 2, null, 6]", "[0, 2, Infinity, 6]"])
def test_a_file_without_a_number_for_each_state_is_refused(cli, text):
    Path("final.txt").write_text(text)
    assert cli(*SHOP, "--initial-values", "final.txt").status == 2


def test_every_period_is_in_the_json_and_the_changes_are_printed(cli):
    result = cli(*SHOP, "--json").json  # The figures are those of Puterman, section 4.6.1.
    assert result["policy_by_steps_left"] == [[0, 0, 0, 0], [2, 0, 0, 0], [3, 0, 0, 0]]
    assert result["values_by_steps_left"][:2] == [[0, 5, 6, 5], [2, 6.25, 10, 10.5]]
    assert "steps left 3 2 1 state 0 3 2 0" in " ".join(cli(*SHOP).out.split())


def test_the_average_has_a_gain_relative_values_and_shares_of_time(cli):
    result = cli("solve", "inventory", "--average", "--json").json
    assert result["gain"] == pytest.approx(2.20454545)
    assert result["values"] == pytest.approx([0, 3.72727273, 7.54545455, 10])
    assert result["long_run"] == pytest.approx([0.30681818, 0.31818182, 0.27272727, 0.10227273])
    out = cli("solve", "inventory", "--average").out
    assert "gain 2.2045455 a step" in out and "30.7%" in out and "γ" not in out


def test_a_model_of_costs_is_printed_in_costs(commute):
    out = commute().out
    assert "start cost 3 " in out and "1 state trapped" in out
    assert not any(word in out for word in ("-3", "-inf", "reward", "return"))
    result = commute("--json").json
    assert result["costs"] and result["values"] == [3, None, 0]


def test_the_summary_of_a_large_model_is_in_costs(cli):
    rows = [f"  s{n}x: {{go: [{{to: s{n + 1}x, cost: 2}}]}}" for n in range(500)]
    Path("road.yaml").write_text("\n".join(["gamma: 1", "states:", *rows, "  s500x: {}"]))
    assert "with costs from 2 to 1" in cli("solve", "road.yaml").out


def test_a_model_that_is_trapped_everywhere_is_pointed_to_the_average(cli, commute):
    Path("toil.json").write_text('{"0": {"work": [[1, 0, -1, false]]}}')
    assert "--average" in cli("solve", "toil.json", "--gamma", 1).out
    assert "--average" not in commute().out


def test_an_approximation_says_so_and_gives_no_odds(commute):
    out = commute("--set", "grid=true").out
    assert (
        "a grid of 3 points" in out
        and "for the approximate model" in out
        and "ends 100%" not in out
    )
    result = commute("--set", "grid=true", "--json").json
    assert result["approximation"] == "a grid of 3 points" and result["success_probability"] is None


def test_the_average_has_no_gamma_to_give_or_vary(cli):
    assert "cannot have a gamma" in cli("solve", "forest", "--average", "--gamma", 0.9).err
    assert "no gamma to vary" in cli("vary", "forest", "gamma=0:1", "--average").err

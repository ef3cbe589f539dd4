import csv
from pathlib import Path

import pytest

import tui_dp

WORLD = "vary", "four-by-three", "step_reward=-1:0.5", "--points", "4"


def test_the_table_has_rows_switches_and_how_finely_it_searched(cli):
    status, out, _ = cli(*WORLD, "--algorithm", "vi", "--ascii")
    assert status == 0 and out.isascii()
    assert "step_reward start value success sweeps" in " ".join(out.split())
    assert "No answer at step_reward = 0.5" in out and "at most 0.5 apart" in out
    assert "at -0.731138  state 2,0: right" in out


def test_a_learners_work_is_counted_in_episodes(cli):
    learner = "--algorithm", "q-learning", "--training-episodes", 7
    words = " ".join(cli("vary", "two-prizes", "gamma=0.5,0.9", *learner).out.split())
    assert "episodes 0.5 " in words and " 7 0.9 " in words and "sweeps" not in words


def test_json_has_a_row_for_a_refused_value(cli):
    data = cli(*WORLD, "--json").json
    assert [row["value"] for row in data["rows"]] == [-1, -0.5, 0, 0.5]
    assert data["rows"][2]["start_value"] == pytest.approx(1)
    assert data["rows"][3]["policy"] is None and "unbounded" in data["rows"][3]["error"]
    first = data["switches"][0]
    assert first["at"] == pytest.approx(-0.731138, abs=1e-6)
    assert [data["states"][state] for state in first["states"]] == ["(2, 0)"]


def test_a_list_of_words_keeps_its_order_and_each_row_its_own_states(cli):
    data = cli("vary", "FrozenLake-v1", "map_name=8x8,4x4", "--json").json
    assert [row["value"] for row in data["rows"]] == ["8x8", "4x4"]
    assert (len(data["states"]), len(data["rows"][1]["states"])) == (64, 16)
    assert [switch["at"] for switch in data["switches"]] == ["4x4"]


def test_a_map_from_a_file_is_varied(cli):
    # Paid to move, one stops heading for the goal.
    Path("map.txt").write_text("#####\n#S.G#\n#####\n")
    data = cli("vary", "map.txt", "step_reward=-1:0.9", "--gamma", "0.9", "--json").json
    assert [switch["at"] for switch in data["switches"]] == [0]


def test_csv_tells_rows_from_switches_and_is_not_replaced_unasked(cli):
    assert cli(*WORLD, "--out", "found.csv").status == 0
    lines = list(csv.DictReader(Path("found.csv").read_text("utf-8-sig").splitlines()))
    assert [line["kind"] for line in lines] == ["row"] * 4 + ["switch"] * 6
    assert float(lines[4]["value"]) == pytest.approx(-0.731138, abs=1e-6)
    assert "--force" in cli(*WORLD, "--out", "found.csv").err


def test_the_figure_explains_its_marks(cli):
    assert cli(*WORLD, "--out", "found.svg").status == 0
    text = Path("found.svg").read_text("utf-8")
    assert all(words in text for words in ("policy switches", "no answer", "chance of success"))


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("four-by-three gamma", "NAME=LOW:HIGH"),
        ("four-by-three gama=0:1", "Did you mean 'gamma'"),
        ("four-by-three gamma=0:2", "from 0 to 1"),
        ("four-by-three gamma=0:1:0.1", "--points"),
        ("four-by-three gamma=0:1 --points 1", "from 2 to 10,000"),
        ("four-by-three slip=0:1 --set slip=0", "slip is varied"),
        ("four-by-three step_reward=1,2", "no value has an answer"),
        ("four-by-three gamma=0:1 --out a.txt", "unknown kind of file"),
        ("gambler goal=2.5:9", "a whole number"),
        ("FrozenLake-v1 is_slippery=0:1", "is_slippery=true,false"),
        ("- slip=0:1", "only once"),
        ("inventory horizon=0:3", "from 1"),
        ("inventory horizon=1:2000000", "2,000,000 is too long"),
        ("inventory horizon=1.5:3", "a whole number"),
        ("inventory horizon=1:3 --horizon 2", "horizon is varied"),
        ("inventory horizon=1:3 --horizon none", "horizon is varied"),
        ("inventory horizon=1:3 --average", "no horizon to vary"),
        ("inventory horizon=1:3 --algorithm pi", "tui-dp: a horizon is solved by"),
    ],
)
def test_bad_input_is_refused(cli, words, complaint):
    status, out, err = cli("vary", *words.split())
    assert (status, out) == (2, "") and complaint in err


def test_a_number_in_a_file_is_refused_with_the_way_to_vary_it(cli):
    Path("wait.yaml").write_text("states:\n  here:\n    wait: {to: here, cost: 1}\n")
    assert "parameter of a Python function" in cli("vary", "wait.yaml", "cost=1:3").err
    assert "Python function" not in cli("vary", "inventory", "nothing=1:3").err


def test_the_horizon_is_varied_and_its_switches_are_the_first_steps(cli):
    # Puterman, section 4.6: an empty shop orders 0, 2 and 3 with one, two and three months left.
    question = "vary", "inventory", "horizon=1:3", "--gamma", 1
    data = cli(*question, "--json").json
    assert [row["start_value"] for row in data["rows"]] == pytest.approx([0, 2, 4.1875])
    assert [switch["at"] for switch in data["switches"]] == [2, 3]
    out = cli(*question).out
    assert "for the first step switches twice" in out and "from 2 to 3  state 0: 2 → 3" in out
    assert "sweeps" not in out
    paid = cli(*question, "--initial-values", 10, "--json").json
    assert [row["start_value"] for row in paid["rows"]] == pytest.approx([10, 12, 14.1875])


def test_a_setting_called_horizon_comes_before_the_plans_horizon():
    def paying(horizon: int = 1):
        return tui_dp.MDP.explore(0, ["end"], lambda state, action: [(1, 0, 7 * horizon, True)])

    assert [row.start_value for row in tui_dp.vary(paying, "horizon", [1, 2]).rows] == [7, 14]
    assert [row.start_value for row in tui_dp.vary(paying(), "horizon", [1, 2]).rows] == [7, 7]


def test_a_file_is_written_and_the_switches_are_still_told(cli):
    out = cli("vary", "inventory", "horizon=1:3", "--gamma", 1, "--out", "found.svg").out
    assert "state 0: 2 → 3" in out
    assert "from 2 to 3, state 0: 2 → 3" in Path("found.svg").read_text("utf-8")


@pytest.mark.parametrize(
    ("span", "values"),
    [
        ("0.3:0.99", [0.3, 0.4, 0.5, 0.6, 0.69, 0.79, 0.89, 0.99]),
        ("0:0.5", [0, 0.125, 0.25, 0.375, 0.5]),
    ],
)
def test_a_range_has_round_values(cli, span, values):
    data = cli("vary", "forest", f"gamma={span}", "--points", len(values), "--json").json
    assert [row["value"] for row in data["rows"]] == values


def test_the_switches_come_first_and_a_long_table_is_brief(cli):
    lines = cli("vary", "two-prizes", "gamma=0.7:0.8").out.splitlines()
    assert "switches at least" in lines[2] and "at 0.719" in lines[3]
    assert [float(line.split()[0]) for line in lines[7:18]] == [(70 + k) / 100 for k in range(11)]
    assert "11 of 101 rows" in lines[18]

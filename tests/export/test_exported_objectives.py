"""Exports show costs as costs, every period of a horizon, the average, and an approximation."""

import csv
import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure

import tui_dp
from tui_dp.export import animation, state_rows
from tui_dp.figures.long_run import long_run_picture
from tui_dp.figures.sheet import picture_file
from tui_dp.figures.time_left import TimeLeftChart
from tui_dp.scene.display import Display
from tui_dp.scene.time_left import time_left_of

MACHINE = Path(__file__).parent.parent / "data" / "format-2.json"  # costs, with a horizon of 2
# Puterman's inventory, from his sections 4.6 and 8.5
PERIODS = [[0, 5, 6, 5], [2, 6.25, 10, 10.5], [4.1875, 8.0625, 12.125, 14.1875]]
ORDERS = [[0, 0, 0, 0], [2, 0, 0, 0], [3, 0, 0, 0]]
GAIN, RELATIVE, SHARES = 97 / 44, [0, 41 / 11, 83 / 11, 10], np.array([27, 28, 24, 9]) / 88
THREE_MONTHS = ("inventory", "--horizon", 3, "--gamma", 1)


def columns(name):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    return {key: [row[key] for row in rows] for key in rows[0]}


def numbers(cells):
    return list(map(float, cells))


def texts(name):
    return [each.text for each in ElementTree.parse(name).findall(".//{*}text")]


def test_a_csv_holds_every_period_and_check_reads_the_last(cli):
    cli("export", *THREE_MONTHS, "--out", "r.csv")
    table = columns("r.csv")
    assert table["steps_left"] == list("111122223333")
    assert numbers(table["value"]) == np.ravel(PERIODS).tolist()
    assert numbers(table["policy"]) == numbers(table["best_actions"]) == np.ravel(ORDERS).tolist()
    assert numbers(table["q 1"][::4]) == [-1, 0.25, 33 / 16]
    assert cli("check", *THREE_MONTHS, "--values", "r.csv").out.startswith("Right")


def test_too_many_periods_are_refused(cli, monkeypatch):
    monkeypatch.setattr(state_rows, "MAX_PERIOD_ROWS", 11)
    assert "over 11 rows" in cli("export", *THREE_MONTHS, "--out", "r.csv").err
    assert not Path("r.csv").exists()


def test_the_figure_of_a_horizon_shows_each_period_s_policy():
    solution = tui_dp.solve("inventory", gamma=1, horizon=3)
    ax = Figure().add_subplot()
    TimeLeftChart(solution.env, time_left_of(solution)).draw(ax, Display.of(solution))
    cells = {text.get_position(): int(text.get_text()) for text in ax.texts}
    assert [[cells[left, stock] for stock in range(4)] for left in (1, 2, 3)] == ORDERS


def test_costs_stay_costs_and_an_approximation_says_so(cli):
    for suffix in ("csv", "npz", "json", "md", "tex", "svg"):
        cli("export", MACHINE, "--out", f"r.{suffix}")
    # With one step left, good costs 2 + 7/2 and worn 6. With two, 2 + 11.5/2 and 4 + 6.
    table, arrays = columns("r.csv"), np.load("r.npz")
    assert numbers(table["cost"]) == [5.5, 6, 7.75, 10]
    assert table["q fix"] == ["", "6.0", "", "11.5"]
    assert arrays["costs"] and arrays["values_by_steps_left"].tolist() == [[5.5, 6], [7.75, 10]]
    assert json.loads(Path("r.json").read_text())["q_values"] == [[7.75, None], [10, 11.5]]
    assert {"cost to go", "7.75", "steps left"} <= set(texts("r.svg"))
    assert arrays["approximation"] == table["approximation"][0] == "two grades of wear"
    for name in ("r.md", "r.tex", "r.svg"):
        written = Path(name).read_text("utf-8")
        assert "an approximation: two grades of wear" in written and "7.75" in written


def test_a_gif_adds_up_costs(cli, monkeypatch):
    frames = []
    monkeypatch.setattr(animation, "write_gif", lambda stream, given: frames.extend(given))
    Path("m.yaml").write_text("states: {a: {go: {to: b, cost: 3}}, b: {}}")
    cli("export", "m.yaml", "--out", "r.gif")
    assert "1 step · total cost 3" in frames[-1].title


@pytest.mark.parametrize("name", [int, "stage {}".format])
def test_the_picture_of_the_shares_covers_the_states_that_hold_the_time(name):
    # Every state leads to the round of 500, 501, 502 and 503.
    following = {name(state): name(500 + (state + 1) % 4) for state in range(1000)}
    mdp = tui_dp.MDP.explore(
        list(following), ["go"], lambda state, action: [(1, following[state], 1, False)]
    )
    env = tui_dp.Environment(mdp, start=name(0), layout=tui_dp.Plot())
    ax = Figure().subplots()
    long_run_picture(env).draw(ax, Display.of(tui_dp.solve(env, average=True)))
    assert ax.get_title("left") == "only 4 of the 1,000 states, with 100% of the time"
    low, high = ax.get_xlim()
    ticks = {tick.get_position()[0]: tick.get_text() for tick in ax.get_xticklabels()}
    bars = [segment[0][0] for segment in ax.collections[0].get_segments()]
    assert high - low < 5
    assert [ticks[bar] for bar in bars] == [str(name(state)) for state in range(500, 504)]


def test_the_average_comes_with_its_gain_and_its_shares(cli):
    for suffix in ("csv", "npz", "md", "svg"):
        cli("export", "inventory", "--average", "--out", f"r.{suffix}")
    table, arrays = columns("r.csv"), np.load("r.npz")
    for key, column, right in (
        ("values", "value", RELATIVE),
        ("long_run", "long_run", SHARES),
        ("gain", "gain", GAIN),
    ):
        assert arrays[key] == pytest.approx(right, abs=1e-5)
        assert np.array(numbers(table[column])) == pytest.approx(right, abs=1e-5)
    document = Path("r.md").read_text()
    assert "The gain is 2.20455" in document and "| 3 | 0.102273 |" in document
    assert {"relative value", "10.2%"} <= set(texts("r.svg"))


@pytest.mark.parametrize("suffix", ["json", "npz", "csv"])
def test_an_exported_model_takes_the_horizon_that_is_asked_for(cli, suffix):
    Path("end.txt").write_text("0 2 4 6")
    cli("export", *THREE_MONTHS, "--initial-values", "end.txt", "--model", "--out", f"m.{suffix}")
    assert tui_dp.solve(f"m.{suffix}").values.tolist() == [5.125, 8.65625, 12.5625, 15.125]
    cli("export", f"m.{suffix}", "--horizon", "none", "--model", "--out", f"n.{suffix}")
    endless = tui_dp.load(f"n.{suffix}")
    assert endless.horizon is None and endless.initial_values is None


def test_a_model_file_cannot_hold_the_average(cli):
    assert "cannot hold" in cli("export", "inventory", "--average", "--model", "--out", "m.csv").err


def test_vary_names_costs_and_gives_the_gain(cli):
    cli("vary", MACHINE, "gamma=0,1", "--out", "costs.csv")
    assert numbers(columns("costs.csv")["start_cost"][:2]) == [2, 7.75]
    # Waiting earns 4 in the oldest age, where the forest is after two years with no fire.
    question = ("vary", "forest", "fire=0.1,0.5", "--average")
    cli(*question, "--out", "gains.csv")
    assert numbers(columns("gains.csv")["gain"]) == pytest.approx([4 * 0.9**2, 4 * 0.5**2])
    assert cli(*question, "--json").json["rows"][0]["gain"] == pytest.approx(3.24)
    assert "3.24" in cli(*question).out


def test_an_approximation_on_axes_shows_its_values_beside_its_policy():
    table = {(x, y): {"stay": [(1, (x, y), x)]} for x in range(3) for y in range(3)}
    env = tui_dp.Environment(tui_dp.MDP.from_table(table), approximation="a grid")
    Path("r.svg").write_bytes(picture_file(Display.of(tui_dp.solve(env)), "svg"))
    assert {"value", "stay", "an approximation: a grid"} <= set(texts("r.svg"))


@pytest.mark.parametrize("name", ["four-by-three", "inventory"])
def test_check_does_not_take_a_document_s_shares_for_its_answer(cli, name):
    cli("export", name, "--average", "--out", "r.md")
    for option in ("--values", "--policy"):
        assert cli("check", name, "--average", option, "r.md").out.startswith("Right")

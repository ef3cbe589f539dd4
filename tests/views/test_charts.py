"""The convergence plot and the histogram of returns."""

import re

import numpy as np
import pytest

import tui_dp
from tui_dp.session.session import Session
from tui_dp.solvers.method import Method
from tui_dp.views.panel.charts import LogScale, draw_convergence, draw_spread

DOTS = re.compile("[\u2801-\u28ff]")


def finished(name, gamma=None, rival=None):
    session = Session(tui_dp.load(name), gamma, Method())
    if rival:
        session.compare(*rival)
    session.go(10**6)
    for history in session.histories:
        history.learn(history.run.target.truth().values)
    return session.timeline().runs


def test_an_error_of_zero_is_drawn_at_zero():
    # The far corner is six moves from the goal, so the sixth sweep is exact.
    rows = draw_convergence(finished("corner-grid", gamma=1), 40, 14).text().splitlines()
    labelled = {row.split("┤")[0].strip(): row for row in rows if "┤" in row}
    assert list(labelled) == ["5", "2", "1", "0"]
    assert len(labelled["0"]) == 40 and DOTS.fullmatch(labelled["0"][-1])
    assert not any(DOTS.search(row[38:]) for row in rows if row is not labelled["0"])
    assert ["step", *"01234567"] in [row.split() for row in rows]


def test_a_comparison_draws_both_runs_and_dashes_the_second():
    runs = finished("four-by-three", gamma=0.5, rival=(0.95, Method()))
    text = draw_convergence(runs, 60, 20).text()
    assert "⠒⠒⠒ A true error" in text and "⠒ ⠒ B true error" in text
    plot = [row.ljust(60) for row in text.split("└")[0].splitlines()]
    inked = "".join("x" if any(DOTS.match(row[x]) for row in plot) else " " for x in range(60))
    # The run with the low gamma ends first, which leaves the other alone at the right.
    assert "x" * 12 in inked[:25] and " x" in inked[45:]


def test_many_returns_are_counted_in_round_ranges():
    rows = draw_spread([*range(30), 0, 0], 40, 5).text().splitlines()
    assert rows[0].split() == ["return", "│episodes"]
    counted = [(row.split("┤")[0].strip(), row.split()[-1]) for row in rows[1:]]
    assert counted == [("[20, 30)", "10"), ("[10, 20)", "10"), ("[0, 10)", "12")]


def test_returns_that_would_look_alike_are_told_apart():
    labels = [row.split("┤")[0] for row in draw_spread([1.0001, 1.0002], 40, 5).text().splitlines()]
    assert len(set(labels)) == len(labels) > 2


@pytest.mark.parametrize("width", [0, 5, 16, 24])
def test_charts_fit_any_room(width):
    runs = finished("corner-grid", gamma=1, rival=(0.5, Method()))
    for height in range(12):
        assert draw_convergence(runs[:1], width, height).height == height
        assert draw_convergence(runs, width, height).height == height
        assert draw_spread([-3, -1, 0, 2.5, 7], width, height).height == height


def test_a_narrow_range_of_errors_fills_the_plot():
    scale = LogScale.of(np.array([20.0, 18.0, 17.0]), height=20)
    assert scale.heights(np.array([17.0, 20.0])) == pytest.approx([0, 1], abs=1e-4)
    assert (scale.labels()[0], scale.labels()[19]) == ("20.0", "17.0")


def test_a_log_scale_of_about_one_power_is_labelled_all_the_way_down():
    labels = LogScale.of(np.array([0.863, 0.047]), height=9).labels()
    assert [labels[row] for row in sorted(labels)] == ["0.5", "0.2", "0.1", "0.05"]

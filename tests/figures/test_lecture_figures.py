"""Sweeps side by side, Q-values, and several algorithms in one plot."""

import io
import re
from pathlib import Path

import numpy as np
import pytest
from matplotlib.text import Text

import tui_dp


def written(ax):
    return {tuple(np.round(text.get_position(), 2)): text.get_text() for text in ax.texts}


def words(figure):
    return [text.get_text() for text in figure.findobj(Text)]


def test_the_sweeps_are_those_of_the_books_figure_on_one_scale():
    whole, *panels = tui_dp.plot("small-gridworld", policy="uniform", figure="sweeps").axes
    assert [ax.get_title() for ax in panels[:5]] == [f"sweep {k}" for k in (0, 1, 2, 3, 10)]
    beside_the_exit = [float(written(ax)[1, 0]) for ax in panels]
    assert beside_the_exit == pytest.approx([0, -1, -1.7, -2.4, -6.1, -14], abs=0.051)
    (bar,) = whole.child_axes
    assert bar.get_ylim() == pytest.approx((-22, 0))
    once, twice = (ax.collections[0].get_array()[0, 3] for ax in panels[1:3])
    assert (once != twice).any()  # On a scale of its own, each would be its panel's palest.


def test_the_end_stands_for_sweeps_that_the_run_does_not_reach():
    _, *panels = tui_dp.plot("corner-grid", figure="sweeps", at="50,2,end").axes
    assert [ax.get_title() for ax in panels] == [
        "sweep 2",
        "sweep 7 · converged\nthe run has no sweep 50",
    ]


def headings(figure):
    return [ax.get_title().split("\n") for ax in figure.axes[1:]]


def test_a_run_with_no_sweeps_counts_its_rounds():
    figure = tui_dp.plot("four-by-three", evaluation="exact", figure="sweeps", at="1,2,3,end")
    assert headings(figure) == [
        ["round 1 · exact solve", "greedy action"],
        ["round 2 · exact solve", "evaluated policy"],
        ["round 3 · exact solve", "evaluated policy"],
        ["round 5 · converged", "best action"],
    ]


def test_each_algorithm_gets_a_board_with_its_work_its_error_and_its_regret():
    # The start is six steps from the goal, and after two sweeps it is taken for two.
    figure = tui_dp.plot("corner-grid", algorithm=["vi", "auto"])
    assert [each[-1] for each in headings(figure)] == ["true error 0 · regret 0"] * 2
    figure = tui_dp.plot("corner-grid", algorithm=["vi", "sarsa"], sweeps=2, training_episodes=3)
    (_, where, work, measures), learner = headings(figure)
    assert (where, work, learner[1]) == ("sweep 2 · stopped", "32 backups", "episode 3 · stopped")
    assert measures.startswith(f"true error {(0.9**2 - 0.9**6) / 0.1:.3g} · regret ")


def test_solve_says_where_several_algorithms_go():
    with pytest.raises(tui_dp.InputError, match=r"tui_dp\.plot"):
        tui_dp.solve("corner-grid", algorithm=["vi", "pi"])


def test_each_value_of_a_setting_gets_a_board(cli):
    asked = "four-by-three step_reward=-0.2,-0.04 --set edition=3 --boards --out b.svg"
    assert cli("vary", *asked.split()).status == 0
    texts = re.findall(r">([^<]+)</text>", Path("b.svg").read_text("utf-8"))
    assert {"edition=3", "0.705", "0.388"} <= set(texts)  # Russell & Norvig's figure 17.3
    assert [each for each in texts if "step_" in each] == ["step_reward=-0.2", "step_reward=-0.04"]


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ("gambler goal=4,6 --out b.png", "changes the states"),
        ("gambler gamma=0:1 --out b.png", "up to 24"),
        ("gambler gamma=0.5,0.9", "needs --out"),
    ],
)
def test_boards_that_cannot_be_drawn_are_refused(cli, tmp_path, asked, cause):
    result = cli("vary", *asked.split(), "--boards")
    assert result.status == 2 and cause in result.err and not list(tmp_path.iterdir())


def test_a_few_values_are_not_joined_by_lines(cli, monkeypatch):
    drawn = []
    monkeypatch.setattr("tui_dp.figures.variation.saved", lambda f, _: drawn.append(f) or b"")
    cli("vary", "student", "gamma=0.1,0.5,0.9", "--out", "b.png")
    assert drawn[0].axes[0].lines[0].get_linestyle() == "None"


def test_a_title_names_the_settings_that_were_changed():
    (ax,) = tui_dp.plot(tui_dp.load("four-by-three", step_reward=-2.5)).axes
    assert ax.get_title("left") == "four-by-three · γ = 1\nstep_reward=-2.5"


def test_a_functions_return_is_no_exact_solve():
    def mine(P, gamma):
        yield np.zeros(len(P))
        return np.zeros(len(P))

    figure = tui_dp.plot("corner-grid", algorithm=["vi", mine], figure="convergence")
    assert not [each for each in words(figure) if "exact solve" in each]


def test_rounding_does_not_stretch_the_scale_of_a_race():
    options = {"algorithm": ["vi", "pi"], "evaluation": "exact", "figure": "convergence"}
    (ax,) = tui_dp.plot("FrozenLake-v1", **options).axes
    assert ax.get_ylim() == pytest.approx((1e-5, 1))
    assert ax.get_yticklabels()[0].get_text() == "≤ 10⁻⁵"


def test_a_learners_step_prints_briefly():
    *_, step = tui_dp.steps("corner-grid", algorithm="q-learning", training_episodes=3)
    assert len(repr(step).splitlines()) < 6


def test_panels_with_ties_and_without_have_one_key_to_their_arrows():
    figure = tui_dp.plot("four-by-three", figure="sweeps", at="2,9")
    assert [each for each in words(figure) if "greedy" in each] == ["greedy action, with ties"]


def test_each_move_has_its_q_value_on_its_own_side_of_the_cell():
    (ax,) = tui_dp.plot("corner-grid", figure="q").axes
    texts = written(ax)  # This cell is above the goal, at the right edge.
    below, right, above = texts[3, 2.29], texts[3.29, 2], texts[3, 1.71]
    assert (below, right, above) == ("-1.000", "-1.900", "-2.710")


def test_a_model_of_costs_with_no_grid_gets_a_table_of_costs():
    Path("m.yaml").write_text("states: {a: {x: {to: b, cost: 5}, y: {to: b, cost: 2}}, b: {}}")
    (ax,) = tui_dp.plot("m.yaml", figure="q").axes
    assert written(ax) == {(0, 0): "5.000", (1, 0): "2.000"}
    (outline,) = ax.collections[0].get_paths()
    assert outline.contains_point((1, 0))


def test_a_grid_with_axes_gets_a_map_for_each_action():
    _, *panels = tui_dp.plot("Blackjack-v1", figure="q").axes
    assert [ax.get_title() for ax in panels] == ["action stick", "action hit"]


def test_the_maps_of_a_large_grid_show_where_each_action_is_best():
    Path("m.txt").write_text("\n".join(["S" + "." * 99, *["." * 100] * 98, "." * 99 + "G"]))
    _, *panels = tui_dp.plot("m.txt", figure="q").axes
    dotted = [ax.get_title() for ax in panels if len(ax.lines[0].get_xdata())]
    assert dotted == ["action down", "action right"]


def test_several_algorithms_are_plotted_against_their_backups():
    figure = tui_dp.plot(
        "corner-grid", algorithm=["vi", "pi"], evaluation="exact", figure="convergence"
    )
    backups, errors = figure.axes[0].lines[0].get_data()
    assert backups[:4].tolist() == [0, 16, 32, 48]
    assert errors[:4] == pytest.approx([(0.9**k - 0.9**6) / 0.1 for k in range(4)])
    assert {"policy iteration · sync", "an exact solve, not counted"} <= set(words(figure))


def test_a_learner_gets_its_own_options_and_is_plotted_beside_a_solver():
    options = {"training_episodes": 20, "alpha": 0.5}
    figure = tui_dp.plot(
        "corner-grid", algorithm=["q-learning", "vi"], figure="convergence", **options
    )
    steps = tui_dp.steps("corner-grid", algorithm="q-learning", **options)
    backups, _ = figure.axes[0].lines[0].get_data()
    assert backups.tolist() == [0, *(step.backups for step in steps)]


def test_a_model_with_no_actions_has_no_q_values():
    Path("m.yaml").write_text("states: {a: {}}")
    with pytest.raises(tui_dp.InputError, match="no actions"):
        tui_dp.plot("m.yaml", figure="q")


@pytest.mark.parametrize("figure", ["board", "q", "sweeps", "convergence"])
def test_a_programs_figure_holds_all_its_labels_and_shows_in_a_notebook(figure):
    drawn = tui_dp.plot("student", figure=figure)
    drawn.savefig(io.BytesIO(), dpi=30)
    assert all(drawn.bbox_inches.contains(*point) for point in drawn.get_tightbbox().corners())
    assert drawn._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "asked", ["q", "sweeps --at 1,end", "convergence --algorithm vi --algorithm pi --evaluation 2"]
)
def test_the_command_writes_each(cli, asked):
    assert cli("export", "student", "--figure", *asked.split(), "--out", "f.pdf").status == 0
    assert Path("f.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ("--figure sweeps --at 1,-2", "not '-2'"),
        ("--figure sweeps --at " + ",".join(map(str, range(25))), "from 1 to 24"),
        ("--at 1", "--figure sweeps"),
        ("--figure q --algorithm vi --algorithm pi", "takes one --algorithm"),
        ("--figure convergence --algorithm vi --algorithm pi --horizon 3", "horizon"),
        ("--figure convergence --algorithm vi --algorithm vi --evaluation 2", "no policy"),
    ],
)
def test_what_does_not_fit_is_refused(cli, tmp_path, asked, cause):
    result = cli("export", "corner-grid", *asked.split(), "--out", "f.png")
    assert result.status == 2 and cause in result.err and not list(tmp_path.iterdir())

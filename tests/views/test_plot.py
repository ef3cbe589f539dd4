"""The plot draws numbers at their own places, and the policy beneath them."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
import shapes

import tui_dp
from tui_dp.scene.display import Selection
from tui_dp.scene.pictures import is_line
from tui_dp.scene.scene import Scene
from tui_dp.views.canvas import shortened, to_ascii
from tui_dp.views.palette import ACCENT, palette
from tui_dp.views.plot import PlotView
from tui_dp.views.view import DrawSpec


def offers(prices=(2, -1.5, 0, 8), layout=None):
    """Each state is an offer, worth its price if it is taken, and 1 if it is refused."""
    table = {
        price: {"refuse": [(1, "gone", 1, True)], "take": [(1, "gone", price, True)]}
        for price in prices
    }
    return tui_dp.Environment(tui_dp.MDP.from_table(table | {"gone": {}}), layout=layout)


def paying(rewards):
    """States 0, 1, 2 and so on, each of which pays once."""
    count = len(rewards)
    ones = np.ones(count, int)
    outcomes = tui_dp.Outcomes(
        range(count), ["go"], ones, 0 * ones, ones, 1.0 * ones, np.arange(count), rewards, ones > 0
    )
    return tui_dp.MDP.from_outcomes(outcomes)


def solved(model, **options):
    solution = tui_dp.solve(model, **options)
    return PlotView(solution.env), DrawSpec(Scene.of(solution), palette("dark"))


def text_of(view, spec, zoom=None):
    return view.draw(spec, 100, 30, zoom).canvas.text()


def test_numbers_get_the_plot_with_no_layout_and_names_do_not():
    assert is_line(offers()) and not is_line(shapes.student())


def test_states_stand_at_their_true_positions():
    view, spec = solved(offers())
    canvas = view.draw(spec, 100, 30).canvas
    columns = np.sort(np.nonzero(canvas.chars[:-2] == ord("•"))[1])
    shares = (columns - columns[0]) / (columns[-1] - columns[0])
    assert shares == pytest.approx([0, 1.5 / 9.5, 3.5 / 9.5, 1], abs=0.02)


def test_the_keys_go_in_numeric_order_and_then_to_the_named_end():
    view, _ = solved(offers())
    selection, seen = view.move(Selection(0), 0, -9, None), []
    for _ in range(6):
        seen.append(view.env.mdp.states[selection.state])
        selection = view.move(selection, 0, 1, None)
    assert seen == [-1.5, 0, 2, 8, "gone", "gone"]


@pytest.mark.parametrize(("label", "name"), [("-1.5", -1.5), ("8", 8), ("gone", "gone")])
def test_a_click_on_a_label_selects_its_state(label, name):
    view, spec = solved(offers())
    drawing = view.draw(spec, 100, 30)
    lines = list(enumerate(drawing.canvas.text().split("\n")))
    y, line = next((y, line) for y, line in reversed(lines) if label in line.split())
    assert view.hit(drawing, line.rindex(label), y).state == view.env.mdp.index(name)


def test_the_gambler_plays_boldly_in_words():
    assert "1 to 50: capital · 51 to 99: 100 − capital" in text_of(*solved("gambler"))


def test_the_gamblers_goal_draws_no_cliff():
    view, spec = solved("gambler")
    rows, columns = np.nonzero(view.draw(spec, 100, 30).canvas.ink[1:] == ACCENT)
    highest = [rows[columns == column].min() for column in np.unique(columns)]
    assert highest == sorted(highest, reverse=True)
    assert rows[columns == columns.max()].max() <= 1


def test_one_spike_among_many_states_is_drawn():
    rewards = np.zeros(50_000)
    rewards[12_345] = 7
    view, spec = solved(paying(rewards))
    drawing = view.draw(spec, 100, 30)
    (top,) = np.flatnonzero(drawing.canvas.ink[1] == ACCENT)
    assert view.hit(drawing, top, 1).state == pytest.approx(12_345, abs=50_000 / 90)
    on_screen = view.draw(replace(spec, selection=view.select(0)), 100, 30).canvas.text()
    assert "in a sample of the states: zoom in for all" in on_screen
    printed = view.draw_whole(spec, 100).text()
    assert "in a sample of the states" in printed and "zoom" not in printed


def test_zooming_keeps_the_selection_in_sight_and_comes_back_to_the_whole():
    view, spec = solved(paying(np.arange(1000.0)))
    spec, zoom = replace(spec, selection=Selection(700)), None
    drawing = view.draw(spec, 100, 30)
    for _ in range(20):
        zoom = view.zoomed(zoom, 1, "values", drawing)
    assert {"699", "700", "701", "701.00"} <= set(text_of(view, spec, zoom).split())
    for _ in range(7):
        zoom = view.zoomed(zoom, -1, "values", drawing)
    assert zoom is None


def test_a_rollout_shows_its_path_and_the_legend_only_the_marks_in_use():
    view, spec = solved("gambler")
    assert "agent" not in text_of(view, spec) and "visited" not in text_of(view, spec)
    text = text_of(view, replace(spec, trail=np.array([30, 60]), agent=20))
    assert all(part in text for part in ("30 → 60 → 20", "● agent", "━ visited"))


def test_a_comparison_marks_where_the_runs_act_differently():
    view, spec = solved(offers())
    refusing = solved(offers(), algorithm="policy-evaluation", policy="refuse")[1].scene
    lines = text_of(view, replace(spec, rival=refusing)).split("\n")
    assert next(line for line in lines if "└" in line).count("≠") == 2  # at the prices 2 and 8


def test_a_plot_of_names_keeps_the_models_order():
    env = replace(shapes.student(), layout=tui_dp.Plot("place", "deed"))
    assert "class 1 browsing class 2 class 3 asleep" in " ".join(text_of(*solved(env)).split())


@pytest.mark.parametrize(
    "names", [["serve queue 1", "serve queue 2"], ["take 1 of them", "take 2 of them"]]
)
def test_actions_are_never_cut_to_look_alike(names):
    first, second = shortened(tuple(names), 6)
    assert first != second and max(len(first), len(second)) <= 6


@pytest.mark.parametrize("model", [offers(), shapes.backlog(), paying(np.zeros(3))])
def test_any_size_and_any_step_can_be_drawn_in_ascii(model):
    view, spec = solved(model, gamma=0.5)
    for step in islice(tui_dp.steps(model, 0.5), 2):
        scene = replace(spec.scene, step=step, solution=None)
        for quantity in view.quantities:
            drawn = replace(spec, scene=scene, quantity=quantity, selection=Selection(1))
            for size in ((16, 7), (17, 12), (30, 8), (44, 17), (190, 50)):
                assert "?" not in to_ascii(view.draw(drawn, *size).canvas.text())


def test_compared_runs_share_their_axes():
    view, first = solved(shapes.backlog(), sweeps=1, algorithm="value-iteration")
    second = solved(view.env, gamma=0.5)[1]

    def labels(spec, other):
        lines = text_of(view, replace(spec, rival=other.scene)).split("\n")
        return [line.split("┤")[0] if "┤" in line else "" for line in lines]

    assert labels(first, second) == labels(second, first)

"""The policy map, on models whose best actions are plain from their rewards."""

from collections import namedtuple
from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pytest

import tui_dp
from tui_dp.scene.scene import Scene
from tui_dp.views.canvas import to_ascii
from tui_dp.views.grid import ZOOMS
from tui_dp.views.legend import action_papers
from tui_dp.views.map import MapView
from tui_dp.views.palette import palette
from tui_dp.views.view import DrawSpec, view_for

Stock = namedtuple("Stock", "old fresh ordered")


def mapped(states, actions, best):
    """The view and the solution of a model that pays 1 for the action `best(state)`, and ends."""
    table = {s: {a: [(1, s, float(a == best(s)), True)] for a in actions} for s in states}
    env = tui_dp.Environment(tui_dp.MDP.from_table(table))
    return view_for(env), DrawSpec(Scene.of(tui_dp.solve(env)), palette("dark"))


def longer_queue(side):
    states = product(range(side), repeat=2)
    return mapped(states, ["serve 1", "serve 2"], lambda s: f"serve {1 + (s[1] > s[0])}")


def stock():
    states = [Stock(*parts) for parts in product(range(4), range(4), range(3))]
    return mapped(states, [-10, 0, 10], lambda state: 10 * state.ordered - 10)


def words(canvas):
    return [line.split() for line in canvas.text().split("\n")]


def test_pairs_with_no_layout_get_a_map_with_axes_and_a_key():
    view, spec = longer_queue(3)
    assert type(view) is MapView
    assert [
        " ".join(line) for line in words(view.draw_whole(replace(spec, quantity="policy"), 80))
    ] == [
        "↑ part 1",
        "2 1 1 1",
        "1 1 1 2",
        "0 1 2 2",
        "0 1 2",
        "part 2 →",
        "1 serve 1 2 serve 2",
    ]


@pytest.mark.parametrize(
    ("actions", "signs"),
    [
        (["roll", "hold"], ["R", "H"]),
        (["hit", "hold", "open"], ["H", "L", "O"]),
        (["buy a", "buy b"], ["A", "B"]),
        (["left", "wait"], ["←", "W"]),
        ([(0, 1), (1, 0)], ["A", "B"]),
        ([-1, 0.5], ["-1", "0.5"]),
    ],
)
def test_each_action_has_its_own_sign_and_colour(actions, signs):
    view, _ = mapped(product(range(2), repeat=2), actions, lambda _: actions[0])
    assert view.signs.texts == signs
    assert len(set(action_papers(view.signs).tolist())) == len(actions)


@pytest.mark.parametrize("shaded", [False, True])
def test_a_map_larger_than_its_pane_is_shown_whole_and_true(shaded):
    view, spec = longer_queue(100)
    drawing = view.draw(replace(spec, quantity="policy", shaded=shaded), 76, 20)
    window, seen = drawing.viewport, []
    for y, x in product(range(window.extent[1]), range(window.extent[0])):
        sign = chr(drawing.canvas.chars[window.y + y, window.x + x])
        first, second = view.hit(drawing, window.x + x, window.y + y).cell
        if sign in "12":
            assert sign == "12"[second > first]
            seen.append((first, second))
    assert np.min(seen, axis=0).max() < 10 and np.max(seen, axis=0).min() > 90
    assert "not every state is shown" in drawing.canvas.text()


def test_ticks_are_thinned_to_round_numbers():
    states = product(range(2), range(-47, 150))
    view, spec = mapped(states, ["go", "stop"], lambda _: "go")
    lines = words(view.draw(replace(spec, quantity="policy"), 60, 20).canvas)
    ticks = list(map(int, lines[lines.index(["part", "2", "→"]) - 1]))
    assert 0 in ticks and {b - a for a, b in pairwise(ticks)} == {20}


def test_a_click_on_a_slider_sets_that_part():
    view, spec = stock()
    drawing = view.draw(replace(spec, quantity="policy"), 80, 24)
    lines = drawing.canvas.text().split("\n")
    ((x, y),) = [(line.rindex("─"), y) for y, line in enumerate(lines) if "ordered" in line]
    assert view.env.mdp.states[view.hit(drawing, x, y).state].ordered == 2


def test_turning_goes_through_every_pair_of_parts_and_back():
    view, titles = stock()[0], []
    for _ in range(7):
        titles.append(tuple(axis.title for axis in view.grid.axes))
        view = view.turned()
    assert titles[:3] == [("old", "fresh"), ("old", "ordered"), ("fresh", "ordered")]
    assert len(set(titles)) == 6 and titles[6] == titles[0]


def test_the_key_names_only_the_marks_in_use():
    view, spec = longer_queue(3)
    spec = replace(spec, quantity="policy")
    assert "agent" not in view.draw(spec, 80, 24).canvas.text()
    rolling = view.draw(replace(spec, agent=4, trail=[0, 1]), 80, 24).canvas.text()
    assert "● agent" in rolling and "• visited" in rolling
    assert (rolling.count("●"), rolling.count("•")) == (2, 3)


def test_a_comparison_marks_the_states_where_the_runs_differ():
    view, spec = longer_queue(3)
    _, other = mapped(view.env.mdp.states, view.env.mdp.actions, lambda _: "serve 1")
    text = view.draw(replace(spec, quantity="policy", rival=other.scene), 80, 24).canvas.text()
    assert text.count("≠") == 3 + 1  # the cells off the diagonal on one side, and the key


@pytest.mark.parametrize("width", range(18, 40))
def test_a_mark_never_leaves_part_of_a_number(width):
    view, spec = stock()
    drawing = view.draw(replace(spec, quantity="policy", trail=[0, 3, 15], agent=18), width, 12)
    window = drawing.viewport
    lines = drawing.canvas.text().split("\n")[window.y : window.y + window.extent[1]]
    cells = " ".join(line[window.x : window.x + window.extent[0]] for line in lines)
    assert set(cells.replace("•", " ").replace("●", " ").split()) <= {"-10"}


@pytest.mark.parametrize("shaded", [False, True])
def test_any_size_and_zoom_can_be_drawn(shaded):
    for view, spec in (longer_queue(30), stock()):
        spec = replace(spec, selection=view.select(5), trail=[0, 1], shaded=shaded)
        for quantity, zoom in product(view.quantities, (None, 0, 13, 14, 15, 17, 21)):
            for size in ((0, 0), (1, 1), (9, 4), (40, 12), (200, 9)):
                canvas = view.draw(replace(spec, quantity=quantity), *size, zoom).canvas
                assert (canvas.width, canvas.height) == size


def test_the_map_has_an_ascii_form():
    view, spec = longer_queue(100)
    spec = replace(spec, quantity="policy", selection=view.select(0), shaded=True)
    assert "?" not in to_ascii(view.draw(spec, 80, 24).canvas.text())


def test_without_colour_a_tick_names_the_row_that_its_line_shows():
    view, spec = mapped(product(range(21), range(2)), range(21), lambda state: state[0])
    canvas = view.draw(replace(spec, quantity="policy", shaded=True), 76, 17).canvas
    ticked = [line for line in words(canvas) if len(line) == 3 and line[0].isdigit()]
    assert len(ticked) >= 4 and all(len(set(line)) == 1 for line in ticked)


def continuous_map():
    """Points 0.1 apart from -1 to 1 each way, under a name that says they stand for a plane."""
    points = [(x / 10, y / 10) for x in range(-10, 11) for y in range(-10, 11)]
    actions = ("push left", "coast", "push right")
    table = {point: {action: [(1.0, point, -1, True)] for action in actions} for point in points}
    env = tui_dp.Environment(tui_dp.MDP.from_table(table), approximation="a grid")
    return view_for(env), DrawSpec(Scene.of(tui_dp.solve(env)), palette("dark"))


def test_an_approximation_opens_on_its_values_with_round_ticks_and_telling_letters():
    view, spec = continuous_map()
    assert view.quantities[0] == "values" and view.signs.texts == ["L", "C", "R"]
    assert "-0.5" in view.draw(spec, 60, 14).canvas.text()


def test_a_path_through_a_continuous_space_is_joined_except_where_it_wraps_round():
    view, spec = continuous_map()

    def marked(*points):
        *trail, agent = map(view.env.mdp.index, points)
        drawing = view.draw(replace(spec, trail=trail, agent=agent, shaded=True), 100, 27)
        rows = drawing.canvas.text().split("\n")[: drawing.viewport.y + drawing.viewport.rows]
        return "".join(rows).count("•"), drawing.viewport.size.width

    count, cell_width = marked((0.0, 0.0), (0.4, 0.4))
    assert count >= 3 * cell_width
    assert marked((-1.0, -1.0), (1.0, 1.0))[0] <= 1


@pytest.mark.parametrize("zoom", [None, 0, len(ZOOMS) // 2, len(ZOOMS) - 1])
def test_where_all_actions_tie_the_map_shows_none_of_them(zoom):
    """Only in the upper half does an action pay, so `brake` is nowhere better than `go`."""
    states = product(range(40), repeat=2)
    view, spec = mapped(states, ["brake", "go"], lambda state: "go" if state[0] >= 20 else None)
    drawing = view.draw(replace(spec, quantity="policy"), 70, 24, zoom)
    canvas, window = drawing.canvas, drawing.viewport
    cells = np.s_[: window.y + window.extent[1]]
    colours = {*canvas.paper[cells].ravel(), *canvas.ink[cells].ravel()}
    assert action_papers(view.signs)[0] not in colours
    assert "· all actions tie" in canvas.text()


def test_the_key_says_what_the_car_rentals_actions_mean():
    env = tui_dp.load("car-rental", cars=3, most_moved=1)
    spec = DrawSpec(Scene.of(tui_dp.solve(env)), palette("dark"), quantity="policy")
    text = view_for(env).draw(spec, 44, 16).canvas.text()
    assert "cars moved to site 2 (minus: to site 1)" in text

"""The cards, and the backup diagram beside them."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import shapes
from conftest import DATA
from user import using

import tui_dp
from tui_dp.scene.display import Selection
from tui_dp.scene.scene import Scene
from tui_dp.views.canvas import shortened, spread, to_ascii
from tui_dp.views.cards import CardsView
from tui_dp.views.cards.diagram import Names
from tui_dp.views.cards.faces import Faces
from tui_dp.views.cards.layout import by_distance
from tui_dp.views.palette import palette
from tui_dp.views.view import DrawSpec

STUDENT = DATA / "student.py"


def corridor(rooms=30):
    """Long names that differ only at the end, each a step further from the start."""
    names = [f"the long corridor, room {number}" for number in range(rooms)]
    table = {
        name: {"walk": [(1, ahead, -1, False)], "wait": [(1, name, -1, False)]}
        for name, ahead in pairwise(names)
    }
    return tui_dp.Environment(tui_dp.MDP.from_table(table | {names[-1]: {}}), gamma=1)


def solved(env, state=0):
    scene = Scene.of(tui_dp.solve(env))
    return CardsView(env), DrawSpec(scene, palette("dark"), selection=Selection(state=state))


def test_the_columns_go_by_the_fewest_steps_from_the_start():
    env = shapes.student()
    columns = [{env.mdp.states[state] for state in column.states} for column in by_distance(env)]
    assert columns == [{"class 1"}, {"browsing", "class 2"}, {"class 3", "asleep"}]


def test_a_state_that_no_episode_reaches_stands_apart():
    table = {"here": {"stay": [(1, "here", 1, False)]}, "there": {"go": [(1, "here", 0, False)]}}
    columns = by_distance(tui_dp.Environment(tui_dp.MDP.from_table(table)))
    assert columns == [("start", (0,)), ("out of reach", (1,))]


def test_plain_solve_prints_each_value_and_where_each_action_leads(cli):
    out = cli("solve", STUDENT).out
    assert sorted(map(float, re.findall(r"\d+\.000", out))) == [0, 6, 6, 8, 10]
    for words in ("study → class 2", "quit → class 1", "study → class 3", "study → asleep"):
        assert words in out


def test_a_printed_card_names_the_actions_that_tie():
    view, spec = solved(tui_dp.Environment(corridor(2).mdp, gamma=0))
    text = view.draw_whole(spec, 120).text()
    assert "walk" in text and "wait" in text


def test_the_diagram_gives_every_outcome_of_every_action():
    view, spec = solved(shapes.student(), state=3)
    text = view.draw(spec, 100, 30).canvas.text()
    assert re.search(r"★ study +10\.000 ─+ +100% +\+10 +asleep +ends", text)
    assert re.search(r"pub +9\.400 ─+┬ +40% +\+1 +class 2 +8\.000", text)  # 1 + 1.2 + 3.2 + 4
    assert re.search(r"20% +\+1 +class 1 +6\.000", text)


async def test_the_diagram_looks_ahead_from_the_values_on_the_cards():
    async with using(STUDENT, size=(120, 40)) as user:
        # One sweep leaves class 2 at 0 and class 1 at -1. Browsing is 0, since quitting is free.
        assert re.search(r"study +-2\.000 ─+ +100% +-2 +class 2 +0\.000", await user.press("space"))
        assert re.search(r"study +6\.000 ─+ +100% +-2 +class 2 +8\.000", await user.press("space"))
        assert re.search(r"study +-2\.000 ─+", await user.press("b"))


@pytest.mark.parametrize("size", [(76, 17), (116, 33), (150, 48), (30, 8)])
def test_the_arrow_keys_reach_every_card_and_keep_it_in_sight(size):
    view, spec = solved(corridor())
    drawing, seen = view.draw(spec, *size), [Selection(state=0)]
    for selection in seen:
        drawing = view.draw(replace(spec, selection=selection), *size, previous=drawing.viewport)
        hits = (view.hit(drawing, x, y) for x in range(0, size[0], 7) for y in range(size[1]))
        assert selection in hits
        for down, right in ((0, 1), (1, 0)):
            if (onward := view.move(selection, down, right, drawing)) not in seen:
                seen.append(onward)
    assert len(seen) == 30


def test_thirty_cards_are_all_in_sight_in_a_small_terminal():
    view, spec = solved(corridor())
    cards, _legend = view.draw(spec, 78, 17).canvas.text().rsplit("\n", 1)
    assert sorted(map(float, re.findall(r"-?\d+\.000", cards))) == list(range(-29, 1))


def test_a_click_on_a_name_selects_its_state():
    view, spec = solved(shapes.student())
    drawing = view.draw(spec, 100, 30)
    lines = drawing.canvas.text().split("\n")
    (y,) = [y for y, line in enumerate(lines) if "╭ class 3" in line]
    assert view.hit(drawing, lines[y].index("class 3"), y) == Selection(state=3)


def test_zooming_in_scrolls_and_zooming_out_shows_all_again():
    view, spec = solved(corridor())
    whole = view.draw(spec, 116, 33)
    zoom = view.zoomed(None, 1, "values", whole)
    assert "more cards" in view.draw(spec, 116, 33, zoom).canvas.text()
    assert "more cards" not in whole.canvas.text()
    assert view.zoomed(zoom, -1, "values", whole) is None


def test_the_legend_has_only_the_marks_in_use():
    view, spec = solved(shapes.student())
    plain = view.draw(spec, 100, 30).canvas.text()
    assert "agent" not in plain and "✗" not in plain
    marked = replace(spec, agent=3, trail=np.array([0, 2]), flagged=np.arange(5) == 1)
    text = view.draw(marked, 100, 30).canvas.text()
    assert "● agent" in text and "✗ your answer is wrong" in text
    assert re.search("● +class 3", text) and re.search("✗ +browsing", text) and "• 2 ─" in text
    assert "?" not in to_ascii(text)


def test_a_comparison_flags_the_card_where_the_runs_differ():
    view, spec = solved(shapes.student())
    # At gamma 0 only the next reward counts, so class 1 browses and class 2 sleeps.
    hasty = Scene.of(tui_dp.solve(view.env, gamma=0))
    text = view.draw(replace(spec, rival=hasty), 100, 30).canvas.text()
    assert re.findall(r"≠ +(class \d|browsing|asleep)", text) == ["class 1", "class 2"]


def test_cards_of_awkward_names_fit_any_size():
    names = ["日本語の名前がとても長い一", "日本語の名前がとても長い二", "\x1b[31m", ""]
    everywhere = [(0.25, name, 1e12, False) for name in names]
    table = {name: dict.fromkeys(names, everywhere) for name in names}
    view, spec = solved(tui_dp.Environment(tui_dp.MDP.from_table(table), gamma=0.5))
    for quantity in view.quantities:
        for size in ((0, 0), (3, 2), (9, 6), (20, 9), (56, 14), (80, 24), (200, 55)):
            for zoom in (None, 1, 5):
                canvas = view.draw(replace(spec, quantity=quantity), *size, zoom).canvas
                assert "\x1b" not in canvas.text()
                assert all(len(spread(line)) <= size[0] for line in canvas.text().split("\n"))


@pytest.mark.parametrize("width", [4, 7, 12])
def test_names_that_are_cut_stay_distinct(width):
    names = ("serve queue 1", "serve queue 2", "left wing, 1st floor", "left hall, 1st floor")
    short = shortened(names, width)
    assert len(set(short)) == 4 and max(map(len, short)) <= width


def test_all_the_cards_have_digits_of_one_size():
    pays = {"low": 5844, "middle": 7007, "high": 28090}
    table = {name: {"take": [(1, name, pay, True)]} for name, pay in pays.items()}
    view, spec = solved(tui_dp.Environment(tui_dp.MDP.from_table(table)))
    faces, seen = Faces(spec, Names(view.env)), set()
    for width in range(20, 40):
        large = {"█" in faces.draw(state, width, 10).text() for state in range(3)}
        assert len(large) == 1
        seen |= large
    assert seen == {False, True}

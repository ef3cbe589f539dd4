"""What every view must do, and what each does in its own way."""

import sys
from dataclasses import replace

import pytest
from conftest import DATA
from user import using

import tui_dp
from tui_dp.scene import pictures
from tui_dp.scene.display import Selection
from tui_dp.scene.scene import Scene
from tui_dp.views.board import BoardView
from tui_dp.views.canvas import Canvas, to_ascii
from tui_dp.views.cards import CardsView
from tui_dp.views.map import MapView
from tui_dp.views.palette import palette
from tui_dp.views.plot import PlotView
from tui_dp.views.table import TableView
from tui_dp.views.view import Drawing, DrawSpec, View, view_for

EXAMPLES = {
    BoardView: "FrozenLake-v1",
    MapView: "Blackjack-v1",
    PlotView: "gambler",
    CardsView: DATA / "student.py",
    TableView: DATA / "many_names.py",
}
every_view = pytest.mark.parametrize("kind", EXAMPLES, ids=lambda kind: kind.__name__)


def solved(what, **settings):
    """The view of an environment, and a spec of its solution with the start selected."""
    env = tui_dp.load(what, **settings)
    view = view_for(env)
    selection = view.select(env.first_state)
    scene = Scene.of(tui_dp.solve(env))
    return view, DrawSpec(scene, palette("dark"), layer=selection.layer, selection=selection)


def test_every_view_has_an_example_here():
    assert set(EXAMPLES) == {pictures.class_named("views", each.view) for each in pictures.PICTURES}


@every_view
def test_an_environment_gets_the_view_that_suits_it(kind):
    assert type(view_for(tui_dp.load(EXAMPLES[kind]))) is kind


@every_view
def test_a_view_fills_any_size_with_any_quantity(kind):
    view, spec = solved(EXAMPLES[kind])
    for quantity in view.quantities:
        for size in ((0, 0), (1, 1), (7, 3), (80, 24), (200, 9)):
            canvas = view.draw(replace(spec, quantity=quantity), *size).canvas
            assert (canvas.width, canvas.height) == size


@every_view
def test_a_click_can_select_what_the_keys_can(kind):
    view, spec = solved(EXAMPLES[kind])
    drawing = view.draw(spec, 120, 30)
    hits = {view.hit(drawing, x, y) for x in range(120) for y in range(30)}
    for down, right in ((0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)):
        assert view.move(spec.selection, down, right, drawing) in hits


@every_view
def test_the_selection_stops_at_the_edges(kind):
    view, spec = solved(EXAMPLES[kind])
    drawing = view.draw(spec, 80, 24)
    for right in (-1, 1):
        edge = view.move(spec.selection, 0, 1000 * right, drawing)
        assert view.move(edge, 0, right, drawing) == view.page(edge, 0, right, drawing) == edge


@every_view
def test_a_selection_from_another_model_is_made_valid(kind):
    view, _ = solved(EXAMPLES[kind])
    for foreign in (Selection(state=10**6), Selection(state=None, layer=7, cell=(99, 99))):
        state = view.nearest(foreign).state
        assert state is None or view.select(state) == view.nearest(foreign)


def test_a_click_on_the_lakes_goal_selects_state_15():
    view, spec = solved("FrozenLake-v1")
    drawing = view.draw(spec, 60, 20)
    lines = drawing.canvas.text().split("\n")
    ((x, y),) = [(line.index("goal"), y) for y, line in enumerate(lines) if "goal" in line]
    assert view.hit(drawing, x, y) == Selection(state=15, cell=(3, 3))


def test_zooming_in_and_out_again_fits_the_whole_map():
    view, spec = solved("frozen-lake", size=30)
    drawing = view.draw(spec, 60, 20)
    zoom = view.zoomed(None, 1, "values", drawing)
    assert drawing.viewport.rows == 30 > view.draw(spec, 60, 20, zoom).viewport.rows
    assert view.zoomed(zoom, -1, "values", drawing) is None


def test_layers_wrap_round_and_keep_the_cell():
    view, spec = solved("Taxi-v4")
    onward = view.change_layer(spec.selection, 1)
    assert onward.cell == spec.selection.cell and onward.state != spec.selection.state
    assert view.change_layer(spec.selection, 20) == spec.selection  # 5 places × 4 destinations


def test_ascii_keeps_its_width_except_in_prose():
    assert to_ascii("γ · →日") == "g . >??"
    assert to_ascii("γ · →日", prose=True) == "gamma, >\\u65e5"


class OneLine(View[None]):
    """The least that a view can be."""

    def draw(self, spec, width, height, zoom=None, previous=None):
        canvas = Canvas(width, height)
        canvas.write(0, 0, f"one line, at {spec.focus}")
        return Drawing(canvas, viewport=None)


async def test_a_new_view_needs_only_a_row_in_the_table(monkeypatch, cli):
    monkeypatch.setitem(sys.modules, "tui_dp.views.one_line", sys.modules[__name__])
    row = pictures.Picture(lambda env: env.layout is None, "one_line.OneLine", "bars.Bars")
    monkeypatch.setattr(pictures, "PICTURES", [row, *pictures.PICTURES])
    corridor = DATA / "corridor.py"
    printed = cli("solve", corridor).out
    assert "one line" in printed and "\n" * 3 not in printed
    async with using(corridor) as user:
        assert "one line, at 1" in await user.press("enter l z J K right_square_bracket y")
        assert "one line" in user.app.clipboard
        assert "one line, at 2" in await user.press("r space")
        assert (await user.press("c enter")).count("one line") == 2

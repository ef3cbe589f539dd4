"""The board: its legend, its size, its exits and its rollout."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

import tui_dp
from tui_dp.model.exits import exit_pays
from tui_dp.scene.scene import Scene
from tui_dp.views.board import BoardView
from tui_dp.views.canvas import to_ascii
from tui_dp.views.grid import ZOOMS
from tui_dp.views.large_type import FONTS, WHOLE_BLOCK_FONTS, large_number
from tui_dp.views.legend import LegendEntry, draw_legend
from tui_dp.views.palette import MARK, TEXT, palette
from tui_dp.views.view import DrawSpec


def solved(what, **settings):
    env = tui_dp.load(what, **settings) if isinstance(what, str) else what
    view = BoardView(env)
    scene, selection = Scene.of(tui_dp.solve(env)), view.select(env.first_state)
    return view, DrawSpec(scene, palette("dark"), layer=selection.layer, selection=selection)


def legend(view, spec, width, height, zoom=None):
    """The text beneath the cells."""
    drawing = view.draw(spec, width, height, zoom)
    window = drawing.viewport
    below = window.y + window.size.characters_for(window.rows, window.columns)[1]
    return " ".join(drawing.canvas.text().split("\n")[below:])


def test_a_legend_takes_only_the_rows_that_it_needs_and_cuts_no_mark():
    _, spec = solved("FrozenLake-v1")
    marks = [LegendEntry("a", TEXT, "an apple"), LegendEntry("b", TEXT, "a banana", brief="fruit")]
    assert draw_legend(spec, 80, marks=marks, rows=3).height == 1
    assert draw_legend(spec, 24, marks=marks, rows=3).text().endswith("\n a an apple   b a banana")
    assert draw_legend(spec, 22, marks=marks, needs_ramp=False).text() == " a an apple  b fruit"
    assert draw_legend(spec, 32, marks=marks).text().endswith("a an apple…")


@pytest.mark.parametrize(
    ("marks", "meaning"),
    [
        ({"agent": 4}, "agent"),
        ({"agent": 4, "trail": [0]}, "its path"),
        ({"agent": 10, "trail": [0]}, "a jump"),
        ({"successors": {4: 1.0}}, "chance of moving here"),
        ({"flagged": np.arange(16) == 2}, "your answer is wrong"),
    ],
)
def test_the_legend_explains_a_mark_only_while_it_is_in_use(marks, meaning):
    view, spec = solved("FrozenLake-v1")
    assert meaning not in legend(view, spec, 72, 33)
    assert meaning in legend(view, replace(spec, **marks), 72, 33)


def test_walls_and_trapped_states_are_explained_only_where_there_are_some():
    lake, cellar = (legend(*solved(name), 72, 33) for name in ("FrozenLake-v1", "sealed-cellar"))
    for meaning in ("wall", "may never get out"):
        assert meaning in cellar and meaning not in lake


def test_the_taxis_thin_walls_are_explained():
    assert "┃ wall" in legend(*solved("Taxi-v4"), 72, 33)


def test_one_narrow_row_of_legend_explains_the_large_lake():
    view, spec = solved("FrozenLake8x8-v1")
    text = legend(view, replace(spec, successors={8: 1.0}), 48, 17)
    assert all(words in text for words in ("→ best action", "S start"))
    assert text.endswith("…")  # The help has the rest.


def test_a_heat_map_explains_its_colours():
    text = legend(*solved("frozen-lake", size=60), 60, 24)
    assert "goal" in text and "+ selected" in text and "wall" not in text


def test_a_small_world_fills_a_projector_with_digits_several_rows_high():
    view, spec = solved("four-by-three")
    drawing = view.draw(spec, 152, 48)
    width, height = drawing.viewport.size.characters_for(3, 4)
    assert width >= 0.95 * 152 and height >= 0.9 * 48
    assert "▀▀█▀▀" in drawing.canvas.text()  # the bar of the goal's plus sign
    assert "0.9" not in "".join(drawing.canvas.text().split("\n")[:height])


def test_large_digits_spell_their_number():
    assert large_number(WHOLE_BLOCK_FONTS[-1], -1.207, 20) == [
        "    █    ███ ███ ███",
        "   ██      █ █ █   █",
        "██  █    ███ █ █   █",
        "    █    █   █ █   █",
        "   ███ █ ███ ███   █",
    ]


@pytest.mark.parametrize("value", [-12345.678, 1e-9, -1e100, np.inf, np.nan])
def test_a_large_number_is_never_cut(value):
    for font in FONTS:
        lines = large_number(font, value, font.size[1])
        assert {len(line) for line in lines} == {font.size[1]} and "".join(lines).strip()


@pytest.mark.parametrize("size", [(44, 17), (72, 33), (28, 8), (32, 4)])
def test_the_exits_of_the_4x3_world_show_plus_and_minus_one(size):
    view, spec = solved("four-by-three")
    text = view.draw(spec, *size).canvas.text()
    assert "+1" in text and "-1" in text


def test_an_exit_that_pays_two_amounts_shows_neither():
    def world(from_the_right):
        table = {0: {0: [(1, 1, 3, True)]}, 1: {}, 2: {0: [(1, 1, from_the_right, True)]}}
        return tui_dp.Environment(tui_dp.MDP.from_table(table))

    assert exit_pays(world(3))[1] == 3
    assert np.isnan(exit_pays(world(4))[1])


@pytest.mark.parametrize("width", range(6, 20))
def test_a_number_and_its_arrow_never_cover_each_other(width):
    table = {0: {"right": [(1, 1, -8.125, True)]}, 1: {}}
    mdp = tui_dp.MDP.from_table(table)
    view, spec = solved(tui_dp.Environment(mdp, layout=tui_dp.Grid(np.array([[[0, 1]]]))))
    for height in range(2, 14):
        drawing = view.draw(replace(spec, selection=None), 2 * width, height)
        window = drawing.viewport
        cells = "".join(drawing.canvas.text().split("\n")[: window.y + window.size.height])
        assert "→" in cells
        assert not window.size.has_numbers or re.search(r"-8\.12[5 →]", cells + " ")


WALK = [0, 8, 9, 10, 2, 3, 4, 12, 20, 21]  # on the 8x8 lake, clear of its holes


def joined(mask, start):
    """The places that can be reached from `start` along the mask."""
    places, found, todo = set(map(tuple, np.argwhere(mask).tolist())), set(), [start]
    while todo:
        if (place := todo.pop()) in places and place not in found:
            found.add(place)
            y, x = place
            todo += [(y + 1, x), (y - 1, x), (y, x + 1), (y, x - 1)]
    return found


@pytest.mark.parametrize("shaded", [False, True])
@pytest.mark.parametrize(
    "size", [(16, 9), (24, 10), (40, 18), (48, 17), (64, 10), (72, 27), (72, 36), (300, 100)]
)
def test_the_trail_is_one_path_through_its_cells_and_no_others(size, shaded):
    view, spec = solved("FrozenLake8x8-v1")
    drawing = view.draw(replace(spec, trail=WALK[:-1], agent=WALK[-1], shaded=shaded), *size)
    window, band = drawing.viewport, drawing.canvas.paper == MARK
    band[window.y + 8 * window.size.height :] = False
    path = joined(band, tuple(np.argwhere(band)[0].tolist()))
    assert {view.hit(drawing, x, y).state for y, x in path} == set(WALK)
    assert "?" not in to_ascii(drawing.canvas.text())


def test_the_trail_turns_where_the_agent_did():
    view, spec = solved("FrozenLake8x8-v1")
    lines = view.draw(replace(spec, trail=[1, 9, 10, 2, 3], agent=4), 24, 9).canvas.text()
    first, second = lines.split("\n")[:2]
    assert first[4] == "│" and second[4:8] == "╰──╯" and first[7:12] == "╭────"


@pytest.mark.parametrize("name", ["Taxi-v4", "no-reverse-lake", "crosswind", "wormhole"])
def test_a_rollout_can_be_drawn_at_every_zoom_and_size(name):
    view, spec = solved(name)
    states = [int(state) for state in view.grid.cells[spec.layer].ravel() if state >= 0]
    for quantity in ("values", "Q-values"):
        moving = replace(spec, quantity=quantity, trail=states[::-1], agent=states[0])
        for zoom in range(len(ZOOMS) - 8, len(ZOOMS)):
            assert "agent" in legend(view, moving, 70, 24, zoom)
        for width, height in pairwise([0, 1, 30, 9, 100, 40, 250, 70]):
            assert view.draw(moving, width, height).canvas.height == height


def test_a_flag_leaves_the_chance_in_its_cell_readable():
    env = tui_dp.load("four-by-three")
    spec = DrawSpec(Scene.of(tui_dp.solve(env)), palette("dark"), successors={0: 0.8})
    flagged = replace(spec, flagged=np.arange(env.mdp.n_states) == 0)
    text = BoardView(env).draw(flagged, 72, 30).canvas.text()
    assert any("80%" in line and "✗" in line for line in text.split("\n"))


def test_thin_walls_are_drawn_between_cells_and_not_along_one_edge():
    view, spec = solved("Taxi-v4")
    rows = view.draw_whole(spec, 80).text().splitlines()[::2]
    assert [row.count("▐") for row in rows] == [1, 1, 0, 2, 2]  # as on Gymnasium's map


@pytest.mark.parametrize("look", [{}, {"shaded": True}, {"half_blocks": False}], ids=str)
@pytest.mark.parametrize("height", [36, 40, 48])
@pytest.mark.parametrize("width", range(100, 160, 7))
def test_large_digits_have_large_arrows(width, height, look):
    view, spec = solved("FrozenLake-v1")
    text = view.draw(replace(spec, **look), width, height).canvas.text()
    assert ("0.542" in text) == ("←" in text)


def test_a_large_screen_has_large_digits_without_half_blocks_too():
    view, spec = solved("FrozenLake-v1")
    text = view.draw(replace(spec, half_blocks=False), 112, 41).canvas.text()
    assert "0.542" not in text and "<<" in text and "//^" in text

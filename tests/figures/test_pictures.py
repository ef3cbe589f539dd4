"""What the pictures draw, read back from matplotlib's own objects."""

import io
from dataclasses import replace

import matplotlib
import numpy as np
import pytest
import shapes
from matplotlib.figure import Figure
from matplotlib.text import Text

import tui_dp
from tui_dp.figures.sheet import plot
from tui_dp.scene.display import Display

FORMULA = r"$\nonsense{$"


def drawn(model, path=(), **options):
    spec = replace(
        Display.of(tui_dp.solve(model, **options)),
        trail=path[:-1],
        agent=path[-1] if path else None,
    )
    ax = plot(spec, Figure(figsize=(7, 6)).add_subplot())
    ax.figure.savefig(io.BytesIO(), format="png", dpi=30)
    return ax


def words(ax):
    return [text.get_text() for text in ax.findobj(Text)]


def arrows(ax):
    """The directions of the arrows in each cell, by its row and column."""
    found = {}
    for group in ax.collections[1:]:
        right, up = np.sign(group.get_paths()[0].vertices[3].round(6))  # the tip
        name = {(1, 0): "right", (-1, 0): "left", (0, 1): "up", (0, -1): "down"}[right, up]
        for x, y in group.get_offsets():
            found.setdefault((round(y), round(x)), set()).add(name)
    return found


def test_a_board_has_each_value_in_its_cell_and_every_tied_arrow():
    ax = drawn("corner-grid")
    cells = {text.get_position(): text.get_text() for text in ax.texts}
    assert (cells[0, 0], cells[3, 2]) == ("-4.686", "-1.000")  # -(1 - 0.9**6) / 0.1, and one step
    found = arrows(ax)
    assert (found[0, 0], found[0, 3], found[3, 0]) == ({"right", "down"}, {"down"}, {"right"})
    assert (3, 3) not in found


def test_exits_say_what_they_pay():
    assert {"goal\npays +1", "trap\npays -1", "wall"} <= set(words(drawn("four-by-three")))


def test_a_policy_under_evaluation_is_drawn_and_labelled():
    ax = drawn("corner-grid", policy="up")
    assert set().union(*arrows(ax).values()) == {"up"} and "evaluated policy" in words(ax)


def test_numbers_are_plotted_in_order_and_the_policy_orders_up_to_a_level():
    above, below = drawn(shapes.backlog()).child_axes
    assert above.lines[0].get_xdata().tolist() == list(range(-10, 21))
    stock, order = below.lines[1].get_data()
    assert len(set((stock + order)[order > 0])) == 1 and order[-1] == 0


def test_a_policy_map_has_the_colours_of_its_key():
    ax = drawn(shapes.queues())
    legend = ax.get_legend()
    key = dict(zip((t.get_text() for t in legend.get_texts()), legend.legend_handles, strict=True))
    colours = ax.collections[0].get_array()
    # Only one queue has anyone in it, so that is the one to serve.
    assert tuple(colours[5, 0]) == key["serve 1"].get_facecolor()
    assert tuple(colours[0, 5]) == key["serve 2"].get_facecolor()


def test_bars_have_the_values_and_actions_of_silvers_student():
    ax = drawn(shapes.student())
    assert [bar.get_width() for bar in ax.patches] == pytest.approx([6, 6, 8, 10, 0])
    actions = [text.get_text() for text in ax.child_axes[0].get_yticklabels()]
    assert actions == ["study", "quit", "study", "study", "(the end)"]


def test_few_layers_are_all_drawn_and_one_of_many_is_named():
    assert sum(text.startswith("part 3 = ") for text in words(drawn(shapes.bakery(3)))) == 4
    assert any("one of 20 layers" in text for text in words(drawn("Taxi-v4")))


def with_a_trap(names, layout=None):
    """The first state can end the episode, and the others go round for ever at a cost."""
    table = {name: {FORMULA: [(1, name, -1, name == names[0])]} for name in names}
    table[names[0]] = {"_go": [(1, names[0], 1, True)]}
    mdp = tui_dp.MDP.from_table(table)
    return tui_dp.Environment(mdp, gamma=1, name=FORMULA, layout=layout and layout(mdp))


PAIRS = [(0, 0), (0, 1), (1, 0), (1, 1)]
EVERY_KIND = {
    "bars": with_a_trap([FORMULA, "b"]),
    "line": with_a_trap([0, 1, 2], lambda _: tui_dp.Plot(FORMULA, FORMULA)),
    "named line": with_a_trap([FORMULA, "b"], lambda _: tui_dp.Plot()),
    "map": with_a_trap(PAIRS),
    "board": with_a_trap(PAIRS, lambda m: tui_dp.Grid.of(m, tiles={(0, 1): tui_dp.Tile("$^$")})),
}


@pytest.mark.parametrize("kind", EVERY_KIND)
def test_names_stay_text_and_trapped_states_are_marked(kind):
    with matplotlib.rc_context({"text.parse_math": True}):
        shown = words(drawn(EVERY_KIND[kind], path=[0, 0]))
    assert "trapped (−∞)" in shown and any(FORMULA in text for text in shown)


def test_long_names_are_never_cut_to_look_alike():
    ax = drawn(with_a_trap(["x" * 80 + "a", "x" * 80 + "b"]))
    first, second = (text.get_text() for text in ax.get_yticklabels())
    assert first != second and len(first) < 50


def test_the_key_fits_in_a_figure_with_no_layout():
    ax = drawn("gambler")
    assert ax.get_legend().get_window_extent().y0 >= 0


def test_a_tile_on_a_cell_with_no_state_is_no_wall():
    mdp = tui_dp.MDP.from_table({cell: {"up": [(1, cell, 1, True)]} for cell in [(0, 0), (0, 2)]})
    grid = tui_dp.Grid.of(mdp, tiles={(0, 1): tui_dp.Tile("door", "D")})
    written = words(drawn(tui_dp.Environment(mdp, layout=grid)))
    assert "door" in written and "wall" not in written

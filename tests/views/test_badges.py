"""A mark that is added to the scene's table appears on every picture, with its meaning."""

import numpy as np
import pytest
from conftest import DATA
from matplotlib.figure import Figure

import tui_dp
from tui_dp.figures.sheet import plot
from tui_dp.scene import display
from tui_dp.scene.display import Display, Mark
from tui_dp.scene.scene import Scene
from tui_dp.views.palette import palette
from tui_dp.views.view import DrawSpec, view_for


def odd_states(shown, in_sight):
    return Mark("¶", "an odd state"), np.arange(shown.env.mdp.n_states) % 2 == 1


@pytest.mark.parametrize(
    "name",
    ["FrozenLake-v1", "Blackjack-v1", "gambler", DATA / "student.py", DATA / "many_names.py"],
    ids=["board", "map", "plot", "cards", "table"],
)
def test_a_new_badge_needs_only_a_row_in_the_table(name, monkeypatch):
    monkeypatch.setattr(display, "BADGES", [odd_states])
    solution = tui_dp.solve(name)
    spec = DrawSpec(Scene.of(solution), palette("dark"))
    text = view_for(solution.env).draw(spec, 120, 40).canvas.text()
    assert "¶ an odd state" in text and text.count("¶") > 1

    ax = plot(Display.of(solution), Figure().add_subplot())
    assert "an odd state" in [words.get_text() for words in ax.get_legend().get_texts()]

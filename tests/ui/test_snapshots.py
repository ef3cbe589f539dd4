"""Each screen and view, as text. After a change that is meant, run with UPDATE_SNAPSHOTS=1."""

import os
from pathlib import Path

import pytest
from conftest import DATA
from user import using

SNAPSHOTS = Path(__file__).parent / "snapshots"
SHAPES = DATA.parent / "shapes.py"
SCREENS = {
    "picker": (None, "down down", {}),
    "start": ("FrozenLake-v1", "", {}),
    "values": ("FrozenLake-v1", "space space space j j j l l", {"size": (120, 36)}),
    "q-values": ("four-by-three", "space space v", {}),
    "change": ("four-by-three", "space space v v", {}),
    "error": ("four-by-three", "space space v v v", {}),
    "backup": ("corner-grid", "space full_stop full_stop", {"update": "in-place"}),
    "evaluation": ("small-gridworld", "space space", {"algorithm": "pi", "size": (100, 30)}),
    "rollout": ("CliffWalking-v1", "enter r enter", {}),
    "episodes": ("corner-grid", "enter R", {}),
    "large-lake": ("FrozenLake8x8-v1", "space space", {}),
    "layers": ("Taxi-v4", "space right_square_bracket", {}),
    "thin-walls": (DATA / "maps" / "plus-dash.txt", "enter", {}),
    "trapped": ("sealed-cellar", "enter", {}),
    "arrows": ("labyrinth", "enter", {}),
    "zoomed": ("labyrinth", "enter z z", {}),
    "heat": (
        "frozen-lake",
        "space",
        {"settings": {"desc": ",".join(["S" + "F" * 59, *["F" * 59 + "G"] * 19])}, "ascii": True},
    ),
    "table": (DATA / "corridor.py", "T space space j", {}),
    "cards": (f"{SHAPES}:student", "enter", {"size": (120, 30)}),
    "backlog": (f"{SHAPES}:backlog", "enter", {"size": (120, 30)}),
    "queues": (f"{SHAPES}:queues", "enter", {"size": (120, 30)}),
    "bakery": (f"{SHAPES}:bakery", "enter right_square_bracket d", {}),
    "projector": ("four-by-three", "enter", {"size": (200, 55)}),
    "plot": ("gambler", "space space", {}),
    "average": ("recycling-robot", "space space", {"average": True, "size": (120, 30)}),
    "time-left": ("inventory", "enter v", {"horizon": 4}),
    "charts": ("Blackjack-v1", "space space", {}),
    "compare": ("corner-grid", "c enter space space", {"size": (120, 30)}),
    "edit": ("many-ways", "e l 2", {}),
    "algorithms": ("corner-grid", "a", {}),
    "settings": ("frozen-lake", "s", {}),
    "help": ("corner-grid", "question_mark", {}),
    "ascii": ("four-by-three", "space space", {"ascii": True}),
}


@pytest.mark.parametrize("name", SCREENS)
async def test_the_screen_is_as_it_was(name):
    what, keys, options = SCREENS[name]
    async with using(what, **{"size": (80, 24)} | options) as user:
        screen = await user.press(keys) + "\n"
    path = SNAPSHOTS / f"{name}.txt"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        path.write_text(screen, "utf-8")
    assert screen == path.read_text("utf-8")
    assert screen.isascii() or not options.get("ascii")

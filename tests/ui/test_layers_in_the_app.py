"""A board whose layers share their cells, as a racetrack's speeds do."""

import os
import re
from pathlib import Path

import pytest
from user import using

# The car must go up, right and down, at speeds 0, 1 and 2. Anything else costs 8 or 9.
TRACK = """
import tui_dp

RIGHT = {(0, 0, 0): ("up", (0, 1, 1)), (0, 1, 1): ("right", (0, 3, 2)),
         (0, 3, 2): ("down", (0, 4, 1))}

def track():
    table = {}
    for state in [(0, column, speed) for column in range(5) for speed in range(3)]:
        table[state] = {a: [(1, state, -9, True)] for a in ("left", "up", "right", "down")}
        action, ahead = RIGHT.get(state, ("left", state))
        reward = -1 if state in RIGHT else -8
        table[state][action] = [(1, ahead, reward, ahead == state or ahead[1] == 4)]
    mdp = tui_dp.MDP.from_table(table)
    tiles = {(0, 4): tui_dp.Tile("finish", "F", "goal")}
    layout = tui_dp.Grid.of(mdp, tiles=tiles, layers=["speed 0", "speed 1", "speed 2"])
    return tui_dp.Environment(mdp, (0, 0, 0), 1, layout=layout)

@tui_dp.hookimpl
def register_environments(register):
    register("track", track)
"""


@pytest.fixture
def track(tmp_path):
    path = tmp_path / "track.py"
    path.write_text(TRACK)
    return f"{path}:track"


async def test_a_rollout_shows_each_landing_and_ends_on_the_panels_layer(track):
    async with using(track, (120, 30)) as user:
        screen = await user.press("enter r enter")
    assert "state 0,3,2" in screen and "other arrows: speed 2" in screen
    row = next(line for line in screen.splitlines() if "(↑)" in line)
    assert re.findall(r"\((.)\)", row) == ["↑", "→", "↓"]
    assert re.search(r"-3\.000.*-2\.000.*-8\.000.*-1\.000", screen)
    assert "(→) the action taken where it landed" in screen


async def test_the_board_names_the_keys_for_its_layers(track):
    settings = Path(os.environ["TUI_DP_SETTINGS"])
    settings.parent.mkdir()
    settings.write_text("keys: {layer_on: m}\n")
    async with using(track) as user:
        assert "speed 0 · [ or m for another" in user.screen
        assert "speed 1 · " in await user.press("m")

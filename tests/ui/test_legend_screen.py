import asyncio
import re
import shlex
import threading
from pathlib import Path

import numpy as np
import pytest
from textual.events import Key
from user import turns, using

import tui_dp
from tui_dp.ui.legend_screen import LegendScreen
from tui_dp.ui.picker import Picker
from tui_dp.views.canvas import Canvas

SMALL = (80, 24)
DETOUR = "SWG\n...\n"  # 2 steps through W, and 4 around it


@pytest.fixture(autouse=True)
def quick_keys(monkeypatch):
    """After a key, Textual's pilot sleeps until the CPU rests. Turns of the loop are enough."""
    monkeypatch.setattr("textual.app.wait_for_idle", turns)


async def give(user, symbol, keys):
    """Go to the symbol's row, and press the keys there."""
    table = user.app.screen.symbols
    await user.pilot.press("ctrl+home", *["down"] * [s.text for s in table.items].index(symbol))
    assert table.chosen.text == symbol
    return await user.press(keys)


def repeated(user):
    """The start value that the command on the screen gives."""
    _, name, *options = shlex.split(user.app.screen.file.command)
    settings = dict(option.split("=", 1) for option in options[1::2])
    return tui_dp.solve(tui_dp.load(name, **settings)).start_value


async def test_the_solved_map_follows_a_symbol_and_enter_opens_it():
    Path("m.txt").write_text(DETOUR)
    async with using("m.txt", SMALL) as user:
        assert "?  W" in user.screen
        assert "start value -4.000" in await give(user, "W", "w") and "?  W" not in user.screen
        assert "start value -2.000" in await user.press("f") and "W=floor" in user.screen
        await user.press("p")
        assert "start value -1.500" in await user.type("-1/2") and repeated(user) == -1.5
        assert "sweep 0" in await user.press("enter")
        assert "-1.500" in await user.press("enter")


async def test_one_key_shows_the_legend_of_an_open_grid():
    Path("m.txt").write_text("S#G\n...\n")
    async with using("m.txt", SMALL, gamma=0.5) as user:
        assert "f legend" in user.screen
        assert "start value -1.875" in await user.press("f") and "--gamma 0.5" in user.screen
        await give(user, "#", "f")
        assert "-1.875" in await user.press("escape enter")
        await user.press("f")
        await give(user, "#", "f")
        assert "-1.500" in await user.press("enter enter") and len(user.app.screen_stack) == 2


async def test_what_is_no_grid_file_has_no_legend():
    async with using("gambler") as user:
        assert "only a grid in a text file" in await user.press("f")


async def test_lines_are_chosen_by_keys_and_what_was_said_of_symbols_stays():
    Path("m.txt").write_text("S#G\n.#.\n...\n")
    async with using("m.txt", SMALL) as user:
        assert "start value -6.000" in await user.press("f")
        await give(user, "#", "t")
        assert "start value -4.000" in await user.press("tab down space")
        assert "2 note" in user.screen and "lines=1,3" in user.screen and "#=trap" in user.screen
        assert "start value -6.000" in await user.press("space")
        assert "start value -100.000" in await user.press("up right_square_bracket")
        assert "No line is part of the map" in await user.press("space enter")
        assert "start value -6.000" in await user.press("down down right_square_bracket")


async def test_one_of_two_maps_is_picked_by_its_first_and_last_line():
    Path("m.txt").write_text("S..G\n....\n\n\nS#G\n...\n\n\nS....G\n......\n")
    async with using("m.txt", SMALL) as user:
        user.app.screen.lines.focus()
        await user.press("ctrl+home down down down down left_square_bracket")
        assert "start value -4.000" in await user.press("down right_square_bracket")


async def test_every_line_of_a_long_file_can_be_reached(monkeypatch):
    monkeypatch.setattr("tui_dp.ui.legend_screen.MOST_ROWS", 6)
    Path("m.txt").write_text("S.\n" + "..\n" * 18 + ".G")
    async with using("m.txt", SMALL) as user:
        await user.press("f tab" + " down" * 9)
        assert "start value -10.00" in await user.press("right_square_bracket")
        assert "start value -20.00" in await user.press("ctrl+end right_square_bracket")


async def test_how_cells_are_counted_is_asked_beside_the_legend():
    Path("m.txt").write_text("4 4\n1 1\n2 2\n...#\n..##\n....\n....\n")
    async with using("m.txt", SMALL) as user:
        assert "ROW,COL from 1" in await user.press("r")
        assert "start=0,0" in await user.press("down enter") and repeated(user) == -2


@pytest.mark.parametrize("symbol", ["[", "=", "\\", " ", "'"])
async def test_any_symbol_is_shown_as_text_and_quoted_in_the_command(symbol):
    Path("my [b]map.txt").write_text(f".S.\n.{symbol}.\n.G.\n")
    settings = {
        "lines": "1-3",
        "legend": f"S=start G=goal {symbol.strip() or 'space'}=wall .=floor",
    }
    async with using("my [b]map.txt", SMALL, settings) as user:
        assert f"map  .{symbol}." in await user.press("f") and "my [b]map.txt" in user.screen
        assert repeated(user) == -4
        assert "start value -2.000" in await give(user, symbol, "f") and repeated(user) == -2


async def test_saving_asks_before_it_replaces_a_file():
    Path("m.txt").write_text(DETOUR)
    Path("m.yaml").write_text("mine")
    async with using("m.txt", SMALL) as user:
        assert "m-2.yaml" in await give(user, "W", "f ctrl+s")
        assert "already exists" in await user.type("m.yaml")
        await user.press("n ctrl+s")
        await user.type("m.txt")
        assert (Path("m.yaml").read_text(), Path("m.txt").read_text()) == ("mine", DETOUR)
        await user.press("ctrl+s")
        await user.type("m.yaml")
        await user.press("y")
    assert tui_dp.solve("m.yaml").start_value == -2


async def test_a_grid_that_is_named_like_yaml_is_saved_with_its_legend():
    Path("m.yaml").write_text("S#G\n...\n")
    async with using("m.yaml", SMALL) as user:
        await user.press("f")
        await give(user, "#", "f ctrl+s enter")
    assert tui_dp.solve("m-2.yaml").start_value == -2


async def test_a_goal_that_no_symbol_marks_is_pointed_out():
    Path("m.txt").write_text("S.W\n...\n")
    async with using("m.txt") as user:
        assert "no symbol is the goal" in await give(user, "W", "w")
        assert "no symbol is the" not in await user.press("g")


async def test_a_bad_setting_is_shown_in_place_and_can_be_unset():
    Path("m.txt").write_text("S#G\n...\n")
    async with using("m.txt", settings={"slip": "x"}) as user:
        assert "start value" not in await user.press("enter equals_sign")
        assert "start value -4.000" in await user.type("slip=")


@pytest.mark.parametrize("name", ["gone.txt", "binary", "broken.py"])
async def test_a_file_that_does_not_open_never_ends_the_app(name):
    Path("binary").write_bytes(b"\xff\x00\x80")
    Path("broken.py").write_text("1 / 0")
    Path("m.txt").write_text(DETOUR)
    with pytest.raises(tui_dp.InputError) as refusal:
        tui_dp.load(name)
    async with using(name, (160, 30)) as user:
        assert str(refusal.value)[:40] in user.screen
        await user.press("escape")
        assert isinstance(user.app.screen, Picker)
        await user.type("m.txt")
        assert isinstance(user.app.screen, LegendScreen)


async def test_the_order_of_axes_is_asked():
    np.savez("m.npz", P=[[[1, 0], [1, 0]], [[0, 1], [1, 0]]], R=[[1, 0], [0, 1]], gamma=0.5)
    async with using("m.npz", SMALL) as user:
        assert "which is meant?" in user.screen
        assert "start value" in await user.press("down enter") and "--set" in user.screen
        assert "sweep 0" in await user.press("enter")


async def test_a_file_that_is_mended_elsewhere_is_read_again():
    Path("m.txt").write_text("SWG\n")
    async with using("m.txt", SMALL) as user:
        assert "start value -100.000" in await give(user, "W", "t")
        Path("m.txt").write_text(DETOUR)
        await asyncio.wait_for(user.until("start value -4.000"), 30)
        await user.settle()  # The command is hidden during the reading, until the next layout.
        assert "W=trap" in user.screen


async def test_gamma_is_given_like_a_setting():
    Path("m.txt").write_text(DETOUR)
    async with using("m.txt", SMALL) as user:
        await give(user, "W", "f p")
        assert "unbounded" in await user.type("5") and "start value" not in user.screen
        await user.press("equals_sign")
        # Into W and out again for ever: (5 - 0.5) / (1 - 0.5 ** 2).
        assert "start value 6.000" in await user.type("gamma=0.5")
        assert "γ 0.5" in await user.press("enter") and user.app.run_screen


async def test_an_exit_pays_its_number_and_a_typed_reward_outlasts_a_new_role():
    Path("m.txt").write_text("S W 7\n")
    async with using("m.txt", SMALL, {"legend": "S=start W=floor 7=goal"}, gamma=1) as user:
        await user.press("f")
        assert "7=exit:7" in await give(user, "7", "e")
        assert "7=trap" in await user.press("t") and "7=trap:" not in user.screen
        await user.press("p")
        await user.type("25")
        assert "7=goal:25" in await user.press("w g")


async def test_a_grid_is_read_in_another_format():
    Path("m.txt").write_text("S 9 G\n1 1 1\n")
    async with using("m.txt", SMALL) as user:
        await user.press("f r" if user.app.run_screen else "r")
        options = user.app.screen.query_one("OptionList")
        names = [str(option.prompt).split()[0] for option in options.options]
        options.highlighted = names.index("costs")
        assert "start value 3.000" in await user.press("enter") and repeated(user) == 3
        await give(user, "1", "w tab down space equals_sign")
        assert "1=wall" not in await user.type("format=rewards") and "2 note" in user.screen
        assert "1=wall" in await user.press("space") and "format=rewards" in user.screen


async def test_the_floor_pays_for_every_step_and_the_table_says_what_the_model_does():
    Path("m.txt").write_text("S 0 0 5\n0 0 0 -3\n")
    async with using("m.txt", SMALL, gamma=1) as user:
        assert " … f for the rest" in user.screen
        assert "add --set format=berkeley" in " ".join((await user.press("f")).split())
        await give(user, "0", "p")
        # Two steps and the exit. Staying put costs as much as a step.
        assert "start value 1.000" in await user.type("-2")
        assert re.search(r"S +1 +start +\(-2\)", user.screen)
        assert re.search(r"-3 +1 +trap +\(-3\)", await give(user, "-3", "t"))


async def test_a_trap_shows_its_usual_pay_beside_a_symbol_that_has_its_own():
    Path("m.txt").write_text("STG\n...\n")
    async with using("m.txt", SMALL, {"legend": "G=goal:5"}) as user:
        assert re.search(r"T +1 +trap +\(-100\)", await user.press("f"))


async def test_what_is_typed_ahead_reaches_the_dialog():
    Path("m.txt").write_text(DETOUR)
    async with using("m.txt", SMALL) as user:
        for key, character in [("equals_sign", "="), *zip("start", "start", strict=True)]:
            user.app.post_message(Key(key, character))
        await user.settle()
        assert user.app.screen.query_one("Input").value == "start"


async def test_slow_work_is_shown_in_place_of_the_old_map(monkeypatch):
    monkeypatch.setattr("tui_dp.ui.legend_screen.STALE_SECONDS", 0.01)
    Path("m.txt").write_text(DETOUR)
    async with using("m.txt", SMALL) as user:
        screen, may_go_on = user.app.screen, threading.Event()
        solved = screen._solved
        screen._solved = lambda file: may_go_on.wait(30) and solved(file)
        await user.pilot.press("f")
        while screen.preview.painter is not Canvas:
            await asyncio.sleep(0.01)
        assert "solving …" in user.screen and "start value" not in user.screen
        may_go_on.set()
        await user.until("start value -2.000")


async def test_a_file_of_coordinates_shows_a_yaml_map_to_start_from():
    Path("m.txt").write_text("Width=5\nRobot={0,0}\nNoise=0.2")
    async with using("m.txt", SMALL) as user:
        assert 'map: ["...E", ".#.E", "S..."]' in user.screen and "slip: 0.2" in user.screen

import threading
from itertools import product
from pathlib import Path

import pytest
from textual.widgets import Select, Switch
from user import using

PLUGIN = '''
from typing import Literal
import tui_dp

def odd(
    rate: float = 0.1 + 0.2,
    walls: list[int] | None = None,
    word: str = "a\\tb ",
    flag: bool = None,
    mode: Literal["[b]x", "y"] = "[b]x",
    prize: int = 1,
    **more,
):
    """Says what it was called with."""
    called = repr((rate, walls, word, flag, mode, more))
    return tui_dp.Environment(tui_dp.MDP.from_table([[[(1, 0, prize)]]]), gamma=0.5, name=called)

@tui_dp.hookimpl
def register_environments(register):
    register("odd", odd)
'''


def env_of(user):
    return user.app.run_screen.state.env


def row(user, name):
    """What the form shows after this name."""
    line = next(line for line in user.screen.splitlines() if f"│ {name} " in line)
    return line.split(f"│ {name} ")[1].strip(" │▼")


async def test_the_form_shows_defaults_with_a_switch_and_a_list():
    async with using("FrozenLake-v1", settings={"success_rate": "0.5"}) as user:
        await user.press("s")
        names = ["gamma", "map_name", "is_slippery", "success_rate", "max_episode_steps"]
        assert [row(user, name) for name in names] == ["0.99", "4x4", "true", "0.5", "(100)"]
        assert len(user.app.screen.query(Switch)) == len(user.app.screen.query(Select)) == 1


async def test_a_lake_file_has_lists_for_its_choices():
    Path("m.txt").write_text("SFF\nFHG\n")
    async with using("m.txt") as user:
        assert "no-reverse" in await user.press("s down down down space")


async def test_a_switch_and_a_list_work_from_the_keyboard():
    async with using("FrozenLake-v1") as user:
        await user.press("s down space down enter down down space enter")
        assert env_of(user).settings == {"map_name": "8x8", "is_slippery": False}
        assert env_of(user).mdp.n_states == 64 and "Applied" in user.screen
        await user.press("space enter")
        assert env_of(user).settings == {"map_name": "8x8", "is_slippery": True}
        assert "sweep 1" in await user.press("enter space")


async def test_escape_shuts_an_open_list_and_then_the_form():
    async with using("FrozenLake-v1") as user:
        assert "8x8" in await user.press("s down space down")
        assert "8x8" not in await user.press("escape") and row(user, "map_name") == "4x4"
        assert "map_name" not in await user.press("escape")
        assert env_of(user).settings == {}


@pytest.mark.parametrize("size", [(80, 24), (120, 40)])
async def test_the_whole_board_stays_in_sight_and_follows_the_form(size):
    async with using("corner-grid", size) as user:
        await user.press("enter z z z s")
        board = user.app.run_screen.panes.main
        assert board.region.right <= user.app.screen.form.region.x
        screen = await user.type("1")
        # At gamma 1, the start is worth minus its distance to the far corner.
        assert board.spec.scene.values[0] == -6
        assert all(line in screen for line in board.canvas.text().splitlines())
        spots = product(*map(range, board.inner))
        hits = [board.view.hit(board.drawing, x, y) for x, y in spots]
        assert {hit.state for hit in hits if hit} == set(range(16))
        await user.press("escape")
        assert user.app.run_screen.panes.region.width == size[0]


@pytest.mark.parametrize(("typed", "message"), [("often", "'often'"), ("7", "not 7")])
async def test_a_bad_value_is_reported_in_the_form_and_nothing_typed_is_lost(typed, message):
    async with using("FrozenLake-v1", (140, 24)) as user:
        before = env_of(user)
        await user.press("s 0 full_stop 5 down down down down")
        await user.type(typed)
        assert message in str(user.app.screen.form.note.content) and "✗" in user.screen
        assert (row(user, "gamma"), row(user, "success_rate")) == ("0.5", typed)
        assert env_of(user) is before
        assert "γ 0.5" in await user.type("1") and env_of(user).settings == {"success_rate": 1}


async def test_untouched_fields_reach_the_model_exactly_as_they_were():
    Path("odd.py").write_text(PLUGIN)
    async with using("odd.py", settings={"walls": "[]", "code": "'5'"}, gamma=1 / 7) as user:
        called = repr((0.1 + 0.2, [], "a\tb ", None, "[b]x", {"code": "5"}))
        assert env_of(user).name == called
        assert "[b]x" in await user.press("s down down down down down down")
        await user.type("2")
        assert env_of(user).settings["prize"] == 2 and env_of(user).name == called
        assert user.app.run_screen.state.timeline.scene.gamma == 1 / 7


async def test_enter_on_an_untouched_form_only_closes_it():
    async with using("FrozenLake-v1") as user:
        before = user.app.run_screen.state.timeline
        assert "map_name" not in await user.press("s down down down space space enter")
        assert user.app.run_screen.state.timeline is before


async def test_a_change_made_while_another_is_applied_is_not_lost():
    async with using("FrozenLake-v1") as user:
        await user.press("s down down down")
        gate = threading.Event()
        user.app.run_screen.driver.jobs.submit(gate.wait)
        await user.pilot.press("space", "enter", "space", "enter")
        gate.set()
        await user.settle()
        assert env_of(user).settings == {"is_slippery": True}


async def test_unsaved_edits_are_kept_unless_the_user_agrees():
    Path("m.txt").write_text("S.G\n...\n")
    async with using("m.txt") as user:
        assert "unsaved edits" in await user.press("e l 2 s up up up up 1 enter")
        await user.press("n")
        assert row(user, "slip") == "1" and user.app.run_screen.driver.status.unsaved
        await user.press("enter y")
        assert env_of(user).settings == {"slip": 1} and "Applied" in user.screen


async def test_another_format_brings_its_own_settings():
    Path("m.txt").write_text("SFF\nFHG\n")
    async with using("m.txt", settings={"format": "lake"}) as user:
        assert "hole_reward" in await user.press("s")
        Path("m.txt").write_text("S..\n..G\n")
        await user.press("up space t i l e s enter enter")
        assert env_of(user).settings == {"format": "tiles"}
        assert "trap_reward" in user.screen and "hole_reward" not in user.screen


async def test_the_form_is_ascii_in_ascii_mode():
    async with using("FrozenLake-v1", ascii=True) as user:
        screen = await user.press("s x enter down space")
        assert screen.isascii() and "?" not in screen

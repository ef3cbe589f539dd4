import asyncio
import os
import random
from pathlib import Path

import pytest
from conftest import DATA
from textual import events
from user import using, working

import tui_dp
from tui_dp.ui.keys import ACTIONS
from tui_dp.ui.run import RunScreen


async def test_step_finish_and_roll_out():
    async with using("CliffWalking-v1", (80, 24)) as user:
        assert "sweep 0" in user.screen
        assert "sweep 2" in await user.press("space space") and "-1.99" in user.screen
        assert "converged" in await user.press("enter") and "-12.2" in user.screen
        assert "reached the goal · 13 steps · return -13" in await user.press("r enter")
        assert "wins 100%" in user.screen
        assert "step 12: right" in await user.press("b")
        assert "sweep 0" in await user.press("0")


async def test_the_backup_is_written_out():
    async with using("FrozenLake-v1") as user:
        await user.press("g")
        await user.type("12")
        screen = await user.press("j j j l l")
        for part in (
            "state 14 · row 3, column 2",
            "0.724 → 0.735",
            "1/3 × (0 + 0.99 × 0.492)",
            "1, episode ends",
            "0.479",
        ):
            assert part in screen


async def test_the_picker_searches_previews_and_takes_settings():
    async with using() as user:
        assert "0.4" in await user.press("g a m b") and "win_probability" in user.screen
        await user.press("tab tab")
        await user.type("7")
        assert "must be from 0 to 1" in str(user.app.screen.form.note.content)
        assert "gambler" in await user.type("0.25")
        assert "V  0.250" in await user.press("enter")


async def test_bad_input_never_ends_the_app():
    async with using("teleport-gridworld") as user:
        await user.press("s")
        assert "✗ gamma must be" in await user.type("2")
        assert "unbounded" in await user.type("1")
        await user.press("escape o")
        assert "no file 'gone.txt'" in await user.type("gone.txt")
        assert "sweep 1" in await user.press("escape escape space")


async def test_the_picker_asks_too_and_escape_goes_back_to_it():
    Path("m.txt").write_text("SWG\n...\n")
    async with using() as user:
        assert "next time: tui-dp m.txt" in await user.type("m.txt")
        assert "environments" in await user.press("escape")


async def test_policy_iteration_by_rounds():
    async with using("corner-grid") as user:
        assert "policy iteration" in await user.press("a down enter")
        assert "solved exactly" in await user.press("n") and "-9.361" in user.screen
        assert "the policy changed in 15 states" in await user.press("space")
        assert "in-place" in await user.press("u")


async def test_a_policy_that_walks_in_circles_is_explained():
    async with using("many-ways") as user:
        assert "walks in circles" in await user.press("r enter")


async def test_play_runs_to_the_end_and_the_timeline_scrubs():
    async with using("corner-grid") as user:
        await user.press("plus plus plus plus p")
        assert "converged" in user.screen
        await user.pilot.click("#timeline", offset=(1, 0))
        await user.settle()
        assert "step 0 of 7" in user.screen
        assert "sweep 1" in await user.press("greater_than_sign")


async def test_a_new_gamma_shows_the_new_solution_at_once():
    async with using("corner-grid") as user:
        await user.press("enter s")
        assert "converged" in await user.type("1") and "-6.000" in user.screen


async def test_a_rollout_with_a_horizon_and_from_the_selection():
    async with using("two-prizes", gamma=1, horizon=8) as user:
        assert "reached the coin" in await user.press("enter r enter")
        assert "reached the chest · 8 steps" in await user.press("l r enter")


async def test_compared_runs_mark_where_they_disagree():
    async with using("two-prizes", (120, 30)) as user:
        await user.press("c down down enter")
        await user.type("0.5")
        assert "≠" in await user.press("enter") and user.screen.count("backups") == 2
        assert "─ B: γ 0.5 ─" in user.screen
        assert "backups" not in await user.press("c")


async def test_editing_with_undo_and_a_save():
    Path("m.txt").write_text("S.G\n...\n")
    async with using("m.txt") as user:
        assert "→ -2.000" in await user.press("e")
        assert "→ -4.000" in await user.press("l 2 h")
        assert "→ -2.000" in await user.press("ctrl+z")
        assert "→ -4.000" in await user.press("ctrl+y")
        assert "unsaved edits" in await user.press("q")
        await user.press("n ctrl+s enter")
        assert Path("m.txt").read_text() == "S#G\n...\n"
        await user.press("q")
        assert user.app.return_code == 0


async def test_after_an_edit_the_run_can_go_on_from_the_old_values():
    async with using("corner-grid") as user:
        assert "sweep 0" in await user.press("enter e l 2 w") and "-4.686" in user.screen
        assert "-4.686" not in await user.press("0")


@pytest.mark.parametrize(
    ("name", "first", "second", "broken"),
    [
        ("m.txt", "S..G", "S.....G", "S.?G"),
        (
            "p.py",
            *(
                (DATA / "corridor.py").read_text().replace("= 5", f"= {n}").replace("0.9", "1")
                for n in (3, 6)
            ),
            "def (",
        ),
    ],
    ids=["map", "plugin"],
)
async def test_a_saved_file_is_reloaded_and_a_broken_one_is_not(name, first, second, broken):
    Path(name).write_text(first)
    async with using(name, gamma=1) as user:
        await user.press("enter")
        Path(name).write_text(second + "\n")
        await user.until("-6.000")
        Path(name).write_text(broken)
        await user.until("line 1")
        assert "-6.000" in user.screen


async def test_export_copy_and_check():
    async with using("corner-grid") as user:
        await user.press("space space x")
        assert "wrote v.csv" in await user.type("v.csv")
        await user.press("y")
        assert "-1.900" in user.app.clipboard
        await user.press("C enter")
        assert "Right for the step on screen, sweep 2" in await user.type("v.csv")
        Path("slip.csv").write_text(Path("v.csv").read_text().replace("-1.9", "-1.8", 1))
        await user.press("escape C enter")
        assert "Wrong: 1 of" in await user.type("slip.csv")
        await user.press("escape space C enter")
        assert "stopped after 2" in await user.type("v.csv")
        assert "✗" in await user.press("escape")


async def test_long_work_can_be_cancelled_while_keys_are_answered():
    slow = tui_dp.MDP.from_table([[[(1, 0, 1)]], [[(1, 1, 1)]]])
    async with using(slow, gamma=1 - 1e-9) as user:
        await user.pilot.press("enter", "l")
        await user.until("state 1")
        await user.until("escape cancels")
        assert working()
        assert "converged" not in await user.press("escape")


async def test_names_are_never_markup():
    Path("[b]m.yaml").write_text(
        'name: "[red"\nstates:\n  "[/]\\e[2J": {"[@click=x]": {to: "[/]\\e[2J"}}'
    )
    async with using("[b]m.yaml", (140, 30)) as user:
        screen = await user.press("space r enter")
        assert all(text in screen for text in ("[red", "[/]\\x1b[2J", "[@click=x]"))
        assert "[b]m.yaml" in await user.press("o m full_stop y")


async def test_keys_can_be_remapped_and_the_theme_is_remembered():
    path = Path(os.environ["TUI_DP_SETTINGS"])
    path.parent.mkdir()
    path.write_text("# mine\ntheme: dark  # for now\nkeys:\n  step: m\n")
    async with using(DATA / "maps" / "hash-dot.txt") as user:
        assert "sweep 1" in await user.press("m space t") and "m step" in user.screen
    assert path.read_text().startswith("# mine\ntheme: light  # for now\nkeys:\n  step: m\nrecent:")
    async with using() as user:
        assert user.app.theme == "light" and "hash-dot.txt" in await user.press("h a s h")


@pytest.mark.parametrize("text", ["theme: [", "them: dark", "keys: {stepp: m}", "- 1"])
async def test_a_damaged_settings_file_is_reported_and_left_as_it_is(text):
    path = Path(os.environ["TUI_DP_SETTINGS"])
    path.parent.mkdir()
    path.write_text(text)
    async with using(DATA / "maps" / "hash-dot.txt", (200, 30)) as user:
        await user.press("t")
        assert "left as it is" in next(iter(user.app._notifications)).message
    assert path.read_text() == text


async def test_help_opens_on_a_dozen_keys_and_scrolls_to_the_last():
    async with using("corner-grid", (80, 24)) as user:
        screen = await user.press("question_mark")
        shown = {action.id for action in ACTIONS.values() if action.help in screen}
        assert len(shown) == 12 and {"step", "finish", "rollout", "quit"} <= shown
        await user.press("end")
        await user.until(ACTIONS["commands"].help)


async def test_every_action_is_in_the_help_and_the_palette():
    async with using("corner-grid", (80, 130)) as user:
        assert len(list(user.app.get_system_commands(user.app.screen))) == len(ACTIONS)
        screen = await user.press("question_mark")
        assert all(action.help in screen for action in ACTIONS.values())
        await user.press("escape ctrl+p")
        await user.pilot.press(*"run to the end")
        await user.until("Run to the end")
        await user.pilot.pause(0.3)
        await user.press("enter")
        await user.until("converged")


KEYS = [
    action.keys.split(",")[0]
    for id, action in ACTIONS.items()
    if id not in ("quit", "commands", "open")
]
KEYS += [*"123456y", "enter", "escape", "escape", "space", "down"] * 2


@pytest.mark.parametrize(
    "what",
    [
        "FrozenLake-v1",
        "Taxi-v4",
        "Blackjack-v1",
        "gambler",
        "sealed-cellar",
        "no-reverse-lake",
        DATA / "corridor.py",
        DATA / "maps" / "plus-dash.txt",
        "wide.txt",
        tui_dp.MDP.from_table([{}]),
    ],
    ids=lambda what: str(what)[-14:],
)
async def test_random_keys_clicks_and_sizes_never_break_it(what, monkeypatch):
    Path("wide.txt").write_text("S" + "F" * 99 + "\n" + ("F" * 98 + "HG\n") * 3)
    dice, surprises, failed = random.Random(str(what)[-6:]), [], RunScreen.failed
    monkeypatch.setattr(
        RunScreen, "failed", lambda self, error: (surprises.append(error), failed(self, error))
    )
    # A random save must not reach the samples.
    monkeypatch.setattr("tui_dp.host.files.write_text", lambda *_: None)
    async with using(what) as user:
        for turn in range(int(os.environ.get("RANDOM_KEYS", 150))):
            key = dice.choice(KEYS)
            user.app.post_message(events.Key(key, key if len(key) == 1 else None))
            await asyncio.sleep(0.001)
            if turn % 25 == 0:
                await user.pilot.resize_terminal(
                    *dice.choice(
                        [(80, 24), (160, 48), (40, 12), (7, 5), (1, 1), (200, 9), (30, 60)]
                    )
                )
                await user.pilot.click(
                    offset=(
                        dice.randrange(user.app.size.width),
                        dice.randrange(user.app.size.height),
                    )
                )
        await user.pilot.pause()
    assert [error for error in surprises if not isinstance(error, tui_dp.InputError)] == []
    assert not working()

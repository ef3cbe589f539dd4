import subprocess
import sys
from pathlib import Path

from conftest import DATA
from user import using

from tui_dp.host.registry import Registry
from tui_dp.ui.picker import all_entries, matching


def test_entries_come_in_groups_and_each_has_a_line():
    entries = all_entries(Registry([str(DATA / "corridor.py")]), ["/maps/cave.txt"])
    groups = list(dict.fromkeys(entry.group for entry in entries))
    textbook = ["Textbook grids", "Textbook models"]
    assert groups == ["Recent", "Gymnasium", "Control tasks", *textbook, "Maps", "Plugins"]
    group_of = {entry.name: entry.group for entry in entries}
    names = ("cave.txt", "Taxi-v4", "CartPole-v1", "corner-grid", "inventory", "wormhole")
    assert [group_of[name] for name in names] == groups[:6]
    assert all(entry.line for entry in entries)


def test_recent_files_of_one_name_are_told_apart():
    entries = all_entries(Registry(), ["/a/x/m.txt", "/b/x/m.txt", "/a/y/m.txt", "/a/n.txt"])
    assert [entry.name for entry in entries[:4]] == ["a/x/m.txt", "b/x/m.txt", "y/m.txt", "n.txt"]


def test_a_search_puts_the_best_name_first_and_finds_groups_too():
    entries = all_entries(Registry(), [])
    assert matching(entries, "corner-grid")[0].name == "corner-grid"
    assert matching(entries, "textbook coin")[0].name == "gambler"
    assert matching(entries, "maps/cave.txt")[0].key == "maps/cave.txt"


async def test_the_arrows_pass_over_headings():
    async with using() as user:
        await user.press(f"up {'down ' * 9}enter")
        assert user.app.run_screen.state.env.source == "frozen-lake"


async def test_the_form_starts_with_the_gamma_of_the_command_line():
    async with using(gamma=0.25) as user:
        assert "0.25" in user.screen
        assert "γ 0.25" in await user.press("enter") and user.app.run_screen


async def test_paging_in_the_form_loses_nothing():
    async with using() as user:
        await user.press("tab 0 full_stop 5 pagedown enter")
        assert "FrozenLake-v1" in user.screen and "γ 0.5" in user.screen


async def test_a_script_is_not_run_until_it_is_opened():
    Path("p.py").write_text("open('ran', 'w').close()\n" + (DATA / "corridor.py").read_text())
    async with using() as user:
        assert "Press enter to run it" in await user.press("p full_stop p y")
        assert not Path("ran").exists()
        assert "sweep 0" in await user.press("enter") and Path("ran").exists()


def test_the_main_screen_imports_neither_the_picker_nor_the_form():
    code = "import sys, tui_dp.ui.app; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    lazy = {"tui_dp.ui.picker", "tui_dp.ui.form", "textual.widgets._switch"}
    assert not lazy & set(done.stdout.split())

"""The files that a plugin imports from its folder."""

import sys
from pathlib import Path

import pytest

import tui_dp

PLUGIN = """
import tui_dp
{above}

def prize():
    {inside}
    return tui_dp.MDP.from_table({{0: {{0: [(1, 0, PRIZE, True)]}}}})

@tui_dp.hookimpl
def register_environments(register):
    register("prize", prize)
"""


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


@pytest.mark.parametrize("where", ["above", "inside"])
@pytest.mark.parametrize("module", ["amounts", "folder.amounts", "go_between"])
def test_a_plugin_is_loaded_with_its_neighbours_as_they_are_now(monkeypatch, where, module):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    lines = {"above": "", "inside": "", where: f"from {module} import PRIZE"}
    for folder, amount in [("one", 1), ("one", 2), ("two", 3), ("one", 4)]:
        write(f"{folder}/plugin.py", PLUGIN.format(**lines))
        write(f"{folder}/go_between.py", "from amounts import PRIZE")
        write(f"{folder}/amounts.py", f"PRIZE = {amount}")
        write(f"{folder}/folder/amounts.py", f"PRIZE = {amount}")
        assert tui_dp.solve(f"{folder}/plugin.py").start_value == amount


def test_a_library_in_a_plugins_folder_is_imported_once(monkeypatch):
    write("env/site-packages/a_library.py", "PRIZE = 1")
    monkeypatch.syspath_prepend(Path("env/site-packages").resolve())
    write("plugin.py", PLUGIN.format(above="from a_library import PRIZE", inside=""))
    tui_dp.load("plugin.py")
    first = sys.modules["a_library"]
    tui_dp.load("plugin.py")
    assert sys.modules.pop("a_library") is first

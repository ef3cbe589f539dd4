import asyncio
import re
import string
from pathlib import Path

import pytest
from textual.app import App

import tui_dp
from tui_dp.ui.keys import ACTIONS
from tui_dp.ui.launch import run_until_closed


def test_nothing_private_is_imported_from_textual():
    for path in (Path(tui_dp.__file__).parent / "ui").rglob("*.py"):
        assert not re.search(r"(from|import) textual.*[. ]_\w", path.read_text()), path


async def test_the_name_that_textual_gives_a_typed_key_can_be_bound():
    class Listener(App):
        def on_key(self, event):
            heard.append(event.key)

    heard, typed = [], "é€ " + string.punctuation
    async with Listener().run_test() as pilot:
        await pilot.press(*typed)
    assert len(heard) == len(typed)
    for key in (*heard, "f35", "media_play", "pagedown"):
        ACTIONS["step"].check_keys(f"ctrl+{key}")


async def test_if_a_running_loop_cannot_be_set_aside_the_error_says_so(monkeypatch):
    monkeypatch.delattr(asyncio, "_leave_task")
    with pytest.raises(tui_dp.InputError, match="while an event loop is running"):
        run_until_closed(App())

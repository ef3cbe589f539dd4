"""Sliders, by keys and by mouse."""

import threading
from pathlib import Path

import pytest
from textual import events
from user import using

from tui_dp.session.slider import WhatIf

# The values of step_reward at which the policy of Russell & Norvig's 4x3 world changes.
SWITCHES = [-1.649707, -1.564259, -0.731138, -0.452625, -0.084989, -0.044833, -0.027357, -0.022145]

# Waiting is worth gamma * prize against 1 now, so the policy switches where that product is 1.
PLUGIN = '''
import tui_dp

def wait(prize: float = 1.5, size: int = 2):
    """Take 1 now, or the prize a step later."""
    if prize > 4:
        raise ValueError("too rich")
    table = {
        "here": {"take": [(1, "here", 1, True)], "wait": [(1, "there", 0)]},
        "there": {"take": [(1, "there", prize, True)]},
    }
    return tui_dp.Environment(tui_dp.MDP.from_table(table), gamma=0.5)

@tui_dp.hookimpl
def register_environments(register):
    register("wait", wait)
'''


@pytest.fixture
def plugin():
    Path("wait.py").write_text(PLUGIN)
    return "wait.py"


def shown(user):
    return user.app.run_screen.state.timeline.scene


async def test_the_four_by_three_world_has_eight_switches_to_jump_between():
    async with using("four-by-three", settings={"edition": "3"}, size=(120, 40)) as user:
        screen = await user.press("V down enter")
        assert "8 switches" in screen and "searched every 0.02" in screen
        await user.press("g")
        await user.type("-2")
        for number, at in enumerate(SWITCHES, 1):
            line = (await user.press(">")).split(f"above switch {number} of 8, at ")[1]
            assert float(line.split(":")[0]) == pytest.approx(at, abs=1e-5)
            assert at < shown(user).env.settings["step_reward"] < [*SWITCHES, 0][number]
        assert "row 2, column 3: left → down" in user.screen
        assert "no switch was found above" in await user.press(">")
        assert "row 2, column 3: down → left" in await user.press("<")


async def test_a_value_is_kept_from_the_form_with_the_chosen_algorithm(plugin):
    async with using(plugin, algorithm="policy-iteration") as user:
        assert "prize = 1.55 (was 1.5)" in await user.press("s down V right")
        assert "state here: take → wait" in await user.press(">")
        await user.press("g")
        await user.type("3")
        assert "kept prize = 3" in await user.press("enter")
        assert list(shown(user).values) == [1.5, 3]
        assert "policy iteration" in await user.press("0")
        assert shown(user).env.settings == {"prize": 3}


async def test_escape_returns_to_the_same_sweep(plugin):
    async with using(plugin) as user:
        before = await user.press("space")
        await user.press("V enter L L L")
        assert shown(user).gamma == 0.8 and shown(user).values[0] == pytest.approx(1.2)
        assert "first press enter" in await user.press("space")
        assert await user.press("escape") == before


async def test_a_refused_value_says_why_and_cannot_be_kept(plugin):
    async with using(plugin) as user:
        assert "× refused" in await user.press("V down enter")
        await user.press("g")
        await user.type("4")
        screen = await user.press("right enter")
        assert "4.05 is refused, so this is still 4" in screen and "too rich" in screen
        assert "kept prize = 4" in await user.press("left enter")


@pytest.mark.parametrize(
    ("keys", "typed", "complaint"),
    [
        ("V enter :", "0:2", "gamma must be from 0 to 1, not 2"),
        ("V enter :", "1:0", "put the lower end first"),
        ("V down down enter g", "2.5", "size must be a whole number"),
    ],
)
async def test_a_number_stays_within_its_kind(plugin, keys, typed, complaint):
    async with using(plugin) as user:
        await user.press(keys)
        assert complaint in await user.type(typed)


async def test_the_mouse_moves_the_knob_and_a_click_on_a_switch_goes_past_it(plugin):
    async with using(plugin, size=(105, 30)) as user:  # The track has a column for each hundredth.
        await user.press("V enter")
        await user.pilot.click("#slider", offset=(2 + 25, 1))
        await user.settle()
        assert shown(user).gamma == 0.25
        await user.pilot.click("#slider", offset=(2 + 67, 1))
        await user.settle()
        assert "above switch 1 of 1, at 0.666667" in user.screen

        await user.pilot.mouse_down("#slider", offset=(2 + 50, 1))
        # The pilot cannot hold a button while it moves. This hand strays far above the track.
        drag = events.MouseMove(None, 2 + 10, 5, 0, 0, 1, False, False, False, 2 + 10, 5)
        user.app.post_message(drag)
        await user.settle()
        assert shown(user).gamma == 0.1


async def test_a_held_key_solves_only_for_the_newest_value(plugin, monkeypatch):
    solved, begun, may_end, show = [], threading.Event(), threading.Event(), WhatIf.show

    def slow_show(what_if, workbench, value):
        solved.append(value)
        begun.set()
        may_end.wait()
        show(what_if, workbench, value)

    monkeypatch.setattr(WhatIf, "show", slow_show)
    async with using(plugin) as user:
        await user.press("V")
        await user.pilot.press("enter")
        begun.wait()
        await user.pilot.press(*["right"] * 5)
        may_end.set()
        await user.settle()
        assert solved == [0.5, 0.55] and shown(user).gamma == 0.55

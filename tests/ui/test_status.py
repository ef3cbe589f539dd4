"""The status lines say what the last step did, and what to press next."""

import os
from pathlib import Path

from user import using


async def test_each_step_of_value_iteration_is_put_in_words():
    async with using("corner-grid") as user:
        assert "every value starts at 0" in user.screen
        assert "press space to update every state once" in user.screen
        screen = await user.press("space")
        assert "sweep 1 updated every state by its best action · largest change 1" in screen
        screen = await user.press("full_stop")
        assert "its value went from -1.000 to -1.900" in screen and ". for the next" in screen
        screen = await user.press("enter")
        assert "these are the optimal values" in screen and "press r to watch" in screen


async def test_policy_iteration_says_which_half_comes_next_and_whose_actions_are_shown():
    async with using("corner-grid", algorithm="policy-iteration") as user:
        assert "press n to finish evaluating" in user.screen
        assert "greedy actions, not the policy's" in user.screen
        assert "press space to improve the policy" in await user.press("n")
        assert "round 1 · exact solve" in user.screen  # It is a step, but no sweep.
        assert "the policy's own actions" in await user.press("space")
        assert "rollout of the evaluated policy" in await user.press("r")


async def test_a_comparison_speaks_of_both_runs():
    async with using("long-corridor", (120, 30)) as user:
        screen = await user.press("c enter space")
        assert "A: sweep 1" in screen and "B: " in screen.splitlines()[-2]


async def test_the_advice_names_a_remapped_key():
    settings = Path(os.environ["TUI_DP_SETTINGS"])
    settings.parent.mkdir()
    settings.write_text("keys: {step: m}\n")
    async with using("corner-grid") as user:
        assert "press m to update" in user.screen


async def test_the_word_for_a_tie_stays_clear_of_the_start_cells_name():
    async with using("FrozenLake-v1", (160, 48)) as user:
        screen = await user.press("space space")
    assert "all tie" in screen and "┗start " in screen


async def test_a_long_run_to_the_end_is_offered_auto(monkeypatch):
    monkeypatch.setattr("tui_dp.ui.run.LONG_SECONDS", 0)
    async with using("recycling-robot", gamma=0.9999999) as user:
        await user.pilot.press("enter")
        await user.until("press a and choose auto")
        await user.press("escape")
        assert "choose auto" not in user.screen


async def test_a_rollout_that_lasts_to_the_horizon_says_so():
    async with using("recycling-robot", horizon=3) as user:
        assert "reached the horizon · 3 steps" in await user.press("enter r enter")


async def test_odds_from_a_selected_state_say_so():
    async with using("FrozenLake-v1", (104, 30)) as user:
        await user.press("enter r enter")
        await user.until("\n wins 74.0%")
        await user.press("escape slash 1 4 enter r")
        await user.until("from state 14, wins 92.3% within 100 steps · expected return 0.923")

"""Input that is unusual but fair: it works, or the error says how to mend it."""

import os
from pathlib import Path

import numpy as np
import pytest
from user import using

import tui_dp
from tui_dp import MDP, InputError
from tui_dp.session.preferences import Preferences
from tui_dp.solvers.method import Method
from tui_dp.ui import menus
from tui_dp.ui.keys import ACTIONS

CHOICE = MDP.from_table({"s": {"low": [(1, "s", 2, True)], "high": [(1, "s", 6, True)]}})


def test_a_table_may_hold_fractions(opened):
    env = opened('{"0": {"0": [["1/4", 0, "2/3", true], ["3/4", 0, 2, true]]}}', "table.json")
    assert tui_dp.solve(env).start_value == pytest.approx(1 / 6 + 3 / 2)


@pytest.mark.parametrize(
    ("outcome", "words"),
    [
        ((None, 0, 1, True), "probability is missing"),
        ((1, 0, None, True), "reward is missing"),
        (("1/0", 0, 1, True), "probability '1/0' is not a number"),
    ],
)
def test_what_is_no_number_in_a_table_is_named(outcome, words):
    with pytest.raises(InputError, match=f"state 0, action 0: the {words}"):
        MDP.from_table({0: {0: [outcome]}})


@pytest.mark.parametrize("policy", [{"s": {"low": "1/4", "high": "3/4"}}, [["1/4", "3/4"]]])
def test_a_policy_may_hold_fractions(policy):
    assert tui_dp.solve(CHOICE, policy=policy).start_value == pytest.approx(5)


@pytest.mark.parametrize("policy", [{"s": {"low": None, "high": 1}}, [[None, 1]], [["half", 1]]])
def test_what_is_no_number_in_a_policy_is_named(policy):
    with pytest.raises(InputError, match="state 's', action 'low': the policy's chance"):
        tui_dp.solve(CHOICE, policy=policy)


def test_a_tilde_that_names_no_home_is_part_of_the_name(cli, tmp_path, monkeypatch):
    (tmp_path / "~v.txt").write_text("S.G\n")
    assert cli("export", "~v.txt", "--out", "~v.csv").status == 0
    assert (tmp_path / "~v.csv").exists()
    assert "no file '~w.txt'" in cli("check", "~v.txt", "--values", "~w.txt").err
    monkeypatch.setenv("HOME", str(tmp_path))
    assert cli("solve", "~/~v.txt").status == 0

    def world(source: Path):
        return tui_dp.load(source)

    assert tui_dp.load(world, source="~v.txt").mdp.n_states == 3


async def test_the_labels_of_an_axis_may_be_numbers():
    axes = (tui_dp.Axis("stock", [1987]), tui_dp.Axis("price", np.array([0.25])))
    env = tui_dp.Environment(CHOICE, layout=tui_dp.Grid.of(CHOICE, lambda _: (0, 0), axes=axes))
    async with using(env) as user:
        assert "1987" in user.screen and "0.25" in user.screen


@pytest.mark.parametrize("keys", ["spcae", "m,Space", "ctl+m", "shift+ctrl+up", "ctrl+", "m,"])
def test_a_key_that_cannot_be_pressed_is_reported(keys, tmp_path):
    (path := tmp_path / "settings.yaml").write_text(f"keys:\n  step: '{keys}'\n")
    preferences = Preferences.load(path, ACTIONS)
    assert "unknown key" in preferences.damage and not preferences.keys


def test_real_keys_are_accepted():
    for action in ACTIONS.values():
        action.check_keys(f"{action.keys}, f5, ?, +, é, ctrl+shift+up, alt+x, backspace, tab")


async def test_a_misspelt_key_leaves_the_default():
    path = Path(os.environ["TUI_DP_SETTINGS"])
    path.parent.mkdir()
    path.write_text("keys: {step: spcae}")
    async with using("corner-grid") as user:
        assert "sweep 1" in await user.press("space")
        assert "Did you mean 'space'" in next(iter(user.app._notifications)).message


@pytest.mark.parametrize("evaluation", [None, 3, 5, "sweeps", "exact"])
def test_any_policy_iteration_can_be_compared_with_value_iteration(evaluation):
    method = Method.of("pi", evaluation=evaluation)
    assert "value iteration" in [
        entry.name for entry in menus.rivals(method, tui_dp.load("student"))
    ]
    entries = menus.algorithms(method, tui_dp.load("student"))
    assert "policy iteration" in entries[menus.position_of(method, entries)].name

"""Sorting the table, and swapping it for a picture."""

import re

import numpy as np
import pytest
from conftest import DATA
from user import using

import tui_dp
from tui_dp.views.table import by_name, by_number


def rows(screen):
    return re.findall(r"│[ ▸◦] (class \d|browsing|asleep) +\d", screen)


@pytest.mark.parametrize("highest_first", [False, True])
def test_any_rows_are_those_that_a_full_sort_gives(highest_first):
    numbers = np.random.default_rng(0).choice([-np.inf, -1, 0, 2, 2.5], 40)
    expected = sorted(range(40), key=numbers.__getitem__, reverse=highest_first)
    order = by_number(numbers, highest_first)
    for top, state in enumerate(expected):
        assert order.row_of(state) == top
        assert order.states_at(top, 7).tolist() == expected[top : top + 7]


def test_numerals_in_names_sort_as_numbers():
    names = ["room 10", "Room 9", "at -2", "at -10", "room-3", "room-20"]
    mdp = tui_dp.MDP.from_table({name: {"stay": [(1, name, 1, False)]} for name in names})
    order = by_name(tui_dp.Environment(mdp)).states_at(0, 6)
    expected = ["at -10", "at -2", "Room 9", "room 10", "room-3", "room-20"]
    assert [names[state] for state in order] == expected


async def test_each_press_sorts_the_table_another_way():
    async with using(DATA / "student.py") as user:
        highest = rows(await user.press("enter S"))
        assert highest[:2] == ["class 3", "class 2"] and highest[-1] == "asleep"
        assert "▸ class 3" in await user.press("K") and "▸ class 2" in await user.press("down")
        assert rows(await user.press("S"))[0] == "asleep"
        assert rows(await user.press("S")) == sorted(highest)
        assert "sorted by name" in user.screen


async def test_the_table_and_the_picture_share_the_selection():
    async with using("FrozenLake-v1") as user:
        picture = await user.press("enter down right")
        assert "▸ 5 " in await user.press("T")
        assert await user.press("T") == picture
        await user.press("T down T")
        assert user.app.screen.state.options.selection.cell == (1, 2)


async def test_the_table_keeps_its_order_when_the_model_changes():
    async with using("frozen-lake") as user:
        await user.press("S")
        state = user.app.screen.state
        options = state.options.carried_to(tui_dp.load("frozen-lake", size=6))
        assert options.view.sorting == "highest first"
        assert options.with_table_toggled().view.env.mdp.n_states == 36

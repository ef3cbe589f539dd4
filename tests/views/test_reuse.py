"""What is kept from one frame to the next must never show."""

import numpy as np
import pytest

from tui_dp.views.canvas import Canvas
from tui_dp.views.table import by_number


def test_a_long_table_is_in_order_wherever_it_is_scrolled_to():
    numbers = np.random.default_rng(0).integers(50, size=20_000).astype(float)
    expected = sorted(range(len(numbers)), key=lambda state: -numbers[state])
    order = by_number(numbers, highest_first=True)
    for top in (0, 40, 2000, 2001, 19_990, 9000, 7000, 6999, 0):
        assert order.states_at(top, 40).tolist() == expected[top : top + 40]


@pytest.mark.parametrize("plane", range(4))
def test_a_row_differs_if_any_character_colour_or_flag_does(plane):
    canvas = Canvas(5, 3)
    canvas.planes[plane][1, 4] += 1
    assert canvas.rows_unlike(Canvas(5, 3)).tolist() == [1]


def test_every_row_differs_from_a_canvas_of_another_size():
    assert Canvas(5, 3).rows_unlike(Canvas(4, 3)).tolist() == [0, 1, 2]

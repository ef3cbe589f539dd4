"""Ticks and lines, which every chart shares."""

import numpy as np
import pytest

from tui_dp.views.axes import draw_line, ticks_across, ticks_up, write_across
from tui_dp.views.canvas import Canvas


def drawn(across, up, width, height, **options):
    canvas = Canvas(width, height)
    draw_line(canvas, np.array(across, float), np.array(up, float), 1, **options)
    return canvas.text()


def test_ticks_are_round():
    assert [tick.label for tick in ticks_across(0, 89, 30)] == ["0", "20", "40", "60", "80"]
    assert [tick.label for tick in ticks_up(-0.13, 0.31, 10)] == ["-0.1", "0", "0.1", "0.2", "0.3"]
    assert [tick.label for tick in ticks_across(0, 2, 80, whole=True)] == ["0", "1", "2"]


@pytest.mark.parametrize("low, high", [(0, 1), (-3e9, 7e9), (1e-9, 4e-9), (1000.01, 1000.02)])
@pytest.mark.parametrize("width", [12, 31, 150])
def test_labels_stay_apart_and_say_their_value(low, high, width):
    canvas, ticks = Canvas(width, 1), ticks_across(low, high, width)
    write_across(canvas, 0, 0, width, ticks, 1)
    read = [float(word.replace(",", "")) for word in canvas.text().split()]
    assert read == pytest.approx([tick.value for tick in ticks], abs=(high - low) * 1e-6)
    assert read and low <= read[0] and read[-1] <= high


def test_two_points_are_joined():
    assert drawn([0, 1], [0, 0], 4, 1) == "⣀⣀⣀⣀"
    assert drawn([0, 0], [0, 1], 1, 2) == "⡇\n⡇"
    assert drawn([0, 1], [0, 0], 7, 1, dashed=True) == "⣀⣀  ⣀⣀"


def test_a_nan_leaves_a_gap():
    assert drawn([0, 3 / 7, 0.5, 1], [0, 0, np.nan, 1], 4, 1) == "⣀⣀ ⠈"


def test_a_spike_among_a_million_points_is_drawn():
    up = np.zeros(1_000_000)
    up[10] = 1
    assert drawn(np.linspace(0, 1, len(up)), up, 3, 1) == "⣇⣀⣀"

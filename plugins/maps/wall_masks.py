"""Grids whose numbers are bit masks of a room's sides. Nothing says which bit is which side."""

from itertools import permutations
from typing import NoReturn

import numpy as np

import tui_dp

from .options import MapOptions
from .sheet import sheet_of


def recognise(file: tui_dp.File) -> bool:
    """By some order of the four bits, all neighbours agree on the side between them."""
    sheet = sheet_of(file)
    numbers = sheet.numbers
    if len(numbers) < max(len(sheet.counts), 5) or not set(numbers.values()) <= set(range(16)):
        return False
    masks = np.array([numbers[symbol] for symbol in sheet.symbols], np.uint8)[sheet.codes]
    if min(masks.shape) < 2 or (masks == 0).mean() > 1 / 2:
        return False
    bits = [masks >> bit & 1 for bit in range(4)]
    return any(
        np.array_equal(east[:, :-1], west[:, 1:]) and np.array_equal(south[:-1], north[1:])
        for north, east, south, west in permutations(bits)
    )


def read(file: tui_dp.File, options: MapOptions) -> NoReturn:
    """Raises InputError, with the format that can hold such a maze."""
    raise file.error(
        "each number seems to be a bit mask of a room's sides, but nothing says which are open. "
        "A YAML map can hold such a maze, with wall_right and wall_below."
    )

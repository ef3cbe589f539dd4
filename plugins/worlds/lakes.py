"""Frozen lakes as grid worlds."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

import tui_dp

from .world import GOAL, START, Ground, World, check_chance, check_size


def lake_world(
    rows: Sequence[str], success_rate: float, rewards: Sequence[float], **rules: Any
) -> World:
    """`rewards` are those of the goal, a hole and any other step."""
    check_chance("success_rate", success_rate)
    goal, hole, step = map(float, rewards)
    legend = (
        Ground("F"),
        Ground("H", "hole", ends=True, reward=hole),
        START,
        GOAL._replace(reward=goal),
    )
    rules = {"gamma": 0.99, "slip": 1 - success_rate, "step_reward": step} | rules
    return World.drawn(rows, legend, **rules)


def checked_rows(rows: Sequence[str]) -> Sequence[str]:
    """The same rows. Raises InputError unless they are a rectangle of lake tiles with a start."""
    for number, row in enumerate(rows, 1):
        if strange := set(row) - set("SFHG"):
            raise tui_dp.InputError(
                f"row {number} of the lake has {min(strange)!r}; its tiles are S, F, H and G."
            )
        if len(row) != len(rows[0]):
            raise tui_dp.InputError(
                f"row {number} of the lake has {len(row)} tiles, but row 1 has {len(rows[0])}."
            )
    if not any("S" in row for row in rows):
        raise tui_dp.InputError("the lake has no start: mark one with S.")
    return rows


def rows_of(desc: Any) -> Sequence[str]:
    """From rows, or from one text that sets them apart by commas, slashes or spaces."""
    if isinstance(desc, str):
        return checked_rows(re.findall(r"[^\s,/;\[\]'\"]+", desc.upper()))
    return checked_rows([b"".join(np.asarray(row, "c").ravel().tolist()).decode() for row in desc])


def random_rows(width: int, height: int, seed: int, holes: float = 0.2) -> list[str]:
    """Holes fall anywhere but on one winding way from corner to corner."""
    check_size(height, width)
    check_chance("holes", holes)
    if min(width, height) < 1 or width * height < 2 or seed < 0:
        raise tui_dp.InputError("a lake needs at least two cells, and a seed from 0.")
    rng = np.random.default_rng(seed)
    tiles = np.where(rng.random((height, width)) < holes, b"H", b"F")
    downs = rng.permutation(np.arange(width + height - 2) < height - 1)
    tiles[np.cumsum(downs), np.cumsum(~downs)] = b"F"
    tiles[0, 0], tiles[-1, -1] = b"S", b"G"
    return [row.tobytes().decode() for row in tiles]


def generate(width: int, height: int, seed: int, holes: float = 0.2) -> str:
    """A lake that can be crossed.

    holes: The share of it that is holes.
    """
    return "\n".join(random_rows(width, height, seed, holes)) + "\n"

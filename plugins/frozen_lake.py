"""Slippery lakes of any shape, without Gymnasium."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

import tui_dp

from .grids.world import GOAL, START, WALL, Ground, Pay, SlipRule, World, check_chance, check_size

CLASSIC = ("SFFF", "FHFH", "FFFH", "HFFG")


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


def _lake(
    gamma: float,
    desc: str | list[str] | None = None,
    size: int | None = None,
    seed: int = 0,
    holes: float = 0.2,
    is_slippery: bool = True,
    success_rate: float = 1 / 3,
    slip_rule: SlipRule = "sideways",
    goal_reward: float = 1.0,
    hole_reward: float = 0.0,
    step_reward: float = 0.0,
    pay: Pay = "entering",
    step_limit: int | None = None,
) -> tui_dp.Environment:
    """Cross a slippery lake of any shape, with your own odds and rewards.

    desc: The map, such as SFFF,FHFH,FFFH,HFFG.
    size: The side of a random lake that can be crossed, in place of a map.
    seed: Picks the random lake.
    holes: The share of a random lake that is holes.
    is_slippery: If false, every move goes as meant.
    success_rate: The chance that a move goes as meant.
    slip_rule: Slip sideways as in Gymnasium, or to any neighbour on the map but backward.
    goal_reward: Paid for the goal.
    hole_reward: Paid for a hole.
    step_reward: Paid for any other move.
    pay: Whether a cell pays on entering it, or on leaving it.
    step_limit: Where rollouts are cut off.
    """
    if desc is not None and size is not None:
        raise tui_dp.InputError("give either desc or size, not both.")
    rows = (
        rows_of(CLASSIC if desc is None else desc)
        if size is None
        else random_rows(size, size, seed, holes)
    )
    rewards, rules = (
        (goal_reward, hole_reward, step_reward),
        {"slip_rule": slip_rule, "pay": pay, "gamma": gamma},
    )
    return lake_world(
        rows, success_rate if is_slippery else 1, rewards, **rules, step_limit=step_limit
    ).environment()


def random_rows(width: int, height: int, seed: int, holes: float = 0.2) -> list[str]:
    """Holes fall anywhere but on one winding way from corner to corner."""
    check_size(height, width)
    check_chance("holes", holes)
    if min(width, height) < 1 or width * height < 2 or seed < 0:
        raise tui_dp.InputError("a lake needs at least two cells, and a seed from 0.")
    dice = np.random.default_rng(seed)
    tiles = np.where(dice.random((height, width)) < holes, b"H", b"F")
    downs = dice.permutation(np.arange(width + height - 2) < height - 1)
    tiles[np.cumsum(downs), np.cumsum(~downs)] = b"F"
    tiles[0, 0], tiles[-1, -1] = b"S", b"G"
    return [row.tobytes().decode() for row in tiles]


def generate(width: int, height: int, seed: int, holes: float = 0.2) -> str:
    """A lake that can be crossed.

    holes: The share of it that is holes.
    """
    return "\n".join(random_rows(width, height, seed, holes)) + "\n"


def is_lake(file: tui_dp.File) -> bool:
    from .grids.sheet import dedented, sheet_of

    if not any(letter in file.text for letter in "FHfh"):
        return False
    counts = dedented(sheet_of(file)).counts
    frozen = sum(counts.get(letter, 0) for letter in "FHfh")
    only_lake_tiles = all(symbol.upper() in tuple("SFHG") for symbol in counts)
    return frozen > 0 and (only_lake_tiles or 2 * frozen > sum(counts.values()))


def read_lake(
    file: tui_dp.File,
    is_slippery: bool | None = None,
    success_rate: float = 1 / 3,
    slip_rule: SlipRule = "sideways",
    goal_reward: float = 1.0,
    hole_reward: float = 0.0,
    step_reward: float = 0.0,
    pay: Pay = "entering",
    step_limit: int | None = None,
    wall: str | None = None,
    floor: str | None = None,
    hole: str | None = None,
    start: str | tuple[int, int] | None = None,
    goal: str | tuple[int, int] | None = None,
) -> tui_dp.Environment:
    """A slippery lake of S, F, H and G tiles.

    is_slippery: If false, every move goes as meant. It is true unless the file says otherwise.
    success_rate: The chance that a move goes as meant.
    slip_rule: Slip sideways as in Gymnasium, or to any neighbour on the map but backward.
    pay: Whether a cell pays on entering it, or on leaving it.
    wall: Symbols that are walls.
    floor: Other symbols that are ice.
    hole: Other symbols that are holes.
    start: A symbol, or ROW,COL from 0.
    goal: A symbol, or ROW,COL from 0.
    """
    from .grids.roles import Told, laid_out
    from .grids.sheet import dedented, sheet_of

    told = Told({"wall": wall, "floor": floor, "hole": hole, "start": start, "goal": goal})
    sheet = dedented(sheet_of(file, told.text))
    if is_slippery is None:
        is_slippery = not re.search(r"""slippery["']?\s*[:=]\s*[Ff]alse""", file.text)
    rewards, rules = (goal_reward, hole_reward, step_reward), {"slip_rule": slip_rule, "pay": pay}
    blank = lake_world(
        ["S"], success_rate if is_slippery else 1, rewards, **rules, step_limit=step_limit
    )
    meanings = {"F": "floor", "H": "hole", "S": "start", "G": "goal"}
    guess = {
        symbol: meanings[symbol.upper()] for symbol in sheet.counts if symbol.upper() in meanings
    }
    world, reading = laid_out(sheet, guess, told, replace(blank, legend=(*blank.legend, WALL)))
    kind = "slippery lake" if world.slip else "lake"
    return world.environment(f"read as a {kind} of {sheet.size}: {reading}")


no_reverse_lake = partial(
    _lake, 0.95, slip_rule="no-reverse", goal_reward=1000.0, hole_reward=-100.0, pay="leaving"
)
no_reverse_lake.__doc__ = "A lake where you slip any way but back, and cells pay on leaving."


@tui_dp.hookimpl
def register_environments(register: tui_dp.Register) -> None:
    register("frozen-lake", partial(_lake, 0.99))
    register("no-reverse-lake", no_reverse_lake)


@tui_dp.hookimpl
def register_formats(register: tui_dp.RegisterFormat) -> None:
    register("lake", read_lake, (".txt", ".json"), is_lake, priority=-2)


@tui_dp.hookimpl
def register_generators(register: tui_dp.Register) -> None:
    register("lake", generate)

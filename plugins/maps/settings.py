"""The settings that each kind of map takes. A reader is imported only when it is needed."""

from __future__ import annotations

from functools import partial
from typing import Any

import tui_dp

from ..worlds.world import Pay, SlipRule
from .editor import Found, MapEditor


def _opened(format: str, file: tui_dp.File, **settings: Any) -> tui_dp.Environment:
    from .formats import FORMATS
    from .maze import Drawing, world_of
    from .options import MapOptions
    from .patching import attempts

    drawing = Drawing(FORMATS[format], file, MapOptions.of(settings))
    world, words = world_of(drawing)
    return _editable(Found(file, world, words, partial(attempts, drawing, world)))


def _editable(found: Found) -> tui_dp.Environment:
    try:
        return MapEditor(found.world, found if found.file.path else None).environment(found.words)
    except tui_dp.InputError as error:
        raise found.file.error(str(error)) from None


def open_maze(
    format: str,
    file: tui_dp.File,
    wall: str | None = None,
    floor: str | None = None,
    start: str | tuple[int, int] | None = None,
    goal: str | tuple[int, int] | None = None,
    trap: str | None = None,
    cliff: str | None = None,
    step_reward: float | None = None,
    goal_reward: float | None = None,
    trap_reward: float | None = None,
    slip: float | None = None,
    lines: str | None = None,
    legend: str | None = None,
) -> tui_dp.Environment:
    """A maze. A blocked move stays and pays, and entering a goal ends the episode.

    wall: Symbols that are walls. Write a space as "space".
    floor: Symbols that are floor.
    start: A symbol, or ROW,COL from 0.
    goal: A symbol, or ROW,COL from 0.
    trap: Symbols that end the episode in failure.
    cliff: Symbols that send you back to the start.
    step_reward: Paid for a move. Unless the file says, -1 in a maze and 0 among exits.
    goal_reward: Paid for entering a goal, in place of the step reward.
    trap_reward: Paid for entering a trap or a cliff. Unless the file says, -100.
    slip: The chance that a move goes to one side instead.
    lines: The only lines of the file to read, such as 2-9 or 1,3-9.
    legend: Each symbol's role and reward, such as "W=wall 5=trap:-10 +=floor:1".
    """
    return _opened(**locals())


def open_costs(
    format: str,
    file: tui_dp.File,
    wall: str | None = None,
    floor: str | None = None,
    start: str | tuple[int, int] | None = None,
    goal: str | tuple[int, int] | None = None,
    trap: str | None = None,
    cliff: str | None = None,
    step_cost: float | None = None,
    goal_cost: float | None = None,
    trap_cost: float | None = None,
    slip: float | None = None,
    lines: str | None = None,
    legend: str | None = None,
) -> tui_dp.Environment:
    """A grid in which each number is the cost of entering its cell.

    wall: Symbols that are walls.
    floor: Symbols that are floor. Write an empty cell as "space".
    start: A symbol, or ROW,COL from 0.
    goal: A symbol, or ROW,COL from 0.
    trap: Symbols that end the episode in failure.
    cliff: Symbols that send you back to the start.
    step_cost: Charged for a blocked move, and for floor or a start with no number. By default 1.
    goal_cost: Charged for entering a goal. By default its number, or 0 if it has none.
    trap_cost: Charged for entering a trap or a cliff. By default 100.
    slip: The chance that a move goes to one side instead.
    lines: The only lines of the file to read, such as 2-9 or 1,3-9.
    legend: Each symbol's role and reward, such as "W=wall 5=trap:-10 +=floor:1".
    """
    return _opened(**locals())


def open_lake(
    format: str,
    file: tui_dp.File,
    is_slippery: bool | None = None,
    success_rate: float | None = None,
    slip_rule: SlipRule = "sideways",
    goal_reward: float | None = None,
    hole_reward: float | None = None,
    step_reward: float | None = None,
    pay: Pay = "entering",
    step_limit: int | None = None,
    wall: str | None = None,
    floor: str | None = None,
    hole: str | None = None,
    start: str | tuple[int, int] | None = None,
    goal: str | tuple[int, int] | None = None,
    lines: str | None = None,
    legend: str | None = None,
) -> tui_dp.Environment:
    """A slippery lake of S, F, H and G tiles.

    is_slippery: If false, every move goes as meant. Unless the file says, true.
    success_rate: The chance that a move goes as meant. Unless the file says, 1/3.
    slip_rule: Slip sideways as in Gymnasium, or to any neighbour on the map but backward.
    goal_reward: Paid for the goal. Unless the file says, 1.
    hole_reward: Paid for a hole. Unless the file says, 0.
    step_reward: Paid for any other move. Unless the file says, 0.
    pay: Whether a cell pays on entering it, or on leaving it.
    step_limit: Where rollouts are cut off.
    wall: Symbols that are walls.
    floor: Other symbols that are ice.
    hole: Other symbols that are holes.
    start: A symbol, or ROW,COL from 0.
    goal: A symbol, or ROW,COL from 0.
    lines: The only lines of the file to read, such as 2-9 or 1,3-9.
    legend: Each symbol's role and reward, such as "W=wall 5=trap:-10 +=floor:1".
    """
    return _opened(**locals())


def open_yaml_map(
    file: tui_dp.File, step_reward: float | None = None, slip: float | None = None
) -> tui_dp.Environment:
    """A map with its own legend.

    step_reward: Paid for a move, in place of the file's.
    slip: The chance that a move goes to one side, in place of the file's.
    """
    from .options import MapOptions
    from .yaml_map import read

    return _editable(read(file, MapOptions.of({"step_reward": step_reward, "slip": slip})))

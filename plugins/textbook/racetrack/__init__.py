"""The racetrack of Sutton & Barto's exercise 5.12."""

from pathlib import Path

import numpy as np

import tui_dp

from ..limits import check_range
from .dynamics import Crash, Rules, race

# The signs are in the order of the kinds of cell.
SIGNS = "#.SF"
BEND = (
    "####.......F",
    "##.........F",
    "#..........F",
    "#..........F",
    "......######",
    ".....#######",
    ".....#######",
    ".....#######",
    "....########",
    "....########",
    "....########",
    "#...########",
    "#...########",
    "#SSS########",
)


def racetrack(
    track: Path | None = None,
    top_speed: int = 4,
    noise: float = 0.1,
    any_direction: bool = False,
    crash: Crash = "restart",
    crash_reward: float = 0.0,
    wall: str = "",
    floor: str = "",
    start: str = "",
    finish: str = "",
) -> tui_dp.Environment:
    """Drive round a bend as fast as you can without leaving the track. Sutton & Barto, 5.12.

    A state is the car's row and column, and its speeds upward and to the right. An action changes
    each speed by 1 at most. Every step pays -1, including the one that crosses the finish.

    track: A file with your own track.
    top_speed: The most cells a step along each axis, from 1 to 10.
    noise: The chance that an action leaves the speed as it was.
    any_direction: If true, the car may also stop, and drive down and to the left.
    crash: Whether a crash sends the car to a random start, or stops it on its last cell of track.
    crash_reward: Paid for a crash, on top of the step's -1.
    wall: The file's sign for what is off the track, if that is unusual. Commas part several.
    floor: Its sign for the track.
    start: Its sign for the starting line.
    finish: Its sign for the finish line.
    """
    check_range(1, 10, top_speed=top_speed)
    check_range(0, 1, noise=noise)
    if noise == 1:
        raise tui_dp.InputError("noise must be below 1, or the car can never move.")
    rules = Rules(top_speed, noise, any_direction, crash, crash_reward)
    signs = (wall, floor, start, finish)
    if track is not None:
        from .track_file import read_track

        cells, note = read_track(tui_dp.File.read(track), signs)
        return race(cells, rules, notes=[note])
    if any(signs):
        raise tui_dp.InputError(
            "wall, floor, start and finish name the signs in a file. Give it with --set track=FILE."
        )
    return race(np.array([[SIGNS.index(sign) for sign in row] for row in BEND]), rules, notes=[])

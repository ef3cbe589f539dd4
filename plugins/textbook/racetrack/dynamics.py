"""A car with speed on a track. It knows no file format.

Speeds are (up, right). A state's position is `cell * len(speeds) + speed`, where the cells that are
not walls are counted row by row.
"""

from collections.abc import Sequence
from itertools import pairwise, product
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

import tui_dp
from tui_dp import Tile

Crash = Literal["restart", "stop"]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]

WALL, FLOOR, START, FINISH = range(4)
TILES = (Tile(), Tile(), Tile("start", "S"), Tile("finish", "F", "goal"))
ACCELERATIONS = {
    "down-left": (-1, -1), "down": (-1, 0), "down-right": (-1, 1),
    "left": (0, -1), "coast": (0, 0), "right": (0, 1),
    "up-left": (1, -1), "up": (1, 0), "up-right": (1, 1),
}  # fmt: skip
STEP_REWARD = -1.0
MOST_STATES, MOST_OUTCOMES, MOST_DRAWN = 1_000_000, 30_000_000, 25_000_000
SMALLER = "Use a smaller track or a lower top_speed."


class Rules(NamedTuple):
    """The settings of `racetrack`, which explains them."""

    top_speed: int
    noise: float
    any_direction: bool
    crash: Crash
    crash_reward: float

    @property
    def speeds(self) -> list[tuple[int, int]]:
        least = -self.top_speed if self.any_direction else 0
        along = range(least, self.top_speed + 1)
        return list(product(along, along))


def race(track: Integers, rules: Rules, notes: Sequence[str]) -> tui_dp.Environment:
    """`track` has the kind of each cell. Raises InputError if it is too large or blocked."""
    speeds, kinds = rules.speeds, track[track != WALL]
    if (count := len(kinds) * len(speeds)) > MOST_STATES:
        raise tui_dp.InputError(
            f"this race has {count:,} states, and the limit is {MOST_STATES:,}. {SMALLER}"
        )
    if track.size * len(speeds) > MOST_DRAWN:
        raise tui_dp.InputError(
            f"this race's board has over {MOST_DRAWN:,} cells at all its speeds. {SMALLER}"
        )
    starts = np.flatnonzero(kinds == START) * len(speeds) + speeds.index((0, 0))
    chances = np.bincount(starts, minlength=count) / len(starts)
    env = tui_dp.Environment(
        tui_dp.MDP.from_outcomes(_outcomes(track, rules, starts)),
        chances,
        gamma=1.0,
        success=np.repeat(kinds == FINISH, len(speeds)),
        layout=_board(track, speeds),
        notes=[*notes, "The board shows one speed at a time, and an arrow is a change of speed."],
    )
    if env.can_succeed:
        return env
    if rules.any_direction:
        raise tui_dp.InputError("no way leads from the start of this track to its finish.")
    raise tui_dp.InputError(
        "the finish cannot be reached by driving only up and to the right, as in Sutton & Barto. "
        "Allow every direction with --set any_direction=true."
    )


def crossed(up: int, right: int) -> list[tuple[int, int]]:
    """The cells that a straight move from the middle of (0, 0) enters, in order, as (up, right).

    Touching a cell's corner is not entering it.
    """
    borders = {(cell + 0.5) / abs(far) for far in (up, right) for cell in range(abs(far))}
    moments = [(enters + leaves) / 2 for enters, leaves in pairwise([*sorted(borders), 1])]
    return [(round(up * moment), round(right * moment)) for moment in moments]


def _numbered(track: Integers) -> Integers:
    """The number of each cell, or -1 for a wall."""
    return np.where(track != WALL, np.cumsum(track != WALL).reshape(track.shape) - 1, -1)


def _moves(track: Integers, rules: Rules) -> tuple[Integers, Mask]:
    """Where the car lands from each state at that state's speed, and whether it has crashed.

    After a crash it stands on the last cell of track that it passed.
    """
    speeds, margin = rules.speeds, rules.top_speed
    kinds = np.pad(track, margin, constant_values=WALL)
    numbers = _numbered(kinds)
    rows, columns = np.nonzero(kinds != WALL)
    landing = np.empty((len(rows), len(speeds)), np.int64)
    crashed = np.zeros(landing.shape, bool)
    for index, speed in enumerate(speeds):
        cell, driving = np.arange(len(rows)), np.ones(len(rows), bool)
        for up, right in crossed(*speed):
            ahead = rows - up, columns + right
            crashed[:, index] |= driving & (kinds[ahead] == WALL)
            driving &= kinds[ahead] != WALL
            cell = np.where(driving, numbers[ahead], cell)
            driving &= kinds[ahead] != FINISH
        speed_after = np.where(crashed[:, index], speeds.index((0, 0)), index)
        landing[:, index] = cell * len(speeds) + speed_after
    return landing.ravel(), crashed.ravel()


def _accelerated(track: Integers, rules: Rules) -> Integers:
    """For each state and action, that state with its new speed, or -1 if the action is barred."""
    kinds = track[track != WALL][:, None, None]
    index = {speed: place for place, speed in enumerate(rules.speeds)}
    after = np.array(
        [
            [
                index.get((up + more_up, right + more_right), -1)
                for more_up, more_right in ACCELERATIONS.values()
            ]
            for up, right in index
        ]
    )
    allowed = (after >= 0) & (kinds != FINISH)
    if not rules.any_direction:  # The book lets the car stand still only on the starting line.
        allowed &= (after != index[0, 0]) | (kinds == START)
    first_of_cell = np.arange(len(kinds))[:, None, None] * len(index)
    return np.where(allowed, first_of_cell + after, -1).reshape(-1, len(ACCELERATIONS))


def _outcomes(track: Integers, rules: Rules, starts: Integers) -> tui_dp.Outcomes:
    landing, crashed = _moves(track, rules)
    accelerated = _accelerated(track, rules)
    state, action = np.nonzero(accelerated >= 0)
    # Each choice has two moves: at the speed that was meant, and at the old one.
    moves = np.column_stack([accelerated[state, action], state])
    failing = np.where(moves[:, 0] == state, 0.0, rules.noise)
    chances = np.column_stack([1 - failing, failing])
    restarts = crashed[moves] & (rules.crash == "restart")
    twice = restarts.all(axis=1)  # Then one list of the starts is enough.
    chances[twice] = 1.0, 0.0
    counts = np.where(restarts, len(starts), 1) * (chances > 0)
    if (total := counts.sum()) > MOST_OUTCOMES:
        raise tui_dp.InputError(
            f"this race has {total:,} outcomes, and the limit is {MOST_OUTCOMES:,}. {SMALLER}"
        )
    repeats = counts.ravel()
    target = np.repeat(landing[moves], repeats)
    restarting = np.repeat(restarts, repeats)
    target[restarting] = np.tile(starts, np.count_nonzero(restarting) // len(starts))
    cells = np.argwhere(track != WALL).tolist()
    return tui_dp.Outcomes(
        [(*cell, *speed) for cell, speed in product(cells, rules.speeds)],
        list(ACCELERATIONS),
        np.count_nonzero(accelerated >= 0, axis=1),
        action,
        counts.sum(axis=1),
        np.repeat(chances / np.maximum(counts, 1), repeats),
        target,
        np.repeat(STEP_REWARD + rules.crash_reward * crashed[moves], repeats),
    )


def _board(track: Integers, speeds: list[tuple[int, int]]) -> tui_dp.Grid:
    """The track, with a layer for each speed."""
    layer = np.arange(len(speeds))[:, None, None]
    cells = np.where(track != WALL, _numbered(track) * len(speeds) + layer, -1)
    tiles = np.broadcast_to(track, cells.shape)
    return tui_dp.Grid(cells, tiles, TILES, {"coast": "o"}, [_in_words(*speed) for speed in speeds])


def _in_words(up: int, right: int) -> str:
    upright, across = "down" if up < 0 else "up", "left" if right < 0 else "right"
    return f"speed {abs(up)} {upright}, {abs(right)} {across}"

"""The racetrack, against a car that is driven in small steps, and the files that hold tracks."""

import io
from collections import Counter
from functools import cache
from itertools import product
from math import floor
from pathlib import Path

import numpy as np
import pytest

import tui_dp

TRACK = ["#...F", "#...F", "...##", ".#.##", "SSS##"]
PUSHES = list(product((-1, 0, 1), repeat=2))


def loaded(contents, **settings):
    Path("track.txt").write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return tui_dp.load("racetrack", track="track.txt", **settings)


def written(signs, between=""):
    """TRACK in other signs, which are for the wall, the floor, the start and the finish."""
    return "\n".join(between.join(signs["#.SF".index(sign)] for sign in row) for row in TRACK)


@cache
def drive(row, column, up, right):
    """The last cell of track on the way, and whether the car has crashed."""
    last = row, column
    for moment in np.arange(0.005, 1, 0.01):
        y, x = floor(row + 0.5 - up * moment), floor(column + 0.5 + right * moment)
        if not (0 <= y < 5 and 0 <= x < 5) or TRACK[y][x] == "#":
            return last, True
        last = y, x
        if TRACK[y][x] == "F":
            break
    return last, False


def outcomes(state, speed, crash):
    chances = Counter()
    for chance, driven in ((0.75, speed), (0.25, state[2:])):
        cell, crashed = drive(*state[:2], *driven)
        if not crashed:
            chances[(*cell, *driven), -1] += chance
        elif crash == "stop":
            chances[(*cell, 0, 0), -6] += chance
        else:
            chances.update({((4, column, 0, 0), -6): chance / 3 for column in range(3)})
    return chances


@pytest.mark.parametrize(("any_direction", "crash"), [(False, "restart"), (True, "stop")])
def test_every_move_follows_the_rules(any_direction, crash):
    rules = {"top_speed": 3, "noise": 0.25, "crash": crash, "crash_reward": -5}
    mdp = loaded("\n".join(TRACK), any_direction=any_direction, **rules).mdp
    speeds = set(product(range(-3 if any_direction else 0, 4), repeat=2))
    assert mdp.n_states == 16 * len(speeds)
    for state, rows in zip(mdp.states, mdp.to_table().values(), strict=True):
        sign, expected = TRACK[state[0]][state[1]], {}
        for action, (up, right) in enumerate(PUSHES):
            speed = state[2] + up, state[3] + right
            if sign != "F" and speed in speeds and (any(speed) or any_direction or sign == "S"):
                expected[action] = outcomes(state, speed, crash)
        assert rows.keys() == expected.keys()
        for action, row in rows.items():
            found = Counter()
            for each in row:
                found[mdp.states[each.state], each.reward] += each.probability
            assert found == pytest.approx(expected[action]), (state, action)


def test_a_straight_of_ten_cells_takes_four_steps():
    solution = tui_dp.solve(loaded("S.........F", noise=0))  # 1 + 2 + 3 + 4
    assert (solution.start_value, solution.success_probability) == (-4, 1)
    assert solution.action_at((0, 0, 0, 0)) == "right"


def test_the_board_shows_each_state_at_its_cell_and_speed(cli):
    env = tui_dp.load("racetrack")
    layer, row, column = env.grid.place(env.mdp.index((5, 2, 3, 1)))
    assert (env.grid.layers[layer], row, column) == ("speed 3 up, 1 right", 5, 2)
    assert "wins 100%" in cli("solve", "racetrack").out


def as_array():
    stream = io.BytesIO()
    np.save(stream, np.loadtxt(io.StringIO(written("0123", " "))))
    return stream.getvalue()


@pytest.mark.parametrize(
    ("contents", "settings"),
    [
        ("5,5\r\n" + written("#.SF").replace("\n", "\r\n"), {}),
        ("dim: 5 5\n" + written("x.sg"), {}),
        ("5\n5\n" + written("X SG"), {}),
        ("// a note\n\n" + written("@ sf") + "\n\n", {}),
        (f"# Ours\ncourse = {written('Wo-+').split()}\n", {}),
        (written("#.SF", " "), {}),
        (written("1023", " "), {"wall": "1"}),
        (written("0123", ","), {"floor": "1"}),
        (written("0123"), {"wall": "0"}),
        (
            written(["-1e0", "0.0", "1", "2"], " "),
            {"wall": "-1", "floor": "0", "start": "1", "finish": "2"},
        ),
        (written("o.SG"), {"wall": "o"}),
        (as_array(), {"wall": "0"}),
    ],
    ids=range(12),
)
def test_the_forms_in_which_courses_keep_tracks(contents, settings):
    grid = loaded(contents, top_speed=1, **settings).grid
    assert ["".join("#.SF"[kind] for kind in row) for row in grid.tiles[0]] == TRACK


def test_a_track_of_digits_asks_which_is_the_wall():
    with pytest.raises(tui_dp.AmbiguousError) as doubt:
        loaded(written("1023", " "))
    assert [reading.settings for reading in doubt.value.readings] == [{"wall": "1"}, {"wall": "0"}]


@pytest.mark.parametrize(
    ("contents", "settings", "words"),
    [
        ("S..F\n.?..", {}, "line 2, column 2: unknown sign '\\?'"),
        ("S..F\n...\n....", {}, "line 2: this line has 3 cells"),
        ("errorProbability 0.2\n---\nS..F\n....", {}, "line 1: .* Give rules with --set"),
        ("track = ['S.F', '...']\nnoise = 0.2", {}, "line 2: this is no part of the track"),
        ("3,4\nS..F\n....", {}, "given as 3 by 4, but it is 2 by 4"),
        (written("o.SG"), {}, "both usual signs for the floor"),
        ("S...", {}, "no finish line"),
        ("S..F", {"wall": "S", "start": "S"}, "cannot be both wall and start"),
        ("F..S", {}, "any_direction=true"),
        ("F#.S", {"any_direction": True}, "no way leads"),
        ("S..F", {"noise": 1}, "noise must be below 1"),
        ("S" + "." * 40_000 + "F", {}, "1,000,050 states"),
        ("S" * 3000 + "F", {}, "outcomes, and the limit"),
        (b"\x93NUMPY", {}, "damaged"),
    ],
    ids=range(14),
)
def test_what_is_not_certain_is_refused(contents, settings, words):
    with pytest.raises(tui_dp.InputError, match=words):
        loaded(contents, **settings)


def test_a_track_is_one_map_at_every_speed_but_taxis_layers_differ():
    assert loaded("S..F").grid.is_one_map
    assert not tui_dp.load("Taxi-v4").grid.is_one_map

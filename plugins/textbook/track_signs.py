"""What the signs in a racetrack's file mean."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

import tui_dp

from ..worlds.racing import FINISH, FLOOR, START, WALL
from .track_rows import track_rows

# Each kind of cell, with its setting and the signs that courses use for it.
SETTINGS = {WALL: "wall", FLOOR: "floor", START: "start", FINISH: "finish"}
USUAL = {WALL: "#Xx@W", FLOOR: ". o", START: "Ss-", FINISH: "FfGg+"}
DIGITS = {"0", "1", "2", "3"}


def read_track(file: tui_dp.File, named: Sequence[str]) -> tuple[NDArray[np.int64], str]:
    """The kind of each cell, and a note on how the file was read.

    `named` has the user's signs for each kind. Raises InputError unless every sign is certain.
    """
    rows = track_rows(file)
    places: dict[str, tuple[int, int]] = {}
    for row in rows:
        for column, cell in enumerate(row.cells, 1):
            places.setdefault(cell, (row.line, column))
    signs = {_plain(cell): place for cell, place in reversed(places.items())}
    kinds = _named_kinds(named)
    if set(signs) == DIGITS:
        kinds = _digit_kinds(file, kinds)
    kinds = _usual_kinds(file, [sign for sign in signs if sign not in kinds]) | kinds
    if unknown := signs.keys() - kinds.keys():
        sign = min(unknown, key=signs.__getitem__)
        raise file.error(
            f"unknown sign {sign[:20]!r}. Say what it is with the setting wall, floor, start or "
            "finish, as in --set wall=SIGN.",
            *signs[sign],
        )
    kind_of = {cell: kinds[_plain(cell)] for cell in places}
    cells = np.array([[kind_of[cell] for cell in row.cells] for row in rows])
    for kind in (START, FINISH):
        if kind not in cells:
            name = SETTINGS[kind]
            raise file.error(f"the track has no {name} line. Name its sign with --set {name}=SIGN.")
    in_order = sorted(signs, key=kinds.__getitem__)
    key = ", ".join(f"{sign!r} {SETTINGS[kinds[sign]]}" for sign in in_order)
    return cells, f"{file.name}: read as a racetrack of {cells.shape[1]}x{len(cells)}: {key}"


def _plain(sign: str) -> str:
    """NumPy writes 1 as 1.0, or as 1.000e+00."""
    number = tui_dp.cell_number(sign)
    return sign if number is None else f"{number:.15g}"


def _named_kinds(named: Sequence[str]) -> dict[str, int]:
    kinds: dict[str, int] = {}
    for kind, signs in enumerate(named):
        for sign in map(_plain, signs.split(",") if signs else ()):
            if kinds.setdefault(sign, kind) != kind:
                both = f"{SETTINGS[kinds[sign]]} and {SETTINGS[kind]}"
                raise tui_dp.InputError(f"the sign {sign!r} cannot be both {both}.")
    return kinds


def _usual_kinds(file: tui_dp.File, signs: list[str]) -> dict[str, int]:
    """Two usual signs for one kind are refused, since a file that has both means two things."""
    kinds: dict[str, int] = {}
    for kind, usual in USUAL.items():
        found = [sign for sign in usual if sign in signs]
        if len(found) > 1:
            raise file.error(
                f"{found[0]!r} and {found[1]!r} are both usual signs for the {SETTINGS[kind]}. Say "
                f"what {found[1]!r} is here with the setting wall, floor, start or finish."
            )
        kinds |= dict.fromkeys(found, kind)
    return kinds


def _digit_kinds(file: tui_dp.File, named: dict[str, int]) -> dict[str, int]:
    """Courses agree that 2 is the start and 3 the finish, but not on which digit is the track."""
    usual = [
        {"1": WALL, "0": FLOOR, "2": START, "3": FINISH},
        {"0": WALL, "1": FLOOR, "2": START, "3": FINISH},
    ]
    fitting = [kinds for kinds in usual if named.items() <= kinds.items()]
    if len(fitting) > 1:
        readings = [
            tui_dp.Reading({"wall": wall}, f"{floor} is the track, 2 the start and 3 the finish.")
            for wall, floor in ("10", "01")
        ]
        otherwise = "For other meanings, set all of wall, floor, start and finish."
        raise file.doubt("either 0 or 1 may be the track.", readings, otherwise=otherwise)
    return fitting[0] if fitting else named

"""A racetrack's file: its rows, and what their signs mean."""

import io
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

import tui_dp
from tui_dp import File, Line, Row

from .dynamics import FINISH, FLOOR, START, WALL

# Each kind of cell, with its setting and the signs that courses use for it.
SETTINGS = {WALL: "wall", FLOOR: "floor", START: "start", FINISH: "finish"}
USUAL = {WALL: "#Xx@W", FLOOR: ". o", START: "Ss-", FINISH: "FfGg+"}
DIGITS = {"0", "1", "2", "3"}

MOST_CELLS = 1_000_000
MOST_BYTES = 30_000_000  # NumPy writes 25 characters a cell.
# Such as `11,37` or `dim: 12 35`, or the two numbers on a line each.
SIZE = re.compile(r"(?:dim:)?\s*(\d{1,7})(?:\s*[,x ]\s*(\d{1,7}))?[\s,]*")
AROUND_A_LIST = re.compile(r"\s*(#.*|//.*|import .*|([\w.]+\s*=\s*)?([\w.]+\()?\[\]\)?;?)?\s*")
ONLY_THE_TRACK = (
    "A track's file holds only its rows, and perhaps their size. Give rules with --set, as "
    "`tui-dp list racetrack` shows, and put // before a note."
)


def read_track(file: tui_dp.File, named: Sequence[str]) -> tuple[NDArray[np.int64], str]:
    """The kind of each cell, and a note on how the file was read.

    `named` has the user's signs for each kind. Raises InputError unless every sign is certain.
    """
    rows = _track_rows(file)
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


def _track_rows(file: File) -> list[Row]:
    """Rows of equal length. Raises InputError for any line that is not accounted for."""
    if len(file.data) > MOST_BYTES:
        raise file.error(f"a track's file may have {MOST_BYTES // 10**6} MB at most.")
    if file.data.startswith(b"\x93NUMPY"):
        return _array_rows(file)
    if pasted := tui_dp.find_list(file):
        for line in pasted.outside:
            if not AROUND_A_LIST.fullmatch(line.text):
                raise file.error(f"this is no part of the track. {ONLY_THE_TRACK}", line.number)
        return _rectangle(file, pasted.rows)
    lines = [line for line in tui_dp.split_lines(file) if not line.text.startswith("//")]
    size, lines = _size_and_rest(_trimmed(lines))
    rows = _rectangle(file, _split(file, _trimmed(lines)))
    shape = [len(rows), len(rows[0].cells)]
    if size and sorted(size) != sorted(shape):  # Files differ in which of the two comes first.
        said = " by ".join(map(str, size))
        raise file.error(f"its size is given as {said}, but it is {shape[0]} by {shape[1]}.")
    return rows


def _trimmed(lines: list[Line]) -> list[Line]:
    """Without empty lines at either end. A line of spaces stays, since it may be track."""
    filled = [place for place, line in enumerate(lines) if line.text]
    return lines[filled[0] : filled[-1] + 1] if filled else []


def _size_and_rest(lines: list[Line]) -> tuple[list[int], list[Line]]:
    """The size that heads the file, if one does, and the lines after it."""
    size: list[int] = []
    for count, line in enumerate(lines[:2], 1):
        if not (match := SIZE.fullmatch(line.text)):
            break
        size += [int(number) for number in match.groups() if number]
        # In a narrow track of digits, the next row would look like a size too.
        if len(size) == 2 and lines[count:] and not SIZE.fullmatch(lines[count].text):
            return size, lines[count:]
    return [], lines


def _split(file: File, lines: list[Line]) -> list[Row]:
    if separator := tui_dp.find_separator(lines):
        return tui_dp.split_cells(file, lines, separator)
    # A space may be a cell of track. It parts cells only between numbers, or after every sign.
    words = {word for line in lines for word in line.text.split()}
    of_numbers = all(tui_dp.cell_number(word) is not None for word in words)
    spaced = all(re.fullmatch(r"\S( \S)+ ?", line.text) for line in lines)
    if spaced or (of_numbers and any(" " in line.text.strip() for line in lines)):
        return tui_dp.split_cells(file, lines, None)
    return [Row(line.number, line.text) for line in lines]


def _rectangle(file: File, rows: list[Row]) -> list[Row]:
    if not rows:
        raise file.error("there is no track in this file.")
    ((width, _),) = Counter(len(row.cells) for row in rows).most_common(1)
    _check_size(file, len(rows) * width)
    for row in rows:
        if len(row.cells) != width:
            raise file.error(
                f"this line has {len(row.cells)} cells, but the track is {width} wide. "
                f"{ONLY_THE_TRACK}",
                row.line,
            )
    return rows


def _array_rows(file: File) -> list[Row]:
    try:
        array = np.load(io.BytesIO(file.data), allow_pickle=False)
    except Exception:  # NumPy raises many kinds for a damaged header.
        raise file.error("this array is damaged, or holds Python objects.") from None
    if array.ndim != 2 or not array.size:
        raise file.error(f"a track needs rows and columns, but this has shape {array.shape}.")
    _check_size(file, array.size)
    return [Row(0, list(map(str, row))) for row in array.tolist()]


def _check_size(file: File, cells: int) -> None:
    if cells > MOST_CELLS:
        raise file.error(f"this track has {cells:,} cells, and the limit is {MOST_CELLS:,}.")

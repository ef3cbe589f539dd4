"""The rows of a racetrack's file, before their signs have any meaning."""

import io
import re
from collections import Counter

import numpy as np

import tui_dp
from tui_dp import File, Line, Row

MOST_CELLS = 1_000_000
MOST_BYTES = 30_000_000  # NumPy writes 25 characters a cell.
# Such as `11,37` or `dim: 12 35`, or the two numbers on a line each.
SIZE = re.compile(r"(?:dim:)?\s*(\d{1,7})(?:\s*[,x ]\s*(\d{1,7}))?[\s,]*")
AROUND_A_LIST = re.compile(r"\s*(#.*|//.*|import .*|([\w.]+\s*=\s*)?([\w.]+\()?\[\]\)?;?)?\s*")
ONLY_THE_TRACK = (
    "A track's file holds only its rows, and perhaps their size. Give rules with --set, as "
    "`tui-dp list racetrack` shows, and put // before a note."
)


def track_rows(file: File) -> list[Row]:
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

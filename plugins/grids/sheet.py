"""A map as a rectangle of symbols, however the file sets them apart."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

import tui_dp

from .lines import Line, is_blank, map_lines, skipped
from .pasted import pasted_rows
from .world import check_size

Row = tuple[int, Sequence[str]]  # a line's number, and its tiles
SIZE = re.compile(r"\s*\d{1,5}(\s*[xX×,; \t]\s*\d{1,5})?[\s,;]*")
DRAWN_FLOORS = set(".·Oo0_Ff")


@dataclass(frozen=True, eq=False)
class Sheet:
    file: tui_dp.File
    symbols: list[str]
    codes: NDArray[Any]  # (rows, columns): positions in `symbols`
    lines: Sequence[int]  # of each row
    remarks: str = ""  # on how it was read

    @cached_property
    def counts(self) -> dict[str, int]:
        """How often each symbol occurs, the commonest first."""
        counts = np.bincount(self.codes.ravel(), minlength=len(self.symbols)).tolist()
        pairs = sorted(zip(self.symbols, counts, strict=True), key=lambda pair: -pair[1])
        return {symbol: count for symbol, count in pairs if count}

    @property
    def size(self) -> str:
        return f"{self.codes.shape[1]}x{self.codes.shape[0]}"

    def error(self, symbol: str, complaint: str) -> tui_dp.InputError:
        """An error at the first place where the symbol stands."""
        line = self.lines[int(np.argwhere(self.codes == self.symbols.index(symbol))[0, 0])]
        return self.file.error(
            complaint, line, self.file.text.split("\n")[line - 1].find(symbol) + 1
        )


def sheet_of(file: tui_dp.File, told: str = "") -> Sheet:
    """`told` has the symbols that the user has named."""
    if ("sheet", told) not in file.cache:
        file.cache["sheet", told] = _sheet(file, told)
    return file.cache["sheet", told]  # type: ignore[no-any-return]


def _sheet(file: tui_dp.File, told: str) -> Sheet:
    if rows := pasted_rows(file):
        return rectangle(file, rows, "; taken from a list")
    lines = map_lines(file, told)
    filled = [line for line in lines if not is_blank(line)]
    rows = _split(filled)
    by_character = isinstance(rows[0][1], str)
    rows = _without_headings(rows) if not by_character else rows
    rows = rows[_size_lines(rows) :]
    rows = _with_gaps(file, rows, by_character)
    remarks = skipped(file, rows[0][0], rows[-1][0])
    return rectangle(file, _squared(rows) if by_character else rows, remarks)


def _split(lines: list[Line]) -> list[Row]:
    numbers, texts = zip(*lines, strict=True)
    for separator in "\t;,":
        if 2 * sum(separator in text.strip() for text in texts) > len(texts):
            cells = (
                next(csv.reader([text], delimiter=separator, skipinitialspace=True))
                for text in texts
            )
            rows = [[cell.strip() or " " for cell in row] for row in cells]
            return list(zip(numbers, _without_empty_columns(rows), strict=True))
    body = texts[len(texts) > 2 and bool(SIZE.fullmatch(texts[0])) :]
    lone = not any(re.search(r"\S\S", text) for text in body)
    lone &= any(re.search(r"\S \S", text) for text in body)
    numeric = all(" " in text.strip() and re.search(r"\d", text) for text in body[:20])
    if numeric or (lone and any(DRAWN_FLOORS & set(text) for text in body)):
        return [(number, text.split()) for number, text in lines]
    if lone and len(body) > 1 and re.fullmatch(r" *\S( \S| {3}\S)+ *", body[-1]):
        indent = min(len(text) - len(text.lstrip()) for text in body)
        if not any(text[indent + 1 :: 2].strip() for text in body):
            return [
                (number, text if re.search(r"\d", text) else text[indent::2])
                for number, text in lines
            ]
    return list(lines)


def _without_empty_columns(rows: list[list[str]]) -> list[list[str]]:
    """Spreadsheets pad a table with them."""
    used = [[column for column, cell in enumerate(row) if cell != " "] or [0] for row in rows]
    first, last = min(each[0] for each in used), max(each[-1] for each in used)
    return [row[first : last + 1] for row in rows]


def _without_headings(rows: list[Row]) -> list[Row]:
    """A data frame numbers its columns, and often its rows."""

    def counts_up(cells: Sequence[str]) -> bool:
        return any(list(cells) == [str(n) for n in range(k, len(cells) + k)] for k in (0, 1))

    top, sides = rows[0][1], [row[0] for _, row in rows[1:]]
    if len(rows) > 2 and top[0] == " " and counts_up(top[1:]) and counts_up(sides):
        return [(number, row[1:]) for number, row in rows[1:]]
    # Up to four columns, 0 1 2 3 could be the map's own digits.
    return rows[1:] if len(rows) > 2 and len(top) > 4 and top[0] == "0" and counts_up(top) else rows


def _size_lines(rows: list[Row]) -> int:
    """How many lines at the top only give the map's size: `9 13`, `9` over `13`, or a side."""
    for count in (2, 1):
        heads, body = [row for _, row in rows[:count]], [row for _, row in rows[count:]]
        if len(body) > 1:
            width = max(map(len, body))
            sizes = {len(body), width, max(len("".join(row).rstrip()) for row in body)}
            text = " ".join(row if isinstance(row, str) else " ".join(row) for row in heads)
            words = re.split(r"[\sxX×,;]+", text.strip())
            narrow = all(sum(cell != " " for cell in row) != width for row in heads)
            if narrow and len(words) <= 2 and set(words) <= set(map(str, sizes)):
                return count
    return 0


def _with_gaps(file: tui_dp.File, rows: list[Row], by_character: bool) -> list[Row]:
    """A blank line is a row of floor where floor is blank and no wall closes the sides."""
    gaps = [index for index in range(1, len(rows)) if rows[index][0] > rows[index - 1][0] + 1]
    if not gaps or (len(gaps) == len(rows) - 1 and len(gaps) > 1):
        return rows
    blank_floor = not any(DRAWN_FLOORS & set(row) for _, row in rows)
    walled = len({row[0] for _, row in rows}) == 1 and rows[0][1][0] != " "
    for gap in gaps:
        starts = [
            any(set(row) & set("SsA") for _, row in part) for part in (rows[:gap], rows[gap:])
        ]
        closed = walled and len({*rows[gap - 1][1], *rows[gap][1]} - {" "}) == 1
        if all(starts) or closed:
            raise file.error(
                "a second map seems to begin here. Keep one map to a file.", rows[gap][0]
            )
    if not blank_floor or walled:
        return rows
    filled, blank = dict(rows), "" if by_character else [" "] * len(rows[0][1])
    return [(number, filled.get(number, blank)) for number in range(rows[0][0], rows[-1][0] + 1)]


def _squared(rows: list[Row]) -> list[Row]:
    """Editors trim trailing spaces, and people leave stray ones."""
    texts = [str(row).rstrip() for _, row in rows]
    width = max(map(len, texts))
    check_size(len(rows), width)
    spaced = any(" " in text.lstrip() for text in texts)
    if spaced or not any((DRAWN_FLOORS | set("Hh1-")) & set(text) for text in texts):
        edge = Counter(text[width - 1 :] for text in texts)
        closed = not edge[""] and edge.most_common(1)[0][1] >= len(texts) - 2
        if len({len(row) for _, row in rows}) == 1 and not closed:
            width = len(rows[0][1])
        texts = [text.ljust(width) for text in texts]
    return [(number, text) for (number, _), text in zip(rows, texts, strict=True)]


def rectangle(file: tui_dp.File, rows: Sequence[Row], remarks: str = "") -> Sheet:
    width = Counter(len(row) for _, row in rows).most_common(1)[0][0]
    for number, row in rows:
        if len(row) != width or not width:
            raise file.error(f"this row has {len(row)} tiles, but the map is {width} wide.", number)
    check_size(len(rows), width)
    if all(isinstance(row, str) for _, row in rows):
        points = np.frombuffer("".join(row for _, row in rows).encode("utf-32-le"), np.uint32)  # type: ignore[misc]
        present = np.bincount(points) > 0
        symbols = [chr(point) for point in np.flatnonzero(present)]
        codes = (np.cumsum(present, dtype=np.int32) - 1)[points]
    else:
        symbols = list(dict.fromkeys(chain.from_iterable(row for _, row in rows)))
        positions = {symbol: position for position, symbol in enumerate(symbols)}
        cells = chain.from_iterable(row for _, row in rows)
        codes = np.fromiter(map(positions.__getitem__, cells), np.int32, len(rows) * width)
    return Sheet(
        file, symbols, codes.reshape(len(rows), width), [number for number, _ in rows], remarks
    )


def dedented(sheet: Sheet) -> Sheet:
    """Without the blank columns on its left, for the kinds of map in which a space is no tile."""
    if " " not in sheet.counts:
        return sheet
    blank = (sheet.codes == sheet.symbols.index(" ")).all(axis=0)
    return replace(sheet, codes=sheet.codes[:, int(blank.argmin()) :])

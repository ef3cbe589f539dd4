"""Writing other symbols into a sheet's cells, so that every other byte of its file stays."""

import codecs
import re
from bisect import bisect
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import tui_dp

from ..options import Cell
from ..sheet import Sheet
from ..spacing import BLANK, FLOORS, WALLS

BOM = "\ufeff"


class Replacement(NamedTuple):
    """Puts `text` in the place of `file.text[begin:end]`."""

    begin: int
    end: int
    text: str


def line_starts(file: tui_dp.File) -> list[int]:
    """Where each line begins in `file.text`. Line 1 is at position 0."""
    if "line starts" not in file.cache:
        file.cache["line starts"] = [0, *(end.end() for end in re.finditer("\n", file.text))]
    starts: list[int] = file.cache["line starts"]
    return starts


def line_at(file: tui_dp.File, number: int) -> tuple[int, str]:
    """Where a line begins, and its text as the readers see it."""
    return line_starts(file)[number - 1], tui_dp.split_lines(file)[number - 1].text


def new_line(file: tui_dp.File, position: int, line: str) -> Replacement:
    """Adds a line at the start of another, or at the end of the file."""
    if position > 0 and file.text[position - 1] != "\n":
        return Replacement(position, position, f"\n{line}")
    return Replacement(position, position, f"{line}\n")


def encoding_of(data: bytes) -> str:
    """An encoding that takes a byte-order mark for a character, and so keeps it."""
    marks = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
    return marks.get(data[:2], "utf-8")


def applied(file: tui_dp.File, changes: Iterable[Replacement]) -> bytes:
    """The file's bytes with the changes. New lines end as its first line does."""
    encoding = encoding_of(file.data)
    raw = file.data.decode(encoding)
    # These are the line ends that `File.text` turns into \n.
    ends = list(re.finditer(r"\r+\n?|\n" if "\r\n" in raw else r"\r|\n", raw))
    line_end = ends[0][0] if ends else "\n"
    starts = line_starts(file)
    raw_starts = [len(BOM) if raw.startswith(BOM) else 0, *(end.end() for end in ends)]

    def in_raw(position: int) -> int:
        line = bisect(starts, position) - 1
        return raw_starts[line] + position - starts[line]

    pieces, done = [], 0
    for begin, end, text in sorted(changes, key=lambda change: (change.begin, change.end)):
        pieces += [raw[done : in_raw(begin)], text.replace("\n", line_end)]
        done = in_raw(end)
    return "".join([*pieces, raw[done:]]).encode(encoding)


def number_text(number: float) -> str:
    """The shortest text that reads back as exactly this number."""
    return repr(float(number)).removesuffix(".0")


def cell_changes(sheet: Sheet, symbols: Mapping[Cell, str]) -> list[Replacement]:
    """The changes that put these symbols into their cells."""
    if sheet.doubled:
        return cell_changes(sheet.doubled, _doubled(sheet, sheet.doubled, symbols))
    if sheet.list_spans:
        return _list_changes(sheet, [row[sheet.indent :] for row in sheet.list_spans()], symbols)
    rows: dict[int, dict[int, str]] = {}
    for (row, column), symbol in symbols.items():
        rows.setdefault(row, {})[sheet.indent + column] = symbol
    is_aligned = any("  " in line.text.strip() for line in sheet.rows)
    changes = []
    for row, new in rows.items():
        number, text, offset = sheet.rows[row]
        start = line_at(sheet.file, number)[0] + offset
        for begin, end, written in sheet.spacing.rewritten(text, new, is_aligned):
            changes.append(Replacement(start + begin, start + end, written))
    return changes


def _doubled(sheet: Sheet, characters: Sheet, symbols: Mapping[Cell, str]) -> dict[Cell, str]:
    """The two characters of each tile, as the file prints that tile elsewhere."""
    floor = next((symbol for symbol in sheet.counts if symbol in (BLANK, *FLOORS)), BLANK)
    halves = {}
    for (row, column), symbol in symbols.items():
        if symbol in sheet.counts:
            its_row, its_column = sheet.first_cell(symbol)
            pair = [characters.symbol_at((its_row, 2 * its_column + half)) for half in (0, 1)]
        else:
            pair = [symbol, symbol if symbol in WALLS else floor]
        halves[row, 2 * column], halves[row, 2 * column + 1] = pair
    return halves


def _list_changes(
    sheet: Sheet, spans: list[list[tuple[int, int]]], symbols: Mapping[Cell, str]
) -> list[Replacement]:
    def as_written(symbol: str) -> str:
        row, column = sheet.first_cell(symbol)
        return sheet.file.text[slice(*spans[row][column])]

    def spelt(symbol: str) -> str:
        if symbol in sheet.counts:
            return as_written(symbol)
        if not sheet.separated:
            return symbol
        quotes = [as_written(each)[-1] for each in sheet.counts if as_written(each)[-1] in "'\""]
        if tui_dp.cell_number(symbol) is not None and len(quotes) < len(sheet.counts):
            return symbol
        quote = quotes[0] if quotes else '"'
        return f"{quote}{symbol}{quote}"

    # A short row has no place for its missing cells.
    inside = [(row, column) for row, column in symbols if column < len(spans[row])]
    return [Replacement(*spans[row][column], spelt(symbols[row, column])) for row, column in inside]

"""How a map sets its tiles apart, and what its blanks mean."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

import tui_dp
from tui_dp import Line, Row

from ..worlds.world import check_size
from .symbols import BLANK, FLOORS

SPACED = re.compile(r"\S( +)\S(\1\S)*")  # single characters, evenly
SPACED_WITH_BLANKS = re.compile(r"\S( +\S)+")
SAMPLE = 200  # lines that are enough to tell a map's habits


class TileSpacing(NamedTuple):
    """What one tile is in a map's lines."""

    tile: Literal["character", "every other character", "word", "field"]
    separator: str | None = None  # of fields
    indent: int = 0  # before every other character

    @classmethod
    def of(cls, lines: Sequence[Line]) -> TileSpacing:
        if separator := tui_dp.find_separator(lines):
            return cls("field", separator)
        texts = [line.text for line in lines[:SAMPLE]]
        if _are_numbers_apart(texts):
            return cls("word")
        blank_floor = floor_is_blank(texts)
        spaced = SPACED_WITH_BLANKS if blank_floor else SPACED
        if 2 * sum(bool(spaced.fullmatch(text.strip())) for text in texts) <= len(texts):
            return cls("character")
        if not blank_floor:
            return cls("word")
        indent = min(len(text) - len(text.lstrip()) for text in texts)
        in_step = not any(line.text[indent + 1 :: 2].strip() for line in lines)
        if in_step and len(texts) > 1 and re.fullmatch(r" *\S( \S| {3}\S)+ *", texts[-1]):
            return cls("every other character", indent=indent)
        return cls("character")

    def rows(self, file: tui_dp.File, lines: Sequence[Line]) -> list[Row]:
        """A row for each line. An empty field becomes a blank."""
        if self.tile == "character":
            return [Row(*line) for line in lines]
        if self.tile == "every other character":
            return [Row(number, text[self.indent :: 2]) for number, text in lines]
        rows = tui_dp.split_cells(file, lines, self.separator)
        return [with_blanks(row) for row in rows]


def with_blanks(row: Row) -> Row:
    """The row with a blank in each empty cell."""
    if isinstance(row.cells, str) or all(row.cells):
        return row
    return Row(row.line, [cell or BLANK for cell in row.cells])


def _are_numbers_apart(texts: Sequence[str]) -> bool:
    """Whether the lines are numbers and signs, with spaces of any width between them."""
    rows = [text.split() for text in texts]
    words = [word for row in rows for word in row]
    numeric = sum(word == "_" or tui_dp.cell_number(word) is not None for word in words)
    if "_" in words and numeric > words.count("_") and len(set(map(len, rows))) == 1:
        return True
    signed = any(re.fullmatch(r"[-+−]\d[\d.]*|\d+\.\d+", word) for word in words)
    counts = set(map(len, rows))
    if counts == {1}:
        return signed and numeric >= len(words) - 1
    # Else one digit is drawn as the wall, around blank floor.
    several_digits = len({symbol for word in words for symbol in set(word) if symbol.isdigit()}) > 1
    regular = several_digits or len(counts) == 1 or not any("  " in t.strip() for t in texts)
    return min(counts) > 1 and (signed or (3 * numeric > len(words) and regular))


def floor_is_blank(rows: Sequence[Sequence[str]]) -> bool:
    """Whether no symbol in sight could be the floor."""
    symbols = {symbol for row in rows for symbol in set(row)}
    if "P" in symbols and sum(row.count(".") for row in rows) == 1:
        symbols.remove(".")  # That is Pacman's food.
    ice = sum(row.count(letter) for row in rows for letter in symbols & set("FfHh"))
    if not symbols.isdisjoint(FLOORS) or ice > 2 or (ice and symbols <= set("SFHGsfhg ")):
        return False
    numbers = map(tui_dp.cell_number, symbols)
    if 3 * sum(row.count(BLANK) for row in rows) >= sum(map(len, rows)):
        return 0 not in numbers
    return all(number is None for number in numbers)


def is_wall(tiles: Sequence[str]) -> bool:
    """One symbol from end to end, but for a door or two."""
    symbol, count = Counter(tiles).most_common(1)[0]
    return symbol.strip() != "" and count >= max(len(tiles) - 2, 3)


def evened(rows: list[Row], blank_floor: bool) -> list[Row]:
    """Undo what editors and spreadsheets do to the blanks at the ends of rows."""
    if isinstance(rows[0].cells, str):
        return _padded(rows, blank_floor)
    # Spreadsheets pad a table with empty columns.
    first = min(_leading_blanks(row.cells) for row in rows)
    last = max(len(row.cells) - _leading_blanks(row.cells[::-1]) for row in rows)
    trimmed = [Row(line, cells[first:last]) for line, cells in rows]
    if blank_floor and not is_wall([cells[0] if cells else BLANK for _, cells in trimmed]):
        return rows
    return trimmed


def _leading_blanks(cells: Sequence[str]) -> int:
    return next((place for place, cell in enumerate(cells) if cell != BLANK), len(cells))


def _padded(rows: list[Row], blank_floor: bool) -> list[Row]:
    """Editors trim trailing spaces, and people leave stray ones."""
    texts = [str(row.cells).rstrip() for row in rows]
    width = max(map(len, texts))
    check_size(len(rows), width)
    all_as_long = len({len(row.cells) for row in rows if row.cells}) == 1
    rows_with_blanks = sum(BLANK in text.lstrip() for text in texts)
    indents = {len(text) - len(text.lstrip()) for text in texts}
    blanks_are_tiles = rows_with_blanks > 1 or (
        all_as_long and (rows_with_blanks or len(indents) > 1)
    )
    if (blank_floor or blanks_are_tiles) and not _one_sticks_out(texts):
        right_edge = [text[width - 1 :] for text in texts]
        if all_as_long and not (all(right_edge) and is_wall(right_edge)):
            width = len(rows[0].cells)
        texts = [text.ljust(width) for text in texts]
    return [Row(row.line, text) for row, text in zip(rows, texts, strict=True)]


def _one_sticks_out(texts: list[str]) -> bool:
    """Whether a wall on the right is straight but for one longer row, which is then a slip."""
    usual = Counter(map(len, texts)).most_common(1)[0][0]
    others = [text for text in texts if len(text) != usual]
    ends = {text[-1:] for text in texts}
    return len(texts) > 3 and len(ends) == len(others) == 1 and len(others[0]) > usual

"""Finding a sheet's cells in its file, and writing other symbols there."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

import tui_dp

from ...reading.prose import without_remark
from ..options import Cell
from ..sheet import SymbolGrid
from ..spacing import TileSpacing
from ..symbols import BLANK, FLOORS, WALLS
from .changes import Replacement, line_at

SAMPLE = 20  # rows that are enough to tell where the map begins on its lines


class Slot(NamedTuple):
    """The part of a line that holds one cell."""

    begin: int
    end: int


def cell_changes(sheet: SymbolGrid, symbols: Mapping[Cell, str]) -> list[Replacement]:
    if sheet.doubled:
        return cell_changes(sheet.doubled, _doubled(sheet, sheet.doubled, symbols))
    if sheet.spacing is None:
        return _list_changes(sheet, symbols)
    rows: dict[int, dict[int, str]] = {}
    for (row, column), symbol in symbols.items():
        rows.setdefault(row, {})[column] = symbol
    sample = [_Row(sheet, sheet.spacing, row) for row in range(min(len(sheet.lines), SAMPLE))]
    # An indent or a column of labels is the same in all rows, and one row alone may hide it.
    shared = [n for n in range(len(sample[0].slots) + 1) if all(row.fits(n) for row in sample)]
    is_aligned = any("  " in row.text.strip() for row in sample)
    changes = []
    for row, new in rows.items():
        changes += _Row(sheet, sheet.spacing, row).changes(new, shared, is_aligned)
    return changes


def _first_cell(sheet: SymbolGrid, symbol: str) -> Cell:
    row, column = divmod(int(np.argmax(sheet.mask([symbol]))), sheet.codes.shape[1])
    return row, column


def _doubled(
    sheet: SymbolGrid, characters: SymbolGrid, symbols: Mapping[Cell, str]
) -> dict[Cell, str]:
    """The two characters of each tile, as the file prints that tile elsewhere."""
    floor = next((symbol for symbol in sheet.counts if symbol in (BLANK, *FLOORS)), BLANK)
    halves = {}
    for (row, column), symbol in symbols.items():
        if symbol in sheet.counts:
            its_row, its_column = _first_cell(sheet, symbol)
            pair = [characters.symbol_at((its_row, 2 * its_column + half)) for half in (0, 1)]
        else:
            pair = [symbol, symbol if symbol in WALLS else floor]
        halves[row, 2 * column], halves[row, 2 * column + 1] = pair
    return halves


def _list_changes(sheet: SymbolGrid, symbols: Mapping[Cell, str]) -> list[Replacement]:
    text, pasted = sheet.file.text, tui_dp.find_list(sheet.file)
    assert pasted
    dropped = len(pasted.rows[0].cells) - sheet.codes.shape[1]  # blank columns on the left
    spans = [row[dropped:] for row in pasted.spans(sheet.file)]

    def as_written(symbol: str) -> str:
        row, column = _first_cell(sheet, symbol)
        return text[slice(*spans[row][column])]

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

    return [Replacement(*spans[row][column], spelt(new)) for (row, column), new in symbols.items()]


class _Row:
    """One row of a sheet, on its line."""

    def __init__(self, sheet: SymbolGrid, spacing: TileSpacing, row: int) -> None:
        self.spacing = spacing
        self.start, line = line_at(sheet.file, sheet.lines[row])
        self.text = _before_notes(line)
        self.slots = _slots(self.text, spacing)
        self.drawn = [self.text[begin:end].strip() or BLANK for begin, end in self.slots]
        self.cells = [sheet.symbols[code] for code in sheet.codes[row].tolist()]
        while self.cells[-1:] == [BLANK]:  # They may have been trimmed from the line.
            self.cells.pop()

    def fits(self, skipped: int) -> bool:
        """Whether the row begins after so many of the line's slots."""
        return self.drawn[skipped : skipped + len(self.cells)] == self.cells

    def changes(
        self, new: Mapping[int, str], shared: list[int], is_aligned: bool
    ) -> list[Replacement]:
        """`new` has symbols by column. `shared` has the likely counts of slots before the row."""
        skipped = next(filter(self.fits, [*shared, *range(len(self.slots))]), 0)
        by_slot = {skipped + column: symbol for column, symbol in new.items()}
        changes = [
            self._replaced(self.slots[place], symbol, is_aligned)
            for place, symbol in by_slot.items()
            if place < len(self.slots)
        ]
        if missing := [by_slot.get(n, BLANK) for n in range(len(self.slots), max(by_slot) + 1)]:
            changes.append(self._appended(missing))
        return [
            Replacement(self.start + begin, self.start + end, text) for begin, end, text in changes
        ]

    def _replaced(self, slot: Slot, symbol: str, is_aligned: bool) -> Replacement:
        if self.spacing.tile == "field":
            return Replacement(*slot, symbol.strip())
        if self.spacing.tile == "word" and is_aligned:
            # The spaces before it give or take, so that the columns stay in line.
            word_before = len(self.text[: slot.begin].rstrip(" "))
            begin = min(word_before + 1, slot.begin) if word_before else 0
            return Replacement(begin, slot.end, symbol.rjust(slot.end - begin))
        return Replacement(*slot, symbol)

    def _appended(self, symbols: list[str]) -> Replacement:
        """Adds cells to a line whose last blanks were trimmed."""
        end = len(self.text)
        if separator := self.spacing.separator:
            return Replacement(end, end, "".join(separator + symbol.strip() for symbol in symbols))
        if self.spacing.tile == "character":
            return Replacement(end, end, "".join(symbols))
        gap = self.spacing.indent + 2 * len(self.slots) - end
        return Replacement(end, end, BLANK * gap + BLANK.join(symbols))


def _before_notes(line: str) -> str:
    """The line up to the space before a remark, or to the quotes that close a Python string."""
    row = without_remark(line)
    if len(row) < len(line):
        remark = line[len(row) :].lstrip()
        line = line[: -len(remark) - 1]
    return re.sub(r"""("{3}|'{3})\s*$""", "", line)


def _slots(text: str, spacing: TileSpacing) -> list[Slot]:
    if spacing.tile == "character":
        return [Slot(column, column + 1) for column in range(len(text))]
    if spacing.tile == "every other character":
        return [Slot(column, column + 1) for column in range(spacing.indent, len(text), 2)]
    if spacing.tile == "word":
        return [Slot(*word.span()) for word in re.finditer(r"\S+", text)]
    apart = spacing.separator
    field = rf'(?:^|(?<={apart})) *(?:"(?P<quoted>[^"]*)"|(?P<bare>[^{apart}]*?)) *(?:{apart}|$)'
    return [Slot(*each.span(each.lastgroup or 0)) for each in re.finditer(field, text)]

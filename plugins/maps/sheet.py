"""A map as a rectangle of symbols, with what the lines around it say."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

import tui_dp
from tui_dp import Line, Row

from ..reading.margins import MarginText, read_margins
from ..worlds.world import check_size
from . import gaps
from .finding import is_text, map_lines, undressed
from .headings import without_headings
from .options import Cell, MapOptions
from .spacing import TileSpacing, evened, floor_is_blank, with_blanks
from .symbols import BLANK, LETTERS
from .words import tile_words

MAX_LINES = 1_000_000
CHARACTERS = TileSpacing("character")


@dataclass(frozen=True, eq=False)
class SymbolGrid:
    """The symbols of a map, before any has a meaning."""

    margins: MarginText
    symbols: list[str]
    codes: NDArray[Any]  # (rows, columns): positions in `symbols`
    lines: Sequence[int]  # of each row
    separated: bool  # Something stands between the tiles, so that they could be long numbers.
    spacing: TileSpacing | None = CHARACTERS  # None in a pasted list
    doubled: SymbolGrid | None = None  # the single characters, if each tile is printed as two

    @property
    def file(self) -> tui_dp.File:
        return self.margins.file

    @cached_property
    def counts(self) -> dict[str, int]:
        """How often each symbol occurs, the commonest first."""
        counts = np.bincount(self.codes.ravel(), minlength=len(self.symbols)).tolist()
        pairs = sorted(zip(self.symbols, counts, strict=True), key=lambda pair: -pair[1])
        return {symbol: count for symbol, count in pairs if count}

    @cached_property
    def numbers(self) -> dict[str, float]:
        """The symbols that are numbers, the commonest first."""
        return {s: number for s in self.counts if (number := tui_dp.cell_number(s)) is not None}

    @property
    def size(self) -> str:
        return f"{self.codes.shape[1]}x{self.codes.shape[0]}"

    def count(self, symbols: Iterable[str]) -> int:
        return sum(self.counts.get(symbol, 0) for symbol in symbols)

    def mask(self, symbols: Iterable[str]) -> NDArray[np.bool_]:
        """Marks the cells that hold any of these symbols."""
        wanted = set(symbols)
        mask: NDArray[np.bool_] = np.array([s in wanted for s in self.symbols])[self.codes]
        return mask

    def symbol_at(self, cell: Cell) -> str:
        return self.symbols[int(self.codes[cell])]

    def place(self, symbol: str) -> tuple[int, int]:
        """The line and the column of the file where the symbol first stands."""
        line = self.lines[int(self.mask([symbol]).any(axis=1).argmax())]
        return line, tui_dp.split_lines(self.file)[line - 1].text.find(symbol) + 1

    def dedented(self) -> SymbolGrid:
        """Without the blank columns on its left, for the maps in which a space is no tile."""
        if BLANK not in self.counts or self.separated:
            return self
        return replace(self, codes=self.codes[:, int(self.mask(BLANK).all(axis=0).argmin()) :])


def sheet_of(file: tui_dp.File, options: MapOptions | None = None) -> SymbolGrid:
    """The file's one grid. Raises InputError unless every other line is accounted for."""
    options = options or MapOptions.of(file.settings)
    key = ("sheet", options.letters, options.lines)
    if key not in file.cache:  # Each format asks, and so a refusal is kept too.
        try:
            file.cache[key] = _sheet(file, options)
        except tui_dp.InputError as refusal:
            file.cache[key] = refusal
    found: SymbolGrid | tui_dp.InputError = file.cache[key]
    if isinstance(found, tui_dp.InputError):
        raise found
    return found


def lines_of(file: tui_dp.File) -> list[Line]:
    """The file's lines. Raises InputError if there are more than a map may have."""
    if file.text.count("\n") > MAX_LINES:
        raise file.error(f"a map may have at most {MAX_LINES:,} lines.")
    return tui_dp.split_lines(file)


def _sheet(file: tui_dp.File, options: MapOptions) -> SymbolGrid:
    lines = lines_of(file)
    if pasted := tui_dp.find_list(file):
        rows = [with_blanks(row) for row in pasted.rows]
        return replace(rectangle(file, rows, pasted.outside), spacing=None)
    return sheet_in(file, lines, options)


def sheet_in(file: tui_dp.File, lines: Sequence[Line], options: MapOptions) -> SymbolGrid:
    """The grid that is drawn in these lines, which stand for all of the file's."""
    options = replace(options, words=tile_words(lines))
    lines = undressed(lines, options)
    drawn, spacing = map_lines(file, lines, options)
    rows = spacing.rows(file, drawn)
    rows = without_headings(file, rows, all_are_rows=bool(options.lines))
    blank_floor = floor_is_blank([row.cells for row in rows])
    if not options.lines:
        gaps.check_one_map(file, lines, rows, blank_floor)
    rows = evened(gaps.with_blank_rows(lines, rows, spacing) if blank_floor else rows, blank_floor)
    blank_tiles = not spacing.separator and any(BLANK in "".join(row.cells).strip() for row in rows)
    if (blank_floor or blank_tiles) and all(row.cells for row in rows):
        rows = gaps.with_blank_edges(file, lines, rows, spacing, options.lines)
    taken = {line.number for line in drawn} | {row.line for row in rows}
    others = [line for line in lines if line.number not in taken]
    if options.lines:  # The user has set aside the other drawings, but not what the text says.
        others = [line for line in others if is_text(line.text, LETTERS | options.letters)]
    return replace(rectangle(file, rows, others), spacing=spacing)


def rectangle(file: tui_dp.File, rows: Sequence[Row], others: Iterable[Line]) -> SymbolGrid:
    """A sheet of these rows, which must be equally long, with the `others` as its margins."""
    width, even = Counter(len(row.cells) for row in rows).most_common(1)[0]
    if 3 * even < 2 * len(rows) > 6:
        raise file.error(
            "these lines are of many lengths, so they are no picture of a map. A YAML map can hold "
            "any grid, and a table of transitions any model.",
            rows[0].line,
        )
    for line, cells in rows:
        if len(cells) != width or not width:
            raise file.error(f"this row has {len(cells)} tiles, but the map is {width} wide.", line)
    check_size(len(rows), width)
    texts = [cells for _, cells in rows if isinstance(cells, str)]
    if separated := len(texts) < len(rows):
        tiles = list(chain.from_iterable(cells for _, cells in rows))
        positions = {symbol: position for position, symbol in enumerate(dict.fromkeys(tiles))}
        symbols = list(positions)
        codes = np.fromiter(map(positions.__getitem__, tiles), np.int32, len(tiles))
    else:
        points = np.frombuffer("".join(texts).encode("utf-32-le", "replace"), np.uint32)
        present = np.bincount(points) > 0
        symbols = [chr(point) for point in np.flatnonzero(present)]
        codes = (np.cumsum(present, dtype=np.int32) - 1)[points]
    margins = read_margins(file, others)
    return SymbolGrid(
        margins, symbols, codes.reshape(-1, width), [row.line for row in rows], separated
    )

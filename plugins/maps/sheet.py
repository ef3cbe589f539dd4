"""A map as a rectangle of symbols, with what the lines around it say."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import tui_dp
from tui_dp import Line

from ..reading.margins import LineError, Margins, read_margins
from ..worlds.world import check_size
from .lines import classified, is_wall, usual_width
from .options import MAX_LINES, Cell, MapOptions, line_numbers
from .spacing import BLANK, WALLS, Drawn, Spacing, floor_is_blank

Columns = tuple[int, int, list[int]]  # where the map begins and ends, and each row's length


class Rooms(NamedTuple):
    """The thin walls between a sheet's cells."""

    wall_right: NDArray[np.bool_]
    wall_below: NDArray[np.bool_]
    doors: list[Cell]  # the cells at a gap in the outer wall


@dataclass(frozen=True, eq=False)
class Sheet:
    """The symbols of a map, before any has a meaning."""

    margins: Margins
    symbols: list[str]
    codes: NDArray[Any]  # (rows, columns): positions in `symbols`
    rows: Sequence[Drawn]
    drawing: Collection[int]  # the lines of the rows, and of any brackets or walls between them
    separated: bool  # Something stands between the tiles, so that they could be long numbers.
    uneven: tuple[str, int] | None  # a complaint and its line, if blanks make up for missing cells
    indent: int = 0  # cells of each line that come before the map
    spacing: Spacing = Spacing()  # noqa: RUF009
    list_spans: Callable[[], list[list[tuple[int, int]]]] | None = None  # of a pasted list's cells
    doubled: Sheet | None = None  # the single characters, if each tile is printed as two
    rooms: Rooms | None = None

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

    @cached_property
    def frame(self) -> str | None:
        """The symbol that closes the map on all sides, but for a door or two."""
        codes = self.codes
        if min(codes.shape) < 3 or codes.size < 16:
            return None
        ring = np.concatenate([codes[0], codes[-1], codes[1:-1, 0], codes[1:-1, -1]])
        counts = np.bincount(ring)
        return self.symbols[counts.argmax()] if counts.max() >= len(ring) - 2 else None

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

    def first_cell(self, symbol: str) -> Cell:
        return divmod(int(np.argmax(self.mask([symbol]))), int(self.codes.shape[1]))

    def place(self, symbol: str) -> tuple[int, int]:
        """The line and the column of the file where the symbol first stands."""
        line = self.rows[self.first_cell(symbol)[0]].number
        return line, tui_dp.split_lines(self.file)[line - 1].text.find(symbol) + 1


def lines_of(file: tui_dp.File) -> list[Line]:
    """The lines that the setting `lines` names, or all. Raises InputError for too many."""
    if file.text.count("\n") > MAX_LINES:
        raise file.error(f"a map may have at most {MAX_LINES:,} lines.")
    lines, wanted = tui_dp.split_lines(file), line_numbers(file.settings.get("lines"))
    lines = lines if lines[-1].text else lines[:-1]
    if wanted and min(wanted) > len(lines):
        raise file.error(f"lines begins at {min(wanted)}, but the last line is {len(lines)}.")
    return [line for line in lines if line.number in wanted] if wanted else lines


def sheet_of(file: tui_dp.File, options: MapOptions) -> Sheet:
    """The grid that is drawn or pasted in the file. Raises InputError if there is none."""
    key = ("sheet", options.letters, options.floors, options.lines)
    if key not in file.cache:
        try:
            file.cache[key] = _pasted(file, options) or drawn_in(file, lines_of(file), options)
        except _BrokenListError as broken:  # Its rows may still be found line by line.
            file.cache[key] = drawn_in(file, lines_of(file), options)
            if not options.lines:
                file.cache[key].margins.doubts.insert(0, broken)
    sheet: Sheet = file.cache[key]
    return sheet


class _BrokenListError(LineError):
    def __init__(self, cause: tui_dp.InputError) -> None:
        self.args, self.lines = cause.args, ()


def _pasted(file: tui_dp.File, options: MapOptions) -> Sheet | None:
    if "[" in options.legend:
        return None
    lines, shown = lines_of(file), file
    if options.lines:  # The other lines turn to spaces, so that every cell keeps its place.
        texts = enumerate(file.text.split("\n"), 1)
        kept = (text if number in options.lines else BLANK * len(text) for number, text in texts)
        shown = tui_dp.File(file.name, "\n".join(kept).encode())
    try:
        pasted = tui_dp.find_list(shown)
    except tui_dp.InputError as error:
        raise _BrokenListError(error) from None
    if not pasted:
        return None
    cells = [c if isinstance(c, str) else [each or BLANK for each in c] for _, c in pasted.rows]
    sheet = rectangle(file, [Drawn(row.line, "") for row in pasted.rows], cells, pasted.outside)
    drawing = {n for n, text in lines if pasted.outside[n - 1].text != text}
    if options.lines:  # No choice of lines can part the list from the words on its own lines.
        sheet.margins.doubts[:] = [d for d in sheet.margins.doubts if d.lines[0] not in drawing]
    return replace(sheet, drawing=drawing, list_spans=partial(pasted.spans, shown))


def drawn_in(file: tui_dp.File, lines: Sequence[Line], options: MapOptions) -> Sheet:
    """The grid that is drawn in these lines."""
    found = classified(file, lines, options)
    labels = 1 if found.labels else 0
    cells = [row[1:] for row in found.cells] if labels else found.cells
    columns = _typed_columns(cells, floor_is_blank(cells, options.floors))
    sheet = rectangle(file, found.rows, cells, found.others, columns)
    sheet.margins.doubts[:0] = found.doubts
    if sheet.separated and sheet.codes.shape[1] == 1 and not options.lines:
        complaint = "this is a single column of numbers, which is seldom a map."
        sheet.margins.doubts.insert(0, LineError(file, complaint))
    drawing = {*sheet.drawing, *[found.labels or 0] * labels}
    return replace(sheet, spacing=found.spacing, indent=sheet.indent + labels, drawing=drawing)


def rectangle(
    file: tui_dp.File,
    rows: Sequence[Drawn],
    cells: Sequence[Sequence[str]],
    others: Iterable[Line],
    columns: Columns | None = None,
) -> Sheet:
    """A sheet of these rows' cells, or of their `columns`, with the `others` as its margins."""
    texts = [row for row in cells if isinstance(row, str)]
    separated, lengths = len(texts) < len(cells), [len(row) for row in cells]
    begin, end, lengths = columns or (0, max(lengths), lengths)
    if end <= begin:
        raise file.error("the rows of this map are empty.", rows[0].number)
    check_size(len(rows), end - begin)
    usual = usual_width(lengths)
    odd = next((place for place, length in enumerate(lengths) if length != usual), None)
    uneven = None
    if odd is not None:
        uneven = (
            f"this row has {lengths[odd]} tiles, but the map is {usual} wide.",
            rows[odd].number,
        )
    if separated:
        padded = ([*row, *[BLANK] * (end - len(row))][begin:end] for row in cells)
        tiles = list(chain.from_iterable(padded))
        positions = {symbol: position for position, symbol in enumerate(dict.fromkeys(tiles))}
        symbols = list(positions)
        codes = np.fromiter(map(positions.__getitem__, tiles), np.int32, len(tiles))
    else:
        joined = "".join(text.ljust(end)[begin:end] for text in texts)
        points = np.frombuffer(joined.encode("utf-32-le", "replace"), np.uint32)
        present = np.bincount(points) > 0
        symbols = [chr(point) for point in np.flatnonzero(present)]
        codes = (np.cumsum(present, dtype=np.int32) - 1)[points]
    margins, drawing = read_margins(file, others), {row.number for row in rows}
    codes = codes.reshape(len(rows), -1)
    return Sheet(margins, symbols, codes, rows, drawing, separated, uneven, begin)


def _typed_columns(rows: Sequence[Sequence[str]], blank_floor: bool) -> Columns:
    """The blanks at the ends of typed rows may have been added or lost."""
    texts = [row for row in rows if isinstance(row, str)]
    return _character_columns(texts, blank_floor) if texts else _field_columns(rows, blank_floor)


def _field_columns(rows: Sequence[Sequence[str]], blank_floor: bool) -> Columns:
    """Spreadsheets pad a table with empty columns, but blank floor ends only at an outer wall."""
    lengths = [len(row) for row in rows]
    begin = min(map(_leading_blanks, rows))
    end = max(len(row) - _leading_blanks(row[::-1]) for row in rows)
    left_edge = [[*row[begin:], BLANK][0] for row in rows]
    if blank_floor and not (is_wall(left_edge) and is_wall(rows[0][begin:end] or BLANK)):
        return 0, max(lengths), lengths
    return begin, end, [min(length, end) - begin for length in lengths]


def _leading_blanks(cells: Sequence[str]) -> int:
    return next((place for place, cell in enumerate(cells) if cell != BLANK), len(cells))


def _character_columns(rows: Sequence[str], blank_floor: bool) -> Columns:
    """Editors trim trailing spaces, and people leave stray ones."""
    texts = [row.rstrip() for row in rows]
    lengths, end = [len(text) for text in texts], max(map(len, texts))
    indents = {len(text) - len(text.lstrip()) for text in texts}
    with_gaps = sum(BLANK in text.lstrip() for text in texts)
    all_as_long = len({len(row) for row in rows if row}) == 1
    if not (blank_floor or with_gaps > 1 or (all_as_long and (with_gaps or len(indents) > 1))):
        # Spaces are no tiles of a lake or of a maze of digits, so there they only indent it.
        symbols = set("".join(texts[:50]).upper())
        return min(indents) if "0" in symbols or symbols <= set("SFHG ") else 0, end, lengths
    right_edge = [text[-1:] for text in texts]
    if (
        len(texts) > 3
        and len(set(right_edge)) == 1
        and lengths.count(min(lengths)) == len(rows) - 1
    ):
        return 0, end, lengths  # One row sticks out of a straight wall.
    if all_as_long and not (len(set(lengths)) == 1 and is_wall(right_edge)):
        end = max(map(len, rows))
    return 0, end, [end] * len(rows)


def halved(sheet: Sheet) -> Sheet:
    """Characters are tall, so mazes are often printed with each tile twice. Others stay whole."""
    rows, columns = sheet.codes.shape
    if sheet.separated or columns % 2 or columns < 6 or rows < 3:
        return sheet
    walls = sheet.mask(WALLS)
    enclosed = walls[:, 0].sum() >= rows - 2 and walls[0].mean() >= 0.6
    are_stripes = (walls == walls[:, :1]).all()  # They look the same at any width of tile.
    doubled_across = np.array_equal(walls[:, ::2], walls[:, 1::2]) and not are_stripes
    if not (enclosed and doubled_across) or np.array_equal(walls[::2], walls[1::2]):
        return sheet
    # Of each pair the rarer counts, since a mark is not printed twice.
    counts = np.array([sheet.counts.get(symbol, 0) for symbol in sheet.symbols])
    left, right = sheet.codes[:, ::2], sheet.codes[:, 1::2]
    return replace(sheet, codes=np.where(counts[left] <= counts[right], left, right), doubled=sheet)

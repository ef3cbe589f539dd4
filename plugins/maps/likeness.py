"""Whether a line with words in it is a damaged row, which must not be skipped as a note."""

import re
from collections import Counter
from collections.abc import Sequence

import tui_dp
from tui_dp import Line, Row

from ..reading.margins import says_something
from ..reading.prose import is_comment
from .spacing import SAMPLE, TileSpacing
from .symbols import BLANK, MISSING, WALLS


class Likeness:
    """The width and the symbols of a map's rows, to hold other lines against."""

    def __init__(self, file: tui_dp.File, spacing: TileSpacing, lines: list[Line]) -> None:
        self.file, self.spacing = file, spacing
        self.inside = range(lines[0].number, lines[-1].number)
        rows = [self._cells(row) for row in spacing.rows(file, lines[:SAMPLE])]
        self.width = Counter(map(len, rows)).most_common(1)[0][0]
        self.counts = Counter(cell for row in rows for cell in row)
        self.numeric = any(tui_dp.cell_number(cell) is not None for cell in self.counts)

    def _cells(self, row: Row) -> Sequence[str]:
        return row.cells.rstrip() if isinstance(row.cells, str) else row.cells

    def _is_usual(self, cell: str) -> bool:
        if self.numeric and (tui_dp.cell_number(cell) is not None or cell.lower() in MISSING):
            return self.spacing.tile != "character" or cell in self.counts
        return cell in self.counts or cell in ("S", "G", "#")

    def holds_for(self, line: Line) -> bool:
        """Whether the line looks like a row."""
        text = line.text.strip()
        if text.startswith("//") or says_something(text):
            return False
        cells = self._cells(self.spacing.rows(self.file, [line])[0])
        filled = [cell for cell in cells if cell != BLANK]
        usual, fits = sum(map(self._is_usual, filled)), len(cells) == self.width
        if self.spacing.tile.endswith("character"):
            if fits and 4 * usual >= 3 * len(filled):
                return True
            return self._runs_between_walls(line, fits) or self._is_unbroken_row(text, usual)
        # A `#` that is no tile of this map starts a comment, unless all else is a row's.
        is_remark = is_comment(text) and text[0] not in self.counts
        if is_remark and self.spacing.tile == "word":
            return fits and usual == self.width - 1 > 2
        if usual > max(2, len(filled) - 3, len(filled) / 2):  # At most two cells are odd.
            return fits or not is_remark
        if self.spacing.tile == "word":
            return fits and 2 * usual >= len(cells)
        is_title = not usual and self._is_padded_title(text, cells)
        return fits and not is_title and not text.startswith("# ")

    def _is_padded_title(self, text: str, cells: Sequence[str]) -> bool:
        """A title stands in the first column. On blank floor, one word could be a bad tile."""
        is_full = len(cells) - cells.count(BLANK) >= max(self.width - 1, 2)
        one_word_on_blanks = self.counts.most_common(1)[0][0] == BLANK and BLANK not in text
        return cells[0] != BLANK and not is_full and not one_word_on_blanks

    def _runs_between_walls(self, line: Line, fits: bool) -> bool:
        """A row can start as a comment does, but it has further walls or gaps of floor."""
        text = line.text.strip()
        if not is_comment(text) or not (fits or line.number in self.inside):
            return False
        has_gaps = text[0] in self.counts and re.search(r" [#%]|^[#%]+  ", text)
        return bool(has_gaps) or (text[-1] in WALLS and text[-1] in self.counts)

    def _is_unbroken_row(self, text: str, usual: int) -> bool:
        """It has no spaces, several of the map's tiles, and begins or ends with one."""
        has_wall_or_floor = any(self.counts[symbol] > 2 for symbol in text)
        ends_as_a_row = self._is_usual(text[0]) or self._is_usual(text[-1])
        return BLANK not in text and usual > 1 and has_wall_or_floor and ends_as_a_row

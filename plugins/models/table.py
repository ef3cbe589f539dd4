"""The cells of a table of transitions, by column."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

import tui_dp
from tui_dp import Row

from .amounts import forbidding
from .columns import ESSENTIAL

TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "": False}


@dataclass(frozen=True)
class Table:
    """Rows of text. What is asked of a column raises InputError at the first bad cell."""

    file: tui_dp.File
    columns: Sequence[str]
    rows: list[Row]  # each with a cell for each column

    def has(self, column: str) -> bool:
        return column in self.columns

    def cells(self, column: str) -> list[str]:
        place = self.columns.index(column)
        return [row.cells[place] for row in self.rows]

    def error(self, column: str, cell: str, complaint: str) -> tui_dp.InputError:
        """An error at the first row that has this cell."""
        line = self.rows[self.cells(column).index(cell)].line
        return self.file.error(f"the {column} {cell[:30]!r} {complaint}", line)

    def numbers(self, column: str, empty: float | None = None) -> NDArray[np.float64]:
        cells, values = self.cells(column), {}
        for cell in dict.fromkeys(cells):
            values[cell] = number_in(cell) if cell else empty
            if values[cell] is None and column in ("reward", "cost"):
                values[cell] = forbidding(cell, costs=column == "cost")
            if values[cell] is None:
                raise self.error(column, cell, "is not a clear number.")
        return np.array([values[cell] for cell in cells], float)

    def truths(self, column: str) -> NDArray[np.bool_]:
        cells = self.cells(column)
        for cell in dict.fromkeys(cells):
            if cell.lower() not in TRUTHS:
                raise self.error(column, cell, "is neither true nor false.")
        return np.array([TRUTHS[cell.lower()] for cell in cells], bool)

    def constant(self, column: str) -> float | None:
        """The one number in a column that holds a rule of the whole model."""
        numbers = self.numbers(column, empty=np.nan) if self.has(column) else np.array([])
        if len(values := np.unique(numbers[~np.isnan(numbers)])) > 1:
            raise self.file.error(f"the column {column} holds several different numbers.")
        return float(values[0]) if len(values) else None

    def remark(self, column: str) -> str:
        """The one text in a column that speaks of the whole model."""
        texts = set(self.cells(column)) - {""} if self.has(column) else set()
        if len(texts) > 1:
            raise self.file.error(f"the column {column} holds several different texts.")
        return texts.pop().removeprefix("'") if texts else ""

    def without_actionless_rows(self) -> Table:
        """A row with no action, next state, chance or amount only says that its state exists."""
        places = [self.columns.index(column) for column in ESSENTIAL[1:] if self.has(column)]
        action = places[0]
        rows = [r for r in self.rows if r.cells[action] or any(r.cells[place] for place in places)]
        return Table(self.file, self.columns, rows)


def number_in(cell: str) -> float | None:
    """The cell's number, which may be a percentage; or None."""
    number = tui_dp.cell_number(cell.removesuffix("%"))
    return number / 100 if number and cell.endswith("%") else number

"""The labels that spreadsheets and data frames put on a map's columns and rows."""

import re
from collections.abc import Sequence
from string import ascii_uppercase

import tui_dp
from tui_dp import Reading, Row

from ..reading.legend import role_of
from .gaps import span
from .symbols import BLANK


def without_headings(file: tui_dp.File, rows: list[Row], all_are_rows: bool) -> list[Row]:
    """Raises AmbiguousError if the first line may be a heading as well as a row."""
    top, body = rows[0].cells, rows[1:]
    if not body:
        return rows
    has_index = top[0] == BLANK and len(body) > 1 and _counts_up([row.cells[0] for row in body])
    if has_index and (_counts_up(top[1:]) or _are_names(top[1:], body)):
        return [Row(line, cells[1:]) for line, cells in body]
    if all_are_rows:
        return rows
    if not isinstance(top, str) and (_are_names(top, body) or _outcounts_digits(top, body)):
        rows = body
    elif len(top) == len(body[0].cells) and _may_be_heading(top, body):
        readings = [Reading(span(body), "It is a heading."), Reading(span(rows), "It is a row.")]
        raise file.doubt("this may be a heading or a row.", readings, rows[0].line)
    if (
        len(rows) > 3
        and not isinstance(top, str)
        and _counts_up([row.cells[0] for row in rows if row.cells])
    ):
        raise file.error(
            "the first column seems to number the rows. Take it out; in pandas, save with "
            "index=False.",
            rows[0].line,
        )
    return rows


def _counts_up(cells: Sequence[str]) -> bool:
    return any(all(cell == str(n) for n, cell in enumerate(cells, first)) for first in (0, 1))


def _are_names(cells: Sequence[str], body: list[Row]) -> bool:
    """Such as `c0, c1` or `Column 1, Column 2`."""
    named = all(re.fullmatch(r"[^\W\d]\w*[ .:]*\w+", cell) for cell in cells)
    if any(map(role_of, cells)) and not any(map(tui_dp.cell_number, body[0].cells)):
        return False  # It is a row of a map in words.
    return named and len(set(cells)) == len(cells) > 1 and set(cells).isdisjoint(body[0].cells)


def _outcounts_digits(cells: Sequence[str], body: list[Row]) -> bool:
    """It numbers the columns, and goes beyond the four digits that the maze below is made of."""
    numbers = {cell for row in body for cell in set(row.cells) if any(map(str.isdigit, cell))}
    return len(cells) > 4 and _counts_up(cells) and numbers <= set("0123")


def _may_be_heading(top: Sequence[str], body: list[Row]) -> bool:
    if len(top) == 2 and not isinstance(top, str):
        is_size = sorted(top) == sorted([str(len(body)), "2"])
        return len(body) > 1 and (is_size or list(top) in (["0", "1"], ["A", "B"]))
    if len(top) < 3:
        return False
    if _counts_up(top) or "".join(top).upper() == ascii_uppercase[: len(top)]:
        return True
    if not isinstance(top, str):  # It may be a comment, if it has nothing that the rows have.
        return (
            top[0] == "#" and all(set(top).isdisjoint(row.cells) for row in body) and top[1] != "#"
        )
    is_ruler = len(top) > 10 and all(cell == str(n % 10) for n, cell in enumerate(top))
    tiles = {cell for row in body[:50] for cell in set(row.cells) if row.cells.count(cell) > 1}
    is_word = top.isalpha() and len(top) > 3 and len(set(top)) > 2 and tiles.isdisjoint(top)
    return is_ruler or (
        is_word and not set(top.upper()) <= set("SFHG") and tui_dp.cell_number(top) is None
    )

"""Finding a table of transitions in a file: its header, its rows, and the lines around it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import tui_dp
from tui_dp import Line, Reading, Row

from ..reading.prose import is_prose, without_comment
from .amounts import MIXED
from .columns import SPELLINGS, USUAL_ORDERS, columns_named, is_header
from .table import Table, number_in

SEPARATORS = "\t;,|"
OPENING = 20_000  # characters in which the header must stand


def _is_comment(line: Line) -> bool:
    """The rule under the header of a Markdown table is no row either."""
    return line.text.lstrip().startswith(("#", "//", "```")) or not line.text.strip("|-: ")


def opening_of(file: tui_dp.File) -> list[Line]:
    """The first lines that are not blank. A large map is not split to learn that it is no table."""
    texts = file.text[:OPENING].split("\n")
    texts = texts if len(file.text) <= OPENING else texts[:-1]
    return [line for line in map(Line._make, enumerate(texts, 1)) if not line.blank]


def header_in(file: tui_dp.File, opening: list[Line]) -> tuple[Row, str | None] | None:
    """The header, and its separator."""
    for line in opening[:50]:
        # NumPy writes its header as a comment.
        bare = Line(line.number, line.text.removeprefix("#"))
        separator = tui_dp.find_separator([bare], SEPARATORS)
        if len(bare.text) < 1000 and (separator or not _is_comment(line)):
            (row,) = tui_dp.split_cells(file, [bare], separator)
            is_whole = None not in columns_named(row.cells)
            if is_header(row.cells) and (is_whole or (separator and not _is_comment(line))):
                below = [each for each in opening if each.number > line.number][:1]
                if not (_is_comment(line) and header_in(file, below)):
                    return row, separator
    return None


def likely_orders(file: tui_dp.File, opening: list[Line]) -> list[str]:
    """The usual orders of columns by which most actions have chances that add up to 1."""
    lines = [line for line in opening if not _is_comment(line)][:200]
    rows = tui_dp.split_cells(file, lines, tui_dp.find_separator(lines))
    orders = []
    for order in USUAL_ORDERS:
        columns = order.split(",")
        fitting = [
            dict(zip(columns, r.cells, strict=True)) for r in rows if len(r.cells) == len(columns)
        ]
        if 2 * len(fitting) > len(rows) and _adds_up(fitting):
            orders.append(order)
    return orders


def _adds_up(rows: list[dict[str, str]]) -> bool:
    chances = [number_in(row["probability"]) or 0 for row in rows]
    totals: dict[tuple[str, str], float] = defaultdict(float)
    for row, chance in zip(rows, chances, strict=True):
        totals[row["state"], row["action"]] += chance
    whole = [choice for choice, total in totals.items() if abs(total - 1) < 0.02]
    if len(whole) < 2 or 3 * len(whole) < 2 * len(totals):
        return False
    if any(0 < chance < 1 for chance in chances):
        return True
    # A column of 1s may be a maze's wall, but a maze's rows do not count through all pairs.
    states, actions = (dict.fromkeys(names) for names in zip(*totals, strict=True))
    in_turn = list(totals) == [(state, action) for state in states for action in actions]
    return in_turn and len(totals) == len(rows) and min(len(states), len(actions)) > 1


def find_table(file: tui_dp.File, given: str | None) -> tuple[Table, list[Line]]:
    """The table's rows, and the file's other lines."""
    opening = opening_of(file)
    lines = [line for line in tui_dp.split_lines(file) if not line.blank]
    if header := header_in(file, opening):
        (top, headings), separator = header
    elif given:
        top, separator = 0, tui_dp.find_separator(lines, SEPARATORS)
    else:
        raise _no_header(file, likely_orders(file, opening))
    headings = [name.strip() for name in given.split(",")] if given else headings
    columns = _checked_columns(file, headings, top)
    body = [line for line in lines if line.number > top and not _is_comment(line)]
    if "#" in file.text or "//" in file.text:
        body = [_uncommented(line, separator) for line in body]
    rows = tui_dp.split_cells(file, body, separator)

    def is_note(place: int) -> bool:
        cells = rows[place].cells
        is_short = sum(map(bool, cells)) == 1 or 2 * len(cells) <= len(columns) or not separator
        return (
            is_short and len(cells) - cells.count("") != len(columns) and is_prose(body[place].text)
        )

    begin, end = 0, len(rows)
    while not top and begin < end and is_note(begin):
        begin += 1
    while begin < end and is_note(end - 1):
        end -= 1
    rows = [_fitted(file, row, len(columns)) for row in rows[begin:end]]
    if not rows:
        raise file.error("this table has no rows.", top)
    taken = {top, *(row.line for row in rows)}
    others = [line for line in lines if line.number not in taken and line.text.strip("|-: ")]
    return Table(file, columns, rows), others


def _uncommented(line: Line, separator: str | None) -> Line:
    """Only the last cell can have a comment after it. In the others, `room #2` is a name."""
    row, mark, last = line.text.rpartition(separator or "\n")
    return line if '"' in last else Line(line.number, row + mark + without_comment(last))


def _fitted(file: tui_dp.File, row: Row, width: int) -> Row:
    if len(row.cells) < width or any(row.cells[width:]):
        raise file.error(
            f"this row has {len(row.cells)} cells, but the table has {width}.", row.line
        )
    return row


def _no_header(file: tui_dp.File, orders: list[str]) -> tui_dp.InputError:
    complaint = "this seems to be a table of transitions, but no header names its columns"
    if readings := [Reading({"columns": order}) for order in orders if "reward" in order]:
        return file.doubt(f"{complaint}.", readings)
    return file.error(
        f"{complaint}, and it has none for the reward. Give it both, as in {USUAL_ORDERS[0]}."
    )


def _checked_columns(file: tui_dp.File, headings: Sequence[str], line: int) -> list[str]:
    columns: list[str] = []
    for heading, column in zip(headings, columns_named(headings), strict=True):
        if column is None:
            raise file.error(
                f"unknown column {heading[:30]!r}.{tui_dp.suggest(heading, SPELLINGS)} "
                "The columns are state, action, next, probability, reward or cost, ends and note.",
                line,
            )
        if column in columns and column != "note":
            raise file.error(f"two columns are called {column}.", line)
        columns.append(column)
    if "cost" in columns and "reward" in columns:
        raise file.error(MIXED, line)
    for column in ("state", "action", "next", "cost" if "cost" in columns else "reward"):
        if column not in columns:
            raise file.error(f"this table of transitions has no {column} column. Add one.", line)
    return columns

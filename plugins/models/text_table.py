"""Finding a table of transitions in a text file: its header, its columns and their cells."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

import tui_dp
from tui_dp import Line, Reading, Row

from ..reading.words import is_prose, without_comment
from .listing import MIXED, forbidding

TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "": False}

SEPARATORS = "\t;,|"
OPENING = 20_000  # characters in which the header must stand

SPELLINGS = {
    "state": "state s from statefrom fromstate currentstate current source src origin s0 st start "
    "startstate sourcestate initialstate state0",
    "action": "action a act at move choice control decision",
    "next": "next nextstate to stateto tostate s' state' sp sprime stateprime s2 state2 snext "
    "nexts ns statenext newstate snew st1 successor target destination dest dst end endstate "
    "targetstate destinationstate resultstate",
    "probability": "probability prob p pr proba chance t transitionprobability transitionprob "
    "transprob probabilities",
    "reward": "reward r rew rewards payoff rt rt1 immediatereward expectedreward",
    "ends": "ends done terminal terminated isterminal isdone",
    "cost": "cost c costs immediatecost expectedcost",
    "success": "success",
    "start_chance": "startchance",
    "gamma": "gamma discount",
    "step_limit": "steplimit",
    "horizon": "horizon",
    "initial_value": "initialvalue initialvalues finalvalue",
    "approximation": "approximation",
    "note": "note notes comment comments description remark remarks index unnamed0",
}
MEANINGS = {word: column for column, words in SPELLINGS.items() for word in words.split()}
ESSENTIAL = ("state", "action", "next", "probability", "reward", "cost")
ONLY_ACTION = "continue"  # of a Markov reward process
# For tables with no header. The commonest come first.
USUAL_ORDERS = (
    "state,action,next,probability,reward",
    "state,action,next,reward,probability",
    "state,action,probability,next,reward",
    "state,action,reward,next,probability",
    "state,next,action,probability,reward",
    "state,next,action,reward,probability",
    "action,state,next,probability,reward",
    "state,action,probability,next,reward,ends",
    "state,action,next,probability,reward,ends",
    "state,action,next,reward,probability,ends",
    "state,action,next,probability",
)


@dataclass(frozen=True)
class TextTable:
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
        noun = "next state" if column == "next" else column
        said = f"{cell[:30]!r} {complaint}" if cell else "is empty."
        return self.file.error(f"the {noun} {said}", line)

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

    def without_actionless_rows(self) -> TextTable:
        """A row with no action that leads nowhere else, and pays nothing, declares a state."""
        action = self.columns.index("action")

        def declares(row: Row) -> bool:
            cell = dict(zip(self.columns, row.cells, strict=False))
            amount = cell.get("reward") or cell.get("cost")
            return cell["next"] in ("", cell["state"]) and (not amount or number_in(amount) == 0)

        rows = [row for row in self.rows if row.cells[action] or not declares(row)]
        return TextTable(self.file, self.columns, rows)


def number_in(cell: str) -> float | None:
    """The cell's number, which may be a percentage; or None."""
    number = tui_dp.cell_number(cell.removesuffix("%"))
    return number / 100 if number and cell.endswith("%") else number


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


def find_table(file: tui_dp.File, given: str | None) -> tuple[TextTable, list[Line]]:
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
    columns = checked_table(file, headings, [], top).columns[: len(headings)]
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
    return checked_table(file, headings, rows, top), others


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


def checked_table(
    file: tui_dp.File, headings: Sequence[str], rows: list[Row], line: int
) -> TextTable:
    """With no column of actions, every row that leads somewhere gets the same one."""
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
    for column in ("state", "next", "cost" if "cost" in columns else "reward"):
        if column not in columns:
            raise file.error(f"this table of transitions has no {column} column. Add one.", line)
    if "action" not in columns:
        width, target = len(columns), columns.index("next")
        rows = [Row(n, [*cells[:width], cells[target] and ONLY_ACTION]) for n, cells in rows]
        columns.append("action")
    return TextTable(file, columns, rows)


def columns_named(headings: Sequence[str]) -> list[str | None]:
    """What each heading stands for, or None. A column with no heading holds notes."""
    words = [_plain(heading) for heading in headings]
    columns = [MEANINGS.get(word) if word else "note" for word in words]
    # The 1 of s1 comes after an s or an s0, but before an s2.
    first = "next" if "state" in columns else "state"
    return [first if w in ("s1", "state1") else c for w, c in zip(words, columns, strict=True)]


@lru_cache(1024)  # Every cell of a map's first lines is tried as a heading.
def _plain(heading: str) -> str:
    """`Next state (s')`, `id_state_to` and `P(s'|s,a)` become nextstate, stateto and p."""
    word = re.sub(r"[’′]", "'", re.sub(r"(?<=.)\(.*", "", heading.lower()))
    return re.sub(r"^id|id$|name$", "", re.sub(r"[^\w']|_", "", word)) or word.strip()


def is_header(headings: Sequence[str]) -> bool:
    """Whether enough of them are spelt as a table of transitions spells them."""
    known = set(columns_named(headings)) & set(ESSENTIAL)
    # Letters such as S, A and T are tiles too, so each must stand once.
    return (
        len(known) >= 3
        and len(set(headings) - {""}) == sum(map(bool, headings))
        and (len(known) > 3 or any(len(heading) > 1 for heading in headings))
    )

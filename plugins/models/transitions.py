"""A table of transitions, such as a CSV file, with a row for each outcome of each action."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

import tui_dp

from ..reading.margins import read_margins
from .listing import listed_mdp
from .text_table import (
    ESSENTIAL,
    ONLY_ACTION,
    TextTable,
    find_table,
    header_in,
    likely_orders,
    number_in,
    opening_of,
)

RULES: dict[str, Any] = {"gamma": tui_dp.Environment.gamma, "step_limit": None}
NO_NAME = re.compile(r"[?\-.\s]*|n/a|nan|#.*", re.IGNORECASE)
ENDING = re.compile(r"t|terminal|terminated|end|ended|done|exit|goal|stop", re.IGNORECASE)


def recognise(file: tui_dp.File) -> bool:
    """Its header names the columns; or with none, a column adds up as chances do."""
    opening = opening_of(file)
    return "columns" in file.settings or bool(
        header_in(file, opening) or likely_orders(file, opening)
    )


def read(file: tui_dp.File, columns: str | None) -> tuple[tui_dp.Environment, str]:
    """The environment, and what the file was taken for. `columns` stands in for a header."""
    table, others = find_table(file, columns)
    margins = read_margins(file, others)
    if margins.doubts:
        raise margins.doubts[0]
    for line, _ in margins.bare:
        raise file.error("these numbers are no row of the table.", line)
    env = environment(table, margins.rules(RULES, {}))
    order = ", ".join(column for column in table.columns if column in ESSENTIAL)
    kind = (
        "a Markov reward process"
        if list(env.mdp.actions) == [ONLY_ACTION]
        else "a table of transitions"
    )
    return env, f"{kind} ({order}{margins.remarks})"


def environment(table: TextTable, stated: dict[str, Any], start: Any = None) -> tui_dp.Environment:
    """The table's model. Its own columns overrule the rules that are `stated` beside it."""
    rules = RULES | stated
    rules |= {rule: value for rule in rules if (value := table.constant(rule)) is not None}
    rules |= {"horizon": table.constant("horizon"), "approximation": table.remark("approximation")}
    for count in ("step_limit", "horizon"):
        if rules[count] is not None and not rules[count] % 1:
            rules[count] = int(rules[count])

    moves = table.without_actionless_rows()
    states, places = _names_in(table, "state", moves.cells("next"))
    actions, choices = _names_in(moves, "action")
    transitions: dict[str, Any] = {
        "state": np.array([places[name] for name in moves.cells("state")], int),
        "action": np.array([choices[name] for name in moves.cells("action")], int),
        "target": np.array([places[name] for name in moves.cells("next")], int),
        "probability": moves.numbers("probability")
        if moves.has("probability")
        else _deterministic(moves),
        "amount": moves.numbers("cost" if table.has("cost") else "reward"),
        "ends": moves.truths("ends") if moves.has("ends") else None,
    }
    mdp = listed_mdp(states, actions, costs=table.has("cost"), **transitions)
    if table.has("start_chance"):
        chances = zip(table.cells("state"), table.numbers("start_chance", empty=0), strict=True)
        rules["start"] = {states[places[name]]: chance for name, chance in chances if chance}
    if table.has("initial_value"):
        rules["initial_values"] = _initial_values(table, places, len(states))
    if table.has("success"):
        won = moves.truths("success")
        lasts = (states[target] for target in transitions["target"][won])
        wins = set(zip(lasts, transitions["amount"][won].tolist(), strict=True))
        rules["success"] = lambda state, amount: (state, amount) in wins
    if start is not None:
        if str(start) not in places:
            raise table.file.error(f"the start {str(start)[:30]!r} is no state.")
        rules["start"] = {states[places[str(start)]]: 1}
    return tui_dp.Environment(mdp, **rules)


def _initial_values(table: TextTable, places: dict[str, int], count: int) -> NDArray[np.float64]:
    """Any of a state's rows may give its value. A state with none has 0."""
    values = np.full(count, np.nan)
    numbers = table.numbers("initial_value", empty=np.nan)
    names = table.cells("state")
    for row in np.flatnonzero(~np.isnan(numbers)).tolist():
        state = places[names[row]]
        if not np.isnan(values[state]) and values[state] != numbers[row]:
            complaint = f"the state {names[row][:30]!r} has two different initial values."
            raise table.file.error(complaint, table.rows[row].line)
        values[state] = numbers[row]
    return np.where(np.isnan(values), 0.0, values)


def _deterministic(moves: TextTable) -> NDArray[np.float64]:
    """With no column of chances, each action must have one outcome."""
    seen: set[tuple[str, str]] = set()
    choices = zip(moves.cells("state"), moves.cells("action"), strict=True)
    for row, choice in zip(moves.rows, choices, strict=True):
        if choice in seen:
            raise moves.file.error(
                "this action has a second outcome, so the table needs a probability column.",
                row.line,
            )
        seen.add(choice)
    return np.ones(len(seen))


def _names_in(
    table: TextTable, column: str, targets: Sequence[str] = ()
) -> tuple[Sequence[Hashable], dict[str, int]]:
    """The names in a column and in `targets`, and each cell's position among them.

    Whole numbers come in their order, and other names in that of the table.
    """
    own = Counter(table.cells(column))
    counts = own + Counter(targets)
    values = {cell: number_in(cell) for cell in counts}
    if all(value is not None and not value % 1 and abs(value) < 1e15 for value in values.values()):
        numbers = sorted({int(value or 0) for value in values.values()})
        positions: dict[Any, int] = {number: place for place, number in enumerate(numbers)}
        names = range(len(numbers)) if numbers == list(range(len(numbers))) else numbers
        return names, {cell: positions[value] for cell, value in values.items()}
    # Any new name makes a new state or action, so a typo would pass unseen.
    words = sum(count for cell, count in counts.items() if values[cell] is None)
    one_word_among_numbers = words == 1 and counts.total() > 2
    alike = {_folded(cell): cell for cell in own}
    for cell in counts:
        where = column if cell in own else "next"
        if NO_NAME.fullmatch(cell):
            raise table.error(where, cell, "marks a missing value. Give it a name.")
        if values[cell] is None and one_word_among_numbers and not ENDING.fullmatch(cell):
            raise table.error(where, cell, "is the only name that is not a number. Is it a typo?")
        if cell not in own and (meant := alike.get(_folded(cell))):
            raise table.error(where, cell, f"has no actions. Is it a misspelling of {meant!r}?")
    # An apostrophe keeps a spreadsheet from taking a name for a formula or a number.
    texts = {cell: re.sub(r"^(\d+)\.0+$", r"\1", cell).removeprefix("'") for cell in counts}
    positions = {text: place for place, text in enumerate(dict.fromkeys(texts.values()))}
    return list(positions), {cell: positions[text] for cell, text in texts.items()}


def _folded(name: str) -> str:
    """The name without what people vary by accident."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")

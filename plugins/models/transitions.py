"""A table of transitions, such as a CSV file, with a row for each outcome of each action."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

import tui_dp

from ..reading.margins import read_margins
from .columns import ESSENTIAL
from .listing import listed_mdp
from .table import Table
from .table_finding import find_table, header_in, likely_orders, opening_of
from .table_names import names_in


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
    for line, _ in margins.bare:
        raise file.error("these numbers are no row of the table.", line)
    rules = margins.rules({"gamma": tui_dp.Environment.gamma, "step_limit": None}, {})
    rules |= {rule: value for rule in rules if (value := table.constant(rule)) is not None}
    rules |= {"horizon": table.constant("horizon"), "approximation": table.remark("approximation")}
    for count in ("step_limit", "horizon"):
        if rules[count] is not None and not rules[count] % 1:
            rules[count] = int(rules[count])

    moves = table.without_actionless_rows()
    states, places = names_in(table, "state", moves.cells("next"))
    actions, choices = names_in(moves, "action")
    transitions: dict[str, Any] = {
        "state": np.array([places[name] for name in moves.cells("state")], int),
        "action": np.array([choices[name] for name in moves.cells("action")], int),
        "target": np.array([places[name] for name in moves.cells("next")], int),
        "probability": moves.numbers("probability") if moves.has("probability") else _sure(moves),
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
    order = ", ".join(column for column in table.columns if column in ESSENTIAL)
    return tui_dp.Environment(mdp, **rules), f"a table of transitions ({order}{margins.remarks})"


def _initial_values(table: Table, places: dict[str, int], count: int) -> NDArray[np.float64]:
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


def _sure(moves: Table) -> NDArray[np.float64]:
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

"""Finding the answers for every period of a horizon, in one table or in several."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from ...base.errors import InputError
from ...model.environment import Environment
from .answer import Answer, Kind, is_collection, kind_of
from .blocks import Block
from .keys import WHOLE, plain_key
from .layout import laid_out
from .reading import named_parts, results_in
from .tables import named_columns, without_headings

STEPS_LEFT = re.compile(r"(steps?|time|periods?)[ _-]?(left|to[ _]go|remaining)")
TIME = re.compile(r"t|k|n|time|period|stage|epoch|step")  # People count these both ways.


class PeriodAnswers(NamedTuple):
    """One way to read them."""

    answers: list[Answer]  # by the steps left, so that the last is for the whole horizon
    is_headed: bool = False  # A column names the periods, so it can be nothing else.


def periods_in(
    env: Environment, blocks: list[Block], kind: Kind, name: str, horizon: int
) -> Iterator[PeriodAnswers]:
    """Each way in which the blocks can hold about as many periods as the horizon has."""
    counts = range(max(horizon - 1, 2), horizon + 3)
    parts = [
        part
        for block in blocks
        for part in (
            named_parts(env, block, kind, name) if isinstance(block.data, Mapping) else [block]
        )
    ]
    for part in [part for part in parts if kind_of(part.label) in (kind, None)][-1:]:
        if part.is_table and (headed := list(_by_a_column(env, part.data, kind, name))):
            yield from headed
            return
        for rows in _rows_and_columns(env, part, kind):
            if len(rows) in counts:
                with suppress(InputError):
                    yield from _both_ways([_answer(env, row, kind, name) for row in rows])
    with suppress(InputError):
        if len(blocks) > 1 and len(results := results_in(env, blocks, kind, name)) in counts:
            yield from _both_ways([readings[0] for readings in results])


def _both_ways(answers: list[Answer], is_headed: bool = False) -> Iterator[PeriodAnswers]:
    yield PeriodAnswers(answers, is_headed)
    yield PeriodAnswers(answers[::-1], is_headed)


def _answer(env: Environment, data: Any, kind: Kind, name: str) -> Answer:
    return laid_out(env, Block(kind, data), kind, name)[0]


def _by_a_column(
    env: Environment, rows: list[list[str]], kind: Kind, name: str
) -> Iterator[PeriodAnswers]:
    """From a table with a row for each period and state. Raises InputError if it skips a period."""
    header = [cell.strip().lower() for cell in rows[0]] if rows else []
    columns = [c for c, heading in enumerate(header) if STEPS_LEFT.fullmatch(heading)]
    timed = columns or [c for c, heading in enumerate(header) if TIME.fullmatch(heading)]
    if not timed or any(len(row) != len(header) for row in rows):
        return
    column, tables = timed[0], dict[int, list[list[str]]]()
    for row in rows[1:]:
        if not WHOLE.fullmatch(row[column]):
            return
        table = tables.setdefault(int(float(row[column])), [_without(rows[0], column)])
        table.append(_without(row, column))
    entries = [named_columns(env, tables[period], kind) for period in sorted(tables)]
    if len(entries) < 2 or any(each is None for each in entries):
        return
    if max(tables) - min(tables) >= len(tables):
        raise InputError(f"{name} skips some periods. Give them all, or only the first decision's.")
    answers = [_answer(env, each, kind, name) for each in entries]
    yield from [PeriodAnswers(answers, is_headed=True)] if columns else _both_ways(answers, True)


def _without(row: list[str], column: int) -> list[str]:
    return row[:column] + row[column + 1 :]


def _rows_and_columns(env: Environment, part: Block, kind: Kind) -> Iterator[list[Any]]:
    """The part as a list with an item for each period, for each axis that may be the time."""
    data, states = part.data, list(map(plain_key, env.mdp.states))
    if isinstance(data, Mapping):
        if all(WHOLE.fullmatch(str(key)) for key in data):
            tables = [[data[key] for key in sorted(data, key=float)]]
        else:
            tables = [list(data.values())] if list(map(plain_key, data)) == states else []
    elif part.is_table and data:
        tables = list(without_headings(env, data, kind))
        if [plain_key(row[0]) for row in data[-len(states) :] if row] == states:
            tables.append([row[1:] for row in data[-len(states) :]])
    else:
        tables = [data] if is_collection(data) else []
    for table in tables:
        if len(table) and all(map(is_collection, table)):
            yield list(table)
            is_even = len(set(map(len, table))) == 1
            if is_even and not any(isinstance(row, Mapping) for row in table):
                yield list(
                    np.swapaxes(table, 0, 1)
                    if isinstance(table, np.ndarray)
                    else zip(*table, strict=True)
                )

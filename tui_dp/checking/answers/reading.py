"""Finding the values, the Q-table or the policy in a file, or in data.

Some can be laid onto the states in several ways, such as with or without their first row. All
such readings are given, the likeliest first.
"""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...base.errors import InputError
from ...host.files import File
from ...model.environment import Environment
from ...model.layout import ARROWS
from .answer import NO_ENTRY, Answer, Kind, is_collection, kind_of
from .blocks import Block, blocks_in
from .keys import action_at, actions_in, plain_key
from .layout import laid_out
from .tables import named_columns

WORDS = {"values": "values", "q_values": "Q-values", "policy": "policy"}


def readings_of(env: Environment, given: Any, kind: Kind) -> tuple[list[Answer], str]:
    """The readings of a file or of data, and its name. Raises InputError if there is none."""
    blocks, name = blocks_of(env, given, kind)
    return results_in(env, blocks, kind, name)[-1], name


def blocks_of(env: Environment, given: Any, kind: Kind) -> tuple[list[Block], str]:
    """The blocks of a file or of data, and its name."""
    if not isinstance(given, str | os.PathLike):
        return [Block("", given)], f"the {WORDS[kind]}"
    file = File.read(os.fspath(given))
    names = (*ARROWS, *env.mdp.actions[:1000], *env.mdp.states[:1000])
    return blocks_in(file, {str(each).lower() for each in names}), file.name


def results_in(env: Environment, blocks: list[Block], kind: Kind, name: str) -> list[list[Answer]]:
    """The readings of each result that the blocks hold. Raises InputError if there is none."""
    parts = [part for block in blocks for part in _parts(env, block, kind, name)]
    wanted = [part for part in parts if kind_of(part.label) in (kind, None)]
    # A sole label may be no more than a variable's name.
    wanted = _with_layers_joined(env, wanted) if parts[1:] else parts
    results: list[list[Answer]] = []
    complaint = InputError(f"{name} holds no {WORDS[kind]}.")
    for place, part in enumerate(wanted):
        try:
            readings = laid_out(env, part, kind, name)
        except InputError as error:
            # A result that is cut off must not give way to an earlier one.
            if kind_of(part.label) and any(part.label == each.label for each in wanted[:place]):
                results = []
            if not results and (kind_of(part.label) or not place):
                complaint = error
            continue
        if not results or kind_of(part.label) or not _is_the_other_kind(env, readings[0], kind):
            is_other = results and _is_the_other_kind(env, results[-1][0], kind)
            results = [readings] if is_other else [*results, readings]
    if not results:
        raise complaint
    return [[replace(each, results=len(results)) for each in readings] for readings in results]


def _is_the_other_kind(env: Environment, answer: Answer, kind: Kind) -> bool:
    """Whether a block with no label holds a policy where values are wanted, or the reverse."""
    if kind == "q_values" or answer.cells.ndim > 1:
        return False
    entries = set(answer.cells[env.acting].tolist())
    are_actions = all(actions_in(env, entry, False) for entry in list(entries)[:100])
    has_decimals = any(re.search(r"\.\d*[1-9]", entry) for entry in entries)
    return are_actions and entries != {"0"} if kind == "values" else has_decimals


def _parts(env: Environment, block: Block, kind: Kind, name: str) -> list[Block]:
    """A block, or its parts if it is a dict, a pair or a table of several results."""
    label, data, is_table = block
    if isinstance(data, Mapping):
        return named_parts(env, block, kind, name)
    if isinstance(data, list | tuple) and _are_records(env, data):
        data, is_table = [list(data[0]), *([row.get(k) for k in data[0]] for row in data)], True
    if is_table:
        columns = named_columns(env, data, kind) if data else None
        return [Block(label, data, True) if columns is None else Block(kind, columns)]
    lists = [part for part in data if is_collection(part)] if is_collection(data) else []
    lengths, mdp = set(map(len, lists)), env.mdp
    if lengths == {2} and len(lists) > 2 and (kind == "values" or mdp.n_actions != 2):
        return [Block(label, [list(map(str, pair)) for pair in lists], True)]  # As from enumerate.
    is_a_table = len(lists) == mdp.n_states or (
        kind != "values" and len(lists) == mdp.n_actions > 2
    )
    if lengths == {mdp.n_states} and len(lists) > 1 and not is_a_table:
        return [Block(label, part) for part in lists]  # A sweep each, or values and a policy.
    return [block]


def named_parts(env: Environment, block: Block, kind: Kind, name: str) -> list[Block]:
    data = block.data
    if "about" in data and "probability" in data:
        raise InputError(f"{name} holds a model, and no answer.")
    is_our_export = "tui_dp_result" in data or {"actions", "states"} <= data.keys()
    if is_our_export and kind in data:
        return [Block(f"{kind} by position", data[kind])]
    lists = {str(key): part for key, part in data.items() if is_collection(part)}
    by_result = len(data) == len(lists) == 1 or any(kind_of(k) or k[:4] == "arr_" for k in lists)
    states = {plain_key(state) for state in env.mdp.states[:100]}
    if by_result and states.isdisjoint(map(plain_key, data)):
        return [Block(key, part) for key, part in lists.items()]
    return [block]


def _are_records(env: Environment, rows: Sequence[Any]) -> bool:
    """Such as `[{"state": 0, "value": 0.5}, ...]`."""
    if not rows or not all(isinstance(row, Mapping) for row in rows):
        return False
    return any(kind_of(str(key)) and action_at(env, key) is None for key in rows[0])


def _with_layers_joined(env: Environment, parts: list[Block]) -> list[Block]:
    """A document has a table for each layer of a grid."""
    grid = env.grid
    if not grid or not grid.layers:
        return parts
    labelled = [part for part in parts if kind_of(part.label)]
    titles = (part.label.strip().rpartition(": ")[2].partition(", ")[2] for part in labelled)
    tables = {title: part for title, part in zip(titles, labelled, strict=True) if part.is_table}
    if not tables.keys() >= set(grid.layers):
        return parts
    entries = np.full(env.mdp.n_states + 1, NO_ENTRY, object)
    for cells, layer in zip(grid.cells, grid.layers, strict=True):
        body = [row[1:] for row in tables[layer].data[1:]]
        if [len(row) for row in body] != [cells.shape[1]] * len(cells):
            return parts
        entries[cells] = np.array(body, object)
    return [Block(labelled[0].label, entries[:-1].tolist())]

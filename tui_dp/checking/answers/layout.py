"""Laying the entries of a list or a table onto the states."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ...base.errors import InputError
from ...host.tokens import cell_number
from ...model.environment import Environment
from ..states import terminal_states
from .answer import NO_ENTRY, Answer, Cells, Kind, is_collection, kind_of
from .blocks import Block
from .keys import action_at, by_state, plain_key
from .tables import without_headings


def laid_out(env: Environment, block: Block, kind: Kind, name: str) -> list[Answer]:
    """Each way in which the block can cover the states. Raises InputError if there is none."""
    label, data, is_table = block
    if isinstance(data, Mapping) and all(re.match(r"(?i)row", str(key)) for key in data):
        data = list(data.values())
    elif is_table and _is_keyed(env, data):
        data = {row[0]: row[1:] for row in data}
    if isinstance(data, Mapping):
        return [Answer(from_mapping(env, data, kind, name))]
    if not is_collection(data):
        raise InputError(f"{name} must hold a list, a table or a dict.")
    readings, size, positions = [], 0, label.endswith("by position")
    for variant in without_headings(env, data, kind) if is_table else [data]:
        cells = _as_cells(env, variant, kind, name)
        size = cells.size
        readings += [replace(each, positions=positions) for each in _alignments(env, cells, kind)]
    if not readings:
        raise InputError(f"{name} has {size:,} entries, but {_needed(env, kind)}.")
    # Entries are taken to be left out only if no reading has them all.
    return [each for each in readings if not each.is_short] or readings


def _needed(env: Environment, kind: Kind) -> str:
    mdp, grid = env.mdp, env.grid
    if kind == "q_values":
        return f"a table of {mdp.n_states:,} states by {mdp.n_actions:,} actions is needed"
    if grid and len(grid.cells) == 1:
        rows, columns = grid.shape
        return f"{mdp.n_states:,} are needed, or a grid of {rows} rows and {columns} columns"
    return f"{mdp.n_states:,} are needed"


def _is_keyed(env: Environment, rows: list[list[str]]) -> bool:
    """Whether the rows start with names of states that are no numbers, or with cells."""
    firsts = {plain_key(row[0]) for row in rows if len(row) > 1 and cell_number(row[0]) is None}
    if len(firsts) < len(rows):
        return False
    cells = {first for first in firsts if re.fullmatch(r"\d+,\d+", first)}
    return 2 * len(cells or firsts & set(map(plain_key, env.mdp.states))) > len(rows)


def _as_cells(env: Environment, data: Any, kind: Kind, name: str, depth: int = 0) -> Cells:
    """Nested lists as an array of texts. If they are ragged, it is flat."""
    if isinstance(data, np.ndarray) and data.dtype != object:
        if data.dtype.kind not in "biufU":
            raise InputError(f"{name} holds an array of {data.dtype}, and not of numbers or text.")
        return np.asarray(np.squeeze(data).astype(str), object)
    if depth > 4:
        raise InputError(f"the lists in {name} are nested too deeply.")
    if not any(map(is_collection, data)):
        return np.array(list(map(str, data)), object)
    has_a_part_for_each_state = kind != "values" and not depth and len(data) == env.mdp.n_states
    if has_a_part_for_each_state and any(isinstance(part, Mapping) for part in data):
        return from_mapping(env, dict(zip(env.mdp.states, data, strict=True)), kind, name)
    lists = (part if is_collection(part) else [part] for part in data)
    parts = [_as_cells(env, part, kind, name, depth + 1) for part in lists]
    if len({part.shape for part in parts}) == 1:
        return np.squeeze(np.stack(parts))
    if has_a_part_for_each_state:  # Each lists its best actions, or Q-values for its own actions.
        return from_mapping(env, dict(zip(env.mdp.states, data, strict=True)), kind, name)
    return np.concatenate([part.ravel() for part in parts])


def _alignments(env: Environment, cells: Cells, kind: Kind) -> Iterator[Answer]:
    """Each way in which so many entries can cover the states."""
    n_actions = env.mdp.n_actions
    if kind != "q_values":
        yield from _covering(env, cells.ravel())
    if kind == "values" or not n_actions or cells.size % n_actions:
        return
    if cells.shape[-1:] == (n_actions,) or (cells.ndim < 2 and kind == "q_values"):
        yield from _covering(env, cells.reshape(-1, n_actions))
    elif cells.ndim == 2 and len(cells) == n_actions:
        yield from _covering(env, cells.T)


def _covering(env: Environment, entries: Cells) -> Iterator[Answer]:
    mdp, grid, count = env.mdp, env.grid, len(entries)

    def onto(states: Any, given: Cells) -> Cells:
        whole = np.full((mdp.n_states, *entries.shape[1:]), NO_ENTRY, object)
        whole[states] = given
        return whole

    if grid and len(grid.cells) == 1 and count == grid.cells.size:
        drawn = grid.cells.ravel() >= 0
        yield Answer(onto(grid.cells.ravel()[drawn], entries[drawn]), on_grid=entries)
        if np.array_equal(grid.cells.ravel(), np.arange(mdp.n_states)):
            return
    if count == mdp.n_states:
        yield Answer(entries)
    elif count < mdp.n_states:  # Terminal states may be left out: all, the last, or the first.
        terminal, order = terminal_states(env), np.arange(mdp.n_states)
        for kept in (~terminal, ~mdp.absorbing, order < count, order >= mdp.n_states - count):
            if kept.sum() == count and terminal[~kept].all():
                yield Answer(onto(kept, entries), is_short=True)


def from_mapping(env: Environment, data: Mapping[Any, Any], kind: Kind, name: str) -> Cells:
    """An entry for each state, or a row of them by action."""
    mdp = env.mdp
    data = data if kind == "values" else _grouped_by_state(env, data)
    found = by_state(env, data, name, missing=None, inherit=kind == "policy")
    entries = [_wanted(env, entry, kind, name) for entry in found]
    if kind != "q_values" and not any(isinstance(entry, list) for entry in entries):
        return np.array([NO_ENTRY if entry is None else entry for entry in entries], object)
    table = np.full((mdp.n_states, mdp.n_actions), NO_ENTRY, object)
    for state, entry in enumerate(entries):
        own = mdp.action[mdp.choices(state)]
        if isinstance(entry, list) and len(entry) in (mdp.n_actions, len(own)):
            table[state, slice(None) if len(entry) == mdp.n_actions else own] = entry
        elif kind == "policy" and (action := action_at(env, entry)) is not None:
            table[state, action] = "1"
    return table


def _grouped_by_state(env: Environment, data: Mapping[Any, Any]) -> Mapping[Any, Any]:
    """A dict by state and action becomes one by state, of dicts by action."""
    mdp, grouped = env.mdp, dict[str, dict[str, Any]]()
    if len(data) <= mdp.n_states and not any(re.search("[a-z]", plain_key(key)) for key in data):
        return data  # Its keys are states or cells, whose last part may look like an action.
    for key, entry in data.items():
        state, _, action = plain_key(key).rpartition(",")
        if not state or is_collection(entry):
            return data
        grouped.setdefault(state, {})[action] = entry
    words = {action for actions in grouped.values() for action in actions}
    return data if any(action_at(env, word) is None for word in words) else grouped


def _wanted(env: Environment, entry: Any, kind: Kind, name: str) -> str | list[str] | None:
    """A state's entry as text, or as a list of texts by action."""
    if isinstance(entry, Mapping):
        for key, part in entry.items():
            if kind_of(str(key)) == kind and action_at(env, key) is None:
                return _wanted(env, part, kind, name)
        row = [NO_ENTRY] * env.mdp.n_actions
        for key, part in entry.items():
            if kind == "values" or (action := action_at(env, key)) is None:
                raise InputError(
                    f"{name} has an entry for {str(key)[:30]!r}, which is not expected."
                )
            row[action] = str(part)
        return row
    if not is_collection(entry):
        return None if entry is None else str(entry)
    texts = list(map(str, entry))
    if kind == "values":  # An action may follow.
        return texts[0] if texts else None
    total = sum(cell_number(text) or 0 for text in texts)
    are_decimals = all(cell_number(text) is not None and not text.isdecimal() for text in texts)
    is_a_row = len(texts) == env.mdp.n_actions and (are_decimals or abs(total - 1) < 0.05)
    if kind == "q_values" or is_a_row:
        return texts
    # It lists actions, perhaps after the state's value.
    return " ".join(text for text in texts if not re.fullmatch(r"-?\d*\.\d+(e.*)?", text)) or None

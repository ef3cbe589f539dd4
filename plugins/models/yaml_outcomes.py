"""The outcomes of a YAML model, read a column at a time, since there can be very many."""

from collections.abc import Callable, Collection
from functools import partial
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np

import tui_dp

from ..reading.yaml_nodes import NOTHING, TRUTHS, Node
from .amounts import INFINITY, MIXED, forbidding
from .listing import Array

KEYS = ("to", "p", "reward", "cost", "ends")
SUM_TOLERANCE = 1e-6  # as for every model, but checked here so that the fault has a line


class Transitions(NamedTuple):
    """The names of the actions, and the columns that `listed_mdp` takes."""

    actions: list[str]
    columns: dict[str, Array]
    costs: bool


def state_at(node: Node, states: Collection[str]) -> str:
    """The state that the node names. Raises InputError if there is none."""
    if (name := node.text()) not in states:
        raise node.error(f"there is no state {name!r}.{tui_dp.suggest(name, states)}")
    return name


def transitions(states: Node) -> Transitions:
    """What the key `states` holds. Raises InputError at the line of the first fault."""
    try:
        found, totals = _in_columns(states.mapping())
    except (KeyError, TypeError, ValueError):  # A column does not know where its fault lies.
        _raise_first_fault(states)
        raise
    _check_totals(states, totals)
    return found


def _in_columns(states: dict[str, Any]) -> tuple[Transitions, Array]:
    """Also gives the sum of each choice's probabilities."""
    positions = {name: position for position, name in enumerate(states)}
    rows: list[Any] = [{} if row in NOTHING else row for row in states.values()]
    choices = list(chain.from_iterable(map(dict.values, rows)))
    choices = [each if isinstance(each, list) else _as_list(each) for each in choices]
    outcomes = list(chain.from_iterable(choices))
    if not (given := set(chain.from_iterable(outcomes))) <= set(KEYS):
        raise KeyError
    costs = "cost" in given
    if costs and "reward" in given:
        raise KeyError

    def column(key: str, default: str | None, read: Callable[[Any], Any], kind: type) -> Array:
        if key not in given and outcomes:
            return np.full(len(outcomes), read(default), kind)
        texts = list(map(dict.get, outcomes, repeat(key), repeat(default)))
        meanings = {text: read(text) for text in set(texts)}
        return np.fromiter(map(meanings.__getitem__, texts), kind, len(texts))

    names = list(chain.from_iterable(rows))
    actions = {name: position for position, name in enumerate(dict.fromkeys(names))}
    choice = np.repeat(np.arange(len(choices)), list(map(len, choices)))
    columns = {
        "state": np.repeat(np.arange(len(rows)), list(map(len, rows)))[choice],
        "action": np.array([actions[name] for name in names], int)[choice],
        "target": column("to", None, positions.__getitem__, int),
        "probability": column("p", "1", tui_dp.parse_number, float),
        "amount": column("cost" if costs else "reward", "0", partial(_amount, costs=costs), float),
        "ends": column("ends", "false", lambda text: TRUTHS[text.lower()], bool),
    }
    if np.any((columns["probability"] < 0) | (columns["probability"] > 1)):
        raise ValueError
    totals = np.bincount(choice, columns["probability"], len(choices))
    return Transitions(list(actions), columns, costs), totals


def _amount(text: str, costs: bool) -> float:
    return forbidding(text, costs) or tui_dp.parse_number(text)


def _as_list(choice: Any) -> list[Any]:
    """A sure move can be written as its one outcome."""
    return [] if choice in NOTHING else [choice]


def _check_totals(states: Node, totals: Array) -> None:
    wrong = np.flatnonzero(np.abs(totals - 1) > SUM_TOLERANCE)
    if not len(wrong):
        return
    choices = [
        (state, action, node)
        for state, row in states.entries().items()
        for action, node in row.entries().items()
    ]
    faults = []
    for choice in wrong:
        state, action, node = choices[choice]
        said = f"probabilities add up to {totals[choice]:.9g}, not 1."
        faults.append(str(node.error(f"state {state!r}, action {action!r}: {said}")))
    raise tui_dp.ModelError(faults)


def _raise_first_fault(states: Node) -> None:
    first_lines: dict[str, int] = {}  # of the keys reward and cost
    for row in states.entries().values():
        for choice in row.entries().values():
            for outcome in [choice] if isinstance(choice.value, dict) else choice.items():
                _check_outcome(outcome, states.mapping())
                _check_unmixed(outcome, first_lines)


def _check_unmixed(outcome: Node, first_lines: dict[str, int]) -> None:
    for key, node in outcome.entries().items():
        if key in ("reward", "cost"):
            first_lines.setdefault(key, node.line)
        if len(first_lines) > 1:
            other, line = next(iter(first_lines.items()))
            raise node.error(f"this is a {key}, but line {line} has a {other}; {MIXED}")


def _check_outcome(outcome: Node, states: Collection[str]) -> None:
    keys = outcome.entries(KEYS)
    if "to" not in keys:
        raise outcome.error("an outcome needs the key 'to'.")
    if "p" in keys:
        keys["p"].chance()
    for key in keys.keys() & {"reward", "cost"}:
        _check_amount(keys[key], key)
    state_at(keys["to"], states)
    if "ends" in keys:
        keys["ends"].truth()


def _check_amount(node: Node, kind: str) -> None:
    if not (isinstance(node.value, str) and INFINITY.fullmatch(node.value)):
        node.number()
    elif not forbidding(node.value, costs=kind == "cost"):
        right = "inf" if kind == "cost" else "-inf"
        raise node.error(f"a {kind} cannot be {node.value}. To forbid the action, write {right}.")

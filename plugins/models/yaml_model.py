"""YAML models: named states, each with its actions and their outcomes."""

import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from functools import partial
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np

import tui_dp

from ..reading.yaml_nodes import NOTHING, TRUTHS, Node, has_key
from .listing import INFINITY, MIXED, Array, forbidding, listed_mdp

KEYS = (
    "name", "description", "gamma", "start", "step_limit", "horizon", "initial_values", "success",
    "states",
)  # fmt: skip
READERS = {"name": Node.text, "gamma": Node.chance, "step_limit": Node.whole, "horizon": Node.whole}

OUTCOME_KEYS = ("to", "p", "reward", "cost", "ends")
SUM_TOLERANCE = 1e-6  # as for every model, but checked here so that the fault has a line


def recognise(file: tui_dp.File) -> bool:
    """It has the key `states`, or is a YAML file with keys and is no map."""
    is_yaml = file.suffix in (".yaml", ".yml")
    if file.text.lstrip().startswith("{") and not is_yaml:
        return has_key(file, "states") and '"to"' in file.text
    keys = re.findall(r"(?m)^([a-z_]+) *:", file.text[:100_000])
    if has_key(file, "map") or "legend" in keys:
        return False
    return has_key(file, "states") or (is_yaml and bool(keys))


def read(file: tui_dp.File) -> tuple[tui_dp.Environment, str]:
    """The environment, and what the file was taken for."""
    # Every text file is shown to `recognise`, which needs no parser.
    from ..reading.yaml_tree import document, plain_document

    if root := plain_document(file):
        with suppress(tui_dp.InputError):  # It is raised again below, with its line.
            return _environment(root), "a YAML model"
    return _environment(document(file)), "a YAML model"


def _environment(root: Node) -> tui_dp.Environment:
    top = root.entries((*KEYS, "map"))
    if "states" not in top:
        raise root.error("expected the key 'states' for a model, or 'map' for a map.")
    states = top["states"].mapping()
    actions, columns, costs = _transitions(top["states"])
    options: dict[str, Any] = {}
    for key, reader in READERS.items():
        if key in top:
            options[key] = reader(top[key])
    if (start := top.get("start")) and isinstance(start.value, dict):
        options["start"] = _by_state(start, states, Node.chance)
    elif start:
        options["start"] = [_state_at(node, states) for node in _listed(start)]
    if "initial_values" in top:
        options["initial_values"] = _initial_values(top["initial_values"], states)
    if "success" in top:
        goals = {_state_at(node, states) for node in _listed(top["success"])}
        options["success"] = lambda state, reward: state in goals
    mdp = listed_mdp(list(states), actions, costs=costs, **columns)
    return tui_dp.Environment(mdp, **options)


def _by_state(
    node: Node, states: Collection[str], read: Callable[[Node], float]
) -> dict[str, float]:
    entries = node.entries().items()
    return {_state_at(each._replace(value=name), states): read(each) for name, each in entries}


def _initial_values(node: Node, states: Mapping[str, Any]) -> Any:
    """A number for some states by name, for all in their order, or one number that all share."""
    if isinstance(node.value, dict):
        values = _by_state(node, states, Node.number)
        for name, entry in node.entries().items():
            if values[name] and (not states[name] or states[name] in NOTHING):
                raise entry.error(
                    f"{name!r} is terminal, so its value is always 0. Put this amount on the "
                    "outcomes that lead there, or give it an action that stays there."
                )
        return values
    if not isinstance(node.value, list):
        return node.number()
    if len(node.value) != len(states):
        raise node.error(f"expected a number for each of the {len(states):,} states.")
    return [each.number() for each in node.items()]


def _listed(node: Node) -> list[Node]:
    return node.items() if isinstance(node.value, list) else [node]


class _Transitions(NamedTuple):
    """The names of the actions, and the columns that `listed_mdp` takes."""

    actions: list[str]
    columns: dict[str, Array]
    costs: bool


def _state_at(node: Node, states: Collection[str]) -> str:
    """The state that the node names. Raises InputError if there is none."""
    if (name := node.text()) not in states:
        raise node.error(f"there is no state {name!r}.{tui_dp.suggest(name, states)}")
    return name


def _transitions(states: Node) -> _Transitions:
    """What the key `states` holds. Raises InputError at the line of the first fault.

    There can be very many outcomes, so they are read a column at a time.
    """
    try:
        found, totals = _in_columns(states.mapping())
    except (KeyError, TypeError, ValueError):  # A column does not know where its fault lies.
        _raise_first_fault(states)
        raise
    _check_totals(states, totals)
    return found


def _in_columns(states: dict[str, Any]) -> tuple[_Transitions, Array]:
    """Also gives the sum of each choice's probabilities."""
    positions = {name: position for position, name in enumerate(states)}
    rows: list[Any] = [{} if row in NOTHING else row for row in states.values()]
    choices = list(chain.from_iterable(map(dict.values, rows)))
    choices = [each if isinstance(each, list) else _as_list(each) for each in choices]
    outcomes = list(chain.from_iterable(choices))
    if not (given := set(chain.from_iterable(outcomes))) <= set(OUTCOME_KEYS):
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
    return _Transitions(list(actions), columns, costs), totals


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
    error = tui_dp.ModelError(faults)
    error.names_file = True
    raise error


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
    keys = outcome.entries(OUTCOME_KEYS)
    if "to" not in keys:
        raise outcome.error("an outcome needs the key 'to'.")
    if "p" in keys:
        keys["p"].chance()
    for key in keys.keys() & {"reward", "cost"}:
        _check_amount(keys[key], key)
    _state_at(keys["to"], states)
    if "ends" in keys:
        keys["ends"].truth()


def _check_amount(node: Node, kind: str) -> None:
    if not (isinstance(node.value, str) and INFINITY.fullmatch(node.value)):
        node.number()
    elif not forbidding(node.value, costs=kind == "cost"):
        right = "inf" if kind == "cost" else "-inf"
        raise node.error(f"a {kind} cannot be {node.value}. To forbid the action, write {right}.")

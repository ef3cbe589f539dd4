"""YAML models: named states, each with its actions and their outcomes."""

import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from typing import Any

import tui_dp

from ..reading.yaml_nodes import NOTHING, Node, has_key
from .listing import listed_mdp
from .yaml_outcomes import state_at, transitions

KEYS = (
    "name", "description", "gamma", "start", "step_limit", "horizon", "initial_values", "success",
    "states",
)  # fmt: skip
READERS = {"name": Node.text, "gamma": Node.chance, "step_limit": Node.whole, "horizon": Node.whole}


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
    from ..reading.yaml_plain import plain_document
    from ..reading.yaml_tree import document

    if root := plain_document(file):
        with suppress(tui_dp.InputError):  # It is raised again below, with its line.
            return _environment(root), "a YAML model"
    return _environment(document(file)), "a YAML model"


def _environment(root: Node) -> tui_dp.Environment:
    top = root.entries((*KEYS, "map"))
    if "states" not in top:
        raise root.error("expected the key 'states' for a model, or 'map' for a map.")
    states = top["states"].mapping()
    actions, columns, costs = transitions(top["states"])
    options: dict[str, Any] = {}
    for key, reader in READERS.items():
        if key in top:
            options[key] = reader(top[key])
    if (start := top.get("start")) and isinstance(start.value, dict):
        options["start"] = _by_state(start, states, Node.chance)
    elif start:
        options["start"] = [state_at(node, states) for node in _listed(start)]
    if "initial_values" in top:
        options["initial_values"] = _initial_values(top["initial_values"], states)
    if "success" in top:
        goals = {state_at(node, states) for node in _listed(top["success"])}
        options["success"] = lambda state, reward: state in goals
    mdp = listed_mdp(list(states), actions, costs=costs, **columns)
    return tui_dp.Environment(mdp, **options)


def _by_state(
    node: Node, states: Collection[str], read: Callable[[Node], float]
) -> dict[str, float]:
    entries = node.entries().items()
    return {state_at(each._replace(value=name), states): read(each) for name, each in entries}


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

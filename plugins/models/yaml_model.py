"""YAML models: named states, each with its actions and their outcomes."""

import re
from contextlib import suppress
from typing import Any

import tui_dp

from ..reading.yaml_nodes import Node, has_key
from .listing import listed_mdp
from .yaml_outcomes import state_at, transitions

KEYS = ("name", "description", "gamma", "start", "step_limit", "success", "states")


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
    actions, columns = transitions(top["states"])
    options: dict[str, Any] = {}
    for key, reader in (("name", Node.text), ("gamma", Node.chance), ("step_limit", Node.whole)):
        if key in top:
            options[key] = reader(top[key])
    if (start := top.get("start")) and isinstance(start.value, dict):
        chances = start.entries().items()
        options["start"] = {
            state_at(node._replace(value=name), states): node.chance() for name, node in chances
        }
    elif start:
        options["start"] = [state_at(node, states) for node in _listed(start)]
    if "success" in top:
        goals = {state_at(node, states) for node in _listed(top["success"])}
        options["success"] = lambda state, reward: state in goals
    mdp = listed_mdp(range(len(states)), tuple(range(len(actions))), **columns)
    return tui_dp.Environment(mdp.named(list(states), actions), **options)


def _listed(node: Node) -> list[Node]:
    return node.items() if isinstance(node.value, list) else [node]

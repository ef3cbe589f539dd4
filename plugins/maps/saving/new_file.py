"""A grid world as the text of a new file."""

from dataclasses import replace
from typing import Any

import numpy as np

import tui_dp

from ...worlds.world import Ground, World
from .read_back import reads_back

YAML_SUFFIXES = (".yaml", ".yml")
RULES = ("gamma", "step_reward", "slip", "slip_rule", "pay", "moves", "step_limit")


def world_text(world: World, suffix: str, gamma: float) -> str:
    if world.costs:
        raise tui_dp.InputError(
            "a map of costs can be saved only as a grid of numbers. Give it the suffix of the "
            "file that it came from."
        )
    if suffix.lower() in YAML_SUFFIXES:
        return _as_yaml(replace(world, gamma=gamma))
    text = "\n".join(_rows(world)) + "\n"
    if not reads_back(world, text.encode(), suffix, settings={}):
        raise tui_dp.InputError(
            "plain text cannot hold this map's rules or rewards. Save it as .yaml."
        )
    return text


def _rows(world: World) -> list[str]:
    return ["".join(row) for row in world.cells("symbol").tolist()]


def _is_worth_writing(world: World, ground: Ground, trait: str) -> bool:
    if trait == "goal":  # Left out, it is judged by what the endings pay.
        return ground.ends and world.goals_are_wins
    return trait == "name" or getattr(ground, trait) != Ground._field_defaults.get(
        trait, ground.symbol
    )


def _as_yaml(world: World) -> str:
    import yaml

    head: dict[str, Any] = {} if world.name == World.name else {"name": world.name}
    head |= {"description": world.description} if world.description else {}
    head |= {rule: getattr(world, rule) for rule in RULES if getattr(world, rule) is not None}
    head |= {"exit_action": True} if world.exit_action else {}
    head["legend"] = {
        ground.symbol: {
            trait: value
            for trait, value in ground._asdict().items()
            if _is_worth_writing(world, ground, trait)
        }
        for ground in world.legend
    }
    if world.rewards is not None:
        places = np.argwhere(~np.isnan(world.rewards)).tolist()
        head["rewards"] = [
            [row, column, float(world.rewards[row, column])] for row, column in places
        ]
    for side in ("wall_right", "wall_below"):
        if getattr(world, side) is not None:
            head[side] = np.argwhere(getattr(world, side)).tolist()
    front = yaml.safe_dump(head, sort_keys=False, default_flow_style=None, allow_unicode=True)
    return front + "map: |2\n" + "".join(f"  {row}\n" for row in _rows(world))

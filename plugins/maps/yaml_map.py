"""YAML maps: a drawing, with a legend for its tiles."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

import tui_dp

from ..reading.yaml_nodes import LiteralBlock, Node, has_key
from ..worlds.painting import painted
from ..worlds.world import DIRECTIONS, MAZE_LEGEND, Ground, World, check_size
from .editor import Found
from .options import MapOptions

Readers = dict[str, Callable[[Node], Any]]
STRAIGHT = tuple(DIRECTIONS)[:4]
RULES: Readers = {
    "name": Node.text,
    "description": Node.text,
    "gamma": Node.chance,
    "step_reward": Node.number,
    "bump_reward": Node.number,
    "slip": Node.chance,
    "slip_rule": lambda node: node.choice(("sideways", "no-reverse")),
    "pay": lambda node: node.choice(("entering", "leaving")),
    "exit_action": Node.truth,
    "moves": lambda node: int(node.choice(("4", "8"))),
    "step_limit": Node.whole,
}
TRAITS: Readers = {
    "name": Node.text,
    **dict.fromkeys(("wall", "start", "ends", "goal"), Node.truth),
    "reward": Node.number,
    "slip": Node.chance,
    "teleport": Node.text,
    "jump": Node.text,
    "wind": lambda node: node.choice(DIRECTIONS),
    "strength": lambda node: node.whole(least=0),
    "one_way": lambda node: node.choice(STRAIGHT),
}
PARTS = ("legend", "map", "rewards", "wall_right", "wall_below")


def recognise(file: tui_dp.File) -> bool:
    """It has the key `map`, or is a YAML file with a legend."""
    if has_key(file, "legend") and file.suffix in (".yaml", ".yml"):
        return True
    return has_key(file, "map") and not file.text.lstrip().startswith("{")


def read(file: tui_dp.File, options: MapOptions) -> Found:
    """The world in the file. Raises InputError."""
    from ..reading.yaml_tree import document  # Recognising needs no parser.
    from .saving.yaml_maps import attempts

    root = document(file)
    top = root.entries((*RULES, *PARTS))
    if "map" not in top:
        raise root.error("the key 'map' is missing.")
    rules = {key: reader(top[key]) for key, reader in RULES.items() if key in top}
    rules |= {key: value for key, value in options.rules.items() if value is not None}
    if rules.get("exit_action") and rules.setdefault("pay", "leaving") != "leaving":
        raise top["pay"].error("an exit action pays on leaving.")
    own = top["legend"].entries() if "legend" in top else {}
    legend = _legend(own)
    rows = _rows(top["map"], legend)
    used = set("".join(rows))
    grounds = [g for g in legend.values() if g.symbol != " " or " " in used or " " in own]
    rules["goals_are_wins"] = _says_what_wins(grounds, used, own)
    grounds = _judged(grounds, used, own, rules)
    # A map with its own goal or trap should not be painted with the usual ones.
    kinds = {ground.goal for ground in grounds if ground.ends and ground.symbol in own}
    spare = [g for g in grounds if g.ends and g.goal in kinds and g.symbol not in {*own, *used}]
    grounds = [ground for ground in grounds if ground not in spare]
    world = World.drawn(rows, grounds, **rules)
    world = replace(world, **{key: _cells(top[key], key, world) for key in PARTS[2:] if key in top})
    if world.wall_right is not None or world.wall_below is not None:
        if world.moves == 8:
            raise top["moves"].error("thin walls go only with four moves.")
        none = np.zeros(world.tiles.shape, bool)
        sides = {side: none for side in PARTS[3:] if getattr(world, side) is None}
        world = replace(world, **sides)  # type: ignore[arg-type]
    meanings = ", ".join(
        f"{g.symbol.strip() or 'space'} {g.name}" for g in grounds if g.symbol in used
    )
    meanings += f"; step_reward {world.step_reward:g}, slip {world.slip:g}"
    if not world.cells("start").any():
        free = np.argwhere(world.cells("name") == "floor")
        if not len(free):
            raise top["map"].error("the map has no start. Mark one with S.")
        world = painted(world, free[0, 0], free[0, 1], "start", 0)
        meanings += f"; start at {free[0, 0]},{free[0, 1]} (unmarked, so the first open cell)"
    words = f"read as a YAML map of {len(rows[0])}x{len(rows)}: {meanings}"
    return Found(file, world, words, partial(attempts, file, world))


def _legend(own: dict[str, Node]) -> dict[str, Ground]:
    legend = {ground.symbol: ground for ground in (*MAZE_LEGEND, Ground(" "))}
    for symbol, node in own.items():
        if len(symbol) != 1:
            raise node.error(f"a tile is one character, and {symbol!r} is not.")
        if isinstance(node.value, str) and node.value:
            named = {ground.name: ground for ground in MAZE_LEGEND}
            legend[symbol] = named[node.choice(named)]._replace(symbol=symbol)
            continue
        traits = {key: TRAITS[key](value) for key, value in node.entries(TRAITS).items()}
        traits = {"ends": True} | traits if traits.get("goal") else traits
        # S and G keep their part unless the entry names the tile anew.
        base = legend[symbol] if symbol in "SG#" and "name" not in traits else Ground(symbol, "")
        legend[symbol] = base._replace(**traits)
    for symbol, node in own.items():
        for exit in legend[symbol].teleport, legend[symbol].jump:
            if exit is not None and exit not in legend:
                raise node.error(f"{symbol!r} leads to {exit!r}, which is not in the legend.")
    # The editor needs these two, even if their usual symbols mean something else here.
    for needed in MAZE_LEGEND[0], MAZE_LEGEND[2]:
        if not any(ground.name == needed.name for ground in legend.values()):
            spare = next(symbol for symbol in map(chr, range(0xC0, 0x3000)) if symbol not in legend)
            legend[spare] = needed._replace(symbol=spare)
    return legend


def _says_what_wins(grounds: list[Ground], used: set[str], own: dict[str, Node]) -> bool:
    """False if the map has endings, and calls none of them a goal or no goal."""
    endings = [ground for ground in grounds if ground.ends and ground.symbol in used]
    entries = [own[ground.symbol].value for ground in endings if ground.symbol in own]
    judged = any(isinstance(entry, dict) and "goal" in entry for entry in entries)
    return judged or not endings or any(ground.goal for ground in endings)


def _judged(
    grounds: list[Ground], used: set[str], own: dict[str, Node], rules: dict[str, Any]
) -> list[Ground]:
    """Unless the legend says otherwise, the endings that pay most are the goals."""

    def pays(ground: Ground) -> float:
        return float(
            rules.get("step_reward", World.step_reward) if ground.reward is None else ground.reward
        )

    endings = [ground for ground in grounds if ground.ends and ground.symbol in used]
    most = max(map(pays, endings), default=0)
    if goals := [ground for ground in endings if ground.goal]:
        # Beside a goal, another ending is one only if it pays, and more than that goal.
        most = max(most, np.nextafter(max(0, *map(pays, goals)), np.inf))
    judged = []
    for ground in grounds:
        entry = own[ground.symbol].value if ground.symbol in own else None
        if isinstance(entry, dict) and ground.ends and "goal" not in entry and pays(ground) >= most:
            ground = ground._replace(goal=True)
        judged.append(
            ground._replace(name=ground.name or _name(ground), goal=ground.goal and ground.ends)
        )
    return judged


def _name(ground: Ground) -> str:
    if ground.ends:
        return "goal" if ground.goal else "exit" if (ground.reward or 0) > 0 else "trap"
    for trait in ("wall", "start", "teleport", "jump", "wind", "one_way", "slip"):
        if getattr(ground, trait):
            return {"slip": "ice", "one_way": "one-way"}.get(trait, trait)
    return f"tile {ground.symbol}" if ground.reward is None else f"{ground.reward:+g}"


def _rows(node: Node, legend: dict[str, Ground]) -> list[str]:
    lines = _drawn_lines(node, legend)
    if " " not in "".join(row.strip() for _, row in lines):
        lines = [(line, row.rstrip()) for line, row in lines if row.strip()]
    width = max((len(row) for _, row in lines), default=0)
    if not width:
        raise node.error("the map is empty.")
    check_size(len(lines), width)
    blank_floor = any(" " in row for _, row in lines)
    for line, row in lines:
        if strange := set(row) - legend.keys():
            symbol = min(strange, key=row.index)
            drawn = [*node.file.text.split("\n")[line - 1 : line], ""][0]
            raise node.file.error(
                f"unknown tile {symbol!r}. Add it to the legend.",
                line,
                drawn.rfind(row) + row.index(symbol) + 1,
            )
        if len(row) != width and not blank_floor:
            raise node.file.error(
                f"this row has {len(row)} tiles, but the map is {width} wide.", line
            )
    return [row.ljust(width) for _, row in lines]


def _drawn_lines(node: Node, legend: dict[str, Ground]) -> list[tuple[int, str]]:
    """Each row with its line. Raises InputError where YAML has joined rows, or dropped tiles."""
    source = node.file.text.split("\n")
    if isinstance(node.value, list):
        lines = [(row.line, row.text()) for row in node.items()]
        for line, _ in lines:
            comment = re.search(
                r"(?<=\s)#.*", source[line - 1].rpartition("'")[2].rpartition('"')[2]
            )
            if comment and set(comment[0]) <= legend.keys():
                raise node.file.error(
                    "YAML takes this for a comment. Put the row in quotes.",
                    line,
                    comment.start() + 1,
                )
        for line, row in lines:
            if not row:
                raise node.file.error(
                    "this row is empty. If YAML hides it, put it in quotes.", line
                )
        return lines
    on_one_line = node.text() in source[node.line - 1].replace("\\n", "\n")
    if not isinstance(node.value, LiteralBlock) and " " in node.text().strip() and not on_one_line:
        raise node.error("write `map: |`, so that YAML keeps the rows apart.")
    lines = list(enumerate(node.text().rstrip("\n").split("\n"), node.line + 1))
    after = "".join(source[lines[-1][0] : lines[-1][0] + 1]).strip()
    if after.startswith("#") and len(after) == len(lines[0][1]) and set(after) <= legend.keys():
        raise node.file.error(
            "YAML takes this for a comment. Indent it like the rows above.", lines[-1][0] + 1
        )
    return lines


def _cells(node: Node, key: str, world: World) -> Any:
    """A list of [row, column], or for rewards of [row, column, reward], as an array."""
    cells = (
        np.full(world.tiles.shape, np.nan)
        if key == "rewards"
        else np.zeros(world.tiles.shape, bool)
    )
    for entry in node.items():
        parts = entry.items()
        if len(parts) != 2 + (key == "rewards"):
            raise entry.error(f"expected [row, column{', reward' * (key == 'rewards')}].")
        row, column = parts[0].whole(least=0), parts[1].whole(least=0)
        if row >= len(cells) or column >= len(cells[0]):
            raise entry.error(f"{row},{column} is off the map.")
        cells[row, column] = parts[2].number() if key == "rewards" else True
    return cells

"""Writing YAML maps: edits into a map's own file, and any grid world as a new file."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import yaml

import tui_dp

from ...reading.yaml_tree import LOADER
from ...worlds.painting import THIN_WALLS, changed_cells, changed_walls
from ...worlds.world import Ground, World
from ..ends import cells_of
from ..options import Cell
from .cells import Replacement, line_at, new_line, number_text

# For each edited cell, what follows its row and column in its entry; None if it has no entry.
Entries = Mapping[Cell, list[str] | None]

COMMA_AFTER = re.compile(r"(\s*,[ \t]*)?")
RULES = ("gamma", "step_reward", "bump_reward", "slip", "slip_rule", "pay", "moves", "step_limit")
# Text that YAML reads as it stands, in a block or between brackets.
NEEDS_NO_QUOTES = re.compile(r"[\w.+/$^=<(;~][^\s,:\[\]{}]*")


def attempts(file: tui_dp.File, before: World, after: World) -> Iterator[list[Replacement]]:
    """First in the symbols that the map uses, then with its start marked, then in the brushes'."""
    try:
        documents = yaml.compose_all(file.text.replace("\xa0", " "), LOADER)
        root = next(each for each in documents if each.value)
    except yaml.YAMLError:  # An anchor's name is used twice.
        return
    top = {key.value: value for key, value in root.value}
    if "map" not in top:  # It is merged in from elsewhere.
        return
    lists = []
    for key, entries in _edited_entries(before, after).items():
        if key in top:
            lists += list_changes(file, top[key], entries)
        elif new := [entry_text(cell, rest) for cell, rest in entries.items() if rest is not None]:
            line = f"{' ' * root.start_mark.column}{key}: [{', '.join(new)}]"
            lists.append(new_line(file, root.end_mark.index, line))
    edited = changed_cells(before, after)
    with_start = edited + cells_of(after.cells("start"))
    for cells, own_symbols in ((edited, True), (with_start, True), (with_start, False)):
        lines = _lines(top["map"])
        places = _places_of_rows(lines, len(after.tiles))
        for (row, column), symbol in _symbols(lines, places, cells, after, own_symbols).items():
            line = lines[places[row]].ljust(column)
            lines[places[row]] = line[:column] + symbol + line[column + 1 :]
        yield _map_changes(file, top["map"], lines) + lists


def _edited_entries(before: World, after: World) -> dict[str, Entries]:
    old, new = before.own_rewards(), after.own_rewards()
    rewards: dict[Cell, list[str] | None] = {}
    for cell in changed_cells(before, after):
        if np.isnan(new[cell]):
            rewards[cell] = None
        elif new[cell] != old[cell]:
            rewards[cell] = [number_text(new[cell])]
    entries: dict[str, Entries] = {"rewards": rewards}
    for side in THIN_WALLS.values():
        walls = getattr(after, side)
        entries[side] = {c: [] if walls[c] else None for c in changed_walls(before, after, side)}
    return entries


def _lines(node: Any) -> list[str]:
    if isinstance(node, yaml.SequenceNode):
        return [row.value for row in node.value]
    return list(node.value.split("\n"))


def _places_of_rows(lines: list[str], height: int) -> list[int]:
    """Which of the lines are rows. Blank ones are either all skipped, or floor."""
    filled = [place for place, line in enumerate(lines) if line.strip()]
    return filled if len(filled) == height else list(range(height))


def _symbols(
    lines: list[str], places: list[int], cells: list[Cell], world: World, own_symbols: bool
) -> Mapping[Cell, str]:
    """With `own_symbols`, any symbol of the map that means the same stands in for a brush's."""
    text = "".join(lines)

    def meaning(ground: Ground) -> Ground:
        return ground._replace(symbol="") if own_symbols else ground

    symbols = {}
    for row, column in cells:
        ground = world.legend[world.tiles[row, column]]
        alike = [each.symbol for each in world.legend if meaning(each) == meaning(ground)]
        present = lines[places[row]][column : column + 1] or " "
        if present not in alike:
            is_used = ground.symbol in text
            symbols[row, column] = ground.symbol if is_used else max(alike, key=text.count)
    return symbols


def _map_changes(file: tui_dp.File, node: Any, lines: list[str]) -> list[Replacement]:
    if isinstance(node, yaml.SequenceNode):
        rows = zip(node.value, lines, strict=True)
        return [_rewritten(row, line) for row, line in rows if line != row.value]
    if lines == _lines(node):
        return []
    if node.style not in ("|", ">"):
        return [_rewritten(node, "\n".join(lines))]
    first = node.start_mark.line + 2  # The mark counts from 0, and stands on the line of the bar.
    numbered = list(enumerate(_lines(node), first))
    indent = next(len(line_at(file, number)[1]) - len(old) for number, old in numbered if old)
    changes = []
    for (number, old), line in zip(numbered, lines, strict=True):
        if line != old:
            start, text = line_at(file, number)
            changes.append(Replacement(start, start + len(text), " " * indent + line))
    return changes


def _rewritten(scalar: Any, text: str) -> Replacement:
    """In the quotes that it has, or with new ones if it now needs them."""
    if scalar.style == '"':
        text = json.dumps(text, ensure_ascii=False)
    elif scalar.style or not NEEDS_NO_QUOTES.fullmatch(text):
        text = "'" + text.replace("'", "''") + "'"
    return Replacement(*span(scalar), text)


def entry_text(cell: Cell, rest: list[str]) -> str:
    return f"[{', '.join([*map(str, cell), *rest])}]"


def span(node: Any) -> tuple[int, int]:
    """Where a node stands. A block ends with its last item, before any comment that follows."""
    is_block = isinstance(node, yaml.SequenceNode) and not node.flow_style
    return node.start_mark.index, (node.value[-1] if is_block else node).end_mark.index


def list_changes(file: tui_dp.File, node: Any, entries: Entries) -> list[Replacement]:
    items = node.value if isinstance(node, yaml.SequenceNode) else []
    changes, listed, removed = [], set(), []
    for item in items:
        row, column = (int(tui_dp.parse_number(part.value)) for part in item.value[:2])
        listed.add((row, column))
        rest = entries.get((row, column), [])
        if rest is None:
            removed.append(item)
        elif rest:
            changes.append(Replacement(*span(item.value[2]), rest[0]))
    added = [
        entry_text(cell, rest)
        for cell, rest in entries.items()
        if rest is not None and cell not in listed
    ]
    if not (added or removed):
        return changes
    if not isinstance(node, yaml.SequenceNode):  # The key has no value yet.
        space = "" if node.value else " "
        return [Replacement(*span(node), f"{space}[{', '.join(added)}]")]
    if node.flow_style:
        return changes + _in_brackets(file, node, removed, added)
    return changes + _in_block(file, node, removed, added)


def _in_brackets(
    file: tui_dp.File, node: Any, removed: list[Any], added: list[str]
) -> list[Replacement]:
    kept = [item for item in node.value if item not in removed]
    after_kept = span(kept[-1])[1] if kept else span(node)[0] + 1
    new = ", ".join(["", *added] if kept else added)
    changes = [Replacement(after_kept, after_kept, new)]
    # An entry takes the comma after it along; at the end of a list on one line, the one before it.
    last_end = span(node.value[-1])[1] if node.value else after_kept
    ends_on_one_line = "\n" not in file.text[after_kept:last_end]
    if ends_on_one_line:
        changes.append(Replacement(after_kept, last_end, ""))
    for begin, end in map(span, removed):
        if begin < after_kept or not ends_on_one_line:
            comma = COMMA_AFTER.match(file.text, end)
            assert comma
            changes.append(Replacement(begin, comma.end(), ""))
    return changes


def _in_block(
    file: tui_dp.File, node: Any, removed: list[Any], added: list[str]
) -> list[Replacement]:
    changes = []
    for item in removed:
        start, end = line_at(file, item.start_mark.line + 1)[0], span(item)[1]
        rest_of_line = file.text[end:].partition("\n")[0]
        if rest_of_line.strip():  # A comment, which stays.
            dash = file.text.index("-", start)
            changes.append(Replacement(dash, end + rest_of_line.index("#"), ""))
        else:
            changes.append(Replacement(start, min(end + len(rest_of_line) + 1, len(file.text)), ""))
    line_end = file.text.find("\n", span(node.value[-1])[1])
    below = len(file.text) if line_end < 0 else line_end + 1
    first_line = line_at(file, node.value[0].start_mark.line + 1)[1]
    indent = first_line[: -len(first_line.lstrip())]
    return changes + [new_line(file, below, f"{indent}- {entry}") for entry in added]


def _is_worth_writing(world: World, ground: Ground, trait: str) -> bool:
    if trait == "goal":  # Left out, it is judged by what the endings pay.
        return ground.ends and world.goals_are_wins
    return trait == "name" or getattr(ground, trait) != Ground._field_defaults.get(
        trait, ground.symbol
    )


def as_yaml(world: World) -> str:
    """The world as the text of a new file."""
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
    return front + "map: |2\n" + "".join(f"  {row}\n" for row in world.rows())

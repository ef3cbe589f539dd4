"""The changes that put edits into a YAML map."""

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
from .changes import Replacement, line_at, new_line
from .spelling import number_text
from .yaml_lists import Entries, entry_text, list_changes, span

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

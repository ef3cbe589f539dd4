"""Adding, changing and removing entries in a YAML map's lists of cells, such as `rewards`."""

import re
from collections.abc import Mapping
from typing import Any

import yaml

import tui_dp

from ..options import Cell
from .changes import Replacement, line_at, new_line

# For each edited cell, what follows its row and column in its entry; None if it has no entry.
Entries = Mapping[Cell, list[str] | None]

COMMA_AFTER = re.compile(r"(\s*,[ \t]*)?")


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

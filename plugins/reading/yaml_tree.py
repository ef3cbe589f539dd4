"""A YAML document as text, lists and dicts, which remember their lines.

Text stays a plain `str`, and its line is kept by the list or dict that holds it: a model can have
millions of entries, and an object for each takes several times as long as the parsing.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Any

import yaml
from yaml import AliasEvent, MappingEndEvent, MappingStartEvent, ScalarEvent, SequenceEndEvent

import tui_dp

from .yaml_nodes import Entries, Items, LiteralBlock, Node

MAX_DEPTH = 20
MAX_NODES = 5_000_000  # with each alias counted in full
MERGE_KEY = "<<"
# Saving uses it too, since PyYAML's two parsers differ on what is valid.
LOADER: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def parser_events(file: tui_dp.File) -> Iterator[Any]:
    """What PyYAML finds in the file. Both this and the iterator can raise YAMLError."""
    return iter(LOADER(file.text.replace("\xa0", " ")).get_event, None)


def document(file: tui_dp.File) -> Node:
    """The file's one YAML document. Raises InputError if it is broken, or too large."""
    try:
        events = parser_events(file)
        roots = [
            _Builder(file, events).root()
            for event in events
            if isinstance(event, yaml.DocumentStartEvent)
        ]
    except yaml.MarkedYAMLError as error:
        mark: Any = error.problem_mark
        raise file.error(
            f"this is not YAML: {error.problem}.", mark and mark.line + 1, mark and mark.column + 1
        ) from None
    except yaml.YAMLError as error:
        raise file.error(f"this is not YAML: {str(error).splitlines()[0]}.") from None
    roots = [root for root in roots if root.value != ""]
    if len(roots) != 1:
        raise file.error(f"expected one YAML document, not {len(roots)}.")
    return roots[0]


# A value, its line counted from 0, and how many values it expands to.
Parsed = tuple[Any, int, int]


class _Builder:
    """Builds one document from the parser's events."""

    def __init__(self, file: tui_dp.File, events: Iterator[Any]) -> None:
        self.file, self.events = file, events
        self.anchors: dict[str, Parsed] = {}

    def root(self) -> Node:
        value, line, _ = self.part(next(self.events), depth=0)
        return Node(value, self.file, line + 1)

    def error(self, complaint: str, line: int) -> tui_dp.InputError:
        return self.file.error(complaint, line + 1)

    def part(self, event: Any, depth: int) -> Parsed:
        """Whatever begins with this event."""
        kind, line = type(event), event.start_mark.line
        if kind is AliasEvent:
            if event.anchor not in self.anchors:
                said = f"no anchor above is called {event.anchor!r}. Put a * tile in quotes."
                raise self.error(said, line)
            return self.anchors[event.anchor]
        if depth > MAX_DEPTH:
            raise self.error(f"this is nested deeper than the limit of {MAX_DEPTH}.", line)
        if event.tag:
            raise self.error(
                f"tags such as {event.tag} are not read. Put a ! tile in quotes.", line
            )
        if kind is ScalarEvent:
            part = (LiteralBlock(event.value) if event.style == "|" else event.value), line, 1
        else:
            part = self.collection(line, depth)
        if event.anchor:
            self.anchors[event.anchor] = part
        return part

    def collection(self, line: int, depth: int) -> Parsed:
        """The list or dict that has just begun."""
        children: list[Any] = []
        lines: list[int] = []
        size, has_room = 1, depth < MAX_DEPTH
        for event in self.events:
            kind = type(event)
            # Nearly every event is bare text, which is not worth a call.
            if (
                kind is ScalarEvent
                and has_room
                and not (event.anchor or event.tag or event.style == "|")
            ):
                children.append(event.value)
                lines.append(event.start_mark.line)
                size += 1
            elif kind is MappingEndEvent or kind is SequenceEndEvent:
                break
            else:
                child, child_line, child_size = self.part(event, depth + 1)
                children.append(child)
                lines.append(child_line)
                size += child_size
            if size > MAX_NODES:
                said = f"this expands to more than the limit of {MAX_NODES:,} entries."
                raise self.error(said, line)
        if kind is MappingEndEvent:
            return self.paired(children, lines), line, size
        items = Items(children)
        items.lines = lines
        return items, line, size

    def paired(self, children: list[Any], lines: list[int]) -> Entries:
        """A dict from keys and values that take turns."""
        in_turn = iter(children)
        try:
            entries = Entries(zip(in_turn, in_turn))  # noqa: B905
        except TypeError:  # A key is a list or a dict.
            return self.merged(children, lines)
        if 2 * len(entries) < len(children) or MERGE_KEY in entries:
            return self.merged(children, lines)
        entries.lines = lines[::2]
        return entries

    def merged(self, children: list[Any], lines: list[int]) -> Entries:
        """Like `paired`, but obeys merge keys, and refuses keys that repeat or are not text."""
        nodes = [
            Node(child, self.file, line + 1) for child, line in zip(children, lines, strict=True)
        ]
        own: dict[str, Node] = {}
        merged: dict[str, Node] = {}
        for key, value in zip(nodes[::2], nodes[1::2], strict=True):
            if key.text() == MERGE_KEY:
                for other in value.items() if isinstance(value.value, list) else [value]:
                    merged = other.entries() | merged
            elif key.value in own:
                raise key.error(
                    f"{key.value!r} is given twice; see also line {own[key.value].line}."
                )
            else:
                own[key.value] = value._replace(line=key.line)
        merged |= own
        entries = Entries({key: node.value for key, node in merged.items()})
        entries.lines = [node.line - 1 for node in merged.values()]
        return entries


class _NotPlainError(Exception):
    """The document needs more than `plain_document` does."""


def plain_document(file: tui_dp.File) -> Node | None:
    """A quicker way to a valid document of only text, lists and dicts. None for any other.

    It keeps no lines and explains no fault. For those, and for anchors, there is `document`.
    """
    try:
        events = islice(parser_events(file), MAX_NODES)
        if not any(isinstance(event, yaml.DocumentStartEvent) for event in events):
            return None
        value = _plain_value(next(events), events, depth=0)
        next(events)  # The document's end.
        if isinstance(next(events), yaml.StreamEndEvent):
            return Node(value, file, line=0)
    except (_NotPlainError, StopIteration, yaml.YAMLError):
        pass
    return None


def _plain_value(event: Any, events: Iterator[Any], depth: int) -> Any:
    """Whatever begins with this event."""
    # An alias has an anchor too, so it is turned away here.
    if event.anchor or event.tag or depth >= MAX_DEPTH:
        raise _NotPlainError
    kind = type(event)
    if kind is MappingStartEvent:
        return _plain_entries(events, depth + 1)
    if kind is ScalarEvent:
        return event.value
    items: list[Any] = []
    while type(event := next(events)) is not SequenceEndEvent:
        items.append(_plain_value(event, events, depth + 1))
    return items


def _plain_entries(events: Iterator[Any], depth: int) -> dict[str, Any]:
    entries: dict[str, Any] = {}
    while type(event := next(events)) is ScalarEvent:
        key = event.value
        if event.anchor or event.tag or key in entries or key == MERGE_KEY:
            raise _NotPlainError
        event = next(events)
        # Most values are bare text, which is not worth a call.
        if type(event) is ScalarEvent and not (event.anchor or event.tag):
            entries[key] = event.value
        else:
            entries[key] = _plain_value(event, events, depth)
    if type(event) is not MappingEndEvent:
        raise _NotPlainError
    return entries

"""The quick way through a YAML document that uses nothing but text, lists and dicts.

It keeps no lines and explains no fault. For those, and for anchors, there is `yaml_tree`.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import yaml
from yaml import MappingEndEvent, MappingStartEvent, ScalarEvent, SequenceEndEvent

import tui_dp

from .yaml_nodes import Node
from .yaml_tree import MAX_DEPTH, MAX_NODES, MERGE_KEY, parser_events


class _NotPlainError(Exception):
    """The document needs more than this module does."""


def plain_document(file: tui_dp.File) -> Node | None:
    """The file's one document, or None unless it is plain and sound. Its nodes have no lines."""
    try:
        events = islice(parser_events(file), MAX_NODES)
        if not any(isinstance(event, yaml.DocumentStartEvent) for event in events):
            return None
        value = _value(next(events), events, depth=0)
        next(events)  # The document's end.
        if isinstance(next(events), yaml.StreamEndEvent):
            return Node(value, file, line=0)
    except (_NotPlainError, StopIteration, yaml.YAMLError):
        pass
    return None


def _value(event: Any, events: Iterator[Any], depth: int) -> Any:
    """Whatever begins with this event."""
    # An alias has an anchor too, so it is turned away here.
    if event.anchor or event.tag or depth >= MAX_DEPTH:
        raise _NotPlainError
    kind = type(event)
    if kind is MappingStartEvent:
        return _entries(events, depth + 1)
    if kind is ScalarEvent:
        return event.value
    items: list[Any] = []
    while type(event := next(events)) is not SequenceEndEvent:
        items.append(_value(event, events, depth + 1))
    return items


def _entries(events: Iterator[Any], depth: int) -> dict[str, Any]:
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
            entries[key] = _value(event, events, depth)
    if type(event) is not MappingEndEvent:
        raise _NotPlainError
    return entries

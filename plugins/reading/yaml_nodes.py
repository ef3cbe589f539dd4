"""YAML read by what each place expects, so that `no`, `010` and `1e-3` mean what they say."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Any, NamedTuple

import tui_dp

NOTHING = ("", "~", "null")  # stands for an empty list or dict, where one is expected
TRUTHS = {"true": True, "false": False, "yes": True, "no": False, "on": True, "off": False}


def has_key(file: tui_dp.File, key: str) -> bool:
    """Whether some line begins with this key."""
    return key in file.text and bool(re.search(rf"""(?m)^[ {{]*["']?{key}["']? *:""", file.text))


class Items(list[Any]):
    """A list that knows its lines."""

    __slots__ = ("lines",)
    lines: list[int]  # of each item, counted from 0


class Entries(dict[str, Any]):
    """A dict that knows its lines."""

    __slots__ = ("lines",)
    lines: list[int]  # of each key, counted from 0


class LiteralBlock(str):
    """Text that was written after `|`, and so keeps its line breaks."""

    __slots__ = ()


def _described(value: Any) -> str:
    if isinstance(value, str):
        return repr(value[:40])
    return "a list" if isinstance(value, list) else "keys and values"


class Node(NamedTuple):
    """A part of a document. Each method reads it as one type, or raises InputError at its line."""

    value: Any  # text, or a list or dict of such values
    file: tui_dp.File
    line: int  # from 1, or 0 if the document keeps no lines

    def error(self, complaint: str) -> tui_dp.InputError:
        return self.file.error(complaint, self.line)

    def _expecting(self, kind: type, words: str) -> Any:
        if self.value in NOTHING and kind is not str:
            return kind()
        if not isinstance(self.value, kind):
            raise self.error(f"expected {words}, not {_described(self.value)}.")
        return self.value

    def text(self) -> str:
        return str(self._expecting(str, "text"))

    def _nodes(self, values: Collection[Any]) -> list[Node]:
        if not isinstance(self.value, Items | Entries):
            return [Node(value, self.file, line=0) for value in values]
        placed = zip(values, self.value.lines, strict=True)
        return [Node(value, self.file, line + 1) for value, line in placed]

    def items(self) -> list[Node]:
        return self._nodes(self._expecting(list, "a list"))

    def mapping(self) -> dict[str, Any]:
        """Like `entries`, but with bare values, which is quicker."""
        mapping: dict[str, Any] = self._expecting(dict, "keys and values")
        return mapping

    def entries(self, keys: Collection[str] | None = None) -> dict[str, Node]:
        mapping = self.mapping()
        entries = dict(zip(mapping, self._nodes(mapping.values()), strict=True))
        for key, node in entries.items():
            if keys is not None and key not in keys:
                raise node.error(
                    f"unknown key {key!r}.{tui_dp.suggest(key, keys)} The keys here are "
                    f"{', '.join(keys)}."
                )
        return entries

    def number(self) -> float:
        text = self._expecting(str, "a number")
        try:
            return tui_dp.parse_number(text)
        except ValueError:
            raise self.error(f"expected a number, not {text[:40]!r}.") from None

    def chance(self) -> float:
        if not 0 <= (number := self.number()) <= 1:
            raise self.error(f"expected a number from 0 to 1, not {self.value}.")
        return number

    def whole(self, least: int = 1) -> int:
        if self.number() % 1 or self.number() < least:
            raise self.error(f"expected a whole number from {least}, not {self.value}.")
        return int(self.number())

    def choice(self, choices: Collection[str]) -> str:
        if (word := self.text().lower()) not in choices:
            raise self.error(
                f"expected {' or '.join(choices)}, not {word!r}.{tui_dp.suggest(word, choices)}"
            )
        return word

    def truth(self) -> bool:
        return TRUTHS[self.choice(TRUTHS)]

"""What the user has said about a map."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import tui_dp

Cell = tuple[int, int]
ROLES = ("wall", "floor", "start", "goal", "trap", "cliff", "hole")
MAX_LINES = 1_000_000


@dataclass(frozen=True)
class MapOptions:
    """A map reader's settings, sorted by what they are about."""

    symbols: dict[str, str]  # by role, as typed
    cells: dict[str, list[Cell]]  # of the start and the goal
    lines: frozenset[int] | None  # the only ones to read
    legend: dict[str, tuple[str, float | None]]  # roles and rewards, by the symbol's name
    rules: dict[str, Any]  # all other settings, with None where nothing was said

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> MapOptions:
        """Sort a reader's settings. Raises InputError if `lines` is not FIRST-LAST."""
        symbols, cells = {}, {}
        for role in ROLES:
            given = "" if settings.get(role) is None else str(settings[role])
            places = re.findall(r"(-?\d+)\s*,\s*(-?\d+)", given)
            if role in ("start", "goal") and places:
                cells[role] = [(int(row), int(column)) for row, column in places]
            elif given:
                symbols[role] = given
        rules = {
            key: v
            for key, v in settings.items()
            if key not in (*ROLES, "lines", "legend", "format")
        }
        legend = tui_dp.Legend.parse(_text(settings.get("legend")))
        return cls(symbols, cells, line_numbers(settings.get("lines")), legend, rules)

    @property
    def letters(self) -> frozenset[str]:
        """The characters that the user has called tiles."""
        parts = [part for word in self.symbols.values() for part in word.split(",")]
        return frozenset("".join(part for part in (*parts, *self.legend) if part != "space"))

    @property
    def floors(self) -> frozenset[str]:
        """The legend's plain floors, beside which a blank is spacing unless it is named too."""
        plain = (name for name, meaning in self.legend.items() if meaning == ("floor", None))
        return frozenset(() if "space" in self.legend else plain)

    def spells(self, text: str) -> bool:
        """Whether the line has one of the legend's symbols, and else only the commonest tiles."""
        symbols = set(text) if self.legend else set()
        return not symbols.isdisjoint(self.legend) and symbols <= {*self.legend, *"#.SG "}

    def names(self, role: str) -> bool:
        return role in self.symbols or role in self.cells


def _text(given: Any) -> str:
    return "" if given in (None, "none") else str(given)


def line_numbers(given: Any) -> frozenset[int] | None:
    """The lines that the setting `lines` names."""
    if not _text(given):
        return None
    numbers: set[int] = set()
    for part in str(given).strip("()").split(","):
        span = re.fullmatch(r"\s*(\d{1,9})\s*(?:-\s*(\d{1,9})\s*)?", part)
        if not span or not 1 <= int(span[1]) <= int(span[2] or span[1]):
            raise tui_dp.InputError(f"lines must be such as 2-9 or 1,3-9, not {given!r}.")
        numbers.update(range(int(span[1]), min(int(span[2] or span[1]), MAX_LINES) + 1))
    return frozenset(numbers)

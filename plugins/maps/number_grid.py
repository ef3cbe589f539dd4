"""What the cells of a grid of numbers hold. Its formats are told apart by this."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

import tui_dp

from .options import MapOptions
from .roles import marks, named_roles
from .sheet import SymbolGrid, sheet_of
from .symbols import BLANK, MISSING, WALLS


@dataclass(frozen=True)
class NumberGrid:
    """A sheet, with its symbols sorted into numbers, walls and floors."""

    sheet: SymbolGrid
    options: MapOptions

    @classmethod
    def of(cls, file: tui_dp.File, options: MapOptions | None = None) -> NumberGrid:
        options = options or MapOptions.of(file.settings)
        sheet = sheet_of(file, options)
        zero_is_drawn = 0 in sheet.numbers.values()
        return cls(sheet.dedented() if zero_is_drawn else sheet, options)

    @cached_property
    def named(self) -> dict[str, str]:
        return named_roles(self.sheet, self.options)

    @cached_property
    def numbers(self) -> dict[str, float]:
        """The numbers that nobody has given a role, the commonest first."""
        return {s: number for s, number in self.sheet.numbers.items() if s not in self.named}

    @cached_property
    def nonzero(self) -> dict[str, float]:
        return {symbol: number for symbol, number in self.numbers.items() if number}

    @cached_property
    def walls(self) -> list[str]:
        """The signs and words that stand for walls among numbers."""
        symbols = [symbol for symbol in self.sheet.counts if symbol not in self.named]
        return [symbol for symbol in symbols if symbol in WALLS or symbol.lower() in MISSING]

    @cached_property
    def floors(self) -> list[str]:
        """The symbols of a floor that pays nothing. Beside any other, a blank is no floor."""
        zeros = [symbol for symbol, number in self.numbers.items() if not number]
        signs = [s for s in "_.·" if s in self.sheet.counts and s not in self.named]
        named = [symbol for symbol, role in self.named.items() if role == "floor"]
        blank = [BLANK] if BLANK in self.sheet.counts and BLANK not in self.named else []
        return (signs + named or zeros) or blank

    @cached_property
    def floor_share(self) -> float:
        """Of the cells that are floor or a number."""
        floor = self.sheet.count(self.floors)
        return floor / max(floor + self.sheet.count(self.nonzero), 1)

    def count(self, number: float) -> int:
        return self.sheet.count(s for s, value in self.numbers.items() if value == number)

    def is_lettered(self, role: str) -> bool:
        """Whether a letter marks the start or the goal."""
        return role in marks(self.sheet, self.named).values()

    @cached_property
    def border(self) -> str | None:
        """The symbol that closes the grid on all sides, but for a door or two."""
        codes = self.sheet.codes
        if min(codes.shape) < 3 or codes.size < 16:
            return None
        ring = np.concatenate([codes[0], codes[-1], codes[1:-1, 0], codes[1:-1, -1]])
        counts = np.bincount(ring)
        return self.sheet.symbols[counts.argmax()] if counts.max() >= len(ring) - 2 else None

    @cached_property
    def all_digits(self) -> bool:
        """Whether the maze of digits has a meaning for every number, and needs no other wall."""
        plain_floor = set(self.floors).isdisjoint("_.·")
        return set(self.numbers.values()) <= {0, 1, 2, 3} and not self.walls and plain_floor

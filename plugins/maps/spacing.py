"""How a map sets its tiles apart on a line: for reading them, and for writing them."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence, Set
from typing import Literal, NamedTuple

import tui_dp
from tui_dp import Line

from .options import MapOptions

BLANK = " "
BLOCKS = "█▓▒░■"
WALLS = ("#", *BLOCKS, "*", "%", "@", "X", "x")
FLOORS = (".", "·", "O", "o", "0", "_", "-")
MISSING = ("nan", "none", "null")  # as programs write an empty cell

SPACED = re.compile(r"\S( +)\S(\1\S)*")  # single characters, evenly
SPACED_WITH_BLANKS = re.compile(r"\S( +\S)+")
BARRED = re.compile(r" *\|?( *+[^|\s]++ *+\|){2,} *+[^|\s]* *")
AMOUNT = re.compile(r"[-+−]\d[\d.]*|\d+\.\d+")


class Drawn(NamedTuple):
    """The part of a line that may be a row, without the quotes or the remark beside it."""

    number: int
    text: str
    offset: int = 0  # where it begins in its line


class Spacing(NamedTuple):
    """What one tile is in a map's lines."""

    tile: Literal["character", "every other character", "word", "field"] = "character"
    separator: str | None = None  # of fields
    indent: int = 0  # before every other character

    @classmethod
    def of(cls, texts: Sequence[str], options: MapOptions) -> Spacing:
        """The spacing of these rows. What the legend names is a tile, and no separator."""
        separator = tui_dp.find_separator([Line(0, text) for text in texts])
        if separator and separator not in options.legend:
            return cls("field", separator)
        if "|" not in options.legend and all(map(BARRED.fullmatch, texts)):
            return cls("field", "|")
        if _are_words(texts):
            return cls("word")
        blank_floor = floor_is_blank(texts, options.floors)
        spaced = SPACED_WITH_BLANKS if blank_floor else SPACED
        if 2 * sum(bool(spaced.fullmatch(text.strip())) for text in texts) <= len(texts):
            return cls()
        if not blank_floor:
            return cls("word")
        indent = min(len(text) - len(text.lstrip()) for text in texts)
        in_step = not any(text[indent + 1 :: 2].strip() for text in texts)
        if in_step and len(texts) > 1 and re.fullmatch(r" *\S( \S| {3}\S)+ *", texts[-1]):
            return cls("every other character", indent=indent)
        return cls()

    @property
    def is_separated(self) -> bool:
        return self.tile in ("word", "field")

    def cells(self, file: tui_dp.File, line: Drawn) -> Sequence[str]:
        """The line's tiles. An empty field is a blank."""
        if not self.is_separated:
            return line.text if self.tile == "character" else line.text[self.indent :: 2]
        (row,) = tui_dp.split_cells(file, [Line(line.number, line.text)], self.separator)
        return row.cells if all(row.cells) else [cell or BLANK for cell in row.cells]

    def rewritten(
        self, text: str, new: Mapping[int, str], is_aligned: bool
    ) -> list[tuple[int, int, str]]:
        """The spans of the row that change, with their new text. `new` has symbols by column."""
        slots, changes = self._slots(text), []
        for column, symbol in new.items():
            if column < len(slots):
                begin, end = slots[column]
                if self.tile == "word" and is_aligned:  # The spaces before it give or take.
                    word_before = len(text[:begin].rstrip(" "))
                    begin = min(word_before + 1, begin) if word_before else 0
                    symbol = symbol.rjust(end - begin)
                changes.append((begin, end, symbol.strip() if self.separator else symbol))
        # The last blanks of a line may have been trimmed.
        missing = [new.get(column, BLANK) for column in range(len(slots), max(new) + 1)]
        if self.is_separated:
            added = "".join((self.separator or BLANK) + symbol.strip() for symbol in missing)
        elif self.tile == "character" or not missing:
            added = "".join(missing)
        else:
            added = BLANK * (self.indent + 2 * len(slots) - len(text)) + BLANK.join(missing)
        return [*changes, (len(text), len(text), added)]

    def _slots(self, text: str) -> list[tuple[int, int]]:
        if not self.is_separated:
            step = 1 if self.tile == "character" else 2
            return [(column, column + 1) for column in range(self.indent, len(text), step)]
        if not (apart := re.escape(self.separator or "")):
            return [word.span() for word in re.finditer(r"\S+", text)]
        field = (
            rf'(?:^|(?<={apart})) *(?:"(?P<quoted>[^"]*)"|(?P<bare>[^{apart}]*?)) *(?:{apart}|$)'
        )
        return [each.span(each.lastgroup or 0) for each in re.finditer(field, text)]


def _are_words(texts: Sequence[str]) -> bool:
    """Whether the tiles are numbers or words, with spaces of any width between them."""
    rows = [text.split() for text in texts]
    words, counts = [word for row in rows for word in row], set(map(len, rows))
    numeric = sum(word == "_" or tui_dp.cell_number(word) is not None for word in words)
    has_amounts = any(map(AMOUNT.fullmatch, words))
    if min(counts) == 1:
        return has_amounts and 2 * numeric > len(words)
    spelt_out = sum(word.isalnum() and len(set(word)) > 1 for word in words)
    if len(counts) == 1 and spelt_out > len(rows) > 1:
        return True
    # Else one digit is drawn as the wall, around blank floor.
    several_digits = len({symbol for word in words for symbol in set(word) if symbol.isdigit()}) > 1
    regular = several_digits or len(counts) == 1 or not any("  " in t.strip() for t in texts)
    return has_amounts or (3 * numeric > len(words) and regular)


def floor_is_blank(rows: Sequence[Sequence[str]], floors: Set[str]) -> bool:
    """Whether no symbol in sight could be the floor, or is one of these `floors`."""
    symbols = {symbol for row in rows for symbol in set(row)}
    if "P" in symbols and sum(row.count(".") for row in rows) == 1:
        symbols.remove(".")  # That is Pacman's food.
    ice = sum(row.count(letter) for row in rows for letter in symbols & set("FfHh"))
    if (
        not symbols.isdisjoint({*FLOORS, *floors})
        or ice > 2
        or (ice and symbols <= set("SFHGsfhg "))
    ):
        return False
    numbers = map(tui_dp.cell_number, symbols)
    if 3 * sum(row.count(BLANK) for row in rows) >= sum(map(len, rows)):
        return 0 not in numbers
    return all(number is None for number in numbers)

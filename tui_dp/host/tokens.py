"""The tokeniser: a text file as lines, and lines as rows of cells.

Every reader of maps, tables and answers starts here. It gives no meaning to what it finds.
"""

import csv
import re
from bisect import bisect
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from ..base.text import parse_number
from .files import File

SEPARATORS = "\t;,"  # A comma comes last, since beside the others it is a decimal one.
SAMPLE = 200  # lines that are enough to tell the separator

LIST_OPENING = re.compile(
    r"""[\[(]\s*+(?:(?:#|//).*+\s*+)*+(?:\[|b?["'][^"'\n]*+["']\s*[,\])\n#])"""
)
LIST_TOKEN = re.compile(
    r"""b?"(?P<double>[^"\n]*)" | b?'(?P<single>[^'\n]*)'
    | (?P<open>[\[(]) | (?P<close>[\])])
    | (?:\#|//).*
    | (?P<bare>[^\s,\[\]()"']+)""",
    re.VERBOSE,
)
ROW_MAKERS = ("np.array", "array", "list")
ESCAPE = re.compile(r"\\u(?![dD])([0-9a-fA-F]{4})")
CHARACTER = re.compile(f"{ESCAPE.pattern}|.")


class Line(NamedTuple):
    """A line of a file, without its line end."""

    number: int  # from 1
    text: str

    @property
    def blank(self) -> bool:
        """Spreadsheets write an empty row as its separators alone."""
        return not self.text.strip(" " + SEPARATORS)


class Row(NamedTuple):
    """The cells of a line, or of an inner list."""

    line: int
    cells: Sequence[str]  # a string, where each character is a cell


class PastedList(NamedTuple):
    """A list that was found in a file, and the text around it."""

    rows: list[Row]
    outside: list[Line]  # the file's lines, with the list taken out

    def spans(self, file: File) -> list[list[tuple[int, int]]]:
        """Where each cell of each row stands in `file.text`, with any quotes of its own."""
        code, begin = file.cache["list"]
        tokens = (
            token
            for token in LIST_TOKEN.finditer(code, begin)
            if token.lastgroup in ("double", "single", "bare") and token[0] not in ROW_MAKERS
        )
        spans = []
        for row in self.rows:
            if isinstance(row.cells, str):
                string = next(tokens)
                cells = CHARACTER.finditer(code, *string.span(string.lastgroup or 0))
                spans.append([cell.span() for cell in cells])
            else:
                spans.append([cell.span() for cell in islice(tokens, len(row.cells))])
        return spans


def split_lines(file: File) -> list[Line]:
    """The file's lines. The `sep=;` with which Excel names its separator counts as blank."""
    if "lines" not in file.cache:
        # Web pages and word processors put no-break spaces where people typed spaces.
        text = file.text.replace("\xa0", " ").replace("\u202f", " ").rstrip("\x1a")
        text = re.sub(r"\Asep=.$", "", text, count=1, flags=re.M) if text[:4] == "sep=" else text
        file.cache["lines"] = list(map(Line._make, enumerate(text.split("\n"), 1)))
    lines: list[Line] = file.cache["lines"]
    return lines


def find_separator(lines: Sequence[Line], choices: str = SEPARATORS) -> str | None:
    """The first of `choices` that splits most of the lines, or None."""
    texts = [line.text for line in lines[:SAMPLE]]
    for separator in choices:
        # One at the very end of a line may be a stray.
        inside = [separator in text.strip() for text in texts]
        several = [text.count(separator) > 1 for text in texts]
        if any(inside) and 2 * sum(map(max, inside, several)) > len(texts):
            return separator
    return None


def split_cells(file: File, lines: Sequence[Line], separator: str | None) -> list[Row]:
    """A row for each line, without quotes and padding. With no separator, spaces set cells apart.

    Raises InputError for a quote that is not closed on its line, or a cell of enormous length.
    """
    if separator is None:
        return [Row(number, text.split()) for number, text in lines]
    reader = csv.reader((line.text for line in lines), delimiter=separator, skipinitialspace=True)
    rows: list[Row] = []
    try:
        for line, cells in zip(lines, reader, strict=False):
            if reader.line_num > len(rows) + 1:
                raise file.error("a quote is not closed on this line.", line.number)
            rows.append(Row(line.number, list(map(str.strip, cells))))
    except csv.Error as error:
        raise file.error(
            f"this cannot be split into cells: {error}.", lines[len(rows)].number
        ) from None
    return rows


@lru_cache(4096)
def cell_number(cell: str) -> float | None:
    """The finite number in a cell, which may be a fraction or have a decimal comma; or None.

    `1,234` gives None too, since its comma may as well be grouping digits.
    """
    if "_" in cell or re.fullmatch(r"[-+−]?[1-9]\d{0,2},\d{3}", cell):
        return None
    try:
        return parse_number(cell.replace(",", "."))
    except ValueError:
        return None


def find_list(file: File) -> PastedList | None:
    """The rows of a list of lists or of strings, as Python, NumPy, JSON, C or Java write it.

    Raises InputError if the list is broken, or if a second one follows.
    """
    text = file.text
    if "{" in text and re.search(r"\{\s*\{", text):
        text = text.translate(str.maketrans("{}", "[]"))
    if "[" not in text and "(" not in text:
        return None
    code = re.sub(r"(?m)^[ \t]*(#|//).*", lambda comment: " " * len(comment[0]), text)
    # A call's own parenthesis may come before the list that it is given.
    openings = list(islice(LIST_OPENING.finditer(code), 2))
    if not openings:
        return None
    begin = min(openings, key=lambda match: match[0][0] == "(").start()
    if inner := LIST_OPENING.match(code, begin + 1) if code[begin] == "(" else None:
        begin = inner.start()
    breaks = [match.start() for match in re.finditer("\n", text)]
    rows, end = _list_rows(file, code, begin, breaks)
    before, after = code[:begin].strip(), code[end:].strip(" \n;})")
    stands_alone = "\n" not in before and not after
    if not rows or (len(rows) == 1 and not (stands_alone or before.endswith("="))):
        return None  # Such as a word in brackets, in a title.
    if second := next((m for m in LIST_OPENING.finditer(code, end) if "[" in m[0]), None):
        line = bisect(breaks, second.start()) + 1
        raise file.error("a second map seems to begin here. Keep one map to a file.", line)
    file.cache["list"] = code, begin
    outside = text[:begin] + "[]" + "\n" * text.count("\n", begin, end) + text[end:]
    return PastedList(rows, list(map(Line._make, enumerate(outside.split("\n"), 1))))


def _list_rows(file: File, text: str, begin: int, breaks: list[int]) -> tuple[list[Row], int]:
    """The rows of the list that opens at `begin`, and where it ends."""
    rows: list[Row] = []
    cells: list[str] = []
    depth = 0

    def line_of(token: re.Match[str]) -> int:
        return bisect(breaks, token.start()) + 1

    for token in LIST_TOKEN.finditer(text, begin):
        kind = token.lastgroup
        if kind in ("open", "close"):
            if cells:
                one_string = len(cells) == 1 and not cells[0].isdigit()
                rows.append(Row(line_of(token), cells[0] if one_string else cells))
            cells, depth = [], depth + (1 if kind == "open" else -1)
            if not depth:
                return rows, token.end()
        elif kind in ("double", "single") and depth == 1:
            rows.append(Row(line_of(token), _unescaped(token[kind])))
        elif kind in ("double", "single"):
            cells.append(_unescaped(token[kind]))
        elif token[0] == "...":
            raise file.error("NumPy has left part of this array out.", line_of(token))
        elif kind == "bare" and token[0] not in ROW_MAKERS:
            if depth == 1:
                raise file.error(f"{token[0][:20]!r} in this list is not a row.", line_of(token))
            cells.append(token[0])
    raise file.error("this list is never closed.", bisect(breaks, begin) + 1)


def _unescaped(text: str) -> str:
    """JSON writes block characters as \\u2588."""
    return ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)

"""An answer file as blocks: its lists, tables and runs of entries, each with its label."""

import io
import json
import re
import zipfile
from collections.abc import Iterator, Set
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from ...host.files import MAX_BYTES, File
from ...host.tokens import Line, cell_number, find_separator, split_cells
from .lines import CALL, LITERAL, PAIR, lines_of, paragraphs_of

INNER_COMMA = "\0"  # No text file holds this.
MAX_DEPTH = 8
TOKEN = re.compile(r""""[^"\n]*"|'[^'\n]*'|[\[\]{}():]|[^\s,;\[\]{}():]+""")
CLOSING = {"[": "]", "{": "}", "(": ")"}


class Block(NamedTuple):
    """One list, dict or table of a file."""

    label: str  # the words that stand before it
    data: Any  # an array, or nested lists and dicts
    is_table: bool = False  # Its rows were lines, so it may have headings.


def blocks_in(file: File, names: Set[str]) -> list[Block]:
    """`names` are the words that may be entries. Raises InputError for a file that is broken."""
    if file.data.startswith((b"\x93NUMPY", b"PK\x03\x04")):
        return [Block("", _arrays(file))]
    if file.data.startswith(b"\x80"):
        raise file.error("a pickle can run code, and so is not read. Save it with np.save.")
    stored = re.search(r"<metadata>(.*?)</metadata>", file.text) if "<svg" in file.text else None
    with suppress(ValueError, RecursionError):
        return [Block("", json.loads(stored[1] if stored else file.text, parse_float=str))]
    paragraphs = paragraphs_of(lines_of(file), names)
    return [block for paragraph in paragraphs for block in _blocks(file, *paragraph)]


def _arrays(file: File) -> Any:
    try:
        if file.data.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
                if sum(entry.file_size for entry in archive.infolist()) > 16 * MAX_BYTES:
                    raise ValueError("they unpack to over 4 GB")
        loaded = np.load(io.BytesIO(file.data), allow_pickle=False)
        return loaded if isinstance(loaded, np.ndarray) else dict(loaded)
    except Exception as error:  # NumPy and zipfile raise many kinds.
        raise file.error(f"these arrays cannot be read: {error}.") from None


def _blocks(file: File, kind: str, heading: str, paragraph: list[Line]) -> Iterator[Block]:
    if kind == "row":
        yield Block(heading, _rows(file, paragraph), is_table=True)
    elif kind == "list":
        yield Block(heading, [_literal(file, line, line.text) for line in paragraph])
    elif kind == "labelled list":
        (line,) = paragraph
        opening = LITERAL.search(line.text)
        assert opening
        label = line.text[: opening.start()].strip(" (")
        yield Block(label or heading, _literal(file, line, line.text[opening.start() :]))
    elif kind == "pair":
        pairs = [
            (line, match) for line in paragraph if (match := PAIR.fullmatch(line.text.strip()))
        ]
        if (
            len(paragraph) == 1
            and len(on_one_line := re.findall(r"(\w+) *: *([^\s,;]+)", paragraph[0].text)) > 2
        ):
            yield Block(heading, dict(on_one_line))
        else:
            yield Block(heading, {m["key"]: _entry(file, line, m["entry"]) for line, m in pairs})
    else:
        by_label: dict[str, dict[str, Any]] = {}
        for line in paragraph:
            for call in CALL.finditer(line.text):
                by_label.setdefault(call["label"], {})[call["key"]] = _entry(
                    file, line, call["entry"]
                )
        yield from (Block(f"{heading} {label}", entries) for label, entries in by_label.items())


def _rows(file: File, lines: list[Line]) -> list[list[str]]:
    # The comma in a state such as `(0, 1)` sets nothing apart.
    lines = [Line(number, re.sub(r"\([-\d, ]+\)", _closed_up, text)) for number, text in lines]
    separator = find_separator(lines, "|\t;,")
    if separator == "|":
        lines = [Line(number, re.sub(r"^\s*\||\|\s*$", "", text)) for number, text in lines]
    split = split_cells(file, lines, separator)
    rows = [[cell.replace(INNER_COMMA, ",") for cell in row.cells] for row in split]
    while all(row and not row[-1] for row in rows):  # Spreadsheets pad a table.
        rows = [row[:-1] for row in rows]
    return rows


def _closed_up(state: re.Match[str]) -> str:
    return state[0].replace(" ", "").replace(",", INNER_COMMA)


def _entry(file: File, line: Line, text: str) -> Any:
    """One cell, a list of them, or a dict for `value = 0.5, action = left`."""
    if text[0] in "[{":
        return _literal(file, line, text)
    if named := re.findall(r"([^\W\d]\w*) *[=:] *([^\s,;]+)", text):
        return dict(named)
    cells = [text] if cell_number(text) is not None else re.findall(r"[^\s,;'\"]+", text)
    return cells[0] if len(cells) == 1 else cells


def _literal(file: File, line: Line, text: str) -> Any:
    try:
        return literal_in(text)
    except ValueError as error:
        raise file.error(f"{error}.", line.number) from None


def literal_in(text: str) -> Any:
    """The list or dict that begins the text, with text for entries. ValueError if it is broken."""
    tokens = iter(TOKEN.findall(text))
    return _value(next(tokens), tokens, 0)


def _value(token: str, tokens: Any, depth: int) -> Any:
    if token == "...":
        raise ValueError("NumPy has left part of this array out. Save it with np.save instead")
    if token not in CLOSING:
        return token[1:-1] if token[0] in "'\"" and len(token) > 1 else token
    if depth > MAX_DEPTH:
        raise ValueError("these lists are nested too deeply")
    items = []
    while (inner := next(tokens, None)) != CLOSING[token]:
        if inner is None or inner in CLOSING.values():
            raise ValueError(f"a {token} is never closed")
        items.append(_value(inner, tokens, depth + 1))
    if token == "{" and ":" in items:
        if items[1::3] != [":"] * (len(items) // 3) or len(items) % 3:
            raise ValueError("this dict is not made of keys and values")
        return {str(key): value for key, value in zip(items[::3], items[2::3], strict=True)}
    is_call = token == "(" and len(items) == 1
    return items[0] if is_call else items

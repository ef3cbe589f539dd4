"""The lists and tables in the files that people keep their answers in."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np

from ..host.files import File

NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|[-+]?inf(inity)?", re.IGNORECASE)
WRAPPING = re.compile(
    r"(np|numpy|torch)?\.?(array|tensor|float\d+|int\d+|str_)\(|,?\s*(dtype|shape)=(\(.*?\)|[^\s,)]+)"
)
DECIMAL_COMMA = re.compile(r"^(-?\d+),(?=\d)")
COLUMNS = {"values": ("value", "values", "v"), "policy": ("policy", "action", "pi")}


def contents_of(file: File, what: str) -> Any:
    if file.data.startswith((b"\x93NUMPY", b"PK\x03\x04")):
        try:
            loaded = np.load(io.BytesIO(file.data), allow_pickle=False)
            if isinstance(loaded, np.ndarray):
                return loaded
            return loaded[loaded.files[0]] if len(loaded.files) == 1 else dict(loaded)
        except Exception as error:  # NumPy and zipfile raise many kinds.
            raise file.error(f"these arrays cannot be read: {error}.") from None
    with suppress(ValueError, RecursionError):
        return json.loads(file.text, parse_float=str)
    text = WRAPPING.sub("", file.text.replace("−", "-").replace("\ufe0f", ""))
    if "[" in text and re.search(r"(^|[\s\[])\.\.\.([\s,\]]|$)", text):
        raise file.error("NumPy has left part of this array out. Save it with np.save instead.")
    if pairs := re.search(r"\{(.*:.*)\}", text, re.DOTALL):
        return dict(re.findall(r"(\([^)]*\)|[^\s,:]+)\s*:\s*['\"]?([^\s,'\")]+)", pairs[1]))
    if "[" in text:
        return [
            re.findall(r"[^\s,'\")]+", row)
            for row in re.findall(r"\[([^\[\]]*)\]", text[text.index("[") :])
        ]
    return _table(text, what)


def _table(text: str, what: str) -> Any:
    rows = _rows(text)
    for count, row in enumerate(rows[:3]):
        heads = [cell.lower() for cell in row]
        named = [heads.index(head) for head in COLUMNS[what] if head in heads]
        if named and len(row) > 1 and all(len(below) == len(row) for below in rows[count:]):
            return [below[named[0]].removeprefix("'") for below in rows[count + 1 :]]
    for end in (0, -1):
        while rows and _is_title(rows[end], len(rows[len(rows) // 2]), what):
            rows.pop(end)
    if len(rows) > 2:
        if _counts_up(filter(None, rows[0])) and _counts_up(row[0] for row in rows[1:]):
            return [row[1:] for row in rows[1:]]  # A data frame numbers its rows and columns.
        labelled = all(len(row) == 2 or not NUMBER.fullmatch(row[0]) for row in rows)
        for column in (0, 1) if labelled and min(map(len, rows)) > 1 else ():  # State 0: 0.542
            if len(rows[0]) > column + 1 and _counts_up(row[column].rstrip(":") for row in rows):
                return [row[-1] for row in rows]
    lines = [row[0] for row in rows if len(row) == 1 and not re.search(r"[a-uw-z]{2}|\d\.", row[0])]
    if what == "policy" and len(lines) == len(rows) and len(set(map(len, lines))) == 1:
        return [list(line) for line in lines]  # Arrows or letters with nothing between them.
    return rows


def _rows(text: str) -> list[list[str]]:
    rule = re.compile(r"[ \t,;]*|[-+|=: ]{4,}|sep=.")
    lines = [line for line in text.split("\n") if not rule.fullmatch(line)]
    for separator in "\t;,|":
        if 2 * sum(separator in line for line in lines) > len(lines):
            table = csv.reader((line.strip("| ") for line in lines), delimiter=separator)
            rows = [[DECIMAL_COMMA.sub(r"\1.", cell.strip()) for cell in row] for row in table]
            while all(row and not row[-1] for row in rows):
                rows = [row[:-1] for row in rows]
            return rows
    return [line.split() for line in lines]


def _counts_up(cells: Iterable[str]) -> bool:
    return all(cell == str(count) for count, cell in enumerate(cells))


def _is_title(row: list[str], width: int, what: str) -> bool:
    words = [cell for cell in row if re.search("[A-Za-z]{3}", cell) and not NUMBER.fullmatch(cell)]
    if not any(word.lower() != "nan" for word in words):
        return False
    if what == "values":
        return len(row) != width or not any(map(NUMBER.fullmatch, row))
    return len(row) != width or row[-1].endswith(":") or row[0].lower() in COLUMNS[what]

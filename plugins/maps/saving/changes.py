"""Changing parts of a file's text, so that every other byte stays as it is."""

import codecs
import re
from bisect import bisect
from collections.abc import Iterable
from typing import NamedTuple

import tui_dp

BOM = "\ufeff"


class Replacement(NamedTuple):
    """Puts `text` in the place of `file.text[begin:end]`."""

    begin: int
    end: int
    text: str


def line_starts(file: tui_dp.File) -> list[int]:
    """Where each line begins in `file.text`. Line 1 is at position 0."""
    if "line starts" not in file.cache:
        file.cache["line starts"] = [0, *(end.end() for end in re.finditer("\n", file.text))]
    starts: list[int] = file.cache["line starts"]
    return starts


def line_at(file: tui_dp.File, number: int) -> tuple[int, str]:
    """Where a line begins, and its text as the readers see it."""
    return line_starts(file)[number - 1], tui_dp.split_lines(file)[number - 1].text


def new_line(file: tui_dp.File, position: int, line: str) -> Replacement:
    """Adds a line at the start of another, or at the end of the file."""
    if position > 0 and file.text[position - 1] != "\n":
        return Replacement(position, position, f"\n{line}")
    return Replacement(position, position, f"{line}\n")


def encoding_of(data: bytes) -> str:
    """An encoding that takes a byte-order mark for a character, and so keeps it."""
    marks = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
    return marks.get(data[:2], "utf-8")


def applied(file: tui_dp.File, changes: Iterable[Replacement]) -> bytes:
    """The file's bytes with the changes. New lines end as its first line does."""
    encoding = encoding_of(file.data)
    raw = file.data.decode(encoding)
    # These are the line ends that `File.text` turns into \n.
    ends = list(re.finditer(r"\r+\n?|\n" if "\r\n" in raw else r"\r|\n", raw))
    line_end = ends[0][0] if ends else "\n"
    starts = line_starts(file)
    raw_starts = [len(BOM) if raw.startswith(BOM) else 0, *(end.end() for end in ends)]

    def in_raw(position: int) -> int:
        line = bisect(starts, position) - 1
        return raw_starts[line] + position - starts[line]

    pieces, done = [], 0
    for begin, end, text in sorted(changes, key=lambda change: (change.begin, change.end)):
        pieces += [raw[done : in_raw(begin)], text.replace("\n", line_end)]
        done = in_raw(end)
    return "".join([*pieces, raw[done:]]).encode(encoding)

"""Frames as a web page. Users' text reaches it only as data, which the script sets as text."""

import gzip
import json
import math
from base64 import b64encode
from bisect import bisect_left
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from html import escape
from importlib.resources import files
from string import Template
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...base.arrays import Floats, Indices, Mask
from ...base.text import number, printable
from ...views.canvas import Canvas, spread
from ...views.palette import ACCENT, FAINT, GOOD, MARK, MUTED, PAPER, TEXT, Palette, palette
from ...views.panel.standing import TAGS

WIDTH, HEIGHT = 80, 30  # of the board, in characters
NUMBER_WIDTHS = {"old": 10, "new": 10, "read": 8, "q": 8, "loss": 6}  # as in the app's panel

Place = tuple[str, int]  # of a number in a step: its column, and its position there
Words = tuple[tuple[str | Place, ...], int, bool]  # texts and blanks, style, and if at the right
Lines = tuple[tuple[Words, ...], ...]

LIGHT, DARK = palette("light"), palette("dark")
# The ink that reads best on a colour depends on the theme, so here each such ink is a role too.
EITHER_THEME = Palette(DARK.colours, len(DARK.colours) + np.arange(len(DARK.colours), dtype="u1"))
NAMED_ROLES = {
    "paper": PAPER, "text": TEXT, "muted": MUTED, "faint": FAINT, "accent": ACCENT, "mark": MARK,
    "good": GOOD,
}  # fmt: skip

# A font's blocks leave seams, so the page draws them: left, top, width, height and opacity.
BLOCKS = {
    **{block: (0, 1 - n / 8, 1, n / 8, 1) for n, block in enumerate("▁▂▃▄▅▆▇█", 1)},
    **{block: (0, 0, n / 8, 1, 1) for n, block in enumerate("▏▎▍▌▋▊▉", 1)},
    **{block: (0, 0, 1, 1, n / 4) for n, block in enumerate("░▒▓", 1)},
    "▀": (0, 0, 1, 1 / 2, 1),
    "▔": (0, 0, 1, 1 / 8, 1),
    "▐": (1 / 2, 0, 1 / 2, 1, 1),
    "▕": (7 / 8, 0, 1 / 8, 1, 1),
}


class Box(NamedTuple):
    """The edges of a state on the board, in characters."""

    left: int
    top: int
    right: int
    bottom: int


@dataclass(frozen=True, eq=False)  # Many steps share one, and comparing its lines would be slow.
class Sum:
    """A written-out backup."""

    lines: Lines = ()
    read: tuple[int, ...] = ()  # the states to outline


class Panel(NamedTuple):
    """What a state's panel has at every step."""

    state: int
    title: str
    remark: str
    actions: tuple[str, ...]


class Sheet(NamedTuple):
    """One step of some panels. An array has an entry for each state, action or blank in turn."""

    layout: tuple[Panel, ...]
    headings: tuple[str, str]  # of the Q-values and the losses
    sweep: int
    numbers: dict[str, Floats]  # NaN is written as nothing
    shown: Mask
    bars: Indices  # in hundredths
    tags: Indices
    sums: list[Sum]


class Frame(NamedTuple):
    where: str
    line: str
    detail: str
    board: Canvas
    boxes: tuple[tuple[int, Box], ...]  # of the states that can be picked
    first: int  # the state that is shown until the reader picks one
    sheet: Sheet


class Recording(NamedTuple):
    title: list[str]
    note: str  # on what was left out
    end: int  # the frame of the run's last step, after which comes the rollout
    frames: Iterable[Frame]


class Numbering(dict[Any, int]):
    """Gives each different thing the next number, so that it is stored only once."""

    def __missing__(self, key: Hashable) -> int:
        self[key] = len(self)
        return self[key]


def page_of(recording: Recording) -> str:
    data = json.dumps(_data(recording), ensure_ascii=False, separators=(",", ":"))
    folder = files(__package__)
    return Template(folder.joinpath("page.html").read_text("utf-8")).substitute(
        title=escape(printable(recording.title[0])),
        subtitle=escape(printable(" · ".join(recording.title[1:]))),
        note=escape(recording.note),
        colours=_colours(),
        width=WIDTH,
        height=2 * HEIGHT,
        data=b64encode(gzip.compress(data.encode(), compresslevel=4, mtime=0)).decode(),
        script=folder.joinpath("player.js").read_text("utf-8"),
    )


def _data(recording: Recording) -> dict[str, Any]:
    """Whatever repeats is in a table, and a frame has only places in those."""
    rows, boxes, layouts, sums, texts, columns = (Numbering() for _ in range(6))

    def column(entries: ArrayLike) -> int:
        return columns[np.asarray(entries, np.int32).tobytes()]

    frames, sheets, last, board = [], [], Canvas(0, 0), np.zeros(HEIGHT, int)
    for frame in recording.frames:
        if frame.board is not last:
            changed, last = frame.board.rows_unlike(last), frame.board
            board[changed] = [rows[tuple(row)] for row in last.runs(changed)]
        sheet = frame.sheet
        sheets.append(sheet.numbers)
        frames.append(
            {
                "words": [printable(text) for text in (frame.where, frame.line, frame.detail)],
                "first": frame.first,
                "boxes": boxes[frame.boxes],
                "layout": layouts[sheet.layout],
                "board": column(board),
                "headings": column([texts[heading] for heading in sheet.headings]),
                "sweep": column([texts[f"{sheet.sweep:,}"]]),
                "shown": column(sheet.shown),
                "bars": column(sheet.bars),
                "tags": column(sheet.tags),
                "sums": column([sums[each] for each in sheet.sums]),
            }
        )
    for name, width in NUMBER_WIDTHS.items():
        arrays = [numbers[name] for numbers in sheets]
        places = written(np.concatenate(arrays), width, texts)
        parts = np.split(places, np.cumsum(list(map(len, arrays)))[:-1])
        for stored, part in zip(frames, parts, strict=True):
            stored[name] = column(part)
    return {
        "frames": frames,
        "end": recording.end,
        "rows": [[(spread(text), style) for text, style in row] for row in rows],
        "boxes": list(boxes),
        "layouts": [[_printable(panel) for panel in layout] for layout in layouts],
        "sums": [(each.lines, each.read) for each in sums],
        "columns": [np.frombuffer(each, np.int32).tolist() for each in columns],
        "texts": list(texts),
        "tags": TAGS,
        "blocks": BLOCKS,
    }


def _printable(panel: Panel) -> dict[str, Any]:
    actions = list(map(printable, panel.actions))
    return panel._asdict() | {"title": printable(panel.title), "actions": actions}


def written(numbers: Floats, width: int, texts: Numbering) -> Indices:
    """The place in `texts` of each number as the app writes it.

    All the numbers between two that look alike do so too, so few of them need to be written.
    """
    distinct, inverse = np.unique(numbers, return_inverse=True)
    rising, places, start = distinct.tolist(), np.zeros(len(distinct), int), 0

    def text_of(value: float) -> str:
        return "" if math.isnan(value) else number(value, width)

    def end_of(start: int, text: str) -> int:
        reach = 1
        while start + reach < len(rising) and text_of(rising[start + reach]) == text:
            reach *= 2
        low, high = start + reach // 2 + 1, min(start + reach, len(rising))
        return bisect_left(rising, True, low, high, key=lambda value: text_of(value) != text)

    while start < len(rising):
        text = text_of(rising[start])
        stop = end_of(start, text)
        places[start:stop], start = texts[text], stop
    return places[inverse]


def _colours() -> str:
    """A CSS variable for each role of `EITHER_THEME`."""
    light, dark = (
        [*each.colours, *(each.colours[ink] for ink in each.ink_on)] for each in (LIGHT, DARK)
    )
    roles = {str(role): role for role in range(len(light))} | NAMED_ROLES
    return "".join(f"--{name}:light-dark({light[n]},{dark[n]});" for name, n in roles.items())

"""Frames as a web page. Users' text reaches it only as data, which the script sets as text."""

import gzip
import json
from base64 import b64encode
from collections.abc import Hashable, Iterable
from html import escape
from importlib.resources import files
from string import Template
from typing import Any, NamedTuple

import numpy as np

from ...base.text import printable
from ...views.canvas import Canvas, spread
from ...views.palette import ACCENT, FAINT, MARK, MUTED, PAPER, TEXT, Palette, palette

BOARD_WIDTH, PANEL_WIDTH, HEIGHT = 80, 44, 30  # in characters

LIGHT, DARK = palette("light"), palette("dark")
# The ink that reads best on a colour depends on the theme, so here each such ink is a role too.
EITHER_THEME = Palette(DARK.colours, len(DARK.colours) + np.arange(len(DARK.colours), dtype="u1"))
NAMED_ROLES = {
    "paper": PAPER, "text": TEXT, "muted": MUTED, "faint": FAINT, "accent": ACCENT, "mark": MARK,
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


class Shot(NamedTuple):
    """What is on show while one state is selected."""

    board: Canvas
    panel: Canvas
    boxes: dict[int, Box]
    outlined: list[int]  # that state and those that it read, unless the board has them marked


class Frame(NamedTuple):
    where: str
    line: str
    detail: str
    shots: dict[int, Shot]
    first: int  # the state that is shown until the reader picks one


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
        width=BOARD_WIDTH + PANEL_WIDTH,
        height=2 * HEIGHT,
        data=b64encode(gzip.compress(data.encode(), compresslevel=4, mtime=0)).decode(),
        script=folder.joinpath("player.js").read_text("utf-8"),
    )


def _data(recording: Recording) -> dict[str, Any]:
    rows, pictures, layouts, frames = Numbering(), Numbering(), Numbering(), []

    def picture(canvas: Canvas) -> int:
        return pictures[tuple(rows[tuple(row)] for row in canvas.runs())]

    for frame in recording.frames:
        boards = {shot.board: shot.boxes for shot in frame.shots.values()}
        stored = {
            board: {"board": picture(board), "boxes": layouts[tuple(boxes.items())]}
            for board, boxes in boards.items()
        }
        shots = {
            state: stored[shot.board] | {"panel": picture(shot.panel), "outlined": shot.outlined}
            for state, shot in frame.shots.items()
        }
        words = {name: printable(getattr(frame, name)) for name in ("where", "line", "detail")}
        frames.append(words | {"shots": shots, "first": frame.first})
    return {
        "frames": frames,
        "end": recording.end,
        "pictures": list(pictures),
        "rows": [[(spread(text), style) for text, style in row] for row in rows],
        "layouts": list(layouts),
        "blocks": BLOCKS,
        "panelLeft": BOARD_WIDTH,
    }


def _colours() -> str:
    """A CSS variable for each role of `EITHER_THEME`."""
    light, dark = (
        [*each.colours, *(each.colours[ink] for ink in each.ink_on)] for each in (LIGHT, DARK)
    )
    roles = {str(role): role for role in range(len(light))} | NAMED_ROLES
    return "".join(f"--{name}:light-dark({light[n]},{dark[n]});" for name, n in roles.items())

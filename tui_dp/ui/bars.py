"""The bars above and below the panes. Each paints again only if what it says has changed."""

import textwrap
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from textual.message import Message

from ..base.text import printable
from ..scene.scene import Scene
from ..session.session import Timeline
from ..views.canvas import Canvas, Span
from ..views.palette import ACCENT, BAD, BOLD, GOOD, MUTED, TEXT
from ..views.panel.charts import draw_timeline, timeline_width
from . import keys
from .header import draw_header
from .widgets import CanvasWidget, hints

BAR_ROWS = 5  # the header, the timeline, two of status, and the keys


class Status(NamedTuple):
    """The two status lines. A headline that is too long for one takes the place of the detail."""

    headline: str
    ink: int = TEXT
    detail: str = ""
    advice: tuple[keys.Hint, ...] = ()  # what is worth pressing next, shown where there is room


class HeaderBar(CanvasWidget):
    """The environment, the algorithm, and the place in the run."""

    def update(self, scene: Scene, speed: float | None, ascii_only: bool) -> None:
        """Show this scene. `speed` is in steps a second, or None unless the run is playing."""
        self.show_new((scene, speed), partial(draw_header, scene, speed, ascii_only))


class TimelineBar(CanvasWidget):
    """A track of the steps so far, which can be clicked and dragged."""

    class Scrubbed(Message):
        """The user pointed this share of the way along the track."""

        def __init__(self, share: float) -> None:
            super().__init__()
            self.share = share

    def update(self, timeline: Timeline) -> None:
        """Show this timeline."""
        self.show_new(timeline, lambda width, _: draw_timeline(timeline, width))

    def pointed(self, x: int, y: int, dragged: bool) -> None:
        share = (x - 1) / max(timeline_width(self.size.width) - 1, 1)
        self.post_message(self.Scrubbed(max(0, min(share, 1))))


class StatusBar(CanvasWidget):
    """Two lines on what has just happened."""

    def update(self, status: Status, keymap: dict[str, str] | None = None) -> None:
        """Show this status, with the keys as the user has remapped them."""
        self.show_new(status, partial(_draw_status, status, keymap or {}))


class KeyBar(CanvasWidget):
    """The keys that are most useful now, and always those for help and quitting."""

    def update(self, offered: Sequence[keys.Hint], keymap: dict[str, str]) -> None:
        """Show as many of the hints as fit, with the keys as the user has remapped them."""

        def paint(width: int, height: int) -> Canvas:
            shown = [*offered, keys.Hint("help"), keys.Hint("quit")]
            pairs = [(keys.shown(hint.action, keymap), hint.word or hint.action) for hint in shown]
            return hints(pairs, always=2)(width, height)

        self.show_new(offered, paint)


def _draw_status(status: Status, keymap: dict[str, str], width: int, height: int) -> Canvas:
    canvas = Canvas(width, height)
    first, *rest = textwrap.wrap(printable(status.headline), max(width - 2, 1)) or [""]
    ends = [canvas.write(0, 1, first, status.ink, BOLD if status.ink in (GOOD, BAD) else 0)]
    if rest:
        ends.append(canvas.write(1, 1, " ".join(rest), status.ink))
    else:
        ends.append(canvas.write(1, 1, status.detail, MUTED))
    if ends[1] == 1:
        canvas.line(1, 1, _advice(status.advice, keymap, width - 2))
    else:  # Both lines have words, so the advice goes after the shorter.
        y = int(ends[1] <= ends[0])
        if spans := _advice(status.advice, keymap, width - ends[y] - 4):
            canvas.line(y, ends[y], [(" · ", MUTED), *spans])
    return canvas


def _advice(advice: Sequence[keys.Hint], keymap: dict[str, str], room: int) -> list[Span]:
    """As many of the hints as fit, as a sentence."""
    spans: list[Span] = []
    for hint in advice:
        lead, key = ", or " if spans else "press ", keys.shown(hint.action, keymap)
        room -= len(f"{lead}{key} {hint.word}")
        if room >= 0:
            spans += [(lead, MUTED), (key, ACCENT, BOLD), (f" {hint.word}", MUTED)]
    return spans

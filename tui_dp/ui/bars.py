"""The bars above and below the panes. Each paints again only if what it says has changed."""

import math
import textwrap
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from textual import events
from textual.message import Message

from ..base.text import at_most, printable
from ..scene.scene import Scene
from ..scene.titles import method_title
from ..scene.words import nouns
from ..session.session import Timeline
from ..views.canvas import Canvas, Span
from ..views.palette import ACCENT, BAD, BOLD, GOOD, MUTED, TEXT
from ..views.panel.charts import draw_timeline, timeline_width
from ..views.slider import MARGIN, Strip, draw_strip, track_width
from . import keys
from .widgets import CanvasWidget, hints

BAR_ROWS = 5  # the header, the timeline, two of status, and the keys
SLIDER_ROWS = 3
LEAST_NAME_COLUMNS = 16


class Status(NamedTuple):
    """The two status lines. A headline that is too long for one takes the place of the detail."""

    headline: str
    ink: int = TEXT
    detail: str = ""
    advice: tuple[keys.Hint, ...] = ()  # what is worth pressing next, shown where there is room
    more: keys.Hint | None = None  # shows all of a detail that is too long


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
        ends.append(canvas.write(1, 1, _detail(status, keymap, width - 2), MUTED))
    if ends[1] == 1:
        canvas.line(1, 1, _advice(status.advice, keymap, width - 2))
    else:  # Both lines have words, so the advice goes after the shorter.
        y = int(ends[1] <= ends[0])
        if spans := _advice(status.advice, keymap, width - ends[y] - 4):
            canvas.line(y, ends[y], [(" · ", MUTED), *spans])
    return canvas


def _detail(status: Status, keymap: dict[str, str], room: int) -> str:
    """If a key shows the rest, only the whole clauses that fit."""
    detail, more = status.detail, status.more
    if not more or len(detail) <= room:
        return detail
    ending = f" … {keys.shown(more.action, keymap)} {more.word}"
    start = detail[: max(room - len(ending) + 1, 0)]
    return (start.rpartition(";")[0] or start.rpartition(" ")[0]) + ending


def _advice(advice: Sequence[keys.Hint], keymap: dict[str, str], room: int) -> list[Span]:
    """As many of the hints as fit, as a sentence."""
    spans: list[Span] = []
    for hint in advice:
        lead, key = ", or " if spans else "press ", keys.shown(hint.action, keymap)
        room -= len(f"{lead}{key} {hint.word}")
        if room >= 0:
            spans += [(lead, MUTED), (key, ACCENT, BOLD), (f" {hint.word}", MUTED)]
    return spans


class SliderBar(CanvasWidget):
    """A track that can be clicked and dragged. It is hidden while there is no slider."""

    class Pointed(Message):
        """The user pointed this share of the way along the track.

        A click is meant for a switch that lies within `reach`, which is a share too.
        """

        def __init__(self, share: float, reach: float) -> None:
            super().__init__()
            self.share, self.reach = share, reach

    class Scrolled(Message):
        """The wheel turned a notch up (1) or down (-1)."""

        def __init__(self, steps: int) -> None:
            super().__init__()
            self.steps = steps

    def update(self, strip: Strip | None) -> None:
        """Show this strip, or nothing."""
        self.display = strip is not None
        if strip:
            self.show_new(strip, partial(draw_strip, strip))

    def pointed(self, x: int, y: int, dragged: bool) -> None:
        if y == 0 and not dragged:  # That row has only words.
            return
        column = 1 / max(track_width(self.size.width) - 1, 1)
        self.post_message(self.Pointed((x - MARGIN) * column, reach=0 if dragged else column / 2))

    def on_mouse_down(self, event: events.MouseDown | events.MouseMove) -> None:
        if isinstance(event, events.MouseDown):
            self.capture_mouse()  # A drag goes on if the hand strays from the track.

    def on_mouse_move(self, event: events.MouseMove) -> None:
        event.prevent_default()
        if self.app.mouse_captured is self:
            super().on_mouse_down(event)

    def on_mouse_up(self) -> None:
        self.release_mouse()

    def on_hide(self) -> None:
        self.release_mouse()

    def on_mouse_scroll_up(self) -> None:
        self.post_message(self.Scrolled(1))

    def on_mouse_scroll_down(self) -> None:
        self.post_message(self.Scrolled(-1))


def draw_header(
    scene: Scene, speed: float | None, ascii_only: bool, width: int, height: int
) -> Canvas:
    """The name and the algorithm are cut where room is short, but never the tags."""
    canvas = Canvas(width, height)
    name, tags = scene.env.name, _tags(scene)
    pace, gain = _pace(speed), _gain(scene, ascii_only)
    ways = _ways_to_say_how(scene, with_gain=bool(gain))
    where = _joined(pace, gain, scene.where)
    if min(len(name), LEAST_NAME_COLUMNS) + len(tags + ways[-1] + where) + 5 > width:
        # The status lines have the gain too.
        where, ways = _joined(pace, scene.where), _ways_to_say_how(scene, with_gain=False)
    end = max(canvas.right(0, f"{where} ", _ink(scene), BOLD), len(tags) + 2)
    how = next((way for way in ways if len(name + tags + way) + 4 <= end), ways[-1])
    # The name and the algorithm get canvases of their own, which cut them off where they must end.
    left = Canvas(end - 1, 1)
    room = left.width - len(tags)
    title = Canvas(max(room - len(how) - 2, min(room, LEAST_NAME_COLUMNS)), 1)
    after_name = min(title.write(0, 1, name, TEXT, BOLD), title.width)
    left.paste(0, 0, title)
    after_tags = left.write(0, after_name, tags, ACCENT, BOLD)
    centred = min((width - len(how)) // 2, left.width - len(how))
    left.write(0, max(after_tags + 2, centred), how, MUTED)
    canvas.paste(0, 0, left)
    return canvas


def _gain(scene: Scene, ascii_only: bool) -> str:
    """The average a step so far, if that is sought and is the same from every state."""
    if scene.gain is None or scene.caveat or scene.cursor is not None:
        return ""
    words, step = f"{nouns(scene.env).gain} {scene.gain:.6g}", scene.step
    sign = "+/-" if ascii_only else "±"  # The usual stand-in, +, would read as a sum.
    if scene.solution:
        return f"{words} {sign} {at_most(scene.solution.error_bound)}"
    if step.kind == "sweep" and not scene.env.mdp.has_ends:
        return f"{words} {sign} {at_most(step.span / 2)}"
    return f"{words} so far"


def _tags(scene: Scene) -> str:
    """What no number on the screen may be read without."""
    tags = " · costs" if scene.env.costs else ""
    return f"{tags} · approximation" if scene.env.approximation else tags


def _ways_to_say_how(scene: Scene, with_gain: bool) -> list[str]:
    """The algorithm and the criterion, the longest way first."""
    method, gamma = scene.method, f"γ {scene.gamma:g}"
    bare = with_gain  # The gain beside it says what is sought.
    titles = [method_title(method, brief, bare) for brief in (False, True)]
    if not scene.criterion.has_gamma:
        return titles
    return [_joined(title, gamma) for title in filter(None, [*titles, method.criterion_label])]


def _joined(*parts: str) -> str:
    return " · ".join(filter(None, parts))


def _pace(speed: float | None) -> str:
    if speed is None:
        return ""
    return f"▸ {speed:g}/s" if speed < math.inf else "▸ full speed"


def _ink(scene: Scene) -> int:
    step = scene.step
    if step.converged:
        return GOOD
    return BAD if step.stop and step.stop.failed else ACCENT

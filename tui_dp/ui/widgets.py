"""Widgets that show a canvas."""

from collections.abc import Callable, Sequence
from typing import Any

from rich.segment import Segment
from textual import events
from textual.content import Content
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from ..base.text import printable
from ..draw.canvas import Canvas, spread
from ..draw.palette import ACCENT, BOLD, MUTED, Palette, palette

Painter = Callable[[int, int], Canvas]


class View(Widget):
    """Paints once for each change or resize, and hands Textual finished lines."""

    ALLOW_SELECT = False

    class Pointed(Message):
        """The mouse went down here, or was dragged here."""

        def __init__(self, view: "View", x: int, y: int, dragged: bool) -> None:
            super().__init__()
            self.view, self.x, self.y, self.dragged = view, x, y, dragged

    class Scrolled(Message):
        def __init__(self, view: "View", down: int) -> None:
            super().__init__()
            self.view, self.down = view, down

    def __init__(self, painter: Painter = Canvas, **options: Any) -> None:
        super().__init__(**options)
        self.painter, self._titles = painter, ("", "")
        self._strips: list[Strip] = []
        self._painted: object = None

    @property
    def palette(self) -> Palette:
        return palette(self.app.theme)

    def show(self, painter: Painter) -> None:
        self.painter, self._painted = painter, None
        self.refresh()

    def entitle(self, title: str, subtitle: str = "") -> None:
        if (titles := (title, subtitle)) != self._titles:
            self._titles = titles
            self.border_title, self.border_subtitle = (
                each and Content(printable(each)) for each in titles
            )

    def render_lines(self, crop: Region) -> list[Strip]:
        if self._painted != (key := (self.size, self.app.theme)):
            style, canvas = self.palette.style, self.painter(*self.size)
            self._painted = key
            self._strips = [
                Strip([Segment(text, style(look)) for text, look in row], canvas.width)
                for row in canvas.runs()
            ]
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        return (
            self._strips[y]
            if y < len(self._strips)
            else Strip.blank(self.size.width, self.rich_style)
        )

    def on_mouse_down(self, event: events.MouseDown | events.MouseMove) -> None:
        if event.button == 1 and (offset := event.get_content_offset(self)) is not None:
            self.post_message(self.Pointed(self, *offset, isinstance(event, events.MouseMove)))

    def on_mouse_move(self, event: events.MouseMove) -> None:
        self.on_mouse_down(event)

    def on_mouse_scroll_down(self) -> None:
        self.post_message(self.Scrolled(self, 1))

    def on_mouse_scroll_up(self) -> None:
        self.post_message(self.Scrolled(self, -1))


def hints(offered: Sequence[tuple[str, str]], always: int = 0) -> Painter:
    """Keys with what they do. The last `always` of them are kept when the rest do not fit."""

    def paint(width: int, height: int) -> Canvas:
        canvas, kept = Canvas(width, height), list(offered)
        while (
            len(kept) > always and sum(len(spread(key + word)) + 3 for key, word in kept) >= width
        ):
            del kept[-always - 1]
        canvas.line(
            0,
            1,
            [span for key, word in kept for span in ((key, ACCENT, BOLD), (f" {word}  ", MUTED))],
        )
        return canvas

    return paint

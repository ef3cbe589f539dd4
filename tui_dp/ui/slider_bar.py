"""The bar that shows a slider, and reports what the mouse does there."""

from functools import partial

from textual import events
from textual.message import Message

from ..views.slider import MARGIN, Strip, draw_strip, track_width
from .widgets import CanvasWidget

SLIDER_ROWS = 3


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

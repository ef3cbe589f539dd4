"""What the main screen shows. Actions change it, and the screen draws it."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..base.arrays import Floats, Mask
from ..model.environment import Environment
from ..results.rollout import Episode
from ..scene.display import Selection
from ..scene.scene import Quantity, Scene
from ..session.session import Timeline
from ..views.view import View, table_for, view_for
from .bars import Status

STEP_SECONDS, LONGEST_SECONDS = 0.3, 10.0


@dataclass
class Playback:
    """An episode, and how much of it has been shown."""

    episode: Episode
    count: int = 0  # of the moves that have been shown
    paused: bool = False
    odds: str = "working out the exact odds …"
    _clock: float = field(default_factory=time.monotonic)

    @property
    def over(self) -> bool:
        """Whether every move has been shown."""
        return self.count == self.episode.steps

    def tick(self) -> bool:
        """Make the moves that are due. Says whether there were any."""
        now, pace = (
            time.monotonic(),
            min(STEP_SECONDS, LONGEST_SECONDS / max(self.episode.steps, 1)),
        )
        if self.paused or self.over:
            self._clock = now
            return False
        due = int((now - self._clock) / pace)
        self._clock += due * pace
        self.count = min(self.count + due, self.episode.steps)
        return due > 0

    def move(self, by: int) -> None:
        """Pause, and go so many moves on, or back if negative."""
        self.paused, self.count = True, max(0, min(self.count + by, self.episode.steps))

    def pause_or_resume(self) -> None:
        """Stop the agent if it is moving, or else let it go on."""
        self.paused = not self.paused


@dataclass(frozen=True)
class ViewOptions:
    """How the user has chosen to look at the run. They outlast steps, edits and reloads."""

    view: View[Any]
    quantity: Quantity
    selection: Selection
    zoom: int | None = None  # None fits the view to its pane
    panels: bool | None = None  # None shows them if there is room
    picture: "ViewOptions | None" = None  # what to go back to, while the table stands in for it

    def seen_through(self, view: View[Any]) -> "ViewOptions":
        """The options for another view of the same environment, with the same state selected."""
        if view is self.view:
            return self
        state = self.selection.state
        selection = None if state is None else view.select(state)
        return replace(
            self,
            view=view,
            quantity=self._quantity_in(view),
            selection=selection or view.nearest(Selection(state=state)),
            zoom=None,
        )

    def with_table_toggled(self) -> "ViewOptions":
        """The options for the table in place of the picture, or for the picture again."""
        if self.picture:
            selection = self.seen_through(self.picture.view).selection
            return replace(self.picture, selection=selection, panels=self.panels)
        table = table_for(self.view)
        return self if table is self.view else replace(self.seen_through(table), picture=self)

    def carried_to(self, env: Environment) -> "ViewOptions":
        """The nearest options that are valid for another version of the environment."""
        picture = self.picture.carried_to(env) if self.picture else None
        view = table_for(picture.view) if picture else view_for(env)
        view = view.arranged_like(self.view)
        return replace(
            self,
            view=view,
            picture=picture,
            quantity=self._quantity_in(view),
            selection=view.nearest(self.selection),
            zoom=self.zoom if type(view) is type(self.view) else None,
        )

    def _quantity_in(self, view: View[Any]) -> Quantity:
        is_drawn = self.quantity in (*view.quantities, *view.extras)
        return self.quantity if is_drawn else view.quantities[0]

    def suited_to(self, scene: Scene) -> "ViewOptions":
        """Without a quantity that only another criterion has."""
        picture = self.picture.suited_to(scene) if self.picture else None
        quantity = self.quantity if scene.offers(self.quantity) else self.view.quantities[0]
        return replace(self, quantity=quantity, picture=picture)


@dataclass(frozen=True, eq=False)
class Overlay:
    """The results of a check, a slide or many episodes, which are drawn over the run."""

    wrong: Mask | None = None
    visits: Floats | None = None
    returns: Sequence[float] = ()
    flipped: Mask | None = None  # the states whose best action a slider has just changed


NO_OVERLAY = Overlay()


class ScreenState:
    """Belongs to the screen's thread. The overlay, playback, notice and error last for one step."""

    def __init__(self, timeline: Timeline, on_clear: Callable[[], object]) -> None:
        """`on_clear` cancels any work whose result `clear` has made needless."""
        self.timeline, self._on_clear = timeline, on_clear
        view = view_for(self.env)
        self.options = ViewOptions(view, view.first_quantity, view.first_selection)
        self.overlay = NO_OVERLAY
        self.playback: Playback | None = None
        self.notice: Status | None = None
        self.error: Exception | None = None

    @property
    def env(self) -> Environment:
        """The environment on the screen, with any edits."""
        return self.timeline.scene.env

    @property
    def comparing(self) -> bool:
        """Whether two runs are shown."""
        return len(self.timeline.runs) > 1

    def move_to(self, timeline: Timeline) -> None:
        """Show another timeline. The selection follows a single backup."""
        old, self.timeline = self.timeline, timeline
        if _place(old) != _place(timeline):
            self.clear()
        if old.scene.env is not self.env:
            self.options = self.options.carried_to(self.env)
        self.options = self.options.suited_to(timeline.scene)
        state = timeline.scene.backed_up
        if state is not None and old.scene.cursor != timeline.scene.cursor:
            self.select(self.options.view.select(state))

    def select(self, selection: Selection | None) -> None:
        """Move the selection, unless given None, and put away a rollout that is over."""
        if selection:
            self.options = replace(self.options, selection=selection)
        if self.playback and self.playback.over:
            self.clear()

    def clear(self) -> None:
        """Take away all that is laid over the run."""
        self.overlay, self.playback, self.notice, self.error = NO_OVERLAY, None, None, None
        self._on_clear()

    def announce(self, notice: Status, overlay: Overlay = NO_OVERLAY) -> None:
        """Show a result, in place of whatever was laid over the run."""
        self.clear()
        self.notice, self.overlay = notice, overlay


def _place(timeline: Timeline) -> tuple[object, ...]:
    scene = timeline.scene
    return scene.env, timeline.position, scene.cursor, scene.gamma, scene.method

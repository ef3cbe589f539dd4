"""The main screen. It passes keys and clicks to its modes, and its state to its widgets."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.message import Message
from textual.screen import Screen

from ..base.errors import CriterionError, InputError
from ..base.progress import COMPILING
from ..base.text import printable
from ..session.preferences import Preferences
from ..session.session import Timeline
from ..session.workbench import Workbench
from ..views.canvas import bar
from ..views.palette import ACCENT, BAD
from . import keys
from .actions.configuring import ConfigureActions
from .actions.files import FileActions
from .actions.recovery import Recovery
from .actions.viewing import ViewActions
from .bars import (
    BAR_ROWS,
    SLIDER_ROWS,
    HeaderBar,
    KeyBar,
    SliderBar,
    Status,
    StatusBar,
    TimelineBar,
)
from .driver import Driver
from .jobs import Jobs, complaint
from .modes import Mode
from .modes.editing import EditingMode
from .modes.rollout import RolloutMode
from .modes.running import RunningMode
from .modes.sliding import SlidingMode
from .panes import PaneContents, Panes, ViewPane
from .questions import Questions
from .state import ScreenState
from .undecided import Undecided

TICK_SECONDS = 0.05  # between moves of the progress bar, or of a rollout's agent
WATCH_SECONDS = 0.3  # between looks at the environment's file
QUIET_SECONDS = 0.3  # Work that takes less shows no progress.
LONG_SECONDS = 3  # A run to the end that takes more is offered a faster way.
NO_LEGEND = "only a grid in a text file has a legend to change."


class RunScreen(Screen[None]):
    """Every change goes through `perform`, which then draws, so no action draws for itself."""

    BINDINGS: ClassVar[list[BindingType]] = list(keys.BINDINGS)
    BLANK = True  # The widgets cover it, so Textual need not draw it beneath them.

    class OpenAnother(Message):
        """The user wants to pick another environment."""

    class ShowLegend(Message):
        """The user wants to say how the open file is read."""

        def __init__(self, file: Undecided) -> None:
            super().__init__()
            self.file = file

    def __init__(self, workbench: Workbench, timeline: Timeline, preferences: Preferences) -> None:
        """`timeline` is shown first. From now on, only the driver may touch the workbench."""
        super().__init__()
        self.preferences, self.registry = preferences, workbench.registry
        self.header, self.panes = HeaderBar(id="header"), Panes()
        self.timeline_bar = TimelineBar(id="timeline")
        self.slider_bar = SliderBar(id="slider")  # takes the timeline's place
        self.status_bar, self.key_bar = StatusBar(id="status"), KeyBar(id="keys")
        self.form_columns = 0  # left free for the settings form

        self.driver = driver = Driver(workbench, owner=self, failed=self.failed)
        self.state = state = ScreenState(timeline, on_clear=driver.odds_jobs.cancel)
        questions = Questions(
            self.app, pause=driver.pause, perform=self.perform, make_room=self._make_room
        )
        self.running = RunningMode(state, driver, questions)
        self.rollout = RolloutMode(state, driver)
        self.editing = EditingMode(state, driver, questions)
        searches = Jobs(self, self.failed)
        self.sliding = SlidingMode(
            state,
            driver,
            questions,
            registry=workbench.registry,
            searches=searches,
            keymap=preferences.keys,
        )
        # The first one wins.
        self.modes: list[Mode] = [self.sliding, self.editing, self.rollout, self.running]
        self.viewing = ViewActions(state, driver, questions, self.panes)
        self.configuring = ConfigureActions(state, driver, questions, self.editing, self.sliding)
        self.files = FileActions(state, driver, questions)
        drafts = preferences.path.parent / "drafts"
        self.recovery = Recovery(state, driver, questions, folder=drafts, warn=self._warn)

    def compose(self) -> ComposeResult:
        yield from (self.header, self.panes, self.timeline_bar, self.slider_bar)
        yield from (self.status_bar, self.key_bar)

    def on_mount(self) -> None:
        self.set_interval(TICK_SECONDS, self._tick)
        self.set_interval(WATCH_SECONDS, self._watch_file)
        self.perform(self.recovery.offer_draft)

    def on_unmount(self) -> None:
        self.sliding.searches.cancel()
        self.driver.close()

    def handlers(self) -> keys.Handlers:
        """What each action does just now."""
        handlers: keys.Handlers = {"copy": self._copy, "open": self._open, "quit": self.leave}
        handlers["legend"] = self._legend
        handlers |= self.viewing.handlers() | self.configuring.handlers() | self.files.handlers()
        for mode in reversed(self.modes):
            handlers |= mode.handlers()
        if not self.sliding.active:  # A slider breaks off its own work as it is undone.
            handlers["close"] = partial(self._close, otherwise=handlers["close"])
        return handlers

    def action_perform(self, action: str) -> None:
        """Do the action that has this id in `keys.py`."""
        self.perform(self.handlers()[action])

    def perform(self, change: Callable[[], object]) -> None:
        """Make a change, report any bad input that it raises, and draw the result."""
        try:
            change()
        except InputError as error:
            self.failed(error)
        self._draw()

    def failed(self, error: Exception) -> None:
        """Put the error on the status lines, and in a notification too if it is too long."""
        self.state.error, words = error, complaint(error)
        if len(words) > 2 * self.size.width - 20:
            self.notify(printable(words), severity="error", markup=False, timeout=15)

    def leave(self) -> None:
        """Quit, but ask first if edits would be lost."""
        self.editing.unless_unsaved("Quit", then=self.app.exit)

    def _open(self) -> None:
        self.editing.unless_unsaved(
            "Open another", then=lambda: self.post_message(self.OpenAnother())
        )

    def _legend(self) -> None:
        saved, gamma = self.driver.status.saved, self.driver.status.gamma
        if not (saved.path and saved.source):
            raise InputError(NO_LEGEND)

        def guessed(file: Undecided) -> None:
            if not file.legend:
                raise InputError(NO_LEGEND)
            show = partial(self.post_message, self.ShowLegend(file))
            self.editing.unless_unsaved("Read the file anew", then=show)

        file = Undecided(saved.source, saved.settings, None if gamma == saved.gamma else gamma)
        self.driver.pause()
        self.driver.file_jobs.submit(partial(file.guessed, self.registry), then=guessed)

    def _copy(self) -> None:
        if text := self.panes.main.as_text():
            self.app.copy_to_clipboard(text)
            self.state.notice = Status("copied the board, if this terminal allows it (OSC 52)")

    def _close(self, otherwise: Callable[[], object]) -> None:
        if self.driver.jobs.busy:
            self.driver.cancel()
        elif self.state.playback or self.state.notice:
            self.state.clear()
        else:
            otherwise()
        self.state.error = None

    def _make_room(self, columns: int) -> None:
        self.form_columns = columns
        self.panes.styles.margin = (0, columns, 0, 0)
        self._draw()

    def _watch_file(self) -> None:
        # A reload would put the values of the form or of the slider out of date.
        if not (self.form_columns or self.sliding.active):
            self.files.reload_if_changed()

    def _warn(self, words: str) -> None:
        self.notify(printable(words), severity="warning", markup=False, timeout=15)

    def on_key(self, event: events.Key) -> None:
        if take_brush := self.editing.brush_for(event.key):
            event.stop()
            self.perform(take_brush)

    def on_view_pane_picked(self, event: ViewPane.Picked) -> None:
        options = self.state.options
        selection = options.view.nearest(event.selection)  # The map may have been reloaded since.
        self.perform(partial(self.state.select, selection))
        if not event.dragged or selection.cell != options.selection.cell:
            self.perform(self.editing.paint)

    def on_view_pane_scrolled(self, event: ViewPane.Scrolled) -> None:
        down = event.down * self.state.options.view.wheel_step
        self.perform(partial(self.viewing.move, down=down, right=0))

    def on_timeline_bar_scrubbed(self, event: TimelineBar.Scrubbed) -> None:
        if not self.editing.active:
            self.perform(partial(self.running.scrub_to, event.share))

    def on_slider_bar_pointed(self, event: SliderBar.Pointed) -> None:
        self.perform(partial(self.sliding.point_at, event.share, event.reach))

    def on_slider_bar_scrolled(self, event: SliderBar.Scrolled) -> None:
        self.perform(partial(self.sliding.move, event.steps))

    def on_driver_moved(self, message: Driver.Moved) -> None:
        self.perform(partial(self.state.move_to, message.timeline))
        self.viewing.keep_quantity_ready()
        self.driver.shown()

    def on_jobs_call(self, message: Jobs.Call) -> None:
        self.perform(message.action)

    def on_jobs_idle(self) -> None:
        self._draw()

    def on_resize(self) -> None:
        self._draw()

    def _tick(self) -> None:
        agent_moved = self.state.playback and self.state.playback.tick()
        if agent_moved or self.driver.jobs.busy:
            self._draw()

    def _draw(self) -> None:
        state, playback, size = self.state, self.state.playback, self.app.size
        options = state.options
        if options.quantity == "long run" and state.timeline.quantity != "long run":
            # It is on its way, and is too slow to find on this thread.
            options = replace(options, quantity=options.view.quantities[0])
        if self.form_columns:  # The form takes the panels' place, and the board fits the rest.
            options = replace(options, panels=False, zoom=None)
        strip = self.sliding.strip()
        self.slider_bar.update(strip)
        self.timeline_bar.display = strip is None
        bar_rows = BAR_ROWS + SLIDER_ROWS - 1 if strip else BAR_ROWS
        layer_keys = [keys.shown(key, self.preferences.keys) for key in ("layer_back", "layer_on")]
        self.panes.update(
            PaneContents(
                timeline=state.timeline,
                options=options,
                overlay=state.overlay,
                episode=playback.episode if playback else None,
                moves=playback.count if playback else 0,
                room=(max(size.width - self.form_columns, 1), size.height - bar_rows),
                shaded=self.preferences.ascii or self.app.no_color,
                layer_keys=" or ".join(layer_keys),
            )
        )
        speed = self.driver.speed if self.driver.playing else None
        self.header.update(state.timeline.scene, speed, self.preferences.ascii)
        self.timeline_bar.update(state.timeline)
        self.status_bar.update(self._status(), self.preferences.keys)
        hints = next(hints for mode in self.modes if (hints := mode.hints()))
        self.key_bar.update(hints, self.preferences.keys)

    def _status(self) -> Status:
        """The most pressing thing that there is to say."""
        jobs, state = self.driver.jobs, self.state
        task, done = jobs.progress
        seconds = time.monotonic() - jobs.began if jobs.busy else 0
        if seconds > QUIET_SECONDS and task and not self.driver.playing:
            progress = "" if done is None else f" {bar(done, 20):░<20} {done:.0%}"
            key = keys.shown("close", self.preferences.keys)
            is_long = seconds > LONG_SECONDS and task != COMPILING
            shortcut = self.running.shortcut() if is_long else ()
            return Status(f"{task}{progress} … {key} cancels", ink=ACCENT, advice=shortcut)
        if state.error:
            # A solver's advice names options of the command line, for which the app has one key.
            can_switch = isinstance(state.error, CriterionError)
            advice = (keys.Hint("criterion", "to switch"),) if can_switch else ()
            return Status(complaint(state.error), ink=BAD, advice=advice)
        if state.notice and not state.playback:
            return state.notice
        modes = (self.rollout, self.sliding, self.editing)
        return next(filter(None, (mode.status() for mode in modes)), None) or self.running.status()

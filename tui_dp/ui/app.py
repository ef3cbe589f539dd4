"""The app: the way between the picker and a run, and ending in good order."""

from __future__ import annotations

import asyncio
import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from rich.segment import Segment
from textual.app import App, SystemCommand
from textual.color import Color
from textual.filter import LineFilter, NoColor
from textual.screen import Screen
from textual.theme import BUILTIN_THEMES, Theme

from ..base.errors import InputError
from ..base.kernel import this_thread
from ..base.signals import end_now, ending_in_order
from ..base.text import printable
from ..homework import judge_for
from ..host.registry import Registry
from ..model.environment import Environment
from ..session.carrying import for_another
from ..session.preferences import THEMES, Preferences, default_path
from ..session.session import Session
from ..session.workbench import Workbench
from ..solvers.method import Method
from ..views import palette as colour
from ..views.canvas import to_ascii
from . import keys
from .driver import WRITING
from .opening import Opened
from .run import RunScreen
from .undecided import Undecided, file_named

MethodFor = Callable[[Environment | None], Method]

STDIN = 0


class DPApp(App[None]):
    """Shows the picker or a run. `method` gives the method for the first environment."""

    CSS_PATH = "app.tcss"
    TITLE = "tui-dp"

    def __init__(
        self,
        registry: Registry,
        preferences: Preferences,
        method: MethodFor,
        gamma: float | None = None,
    ) -> None:
        self.preferences, self._ascii_only = preferences, AsciiOnly()
        super().__init__()
        self.registry, self.method, self.gamma = registry, method, gamma
        self.set_class(preferences.ascii, "ascii", update=False)
        self.first: Opened | Undecided | None = None
        self.run_screen: RunScreen | None = None
        self._told_to_end = self._winding_up = False
        for name in THEMES:
            self.register_theme(theme_named(name))
        if self.no_color or preferences.theme != "dark":
            self.theme = "terminal" if self.no_color else preferences.theme
        else:  # Textual starts dark too, so it can be spared parsing every style twice.
            self.set_reactive(App.theme, "dark")
            self.stylesheet.set_variables(self.get_css_variables())

    async def run_async(self, **options: Any) -> None:
        """If a signal or a crash ends the app, its unsaved edits are kept."""
        with ending_in_order(self._end_on_signal):
            try:
                await super().run_async(**options)
            finally:
                self._winding_up = True
                with WRITING:
                    if self._told_to_end or self.return_code != 0:
                        self._keep_edits()

    def exit(self, *arguments: Any, **options: Any) -> None:
        """Work is ended first, since what it printed from now on would land on the terminal."""
        if self.run_screen:
            self.run_screen.driver.close()
        super().exit(*arguments, **options)

    def _end_on_signal(self, number: int) -> None:
        self._told_to_end = True
        if self._winding_up:
            return
        if os.isatty(STDIN):
            asyncio.get_running_loop().call_soon_threadsafe(self.exit)
            return
        # The terminal is gone, so there is none to restore. Textual would try, and then wait for
        # ever on its output thread, which dies at the first write that fails.
        self._winding_up = True
        with WRITING:
            self._keep_edits()
            end_now(number)

    def _keep_edits(self) -> None:
        try:
            if not (self.run_screen and self.run_screen.recovery.keep_draft()):
                return
            news = "your unsaved edits are kept. Open the map again to restore them."
        except InputError as error:
            news = f"your unsaved edits could not be kept: {error}"
        with suppress(OSError):  # The terminal may be gone.
            print(f"tui-dp: {printable(news)}", file=sys.__stderr__, flush=True)

    def get_line_filters(self) -> Sequence[LineFilter]:
        # Textual would turn colours into greys, which are still colours.
        colours = [NoColor()] if self.no_color else super().get_line_filters()
        return [*colours, self._ascii_only] if self.preferences.ascii else colours

    def open(
        self, what: object, settings: Mapping[str, Any], gamma: float | None
    ) -> Opened | Undecided:
        """Load an environment and start a session on it, or say why its file does not open.

        It is slow, so it is never called on the screen's thread. Other faults raise InputError.
        """
        try:
            env = self.registry.load(what, settings)
        except InputError as error:
            if not (name := file_named(what, error)):
                raise
            return Undecided.after(error, name, settings, gamma).guessed(self.registry)
        return self._begin(env, gamma)

    def _begin(self, env: Environment, gamma: float | None) -> Opened:
        if self.run_screen:
            method = for_another(env, self.run_screen.driver.status.method)
        else:
            method = self.method(env)
            method.check_gamma(gamma)
        session = Session(env, gamma, method, self.preferences.history_mb * 2**20, judge_for)
        timeline = session.timeline()
        if env.path:
            self.preferences.opened(env.path)
        return Opened(session, timeline)

    def on_unmount(self) -> None:
        this_thread.may_wait = True

    def on_mount(self) -> None:
        this_thread.may_wait = False
        if self.preferences.keys:
            self.set_keymap(self.preferences.keys)
        if self.preferences.damage:
            self.notify(
                printable(self.preferences.damage), severity="warning", markup=False, timeout=15
            )
        if self._told_to_end:
            self.exit()
        elif self.first:
            self._opened(self.first)
        else:
            self.action_pick()

    def on_run_screen_open_another(self) -> None:
        self.action_pick()

    def action_pick(self) -> None:
        from .picker import Picker

        if self.run_screen:
            self.run_screen.driver.pause()
        picker = Picker(self.registry, self.preferences.recent, self.open, self.gamma)
        self.push_screen(picker, self._opened)

    def on_run_screen_show_legend(self, message: RunScreen.ShowLegend) -> None:
        if self.screen is self.run_screen:  # The key may have been pressed twice.
            self._show_legend(message.file)

    def _show_legend(self, file: Undecided) -> None:
        from .legend_screen import LegendScreen

        def answered(opened: Opened | None) -> None:
            if opened:
                self._opened(opened)
            elif file.error:  # Otherwise the file is open, and its run is shown again.
                self.action_pick()

        self.push_screen(LegendScreen(file, self.registry, self._begin), answered)

    def _own(self, method: Method) -> Method | None:
        """The user's own function, which stays on offer from one environment to the next."""
        if not method.definition.is_listed:
            return method
        own = self.run_screen.driver.status.own if self.run_screen else None
        return replace(own, policy=None) if own else None

    def _opened(self, opened: Opened | Undecided | None) -> None:
        if isinstance(opened, Undecided):
            self._show_legend(opened)
        elif opened:
            workbench = Workbench(self.registry, opened.session, self._own(opened.session.chosen))
            screen = RunScreen(workbench, opened.timeline, self.preferences)
            if self.run_screen:
                self.switch_screen(screen)
            else:
                self.push_screen(screen)
            self.run_screen, self.first, self.gamma = screen, None, None
        elif not self.run_screen:
            self.exit()

    async def action_quit(self) -> None:
        self.action_leave()

    def action_leave(self) -> None:
        if self.run_screen:
            self.run_screen.leave()
        else:
            self.exit()

    def action_help(self) -> None:
        from .help import Help

        self.push_screen(Help(self.preferences.keys))

    def action_next_theme(self) -> None:
        if not self.no_color:
            self.theme = THEMES[(THEMES.index(self.theme) + 1) % len(THEMES)]
            self.preferences.remember("theme", self.theme)

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        if not isinstance(screen, RunScreen):
            yield SystemCommand("Quit", "", self.action_leave)
            return
        for action in keys.ACTIONS.values():
            key = keys.shown(action.id, self.preferences.keys).replace("[", r"\[")
            yield SystemCommand(action.help, key, partial(screen.run_action, action.call))


def prepared(
    registry: Registry,
    what: object,
    settings: Mapping[str, Any],
    gamma: float | None,
    method: MethodFor,
    ascii_only: bool = False,
) -> DPApp:
    """An app that is ready to run, on `what` or else on the picker.

    Raises InputError here, before the terminal is taken over, for bad input that is not a file.
    """
    preferences = Preferences.load(default_path(), keys.ACTIONS)
    preferences.ascii |= ascii_only
    app = DPApp(registry, preferences, method, gamma)
    app.first = None if what is None else app.open(what, settings, gamma)
    return app


class AsciiOnly(LineFilter):
    """Converts what Textual's own widgets draw to ASCII."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [
            each if each.text.isascii() else Segment(to_ascii(each.text), each.style)
            for each in segments
        ]


def theme_named(name: str) -> Theme:
    """Textual's theme with the colours of our palette of this name."""
    if name == "terminal":
        base = BUILTIN_THEMES["ansi-dark"]
        roles = {"frame": "ansi_bright_black", "muted": "ansi_default"}
        return replace(base, name=name, primary="ansi_cyan", variables=base.variables | roles)
    ink = colour.palette(name).colours
    return Theme(
        name,
        primary=ink[colour.ACCENT],
        accent=ink[colour.MARK],
        foreground=ink[colour.TEXT],
        background=ink[colour.PAPER],
        surface=ink[colour.PAPER],
        success=ink[colour.GOOD],
        error=ink[colour.BAD],
        dark=name == "dark",
        variables={"frame": ink[colour.FAINT], "muted": ink[colour.MUTED]},
    )

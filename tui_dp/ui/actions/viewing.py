"""The actions that change how the run is seen, and leave the run alone."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import partial

from ...base.errors import InputError
from ...model.environment import Environment
from ..driver import Driver
from ..keys import Handlers
from ..panes import Panes
from ..questions import Questions
from ..state import ScreenState, ViewOptions

DIRECTIONS = {"left": (0, -1), "down": (1, 0), "up": (-1, 0), "right": (0, 1)}


class ViewActions:
    """Selecting, zooming and the like. The view decides what each of them means."""

    def __init__(
        self, state: ScreenState, driver: Driver, questions: Questions, panes: Panes
    ) -> None:
        self.state, self.driver, self.questions, self.panes = state, driver, questions, panes

    def handlers(self) -> Handlers:
        """What to call for each of these actions."""
        handlers: Handlers = {
            "find": self._find,
            "view": self._next_quantity,
            "zoom_in": partial(self._zoom, 1),
            "zoom_out": partial(self._zoom, -1),
            "layer_back": partial(self._change_layer, -1),
            "layer_on": partial(self._change_layer, 1),
            "turn": self._turn,
            "table": self._show_or_hide_table,
            "sort": self._sort,
            "panels": self._show_or_hide_panels,
        }
        for name, (down, right) in DIRECTIONS.items():
            handlers[name] = partial(self.move, down, right)
            handlers[f"page_{name}"] = partial(self._page, down, right)
        return handlers

    def move(self, down: int, right: int) -> None:
        """Move the selection, as by so many presses of the arrow keys."""
        options, drawing = self.state.options, self.panes.main.drawing
        self.state.select(options.view.move(options.selection, down, right, drawing))

    def _page(self, down: int, right: int) -> None:
        options = self.state.options
        if drawing := self.panes.main.drawing:
            self.state.select(options.view.page(options.selection, down, right, drawing))

    def _change_layer(self, by: int) -> None:
        options = self.state.options
        self.state.select(options.view.change_layer(options.selection, by))

    def _turn(self) -> None:
        options = self.state.options
        self._look(options.seen_through(options.view.turned()))

    def _show_or_hide_table(self) -> None:
        self._look(self.state.options.with_table_toggled())

    def _sort(self) -> None:
        """Only the table has an order, so this brings it up if it is not on the screen."""
        options = self.state.options
        if not options.picture:
            options = options.with_table_toggled()
        self._look(options.seen_through(options.view.resorted()))

    def _look(self, options: ViewOptions) -> None:
        self.state.options = options
        self.keep_quantity_ready()

    def keep_quantity_ready(self) -> None:
        """Have the driver prepare the quantity that is shown, from now on."""
        quantity = self.state.options.quantity
        if self.driver.quantity != quantity:
            self.driver.quantity = quantity
            self.driver.refresh()

    def _zoom(self, step: int) -> None:
        options = self.state.options
        if drawing := self.panes.main.drawing:
            zoom = options.view.zoomed(options.zoom, step, options.quantity, drawing)
            self.state.options = replace(options, zoom=zoom)

    def _next_quantity(self) -> None:
        options = self.state.options
        offered = options.view.offered(self.state.timeline.scene)
        quantity = offered[(offered.index(options.quantity) + 1) % len(offered)]
        self.state.overlay = replace(self.state.overlay, visits=None)
        self._look(replace(options, quantity=quantity))

    def _show_or_hide_panels(self) -> None:
        self.state.options = replace(self.state.options, panels=not self.panes.panels.display)

    def _find(self) -> None:
        def look_up(name: str) -> None:
            self.driver.do(lambda workbench: find_state(workbench.env, name), then=found)

        def found(state: int) -> None:
            self.state.select(self.state.options.view.select(state))

        self.questions.text("go to a state", "Its name or number, or ROW,COL.", then=look_up)


def find_state(env: Environment, name: str) -> int:
    """The state with this name, number, or row and column. Raises InputError if none has."""
    mdp, grid = env.mdp, env.grid
    numbers = (
        [int(part) for part in re.findall(r"\d{1,9}", name)]
        if re.fullmatch(r"[\d\s,()]+", name)
        else []
    )
    candidates = [name, numbers[0]] if len(numbers) == 1 else [name]
    for candidate in (*candidates, tuple(numbers)):
        with suppress(ValueError):
            return mdp.states.index(candidate)
    if len(numbers) == 1 and numbers[0] < mdp.n_states:
        return numbers[0]
    if (
        grid
        and len(numbers) == 2
        and all(n < size for n, size in zip(numbers, grid.shape, strict=True))
    ):
        if (state := int(grid.cells[env.first_layer, *numbers])) < 0:
            raise InputError(f"{name} is a wall.")
        return state
    return mdp.index(name)

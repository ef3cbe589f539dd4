"""The policy map: a grid with labelled axes, on which each action has a colour and a sign."""

from dataclasses import replace
from functools import cached_property
from math import ceil
from typing import Any, NamedTuple

from ...model.environment import Environment
from ...model.layout import Grid
from ...model.tuple_grid import TupleGrid, tuple_grid, turned_grid
from ...scene.actions import ActionSigns, action_signs
from ...scene.display import Selection
from ...scene.scene import Quantity
from ..canvas import Canvas, spread
from ..grid import ZOOMS, CellSize, GridView, Window
from ..legend import LegendEntry, draw_key, draw_legend, key_width
from ..palette import MUTED
from ..view import MAX_WHOLE_ROWS, Drawing, DrawSpec, View
from .axes import MAX_SLIDERS, MapAxes, MapMargins
from .cells import TIE, MapCells

TALLEST_CELL = 7
MARKS_WIDTH = 60  # about what the marks take up in the key
MOST_PRINTED = 1000  # cells of an approximation; more are printed as an overview
OVERVIEW = (80, 24)  # its columns and rows
SAMPLED = LegendEntry("zoomed out:", MUTED, "not every state is shown")


class Room(NamedTuple):
    """How a pane is shared out. It does not depend on the step, so the map never jumps."""

    tight: bool  # whether the titles stand beside the cells, to save rows
    margins: MapMargins
    key_rows: int
    width: int  # what is left for the cells
    height: int


class MapView(GridView):
    """For a grid that has axes, and for states that are tuples of numbers and have no layout."""

    quantities: tuple[Quantity, ...] = ("policy", "values", "change", "true error")

    def __init__(self, env: Environment, grid: Grid | None = None) -> None:
        super().__init__(env, grid)
        if env.is_continuous:  # Over a continuous space, it is the values that tell the story.
            self.quantities = ("values", "policy", "change", "true error")

    @cached_property
    def axes(self) -> MapAxes:
        return MapAxes(self.grid)

    @cached_property
    def signs(self) -> ActionSigns:
        return action_signs(self.env.mdp.actions, self.grid)

    def turned(self) -> View[Any]:
        if isinstance(self.grid, TupleGrid):
            return MapView(self.env, turned_grid(self.env.mdp, self.grid))
        return self

    def arranged_like(self, other: View[Any]) -> View[Any]:
        old = other.grid if isinstance(other, MapView) else None
        if isinstance(self.grid, TupleGrid) and isinstance(old, TupleGrid):
            return MapView(self.env, tuple_grid(self.env.mdp, old.parts))
        return self

    def action_label(self, action: int) -> str:
        name, sign = str(self.env.mdp.actions[action]), self.signs.texts[action]
        return name if self.signs.numeric or sign == name else f"{sign} {name}"

    def _room(self, width: int, height: int) -> Room:
        """Titles and the key give up rows only if every row of cells then has a line."""
        wanted = key_width(self.signs)
        key_rows = min(ceil((wanted + MARKS_WIDTH) / max(width, 1)), max(height // 6, 1))
        rooms = []
        for tight, rows in ((False, key_rows), (True, key_rows), (True, 1)):
            left, right, top, bottom = margins = self.axes.margins(tight)
            across, down = width - left - right, height - top - bottom - rows
            room = Room(tight, margins, rows, max(across, 1), max(down, 1))
            if self._holds_cells(room) and wanted <= rows * width:
                return room
            rooms.append(room)
        return rooms[0]

    @cached_property
    def _narrowest(self) -> int:
        """The width of the narrowest cell whose sign does not run into the next."""
        longest = max(map(len, self.signs.texts), default=1)
        return longest + 1 if longest > 1 else 1

    def _holds_cells(self, room: Room) -> bool:
        rows, columns = self.grid.shape
        return rows <= room.height and columns * self._narrowest <= room.width

    def fitting_size(self, quantity: Quantity, width: int, height: int) -> CellSize:
        """The largest size at which the whole grid fits. `height` leaves out one row of the key."""
        room, (rows, columns) = self._room(width, height + 1), self.grid.shape
        if not self._holds_cells(room):
            shrink = max(ceil(columns / room.width), ceil(rows / (2 * room.height)))
            return CellSize(1, 1, shrink)
        across = room.width // columns
        down = min(room.height // rows, max(across * 2 // 3, 1), TALLEST_CELL)
        widest = max(3 * down + 2, self._narrowest + 1) if quantity == "policy" else 3 * down + 5
        return CellSize(min(across, widest), down)

    def _printed_sizes(self, quantity: Quantity) -> list[CellSize]:
        widths = (4, 3, 2, 1) if quantity == "policy" else (8, 7, 6)
        return [CellSize(max(width, self._narrowest), 1) for width in widths]

    def detail(self, quantity: Quantity, width: int, height: int, tallest: int) -> int:
        """1 if each state has a cell, 0 for an overview, and -1 for one that is cramped."""
        room = self._room(width, height + 1)
        if self._holds_cells(room) and room.width >= 2 * self.grid.shape[1]:
            return 1
        return 0 if room.width >= 50 and 4 * height >= 3 * tallest else -1

    def draw(
        self,
        spec: DrawSpec,
        width: int,
        height: int,
        zoom: int | None = None,
        previous: Window | None = None,
    ) -> Drawing[Window]:
        canvas, room = Canvas(width, height), self._room(width, height)
        size = self.fitting_size(spec.quantity, width, height - 1) if zoom is None else ZOOMS[zoom]
        if not size.shrink:
            size = size._replace(width=max(size.width, self._narrowest))
        window = self._window(size, spec, room.width, room.height, previous)
        if size.shrink and zoom is None:
            window = _stretched(window, room)
        window = window._replace(y=window.y + room.margins.top, x=window.x + room.margins.left)
        self._draw_all(canvas, spec, window, room)
        return Drawing(canvas, window)

    def draw_whole(self, spec: DrawSpec, width: int) -> Canvas | None:
        if self.env.is_continuous and self.grid.cells[0].size > MOST_PRINTED:
            # The shape matters here, and not each point. Shades show it even in a pipe.
            drawing = self.draw(replace(spec, shaded=True), min(width, OVERVIEW[0]), OVERVIEW[1])
            return drawing.canvas.without_blank_end()
        left, right, top, bottom = margins = self.axes.margins(tight=False)
        wanted = key_width(self.signs) + 2
        for size in self._printed_sizes(spec.quantity):
            across, down = size.characters_for(*self.grid.shape)
            if left + across + right > width or down > MAX_WHOLE_ROWS:
                continue
            titles = left + len(spread(self.axes.up_title + self.axes.across_title))
            used = min(width, max(left + across + right, titles, wanted + MARKS_WIDTH))
            key_rows = 2 * ceil(wanted / used) if spec.shows_policy else 1
            canvas = Canvas(used, top + down + bottom + key_rows)
            window = self._window(size, spec, across, down, old=None)._replace(y=top, x=left)
            self._draw_all(canvas, spec, window, Room(False, margins, key_rows, across, down))
            return canvas.without_blank_end()
        return None

    def _draw_cells(self, canvas: Canvas, spec: DrawSpec, window: Window) -> list[LegendEntry]:
        cells = MapCells(spec, self.grid, window, self.signs)
        cells.paint()
        canvas.paste(window.y, window.x, cells.canvas)
        is_sample = cells.states.shape != (window.rows, window.columns)
        marks = [*cells.overlaid, *([SAMPLED] if is_sample else []), *cells.marks]
        # A tie has a colour as the actions do, so it follows them in the key.
        return sorted(marks, key=lambda mark: mark != TIE)

    def _draw_all(self, canvas: Canvas, spec: DrawSpec, window: Window, room: Room) -> None:
        marks = self._draw_cells(canvas, spec, window)
        self.axes.draw(canvas, window, room.tight, spec.shaded)
        hint = "keys: [ ] slide, d new axes" if isinstance(self.grid, TupleGrid) else ""
        top = self._sliders_top(canvas, room)
        self.axes.draw_sliders(canvas, top, spec.layer, hint if spec.selection else "")
        if spec.shows_policy:
            key = draw_key(spec, self.signs, marks, canvas.width, room.key_rows)
        else:
            key = draw_legend(spec, canvas.width, marks=marks, rows=room.key_rows)
        canvas.paste(canvas.height - room.key_rows, 0, key)

    def _sliders_top(self, canvas: Canvas, room: Room) -> int:
        return canvas.height - room.key_rows - min(len(self.axes.sliders), MAX_SLIDERS)

    def hit(self, drawing: Drawing[Window], x: int, y: int) -> Selection | None:
        """A click on a slider selects a state in that layer, near the middle of the window."""
        canvas, window = drawing.canvas, drawing.viewport
        row = y - self._sliders_top(canvas, self._room(canvas.width, canvas.height))
        layer = self.axes.layer_at(x, row, window.layer)
        if layer is None:
            return super().hit(drawing, x, y)
        width, height = window.extent
        cell = window.cell_at(self.grid, window.x + width // 2, window.y + height // 2)
        return self.nearest(Selection(state=None, layer=layer, cell=cell))


def _stretched(window: Window, room: Room) -> Window:
    """The window spread over the room. Cells that get a character or more all get the same."""
    width = min(room.width, 6 * room.height * max(window.columns // window.rows, 1))
    height = room.height
    if window.columns <= width:
        width -= width % window.columns
    if window.rows <= height:
        height -= height % window.rows
    y, x = (room.height - height) // 2, (room.width - width) // 2
    return window._replace(y=y, x=x, stretch=(width, height))

"""What the figures of grids share: a panel for each layer, coloured cells, and the rollout."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from ..base.arrays import Floats, Mask
from ..model.layout import Grid
from ..scene.display import Display
from . import style
from .style import KEY_SIZE, PLAIN, Key, label, size_in_points

MAX_PANELS = 9
MAX_OWN_TICKS = 20  # points along an axis
MAX_SHAPES = 2500  # More cells than this are one image, which keeps a PDF or an SVG small.


class Panel(NamedTuple):
    """One layer on an axis. The cell in row r and column c has its centre at x = c, y = r."""

    ax: Axes
    layer: int

    def cell_size(self, grid: Grid) -> tuple[float, float]:
        """The width and the height of a cell, in points."""
        (width, height), (rows, columns) = size_in_points(self.ax), grid.shape
        return width / columns, height / rows


def arrangement(grid: Grid) -> tuple[int, int]:
    """The rows and columns of panels. Layers that are too many get one panel."""
    count = len(grid.cells) if len(grid.cells) <= MAX_PANELS else 1
    across = count if count <= 3 else math.ceil(count / math.ceil(count / 4))
    across = 2 if count == 4 else across
    return math.ceil(count / across), across


def chart_size(grid: Grid) -> tuple[float, float]:
    """The width and the height of square panels, in inches."""
    down, across = arrangement(grid)
    side = min(4.4, 8 / across)
    return side * across, side * down


def shown_layers(display: Display, grid: Grid) -> list[int]:
    """All the layers if there is room. Else the agent's, or the display's."""
    if len(grid.cells) <= MAX_PANELS:
        return list(range(len(grid.cells)))
    # The state after an episode's end is often in a layer where nothing else happens.
    acting = [state for state in display.path[-2:] if display.env.acting[state]]
    place = grid.place(acting[-1]) if acting else None
    return [place[0] if place else display.layer]


def panels(ax: Axes, display: Display, grid: Grid, gap: float) -> list[Panel]:
    """Share out the axis among the layers, `gap` points apart, each under its name."""
    if len(grid.cells) == 1:
        return [Panel(ax, 0)]
    ax.set_axis_off()
    (down, across), (width, height) = arrangement(grid), size_in_points(ax)
    gap_x, gap_y = min(gap / width, 0.3 / across), min(gap / height, 0.3 / down)
    heading = min(16 / height, 0.15 / down)
    wide, high = (1 + gap_x) / across, (1 + gap_y) / down
    made, layers = [], shown_layers(display, grid)
    for at, layer in enumerate(layers):
        row, column = divmod(at, across)
        bounds = column * wide, (down - 1 - row) * high, wide - gap_x, high - gap_y - heading
        name = label(grid.layers[layer], layer) if grid.layers else f"layer {layer}"
        if len(layers) == 1:
            name += f" (one of {len(grid.cells):,} layers)"
        made.append(Panel(ax.inset_axes(bounds), layer))
        made[-1].ax.set_title(name, fontsize=KEY_SIZE, pad=4, **PLAIN)
    return made


def coloured_panels(ax: Axes, display: Display, grid: Grid, colours: Floats) -> list[Panel]:
    """The layers with a colour for each state. The last colour is for cells that hold none."""
    made = panels(ax, display, grid, gap=28 if grid.axes else 10)
    if grid.axes:
        _label_axes(made, grid)
    for panel in made:
        if not grid.axes:
            panel.ax.set(xticks=[], yticks=[])
        put_cells(panel.ax, grid, colours[grid.cells[panel.layer]])
    return made


def _label_axes(made: list[Panel], grid: Grid) -> None:
    """Give each panel the ticks of the grid's axes, and the outer ones their titles."""
    assert grid.axes
    (rows, columns), (_, across) = grid.axes, arrangement(grid)
    for at, (ax, _) in enumerate(made):
        width, height = size_in_points(ax)
        _put_ticks(ax.xaxis, columns.labels, width)
        _put_ticks(ax.yaxis, rows.labels, height)
        if at % across == 0:
            ax.set_ylabel(style.axis_title(rows.title), **PLAIN)
        if at + across >= len(made):
            ax.set_xlabel(style.axis_title(columns.title), **PLAIN)
        style.open_frame(ax)


def _put_ticks(axis: Axis, labels: Sequence[str], room: float) -> None:
    """Many points along a measure get ticks at round numbers, which may lie between them."""
    try:
        numbers = np.array(labels, float)
    except ValueError:
        numbers = np.zeros(0)
    is_rising = np.isfinite(numbers).all() and (np.diff(numbers) > 0).all()
    if len(numbers) <= MAX_OWN_TICKS or not is_rising or not (numbers % 1).any():
        style.put_ticks(axis, labels, room)
        return
    locator = MaxNLocator(max(int(room / 40), 2), steps=[1, 2, 5, 10])
    ticks = np.round(locator.tick_values(numbers[0], numbers[-1]), 12) + 0.0
    ticks = ticks[(numbers[0] <= ticks) & (ticks <= numbers[-1])]
    places = np.interp(ticks, numbers, np.arange(len(numbers)))
    axis.set_ticks(places, [f"{tick:g}" for tick in ticks], fontsize=KEY_SIZE)


def put_cells(ax: Axes, grid: Grid, colours: Floats) -> None:
    """Fill the cells with these colours, of shape (rows, columns, 4)."""
    rows, columns = grid.shape
    if rows * columns <= MAX_SHAPES:
        edges = np.arange(columns + 1) - 0.5, np.arange(rows + 1) - 0.5
        lines = 0.6 if max(rows, columns) <= 32 else 0
        ax.pcolormesh(*edges, colours, edgecolors="white" if lines else "face", linewidth=lines)
    else:
        # Thin walls would vanish or beat against the pixels if cells were merely sampled.
        blend = "auto" if max(rows, columns) > 300 else "none"
        ax.imshow((colours * 255).astype(np.uint8), interpolation=blend, aspect=ax.get_aspect())
    ax.set_xlim(-0.5, columns - 0.5)
    ax.set_ylim((-0.5, rows - 0.5) if grid.upward else (rows - 0.5, -0.5))
    ax.grid(False)


def spread_colours(colours: Floats, source: Mask) -> None:
    """Give the colours of the marked cells to their unmarked neighbours."""
    done = source.copy()
    for to, of in (
        (np.s_[1:], np.s_[:-1]),
        (np.s_[:-1], np.s_[1:]),
        (np.s_[:, 1:], np.s_[:, :-1]),
        (np.s_[:, :-1], np.s_[:, 1:]),
    ):
        takes = done[of] & ~done[to]
        colours[to][takes] = colours[of][takes]
        done[to] |= takes


def _put_rollout(panel: Panel, display: Display, grid: Grid, aside: float) -> None:
    """Draw the agent and its path. A jump to a cell that is no neighbour is dotted.

    They are drawn `aside` of a cell from its centre, to keep clear of what is written there.
    """
    layers, rows, columns = grid.places(display.path)
    if not len(layers):
        return
    alone = arrangement(grid) == (1, 1)  # A lone panel follows the agent through the layers.
    here = np.full(len(layers), True) if alone else layers == panel.layer
    points = np.column_stack([columns, rows]) + aside
    moves = np.unique(np.hstack([points[:-1], points[1:]])[here[:-1] & here[1:]], axis=0)
    # A continuous state crosses several cells in a step, and jumps only where an angle wraps.
    reach = max(grid.shape) / 2 if display.env.is_continuous else 1.5
    near = np.abs(moves[:, :2] - moves[:, 2:]).max(axis=1) < reach
    cell = min(panel.cell_size(grid))
    width = float(np.clip(cell / 12, 1.4, 3))
    for some, dashes in ((moves[near], "-"), (moves[~near], ":")):
        broken = np.hstack([some, np.full((len(some), 2), np.nan)]).reshape(-1, 2)
        panel.ax.plot(*broken.T, dashes, color=style.AGENT, linewidth=width, solid_capstyle="round")
    if here[-1] and grid.place(display.path[-1]):
        size = float(np.clip(cell * 0.28, 8, 17))
        panel.ax.plot(*points[-1], "o", color=style.AGENT, markersize=size, mec="white", zorder=5)


def put_agent(ax: Axes, display: Display, grid: Grid, aside_from: float = math.inf) -> Key:
    """Draw the rollout on the axis's panels. In cells of `aside_from` points, it avoids text."""
    axes = [ax] if len(grid.cells) == 1 else style.insets(ax)
    for panel in map(Panel, axes, shown_layers(display, grid)):
        _put_rollout(panel, display, grid, 0.29 if min(panel.cell_size(grid)) >= aside_from else 0)
    return [(Line2D([], [], color=style.AGENT, marker="o"), "agent and path")]


def put_badges(panel: Panel, display: Display, grid: Grid) -> Key:
    """Draw each in a corner of its cell."""
    cells = grid.cells[panel.layer]
    rows, columns = np.nonzero(cells >= 0)
    return style.put_badges(panel.ax, display, cells[rows, columns], columns + 0.3, rows - 0.3)

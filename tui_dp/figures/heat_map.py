"""The values over two axes, as colours."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize, to_rgba

from ..model.environment import Environment
from ..model.layout import Grid
from . import style
from .panels import (
    chart_size,
    grid_of,
    label_axes,
    panels,
    put_cells,
    put_rollout,
    rollout_key,
    shown_layers,
)
from .policy_map import TRAPPED
from .spec import FigureSpec
from .style import Key, swatch


class HeatMap:
    """For a grid of points that stands in for continuous states, such as position and speed."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid

    @classmethod
    def of(cls, env: Environment) -> "HeatMap | None":
        grid = grid_of(env) if env.is_continuous else None
        return cls(grid) if grid and grid.axes else None

    def size(self) -> tuple[float, float]:
        return chart_size(self.grid)

    def draw(self, ax: Axes, spec: FigureSpec) -> None:
        grid = self.grid
        cells = grid.cells[shown_layers(spec, grid)]
        shown = cells[cells >= 0]
        limits = spec.scale(shown[spec.acts[shown]])
        scale = ScalarMappable(Normalize(*limits), style.ramp(spec.env.costs))
        colours = np.ones((len(spec.values) + 1, 4))  # The last is for cells that hold no state.
        colours[:-1] = scale.to_rgba(np.where(spec.trapped, 0, spec.values))
        key: Key = [(swatch("white"), "no such state")] if (cells < 0).any() else []
        for states, colour, words in (
            (~spec.acts, style.BLANK, "the episode is over"),
            (spec.trapped, TRAPPED, spec.trapped_words),
        ):
            colours[:-1][states] = to_rgba(colour)
            if states[shown].any():
                key.append((swatch(colour), words))
        made = panels(ax, spec, grid, gap=28)
        label_axes(made, grid)
        for panel in made:
            put_cells(panel.ax, grid, colours[grid.cells[panel.layer]])
            put_rollout(panel, spec, grid)
        style.put_colour_bar(ax, scale, spec.quantity)
        style.put_key(ax, key + rollout_key(spec), drop=40)

"""A map of the policy over two axes, with a colour for each action and a key."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from ..base.arrays import Floats, Indices
from ..model.environment import Environment
from ..model.layout import Grid
from . import style
from .palette import Palette
from .panels import (
    Panel,
    chart_size,
    grid_of,
    label_axes,
    panels,
    put_cells,
    put_rollout,
    rollout_key,
    shown_layers,
)
from .spec import FigureSpec
from .style import LETTER_WIDTH, swatch

TRAPPED = "#5b5560"
SMALLEST_TEXT = 5  # points


class PolicyMap:
    """For a grid that has axes, and for states that are tuples of numbers."""

    def __init__(self, env: Environment, grid: Grid) -> None:
        self.env, self.grid = env, grid
        self.palette = Palette(env.mdp.actions, grid)

    @classmethod
    def of(cls, env: Environment) -> "PolicyMap | None":
        grid = grid_of(env)
        return cls(env, grid) if grid and grid.axes else None

    def size(self) -> tuple[float, float]:
        return chart_size(self.grid)

    def draw(self, ax: Axes, spec: FigureSpec) -> None:
        mdp, grid = self.env.mdp, self.grid
        others = (
            (~spec.acts, style.BLANK, "the episode is over"),
            (spec.undecided, style.FAINT, "all actions tie"),
            (spec.trapped, TRAPPED, spec.trapped_words),
        )
        policy = np.where(spec.trapped, -1, spec.policy)
        colours = np.ones((mdp.n_states + 1, 4))  # The last is for cells that hold no state.
        colours[:-1][policy >= 0] = self.palette.colours[policy[policy >= 0]]
        for states, colour, _ in others:
            colours[:-1][states] = to_rgba(colour)

        made, dotted = panels(ax, spec, grid, gap=28), False
        label_axes(made, grid)
        for panel in made:
            put_cells(panel.ax, grid, colours[grid.cells[panel.layer]])
            self._put_glyphs(panel, policy, colours)
            dotted |= self._put_ties(panel, spec, policy)
            put_rollout(panel, spec, grid)

        cells = grid.cells[shown_layers(spec, grid)]
        shown = cells[cells >= 0]
        key = self.palette.key(ax, spec.meaning, np.unique(policy[shown][policy[shown] >= 0]))
        title = spec.meaning if key else None
        key += [(swatch(colour), words) for states, colour, words in others if states[shown].any()]
        if (cells < 0).any():
            key.append((swatch("white"), "no such state"))
        if dotted:
            key.append((style.sign("."), "another action ties"))
        style.put_key(ax, key + rollout_key(spec), drop=40, title=title)

    def _put_glyphs(self, panel: Panel, policy: Indices, colours: Floats) -> None:
        """Write each cell's action in it, if all fit whole, so that grey print can be read."""
        width, height = panel.cell_size(self.grid)
        longest = max(map(len, self.palette.glyphs), default=1) or 1
        size = min(0.8 * width / (longest * LETTER_WIDTH), 0.6 * height, 9)
        if size < SMALLEST_TEXT or min(width, height) < 12:
            return
        cells = self.grid.cells[panel.layer]
        for row, column in np.argwhere((cells >= 0) & (policy[cells] >= 0)).tolist():
            state = cells[row, column]
            glyph, ink = self.palette.glyphs[policy[state]], style.ink_on(colours[state])
            style.write(panel.ax, column, row, glyph, size, ink)

    def _put_ties(self, panel: Panel, spec: FigureSpec, policy: Indices) -> bool:
        """Dot the corners of the cells with a tie, if a dot can be seen. Says if there are any."""
        cells, side = self.grid.cells[panel.layer], min(panel.cell_size(self.grid))
        rows, columns = np.nonzero((cells >= 0) & (spec.tied & (policy >= 0))[cells])
        if side < 3 or not len(rows):
            return False
        panel.ax.plot(columns + 0.3, rows + 0.3, ".", color=style.INK, ms=min(side / 3, 5), mew=0)
        return True

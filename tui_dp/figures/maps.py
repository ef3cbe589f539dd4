"""States over two axes: a map of the policy, or a heat map of the values."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from ..base.arrays import Floats, Indices
from ..model.environment import Environment
from ..scene.display import ALL_TIE, Display
from ..scene.pictures import required_grid
from ..scene.scene import Scene
from ..scene.titles import action_words
from ..scene.words import nouns
from . import style
from .panels import Panel, chart_size, coloured_panels, put_agent, put_badges, shown_layers
from .style import ActionColours, Caption, Key, swatch

TRAPPED = "#5b5560"


class PolicyMap:
    """For a grid that has axes, and for states that are tuples of numbers."""

    def __init__(self, env: Environment) -> None:
        self.env, self.grid = env, required_grid(env)
        self.palette = ActionColours(env.mdp.actions, self.grid)

    def size(self) -> tuple[float, float]:
        return chart_size(self.grid)

    def draw(self, ax: Axes, display: Display) -> Caption:
        scene, grid = display.scene, self.grid
        cells = grid.cells[shown_layers(display, grid)]
        shown = cells[cells >= 0]
        policy = np.where(scene.trapped, -1, scene.actions.policy)
        colours = np.ones((len(policy) + 1, 4))
        colours[:-1][policy >= 0] = self.palette.colours[policy[policy >= 0]]
        others = _colour_exceptions(colours, scene, shown, ties=True)
        marks: Key = []
        dotted = False
        for panel in coloured_panels(ax, display, grid, colours):
            self._put_glyphs(panel, policy, colours)
            dotted |= self._put_ties(panel, display, policy)
            marks += put_badges(panel, display, grid)
        if (cells < 0).any():
            others.append((swatch("white"), "no such state"))
        if dotted:
            others.append((style.sign("."), "another action ties"))
        used = np.unique(policy[shown][policy[shown] >= 0])
        return self.palette.caption(action_words(scene).key, used).adding(others + marks)

    def draw_agent(self, ax: Axes, display: Display) -> Key:
        return put_agent(ax, display, self.grid)

    def _put_glyphs(self, panel: Panel, policy: Indices, colours: Floats) -> None:
        """Write each cell's action in it, if all fit whole, so that grey print can be read."""
        width, height = panel.cell_size(self.grid)
        size = style.glyph_size(self.palette.glyphs, width, height)
        if not size or min(width, height) < 12:
            return
        cells = self.grid.cells[panel.layer]
        for row, column in np.argwhere((cells >= 0) & (policy[cells] >= 0)).tolist():
            state = cells[row, column]
            glyph, ink = self.palette.glyphs[policy[state]], style.ink_on(colours[state])
            style.write(panel.ax, column, row, glyph, size, ink)

    def _put_ties(self, panel: Panel, display: Display, policy: Indices) -> bool:
        """Dot the corners of the cells with a tie, if a dot can be seen. Says if there are any."""
        cells, side = self.grid.cells[panel.layer], min(panel.cell_size(self.grid))
        rows, columns = np.nonzero(
            (cells >= 0) & (display.scene.actions.tied & (policy >= 0))[cells]
        )
        if side < 3 or not len(rows):
            return False
        panel.ax.plot(columns + 0.3, rows + 0.3, ".", color=style.INK, ms=min(side / 3, 5), mew=0)
        return True


class HeatMap:
    """For a grid of points that stands in for continuous states, such as position and speed."""

    def __init__(self, env: Environment) -> None:
        self.grid = required_grid(env)

    def size(self) -> tuple[float, float]:
        return chart_size(self.grid)

    def draw(self, ax: Axes, display: Display) -> Caption:
        scene, grid = display.scene, self.grid
        cells = grid.cells[shown_layers(display, grid)]
        shown = cells[cells >= 0]
        bar = style.value_bar(display, shown[scene.actions.acts[shown]])
        colours = np.ones((len(scene.values) + 1, 4))
        colours[:-1] = bar.colours.to_rgba(np.where(scene.trapped, 0, scene.user_values))
        key: Key = [(swatch("white"), "no such state")] if (cells < 0).any() else []
        key += _colour_exceptions(colours, scene, shown, ties=False)
        for panel in coloured_panels(ax, display, grid, colours):
            key += put_badges(panel, display, grid)
        return Caption(key, bar=bar)

    def draw_agent(self, ax: Axes, display: Display) -> Key:
        return put_agent(ax, display, self.grid)


def _colour_exceptions(colours: Floats, scene: Scene, shown: Indices, ties: bool) -> Key:
    """Colour the ends, the trapped states, and with `ties` those where all actions tie."""
    key: Key = []
    for states, colour, words in (
        (~scene.actions.acts, style.BLANK, "the episode is over"),
        (scene.actions.undecided & ties, style.FAINT, ALL_TIE.meaning),
        (scene.trapped, TRAPPED, nouns(scene.env).trapped_key),
    ):
        colours[:-1][states] = to_rgba(colour)
        if states[shown].any():
            key.append((swatch(colour), words))
    return key

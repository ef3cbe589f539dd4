"""States along a line: the values as a curve, and the policy as steps beneath."""

import numpy as np
from matplotlib.axes import Axes

from ..base.arrays import Floats
from ..model.environment import Environment
from ..model.number_line import as_numbers
from ..scene.display import Display
from ..scene.pictures import StateLine, axis_names
from ..scene.titles import action_words
from ..scene.words import nouns, value_name
from . import style
from .style import KEY_SIZE, PLAIN, Caption, Key, sign

MAX_DOTS = 60  # states that are each marked on the curve
MAX_SHAPES = 5000  # More markers than this are one image, which keeps a PDF or an SVG small.
TIE = "#8fb8e0"


class LinePlot:
    """For states that are numbers, and for any with a `Plot` layout."""

    def __init__(self, env: Environment) -> None:
        line = StateLine(env.mdp)
        self.env, self.titles, self.numbered = env, axis_names(env), line.numeric
        self.x, self.order = line.place_of, line.order[: line.length]
        self.amounts = as_numbers(env.mdp.actions)

    def size(self) -> tuple[float, float]:
        return 5.6, 4.2

    def draw(self, ax: Axes, display: Display) -> Caption:
        ax.set_axis_off()
        above = ax.inset_axes((0, 0.44, 1, 0.56))
        below = ax.inset_axes((0, 0, 1, 0.38), sharex=above)
        key = self._put_values(above, display) + self._put_policy(below, display)
        for chart in (above, below):
            style.open_frame(chart)
            chart.grid(color=style.BLANK)
            chart.tick_params(labelsize=KEY_SIZE)
        above.tick_params(labelbottom=False)
        above.update_datalim([(x, 0) for x in self.x[self.order[[0, -1]]]], updatey=False)
        above.autoscale(axis="x")
        self.label_states(below)
        if not self.numbered:
            above.set_xticks(below.get_xticks())
        return Caption(key)

    def draw_agent(self, ax: Axes, display: Display) -> Key:
        if np.isnan(place := self.x[display.path[-1]]):
            return []
        for chart in style.insets(ax):
            chart.axvline(place, color=style.AGENT)
        return [(sign("|", style.AGENT, 10), "the agent is here")]

    def label_states(self, ax: Axes, shown: slice = slice(None)) -> None:
        """Give a chart's lower edge the title and the ticks of the states that it shows."""
        ax.set_xlabel(style.axis_title(self.titles.states), **PLAIN)
        if not self.numbered:
            style.put_ticks(ax.xaxis, self.env.mdp.states[shown], style.size_in_points(ax)[0])
        elif not (self.x[self.order] % 1).any():
            ax.xaxis.set_major_locator(style.round_integers())

    def _put_values(self, ax: Axes, display: Display) -> Key:
        """The curve leaves out terminal states, whose 0 would look like a collapse."""
        scene = display.scene
        x, values, acts = (
            self.x[self.order],
            scene.user_values[self.order],
            scene.actions.acts[self.order],
        )
        drawn = acts & np.isfinite(values)
        # A state between two gaps has no line to show it.
        alone = drawn & ~np.append(drawn[1:], False) & ~np.append(False, drawn[:-1])
        dots = drawn if len(x) <= MAX_DOTS else alone
        ax.plot(x, np.where(drawn, values, np.nan), color=style.BLUE, linewidth=1.6)
        _put_marks(ax, x[dots], values[dots], "o", style.BLUE, 3.5)
        low, high = style.value_range(display, self.order[acts])
        ax.set_ylim(low - (high - low) * 0.08, high + (high - low) * 0.06)
        ax.set_ylabel(value_name(display.env, scene.criterion), **PLAIN)
        key: Key = []
        for where, marker, colour, words in (
            (~acts, "s", style.MUTED, "the episode is over"),
            (scene.trapped[self.order], "v", style.BAD, nouns(display.env).trapped_key),
        ):
            if where.any():
                floor = np.full(where.sum(), ax.get_ylim()[0])
                _put_marks(ax, x[where], floor, marker, colour, 5)
                key.append((sign(marker, colour, 5), words))
        top = np.full(len(x), ax.get_ylim()[1])
        return key + style.put_badges(ax, display, self.order, x, top)

    def _put_policy(self, ax: Axes, display: Display) -> Key:
        scene = display.scene
        mdp = self.env.mdp
        heights = np.arange(mdp.n_actions, dtype=float) if self.amounts is None else self.amounts
        policy = np.where(scene.trapped, -1, scene.actions.policy)
        x, y = self.x[self.order], np.append(heights, np.nan)[policy[self.order]]
        # Each state has a level of its own, which reaches halfway to its neighbours.
        edges = np.concatenate([x[:1], (x[:-1] + x[1:]) / 2, x[-1:]])
        ax.plot(np.repeat(edges, 2)[1:-1], np.repeat(y, 2), color=style.BLUE, lw=1.6, zorder=4)
        if len(x) <= MAX_DOTS:
            _put_marks(ax, x, y, "o", style.BLUE, 3.5)
        ax.set_ylabel(style.axis_title(self.titles.actions), **PLAIN)
        if self.amounts is None:
            style.put_ticks(ax.yaxis, mdp.actions, style.size_in_points(ax)[1])
            ax.set_ylim(-0.5, max(mdp.n_actions, 1) - 0.5)
        elif (heights == heights.round()).all():
            ax.yaxis.set_major_locator(style.round_integers(5))
        key: Key = [(sign("_", style.BLUE, 12), action_words(scene).key)]
        if scene.actions.undecided.any():
            key.append((sign(""), "no line: all actions tie"))
        chosen = policy[mdp.owner]
        ties = scene.actions.marked & (chosen >= 0) & (mdp.action != chosen)
        if ties.any():
            _put_marks(ax, self.x[mdp.owner[ties]], heights[mdp.action[ties]], "o", TIE, 3)
            key.append((sign("o", TIE, 4), "ties with it"))
        return key


def _put_marks(ax: Axes, x: Floats, y: Floats, marker: str, colour: str, size: float) -> None:
    (marks,) = ax.plot(x, y, marker, color=colour, markersize=size, mew=0, zorder=3)
    marks.set(clip_on=False, in_layout=False, rasterized=len(x) > MAX_SHAPES)

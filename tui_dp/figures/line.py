"""States along a line: the values as a curve, and the policy as steps beneath."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ..base.arrays import Floats
from ..model.environment import Environment
from ..model.layout import Plot
from ..model.number_line import as_numbers, number_line
from . import style
from .spec import FigureSpec
from .style import KEY_SIZE, PLAIN, Key, sign

MAX_DOTS = 60  # states that are each marked on the curve
MAX_SHAPES = 5000  # More markers than this are one image, which keeps a PDF or an SVG small.
TIE = "#8fb8e0"


class Line:
    """For states that are numbers, and for any with a `Plot` layout."""

    def __init__(self, env: Environment, numbers: Floats | None) -> None:
        self.env, self.numbered = env, numbers is not None
        self.titles = env.layout if isinstance(env.layout, Plot) else Plot()
        self.x = np.arange(env.mdp.n_states, dtype=float) if numbers is None else numbers
        # A named end, such as "won", has no number, and so no place on the line.
        self.order = np.argsort(self.x)[: np.count_nonzero(~np.isnan(self.x))]
        self.amounts = as_numbers(env.mdp.actions)

    @classmethod
    def of(cls, env: Environment) -> "Line | None":
        numbers = number_line(env.mdp)
        suits = isinstance(env.layout, Plot) or numbers is not None
        return cls(env, numbers) if suits else None

    def size(self) -> tuple[float, float]:
        return 5.6, 4.2

    def draw(self, ax: Axes, spec: FigureSpec) -> None:
        ax.set_axis_off()
        above = ax.inset_axes((0, 0.44, 1, 0.56))
        below = ax.inset_axes((0, 0, 1, 0.38), sharex=above)
        key = self._put_values(above, spec) + self._put_policy(below, spec)
        agent = self.x[spec.path[-1]] if spec.path else np.nan
        for chart in (above, below):
            style.open_frame(chart)
            chart.grid(color=style.BLANK)
            chart.tick_params(labelsize=KEY_SIZE)
            if not np.isnan(agent):
                chart.axvline(agent, color=style.AGENT)
        if not np.isnan(agent):
            key.append((sign("|", style.AGENT, 10), "the agent is here"))
        above.tick_params(labelbottom=False)
        above.update_datalim([(x, 0) for x in self.x[self.order[[0, -1]]]], updatey=False)
        above.autoscale(axis="x")
        self.label_states(below)
        if not self.numbered:
            above.set_xticks(below.get_xticks())
        style.put_key(ax, key, drop=40)

    def label_states(self, ax: Axes, shown: slice = slice(None)) -> None:
        """Give a chart's lower edge the title and the ticks of the states that it shows."""
        ax.set_xlabel(style.axis_title(self.titles.states), **PLAIN)
        if not self.numbered:
            style.put_ticks(ax.xaxis, self.env.mdp.states[shown], style.size_in_points(ax)[0])
        elif not (self.x[self.order] % 1).any():
            ax.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))

    def _put_values(self, ax: Axes, spec: FigureSpec) -> Key:
        """The curve leaves out terminal states, whose 0 would look like a collapse."""
        x, values, acts = self.x[self.order], spec.values[self.order], spec.acts[self.order]
        drawn = acts & np.isfinite(values)
        # A state between two gaps has no line to show it.
        alone = drawn & ~np.append(drawn[1:], False) & ~np.append(False, drawn[:-1])
        dots = drawn if len(x) <= MAX_DOTS else alone
        ax.plot(x, np.where(drawn, values, np.nan), color=style.BLUE, linewidth=1.6)
        _put_marks(ax, x[dots], values[dots], "o", style.BLUE, 3.5)
        low, high = spec.scale(self.order[acts])
        ax.set_ylim(low - (high - low) * 0.08, high + (high - low) * 0.06)
        ax.set_ylabel(spec.quantity, **PLAIN)
        key: Key = []
        for where, marker, colour, words in (
            (~acts, "s", style.MUTED, "the episode is over"),
            (spec.trapped[self.order], "v", style.BAD, spec.trapped_words),
        ):
            if where.any():
                floor = np.full(where.sum(), ax.get_ylim()[0])
                _put_marks(ax, x[where], floor, marker, colour, 5)
                key.append((sign(marker, colour, 5), words))
        return key

    def _put_policy(self, ax: Axes, spec: FigureSpec) -> Key:
        mdp = self.env.mdp
        heights = np.arange(mdp.n_actions, dtype=float) if self.amounts is None else self.amounts
        policy = np.where(spec.trapped, -1, spec.policy)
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
            ax.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))
        key: Key = [(sign("_", style.BLUE, 12), spec.meaning)]
        if spec.undecided.any():
            key.append((sign(""), "no line: all actions tie"))
        chosen = policy[mdp.owner]
        ties = spec.marked & (chosen >= 0) & (mdp.action != chosen)
        if ties.any():
            _put_marks(ax, self.x[mdp.owner[ties]], heights[mdp.action[ties]], "o", TIE, 3)
            key.append((sign("o", TIE, 4), "ties with it"))
        return key


def _put_marks(ax: Axes, x: Floats, y: Floats, marker: str, colour: str, size: float) -> None:
    (marks,) = ax.plot(x, y, marker, color=colour, markersize=size, mew=0, zorder=3)
    marks.set(clip_on=False, in_layout=False, rasterized=len(x) > MAX_SHAPES)

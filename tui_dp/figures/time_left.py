"""How the policy changes with the time left: a row for each state, a column for each period."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.ticker import MaxNLocator

from ..base.arrays import Indices, Mask
from ..base.text import counted
from . import style
from .line import Line
from .palette import Palette
from .spec import FigureSpec
from .style import KEY_SIZE, LETTER_WIDTH, PLAIN, label

MAX_NAMED_ROWS = 30
MAX_PIXELS = 1500  # rows or columns. Beyond it they are sampled.
LONG_HORIZON = 60  # Of a longer one, the early periods are left out if they are all alike.
SMALLEST_TEXT = 5  # points


class TimeLeft:
    """Of many states it shows those whose action changes most, unless they lie along a line."""

    def __init__(self, spec: FigureSpec) -> None:
        assert spec.schedule is not None
        self.env, self.schedule = spec.env, spec.schedule
        self.line = None if spec.env.grid else Line.of(spec.env)
        shown = spec.acts & spec.env.numbered if spec.env.grid else spec.acts
        changes = (self.schedule[1:] != self.schedule[:-1]) & shown
        self.changes = changes.sum(axis=0)  # of each state
        # With this many steps left, or more, the policy is the same.
        self.settled = int(np.flatnonzero(changes.any(axis=1)).max(initial=-1)) + 2
        self.periods = len(self.schedule)
        if self.periods > LONG_HORIZON:
            self.periods = min(self.periods, max(int(1.25 * self.settled), 10))
        self.states, self.which = self._rows(shown)

    def _rows(self, shown: Mask) -> tuple[Indices, str]:
        """The states from the bottom row up, and the title of their axis."""
        if self.line:
            order = self.line.order
            return order[shown[order]], self.line.titles.states
        states = np.flatnonzero(shown)
        if len(states) <= MAX_NAMED_ROWS:
            return states[::-1], "state"
        changing = np.count_nonzero(self.changes)
        count = min(changing, MAX_NAMED_ROWS) or MAX_NAMED_ROWS
        most = states[np.argsort(-self.changes[states], kind="stable")[:count]]
        which = f"{count} of {changing:,} states whose action changes"
        if not changing:
            which = f"the first {count} of {len(states):,} states"
        elif changing == count:
            which = "the states whose action changes"
        return np.sort(most)[::-1], which

    def size(self) -> tuple[float, float]:
        return 5.6, float(np.clip(0.24 * len(self.states), 0.9, 3.5 if self.line else 5.5))

    def draw(self, ax: Axes, spec: FigureSpec) -> None:
        mdp, rows = self.env.mdp, len(self.states)
        palette = Palette(mdp.actions, self.env.grid)
        sampled = np.ix_(_sample(np.arange(self.periods)), _sample(self.states))
        policy = mdp.actions_of(self.schedule[sampled]).T
        colours = np.vstack([palette.colours, to_rgba(style.BLANK)])
        extent = 0.5, self.periods + 0.5, -0.5, rows - 0.5
        ax.imshow(
            colours[policy], aspect="auto", interpolation="none", origin="lower", extent=extent
        )
        ax.invert_xaxis()  # Time runs from left to right.
        ax.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
        ax.tick_params(labelsize=KEY_SIZE)
        ax.set_xlabel("steps left", **PLAIN)
        ax.set_ylabel(style.axis_title(self.which), **PLAIN)
        self._name_rows(ax)
        self._put_glyphs(ax, policy, palette)
        style.put_title(ax, self._title())
        key = palette.key(ax, "best action", np.unique(policy[policy >= 0]))
        style.put_key(
            ax, key, drop=38, title="best action, or one of those that tie" if key else None
        )

    def _title(self) -> str:
        title = "The policy by the time left"
        if self.settled == 1:
            return f"{title}: it never changes"
        if self.settled < len(self.schedule):
            least = counted(self.settled, "step")
            return f"{title}: the same from {len(self.schedule):,} to {least} left"
        return title

    def _name_rows(self, ax: Axes) -> None:
        names = [self.env.mdp.states[state] for state in self.states.tolist()]
        if len(names) > MAX_NAMED_ROWS or self.line:
            style.put_ticks(ax.yaxis, names, style.size_in_points(ax)[1])
        else:
            texts = list(map(label, names, self.states.tolist()))
            ax.set_yticks(range(len(names)), texts, fontsize=KEY_SIZE, **PLAIN)

    def _put_glyphs(self, ax: Axes, policy: Indices, palette: Palette) -> None:
        """Write each cell's action in it, if all fit whole, so that grey print can be read."""
        width, height = style.size_in_points(ax)
        width, height = width / self.periods, height / len(self.states)
        longest = max((len(palette.glyphs[action]) for action in np.unique(policy)), default=1)
        size = min(0.8 * width / (max(longest, 1) * LETTER_WIDTH), 0.6 * height, 9)
        if size < SMALLEST_TEXT or min(width, height) < 10:
            return
        ax.hlines(np.arange(1, len(self.states)) - 0.5, 0.5, self.periods + 0.5, "white", lw=0.6)
        ax.vlines(np.arange(1, self.periods) + 0.5, *ax.get_ylim(), "white", lw=0.6)
        for (row, period), action in np.ndenumerate(policy):
            ink = style.ink_on(palette.colours[action])
            style.write(ax, period + 1, row, palette.glyphs[action], size, ink)


def _sample(items: Indices) -> Indices:
    """All the items, or as many as can be seen, evenly spread."""
    if len(items) <= MAX_PIXELS:
        return items
    places: Indices = np.linspace(0, len(items) - 1, MAX_PIXELS).round().astype(int)
    return items[places]

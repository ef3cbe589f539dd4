"""How the policy changes with the time left: a row for each state, a column for each period."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from ..base.arrays import Indices, Mask
from ..base.text import counted
from ..model.environment import Environment
from ..scene.display import Display
from ..scene.pictures import is_line
from ..scene.time_left import TimeLeft
from . import style
from .line import LinePlot
from .style import KEY_SIZE, PLAIN, ActionColours, Caption, label

MAX_NAMED_ROWS = 30
MAX_PIXELS = 1500  # rows or columns. Beyond it they are sampled.
LONG_HORIZON = 60  # Of a longer one, the early periods are left out if they are all alike.


class TimeLeftChart:
    """Of many states it shows those whose action changes most, unless they lie along a line."""

    def __init__(self, env: Environment, time_left: TimeLeft) -> None:
        self.env, self.schedule = env, time_left.schedule
        self.changes, self.settled = time_left.changes, time_left.last_change
        self.line = LinePlot(env) if not env.grid and is_line(env) else None
        self.periods = len(self.schedule)
        if self.periods > LONG_HORIZON:
            self.periods = min(self.periods, max(int(1.25 * self.settled), 10))
        self.states, self.which = self._rows(time_left.counted)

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

    def draw(self, ax: Axes, display: Display) -> Caption:
        mdp, rows = self.env.mdp, len(self.states)
        palette = ActionColours(mdp.actions, self.env.grid)
        periods = style.sample(np.arange(self.periods), MAX_PIXELS)
        sampled = np.ix_(periods, style.sample(self.states, MAX_PIXELS))
        policy = mdp.actions_of(self.schedule[sampled]).T
        colours = np.vstack([palette.colours, to_rgba(style.BLANK)])
        extent = 0.5, self.periods + 0.5, -0.5, rows - 0.5
        ax.imshow(
            colours[policy], aspect="auto", interpolation="none", origin="lower", extent=extent
        )
        ax.invert_xaxis()  # Time runs from left to right.
        ax.xaxis.set_major_locator(style.round_integers())
        ax.tick_params(labelsize=KEY_SIZE)
        ax.set_xlabel("steps left", **PLAIN)
        ax.set_ylabel(style.axis_title(self.which), **PLAIN)
        self._name_rows(ax)
        self._put_glyphs(ax, policy, palette)
        style.put_title(ax, self._title())
        caption = palette.caption("best action", np.unique(policy[policy >= 0]))
        return caption._replace(title=caption.title and "best action, or one of those that tie")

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

    def _put_glyphs(self, ax: Axes, policy: Indices, palette: ActionColours) -> None:
        """Write each cell's action in it, if all fit whole, so that grey print can be read."""
        width, height = style.size_in_points(ax)
        width, height = width / self.periods, height / len(self.states)
        size = style.glyph_size((palette.glyphs[each] for each in np.unique(policy)), width, height)
        if not size or min(width, height) < 10:
            return
        ax.hlines(np.arange(1, len(self.states)) - 0.5, 0.5, self.periods + 0.5, "white", lw=0.6)
        ax.vlines(np.arange(1, self.periods) + 0.5, *ax.get_ylim(), "white", lw=0.6)
        for (row, period), action in np.ndenumerate(policy):
            ink = style.ink_on(palette.colours[action])
            style.write(ax, period + 1, row, palette.glyphs[action], size, ink)

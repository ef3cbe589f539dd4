"""The share of time that the policy spends in each state, in the long run."""

import math
import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize, to_rgba
from matplotlib.ticker import PercentFormatter

from ..base.arrays import Floats
from ..model.environment import Environment
from ..model.layout import Grid
from ..scene.display import Display
from ..scene.pictures import grid_of, is_line
from . import style
from .bars import MAX_BARS
from .board import Board
from .line import MAX_DOTS, MAX_SHAPES, LinePlot
from .panels import chart_size, coloured_panels, shown_layers
from .style import KEY_SIZE, PLAIN, Caption, ColourBar, Key, label, swatch

TITLE = "long-run share of time"
COLOUR = "#009e73"
NEARLY_ALL = 0.999  # of the time


def _shares(display: Display) -> Floats:
    solution = display.scene.solution
    assert solution and solution.long_run is not None
    return solution.long_run


def _percent(share: float) -> str:
    """A small share keeps two digits."""
    return f"{share:.1%}" if share >= 0.01 else f"{100 * share:.2g}%"


def _busy_stretch(shares: Floats) -> slice:
    """The stretch of a line that holds nearly all the time, or the whole if that is as clear."""
    whole, so_far = slice(0, len(shares)), np.cumsum(shares)
    if len(shares) <= MAX_DOTS or not so_far[-1] > 0:
        return whole
    tail = so_far[-1] * (1 - NEARLY_ALL) / 2
    first, last = np.searchsorted(so_far, [tail, so_far[-1] - tail]).tolist()
    return slice(first, last + 1) if last - first < len(shares) / 2 else whole


class SharesOnGrid:
    def __init__(self, env: Environment, grid: Grid) -> None:
        self.env, self.grid = env, grid

    def size(self) -> tuple[float, float]:
        return chart_size(self.grid) if self.grid.axes else Board(self.env).size()

    def draw(self, ax: Axes, display: Display) -> Caption:
        grid, shares = self.grid, _shares(display)
        scale = ScalarMappable(Normalize(0, shares.max() or 1), "Greens")
        colours = np.vstack([scale.to_rgba(shares), to_rgba(style.FAINT)])
        coloured_panels(ax, display, grid, colours)
        has_gaps = (grid.cells[shown_layers(display, grid)] < 0).any()
        key: Key = [(swatch(style.FAINT), "no state here")] if has_gaps else []
        bar = ColourBar(scale, TITLE, format=PercentFormatter(1))
        return Caption(key, drop=40 if grid.axes else 8, bar=bar)


class SharesOnLine:
    def __init__(self, line: LinePlot) -> None:
        self.line = line

    def size(self) -> tuple[float, float]:
        return self.line.size()[0], 1.5

    def draw(self, ax: Axes, display: Display) -> Caption:
        order = self.line.order
        x, shares = self.line.x[order], _shares(display)[order]
        busy = _busy_stretch(shares)
        is_cut = busy.stop - busy.start < len(x)
        x, shares = x[busy], shares[busy]
        if not self.line.numbered:  # Named states are placed by their position among the ticks.
            x = x - x[0]
        width = float(np.clip(250 / len(x), 1, 10))
        ax.vlines(x, 0, shares, COLOUR, linewidth=width, rasterized=len(x) > MAX_SHAPES)
        if len(x) <= MAX_DOTS / 4:
            for place, share in zip(x.tolist(), shares.tolist(), strict=True):
                ax.text(place, share, _percent(share), ha="center", va="bottom", size=KEY_SIZE)
        ax.set_ylim(0, 1.15 * (shares.max() or 1))
        ax.yaxis.set_major_formatter(PercentFormatter(1))
        ax.set_ylabel(textwrap.fill(TITLE, 15), **PLAIN)
        ax.tick_params(labelsize=KEY_SIZE)
        style.open_frame(ax)
        self.line.label_states(ax, busy)
        if is_cut:
            if len(x) == 1:  # One state gives the axis no length of its own.
                ax.set_xlim(x[0] - 1, x[0] + 1)
            held = math.floor(1000 * shares.sum() + 1e-6) / 10
            words = f"only {len(x):,} of the {len(order):,} states, with {held:g}% of the time"
            ax.set_title(words, loc="left", size=KEY_SIZE, **PLAIN)
        return Caption([])


class SharesAsBars:
    def __init__(self, env: Environment) -> None:
        self.mdp = env.mdp

    def size(self) -> tuple[float, float]:
        return 4.5, 0.3 + 0.28 * min(self.mdp.n_states, MAX_BARS)

    def draw(self, ax: Axes, display: Display) -> Caption:
        shares, count = _shares(display), self.mdp.n_states
        states = np.arange(count)
        if count > MAX_BARS:
            states = np.argsort(-shares, kind="stable")[:MAX_BARS]
        places = np.arange(len(states))
        bars = ax.barh(places, shares[states], height=0.66, color=COLOUR)
        texts = [_percent(share) for share in shares[states].tolist()]
        ax.bar_label(bars, texts, padding=3, fontsize=KEY_SIZE)
        ax.set(xlim=(0, 1.25 * (shares.max() or 1)), ylim=(len(states) - 0.5, -0.5))
        ax.set_xticks([tick for tick in ax.get_xticks() if tick <= min(1, ax.get_xlim()[1])])
        names = [label(self.mdp.states[state], state) for state in states.tolist()]
        ax.set_yticks(places, names, **PLAIN)
        ax.xaxis.set_major_formatter(PercentFormatter(1))
        ax.tick_params(labelsize=KEY_SIZE)
        ax.set_xlabel(TITLE, **PLAIN)
        which = f"the {MAX_BARS} most visited of {count:,} states"
        ax.set_ylabel("state" if count <= MAX_BARS else which, **PLAIN)
        style.open_frame(ax)
        return Caption([])


def long_run_picture(env: Environment) -> SharesOnGrid | SharesOnLine | SharesAsBars:
    """The picture of the shares that matches the environment's picture of its values."""
    if grid := grid_of(env):
        return SharesOnGrid(env, grid)
    return SharesOnLine(LinePlot(env)) if is_line(env) else SharesAsBars(env)

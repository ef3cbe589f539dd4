"""The Q-values: in the cells of a board, as a map for each action, or as a table."""

import math
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ..base.arrays import Floats, Indices, Mask, entries_of
from ..base.errors import InputError
from ..base.text import number
from ..model.environment import Environment
from ..model.layout import MOVES
from ..scene.display import Display
from ..scene.pictures import grid_of, listing_order, required_grid
from ..scene.scene import Scene
from ..scene.titles import action_words, result_title
from ..scene.words import nouns
from . import style
from .board import Board, arrow_sign, put_arrows
from .panels import Panel, arrangement, chart_size, coloured_panels, shown_layers
from .sheet import Plotter, blank_axis, plotter_for
from .side_by_side import Picture, side_by_side
from .style import KEY_SIZE, LETTER_WIDTH, PLAIN, Caption, ColourBar, Key, ink_on, label, swatch

CELL, LONGEST_SIDE = 1.1, 12  # inches, of a board
MAX_CELLS_A_SIDE = 40  # Smaller cells cannot be cut up.
MAX_OTHERS = 2  # actions that are no moves, in the middle of a cell
SMALLEST_TEXT = 4  # points
SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
MAX_MAPS = 12
DOTS_APART = 5  # points, at least
MAX_WRITTEN = 40, 16  # the rows and columns of a table with numbers
MAX_SAMPLED = 1000  # rows or columns. Beyond it they are sampled.


def q_figure(display: Display) -> Figure:
    """The picture that suits the states and the actions."""
    env, grid, title = display.env, grid_of(display.env), result_title(display.scene)
    if not env.mdp.n_choices:
        raise InputError("this model has no actions, and so no Q-values to draw.")
    plotter: Plotter
    if _fits_in_cells(env):
        plotter = QBoard(env)
    elif grid and env.mdp.n_actions <= MAX_MAPS:
        maps = [
            Picture(ActionMap(env, action), display, f"action {label(name, action)}")
            for action, name in enumerate(env.mdp.actions)
        ]
        return side_by_side(maps, title)
    else:
        plotter = QTable(env)
    figure, ax = blank_axis(plotter.size())
    plotter.draw(ax, display).put(ax)
    style.put_title(ax, title)
    return figure


def _fits_in_cells(env: Environment) -> bool:
    if not isinstance(board := plotter_for(env), Board):
        return False
    moves = MOVES.keys() & map(board.grid.glyph, env.mdp.actions)
    side = max(np.multiply(board.grid.shape, arrangement(board.grid)))
    return bool(moves) and env.mdp.n_actions - len(moves) <= MAX_OTHERS and side <= MAX_CELLS_A_SIDE


def _table(scene: Scene, states: Indices) -> tuple[Floats, Mask]:
    """A row for each state: its Q-values, or NaN where it does not act, and which are marked."""
    mdp = scene.env.mdp
    choices, counts = entries_of(mdp.table.first_choice, states)
    places = np.repeat(np.arange(len(states)), counts), mdp.action[choices]
    q = np.full((len(states), mdp.n_actions), np.nan)
    marked = np.zeros(q.shape, bool)
    q[places], marked[places] = scene.q_values(choices), scene.actions.marked[choices]
    q[mdp.absorbing[states]] = np.nan
    return q, marked & np.isfinite(q) & ~scene.actions.undecided[states, None]


def _bar(env: Environment, q: Floats) -> ColourBar:
    title = "Q-value, as a cost" if env.costs else "Q-value"
    return ColourBar(style.colours_for(env, *style.range_of(q)), title)


def _colours(env: Environment, q: Floats, bar: ColourBar) -> tuple[Floats, Key]:
    colours = np.asarray(bar.colours.to_rgba(np.where(np.isfinite(q), q, 0)))
    key: Key = []
    for where, colour, words in (
        (np.isnan(q), style.BLANK, "no such action here"),
        (np.isinf(q), style.TRAPPED, nouns(env).trapped_key),
    ):
        colours[where] = to_rgba(colour)
        key += [(swatch(colour), words)] if where.any() else []
    return colours, key


def _put_outlines(ax: Axes, shapes: Floats, scene: Scene) -> Key:
    look: dict[str, Any] = {"facecolor": "none", "edgecolor": style.INK, "linewidth": 1.5}
    ax.add_collection(PolyCollection(list(shapes), zorder=2, **look))
    return [(Patch(**look), f"outlined: {action_words(scene).key}")]


def _text(q: float) -> str:
    return style.with_infinity(number(q, 6))


class Part(NamedTuple):
    """An action's share of a cell. Lengths are in cells, and places are from its centre."""

    corners: Floats
    spot: Floats  # of its text
    room: float  # for its text
    name: str  # It is empty for a move.


class QBoard(Board):
    """A cell is cut into a wedge for each move. Other actions lie in its middle."""

    name_size = 0.08

    def size(self) -> tuple[float, float]:
        width, height = super().size()
        cell = width / self.grid.shape[1] / arrangement(self.grid)[1]
        growth = min(CELL / cell, LONGEST_SIDE / max(width, height))
        return width * growth, height * growth

    def _bar(self, display: Display, states: Indices) -> ColourBar:
        return _bar(self.env, _table(display.scene, states)[0])

    def _put_states(
        self, panel: Panel, display: Display, bar: ColourBar, colours: Floats, cell: float
    ) -> Key:
        floor = self.floor[panel.layer]
        centres = np.argwhere(floor)[:, ::-1]
        q, marked = _table(display.scene, self.grid.cells[panel.layer][floor])
        colours, key = _colours(self.env, q, bar)
        glyphs = [self.grid.glyph(action) for action in self.env.mdp.actions]
        for action, (corners, spot, room, name) in enumerate(self._parts(glyphs)):
            shapes, best = centres[:, None] + corners, marked[:, action]
            inks = np.array([ink_on(colour) for colour in colours[:, action]])
            parts = PolyCollection(list(shapes), facecolors=colours[:, action], lw=cell / 150)
            parts.set(edgecolor="white", zorder=1.2 if name else 1)
            panel.ax.add_collection(parts)
            size = min(cell * room / ((len(name) + 6) * LETTER_WIDTH), KEY_SIZE)
            for at in np.flatnonzero(~np.isnan(q[:, action]) & (size >= SMALLEST_TEXT)):
                x, y = centres[at] + spot
                style.write(panel.ax, x, y, name + _text(q[at, action]), size, inks[at])
            if best.any() and name:
                key += _put_outlines(panel.ax, shapes[best], display.scene)
            elif best.any():
                beside, length = (0, 0.14 if spot[1] < -0.1 else -0.14), cell * room / 2.5
                if size < SMALLEST_TEXT:  # The arrow has the number's place.
                    beside, length = (0, 0), cell * room
                x, y = (centres[best] + spot + beside).T
                put_arrows(panel.ax, glyphs[action], x, y, inks[best], length)
                key.append((arrow_sign(), action_words(display.scene).key))
        borders = list(centres[:, None] + SQUARE / 2)
        panel.ax.add_collection(PolyCollection(borders, fc="none", ec="white", lw=cell / 30))
        return key

    def _parts(self, glyphs: list[str]) -> list[Part]:
        is_move = [glyph in MOVES and glyph not in glyphs[:at] for at, glyph in enumerate(glyphs)]
        has_corners = any(all(MOVES[glyph]) for glyph in MOVES.keys() & glyphs)
        upright, others, parts = -1 if self.grid.upward else 1, is_move.count(False), []
        for at, glyph in enumerate(glyphs):
            if is_move[at]:
                down, right = MOVES[glyph]
                spread = math.pi / (8 if has_corners else 4)
                angles = math.atan2(upright * down, right) + np.array([-spread, 0, spread])
                rays = np.column_stack([np.cos(angles), np.sin(angles)])
                edge = 0.5 * rays / np.abs(rays).max(axis=1, keepdims=True)
                room = 0.27 if has_corners or others else 0.36
                parts.append(Part(np.vstack([[0, 0], edge]), edge[1] * (0.94 - room), room, ""))
            else:
                spot = np.array([0, 0.16 * (is_move[:at].count(False) - (others - 1) / 2)])
                name = style.plain(glyph)[:1] + " "
                parts.append(Part(spot + SQUARE * (0.21, 0.08), spot, 0.42, name))
        return parts


class ActionMap:
    """One action's Q-value in each state of a grid, on the scale of all the actions."""

    def __init__(self, env: Environment, action: int) -> None:
        self.grid, self.action = required_grid(env), action

    def size(self) -> tuple[float, float]:
        (width, height), (rows, columns) = chart_size(self.grid), self.grid.shape
        return width, height if self.grid.axes else height * min(max(rows / columns, 0.2), 3)

    def draw(self, ax: Axes, display: Display) -> Caption:
        scene, cells = display.scene, self.grid.cells[shown_layers(display, self.grid)]
        states = cells[cells >= 0]
        q, marked = _table(scene, states)
        bar = _bar(scene.env, q)
        gap, meaning = ("white", "no such state") if self.grid.axes else (style.WALL, "wall")
        colours = np.tile(to_rgba(gap), (len(scene.values) + 1, 1))
        colours[states], key = _colours(scene.env, q[:, self.action], bar)
        key += [(swatch(gap), meaning)] if (cells < 0).any() else []
        for panel in coloured_panels(ax, display, self.grid, colours):
            sides = np.array(panel.cell_size(self.grid))
            across, down = np.ceil(DOTS_APART / sides).astype(int)  # Small cells are sampled.
            sampled = self.grid.cells[panel.layer, ::down, ::across]
            rows, columns = np.nonzero(np.isin(sampled, states[marked[:, self.action]]))
            panel.ax.plot(columns * across, rows * down, ".", color=style.AGENT, ms=5, mew=0)
        key.append((style.sign(".", style.AGENT), action_words(scene).key))  # Walls are dark.
        return Caption(key, bar=bar)


class QTable:
    """A row for each state, and a column for each action."""

    def __init__(self, env: Environment) -> None:
        self.mdp = mdp = env.mdp
        order = np.array(listing_order(mdp))
        acting = order[~mdp.absorbing[order]]
        self.states = style.sample(acting if len(acting) else order, MAX_SAMPLED)
        self.actions = style.sample(np.arange(mdp.n_actions), MAX_SAMPLED)
        self.shape = len(self.states), len(self.actions)
        self.is_written = all(np.less_equal(self.shape, MAX_WRITTEN))

    def size(self) -> tuple[float, float]:
        rows, columns = self.shape
        return (max(0.75 * columns, 2), max(0.3 * rows, 1.2)) if self.is_written else (6, 6)

    def draw(self, ax: Axes, display: Display) -> Caption:
        q, marked = _table(display.scene, self.states)
        q, marked = q[:, self.actions], marked[:, self.actions]
        bar = _bar(display.env, q)
        colours, key = _colours(display.env, q, bar)
        ax.imshow(colours, aspect="auto", interpolation="none")
        width, height = style.size_in_points(ax)
        style.put_ticks(ax.xaxis, [self.mdp.actions[each] for each in self.actions], width)
        style.put_ticks(ax.yaxis, [self.mdp.states[each] for each in self.states], height)
        ax.set_xlabel("action", **PLAIN)
        ax.set_ylabel("state", **PLAIN)
        places = np.argwhere(marked)[:, ::-1]
        if not self.is_written:
            ax.plot(*places.T, ".", color=style.INK, ms=3, mew=0, rasterized=len(places) > 5000)
            return Caption([(style.sign("."), action_words(display.scene).key), *key], bar=bar)
        names = [label(self.mdp.actions[each], each) for each in self.actions.tolist()]
        slant: dict[str, Any] = {"rotation": 30, "ha": "right"} if max(map(len, names)) > 9 else {}
        ax.set_xticks(range(len(names)), names, fontsize=KEY_SIZE, **PLAIN, **slant)
        key = _put_outlines(ax, places[:, None] + SQUARE * (0.47, 0.44), display.scene) + key
        for row, column in np.argwhere(~np.isnan(q)).tolist():
            ink = ink_on(colours[row, column])
            style.write(ax, column, row, _text(q[row, column]), KEY_SIZE, ink)
        return Caption(key, drop=70 if slant else 40, bar=bar)

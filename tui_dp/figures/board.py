"""The board: a map with its values and arrows, or a heat map if its cells are too small."""

import textwrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.path import Path
from numpy.typing import ArrayLike

from ..base.arrays import Floats, Indices, Mask
from ..base.text import number
from ..model.environment import Environment
from ..model.exits import exit_pays
from ..model.layout import MOVES, Tile
from ..scene.display import Display
from ..scene.pictures import required_grid
from ..scene.titles import action_words
from ..scene.words import exit_amount, nouns
from . import style
from .panels import (
    Panel,
    arrangement,
    panels,
    put_agent,
    put_badges,
    put_cells,
    shown_layers,
    spread_colours,
)
from .style import LETTER_WIDTH, Caption, ColourBar, Key, ink_on, plain, sign, swatch

ROOM_FOR_NUMBERS, ROOM_FOR_ARROWS = 26, 7  # the side of a cell, in points
MAX_WALLED_SIDE = 500  # cells. Beyond it, walls would only darken the colours of the values.
LONGEST_SIDE = 7.5  # inches
SCENERY = "#e8e8ec"
ARROW = ((-1, 0.22), (0, 0.22), (0, 0.7), (1, 0), (0, -0.7), (0, -0.22), (-1, -0.22), (-1, 0.22))


class Board:
    """For mazes, lakes and other maps."""

    name_size = 0.15  # of a floor tile, as a share of its cell

    def __init__(self, env: Environment) -> None:
        self.env = env
        self.grid = grid = required_grid(env)
        self.tiles = np.zeros_like(grid.cells) if grid.tiles is None else grid.tiles
        self.kinds = np.array([tile.kind for tile in grid.legend])
        self.named = np.array([tile != Tile() for tile in grid.legend])
        self.floor: Mask = (grid.cells >= 0) & (self.kinds == "floor")[self.tiles]

    def size(self) -> tuple[float, float]:
        (rows, columns), (down, across) = self.grid.shape, arrangement(self.grid)
        cell = min(0.85, LONGEST_SIDE / max(rows * down, columns * across))
        headings = 0.25 * down if len(self.grid.cells) > 1 else 0
        return max(cell * columns * across, 1), max(cell * rows * down + headings, 1)

    def draw(self, ax: Axes, display: Display) -> Caption:
        layers = shown_layers(display, self.grid)
        bar = self._bar(display, self.grid.cells[layers][self.floor[layers]])
        key: Key = []
        badges: Key = []
        for panel in panels(ax, display, self.grid, gap=10):
            key += self._draw_layer(panel, display, bar)
            badges += put_badges(panel, display, self.grid)
        return Caption(key + badges, drop=8, bar=bar)

    def draw_agent(self, ax: Axes, display: Display) -> Key:
        return put_agent(ax, display, self.grid, aside_from=ROOM_FOR_NUMBERS)

    def _bar(self, display: Display, states: Indices) -> ColourBar:
        return style.value_bar(display, states)

    def _draw_layer(self, panel: Panel, display: Display, bar: ColourBar) -> Key:
        ax, grid = panel.ax, self.grid
        colours, key = self._colours(panel.layer, display, bar.colours)
        # A very long corridor would be a hairline if its cells were square.
        ax.set_aspect("equal" if max(grid.shape) <= 40 * min(grid.shape) else "auto")
        put_cells(ax, grid, colours)
        ax.set(xticks=[], yticks=[])
        ax.spines[:].set(color=style.WALL, linewidth=1.2, visible=True)
        cell = min(panel.cell_size(grid))
        key += self._put_thin_walls(ax, cell)
        if cell >= ROOM_FOR_ARROWS:
            key = self._put_states(panel, display, bar, colours, cell) + key
            self._put_tiles(panel, colours, cell)
        else:
            self._put_goals(panel)
        return key + self._put_start(panel)

    def _put_states(
        self, panel: Panel, display: Display, bar: ColourBar, colours: Floats, cell: float
    ) -> Key:
        """What the floor's cells hold, where there is room for anything."""
        if cell >= ROOM_FOR_NUMBERS:
            self._put_values(panel, display, colours, cell)
        return self._put_actions(panel, display, colours, cell)

    def _colours(self, layer: int, display: Display, scale: ScalarMappable) -> tuple[Floats, Key]:
        cells, tiles = self.grid.cells[layer], self.tiles[layer]
        values = display.scene.user_values[cells]
        colours = np.asarray(scale.to_rgba(np.where(np.isfinite(values), values, 0)))
        goals, traps = (self.kinds == "goal")[tiles], (self.kinds == "trap")[tiles]
        key: Key = []
        for where, colour, words in (
            ((cells < 0) & ~self.named[tiles], style.WALL, "wall"),
            ((cells < 0) & self.named[tiles] & ~goals & ~traps, SCENERY, "no state here"),
            (
                self.floor[layer] & display.scene.trapped[cells],
                style.TRAPPED,
                nouns(display.env).trapped_key,
            ),
            (goals, style.GOAL, self._exit_name(tiles[goals], "goal")),
            (traps, style.TRAP, self._exit_name(tiles[traps], "trap")),
        ):
            if where.any():
                colours[where] = to_rgba(colour)
                key.append((swatch(colour), words))
        if max(cells.shape) > MAX_WALLED_SIDE and (cells < 0).any():
            spread_colours(colours, cells >= 0)
            key.append((sign(""), "narrow walls are left out"))
        return colours, key

    def _exit_name(self, codes: Indices, kind: str) -> str:
        """The name that these tiles share, or else their kind."""
        names = {self.grid.legend[code].name for code in np.unique(codes)}
        name = names.pop() if len(names) == 1 else ""
        return style.label(name, 0) if name[:1].isalpha() else kind

    def _put_thin_walls(self, ax: Axes, cell: float) -> Key:
        key: Key = []
        right, below = self.grid.inner_walls
        for walls, ends in (
            (right, [(0.5, -0.5), (0.5, 0.5), (np.nan, np.nan)]),
            (below, [(-0.5, 0.5), (0.5, 0.5), (np.nan, np.nan)]),
        ):
            if walls.any():
                points = (np.argwhere(walls)[:, None, ::-1] + np.array(ends)).reshape(-1, 2)
                ax.plot(*points.T, color=style.INK, linewidth=min(cell / 7, 3))
                key = [(Line2D([], [], color=style.INK, linewidth=2.5), "thin wall")]
        return key

    def _put_values(self, panel: Panel, display: Display, colours: Floats, cell: float) -> None:
        places = np.argwhere(self.floor[panel.layer])
        values = display.scene.user_values[self.grid.cells[panel.layer][self.floor[panel.layer]]]
        decimals = 0 if (values == values.round()).all() else 3
        texts = [number(value, 6, decimals) for value in values.tolist()]
        texts = [style.with_infinity(text) for text in texts]
        longest = max(map(len, texts), default=1)
        size = min(cell * 0.55 / (longest * LETTER_WIDTH), cell * 0.26, 11)
        for (row, column), text in zip(places.tolist(), texts, strict=True):
            style.write(panel.ax, column, row, text, size, ink_on(colours[row, column]))

    def _put_actions(self, panel: Panel, display: Display, colours: Floats, cell: float) -> Key:
        """An arrow for each move, at its side of the cell. Other actions are written above."""
        scene = display.scene
        cells, roomy = self.grid.cells[panel.layer], cell >= ROOM_FOR_NUMBERS
        glyphs = [self.grid.glyph(action) for action in self.env.mdp.actions]
        acting = self.floor[panel.layer] & (scene.actions.policy >= 0)[cells]
        acting &= np.isfinite(scene.user_values[cells])
        upright = -1 if self.grid.upward else 1
        arrows: dict[str, list[tuple[float, float, str]]] = {}
        for row, column in np.argwhere(acting).tolist():
            best = [glyphs[action] for action in scene.actions.actions_at(cells[row, column])]
            ink = ink_on(colours[row, column])
            reach = 0.39 if roomy else 0.24 if len(best) > 1 else 0
            for glyph in MOVES.keys() & best:
                down, right = MOVES[glyph]
                place = column + right * reach, row + upright * down * reach
                arrows.setdefault(glyph, []).append((*place, ink))
            if words := plain(" ".join(glyph for glyph in best if glyph not in MOVES)):
                size = min(cell * (0.15 if roomy else 0.6), _fitting(words, cell))
                style.write(panel.ax, column, row - upright * 0.21 * roomy, words, size, ink)
        for glyph in sorted(arrows):
            across, along, inks = zip(*arrows[glyph], strict=True)
            put_arrows(panel.ax, glyph, across, along, inks, cell * (0.17 if roomy else 0.48))
        key: Key = []
        if scene.actions.undecided[cells[self.floor[panel.layer]]].any():
            key.append((sign(""), "no arrow: all actions tie"))
        if not arrows:
            return key
        floor, scenes = self.grid.cells[self.floor], (scene, *display.peers)  # They share a key.
        ties = ", with ties" if any(each.actions.tied[floor].any() for each in scenes) else ""
        return [(arrow_sign(), action_words(scene).key + ties), *key]

    def _put_tiles(self, panel: Panel, colours: Floats, cell: float) -> None:
        """Name the exits, with what they pay, and put a floor tile's name in its corner."""
        tiles, cells = self.tiles[panel.layer], self.grid.cells[panel.layer]
        roomy, upright = cell >= ROOM_FOR_NUMBERS, -1 if self.grid.upward else 1
        for row, column in np.argwhere(self.named[tiles]).tolist():
            tile = self.grid.legend[tiles[row, column]]
            if tile.kind != "floor" or cells[row, column] < 0:
                lines = textwrap.wrap(plain((tile.name if roomy else tile.glyph) or tile.glyph), 10)
                state = cells[row, column]
                paid = exit_pays(self.env)[state] if roomy and state >= 0 else np.nan
                if not np.isnan(paid) and (amount := exit_amount(self.env, paid)) != tile.name:
                    lines.append(f"{nouns(self.env).pays} {amount}")
                size = min(11, cell * 0.7, *(_fitting(line, cell) for line in lines))
                ink = style.BAD if tile.kind == "trap" else style.INK
                style.write(panel.ax, column, row, "\n".join(lines), size, ink)
            elif roomy and cells[row, column] >= 0:
                name = plain(tile.name if len(tile.name) <= 5 else tile.glyph)
                size = min(cell * self.name_size, _fitting(name, cell * 2.8 * self.name_size))
                x, y = 0.5 - 1.53 * self.name_size, 0.5 - 1.07 * self.name_size
                ink = ink_on(colours[row, column])
                style.write(panel.ax, column - x, row + upright * y, name, size, ink)

    def _put_goals(self, panel: Panel) -> None:
        """On a heat map a goal may be smaller than a pixel, so it gets a marker."""
        rows, columns = np.nonzero((self.kinds == "goal")[self.tiles[panel.layer]])
        if 0 < len(rows) <= 50:
            panel.ax.plot(columns, rows, "s", color=style.GOAL, mec=style.INK, clip_on=False)

    def _put_start(self, panel: Panel) -> Key:
        place = self.grid.place(self.env.first_state)
        if not place or place[0] != panel.layer or self.env.start_chances.max() < 1:
            return []
        _, row, column = place
        # The frame lies just inside its cell, or around a cell that is too small to see.
        width, height = (max(side - 2, 6) / side for side in panel.cell_size(self.grid))
        frame = Rectangle((column - width / 2, row - height / 2), width, height, clip_on=False)
        frame.set(fill=False, edgecolor=style.AGENT, linewidth=1.4, zorder=2)
        panel.ax.add_artist(frame)
        return [(frame, "start")]


def put_arrows(ax: Axes, glyph: str, x: ArrayLike, y: ArrayLike, inks: Any, size: float) -> None:
    """Draw one of `MOVES` at these places, `size` points long."""
    down, right = MOVES[glyph]
    outline = np.array(ARROW) @ [[right, -down], [down, right]]
    ax.scatter(x, y, size**2, inks, marker=outline, linewidths=0, zorder=3)


def arrow_sign() -> Line2D:
    return Line2D([], [], linestyle="", marker=Path(ARROW), color=style.INK, ms=9, mew=0)


def _fitting(text: str, width: float) -> float:
    """The size of font at which the text fits in so many points."""
    return 0.85 * width / (max(len(text), 1) * LETTER_WIDTH)

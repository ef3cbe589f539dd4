"""The board: a map whose cells show their numbers and arrows."""

from math import ceil

import numpy as np

from ...base.arrays import Floats
from ...model.environment import Environment
from ...model.exits import exit_pays
from ...model.layout import Grid, Tile
from ...scene.display import Mark
from ...scene.scene import Quantity
from ...scene.words import nouns, state_name
from ..canvas import Canvas, clipped, spread
from ..grid import ZOOMS, CellSize, GridView, Window
from ..legend import SHADES, STEPS, LegendEntry, draw_legend, swatch
from ..palette import ACCENT, BOLD, GOAL, LEVELS, PAPER, REVERSE, TEXT, TRAP, WALL
from ..view import MAX_WHOLE_ROWS, Drawing, DrawSpec
from .cells import BoardCells, in_view
from .contents import arrows_in, explain_pays, put_arrows, put_q_values
from .heat import draw_heat
from .marks import put_edges, put_marks, put_numbers, put_selection, put_tiles, selected

Q_SIZE = CellSize(14, 3)  # the smallest cell that holds four Q-values
PRINTED_SIZES = [CellSize(8, 2), CellSize(7, 2), CellSize(6, 2), CellSize(2, 1)]  # the best first
LEGEND_ROOM = 200  # the characters that a legend usually needs
MOST_LEGEND_ROWS = 4
PAPERS = {"floor": ACCENT, "goal": GOAL, "trap": TRAP}


class BoardView(GridView):
    """For mazes, lakes and other maps."""

    def __init__(self, env: Environment) -> None:
        super().__init__(env)
        when = "leaving" if env.leaving else "entering"
        self.legend_note = f"{nouns(env).reward}s are paid on {when} a cell "

    def draw(
        self,
        spec: DrawSpec,
        width: int,
        height: int,
        zoom: int | None = None,
        previous: Window | None = None,
    ) -> Drawing[Window]:
        """The legend's room depends only on the size, so the board stays still as marks change."""
        legend_rows = _rows_wanted(width, height)
        if zoom is None:
            size = self.fitting_size(spec.quantity, width, max(height - 1, 1))
            left_over = height - size.characters_for(*self.grid.shape)[1]
            if left_over > 0:
                legend_rows = min(left_over, legend_rows)
        else:
            size = ZOOMS[zoom]
        window = self._window(size, spec, width, max(height - legend_rows, 1), previous)
        if size.shrink:
            picture, marks = draw_heat(spec, self.grid, window)
        else:
            cells = self._painted(spec, window, exit_pays(self.env))
            picture, marks = cells.canvas(), cells.marks
        canvas = Canvas(width, height)
        canvas.paste(window.y, window.x, picture)
        if not size.shrink:
            marks += draw_scenery(canvas, spec, self.grid, window)
        legend = draw_legend(
            spec,
            width,
            self.legend_note,
            marks,
            rows=max(height - window.y - picture.height, 0),
            steps=SHADES if size.shrink and spec.shaded else STEPS,
            needs_ramp=not size.has_numbers,
        )
        canvas.paste(height - legend.height, 0, legend)
        return Drawing(canvas, window)

    def fitting_size(self, quantity: Quantity, width: int, height: int) -> CellSize:
        """The largest size that leaves the legend more rows, unless those cost the cells detail."""
        largest = self._largest_size(quantity, width, height)
        for spare in range(_rows_wanted(width, height + 1) - 1, 0, -1):
            size = self._largest_size(quantity, width, height - spare)
            if _kind(size) == _kind(largest):
                return size
        return largest

    def _largest_size(self, quantity: Quantity, width: int, height: int) -> CellSize:
        """The largest size at which the whole grid fits. Q-values scroll rather than shrink."""
        rows, columns = self.grid.shape
        across, down = width // columns, height // rows
        if quantity == "Q-values":
            across, down = max(across, Q_SIZE.width), max(down, Q_SIZE.height)
        if across >= 8 and down >= 3:
            # A character is twice as high as wide, so cells range from square to nearly 2 to 1.
            down = min(down, across // 2)
            return CellSize(min(across, max(14, 7 * down // 2)), down)
        if across >= 6 and down >= 2:
            return CellSize(min(across, 9), 2)
        if across >= 7 and down:
            return CellSize(min(across, 8), 1)
        if across >= 2 and down:
            down = 2 if across >= 4 and down >= 2 else 1
            return CellSize(min(across, 2 * down + 1), down)
        fits = (
            size
            for size in ZOOMS[::-1]
            if size.shrink and size.shrink * width >= columns and size.shrink * 2 * height >= rows
        )
        return next(fits, ZOOMS[0])

    def draw_whole(self, spec: DrawSpec, width: int) -> Canvas | None:
        sizes = [Q_SIZE._replace(width=15)] if spec.quantity == "Q-values" else []
        for size in sizes + PRINTED_SIZES:
            across, down = size.characters_for(*self.grid.shape)
            if across <= width and down <= MAX_WHOLE_ROWS:
                window = self._window(size, spec, across, down, old=None)
                canvas = Canvas(across, down)
                canvas.paste(0, 0, self._painted(spec, window, pays=None).canvas())
                draw_scenery(canvas, spec, self.grid, window)
                return canvas
        return None

    def _painted(self, spec: DrawSpec, window: Window, pays: Floats | None) -> BoardCells:
        """The cells with all that is in them. `pays` has the reward of each exit's state."""
        cells = BoardCells(spec, self.grid, window)
        numbers, arrows = spec.numbers(cells.known), arrows_in(cells)
        tints = spec.tints(numbers)
        if not cells.gapped and window.size.width >= 4:
            # With no gaps between cells, a faint chequer tells them apart.
            row, column = np.divmod(np.arange(len(tints)), window.columns)
            darker = (row + column + window.top + window.left) % 2
            tints += LEVELS * darker.astype(np.uint8)
        papers = cells.fill(tints, empty=WALL)
        cells.chars[~cells.open], cells.ink[~cells.open] = ord("█"), WALL
        if cells.shows_q_values:
            put_q_values(cells, cells.ordinary, arrows.shown)
        else:
            put_arrows(cells, cells.ordinary, arrows)
            put_numbers(cells, cells.ordinary, numbers)
        put_tiles(cells, None if pays is None else pays[cells.known])
        cells.explain(~cells.open, LegendEntry("█", WALL, "wall"))
        put_edges(cells, papers)
        put_marks(cells)
        here = selected(cells)
        selected_wall = np.s_[here & ~cells.open, : cells.height, : cells.width]
        cells.chars[selected_wall], cells.ink[selected_wall] = ord("▒"), TEXT
        put_selection(cells, here)
        if pays is not None and window.size.has_numbers and not cells.roomy:
            explain_pays(cells, pays[cells.known])
        return cells

    def detail(self, quantity: Quantity, width: int, height: int, tallest: int) -> int:
        """Cells that fit score more if they hold numbers, and more still on several rows."""
        score = super().detail(quantity, width, height, tallest)
        size = self.fitting_size(quantity, width, height)
        if score > 0 and size.has_numbers:
            return score + min(size.height, 2)
        return score

    def state_title(self, state: int) -> str:
        place, name = self.grid.place(state), state_name(self.env, state)
        if not place:
            return super().state_title(state)
        _, row, column = place
        return f"state {state if name == f'{row},{column}' else name} · row {row}, column {column}"


def _rows_wanted(width: int, height: int) -> int:
    """The rows for the legend in a pane of this size."""
    return max(1, min(ceil(LEGEND_ROOM / max(width, 1)), MOST_LEGEND_ROWS, height // 5))


def _kind(size: CellSize) -> tuple[int, bool, int]:
    """What decides how much a cell of this size shows."""
    return size.shrink, size.has_numbers, min(size.height, 3)


def draw_scenery(canvas: Canvas, spec: DrawSpec, grid: Grid, window: Window) -> list[LegendEntry]:
    """Draw each such tile in place of a wall, and give the marks of those that show no name.

    A cell with no state and the default tile stays a wall.
    """
    if grid.tiles is None:
        return []
    tiles = in_view(grid, window, grid.tiles[window.layer])
    drawn = np.array([tile != Tile() for tile in grid.legend])[tiles]
    drawn &= in_view(grid, window, grid.cells[window.layer]) < 0
    width, height, _ = window.size
    pictures = {
        code: _tile_picture(spec, grid.legend[code], width, height)
        for code in set(tiles[drawn].tolist())
    }
    for row, column in np.argwhere(drawn).tolist():
        y, x = window.y + row * height, window.x + column * width
        canvas.paste(y, x, pictures[tiles[row, column]])
        if spec.agent is None and window.cell_at(grid, x, y) == spec.selected_cell:
            canvas.flags[y : y + height, x : x + width] |= REVERSE
    marks = []
    for code, picture in sorted(pictures.items()):
        tile, paper = grid.legend[code], int(picture.paper[0, 0])
        if not all(word in picture.text() for word in tile.name.split()):
            marks.append(swatch(spec, Mark(tile.glyph, tile.name), paper))
    return marks


def _tile_picture(spec: DrawSpec, tile: Tile, width: int, height: int) -> Canvas:
    """The tile's name, on one line or a word to a line, or else its glyph."""
    picture = Canvas(width, height)
    if height >= 4:  # Large cells keep a column and a row for the gap between them.
        width, height = width - 1, height - 1
    paper = PAPERS[tile.kind] if (tile.name + tile.glyph).strip() else PAPER
    picture.paper[:height, :width] = paper
    if paper != PAPER and not spec.shaded:
        picture.chars[height:, :width], picture.ink[height:] = ord("▀"), paper
    lines = [tile.name] if len(spread(tile.name)) < width else tile.name.split()
    if len(lines) > height or any(len(spread(line)) > width for line in lines):
        lines = [tile.glyph or tile.name]
    ink = int(spec.palette.ink_on[paper])
    for y, line in enumerate(lines, (height - len(lines)) // 2):
        text = clipped(line, width, mark="")
        picture.write(y, (width - len(text)) // 2, text, ink, BOLD)
    return picture

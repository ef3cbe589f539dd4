"""What the views of a grid share: cells, layers, scrolling and zoom."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..model.environment import Environment
from ..model.layout import Grid
from ..results.solution import Solution
from .grid_tables import grid_tables
from .landings import shows_landings
from .spec import DrawSpec, Quantity, Selection
from .view import Drawing, Table, View
from .window import ZOOMS, CellSize, Window, flipped, scrolled


class GridView(View[Window]):
    """A view of states on cells. A subclass says how large the cells are, and what is in them."""

    empty_cell = "#"  # stands in a document for a cell with no state

    def __init__(self, env: Environment, grid: Grid | None = None) -> None:
        """`grid` stands in for a layout that the environment lacks."""
        super().__init__(env)
        grid = grid or env.grid
        assert grid
        self.grid = grid

    @abstractmethod
    def fitting_size(self, quantity: Quantity, width: int, height: int) -> CellSize:
        """The size of cell to use in this width and height, unless the user zooms."""

    def labels(self) -> Sequence[Sequence[str]]:
        """The names of the rows, and those of the columns."""
        return [list(map(str, range(count))) for count in self.grid.shape]

    def _window(
        self, size: CellSize, spec: DrawSpec, width: int, height: int, old: Window | None
    ) -> Window:
        """The window that keeps the agent or the selection in sight, and moves least to do so."""
        grid = self.grid
        room = size.cells_in(width, height)
        rows, columns = (max(1, min(pair)) for pair in zip(grid.shape, room, strict=True))
        place = None if spec.agent is None else grid.place(spec.agent)
        row, column = place[1:] if place else spec.selected_cell or (0, 0)
        row = flipped(grid, row)
        if old and old.size == size:
            top, left = old.top, old.left
        else:
            top, left = row - rows // 2, column - columns // 2
        used_width, used_height = size.characters_for(rows, columns)
        return Window(
            size=size,
            layer=spec.layer,
            top=scrolled(top, shown=rows, total=grid.shape[0], focus=row),
            left=scrolled(left, shown=columns, total=grid.shape[1], focus=column),
            rows=rows,
            columns=columns,
            y=max(height - used_height, 0) // 2,
            x=max(width - used_width, 0) // 2,
        )

    def tables(self, solution: Solution) -> Iterator[tuple[str, Table]]:
        return grid_tables(solution, self.grid, self.labels(), self.empty_cell)

    def detail(self, quantity: Quantity, width: int, height: int, tallest: int) -> int:
        """1 if the cells fit, 0 if they scroll, and below 0 for a heat map."""
        size = self.fitting_size(quantity, width, height)
        if size.shrink:
            return -size.shrink
        across, down = size.characters_for(*self.grid.shape)
        return int(across <= width and min(down, tallest) <= height)

    def caption(self, spec: DrawSpec) -> str:
        if len(self.grid.cells) == 1:
            return super().caption(spec)
        name = self.grid.layers[spec.layer] if self.grid.layers else f"layer {spec.layer}"
        return f"other arrows: {name}" if shows_landings(spec, self.grid) else name

    def action_label(self, action: int) -> str:
        name = self.env.mdp.actions[action]
        glyph = self.grid.glyph(name)
        return f"{glyph} {name}" if len(glyph) == 1 and not glyph.isalnum() else str(name)

    def _selection_at(self, layer: int, row: int, column: int) -> Selection:
        """Layers wrap round, while rows and columns stop at the edges."""
        layers, rows, columns = self.grid.cells.shape
        layer %= layers
        cell = max(0, min(row, rows - 1)), max(0, min(column, columns - 1))
        state = int(self.grid.cells[layer, *cell])
        return Selection(state=None if state < 0 else state, layer=layer, cell=cell)

    def select(self, state: int) -> Selection | None:
        place = self.grid.place(state)
        return self._selection_at(*place) if place else None

    def nearest(self, selection: Selection) -> Selection:
        return self._selection_at(selection.layer, *selection.cell or (0, 0))

    def _shifted(self, selection: Selection, down: int, right: int) -> Selection:
        row, column = selection.cell or (0, 0)
        row += -down if self.grid.upward else down
        return self._selection_at(selection.layer, row, column + right)

    def move(
        self, selection: Selection, down: int, right: int, drawing: Drawing[Window] | None
    ) -> Selection:
        stride = max(drawing.viewport.size.shrink, 1) if drawing else 1
        return self._shifted(selection, down * stride, right * stride)

    def page(
        self, selection: Selection, down: int, right: int, drawing: Drawing[Window]
    ) -> Selection:
        rows, columns = drawing.viewport.rows, drawing.viewport.columns
        return self._shifted(selection, down * max(rows - 1, 1), right * max(columns - 1, 1))

    def hit(self, drawing: Drawing[Window], x: int, y: int) -> Selection | None:
        cell = drawing.viewport.cell_at(self.grid, x, y)
        return self._selection_at(drawing.viewport.layer, *cell) if cell else None

    def zoomed(
        self, zoom: int | None, step: int, quantity: Quantity, drawing: Drawing[Window]
    ) -> int | None:
        canvas = drawing.canvas
        fitting = self.fitting_size(quantity, canvas.width, canvas.height - 1).rank
        now = fitting if zoom is None else ZOOMS[zoom].rank
        ranks = list(enumerate(size.rank for size in ZOOMS))
        if step > 0:
            return min((level for level, rank in ranks if rank > now), default=zoom)
        return max((level for level, rank in ranks if fitting < rank < now), default=None)

    def change_layer(self, selection: Selection, by: int) -> Selection:
        return self.nearest(replace(selection, layer=selection.layer + by))

    def with_agent(self, spec: DrawSpec, agent: int, acting: int) -> DrawSpec:
        """The layer is that of `acting`, which the panel explains, also after the last move."""
        place, end = self.grid.place(acting), self.grid.place(agent)
        if not place:
            return replace(spec, agent=agent)
        if end and self.grid.is_one_map:
            return replace(spec, layer=place[0], agent=int(self.grid.cells[place[0], *end[1:]]))
        on_this_layer = end is not None and end[0] == place[0]
        return replace(spec, layer=place[0], agent=agent if on_this_layer else acting)

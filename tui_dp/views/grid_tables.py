"""A solution on a grid, as tables for a document."""

from collections.abc import Iterator, Sequence

from ..base.text import number
from ..model.layout import MOVES, Grid
from ..results.solution import Solution
from .nouns import nouns
from .view import Table


def grid_tables(
    solution: Solution, grid: Grid, labels: Sequence[Sequence[str]], empty_cell: str
) -> Iterator[tuple[str, Table]]:
    """Titled tables of the values and of the best actions, for each layer, the start's first.

    `labels` names the rows and the columns. `empty_cell` is the text where there is no state.
    """
    env, (row_labels, column_labels) = solution.env, labels
    values = [number(value, 12) for value in solution.values.tolist()]
    glyphs = [grid.glyph(action) for action in env.mdp.actions]
    joiner = "" if all(glyph in MOVES for glyph in glyphs) else " "
    arrows = [joiner.join(glyphs[action] for action in best) for best in solution.best_actions]
    for state in range(env.mdp.n_states):
        if (tile := grid.tile(state)).kind != "floor":
            arrows[state] = tile.name
            if not env.pays_on_leaving[state]:
                values[state] = tile.name
    for layer in sorted(range(len(grid.cells)), key=lambda layer: layer != env.first_layer):
        for title, texts in ((nouns(env).values, values), ("best actions", arrows)):
            table = [["", *column_labels]]
            for label, row in zip(row_labels, grid.cells[layer].tolist(), strict=True):
                table.append([label, *(texts[s] if s >= 0 else empty_cell for s in row)])
            yield f"{title}, {grid.layers[layer]}" if grid.layers else title, table

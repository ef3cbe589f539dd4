"""What every view of a grid puts in its cells: tiles, numbers, walls and marks."""

from math import isnan

import numpy as np

from ..base.arrays import Floats, Indices, Mask
from ..base.text import number
from . import palette as colour
from .board_tiles import label_tiles
from .cells import Cells, in_view
from .large_type import Font, large_number
from .legend import Mark
from .palette import BOLD, REVERSE, UNDERLINE
from .spec import DrawSpec
from .trail import put_agent, put_landings, put_path
from .window import flipped


def put_tiles(cells: Cells, pays: Floats | None) -> None:
    """Label the exits, the trapped states, and the floor tiles that have a name.

    `pays` has what each cell pays as an exit, or NaN. An exit that pays on leaving shows its value.
    """
    env = cells.spec.snapshot.env
    valued = cells.exits & env.pays_on_leaving[cells.known]
    label_tiles(cells, valued, pays)
    if valued.any():
        put_numbers(cells, valued, cells.spec.numbers(cells.known))


def _number_width(cells: Cells) -> int:
    """The columns for a number. It leaves a gap by the arrows if three decimals still fit."""
    if cells.roomy or cells.height == 1:
        return min(cells.width - 2, max(cells.width - 4, 6), 9)
    return cells.window.size.width - 1


def put_numbers(cells: Cells, which: Mask, numbers: Floats) -> None:
    """Write the numbers of the cells in `which`. In roomy cells, one that just changed is bold."""
    if not cells.window.size.has_numbers:
        return
    if cells.font:
        _put_large_numbers(cells, cells.font, which, numbers)
        return
    snapshot, room, shown = cells.spec.snapshot, _number_width(cells), numbers[which]
    decimals = 3 if cells.roomy or (shown != shown.round()).any() or not shown.any() else 0
    # Early in a run most states share a few values, so each is formatted once.
    different, index = np.unique(shown, return_inverse=True)
    texts = ["?" if isnan(value) else number(value, room, decimals) for value in different.tolist()]
    moved = np.zeros_like(which)
    if cells.roomy:
        texts = [text.center(cells.width - 1 + cells.width % 2) for text in texts]
        if not snapshot.solution and cells.spec.agent is None:
            moved = which & (snapshot.values[cells.known] != snapshot.previous[cells.known])
    else:
        edge = room + (cells.height > 1 and not cells.thin)
        if cells.height > 1:
            edge = min(edge, (edge + 1 + max(map(len, texts), default=0)) // 2)
        texts = [text.rjust(edge) for text in texts]
    each = [texts[place] for place in index.tolist()]
    cells.put(which, cells.middle, int(cells.height == 1), each, moved * BOLD)
    cells.explain(moved, Mark("bold", colour.TEXT, "value changed", flags=BOLD, brief="moved"))


def _put_large_numbers(cells: Cells, font: Font, which: Mask, numbers: Floats) -> None:
    (rows, columns), (top, left) = font.size, (part.start for part in cells.number_box)
    pictures = [large_number(font, value, columns) for value in numbers[which].tolist()]
    for row in range(rows):
        cells.put(which, top + row, left, [picture[row] for picture in pictures])


def put_edges(cells: Cells, papers: Indices) -> None:
    """Draw the gaps between cells, whose colours are `papers`, and any thin walls."""
    grid, window = cells.grid, cells.window
    if cells.gapped:
        cells.chars[:, -1], cells.ink[:, -1], cells.paper[:, -1] = (
            ord("▀"),
            papers[:, None],
            colour.PAPER,
        )
        cells.chars[:, :, -1], cells.paper[:, :, -1] = ord(" "), colour.PAPER
        if cells.spec.shaded:  # With no colour to end a cell, a line does.
            cells.chars[:, -1], cells.ink[:, -1] = ord(" " if cells.thin else "─"), colour.FAINT
            cells.chars[:, :, -1], cells.ink[:, :, -1] = (
                ord(" " if cells.thin else "│"),
                colour.FAINT,
            )
            cells.chars[:, -1, -1] = ord(" " if cells.thin else "┼")
    if grid.wall_below is not None:
        walled = in_view(grid, window, grid.wall_below).ravel()
        cells.explain(walled, Mark("━" if cells.gapped else "▁", colour.TEXT, "wall"))
        if cells.gapped:
            cells.chars[walled, -1], cells.ink[walled, -1] = ord("━"), colour.TEXT
        else:
            cells.flags[walled, -1] |= UNDERLINE
            line = cells.chars[walled, -1]
            cells.chars[walled, -1] = np.where(line == ord(" "), ord("▁"), line)
    if grid.wall_right is not None:
        walled = in_view(grid, window, grid.wall_right).ravel()
        cells.chars[walled, :, -1] = ord("┃" if cells.gapped else "▐")
        cells.ink[walled, :, -1], cells.flags[walled, :, -1] = colour.TEXT, 0
        cells.explain(walled, Mark("┃" if cells.gapped else "▐", colour.TEXT, "wall"))


def put_marks(cells: Cells, flagged: Mask) -> None:
    """Mark the successors, the trail, the `flagged` cells and the agent."""
    spec = cells.spec
    spare = cells.height > 1 and cells.width >= 5
    if spec.agent is None and len(spec.successors) <= 16 and spec.quantity != "Q-values":
        _put_successors(cells, spare, flagged)
    put_path(cells)
    put_landings(cells)
    flag = flag_mark(spec)
    cells.badge(flagged, cells.corner[0], _corner_column(cells, spare), flag.glyph, flag.paper)
    cells.explain(flagged, flag, first=True)
    put_agent(cells)


def flag_mark(spec: DrawSpec) -> Mark:
    """The mark on a state that the spec flags."""
    ink = int(spec.palette.ink_on[colour.BAD])
    if spec.rival:
        return Mark("≠", ink, "the runs act differently", colour.BAD, brief="differ")
    return Mark(spec.flag_sign, ink, spec.flag_meaning, colour.BAD, brief=spec.flag_brief)


def _corner_column(cells: Cells, spare: bool) -> int:
    return cells.width - 1 - cells.roomy if spare else 0


def _put_successors(cells: Cells, spare: bool, flagged: Mask) -> None:
    """Mark the cells that the selected state's backup read, with their chances if those fit."""
    sign = "%" if cells.roomy and cells.width >= 11 else "◦" if spare else " "
    read = np.zeros_like(cells.open)
    for state, chance in cells.spec.successors.items():
        here = cells.open & (cells.states == state)
        read |= here
        if sign == "%":
            cells.put(here & ~flagged, 0, cells.width - 5, f"{chance:4.0%}", UNDERLINE)
            # A flag has that corner, so the chance moves to the other one.
            cells.put(here & flagged, 0, 1, f"{chance:.0%}", UNDERLINE)
    if sign == "◦":
        cells.put(read, cells.corner[0], _corner_column(cells, spare), sign, UNDERLINE)
    elif sign == " ":
        cells.flags[read] |= UNDERLINE
    meaning = "read by the backup, at this chance" if sign == "%" else "read by the backup"
    cells.explain(read, Mark(sign, colour.TEXT, meaning, flags=UNDERLINE, brief="read"))


def selected(cells: Cells) -> Mask:
    """Which cell is to be marked as selected. None is while an agent is shown."""
    window, cell = cells.window, cells.spec.selected_cell
    if cell is None or cells.spec.agent is not None:
        return np.zeros_like(cells.open)
    row, column = flipped(cells.grid, cell[0]) - window.top, cell[1] - window.left
    here: Mask = np.arange(len(cells.open)) == row * window.columns + column
    return here


def put_selection(cells: Cells, here: Mask) -> None:
    """Mark the cell `here` by its corners, or invert it if it is small."""
    if cells.roomy:
        bottom, right = cells.height - 1, cells.width - 1
        for y, x, glyph in ((0, 0, "┏"), (0, right, "┓"), (bottom, 0, "┗"), (bottom, right, "┛")):
            cells.put(here, y, x, glyph, BOLD)
        cells.explain(here, Mark("┏ ┓", colour.TEXT, "selected", flags=BOLD))
    else:
        cells.paper[here], cells.ink[here] = colour.PAPER, colour.TEXT
        cells.flags[here] |= REVERSE
        cells.explain(here, Mark(" ", colour.TEXT, "selected", flags=REVERSE))

"""What is laid over the board's cells: numbers, walls, marks, and a rollout's path."""

from math import isnan

import numpy as np

from ...base.arrays import Floats, Indices, Mask
from ...base.text import number
from ...scene.display import AGENT, PATH, READ, SELECTED, Mark
from ..grid import flipped
from ..large_type import Font, disc, large_number
from ..legend import LegendEntry, entry, swatch
from ..palette import BAD, BOLD, FAINT, MARK, PAPER, REVERSE, TEXT, UNDERLINE
from .cells import BoardCells, in_view
from .contents import cell_signs, label_tiles

UP, DOWN, LEFT, RIGHT = 1, 2, 4, 8  # the arms that a piece of line can have
LINES = np.array([ord(piece) for piece in "•│││─╯╮┤─╰╭├─┴┬┼"])  # by the sum of the arms
DASHES = np.array([ord(piece) for piece in " ┊┊┊┄╯╮┤┄╰╭├┄┴┬┼"])
BLANKS = [ord(sign) for sign in " ·▁"]  # what a line may cover


def put_tiles(cells: BoardCells, pays: Floats | None) -> None:
    """Label the exits, the trapped states, and the floor tiles that have a name.

    `pays` has what each cell pays as an exit, or NaN. An exit that pays on leaving shows its value.
    """
    env = cells.spec.env
    valued = cells.exits & env.pays_on_leaving[cells.known]
    label_tiles(cells, valued, pays)
    if valued.any():
        put_numbers(cells, valued, cells.spec.numbers(cells.known))


def _number_width(cells: BoardCells) -> int:
    """The columns for a number. It leaves a gap by the arrows if three decimals still fit."""
    if cells.roomy or cells.height == 1:
        return min(cells.width - 2, max(cells.width - 4, 6), 9)
    return cells.window.size.width - 1


def put_numbers(cells: BoardCells, which: Mask, numbers: Floats) -> None:
    """Write the numbers of the cells in `which`. In roomy cells, one that just changed is bold."""
    if not cells.window.size.has_numbers:
        return
    if cells.font:
        _put_large_numbers(cells, cells.font, which, numbers)
        return
    scene, room, shown = cells.spec.scene, _number_width(cells), numbers[which]
    decimals = 3 if cells.roomy or (shown != shown.round()).any() or not shown.any() else 0
    # Early in a run most states share a few values, so each is formatted once.
    different, index = np.unique(shown, return_inverse=True)
    texts = ["?" if isnan(value) else number(value, room, decimals) for value in different.tolist()]
    moved = np.zeros_like(which)
    if cells.roomy:
        texts = [text.center(cells.width - 1 + cells.width % 2) for text in texts]
        if not scene.solution and cells.spec.agent is None:
            moved = which & (scene.values[cells.known] != scene.previous[cells.known])
    else:
        edge = room + (cells.height > 1 and not cells.thin)
        if cells.height > 1:
            edge = min(edge, (edge + 1 + max(map(len, texts), default=0)) // 2)
        texts = [text.rjust(edge) for text in texts]
    each = [texts[place] for place in index.tolist()]
    cells.put(which, cells.middle, int(cells.height == 1), each, moved * BOLD)
    cells.explain(moved, LegendEntry("bold", TEXT, "value changed", flags=BOLD))


def _put_large_numbers(cells: BoardCells, font: Font, which: Mask, numbers: Floats) -> None:
    rows, columns = cells.number_box
    width = columns.stop - columns.start
    pictures = [large_number(font, value, width) for value in numbers[which].tolist()]
    for row in range(font.size[0]):
        cells.put(which, rows.start + row, columns.start, [picture[row] for picture in pictures])


def put_edges(cells: BoardCells, papers: Indices) -> None:
    """Draw the gaps between cells, whose colours are `papers`, and any thin walls."""
    grid, window = cells.grid, cells.window
    if cells.gapped:
        cells.chars[:, -1], cells.ink[:, -1] = ord("▀"), papers[:, None]
        cells.chars[:, :, -1] = ord(" ")
        cells.paper[:, -1] = cells.paper[:, :, -1] = PAPER
        if cells.spec.shaded:  # With no colour to end a cell, a line does.
            under, beside, corner = map(ord, "   " if cells.thin else "─│┼")
            cells.chars[:, -1], cells.chars[:, :, -1] = under, beside
            cells.chars[:, -1, -1] = corner
            cells.ink[:, -1] = cells.ink[:, :, -1] = FAINT
    if not cells.thin:
        return
    right, below = (in_view(grid, window, walls).ravel() for walls in grid.inner_walls)
    upright, level = "┃━" if cells.gapped else "▐▁"
    if cells.gapped:
        cells.chars[below, -1], cells.ink[below, -1] = ord(level), TEXT
    else:
        cells.flags[below, -1] |= UNDERLINE
        line = cells.chars[below, -1]
        cells.chars[below, -1] = np.where(line == ord(" "), ord(level), line)
    cells.chars[right, :, -1] = ord(upright)
    cells.ink[right, :, -1], cells.flags[right, :, -1] = TEXT, 0
    signs = upright * bool(right.any()) + level * bool(below.any())
    cells.explain(right | below, LegendEntry(signs, TEXT, "wall"))


def put_marks(cells: BoardCells) -> None:
    """Mark the successors, the trail, the badges and the agent."""
    spec, badges = cells.spec, cells.spec.badges(cells.known)
    spare = cells.height > 1 and cells.width >= 5
    if spec.agent is None and len(spec.successors) <= 16 and spec.quantity != "Q-values":
        flagged = np.zeros_like(cells.open)
        for _, marked in badges:
            flagged |= marked[cells.known]
        _put_successors(cells, spare, flagged)
    _put_path(cells)
    _put_landings(cells)
    for mark, marked in badges:
        here = cells.open & marked[cells.known]
        cells.badge(here, cells.corner[0], _corner_column(cells, spare), mark.sign, BAD)
        cells.explain(here, swatch(spec, mark, BAD), first=True)
    _put_agent(cells)


def _corner_column(cells: BoardCells, spare: bool) -> int:
    return cells.width - 1 - cells.roomy if spare else 0


def _put_successors(cells: BoardCells, spare: bool, flagged: Mask) -> None:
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
    mark = Mark(sign, "chance of moving here") if sign == "%" else READ
    cells.explain(read, entry(mark, TEXT, sign, flags=UNDERLINE))


def selected(cells: BoardCells) -> Mask:
    """Which cell is to be marked as selected. None is while an agent is shown."""
    window, cell = cells.window, cells.spec.selected_cell
    if cell is None or cells.spec.agent is not None:
        return np.zeros_like(cells.open)
    row, column = flipped(cells.grid, cell[0]) - window.top, cell[1] - window.left
    here: Mask = np.arange(len(cells.open)) == row * window.columns + column
    return here


def put_selection(cells: BoardCells, here: Mask) -> None:
    """Mark the cell `here` by its corners, or invert it if it is small."""
    if cells.roomy:
        bottom, right = cells.height - 1, cells.width - 1
        for y, x, glyph in ((0, 0, "┏"), (0, right, "┓"), (bottom, 0, "┗"), (bottom, right, "┛")):
            cells.put(here, y, x, glyph, BOLD)
        cells.explain(here, entry(SELECTED, TEXT, "┏ ┓", flags=BOLD))
    else:
        cells.paper[here], cells.ink[here] = PAPER, TEXT
        cells.flags[here] |= REVERSE
        cells.explain(here, entry(SELECTED, TEXT, " ", flags=REVERSE))


def _put_path(cells: BoardCells) -> None:
    """Join the cells of the trail in order. A move past the four neighbours is a dashed line."""
    spec = cells.spec
    if not len(spec.trail):
        return
    moves = _moves_in_sight(cells)
    distance = np.abs(moves[:, :2] - moves[:, 2:]).sum(axis=1)
    steps, jumps = _arms(cells, moves[distance == 1]), _arms(cells, moves[distance > 1])
    passed = cells.among(spec.trail) & (cells.states != spec.agent)
    band = steps > 0
    band[passed, *_junction(cells)] = True
    if cells.roomy:
        band = _widened(cells, band, passed)
    free = _free(cells, crossed=np.asarray((band | (jumps > 0)).any(axis=(1, 2))))
    if cells.roomy:
        sign = "▒" if spec.shaded else " "
        cells.chars[band & free] = ord(sign)
    else:
        sign = "─"
        cells.chars[band & free] = LINES[steps[band & free]]
    dashed = (free | ~cells.open[:, None, None]) & (jumps > 0) & ~band
    cells.paper[dashed] = PAPER  # A thin line would be lost on the brighter colours.
    cells.chars[dashed], cells.ink[dashed], cells.flags[dashed] = DASHES[jumps[dashed]], MARK, BOLD
    cells.paper[band], cells.flags[band] = MARK, 0
    if cells.font:  # Large arrows lie only partly on the band, so they keep their colour.
        cells.ink[passed, *cells.number_box] = spec.palette.ink_on[MARK]
    else:
        cells.ink[band] = spec.palette.ink_on[MARK]
    cells.explain(dashed, LegendEntry("┄┄", MARK, "a jump", flags=BOLD), first=True)
    cells.explain(band, swatch(spec, PATH, MARK, 2 * sign), first=True)


def _put_landings(cells: BoardCells) -> None:
    """Set off the cells of `landings`, with the action taken written over the path."""
    landed = cells.landing_actions >= 0
    if not landed.any():
        return
    signs = cell_signs(cells)
    for action in np.unique(cells.landing_actions[landed]).tolist():
        here, sign = cells.landing_actions == action, signs[action]
        # The brackets tell it from the other arrows where there is no colour.
        text = f"({sign})" if len(sign) + 2 <= cells.width else sign
        cells.badge(here, cells.height - 1, 0, cells.centred(text), MARK)
    glyph = "(→)" if cells.width >= 3 else "→"
    mark = swatch(cells.spec, Mark(glyph, "the action taken where it landed", "action taken"), MARK)
    cells.explain(landed, mark, first=True)


def _put_agent(cells: BoardCells) -> None:
    """Draw the agent: as a disc where there is room, and else by colouring its whole cell."""
    spec = cells.spec
    if spec.agent is None:
        return
    here = cells.states == spec.agent
    if cells.height >= 5 and not cells.shows_q_values:
        _put_disc(cells, here)
        cells.explain(here, entry(AGENT, MARK), first=True)
        return
    inside = np.s_[here, : cells.height, : cells.width]
    cells.paper[inside], cells.ink[inside] = MARK, spec.palette.ink_on[MARK]
    if cells.gapped and not spec.shaded:
        cells.ink[here & (cells.chars[:, -1, 0] == ord("▀")), -1, : cells.width] = MARK
    cells.put(here, *cells.corner, "●", BOLD)
    cells.explain(here, swatch(spec, AGENT, MARK), first=True)


def _put_disc(cells: BoardCells, here: Mask) -> None:
    """The disc takes the place of the number, which the panel shows."""
    rows, columns = cells.number_box
    cells.chars[here, rows, columns] = ord(" ")
    cells.chars[here & cells.exits, rows, : cells.width] = ord(" ")
    lines = disc(max(rows.stop - rows.start, 3))
    if cells.spec.shaded:  # Blocks would look like a wall.
        lines = [line.translate(str.maketrans("█▀▄", "●●●")) for line in lines]
    cells.put_lines(here, lines, ink=MARK)
    cells.badge(here, cells.middle, cells.centre, "●", MARK)


def _junction(cells: BoardCells) -> tuple[int, int]:
    """The row and the column of a cell where lines meet. In a small cell they avoid its number."""
    if cells.roomy:
        return cells.middle, cells.centre
    return cells.corner if cells.window.size.has_numbers else (cells.height - 1, cells.width // 2)


def _widened(cells: BoardCells, band: Mask, passed: Mask) -> Mask:
    """The band, as wide as it is high, and grown to hold the numbers of the cells `passed`."""
    band, centre = band.copy(), cells.centre
    if cells.width >= 12:
        band[:, :, centre - 1 : centre + 2] |= band[:, :, centre, None]
    box = np.s_[passed, *cells.number_box]
    band[box] |= True if cells.font else cells.chars[box] != ord(" ")
    return band


def _free(cells: BoardCells, crossed: Mask) -> Mask:
    """The characters that a line may cover. A `crossed` cell of one row gives up its number."""
    has_numbers = cells.window.size.has_numbers
    if has_numbers and cells.height == 1:
        cells.chars[crossed & cells.ordinary, :, 1 : cells.width] = ord(" ")
    free = np.isin(cells.chars, BLANKS)
    if cells.gapped:
        free[:, -1] = free[:, :, -1] = True
    if cells.roomy:
        free[:, *cells.number_box] = False  # A dash beside a number would read as a minus.
    elif not has_numbers:
        free[cells.ordinary, :, 1:] = True
    return free


def _moves_in_sight(cells: BoardCells) -> Indices:
    """Each different move that may cross the window, as the window's row and column at each end."""
    spec, window = cells.spec, cells.window
    layers, rows, columns = cells.grid.places(spec.path)
    places = np.column_stack([flipped(cells.grid, rows) - window.top, columns - window.left])
    start, end = places[:-1], places[1:]
    on_layer = (layers[:-1] == spec.layer) | (layers[1:] == spec.layer) | cells.grid.is_one_map
    crosses = (np.maximum(start, end) >= 0) & (
        np.minimum(start, end) < (window.rows, window.columns)
    )
    moves = np.hstack([start, end])[on_layer & crosses.all(axis=1)]
    return np.array(list(set(map(tuple, moves.tolist()))), int).reshape(-1, 4)


def _arms(cells: BoardCells, moves: Indices) -> Indices:
    """For each character of each cell, the arms of these moves. Each goes upright, then across."""
    window, size = cells.window, cells.window.size
    arms = np.zeros((window.rows * size.height, window.columns * size.width), np.uint8)
    ends = moves * np.tile([size.height, size.width], 2) + np.tile(_junction(cells), 2)
    for from_y, from_x, to_y, to_x in ends.tolist():
        if 0 <= from_x < arms.shape[1]:
            _join(arms[:, from_x], from_y, to_y, onward=DOWN, back=UP)
        if 0 <= to_y < arms.shape[0]:
            _join(arms[to_y], from_x, to_x, onward=RIGHT, back=LEFT)
    by_cell = arms.reshape(window.rows, size.height, window.columns, size.width).swapaxes(1, 2)
    return by_cell.reshape(cells.chars.shape)


def _join(line: Indices, one: int, other: int, onward: int, back: int) -> None:
    """Add the arms that join two places in a row or a column. Either may lie outside it."""
    low, high = sorted((one, other))
    line[max(low, 0) : max(high, 0)] |= onward
    line[max(low + 1, 0) : max(high + 1, 0)] |= back

"""A rollout on the board: the path that it has taken, and the agent at its end."""

import numpy as np

from ..base.arrays import Indices, Mask
from .board_actions import cell_signs
from .cells import Cells
from .large_type import disc
from .legend import Mark
from .palette import BOLD, MARK, PAPER
from .window import flipped

UP, DOWN, LEFT, RIGHT = 1, 2, 4, 8  # the arms that a piece of line can have
LINES = np.array([ord(piece) for piece in "•│││─╯╮┤─╰╭├─┴┬┼"])  # by the sum of the arms
DASHES = np.array([ord(piece) for piece in " ┊┊┊┄╯╮┤┄╰╭├┄┴┬┼"])
BLANKS = [ord(sign) for sign in " ·▁"]  # what a line may cover


def put_path(cells: Cells) -> None:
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
    if cells.large_arrows:  # One lies only partly on the band, and keeps its one colour.
        cells.ink[passed, *cells.number_box] = spec.palette.ink_on[MARK]
    else:
        cells.ink[band] = spec.palette.ink_on[MARK]
    cells.explain(dashed, Mark("┄┄", MARK, "a jump", flags=BOLD, brief="jump"), first=True)
    cells.explain(band, cells.swatch(2 * sign, MARK, "its path", brief="path"), first=True)


def put_landings(cells: Cells) -> None:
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
    mark = cells.swatch(glyph, MARK, "the action taken where it landed", brief="taken")
    cells.explain(landed, mark, first=True)


def put_agent(cells: Cells) -> None:
    """Draw the agent: as a disc where there is room, and else by colouring its whole cell."""
    spec = cells.spec
    if spec.agent is None:
        return
    here = cells.states == spec.agent
    if cells.height >= 5 and not cells.shows_q_values:
        _put_disc(cells, here)
        cells.explain(here, Mark("●", MARK, "agent"), first=True)
        return
    inside = np.s_[here, : cells.height, : cells.width]
    cells.paper[inside], cells.ink[inside] = MARK, spec.palette.ink_on[MARK]
    if cells.gapped and not spec.shaded:
        cells.ink[here & (cells.chars[:, -1, 0] == ord("▀")), -1, : cells.width] = MARK
    cells.put(here, *cells.corner, "●", BOLD)
    cells.explain(here, cells.swatch("●", MARK, "agent"), first=True)


def _put_disc(cells: Cells, here: Mask) -> None:
    """The disc takes the place of the number, which the panel shows."""
    rows, columns = cells.number_box
    cells.chars[here, rows, columns] = ord(" ")
    cells.chars[here & cells.exits, rows, : cells.width] = ord(" ")
    lines = disc(max(rows.stop - rows.start, 3))
    if cells.spec.shaded:  # Blocks would look like a wall.
        lines = [line.translate(str.maketrans("█▀▄", "●●●")) for line in lines]
    cells.put_lines(here, lines, ink=MARK)
    cells.badge(here, cells.middle, cells.centre, "●", MARK)


def _junction(cells: Cells) -> tuple[int, int]:
    """The row and the column of a cell where lines meet. In a small cell they avoid its number."""
    if cells.roomy:
        return cells.middle, cells.centre
    return cells.corner if cells.window.size.has_numbers else (cells.height - 1, cells.width // 2)


def _widened(cells: Cells, band: Mask, passed: Mask) -> Mask:
    """The band, as wide as it is high, and grown to hold the numbers of the cells `passed`."""
    band, centre = band.copy(), cells.centre
    if cells.width >= 12:
        band[:, :, centre - 1 : centre + 2] |= band[:, :, centre, None]
    box = np.s_[passed, *cells.number_box]
    band[box] |= True if cells.font else cells.chars[box] != ord(" ")
    return band


def _free(cells: Cells, crossed: Mask) -> Mask:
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


def _moves_in_sight(cells: Cells) -> Indices:
    """Each different move that may cross the window, as the window's row and column at each end."""
    spec, window = cells.spec, cells.window
    states = np.asarray(spec.trail if spec.agent is None else np.append(spec.trail, spec.agent))
    layers, rows, columns = cells.grid.places(states)
    places = np.column_stack([flipped(cells.grid, rows) - window.top, columns - window.left])
    start, end = places[:-1], places[1:]
    on_layer = (layers[:-1] == spec.layer) | (layers[1:] == spec.layer) | cells.grid.is_one_map
    crosses = (np.maximum(start, end) >= 0) & (
        np.minimum(start, end) < (window.rows, window.columns)
    )
    moves = np.hstack([start, end])[on_layer & crosses.all(axis=1)]
    return np.array(list(set(map(tuple, moves.tolist()))), int).reshape(-1, 4)


def _arms(cells: Cells, moves: Indices) -> Indices:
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

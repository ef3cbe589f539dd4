"""The actions in the cells of the board: as arrows, or as a Q-value on each side."""

from string import ascii_letters

import numpy as np

from ..base.arrays import Indices, Mask, entries_of
from ..base.text import number
from ..model.layout import MOVES
from ..session.arrows import Arrows
from .canvas import clipped
from .cells import Cells
from .large_type import TURNS, large_arrow
from .legend import Mark
from .palette import BOLD, DIM, MARK, REVERSE, TEXT


def arrows_in(cells: Cells) -> Arrows:
    """The arrows of the cells. Where a rollout landed, there is only the action that it took."""
    arrows, landed = cells.spec.snapshot.arrows(cells.known), cells.landing_actions >= 0
    if not landed.any():
        return arrows
    took = cells.landing_actions[:, None] == np.arange(arrows.shown.shape[1])
    return arrows._replace(
        shown=np.where(landed[:, None], took, arrows.shown),
        taken=np.where(landed[:, None], took, arrows.taken),
    )


def put_arrows(cells: Cells, which: Mask, arrows: Arrows) -> None:
    """Draw the arrows of the cells in `which`, or a dot where all actions tie."""
    taken, settled = arrows.taken, np.asarray(arrows.taken.any(axis=1))
    shown = arrows.shown & which[:, None] & (taken | ~arrows.all_tie[:, None])
    single = cells.height == 1 or cells.width < 5
    if single:  # There is room for one arrow only.
        shown = shown & (taken | (~settled[:, None] & (shown.cumsum(axis=1) == 1)))
    # A rollout has marks enough of its own.
    changed = arrows.changed & shown.any(axis=1) & (cells.spec.agent is None)
    passed_over = shown & settled[:, None] & ~taken
    flags = np.where(passed_over, DIM, BOLD) | changed[:, None] * REVERSE
    signs = cell_signs(cells)
    last = cells.width - 1 if cells.height == 1 and cells.width > 3 else (cells.width // 2)
    slots = np.maximum((cells.width - shown.sum(axis=1) + 1) // 2, 1) + shown.cumsum(axis=1).T - 1
    used = np.flatnonzero(shown.any(axis=0)).tolist()
    for action in used:
        here, sign, look = shown[:, action], signs[action], flags[:, action]
        if cells.large_arrows and sign in TURNS:
            _put_large_arrow(cells, here & ~changed, sign, look & DIM, ink=None)
            _put_large_arrow(cells, here & changed, sign, look & DIM, ink=MARK)
        elif cells.roomy and sign in MOVES:
            cells.put(here, *_arrow_place(cells, sign), sign, look)
        elif cells.roomy:
            cells.put(here, cells.above, 0, cells.centred(sign), look)
        elif single:
            cells.put(here, cells.height - 1, last, sign, look)
        else:
            for slot in set(slots[action][here].tolist()):
                cells.put(here & (slots[action] == slot), cells.height - 1, slot, sign, look)
    undecided = which & arrows.all_tie & ~settled

    arrow = "▶" if cells.large_arrows else "→"
    _explain_actions(cells, arrow, {action: signs[action] for action in used}, shown)
    if cells.font:
        cells.put(undecided, cells.below, 0, cells.centred("all tie"))
    else:
        dot = (cells.below, cells.centre) if cells.roomy else (cells.height - 1, last)
        cells.put(undecided, *dot, "·", BOLD)
        cells.explain(undecided, Mark("·", TEXT, "all actions tie", flags=BOLD, brief="tie"))
    ink, style = (MARK, BOLD) if cells.large_arrows else (TEXT, BOLD | REVERSE)
    cells.explain(changed, Mark(arrow, ink, "action changed", flags=style, brief="new"))
    cells.explain(passed_over, Mark(arrow, TEXT, "as good, not taken", flags=DIM, brief="as good"))


def cell_signs(cells: Cells) -> list[str]:
    """Each action's glyph, or where that does not fit, a letter that no other action has."""
    glyphs = [cells.grid.glyph(action) for action in cells.spec.snapshot.env.mdp.actions]
    room = cells.width if cells.roomy else 1
    fits = [clipped(glyph, room, "") == glyph for glyph in glyphs]
    spent = {glyph for glyph, whole in zip(glyphs, fits, strict=True) if whole}
    signs = []
    for glyph, whole in zip(glyphs, fits, strict=True):
        letters = (letter for letter in glyph + ascii_letters if letter in ascii_letters)
        sign = glyph if whole else next((each for each in letters if each not in spent), "?")
        spent.add(sign)
        signs.append(sign)
    return signs


def _explain_actions(cells: Cells, arrow: str, signs: dict[int, str], shown: Mask) -> None:
    """Say what an arrow means, and name each action that is drawn as something else."""
    snapshot = cells.spec.snapshot
    meaning, brief = "best action", "best"
    if snapshot.follows_policy:
        meaning, brief = "the policy's action", "policy"
    elif (shown.sum(axis=1) > 1).any():
        meaning = "best action (several: a tie)"
    if any(sign in MOVES for sign in signs.values()):
        cells.marks.append(Mark(arrow, TEXT, meaning, flags=BOLD, brief=brief))
    for action, sign in signs.items():
        name = str(snapshot.env.mdp.actions[action])
        if sign not in MOVES and sign != name:
            cells.marks.append(Mark(sign, TEXT, name, flags=BOLD))


def _arrow_place(cells: Cells, glyph: str) -> tuple[int, int]:
    """The row and the column of an arrow in a roomy cell."""
    down, right = MOVES[glyph]
    if down:
        return cells.below if down > 0 else cells.above, cells.centre + 2 * right
    reach = cells.font.size[1] // 2 + 2 if cells.font else 5 if cells.width < 16 else 6
    return cells.middle, max(0, min(cells.centre + right * reach, cells.width - 1))


def _put_large_arrow(
    cells: Cells, which: Mask, glyph: str, flags: Indices, ink: int | None
) -> None:
    """Draw it beside the number, and a little apart if there is room."""
    (down, right), (rows, columns) = MOVES[glyph], cells.number_box
    lines = large_arrow(glyph)
    height, width = len(lines), len(lines[0])
    tops = {
        -1: max(rows.start - height - 1, 0),
        0: cells.middle - height // 2,
        1: min(rows.stop + 1, cells.height - height),
    }
    lefts = {-1: columns.start - width - 1, 0: cells.centre - width // 2, 1: columns.stop + 1}
    for y, line in enumerate(lines, tops[down]):
        cells.put(which, y, lefts[right], line, flags, ink)


def put_q_values(cells: Cells, which: Mask, shown: Mask) -> None:
    """Write each move's Q-value on its side of the cell. Those in `shown` get an arrow."""
    snapshot, mdp = cells.spec.snapshot, cells.spec.snapshot.env.mdp
    choices, counts = entries_of(mdp.table.first_choice, cells.known)
    q = np.full(shown.shape, np.nan)
    q[np.repeat(np.arange(len(q)), counts), mdp.action[choices]] = snapshot.q_values(choices)
    half = min((cells.width - 1) // 2, 8)
    for action, name in enumerate(mdp.actions):
        glyph = cells.grid.glyph(name)
        down, right = MOVES.get(glyph, (0, 0))
        if not down and not right:  # It has no side of its own, so it shows only where it is best.
            cells.put(which & shown[:, action], cells.above, 0, clipped(glyph, 4, ""), BOLD)
        elif bool(down) != bool(right):
            here = which & ~np.isnan(q[:, action])
            pairs = zip(q[here, action].tolist(), shown[here, action].tolist(), strict=True)
            texts = [(number(value, half - 1), glyph if best else " ") for value, best in pairs]
            joined = [
                mark + text if right < 0 else (text + mark).rjust(half) for text, mark in texts
            ]
            x = {-1: 0, 0: (cells.width - half) // 2, 1: cells.width - half}[right]
            y = {-1: cells.above, 0: cells.middle, 1: cells.below}[down]
            cells.put(here, y, x, joined, shown[:, action] * BOLD)
    best = "the policy's action" if snapshot.follows_policy else "best action"
    cells.explain(which, Mark("→", TEXT, best, flags=BOLD))
    cells.explain(which, Mark("0.5", TEXT, "Q-value of the move to that side", brief="Q that way"))

"""What is written in the board's cells: arrows, Q-values, and the names of tiles."""

from collections import defaultdict
from string import ascii_letters

import numpy as np

from ...base.arrays import Floats, Indices, Mask, entries_of
from ...base.text import number, parse_number
from ...model.layout import MOVES, Tile
from ...scene.display import ALL_TIE, Mark
from ...scene.scene import Arrows
from ...scene.words import exit_amount, nouns
from ..canvas import clipped, spread
from ..large_type import PLAIN_ARROWS, TURNS, large_arrow, large_text
from ..legend import LegendEntry, entry, swatch
from ..palette import BOLD, DIM, GOAL, MARK, REVERSE, TEXT, TRAP
from .cells import BoardCells

MOST_NAMES = 3  # that the legend lists for one sign


def arrows_in(cells: BoardCells) -> Arrows:
    """The arrows of the cells. Where a rollout landed, there is only the action that it took."""
    arrows, landed = cells.spec.scene.arrows(cells.known), cells.landing_actions >= 0
    if not landed.any():
        return arrows
    took = cells.landing_actions[:, None] == np.arange(arrows.shown.shape[1])
    return arrows._replace(
        shown=np.where(landed[:, None], took, arrows.shown),
        taken=np.where(landed[:, None], took, arrows.taken),
    )


def put_arrows(cells: BoardCells, which: Mask, arrows: Arrows) -> None:
    """Draw the arrows of the cells in `which`, or a dot where all actions tie."""
    taken, settled = arrows.taken, arrows.settled
    shown = arrows.shown & which[:, None] & (taken | ~arrows.all_tie[:, None])
    single = cells.height == 1 or cells.width < 5
    if single:  # There is room for one arrow only.
        shown = shown & (taken | (~settled[:, None] & (shown.cumsum(axis=1) == 1)))
    # Changed actions are not marked during a rollout, whose own marks would be lost among them.
    changed = arrows.changed & shown.any(axis=1) & (cells.spec.agent is None)
    passed_over = shown & settled[:, None] & ~taken
    flags = np.where(passed_over, DIM, BOLD) | changed[:, None] * REVERSE
    signs = cell_signs(cells)
    last = cells.width - 1 if cells.height == 1 and cells.width > 3 else (cells.width // 2)
    slots = np.maximum((cells.width - shown.sum(axis=1) + 1) // 2, 1) + shown.cumsum(axis=1).T - 1
    used = np.flatnonzero(shown.any(axis=0)).tolist()
    for action in used:
        here, sign, look = shown[:, action], signs[action], flags[:, action]
        if cells.font and sign in TURNS:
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
    undecided = which & arrows.undecided

    arrow = "▶" if cells.font else "→"
    _explain_actions(cells, arrow, {action: signs[action] for action in used}, shown)
    if cells.font:
        cells.put(undecided, cells.below, 0, cells.centred("all tie"))
    else:
        dot = (cells.below, cells.centre) if cells.roomy else (cells.height - 1, last)
        cells.put(undecided, *dot, "·", BOLD)
        cells.explain(undecided, entry(ALL_TIE, TEXT, flags=BOLD))
    ink, style = (MARK, BOLD) if cells.font else (TEXT, BOLD | REVERSE)
    if cells.font and cells.spec.shaded:  # There is no colour to say it.
        cells.put(changed, cells.height - 1, cells.width - len("new arrow "), "new arrow")
    else:
        mark = LegendEntry(arrow, ink, "action changed", flags=style, brief="changed")
        cells.explain(changed, mark)
    cells.explain(
        passed_over, LegendEntry(arrow, TEXT, "as good, not taken", flags=DIM, brief="just as good")
    )


def cell_signs(cells: BoardCells) -> list[str]:
    """Each action's glyph, or where that does not fit, a letter that no other action has."""
    glyphs = [cells.grid.glyph(action) for action in cells.spec.env.mdp.actions]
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


def _explain_actions(cells: BoardCells, arrow: str, signs: dict[int, str], shown: Mask) -> None:
    """Say what an arrow means, and name each action that is drawn as something else."""
    scene = cells.spec.scene
    meaning = brief = "best action"
    if scene.follows_policy:
        meaning, brief = "the policy's action", "policy's action"
    elif (shown.sum(axis=1) > 1).any():
        meaning = "best action (several: a tie)"
    if any(sign in MOVES for sign in signs.values()):
        cells.marks.append(LegendEntry(arrow, TEXT, meaning, flags=BOLD, brief=brief))
    for action, sign in signs.items():
        name = str(scene.env.mdp.actions[action])
        if sign not in MOVES and sign != name:
            cells.marks.append(LegendEntry(sign, TEXT, name, flags=BOLD))


def _arrow_place(cells: BoardCells, glyph: str) -> tuple[int, int]:
    """The row and the column of an arrow in a roomy cell."""
    down, right = MOVES[glyph]
    if down:
        return cells.below if down > 0 else cells.above, cells.centre + 2 * right
    reach = cells.font.size[1] // 2 + 2 if cells.font else 5 if cells.width < 16 else 6
    return cells.middle, max(0, min(cells.centre + right * reach, cells.width - 1))


def _put_large_arrow(
    cells: BoardCells, which: Mask, glyph: str, flags: Indices, ink: int | None
) -> None:
    """Draw it beside the number, and a little apart if there is room."""
    (down, right), (rows, columns) = MOVES[glyph], cells.number_box
    length = min(cells.arrow_length, 2 * cells.rows_free) if down else cells.arrow_length
    lines = large_arrow(glyph, length) if cells.spec.half_blocks else PLAIN_ARROWS[glyph]
    height, width = len(lines), len(lines[0])
    tops = {
        -1: max(rows.start - height - 1, 0),
        0: cells.middle - height // 2,
        1: min(rows.stop + 1, cells.height - height),
    }
    lefts = {-1: columns.start - width - 1, 0: cells.centre - width // 2, 1: columns.stop + 1}
    for y, line in enumerate(lines, tops[down]):
        cells.put(which, y, lefts[right], line, flags, ink)


def put_q_values(cells: BoardCells, which: Mask, shown: Mask) -> None:
    """Write each move's Q-value on its side of the cell. Those in `shown` get an arrow."""
    scene, mdp = cells.spec.scene, cells.spec.env.mdp
    choices, counts = entries_of(mdp.table.first_choice, cells.known)
    q = np.full(shown.shape, np.nan)
    q[np.repeat(np.arange(len(q)), counts), mdp.action[choices]] = scene.q_values(choices)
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
    best = "the policy's action" if scene.follows_policy else "best action"
    cells.explain(which, LegendEntry("→", TEXT, best, flags=BOLD))
    cells.explain(
        which, LegendEntry("0.5", TEXT, "Q-value of the move to that side", brief="Q of that move")
    )


def label_tiles(cells: BoardCells, valued: Mask, pays: Floats | None) -> None:
    """Label the tiles. The exits in `valued` leave room for their value.

    `pays` has the reward of each cell that is an exit, or NaN.
    """
    _label_trapped(cells)
    meanings: dict[tuple[str, str], list[str]] = defaultdict(list)
    for code in sorted(set(cells.tiles[cells.open].tolist())):
        tile, here = cells.grid.legend[code], cells.open & (cells.tiles == code)
        if tile.kind != "floor":
            signs = _label_exits(cells, tile, here, valued, pays)
        elif tile.name or tile.glyph:
            signs = _label_floor(cells, tile, here)
        else:
            continue
        for sign, meaning in signs:
            meanings[sign, tile.kind].append(meaning)
    for (sign, kind), names in meanings.items():
        names = list(dict.fromkeys(names))
        meaning = ", ".join(names[:MOST_NAMES]) + (" …" if len(names) > MOST_NAMES else "")
        if kind == "floor":
            cells.marks.append(LegendEntry(sign, TEXT, meaning, flags=BOLD))
        else:
            paper = GOAL if kind == "goal" else TRAP
            cells.marks.append(swatch(cells.spec, Mark(sign, meaning), paper))


def explain_pays(cells: BoardCells, pays: Floats) -> None:
    """Say what the bare number on an exit is, with the greatest as the example."""
    paying = cells.exits & ~np.isnan(pays)
    if paying.any():
        env = cells.spec.env
        example, meaning = exit_amount(env, pays[paying].max()), f"{nouns(env).reward} at an end"
        cells.marks.append(LegendEntry(example, TEXT, meaning, flags=BOLD, brief=nouns(env).reward))


def _label_trapped(cells: BoardCells) -> None:
    value = nouns(cells.spec.env).trapped
    label = "trapped" if cells.width >= 7 else value if cells.window.size.has_numbers else "✗"
    cells.put(cells.trapped, cells.middle, 0, cells.centred(label))
    cells.explain(
        cells.trapped, swatch(cells.spec, Mark(label, "may never get out", "stuck"), TRAP)
    )


def _label_floor(cells: BoardCells, tile: Tile, here: Mask) -> list[tuple[str, str]]:
    """Gives the sign that was drawn, with its meaning, unless it is the tile's name."""
    if cells.roomy:
        room = (cells.width - 1) // 2 - 1 if cells.spec.quantity != "Q-values" else 2
        label = tile.name if len(spread(tile.name)) <= room else tile.glyph
        label = clipped(label, max(room, 1), "")
    else:
        label = clipped(tile.glyph, 1, "") if cells.height > 1 or cells.width > 1 else ""
    cells.put(here, cells.height - 1, int(cells.roomy), label, BOLD)
    if not label.strip():
        return []
    if _is_number(tile.name):
        return [(label[0], f"{nouns(cells.spec.env).pays} {tile.name}")]
    return [] if label == spread(tile.name) else [(tile.glyph, tile.name)]


def _label_exits(
    cells: BoardCells, tile: Tile, here: Mask, valued: Mask, pays: Floats | None
) -> list[tuple[str, str]]:
    """Gives the signs that need a legend, each with its meaning."""
    wordy = cells.window.size.has_numbers
    name = tile.name if len(spread(tile.name)) <= cells.width else tile.glyph or tile.name
    label = _decorated(name, tile, cells.width) if wordy else name
    signs = []
    for pay, group in _by_pay(cells, here, None if _is_number(tile.name) else pays):
        meaning = f"{tile.name} {pay}".strip()
        if pay and wordy and cells.height == 1 and len(pay) + 2 <= cells.width:
            cells.put(
                group & ~valued, 0, 0, cells.centred(_decorated(pay, tile, cells.width)), BOLD
            )
            signs.append(("★" if tile.kind == "goal" else "░", tile.name))
            continue
        if name != tile.name or (pay and cells.height == 1):
            signs.append((name, meaning))
        if cells.height == 1:
            cells.put(group & ~(valued & wordy), 0, 0, cells.centred(label), BOLD)
        else:
            _put_exit(cells, group & ~valued, label, pay or tile.name * _is_number(tile.name), tile)
            both = f"{label} {pay}".strip()
            both = both if len(spread(both)) <= cells.width else label
            cells.put(
                group & valued, min(cells.below, cells.height - 1), 0, cells.centred(both), BOLD
            )
    return signs


def _put_exit(cells: BoardCells, which: Mask, label: str, pay: str, tile: Tile) -> None:
    """Write the label with the pay beneath it, in large type if the cells have that."""
    words = nouns(cells.spec.env)
    if pay and cells.font:
        cells.put(which, cells.above, 0, cells.centred(label), BOLD)
        cells.put_lines(which, large_text(cells.font, pay, cells.width), BOLD)
        cells.put(which, cells.below, 0, cells.centred(words.reward))
    elif pay and pay != tile.name and len(pay) <= cells.width:
        top = cells.above if cells.height >= 5 else cells.middle
        worded = f"{words.pays} {pay}"
        if not cells.roomy or len(worded) + 2 > cells.width:
            worded = pay
        cells.put(which, top, 0, cells.centred(label), BOLD)
        cells.put(which, max(top + 1, cells.middle), 0, cells.centred(worded), BOLD)
    else:
        cells.put(which, cells.middle, 0, cells.centred(label), BOLD)


def _by_pay(cells: BoardCells, here: Mask, pays: Floats | None) -> list[tuple[str, Mask]]:
    """The cells in groups that pay the same. The text is empty where that is not one number."""
    if pays is None:
        return [("", here)]
    unknown = here & np.isnan(pays)
    rewards = sorted(set(pays[here & ~unknown].tolist()))
    groups = [(exit_amount(cells.spec.env, reward), here & (pays == reward)) for reward in rewards]
    return [*groups, ("", unknown)] if unknown.any() else groups


def _decorated(text: str, tile: Tile, width: int) -> str:
    if len(spread(text)) + 2 > width:
        return text
    return f"★ {text}" if tile.kind == "goal" else f"░{text}░"


def _is_number(name: str) -> bool:
    """Whether a tile is named after its reward, which always has a sign."""
    try:
        parse_number(name)
    except ValueError:
        return False
    return name[0] in "+-"

"""The tiles of a grid: exits and what they pay, trapped states, and floor that has a name."""

from collections import defaultdict

import numpy as np

from ..base.arrays import Floats, Mask
from ..base.text import brief, parse_number
from ..model.exits import signed
from ..model.layout import Tile
from .canvas import clipped, spread
from .cells import Cells
from .large_type import large_text
from .legend import Mark
from .nouns import nouns
from .palette import BOLD, GOAL, TEXT, TRAP

MOST_NAMES = 3  # that the legend lists for one sign


def label_tiles(cells: Cells, valued: Mask, pays: Floats | None) -> None:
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
            cells.marks.append(Mark(sign, TEXT, meaning, flags=BOLD))
        else:
            paper = GOAL if kind == "goal" else TRAP
            cells.marks.append(cells.swatch(sign, paper, meaning))


def explain_pays(cells: Cells, pays: Floats) -> None:
    """Say what the bare number on an exit is, with the greatest as the example."""
    paying = cells.exits & ~np.isnan(pays)
    if paying.any():
        env = cells.spec.snapshot.env
        example, meaning = _amount(cells, pays[paying].max()), f"what an exit {nouns(env).pays}"
        word = "cost" if env.costs else "paid"
        cells.marks.append(Mark(example, TEXT, meaning, flags=BOLD, brief=word))


def _amount(cells: Cells, reward: float) -> str:
    """What is written on an exit. A cost needs no plus sign."""
    mdp = cells.spec.snapshot.env.mdp
    return brief(mdp.for_user(reward)) if mdp.costs else signed(reward)


def _label_trapped(cells: Cells) -> None:
    value = nouns(cells.spec.snapshot.env).trapped
    label = "trapped" if cells.width >= 7 else value if cells.window.size.has_numbers else "✗"
    cells.put(cells.trapped, cells.middle, 0, cells.centred(label))
    cells.explain(cells.trapped, cells.swatch(label, TRAP, "may never get out", brief="stuck"))


def _label_floor(cells: Cells, tile: Tile, here: Mask) -> list[tuple[str, str]]:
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
        words = nouns(cells.spec.snapshot.env)
        meaning = f"pays a {words.reward}" if label == tile.name else f"{words.pays} {tile.name}"
        return [(label[0], meaning)]
    return [] if label == spread(tile.name) else [(tile.glyph, tile.name)]


def _label_exits(
    cells: Cells, tile: Tile, here: Mask, valued: Mask, pays: Floats | None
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


def _put_exit(cells: Cells, which: Mask, label: str, pay: str, tile: Tile) -> None:
    """Write the label with the pay beneath it, in large type if the cells have that."""
    words = nouns(cells.spec.snapshot.env)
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


def _by_pay(cells: Cells, here: Mask, pays: Floats | None) -> list[tuple[str, Mask]]:
    """The cells in groups that pay the same. The text is empty where that is not one number."""
    if pays is None:
        return [("", here)]
    unknown = here & np.isnan(pays)
    rewards = sorted(set(pays[here & ~unknown].tolist()))
    groups = [(_amount(cells, reward), here & (pays == reward)) for reward in rewards]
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

"""Telling a racetrack from a maze, which is drawn with the same signs."""

import numpy as np

from tui_dp import File, Reading

from .sheet import SymbolGrid

WIDE = 3  # Mazes have two starts or goals side by side, but hardly a line of so many.


def track_note(file: File, sheet: SymbolGrid) -> str:
    """Advice to add if the maze may be a racetrack, or else nothing.

    Raises AmbiguousError if it has a size and wide lines, as the courses' tracks do, and no
    setting shows that a maze is meant.
    """
    if not (set(sheet.counts) <= set("#.SF") and _is_a_line(sheet, "S") and _is_a_line(sheet, "F")):
        return ""
    command = "tui-dp racetrack " + Reading({"track": str(file.path or "FILE")}).options
    is_wide = min(sheet.counts["S"], sheet.counts["F"]) >= WIDE
    if is_wide and sheet.margins.bare and not file.settings:
        raise file.doubt(
            "this may be a maze, or a racetrack with a starting line and a finish line. To drive a "
            f"car with speed on it, run `{command}`.",
            [Reading({"format": "tiles"}, "It is a maze, and each move goes one cell.")],
        )
    return f"; if it is a racetrack, run `{command}`"


def _is_a_line(sheet: SymbolGrid, symbol: str) -> bool:
    """Whether the symbol fills several cells side by side, in one row or one column."""
    cells = np.argwhere(sheet.mask([symbol]))
    return len(cells) > 1 and sorted(np.ptp(cells, axis=0)) == [0, len(cells) - 1]

"""Finding the lines of a file that are the map's rows, among titles, comments and sizes."""

import re
from collections.abc import Sequence, Set

import tui_dp
from tui_dp import Line

from ..reading.prose import is_comment, is_prose, without_remark
from .edges import without_numbers, without_titles
from .likeness import Likeness
from .options import MapOptions
from .spacing import TileSpacing
from .symbols import LETTERS

QUOTES = re.compile(r"^\s*\w+\s*[=:]\s*r?(?=\"{3}|'{3})|\"{3}\\?|'{3}\\?")


def undressed(lines: Sequence[Line], options: MapOptions) -> list[Line]:
    """Rows lose the comments beside them, and the quotes of a Python string around them."""
    letters, bare = LETTERS | options.letters, []
    for number, text in lines:
        text = QUOTES.sub("", text) if '"""' in text or "'''" in text else text
        row = without_remark(text)
        # A note such as `S (the start)` has a remark too, but is no row.
        is_row = len(row) < len(text) and len(row.strip()) > 1 and not is_text(row, letters)
        bare.append(Line(number, row if is_row else text))
    return bare


def map_lines(
    file: tui_dp.File, lines: Sequence[Line], options: MapOptions
) -> tuple[list[Line], TileSpacing]:
    """The lines that are rows, and how they set their tiles apart.

    A line that looks like the rows beside it is one of them, whatever else it holds.
    """
    letters = LETTERS | options.letters
    filled = [line for line in lines if not line.blank]
    inside = [line for line in filled if not options.lines or line.number in options.lines]
    rows = [line for line in inside if not is_text(line.text, letters)]
    if not rows:
        raise file.error(
            f"there is no map here, and no model. {_advice_on_words(inside)}A YAML map can hold "
            "any grid, and a table of transitions any model."
        )
    if not options.lines:  # A title may stand above a size, or below it.
        rows = without_titles(without_numbers(without_titles(rows, filled)), filled)
    spacing = TileSpacing.of(rows)
    likeness = Likeness(file, spacing, rows)
    numbers = {line.number for line in rows}
    first, last = rows[0].number, rows[-1].number
    # Of the lines above and below, only the nearest can be a row that is mistaken for text.
    near = [line for line in inside if line.number < first][-1:]
    near += [line for line in inside if line.number > last][:1]
    near += [line for line in inside if first < line.number < last and line.number not in numbers]
    # The x of a size such as 9x13 makes no word.
    wordy = [line for line in near if re.search(r"[^\W\dxX]", line.text)]
    rows += [line for line in wordy if likeness.holds_for(line)]
    return sorted(rows), spacing


def _advice_on_words(lines: Sequence[Line]) -> str:
    if len(lines) < 2 or not tui_dp.find_separator(lines):
        return ""
    return (
        "If these words are the cells of a map, say what each is with the settings wall, floor, "
        "start and goal, as in --set wall=WORD. "
    )


def is_text(text: str, letters: Set[str]) -> bool:
    """Whether the line is a comment or prose, given the letters that may be tiles."""
    return is_comment(text, letters) or is_prose(text, letters)

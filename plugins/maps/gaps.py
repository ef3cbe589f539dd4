"""What the lines between and beside a map's rows mean: floor, nothing, or another map."""

from collections.abc import Sequence
from itertools import pairwise

import tui_dp
from tui_dp import Line, Reading, Row

from ..reading.prose import is_comment
from .spacing import TileSpacing, is_wall
from .symbols import BLANK, WALLS


def span(rows: Sequence[Row]) -> dict[str, str]:
    """The setting that takes just these rows for the map."""
    return {"lines": f"{rows[0].line}-{rows[-1].line}"}


def check_one_map(
    file: tui_dp.File, lines: Sequence[Line], rows: list[Row], blank_floor: bool
) -> None:
    """Raises AmbiguousError if the rows seem to be those of several maps."""
    double_spaced = _is_double_spaced(lines, rows)
    starts = [place for place, row in enumerate(rows) if not set(row.cells).isdisjoint("SsA")]
    walled = _is_walled(rows)
    cuts, complaint, where = [], "", 0
    for place, (above, below) in enumerate(pairwise(rows), 1):
        between = lines[above.line : below.line - 1]
        if not between:
            continue
        text = [line for line in between if not line.blank and not is_comment(line.text)]
        closed = walled and all(_is_outer_wall(row) for row in (above, below))
        parts_starts = bool(starts) and starts[0] < place <= starts[-1]
        halves = 2 * place == len(rows) > 2 and between[0].blank and not blank_floor
        if text:
            complaint, where = "this text stands between two maps, or inside one.", text[0].number
        elif not double_spaced and (closed or parts_starts or halves):
            complaint, where = "a second map seems to begin here.", below.line
        else:
            continue
        cuts.append((place, complaint, where))
    if cuts:
        edges = [0, *(place for place, _, _ in cuts), len(rows)]
        parts = [rows[begin:end] for begin, end in pairwise(edges)][:6]
        readings = [Reading(span(part), f"Map {n} alone.") for n, part in enumerate(parts, 1)]
        raise file.doubt(
            cuts[0][1], [*readings, Reading(span(rows), "All as one map.")], cuts[0][2]
        )


def _is_double_spaced(lines: Sequence[Line], rows: list[Row]) -> bool:
    steps = {below.line - above.line for above, below in pairwise(rows)}
    return len(rows) > 2 and steps == {2} and not lines[rows[0].line].text


def _is_outer_wall(row: Row) -> bool:
    return row.cells[0] in (*WALLS, "1") and is_wall(row.cells)


def _is_walled(rows: list[Row]) -> bool:
    left_edge = {row.cells[0] for row in rows}
    return len(left_edge) == 1 and BLANK not in left_edge


def with_blank_rows(lines: Sequence[Line], rows: list[Row], spacing: TileSpacing) -> list[Row]:
    """Where the floor is blank and no wall closes the sides, a blank line is a row of floor."""
    if _is_walled(rows) or _is_double_spaced(lines, rows):
        return rows
    floor = "" if isinstance(rows[0].cells, str) else [BLANK] * len(rows[0].cells)
    between = lines[rows[0].line : rows[-1].line - 1]
    blank = [line for line in between if line.blank and (spacing.separator or "") in line.text]
    return sorted([*rows, *(Row(line.number, floor) for line in blank)])


def with_blank_edges(
    file: tui_dp.File,
    lines: Sequence[Line],
    rows: list[Row],
    spacing: TileSpacing,
    within: frozenset[int] | None,
) -> list[Row]:
    """A line of blanks as wide as the map is a row of floor, unless a wall shuts it out.

    Raises AmbiguousError where a spreadsheet may have added it, unless the map is `within` lines.
    """
    width, wider = len(rows[0].cells), list(rows)
    drawn = spacing.separator * (width - 1) if spacing.separator else BLANK * width
    floor = [BLANK] * width if spacing.separator else drawn
    left_is_wall = is_wall([row.cells[0] for row in rows])
    for (number, edge), outward in ((rows[0], -1), (rows[-1], 1)):
        if (len(set(edge)) == 1 and BLANK not in edge) or (is_wall(edge) and left_is_wall):
            continue
        number += outward
        while (
            0 < number <= len(lines)
            and number in (within or [number])
            and lines[number - 1].text == drawn
        ):
            wider.append(Row(number, floor))
            number += outward
    wider.sort(key=lambda row: row.line)
    under_a_title = wider[0].line < rows[0].line and wider[0].line > 1
    if spacing.separator and not within and (under_a_title or wider[-1].line > rows[-1].line):
        readings = [
            Reading(span(rows), "They are no rows."),
            Reading(span(wider), "They are floor."),
        ]
        raise file.doubt("the empty rows beside this map may be floor.", readings)
    return wider

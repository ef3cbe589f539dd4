"""Writing a start or a goal into the lines beside a map."""

from collections.abc import Iterable
from typing import NamedTuple

import tui_dp

from ...reading.margins import MarginText, number_spans
from ...reading.prose import without_comment
from ...worlds.world import World
from ..ends import Convention, cells_of, on_the_map
from ..maze import MapDrawing
from ..options import Cell
from .changes import Replacement, line_at, new_line


class NumberSpan(NamedTuple):
    """Where a number stands."""

    line: int
    begin: int  # in the line
    end: int


Pair = tuple[NumberSpan, NumberSpan]  # that states one cell


def new_statements(file: tui_dp.File, world: World, roles: Iterable[str]) -> list[Replacement]:
    """Lines such as `start = (0, 2)`, at the end of the file."""
    cells = [(role, cell) for role in roles for cell in cells_of(world.cells(role))]
    return [new_line(file, len(file.text), f"{role} = {cell}") for role, cell in cells]


def restated(drawing: MapDrawing, before: World, after: World) -> list[Replacement]:
    """Brings the stated cells up to date, counted as the file counts them."""
    sheet, changes = drawing.sheet, []
    for role in drawing.written.ends:
        old, new = cells_of(before.cells(role)), cells_of(after.cells(role))
        pairs = _pairs(sheet.margins, role)
        for convention, ends in on_the_map(sheet, drawing.written):
            is_meant = all(before.cells(each)[cell] for each in ends for cell in ends[each])
            if old != new and is_meant and len(pairs) == len(ends[role]):
                stated = list(zip(ends[role], pairs, strict=True))
                changes += _moved(sheet.file, stated, new, convention)
                break
    return changes


def _pairs(margins: MarginText, role: str) -> list[Pair]:
    key = role if margins.stated(role) else None
    lines = dict.fromkeys(each.line for each in (margins.stated(role) or margins.bare))
    numbers = [
        NumberSpan(line, *span)
        for line in lines
        for span in number_spans(line_at(margins.file, line)[1], key)
    ]
    if key is None:  # Bare numbers end with the start and the goal.
        numbers = numbers[-4:-2] if role == "start" else numbers[-2:]
    return list(zip(numbers[::2], numbers[1::2], strict=False))


def _moved(
    file: tui_dp.File, stated: list[tuple[Cell, Pair]], cells: list[Cell], convention: Convention
) -> list[Replacement]:
    """New cells take the places of those that are gone. The rest add or remove a line each."""
    gone = [pair for cell, pair in stated if cell not in cells]
    old = {cell for cell, _ in stated}
    come = [convention.written(cell) for cell in cells if cell not in old]
    changes = []
    for pair, numbers in zip(gone, come, strict=False):
        for (line, begin, end), number in zip(pair, numbers, strict=True):
            start = line_at(file, line)[0]
            changes.append(Replacement(start + begin, start + end, str(number)))
    changes += [_without_line(file, line) for line in {p[0].line for p in gone[len(come) :]}]
    changes += [_line_like(file, stated[-1][1], numbers) for numbers in come[len(gone) :]]
    return changes


def _without_line(file: tui_dp.File, line: int) -> Replacement:
    """A comment on it stays."""
    start, text = line_at(file, line)
    if comment := text[len(without_comment(text)) :].lstrip():
        return Replacement(start, start + len(text) - len(comment), "")
    return Replacement(start, min(start + len(text) + 1, len(file.text)), "")


def _line_like(file: tui_dp.File, pair: Pair, numbers: Cell) -> Replacement:
    """A copy of the pair's line, below it, with other numbers."""
    first, second = pair
    start, text = line_at(file, first.line)
    between, after = text[first.end : second.begin], without_comment(text)[second.end :].rstrip()
    copy = f"{text[: first.begin]}{numbers[0]}{between}{numbers[1]}{after}"
    return new_line(file, start + len(text), copy)

"""The changes that put edits into a drawn map: its symbols, and the cells stated beside it."""

import math
from collections.abc import Collection, Iterator
from typing import NamedTuple

import tui_dp

from ..reading.margins import Margins, number_spans
from ..reading.words import without_comment
from ..worlds.painting import changed_cells
from ..worlds.world import World
from .ends import ENDS, Convention, cells_of, on_the_map
from .maze import Drawing
from .options import Cell
from .saving.cells import Replacement, line_at, new_line, number_text
from .spacing import BLANK

USUAL = {"wall": "#", "floor": ".", "start": "S", "goal": "G", "trap": "T", "cliff": "C"}


class NumberSpan(NamedTuple):
    """Where a number stands."""

    line: int
    begin: int  # in the line
    end: int


Pair = tuple[NumberSpan, NumberSpan]  # that states one cell


def attempts(drawing: Drawing, before: World, after: World) -> Iterator[list[Replacement]]:
    """First the edits alone. Then also marks, or else lines, for ends that had neither."""
    file, stated, can_mark = drawing.sheet.file, drawing.written.ends, drawing.format.has_marks
    unmarked = [role for role in ENDS if role not in drawing.roles.values()]
    in_margins = [role for role in unmarked if role in stated or not can_mark]
    unsaid = [role for role in unmarked if role not in stated]

    def attempt(to_mark: Collection[str], to_state: Collection[str]) -> list[Replacement]:
        marked = [cell for role in to_mark for cell in cells_of(after.cells(role))]
        symbols, rewards = {}, after.own_rewards()
        for cell in changed_cells(before, after) + marked:
            role = after.legend[after.tiles[cell]].name.replace("hole", "trap")
            role = "floor" if role in (*in_margins, *to_state) else role
            present = drawing.sheet.symbol_at(cell)
            if (new := _symbol(drawing, after, role, rewards[cell], present)) != present:
                symbols[cell] = new
        lines = [f"{role} = {cell}" for role in to_state for cell in cells_of(after.cells(role))]
        return [
            *drawing.format.draw(drawing.sheet, symbols, before, after),
            *_restated(drawing, before, after),
            *(new_line(file, len(file.text), line) for line in lines),
        ]

    yield attempt(to_mark=[], to_state=[])
    choices = [[role] for role in unsaid] + [unsaid]
    if can_mark:
        for roles in choices:
            yield attempt(to_mark=roles, to_state=[])
    for roles in choices:
        yield attempt(to_mark=[], to_state=roles)


def _symbol(drawing: Drawing, world: World, role: str, reward: float, present: str) -> str:
    """One of the map's symbols that has this role and this reward, or else a new one."""
    sheet, format = drawing.sheet, drawing.format
    amount = None if math.isnan(reward) else float(reward)
    if amount is None and role in format.paying[:1]:
        amount = world.step_reward
    for symbol in (present, *sheet.counts):
        if (drawing.roles[symbol], drawing.amounts.get(symbol)) == (role, amount):
            return symbol
    if amount is not None and (format.paying or role == "exit"):
        decimal_sign = "," if any("," in symbol for symbol in sheet.numbers) else "."
        return number_text(amount).replace(".", decimal_sign)
    usual = {**USUAL, **format.spelling}.get(role, present)
    if "".join(symbol for symbol in sheet.counts if symbol.upper() in "SGFH").islower():
        usual = usual.lower()
    # A legend may name a symbol that the map does not use yet. A new blank would be spacing.
    named = sheet.margins.legend | {name: each for name, (each, _) in drawing.said.items()}
    choices = [*(name for name in named if named[name] == role), *usual]
    return next((s for s in choices if s not in (*sheet.counts, BLANK, "space")), usual[0])


def _restated(drawing: Drawing, before: World, after: World) -> list[Replacement]:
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


def _pairs(margins: Margins, role: str) -> list[Pair]:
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

"""Mazes whose cells are rooms, with thin walls drawn between them."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise, zip_longest
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import tui_dp
from tui_dp import Line

from ..reading.words import is_comment, without_remark
from ..worlds.painting import changed_walls
from ..worlds.world import World, check_size
from .maze import GridFormat, Roles, marks
from .options import Cell, MapOptions
from .saving.cells import Replacement, line_at
from .sheet import Rooms, Sheet, lines_of, rectangle
from .spacing import BLANK, Drawn

JOINTS = "┌┐└┘├┤┬┴┼╔╗╚╝╠╣╦╩╬┏┓┗┛┣┫┳┻╋╭╮╰╯╴╵╶╷"
PLAIN = str.maketrans("─━═│┃║" + JOINTS, "---|||" + "+" * len(JOINTS))
POSTS = "+o.*:"
RULE = re.compile(r"[+o.*:| A-Z]*+[-_][-+o.*:|_ A-Z]*+")


class WallPositions(NamedTuple):
    """Where the walls and the rooms stand in the file."""

    lines: list[Line]  # of walls and of rooms in turn. In the compact form, two share a number.
    indent: int
    pitch: int  # the columns from one upright wall to the next
    drawing: NDArray[Any]  # the characters of the lines, without the indent
    others: list[Line]


def recognise(file: tui_dp.File) -> bool:
    """It has upright bars and level rules, and nobody has named a tile as its wall."""
    if file.settings.get("wall") or not any(bar in file.text for bar in "|│┃║"):
        return False
    lines, _ = _lines(file)
    has_rule = any(_is_rule(line.text) for line in lines)
    return len(lines) > 1 and has_rule and not any("#" in line.text for line in lines)


def _meanings(sheet: Sheet, named: Roles) -> Roles:
    return {BLANK: "floor"} | marks(sheet, named)


def _lines(file: tui_dp.File) -> tuple[list[Line], list[Line]]:
    """The lines from the top wall to the bottom one, and all others."""
    lines = [
        Line(number, without_remark(text).translate(PLAIN).rstrip())
        for number, text in lines_of(file)
        if not is_comment(text)
    ]
    filled = [index for index, line in enumerate(lines) if line.text]
    if len(filled) > 3 and all(later - index == 2 for index, later in pairwise(filled)):
        spaced = [line for line in lines if line.text]
        lines = spaced if any("-" in line.text for line in spaced[2:-1]) else lines
    bars = [
        i for i, (_, text) in enumerate(lines) if "|" in text and not re.search("[a-z]{3}", text)
    ]
    if not bars:
        return [], []
    first, last = bars[0], bars[-1]

    def belongs(index: int, beside: int) -> bool:
        """A rule next to rooms, or rooms next to a rule. A title's underline is neither."""
        text = lines[index].text if 0 <= index < len(lines) else ""
        wordy = not text or re.search("[a-zA-Z]{3}", text)
        return not wordy and _is_rule(text) != _is_rule(lines[beside].text)

    while belongs(first - 1, first):
        first -= 1
    while belongs(last + 1, last):
        last += 1
    block = lines[first : last + 1]
    taken = {line.number for line in block}
    for end in (0, -1):
        while len(block) > 1 and not _is_rule(block[end].text) and "_" not in block[end].text:
            number, outside = block.pop(end)
            if re.fullmatch("[ SEGAB]+", outside):  # Marks that stand before a door go into it.
                pairs = zip_longest(block[end].text, outside, fillvalue=" ")
                block[end] = block[end]._replace(
                    text="".join(b if a == " " else a for a, b in pairs)
                )
            else:
                taken.remove(number)
    return block, [line for line in lines_of(file) if line.number not in taken]


def _is_rule(text: str) -> bool:
    posts_only = bool(re.fullmatch(r" *([+o])( +\1)+", text))
    return posts_only or (bool(RULE.fullmatch(text)) and ("-" in text or "|" not in text))


def _unfolded(lines: list[Line]) -> list[Line]:
    """The compact form draws a room's floor as an underscore on the room's own line."""
    unfolded = [Line(lines[0].number, lines[0].text.replace("_", "-"))]
    for number, text in lines[1:]:
        under = re.sub(r"(?<=\|)[A-Za-z](?=_)|(?<=_)[A-Za-z](?=\|)", "_", text)
        unfolded += [
            Line(number, text.replace("_", " ")),
            Line(number, re.sub("[^_]", " ", under).replace("_", "-")),
        ]
    return unfolded


def _lattice(file: tui_dp.File) -> WallPositions:
    lines, others = _lines(file)
    if len(lines) < 2:
        raise file.error("there is no maze with thin walls here.")
    for line in others:
        if re.search(r"\||\+ *-|- *\+", line.text.translate(PLAIN)) and not is_comment(line.text):
            raise file.error("this seems to be a part of the maze, but does not fit.", line.number)
    lines = _unfolded(lines) if "_" in lines[0].text else lines
    indent = min(len(text) - len(text.lstrip()) for _, text in lines if text)
    width = max(len(text) for _, text in lines) - indent
    check_size(len(lines), width)
    drawing = (
        np.array([text[indent:].ljust(width) for _, text in lines]).view("U1").reshape(-1, width)
    )
    for row, (number, text) in enumerate(lines):
        if ("-" in text and row % 2) or (len(lines) % 2 == 0 and row == len(lines) - 1):
            raise file.error(
                "lines of walls and lines of rooms must take turns, with walls last.", number
            )
    return WallPositions(lines, indent, _pitch(file, drawing, lines, indent), drawing, others)


def _sheet(file: tui_dp.File, options: MapOptions) -> Sheet:
    """The rooms' marks, with the walls between them."""
    try:
        lines, _, pitch, drawing, others = _lattice(file)
    except tui_dp.InputError as error:
        error.args = (f"{error} To read each character as a tile, add --set format=tiles.",)
        raise
    across, down = (
        drawing[::2, 1:].reshape(len(lines) // 2 + 1, -1, pitch)[..., :-1],
        drawing[1::2, ::pitch],
    )
    above, beside = (across == "-").any(axis=2), down == "|"

    insides = drawing[1::2, 1:].reshape(len(lines) // 2, -1, pitch)[..., :-1].tolist()
    contents = [["".join(room).strip() or " " for room in row] for row in insides]
    height, columns = len(contents), len(contents[0])
    doors = [((0, c), above[0, c], across[0, c]) for c in range(columns)]
    doors += [((height - 1, c), above[-1, c], across[-1, c]) for c in range(columns)]
    doors += [((r, 0), beside[r, 0], down[r, 0]) for r in range(height)]
    doors += [((r, columns - 1), beside[r, -1], down[r, -1]) for r in range(height)]
    for (row, column), _, drawn in doors:  # A mark in a doorway belongs to the room behind it.
        if letters := "".join(filter(str.isalpha, "".join(drawn))):
            contents[row][column] = (contents[row][column] + letters).strip()
    sheet = rectangle(file, [Drawn(*line) for line in lines[1::2]], contents, others)
    openings = sorted(cell for cell, closed, _ in doors if not closed)
    drawn = {line.number for line in lines_of(file)} - {line.number for line in others}
    return replace(sheet, rooms=Rooms(beside[:, 1:], above[1:], openings), drawing=drawn)


def _pitch(file: tui_dp.File, drawing: NDArray[Any], lines: list[Line], indent: int) -> int:
    """The widest room that puts every post and wall on the lattice, and no wall in half."""
    rules, span = drawing[::2], drawing.shape[1] - 1
    upright = (drawing == "|").any(axis=0) | np.isin(rules, list(POSTS)).any(axis=0)
    dashes = rules == "-"
    misfits = {}
    for pitch in range(min(span, 8), 1, -1):
        if span % pitch == 0:
            inside = np.arange(span + 1) % pitch > 0
            bad = np.zeros(drawing.shape, bool)
            bad[:, inside & upright] = np.isin(drawing[:, inside & upright], list("|" + POSTS))
            bad[::2, 1:] |= inside[1:] & inside[:-1] & (dashes[:, 1:] != dashes[:, :-1])
            bad[1::2, ~inside] = ~np.isin(drawing[1::2, ~inside], list("| :"))
            bad[1::2, [0, -1]] = False
            bad[2:-1:2, inside] |= ~np.isin(rules[1:-1, inside], list("- "))
            if not bad.any():
                return pitch
            misfits[pitch] = np.argwhere(bad)
    row, column = min(misfits.values(), key=len)[0] if misfits else (0, span)
    raise file.error(
        "this does not line up with the other walls.", lines[row].number, int(column) + indent + 1
    )


def _draw(
    sheet: Sheet, symbols: Mapping[Cell, str], before: World, after: World
) -> list[Replacement]:
    assert after.wall_right is not None and after.wall_below is not None
    pen = _Pen(sheet.file)
    for room in changed_walls(before, after, "wall_right"):
        pen.draw_right(room, after.wall_right[room])
    for room in changed_walls(before, after, "wall_below"):
        pen.draw_below(room, after.wall_below[room])
    for room, mark in symbols.items():
        pen.draw_mark(room, mark, after.wall_below[room])
    return pen.changes()


class _Pen:
    """Draws over the characters of a maze with thin walls."""

    def __init__(self, file: tui_dp.File) -> None:
        self.file, self.lattice = file, _lattice(file)
        self.numbers = [line.number for line in self.lattice.lines]
        self.is_compact = self.numbers[1] == self.numbers[2]
        drawn = "".join(line_at(file, number)[1] for number in self.numbers)
        self.upright = max("|│┃║", key=drawn.count)
        self.level = "_" if self.is_compact else max("-─━═", key=drawn.count)
        self.drawn: dict[int, dict[int, str]] = {}  # by line and column

    def draw_right(self, room: Cell, is_wall: bool) -> None:
        line = self.numbers[2 * room[0] + 1]
        self._put(line, self._inside(room).stop, self.upright if is_wall else BLANK)

    def draw_below(self, room: Cell, is_wall: bool) -> None:
        line = self.numbers[2 * room[0] + 2]
        for column in self._inside(room):
            if not self._at(line, column).isalpha():
                self._put(line, column, self.level if is_wall else BLANK)

    def draw_mark(self, room: Cell, mark: str, has_wall_below: bool) -> None:
        line, inside = self.numbers[2 * room[0] + 1], self._inside(room)
        for column in inside:
            if self._at(line, column) not in " _":
                self._put(line, column, "_" if self.is_compact and has_wall_below else BLANK)
        for door in self._doorways(room):
            if self._at(*door).isupper():
                self._put(*door, BLANK)
        if mark != BLANK:
            self._put(line, inside[(len(inside) - 1) // 2], mark)

    def changes(self) -> list[Replacement]:
        changes = []
        for number, characters in self.drawn.items():
            start, text = line_at(self.file, number)
            end = len(without_remark(text))
            for column, character in characters.items():
                if column < end:
                    changes.append(Replacement(start + column, start + column + 1, character))
            beyond = "".join(characters.get(n, BLANK) for n in range(end, max(characters) + 1))
            changes.append(Replacement(start + end, start + end, beyond.rstrip()))
        return changes

    def _inside(self, room: Cell) -> range:
        left = self.lattice.indent + room[1] * self.lattice.pitch
        return range(left + 1, left + self.lattice.pitch)

    def _doorways(self, room: Cell) -> list[tuple[int, int]]:
        """The lines and columns around a room where its mark may stand, in or before a door."""
        above, line, below = self.numbers[2 * room[0] : 2 * room[0] + 3]
        lines = []
        if above == self.numbers[0] and room[0] == 0:
            lines += [above, above - 1]
        if below == self.numbers[-1]:
            lines += [below, below + 1]
        notes = {line.number for line in self.lattice.others}
        count, inside = len(tui_dp.split_lines(self.file)), self._inside(room)
        lines = [number for number in lines if 1 <= number <= count and number not in notes]
        sides = [(line, inside.start - 1), (line, inside.stop)]
        return sides + [(number, column) for number in lines for column in inside]

    def _at(self, line: int, column: int) -> str:
        return without_remark(line_at(self.file, line)[1])[column : column + 1] or BLANK

    def _put(self, line: int, column: int, character: str) -> None:
        self.drawn.setdefault(line, {})[column] = character


THIN_WALLS = GridFormat(
    "thin-walls",
    "a maze of {} rooms with thin walls",
    _meanings,
    sheet=_sheet,
    spelling={"floor": BLANK},
    draw=_draw,
)

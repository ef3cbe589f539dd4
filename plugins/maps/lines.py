"""What each line of a file is: a row of the map, a line beside it, or a doubt.

The lines that are plainly drawn show the map's spacing, width and symbols. Every line is then
held against those, once. `reading.margins` sorts the lines that are no rows.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence, Set
from dataclasses import dataclass
from itertools import pairwise, takewhile
from string import ascii_uppercase, digits

import tui_dp
from tui_dp import Line

from ..reading.margins import BARE_NUMBERS, CELL, LineError, says_something
from ..reading.words import SHORT_TITLE, is_comment, is_prose, role_of, without_remark
from .options import MapOptions
from .spacing import BLANK, MISSING, WALLS, Drawn, Spacing, floor_is_blank

LETTERS = frozenset("SGEABDFHXOTCPWsgeabdfhxotcpw")  # all that some format takes for a tile
SAMPLE = 200  # lines that are enough to tell a map's habits
AS_EMOJI = "\ufe0f"  # follows some pictures, and is no tile of its own
SIZE = re.compile(r"\d+ +\d+")
RULE = re.compile(r"([-=~*#/])\1{2,}|```\w*")
QUOTED = re.compile(r"""(?:(?:\s*\w+\s*[=:]\s*r?)?(?:"{3}|'{3})\\?)?(.*?)(?:"{3}|'{3})?""")
LISTED = re.compile(
    r"""(?:\w+ *=)? *[\[{]+ *(\w[^\[\]{}]*|-\d[^\[\]{}]*)[\]}]+[,;]? *| *"([^"]*)", *"""
)
NO_GRID = """\
there is no map here: no drawn grid was found, and no model. If some lines draw one, name them, \
as in --set lines=2-9. For coordinates, write a YAML map like this (a reward is row,column,amount):
  map: ["...E", ".#.E", "S..."]
  legend: {E: {ends: true}}
  rewards: [[0,3,1], [1,3,-1]]
  slip: 0.2"""


@dataclass
class MapLines:
    """A file's rows with their cells, and its other lines."""

    rows: list[Drawn]
    cells: list[Sequence[str]]
    spacing: Spacing
    others: list[Line]
    doubts: list[LineError]
    labels: int | None = None  # a heading with an empty corner, which says that rows have labels


def classified(file: tui_dp.File, lines: Sequence[Line], options: MapOptions) -> MapLines:
    """Raises InputError if no line could be a row. Within `options.lines` none is in doubt."""
    letters, sure = LETTERS | options.letters, bool(options.lines)
    spelt = {number for number, text in lines if options.spells(text)}
    bare = (Drawn(*line) if line.number in spelt else _bare(line, letters) for line in lines)
    filled = [line for line in bare if line.number in spelt or not _is_blank(line)]
    is_text = {n: is_comment(text, letters) or is_prose(text, letters) for n, text, _ in filled}
    habits = _Habits(file, filled, is_text, options)
    rows = [line for line in filled if habits.is_row(line)]
    taken = {row.number for row in rows}
    found = MapLines(rows, [], habits.spacing, [x for x in lines if x.number not in taken], [])
    blanks = {line.number: Drawn(*line) for line in found.others if line.blank}
    is_double_spaced = _is_double_spaced(rows, blanks)
    if not is_double_spaced:
        habits.add_blank_rows(found, blanks)
    if not sure:
        _keep_one_map(file, found, lines, skips_blanks=is_double_spaced)
    habits.add_blank_edges(found, blanks, lines)
    found.cells = [habits.spacing.cells(file, row) for row in found.rows]
    _take_heading(file, found, sure)
    return found


def _is_blank(line: Drawn) -> bool:
    return Line(line.number, line.text).blank


def _bare(line: Line, letters: Set[str]) -> Drawn:
    """A row loses the remark beside it, and the quotes or brackets of the code around it."""
    line = Line(line.number, line.text.replace(AS_EMOJI, ""))
    row, offset = without_remark(line.text), 0
    # A note such as `S (the start)` has a remark too, but is no row.
    if row != line.text and (len(row.strip()) < 2 or is_prose(row, letters)):
        row = line.text
    has_quotes = '"""' in row or "'''" in row
    if inner := QUOTED.fullmatch(row) if has_quotes else LISTED.fullmatch(row):
        group = inner.lastindex or 0
        names_a_cell = "=" in row and CELL.search(row) and not re.search(r"[\[{] *[\[{]", row)
        if has_quotes or not (says_something(row) or names_a_cell):
            row, offset = inner[group], inner.start(group)
    return Drawn(line.number, row, offset)


def _is_a_word(text: str) -> bool:
    """Such as a short title. Marks, the letters of a lake, and one letter repeated make none."""
    letters = set(text.strip().upper())
    is_drawn = len(letters) == 1 or letters <= set("SGEABFHXO ")
    return bool(SHORT_TITLE.fullmatch(text.strip())) and not is_drawn


def _is_a_few_numbers(text: str) -> bool:
    """Such as a size, a start and a goal."""
    if len(text) > 80 or not BARE_NUMBERS.fullmatch(text):
        return False
    return len(re.findall(r"[\d.]+", text)) <= 6 and not re.search(r"(?<![.\d])\d{5}", text)


def _most_alike(lines: Sequence[Drawn]) -> list[Drawn]:
    """The lines of one shape that hold the most text."""
    shapes = defaultdict(list)
    for line in reversed(lines):
        text = line.text.strip(" ")
        parts = len(re.split(r"[,;\t]" if re.search(r"[,;\t]", text) else " +", text))
        shapes[parts if parts > 1 else -len(text)].append(line)
    return sorted(max(shapes.values(), key=_length, default=[]))


def _length(lines: Sequence[Drawn]) -> int:
    return sum(len(line.text) for line in lines)


class _Habits:
    """The spacing, the width and the symbols of the lines that are plainly drawn."""

    def __init__(
        self,
        file: tui_dp.File,
        lines: Sequence[Drawn],
        is_text: dict[int, bool],
        options: MapOptions,
    ) -> None:
        self.file, self.is_text, self.options = file, is_text, options
        self.sure = bool(options.lines)
        plain, numbers, words, rules = (list[Drawn]() for _ in range(4))
        for line in [each for each in lines if not is_text[each.number]][:SAMPLE]:
            text = line.text.strip(" \t,;")
            is_word, is_rule = _is_a_word(line.text), RULE.fullmatch(text)
            kind = numbers if _is_a_few_numbers(text) else words if is_word else plain
            (rules if is_rule else kind).append(line)
        # Letters and words are tiles where several lines of one shape are most of the drawing.
        prose = [x for x in lines[:SAMPLE] if is_text[x.number] and _may_be_tiles(x.text)]
        alike = _most_alike(sorted(words + prose))
        if len(alike) > 1 and _length(alike) >= max(_length(plain), _length(numbers)):
            plain = sorted(plain + alike)
        # With nothing else to go by, even `S=G` is a row, if the user says so.
        said = [line for line in lines[:SAMPLE] if self.sure or options.spells(line.text)]
        roles = [x for x in prose if all(map(role_of, re.split("[,;\t]", x.text)))]
        body = plain or _most_alike(sorted(numbers + words) or rules or said or roles)
        if not body:
            raise file.error(NO_GRID)
        self.body = {line.number for line in body}
        self.lengths = {len(line.text) for line in body}
        self.inside = range(body[0].number, body[-1].number)
        walls = [line for line in rules if line.text.strip()[0] in "".join(x.text for x in body)]
        counts = {len(line.text.split()) for line in body}
        even = [line for line in numbers if {len(line.text.split())} == counts != {1}]
        self.spacing = Spacing.of([line.text for line in sorted({*body, *walls, *even})], options)
        self.cells = [self.spacing.cells(file, line) for line in body]
        self.width = usual_width([len(_trimmed(row)) for row in self.cells])
        if self.spacing.is_separated:
            numeric_rows = (self.spacing.cells(file, line) for line in numbers)
            self.cells += [cells for cells in numeric_rows if len(cells) == self.width]
        self.symbols = {cell for row in self.cells for cell in set(_trimmed(row))}
        self.numeric = any(tui_dp.cell_number(cell) is not None for cell in self.symbols)
        self.blank_floor = floor_is_blank(self.cells, options.floors) or (
            not self.spacing.is_separated and any(BLANK in "".join(r).strip() for r in self.cells)
        )

    def is_row(self, line: Drawn) -> bool:
        """A line that looks like the map's rows is one, so that no damaged row is skipped."""
        text = line.text.strip(" \t,;")
        if line.number in self.body:
            return True
        if not self.spacing.is_separated and len(line.text.rstrip()) == self.width:
            are_slashes = text.startswith("//") and not (BLANK in text or is_prose(text))
            if are_slashes or (self.options.spells(line.text) and not SIZE.fullmatch(text)):
                return True
        if text.startswith(("//", "```")) or (self.is_text[line.number] and says_something(text)):
            return False
        cells = _trimmed(self.spacing.cells(self.file, line))
        fits = len(cells) == self.width
        if _is_a_few_numbers(text):
            if self.spacing.is_separated:
                return fits
            is_drawn = set(text) <= self.symbols and (len(text) > 3 or self.blank_floor)
            has_odd_digits = set(text) <= {*self.symbols, *digits} - {"."}
            return is_drawn or (fits and has_odd_digits and not SIZE.fullmatch(text))
        if RULE.fullmatch(text):
            beside = [self.is_text.get(line.number + step) for step in (-1, 1)]
            if text[0] in {*self.symbols, "#"}:  # It is a wall, unless it frames a title.
                return False in beside or True not in beside or fits
            return fits and (self.sure or True not in beside)
        if not (self.is_text[line.number] or _is_a_word(line.text)):
            return fits or not says_something(text)
        if self.sure and fits and not is_comment(text):
            return True
        return self._resembles_a_row(line, cells, fits)

    def _is_usual(self, cell: str) -> bool:
        if cell in self.symbols or cell in ("S", "G"):
            return True
        if not self.spacing.is_separated:
            return False
        is_number = tui_dp.cell_number(cell) is not None or cell.lower() in MISSING
        return (self.numeric and is_number) or bool(role_of(cell))

    def _resembles_a_row(self, line: Drawn, cells: Sequence[str], fits: bool) -> bool:
        """Whether a line with words in it has enough of the map's tiles."""
        text, tiles = line.text.strip(), [cell for cell in cells if cell != BLANK]
        usual = sum(map(self._is_usual, tiles))
        if self.spacing.is_separated:
            if usual > max(2, len(tiles) - 3, len(tiles) / 2):  # At most two cells are odd.
                return fits or not is_comment(text) or text[0] in self.symbols
            if self.spacing.tile == "word":
                return fits and 2 * usual >= len(tiles)
            # A spreadsheet pads a title with empty cells. On blank floor, one word may be a tile.
            is_title = cells[0] != BLANK and not usual and len(tiles) < max(self.width - 1, 2)
            is_tile = self.blank_floor and BLANK not in text
            return fits and not text.startswith("# ") and (is_tile or not is_title)
        if BLANK not in text:
            at_an_end = self._is_usual(text[0]) or self._is_usual(text[-1])
            is_like = usual > 0 or text.isupper()
            return (fits and is_like) or (at_an_end and usual > 1 and 3 * usual >= self.width)
        if len(line.text) in self.lengths and text.isupper() and set(tiles) <= LETTERS:
            return True
        ends = self.symbols & {text[0], text[-1]}
        between_walls = bool(ends) and (text[-1] in WALLS or "  " in text)
        in_place = fits or line.number in self.inside
        return (fits and 4 * usual >= 3 * len(tiles)) or (between_walls and in_place)

    def add_blank_rows(self, found: MapLines, blanks: dict[int, Drawn]) -> None:
        """Where the floor is blank, so may a whole row be. Through a side wall, that is a doubt."""
        rows = found.rows
        left_edge = {self.spacing.cells(self.file, row)[0] for row in rows[:SAMPLE]}
        is_walled = len(left_edge) == 1 and left_edge <= set(WALLS) | set(digits)
        between = [blanks[n] for n in range(rows[0].number, rows[-1].number) if n in blanks]
        for line in [each for each in between if (self.spacing.separator or "") in each.text]:
            if self.blank_floor and (self.sure or not is_walled):
                rows.append(line)
            elif len(self.spacing.cells(self.file, line)) == self.width:
                rows.append(line)
                if not self.sure:
                    complaint = "this blank line may be a row, or come before a second map."
                    found.doubts.append(LineError(self.file, complaint, line.number))
        rows.sort()

    def add_blank_edges(
        self, found: MapLines, blanks: dict[int, Drawn], lines: Sequence[Line]
    ) -> None:
        """Blank floor may go on above and below the map, unless a wall shuts it out."""
        left_edge = [self.spacing.cells(self.file, row)[:1] for row in found.rows[:SAMPLE]]
        is_walled = is_wall(["".join(cell) or BLANK for cell in left_edge])
        for edge, step in ((found.rows[0], -1), (found.rows[-1], 1)):
            cells = self.spacing.cells(self.file, edge)
            is_closed = len(set(cells)) == 1 and len(cells) >= self.width
            if not self.blank_floor or is_closed or (is_walled and is_wall(cells)):
                continue
            end = lines[0 if step < 0 else -1].number
            beyond = takewhile(blanks.__contains__, range(edge.number + step, end + step, step))
            run = [blanks[number] for number in beyond]
            ends_the_file = bool(run) and run[-1].number == end
            for line in run:
                is_full = len(self.spacing.cells(self.file, line)) in (len(cells), self.width)
                on_top = ends_the_file and step < 0
                # Spreadsheets add empty rows below a table, and between it and its title.
                is_floor = is_full and (on_top or self.sure or not self.spacing.separator)
                if is_floor or (self.sure and ends_the_file):
                    found.rows.insert(0 if step < 0 else len(found.rows), line)
                elif not self.sure and (line.text or on_top):
                    complaint = "this empty line may be a row of floor."
                    found.doubts.append(LineError(self.file, complaint, line.number))
                else:
                    break


def _may_be_tiles(text: str) -> bool:
    return not (is_comment(text) or says_something(text) or re.search(r"[=:(]|\.$", text))


def _trimmed(cells: Sequence[str]) -> Sequence[str]:
    return cells.rstrip() if isinstance(cells, str) else cells


def usual_width(lengths: Sequence[int]) -> int:
    """The length of row that holds the most cells."""
    counts = Counter(lengths)
    return max(counts, key=lambda length: length * counts[length])


def is_wall(tiles: Sequence[str]) -> bool:
    """One symbol from end to end, but for a door or two."""
    symbol, count = Counter(tiles).most_common(1)[0]
    return symbol != BLANK and count >= max(len(tiles) - 2, 3)


def _is_double_spaced(rows: list[Drawn], blanks: dict[int, Drawn]) -> bool:
    gaps = [range(above.number + 1, below.number) for above, below in pairwise(rows)]
    return len(rows) > 2 and all(
        len(g) == 1 and g[0] in blanks and not blanks[g[0]].text for g in gaps
    )


def _keep_one_map(
    file: tui_dp.File, found: MapLines, lines: Sequence[Line], skips_blanks: bool
) -> None:
    """Only comments may part a map's rows. Of several blocks, the largest is the best guess."""
    breaks = {n for n, text in lines if not is_comment(text) and (text or not skips_blanks)}
    blocks = [[found.rows[0]]]
    for above, below in pairwise(found.rows):
        if not breaks.isdisjoint(range(above.number + 1, below.number)):
            blocks.append([])
        blocks[-1].append(below)
    if len(blocks) > 1:
        found.rows = max(blocks, key=_length)
        rest = [row.number for block in blocks if block is not found.rows for row in block]
        complaint = "this stands apart from the other rows, so it may belong to a second map."
        found.doubts.append(LineError(file, complaint, *rest))


def _take_heading(file: tui_dp.File, found: MapLines, sure: bool) -> None:
    """Take off the labels that spreadsheets and data frames put on columns and rows."""
    line, (top, *body) = found.rows[0], found.cells
    if not body:
        return
    is_separated, first_column = found.spacing.is_separated, [row[0] for row in body if row]
    size = sorted(cell for cell in top if cell != BLANK) == sorted(map(str, (len(body), len(top))))
    has_corner = BLANK in top[:1] and len(body) > 1 and _counts_up(first_column)
    if has_corner and (_counts_up(top[1:]) or _are_names(top[1:], body)):
        found.labels = line.number
    elif is_separated and size and BLANK in top and not any(BLANK in row for row in body):
        found.others.insert(0, Line(line.number, line.text))
    elif sure:
        return
    elif is_separated and _are_names(top, body):
        found.others.insert(0, Line(line.number, f"// {line.text}"))
    elif (is_separated and size) or _may_be_heading(top, body):
        found.doubts.append(LineError(file, "this may be a heading or a row.", line.number))
    else:
        if is_separated and len(body) > 2 and _counts_up([top[0], *first_column]):
            complaint = "the first column seems to number the rows. If so, take it out."
            found.doubts.append(LineError(file, complaint))
        return
    found.rows, found.cells = found.rows[1:], body


def _counts_up(cells: Sequence[str]) -> bool:
    return any(all(cell == str(n) for n, cell in enumerate(cells, first)) for first in (0, 1))


def _are_names(cells: Sequence[str], body: list[Sequence[str]]) -> bool:
    """Such as `c0, c1` or `Column 1, Column 2`, but not the words of a map."""
    if any(map(role_of, cells)) or not any(
        len(cell) == 1 or cell[-1].isdigit() for cell in body[0]
    ):
        return False
    named = all(re.fullmatch(r"[^\W\d]\w*[ .:]*\w+", cell) for cell in cells)
    return named and len(set(cells)) == len(cells) > 1 and set(cells).isdisjoint(body[0])


def _may_be_heading(top: Sequence[str], body: list[Sequence[str]]) -> bool:
    """It numbers or letters the columns."""
    if len(top) < 2 + isinstance(top, str):
        return False
    is_ruler = len(top) > 10 and all(cell == str(n % 10) for n, cell in enumerate(top))
    return is_ruler or _counts_up(top) or "".join(top).upper() == ascii_uppercase[: len(top)]

"""From a sheet's symbols to a world, or to a question.

A symbol means what the user says, else what the file says, else what it does in its format. It is
in doubt if none of them gives it a meaning, or if something speaks against the format's.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

import tui_dp
from tui_dp import FileLine, Legend, Symbol

from ..reading.margins import LineError
from ..reading.words import role_of
from ..worlds.world import CLIFF, EXIT, FLOOR, GOAL, START, TRAP, WALL, Ground, World
from .ends import ENDS, Written, place_ends, written_ends
from .options import Cell, MapOptions
from .saving.cells import Replacement, cell_changes
from .sheet import Sheet, sheet_of
from .spacing import BLANK, MISSING

Roles = dict[str, str]  # by symbol
RULES = {
    "gamma": 1.0,
    "step_reward": -1.0,
    "goal_reward": None,
    "trap_reward": TRAP.reward,
    "slip": 0.0,
    "step_limit": None,
}
AMOUNTS = (
    "If the numbers are amounts, give only --set format=exits, --set format=rewards or "
    "--set format=costs."
)


class Objection(NamedTuple):
    """Something that speaks against the usual meaning of some symbols."""

    complaint: str
    likelier: Mapping[str, str | None]  # their roles, or None where nothing hints at one


def maze(drawing: Drawing, **defaults: Any) -> World:
    """A maze's legend and rules, with no tiles yet. `defaults` are the format's own."""
    rules = drawing.rules(RULES | defaults)
    legend = maze_legend(rules.pop("goal_reward"), rules.pop("trap_reward"))
    return World(np.zeros((1, 1), int), legend, **rules)


def maze_legend(goal: float | None, trap: float) -> tuple[Ground, ...]:
    """A maze's kinds of tile, given what a goal pays and what a trap or a cliff does."""
    cliff = CLIFF._replace(reward=trap)
    return FLOOR, WALL, START, GOAL._replace(reward=goal), TRAP._replace(reward=trap), cliff


def _draw(sheet: Sheet, symbols: Mapping[Cell, str], *_: World) -> list[Replacement]:
    return cell_changes(sheet, symbols)


def _nothing(*_: object) -> Any:
    return ""


@dataclass(frozen=True)
class GridFormat:
    """How one kind of map is read and written."""

    name: str
    kind: str  # in words, with {} for the size
    meanings: Callable[[Sheet, Roles], Roles]  # the usual ones, given those that are named
    objections: Callable[[Drawing], Iterable[Objection]] = _nothing
    sheet: Callable[[tui_dp.File, MapOptions], Sheet] = sheet_of
    world: Callable[[Drawing], World] = maze  # with no tiles yet
    remark: Callable[[Drawing], str] = _nothing  # ends the note on how a file was read
    paying: tuple[str, ...] = ()  # roles whose cells pay the number in them, the usual one first
    is_maze: bool = False  # A legend alone repeats its reading.
    counts_x_first: bool = False
    has_marks: bool = True  # for a start and a goal
    spelling: Mapping[str, str] = field(default_factory=dict)  # symbols to write for each role
    draw: Callable[[Sheet, Mapping[Cell, str], World, World], list[Replacement]] = _draw


class Drawing:
    """A file's map as one format reads it, with the best guess wherever there is doubt."""

    def __init__(self, format: GridFormat, file: tui_dp.File, options: MapOptions) -> None:
        self.format, self.options = format, options
        self.sheet = sheet = format.sheet(file, options)
        self.said = said(sheet, options)
        self.named = named_roles(sheet, options)
        self.line_doubts = list(sheet.margins.doubts)
        self.written = Written({}, 0, [])
        try:
            self.written = written_ends(sheet, format.counts_x_first)
        except LineError as doubt:
            self.line_doubts.append(doubt)
        self.roles = self._known_roles()
        self.questions: dict[str, str] = {}  # by the symbols in doubt
        self._question_symbols()
        self.amounts = {s: a for s in sheet.counts if (a := self._amount(s)) is not None}
        try:
            self.blank = format.world(self)
        except LineError as doubt:
            self.line_doubts.append(doubt)

    def rules(self, defaults: Mapping[str, Any]) -> dict[str, Any]:
        return self.sheet.margins.rules(defaults, self.options.rules, also=(*ENDS, "size"))

    def is_set(self, rule: str) -> bool:
        given = (self.options.rules.get(rule), self.sheet.file.settings.get(rule))
        return given != (None, None) or bool(self.sheet.margins.stated(rule))

    def has(self, role: str) -> bool:
        """Whether some symbol has this role, or a cell is given for it."""
        return role in (*self.roles.values(), *self.options.cells, *self.written.ends)

    def _known_roles(self) -> Roles:
        usual = self.format.meanings(self.sheet, self.named)
        # Where another symbol is said to be the start, nothing says what an S is.
        taken = set(self.named.values()) & set(ENDS)
        roles = {s: role for s, role in usual.items() if role not in taken} | self.named
        for symbol, role in roles.items():
            if role in self.options.cells and symbol not in self.said:
                roles[symbol] = "floor"
        return {s: roles[s] for s in self.sheet.counts if roles.get(s) in Legend.ROLES}

    def _question_symbols(self) -> None:
        """Note why each symbol in doubt is so, and give it the likeliest role."""
        sheet = self.sheet
        if sheet.uneven and BLANK not in self.said:
            complaint, line = sheet.uneven
            advice = "Mend it, or say what the missing cells are, as space."
            self.questions[BLANK] = str(sheet.file.error(f"{complaint} {advice}", line))
        for complaint, likelier in [*self._objections(), *self.format.objections(self)]:
            unnamed = [s for s in likelier if s not in self.named or s not in self.roles]
            for symbol in [each for each in unnamed if each not in self.questions]:
                self.questions[symbol] = complaint
                self.roles.pop(symbol, None)
                self.roles |= {symbol: role} if (role := likelier[symbol]) else {}
        unknown = [symbol for symbol in sheet.counts if symbol not in self.roles]
        # The commonest is likely the floor, and of two lone symbols the first the start.
        lone = [symbol for symbol in unknown[:20] if sheet.counts[symbol] == 1]
        common = [symbol for symbol in unknown if sheet.counts[symbol] > 1]
        for symbol in [*common, *sorted(lone, key=sheet.first_cell), *unknown]:
            self.roles.setdefault(
                symbol, self._likeliest(symbol) if len(unknown) < 200 else "floor"
            )

    def _objections(self) -> Iterator[Objection]:
        sheet = self.sheet
        for symbol, role in sheet.margins.hints.items():
            if symbol in self.roles and role != self.roles[symbol] and role in Legend.ROLES:
                yield Objection(f"a comment calls {symbol!r} {role}.", {symbol: role})
        for role in ENDS:
            marks = [symbol for symbol in self.roles if self.roles[symbol] == role]
            if len({sheet.numbers.get(symbol, symbol.upper()) for symbol in marks}) > 1:
                yield Objection(f"{marks[0]!r} is one of two marks.", dict.fromkeys(marks, role))
        if [self.roles.get(letter) for letter in "PEC"] == ["start", "goal", "cliff"]:
            complaint = "beside a player P and an exit E, C is as likely a coin as a cliff."
            yield Objection(complaint, {"C": "floor"})
        guessed = {s for _, likelier in self.format.objections(self) for s in likelier}
        for symbol in sheet.counts:
            if symbol not in self.roles and symbol not in guessed:
                yield Objection(f"unknown tile {symbol[:20]!r}.", {symbol: None})

    def _likeliest(self, symbol: str) -> str:
        """A guess, which only starts a question and never makes a model."""
        sheet, number = self.sheet, self.sheet.numbers.get(symbol)
        if symbol == sheet.frame or (symbol == BLANK and self.has("floor")):
            return "wall"
        if symbol.lower() in MISSING or (symbol in ("+", "-", "|") and "|" in sheet.counts):
            return "wall"
        if number and symbol[0] in "+-" and sheet.counts[symbol] < 4 and "G" not in self.roles:
            return "exit"
        if sheet.counts[symbol] == 1:
            wanted = ENDS if number is None and symbol not in "*$!" else ENDS[::-1]
            if missing := [role for role in wanted if not self.has(role)]:
                return missing[0]
        hazard = "exit" if (number or 0) < 0 else "trap"  # An exit pays the number that it is.
        return next((role for role in ("floor", "wall") if not self.has(role)), hazard)

    def _amount(self, symbol: str) -> float | None:
        """What the symbol pays of its own: as the legend says, or else the number that it is."""
        role, (_, given) = self.roles[symbol], self.said.get(symbol, ("", None))
        is_overruled = role != "floor" and any(
            self.is_set(f"{role}_{x}") for x in ("reward", "cost")
        )
        if given is None and role in (*self.format.paying, "exit") and not is_overruled:
            return self.sheet.numbers.get(symbol)
        return given

    def legend(self) -> Legend:
        """This reading, in the form that the user can correct."""
        margins = self.sheet.margins
        settings = [*margins.bare, *(stated for _, stated in margins.statements)]
        tiles = self.sheet.counts.keys()
        kinds: dict[int, Any] = {n: "setting" for n, s in margins.legend_lines.items() if s & tiles}
        kinds |= {stated.line: "setting" for stated in settings}
        kinds |= {line: "doubt" for doubt in self.line_doubts for line in doubt.lines}
        kinds |= dict.fromkeys(self.sheet.drawing, "row")
        lines = tui_dp.split_lines(self.sheet.file)
        return Legend(
            tuple(FileLine(number, text, kinds.get(number, "note")) for number, text in lines),
            tuple(
                Symbol(s, cells, self.roles[s], self.amounts.get(s), s in self.questions)
                for s, cells in self.sheet.counts.items()
            ),
            None if self.format.is_maze and not is_named(self.sheet.file) else self.format.name,
        )

    def question(self) -> tui_dp.LegendError:
        """The first doubt, with the best guess."""
        sheet, legend = self.sheet, self.legend()
        if self.line_doubts:
            return tui_dp.LegendError(str(self.line_doubts[0]), legend)
        symbol, complaint = next(iter(self.questions.items()))
        if not (symbol == BLANK and sheet.uneven):
            complaint = str(sheet.file.error(complaint, *sheet.place(symbol)))
        of_numbers = any(sheet.numbers.get(symbol) for symbol in self.questions)
        return tui_dp.LegendError(complaint, legend, AMOUNTS if of_numbers else "")


def is_named(file: tui_dp.File) -> bool:
    """Whether the user has named the file's format."""
    return file.settings.get("format") not in (None, "", "none")


def world_of(drawing: Drawing) -> tuple[World, str]:
    """Also gives a note on how it was read. Raises AmbiguousError if the user must be asked."""
    format, options = drawing.format, drawing.options
    if drawing.line_doubts or drawing.questions:
        raise drawing.question()
    sheet, world = drawing.sheet, drawing.blank
    for name, (role, _) in options.legend.items():
        if role in ENDS and not drawing.has(role):
            raise sheet.file.error(f"legend: the {role} is {name!r}, but no cell holds that.")
    names = [ground.name for ground in world.legend]
    trap = "hole" if "hole" in names else "trap"
    roles = {s: trap if role == "trap" else role for s, role in drawing.roles.items()}
    further = [g for g in (WALL, CLIFF, EXIT) if g.name in roles.values() and g.name not in names]
    names += [ground.name for ground in further]
    kinds = [names.index(roles.get(symbol, "floor")) for symbol in sheet.symbols]
    amounts = np.array([drawing.amounts.get(symbol, np.nan) for symbol in sheet.symbols])
    world = replace(
        world,
        tiles=np.array(kinds, np.uint16)[sheet.codes],
        legend=(*world.legend, *further),
        rewards=amounts[sheet.codes] if drawing.amounts else None,
        wall_right=sheet.rooms.wall_right if sheet.rooms else None,
        wall_below=sheet.rooms.wall_below if sheet.rooms else None,
    )
    placed = place_ends(world, sheet, options, drawing.written)
    if "cliff" in roles.values() and (starts := world.cells("start").sum()) > 1:
        raise sheet.file.error(f"a cliff returns to the start, but this map has {starts} starts.")
    world = replace(world, goals_are_wins=bool(world.cells("goal").any()))
    kind = format.kind.format(sheet.size)
    words = f"read as {kind}: {_in_words(sheet, roles)}{placed}{sheet.margins.remarks}"
    return world, words + format.remark(drawing)


def _in_words(sheet: Sheet, roles: Roles) -> str:
    by_role: dict[str, list[str]] = {}
    for symbol in sheet.counts:
        by_role.setdefault(roles[symbol], []).append("space" if symbol == BLANK else symbol)
    return ", ".join(
        f"{' '.join(symbols[:6])}{' ...' if symbols[6:] else ''} {role}"
        for role, symbols in by_role.items()
    )


def said(sheet: Sheet, options: MapOptions) -> dict[str, tuple[str, float | None]]:
    """The role and the reward that the user gives each symbol. `1` names `1.0` too."""
    spellings = {Symbol(symbol, 0, "floor").name: [symbol] for symbol in sheet.counts}
    for symbol, number in sheet.numbers.items():
        if (short := f"{number:.15g}") not in sheet.counts:
            spellings.setdefault(short, []).append(symbol)
    meanings: dict[str, tuple[str, float | None]] = {}
    for setting, word in options.symbols.items():
        role = setting.replace("hole", "trap")
        # A setting names whole tiles, set apart by commas, or characters.
        parts = [word] if word in sheet.counts else word.split(",")
        names = [
            n for p in parts for n in ([p] if p in (*spellings, *sheet.counts, "space") else p)
        ]
        symbols = [symbol for name in names for symbol in spellings.get(name, [name])]
        if sheet.counts.keys().isdisjoint(symbols):
            raise sheet.file.error(f"{setting}={word} names no tile of this map.")
        for symbol in symbols:
            if (other := meanings.setdefault(symbol, (role, None))[0]) != role:
                raise sheet.file.error(f"{symbol!r} cannot be both {other} and {role}.")
    for name, meaning in options.legend.items():
        meanings |= dict.fromkeys(spellings.get(name, [name]), meaning)
    return meanings


def named_roles(sheet: Sheet, options: MapOptions) -> Roles:
    """The roles that the user, the file's legend or the tiles' own words give."""
    words = {symbol: role for symbol in sheet.counts if (role := role_of(symbol))}
    # Two words for a role, like Exit and Goal, may mean two things.
    spellings = Counter(role for _, role in {(w.lower(), role) for w, role in words.items()})
    own = {word: role for word, role in words.items() if spellings[role] == 1 or role == "floor"}
    given = {symbol: role for symbol, (role, _) in said(sheet, options).items()}
    for symbol, role in sheet.margins.legend.items():
        if role in ENDS and symbol.isdigit() and symbol not in sheet.counts:
            raise sheet.file.error(f"the {role} is said to be {symbol}, but the map has none.")
    own = {
        s: r
        for s, r in (own | sheet.margins.legend).items()
        if r not in options.symbols.keys() & ENDS
    }
    return {symbol: role for symbol, role in (own | given).items() if symbol in sheet.counts}


def marks(sheet: Sheet, known: Roles) -> Roles:
    """The roles of the letters that mark the start, the goal, traps and cliffs."""
    letters = {symbol.upper() for symbol in sheet.counts if symbol not in known}
    start = next((letter for letter in "SAP" if letter in letters), None)
    goal = next((each for each in ("BGE" if start == "A" else "GEFB") if each in letters), None)
    meanings = {start: "start", goal: "goal"}
    if goal or "goal" in known.values():  # With no goal in sight, a T may as well be the target.
        meanings |= {"T": "trap", "C": "cliff"}
    if not (start or "start" in known.values()):  # Likewise, a lone C may be the car or the cat.
        for letter in "TC":
            if sheet.count((letter, letter.lower())) == 1:
                meanings.pop(letter, None)
    roles = {}
    for symbol, count in sheet.counts.items():
        role = None if symbol in known else meanings.get(symbol.upper())
        # Many starts or goals are more likely spaces, pits, blocks, empty or free cells.
        most = (
            max(4, sheet.codes.size // 4)
            if symbol in "SGsg" or is_a_line(sheet, symbol, role)
            else 2
        )
        if role and (role not in ENDS or count <= most):
            roles[symbol] = role
    return roles


def is_a_line(sheet: Sheet, symbol: str, role: str | None) -> bool:
    """Whether a start or a goal fills several cells side by side, in one row or one column."""
    if role not in ENDS or sheet.counts[symbol] < 2:
        return False
    cells = np.argwhere(sheet.mask([symbol]))
    return sorted(np.ptp(cells, axis=0)) == [0, len(cells) - 1]

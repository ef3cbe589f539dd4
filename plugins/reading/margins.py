"""The lines around a map or a table. Each is obeyed, refused, or plainly no data."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import tui_dp

from .words import SHORT_TITLE, is_prose, take_legend, without_comment, without_remark

NUMBER = r"[-+−]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?(?:/\d+)?"
NUMBERS = rf"(?>[\[({{\s]*{NUMBER}(?:[\s,;xX×\[\](){{}}]+{NUMBER})*[\])}}]*)"
BARE_NUMBERS = re.compile(rf"""[\s,;"]*{NUMBERS}[\s,;"]*""")
STATEMENT = re.compile(
    rf"""\b(?P<key>[^\W\d][\w' ]{{0,60}}?) ["']? \s* (?P<sign>[:=]|[,;\s]|(?=[\[(])) \s* ["']?
    (?P<value>{NUMBERS}(?![-/:]?\w)|(?i:true|false|yes|no|on|off)(?![ ]\w)\b)""",
    re.VERBOSE,
)
CELL = re.compile(r"[(\[{]\s*\d+\s*,\s*\d+\s*[)\]}]")
DECORATION = re.compile(r"""([-=~*_])\1{2,}|`{3}\w*|[\s\[\](){};,"'`\\]*""")

KEYS = {
    "start": ("start", "starts", "starting", "initial", "entry", "entrance", "begin"),
    "goal": ("goal", "goals", "end", "exit", "target", "finish", "destination"),
    "size": ("size", "shape", "dimensions", "rows", "cols", "columns", "width", "height"),
    "gamma": ("gamma", "γ", "discount"),
    "slip": ("slip", "noise"),
    "step_reward": ("step reward", "living reward"),
    "goal_reward": ("goal reward",),
    "trap_reward": ("trap reward",),
    "hole_reward": ("hole reward",),
    "step_limit": ("step limit", "max episode steps", "max steps"),
    "is_slippery": ("slippery",),
    "success_rate": ("success rate",),
    "reward_schedule": ("reward schedule",),
}
MEANINGS = {spelling: key for key, spellings in KEYS.items() for spelling in spellings}
FILLERS = {
    "the", "is", "at", "of", "position", "pos", "point", "cell", "state", "location", "factor",
    "maze", "map", "grid", "number", "num", "n", "int", "const", "final", "var", "let",
}  # fmt: skip
# A number beside one of these words says something about the model.
TELLING = re.compile(
    r"start|goal|exit|target|finish|gamma|discount|nois|slip|reward|cost|penalt|prob(?!lem)|chance"
    r"|terminal|wall|obstacle|trap|hole|wind|horizon|move|diagonal|^(r|p)$"
)
TITLES = re.compile(
    r"maze|map|name|title|level|week|version|date|year|author|id|case|seed|page|problem"
)

WORDY_RULE = re.compile(r"([^\W\d][\w ()-]{0,40})[:=] *(\w.*)")
COUNTING = re.compile(r"\bx *, *y\b|\bcol\w* *, *row|\b(1|one)[- ](based|indexed)", re.IGNORECASE)
TRUTHS = {"true": 1.0, "yes": 1.0, "on": 1.0, "false": 0.0, "no": 0.0, "off": 0.0}

MAX_LINE = 5000
IF_A_NOTE = "If it is only a note, put // before it."


class LineError(tui_dp.InputError):
    """A doubt about some lines, without which the file might open."""

    names_file = True

    def __init__(self, file: tui_dp.File, complaint: str, *lines: int) -> None:
        super().__init__(str(file.error(complaint, *lines[:1])))
        self.lines = lines


class Stated(NamedTuple):
    """The numbers that one line gives."""

    line: int
    numbers: list[float]  # True and false are 1 and 0.


@dataclass(frozen=True)
class Margins:
    """What a file says besides its rows."""

    file: tui_dp.File
    statements: list[tuple[str, Stated]] = field(default_factory=list)  # each with its key in KEYS
    bare: list[Stated] = field(default_factory=list)  # the lines that hold nothing but numbers
    legend: dict[str, str] = field(default_factory=dict)  # roles by symbol
    legend_lines: dict[int, Set[str]] = field(default_factory=dict)  # the symbols that each names
    skipped: list[int] = field(default_factory=list)  # the lines of prose and comments
    hints: dict[str, str] = field(default_factory=dict)  # a legend in comments, which is not obeyed
    doubts: list[LineError] = field(default_factory=list)

    @property
    def speaks_of_counting(self) -> bool:
        """Whether the file hints that its cells are not ROW,COL from 0."""
        lines = tui_dp.split_lines(self.file)
        numbers = [*self.skipped, *(stated.line for _, stated in self.statements)]
        return any(COUNTING.search(lines[number - 1].text) for number in numbers)

    def stated(self, key: str) -> list[Stated]:
        return [stated for name, stated in self.statements if name == key]

    def rules(
        self, defaults: Mapping[str, Any], given: Mapping[str, Any], also: Iterable[str] = ()
    ) -> dict[str, Any]:
        """Each rule as the user gives it, else as the file states it, else by default.

        Raises LineError if the file states anything that is not in `defaults`, or `also`.
        """
        found: dict[str, Any] = {}
        for key, (line, numbers) in self.statements:
            if key in also:
                continue
            if key not in defaults:
                raise LineError(self.file, f"this kind of file has no setting {key}.", line)
            value = self._value(key, Stated(line, numbers))
            if found.setdefault(key, value) != value:
                raise LineError(self.file, f"{key} is given twice.", line)
        return {**defaults, **found} | {key: v for key, v in given.items() if v is not None}

    def _value(self, key: str, stated: Stated) -> Any:
        count = 3 if key == "reward_schedule" else 1
        if len(stated.numbers) != count:
            wanted = "one number" if count == 1 else f"{count} numbers"
            raise LineError(self.file, f"{key} takes {wanted}.", stated.line)
        number = stated.numbers[0]
        if key in ("gamma", "slip", "success_rate") and not 0 <= number <= 1:
            raise LineError(self.file, f"{key} must be from 0 to 1, not {number:g}.", stated.line)
        if key == "step_limit":
            return None if number == -1 else int(number)  # Gymnasium writes -1 for no limit.
        return stated.numbers if count > 1 else number

    @property
    def remarks(self) -> str:
        """Words on what was obeyed and skipped, to end the line on how a file was read."""
        obeyed = [
            f"{key} {','.join(f'{number:g}' for number in stated.numbers)}"
            for key, stated in self.statements
            if key not in ("start", "goal", "size")
        ]
        spans = tui_dp.Legend.spans(self.skipped).split(",")
        remarks = f"; the file gives {', '.join(obeyed)}" if obeyed else ""
        skipped = f"; skipped line {', '.join(spans[:6])}{' ...' if spans[6:] else ''}"
        return remarks + (skipped if self.skipped else "")


def read_margins(file: tui_dp.File, lines: Iterable[tui_dp.Line]) -> Margins:
    """Sort lines that are no rows into notes, settings and doubts."""
    margins = Margins(file)
    for line in lines:
        try:
            # Empty brackets stand where a list was taken out.
            if not line.blank and not _obey(margins, line) and "[]" not in line.text:
                margins.skipped.append(line.number)
        except LineError as doubt:
            margins.doubts.append(doubt)
            margins.statements[:] = [s for s in margins.statements if s[1].line != line.number]
    return margins


def says_something(text: str) -> bool:
    """Whether the line begins with a setting or a legend, however much it looks like a row."""
    statement = STATEMENT.match(text.lstrip("{\"' "))
    return bool(
        take_legend(text[:MAX_LINE].strip())[0] or (statement and setting_named(statement["key"]))
    )


def number_spans(text: str, key: str | None) -> list[tuple[int, int]]:
    """Where the numbers stand that this line gives for a key; with no key, its bare numbers."""
    text = _without_notes(text)
    values = [(0, len(text))]
    if key:
        values = [
            s.span("value") for s in STATEMENT.finditer(text) if setting_named(s["key"]) == key
        ]
    number = re.compile(NUMBER)
    return [each.span() for begin, end in values for each in number.finditer(text, begin, end)]


def _without_notes(text: str) -> str:
    # Beside a cell, a bracket may hold a value, and not a remark.
    return without_comment(text) if CELL.search(text) else without_remark(without_comment(text))


def _obey(margins: Margins, line: tui_dp.Line) -> bool:
    """Add what the line says to the margins. False if it says nothing."""
    text = line.text.strip(" \t,;")
    if text.lstrip('"').startswith(("#", "//", "%")) or DECORATION.fullmatch(text):
        margins.hints.update(take_legend(text[:MAX_LINE].lstrip('"#/% '))[0])
        return False
    if len(text) > MAX_LINE:
        raise LineError(margins.file, f"this line is too long for a note. {IF_A_NOTE}", line.number)
    legend, text = take_legend(text)
    margins.legend.update(legend)
    margins.legend_lines[line.number] = legend.keys()
    text = _without_notes(text)
    if BARE_NUMBERS.fullmatch(text):
        margins.bare.append(Stated(line.number, _numbers(margins.file, line, text)))
        return True
    is_code = "[]" in text or bool(re.search(r"\w\(", text))
    text = re.sub(r"(?<=\w)(\[\d+\])+(?= *=)", "", text)  # C declares an array with its size.
    is_words = is_prose(text) or SHORT_TITLE.fullmatch(text) or STATEMENT.match(text.lstrip("{\"'"))
    if not (legend or is_code or is_words):
        raise LineError(margins.file, "this is neither a row nor plain words.", line.number)
    count = len(margins.statements)
    rest = STATEMENT.sub(lambda match: _take(margins, line, match), text)
    stated = len(margins.statements) > count
    # Among other words, a setting may be only mentioned, or mean something else.
    among_words = stated and not is_code and any(map(str.isalpha, rest))
    unread = _passes_a_name(rest) if is_code else _is_rule_in_words(rest)
    if among_words or CELL.search(rest) or unread:
        raise _not_understood(margins.file, line)
    return stated or bool(legend)


def _passes_a_name(code: str) -> bool:
    """Such as `is_slippery=flag`, whose value only running the code would give."""
    keys = re.findall(r"(\w+) *= *(?!None\b)[^\W\d]", code)
    return any(TELLING.match(word) for key in keys for word in _words(key))


def _is_rule_in_words(text: str) -> bool:
    """Such as `start: top left` or `moves: diagonal`."""
    rule = WORDY_RULE.fullmatch(text)
    if not rule or (len(rule[2].split()) > 4 and not any(map(str.isdigit, rule[2]))):
        return False
    return any(map(TELLING.match, _words(rule[1])))


def _words(key: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", key).lower())


def setting_named(key: str) -> str | None:
    """The setting that these words name, if it is a known one. `Maze 3` is a title."""
    words = _words(key)
    telling = " ".join(word for word in words if word not in FILLERS)
    return MEANINGS.get(telling) if telling else "size" if words == ["n"] else None


def _take(margins: Margins, line: tui_dp.Line, statement: re.Match[str]) -> str:
    """Add a statement to the margins, and give what is left of it: all of it, if it is prose."""
    words, assigned = _words(statement["key"]), statement["sign"] in (":", "=")
    numbers = _numbers(margins.file, line, statement["value"])
    if key := setting_named(statement["key"]):
        margins.statements.append((key, Stated(line.number, numbers)))
        return ""
    is_title = any(map(TITLES.fullmatch, words))
    in_a_sentence = not assigned and len(statement.string[statement.end() :].split()) > 3
    telling = any(map(TELLING.match, words)) and not in_a_sentence
    listed = len(numbers) > 2 or (len(numbers) == 2 and "x" not in statement["value"].lower())
    if telling or ((assigned or listed) and not is_title):
        raise _not_understood(margins.file, line)
    return statement[0]


def _numbers(file: tui_dp.File, line: tui_dp.Line, text: str) -> list[float]:
    if text.lower() in TRUTHS:
        return [TRUTHS[text.lower()]]
    try:
        return [tui_dp.parse_number(number) for number in re.findall(NUMBER, text)]
    except ValueError:
        raise _not_understood(file, line) from None


def _not_understood(file: tui_dp.File, line: tui_dp.Line) -> LineError:
    return LineError(
        file,
        f"{line.text.strip()[:60]!r} seems to be a part of the model, but is no setting that "
        f"tui-dp knows. A YAML map or model can hold it. {IF_A_NOTE}",
        line.number,
    )

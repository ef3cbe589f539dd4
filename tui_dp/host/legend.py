"""What a grid's lines and symbols are taken for, in a form that its owner can correct.

`Registry.legend_of(path, settings)` gives the best guess. To change it, `dataclasses.replace` a
symbol or a line, and load the file again with `settings | legend.settings()`.

To save the Environment so loaded as a YAML map, which needs no settings, call
`files.write_text(path, env.editor.text(".yaml", gamma), replace=False)`. That raises InputError
for a grid of costs, which YAML cannot hold, and ExistsError if a file is in the way.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import ClassVar, Literal

from ..base.errors import AmbiguousError, InputError, Reading, unknown
from ..base.text import parse_number

ROLES = ("wall", "floor", "start", "goal", "trap", "cliff", "exit")
MOST_LISTED = 100  # symbols in a question. The others are asked about next, if need be.
LineKind = Literal["row", "note", "setting", "doubt"]


@dataclass(frozen=True)
class Symbol:
    """One of a grid's symbols, and what it stands for."""

    text: str  # " " for a space or an empty cell
    cells: int  # how many hold it
    role: str  # one of ROLES
    reward: float | None = None  # None for what its role pays: a step's, or `trap_reward`
    in_doubt: bool = False

    @property
    def name(self) -> str:
        """The symbol as a legend spells it, with no space in it."""
        return "space" if self.text == " " else re.sub(r"\s", "_", self.text)

    def __str__(self) -> str:
        if self.reward is None or self.role == "wall":
            return f"{self.name}={self.role}"
        return f"{self.name}={self.role}:{repr(float(self.reward)).removesuffix('.0')}"


@dataclass(frozen=True)
class FileLine:
    """A line of the file. A note is skipped, and so is a line in doubt; a setting is obeyed."""

    number: int  # from 1
    text: str
    kind: LineKind


@dataclass(frozen=True)
class Legend:
    """One reading of a grid. It has no symbols while its rows make no rectangle."""

    ROLES: ClassVar = ROLES

    lines: tuple[FileLine, ...]
    symbols: tuple[Symbol, ...]  # the commonest first
    format: str | None = None  # whose rules hold, if not a maze's: a lake slips, for one

    def settings(self) -> dict[str, str]:
        """`lines` and `legend`, and `format` if there is one, which repeat this reading."""
        read = [line.number for line in self.lines if line.kind in ("row", "setting")]
        settings = {"format": self.format} if self.format else {}
        return settings | {"lines": self.spans(read), "legend": " ".join(map(str, self.symbols))}

    @staticmethod
    def parse(text: str) -> dict[str, tuple[str, float | None]]:
        """The role and the reward that the setting `legend` gives each symbol, by its name."""
        meanings: dict[str, tuple[str, float | None]] = {}
        for entry in text.split():
            name, _, meaning = entry.rpartition("=")
            role, pays, amount = meaning.lower().partition(":")
            if not name:
                raise InputError(f"legend: {entry!r} must be SYMBOL=ROLE or SYMBOL=ROLE:REWARD.")
            if role not in ROLES:
                raise unknown("role", role, ROLES)
            if name in meanings:
                raise InputError(f"legend: {name!r} is given twice.")
            if pays and role == "wall":
                raise InputError(f"legend: {entry!r} cannot pay, since no move enters a wall.")
            try:
                meanings[name] = role, parse_number(amount) if pays else None
            except ValueError:
                raise InputError(f"legend: the reward in {entry!r} is not a number.") from None
        return meanings

    @staticmethod
    def spans(numbers: Iterable[int]) -> str:
        """Line numbers as the setting `lines` takes them, such as `1,3-9`."""
        spans: list[list[int]] = []
        for number in numbers:
            if spans and spans[-1][-1] == number - 1:
                spans[-1][1:] = [number]
            else:
                spans.append([number])
        return ",".join("-".join(map(str, span)) for span in spans)


class LegendError(AmbiguousError):
    """A grid that does not open until its owner confirms or corrects `legend`, the best guess."""

    names_file = True

    def __init__(self, question: str, legend: Legend, otherwise: str = "") -> None:
        listed = replace(legend, symbols=legend.symbols[:MOST_LISTED])
        reading = Reading(listed.settings())
        super().__init__(question, [reading], otherwise)
        self.legend = legend
        doubts = [f"{symbol.name} {symbol.role}" for symbol in listed.symbols if symbol.in_doubt]
        doubts[12:] = ["..."] if doubts[12:] else []
        if lines := Legend.spans(line.number for line in legend.lines if line.kind == "doubt"):
            doubts.insert(0, f"line {lines} left out")
        guessed = f" (in doubt: {', '.join(doubts)})" if doubts else ""
        request = f"Correct this best guess{guessed}, and add it to the command:"
        roles = f"The roles are {', '.join(ROLES)}. Write 5=trap:-10 to give a reward too."
        self.args = (f"{question}\n{request}\n  {reading.options}\n{roles}\n{otherwise}".rstrip(),)

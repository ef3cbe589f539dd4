"""A file whose reading is not settled, and the changes that its owner can make to that reading."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..base.errors import AmbiguousError, InputError, Reading
from ..base.text import shell_word
from ..host.legend import FileLine, Legend, LegendError, Symbol
from ..host.registry import Registry
from ..host.settings import spelt


def file_named(what: object, error: InputError) -> str | None:
    """The name of what has failed to load, if it is that of a file, even one that is missing."""
    if not isinstance(what, str | os.PathLike):
        return None
    name = str(os.fspath(what))
    is_file = isinstance(error, AmbiguousError) or Path(name).suffix or os.path.lexists(name)
    return name if is_file else None


def is_read(line: FileLine) -> bool:
    """Whether the line counts. The others are skipped."""
    return line.kind in ("row", "setting")


@dataclass(frozen=True, eq=False)
class Undecided:
    """A file and the arguments that it was opened with. Each change gives a new one."""

    name: str
    given: Mapping[str, Any]  # the settings, less what the legend says
    gamma: float | None
    error: InputError | None = None  # why it did not open
    legend: Legend | None = None  # None if it holds no grid
    said: Mapping[str, Symbol] = field(default_factory=dict)  # by the owner, so it outlasts a guess
    lines_chosen: bool = False  # by the owner, so they outlast a change of format
    stale: bool = True  # whether the legend has yet to be guessed for these lines and settings

    @classmethod
    def after(
        cls, error: InputError, name: str, settings: Mapping[str, Any], gamma: float | None
    ) -> Undecided:
        """A file that has met this error, with the guess that the error carries, if it does."""
        legend = error.legend if isinstance(error, LegendError) else None
        return cls(name, settings, gamma, error, legend, stale=not legend)

    @property
    def question(self) -> str:
        """Why it did not open, less any advice on what to type."""
        error = self.error
        return error.question if isinstance(error, AmbiguousError) else str(error or "")

    @property
    def readings(self) -> list[Reading]:
        """The answers that a legend cannot give, such as how cells are counted."""
        readings = self.error.readings if isinstance(self.error, AmbiguousError) else []
        return [each for each in readings if "legend" not in each.settings]

    @property
    def can_be_settled(self) -> bool:
        """Whether its owner has anything to choose."""
        return bool(self.legend or self.readings)

    @property
    def lacks_rows(self) -> bool:
        """Whether every line is skipped, which no setting can say."""
        return bool(self.legend and not any(map(is_read, self.legend.lines)))

    @property
    def unmarked(self) -> list[str]:
        """Of the start and the goal, those that neither a symbol nor a setting gives."""
        if not self.legend:
            return []
        given = {*self.given, *(each.role.replace("exit", "goal") for each in self.legend.symbols)}
        return [end for end in ("start", "goal") if end not in given]

    @property
    def settings(self) -> dict[str, Any]:
        """All that it takes to read the file in this way."""
        settings = {**self.given, **(self.legend.settings() if self.legend else {})}
        return {key: value for key, value in settings.items() if value not in (None, "")}

    @property
    def command(self) -> str:
        """What to type into a shell to read the file in this way again."""
        name = f"./{self.name}" if self.name.startswith("-") else self.name
        options = Reading({key: spelt(value) for key, value in self.settings.items()}).options
        gamma = "" if self.gamma is None else f"--gamma {self.gamma}"
        return " ".join(filter(None, ("tui-dp", shell_word(name), gamma, options)))

    def with_symbol(self, symbol: Symbol) -> Undecided:
        """With this meaning for a symbol, which is then in no doubt."""
        changed = replace(self, said={**self.said, symbol.text: symbol})
        return replace(changed, legend=self.legend and changed._as_said(self.legend))

    def with_lines(self, read: Collection[int], skipped: Collection[int]) -> Undecided:
        """With the lines of these numbers read, or skipped. The rest stay as they are."""
        assert self.legend

        def marked(line: FileLine) -> FileLine:
            if line.number in skipped:
                return replace(line, kind="note")
            return replace(line, kind="row") if line.number in read and not is_read(line) else line

        legend = replace(self.legend, lines=tuple(map(marked, self.legend.lines)))
        return replace(self, legend=legend, lines_chosen=True, stale=True)

    def with_settings(self, settings: Mapping[str, Any]) -> Undecided:
        """With further settings, where None unsets one."""
        given = {k: v for k, v in {**self.given, **settings}.items() if v is not None}
        changed = replace(self, given=given, said={} if "legend" in settings else self.said)
        if "lines" in settings or ("format" in settings and not self.lines_chosen):
            return changed.with_new_lines()
        return replace(changed, stale=True)

    def with_new_lines(self) -> Undecided:
        """With the lines to be guessed afresh. What was said of the symbols stays."""
        return replace(self, legend=None, lines_chosen=False, stale=True)

    def guessed(self, registry: Registry) -> Undecided:
        """With a legend that is up to date. It reads the file, so it may be slow."""
        if not self.stale or self.lacks_rows:
            return self
        old = self.legend
        lines = {"lines": old.settings()["lines"]} if old else {}
        try:
            new = registry.legend_of(self.name, {**self.given, **lines})
        except InputError:  # A setting is misspelt, and loading the file will say so.
            new = old
        if old and new:  # The guess only tells a row from a setting among the lines that are read.
            found = {line.number: line for line in new.lines if is_read(line) or new.symbols}
            kept = (found.get(line.number, line) if is_read(line) else line for line in old.lines)
            new = replace(new, lines=tuple(kept))
        return replace(self, legend=self._as_said(new) if new else old, stale=False)

    def _as_said(self, legend: Legend) -> Legend:
        symbols = (
            replace(self.said[each.text], cells=each.cells, in_doubt=False)
            if each.text in self.said
            else each
            for each in legend.symbols
        )
        return replace(legend, symbols=tuple(symbols))

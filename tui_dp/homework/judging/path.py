"""How far one way, with one rule, accounts for a function's steps."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .rules import Rule
from .task import Entry, Task
from .ways import Trial, Way, trial_of


class Break(NamedTuple):
    """The first step that does not fit."""

    place: int  # among the entries
    trial: Trial


@dataclass(eq=False)
class Path:
    """It is fed the entries that have values, and stops at the first that it cannot account for."""

    task: Task
    rule: Rule
    way: Way
    rounding: float
    from_zeros: bool = True  # whether the first entry is zeros, or one step from them
    has_start: bool = False  # The first entry holds the starting values, and is no sweep.
    broken: Break | None = None
    seen: int = 0

    def follow(self, entries: list[Entry]) -> Path:
        """Go on through the entries that are new."""
        while not self.broken and self.seen < len(entries):
            if self.seen == 0:
                self._begin(entries[0])
            elif not (trial := self.trial(entries[self.seen - 1], entries[self.seen])).fits:
                self.broken = Break(self.seen, trial)
            elif self.seen == 1 and is_blank(entries[0]) and entries[1].same_as(entries[0]):
                self.has_start = True
            self.seen += 1
        return self

    def trial(self, before: Entry, after: Entry) -> Trial:
        slack = self.rounding
        if self.way.order == "solved":
            slack += self.task.threshold
        trial = trial_of(self.task, self.rule, self.way, before, after, slack)
        if not trial.fits and self.way.actions in ("current", "previous"):
            # Policy iteration may evaluate each policy from zeros.
            zeros = replace(self.task.zeros, weights=before.weights)
            if (again := trial_of(self.task, self.rule, self.way, zeros, after, slack)).fits:
                return again
        return trial

    def _begin(self, first: Entry) -> None:
        assert first.values is not None
        trial = self.trial(self.task.zeros, first)
        if trial.fits:
            return
        # One number for all states is a start, unless the first sweep gives them one number too.
        is_even = np.ptp(first.values) == 0 and np.ptp(trial.q.max(axis=1)) != 0
        self.has_start = is_blank(first) or bool(is_even)
        self.from_zeros = is_blank(first)
        if self.way.order == "solved" and not self.has_start:
            self.broken = Break(0, trial)  # Where it started is of no account.

    def number_of(self, place: int) -> int:
        """Sweeps count from 1."""
        return place if self.has_start else place + 1

    @property
    def is_whole(self) -> bool:
        return not self.broken

    @property
    def reach(self) -> tuple[float, bool, int]:
        """Orders paths by how much of the run they account for."""
        if not self.broken:
            return np.inf, self.from_zeros, 0
        place, trial = self.broken
        return place, self.from_zeros, -int(trial.wrong.sum())


def is_blank(entry: Entry) -> bool:
    numbers = entry.q if entry.only_q else entry.values
    return numbers is not None and not numbers[numbers != -np.inf].any()

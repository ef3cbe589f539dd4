"""Following a function's run, one report at a time."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from ..running.report import Report
from .blame import parting, way_in_words, wrong_backup
from .conclusion import conclusion
from .difference import Difference
from .ending import residual_of
from .path import Path
from .record import Record
from .rules import Rule, mistaken_rules
from .task import Entry, Task
from .ways import EXACT, SWEEPING, rounding_of, ways_for
from .wording import RunVerdict

KEPT_NUMBERS = 20_000_000  # of the run. Past that, only the latest step is added to them.
ENTRY_COST = 200  # what a step takes beside its numbers, counted in numbers
LOOKS = (2, 8, 40)  # steps after the parting, at which a mistake that reproduces them is sought


class Follower:
    """Give it each report in order with `see`, and call `finish` when no more will come.

    `difference` is None until the function is known to be wrong. That is so a few steps after a
    known mistake shows, and else at the end, since another path may lead to the right answer.
    Until then `parting` says where the run leaves the textbook's, which blames nobody.
    """

    def __init__(self, task: Task) -> None:
        self.task = task
        self.difference: Difference | None = None
        self.reports: list[Entry] = []  # those that are kept
        self.last = Entry()  # the latest values, policy and Q-table
        self.yields = 0
        self.form = ""  # in which the model was given
        self._gave_values = False
        self._inner: list[Entry] = []
        self._entries: list[Entry] = []  # the kept reports that have values
        self._kept_numbers = 0
        self._rounding = np.inf
        self._paths: list[Path] = []
        self._since_parting = 0

    def see(self, report: Report) -> Difference | None:
        """Gives `difference`. Raises InputError if the model has no true values."""
        if report.theta and report.theta != self.task.theta:
            self.task = self.task.knowing(theta=report.theta)
        if report.shares_policy != self.task.shares_policy:
            self.task = self.task.knowing(shares_policy=report.shares_policy)
        self.form = report.form
        if report.inner or not report.returned:
            self._inner = [Entry(values) for values in report.inner]
        self._gave_values |= not report.watched and not (report.values is None and report.q is None)
        self._gave_values |= report.watched and report.returned
        entry = self.task.entry_of(report.values, report.policy, report.q)
        entry = replace(entry, position=self.yields)
        self.yields += not report.returned
        is_repeated = report.returned and replace(entry, weights=None).same_as(self.last)
        self.last = entry
        if entry.values is None and report.returned and self._entries:
            self.last = replace(self._entries[-1], weights=entry.weights, position=entry.position)
        if self._kept_numbers > KEPT_NUMBERS:
            return self.difference
        self.reports.append(entry)
        parts = (entry.values, entry.weights, entry.q)
        self._kept_numbers += ENTRY_COST + sum(part.size for part in parts if part is not None)
        if entry.values is not None and not is_repeated:
            self._add(entry, entry.values)
        return self.difference

    def _add(self, entry: Entry, values: Any) -> None:
        self._entries.append(entry)
        if self._rounding and (rounding := rounding_of(values)) < self._rounding:
            # Numbers that passed as rounded may not be, so all the steps are held to it again.
            self._rounding, self._since_parting = rounding, 0
            right = Rule(self.task.backup)
            self._paths = [Path(self.task, right, way, rounding) for way in ways_for(self.task)]
        if self.difference or self._whole_path():
            return
        if self._since_parting in LOOKS:
            # The other ways leave so much room that a few steps can fit a mistake by chance.
            sweeping = [path for path in self._followed() if path.way.order in SWEEPING]
            found = wrong_backup(self.task, self._entries, sweeping)
            if found and found.sweep and self._cannot_end_right(found):
                self.difference = found
        self._since_parting += 1

    def _whole_path(self) -> Path | None:
        """The likeliest exact way that accounts for every step so far."""
        exact = (path for path in self._paths if path.way.order in EXACT)
        return next((path for path in exact if path.follow(self._entries).is_whole), None)

    def _followed(self) -> list[Path]:
        return [path.follow(self._entries) for path in self._paths]

    def _cannot_end_right(self, found: Difference) -> bool:
        """Whether each mistake that reproduces the run would move the true values too."""
        task = self.task
        rules = [rule for rule in mistaken_rules(task) if rule.cause in found.causes]
        truth = Entry(np.where(np.isfinite(task.truth), task.truth, 0.0))
        slack = task.tolerance or 0.0
        return bool(rules) and not any(residual_of(task, r, truth, slack).fits for r in rules)

    @property
    def way(self) -> str:
        """The textbook's way that the run has kept to so far, in words; or nothing."""
        path = self._whole_path()
        return way_in_words(path.way) if path and self.yields else ""

    @property
    def parting(self) -> Difference | None:
        """The first step that no textbook's way accounts for. The function may yet be right."""
        if self.difference or not self._entries or self._whole_path():
            return self.difference
        exact = [path for path in self._followed() if path.way.order in EXACT]
        return parting(max(exact, key=lambda path: path.reach), self._entries)

    def finish(self) -> RunVerdict:
        """The verdict on a run that has ended or settled. It sets `difference` for good."""
        record = Record(
            task=self.task,
            last=self.last,
            reports=self.reports,
            entries=self._entries,
            paths=self._paths,
            rounding=self._rounding if self._entries else 0.0,
            yields=self.yields,
            inner=self._inner,
            gave_values=self._gave_values,
            is_cut=self._kept_numbers > KEPT_NUMBERS,
        )
        verdict = conclusion(record)
        self.difference = verdict.difference
        return verdict

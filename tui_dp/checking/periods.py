"""Judging a table that has an answer for every period of a horizon."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from math import log

import numpy as np

from ..base.arrays import Mask
from ..base.text import counted
from ..model.policy import indifferent_states
from .answers.actions import weights_of
from .answers.answer import Kind
from .answers.digits import numbers_of
from .answers.periods import PeriodAnswers
from .causes import CauseFinder
from .mistakes import Cause
from .numbers import Numbers, correction, entry_name, too_few_digits
from .policies import Actions, best_in_words
from .proof import is_proof, log_odds_of_numbers, log_subsets
from .reference import Reference, Result
from .verdict import Verdict, cause_lines, left_out_lines, place_of

Rows = list[Numbers | Actions]

OF_PERIODS = ("final payment", "horizon", "negated", "worst action")  # kinds of cause
NOUNS = {"values": "value", "q_values": "Q-value", "policy": "action"}


@dataclass(frozen=True, eq=False)
class Timetable:
    """One reading of the table. Its rows start from the whole horizon, and go towards its end."""

    reference: Reference
    periods: PeriodAnswers
    kind: Kind
    tolerance: float | None

    @cached_property
    def _spellings(self) -> list[Rows]:
        """The rows, for each way to take the entries. With no steps left, only values exist."""
        reference, env = self.reference, self.reference.env
        count = len(reference.periods) - (self.kind != "values")
        answers = self.periods.answers[::-1][:count]
        if self.kind == "policy":
            compared = reference.judged & ~indifferent_states(env.mdp)
            ways = [list(weights_of(env, answer)) for answer in answers]
            return [
                [Actions(reference, each[way], compared) for each in ways]
                for way in (0, -1)[: max(map(len, ways))]
            ]
        # The digits of the whole table tell its rounding. Some row may hold only whole numbers.
        tables, roundings = numbers_of(np.stack([answer.cells for answer in answers]))
        pairs = zip(env.mdp.from_user(tables), roundings, strict=True)
        return [[Numbers(reference, *pair, self.tolerance) for pair in pairs]]

    @cached_property
    def rows(self) -> Rows:
        return min(self._spellings, key=lambda rows: _count(_errors(rows, self.reference.periods)))

    @cached_property
    def errors(self) -> list[Mask]:
        return _errors(self.rows, self.reference.periods)

    @property
    def right_rows(self) -> int:
        return sum(not each.any() for each in self.errors)

    def _log_odds(self) -> float:
        """How much likelier a mistake that gives every row makes them than random slips do."""
        compared = sum(int(row.compared.sum()) for row in self.rows)
        if self.kind == "policy":
            others = max(self.reference.env.mdp.n_actions - 1, 1)
            return log_subsets(compared, _count(self.errors)) + _count(self.errors) * log(others)
        pairs = zip(self.rows, reversed(self.reference.periods), strict=False)
        excess = np.concatenate([row.excess(to) for row, to in pairs if isinstance(row, Numbers)])
        gaps = excess[excess > 1]
        return log_odds_of_numbers(compared, gaps, np.ones(len(gaps)))

    def causes(self, finder: CauseFinder) -> list[Cause]:
        """The mistakes about the horizon or the sign that reproduce every row."""
        if not is_proof(self._log_odds()):
            return []
        return [
            each.cause
            for each in finder.hypotheses
            if each.cause.kind in OF_PERIODS
            and len(each.periods) >= len(self.rows)
            and not _count(_errors(self.rows, each.periods))
        ]


def _errors(rows: Rows, periods: list[Result]) -> list[Mask]:
    return [
        row.excess(result) > 1 if isinstance(row, Numbers) else row.wrong(result.best)
        for row, result in zip(rows, reversed(periods), strict=False)
    ]


def _count(errors: list[Mask]) -> int:
    return sum(int(each.sum()) for each in errors)


def likeliest(finder: CauseFinder, tables: list[Timetable]) -> tuple[Timetable, list[Cause]]:
    """A reading that is right, or else one that a mistake explains, or else the least wrong."""
    tables = sorted(tables, key=lambda table: _count(table.errors) / len(table.errors))
    if _count(tables[0].errors):
        for table in tables:
            if causes := table.causes(finder):
                return table, causes
    return tables[0], []


def judge_periods(finder: CauseFinder, table: Timetable, causes: list[Cause]) -> Verdict:
    """It names the wrong entry with the fewest steps left, since the others may follow from it."""
    reference, rows, mdp = finder.reference, table.rows, finder.reference.env.mdp
    total = counted(sum(int(row.compared.sum()) for row in rows), NOUNS[table.kind])
    total += f" in {counted(len(rows), 'period')}"
    left_out = left_out_lines(reference, reference.judged)
    wrong = np.zeros(mdp.n_states, bool)
    if table.right_rows == len(rows):
        for row, result in zip(rows, reversed(reference.periods), strict=False):
            if isinstance(row, Numbers) and row.too_coarse(result).any():
                return replace(too_few_digits(row, result, []), periods=len(rows))
        said = "are among the best" if table.kind == "policy" else "match"
        return Verdict(True, [f"Right: all {total} {said}.", *left_out], wrong, periods=len(rows))

    owner = mdp.owner if table.kind == "q_values" else np.arange(mdp.n_states)
    wrong[owner[np.any(table.errors, axis=0)]] = True
    place = max(place for place, each in enumerate(table.errors) if each.any())
    row, result, entry = (
        rows[place],
        reference.periods[-1 - place],
        int(table.errors[place].argmax()),
    )
    error = 0.0
    if isinstance(row, Numbers):
        what = f"{entry_name(row, entry)}: {correction(row, result, entry)}"
        error = max(
            float(each.errors(period).max())
            for each, period in zip(rows, reversed(reference.periods), strict=False)
            if isinstance(each, Numbers)
        )
    else:
        what = f"{place_of(reference.env, entry)}, where {best_in_words(mdp, result, entry)}"
    if not causes and table.errors[0].any():
        causes = [cause for cause in finder.causes(rows[0]) if cause.kind not in OF_PERIODS]
    lines = [
        f"The first is with {counted(len(reference.periods) - 1 - place, 'step')} left, at {what}.",
        *left_out,
        *cause_lines(causes),
    ]
    fault, state = f"{_count(table.errors):,} of {total}.", int(owner[entry])
    return Verdict.failing(
        fault, lines, wrong, largest_error=error, state=state, causes=causes, periods=len(rows)
    )

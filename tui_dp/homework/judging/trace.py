"""All that is kept of a function's run."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from ...base.arrays import Floats
from ...base.text import printable
from ..running.report import Report
from .sweeps import EXACT, LOOSE, Fit, Order, schemes_for
from .task import Iterate, Task

KEPT_NUMBERS = 20_000_000  # of the run. Past that, only the latest step is added to them.
STEP_COST = 200  # what a step takes beside its numbers, counted in numbers
MOST_DECIMALS = 8


class RunTrace:
    """It is given each report in order."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.last = Iterate()  # the latest values, policy and Q-table
        self.iterates: list[Iterate] = []  # those that have values
        self.policies: list[Floats] = []  # those that were yielded
        self.inner: list[Iterate] = []  # the sweeps that were seen on the way to its last yield
        self.yields = 0
        self.rounding = 0.0  # the last decimal place of all its values, if they seem rounded
        self.notes: tuple[str, ...] = ()  # of its latest report
        self.unchecked = ""  # likewise
        self.gave_values = False  # If not, they were only seen on its way to a policy.
        self.is_inferred = False  # Its sweeps were not seen, and are ours that end alike.
        self._kept_numbers = 0
        self._fits: list[Fit] = []
        self._explained: dict[Hashable, bool] = {}

    def add(self, report: Report) -> None:
        if report.theta and report.theta != self.task.theta:
            self.task = self.task.knowing(theta=report.theta)
        if report.shares_policy != self.task.shares_policy:
            self.task = self.task.knowing(shares_policy=report.shares_policy)
        self.notes, self.unchecked = report.notes, printable(report.unchecked)
        if report.inner or not report.returned:
            self.inner = [Iterate(values) for values in report.inner]
        new = self.task.iterate_of(report.values, report.policy, report.q)
        new = replace(new, position=self.yields, held=report.held)
        self.gave_values |= new.values is not None and (report.returned or not report.watched)
        self.yields += not report.returned
        swept = new if new.only_q else replace(new, q=None)
        is_repeated = report.returned and replace(swept, weights=None).same_as(self.last)
        # Values and a policy may come in different steps, and each stands until another comes.
        weights = self.last.weights if new.weights is None else new.weights
        numbers = self.last if new.values is None else new
        self.last = replace(numbers, weights=weights, position=new.position)
        if not self.is_cut and not is_repeated:
            self._keep(new, report.returned)
            self.iterates += [new] * report.repeated

    def _keep(self, new: Iterate, returned: bool) -> None:
        parts = (new.values, new.weights, new.q)
        self._kept_numbers += STEP_COST + sum(part.size for part in parts if part is not None)
        if new.weights is not None and not returned:
            self.policies.append(new.weights)
        if new.values is None:
            return
        self.iterates.append(new)
        # Numbers that passed as rounded may not be, and then all the steps are fitted again.
        if not self._fits or (self.rounding and _rounding_of(new.values) < self.rounding):
            task, self.rounding = self.task, _rounding_of(new.values)
            self._fits = [Fit(task, task.backup, each, self.rounding) for each in schemes_for(task)]

    @property
    def gave_only_a_policy(self) -> bool:
        return not self.gave_values and self.last.weights is not None and not self.task.policy

    @property
    def is_cut(self) -> bool:
        """Whether the run was too long for all its steps to be kept."""
        return self._kept_numbers > KEPT_NUMBERS

    def fits(self, orders: tuple[Order, ...] = EXACT + LOOSE) -> Iterator[Fit]:
        """Of the right backup, the likeliest first."""
        return (fit.follow(self.iterates) for fit in self._fits if fit.scheme.order in orders)

    def explains(self, fit: Fit, before: Iterate, after: Iterate) -> bool:
        """Whether one step fits. Each look for a mistake asks about the same steps again."""
        key = (fit.task, fit.backup, fit.scheme, fit.rounding, before, after)
        if key not in self._explained:
            self._explained[key] = fit.residual(before, after).is_small
        return self._explained[key]

    def textbook_fit(self) -> Fit | None:
        """The likeliest exact scheme that accounts for every step so far."""
        return next((fit for fit in self.fits(EXACT) if not fit.misfit), None)

    def whole_fit(self) -> Fit | None:
        """The likeliest scheme in which whole sweeps were seen to be right, from start to end."""
        if not self.yields or self.is_cut:
            return None
        fits = chain(self.fits(EXACT), self.fits(("any order",)))
        return next((fit for fit in fits if fit.accounts_for(self.iterates)), None)

    def evaluating_fit(self) -> Fit | None:
        """The scheme of policy iteration that accounts for most of the run, if it has a policy."""
        fits = self.fits(EXACT if self.yields and len(self.iterates) > 1 else ("solved",))
        improving = (fit for fit in fits if fit.scheme.improves and self.last.weights is not None)
        return max(improving, key=lambda fit: fit.reach, default=None)


def _rounding_of(numbers: Floats) -> float:
    """The last decimal place that the numbers use, or 0 if they do not seem to be rounded.

    Exact values can be whole numbers or tenths too, so fewer than two places count as two.
    """
    finite = numbers[np.isfinite(numbers)]
    for places in range(2, MOST_DECIMALS + 1):
        if np.allclose(finite, finite.round(places), rtol=1e-14, atol=0):
            return float(10.0**-places)
    return 0.0

"""The search for the values of a setting at which the optimal policy switches.

It walks up through the values, and keeps for each state the actions that have been best all the
way. A state switches where the last of them stops being best. So a tie is no switch, and neither
is rounding near one.

Only a walk that tries every value is sure to meet every switch. So whole numbers are all tried
if the limit allows, and horizons always, since each takes just one more sweep.
"""

from __future__ import annotations

import math
from bisect import insort
from dataclasses import replace
from typing import Any

import numpy as np

from ...base.arrays import Mask
from ...base.errors import InputError
from ...base.progress import report
from .point import Build, Objective, Point, Refusal
from .setting import Values
from .switch import (
    Switch,
    coincide,
    crossing_between,
    crossings,
    dip,
    is_barely_past,
    joined,
    only_passes_tie,
    switch_between,
)

PRECISION = 1e-7  # relative; a digit more than the six that are shown
NEAR_ZERO = 1e-3  # of the range; nearer to 0 than this, the precision gets no finer
SHORT_TIE = 1000  # times the precision: over so short an interval, Q-values are taken as linear
SECANT_STEPS = 6  # towards one switch, after which every other step is a bisection
SOLVES_A_SWITCH = 4  # about how many it takes to locate one
BUNCHING = 0.2  # the share of the range over which switches are expected to stay as dense
FEW_SWITCHES = 5  # It takes more than these to judge how many the whole range has.
# By default, the added solves times the model's states come to at most WORK, within these bounds.
WORK, FEWEST_SOLVES, MOST_SOLVES = 2_000_000, 100, 5000


class SwitchSearch:
    """Call `visit` with each value in rising order, and then read `switches`."""

    def __init__(
        self,
        build: Build,
        values: Values,
        objective: Objective,
        max_solves: int | None = None,
        of_horizons: bool = False,
    ) -> None:
        """`max_solves` limits the solves between the `values`, which are those to be visited."""
        self.build, self.objective, self.max_solves = build, objective, max_solves
        self.between, self.span, self.of_horizons = values.between, values.span, of_horizons
        self.switches: list[Switch] = []
        self.solves = 0  # between the values that were visited
        self.reached_limit = False  # whether the limit has kept the search from looking somewhere
        self._untried = values.left_out
        self._left: Point | Refusal | None = None  # how far the walk has come
        self._before: Point | None = None  # the step before that, if it has the same choices
        self._kept: Mask = np.zeros(0, bool)  # the choices of `_left` that have stayed best
        self._covered = 0.0  # the length of the range that has been walked
        self._seen = 0  # about how many switches lie behind
        self._largest = 1  # the most states that a model has had

    @property
    def limit(self) -> int:
        """The most solves that the search may add."""
        if self.max_solves is not None:
            return self.max_solves
        return min(max(WORK // self._largest, FEWEST_SOLVES), MOST_SOLVES)

    @property
    def complete(self) -> bool:
        """Whether no value between those to be visited is left untried, so no switch is missed."""
        return self._untried == 0

    def visit(self, value: Any) -> Point | Refusal:
        """Solve at this value, and find the switches since the last one."""
        if self.between == "whole numbers" and self.of_horizons:
            self._sweep_up_to(value)
        elif self.between == "whole numbers":
            self._count_up_to(value)
        target = self._solved(value)
        pending = [target]  # the nearest last
        recent, tries = [self._left, target], 0
        if self._has_too_many_switches(target):
            self.reached_limit = True
            self._step_to(target, located=False)
            return target
        while pending:
            guess = self._next_value(pending, recent, tries)
            if guess is not None and self.solves < self.limit:
                tries += 1
                pending.append(self._solved_between(guess))
                recent = [recent[-1], pending[-1]]
                continue
            self.reached_limit |= guess is not None
            switched = self._step_to(pending.pop(), located=guess is None)
            if switched and pending:
                recent, tries = [self._left, pending[-1]], 0
        return target

    def _sweep_up_to(self, horizon: int) -> None:
        """Visit every shorter horizon, in one pass of backward induction."""
        while isinstance(left := self._left, Point) and left.value + 1 < horizon:
            longer = left.with_longer_horizon(left.value + 1)
            if np.array_equal(longer.ahead, left.ahead):  # More time makes no difference.
                longer = left.with_longer_horizon(horizon - 1)
            self._untried -= longer.value - left.value
            self._step_to(longer, located=True)

    def _count_up_to(self, value: int) -> None:
        """Visit every smaller number, as long as the limit leaves room for all in the range."""
        while (left := self._left) is not None and left.value + 1 < value:
            if self.solves + self._untried > self.limit:
                self.reached_limit = True
                return
            report("looking for switches")
            self._step_to(self._solved_between(left.value + 1), located=True)

    def _solved_between(self, value: Any) -> Point | Refusal:
        self.solves += 1
        self._untried -= 1
        return self._solved(value)

    def _solved(self, value: Any) -> Point | Refusal:
        near = self._left if isinstance(self._left, Point) else None
        try:
            point = Point(value, self.build, near, self.objective)
        except InputError as error:
            return Refusal(value, error)
        self._largest = max(self._largest, point.mdp.n_states)
        return point

    def _has_too_many_switches(self, right: Point | Refusal) -> bool:
        """Whether there seem to be far more switches than the limit leaves room to locate.

        Locating a few of them would then cost much, and tell little.
        """
        left = self._left
        if self.between != "numbers" or not (isinstance(left, Point) and isinstance(right, Point)):
            return False
        self._covered += right.value - left.value
        if not left.is_like(right) or not (lost := self._lost(left, right)).any():
            return False
        if self._seen * SOLVES_A_SWITCH > self.limit:  # Counting with care would be wasted.
            self._seen += int(lost.sum())
        else:
            found = crossings(left, right, self._kept, (left, right))
            self._seen += len(np.unique(np.round(found / self._precision(left.value))))
        # Switches often bunch, so the pace so far is taken to hold for only a part of the range.
        expected = self._seen * max(1, BUNCHING * self.span / self._covered)
        return self._seen > FEW_SWITCHES and expected * SOLVES_A_SWITCH > self.limit

    def _precision(self, value: float) -> float:
        return PRECISION * max(abs(value), NEAR_ZERO * self.span)

    def _next_value(self, pending: list[Point | Refusal], recent: list[Any], tries: int) -> Any:
        """A value to try before stepping to the nearest pending one, or None if none is needed."""
        left, right = self._left, pending[-1]
        if left is None or self.between == "nothing":
            return None
        if isinstance(left, Refusal) and isinstance(right, Refusal):
            return None
        if self.between == "whole numbers":
            if right.value - left.value <= 1:
                return None
            middle = (left.value + right.value) // 2
        elif right.value - left.value <= self._precision(left.value):
            return None
        else:
            middle = (left.value + right.value) / 2
        if isinstance(left, Refusal) or isinstance(right, Refusal):
            return middle  # Switches often crowd towards the last value that has an answer.
        lost = self._lost(left, right)
        if self.between == "whole numbers" or not left.is_like(right):
            return middle if lost.any() else None
        if lost.any():
            passes = only_passes_tie(self._before, right, lost)
            if passes and is_barely_past(left, right, self._kept, lost):
                return None
            guess = (
                self._crossing(left, right, recent) if tries < SECANT_STEPS or tries % 2 else None
            )
            guess = middle if guess is None else guess
        elif self._before is None and (past := self._past_the_tie(left, right)) < middle:
            guess = past
        else:
            third = self._before or pending[-2:][0]
            if third is right:
                guess = middle  # It takes three points to see a bend.
            elif isinstance(third, Point) and third.is_like(left):
                guess = dip(third, left, right)
            else:
                guess = None
        if guess is None:
            return None
        margin = min(0.9 * self._precision(left.value), middle - left.value)
        return min(max(guess, left.value + margin), right.value - margin)

    def _past_the_tie(self, left: Point, right: Point) -> float:
        """A value just past a tie that holds at `left` but not at `right`, or else infinity.

        Where the walk begins at a tie, it has yet to see which of the tied choices leads first.
        """
        if (left.best & ~right.best & left.matters[left.mdp.owner]).any():
            return float(left.value + SHORT_TIE * self._precision(left.value))
        return math.inf

    def _crossing(self, left: Point, right: Point, recent: list[Any]) -> float | None:
        """The first value at which a choice seems to take the lead."""
        first, second = recent
        if not all(isinstance(p, Point) and p.is_like(left) for p in recent):
            first, second = left, right
        found = crossings(left, right, self._kept, (first, second))
        slack = self._precision(left.value)
        found = found[(found > left.value - slack) & (found < right.value + slack)]
        return float(found.min()) if len(found) else None

    def _lost(self, left: Point, right: Point) -> Mask:
        """Marks the states of `right` that matter, and in which no kept choice is still best."""
        lost = ~right.mdp.states_with(left.marks_for(right, self._kept) & right.best)
        lost &= np.diff(right.mdp.table.first_choice) > 0
        if not lost.any():
            return lost
        places = left.places_in(right)[left.matters]
        counted = np.zeros(right.mdp.n_states, bool)
        counted[places[places >= 0]] = True
        return lost & counted & right.matters

    def _step_to(self, right: Point | Refusal, located: bool) -> bool:
        """Move on, and say whether that passed a switch."""
        before, left = self._before, self._left
        self._left, self._before = right, None
        if isinstance(right, Refusal):
            return False
        if not isinstance(left, Point):
            self._kept = right.best
            return False
        if left.is_like(right):
            self._before = left
        lost = self._lost(left, right)
        if lost.any() and located:
            self._record(self._switch(before, left, right, lost))
        elif lost.any():
            switch = switch_between(left, right, self._kept, lost)
            at = (left.value + right.value) / 2 if self.between == "numbers" else right.value
            self._record(replace(switch, at=at, located=False))
        kept = left.marks_for(right, self._kept) & right.best
        goes_on = right.mdp.states_with(kept)
        self._kept = np.where(goes_on[right.mdp.owner], kept, right.best)
        return bool(lost.any())

    def _switch(self, before: Point | None, left: Point, right: Point, lost: Mask) -> Switch:
        """The switch between two points that are as near together as they need to be."""
        switch = switch_between(left, right, self._kept, lost)
        if self.between != "numbers":
            return switch
        at, high = (left.value + right.value) / 2, right.value
        if left.is_like(right):
            at = min(crossing_between(left, right, self._kept, lost), right.value)
            is_short = high - left.value < SHORT_TIE * self._precision(at)
            if is_short and only_passes_tie(before, right, lost):
                high = min(high, at + self._precision(at))
        decimals = 1 - math.floor(math.log10(self._precision(at)))
        return replace(switch, at=round(at, decimals) + 0.0, low=min(left.value, at), high=high)

    def _record(self, switch: Switch) -> None:
        """Switches that are found apart, but are at the same value, are joined into one."""
        if self.between != "numbers":
            self.switches.append(switch)
            return
        if self.switches and coincide(self.switches[-1], switch, self._precision(switch.at)):
            switch = joined(self.switches.pop(), switch)
        insort(self.switches, switch, key=lambda each: each.at)

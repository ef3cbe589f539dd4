"""The search for the values of a setting at which the optimal policy switches.

It walks up through the values, and keeps for each state the actions that have been best all the
way. A state switches where the last of them stops being best. So a tie is no switch, and neither
is rounding near one.
"""

from __future__ import annotations

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Indices, Mask
from ..base.errors import InputError
from ..base.progress import report
from ..solvers.kernels import first_of
from . import vary_guesses as guesses
from .vary_point import Build, Point, Refusal
from .vary_values import POINTS, spread
from .vary_values import Between as Between

PRECISION = 1e-7  # relative; a digit more than the six that are shown
NEAR_ZERO = 1e-3  # of the range; nearer to 0 than this, the precision gets no finer
PATIENCE = 6  # guesses at one switch, after which every other step halves the interval
SOLVES_A_SWITCH = 3
# Unless told otherwise, the search adds as many solves as come to this many outcomes.
WORK, FEWEST_SOLVES, MOST_SOLVES = 20_000_000, 100, 5000


class Change(NamedTuple):
    """One state's part in a switch, by name."""

    state: Hashable
    before: Hashable
    after: Hashable


@dataclass(frozen=True)
class Switch:
    """A value of the setting at which some states need another action."""

    at: Any  # Unless the setting takes any number, this is the first value with the new policy.
    low: Any  # The switch lies from `low` to `high`.
    high: Any
    states: list[int]  # positions in the model at `high`
    changes: list[Change]  # one for each of `states`
    located: bool = True  # If False, the search was at its limit, and this may be many switches.


class Search:
    """Call `visit` with each value in rising order, and then read `switches`."""

    def __init__(
        self,
        build: Build,
        between: Between,
        span: float = 0.0,
        horizon: int | None = None,
        max_solves: int | None = None,
    ) -> None:
        """`span` is the length of the range. `max_solves` limits the solves between visits."""
        self.build, self.between, self.span, self.horizon = build, between, span, horizon
        self.max_solves = max_solves
        self.switches: list[Switch] = []
        self.solves = 0  # between the values that were visited
        self.complete = True  # False once the limit has kept the search from looking somewhere
        self._left: Point | Refusal | None = None  # how far the walk has come
        self._before: Point | None = None  # the step before that, if it has the same choices
        self._kept: Mask = np.zeros(0, bool)  # the choices of `_left` that have stayed best
        self._largest = 1  # the most outcomes that a model has had

    @property
    def limit(self) -> int:
        """The most solves that the search may add."""
        if self.max_solves is not None:
            return self.max_solves
        return min(max(WORK // self._largest, FEWEST_SOLVES), MOST_SOLVES)

    def visit(self, value: Any) -> Point | Refusal:
        """Solve at this value, and find the switches since the last one."""
        target = self._solved(value)
        pending = [target]  # the nearest last
        recent, tries = [self._left, target], 0
        affordable = not self._is_crowded(target)
        while pending:
            right = pending[-1]
            guess = self._next_value(right, recent, tries)
            if guess is not None and affordable and self.solves < self.limit:
                self.solves, tries = self.solves + 1, tries + 1
                pending.append(self._solved(guess))
                recent = [recent[-1], pending[-1]]
                continue
            self.complete &= guess is None
            switched = self._step_to(pending.pop(), located=guess is None)
            if switched and pending:
                recent, tries = [self._left, pending[-1]], 0
        return target

    def _solved(self, value: Any) -> Point | Refusal:
        near = self._left if isinstance(self._left, Point) else None
        try:
            point = Point(value, self.build, near, self.horizon)
        except InputError as error:
            return Refusal(value, error)
        self._largest = max(self._largest, point.mdp.n_outcomes)
        return point

    def _is_crowded(self, right: Point | Refusal) -> bool:
        """Whether more switches seem to lie ahead than the limit leaves room to locate."""
        left, room = self._left, (self.limit - self.solves) / SOLVES_A_SWITCH
        if self.between != "numbers" or not (isinstance(left, Point) and isinstance(right, Point)):
            return False
        if not left.is_like(right) or self._lost(left, right).sum() <= room:
            return False
        found = guesses.crossings(left, right, self._kept, (left, right))
        return len(np.unique(np.round(found / self._precision(left.value)))) > room

    def _precision(self, value: float) -> float:
        return PRECISION * max(abs(value), NEAR_ZERO * self.span)

    def _next_value(self, right: Point | Refusal, recent: list[Any], tries: int) -> Any:
        """A value to try before stepping to `right`, or None if there is no need."""
        left = self._left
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
            if guesses.is_barely_past(right, self._kept, lost):
                return None
            guess = self._crossing(left, right, recent) if tries < PATIENCE or tries % 2 else None
            guess = middle if guess is None else guess
        elif self._before is None:
            guess = middle  # It takes three points to see a bend.
        elif (guess := guesses.dip(self._before, left, right)) is None:
            return None
        margin = min(0.9 * self._precision(left.value), middle - left.value)
        return min(max(guess, left.value + margin), right.value - margin)

    def _crossing(self, left: Point, right: Point, recent: list[Any]) -> float | None:
        """The first value at which a choice seems to take the lead."""
        first, second = recent
        if not all(isinstance(p, Point) and p.is_like(left) for p in recent):
            first, second = left, right
        found = guesses.crossings(left, right, self._kept, (first, second))
        slack = self._precision(left.value)
        found = found[(found > left.value - slack) & (found < right.value + slack)]
        return float(found.min()) if len(found) else None

    def _lost(self, left: Point, right: Point) -> Mask:
        """Marks the states of `right` that count, and in which no kept choice is still best."""
        kept = left.marks_for(right, self._kept)
        places = left.places_in(right)[left.counts]
        counted = np.zeros(right.mdp.n_states, bool)
        counted[places[places >= 0]] = True
        return counted & right.counts & ~right.mdp.states_with(kept & right.best)

    def _step_to(self, right: Point | Refusal, located: bool) -> bool:
        """Move on, and say whether that passed a switch."""
        left, self._left, self._before = self._left, right, None
        if isinstance(right, Refusal):
            return False
        if not isinstance(left, Point):
            self._kept = right.best
            return False
        if left.is_like(right):
            self._before = left
        lost = self._lost(left, right)
        if lost.any():
            self._record(self._switch(left, right, lost, located))
        kept = left.marks_for(right, self._kept) & right.best
        goes_on = right.mdp.states_with(kept) & right.counts
        self._kept = np.where(goes_on[right.mdp.owner], kept, right.best)
        return bool(lost.any())

    def _switch(self, left: Point, right: Point, lost: Mask, located: bool) -> Switch:
        at, low = right.value, left.value
        if self.between == "numbers":
            at = (left.value + right.value) / 2
            if located and left.is_like(right):
                at = min(guesses.crossing_between(left, right, self._kept, lost), right.value)
            low = min(low, at)
            at = round(at, 1 - math.floor(math.log10(self._precision(at)))) + 0.0
        states = np.flatnonzero(lost)
        old_states = right.places_in(left)[states]
        changes = map(
            Change,
            [right.mdp.states[state] for state in states.tolist()],
            _first_actions(left, self._kept, old_states),
            _first_actions(right, right.best, states),
        )
        return Switch(at, low, right.value, states.tolist(), list(changes), located)

    def _record(self, switch: Switch) -> None:
        """States that switch at one value may leave their ties apart. They make one switch."""
        while self.switches and self._coincide(self.switches[-1], switch):
            earlier = self.switches.pop()
            states, changes = earlier.states + switch.states, earlier.changes + switch.changes
            order = np.argsort(states).tolist()
            switch = replace(
                earlier,
                states=[states[place] for place in order],
                changes=[changes[place] for place in order],
            )
        self.switches.append(switch)
        if self.between == "numbers":
            self.switches.sort(key=lambda each: each.at)

    def _coincide(self, earlier: Switch, later: Switch) -> bool:
        if self.between != "numbers" or not (earlier.located and later.located):
            return False
        is_near = abs(later.at - earlier.at) <= self._precision(earlier.at)
        return is_near and set(earlier.states).isdisjoint(later.states)


def _first_actions(point: Point, marked: Mask, states: Indices) -> list[Hashable]:
    """The name of the first marked action in each of these states."""
    actions = point.mdp.action[first_of(point.mdp, marked)[states]]
    return [point.mdp.actions[action] for action in actions.tolist()]


def find_switches(
    build: Build,
    low: float,
    high: float,
    *,
    whole: bool = False,
    points: int = POINTS,
    horizon: int | None = None,
) -> list[Switch]:
    """The switches from `low` to `high`, in rising order. With `whole`, `build` gets only integers.

    Values at which `build` raises InputError, or the model has no values, are passed over.
    """
    search = Search(build, "whole numbers" if whole else "numbers", high - low, horizon)
    values = spread(low, high, points, whole)
    for done, value in enumerate(values):
        report("looking for switches", done / len(values))
        search.visit(value)
    return search.switches

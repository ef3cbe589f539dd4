"""A horizon: only the rewards of the next so many steps count, and what is paid after them."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from ...base.arrays import EPSILON, Floats, Indices
from ...base.errors import InputError
from ...base.progress import report
from ...model.mdp import MDP
from ..bellman import sweep_with_change
from ..estimate import Estimate, largest
from ..kernels import EXTRA_ROUNDINGS, greedy_choices
from ..step import Step
from .criterion import Criterion, Option, Problem

NO_HORIZON = "none"  # as a horizon, it turns off the environment's own
MAX_HORIZON = 1_000_000
MAX_ENTRIES = 250_000_000  # A policy for each step then takes 1 GB.


def _steps_or_word(text: str) -> int | str:
    with suppress(ValueError):
        return int(text)
    return text.lower()


@dataclass(frozen=True, eq=False)
class Horizon(Criterion):
    """Every model has values, and one sweep for each step finds them exactly."""

    steps: int
    final: Floats  # what each state pays once the time is up

    name = "horizon"
    option = Option(
        "Plan for N steps, by backward induction. Default: the environment's own horizon, "
        f"which {NO_HORIZON} turns off.",
        metavar=f"N|{NO_HORIZON}",
        parse=_steps_or_word,
        question="How many steps to plan for.",
        suggested=lambda env: env.horizon or env.step_limit or 20,
    )
    aim = "{best} within so many steps"
    unfit = "a horizon is solved by backward induction, not {algorithm}."
    quantities = ("time left",)

    def __eq__(self, other: object) -> bool:
        is_alike = isinstance(other, Horizon) and hash(self) == hash(other)
        return is_alike and all(map(np.array_equal, vars(self).values(), vars(other).values()))

    def __hash__(self) -> int:
        return hash((self.gamma, self.steps))

    @classmethod
    def checked(cls, given: Any) -> int | None:
        if given is None or (isinstance(given, str) and given == NO_HORIZON):
            return None
        if not (isinstance(given, Integral) and int(given) >= 1):
            raise InputError(
                f"horizon must be a whole number from 1, not {given!r}. "
                f"To plan without end, give {NO_HORIZON!r}."
            )
        return int(given)

    @classmethod
    def of(cls, given: int, gamma: float, start: Callable[[], Floats]) -> Horizon:
        return cls(gamma, given, start())

    @classmethod
    def check_options(cls, options: Mapping[str, Any]) -> None:
        if options["update"] == "in-place" or options["evaluation"] or options["theta"]:
            raise InputError("a horizon takes exactly that many sync sweeps, and no other rule.")

    @property
    def horizon(self) -> int:
        return self.steps

    def start(self, values: Floats) -> Floats:
        return self.final

    def check(self, mdp: MDP) -> None:
        if self.steps > MAX_HORIZON or self.steps * mdp.n_states > MAX_ENTRIES:
            raise InputError(
                f"a horizon of {self.steps:,} is too long: the limits are {MAX_HORIZON:,} steps, "
                f"and {MAX_ENTRIES:,} for steps times states."
            )

    def solve(self, problem: Problem) -> Estimate:
        values = induce(problem.mdp, self.gamma, self.final, self.steps)
        return Estimate(values, self._rounding(problem.mdp))

    def bound_at(self, problem: Problem, step: Step) -> float | None:
        return self._rounding(problem.mdp) if step.sweep == self.steps else None

    def _rounding(self, mdp: MDP) -> float:
        """Each of the steps that count adds the rounding of one backup of the largest value."""
        steps = min(self.steps, 1 / (1 - self.gamma)) if self.gamma < 1 else self.steps
        largest_value = steps * largest(mdp.table.reward) + largest(self.final)
        return float((mdp.width + EXTRA_ROUNDINGS) * EPSILON * steps * largest_value)

    def schedule(self, mdp: MDP, steps: int) -> Indices:
        """The best policy for each time. Row k holds each state's choice with k + 1 steps left."""
        rows, picks, row = np.empty((steps, mdp.n_states), np.int32), None, 0
        for row, ahead in enumerate(backward_induction(mdp, self.gamma, self.final, steps - 1)):
            # On a tie, act as with less time left. That arrives early; the first best may not.
            rows[row] = picks = greedy_choices(mdp, ahead, self.gamma, keep=picks)
        rows[row:] = rows[row]
        return rows


def backward_induction(mdp: MDP, gamma: float, final: Floats, steps: int) -> Iterator[Floats]:
    """The values with 0, 1, ... `steps` steps left. It stops early if more time changes nothing."""
    values = final
    yield values
    for done in range(steps):
        report("backward induction", done / steps)
        values, change = sweep_with_change(mdp, values, gamma, in_place=False)
        if change == 0:
            return
        yield values


def induce(mdp: MDP, gamma: float, final: Floats, steps: int) -> Floats:
    """The values with this many steps left."""
    for values in backward_induction(mdp, gamma, final, steps):  # noqa: B007
        pass
    return values


class Periods:
    """The values for each number of steps left, in little memory.

    It keeps one stretch of the periods, and the first of every stretch. Reading them all, in either
    direction, takes no more than two sweeps for each.
    """

    def __init__(self, mdp: MDP, gamma: float, final: Floats, steps: int) -> None:
        self._mdp, self._gamma, self._length = mdp, gamma, math.isqrt(steps) + 1
        self._firsts, self._stretch, self._rows = [final], -1, [final]

    def values_at(self, steps_left: int) -> Floats:
        """In rewards. With no steps left, they are the final payment."""
        stretch, place = divmod(steps_left, self._length)
        while len(self._firsts) <= stretch:
            self._firsts.append(induce(self._mdp, self._gamma, self._firsts[-1], self._length))
        if stretch != self._stretch:
            first = self._firsts[stretch]
            self._rows = list(backward_induction(self._mdp, self._gamma, first, self._length - 1))
            self._stretch = stretch
        return self._rows[min(place, len(self._rows) - 1)]

"""The values for each number of steps left."""

import math

from ..base.arrays import Floats
from ..base.progress import report
from ..solvers.bellman import sweep_with_change
from ..solvers.problem import Problem


class Periods:
    """Keeps one stretch of the periods and the first of every stretch, which takes little memory.

    Reading them all, in either direction, takes no more than two sweeps for each.
    """

    def __init__(self, problem: Problem, final: Floats, horizon: int) -> None:
        self._problem = problem
        self._length = math.isqrt(horizon) + 1
        self._firsts = [final]
        self._stretch, self._rows = 0, [final]

    def values_at(self, steps_left: int) -> Floats:
        """In rewards. With no steps left, they are the final payment."""
        stretch, place = divmod(steps_left, self._length)
        while len(self._firsts) <= stretch:
            report("backward induction", len(self._firsts) / (stretch + 1))
            self._firsts.append(self._row(len(self._firsts) - 1, self._length))
        return self._row(stretch, place)

    def _row(self, stretch: int, place: int) -> Floats:
        if stretch != self._stretch:
            self._stretch, self._rows = stretch, [self._firsts[stretch]]
        mdp, gamma, rows = self._problem.mdp, self._problem.gamma, self._rows
        while len(rows) <= place:
            rows.append(sweep_with_change(mdp, rows[-1], gamma, in_place=False)[0])
        return rows[place]

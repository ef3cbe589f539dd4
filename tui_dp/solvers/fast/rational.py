"""Policy iteration in exact fractions, for a small model that floating point cannot decide.

A choice that gains 1e-20 a round is lost in the rounding of any value, yet it may be repeated until
it has gained everything. Fractions see that. They grow long, though, so the work is rationed.
"""

from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ...base.arrays import EPSILON, Floats, Indices
from ...base.progress import report
from ...model.policy import Policy
from ..criteria import Problem
from ..elimination import HUGE
from ..kernels import EXTRA_ROUNDINGS

BUDGET = 600_000  # products of short fractions, which take a few seconds
SHORT_BITS = 1500  # A product takes twice as long at this length, and then grows with its square.
MOST_OUTCOMES = BUDGET // 30  # With more, the budget would be spent within a few rounds.
NEARLY_1 = 1 - Fraction(1, 2**1000)  # It looks further ahead than floating point can count.
REWARD = -1  # In a row, this key holds the reward, as if it led to a state that is worth 1.

Row = dict[int, Fraction]  # a choice's discounted chance of each next state, and its reward
Values = dict[int, Fraction]


class Exact(NamedTuple):
    picks: Indices
    values: Floats
    errors: Floats  # what the rounding in the model's own numbers leaves open


class _UndecidedError(Exception):
    """The budget is spent, or a value is not finite."""


def solve_in_fractions(problem: Problem, picks: Indices) -> Exact | None:
    """The optimum, starting from a policy whose values are finite. None if that takes too long."""
    if problem.mdp.n_outcomes > MOST_OUTCOMES:
        return None
    solver = _Solver(problem, Fraction(problem.gamma))
    try:
        picks, values = solver.optimise(solver.rows, picks)
        rounded = _as_floats(values)
    except _UndecidedError:
        return None
    try:
        floor = solver.evaluate(solver.shifted_rows(-1), picks)
        _, ceiling = solver.optimise(solver.shifted_rows(+1), picks)
        gaps = _as_floats({state: ceiling[state] - floor[state] for state in values})
    except _UndecidedError:
        gaps = np.full(len(rounded), np.inf)
    return Exact(picks, rounded, gaps + EPSILON * np.abs(rounded))


def far_sighted_policy(problem: Problem, picks: Indices) -> Indices:
    """The best policy for a gamma so near 1 that it has the best gain; or these picks if slow."""
    if problem.mdp.n_outcomes <= MOST_OUTCOMES:
        solver = _Solver(problem, NEARLY_1)
        with suppress(_UndecidedError):
            picks, _ = solver.optimise(solver.rows, picks)
    return picks


def _as_floats(values: Values) -> Floats:
    if max(map(abs, values.values())) > HUGE:
        raise _UndecidedError
    return np.array([float(values[state]) for state in range(len(values) - 1)])


class _Solver:
    def __init__(self, problem: Problem, gamma: Fraction) -> None:
        self.mdp, self.gamma, self.loops = problem.mdp, gamma, problem.loops
        self.rows = [self._row(choice) for choice in range(self.mdp.n_choices)]
        self.budget = float(BUDGET)

    def _row(self, choice: int) -> Row:
        table = self.mdp.table
        outcomes = slice(*table.first_outcome[choice : choice + 2])
        chances = list(map(Fraction, table.probability[outcomes].tolist()))
        discount = self.gamma / sum(chances)
        row = {REWARD: Fraction(table.reward[choice])}
        for successor, chance in zip(table.successor[outcomes].tolist(), chances, strict=True):
            if successor < self.mdp.n_states:
                row[successor] = row.get(successor, 0) + discount * chance
        return row

    def shifted_rows(self, side: int) -> list[Row]:
        """With each reward raised or lowered by as much as the model's rounding can amount to.

        Rounding the chances moves a value by up to 2n roundings of the rewards (O'Cinneide, 1993).
        """
        if self.mdp.width == 1:  # Sure moves have no chances, and no means of rewards.
            return self.rows
        roundings = 2 * self.mdp.n_states + self.mdp.width + EXTRA_ROUNDINGS
        shifts = side * roundings * EPSILON * np.abs(self.mdp.table.reward)
        return [
            row | {REWARD: row[REWARD] + Fraction(shift)}
            for row, shift in zip(self.rows, shifts.tolist(), strict=True)
        ]

    def optimise(self, rows: list[Row], picks: Indices) -> tuple[Indices, Values]:
        while True:
            values = self.evaluate(rows, picks)
            better = self._improve(rows, picks, dict(values))
            if self.loops and np.array_equal(better, picks):
                is_losing = np.array([values[state] < 0 for state in range(len(picks))])
                better = np.where(is_losing & (self.loops.rest >= 0), self.loops.rest, picks)
            if np.array_equal(better, picks):
                return picks, values
            picks = better

    def _improve(self, rows: list[Row], picks: Indices, values: Values) -> Indices:
        """One sweep in place, so that a gain is passed back along a whole chain at once."""
        picks = picks.copy()
        for state in self.mdp.components.states.tolist():
            q = {choice: self._q_value(rows[choice], values) for choice in self.mdp.choices(state)}
            values[state] = max(q.values(), default=Fraction(0))
            if q and q[picks[state]] < values[state]:
                picks[state] = max(q, key=q.__getitem__)
        return picks

    def evaluate(self, rows: list[Row], picks: Indices) -> Values:
        """Gaussian elimination, one component after another."""
        parts = Policy.picking(picks).chain(self.mdp).components
        values = {REWARD: Fraction(1)}
        for number in range(len(parts.first) - 1):
            solved: dict[int, Row] = {}  # each in terms of the states that are still to come
            rank: dict[int, int] = {}
            for state in parts.members(number).tolist():
                report("solving in exact fractions")
                row = dict(rows[picks[state]]) if picks[state] >= 0 else {}
                while earlier := row.keys() & rank.keys():
                    gone = min(earlier, key=rank.__getitem__)
                    share = row.pop(gone)
                    for other, chance in solved[gone].items():
                        row[other] = row.get(other, 0) + self._times(share, chance)
                leaves = 1 - row.pop(state, Fraction(0))
                if not leaves and any(row.values()):  # It is paid for ever.
                    raise _UndecidedError
                solved[state] = {other: chance / leaves for other, chance in row.items() if chance}
                rank[state] = len(rank)
            for state in reversed(solved):
                values[state] = self._q_value(solved[state], values)
        return values

    def _q_value(self, row: Row, values: Values) -> Fraction:
        terms = (self._times(chance, values[state]) for state, chance in row.items())
        return sum(terms, Fraction(0))

    def _times(self, first: Fraction, second: Fraction) -> Fraction:
        product = first * second
        self.budget -= 1 + (product.denominator.bit_length() / SHORT_BITS) ** 2
        if self.budget < 0:
            raise _UndecidedError
        return product

"""A policy's values, by sweeps in place with extrapolation.

Where a model mixes, any order of the states will do. If that stalls, the model is taken to drift,
as round a long cycle. A sweep that visits successors first then carries value all the way at once.
"""

from itertools import count

import numpy as np

from ...base.arrays import Floats, Indices
from ...base.kernel import Kernel, helper
from ...base.progress import report
from ...model.table import Table
from ..kernels import long_q_value
from .policy_rows import PolicyRows

MEMORY = 10  # results to look back on; each can remove one mode, and costs a pass over the values
# A turn is one sweep in each order, and an extrapolation. The patience is how many turns may go by
# without progress. Extrapolation may show none until its memory is full, so it is more than that.
LEAST_PATIENCE = MEMORY + 2
PROGRESS = 0.1  # the share of the change that may be left: one digit is gained
MAX_STAY = 0.5  # At gamma 1, a longer stay in closed form would magnify any error in the gain.
RIDGE = 1e-13  # a few hundred roundings, which keep nearly parallel moves from being singular


class ExtrapolatedSweeps:
    """Evaluates whichever policy is in `rows`, and remembers whether the model drifts."""

    def __init__(self, rows: PolicyRows, gamma: float, endless: bool, patience: int) -> None:
        self.rows, self.gamma, self.patience = rows, gamma, patience
        n_states = len(rows.stay)
        self.drifts = False
        self.orders: list[Indices] = [np.arange(n_states, dtype=np.uint32)]  # of a turn's sweeps
        self.lift = gamma / n_states if endless else 0.0  # see `_sweep`
        self.anderson = Anderson(n_states + 1)

    def run(self, before: Floats, backed_up: Floats, aim: float) -> tuple[Floats, bool]:
        """Padded values, and whether a sweep came to change none by more than `aim`.

        The sweeps begin at `backed_up`, which is the policy's backup of `before`.
        """
        if not self.drifts:
            values, settled = self._settle(before, backed_up, aim, LEAST_PATIENCE)
            if settled:
                return values, True
            self._follow_the_drift()
        return self._settle(before, backed_up, aim, self.patience)

    def _follow_the_drift(self) -> None:
        order = self.rows.successors_first()
        self.drifts = True
        self.orders = [order[::-1].copy(), order]  # Later policies may drift the other way.
        if self.gamma < 1:  # At gamma 1 the level is the gain, which must still be found.
            self.lift = 0.0  # The states gain at different times, so they share no level.

    def _settle(
        self, before: Floats, backed_up: Floats, aim: float, patience: int
    ) -> tuple[Floats, bool]:
        rows, values, milestone = self.rows, backed_up.copy(), np.inf
        stay = rows.stay if self.gamma < 1 else np.minimum(rows.stay, MAX_STAY)
        model = (rows.table, stay, rows.runs, self.gamma, self.lift)
        values[-1] = self.lift * (backed_up - before).sum()
        self.anderson.restart(unit=aim)
        for turn in count():
            report("solving")
            last = values.copy()
            for order in self.orders:
                change = _sweep(rows.size, *model, order, values)
            self.anderson.extrapolate(last, values)
            if change <= aim:
                break
            if turn % patience == 0:
                if not change < milestone:
                    break
                milestone = PROGRESS * change
        values += values[-1] / (1 - self.gamma) if self.gamma < 1 else -values[0]
        values[-1] = 0.0
        return values, change <= aim


@Kernel
def _sweep(
    rows: Table, stay: Floats, runs: bool, gamma: float, lift: float, order: Indices, values: Floats
) -> float:
    """Back up the states in place, each self-loop in closed form. Gives the largest change.

    With no endings, the slowest mode is a level that all values share. So it is kept apart, as a
    reward for each step, in the place of the end that nothing reaches. It is a running mean of
    what the states gain, in which each has the weight `lift`.
    """
    largest, level = 0.0, values[-1]
    for state in order:
        row = np.uint32(2 * state)
        gain = long_q_value(rows, runs, row, gamma, values) - values[state] - level  # type: ignore[arg-type]
        values[state] += gain * (1 / (1 - gamma * stay[state]))
        largest = max(largest, abs(gain))
        level += lift * gain
    values[-1] = level
    return largest


class Anderson:
    """Of an iteration's latest results, the mix whose moves cancel best is near its fixed point.

    This is Anderson's extrapolation (Walker and Ni, 2011), which removes the few slow modes.
    """

    def __init__(self, size: int) -> None:
        self.results = np.empty((MEMORY, size))
        self.moves = np.empty((MEMORY, size))
        self.products = np.empty((MEMORY, MEMORY))  # of each two moves
        self.count = 0
        self.unit = 1.0

    def restart(self, unit: float) -> None:
        """Forget all results. Moves are measured in `unit`, so that their squares stay in range."""
        self.count, self.unit = 0, unit

    def extrapolate(self, before: Floats, values: Floats) -> None:
        """Remember that a step led from `before` to `values`, and overwrite those with the mix."""
        newest = self.count % MEMORY
        self.count += 1
        known = min(self.count, MEMORY)
        memory = (self.results[:known], self.moves[:known], self.products)
        _extrapolate(MEMORY * len(values), *memory, newest, self.unit, before, values)


@Kernel
def _extrapolate(
    results: Floats, moves: Floats, products: Floats, newest: int, unit: float,
    before: Floats, values: Floats,
) -> None:  # fmt: skip
    known, size = results.shape
    for state in range(size):
        results[newest, state] = values[state]
        moves[newest, state] = (values[state] - before[state]) * (1 / unit)
        values[state] = 0.0
    for other in range(known):
        products[newest, other] = products[other, newest] = _product(moves, newest, other)
    products[newest, newest] *= 1 + RIDGE
    weights = _weights(products, known)
    for other in range(known):
        weight = weights[other]
        for state in range(size):
            values[state] += weight * results[other, state]


@helper
def _product(moves: Floats, one: int, other: int) -> float:
    """Two sums are kept, so that neither addition waits for the other."""
    even, odd, size = 0.0, 0.0, moves.shape[1]
    for pair in range(size // 2):
        even += moves[one, 2 * pair] * moves[other, 2 * pair]
        odd += moves[one, 2 * pair + 1] * moves[other, 2 * pair + 1]
    if size % 2:
        even += moves[one, size - 1] * moves[other, size - 1]
    return even + odd


@helper
def _weights(products: Floats, known: int) -> Floats:
    """Weights that add up to 1 and make the mixed move least. Equal ones, if rounding hides those.

    They are in proportion to the x with `products @ x = 1`, found by Gauss-Jordan elimination.
    """
    system = np.ones((known, known + 1))
    for row in range(known):
        for column in range(known):
            system[row, column] = products[row, column]
    for pivot in range(known):
        for row in range(known):
            if row != pivot:
                share = system[row, pivot] / system[pivot, pivot]
                for column in range(known + 1):
                    system[row, column] -= share * system[pivot, column]
    weights, total = np.empty(known), 0.0
    for row in range(known):
        weights[row] = system[row, known] / system[row, row]
        total += weights[row]
    for row in range(known):
        weights[row] = weights[row] / total if 0 < total < np.inf else 1 / known
    return weights

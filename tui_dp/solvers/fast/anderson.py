"""Anderson's extrapolation (Walker and Ni, 2011), which removes an iteration's few slow modes."""

import numpy as np

from ...base.arrays import Floats
from ...base.kernel import Kernel, helper

MEMORY = 10  # results to look back on; each can remove one mode, and costs a pass over the values
RIDGE = 1e-13  # a few hundred roundings, which keep nearly parallel moves from being singular


class Anderson:
    """Of an iteration's latest results, the mix whose moves cancel best is near its fixed point."""

    def __init__(self, size: int, work: int) -> None:
        self.work = work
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
        _extrapolate(self.work, *memory, newest, self.unit, before, values)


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

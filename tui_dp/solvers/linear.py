"""The exact values of a policy: a linear system."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..base.arrays import EPSILON, Floats, Indices, Mask
from ..base.progress import interruptibly, report
from ..model import graph
from ..model.mdp import MDP

DENSE_STATES = 600  # Up to here NumPy is quicker than importing SciPy.
TASK = "solving a linear system"

Solver = Callable[[Floats], Floats]


def classify(chain: MDP, gamma: float) -> tuple[Mask, Mask]:
    """The states of a chain that still have rewards ahead, and those that may be paid for ever."""
    earning = graph.ways_to(chain, chain.table.reward != 0) >= 0
    if gamma < 1:
        return earning, np.zeros_like(earning)
    leaves = chain.choices_with(np.flatnonzero(~np.append(earning, False)[chain.table.successor]))
    stuck = earning & (graph.ways_to(chain, leaves) < 0)
    return earning, graph.ways_to(chain, stuck[chain.owner]) >= 0 if stuck.any() else stuck


def evaluate(chain: MDP, gamma: float) -> tuple[Floats, float]:
    """A chain's values, and the most steps that it takes on average, discounted.

    At gamma 1, a state that may be paid for ever gets minus infinity.
    """
    earning, endless = classify(chain, gamma)
    values = np.where(endless, -np.inf, 0.0)
    unknown = earning & ~endless
    if not unknown.any():
        return values, 1.0
    size, kept = int(unknown.sum()), unknown[chain.owner]
    position = np.where(np.append(unknown, False), np.append(np.cumsum(unknown) - 1, 0), size)
    row = np.repeat(position[chain.owner], np.diff(chain.table.first_outcome))
    column, chance = position[chain.table.successor], gamma * chain.table.probability
    moves = (row < size) & (row != column)
    row, column, chance = row[moves], column[moves], chance[moves]
    # Adding up the ways out of a state is exact where 1 - (chance to stay) would cancel.
    diagonal = 1 - gamma + np.bincount(row, chance, size).astype(float)
    inside = column < size
    solve = _solver(diagonal, row[inside], column[inside], chance[inside])

    def refined(reward: Floats, rounds: int) -> Floats:
        x = solve(reward)
        for _ in range(rounds):
            report(TASK)
            rise = np.bincount(row, chance * (np.append(x, 0.0)[column] - x[row]), size)
            correction = solve(reward - (1 - gamma) * x + rise)
            x = x + correction
            if (np.abs(correction) <= 4 * EPSILON * np.abs(x)).all():
                break
        return x

    with np.errstate(all="ignore"):
        values[unknown] = refined(chain.table.reward[kept], 5)
        steps = refined(np.ones(size), 1)
    return values, 1.01 * float(steps.max()) + 1 if steps.min() > 0.99 else np.inf


def _solver(diagonal: Floats, row: Indices, column: Indices, chance: Floats) -> Solver:
    size = len(diagonal)
    if size <= DENSE_STATES:
        # The transpose needs no pivoting, which keeps tiny values accurate.
        transposed = np.diag(diagonal)
        np.subtract.at(transposed, (column, row), chance)
        try:
            return partial(np.matmul, np.linalg.inv(transposed).T)
        except np.linalg.LinAlgError:
            return _singular

    from scipy import sparse
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    matrix = sparse.diags_array(diagonal) - sparse.csr_array((chance, (row, column)), (size, size))
    if len(row) > size:
        rank = np.argsort(reverse_cuthill_mckee(matrix.tocsr()))
        if np.abs(rank[row] - rank[column]).max() > max(500, 8 * size**0.5):
            return _Iterating(matrix.tocsr())
    return _factorised(matrix)


def _singular(reward: Floats) -> Floats:
    """For a policy so slow to end that floating point takes it never to."""
    return np.full(len(reward), np.nan)


def _factorised(matrix: Any) -> Solver:
    from scipy.sparse.linalg import splu

    options = {
        "diag_pivot_thresh": 0,
        "relax": 1,
        "panel_size": 4,
        "options": {"SymmetricMode": True},
    }
    try:
        return interruptibly(TASK, partial(splu, matrix.tocsc(), **options)).solve  # type: ignore[no-any-return]
    except RuntimeError:
        return _singular


class _Iterating:
    """Where every state is near every other, factors would fill in, but iteration is quick."""

    def __init__(self, matrix: Any) -> None:
        self.matrix = matrix
        self.factors: Solver | None = None

    def __call__(self, reward: Floats) -> Floats:
        from scipy import sparse
        from scipy.sparse.linalg import lgmres

        if not self.factors:
            scale = float(np.abs(reward).max()) or 1.0
            x, failed = lgmres(
                self.matrix,
                reward / scale,
                rtol=1e-7,
                maxiter=100,
                M=sparse.diags_array(1 / self.matrix.diagonal()),
                callback=lambda _: report(TASK),
            )
            if not failed:
                return x * scale  # type: ignore[no-any-return]
            self.factors = _factorised(self.matrix)
        return self.factors(reward)

"""One component's linear system, and which of NumPy's and SciPy's solvers suits it."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import EPSILON, Floats, Indices, entries_of
from ..base.progress import Result, interruptibly
from ..model.mdp import MDP

DENSE_STATES = 600  # Up to here NumPy is quicker than importing SciPy.
MAX_HUBS = 100  # states with many neighbours that a factorisation can afford
TASK = "solving a linear system"
Solver = Callable[[Floats], Floats]


class System(NamedTuple):
    """The discounted moves among the unknown states, and each one's chance to leave them."""

    row: Indices
    column: Indices
    chance: Floats
    leak: Floats

    @classmethod
    def of(cls, chain: MDP, gamma: float, states: Indices) -> "System":
        """The `states` must be in order."""
        table, size = chain.table, len(states)
        outcomes, counts = entries_of(table.first_outcome, table.first_choice[states])
        row = np.repeat(np.arange(size, dtype=np.int32), counts)
        successor, chance = table.successor[outcomes], table.probability[outcomes]
        column = states.searchsorted(successor).clip(max=size - 1).astype(np.int32)
        ends = states[column] != successor
        moves = ~ends & (row != column)
        leak = 1 - gamma + gamma * np.bincount(row[ends], chance[ends], size)
        return cls(row[moves], column[moves], gamma * chance[moves], leak)

    @property
    def diagonal(self) -> Floats:
        """Adding up the ways out of a state is exact where 1 - (chance to stay) would cancel."""
        return self.leak + np.bincount(self.row, self.chance, len(self.leak))

    def matrix(self) -> Any:
        from scipy import sparse

        moves = sparse.csc_array((self.chance, self[:2]), (len(self.leak),) * 2)
        return sparse.diags_array(self.diagonal, format="csc") - moves

    def residual(self, reward: Floats, x: Floats) -> Floats:
        """What a backup would add to `x`."""
        rises = self.chance * (x[self.column] - x[self.row])
        return reward - self.leak * x + np.bincount(self.row, rises, len(x))

    def refined(self, solve: Solver, reward: Floats, rounds: int) -> Floats:
        x = solve(reward)
        for _ in range(rounds):
            correction = solve(self.residual(reward, x))
            x = x + correction
            if (np.abs(correction) <= 4 * EPSILON * np.abs(x)).all():
                break
        return x


def with_solver(system: System, use: Callable[[Solver], Result]) -> Result:
    """SuperLU frees its factors only in the thread that made them, so they never leave it."""

    def work() -> Result:
        with np.errstate(all="ignore"):
            return use(_solver(system))

    return interruptibly(TASK, work, fragile=True) if len(system.leak) > DENSE_STATES else work()


def _solver(system: System) -> Solver:
    if len(system.leak) > DENSE_STATES:
        return Iterating(system.matrix()) if _fills_in(system) else _factorised(system.matrix())
    # The transpose needs no pivoting, which keeps tiny values accurate.
    transposed = np.diag(system.diagonal)
    np.subtract.at(transposed, (system.column, system.row), system.chance)
    try:
        return partial(np.matmul, np.linalg.inv(transposed).T)
    except np.linalg.LinAlgError:
        return _singular


def _fills_in(system: System) -> bool:
    """Whether no order keeps the moves short, but for those of a few hubs, such as a restart."""
    from scipy import sparse
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    row, column, size = system.row, system.column, len(system.leak)
    if len(row) <= size:
        return False
    degree = np.bincount(row, minlength=size) + np.bincount(column, minlength=size)
    hub = degree > max(np.sort(degree)[-MAX_HUBS], 4 * np.median(degree))
    if hub.any():
        kept = ~(hub[row] | hub[column])
        row, column = row[kept], column[kept]
    moves = sparse.csr_array((np.ones(len(row), bool), (row, column)), (size, size))
    rank = np.argsort(reverse_cuthill_mckee(moves)).astype(np.int32)
    return bool(np.abs(rank[row] - rank[column]).max(initial=0) > max(500, 8 * size**0.5))


def rank_of(system: System) -> Indices:
    """An order that leaves little fill. It is that of the same moves with an easy way out."""
    if len(system.leak) <= DENSE_STATES:
        return np.arange(len(system.leak))
    easy = system._replace(leak=system.leak + 1).matrix()
    return interruptibly(TASK, lambda: np.array(_factors(easy).perm_c), fragile=True)


def _singular(reward: Floats) -> Floats:
    """For a policy so slow to end that the library takes it never to."""
    return np.full(len(reward), np.nan)


def _factorised(matrix: Any) -> Solver:
    try:
        return _factors(matrix).solve  # type: ignore[no-any-return]
    except RuntimeError:
        return _singular


def _factors(matrix: Any) -> Any:
    from scipy.sparse.linalg import splu

    # Minimum degree leaves the least fill, but takes far too long if any state has many neighbours.
    degree = max(np.diff(matrix.indptr).max(), np.bincount(matrix.indices).max())
    order, panel = ("MMD_AT_PLUS_A", 1) if degree <= 16 else ("COLAMD", 4)
    options = {"SymmetricMode": True}
    return splu(matrix, order, diag_pivot_thresh=0, relax=1, panel_size=panel, options=options)


class Iterating:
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
                maxiter=min(100, len(reward) // 200),  # The fewer states, the cheaper the factors.
                M=sparse.diags_array(1 / self.matrix.diagonal()),
            )
            if not failed:
                return x * scale  # type: ignore[no-any-return]
            self.factors = _factorised(self.matrix)
        return self.factors(reward)

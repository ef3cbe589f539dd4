"""The exact values of a policy: a linear system."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import EPSILON, Floats, Indices, Mask, entries_of, starts_of
from ..base.errors import InputError
from ..base.kernel import LONG
from ..base.progress import Result, interruptibly, report
from ..model import graph
from ..model.mdp import MDP
from .elimination import HUGE, eliminate, solve_components
from .kernels import EXTRA_ROUNDINGS, TINY

DENSE_STATES = 600  # Up to here NumPy is quicker than importing SciPy.
MANY_STEPS = 1e13  # Past this, refining cannot mend what the libraries lose to rounding.
SLOW_STEPS = 1e6  # Past this, the libraries count visits to fewer than ten digits.
MOST_ELIMINATED = 5000  # states whose visits can be found in a full matrix, of 200 MB
MAX_HUBS = 100  # states with many neighbours that a factorisation can afford
STEPS_MARGIN = 1.01  # The expected steps are refined only once, so allow for 1% of error.
LEAST_STEPS = 0.99  # Every state takes a step, so a solver that finds fewer has broken down.
PASSES = 3  # over the outcomes, that eliminating the states of a typical chain comes to
TANGLED_SHARE = 0.1  # A library solves fewer of the states within a few passes over them all.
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


class Evaluation(NamedTuple):
    values: Floats  # At gamma 1, a state that may be paid for ever gets minus infinity.
    steps: float  # the most that the chain takes on average, discounted
    tangled: bool  # whether a large component took a library


class TangledError(Exception):
    """A large component needs a library, and the caller has a quicker way."""


def evaluate(chain: MDP, gamma: float, tangles: bool = True) -> Evaluation:
    """Solve the components in order: by eliminating their states, or else with a library.

    Unless it may take on `tangles`, raises TangledError if the chain is tangled.
    """
    values, steps = np.zeros((2, chain.n_states + 1))
    parts, place = chain.components, np.full(len(values), -1)

    def solve_from(number: int) -> int:
        work = PASSES * chain.n_outcomes
        return solve_components(work, chain.table, gamma, parts, number, place, values, steps)

    number, tangled = solve_from(0), False
    while number < len(parts.first) - 1:
        states = np.sort(parts.members(number))
        tangled |= len(states) > TANGLED_SHARE * chain.n_states
        if tangled and not tangles:
            raise TangledError
        _solve_together(chain, gamma, states, values, steps)
        number = solve_from(number + 1)
    return Evaluation(values[:-1], STEPS_MARGIN * float(steps.max()) + 1, tangled)


def _solve_together(
    chain: MDP, gamma: float, states: Indices, values: Floats, steps: Floats
) -> None:
    """Fill in the values and steps of these states, given those of all that they lead to."""
    system = _System.of(chain, gamma, states)
    values[states] = steps[states] = 0
    table, choices = chain.table, chain.table.first_choice[states]
    outcomes, counts = entries_of(table.first_outcome, choices)

    def once_left(known: Floats) -> Floats:
        terms = table.probability[outcomes] * known[table.successor[outcomes]]
        return gamma * np.add.reduceat(terms, starts_of(counts)[:-1])

    reward, delay = table.reward[choices] + once_left(values), 1 + once_left(steps)

    def by_library(solve: Solver) -> bool:
        steps[states] = found = system.refined(solve, delay, 1)
        if not found.min() > LEAST_STEPS:
            steps[states] = np.inf
        # Where the factors would fill in, eliminating would take hours.
        trusted = steps[states].max() < MANY_STEPS or isinstance(solve, _Iterating)
        if trusted:
            values[states] = system.refined(solve, reward, 5)
        return trusted

    if not _with_solver(system, by_library):
        order = states[np.argsort(_rank(system))].astype(np.uint32)
        work = min(len(states) ** 3 // 3, 2 * LONG)  # At worst, since the fill is not known.
        eliminate(work, chain.table, gamma, order, np.full(len(values), -1), values, steps)


def visits(chain: MDP, gamma: float, start: Floats, steps: float = 0) -> Floats:
    """How often the chain acts in each state on average, discounted, given where it starts.

    At gamma 1 it must be sure to end. Given about how many `steps` that takes, this raises
    InputError if rounding would spoil the answer.
    """
    found = np.zeros(chain.n_states)
    states = np.flatnonzero(
        graph.reachable(chain, start > 0) & (np.diff(chain.table.first_choice) > 0)
    )
    if not len(states):
        return found
    system = _System.of(chain, gamma, states)
    can_eliminate = len(states) <= MOST_ELIMINATED
    if steps > (HUGE / 1e10 if can_eliminate else MANY_STEPS / 1000):
        raise InputError(
            f"the long run is beyond floating point here, since some states take about {steps:.0e} "
            "steps to leave. Round the tiniest chances to 0, or make the model smaller."
        )
    if len(states) <= DENSE_STATES or (can_eliminate and steps > SLOW_STEPS):
        found[states] = _visits_by_elimination(system, start[states])
        return found
    # Visits flow along the moves, where values flow against them.
    arriving = np.bincount(system.column, system.chance, len(states))
    backward = _System(system.column, system.row, system.chance, system.diagonal - arriving)
    found[states] = _with_solver(backward, lambda solve: backward.refined(solve, start[states], 3))
    return found


def _visits_by_elimination(system: "_System", start: Floats) -> Floats:
    """As in `elimination.py`, nothing is subtracted, so even the rarest visits are accurate."""
    size = len(start)
    moves = np.zeros((size + 1, size + 1))  # Row 0 is the start, and column 0 the end.
    np.add.at(moves, (system.row + 1, system.column + 1), system.chance)
    moves[0, 1:], moves[1:, 0] = start, system.leak
    leaves, found = np.ones((2, size + 1))
    for last in range(size, 0, -1):
        report(TASK)
        leaves[last] = max(moves[last, :last].sum(), TINY)
        into = np.flatnonzero(moves[:last, last])
        moves[into, :last] += np.outer(moves[into, last], moves[last, :last] / leaves[last])
    for state in range(1, size + 1):
        found[state] = min(found[:state] @ moves[:state, state] / leaves[state], HUGE)
    return found[1:]


def error_of(chain: MDP, values: Floats) -> float:
    """How far these are from the values of a chain that takes under `MANY_STEPS`, at gamma 1.

    Rounding leaves residuals of both signs, which mostly cancel. So they are added up with their
    signs, and only the rounding of that sum at its worst.
    """
    unknown = classify(chain, 1.0)[0]
    if values[~unknown].any() or not unknown.any():
        return np.inf
    system, reward = (
        _System.of(chain, 1.0, np.flatnonzero(unknown)),
        chain.table.reward[unknown[chain.owner]],
    )
    noise = (chain.width + EXTRA_ROUNDINGS) * EPSILON

    def largest_error(solve: Solver) -> float:
        residual, terms = system.residual(reward, values[unknown])
        error = solve(residual)
        rest, more_terms = system.residual(residual, error)
        doubt = system.refined(solve, np.abs(rest) + noise * (terms + more_terms), 2)
        return float((np.abs(error) + 1.1 * np.abs(doubt)).max())

    return _with_solver(system, largest_error)


class _System(NamedTuple):
    """The discounted moves among the unknown states, and each one's chance to leave them."""

    row: Indices
    column: Indices
    chance: Floats
    leak: Floats

    @classmethod
    def of(cls, chain: MDP, gamma: float, states: Indices) -> "_System":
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

    def residual(self, reward: Floats, x: Floats) -> tuple[Floats, Floats]:
        """What a backup would add to `x`, and how large its terms are."""
        rises, leaked = self.chance * (x[self.column] - x[self.row]), self.leak * x
        rise = np.bincount(self.row, rises, len(x))
        spread = np.bincount(self.row, np.abs(rises, out=rises), len(x))
        return reward - leaked + rise, np.abs(reward) + np.abs(leaked) + spread

    def refined(self, solve: Solver, reward: Floats, rounds: int) -> Floats:
        x = solve(reward)
        for _ in range(rounds):
            correction = solve(self.residual(reward, x)[0])
            x = x + correction
            if (np.abs(correction) <= 4 * EPSILON * np.abs(x)).all():
                break
        return x


def _with_solver(system: _System, use: Callable[[Solver], Result]) -> Result:
    """SuperLU frees its factors only in the thread that made them, so they never leave it."""

    def work() -> Result:
        with np.errstate(all="ignore"):
            return use(_solver(system))

    return interruptibly(TASK, work, fragile=True) if len(system.leak) > DENSE_STATES else work()


def _solver(system: _System) -> Solver:
    if len(system.leak) > DENSE_STATES:
        return _Iterating(system.matrix()) if _fills_in(system) else _factorised(system.matrix())
    # The transpose needs no pivoting, which keeps tiny values accurate.
    transposed = np.diag(system.diagonal)
    np.subtract.at(transposed, (system.column, system.row), system.chance)
    try:
        return partial(np.matmul, np.linalg.inv(transposed).T)
    except np.linalg.LinAlgError:
        return _singular


def _fills_in(system: _System) -> bool:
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


def _rank(system: _System) -> Indices:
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
                maxiter=min(100, len(reward) // 200),  # The fewer states, the cheaper the factors.
                M=sparse.diags_array(1 / self.matrix.diagonal()),
            )
            if not failed:
                return x * scale  # type: ignore[no-any-return]
            self.factors = _factorised(self.matrix)
        return self.factors(reward)

"""Modified policy iteration for models that mix well, or have many outcomes a choice.

Sweeps leave only a few slow modes there, and Anderson's extrapolation removes those.
"""

from collections.abc import Callable

import numpy as np

from ..base.arrays import EPSILON, Floats, Indices
from ..base.kernel import ALWAYS_LARGE, Kernel, helper, vector_helper
from ..base.progress import report
from ..model.graph import choices_of, outcomes_of
from ..model.mdp import MDP
from ..model.table import Table
from .bellman import TINY, q_value
from .outward import MAX_WIDTH

MEMORY = 6  # results that the extrapolation looks back on
PATIENCE = 12  # double sweeps in which a policy's values should settle
MAX_ROUNDS = 40
LONG_ROW = 16  # outcomes from which SIMD pays


def mixing(
    mdp: MDP, gamma: float, width: int, goal: Callable[[Floats], float], start: Floats | None
) -> tuple[Floats, float]:
    """Padded values and their residual. Stops at `goal(values)`, at rounding, or when too slow."""
    table, work = mdp.table, 10 * mdp.n_outcomes
    runs = mdp.ascending and width >= LONG_ROW and work > ALWAYS_LARGE
    # With no endings, raising all values alike raises every backup by gamma times as much.
    lift = gamma / (1 - gamma) if mdp.endless else 0.0
    # No Q-value is above its ceiling plus the drift, so most choices need no second look.
    ceilings, drift = table.reward.copy(), 0.0
    picks, paid, *columns = _greedy_for_reward(work, table, ceilings)
    rows = Table._make(columns)
    values, residual, failures = np.zeros(mdp.n_states + 1), paid, 0
    switched, backed_up = mdp.n_states, values.copy()
    for done in range(MAX_ROUNDS):
        report("solving")
        previous, wanted = values, goal(values)
        if done == 0 and start is not None:
            values = start
        else:
            # The more of the policy has just changed, the less its exact values are worth.
            floor = 4 * EPSILON * (paid + np.abs(values).max())
            aim = max(
                residual * min((switched / mdp.n_states) ** 1.5, 0.05), wanted / 2, floor, TINY
            )
            values, reached = _evaluate(rows, runs, gamma, lift, failures > 0, backed_up, aim)
            failures += 0 if reached else 1 if width > MAX_WIDTH else 9  # Grids have a better way.
        size = paid + max(values.max(), -values.min())
        rounding = (width + 3) * EPSILON * size
        rises = values - previous
        drift += gamma * (rises[:-1] if lift else rises).max() + 4 * rounding
        # While much is changing, reading all the short rows in order beats picking some out.
        everything = not runs and 10 * switched > mdp.n_states
        arguments = (
            table,
            rows,
            runs,
            gamma,
            values,
            ceilings,
            drift,
            everything,
            picks,
            backed_up,
        )
        visited = mdp.n_outcomes if 100 * switched > mdp.n_states else len(rows.successor)
        halves = _improve.shared(visited, work, mdp.n_states, *arguments)
        residual, switched = max(half[0] for half in halves), sum(half[1] for half in halves)
        if residual + rounding <= wanted or residual <= 24 * EPSILON * size or failures > 5:
            break
    return values, residual + rounding


def _evaluate(
    rows: Table, runs: bool, gamma: float, lift: float, in_place: bool, values: Floats, aim: float
) -> tuple[Floats, bool]:
    """Sweep a policy until no value moves by more than `aim`. Also says if it got there."""
    results, moves = np.empty((2, MEMORY, len(values)))
    products = np.empty((MEMORY, MEMORY))
    for turn in range(PATIENCE * (1 + 2 * in_place)):
        report("solving")
        slot, known = turn % MEMORY, min(turn + 1, MEMORY)
        result, move = results[slot], moves[slot]
        _sweep_twice(rows, runs, gamma, in_place, values, result, move)
        if _lift(20 * len(values), values, result, move, 0.0 if in_place else lift, aim):
            return result.copy(), True
        # The mix of the last few results whose moves cancel best is near the fixed point.
        # Einsum, as BLAS would leave its threads spinning on the second core.
        products[slot, :known] = products[:known, slot] = np.einsum("ij,j", moves[:known], move)
        values = np.einsum("i,ij", _weights(known**3, products, known), results[:known])
    return result.copy(), False


@Kernel
def _weights(products: Floats, known: int) -> Floats:
    """Weights that add up to 1 and make the mixed move least, by Gaussian elimination."""
    system = np.ones((known, known + 1))
    for row in range(known):
        for column in range(known):
            system[row, column] = products[row, column] * (1 + 1e-13 * (row == column))
    for pivot in range(known):
        for row in range(known):
            share = system[row, pivot] / system[pivot, pivot] * (row != pivot)
            for column in range(known + 1):
                system[row, column] -= share * system[pivot, column]
    weights, total = np.empty(known), 0.0
    for row in range(known):
        weights[row] = system[row, known] / system[row, row]
        total += weights[row]
    for row in range(known):
        weights[row] = weights[row] / total if 0 < total < np.inf else 1 / known
    return weights


@vector_helper
def _dot(chances: Floats, begin: int, values: Floats, first: int, count: int) -> float:
    total = 0.0
    for step in range(count):
        total += chances[begin + step] * values[first + step]
    return total


@helper
def _row_value(table: Table, runs: bool, choice: int, gamma: float, values: Floats) -> float:
    """A Q-value. With `runs`, a row of consecutive successors is a plain dot product."""
    begin, end = table.first_outcome[choice], table.first_outcome[choice + 1]
    if runs and end > begin:
        count = end - begin
        first = table.successor[begin] if count < len(values) - 1 else np.uint32(0)
        if count == len(values) - 1 or table.successor[end - 1] - first + 1 == count:
            future = _dot(table.probability, begin, values, first, count)  # type: ignore[arg-type]
            return table.reward[choice] + gamma * future  # type: ignore[no-any-return]
    return q_value(table, choice, gamma, values)


@helper
def _copy_row(table: Table, choice: int, rows: Table, state: int) -> None:
    """A policy's rows are read faster side by side. Row 2s is state s; 2s + 1 is spare room."""
    place, begin = rows.first_outcome[2 * state], table.first_outcome[choice]
    count = table.first_outcome[choice + 1] - begin
    for step in range(count):
        rows.probability[place + step] = table.probability[begin + step]
        rows.successor[place + step] = table.successor[begin + step]
    rows.first_outcome[2 * state + 1], rows.reward[2 * state] = place + count, table.reward[choice]


@Kernel
def _greedy_for_reward(
    table: Table, ceilings: Floats
) -> tuple[Indices, float, Indices, Indices, Floats, Indices, Floats]:
    """The first policy, the largest reward, and the columns of the policy's rows."""
    n_states, paid = len(table.first_choice) - 1, 0.0
    picks, first = np.full(n_states, -1, np.int64), np.zeros(2 * n_states + 1, np.uint32)
    for state in range(n_states):
        best, leader, room = -np.inf, -1, 0
        for choice in choices_of(table, state):
            reward = table.reward[choice]
            leader, best = np.int64(choice) if reward > best else leader, max(best, reward)  # type: ignore[assignment]
            paid, room = max(paid, abs(reward)), max(room, len(outcomes_of(table, choice)))
        picks[state], first[2 * state + 1] = leader, first[2 * state]
        first[2 * state + 2] = first[2 * state] + room
    size = first[-1]
    rows = Table(
        first[:0], first, np.empty(size), np.empty(size, np.uint32), np.zeros(2 * n_states)
    )
    for state in range(n_states):
        if picks[state] >= 0:
            ceilings[picks[state]] = -np.inf
            _copy_row(table, picks[state], rows, state)
    return picks, paid, rows[0], rows[1], rows[2], rows[3], rows[4]


@Kernel
def _improve(
    begin: int, end: int, table: Table, rows: Table, runs: bool, gamma: float, values: Floats,
    ceilings: Floats, drift: float, everything: bool, picks: Indices, backed_up: Floats,
) -> tuple[float, int]:  # fmt: skip
    """Gives the residual of these states, and how many of them switched their choice."""
    residual, switched = 0.0, 0
    for state in range(begin, end):
        best = kept = _row_value(rows, runs, 2 * state, gamma, values)
        current = leader = picks[state]
        for choice in choices_of(table, state):
            if everything or ceilings[choice] + drift > best:
                value = _row_value(table, runs, choice, gamma, values)
                ceilings[choice] = value - drift
                leader, best = np.int64(choice) if value > best else leader, max(best, value)
        if leader != current:
            ceilings[current], picks[state], switched = kept - drift, leader, switched + 1
            _copy_row(table, leader, rows, state)
        if leader >= 0:
            ceilings[leader] = -np.inf  # Its own row is always read.
        residual, backed_up[state] = max(residual, abs(best - values[state])), best
    return residual, switched


def _sweep_twice(
    rows: Table,
    runs: bool,
    gamma: float,
    in_place: bool,
    values: Floats,
    result: Floats,
    before: Floats,
) -> None:
    """Synchronously; or in place, up the states and down again, which suits a steady drift."""
    size, n_states = len(rows.successor), len(values) - 1
    result[-1] = before[-1] = 0
    if in_place:
        result[:] = before[:] = values
        for begin, end in ((0, n_states), (n_states - 1, -1)):
            _sweep(20 * size, begin, end, rows, runs, gamma, result, result)
    else:
        for old, new in ((values, before), (before, result)):
            _sweep.shared(size, 20 * size, n_states, rows, runs, gamma, old, new)


@Kernel
def _sweep(
    begin: int, end: int, rows: Table, runs: bool, gamma: float, old: Floats, new: Floats
) -> None:
    for state in range(begin, end, 1 if begin < end else -1):
        new[state] = _row_value(rows, runs, 2 * state, gamma, old)


@Kernel
def _lift(values: Floats, result: Floats, move: Floats, lift: float, aim: float) -> bool:
    """Whether the values have settled. `move` comes in as those before the last sweep."""
    n_states, total, settled = len(values) - 1, 0.0, True
    for state in range(n_states if lift else 0):
        total += result[state] - move[state]
    mean, unit = total / n_states, 1 / aim
    for state in range(n_states):
        settled &= abs(result[state] - move[state] - mean) <= aim
        result[state] += lift * mean
        move[state] = (result[state] - values[state]) * unit
    return settled

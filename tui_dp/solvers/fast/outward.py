"""Modified policy iteration for models with few outcomes a choice, such as grids.

The sweeps run in place, outward from the rewards, over a copy of the policy's rows in that order.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...base.arrays import EPSILON, Floats, Indices
from ...base.kernel import Kernel, helper
from ...base.progress import report
from ...model.mdp import MDP
from ...model.structure import choices_of, outcomes_of
from ...model.table import Table
from ..bellman import q_value
from ..kernels import EXTRA_ROUNDINGS, TINY, magnitude
from .guess import first_guess

MAX_WIDTH = 8  # outcomes a choice; the copy gives every row the room of the longest
SWEEPS = 14  # of one policy. Together they cost a little more than the improvement after them.
ROUNDS_PER_CALL = 20  # of sweeps and an improvement, between looks at the progress
CALLS_PER_SOLVE = 3  # what one linear solve costs
MAX_CALLS = 20  # by when policy iteration with linear solves would have been quicker
ROUNDS_AHEAD = 6  # They cost a tenth of a linear solve.
MOST_OVERSHOOT = 0.34  # Just over a third, beyond which a row with two stale moves can diverge.
DIVERGED = 30  # times its lowest, and the residual is taken to be running away
ROUNDING = 32 * EPSILON  # of a backup's terms: a change that over-relaxed sweeps never get below
RESTING = 15 / 16  # of the settled rows; the last few still feel those that move
SPREAD = 1.25  # Value may reach this much further out during a round.
STILL = 0.01  # of the goal: a change so small that its row can be left out of the sweeps
PASSES = 80  # over the outcomes, that a call comes to


def outward(
    mdp: MDP, gamma: float, goal: Callable[[Floats], float], start: Floats | None
) -> tuple[Floats, float]:
    """Padded values and their residual. Stops at `goal(values)`, at rounding, or when too slow."""
    values, picks, order = first_guess(mdp, gamma)
    if start is not None:
        values = start.copy()
    calls = MAX_CALLS if mdp.n_choices > len(order) else CALLS_PER_SOLVE
    overshoot, lowest, fresh = MOST_OVERSHOOT, np.inf, start is None
    for call in range(calls):
        report("solving", call / calls)
        wanted, before = goal(values), picks.copy()
        settings = (mdp.width, ROUNDS_PER_CALL, wanted, overshoot, fresh)
        residual, settled = _rounds(
            PASSES * mdp.n_outcomes, mdp.table, gamma, order, values, picks, *settings
        )
        if settled:
            return values, residual
        # Over-relaxation can diverge where moves go in circles.
        if fresh := not residual < DIVERGED * lowest:
            values, picks, order = first_guess(mdp, gamma)
            overshoot, lowest = 0.0, np.inf
            continue
        # Once the policy stays as it is, one linear solve would finish it.
        worth = 1 if np.array_equal(picks, before) else calls - call
        foreseen = residual * min(residual / lowest, 1) ** worth
        if wanted and call + 1 >= CALLS_PER_SOLVE and foreseen > wanted:
            break
        lowest = min(lowest, residual)
        order = order[np.argsort(-values[order], kind="stable")]
    return values, np.inf


def look_ahead(mdp: MDP, gamma: float, values: Floats, picks: Indices) -> Floats:
    """A policy's values after a few more rounds, in which better choices show from further off."""
    ahead, order = np.append(values, 0.0), np.argsort(-values, kind="stable").astype(np.uint32)
    arguments = (mdp.table, gamma, order[~mdp.absorbing[order]], ahead, picks.copy(), mdp.width)
    work = PASSES * mdp.n_outcomes * ROUNDS_AHEAD // ROUNDS_PER_CALL
    _rounds(work, *arguments, ROUNDS_AHEAD, 0.0, 0.0, False)
    return ahead[:-1]


class Rows(NamedTuple):
    """The backups of a policy, as weighted sums of ranked values."""

    rank: Indices  # of each state; those that are worth 0 come after the last row
    weights: Floats  # of the constant 1, of the row's own value, and then of each source
    sources: Indices


@helper
def _write_row(
    table: Table, gamma: float, choice: int, overshoot: float, rows: Rows, row: int
) -> None:
    """A self-loop is solved in closed form.

    The row overshoots by the chance of moving away from the rewards, which a sweep leaves stale.
    """
    rank, weights, sources = rows
    moves = stale = 0.0
    for outcome in outcomes_of(table, choice):
        source = rank[table.successor[outcome]]
        moves += table.probability[outcome] * (source != row)
        stale += table.probability[outcome] * (row < source < len(weights))
    leaves = max(1 - gamma + gamma * moves, EPSILON)
    reach = 1 + min(stale / leaves, overshoot)
    scale, column = reach / leaves, 0
    weights[row, 0], weights[row, 1] = scale * table.reward[choice], 1 - reach
    for outcome in outcomes_of(table, choice):
        sources[row, column] = source = rank[table.successor[outcome]]
        weights[row, column + 2] = scale * gamma * table.probability[outcome] * (source != row)
        column += 1
    for unused in range(column, sources.shape[1]):
        sources[row, unused], weights[row, unused + 2] = len(weights), 0.0


@helper
def _evaluate(rows: Rows, ranked: Floats, begin: int, end: int, goal: float) -> None:
    """Sweep these of the policy's rows."""
    weights, sources = rows.weights, rows.sources
    for _ in range(SWEEPS):
        moved = 0.0
        for row in range(np.uint32(begin), np.uint32(end)):
            value = weights[row, 0] + weights[row, 1] * ranked[row]
            for column in range(sources.shape[1]):
                value += weights[row, column + 2] * ranked[sources[row, column]]
            moved, ranked[row] = max(moved, abs(value - ranked[row])), value
        if moved <= goal:
            break


@helper
def _improve(
    table: Table, gamma: float, states: Indices, values: Floats, picks: Indices,
    goal: float, overshoot: float, rows: Rows, ranked: Floats, begin: int,
) -> tuple[float, int, int]:  # fmt: skip
    """Back up the rows from `begin` on, after which none has a residual above the largest change.

    Gives that change, and the first and the last row that still move.
    """
    residual, size, first, last = 0.0, 0.0, len(states), 0
    for state in states:
        best, leader, row = -np.inf, picks[state], int(rows.rank[state])
        if row < begin:
            continue
        for choice in choices_of(table, state):
            value = q_value(table, choice, gamma, values)
            leader, best = np.int64(choice) if value > best else leader, max(best, value)
        # Leaving a choice for one that ties could swap a way out for a loop.
        if leader != picks[state] and best > q_value(table, picks[state], gamma, values):
            picks[state] = leader
            _write_row(table, gamma, leader, overshoot, rows, row)
        change = abs(best - values[state])
        values[state] = ranked[row] = best
        if not change <= residual:
            residual = change if change < np.inf else np.inf
        size = max(size, abs(best) + abs(table.reward[leader]))
        if not change <= STILL * goal + TINY:
            last = max(last, row)
            if row < first and not change <= ROUNDING * magnitude(table, leader, gamma, values):
                first = row
    rounding = 2 * (rows.sources.shape[1] + EXTRA_ROUNDINGS) * EPSILON * size
    return residual + rounding, first, last


@Kernel
def _rounds(
    table: Table, gamma: float, order: Indices, values: Floats, picks: Indices,
    width: int, rounds: int, goal: float, overshoot: float, evaluate: bool,
) -> tuple[float, bool]:  # fmt: skip
    """Gives the residual, and whether the values have settled."""
    count, lean = len(order), 0.0
    rank, ranked = np.full(len(values), count, np.uint32), np.zeros(count + 1)
    for row in range(count):
        rank[order[row]], ranked[row] = row, values[order[row]]
        lean += (row - (count - 1) / 2) * order[row]
    rows = Rows(rank, np.empty((count, width + 2)), np.empty((count, width), np.uint32))
    # The table is read faster in its own order: up or down, whichever is more nearly outward.
    states, place = np.empty(count, np.uint32), 0
    for state in range(len(picks)):
        if rank[state] < count:
            states[place if lean >= 0 else count - 1 - place], place = state, place + 1
            _write_row(table, gamma, picks[state], overshoot, rows, int(rank[state]))

    residual, lowest, begin, end = np.inf, np.inf, 0, count
    for _ in range(rounds):
        if evaluate:
            _evaluate(rows, ranked, begin, end, goal)
            for place in range(count):
                values[states[place]] = ranked[rank[states[place]]]
        # A goal can be met at any time, and only a backup of all rows would show that.
        skipped = 0 if goal else begin
        change, first, last = _improve(
            table, gamma, states, values, picks, goal, overshoot, rows, ranked, skipped
        )
        if overshoot and not change < DIVERGED * lowest:
            return np.inf, False
        if not skipped:
            residual, lowest = change, min(lowest, change)
            if residual <= goal or first == count:
                return residual, True
        # Rows near the rewards settle first, and those far off may be too small to matter yet.
        evaluate = first < count
        begin = int(first * RESTING) if evaluate else 0
        end = min(count, int(last * SPREAD) + SWEEPS)
    return residual, False

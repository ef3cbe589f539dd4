"""Modified policy iteration for models with few outcomes a choice, such as grids.

Value flows from the rewards, so the sweeps run in place, outward from them.
"""

from collections.abc import Callable

import numpy as np

from ..base.arrays import EPSILON, Floats, Indices, Mask
from ..base.kernel import Kernel, helper
from ..base.progress import report
from ..model.graph import Incoming, choices_of, edges_into, outcomes_of
from ..model.mdp import MDP
from ..model.table import Table
from .bellman import TINY, magnitude, q_value

MAX_WIDTH = 8  # outcomes a choice
SWEEPS = 16  # of one policy, between improvements
MAX_ROUNDS = 400  # by when a direct solve would have been quicker
DIVERGED = 30  # times its lowest, and the residual is taken to be running away
ROUNDS_PER_CALL = 20  # after which the states are put in order of value


def first_guess(mdp: MDP, gamma: float) -> tuple[Floats, Indices, Indices]:
    """Padded values, a policy that heads for the best ending, and the outward order of states."""
    return _guess(5 * mdp.n_outcomes, mdp.table, mdp.incoming, mdp.idle, gamma)


def outward(
    mdp: MDP, gamma: float, width: int, goal: Callable[[Floats], float], start: Floats | None
) -> tuple[Floats, float]:
    """Padded values and their residual. Stops at `goal(values)`, at rounding, or when too slow."""
    values, picks, order = first_guess(mdp, gamma)
    if start is not None:
        values = start.copy()
    boost, lowest, residual = 1.0, np.inf, np.inf
    for done in range(0, MAX_ROUNDS, ROUNDS_PER_CALL):
        report("solving", done / MAX_ROUNDS)
        settings = (width, ROUNDS_PER_CALL, goal(values), boost, start is None or done > 0)
        work = 100 * mdp.n_outcomes
        residual, settled = _rounds(work, mdp.table, gamma, order, values, picks, *settings)
        if settled:
            break
        # Over-relaxation can diverge where moves go in circles.
        if not residual < DIVERGED * lowest:
            values, picks, order = first_guess(mdp, gamma)
            boost, lowest = 0.0, np.inf
        else:
            order = order[np.argsort(-values[order], kind="stable")]
            lowest = min(lowest, residual)
    return values, residual


@helper
def _outward_order(table: Table, incoming: Incoming, idle: Mask) -> Indices:
    """Breadth first from the endings that pay most, then from the others, then whatever is left."""
    n_states = len(idle)
    ends, top = np.zeros(len(table.reward), np.bool_), -np.inf
    for state in range(n_states + 1):
        if state == n_states or idle[state]:
            for edge in edges_into(incoming, state):
                ends[incoming.choice[edge]] = True
                top = max(top, table.reward[incoming.choice[edge]])
    if top == -np.inf:
        for choice in range(len(ends)):
            ends[choice], top = True, max(top, table.reward[choice])
    order, seen = np.empty(n_states, np.uint32), np.zeros(n_states, np.bool_)
    head = count = 0
    for tier in range(3):
        for choice in range(len(ends)):
            if tier == 2 or (ends[choice] and (tier == 1 or table.reward[choice] >= top)):
                owner = incoming.owner[choice]
                if not seen[owner] and not idle[owner]:
                    seen[owner], order[count] = True, owner
                    count += 1
        while head < count:
            for edge in edges_into(incoming, order[head]):
                owner = incoming.owner[incoming.choice[edge]]
                if not seen[owner]:
                    seen[owner], order[count] = True, owner
                    count += 1
            head += 1
    return order[:count]


@Kernel
def _guess(
    table: Table, incoming: Incoming, idle: Mask, gamma: float
) -> tuple[Floats, Indices, Indices]:
    """Take a move to a state that has no value yet for a move that stays put."""
    order = _outward_order(table, incoming, idle)
    values, unknown = np.zeros(len(idle) + 1), np.zeros(len(idle) + 1)
    picks = np.full(len(idle), -1, np.int64)
    for state in range(len(idle)):
        unknown[state] = not idle[state]
        if table.first_choice[state] < table.first_choice[state + 1]:
            picks[state] = table.first_choice[state]
    for state in order:
        best, briskest = -np.inf, 0.0
        for choice in choices_of(table, state):
            onward = 0.0
            for outcome in outcomes_of(table, choice):
                onward += table.probability[outcome] * (1 - unknown[table.successor[outcome]])
            if onward > 0 or gamma < 1:
                value = q_value(table, choice, gamma, values) / (1 - gamma + gamma * onward)
                # Where steps are free, a choice that only gets on by slipping would tie.
                if value + 1e-9 * abs(value) * (onward - briskest) > best or (
                    value == best and onward > briskest
                ):
                    best, briskest, picks[state] = value, onward, choice
        values[state], unknown[state] = best if best > -np.inf else 0.0, 0.0
    return values, picks, order


@helper
def _write_row(
    table: Table, gamma: float, choice: int, row: int, rank: Indices, boost: float,
    weights: Floats, sources: Indices,
) -> None:  # fmt: skip
    """One choice's backup as a weighted sum of ranked values, its self-loop solved in closed form.

    It overshoots by the chance of moving inward, as that is the part which a sweep leaves stale.
    """
    moves = stale = 0.0
    for outcome in outcomes_of(table, choice):
        source = rank[table.successor[outcome]]
        moves += table.probability[outcome] * (source != row)
        stale += table.probability[outcome] * (row < source < len(weights))
    leaves = max(1 - gamma + gamma * moves, EPSILON)
    reach = 1 + boost * min(stale / leaves, 0.34)
    weights[row, 0], weights[row, 1] = reach * table.reward[choice] / leaves, 1 - reach
    column = 0
    for outcome in outcomes_of(table, choice):
        sources[row, column] = source = rank[table.successor[outcome]]
        share = reach * gamma * table.probability[outcome] / leaves
        weights[row, column + 2] = share * (source != row)
        column += 1
    for unused in range(column, sources.shape[1]):
        sources[row, unused], weights[row, unused + 2] = len(weights), 0.0


@Kernel
def _rounds(
    table: Table, gamma: float, order: Indices, values: Floats, picks: Indices,
    width: int, rounds: int, goal: float, boost: float, evaluate_first: bool,
) -> tuple[float, bool]:  # fmt: skip
    count = len(order)
    rank, ranked = np.full(len(values), count, np.uint32), np.zeros(count + 1)
    for row in range(count):
        rank[order[row]], ranked[row] = row, values[order[row]]
    weights, sources = np.empty((count, width + 2)), np.empty((count, width), np.uint32)
    for state in range(len(picks)):
        if rank[state] < count:
            _write_row(table, gamma, picks[state], rank[state], rank, boost, weights, sources)

    residual = lowest = np.inf
    for done in range(rounds):
        first = 0.0
        for sweep in range(SWEEPS if done or evaluate_first else 0):
            moved = 0.0
            for row in range(count):
                value = weights[row, 0] + weights[row, 1] * ranked[row]
                for column in range(width):
                    value += weights[row, column + 2] * ranked[sources[row, column]]
                moved += abs(value - ranked[row])
                ranked[row] = value
            first = first if sweep else moved
            # Where few moves lead back, this is soon enough; but not if tiny values count too.
            if goal and moved <= 0.01 * first:
                break
        for state in range(len(picks)):
            values[state] = ranked[rank[state]]

        residual, size, settled = 0.0, 0.0, True
        for state in range(len(picks)):
            if rank[state] == count:
                continue
            best, leader = -np.inf, picks[state]
            for choice in choices_of(table, state):
                value = q_value(table, choice, gamma, values)
                leader, best = np.int64(choice) if value > best else leader, max(best, value)
            # Leaving a choice for one that ties could swap a way out for a loop.
            if leader != picks[state] and best > q_value(table, picks[state], gamma, values):
                picks[state] = leader
                _write_row(table, gamma, leader, rank[state], rank, boost, weights, sources)
            change = abs(best - values[state])
            if not change <= residual:
                residual = change if change < np.inf else np.inf
            size = max(size, abs(best) + abs(table.reward[leader]))
            if settled and not change <= goal + TINY:
                settled = change <= 32 * EPSILON * magnitude(table, leader, gamma, values)
        residual += 2 * (width + 3) * EPSILON * size
        if settled or (boost and not residual < DIVERGED * lowest):
            return residual if settled else np.inf, settled
        lowest = min(lowest, residual)
    return residual, False

"""Prioritized sweeping: always back up the state whose value would change most."""

import heapq
from collections.abc import Iterator

import numpy as np

from ...base.arrays import Floats, Indices, Mask, frozen, padded
from ...base.kernel import Kernel
from ...model.mdp import MDP
from ...model.structure import Incoming, edges_into
from ...model.table import Table
from ..bellman import backup
from ..criteria import Problem
from ..options import Options
from ..step import BackupLog, Step

WORK_PER_STEP = 200_000_000  # outcomes; it keeps a step short enough to interrupt
QUEUE_WORK = 200  # what the priority queue adds to each backup, counted in outcomes


def prioritized_sweeping(problem: Problem, options: Options, step: Step) -> Iterator[Step]:
    """A step makes as many backups as there are states, so that it compares with a sweep."""
    mdp = problem.mdp
    # Trapped states would always change most, and so take every turn.
    trapped = None if problem.unbounded else problem.trapped
    skipped = np.zeros(mdp.n_states, bool) if trapped is None else trapped
    budget, work = _size_of_step(mdp)
    while True:
        values = padded(np.where(skipped, -np.inf, step.values))
        order, written = np.empty(budget, np.uint32), np.empty(budget)
        count, change = _back_up(
            work, mdp.table, mdp.incoming, problem.gamma, skipped, values, order, written
        )
        log = BackupLog(states=frozen(order[:count]), values=frozen(written[:count]))
        step = step.after_sweep(frozen(values[:-1]), change, log=log)
        yield step


def _size_of_step(mdp: MDP) -> tuple[int, int]:
    """How many backups a step makes, and about how many outcomes those visit."""
    # A backup renews the priority of each predecessor. There are about as many as successors.
    per_state = mdp.n_outcomes // mdp.n_states + 1
    per_backup = per_state * min(per_state, mdp.n_states) + QUEUE_WORK
    budget = max(1, min(mdp.n_states, WORK_PER_STEP // per_backup))
    # A state is looked at again after each of its successors, which is often for a hub.
    sizes = np.diff(mdp.table.first_outcome[mdp.table.first_choice]).astype(float)
    return budget, int(budget * (sizes * np.minimum(sizes, mdp.n_states)).mean()) + mdp.n_outcomes


@Kernel
def _back_up(
    table: Table, incoming: Incoming, gamma: float, trapped: Mask,
    values: Floats, order: Indices, written: Floats,
) -> tuple[int, float]:  # fmt: skip
    """Fill `order` with the states backed up and `written` with their new values.

    Gives how many backups were made, and the largest change.
    """
    priority = np.zeros(len(trapped))
    heap = [(0.0, 0)][:0]  # An empty list, written so that numba can tell its type.
    for state in range(len(trapped)):
        if not trapped[state]:
            priority[state] = abs(backup(table, state, gamma, values) - values[state])
            if priority[state] > 0:
                heap.append((-priority[state], state))
    heapq.heapify(heap)
    count, change = 0, 0.0
    while len(heap) and count < len(order):
        key, state = heapq.heappop(heap)
        if -key != priority[state]:
            continue  # Its priority has changed since this entry was made.
        values[state] = backup(table, state, gamma, values)
        order[count], written[count] = state, values[state]
        count, change, priority[state] = count + 1, max(change, -key), 0.0
        edges, affected = edges_into(incoming, state), -1
        for edge in range(edges.start, edges.stop + 1):  # The extra turn is for the state itself.
            other = np.int64(incoming.owner[incoming.choice[edge]]) if edge < edges.stop else state
            if other != affected and not trapped[other]:
                affected = other  # type: ignore[assignment]
                urgency = abs(backup(table, affected, gamma, values) - values[affected])
                if urgency != priority[affected] and urgency > 0:
                    heapq.heappush(heap, (-urgency, affected))
                priority[affected] = urgency
    return count, change

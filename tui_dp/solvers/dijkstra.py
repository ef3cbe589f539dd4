"""Where every move is sure, each state can be settled once, best first."""

import heapq

import numpy as np

from ..base.arrays import Floats, Mask
from ..base.kernel import Kernel
from ..model.graph import Incoming, edges_into
from ..model.mdp import MDP
from ..model.table import Table


def dijkstra(mdp: MDP, gamma: float) -> Floats:
    """Padded values. They are exact unless a reward lies on the way, rather than at the end."""
    return _settle(3 * mdp.n_outcomes, mdp.table, mdp.incoming, mdp.idle, gamma)


@Kernel
def _settle(table: Table, incoming: Incoming, idle: Mask, gamma: float) -> Floats:
    n_states, worst = len(idle), 0.0
    for reward in table.reward:
        worst = min(worst, reward)
    values = np.full(n_states + 1, worst / (1 - gamma) if gamma < 1 else -np.inf)
    settled = np.zeros(n_states + 1, np.bool_)
    # States mostly turn up in order of value, and then a queue does the heap's work for less.
    queue, keys = np.empty(len(table.reward) + n_states + 1, np.uint32), np.empty(len(values))
    head = tail = 0
    for state in range(n_states + 1):
        if state == n_states or idle[state]:
            values[state], keys[state], queue[tail] = 0.0, np.inf, state
            tail += 1
    last, heap = np.inf, [(0.0, 0)][:0]
    while head < tail or len(heap):
        if len(heap) and (head == tail or -heap[0][0] > keys[queue[head]]):
            state = heapq.heappop(heap)[1]
        else:
            state, head = int(queue[head]), head + 1
        if settled[state]:
            continue
        settled[state] = True
        for edge in edges_into(incoming, state):
            choice = incoming.choice[edge]
            before, value = incoming.owner[choice], table.reward[choice] + gamma * values[state]
            if value > values[before] and not settled[before]:
                values[before] = value
                if value <= last or head == tail:
                    last, keys[before], queue[tail] = value, value, before
                    tail += 1
                else:
                    heapq.heappush(heap, (-value, np.int64(before)))  # type: ignore[misc]
    return values

"""A model's strongly connected components, in an order in which they can be solved.

A component is a largest set of states that can all reach each other. Its values depend only on
itself and on the components that it leads to.
"""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Indices
from ..base.kernel import array_kernel
from .structure import all_outcomes_of
from .table import Table

UNSEEN = -1


class Components(NamedTuple):
    """Each component leads only to earlier ones."""

    states: Indices  # by component; each comes after its successors, as far as loops allow
    first: Indices  # each component's first place in `states`, and one more to close the last
    number: Indices  # of each state's component; -1 for the end of the episode

    def members(self, number: int) -> Indices:
        return self.states[self.first[number] : self.first[number + 1]]


def strong_components(table: Table) -> Components:
    return Components(*_tarjan(len(table.successor), table))


@array_kernel
def _tarjan(table: Table) -> tuple[Indices, Indices, Indices]:
    """Tarjan's depth-first search, in Pearce's form: a state waits only once it is finished."""
    n_states = len(table.first_choice) - 1
    rank, lowest = np.full(n_states + 1, UNSEEN, np.int32), np.empty(n_states + 1, np.int32)
    rank[n_states] = lowest[n_states] = n_states  # The end is in no component.
    path, next_outcome = np.empty(n_states, np.uint32), np.empty(n_states, np.uint32)
    waiting, states = np.empty(n_states, np.uint32), np.empty(n_states, np.uint32)
    first, number = np.zeros(n_states + 1, np.uint32), np.full(n_states + 1, -1, np.int32)
    n_seen = n_waiting = n_placed = n_components = 0
    for root in range(n_states):
        path[0], depth = root, int(rank[root] == UNSEEN)
        while depth:
            state = path[depth - 1]
            outcomes = all_outcomes_of(table, state)
            if rank[state] == UNSEEN:
                rank[state] = lowest[state] = n_seen
                next_outcome[state], n_seen = outcomes.start, n_seen + 1

            # Go down to the first unseen successor. Its outcome is read again on the way back.
            finishes = True
            for outcome in range(next_outcome[state], outcomes.stop):
                successor = table.successor[outcome]
                if rank[successor] == UNSEEN:
                    next_outcome[state], path[depth], finishes = outcome, successor, False
                    break
                lowest[state] = min(lowest[state], lowest[successor])
            if not finishes:
                depth += 1
                continue

            waiting[n_waiting] = state
            depth, n_waiting = depth - 1, n_waiting + 1
            if lowest[state] == rank[state]:  # It heads a component: the waiting states seen since.
                end = n_waiting
                while n_waiting and rank[waiting[n_waiting - 1]] >= rank[state]:
                    n_waiting -= 1
                for place in range(n_waiting, end):
                    member = states[n_placed] = waiting[place]
                    number[member], lowest[member], n_placed = n_components, n_states, n_placed + 1
                n_components += 1
                first[n_components] = n_placed
    return states, first[: n_components + 1], number

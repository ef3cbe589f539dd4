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

UNSEEN = 0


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
    """Tarjan's depth-first search, in Pearce's form: a state waits only once it is finished.

    A state's rank is first its place in the search, then the lowest that it leads to, and last the
    number of its component, counted from above all other ranks.
    """
    n_states = len(table.first_choice) - 1
    rank, placed = np.full(n_states + 1, UNSEEN, np.int32), n_states + 2
    rank[n_states] = placed - 1  # The end is in no component.
    path, next_outcome = np.empty(n_states, np.uint32), np.empty(n_states, np.uint32)
    lowest_before, waiting = np.empty(n_states, np.int32), np.empty(n_states, np.uint32)
    states, first = np.empty(n_states, np.uint32), np.empty(n_states + 1, np.uint32)
    first[0] = n_seen = n_waiting = n_placed = n_components = 0
    # Models mostly number a state before its successors. From the back, searches are then short.
    for root in range(n_states - 1, -1, -1):
        if rank[root] != UNSEEN:
            continue
        state, depth, n_seen = np.uint32(root), 0, n_seen + 1
        rank[state] = lowest = n_seen
        outcomes = all_outcomes_of(table, state)  # type: ignore[arg-type]
        outcome, end = np.uint32(outcomes.start), np.uint32(outcomes.stop)
        while True:
            while outcome < end:
                successor = table.successor[outcome]
                if rank[successor] != UNSEEN:
                    lowest, outcome = min(lowest, rank[successor]), np.uint32(outcome + 1)
                    continue
                # Go down. This outcome is read again on the way back.
                path[depth], next_outcome[depth], lowest_before[depth] = state, outcome, lowest
                state, depth, n_seen = successor, depth + 1, n_seen + 1
                rank[state] = lowest = n_seen
                outcomes = all_outcomes_of(table, state)
                outcome, end = np.uint32(outcomes.start), np.uint32(outcomes.stop)

            if lowest < rank[state]:
                rank[state], waiting[n_waiting], n_waiting = lowest, state, n_waiting + 1
            else:  # It heads a component: the waiting states seen since, and itself.
                last = n_waiting
                while n_waiting and rank[waiting[n_waiting - 1]] >= lowest:
                    n_waiting -= 1
                for place in range(n_waiting, last):
                    states[n_placed], n_placed = waiting[place], n_placed + 1
                    rank[waiting[place]] = placed + n_components
                states[n_placed], rank[state] = state, placed + n_components
                n_placed, n_components = n_placed + 1, n_components + 1
                first[n_components] = n_placed

            if not depth:
                break
            depth -= 1
            state, outcome, lowest = path[depth], next_outcome[depth], lowest_before[depth]
            end = np.uint32(all_outcomes_of(table, state).stop)
    rank -= placed
    return states, first[: n_components + 1], rank

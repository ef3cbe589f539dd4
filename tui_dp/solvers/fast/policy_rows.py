"""A copy of one policy's rows. They are read faster side by side than among the other choices'."""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Indices
from ...base.kernel import Kernel, helper
from ...model.mdp import MDP
from ...model.structure import choices_of, outcomes_of
from ...model.table import Table
from ..kernels import fill_q_values, has_runs

SIMD_GAIN = 4  # A run of adjacent successors is read about this many times faster than a list.


class PolicyRows(NamedTuple):
    """State s has row 2s of `table`. Row 2s + 1 is spare room, for its longer choices."""

    table: Table
    stay: Floats  # each state's chance to lead to itself
    runs: bool  # as `has_runs` says of the model

    @classmethod
    def with_room_for(cls, mdp: MDP) -> "PolicyRows":
        """Empty rows, each with room for any choice of its state."""
        runs, first = has_runs(mdp), np.zeros(2 * mdp.n_states + 1, np.uint32)
        _make_room(mdp.n_choices, mdp.table, runs, first)
        table = Table(
            first_choice=first[:0],
            first_outcome=first,
            probability=np.empty(first[-1]),
            successor=np.empty(first[-1], np.uint32),
            reward=np.zeros(2 * mdp.n_states),
        )
        return cls(table, np.zeros(mdp.n_states), runs)

    @property
    def size(self) -> int:
        """The outcomes that there is room for."""
        return len(self.table.successor)

    def take(self, mdp: MDP, picks: Indices, states: Indices) -> None:
        """Copy the rows that these states have picked."""
        work = self.size * len(states) // mdp.n_states
        _copy(work, mdp.table, self.runs, picks, states, self.table, self.stay)

    def backup(self, gamma: float, values: Floats) -> Floats:
        """The policy's backup of padded values, padded too."""
        n_states, backed_up = len(self.stay), np.zeros(len(values))
        rows = np.arange(0, 2 * n_states, 2, dtype=np.uint32)
        arguments = (self.table, self.runs, gamma, values, rows, backed_up)
        fill_q_values.shared(self.size, n_states, *arguments)
        return backed_up

    def successors_first(self) -> Indices:
        """The states in an order in which only the moves that close a cycle lead to a later one."""
        order = np.empty(len(self.stay), np.uint32)
        _depth_first(self.size, self.table, self.runs, order)
        return order


@helper
def _is_padded(runs: bool, length: int, n_states: int) -> bool:
    """A row that leads to a good share of all states is read faster with zeros for the rest."""
    return runs and SIMD_GAIN * length > n_states


@Kernel
def _make_room(table: Table, runs: bool, first: Indices) -> None:
    n_states = len(table.first_choice) - 1
    for state in range(n_states):
        room = 0
        for choice in choices_of(table, state):
            room = max(room, len(outcomes_of(table, choice)))
        if _is_padded(runs, room, n_states):
            room = n_states
        first[2 * state + 1] = first[2 * state]
        first[2 * state + 2] = first[2 * state] + room


@Kernel
def _copy(
    table: Table, runs: bool, picks: Indices, states: Indices, rows: Table, stay: Floats
) -> None:
    n_states = len(stay)
    for state in states:
        choice, place = picks[state], rows.first_outcome[2 * state]
        begin, length = table.first_outcome[choice], len(outcomes_of(table, choice))
        # `long_q_value` needs no list of successors for a run of all the states.
        if runs and length == n_states:
            for step in range(np.uint32(n_states)):
                rows.probability[place + step] = table.probability[begin + step]
            staying = rows.probability[place + state]
        elif _is_padded(runs, length, n_states):
            for step in range(np.uint32(n_states)):
                rows.probability[place + step] = 0.0
            for outcome in outcomes_of(table, choice):
                rows.probability[place + table.successor[outcome]] = table.probability[outcome]
            length, staying = n_states, rows.probability[place + state]
        else:
            staying = 0.0
            for step in range(np.uint32(length)):
                chance, successor = table.probability[begin + step], table.successor[begin + step]
                rows.probability[place + step], rows.successor[place + step] = chance, successor
                if successor == state:
                    staying += chance
        rows.first_outcome[2 * state + 1] = place + length
        rows.reward[2 * state], stay[state] = table.reward[choice], min(staying, 1.0)


@Kernel
def _depth_first(rows: Table, runs: bool, order: Indices) -> None:
    """List the states as a depth-first search leaves them."""
    n_states, listed = len(order), 0
    seen = np.zeros(n_states + 1, np.bool_)
    seen[n_states] = True
    path, next_outcome = np.empty(n_states, np.uint32), np.empty(n_states, np.uint32)
    for root in range(n_states):
        if seen[root]:
            continue
        depth = 0
        seen[root], path[0], next_outcome[0] = True, root, rows.first_outcome[2 * root]
        while depth >= 0:
            state, outcome = path[depth], np.int64(next_outcome[depth])
            end = rows.first_outcome[2 * state + 1]
            if _is_padded(runs, len(outcomes_of(rows, 2 * state)), n_states):
                outcome = np.int64(end)  # It leads all over, so no order would suit it.
            while outcome < end and seen[rows.successor[outcome]]:
                outcome += 1
            if outcome < end:
                successor = rows.successor[outcome]
                next_outcome[depth], seen[successor] = outcome, True
                depth += 1
                path[depth], next_outcome[depth] = successor, rows.first_outcome[2 * successor]
            else:
                order[listed] = state
                listed, depth = listed + 1, depth - 1

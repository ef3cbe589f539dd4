"""What can be reached, read from the graph and never from values."""

from __future__ import annotations

import numpy as np

from ..base.arrays import Indices, Mask
from ..base.kernel import Kernel, array_kernel
from ..base.progress import report
from .mdp import MDP
from .structure import Incoming, all_outcomes_of, edges_into
from .table import Table


@Kernel
def _spread(table: Table, reached: Mask) -> None:
    """Mark all that can follow the marked states, breadth first."""
    queue, count = np.empty(len(reached), np.uint32), 0
    for state in range(len(reached)):
        if reached[state]:
            queue[count] = state
            count += 1
    for head in range(len(queue)):
        if head == count:
            break
        for outcome in all_outcomes_of(table, queue[head]):
            successor = table.successor[outcome]
            if successor < len(reached) and not reached[successor]:
                reached[successor] = True
                queue[count] = successor
                count += 1


def reachable(mdp: MDP, starts: Mask) -> Mask:
    """The states that an episode can be in before it ends."""
    reached = starts.copy()
    _spread(mdp.n_outcomes, mdp.table, reached)
    return reached


@array_kernel
def _ways(incoming: Incoming, allowed: Mask, wanted: Mask) -> tuple[Indices, Indices]:
    way = np.full(len(incoming.first) - 3, -1, np.int64)
    queue, count = np.empty(len(way), np.uint32), 0
    for choice in range(len(wanted)):
        if wanted[choice] and allowed[choice] and way[incoming.owner[choice]] < 0:
            way[incoming.owner[choice]] = choice
            queue[count] = incoming.owner[choice]
            count += 1
    for head in range(len(queue)):
        if head == count:
            break
        for edge in edges_into(incoming, queue[head]):
            choice = incoming.choice[edge]
            if allowed[choice] and way[incoming.owner[choice]] < 0:
                way[incoming.owner[choice]] = choice
                queue[count] = incoming.owner[choice]
                count += 1
    return way, queue[:count]


def search_back(mdp: MDP, wanted: Mask, allowed: Mask) -> tuple[Indices, Indices]:
    """What `ways_to` gives, and the states that have a way, nearest first."""
    return _ways(mdp.n_outcomes, mdp.incoming, allowed, wanted)


def ways_to(mdp: MDP, wanted: Mask, allowed: Mask | None = None) -> Indices:
    """For each state, a choice that may bring it nearer to a wanted choice; -1 if none does."""
    allowed = np.ones(mdp.n_choices, bool) if allowed is None else allowed
    return search_back(mdp, wanted, allowed)[0]


@Kernel
def _prune(incoming: Incoming, allowed: Mask) -> None:
    """Unmark each choice that may lead to a state with no marked choice, until none does."""
    left = np.zeros(len(incoming.first) - 3, np.uint32)
    for choice in range(len(allowed)):
        if allowed[choice]:
            left[incoming.owner[choice]] += 1
    lost, count = np.empty(len(left), np.uint32), 0
    for state in range(len(left)):
        if left[state] == 0:
            lost[count] = state
            count += 1
    while count:
        count -= 1
        for edge in edges_into(incoming, lost[count]):
            choice = incoming.choice[edge]
            if allowed[choice]:
                allowed[choice] = False
                left[incoming.owner[choice]] -= 1
                if left[incoming.owner[choice]] == 0:
                    lost[count] = incoming.owner[choice]
                    count += 1


def sustainable(mdp: MDP, allowed: Mask) -> Mask:
    """The allowed choices after which, unless the episode ends, one can always make another."""
    allowed = allowed.copy()
    _prune(mdp.n_outcomes, mdp.incoming, allowed)
    return allowed


def sure_ways_to(mdp: MDP, wanted: Mask, allowed: Mask | None = None) -> Indices:
    """Like `ways_to`, but never risking a state from which no wanted choice can be made."""
    allowed = np.ones(mdp.n_choices, bool) if allowed is None else sustainable(mdp, allowed)
    while True:
        report("analysing the graph")
        way = ways_to(mdp, wanted, allowed)
        if way.min() >= 0:
            return way
        hopeful = allowed & (way >= 0)[mdp.owner]
        allowed = sustainable(mdp, hopeful)
        if np.array_equal(allowed, hopeful):
            return way

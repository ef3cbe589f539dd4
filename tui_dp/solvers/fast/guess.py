"""Where to begin: value flows from the rewards, so states are taken outward from them."""

import numpy as np

from ...base.arrays import Floats, Indices, Mask
from ...base.kernel import array_kernel, helper
from ...model.mdp import MDP
from ...model.structure import Incoming, choices_of, edges_into, outcomes_of
from ...model.table import Table
from ..kernels import TINY

HEADWAY = (
    1e-9  # Of two choices that are this nearly as good, the one that gets on more surely wins.
)
PASSES = 5  # over the outcomes


def first_guess(mdp: MDP, gamma: float) -> tuple[Floats, Indices, Indices]:
    """Padded values, a policy that heads for the best ending, and the outward order of states."""
    return _guess(PASSES * mdp.n_outcomes, mdp.table, mdp.incoming, mdp.absorbing, gamma)


@helper
def _outward_order(table: Table, incoming: Incoming, absorbing: Mask) -> Indices:
    """Breadth first from the endings that pay most, then from the others, then whatever is left."""
    n_states = len(absorbing)
    ends, top, active = np.zeros(len(table.reward), np.bool_), -np.inf, n_states + 1
    for state in range(n_states + 1):
        if state == n_states or absorbing[state]:
            active -= 1
            for edge in edges_into(incoming, state):
                ends[incoming.choice[edge]] = True
                top = max(top, table.reward[incoming.choice[edge]])
    if top == -np.inf:
        for choice in range(len(ends)):
            ends[choice], top = True, max(top, table.reward[choice])
    queue, seen = np.empty(n_states, np.uint32), np.zeros(n_states, np.bool_)
    head = count = 0
    for tier in range(3):
        for choice in range(len(ends) if count < active else 0):
            if tier == 2 or (ends[choice] and (tier == 1 or table.reward[choice] >= top)):
                owner = incoming.owner[choice]
                if not seen[owner] and not absorbing[owner]:
                    seen[owner], queue[count], count = True, owner, count + 1
        while head < count:
            for edge in edges_into(incoming, queue[head]):
                owner = incoming.owner[incoming.choice[edge]]
                if not seen[owner]:
                    seen[owner], queue[count], count = True, owner, count + 1
            head += 1
    return queue[:count].copy()


@array_kernel
def _guess(
    table: Table, incoming: Incoming, absorbing: Mask, gamma: float
) -> tuple[Floats, Indices, Indices]:
    """Take a move to a state that has no value yet for a move that stays put."""
    order = _outward_order(table, incoming, absorbing)
    values, known = np.zeros(len(absorbing) + 1), np.zeros(len(absorbing) + 1)
    picks, known[-1] = np.full(len(absorbing), -1, np.int64), 1.0
    for state in range(len(absorbing)):
        known[state] = absorbing[state]
        if table.first_choice[state] < table.first_choice[state + 1]:
            picks[state] = table.first_choice[state]
    for state in order:
        best, leading, leader = -np.inf, -np.inf, picks[state]
        for choice in choices_of(table, state):
            onward = future = 0.0
            for outcome in outcomes_of(table, choice):
                onward += table.probability[outcome] * known[table.successor[outcome]]
                future += table.probability[outcome] * values[table.successor[outcome]]
            if onward > 0 or gamma < 1:
                value = (table.reward[choice] + gamma * future) / (1 - gamma + gamma * onward)
                # Where steps are free, a choice that only gets on by slipping would tie.
                merit = value + (HEADWAY * abs(value) + TINY) * onward
                if merit > leading:
                    best, leading, leader = value, merit, np.int64(choice)
        values[state], known[state], picks[state] = best if best > -np.inf else 0.0, 1.0, leader
    return values, picks, order

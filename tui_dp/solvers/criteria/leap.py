"""A guess at the policy that many rounds of policy iteration would reach.

A round carries a gain back by only one state, so a corridor needs a round for each of its states.
One sweep along the corridor can carry it all the way. The guess may be wrong, and must be checked.
"""

from collections.abc import Iterator
from itertools import cycle
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Indices, Mask
from ...base.kernel import Kernel, array_kernel
from ...model.mdp import MDP
from ...model.structure import Incoming, choices_of, edges_into, outcomes_of
from ...model.table import Table

STOP = -1  # the pick of a state that makes no choice
# One sweep knows only earlier from later. A few more also tell a slip sideways from a slip back,
# but can mistake a bump in the estimate for a prize. So leaps of both kinds take turns.
SWEEPS = (4, 1)


class Plan(NamedTuple):
    """How one leap is made."""

    order: Indices  # of all states
    sweeps: int


def plans(mdp: MDP) -> Iterator[Plan]:
    """Plans without end, which go along a corridor and back, however its states are numbered."""
    everything, states = np.ones(mdp.n_choices, bool), np.arange(mdp.n_states)
    order, _ = _search_backwards(mdp.n_outcomes, mdp.incoming, everything, states)
    # A search ends at a far end of the model, which is the place to begin.
    back, _ = _search_backwards(mdp.n_outcomes, mdp.incoming, everything, order[::-1].copy())
    yield from cycle(Plan(way, sweeps) for sweeps in SWEEPS for way in (back, back[::-1].copy()))


def one_state_of_each_loop(mdp: MDP, picks: Indices, order: Indices) -> Indices:
    """The first state, in this order, of each set that the policy stays in and moves all over.

    A state that stops is such a set too.
    """
    picked = np.zeros(mdp.n_choices, bool)
    picked[picks[picks != STOP]] = True
    # No root leads to an earlier one. The second search drops those that lead to a later one.
    _, roots = _search_backwards(mdp.n_outcomes, mdp.incoming, picked, order)
    _, roots = _search_backwards(mdp.n_outcomes, mdp.incoming, picked, roots[::-1].copy())
    return roots


@array_kernel
def _search_backwards(
    incoming: Incoming, allowed: Mask, starts: Indices
) -> tuple[Indices, Indices]:
    """From each start not yet found, find all that lead to it. Gives those, and the roots."""
    seen = np.zeros(len(incoming.first) - 3, np.bool_)
    found, roots = np.empty(len(seen), np.int64), np.empty(len(starts), np.int64)
    head = n_found = n_roots = 0
    for start in starts:
        if seen[start]:
            continue
        seen[start], found[n_found], roots[n_roots] = True, start, start
        n_found, n_roots = n_found + 1, n_roots + 1
        while head < n_found:
            for edge in edges_into(incoming, found[head]):
                choice = incoming.choice[edge]
                state = incoming.owner[choice]
                if allowed[choice] and not seen[state]:
                    seen[state], found[n_found] = True, state
                    n_found += 1
            head += 1
    return found[:n_found], roots[:n_roots]


def leap(mdp: MDP, plan: Plan, picks: Indices, gain: Floats) -> Indices:
    """New picks, given what each choice gains over the values of these. No outcome may end."""
    gain = gain.copy()
    gain[picks[picks != STOP]] = 0
    guess, rise, swept = picks.copy(), np.zeros(mdp.n_states), np.zeros(mdp.n_states, bool)
    for _ in range(plan.sweeps):
        _sweep(mdp.n_outcomes, mdp.table, plan.order, gain, picks, swept, rise, guess)
    return guess


@Kernel
def _sweep(
    table: Table, order: Indices, gain: Floats, picks: Indices,
    swept: Mask, rise: Floats, guess: Indices,
) -> None:  # fmt: skip
    """Estimate how far each state's value will rise, from the rises of the states swept so far.

    If the others were taken not to rise at all, a gain would fade within a few slippery steps. So
    a walk that slips to one of them is taken to come back as it would on a line, with the gambler's
    chance of min(1, to_swept / to_others). Solving for the rise then gives the divisor.
    """
    for state in order:
        best, pick = 0.0, picks[state]
        for choice in choices_of(table, state):
            total, to_swept, to_others = gain[choice], 0.0, 0.0
            for outcome in outcomes_of(table, choice):
                successor, chance = table.successor[outcome], table.probability[outcome]
                if successor == state:
                    continue
                if swept[successor]:
                    to_swept += chance
                    total += chance * rise[successor]
                else:
                    to_others += chance
            leaves = max(to_swept, to_others)
            if leaves > 0 and total > leaves * best:
                best, pick = total / leaves, choice
        rise[state], guess[state], swept[state] = best, pick, True

"""The parts of a round of policy iteration, for models in which every move is sure.

They give the numbers that the general code does, sooner. A maze can need thousands of rounds.
Each choice has one outcome, so a choice's number is also its outcome's.
"""

import numpy as np

from ..base.arrays import Floats, Indices, Mask, frozen, padded
from ..base.kernel import Kernel
from ..model.mdp import MDP
from ..model.structure import choices_of
from ..model.table import Table

ON_PATH, KNOWN = 2**32 - 2, 2**32 - 1  # marks that are larger than any state


def are_sure(mdp: MDP) -> bool:
    """Whether every choice has just one outcome."""
    return mdp.n_outcomes == mdp.n_choices


def sweep(chain: MDP, values: Floats, gamma: float, in_place: bool) -> tuple[Floats, float]:
    """`sweep_with_change` for a chain."""
    old = np.append(values, 0.0) if in_place else padded(values)
    new = old if in_place else np.zeros(len(old))
    change = _sweep(chain.n_states, chain.table, gamma, old, new)
    return frozen(new[:-1]), change


@Kernel
def _sweep(table: Table, gamma: float, old: Floats, new: Floats) -> float:
    change = 0.0
    for state in range(len(old) - 1):
        choice, value = table.first_choice[state], 0.0
        if choice < table.first_choice[state + 1]:
            future = table.probability[choice] * old[table.successor[choice]]
            value += table.reward[choice] + gamma * future
        change = max(change, abs(value - old[state]))
        new[state] = value
    return change


def values_of(chain: MDP, gamma: float) -> Floats:
    """A chain's exact values, each of which is that of a single path. Gamma must be below 1."""
    values = np.zeros(chain.n_states + 1)
    _follow(chain.n_states, chain.table, gamma, values)
    return values[:-1]


@Kernel
def _follow(table: Table, gamma: float, values: Floats) -> None:
    """Walk on until a value is known or the path meets itself, and then back the path up."""
    # Until a state is known, it has its reward in `values`, and its successor or a mark in `ahead`.
    ahead, path = np.full(len(values), KNOWN, np.uint32), np.empty(len(values), np.uint32)
    for state in range(len(values) - 1):
        choice = table.first_choice[state]
        if choice < table.first_choice[state + 1]:
            values[state], ahead[state] = table.reward[choice], table.successor[choice]
    for start in range(len(values) - 1):
        # Unsigned indices spare the compiled loop its checks for negative ones.
        here, length = np.uint32(start), np.uint32(0)
        while ahead[here] < ON_PATH:
            successor, ahead[here], path[length] = ahead[here], ON_PATH, here
            here, length = successor, np.uint32(length + 1)
        value = values[here]
        if ahead[here] == ON_PATH:
            # A loop pays its discounted mean reward for ever. Go back round it to find that.
            place = np.uint32(length - 1)
            mean, weights = values[path[place]], 1.0
            while path[place] != here:
                place, later = np.uint32(place - 1), gamma * weights
                reward, weights = values[path[place]], 1 + later
                if reward != mean:  # So the mean of equal rewards is exact.
                    mean = (reward + later * mean) / weights
            value = mean / (1 - gamma)
        while length:
            length = np.uint32(length - 1)
            here = path[length]
            value = values[here] + gamma * value
            values[here], ahead[here] = value, KNOWN


def may_switch(mdp: MDP, values: Floats, gamma: float, picks: Indices) -> Indices:
    """The states that have no pick, or a choice whose Q-value is above their pick's at all."""
    beaten = np.empty(mdp.n_states, bool)
    _mark_beaten(mdp.n_choices, mdp.table, gamma, padded(values), picks, beaten)
    return np.flatnonzero(beaten)


@Kernel
def _mark_beaten(table: Table, gamma: float, values: Floats, picks: Indices, beaten: Mask) -> None:
    for state in range(len(picks)):
        holds = picks[state] >= 0
        if holds:
            pick = np.uint32(picks[state])
            own = table.reward[pick] + gamma * values[table.successor[pick]]
            for choice in choices_of(table, state):
                holds &= table.reward[choice] + gamma * values[table.successor[choice]] <= own
        beaten[state] = not holds

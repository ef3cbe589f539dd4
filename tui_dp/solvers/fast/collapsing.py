"""At gamma 1, states that can go round among each other for free are all worth the same.

Such a set (a free *end component*) can be one state, which has all their ways out and may rest.
That leaves no free loop to hold on to a value, so sweeps can prove their result.
"""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Indices, Mask, entries_of, starts_of
from ...model import graph
from ...model.mdp import MDP
from ...model.table import Table

ROUNDS = 100  # Each is linear in the model's size. To leave a loop unfound is safe.


class Collapsed(NamedTuple):
    mdp: MDP
    place: Indices  # of each state of the whole model


def collapsed(mdp: MDP, free: Mask) -> Collapsed | None:
    """The model with its loops of `free` choices as single states. None if it has no such loop."""
    inner, place = end_components(mdp, free)
    if not inner.any():
        return None
    return Collapsed(quotient(mdp, place, ~inner, np.unique(place[mdp.owner[inner]]))[0], place)


def quotient(mdp: MDP, place: Indices, kept: Mask, resting: Indices) -> tuple[MDP, Indices]:
    """The model with one state for each place, and the choice that each of its choices was.

    Each `resting` place gets a new choice, which ends for nothing. Its origin is `n_choices`.
    """
    table, size = mdp.table, int(place.max()) + 1
    origin = np.concatenate((np.flatnonzero(kept), np.full(len(resting), mdp.n_choices)))
    owner = np.concatenate((place[mdp.owner[kept]], resting))
    origin = origin[np.argsort(owner, kind="stable")]
    outcomes, counts = entries_of(np.append(table.first_outcome, mdp.n_outcomes + 1), origin)
    smaller = Table.of(
        starts_of(np.bincount(owner, minlength=size)),
        starts_of(counts),
        np.append(table.probability, 1.0)[outcomes],
        np.append(np.append(place, size)[table.successor], size)[outcomes],
        np.append(table.reward, 0.0)[origin],
    )
    return MDP.unnamed(smaller), origin


def end_components(mdp: MDP, free: Mask) -> tuple[Mask, Indices]:
    """The free choices that stay within an end component, and a number for each state.

    The states of one end component share a number, and every other state has its own.
    """
    inner, states = free, np.arange(mdp.n_states)
    for _ in range(ROUNDS):
        free = graph.sustainable(mdp, inner)
        if not free.any():
            return free, states
        number = mdp.keeping(np.flatnonzero(free)).components.number
        here = number[mdp.sources()]
        leaves = mdp.choices_with(np.flatnonzero(number[mdp.table.successor] != here))
        inner = free & ~leaves
        if np.array_equal(inner, free):
            break

    # A component that has just lost a choice may fall apart, so it stays as it is.
    is_sound = np.ones(mdp.n_states, bool)
    is_sound[number[mdp.owner[free & leaves]]] = False
    inner &= is_sound[number[mdp.owner]]
    lowest = np.full(mdp.n_states, mdp.n_states)
    np.minimum.at(lowest, number[:-1], states)
    leader = np.where(is_sound[number[:-1]], lowest[number[:-1]], states)
    return inner, (np.cumsum(leader == states) - 1)[leader]

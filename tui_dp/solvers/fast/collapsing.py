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

ROUNDS = 5  # Each is linear in the model's size. A loop that is still unfound is only slower.


class Collapsed(NamedTuple):
    mdp: MDP
    place: Indices  # of each state of the whole model


def collapsed(mdp: MDP, free: Mask) -> Collapsed | None:
    """The model with its loops of `free` choices as single states. None if it has no such loop."""
    inner, number = _end_components(mdp, free)
    if not inner.any():
        return None
    place = np.append(number, number.max() + 1)
    size, resting = int(place[-1]), np.unique(place[mdp.owner[inner]])

    # The choice of resting is added after the last one, with a single outcome that ends.
    table = mdp.table
    kept = np.concatenate((np.flatnonzero(~inner), np.full(len(resting), mdp.n_choices)))
    owner = np.concatenate((place[mdp.owner[~inner]], resting))
    kept = kept[np.argsort(owner, kind="stable")]
    outcomes, counts = entries_of(np.append(table.first_outcome, mdp.n_outcomes + 1), kept)
    quotient = Table.of(
        starts_of(np.bincount(owner, minlength=size)),
        starts_of(counts),
        np.append(table.probability, 1.0)[outcomes],
        np.append(place[table.successor], size)[outcomes],
        np.append(table.reward, 0.0)[kept],
    )
    return Collapsed(MDP.unnamed(quotient), place[:-1])


def _end_components(mdp: MDP, free: Mask) -> tuple[Mask, Indices]:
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

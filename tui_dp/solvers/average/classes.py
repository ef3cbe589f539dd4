"""A chain's recurrent classes: the sets of states that it never leaves, once it is in one."""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Indices, Mask
from ...model.mdp import MDP
from .. import linear

SPREADING_STEPS = 20  # enough to see where a chain drifts, and cheaper than a linear solve
FAR_SIGHTED = 1 - 1e-10  # a discount that sees the long run, but keeps the visits finite


class Classes(NamedTuple):
    """Each class has an *anchor*. The chain's life is a series of rounds from anchor to anchor.

    Any state of a class would do, but rounding ruins the sums over a round that is very long. So
    the anchor is a state that is often visited.
    """

    recurrent: Indices  # the states that are in a class
    number: Indices  # of the class of each of those
    anchors: Indices  # of each class
    rounds: MDP  # the chain that ends on reaching an anchor


def classes_of(chain: MDP, carefully: bool) -> Classes:
    """The anchors are found by a linear solve if `carefully`, and otherwise by a few steps."""
    component, successor = chain.components.number, chain.table.successor
    is_recurrent = _closed(chain)[component[:-1]] & (np.diff(chain.table.first_choice) > 0)
    recurrent = np.flatnonzero(is_recurrent)
    _, first, number = np.unique(component[recurrent], return_index=True, return_inverse=True)

    anchors = recurrent[first]
    if len(anchors) < len(recurrent):
        crowd = _crowd(chain, is_recurrent, carefully)[recurrent]
        most = np.full(len(anchors), -np.inf)
        np.maximum.at(most, number, crowd)
        fullest = crowd == most[number]
        anchors[number[fullest]] = recurrent[fullest]
    goes_on = np.ones(chain.n_states + 1, bool)
    goes_on[anchors] = False
    rounds = chain.costing(-chain.table.reward, goes_on[successor])
    return Classes(recurrent, number, anchors, rounds)


def has_one_class(chain: MDP) -> bool:
    """Whether a chain that never ends settles in the same class from every state."""
    # The first component leads to no other, so it is a class.
    return len(chain.components.first) == 2 or not _closed(chain)[1:].any()


def _closed(chain: MDP) -> Mask:
    """Marks the components that lead to no other, and to no ending."""
    component = chain.components.number
    home = component[sources(chain)]
    closed = np.ones(len(chain.components.first) - 1, bool)
    closed[home[home != component[chain.table.successor]]] = False
    return closed


def sources(chain: MDP) -> Indices:
    """The state from which each outcome leads."""
    return np.repeat(chain.owner, np.diff(chain.table.first_outcome))


def _crowd(chain: MDP, is_recurrent: Mask, carefully: bool) -> Floats:
    """Roughly how often each state is visited, beside the others of its class."""
    crowd = is_recurrent.astype(float)
    if carefully:
        return np.nan_to_num(linear.visits(chain, FAR_SIGHTED, crowd))
    source, successor = sources(chain).astype(np.intp), chain.table.successor.astype(np.intp)
    for _ in range(SPREADING_STEPS):
        flow = chain.table.probability * crowd[source]
        crowd += np.bincount(successor, flow, len(crowd) + 1)[:-1]
    return crowd

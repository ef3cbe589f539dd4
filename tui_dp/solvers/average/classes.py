"""A chain's recurrent classes: the sets of states that it never leaves, once it is in one."""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Indices, Mask
from ...model.mdp import MDP
from .. import linear
from .visits import visits_of

SPREADING_STEPS = 20  # enough to see where a chain drifts, and cheaper than a linear solve
LONG_ROUND = 100  # steps for each state, past which the anchors may have been badly chosen
FAR_SIGHTED = 1 - 1e-8  # a discount that sees the long run, but keeps the visits finite


class Classes(NamedTuple):
    """Each class has an *anchor*. The chain's life is a series of rounds from anchor to anchor.

    Any state of a class would do, but rounding ruins the sums over a round that is very long. So
    the anchor is a state that is often visited.
    """

    recurrent: Indices  # the states that are in a class
    number: Indices  # of the class of each of those
    anchors: Indices  # of each class
    rounds: MDP  # the chain that ends on reaching an anchor, and pays 1 a step
    steps: Floats  # that it takes from each state, on average
    one_fate: bool  # There is one class, and no ending.


def classes_of(chain: MDP) -> Classes:
    """The anchors are found by a few steps of the chain, or by a linear solve if those fail."""
    component = chain.components.number[:-1]
    is_recurrent = _closed(chain)[component] & (np.diff(chain.table.first_choice) > 0)
    classes = _anchored(chain, is_recurrent, _after_a_while(chain, is_recurrent))
    if classes.steps[is_recurrent].max(initial=0) < LONG_ROUND * chain.n_states:
        return classes
    visits = visits_of(chain, FAR_SIGHTED, is_recurrent.astype(float))
    return _anchored(chain, is_recurrent, np.nan_to_num(visits))


def _anchored(chain: MDP, is_recurrent: Mask, crowd: Floats) -> Classes:
    """The classes, each anchored where its `crowd` is largest."""
    recurrent = np.flatnonzero(is_recurrent)
    labels, number = np.unique(chain.components.number[recurrent], return_inverse=True)
    most, anchors = np.full(len(labels), -np.inf), np.zeros(len(labels), np.int64)
    np.maximum.at(most, number, crowd[recurrent])
    fullest = crowd[recurrent] == most[number]
    anchors[number[fullest]] = recurrent[fullest]

    goes_on = np.ones(chain.n_states + 1, bool)
    goes_on[anchors] = False
    rounds = chain.costing(-np.ones(chain.n_choices), goes_on[chain.table.successor])
    may_end = chain.n_choices < chain.n_states or (chain.table.successor == chain.n_states).any()
    steps = linear.evaluate(rounds, 1.0).values
    return Classes(recurrent, number, anchors, rounds, steps, not may_end and len(anchors) == 1)


def has_one_class(chain: MDP) -> bool:
    """Whether a chain that never ends settles in the same class from every state."""
    # The first component leads to no other, so it is a class.
    return len(chain.components.first) == 2 or not _closed(chain)[1:].any()


def _closed(chain: MDP) -> Mask:
    """Marks the components that lead to no other, and to no ending."""
    component = chain.components.number
    home = component[chain.sources()]
    closed = np.ones(len(chain.components.first) - 1, bool)
    closed[home[home != component[chain.table.successor]]] = False
    return closed


def _after_a_while(chain: MDP, is_recurrent: Mask) -> Floats:
    """Where a crowd that begins all over the classes has gathered, a few steps later."""
    crowd = is_recurrent.astype(float)
    source, successor = chain.sources().astype(np.intp), chain.table.successor.astype(np.intp)
    for _ in range(SPREADING_STEPS):
        flow = chain.table.probability * crowd[source]
        crowd += np.bincount(successor, flow, len(crowd) + 1)[:-1]
    return crowd

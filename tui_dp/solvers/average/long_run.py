"""The share of its time that a policy spends in each state, in the long run."""

import numpy as np

from ...base.arrays import Floats, frozen
from ...model.mdp import MDP
from ...model.policy import Policy
from .gains import Classes, classes_of
from .visits import visits_of


def long_run(mdp: MDP, policy: Policy, start: Floats) -> Floats:
    """The shares, given the chance to start in each state. They add up to 1.

    An episode that ends stays for ever in the state where it ended. The shares come from linear
    solves, so it does not matter if the chain is periodic or has several recurrent classes.
    Raises InputError if some states are so hard to leave that floating point cannot tell.
    """
    chain = policy.chain(mdp)
    classes = classes_of(chain)
    shares, settling = _fates(chain, classes, np.asarray(start, float))

    # Within a class, time is shared as the visits of one round are.
    from_anchors = np.bincount(classes.anchors, minlength=mdp.n_states).astype(float)
    steps = classes.steps[classes.recurrent].max(initial=0)
    visits = visits_of(classes.rounds, 1.0, from_anchors, steps)[classes.recurrent]
    length = np.bincount(classes.number, visits, len(classes.anchors))
    shares[classes.recurrent] += visits * (settling / length)[classes.number]
    shares = shares.clip(min=0)
    return frozen(shares / float(shares.sum()))


def _fates(chain: MDP, classes: Classes, start: Floats) -> tuple[Floats, Floats]:
    """The chance to end in each state, and the chance to settle in each class."""
    n_states, successor = chain.n_states, chain.table.successor
    if classes.one_fate:
        return np.zeros(n_states), np.ones(1)
    visits = visits_of(classes.rounds, 1.0, start, classes.steps[start > 0].max())
    flow, ends = visits[chain.sources()] * chain.table.probability, successor == n_states
    ended: Floats = np.where(np.diff(chain.table.first_choice) > 0, 0.0, start)
    ended += np.bincount(chain.target[ends], flow[ends], n_states)
    arrivals = np.bincount(successor, flow, n_states + 1).astype(float)
    return ended, arrivals[classes.anchors]

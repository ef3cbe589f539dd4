"""The share of its time that a policy spends in each state, in the long run."""

import numpy as np

from ...base.arrays import Floats, frozen
from ...model.mdp import MDP
from ...model.policy import Policy
from .. import linear
from .classes import classes_of, sources


def long_run(mdp: MDP, policy: Policy, start: Floats) -> Floats:
    """The shares, given the chance to start in each state. They add up to 1.

    An episode that ends stays for ever in the state where it ended. The shares come from linear
    solves, so it does not matter if the chain is periodic or has several recurrent classes.
    """
    chain = policy.chain(mdp)
    classes, n_states = classes_of(chain, carefully=True), mdp.n_states
    start, acts = np.asarray(start, float), np.diff(chain.table.first_choice) > 0

    # Where does it settle: in which class, or at which ending?
    before = linear.visits(classes.rounds, 1.0, start)
    flow = before[sources(chain)] * chain.table.probability
    ends = chain.table.successor == n_states
    shares: Floats = np.where(acts, 0.0, start)
    shares += np.bincount(chain.target[ends], flow[ends], n_states)
    settling = np.bincount(chain.table.successor, flow, n_states + 1)[classes.anchors]

    # Within a class, time is shared as the visits of one round are.
    from_anchors = np.bincount(classes.anchors, minlength=n_states).astype(float)
    visits = linear.visits(classes.rounds, 1.0, from_anchors)[classes.recurrent]
    length = np.bincount(classes.number, visits, len(classes.anchors))
    shares[classes.recurrent] += visits * (settling / length)[classes.number]
    shares = shares.clip(min=0)
    return frozen(shares / shares.sum())

"""A policy's recurrent classes, its gain and bias in each state, and the improvement they show.

This is the multichain form of both steps (Puterman, section 9.2), since a policy on the way to
the best may split the states into several classes even if the best does not.
"""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Indices, Mask, frozen, padded
from ...model import graph
from ...model.mdp import MDP
from .. import kernels, linear
from ..estimate import Estimate
from .visits import visits_of

SAME_GAIN = 1e-12  # Gains this near, beside the rewards that make them up, differ by rounding.
SPREADING_STEPS = 20  # enough to see where a chain drifts, and cheaper than a linear solve
LONG_ROUND = 100  # steps for each state, past which the anchors may have been badly chosen
FAR_SIGHTED = 1 - 1e-8  # a discount that sees the long run, but keeps the visits finite


class Classes(NamedTuple):
    """The sets of states that a chain never leaves, once it is in one.

    Each class has an *anchor*. The chain's life is a series of rounds from anchor to anchor.

    Any state of a class would do, but rounding ruins the sums over a round that is very long. So
    the anchor is a state that is often visited.
    """

    recurrent: Indices  # the states that are in a class
    number: Indices  # of the class of each of those
    anchors: Indices  # of each class
    rounds: MDP  # the chain that ends on reaching an anchor, and pays 1 a step
    steps: Floats  # that it takes from each state, on average
    one_fate: bool  # There is one class, and no ending.
    chain: MDP

    def until_anchor(self, reward: Floats) -> Floats:
        """From each state, the total of this reward until an anchor or an ending is reached."""
        return linear.evaluate(self.rounds.paying(reward), 1.0).values

    def mean_of(self, reward: Floats) -> Floats:
        """Each class's reward a step: that of a round, over the steps that the round takes."""
        chain, in_class = self.chain, np.zeros(self.chain.n_states)
        in_class[self.recurrent] = reward[chain.table.first_choice[self.recurrent]]
        return self.until_anchor(in_class[chain.owner])[self.anchors] / self.steps[self.anchors]

    def spread(self, of_class: Floats) -> Floats:
        """For each state, the mean of a number that depends on the class in which it settles."""
        chain = self.chain
        if self.one_fate:
            return np.full(chain.n_states, of_class.sum())
        at_anchor, unpaid = np.zeros(chain.n_states), chain.paying(np.zeros(chain.n_choices))
        at_anchor[self.anchors] = of_class
        spread = self.until_anchor(kernels.choice_q_values(unpaid, at_anchor, 1.0))
        spread[self.recurrent] = of_class[self.number]
        return spread


def recurrent_states(chain: MDP) -> Mask:
    """Marks the states that are in a class. It takes only the graph."""
    return _closed(chain)[chain.components.number[:-1]] & (np.diff(chain.table.first_choice) > 0)


def classes_of(chain: MDP) -> Classes:
    """The anchors are found by a few steps of the chain, or by a linear solve if those fail."""
    is_recurrent = recurrent_states(chain)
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
    one_fate = not may_end and len(anchors) == 1
    return Classes(recurrent, number, anchors, rounds, steps, one_fate, chain)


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


class Gains(NamedTuple):
    """After an ending, the gain and the bias are both 0."""

    gain: Floats  # the reward a step in the long run, from each state
    bias: Floats  # how much more than that is earned in all

    def relative(self, mdp: MDP) -> Estimate:
        """The first state's gain, and the values relative to that state, as yet with no bound."""
        end_value = 0.0 - float(self.bias[0]) if mdp.has_ends else 0.0
        if mdp.has_ends and self.gain.min() > 0:
            end_value = -np.inf  # No reward makes up for losing the gain for ever.
        values = frozen(self.bias - self.bias[0])
        return Estimate(values, np.inf, gain=float(self.gain[0]), end_value=end_value)


def gains_of(chain: MDP, classes: Classes | None = None) -> Gains:
    """Solve gain = P gain and gain + bias = reward + P bias, for a mean bias of 0 in a class."""
    classes, reward = classes or classes_of(chain), chain.table.reward
    if classes.one_fate:
        gain = classes.spread(classes.mean_of(reward))
    else:
        of_class = _merged(classes.mean_of(reward), SAME_GAIN * classes.mean_of(np.abs(reward)))
        gain = _true_to_the_graph(chain, classes, of_class, classes.spread(of_class))
    bias = classes.until_anchor(reward - gain[chain.owner])
    bias[classes.anchors] = 0
    if not classes.one_fate:
        bias -= classes.spread(classes.mean_of(bias[chain.owner]))
    return Gains(gain, bias)


def _merged(gains: Floats, noise: Floats) -> Floats:
    """Make gains equal, to each other or to 0, where only their own rounding keeps them apart."""
    gains = np.where(np.abs(gains) <= noise, 0.0, gains)
    order = np.argsort(gains)
    rising, noise = gains[order], noise[order]
    is_new = np.diff(rising, prepend=-np.inf) > np.maximum(noise, np.roll(noise, 1))
    gains[order] = rising[is_new][np.cumsum(is_new) - 1]
    return gains


def _true_to_the_graph(chain: MDP, classes: Classes, of_class: Floats, gain: Floats) -> Floats:
    """A state has the top gain just if it can reach nothing less, however small the chance."""
    ends = chain.table.successor == chain.n_states
    top = of_class.max(initial=0 if ends.any() else -np.inf)
    is_less = np.zeros(chain.n_states, bool)
    is_less[classes.recurrent] = of_class[classes.number] < top
    settles_for_less = is_less[chain.owner] | (chain.choices_with(np.flatnonzero(ends)) & (top > 0))
    falls_short = graph.ways_to(chain, settles_for_less) >= 0
    gain = np.where(falls_short, np.minimum(gain, np.nextafter(top, -np.inf)), top)
    return np.where(np.diff(chain.table.first_choice) > 0, gain, 0.0)


def improved(mdp: MDP, picks: Indices, gains: Gains) -> Indices:
    """Each state's best choice: first by the gain that it leads to, and then by reward and bias.

    The choice in `picks` stays unless another beats it beyond rounding.
    """
    behind = _loses_gain(mdp, gains.gain)
    allowed = mdp.paying(np.where(behind, -np.inf, mdp.table.reward)) if behind.any() else mdp
    noise = kernels.NOISE * np.abs(gains.gain).min() + kernels.TINY
    best = kernels.best_choices(allowed, gains.bias, 1.0, tie=kernels.NOISE, margin=noise)
    better = kernels.first_of(mdp, best, picks)
    top = gains.gain.max(initial=0 if mdp.has_ends else -np.inf)
    falls_short = gains.gain < top
    if not falls_short.any() or not np.array_equal(better, picks):
        return better
    # A sure route to the top gain may be too slow for any one step of it to show a rise.
    ends = mdp.choices_with(np.flatnonzero(mdp.table.successor == mdp.n_states))
    if top > 0:
        way = graph.sure_ways_to(mdp, ~falls_short[mdp.owner], ~ends)
    else:
        way = graph.sure_ways_to(mdp, ~falls_short[mdp.owner] | ends)
    return np.where(falls_short & (way >= 0), way, picks)


def _loses_gain(mdp: MDP, gain: Floats) -> Mask:
    """Marks the choices that lead to less gain than another of their state does."""
    if np.ptp(gain) == 0 and (gain[0] == 0 or not mdp.has_ends):
        return np.zeros(mdp.n_choices, bool)
    # Summing differences shows even a tiny chance of a better class.
    starts = mdp.table.first_outcome
    here, there = gain[mdp.sources()], padded(gain)[mdp.table.successor]
    rise = np.add.reduceat(mdp.table.probability * (there - here), starts[:-1])
    sizes = np.where(there == here, 0.0, np.abs(there) + np.abs(here))
    doubt = SAME_GAIN * np.add.reduceat(mdp.table.probability * sizes, starts[:-1])
    surely = mdp.greatest_by_state(rise - doubt)
    leaves_the_top = mdp.choices_with(np.flatnonzero((here == gain.max()) & (there < here)))
    return (rise + doubt < surely[mdp.owner]) | leaves_the_top

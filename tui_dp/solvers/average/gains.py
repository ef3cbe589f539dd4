"""A policy's gain and bias in each state, and the improvement that they show.

This is the multichain form of both steps (Puterman, section 9.2), since a policy on the way to
the best may split the states into several classes even if the best does not.
"""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Indices, Mask, frozen
from ...model import graph
from ...model.mdp import MDP
from .. import kernels, linear
from ..estimate import Estimate
from .classes import Classes, classes_of

SAME_GAIN = 1e-12  # Gains this near, beside the rewards that make them up, differ by rounding.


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


def gains_of(chain: MDP) -> Gains:
    """Solve gain = P gain and gain + bias = reward + P bias, with a mean bias of 0 in each class.

    A class's gain is the reward of a round from its anchor, over the steps that the round takes.
    """
    classes = classes_of(chain)

    def long_run_mean(reward: Floats) -> Floats:
        in_class = np.zeros(chain.n_states)
        in_class[classes.recurrent] = reward[chain.table.first_choice[classes.recurrent]]
        totals = _until_anchor(classes, in_class[chain.owner])
        return totals[classes.anchors] / classes.steps[classes.anchors]

    reward = chain.table.reward
    if classes.one_fate:
        gain = _spread(chain, classes, long_run_mean(reward))
    else:
        of_class = _merged(long_run_mean(reward), SAME_GAIN * long_run_mean(np.abs(reward)))
        gain = _true_to_the_graph(chain, classes, of_class, _spread(chain, classes, of_class))
    bias = _until_anchor(classes, reward - gain[chain.owner])
    bias[classes.anchors] = 0
    if not classes.one_fate:
        bias -= _spread(chain, classes, long_run_mean(bias[chain.owner]))
    return Gains(gain, bias)


def _until_anchor(classes: Classes, reward: Floats) -> Floats:
    return linear.evaluate(classes.rounds.paying(reward), 1.0).values


def _spread(chain: MDP, classes: Classes, of_class: Floats) -> Floats:
    """For each state, the mean of a number that depends on the class in which the chain settles."""
    if classes.one_fate:
        return np.full(chain.n_states, of_class.sum())
    at_anchor = np.zeros(chain.n_states)
    at_anchor[classes.anchors] = of_class
    on_arrival = kernels.choice_q_values(chain.paying(np.zeros(chain.n_choices)), at_anchor, 1.0)
    spread = _until_anchor(classes, on_arrival)
    spread[classes.recurrent] = of_class[classes.number]
    return spread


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
    here, there = gain[mdp.sources()], kernels.padded(gain)[mdp.table.successor]
    rise = np.add.reduceat(mdp.table.probability * (there - here), starts[:-1])
    sizes = np.where(there == here, 0.0, np.abs(there) + np.abs(here))
    doubt = SAME_GAIN * np.add.reduceat(mdp.table.probability * sizes, starts[:-1])
    surely = mdp.greatest_by_state(rise - doubt)
    leaves_the_top = mdp.choices_with(np.flatnonzero((here == gain.max()) & (there < here)))
    return (rise + doubt < surely[mdp.owner]) | leaves_the_top

"""At gamma 1, what a model's loops do to its values. All of it is read from the graph."""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import Floats, Indices, Mask
from ...base.errors import InputError
from ...base.progress import report
from ...model import graph
from ...model.mdp import MDP
from ...model.policy import Policy
from .. import kernels, linear


class UnboundedError(InputError):
    """A loop gains for ever."""


@dataclass(frozen=True)
class Loops:
    free: Mask  # the choices that pay nothing and may lie on a loop of such choices
    rest: Indices  # for each state, a choice that keeps it free of rewards for ever, or -1
    escape: Indices  # a policy that surely comes to an end or a rest; -1 where none does
    trapped: Mask  # the states that may have to pay for ever, whatever they do
    cancelling: Mask  # the choices that may lie on a loop whose gains and losses cancel
    cost: float  # the least that a step costs unless it may end; not positive if some are free
    prize: float  # with `cost`: no choice pays more than prize * (its chance to end) - cost


def analyse(mdp: MDP) -> Loops:
    """Find the model's free, trapping and cancelling loops. Raises UnboundedError if one gains."""
    reward, chance_to_end = mdp.table.reward, mdp.chances_of(mdp.endings)
    ends, absorbing = chance_to_end > 0, mdp.absorbing[mdp.owner]
    goes_on = ~ends & ~absorbing
    cost = -float(reward[goes_on].max()) if goes_on.any() else 1.0
    prize = float(((reward[ends] + cost) / chance_to_end[ends]).max(initial=0))

    free = graph.sustainable(mdp, reward == 0) if (reward == 0).any() else absorbing
    rest = kernels.first_of(mdp, free)
    way = graph.sure_ways_to(mdp, ends | free)
    trapped = (way < 0) & ~mdp.absorbing
    cancelling = _cancelling(mdp, goes_on) if cost < 0 else np.zeros_like(goes_on)
    return Loops(free & goes_on, rest, way, trapped, cancelling, cost, prize)


def _cancelling(mdp: MDP, goes_on: Mask) -> Mask:
    """Policy iteration on the loops alone, where one may also stop at any time for nothing.

    It takes to looping for ever only if a loop gains on average. If none does, the loops that
    break even are made of its best choices.
    """
    looping = graph.sustainable(mdp, goes_on)
    if not (mdp.table.reward[looping] > 0).any():
        return np.zeros_like(looping)
    loops = mdp.keeping(np.flatnonzero(looping))
    picks, values = np.full(mdp.n_states, -1), np.zeros(mdp.n_states)
    while True:
        report("looking for loops that pay")
        gain = kernels.choice_q_values(loops, values, 1.0) - values[loops.owner]
        noise = kernels.TIE * (np.abs(loops.table.reward) + values[loops.owner])
        gains = (gain > noise) & kernels.best_choices(loops, values, 1.0)
        if not gains.any():
            cancelling = looping.copy()
            cancelling[looping] = gain >= -noise
            return cancelling
        # A state that can reach a gain at no loss switches now too, and not many rounds later.
        way = graph.ways_to(loops, gains, gain >= 0)
        picks = np.where(way >= 0, way, picks)
        chain = Policy.picking(picks).chain(loops)
        values = linear.evaluate(chain, 1.0).values
        if np.isinf(values).any():
            paid = graph.sure_ways_to(chain, chain.table.reward > 0, np.isinf(values)[chain.owner])
            state = chain.owner[(paid >= 0)[chain.owner] & (chain.table.reward > 0)]
            name = mdp.states[int(state[0] if len(state) else values.argmin())]
            raise UnboundedError(
                f"state {name!r} can collect reward for ever, so at gamma 1 its value is "
                "unbounded. Use gamma < 1 (such as --gamma 0.99), or --horizon."
            )


def refuse_unsettled(mdp: MDP, loops: Loops, values: Floats) -> None:
    """Raises InputError if a loop that breaks even, and so has no total, can beat leaving it."""
    if loops.cancelling.any():
        noise = kernels.TIE * np.abs(mdp.table.reward[loops.cancelling]).max()
        losing = (values < -noise)[mdp.owner]
        returns = graph.sure_ways_to(mdp, losing, loops.cancelling) >= 0
        if (states := np.flatnonzero(returns & (values < -noise))).size:
            raise InputError(
                f"state {mdp.states[states[0]]!r} can enter a loop whose gains and losses cancel, "
                "so at gamma 1 its total never settles. Use gamma < 1, or --horizon."
            )

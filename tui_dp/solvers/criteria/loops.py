"""At gamma 1, what a model's loops do to its values. All of it is read from the graph."""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import Floats, Indices, Mask
from ...base.errors import CriterionError
from ...model import graph
from ...model.mdp import MDP
from .. import kernels
from .paying_loops import UnboundedError, cancelling_choices

__all__ = ["Loops", "UnboundedError", "analyse"]


@dataclass(frozen=True)
class Loops:
    free: Mask  # the choices that pay nothing and may lie on a loop of such choices
    rest: Indices  # for each state, a choice that keeps it free of rewards for ever, or -1
    escape: Indices  # a policy that surely comes to an end or a rest; -1 where none does
    trapped: Mask  # the states that may have to pay for ever, whatever they do
    cancelling: Mask  # the choices that may lie on a loop whose gains and losses cancel
    cost: float  # the least that a step costs unless it may end; not positive if some are free
    prize: float  # with `cost`: no choice pays more than prize * (its chance to end) - cost

    def require_settled(self, mdp: MDP, values: Floats) -> None:
        """Raises InputError if a loop that breaks even, and so has no total, may beat leaving."""
        if self.cancelling.any():
            stakes = np.where(self.cancelling, np.abs(mdp.table.reward), 0.0)
            parts = mdp.components.number[:-1]
            in_part = np.zeros(mdp.n_states)
            np.maximum.at(in_part, parts[mdp.owner], stakes)
            noise = 16 * kernels.NOISE * in_part[parts]
            losing = (values < -noise)[mdp.owner]
            returns = graph.sure_ways_to(mdp, losing, self.cancelling) >= 0
            if (states := np.flatnonzero(returns & (values < -noise))).size:
                raise CriterionError(
                    f"state {mdp.states[states[0]]!r} can enter a loop whose gains and losses "
                    "cancel, so at gamma 1 its total never settles. Use gamma < 1, or --horizon."
                )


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
    cancelling = cancelling_choices(mdp, goes_on) if cost < 0 else np.zeros_like(goes_on)
    return Loops(free & goes_on, rest, way, trapped, cancelling, cost, prize)

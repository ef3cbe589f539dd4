"""The actions that are marked in the states in sight."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Indices, Mask, entries_of, frozen
from ..model.mdp import MDP
from ..solvers import kernels
from ..solvers.criteria import with_end_value
from ..solvers.step import Step


class Arrows(NamedTuple):
    """The arrows to draw. `shown` and `taken` have a row a state, and a column an action."""

    shown: Mask
    taken: Mask  # the one among them that the policy takes, once that is settled
    all_tie: Mask  # for each state
    changed: Mask  # for each state


def best_marks(mdp: MDP, gamma: float, values: Floats, states: Indices) -> Mask:
    """For each choice of these states, whether it ties for best."""
    choices, _ = entries_of(mdp.table.first_choice, states)
    return kernels.best_choices(mdp, values, gamma, states)[choices]


@lru_cache(maxsize=6)  # Each step is compared with the one before, which has just been drawn.
def best_marks_at(mdp: MDP, gamma: float, step: Step, states: bytes) -> Mask:
    judged = with_end_value(mdp, step.end_value)
    return frozen(best_marks(judged, gamma, step.values, np.frombuffer(states, np.int64)))

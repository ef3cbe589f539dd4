"""From a list of transitions, in any order, to a model."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

import tui_dp

from .amounts import mdp_of_costs

Array = NDArray[Any]


def listed_mdp(
    states: Sequence[Hashable],
    actions: Sequence[Hashable],
    *,
    state: Array,
    action: Array,
    target: Array,
    probability: Array,
    amount: Array,
    ends: Array | None = None,
    costs: bool = False,
) -> tui_dp.MDP:
    """Each array has an entry for each transition. States and actions are given by position.

    The amounts are rewards, unless they are `costs`.
    """
    choice = state.astype(np.int64) * len(actions) + action
    order = np.argsort(choice, kind="stable")
    choices, outcome_counts = np.unique(choice, return_counts=True)
    owners, chosen = np.divmod(choices, max(len(actions), 1))

    def paying(reward: Array) -> tui_dp.MDP:
        outcomes = tui_dp.Outcomes(
            states,
            actions,
            np.bincount(owners, minlength=len(states)),
            chosen,
            outcome_counts,
            probability[order],
            target[order],
            reward[order],
            None if ends is None else ends[order],
        )
        return tui_dp.MDP.from_outcomes(outcomes)

    return mdp_of_costs(paying, amount) if costs else paying(amount)

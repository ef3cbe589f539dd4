"""What the readers share: rewards or costs, and the way from listed transitions to a model."""

import math
import re
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

import tui_dp

Array = NDArray[Any]

INFINITY = re.compile(r"([-+−]?)(\.?inf|infinity|∞)", re.IGNORECASE)
MIXED = (
    "a model has rewards or costs, not both. Write each reward as a negative cost, or each cost "
    "as a negative reward."
)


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
    outcomes = tui_dp.Outcomes(
        states,
        actions,
        np.bincount(owners, minlength=len(states)),
        chosen,
        outcome_counts,
        probability[order],
        target[order],
        amount[order],
        None if ends is None else ends[order],
        costs=costs,
    )
    return tui_dp.MDP.from_outcomes(outcomes)


def forbidding(text: str, costs: bool) -> float | None:
    """The infinity that the text spells, if it is the one that forbids an action."""
    spelt = INFINITY.fullmatch(text)
    if not spelt:
        return None
    amount = math.inf if spelt[1] in ("", "+") else -math.inf
    return amount if (amount > 0) == costs else None

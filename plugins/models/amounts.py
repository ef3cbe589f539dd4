"""What a model file pays: rewards, or else costs. The worst infinity forbids an action."""

import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np

import tui_dp

INFINITY = re.compile(r"([-+−]?)(\.?inf|infinity|∞)", re.IGNORECASE)
MIXED = (
    "a model has rewards or costs, not both. Write each reward as a negative cost, or each cost "
    "as a negative reward."
)
# The checks of a new model speak of rewards, since it becomes a model of costs only afterwards.
COST_WORDS = {
    "a reward of -inf": "an infinite cost",
    "a finite reward": "a finite cost",
    ": a reward is ": ": a cost is ",
    "R has shape": "C has shape",
    "R must be": "C must be",
}


def forbidding(text: str, costs: bool) -> float | None:
    """The infinity that the text spells, if it is the one that forbids an action."""
    spelt = INFINITY.fullmatch(text)
    if not spelt:
        return None
    amount = math.inf if spelt[1] in ("", "+") else -math.inf
    return amount if (amount > 0) == costs else None


def mdp_of_costs(build: Callable[[Any], tui_dp.MDP], costs: Any) -> tui_dp.MDP:
    """The model of these costs, from a function that builds a model of rewards."""
    if np.isneginf(costs).any():
        raise tui_dp.InputError("a cost cannot be -inf. To forbid an action, let it cost inf.")
    try:
        return build(np.where(np.isposinf(costs), -np.inf, costs)).as_costs()
    except tui_dp.ModelError as error:
        raise tui_dp.ModelError([_of_costs(fault) for fault in error.faults]) from None
    except tui_dp.InputError as error:
        raise tui_dp.InputError(_of_costs(str(error))) from None


def _of_costs(complaint: str) -> str:
    for old, new in COST_WORDS.items():
        complaint = complaint.replace(old, new)
    return complaint

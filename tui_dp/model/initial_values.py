"""The values that sweeps start from. With a horizon, they are what is paid at its end."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..base.arrays import Floats, frozen
from ..base.errors import InputError
from .mdp import MDP
from .table import MAX_REWARD


def as_initial_values(mdp: MDP, given: Any) -> Floats:
    """From a number, a number for each state, or a dict in which a missing state has 0.

    Costs become negative rewards. Raises InputError if the values do not fit the model.
    """
    wanted = f"initial values must be {mdp.n_states} numbers, one for each state"
    try:
        values = mdp.by_state(given) if isinstance(given, Mapping) else np.array(given, float)
    except InputError:
        raise
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{wanted}.") from None
    if values.ndim == 0:
        values = np.full(mdp.n_states, values)
    if values.shape != (mdp.n_states,):
        raise InputError(f"{wanted}, not of shape {values.shape}.")
    if (faulty := np.flatnonzero(~(np.abs(values) <= MAX_REWARD))).size:
        state = int(faulty[0])
        raise InputError(
            f"state {mdp.states[state]!r}: its initial value is {values[state]}; "
            "it must be a number within ±1e100."
        )
    return frozen(mdp.from_user(values))

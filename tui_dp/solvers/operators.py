"""The Bellman operators, for the user's own programs.

Each takes a model, a value for each state (a list or an array), and gamma. It changes none of
these, and raises InputError if one does not fit. For a model of costs they take and give costs,
and the best action is the cheapest.
"""

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Floats, Indices
from ..base.errors import InputError
from ..model.environment import checked_gamma
from ..model.mdp import MDP
from . import kernels
from .bellman import sweep_with_change


def q_values(mdp: MDP, values: ArrayLike, gamma: float) -> Floats:
    """Q(s, a) as an (S, A) array, with minus infinity where a state lacks an action.

    In a model of costs, such an entry is plus infinity.
    """
    values, gamma = _checked(mdp, values), checked_gamma(gamma)
    return mdp.for_user(kernels.q_table(mdp, values, gamma))


def greedy(mdp: MDP, values: ArrayLike, gamma: float) -> Indices:
    """Each state's first best action, as a position in `mdp.actions`; -1 where it has none."""
    values, gamma = _checked(mdp, values), checked_gamma(gamma)
    best = kernels.best_choices(mdp, values, gamma)
    return mdp.actions_of(kernels.first_of(mdp, best))


def sweep(mdp: MDP, values: ArrayLike, gamma: float, *, in_place: bool = False) -> Floats:
    """The new values after backing up every state. A state with no action is worth 0.

    With `in_place`, each backup reads the new values of the states before it.
    """
    values, gamma = _checked(mdp, values), checked_gamma(gamma)
    new_values, _ = sweep_with_change(mdp, values, gamma, in_place=in_place)
    return mdp.for_user(new_values).copy()  # The caller may write to it.


def _checked(mdp: MDP, values: ArrayLike) -> Floats:
    """The values as rewards. Minus infinity is allowed, since a trapped state has that value."""
    if not isinstance(mdp, MDP):
        raise InputError(
            f"expected an MDP, not {type(mdp).__name__}. Pass tui_dp.load(...).mdp, "
            "or MDP.from_table(P)."
        )
    wanted = f"values must be {mdp.n_states} numbers, one for each state"
    try:
        array = np.array(values, float)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{wanted}, in a list or an array.") from None
    if array.shape != (mdp.n_states,):
        raise InputError(f"{wanted}, not of shape {array.shape}.")
    rewards = mdp.from_user(array)
    if (faulty := np.flatnonzero(~(rewards < np.inf))).size:
        state = int(faulty[0])
        raise InputError(
            f"state {mdp.states[state]!r}: its value is {array[state]}; "
            f"it must be a number or {'plus' if mdp.costs else 'minus'} infinity."
        )
    return rewards

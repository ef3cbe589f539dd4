"""The Bellman backup, from which every algorithm here is built.

    Q(s, a) = sum over outcomes of probability * (reward + gamma * V(next state))
    V(s)   <- max over a of Q(s, a)

An outcome that ends the episode pays its reward and nothing more. The loops that do these sums
are in `kernels.py`.

The first four functions take a model, a value for each state (a list or an array), and gamma.
They change none of these, and raise InputError if one does not fit. For a model of costs they take
and give costs, and the best action is the cheapest. All else here is in rewards.
"""

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Floats, Indices
from ..base.errors import InputError
from ..model.environment import checked_gamma
from ..model.mdp import MDP
from . import kernels, sure_moves
from .kernels import sweep_with_change

__all__ = ["greedy", "greedy_choices", "q_values", "residual", "sweep", "sweep_with_change"]

MAX_BLANKS = 100_000_000  # in a table of states by actions; they alone would take 800 MB


def q_values(mdp: MDP, values: ArrayLike, gamma: float) -> Floats:
    """Q(s, a) as an (S, A) array, with minus infinity where a state lacks an action.

    In a model of costs, such an entry is plus infinity.
    """
    values, gamma = _checked(mdp, values), checked_gamma(gamma)
    return mdp.for_user(q_table(mdp, values, gamma))


def greedy(mdp: MDP, values: ArrayLike, gamma: float) -> Indices:
    """Each state's first best action, as a position in `mdp.actions`; -1 where it has none."""
    values, gamma = _checked(mdp, values), checked_gamma(gamma)
    best = kernels.best_choices(mdp, values, gamma)
    return mdp.actions_of(kernels.first_of(mdp, best))


def sweep(mdp: MDP, values: ArrayLike, gamma: float, *, in_place: bool = False) -> Floats:
    """The new values after backing up every state. A state with no action is worth 0.

    With `in_place`, each backup reads the new values of the states before it. The algorithms call
    `sweep_with_change`, which is this sweep without the checks, and also gives the largest change.
    """
    values, gamma = _checked(mdp, values), checked_gamma(gamma)
    new_values, _ = sweep_with_change(mdp, values, gamma, in_place=in_place)
    return mdp.for_user(new_values).copy()  # The caller may write to it.


def residual(mdp: MDP, values: ArrayLike, gamma: float) -> float:
    """The most that one backup could change any value, allowing for rounding."""
    values, gamma = _checked(mdp, values), checked_gamma(gamma)
    return kernels.residual(mdp, kernels.padded(values), gamma)[0]


def greedy_choices(mdp: MDP, values: Floats, gamma: float, keep: Indices | None) -> Indices:
    """Each state's best choice. The one in `keep` stays unless another beats it beyond rounding."""
    states = None  # all of them, unless it is quick to tell which could switch
    if keep is not None and sure_moves.are_sure(mdp):
        states = sure_moves.may_switch(mdp, values, gamma, keep)
    best = kernels.best_choices(mdp, values, gamma, states, tie=kernels.NOISE)
    return kernels.first_of(mdp, best, keep, states)


def q_table(mdp: MDP, values: Floats, gamma: float) -> Floats:
    """`q_values` in rewards, with no checks. Raises InputError if it is too large."""
    if mdp.n_states * mdp.n_actions - mdp.n_choices > MAX_BLANKS:
        raise InputError(
            f"a table of Q-values for {mdp.n_states:,} states and {mdp.n_actions:,} actions "
            f"would pass the limit of {MAX_BLANKS:,} blanks. Let states share the names of "
            "their actions, or use `solve --json`, which has no such table."
        )
    table = np.full((mdp.n_states, mdp.n_actions), -np.inf)
    table[mdp.owner, mdp.action] = kernels.choice_q_values(mdp, values, gamma)
    return table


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

"""A policy that is given as rows of numbers: they are chances, or Q-values to be greedy in."""

import numpy as np

from ...base.arrays import Floats, Mask
from ...base.errors import InputError
from ...model.environment import Environment
from ...model.policy import indifferent_states
from ..states import left_out

ROUNDED = 0.05  # Chances that were rounded may miss a sum of 1 by this much.


def deciding_states(env: Environment) -> Mask:
    """The states for which a policy must give an action."""
    has_choices = np.diff(env.mdp.table.first_choice) > 0
    return np.asarray(has_choices & ~left_out(env) & ~indifferent_states(env.mdp))


def are_spread(rows: Floats) -> Mask:
    """Marks the rows that hold chances, perhaps rounded, or a 1 for each action to take."""
    add_up = (np.abs(rows.sum(axis=1) - 1) < ROUNDED) & (rows >= 0).all(axis=1)
    return np.asarray(add_up | np.isin(rows, (0, 1)).all(axis=1))


def holds_q_values(env: Environment, table: Floats, name: str) -> bool:
    """Whether the rows, one for each state, cannot be chances. NaN is for no entry.

    Raises InputError if they could as well be chances with a slip in them.
    """
    rows = table[deciding_states(env) & ~np.isnan(table).all(axis=1)]
    if not len(rows):
        return False
    rows = np.where(np.isfinite(rows), rows, 0)
    rows = rows[rows.any(axis=1)]  # A row of zeros is one that training has not reached.
    if not len(rows):
        return True
    spread, totals = are_spread(rows), rows.sum(axis=1)
    if spread.all():
        return False
    in_range = ((rows >= 0) & (rows <= 1)).all()
    if spread.mean() >= 0.5 or (in_range and np.allclose(totals, totals[0])):
        state = np.flatnonzero((np.nan_to_num(table) == rows[~spread][0]).all(axis=1))[:1]
        where = "".join(f", state {env.mdp.states[each]!r}" for each in state.tolist())
        raise InputError(
            f"{name}{where}: the policy's chances must be from 0 to 1 and add up to 1; they add "
            f"up to {totals[~spread][0]:.9g}. If these are Q-values, they look too much like "
            "chances: give each state's best action instead."
        )
    return True


def greedy_weights(env: Environment, table: Floats, name: str) -> Floats:
    """A 1 for each state's first best action, as argmax takes it, among those that it has."""
    mdp = env.mdp
    if mdp.costs and (mdp.table.reward <= 0).all() and (table < 0).any() and not (table > 0).any():
        raise InputError(
            f"{name} holds negative Q-values, but this model's are costs. If they are rewards, "
            "change their sign."
        )
    usable = np.zeros(table.shape, bool)
    usable[mdp.owner, mdp.action] = True
    usable &= ~np.isnan(table)
    worths = np.where(usable, mdp.from_user(table), -np.inf)
    best = usable & (worths == worths.max(axis=1, keepdims=True))
    return np.asarray(best & (best.cumsum(axis=1) == 1), float)


def greedy_words(env: Environment) -> str:
    """How such a table was read, for the user to see."""
    best = "lowest" if env.mdp.costs else "highest"
    return f"read as Q-values: the {best} is played, and the first on a tie"


def marks_words(env: Environment, table: Floats) -> str:
    """The same for a table of chances. It is empty unless some row has several entries of 1."""
    has_ties = ((table[deciding_states(env)] == 1).sum(axis=1) > 1).any()
    return "read as marks: the actions with a 1 are equally likely" if has_ties else ""

"""The Bellman backup, from which every algorithm here is built.

    Q(s, a) = sum over outcomes of probability * (reward + gamma * V(next state))
    V(s)   <- max over a of Q(s, a)

A *choice* is one action in one state, and the table holds its mean reward. An outcome that ends the
episode leads to one extra state, which is always worth 0, so nothing is added after it.

The loops are plain Python. `@Kernel` compiles them when a model is large.
"""

import numpy as np

from ..base.arrays import Floats, frozen, padded
from ..base.kernel import Kernel, helper
from ..model.mdp import MDP
from ..model.structure import choices_of, outcomes_of
from ..model.table import Table


@helper
def q_value(table: Table, choice: int, gamma: float, values: Floats) -> float:
    """The reward of a choice, plus the discounted value of where it leads."""
    future = 0.0
    for outcome in outcomes_of(table, choice):
        future += table.probability[outcome] * values[table.successor[outcome]]
    return table.reward[choice] + gamma * future  # type: ignore[no-any-return]


@helper
def backup(table: Table, state: int, gamma: float, values: Floats) -> float:
    """The value of a state's best choice. A state with no choice is worth 0."""
    best = -np.inf if table.first_choice[state] < table.first_choice[state + 1] else 0.0
    for choice in choices_of(table, state):
        best = max(best, q_value(table, choice, gamma, values))
    return best


@Kernel
def _sweep(table: Table, gamma: float, old: Floats, new: Floats) -> float:
    change = 0.0
    for state in range(len(old) - 1):
        value = backup(table, state, gamma, old)
        change = max(change, abs(value - old[state]))
        new[state] = value
    return change


def sweep_with_change(
    mdp: MDP, values: Floats, gamma: float, in_place: bool
) -> tuple[Floats, float]:
    """Back up every state, in order. Gives the new values and the largest change.

    In place, there is only one array, so each backup reads the new values of the states before it.
    """
    old = np.append(values, 0.0) if in_place else padded(values)
    new = old if in_place else np.zeros(len(old))
    change = _sweep(mdp.n_outcomes, mdp.table, gamma, old, new)
    return frozen(new[:-1]), change

"""What is left of a model's arrays when only some choices are kept.

Every round of policy iteration needs this, so all the columns are copied in one pass.
"""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Indices, frozen, starts_of
from ..base.kernel import Kernel
from .structure import outcomes_of
from .table import Table


class Labels(NamedTuple):
    """The columns of an `MDP` that are not in its table."""

    action: Indices
    target: Indices
    outcome_reward: Floats  # empty if the model has none


def subset(
    table: Table, labels: Labels, owner: Indices, choices: Indices, certain: bool
) -> tuple[Table, Labels]:
    """The columns of these choices, which must be in order.

    `certain` says that each choice has one outcome, with a chance of exactly 1 and no reward of its
    own. Two of the columns are then the same for any choices, and are shared.
    """
    n_choices = n_outcomes = len(choices)
    if certain:
        first_outcome = table.first_outcome[: n_choices + 1]
        probability = table.probability[:n_outcomes]
    else:
        lengths = table.first_outcome[1:].take(choices) - table.first_outcome.take(choices)
        first_outcome = starts_of(lengths)
        n_outcomes = int(first_outcome[-1])
        probability = np.empty(n_outcomes)
    kept = _Kept(
        first_choice=np.empty(len(table.first_choice), np.uint32),
        reward=np.empty(n_choices),
        action=np.empty(n_choices, labels.action.dtype),
        probability=np.empty(0) if certain else probability,
        successor=np.empty(n_outcomes, np.uint32),
        target=np.empty(n_outcomes, labels.target.dtype),
        outcome_reward=np.empty(n_outcomes if len(labels.outcome_reward) else 0),
    )
    _copy(n_outcomes, table, labels, owner, frozen(choices[:]), certain, kept)
    return (
        Table.of(kept.first_choice, first_outcome, probability, kept.successor, kept.reward),
        Labels(frozen(kept.action), frozen(kept.target), frozen(kept.outcome_reward)),
    )


class _Kept(NamedTuple):
    """The columns to fill. One that is not needed is empty."""

    first_choice: Indices
    reward: Floats
    action: Indices
    probability: Floats
    successor: Indices
    target: Indices
    outcome_reward: Floats


@Kernel
def _copy(
    table: Table, labels: Labels, owner: Indices, choices: Indices, certain: bool, kept: _Kept
) -> None:
    # Unsigned indices spare the compiled loop its checks for negative ones.
    state = filled = np.uint32(0)
    for place in range(len(choices)):
        choice = np.uint32(choices[place])
        while state <= owner[choice]:
            kept.first_choice[state] = place
            state = np.uint32(state + 1)
        kept.reward[place], kept.action[place] = table.reward[choice], labels.action[choice]
        if certain:  # Then a choice's number is also its outcome's.
            kept.successor[place] = table.successor[choice]
            kept.target[place] = labels.target[choice]
            continue
        for outcome in outcomes_of(table, choice):  # type: ignore[arg-type]
            kept.probability[filled] = table.probability[outcome]
            kept.successor[filled] = table.successor[outcome]
            kept.target[filled] = labels.target[outcome]
            if len(kept.outcome_reward):
                kept.outcome_reward[filled] = labels.outcome_reward[outcome]
            filled = np.uint32(filled + 1)
    for later in range(state, len(kept.first_choice)):
        kept.first_choice[later] = len(choices)

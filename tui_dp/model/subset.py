"""What is left of a model's arrays when only some choices are kept.

Every round of policy iteration needs this, so all the columns are copied in one pass.
"""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Indices, frozen
from ..base.kernel import Kernel
from .structure import outcomes_of
from .table import Table


class Labels(NamedTuple):
    """The columns of an `MDP` that are not in its table."""

    action: Indices
    target: Indices
    outcome_reward: Floats  # empty if the model has none


def subset(table: Table, labels: Labels, owner: Indices, choices: Indices) -> tuple[Table, Labels]:
    """The columns of these choices, which must be in order."""
    n_choices = n_outcomes = len(choices)
    if len(table.successor) > len(table.reward):
        ends, begins = table.first_outcome[1:].take(choices), table.first_outcome.take(choices)
        n_outcomes = int((ends - begins).sum())
    kept = Table(
        first_choice=np.empty(len(table.first_choice), np.uint32),
        first_outcome=np.empty(n_choices + 1, np.uint32),
        probability=np.empty(n_outcomes),
        successor=np.empty(n_outcomes, np.uint32),
        reward=np.empty(n_choices),
    )
    kept_labels = Labels(
        action=np.empty(n_choices, labels.action.dtype),
        target=np.empty(n_outcomes, labels.target.dtype),
        outcome_reward=np.empty(n_outcomes if len(labels.outcome_reward) else 0),
    )
    _copy(n_outcomes, table, labels, owner, frozen(choices[:]), kept, kept_labels)
    return Table.of(*kept), Labels._make(map(frozen, kept_labels))


@Kernel
def _copy(
    table: Table, labels: Labels, owner: Indices, choices: Indices, kept: Table, kept_labels: Labels
) -> None:
    # Unsigned indices spare the compiled loop its checks for negative ones.
    state = filled = np.uint32(0)
    for place in range(len(choices)):
        choice = np.uint32(choices[place])
        while state <= owner[choice]:
            kept.first_choice[state] = place
            state = np.uint32(state + 1)
        kept.first_outcome[place], kept.reward[place] = filled, table.reward[choice]
        kept_labels.action[place] = labels.action[choice]
        for outcome in outcomes_of(table, choice):  # type: ignore[arg-type]
            kept.probability[filled] = table.probability[outcome]
            kept.successor[filled] = table.successor[outcome]
            kept_labels.target[filled] = labels.target[outcome]
            if len(labels.outcome_reward):
                kept_labels.outcome_reward[filled] = labels.outcome_reward[outcome]
            filled = np.uint32(filled + 1)
    kept.first_outcome[len(choices)] = filled
    for later in range(state, len(kept.first_choice)):
        kept.first_choice[later] = len(choices)

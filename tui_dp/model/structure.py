"""The loops behind `MDP`'s methods: they read a table's structure, or copy a part of it."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Indices, Mask, frozen, starts_of
from ..base.kernel import Kernel, array_kernel, helper
from .table import Table


class Incoming(NamedTuple):
    """For each state and for the end, the choices of other states that may lead there."""

    first: Indices
    choice: Indices
    owner: Indices  # of every choice in the model


@helper
def choices_of(table: Table, state: int) -> range:
    """A state's choices."""
    return range(table.first_choice[state], table.first_choice[state + 1])


@helper
def outcomes_of(table: Table, choice: int) -> range:
    """A choice's outcomes."""
    return range(table.first_outcome[choice], table.first_outcome[choice + 1])


@helper
def all_outcomes_of(table: Table, state: int) -> range:
    """The outcomes of all of a state's choices."""
    first, last = table.first_choice[state], table.first_choice[state + 1]
    return range(table.first_outcome[first], table.first_outcome[last])


@helper
def edges_into(incoming: Incoming, state: int) -> range:
    """The places in `incoming.choice` of the choices that may lead to a state."""
    return range(incoming.first[state], incoming.first[state + 1])


@array_kernel
def reverse(table: Table) -> tuple[Indices, Indices, Indices]:
    """The columns of `Incoming`, found by a counting sort of the outcomes by successor."""
    n_states = len(table.first_choice) - 1
    first = np.zeros(n_states + 3, np.uint32)
    for state in range(n_states):
        for outcome in all_outcomes_of(table, state):
            if table.successor[outcome] != state:
                first[table.successor[outcome] + 2] += 1
    for state in range(n_states + 2):
        first[state + 1] += first[state]
    leading, owner = np.empty(first[-1], np.uint32), np.empty(len(table.reward), np.uint32)
    for state in range(n_states):
        for choice in choices_of(table, state):
            owner[choice] = state
            for outcome in outcomes_of(table, choice):
                successor = table.successor[outcome]
                if successor != state:
                    leading[first[successor + 1]] = choice
                    first[successor + 1] += 1
    return first, leading, owner


@array_kernel
def absorbing_states(table: Table) -> Mask:
    """Marks the states whose choices all pay nothing and stay put."""
    absorbing = np.ones(len(table.first_choice) - 1, np.bool_)
    for state in range(len(absorbing)):
        for choice in choices_of(table, state):
            if table.reward[choice] != 0:
                absorbing[state] = False
                break
        if absorbing[state]:
            for outcome in all_outcomes_of(table, state):
                if table.successor[outcome] != state:
                    absorbing[state] = False
                    break
    return absorbing


@Kernel
def longest_row(starts: Indices) -> int:
    """The length of the longest row, given where each row starts."""
    longest = 0
    for row in range(len(starts) - 1):
        longest = max(longest, np.int64(starts[row + 1] - starts[row]))  # type: ignore[assignment]
    return longest


@array_kernel
def endings(table: Table, absorbing: Mask) -> Indices:
    """The outcomes that end the episode or enter an absorbing state."""
    found, count = np.empty(len(table.successor), np.uint32), 0
    for state in range(len(absorbing)):
        if not absorbing[state]:
            for outcome in all_outcomes_of(table, state):
                if (
                    table.successor[outcome] == len(absorbing)
                    or absorbing[table.successor[outcome]]
                ):
                    found[count] = outcome
                    count += 1
    return found[:count].copy()


@array_kernel
def indifferent(table: Table, absorbing: Mask) -> Mask:
    """Marks the states whose choices all end the episode and pay the same."""
    alike = np.ones(len(absorbing), np.bool_)
    for state in range(len(absorbing)):
        for outcome in all_outcomes_of(table, state):
            if (
                table.successor[outcome] < len(absorbing)
                and not absorbing[table.successor[outcome]]
            ):
                alike[state] = False
                break
        if alike[state]:
            for choice in choices_of(table, state):
                if table.reward[choice] != table.reward[table.first_choice[state]]:
                    alike[state] = False
    return alike


class LabelColumns(NamedTuple):
    """The columns of an `MDP` that are not in its table."""

    action: Indices
    target: Indices
    outcome_reward: Floats  # empty if the model has none


def subset(
    table: Table, labels: LabelColumns, owner: Indices, choices: Indices, certain: bool
) -> tuple[Table, LabelColumns]:
    """The columns of these choices, which must be in order.

    Every round of policy iteration needs this, so all the columns are copied in one pass.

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
        LabelColumns(frozen(kept.action), frozen(kept.target), frozen(kept.outcome_reward)),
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
    table: Table, labels: LabelColumns, owner: Indices, choices: Indices, certain: bool, kept: _Kept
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

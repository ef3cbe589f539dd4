"""Policies, in the form that the solvers use."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..base.arrays import Floats, Indices, Mask, frozen, starts_of
from ..base.errors import InputError, unknown
from ..base.kernel import Kernel
from ..base.text import as_number, not_a_number
from . import structure
from .mdp import MDP
from .table import SUM_TOLERANCE, Table

CANCELLED = 1e-15  # A sum this small, relative to its terms, is only rounding error.


@dataclass(frozen=True, eq=False)
class Policy:
    """The choices that a policy may make, in order, and the chance of each in its state."""

    choices: Indices
    chances: Floats | None = None  # None if the policy is deterministic
    reading: str = ""  # how what the user gave was taken, if they should be told

    @classmethod
    def picking(cls, picks: Indices) -> Policy:
        """From one choice for each state; -1 where there is none."""
        return cls(frozen(picks[picks >= 0]))

    @classmethod
    def weighing(cls, mdp: MDP, weights: Floats) -> Policy:
        """From a weight for each choice."""
        choices = np.flatnonzero(weights)
        owners = mdp.owner[choices]
        chances = weights[choices] / np.bincount(owners, weights[choices])[owners]
        return cls(frozen(choices), None if (chances == 1).all() else frozen(chances))

    def picks(self, mdp: MDP) -> Indices:
        """Each state's choice; -1 where it has none, or several."""
        sure = self.choices if self.chances is None else self.choices[self.chances == 1]
        picks = np.full(mdp.n_states, -1)
        _place(len(sure), mdp.owner, frozen(sure[:]), picks)
        return picks

    def table(self, mdp: MDP) -> Floats:
        """The chance of each action in each state."""
        table = np.zeros((mdp.n_states, mdp.n_actions))
        chances = 1 if self.chances is None else self.chances
        table[mdp.owner[self.choices], mdp.action[self.choices]] = chances
        return table

    def chance_of(self, choice: int) -> float:
        """The chance that the policy makes this choice, when in its state."""
        place = int(np.searchsorted(self.choices, choice))
        if place == len(self.choices) or self.choices[place] != choice:
            return 0.0
        return 1.0 if self.chances is None else float(self.chances[place])

    def chain(self, mdp: MDP) -> MDP:
        """The model that is left when this policy decides: at most one choice in each state."""
        kept = mdp.keeping(self.choices)
        if self.chances is None:
            return kept
        first_choice, first_outcome, probability, successor, reward = kept.table
        acts = np.diff(first_choice) > 0
        firsts = first_choice[:-1][acts]
        terms = reward * self.chances
        mean = np.add.reduceat(terms, firsts)
        mean[np.abs(mean) < CANCELLED * np.add.reduceat(np.abs(terms), firsts)] = 0  # a fair gamble
        table = Table.of(
            starts_of(acts),
            first_outcome[np.append(firsts, kept.n_choices)],
            probability * np.repeat(self.chances, np.diff(first_outcome)),
            successor,
            mean,
        )
        rewards = kept.rewards(np.arange(kept.n_outcomes))
        return MDP(
            states=mdp.states,
            actions=("policy",),
            table=table,
            action=np.zeros_like(firsts),
            target=kept.target,
            outcome_reward=rewards,
            has_ends=kept.has_ends,
            costs=mdp.costs,
        )


@Kernel
def _place(owner: Indices, choices: Indices, picks: Indices) -> None:
    for choice in choices:
        picks[owner[choice]] = choice


def as_policy(mdp: MDP, given: Any) -> Policy:
    """A policy from "uniform", an action, an action for each state, an (S, A) table, or a dict.

    Raises InputError, naming the state, if it does not fit the model.
    """
    if isinstance(given, Policy):
        return given
    if isinstance(given, str) and given == "uniform":
        return Policy.weighing(mdp, np.ones(mdp.n_choices))
    if isinstance(given, Mapping):
        return _from_weights(mdp, _weights_by_name(mdp, given))
    if isinstance(given, str) or np.isscalar(given):
        # A state that lacks the action takes its first one.
        first = mdp.table.first_choice
        picks = np.where(np.diff(first), first[:-1].astype(int), -1)
        named = np.flatnonzero(mdp.action == action_index(mdp, given))
        picks[mdp.owner[named]] = named
        return Policy.picking(picks)
    try:
        array = np.asarray(given, float)
    except (TypeError, ValueError):
        if not isinstance(given, list | tuple | np.ndarray) or len(given) != mdp.n_states:
            raise InputError(
                f"a policy needs an action for each of {mdp.n_states} states."
            ) from None
        return as_policy(mdp, dict(zip(mdp.states, given, strict=True)))
    if array.shape == (mdp.n_states, mdp.n_actions):
        return _from_weights(mdp, array[mdp.owner, mdp.action])
    if array.shape == (mdp.n_states,):
        return _from_weights(mdp, (array[mdp.owner] == mdp.action).astype(float))
    shapes = f"({mdp.n_states},) for actions or ({mdp.n_states}, {mdp.n_actions}) for chances"
    raise InputError(f"the policy has shape {array.shape}; this model needs {shapes}.")


def action_index(mdp: MDP, action: Any) -> int:
    """The position of an action, given by its name or else by that position."""
    names = [str(name) for name in mdp.actions]
    if str(action) in names:
        return names.index(str(action))
    if str(action).isdecimal() and int(action) < len(names):
        return int(action)
    raise unknown("action", action, names)


def _weights_by_name(mdp: MDP, given: Mapping[Any, Any]) -> Floats:
    by_name = {str(state): action for state, action in given.items()}
    weights = np.zeros(mdp.n_choices)
    for state, name in enumerate(mdp.states):
        entry = by_name.get(str(name), by_name.get(str(state)))
        if entry is not None and mdp.choices(state):
            chances = _chances_by_action(mdp, name, entry)
            for choice in mdp.choices(state):
                chance = chances.get(int(mdp.action[choice]), 0)
                try:
                    weights[choice] = np.nan if chance is None else as_number(chance)
                except (TypeError, ValueError, OverflowError):
                    complaint = not_a_number("policy's chance", chance)
                    raise InputError(f"{mdp.place(choice)}: {complaint}") from None
    return weights


def _chances_by_action(mdp: MDP, state: Hashable, entry: Any) -> dict[int, Any]:
    """A state's entry is an action, chances by action, or a row with a chance for each action."""
    if isinstance(entry, Mapping):
        return {action_index(mdp, action): chance for action, chance in entry.items()}
    is_action = isinstance(entry, tuple) and entry in mdp.actions
    if is_action or not isinstance(entry, list | tuple | np.ndarray):
        return {action_index(mdp, entry): 1}
    if len(entry) != mdp.n_actions:
        raise InputError(
            f"state {state!r}: the policy has {len(entry)} chances for {mdp.n_actions} actions."
        )
    return dict(enumerate(entry))


def _from_weights(mdp: MDP, weights: Floats) -> Policy:
    # Where every action ends the episode in the same way, people write anything or nothing.
    indifferent = indifferent_states(mdp)[mdp.owner]
    if (missing := np.flatnonzero(np.isnan(weights) & ~indifferent)).size:
        complaint = not_a_number("policy's chance", None)
        raise InputError(f"{mdp.place(missing[0])}: {complaint}")
    totals = np.bincount(mdp.owner, weights, mdp.n_states)[mdp.owner]
    wrong = ~((weights >= 0) & (np.abs(totals - 1) <= SUM_TOLERANCE))
    if (faulty := np.flatnonzero(wrong & ~indifferent)).size:
        choice = faulty[0]
        state = mdp.states[mdp.owner[choice]]
        if totals[choice] == 0:
            raise InputError(
                f"state {state!r}: the policy lacks this state, or gives no action that it has."
            )
        raise InputError(
            f"state {state!r}: the policy's chances must be from 0 to 1 and add up to 1; "
            f"they add up to {totals[choice]:.9g}."
        )
    first = np.arange(mdp.n_choices) == mdp.table.first_choice[mdp.owner]
    return Policy.weighing(mdp, np.where(mdp.states_with(wrong)[mdp.owner], first, weights))


def indifferent_states(mdp: MDP) -> Mask:
    """States where the action cannot matter, since all of them end the episode and pay alike."""
    return structure.indifferent(mdp.n_choices, mdp.table, mdp.absorbing)


def tied_states(mdp: MDP, best: Mask) -> Mask:
    """States with several best choices, where it could matter which is made."""
    return (np.bincount(mdp.owner[best], minlength=mdp.n_states) > 1) & ~indifferent_states(mdp)

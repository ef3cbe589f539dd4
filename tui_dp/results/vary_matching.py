"""Which states and actions of two models are the same, where a setting has changed them."""

from collections.abc import Hashable, Sequence

import numpy as np

from ..base.arrays import Indices, Mask
from ..model.environment import Environment


def have_same_choices(one: Environment, other: Environment) -> bool:
    """Whether both have the same states, with the same actions, in the same order."""
    first, second = one.mdp, other.mdp
    if first is second:
        return True
    return (
        np.array_equal(first.table.first_choice, second.table.first_choice)
        and np.array_equal(first.action, second.action)
        and list(first.actions) == list(second.actions)
        and list(first.states) == list(second.states)
        and (not (one.grid and other.grid) or np.array_equal(one.grid.cells, other.grid.cells))
    )


def matching_states(old: Environment, new: Environment) -> Indices:
    """For each state of `old`, its position in `new`, or -1."""
    return _positions(_identities(old), _identities(new))


def carried_over(old: Environment, new: Environment, marked: Mask) -> Mask:
    """Marks the choices of `new` that have the state and the action of one marked in `old`."""
    states = matching_states(old, new)[old.mdp.owner[marked]]
    actions = _positions(old.mdp.actions, new.mdp.actions)[old.mdp.action[marked]]
    shared, width = (states >= 0) & (actions >= 0), new.mdp.n_actions
    pairs = new.mdp.owner.astype(np.int64) * width + new.mdp.action
    return np.isin(pairs, states[shared] * width + actions[shared])


def _positions(names: Sequence[Hashable], among: Sequence[Hashable]) -> Indices:
    places = {name: place for place, name in enumerate(among)}
    return np.array([places.get(name, -1) for name in names], np.int64)


def _identities(env: Environment) -> Sequence[Hashable]:
    """A map's states may be only numbered, and another width gives a number to another cell."""
    if env.grid and isinstance(env.mdp.states[0], int):
        return [env.grid.place(state) or state for state in range(env.mdp.n_states)]
    return env.mdp.states

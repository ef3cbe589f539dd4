"""Between a model and an agent: what the agent sees of a state, and gives for an action."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from ..base.arrays import Floats, Indices
from .environment import Environment, Observing
from .mdp import MDP


class Names:
    """Where there is no real environment, states and actions go by their names."""

    def __init__(self, mdp: MDP) -> None:
        self.mdp = mdp
        self._positions: dict[Hashable, int] = {}

    def states_of(self, observation: Any) -> tuple[Indices, Floats]:
        if not self._positions:
            self._positions = {as_key(name): state for state, name in enumerate(self.mdp.states)}
        key = as_key(observation)
        state = self._positions[key] if key in self._positions else self.mdp.index(key)
        return np.array([state]), np.ones(1)

    def observation_of(self, state: int) -> Any:
        return self.mdp.states[state]

    def real_action(self, action: int) -> Any:
        return self.mdp.actions[action]


def observing(env: Environment) -> Observing:
    """The environment's own observations and actions, or else the model's names."""
    return env.simulator if isinstance(env.simulator, Observing) else Names(env.mdp)


def as_key(thing: Any) -> Hashable:
    """An observation or an action as plain Python, so that equal ones are equal as keys."""
    if isinstance(thing, np.ndarray | np.generic):
        thing = thing.tolist()
    if isinstance(thing, Mapping):
        return frozenset((key, as_key(part)) for key, part in thing.items())
    if isinstance(thing, list | tuple):
        return tuple(map(as_key, thing))
    return thing if isinstance(thing, Hashable) else repr(thing)

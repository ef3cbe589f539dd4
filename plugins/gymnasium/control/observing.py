"""From a continuous state to its observation, and back."""

from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import ObservationWrapper, spaces

import tui_dp

from .. import real
from .lattice import Floats, Lattice

GUESSES, NEWTON_STEPS = 500, 20


class Observer:
    """`world` is a `Settable` of its own, since looking at a state means putting it there."""

    def __init__(self, world: Any, lattice: Lattice) -> None:
        self.world, self.lattice = world, lattice

    def observation(self, state: Floats) -> Any:
        """Raises InputError unless this way of looking gives what real resets and steps give."""
        if not self._is_faithful:
            raise tui_dp.InputError(
                f"the observation of {self.world.name} is not its state. Give it a method "
                "_get_obs() that returns the observation."
            )
        return self._look(state)

    def state(self, observation: Any) -> Floats:
        """The state that shows this, by Newton's method from the nearest of some guesses."""
        guesses, shown = self._guesses
        try:
            wanted = self._numbers(observation)
            state = guesses[np.abs(shown - wanted).sum(axis=1).argmin()]
        except (TypeError, ValueError, KeyError):
            raise self._unknown(observation) from None
        nudges = np.diag(0.01 * self.lattice.gaps)
        for _ in range(NEWTON_STEPS if np.isfinite(wanted).all() else 0):
            here = self._numbers(self._look(state))
            slopes = np.array([self._numbers(self._look(state + nudge)) - here for nudge in nudges])
            move, _, rank, _ = np.linalg.lstsq(slopes.T, wanted - here)
            if rank < len(state):
                break
            if np.allclose(here, wanted, 1e-5, 1e-6):
                return state  # type: ignore[no-any-return]
            state = state + move @ nudges
        raise self._unknown(observation)

    def _unknown(self, observation: Any) -> tui_dp.InputError:
        return tui_dp.InputError(
            f"the observation {observation!r:.80} does not tell the state of {self.world.name}."
        )

    @cached_property
    def _guesses(self) -> tuple[Floats, Floats]:
        low, high = self.lattice.low, self.lattice.high
        states = np.random.default_rng(0).uniform(low, high, (GUESSES, len(low)))
        return states, np.array([self._numbers(self.observation(state)) for state in states])

    @cached_property
    def _is_faithful(self) -> bool:
        for seed in range(5):
            state = self.world.reset(seed)
            try:
                ours, theirs = map(self._numbers, (self._look(state), self.world.observation))
                if not np.allclose(ours, theirs, 1e-5, 1e-6):
                    return False
            except (TypeError, ValueError):
                return False
        return True

    def _look(self, state: Floats) -> Any:
        self.world.put(state)
        core = self.world.core
        own = getattr(core, "_get_obs", None) or getattr(core, "_get_ob", None)
        seen = own() if own else state.astype(core.observation_space.dtype)
        for layer in reversed(list(real.layers(self.world.env))):
            seen = layer.observation(seen) if isinstance(layer, ObservationWrapper) else seen
        return seen

    def _numbers(self, observation: Any) -> Floats:
        return np.asarray(spaces.flatten(self.world.env.observation_space, observation), float)

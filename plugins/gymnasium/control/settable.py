"""The real environment, with a state that can be read and set, and as a simulator."""

import copy
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import tui_dp

from .. import real
from ..clock import Clock
from ..copies import copied
from ..wrappers import is_harmless
from .lattice import Floats, Lattice
from .observing import Observer


class StepResult(NamedTuple):
    """What a step led to."""

    state: Floats
    reward: float
    ended: bool
    truncated: bool
    observation: Any


class Settable:
    """A private copy of an environment. `attributes` are those of its core that hold the state."""

    def __init__(self, env: Any, attributes: list[str], options: Any, drawn: bool = False) -> None:
        self.name = type(real.core(env)).__name__
        self.attributes, self.options = attributes, options
        try:
            self.env = copied(env)
        except TypeError as error:
            raise tui_dp.InputError(
                f"{self.name} cannot be copied ({error}). Pass one that has not opened a window."
            ) from error
        self.core = real.core(self.env)
        if not drawn and vars(self.core).get("render_mode"):
            self.core.render_mode = None
        *wrappers, _ = layers = list(real.layers(self.env))
        # Wrappers that change nothing only cost time, which counts over a whole grid.
        first = next((at for at, each in enumerate(wrappers) if not is_harmless(each)), -1)
        self._layers = layers[first:]
        self.observation = real.reset(self.env, 0, options)
        self._examples = [self._example(attribute) for attribute in attributes]
        self._fresh = [dict(vars(layer)) for layer in self._layers]

    def _example(self, attribute: str) -> Any:
        """The attribute's value, whose type and shape every state that is set must keep."""
        value: Any = getattr(self.core, attribute, None)
        try:
            numeric = np.asarray(value).dtype.kind in "fiu" and np.size(value) > 0
        except ValueError:
            numeric = False
        if not numeric:
            raise tui_dp.InputError(
                f"{self.name} is continuous and has no table P. Dynamic programming needs finitely "
                f"many states. A grid can stand in for them, but `{attribute}` is not an attribute "
                "that holds numbers. Name those that hold its state, as in --set state=x,speed."
            )
        return value

    @property
    def state(self) -> Floats:
        if len(self.attributes) == 1:
            return np.array(getattr(self.core, self.attributes[0]), float).ravel()
        held = [np.ravel(getattr(self.core, attribute)) for attribute in self.attributes]
        return np.concatenate(held, dtype=float)

    @property
    def is_whole(self) -> bool:
        """Whether the state is held in whole numbers, which have nothing between them."""
        held = (np.asarray(getattr(self.core, attribute)) for attribute in self.attributes)
        return all(numbers.dtype.kind in "iu" for numbers in held)

    def put(self, state: Floats) -> None:
        """Set the state, and leave all else as it is."""
        first = 0
        for attribute, example in zip(self.attributes, self._examples, strict=True):
            value: Any
            if isinstance(example, np.ndarray):
                size = example.size
                value = state[first : first + size].reshape(example.shape).copy()
            elif isinstance(example, list | tuple):
                size = len(example)
                value = getattr(example, "_make", type(example))(state[first:][:size].tolist())
            else:
                size, value = 1, float(state[first])
            try:
                setattr(self.core, attribute, value)
            except AttributeError:
                raise tui_dp.InputError(
                    f"{self.name}.{attribute} cannot be set. Name the attributes that hold the "
                    "state, as in --set state=x,speed."
                ) from None
            first += size

    def reset(self, seed: int) -> Floats:
        self.observation = real.reset(self.env, seed, self.options)
        return self.state

    def step(self, action: Any) -> StepResult:
        """The next step of the episode, through all wrappers."""
        self.observation, reward, ended, truncated = real.step(self.env, action)
        return StepResult(self.state, reward, ended, truncated, self.observation)

    def step_from(self, state: Floats, action: Any) -> StepResult:
        """A step from this state, as if it were the first of an episode."""
        # This undoes whatever the last step noted, such as CartPole's `steps_beyond_terminated`.
        for layer, fresh in zip(self._layers, self._fresh, strict=True):
            vars(layer).update(fresh)
        self.put(state)
        observation, reward, ended, truncated = real.step(self._layers[0], action)
        return StepResult(self.state, reward, ended, truncated, observation)


class RealTask:
    """A `tui_dp.Simulator` that gives the nearest point, while its own state stays continuous."""

    made_the_table = True  # and so there is nothing to compare it with

    def __init__(
        self, world: Settable, lattice: Lattice, actions: Sequence[Any], clock: Clock
    ) -> None:
        self.world, self.lattice, self.actions = world, lattice, actions
        self.clock, self.steps = clock, 0
        self._observer = Observer(Settable(world.env, world.attributes, world.options), lattice)
        self._locate(world.state)

    def reset(self, seed: int) -> int:
        self.steps = 0
        return self._locate(self.world.reset(seed))

    def step(self, action: int) -> tuple[int, float, bool]:
        state, reward, ended, truncated, _ = self.world.step(self.actions[action])
        self.steps += 1
        if not ended:
            self.clock.watch(self.steps, truncated)
        return self._locate(state), reward, ended

    def jump(self, state: int) -> bool:
        self.world.put(self._point(state))
        self._locate(self.world.state)
        return True

    def neighbours(self) -> tuple[NDArray[np.int64], Floats]:
        """The points around the real state, and their weights."""
        return self._neighbours

    def states_of(self, observation: Any) -> tuple[NDArray[np.int64], Floats]:
        """The points around the state that shows this, and their weights."""
        return self.lattice.around(self._observer.state(observation))

    def observation_of(self, state: int) -> Any:
        return self._observer.observation(self._point(state))

    def real_action(self, action: int) -> Any:
        return copy.copy(self.actions[action])

    def _point(self, state: int) -> Floats:
        places = np.array(np.unravel_index(state, self.lattice.shape))
        return self.lattice.low + self.lattice.gaps * places  # type: ignore[no-any-return]

    def _locate(self, state: Floats) -> int:
        if not np.isfinite(state).all():
            raise tui_dp.InputError(f"the state of {self.world.name} has become {state.tolist()}.")
        self._neighbours = points, weights = self.lattice.around(state)
        return int(points[weights.argmax()])

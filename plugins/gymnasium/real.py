"""Stepping a real environment, by Gymnasium's interface or by that of the old gym."""

import copy
import inspect
import random
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

import tui_dp

from .clock import Clock
from .copies import copied


class UnknownStateError(tui_dp.InputError):
    """The real environment has shown a state that its model lacks."""


def checked_samples(samples: Any) -> int:
    if type(samples) is not int or samples < 1:
        raise tui_dp.InputError(f"samples must be a whole number above 0, not {samples!r}.")
    return samples


def layers(env: Any) -> Iterator[Any]:
    """The wrappers from the outside in, and then the environment itself."""
    yield env
    while env is not getattr(env, "unwrapped", env) and hasattr(env, "env"):
        yield (env := env.env)


def time_limits(wrappers: Sequence[Any]) -> list[int]:
    """The limit of each TimeLimit among the wrappers."""
    return [each._max_episode_steps for each in wrappers if type(each).__name__ == "TimeLimit"]


def core(env: Any) -> Any:
    """The environment inside all wrappers."""
    return getattr(env, "unwrapped", env)


def reset(env: Any, seed: int | None, options: Any = None) -> Any:
    """Reset with this seed, and give the first observation."""
    kind: Any = type(core(env))
    takes_seed = _takes_seed(kind)
    if takes_seed or hasattr(kind, "np_random_seed"):
        try:
            result = env.reset(seed=seed, **({} if options is None else {"options": options}))
        except TypeError:
            if takes_seed:
                raise
            result = env.reset()
    else:
        if callable(getattr(env, "seed", None)):
            env.seed(seed)
        result = env.reset()
    with_info = isinstance(result, tuple) and len(result) == 2 and isinstance(result[1], dict)
    return result[0] if with_info else result


@lru_cache(64)
def _takes_seed(kind: Any) -> bool:
    return hasattr(kind, "reset") and "seed" in inspect.signature(kind.reset).parameters


def step(env: Any, action: Any) -> tuple[Any, float, bool, bool]:
    """The observation, the reward, `terminated` and `truncated`."""
    observation, reward, ended, *rest = env.step(copy.copy(action))  # It may alter an array.
    if len(rest) == 2:
        return observation, _one_number(reward), bool(ended), bool(rest[0])
    # The old gym has one flag for both, and tells them apart in its info.
    info = rest[0] if rest and isinstance(rest[0], dict) else {}
    truncated = bool(info.get("TimeLimit.truncated"))
    return observation, _one_number(reward), bool(ended) and not truncated, truncated


def _one_number(reward: Any) -> float:
    if isinstance(reward, float | int):
        return float(reward)
    rewards = np.asarray(reward)
    if rewards.size != 1:
        raise tui_dp.InputError(
            f"step() gave the reward {reward!r:.80}, which is a vector. Dynamic programming needs "
            "one number: add a wrapper that weighs its parts, such as MO-Gymnasium's LinearReward."
        )
    return float(rewards.item())


def choice_of(mdp: tui_dp.MDP, state: int, action: int) -> int:
    """The choice that takes this action in this state."""
    choices = mdp.choices(state)
    actions: list[int] = mdp.action[choices.start : choices.stop].tolist()
    return choices[actions.index(action)]


def hashable(observation: Any) -> Hashable:
    """An observation as a value that can name a state."""
    if type(observation) is int:
        return observation
    if isinstance(observation, np.ndarray):
        small = observation.size <= 16 or observation.dtype == object
        return hashable(observation.tolist()) if small else observation.tobytes()
    if isinstance(observation, Mapping):
        return tuple(hashable(observation[key]) for key in sorted(observation, key=str))
    if isinstance(observation, list | tuple):
        return tuple(map(hashable, observation))
    return observation.item() if isinstance(observation, np.generic) else observation  # type: ignore[no-any-return]


def dice(env: Any) -> tuple[Any, ...]:
    """The state of every random generator in sight."""
    owned = [each for layer in layers(env) for each in vars(layer).values()]
    generators = [
        repr(each.bit_generator.state) for each in owned if isinstance(each, np.random.Generator)
    ]
    legacy: list[Any] = [
        each.get_state()
        for each in (np.random, *owned)
        if each is np.random or isinstance(each, np.random.RandomState)
    ]
    python = [
        hash(each.getstate())
        for each in (random, *owned)
        if each is random or isinstance(each, random.Random)
    ]
    return (*generators, *((state[1].tobytes(), state[2]) for state in legacy), *python)


class Real:
    """A `tui_dp.Simulator`. `locate(env, observation)` gives the model's state."""

    def __init__(
        self,
        get: Callable[[], Any],
        locate: Callable[[Any, Any], int | None],
        actions: Sequence[Any],
        observations: Sequence[Any],
        inner_states: Sequence[Hashable] | None = None,
        fixed: Mapping[str, Any] | None = None,
    ) -> None:
        self.get, self.locate, self.actions = get, locate, actions
        self.inner_states, self.fixed = inner_states, fixed
        self.observations = observations  # of each state; None for one that is never shown
        self.live: Any = None  # the user's own environment, if only that can tell the state
        self.env: Any = None
        self.made_the_table = False  # and so there is nothing to compare it with
        self.clock = Clock()
        self._idle: Any = None  # see `expect`
        self._can_end: Any = None
        self.steps, self.truncated = 0, False  # of the current episode

    def expect(self, mdp: tui_dp.MDP) -> None:
        """Learn where the model ends episodes, to tell those endings from running out of time."""
        self._idle, self._can_end = mdp.absorbing, mdp.absorbing.copy()
        self._can_end[mdp.target[mdp.endings]] = True

    def original(self) -> Any:
        """A copy of the environment for the user's own function, or None if it cannot be copied."""
        try:
            return copied(self.get())
        except TypeError:
            return None

    def reset(self, seed: int) -> int:
        self.env = self.get() if self.env is None else self.env
        self.steps, self.truncated = 0, False
        return self._state(reset(self.env, **{"seed": seed, **(self.fixed or {})}))

    def step(self, action: int) -> tuple[int, float, bool]:
        observation, reward, ended, truncated = step(self.env, self.actions[action])
        state = self._state(observation)
        self.steps += 1
        if truncated and self._idle is not None:
            # Many environments raise both flags when time is up, and some at an ordinary ending.
            ended = bool(self._idle[state] or (ended and self._can_end[state]))
        if not (ended or self.truncated):
            self.clock.watch(self.steps, truncated)
        self.truncated = self.truncated or truncated
        return state, reward, ended

    def jump(self, state: int) -> bool:
        if self.inner_states is None or not hasattr(core(self.env), "s"):
            return False
        core(self.env).s = self.inner_states[state]
        return True

    def states_of(self, observation: Any) -> tuple[Any, Any]:
        """The state that shows this, with weight 1. Raises InputError unless there is just one."""
        states = self._showing.get(hashable(observation), [])
        if self.live is not None and (now := self.locate(self.live, observation)) is None:
            raise tui_dp.InputError(
                "the environment is in a state that its model lacks. If the model is of one seed, "
                "reset with that seed."
            )
        if self.live is not None and now in states:
            states = [now]
        if not states:
            raise tui_dp.InputError(f"the observation {observation!r:.80} is not in the model.")
        if len(states) > 1:
            raise tui_dp.InputError(
                f"this observation does not tell the state: {len(states)} states show it. Pass "
                "the environment that you play in to solve(), so that its state can be read."
            )
        return np.array(states), np.ones(1)

    def observation_of(self, state: int) -> Any:
        """What step() shows in this state."""
        return copy.deepcopy(self.observations[state])

    def real_action(self, action: int) -> Any:
        """What step() takes for this action."""
        return copy.copy(self.actions[action])

    @cached_property
    def _showing(self) -> dict[Hashable, list[int]]:
        states: dict[Hashable, list[int]] = {}
        for state, observation in enumerate(self.observations):
            states.setdefault(hashable(observation), []).append(state)
        return states

    def _state(self, observation: Any) -> int:
        if (state := self.locate(self.env, observation)) is None:
            raise UnknownStateError(
                f"the environment shows {observation!r:.80}, which is not in its model."
            )
        return state

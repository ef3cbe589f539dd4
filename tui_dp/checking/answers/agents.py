"""Agents, which speak of the real environment's observations and actions.

An agent is a function, an object with `predict`, or a dict or an array that an observation indexes.
It is asked about each state, and replies with an action or with a number for each action.
"""

import inspect
from collections.abc import Callable, Collection, Hashable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from ...base.arrays import Floats
from ...base.errors import InputError
from ...base.progress import report
from ...model.environment import Environment, Observing
from ...model.observations import as_key, observing
from .q_tables import deciding_states

# A function that draws its action at random must be found out, so it is asked again and again.
LEAST_QUESTIONS = 1000
Replies = dict[int, Any]  # by state


def table_of(env: Environment, agent: Any) -> Floats | None:
    """A row for each state: a 1 for the agent's action, or its own numbers. NaN is for no entry.

    Gives None for what is no agent, and for a dict that speaks in other terms.
    """
    actions = _Actions(env)
    is_code = hasattr(agent, "predict") or callable(agent)
    if is_code:
        replies = _asked(env, _as_function(agent, actions))
    elif isinstance(agent, Mapping):
        replies = _looked_up(env, agent)
    elif _is_indexed_by_observation(env, agent):
        replies = _asked(env, lambda observation: agent[tuple(observation)])
    else:
        return None
    table = np.full((env.mdp.n_states, env.mdp.n_actions), np.nan)
    deciding = deciding_states(env)
    for state, reply in replies.items():
        if (row := actions.row(reply)) is not None:
            table[state] = row
        elif is_code:
            raise InputError(
                f"state {env.mdp.states[state]!r}: the policy gave {reply!r:.80}, which is neither "
                f"an action, such as {actions.real[0]!r}, nor a number for each action."
            )
        elif deciding[state]:
            return None
    return table if is_code or not np.isnan(table).all() else None


class _Actions:
    """Tells which of the model's actions a reply stands for."""

    def __init__(self, env: Environment) -> None:
        self.count, self.is_continuous = env.mdp.n_actions, env.is_continuous
        self.real = list(map(observing(env).real_action, range(self.count)))
        self.positions: dict[Hashable, int] = {
            name: action for action, name in enumerate(env.mdp.actions) if isinstance(name, str)
        }
        if all(isinstance(real, str) for real in self.real):
            self.positions |= {action: action for action in range(self.count)}
        self.positions |= {as_key(real): action for action, real in enumerate(self.real)}

    def position(self, reply: Any) -> int | None:
        key = as_key(reply)
        if key not in self.positions and isinstance(key, tuple) and len(key) == 1:
            key = key[0]  # a batch of one
        if key in self.positions:
            return self.positions[key]
        levels = np.asarray(self.real if self.is_continuous else [0])
        if levels.dtype.kind == "f":  # The model keeps only some levels of a continuous action.
            with suppress(TypeError, ValueError):
                gaps = levels - np.asarray(reply, float).reshape(levels.shape[1:])
                distances = (gaps.reshape(self.count, -1) ** 2).sum(axis=1)
                return int(distances.argmin()) if np.isfinite(distances).all() else None
        return None

    def row(self, reply: Any) -> Floats | None:
        """None if the reply is neither an action nor a number for each."""
        row = np.full(self.count, np.nan)
        if (action := self.position(reply)) is not None:
            row[action] = 1
            return row
        with suppress(TypeError, ValueError, OverflowError):
            if not isinstance(reply, Mapping):
                numbers = np.asarray(reply, float).reshape(self.count)
                return None if np.isnan(numbers).any() else numbers
            row[:] = np.nan if (default := _default(reply)) is None else default
            for key, number in reply.items():
                if (action := self.position(key)) is None or np.isnan(float(number)):
                    return None
                row[action] = number
            return row
        return None


def _as_function(agent: Any, actions: _Actions) -> Callable[[Any], Any]:
    if isinstance(agent, type):
        raise InputError(f"the policy is the class {agent.__name__}. Give an object of it.")
    predict = getattr(agent, "predict", agent)
    with suppress(ValueError):  # Built-in functions may have no signature.
        if "deterministic" in inspect.signature(predict).parameters:
            predict = partial(predict, deterministic=True)

    def reply_to(observation: Any) -> Any:
        reply = predict(observation)
        is_pair = isinstance(reply, tuple) and len(reply) == 2 and actions.position(reply) is None
        # Stable-Baselines3 gives the action and the state of the agent's memory.
        return reply[0] if is_pair and (hasattr(agent, "predict") or reply[1] is None) else reply

    return reply_to


def _asked(env: Environment, function: Callable[[Any], Any]) -> Replies:
    """Raises InputError if the function fails where an episode can be, or changes its mind."""
    world, states = observing(env), np.flatnonzero(deciding_states(env)).tolist()
    replies: Replies = {}
    keys: dict[int, Hashable] = {}
    questions = states * max(2, LEAST_QUESTIONS // max(len(states), 1))
    for count, state in enumerate(questions):
        report("asking the policy", count / len(questions))
        observation, place = world.observation_of(state), f"state {env.mdp.states[state]!r}"
        try:
            reply = function(observation)
        except Exception as error:
            if not env.acting[state]:
                continue
            raise InputError(f"{place}: the policy failed: {error!r:.200}") from error
        if hasattr(reply, "tolist"):  # an array or a tensor, which the agent may use again
            reply = reply.tolist()
        if keys.setdefault(state, as_key(reply)) != as_key(reply):
            raise InputError(
                f"{place}: the policy gave {replies[state]!r:.40} and then {reply!r:.40}. Turn its "
                "exploration off, or let it return the chance of each action."
            )
        replies[state] = reply
    return replies


def _looked_up(env: Environment, entries: Mapping[Any, Any]) -> Replies:
    """None at all unless most keys are observations, or pairs of one and an action."""
    world, states = observing(env), range(env.mdp.n_states)
    given = {as_key(key): entry for key, entry in entries.items()}
    keys = _keys_of_states(env, given)
    known, default = set(keys), _default(entries)
    pairs = [key for key in given if isinstance(key, tuple) and len(key) == 2]
    if given and known.isdisjoint(given) and len(pairs) == len(given):
        if default is not None:
            default = {as_key(world.real_action(a)): default for a in range(env.mdp.n_actions)}
        rows: dict[Hashable, Any] = {}
        for observation, action in pairs:
            rows.setdefault(observation, dict(default or {}))[action] = given[observation, action]
        given = rows
    if 2 * len(known.intersection(given)) < len(given):
        return {}
    replies = {}
    for state in states:
        # A name may say more than the observation, as that of a natural in Blackjack does.
        name = as_key(env.mdp.states[state])
        key = name if name in given and name not in known else keys[state]
        if (reply := given.get(key, default)) is not None:
            replies[state] = reply
    return replies


def _keys_of_states(env: Environment, given: Collection[Hashable]) -> list[Hashable]:
    """Each state's observation. A dict cannot be a key, so a table has a tuple of its values.

    Raises InputError if the `given` keys do not show in which order those stand.
    """
    seen = list(map(observing(env).observation_of, range(env.mdp.n_states)))
    plain = list(map(as_key, seen))
    if not all(isinstance(each, Mapping) for each in seen):
        return plain
    used = {*given, *(key[0] for key in given if isinstance(key, tuple) and len(key) == 2)}
    as_observed = [as_key(list(each.values())) for each in seen]
    as_named = list(map(as_key, env.mdp.states))
    fits = [len(used.intersection(keys)) for keys in (plain, as_observed, as_named)]
    if fits[1] == fits[2] > 0 and as_observed != as_named:
        key = ", ".join(f"obs[{part!r}]" for part in seen[0])
        raise InputError(
            "the policy's keys could hold the observation's parts in more than one order. "
            f"Give a function that says which, such as lambda obs: table[{key}]."
        )
    return (plain, as_observed, as_named)[fits.index(max(fits))]


def _default(entries: Mapping[Any, Any]) -> Any:
    """What a defaultdict gives for a missing key. Looking one up would add it to the dict."""
    factory = getattr(entries, "default_factory", None)
    return factory() if factory else None


def _is_indexed_by_observation(env: Environment, array: Any) -> bool:
    """Such as `Q[total, card, ace]`. With only two axes, it is a table or a picture of the map."""
    if not (isinstance(array, np.ndarray) and array.ndim > 2):
        return False
    if not isinstance(env.simulator, Observing):
        return False
    seen = as_key(env.simulator.observation_of(env.first_state))
    if not (isinstance(seen, tuple) and all(isinstance(part, int) for part in seen)):
        return False
    return array.ndim >= len(seen) and array.shape[len(seen) :] in ((), (env.mdp.n_actions,))

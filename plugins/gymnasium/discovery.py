"""The model of a finite, deterministic environment, found by stepping copies of it."""

import copy
import random
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from gymnasium import spaces

import tui_dp

from . import real
from .layouts import dressed

MAX_STATES = 20_000
TRIAL_STEPS = 3000
NEEDS = "Dynamic programming needs finitely many states and actions, and the chance of each outcome"


def discovered(env: Any, for_reset: Mapping[str, Any]) -> tui_dp.Environment:
    name = type(real.core(env)).__name__
    if not isinstance(env.action_space, spaces.Discrete) or _is_continuous(env.observation_space):
        raise tui_dp.InputError(f"{name} is continuous and has no table P. {NEEDS}.")
    actions = [int(env.action_space.start) + each for each in range(env.action_space.n)]
    first = _key(env, real.reset(env, **for_reset))
    copies = {first: copy.deepcopy(env)}

    def outcomes(state: Hashable, action: int) -> Iterator[tuple[float, Hashable, float, bool]]:
        twin = copy.deepcopy(copies[state]) if action != actions[-1] else copies[state]
        before = _dice(twin)
        observation, reward, ended = real.step(twin, action)
        if _dice(twin) != before:
            raise tui_dp.InputError(
                f"{name} draws random numbers and has no table P. {NEEDS}: give it a P."
            )
        after = _key(twin, observation)
        if action == actions[-1]:
            copies[state] = None
        if not ended:
            copies.setdefault(after, twin)
        yield 1.0, after, reward, ended

    mdp = tui_dp.MDP.explore(first, actions, outcomes, MAX_STATES)
    positions = {state: position for position, state in enumerate(mdp.states)}
    simulator = real.Real(
        lambda: env, lambda live, seen: positions.get(_key(live, seen)), actions, fixed=for_reset
    )
    notes = [
        f"{name} has no table, so its model was found by stepping it from "
        f"reset(seed={for_reset['seed']})."
    ]
    notes += _tried(name, mdp, simulator)
    return _shown(tui_dp.Environment(mdp, simulator=simulator, notes=notes), env)


def _is_continuous(space: Any) -> bool:
    if isinstance(space, spaces.Dict | spaces.Tuple):
        parts = space.spaces.values() if isinstance(space, spaces.Dict) else space.spaces
        return any(map(_is_continuous, parts))
    return isinstance(space, spaces.Box) and space.dtype.kind == "f"


def _key(env: Any, observation: Any) -> Hashable:
    """MiniGrid shows only a part of its state, but offers a digest of the whole."""
    digest = getattr(real.core(env), "hash", None)
    return digest() if callable(digest) else real.hashable(observation)


def _dice(env: Any) -> tuple[Any, ...]:
    """The state of every random generator in sight."""
    owned = [each for layer in real.layers(env) for each in vars(layer).values()]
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


def _tried(name: str, mdp: tui_dp.MDP, simulator: real.Real) -> list[str]:
    """Walk about, to see that the past does not matter. Gives notes, or refuses."""
    dice, notes = random.Random(0), set()
    best = tui_dp.solve(mdp, gamma=0.95).policy
    state, age = simulator.reset(0), 0
    for _ in range(TRIAL_STEPS):
        choices = mdp.choices(state)
        choice = choices[best[state]] if dice.random() < 0.4 else dice.choice(choices)
        try:
            seen = simulator.step(int(mdp.action[choice]))
        except tui_dp.InputError as error:
            raise tui_dp.InputError(f"{name} hides a part of its state: {error} {NEEDS}.") from None
        if not mdp.allows(choice, *seen):
            (expected,) = mdp.outcomes(choice)
            if not (
                seen[2]
                and mdp.allows(choice, seen[0], expected.reward, True)
                and seen[1] < expected.reward
            ):
                raise tui_dp.InputError(
                    f"{name} hides a part of its state: {mdp.surprise(choice, *seen)} {NEEDS}."
                )
            notes.add(
                "Its last reward shrinks with time; the model has that of the earliest arrival."
            )
        state, age = seen[0], age + 1
        if seen[2] or age == 100 or not mdp.choices(state):
            state, age = simulator.reset(0), 0
    return list(notes)


def _shown(found: tui_dp.Environment, env: Any) -> tui_dp.Environment:
    """With numbered observations, renumber the states so that `policy[observation]` works."""
    mdp, space = found.mdp, env.observation_space
    action_names = getattr(real.core(env), "actions", None)
    if (
        isinstance(action_names, type)
        and len(members := getattr(action_names, "__members__", ())) == mdp.n_actions
    ):
        found = replace(
            found,
            mdp=mdp.named(actions=[f"turn {a}" if a in ("left", "right") else a for a in members]),
        )
    if not (
        isinstance(space, spaces.Discrete)
        and space.n <= 1_000_000
        and set(mdp.states) <= set(range(space.n))
    ):
        return found
    table: dict[Hashable, Any] = {state: {} for state in range(space.n)}
    for state, row in mdp.to_table().items():
        table[mdp.states[state]] = {
            a: [(p, mdp.states[to], r, ends) for p, to, r, ends in row[a]] for a in row
        }
    assert isinstance(found.simulator, real.Real)
    found.simulator.locate = lambda _, seen: int(seen) if seen in known else None
    known, numbered = set(mdp.states), tui_dp.MDP.from_table(table).named(actions=found.mdp.actions)
    shown = dressed(replace(found, mdp=numbered, start=mdp.states[0]), real.core(env))
    if shown.grid:  # The cells that were never reached are walls.
        cells = np.where(np.isin(shown.grid.cells, list(known)), shown.grid.cells, -1)  # type: ignore[arg-type]
        shown = replace(shown, layout=replace(shown.grid, cells=cells))
    return shown

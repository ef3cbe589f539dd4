"""The model of a finite, deterministic environment, found by stepping copies of it."""

import random
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from gymnasium import spaces

import tui_dp

from . import real
from .actions import actions_in
from .approximations import (
    EARLIEST_REWARD,
    HIDDEN_DRAW,
    ONE_SEED,
    SAMPLED_START,
    approximate,
    hides_a_draw,
)
from .clock import Clock, TruncationError
from .copies import copied
from .layouts import dressed
from .long_episodes import play_long_episodes
from .rooms import Rooms

MAX_STATES = 20_000
TRIAL_STEPS, RESETS = 3000, 500
NEEDS = "Dynamic programming needs finitely many states and actions, and the chance of each outcome"


def discovered(env: Any, for_reset: Mapping[str, Any]) -> tui_dp.Environment:
    """Raises InputError if the environment is random, too large or hides its state."""
    name = type(real.core(env)).__name__
    seeds = range(for_reset["seed"], for_reset["seed"] + RESETS)
    options, stepped = for_reset["options"], f"{name} has no table, so it was explored"
    # One with a digest hides its state because its map changes with the seed.
    if not hasattr(real.core(env), "hash"):
        hidden = hides_a_draw(env, seeds, options)
        with suppress(tui_dp.InputError):  # The observation may not show all that a reset draws.
            found = _explored(env, name, seeds, options, f"{stepped} from {RESETS} resets.")
            return approximate(found, HIDDEN_DRAW) if hidden else found
    only = f"{stepped} from reset(seed={seeds[0]}). Other seeds may differ, and are not covered."
    return _explored(env, name, seeds[:1], options, only)


def _explored(env: Any, name: str, seeds: range, options: Any, note: str) -> tui_dp.Environment:
    actions = actions_in(env.action_space)
    last = len(actions) - 1
    starts, copies = Counter[Hashable](), dict[Hashable, Any]()
    rooms, shown = Rooms(), dict[Hashable, Any]()
    for seed in seeds:
        observation = real.reset(env, seed, options)
        starts[first := _key(env, observation)] += 1
        shown[first] = copied(observation)
        copies[first] = copies.get(first) or copied(env)
        rooms.note(first, real.core(env))

    # How many steps each copy has taken. Those that were truncated on the way say no more of time.
    clock, steps_to = Clock(), dict.fromkeys(starts, 0)
    both_flags: set[Hashable] = set()

    def outcomes(state: Hashable, action: int) -> Iterator[tuple[float, Hashable, float, bool]]:
        twin = copied(copies[state]) if action != last else copies[state]
        before = real.dice(twin)
        try:
            observation, reward, ended, truncated = real.step(twin, actions[action])
        except Exception as error:
            if state in steps_to:
                raise
            raise _cut_short(name, clock, f"a step beyond raised {error!r}") from error
        if ended and truncated:
            both_flags.add(state)
        if real.dice(twin) != before:
            raise tui_dp.InputError(
                f"{name} draws random numbers and has no table P. {NEEDS}: give it a P."
            )
        after = _key(twin, observation)
        shown.setdefault(after, copied(observation))
        rooms.note(after, real.core(twin))
        if action == last:
            copies[state] = None
        if not ended:
            if state in steps_to:
                clock.watch(steps_to[state] + 1, truncated)
                if after not in copies and not truncated:
                    steps_to[after] = steps_to[state] + 1
            copies.setdefault(after, twin)
        if len(copies) > MAX_STATES:
            if state not in steps_to:
                raise _cut_short(name, clock, f"over {MAX_STATES:,} states lie beyond")
            raise tui_dp.InputError(
                f"{name} has no table P, and over {MAX_STATES:,} states. Give it a P."
            )
        yield 1.0, after, reward, ended

    mdp = tui_dp.MDP.explore(list(starts), range(len(actions)), outcomes)
    positions = {state: position for position, state in enumerate(mdp.states)}
    for_reset = {"options": options} | ({"seed": seeds[0]} if len(seeds) == 1 else {})
    simulator = real.Real(
        lambda: env,
        lambda live, seen: positions.get(_key(live, seen)),
        actions,
        [shown[state] for state in mdp.states],
        fixed=for_reset,
    )
    simulator.made_the_table, simulator.clock = True, clock
    if not both_flags:  # Else an ending in the table may be only time running out.
        simulator.expect(mdp)
    ways = [ONE_SEED] if len(seeds) == 1 else []
    if len(starts) > 1:
        ways.append(SAMPLED_START)
    if _last_reward_shrinks(name, mdp, simulator):
        ways.append(EARLIEST_REWARD)
    play_long_episodes(mdp, simulator)
    layout = rooms.grid(mdp.states)
    if len(str(first)) > 40 or hasattr(real.core(env), "hash"):  # Such names would say nothing.
        mdp = mdp.named(range(mdp.n_states))
    chances = np.zeros(mdp.n_states)
    chances[: len(starts)] = [count / len(seeds) for count in starts.values()]
    found = tui_dp.Environment(mdp, chances, layout=layout, simulator=simulator, notes=[note])
    return _shown(approximate(found, *ways), env)


def _cut_short(name: str, clock: Clock, trouble: str) -> TruncationError:
    return TruncationError(
        f"{name} truncates at step {clock.limit}, before all its states are found, and {trouble}. "
        "Give it a table P, or return terminated=True where its task is over."
    )


def _key(env: Any, observation: Any) -> Hashable:
    """MiniGrid shows only a part of its state, but offers a digest of the whole."""
    digest = getattr(real.core(env), "hash", None)
    return digest() if callable(digest) else real.hashable(observation)


def _last_reward_shrinks(name: str, mdp: tui_dp.MDP, simulator: real.Real) -> bool:
    """Walk about to see. Raises InputError if the past matters in any other way."""
    dice, shrinks = random.Random(0), False
    best = tui_dp.solve(mdp, gamma=0.95).policy
    state = simulator.reset(0)
    for count in range(TRIAL_STEPS):
        if dice.random() < 0.4:
            choice = real.choice_of(mdp, state, best[state])
        else:
            choice = dice.choice(mdp.choices(state))
        try:
            seen = simulator.step(int(mdp.action[choice]))
        except TruncationError:
            raise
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
            shrinks = True
        state = seen[0]
        if seen[2] or simulator.truncated or simulator.steps == 100 or not mdp.choices(state):
            state = simulator.reset(count)
    return shrinks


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
        if found.grid:  # Where a board has room for one letter, the two turns must differ in it.
            turns = {
                f"turn {side}": f"{side} turn" for side in ("left", "right") if side in members
            }
            found = replace(found, layout=replace(found.grid, glyphs=turns))
    if not (
        isinstance(space, spaces.Discrete)
        and not hasattr(real.core(env), "hash")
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
    found.simulator.observations = range(space.n)
    found.simulator.expect(numbered)
    start = dict(zip(mdp.states, found.start_chances, strict=True))
    shown = dressed(replace(found, mdp=numbered, start=start), real.core(env))
    if shown.grid:  # The cells that were never reached are walls.
        cells = np.where(np.isin(shown.grid.cells, list(known)), shown.grid.cells, -1)  # type: ignore[arg-type]
        shown = replace(shown, layout=replace(shown.grid, cells=cells))
    return shown

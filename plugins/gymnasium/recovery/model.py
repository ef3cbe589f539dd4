"""From a search to an Environment that has been checked against real steps."""

import math
import random
import threading
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from gymnasium import spaces

import tui_dp

from .. import real
from ..actions import actions_in
from ..approximations import (
    EARLIEST_REWARD,
    HIDDEN_DRAW,
    ONE_SEED,
    SAMPLED_START,
    STATE_OUTSIDE,
    TIME_ENDS,
    approximate,
)
from ..layouts import dressed
from ..long_episodes import lasting_and_best, play_long_episodes
from ..rooms import is_minigrid
from .generators import StandIns, every_generator, state_of
from .search import BeyondLimitError, HiddenStateError, Search, Terms
from .snapshots import ConstantChangedError, Rewindable

SAMPLES, TRIAL_STEPS = 1000, 3000
FIRST_SAMPLES = 4
MOST_SURPRISE = 30  # A right model fails by chance about once in exp(30) outcomes.
WAITS = (0, 30, 300, 3000)  # steps for which an episode dawdles before it does its best


def recovered(env: Any, for_reset: Mapping[str, Any], samples: Any = None) -> tui_dp.Environment:
    """Raises InputError if the environment is too large or hides its state."""
    terms = Terms(real.checked_samples(SAMPLES if samples is None else samples))
    stand_ins = StandIns()
    world = Rewindable(env, stand_ins)

    def model(terms: Terms) -> tui_dp.Environment:
        return _model(env, _searched(world, stand_ins, for_reset, terms), for_reset)

    with _keeping_global_generators(), stand_ins.in_modules():
        # MiniGrid's agent sees only a part of the room that a reset draws.
        if is_minigrid(world.core):
            return model(terms._replace(one_seed=True))
        try:
            return model(terms)
        except HiddenStateError as error:
            with suppress(tui_dp.InputError):  # It may hide only what a reset draws.
                found = model(terms._replace(one_seed=True))
                return replace(found, notes=[*found.notes, str(error)])
            raise
        except BeyondLimitError:
            with suppress(tui_dp.InputError):
                return model(terms._replace(ends_at_limit=True))
            raise


@contextmanager
def _keeping_global_generators() -> Iterator[None]:
    """Undo the draws that no stand-in saw, unless another thread may have made them."""
    python, numpy = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        if threading.active_count() == 1:
            random.setstate(python)
            np.random.set_state(numpy)


def _searched(
    world: Rewindable,
    stand_ins: StandIns,
    for_reset: Mapping[str, Any],
    terms: Terms,
) -> Search:
    """Search, and begin again whenever something that was taken to be still has moved.

    A first search takes only a few samples, so that a model that is too large is soon refused.
    """
    taken = min(terms.samples, FIRST_SAMPLES)
    actions, watched = actions_in(world.env.action_space), list[Any]()
    others = [each for each in every_generator() if not stand_ins.owns(each)]
    while True:
        before = list(map(state_of, others))
        search = Search(world, stand_ins, actions, terms, taken, watched)
        refusal = None
        try:
            try:
                search.run(for_reset["seed"], for_reset["options"])
            except tui_dp.InputError as error:
                refusal = error
                world.check_constants()
        except ConstantChangedError:
            continue
        moved = [each for each, was in zip(others, before, strict=True) if state_of(each) != was]
        if moved and not watched:
            watched = moved
        elif refusal:
            raise refusal
        elif search.sampled_steps and taken < terms.samples:
            taken = terms.samples
        else:
            return search


def _model(env: Any, search: Search, for_reset: Mapping[str, Any]) -> tui_dp.Environment:
    def outcomes(state: Hashable, action: int) -> list[tuple[Any, ...]]:
        chances = search.rows[state][action].chances
        return [(chance, *outcome) for outcome, chance in chances.items()]

    mdp = tui_dp.MDP.explore(list(search.starts), range(len(search.actions)), outcomes)
    positions = {state: position for position, state in enumerate(mdp.states)}
    simulator = real.Real(
        lambda: env,
        lambda live, seen: positions.get(search.rooms.state(real.core(live), seen)),
        search.actions,
        [search.shown[state] for state in mdp.states],
        fixed=for_reset if search.one_seed else {"options": for_reset["options"]},
    )
    simulator.clock = search.clock
    simulator.expect(mdp)
    _check(search, mdp, simulator)
    ways = {
        ONE_SEED: search.one_seed,
        HIDDEN_DRAW: search.untried_draws,
        SAMPLED_START: search.sampled_start,
        f"steps estimated from {search.samples:,} samples each": search.sampled_steps,
        EARLIEST_REWARD: search.reward_shrinks,
        STATE_OUTSIDE: search.keeps_state_outside,
        TIME_ENDS: search.time_ends,
    }
    simulator.made_the_table = any(ways.values())
    note = f"{search.name} has no table, so its model was recovered from step() and reset()."
    if search.one_seed:
        note += f" It covers reset(seed={for_reset['seed']}), and other seeds may differ."
    layout = search.rooms.grid(mdp.states)
    if len(str(mdp.states[0])) > 40 or is_minigrid(real.core(env)):  # Such names would say nothing.
        mdp = mdp.named(range(mdp.n_states))
    chances = np.zeros(mdp.n_states)
    chances[: len(search.starts)] = list(search.starts.values())
    found = tui_dp.Environment(mdp, chances, layout=layout, simulator=simulator, notes=[note])
    return _shown(approximate(found, *(way for way, holds in ways.items() if holds)), env)


def _check(search: Search, mdp: tui_dp.MDP, simulator: real.Real) -> None:
    """Play real episodes. Raises InputError at a step that the model rules out."""
    policies = lasting_and_best(mdp)
    try:
        play_long_episodes(mdp, simulator, policies, strict=not search.sampled_steps)
        if not search.sampled_steps:
            _play(search, mdp, simulator, *policies)
    except real.UnknownStateError as error:
        if not (search.sampled_steps or search.sampled_start):
            raise HiddenStateError(f"{search.name} hides a part of its state: {error}") from None


def _play(search: Search, mdp: tui_dp.MDP, simulator: real.Real, lasting: Any, best: Any) -> None:
    """Episodes that dawdle and then do their best, and then ones that often act at random."""
    dice, allows = random.Random(0), cache(mdp.allows)

    seen: Counter[tuple[int, int, float]] = Counter()

    def episode(seed: int, wait: int, length: int, whim: float) -> int:
        state = simulator.reset(seed)
        while simulator.steps < wait + length and not mdp.absorbing[state]:
            action = (lasting if simulator.steps < wait else best)[state]
            action = dice.randrange(mdp.n_actions) if dice.random() < whim else action
            choice = mdp.choices(state)[action]
            state, reward, ended = simulator.step(action)
            if not allows(choice, state, reward, ended):
                _explain(search, mdp, simulator, choice, (state, reward, ended))
            elif not ended or not simulator.truncated:
                seen[choice, state, reward] += 1
            if ended or simulator.truncated:
                break
        return simulator.steps

    for seed, wait in enumerate(WAITS):
        episode(seed, wait, mdp.n_states, whim=0)
    steps = 0
    while steps < TRIAL_STEPS:
        steps += 1 + episode(steps, 0, 100, whim=0.6)
    if not (search.one_seed or search.reward_shrinks or search.time_is_up_at):
        _check_frequencies(search, mdp, seen)


def _check_frequencies(
    search: Search, mdp: tui_dp.MDP, seen: Counter[tuple[int, int, float]]
) -> None:
    """Raises InputError if an outcome came more often than chance can explain."""
    totals: Counter[int] = Counter()
    for (choice, _, _), times in seen.items():
        totals[choice] += times
    for (choice, state, reward), times in seen.items():
        alike = (
            each for each in mdp.outcomes(choice) if each.matches(mdp, state, reward, each.ends)
        )
        chance, share = sum(each.probability for each in alike), times / totals[choice]
        # Chernoff's bound: so large a gap has a chance of at most exp(-n * divergence).
        pairs = ((share, chance), (1 - share, 1 - chance))
        divergence = sum(p * math.log(p / max(q, 1e-300)) for p, q in pairs if p)
        if share > chance and totals[choice] * divergence > MOST_SURPRISE:
            raise tui_dp.InputError(
                f"{search.name} hides a part of its state: in real episodes, {mdp.place(choice)} "
                f"led to state {mdp.states[state]!r} with reward {reward:g} in {share:.0%} of "
                f"{totals[choice]:,} steps, where its draws give a chance of {chance:.3g}. Does it "
                "keep something in its class or its module, or use the same seed every time?"
            )


def _explain(search: Search, mdp: tui_dp.MDP, simulator: real.Real, choice: int, seen: Any) -> None:
    """Note what time explains of a step that the model lacks, or raise HiddenStateError."""
    state, reward, ended = seen
    same = [outcome for outcome in mdp.outcomes(choice) if outcome.state == state]
    if ended and any(o.matches(mdp, state, o.reward, True) and reward < o.reward for o in same):
        search.reward_shrinks = True
    elif simulator.steps == simulator.clock.limit and any(
        math.isclose(outcome.reward, reward) for outcome in same
    ):
        search.time_ends |= not simulator.truncated
    else:
        raise HiddenStateError(
            f"{search.name} hides a part of its state: at step {simulator.steps:,} of an episode, "
            f"{mdp.surprise(choice, *seen)}"
        )


def _shown(found: tui_dp.Environment, env: Any) -> tui_dp.Environment:
    """With numbered observations, put the states in their order, as a Q-table has them."""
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
    if not isinstance(space, spaces.Discrete) or is_minigrid(real.core(env)) or space.n > 1_000_000:
        return found
    numbers, known = range(space.start, space.start + space.n), set(mdp.states)
    if not known <= set(numbers):
        return found
    table: dict[Hashable, Any] = {number: {} for number in numbers}
    for state, row in mdp.to_table().items():
        table[mdp.states[state]] = {
            a: [(p, mdp.states[to], r, ends) for p, to, r, ends in row[a]] for a in row
        }
    assert isinstance(found.simulator, real.Real)
    found.simulator.locate = lambda _, seen: int(seen - space.start) if seen in known else None
    numbered = tui_dp.MDP.from_table(table).named(actions=found.mdp.actions)
    found.simulator.observations = numbers
    found.simulator.expect(numbered)
    start = dict(zip(mdp.states, found.start_chances, strict=True))
    if space.start:
        return replace(found, mdp=numbered, start=start)
    shown = dressed(replace(found, mdp=numbered, start=start), real.core(env))
    if shown.grid:  # The cells that were never reached are walls.
        cells = np.where(np.isin(shown.grid.cells, list(known)), shown.grid.cells, -1)  # type: ignore[arg-type]
        shown = replace(shown, layout=replace(shown.grid, cells=cells))
    return shown

"""From a Gymnasium environment, wrappers and all, to an Environment that is right for it."""

import random
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from gymnasium import ObservationWrapper, spaces

import tui_dp

from . import classics, real
from .actions import actions_in, as_step_takes, is_finite, named_after
from .approximations import HIDDEN_DRAW, SAMPLED_START, approximate, redraws_its_table
from .copies import copied
from .layouts import dressed
from .long_episodes import lasting_and_best, play_long_episodes
from .rooms import is_minigrid
from .wrappers import Seen, is_harmless, refusal, through

MOST_SHOWN, QUIET_EPISODES = 1000, 20  # for observations of floats to count as finite
TRIAL_STEPS = 3000
RENUMBERS = "it renumbers the states, so policy[observation] would be wrong"


def adapted(
    env: Any, for_reset: Mapping[str, Any], own: bool, grid: Mapping[str, Any]
) -> tui_dp.Environment:
    """If the environment is not our `own`, only a copy of it is ever stepped.

    `grid` has the settings that the user gave for a continuous environment.
    """
    if hasattr(env, "num_envs"):
        raise tui_dp.InputError("this is a vector of environments. Pass a single one.")
    *wrappers, core = real.layers(env)
    changing = [layer for layer in wrappers if not is_harmless(layer)]
    stock = type(core).__module__.startswith("gymnasium.envs.toy_text")
    if getattr(core, "fickle_passenger", False):
        raise tui_dp.InputError(
            "fickle_passenger is refused: whether the passenger may still change destination is "
            "hidden from both the observation and P, so no policy over observations is sure to be "
            "best."
        )

    def get() -> Any:
        with suppress(TypeError):  # Some hold a window or a lock, which cannot be copied.
            return env if own else copied(env)
        return env

    holder = next((layer for layer in (*wrappers, core) if "P" in dir(layer)), None)
    name = getattr(getattr(core, "spec", None), "id", None) or type(core).__name__
    limit = _declared_limit(wrappers, core)
    is_continuous = holder is None and _is_continuous(env) and not _repeats_itself(env, get)
    if holder is None and (is_continuous or (grid.keys() - {"samples"} and _is_continuous(core))):
        from .control.grid import on_a_grid

        return replace(on_a_grid(env, for_reset["options"], limit, **grid), name=name)
    if unknown := [setting for setting in grid if holder is not None or setting != "samples"]:
        raise tui_dp.InputError(
            f"unknown setting {unknown[0]!r} for {name}: only a continuous environment with "
            "no table gets a grid."
        )
    if holder is not None:
        outside = [
            layer for layer in wrappers[: [*wrappers, core].index(holder)] if layer in changing
        ]
        found = _from_table(holder, outside, core, get, for_reset, trusted=stock and not changing)
    elif classics.has_model(core):
        found = _from_table(classics.tabled(core), changing, core, get, for_reset, trusted=False)
        found = found if changing else classics.drawn(found, core)
    elif stock and type(core).__name__ == "BlackjackEnv" and not changing:
        from .blackjack import blackjack

        found = blackjack(core, get)
    else:
        from .recovery.model import recovered

        found = recovered(get(), for_reset, grid.get("samples"))
        if not own and is_minigrid(core) and isinstance(found.simulator, real.Real):
            found.simulator.live = env
        if changing and _is_shifted(env, core, found.mdp):
            raise refusal(changing, RENUMBERS)
    if isinstance(found.simulator, real.Real) and is_finite(getattr(env, "action_space", None)):
        found = named_after(found, found.simulator.actions)
    if isinstance(found.simulator, real.Real):
        limit = found.simulator.clock.settle(limit)
    return replace(found, step_limit=limit, name=name)


def _is_continuous(env: Any) -> bool:
    """Whether the actions or the observations cannot be listed."""
    return not is_finite(env.action_space) or _has_floats(env.observation_space)


def _repeats_itself(env: Any, get: Callable[[], Any]) -> bool:
    """Whether random play soon shows nothing new, as it does if the floats are one-hot."""
    if not is_finite(env.action_space):
        return False
    env, dice, actions = get(), random.Random(0), actions_in(env.action_space)
    seen, last_news = set[Any](), 0
    for seed in range(10 * QUIET_EPISODES):
        if len(seen) > MOST_SHOWN:
            break
        shown = {real.hashable(real.reset(env, seed))}
        for _ in range(50):
            observation, _, ended, truncated = real.step(env, dice.choice(actions))
            shown.add(real.hashable(observation))
            if ended or truncated:
                break
        if not shown <= seen:
            seen, last_news = seen | shown, seed
        elif seed - last_news == QUIET_EPISODES:
            return True
    return False


def _has_floats(space: Any) -> bool:
    if isinstance(space, spaces.Dict | spaces.Tuple):
        parts = space.spaces.values() if isinstance(space, spaces.Dict) else space.spaces
        return any(map(_has_floats, parts))
    return isinstance(space, spaces.Box) and space.dtype.kind == "f"


def _declared_limit(wrappers: list[Any], core: Any) -> int | None:
    limits = real.time_limits(wrappers)
    own_limits = (getattr(core, name, None) for name in ("max_steps", "max_episode_steps"))
    limits += [limit for limit in own_limits if isinstance(limit, int) and limit > 0]
    return min(limits, default=None)


def _is_shifted(env: Any, core: Any, mdp: tui_dp.MDP) -> bool:
    """Whether the wrappers move numbered observations away from 0, declaring it or not."""
    outer, inner = env.observation_space, getattr(core, "observation_space", None)
    if not isinstance(outer, spaces.Discrete):
        return False
    if isinstance(inner, spaces.Discrete) and inner.start != 0:
        return False  # That is the environment's own numbering, and its states are named by it.
    if outer.start != 0:
        return True
    observing = any(isinstance(layer, ObservationWrapper) for layer in real.layers(env))
    numbers = [state for state in mdp.states if isinstance(state, int)]
    return observing and not all(0 <= number < outer.n for number in numbers)


def _from_table(
    holder: Any,
    wrappers: list[Any],
    core: Any,
    get: Any,
    for_reset: Mapping[str, Any],
    trusted: bool,
) -> tui_dp.Environment:
    inner = tui_dp.MDP.from_table(holder.P)
    for space, count, what in (
        ("observation_space", inner.n_states, "states"),
        ("action_space", inner.n_actions, "actions"),
    ):
        declared = getattr(holder, space, None)
        if isinstance(declared, spaces.MultiBinary):  # Its `n` counts bits.
            continue
        if (size := getattr(declared, "n", count)) != count:
            raise tui_dp.InputError(f"P has {count} {what}, but the {space} has {size}.")
    start = next(
        (
            getattr(holder, name)
            for name in ("initial_state_distrib", "isd")
            if hasattr(holder, name)
        ),
        None,
    )
    plain = tui_dp.Environment(inner, None if start is None else np.asarray(start, float))
    actions = as_step_takes(inner.actions, getattr(holder, "action_space", None))
    seen = Seen(dressed(plain, core), list(inner.states), actions)
    for wrapper in reversed(wrappers):
        seen = through(wrapper, seen)
    env, observations, actions = seen
    if not (hasattr(core, "step") and hasattr(core, "reset")):
        return env
    positions = {
        real.hashable(observation): state for state, observation in enumerate(observations)
    }
    if len(positions) < len(observations):
        raise refusal(
            wrappers, "it shows different states alike, and DP needs to see the whole state"
        )
    shown = list(positions)
    numbered = all(isinstance(observation, int) for observation in shown)
    if numbered and shown not in (list(inner.states), list(range(inner.n_states))):
        raise refusal(wrappers, RENUMBERS)
    simulator = real.Real(
        get, lambda _, seen: positions.get(real.hashable(seen)), actions, observations, inner.states
    )
    if trusted and "step" not in vars(core):
        # Even a stock environment may have been edited, but its step() reads the same P.
        return replace(env, simulator=simulator)
    try:
        starts = Counter(
            simulator.reset(seed) for seed in range(for_reset["seed"], for_reset["seed"] + 200)
        )
    except NotImplementedError:  # Course code often has a table and nothing else.
        return env
    if start is None or not env.start_chances[list(starts)].all():
        chances = np.bincount(list(starts), list(starts.values()), inner.n_states) / starts.total()
        env = replace(env, start=chances, approximation=SAMPLED_START if len(starts) > 1 else "")
    if redraws_its_table(simulator):
        env = approximate(env, HIDDEN_DRAW)
    simulator.expect(env.mdp)
    if faults := _impossible_steps(env.mdp, simulator):
        raise refusal(wrappers, faults[0]) if wrappers else tui_dp.ModelError(faults)
    play_long_episodes(env.mdp, simulator, lasting_and_best(env.mdp))
    return replace(env, simulator=simulator)


def _impossible_steps(mdp: tui_dp.MDP, simulator: real.Real) -> list[str]:
    """Walk at random, and name the steps that the table rules out."""
    dice, faults = random.Random(0), {}
    state = simulator.reset(0)
    for count in range(TRIAL_STEPS):
        over = not (choices := mdp.choices(state))
        if not over:
            choice = dice.choice(choices)
            seen = simulator.step(int(mdp.action[choice]))
            if not mdp.allows(choice, *seen):
                faults[choice] = mdp.surprise(choice, *seen)
            state, over = seen[0], seen[2] or simulator.truncated
        if over or simulator.steps == 100:
            state = simulator.reset(count)
            # Half the walks start anywhere, since random ones seldom get far.
            if count % 2 and simulator.jump(anywhere := dice.randrange(mdp.n_states)):
                state = anywhere if not _is_over(mdp, anywhere) else simulator.reset(count)
    return list(faults.values())[:50]


def _is_over(mdp: tui_dp.MDP, state: int) -> bool:
    """What step() does after an episode has ended is nobody's promise."""
    arrivals = mdp.table.successor[mdp.target == state]
    return not (arrivals == state).any()

"""Playing the episodes that show a step limit, which short random walks would miss."""

from functools import cache
from typing import Any

import numpy as np

import tui_dp

from . import real
from .clock import ADVICE, TruncationError

STEPS = 10_000  # for each policy, beyond one for each state
EPISODES = 20  # for each policy
TRUNCATIONS = 3  # for each policy: enough to see that they come at the same step


def lasting_and_best(mdp: tui_dp.MDP) -> list[Any]:
    """The policy that lasts longest, and the one that earns most."""
    paid_to_last = mdp.paying(np.where(mdp.absorbing[mdp.owner], 0.0, 1.0))
    return [tui_dp.solve(model, gamma=0.99).policy for model in (paid_to_last, mdp)]


def play_long_episodes(
    mdp: tui_dp.MDP, simulator: real.Real, policies: list[Any], strict: bool = True
) -> None:
    """Show the simulator's clock how episodes end under these policies.

    Unless `strict`, the model is an estimate, and a step that it lacks is no fault.
    """
    for policy in policies:
        steps_left, truncations = STEPS + mdp.n_states, 0
        for seed in range(EPISODES):
            _play(mdp, simulator, policy, seed, steps_left, strict)
            steps_left -= simulator.steps
            truncations += simulator.truncated
            if truncations == TRUNCATIONS or not steps_left:
                break


def _play(
    mdp: tui_dp.MDP, simulator: real.Real, policy: Any, seed: int, steps: int, strict: bool
) -> None:
    chosen = cache(lambda state: real.choice_of(mdp, state, policy[state]))
    state = simulator.reset(seed)
    while simulator.steps < steps and not mdp.absorbing[state]:
        choice = chosen(state)
        state, reward, ended = simulator.step(int(mdp.action[choice]))
        if ended and _can_end(mdp, choice, state):
            return
        if ended and not strict:
            return
        if ended:  # Some environments say that time is up with `terminated`.
            simulator.clock.watch(simulator.steps, truncated=True)
        if ended or simulator.truncated:
            if strict and not mdp.allows(choice, state, reward, False):
                surprise = mdp.surprise(choice, state, reward, False)
                raise TruncationError(f"at the step limit, {surprise} {ADVICE}")
            return


def _can_end(mdp: tui_dp.MDP, choice: int, state: int) -> bool:
    endings = [outcome.state for outcome in mdp.outcomes(choice) if outcome.ends]
    return bool(mdp.absorbing[state]) or state in endings

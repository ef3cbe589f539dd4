"""The models that people solve by mistake, in place of the real one."""

from collections.abc import Iterator

import numpy as np

from ..base.arrays import Floats, Indices, Mask
from ..model.environment import Environment
from ..model.layout import MOVES
from ..model.mdp import MDP
from ..model.table import Outcomes


def mistaken_models(env: Environment, gamma: float) -> Iterator[tuple[str, str, MDP]]:
    """Each with the kind of mistake, and words for it."""
    mdp = env.mdp
    everything = np.arange(mdp.n_outcomes)
    rewards, ends = mdp.rewards(everything), mdp.table.successor == mdp.n_states
    mover = mdp.owner[mdp.choice_of(everything)]
    if ends.any():
        leak = (
            "value leaks through terminal states: the next state's value is added even when the "
            "episode ends"
        )
        yield "leak", leak, _altered(mdp, rewards, np.zeros_like(ends))
        if gamma < 1:
            yield (
                "leak",
                leak + ", and a terminal state pays again and again",
                _altered(mdp, rewards / np.where(ends, 1 - gamma, 1), ends),
            )
    if env.leaving:
        paid = np.append(mdp.table.reward, 0)[mdp.table.first_choice[:-1]][mdp.target]
        terminal = env.pays_on_leaving
        said = "rewards are paid on entering a state, but this environment pays on leaving it"
        yield (
            "entering",
            said,
            _altered(mdp, np.where(terminal[mover], 0, paid), ends | terminal[mdp.target]),
        )
    elif mdp.n_outcomes:
        arrives = (mdp.target != mover) & env.acting[mover]
        on_entry = np.full(mdp.n_states, -np.inf)
        np.maximum.at(on_entry, mdp.target[arrives], rewards[arrives])
        on_entry[np.isinf(on_entry)] = np.median(rewards)
        said = "rewards are paid on leaving a state, but this environment pays on entering it"
        yield (
            "leaving",
            said,
            _altered(mdp, on_entry[mover] + gamma * ends * on_entry[mdp.target], ends),
        )
        yield (
            "leaving",
            said,
            _altered(mdp, np.where(ends, on_entry[mover] + gamma * rewards, rewards), ends),
        )
    said = "the reward is discounted too: gamma * (r + V) in place of r + gamma * V"
    yield "discounted reward", said, _altered(mdp, gamma * rewards, ends)
    if mdp.n_outcomes > mdp.n_choices:
        meant, single = _intended(env, mover), np.ones(mdp.n_choices, int)
        choices = (np.diff(mdp.table.first_choice), mdp.action, single)
        sure = Outcomes(
            mdp.states,
            mdp.actions,
            *choices,
            1.0 * single,
            mdp.target[meant],
            rewards[meant],
            ends[meant],
        )
        yield "no slip", "slipping is left out: every move goes as meant", MDP.from_outcomes(sure)


def _altered(mdp: MDP, rewards: Floats, ends: Mask) -> MDP:
    choices = (np.diff(mdp.table.first_choice), mdp.action, np.diff(mdp.table.first_outcome))
    return MDP.from_outcomes(
        Outcomes(
            mdp.states, mdp.actions, *choices, mdp.table.probability, mdp.target, rewards, ends
        )
    )


def _intended(env: Environment, mover: Indices) -> Indices:
    """Each choice's outcome that follows its arrow; else the likeliest; else the middle one."""
    mdp, grid, starts = env.mdp, env.grid, env.mdp.table.first_outcome.astype(int)
    choice = mdp.choice_of(np.arange(mdp.n_outcomes))
    middle = np.arange(mdp.n_outcomes) == ((starts[:-1] + starts[1:]) // 2)[choice]
    score = mdp.table.probability.round(9) + 1e-10 * middle
    if grid and np.count_nonzero(grid.cells >= 0) == mdp.n_states:
        moves = np.array([MOVES.get(grid.glyph(action), (0, 0)) for action in mdp.actions])[
            mdp.action[choice]
        ]
        went = np.column_stack(grid.places(mdp.target)[1:]) - np.column_stack(
            grid.places(mover)[1:]
        )
        sideways = (np.abs(went).sum(axis=1) == 1) & (went != moves).any(axis=1)
        score = score + 4 * (went == moves).all(axis=1) - 2 * sideways
    return np.asarray(np.lexsort((-score, choice))[starts[:-1]])

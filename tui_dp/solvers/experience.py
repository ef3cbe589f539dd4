"""What a learner meets and keeps: a world to draw moves from, and a log of what they taught it.

A learner never reads a probability. Its Q-table has one entry for each *choice* of the model.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

import numpy as np

from ..base.arrays import Floats, Indices, Mask, frozen
from ..base.kernel import helper
from ..model.environment import Environment
from ..model.mdp import MDP

# The moves after which an episode is cut off. That biases nothing: the last update still counts
# what the next state is thought to be worth.
MOVES_IF_ENDLESS = 1_000
MOVES_IF_NO_LIMIT = 10_000
MOST_MOVES = 100_000  # whatever the environment's own step limit
MOST_LOGGED = 200_000  # updates of one episode
NO_CHOICE = -1


class Dice(Protocol):
    """NumPy's generator, which gives the same numbers in plain and in compiled loops."""

    def random(self) -> float: ...


class World(NamedTuple):
    """A model to play in. Every ending leads to the state `end`, which has no choices."""

    first_choice: Indices  # of each state
    first_outcome: Indices  # of each choice
    probability: Floats  # of each outcome, as are the next two
    reward: Floats
    successor: Indices
    starts: Indices
    start_chances: Floats  # added up, so that the last is 1
    end: int
    limit: int  # of the moves in an episode

    @classmethod
    def of(cls, env: Environment) -> World:
        mdp, table = env.mdp, env.mdp.table
        is_over = np.append(mdp.absorbing, True)
        unless_over = np.where(is_over, mdp.n_states, np.arange(mdp.n_states + 1))
        starts = np.flatnonzero(env.start_chances)
        limit = env.step_limit or (MOVES_IF_NO_LIMIT if env.can_end else MOVES_IF_ENDLESS)
        return cls(
            first_choice=np.append(table.first_choice, mdp.n_choices).astype(np.int64),
            first_outcome=table.first_outcome.astype(np.int64),
            probability=table.probability,
            reward=frozen(mdp.rewards(np.arange(mdp.n_outcomes))),
            successor=unless_over[table.successor],
            starts=unless_over[starts],
            start_chances=env.start_chances[starts].cumsum(),
            end=mdp.n_states,
            limit=int(min(limit, MOST_MOVES)),
        )


class Learner(NamedTuple):
    """What a learner needs to go on, besides its values."""

    world: World
    dice: Mapping[str, Any]  # the state of its random numbers
    memory: tuple[Indices, ...] = ()  # whatever else it remembers


class MoveLog(NamedTuple):
    """The updates of an episode, in order. Each has an entry in every field."""

    outcomes: Indices  # An outcome tells the state, the action, the reward and the next state.
    following: Indices  # the choice whose Q-value was read in the next state, if one was
    ahead: Floats  # what the next state was thought to be worth
    old: Floats
    new: Floats

    @property
    def is_whole(self) -> bool:
        return len(self.outcomes) < MOST_LOGGED


class Diary(NamedTuple):
    """Where a learner's loop counts its work, and logs as many updates as there is room for."""

    done: Indices  # the episodes and the updates
    episodes: int  # to play, unless fewer make enough updates
    enough: int
    log: MoveLog


def values_of(mdp: MDP, q: Floats) -> Floats:
    """Each state's greatest Q-value."""
    return frozen(mdp.greatest_by_state(q, if_none=0.0))


def greedy_in(mdp: MDP, q: Floats) -> Mask:
    """Marks the choices that have their state's greatest Q-value."""
    return frozen(np.asarray(q == values_of(mdp, q)[mdp.owner]))


@helper
def another_episode(diary: Diary) -> bool:
    """Whether to play one more. If so, it is counted."""
    if diary.done[0] == diary.episodes or diary.done[1] >= diary.enough:
        return False
    diary.done[0] += 1
    return True


@helper
def note(diary: Diary, outcome: int, following: int, ahead: float, old: float, new: float) -> None:
    """Count an update, and log it."""
    row, log = diary.done[1], diary.log
    diary.done[1] = row + 1
    if row < len(log.outcomes):
        log.outcomes[row], log.following[row] = outcome, following
        log.ahead[row], log.old[row], log.new[row] = ahead, old, new


@helper
def draw_start(world: World, dice: Dice) -> int:
    """The first state of an episode, found by bisection."""
    luck, low, high = dice.random(), 0, len(world.starts) - 1
    while low < high:
        middle = (low + high) // 2
        if luck < world.start_chances[middle]:
            high = middle
        else:
            low = middle + 1
    return int(world.starts[low])


@helper
def draw(chances: Floats, first: int, beyond: int, dice: Dice) -> int:
    """A position in a run of chances that add up to 1. A sure thing takes no random number."""
    if first + 1 < beyond:
        luck = dice.random() - chances[first]
        while luck >= 0 and first + 1 < beyond:
            first += 1
            luck -= chances[first]
    return first


@helper
def draw_outcome(world: World, choice: int, dice: Dice) -> int:
    """Make a choice, and see what comes of it."""
    first_outcome = world.first_outcome
    return draw(world.probability, first_outcome[choice], first_outcome[choice + 1], dice)


@helper
def any_choice(world: World, state: int, dice: Dice) -> int:
    """One of the state's choices, each as likely."""
    first, beyond = world.first_choice[state], world.first_choice[state + 1]
    return int(first + int(dice.random() * (beyond - first)))


@helper
def best_value(world: World, q: Floats, state: int) -> float:
    """The state's greatest Q-value. The end is worth 0."""
    best = 0.0 if state == world.end else -np.inf
    for choice in range(world.first_choice[state], world.first_choice[state + 1]):
        if q[choice] > best:
            best = q[choice]
    return best


@helper
def epsilon_greedy(world: World, q: Floats, state: int, epsilon: float, dice: Dice) -> int:
    """Any choice with the chance epsilon, and otherwise a best one. Ties are broken at random."""
    if dice.random() < epsilon:
        return any_choice(world, state, dice)
    best, ties = world.first_choice[state], 1
    for choice in range(best + 1, world.first_choice[state + 1]):
        if q[choice] > q[best]:
            best, ties = choice, 1
        elif q[choice] == q[best]:
            ties += 1
            if dice.random() * ties < 1:
                best = choice
    return int(best)

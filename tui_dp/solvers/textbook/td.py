"""TD(0): V(S) <- V(S) + alpha * (R + gamma * V(S') - V(S)). Sutton & Barto, section 6.1."""

from collections.abc import Iterator

import numpy as np

from ...base.arrays import Floats, Indices
from ...base.kernel import Kernel
from ..criteria import Problem
from ..experience import (
    NO_CHOICE,
    Diary,
    Dice,
    World,
    another_episode,
    draw,
    draw_outcome,
    draw_start,
    note,
)
from ..options import Options
from ..step import Step
from ..training import training


def td(chain: Problem, options: Options, step: Step) -> Iterator[Step]:
    """Follow a policy, and learn its values."""
    assert step.policy and step.learner
    choices, chances = step.policy.choices.astype(np.int64), step.policy.chances
    chances = np.ones(len(choices)) if chances is None else chances.copy()
    first = choices.searchsorted(step.learner.world.first_choice)  # of each state's among those
    return training(_learn, chain, options, step, options.learning.alpha, first, choices, chances)


@Kernel
def _learn(
    world: World, values: Floats, dice: Dice, diary: Diary,
    gamma: float, alpha: float, first: Indices, choices: Indices, chances: Floats,
) -> None:  # fmt: skip
    while another_episode(diary):
        state, moves = draw_start(world, dice), 0
        while state != world.end and moves < world.limit:
            choice = choices[draw(chances, first[state], first[state + 1], dice)]
            outcome = draw_outcome(world, choice, dice)
            old, ahead = values[state], values[world.successor[outcome]]
            values[state] = old + alpha * (world.reward[outcome] + gamma * ahead - old)
            note(diary, outcome, NO_CHOICE, ahead, old, values[state])
            state, moves = world.successor[outcome], moves + 1

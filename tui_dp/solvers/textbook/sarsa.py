"""SARSA: Q(S, A) <- Q(S, A) + alpha * (R + gamma * Q(S', A') - Q(S, A)).

A' is the action that it really takes next, so its values count the cost of exploring. Sutton &
Barto, section 6.4.
"""

from collections.abc import Iterator

from ...base.arrays import Floats
from ...base.kernel import Kernel
from ..criteria import Problem
from ..experience import (
    NO_CHOICE,
    Diary,
    Dice,
    World,
    another_episode,
    draw_outcome,
    draw_start,
    epsilon_greedy,
    note,
)
from ..options import Options
from ..step import Step
from ..training import training


def sarsa(problem: Problem, options: Options, step: Step) -> Iterator[Step]:
    """Act epsilon-greedily, and learn the values of acting so."""
    learning = options.learning
    return training(_learn, problem, options, step, learning.alpha, learning.epsilon)


@Kernel
def _learn(
    world: World, q: Floats, dice: Dice, diary: Diary,
    gamma: float, alpha: float, epsilon: float,
) -> None:  # fmt: skip
    while another_episode(diary):
        state, moves, choice = draw_start(world, dice), 0, NO_CHOICE
        if state != world.end:
            choice = epsilon_greedy(world, q, state, epsilon, dice)
        while state != world.end and moves < world.limit:
            outcome = draw_outcome(world, choice, dice)
            state, moves = world.successor[outcome], moves + 1
            old, following, ahead = q[choice], NO_CHOICE, 0.0
            if state != world.end:
                following = epsilon_greedy(world, q, state, epsilon, dice)
                ahead = q[following]
            q[choice] = old + alpha * (world.reward[outcome] + gamma * ahead - old)
            note(diary, outcome, following, ahead, old, q[choice])
            choice = following

"""Q-learning: Q(S, A) <- Q(S, A) + alpha * (R + gamma * max over a of Q(S', a) - Q(S, A)).

With planning it is Dyna-Q, which learns again from remembered moves after each real one. Sutton &
Barto, sections 6.5 and 8.2.
"""

from collections.abc import Iterator

import numpy as np

from ...base.arrays import Floats, Indices
from ...base.kernel import Kernel, helper
from ..criteria import Problem
from ..experience import (
    NO_CHOICE,
    Diary,
    Dice,
    World,
    another_episode,
    any_choice,
    best_value,
    draw_outcome,
    draw_start,
    epsilon_greedy,
    note,
)
from ..options import Options
from ..step import Step
from ..training import training

UNTRIED = -1


def q_learning(problem: Problem, options: Options, step: Step) -> Iterator[Step]:
    """Act epsilon-greedily, and learn the values of acting greedily."""
    _, alpha, epsilon, planning, _ = options.learning
    mdp = problem.mdp
    model = np.full(mdp.n_choices if planning else 0, UNTRIED)  # each choice's latest outcome
    seen = np.zeros(1 + mdp.n_states if planning else 1, np.int64)  # a count, then so many states
    return training(_learn, problem, options, step, alpha, epsilon, planning, memory=(model, seen))


@Kernel
def _learn(
    world: World, q: Floats, dice: Dice, diary: Diary,
    gamma: float, alpha: float, epsilon: float, planning: int, model: Indices, seen: Indices,
) -> None:  # fmt: skip
    while another_episode(diary):
        state, moves = draw_start(world, dice), 0
        while state != world.end and moves < world.limit:
            choice = epsilon_greedy(world, q, state, epsilon, dice)
            outcome = draw_outcome(world, choice, dice)
            _update(world, q, choice, outcome, gamma, alpha, diary)
            if planning:
                _remember(world, model, seen, state, choice, outcome)
                for _ in range(planning):
                    choice = _recall(world, model, seen, dice)
                    _update(world, q, choice, model[choice], gamma, alpha, diary)
            state, moves = world.successor[outcome], moves + 1


@helper
def _update(
    world: World, q: Floats, choice: int, outcome: int, gamma: float, alpha: float, diary: Diary
) -> None:
    old, ahead = q[choice], best_value(world, q, world.successor[outcome])
    q[choice] = old + alpha * (world.reward[outcome] + gamma * ahead - old)
    note(diary, outcome, NO_CHOICE, ahead, old, q[choice])


@helper
def _remember(
    world: World, model: Indices, seen: Indices, state: int, choice: int, outcome: int
) -> None:
    """As in the book, the model holds only what a choice led to last."""
    is_new = True
    for other in range(world.first_choice[state], world.first_choice[state + 1]):
        is_new = is_new and model[other] == UNTRIED
    if is_new:
        seen[0] += 1
        seen[seen[0]] = state
    model[choice] = outcome


@helper
def _recall(world: World, model: Indices, seen: Indices, dice: Dice) -> int:
    """Any state that was seen, and any choice that was made there."""
    state = seen[1 + int(dice.random() * seen[0])]
    choice = any_choice(world, state, dice)
    while model[choice] == UNTRIED:
        choice = any_choice(world, state, dice)
    return choice

"""Long, thin models at gamma 1, on which a careless method takes quadratic time.

The states lie in a row, and the last is terminal. Action 0 goes back, and action 1 goes forward.
Going forward is always best, so the value of state 0 is known without a solver.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse

from tui_dp import MDP

BACK, FORWARD = 0, 1
BACK_COST = 1.0
PRIZE = BACK_COST / 2  # Going back for it again does not pay, but the solver has to prove that.
PRIZE_FROM_END = 3  # This puts the prize inside a loop.
TOLL = PRIZE / 2  # The prize repays the walk from every state, so news of it must reach them all.
SLIP = 0.2  # a corridor's chance of moving the wrong way


@dataclass(frozen=True)
class Chain:
    transitions: sparse.csr_array  # row s * 2 + a holds the chances of each next state
    rewards: np.ndarray  # (states, 2)
    start_value: float

    def new_model(self) -> MDP:
        terminal = np.zeros(len(self.rewards), bool)
        terminal[-1] = True
        return MDP.from_sparse(self.transitions, self.rewards, terminal=terminal)


def moves(states: int, slip: float) -> sparse.csr_array:
    """A step goes the other way with the chance `slip`. A step off the row stays."""
    intended = (np.arange(states)[:, None] + [-1, 1]).clip(0, states - 1)
    targets = np.stack([intended, intended[:, ::-1]], axis=-1).ravel()
    chances = np.tile([1 - slip, slip], 2 * states)
    rows = np.repeat(np.arange(2 * states), 2)
    matrix = sparse.csr_array((chances, (rows, targets)), shape=(2 * states, states))
    matrix.eliminate_zeros()
    return matrix


def prize_chain(states: int, toll: float) -> Chain:
    """Sure moves and one reward near the end. The steps forward cost `toll` in all."""
    rewards = np.empty((states, 2))
    rewards[:, BACK] = -BACK_COST
    rewards[:, FORWARD] = -toll / (states - 1)
    rewards[-1 - PRIZE_FROM_END, FORWARD] += PRIZE
    return Chain(moves(states, slip=0), rewards, start_value=PRIZE - toll)


def free_corridor(states: int) -> Chain:
    """Slippery and free steps, with a reward of 1 for reaching the end."""
    rewards = np.zeros((states, 2))
    rewards[-2, BACK] = SLIP
    rewards[-2, FORWARD] = 1 - SLIP
    return Chain(moves(states, SLIP), rewards, start_value=1.0)


def costly_corridor(states: int) -> Chain:
    """Slippery steps at -1 each."""
    steps_to_next = total = 0.0
    for _ in range(states - 1):
        # After a slip, the state before has to be crossed again.
        steps_to_next = (1 + SLIP * steps_to_next) / (1 - SLIP)
        total += steps_to_next
    return Chain(moves(states, SLIP), np.full((states, 2), -1.0), start_value=-total)


CHAINS: dict[str, Callable[[int], Chain]] = {
    "a chain, free forward": partial(prize_chain, toll=0),
    "a chain, costly both ways": partial(prize_chain, toll=TOLL),
    "a corridor with free steps": free_corridor,
    "a corridor with step costs": costly_corridor,
}

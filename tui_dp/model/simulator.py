"""A model as something to play in, and as Gymnasium's table."""

import random
from bisect import bisect_left
from collections.abc import Callable

import numpy as np

from .environment import Environment
from .mdp import MDP

GymnasiumTable = dict[int, dict[int, list[tuple[float, int, float, bool]]]]


class ModelSimulator:
    """Draws outcomes from the model's table."""

    def __init__(self, env: Environment) -> None:
        self.uniform: Callable[[], float] = random.random
        starts = np.flatnonzero(env.start_chances)
        self.starts, self.cumulative = starts.tolist(), env.start_chances[starts].cumsum().tolist()
        self.columns = [column.data for column in (*env.mdp.table, env.mdp.action, env.mdp.target)]
        self.itemised = None if env.mdp.outcome_reward is None else env.mdp.outcome_reward.data
        self.state = 0

    def reset(self, seed: int) -> int:
        return self.begin(random.Random(seed).random)

    def begin(self, uniform: Callable[[], float]) -> int:
        """Draw a start state. `uniform` gives the random numbers for the whole episode."""
        self.uniform = uniform
        self.state = self.starts[bisect_left(self.cumulative, uniform(), hi=len(self.starts) - 1)]
        return self.state

    def jump(self, state: int) -> bool:
        self.state = state
        return True

    def step(self, action: int) -> tuple[int, float, bool]:
        first_choice, first_outcome, probability, successor, reward, actions, target = self.columns
        choice = first_choice[self.state]
        while actions[choice] != action:
            choice += 1
        outcome, last = first_outcome[choice], first_outcome[choice + 1] - 1
        if outcome < last:
            left = self.uniform()
            while outcome < last and (left := left - probability[outcome]) >= 0:
                outcome += 1
        self.state = target[outcome]
        paid = reward[choice] if self.itemised is None else self.itemised[outcome]
        return self.state, paid, successor[outcome] != self.state


def gymnasium_table(mdp: MDP) -> GymnasiumTable:
    """`P`, in which every state has every action. One that it lacks does what its first does.

    A state with no action loops on itself for free, as Gymnasium's terminal states do.
    """
    ends = (mdp.table.successor == mdp.n_states) | mdp.absorbing[mdp.target]
    columns = (mdp.table.probability, mdp.target, mdp.rewards(np.arange(mdp.n_outcomes)), ends)
    outcomes = list(zip(*(column.tolist() for column in columns), strict=True))
    first_choice, first_outcome = mdp.table.first_choice.tolist(), mdp.table.first_outcome.tolist()
    actions, table = mdp.action.tolist(), {}
    for state in range(mdp.n_states):
        listed = {
            actions[choice]: outcomes[first_outcome[choice] : first_outcome[choice + 1]]
            for choice in range(first_choice[state], first_choice[state + 1])
        }
        spare = next(iter(listed.values()), [(1.0, state, 0.0, True)])
        table[state] = {
            action: listed.get(action) or list(spare) for action in range(max(mdp.n_actions, 1))
        }
    return table

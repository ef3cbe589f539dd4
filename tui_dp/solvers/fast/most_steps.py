"""A bound on how long an episode can take on average, from a few sweeps and no linear solve.

The sweeps follow each state some way, and count its steps so far and its chance to have ended. What
is left takes no longer than the slowest state does, which is therefore within steps / chance. This
is the bound of sound value iteration (Quatmann and Katoen, 2018).
"""

import numpy as np

from ...base.arrays import Floats, Indices, Mask
from ...base.kernel import Kernel
from ...base.progress import report
from ...model.mdp import MDP
from ...model.structure import choices_of, outcomes_of
from ...model.table import Table

SWEEPS = 60  # They cost about as much as the few rounds of policy iteration that they may save.
LONGEST = 1e9  # steps, over which the sweeps' own rounding stays within the margin
MARGIN = 1.001


def most_steps(mdp: MDP, allowed: Mask, states: Indices, limit: float) -> float:
    """The most steps that any `allowed` choices take among these states, on average.

    Infinity unless that is soon seen to be within the limit. The states are swept in their order.
    """
    steps, ended = np.zeros(mdp.n_states + 1), np.ones(mdp.n_states + 1)
    ended[states], stuck, limit = 0.0, len(states), min(limit, LONGEST)
    for _ in range(SWEEPS):
        report("counting steps")
        stuck_before = stuck
        bound, stuck = _sweep(mdp.n_outcomes, mdp.table, allowed, states, steps, ended)
        if not stuck and bound <= limit:
            return MARGIN * bound
        if stuck and stuck == stuck_before:  # Some choices can go on for ever.
            break
    return np.inf


@Kernel
def _sweep(
    table: Table, allowed: Mask, states: Indices, steps: Floats, ended: Floats
) -> tuple[float, int]:
    """Gives the bound, and how many states have no chance to end yet. It holds if that is 0."""
    bound, stuck = 0.0, 0
    for state in states:
        most, least = 0.0, 1.0
        for choice in choices_of(table, state):
            if allowed[choice]:
                taken, chance = 1.0, 0.0
                for outcome in outcomes_of(table, choice):
                    taken += table.probability[outcome] * steps[table.successor[outcome]]
                    chance += table.probability[outcome] * ended[table.successor[outcome]]
                most, least = max(most, taken), min(least, chance)
        steps[state], ended[state] = most, least
        if least == 0:
            stuck += 1
        elif most > bound * least:
            bound = most / least
    return bound, stuck

"""At gamma 1, a best policy that is quickly seen not to wander.

Only a state on a loop can wander, so the search is made in the model of those states alone.
"""

import numpy as np

from ...base.arrays import EPSILON, Floats, Indices, Mask, entries_of, padded
from ...base.kernel import Kernel
from ...model import graph
from ...model.components import Components
from ...model.mdp import MDP
from ...model.structure import choices_of, outcomes_of
from ...model.table import Table
from .. import kernels
from .in_stages import part_of
from .most_steps import most_steps

STRICTEST_TIE = 1e-13  # a few hundred roundings; refined values are no better than that
SHORTFALL = 1e-6  # the share of a state's value that a policy may fail to earn


def prompt_policy(mdp: MDP, values: Floats) -> Indices | None:
    """The first best choices, or else those that a search finds back from the ways out of loops.

    None unless one of these is seen to take no more steps on the loops than there are states. Such
    a policy gets somewhere, and its near ties cannot add up to a loss that shows.
    """
    best = kernels.best_choices(mdp, values, 1.0, tie=STRICTEST_TIE, noise=EPSILON)
    picks, on_loop = kernels.first_of(mdp, best), np.zeros(mdp.n_states, bool)
    _mark_loops(mdp.n_states, mdp.table, mdp.components, picks, on_loop)
    states = np.flatnonzero(on_loop).astype(np.uint32)
    if not len(states):
        return picks
    choices, _ = entries_of(mdp.table.first_choice, states)
    place, no_errors = np.full(mdp.n_states + 1, -1, np.int32), np.zeros(mdp.n_states + 1)
    loops, _ = part_of(mdp, states, place, padded(values), no_errors)
    exits = loops.choices_with(np.flatnonzero(loops.table.successor == loops.n_states))
    n_loops = np.count_nonzero(np.bincount(mdp.components.number[states]))
    limit = min(mdp.n_states, SHORTFALL / STRICTEST_TIE / n_loops)

    best, is_first = best[choices], picks[states][loops.owner] == choices
    found = graph.search_back(loops, exits, best)
    resting = found[0] < 0  # These stay for ever, which is right only if that is all for nothing.
    if values[states[resting]].any() or loops.table.reward[is_first & resting[loops.owner]].any():
        return None
    # Where all rewards are gains, a state that is worth 0 has lost already, and need not hurry.
    only_gains = mdp.table.reward.min() >= 0 and mdp.table.reward.max() > 0
    is_timed = (values[states] != 0) | (not only_gains)
    for way, order in (graph.search_back(loops, exits, is_first), found):
        if len(order) < len(found[1]):
            continue
        taken = np.zeros(loops.n_choices, bool)
        taken[way[order]] = True
        if most_steps(loops, taken, order[is_timed[order]], limit) < np.inf:
            picks[states[order]] = choices[way[order]]
            return picks
    return None


@Kernel
def _mark_loops(table: Table, parts: Components, picks: Indices, on_loop: Mask) -> None:
    """Mark the states that share a component, and those that might wrongly choose to stay put."""
    for state in range(len(picks)):
        number = parts.number[state]
        if parts.first[number + 1] - parts.first[number] > 1:
            on_loop[state] = True
        elif len(choices_of(table, state)) > 1:
            for outcome in outcomes_of(table, picks[state]):
                if table.successor[outcome] == state:
                    on_loop[state] = True

"""How often a chain is in each state before it ends."""

import numpy as np

from ...base.arrays import Floats
from ...base.errors import InputError
from ...base.progress import report
from ...model import graph
from ...model.mdp import MDP
from ..elimination import HUGE
from ..kernels import TINY
from ..libraries import DENSE_STATES, TASK, System, with_solver
from ..linear import MANY_STEPS

SLOW_STEPS = 1e6  # Past this, the libraries count visits to fewer than ten digits.
MOST_ELIMINATED = 5000  # states whose visits can be found in a full matrix, of 200 MB


def visits_of(chain: MDP, gamma: float, start: Floats, steps: float = 0) -> Floats:
    """How often the chain acts in each state on average, discounted, given where it starts.

    At gamma 1 it must be sure to end. Given about how many `steps` that takes, this raises
    InputError if rounding would spoil the answer.
    """
    found = np.zeros(chain.n_states)
    states = np.flatnonzero(
        graph.reachable(chain, start > 0) & (np.diff(chain.table.first_choice) > 0)
    )
    if not len(states):
        return found
    system = System.of(chain, gamma, states)
    can_eliminate = len(states) <= MOST_ELIMINATED
    if steps > (HUGE / 1e10 if can_eliminate else MANY_STEPS / 1000):
        raise InputError(
            f"the long run is beyond floating point here, since some states take about {steps:.0e} "
            "steps to leave. Round the tiniest chances to 0, or make the model smaller."
        )
    if len(states) <= DENSE_STATES or (can_eliminate and steps > SLOW_STEPS):
        found[states] = _visits_by_elimination(system, start[states])
        return found
    # Visits flow along the moves, where values flow against them.
    arriving = np.bincount(system.column, system.chance, len(states))
    backward = System(system.column, system.row, system.chance, system.diagonal - arriving)
    found[states] = with_solver(backward, lambda solve: backward.refined(solve, start[states], 3))
    return found


def _visits_by_elimination(system: System, start: Floats) -> Floats:
    """As in `elimination.py`, nothing is subtracted, so even the rarest visits are accurate."""
    size = len(start)
    moves = np.zeros((size + 1, size + 1))  # Row 0 is the start, and column 0 the end.
    np.add.at(moves, (system.row + 1, system.column + 1), system.chance)
    moves[0, 1:], moves[1:, 0] = start, system.leak
    leaves, found = np.ones((2, size + 1))
    for last in range(size, 0, -1):
        report(TASK)
        leaves[last] = max(moves[last, :last].sum(), TINY)
        into = np.flatnonzero(moves[:last, last])
        moves[into, :last] += np.outer(moves[into, last], moves[last, :last] / leaves[last])
    for state in range(1, size + 1):
        found[state] = min(found[:state] @ moves[:state, state] / leaves[state], HUGE)
    return found[1:]

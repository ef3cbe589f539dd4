"""A chain's values by removing its states one by one, after Grassmann, Taksar and Heyman.

No chance is ever subtracted from another, so it stays accurate however long the chain takes to
end. The libraries' solvers are quicker on a tangled component, but lose all their digits at about
1e16 steps.

Both loops fill in `values` and `steps`, which are padded. The steps are those that the chain takes
on average, discounted, until no more rewards lie ahead.
"""

import heapq

import numpy as np

from ..base.arrays import Floats, Indices
from ..base.kernel import Kernel, helper
from ..model.components import Components
from ..model.structure import all_outcomes_of, choices_of
from ..model.table import Table
from .kernels import TINY

HUGE = 1e290  # Values stop here, since infinite ones would not show which choice is better.
# A library takes about as long as this many updates of an entry, for a call and for each state.
WORK_PER_CALL = 50_000
WORK_PER_STATE = 100


@Kernel
def solve_components(
    chain: Table, gamma: float, parts: Components, begin: int, place: Indices,
    values: Floats, steps: Floats,
) -> int:  # fmt: skip
    """Solve the components from `begin` on, up to one that a library would solve sooner.

    Gives the number of that one, or else their count. `place` is scratch space, all -1.
    """
    for number in range(begin, len(parts.first) - 1):
        first, end = parts.first[number], parts.first[number + 1]
        earns, leaks, doomed = False, gamma < 1, False
        for member in range(first, end):
            state = parts.states[member]
            for choice in choices_of(chain, state):
                earns |= chain.reward[choice] != 0
            for outcome in all_outcomes_of(chain, state):
                successor = chain.successor[outcome]
                if parts.number[successor] != number:
                    earns, leaks = earns or steps[successor] > 0, True
                    doomed |= values[successor] == -np.inf
        if not earns:
            continue
        if doomed or not leaks:  # It may be paid for ever.
            for member in range(first, end):
                values[parts.states[member]], steps[parts.states[member]] = -np.inf, 1.0
        elif end == first + 1:
            _solve_single(chain, gamma, parts.states[first], values, steps)
        else:
            budget = WORK_PER_STATE + WORK_PER_CALL / (end - first)
            if not _eliminate(chain, gamma, parts.states[first:end], budget, place, values, steps):
                return number
    return len(parts.first) - 1


@Kernel
def eliminate(
    chain: Table, gamma: float, states: Indices, place: Indices, values: Floats, steps: Floats
) -> None:
    """Solve these states, in this order, whatever it takes. All that they lead to is known."""
    _eliminate(chain, gamma, states, np.inf, place, values, steps)


@helper
def _solve_single(chain: Table, gamma: float, state: int, values: Floats, steps: Floats) -> None:
    value, step, leaves = chain.reward[chain.first_choice[state]], 1.0, 1 - gamma
    for outcome in all_outcomes_of(chain, state):
        successor, chance = chain.successor[outcome], gamma * chain.probability[outcome]
        if successor != state:
            value, step = value + chance * values[successor], step + chance * steps[successor]
            leaves += chance
    values[state], steps[state] = min(max(value / leaves, -HUGE), HUGE), min(step / leaves, HUGE)


@helper
def _eliminate(
    chain: Table, gamma: float, states: Indices, budget: float, place: Indices,
    values: Floats, steps: Floats,
) -> bool:  # fmt: skip
    """Each state's row is rewritten to lead only to later states; then the last is known.

    Gives up, with False, once it has updated more than `budget` entries for each state.
    """
    size = len(states)
    for here in range(size):
        place[states[here]] = here
    ends, row = np.empty(size), np.zeros(size)
    listed, begins = np.full(size, -1), np.zeros(size + 1, np.int64)
    onward, pending, work = [(0, 0.0)][:0], [0][:0], 0

    for here in range(size):
        state, listed[here] = states[here], here
        value, step, end = chain.reward[chain.first_choice[state]], 1.0, 1 - gamma
        for outcome in all_outcomes_of(chain, state):
            successor, chance = chain.successor[outcome], gamma * chain.probability[outcome]
            other = int(place[successor])
            if other < 0:
                value, step = value + chance * values[successor], step + chance * steps[successor]
                end += chance
            else:
                row[other] += chance
                if listed[other] != here:
                    listed[other] = here
                    heapq.heappush(pending, other)
        while len(pending) and pending[0] < here:
            earlier = heapq.heappop(pending)
            share, row[earlier] = row[earlier], 0.0
            value += share * values[states[earlier]]
            step, end = step + share * steps[states[earlier]], end + share * ends[earlier]
            work += begins[earlier + 1] - begins[earlier]
            for entry in range(begins[earlier], begins[earlier + 1]):
                later, part = onward[entry]
                row[later] += share * part
                if listed[later] != here:
                    listed[later] = here
                    heapq.heappush(pending, later)
        leaves, row[here] = end, 0.0  # Coming back to the state itself is no way out.
        for later in pending:
            leaves += row[later]
        leaves = max(leaves, TINY)
        for later in pending:
            onward.append((later, row[later] / leaves))
            row[later] = 0.0
        pending.clear()
        values[state], steps[state] = (
            min(max(value / leaves, -HUGE), HUGE),
            min(step / leaves, HUGE),
        )
        ends[here], begins[here + 1] = end / leaves, len(onward)
        if work > budget * (here + 1):
            break

    for state in states:
        place[state] = -1
    if here < size - 1:
        return False
    for here in range(size - 1, -1, -1):
        for entry in range(begins[here], begins[here + 1]):
            later, part = onward[entry]
            values[states[here]] += part * values[states[later]]
            steps[states[here]] += part * steps[states[later]]
    return True

"""A chain's values by removing its states one by one, after Grassmann, Taksar and Heyman.

No chance is ever subtracted from another, so it stays accurate however long the chain takes to
end. The libraries' solvers are quicker on a component that fills in, but lose all their digits
at about 1e16 steps.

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
    values[state], steps[state] = _capped(value / leaves), _capped(step / leaves)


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
    ends, row, listed = np.empty(size), np.zeros(size), np.full(size, -1)
    # The rewritten rows lie end to end, and the row at hand lists its later states after them.
    begins, onward, chances = np.zeros(size + 1, np.int64), np.empty(0, np.int64), np.empty(0)
    earlier, n_entries, work = [0][:0], 0, 0

    for here in range(size):
        if len(onward) < n_entries + size:
            onward = np.concatenate((onward, np.empty(n_entries + 2 * size, np.int64)))
            chances = np.concatenate((chances, np.empty(n_entries + 2 * size)))
        state, listed[here] = states[here], here
        value, step, end = chain.reward[chain.first_choice[state]], 1.0, 1 - gamma
        for outcome in all_outcomes_of(chain, state):
            successor, chance = chain.successor[outcome], gamma * chain.probability[outcome]
            other = int(place[successor])
            if other < 0:
                value, step = value + chance * values[successor], step + chance * steps[successor]
                end += chance
                continue
            if listed[other] != here and other < here:
                heapq.heappush(earlier, other)
            elif listed[other] != here:
                onward[n_entries], n_entries = other, n_entries + 1
            row[other], listed[other] = row[other] + chance, here

        # A move to an earlier state is replaced by that state's row.
        while len(earlier):
            gone = heapq.heappop(earlier)
            share, row[gone] = row[gone], 0.0
            value += share * values[states[gone]]
            step, end = step + share * steps[states[gone]], end + share * ends[gone]
            work += begins[gone + 1] - begins[gone]
            for entry in range(begins[gone], begins[gone + 1]):
                later = onward[entry]
                if listed[later] != here and later < here:
                    heapq.heappush(earlier, later)
                elif listed[later] != here:
                    onward[n_entries], n_entries = later, n_entries + 1
                row[later], listed[later] = row[later] + share * chances[entry], here

        leaves, row[here] = end, 0.0  # Coming back to the state itself is no way out.
        for entry in range(begins[here], n_entries):
            leaves += row[onward[entry]]
        leaves = max(leaves, TINY)
        for entry in range(begins[here], n_entries):
            chances[entry], row[onward[entry]] = row[onward[entry]] / leaves, 0.0
        values[state], steps[state] = _capped(value / leaves), _capped(step / leaves)
        ends[here], begins[here + 1] = end / leaves, n_entries
        if work > budget * (here + 1):
            break

    for state in states:
        place[state] = -1
    if here < size - 1:
        return False
    for here in range(size - 1, -1, -1):
        for entry in range(begins[here], begins[here + 1]):
            values[states[here]] += chances[entry] * values[states[onward[entry]]]
            steps[states[here]] += chances[entry] * steps[states[onward[entry]]]
    return True


@helper
def _capped(value: float) -> float:
    return min(max(value, -HUGE), HUGE)

"""At gamma 1, solve a model's components in order, so that no job is larger than one stage.

An error in the values that a stage leads to shifts its own by no more, so the bounds add up.
"""

from collections.abc import Callable

import numpy as np

from ...base.arrays import EPSILON, Floats, Indices, frozen
from ...base.errors import InputError
from ...base.kernel import Kernel, array_kernel
from ...base.progress import report
from ...model.components import Components
from ...model.mdp import MDP
from ...model.structure import all_outcomes_of, choices_of, outcomes_of
from ...model.table import Table
from ..criteria import Problem, Total
from ..estimate import Estimate, nothing_found
from ..kernels import EXTRA_ROUNDINGS

STAGE_STATES = 10_000  # From here on, Python's own calls are a small part of solving a stage.

Solver = Callable[[Problem, float, Floats | None], Estimate]  # from a tolerance and a start


class Stage(Problem):
    """Some components as a problem of their own. Their states are in a good order for sweeps."""


def solve_in_stages(mdp: MDP, tolerance: float, start: Floats | None, solve: Solver) -> Estimate:
    """The values, with the loops left to `solve`.

    Nothing need be known about the model. If a value turns out not to be finite, so is the bound.
    """
    values, errors = np.zeros((2, mdp.n_states + 1))
    order = mdp.components.states
    spans = _spans_with_loops(mdp.components, 0, mdp.n_states, STAGE_STATES)
    place = np.full(mdp.n_states + 1, -1, np.int32)
    failure = nothing_found(mdp.n_states)

    def work(states: Indices) -> int:
        return mdp.n_outcomes * len(states) // mdp.n_states

    def solve_singly(states: Indices) -> bool:
        return _solve_singly(work(states), mdp.table, states, values, errors)

    done, final, rough, share = 0, True, False, tolerance / max(len(spans), 1)
    while spans:
        begin, end = spans.pop()
        report("solving components", done / mdp.n_states)
        if not solve_singly(order[done:begin]):
            return failure
        states, done = order[begin:end], end
        columns, inherited = _part(work(states), mdp.table, states, place, values, errors)
        stage = Stage(MDP.unnamed(Table.of(*columns)), Total())
        try:
            estimate = solve(stage, share, None if start is None else start[states])
        except InputError:  # The whole model will raise it again, with its own names.
            return failure
        if estimate.rough and len(apart := _spans_with_loops(mdp.components, begin, end, 1)) > 1:
            spans, done = spans + apart, begin  # Each may be small enough for exact fractions.
            continue
        if not (estimate.error_bound < np.inf and np.isfinite(estimate.values).all()):
            return failure
        values[states], errors[states] = estimate.values, inherited + estimate.error_bound
        final, rough = final and estimate.final, rough or estimate.rough
    if not solve_singly(order[done:]):
        return failure
    return Estimate(frozen(values[:-1]), float(errors.max()), final, rough=rough)


def _spans_with_loops(parts: Components, begin: int, end: int, size: int) -> list[tuple[int, int]]:
    """Places in `parts.states[begin:end]` that cover the components of several states, last first.

    Those that begin within `size` places share a span, along with the single states between them.
    """
    starts = parts.first[parts.first.searchsorted(begin) : parts.first.searchsorted(end) + 1]
    looping = np.flatnonzero(np.diff(starts) > 1)
    begins, ends = starts[looping], starts[looping + 1]
    spans, first = [], 0
    while first < len(looping):
        last = int(begins.searchsorted(begins[first] + size)) - 1
        spans.append((int(begins[first]), int(ends[last])))
        first = last + 1
    return spans[::-1]


@Kernel
def _solve_singly(table: Table, states: Indices, values: Floats, errors: Floats) -> bool:
    """A state that can only return to itself repeats its best choice until it leaves.

    Stops, with False, at a value that is not finite.
    """
    for state in states:
        best = -np.inf if table.first_choice[state] < table.first_choice[state + 1] else 0.0
        ceiling = best  # of the true value, whichever choice is really the best
        least = best
        for choice in choices_of(table, state):
            total, size = table.reward[choice], abs(table.reward[choice])
            leaves = inherited = terms = 0.0
            for outcome in outcomes_of(table, choice):
                successor, chance = table.successor[outcome], table.probability[outcome]
                if successor != state:
                    total += chance * values[successor]
                    size += chance * abs(values[successor])
                    inherited += chance * errors[successor]
                    leaves, terms = leaves + chance, terms + 1
            if leaves:
                value = total / leaves
                error = (inherited + (2 * terms + EXTRA_ROUNDINGS) * EPSILON * size) / leaves
            else:  # It stays for ever, for nothing or for a total without end.
                value, error = total * np.inf if total else 0.0, 0.0
            if value > best:
                best, least = value, value - error
            ceiling = max(ceiling, value + error)
        if not abs(best) < np.inf:
            return False
        values[state], errors[state] = best, max(ceiling - best, best - least)
    return True


@array_kernel
def _part(
    table: Table, states: Indices, place: Indices, values: Floats, errors: Floats
) -> tuple[tuple[Indices, Indices, Floats, Indices, Floats], float]:
    """The table of these states alone. A move to any other ends, and pays that state's value.

    Also gives the largest error in what is so paid. `place` is scratch space, all -1.
    """
    n_choices = n_outcomes = 0
    for here in range(len(states)):
        place[states[here]] = here
        n_choices += len(choices_of(table, states[here]))
        n_outcomes += len(all_outcomes_of(table, states[here]))
    first_choice, reward = np.zeros(len(states) + 1, np.uint32), np.empty(n_choices)
    first_outcome = np.zeros(n_choices + 1, np.uint32)
    probability, successor = np.empty(n_outcomes), np.empty(n_outcomes, np.uint32)
    n_choices, n_outcomes, inherited = 0, 0, 0.0
    for here in range(len(states)):
        for choice in choices_of(table, states[here]):
            reward[n_choices] = table.reward[choice]
            for outcome in outcomes_of(table, choice):
                chance, target = table.probability[outcome], table.successor[outcome]
                probability[n_outcomes], successor[n_outcomes] = chance, len(states)
                if place[target] < 0:
                    reward[n_choices] += chance * values[target]
                    terms = len(outcomes_of(table, choice)) + EXTRA_ROUNDINGS
                    size = abs(values[target]) + chance * abs(table.reward[choice])
                    inherited = max(inherited, errors[target] + terms * EPSILON * size)
                else:
                    successor[n_outcomes] = place[target]
                n_outcomes += 1
            n_choices += 1
            first_outcome[n_choices] = n_outcomes
        first_choice[here + 1] = n_choices
    for state in states:
        place[state] = -1
    return (first_choice, first_outcome, probability, successor, reward), inherited

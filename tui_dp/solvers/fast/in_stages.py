"""At gamma 1, solve a model's components in order, so that no job is larger than one stage.

An error in the values that a stage leads to shifts its own by no more, so the bounds add up.
"""

from collections.abc import Callable

import numpy as np

from ...base.arrays import EPSILON, Floats, Indices, frozen
from ...base.errors import InputError
from ...base.kernel import Kernel, array_kernel, helper
from ...base.progress import report
from ...model.components import Components
from ...model.mdp import MDP
from ...model.structure import all_outcomes_of, choices_of, outcomes_of
from ...model.table import Table
from ..criteria import Problem, Total
from ..estimate import Estimate, nothing_found
from ..kernels import EXTRA_ROUNDINGS, NOISE

STAGE_STATES = 10_000  # From here on, Python's own calls are a small part of solving a stage.
NOT_FINITE = -1

Solver = Callable[[Problem, float, Floats | None], Estimate]  # from a tolerance and a start


class Stage(Problem):
    """Some components as a problem of their own. Their states are in a good order for sweeps."""


def solve_in_stages(mdp: MDP, tolerance: float, start: Floats | None, solve: Solver) -> Estimate:
    """The values. Components that their prizes do not settle are left to `solve`.

    Nothing need be known about the model. If a value turns out not to be finite, so is the bound.
    """
    values, errors = np.zeros((2, mdp.n_states + 1))
    parts = mdp.components

    def settle_from(number: int) -> int:
        return _settle_by_prizes(mdp.n_outcomes, mdp.table, parts, number, values, errors)

    number, final, rough, apart_until = settle_from(0), True, False, 0
    place = np.full(mdp.n_states + 1, -1, np.int32)
    while NOT_FINITE < number < len(parts.first) - 1:
        report("solving components", parts.first[number] / mdp.n_states)
        end = number + 1 if number < apart_until else _end_of_stage(parts, number)
        states = parts.states[parts.first[number] : parts.first[end]]
        part, inherited = part_of(mdp, states, place, values, errors)
        # Every stage but the last spans STAGE_STATES, so the shares add up to at most the whole.
        share = tolerance * max(len(states), STAGE_STATES) / (mdp.n_states + STAGE_STATES)
        try:
            estimate = solve(Stage(part, Total()), share, None if start is None else start[states])
        except InputError:  # The whole model will raise it again, with its own names.
            return nothing_found(mdp.n_states)
        if estimate.rough and end > number + 1:
            apart_until = end  # Each may be small enough for exact fractions.
            continue
        if not (estimate.error_bound < np.inf and np.isfinite(estimate.values).all()):
            return nothing_found(mdp.n_states)
        values[states], errors[states] = estimate.values, inherited + estimate.error_bound
        final, rough = final and estimate.final, rough or estimate.rough
        number = settle_from(end)
    if number == NOT_FINITE:
        return nothing_found(mdp.n_states)
    return Estimate(frozen(values[:-1]), float(errors.max()), final, rough=rough)


def _end_of_stage(parts: Components, number: int) -> int:
    """A stage goes on to the last component of several states that begins near to its first."""
    near = parts.first.searchsorted(parts.first[number] + np.uint32(STAGE_STATES))
    sizes = np.diff(parts.first[number : near + 1])
    return number + int(np.flatnonzero(sizes > 1)[-1]) + 1


@Kernel
def _settle_by_prizes(
    table: Table, parts: Components, begin: int, values: Floats, errors: Floats
) -> int:
    """Settle the components from `begin` on. Gives the first that cannot be, or else their count.

    A choice's *prize* is what it would come to if it were repeated until it left its component.
    A single state is worth its best prize. So are several, if it is free to move among them and all
    their prizes are the same, as in a puzzle that can always be won in the end.
    """
    for number in range(begin, len(parts.first) - 1):
        first, end = parts.first[number], parts.first[number + 1]
        best = ceiling = best_floor = -np.inf
        worst = lowest_floor = np.inf
        for member in range(first, end):
            for choice in choices_of(table, parts.states[member]):
                prize, error, leaves = _prize(table, parts.number, number, choice, values, errors)
                if prize > best:
                    best, best_floor = prize, prize - error
                ceiling = max(ceiling, prize + error)
                if leaves > 0 or prize != 0:  # Any other choice is a free move within.
                    worst, lowest_floor = min(worst, prize), min(lowest_floor, prize - error)
            all_same = abs(best) < np.inf and best - worst <= NOISE * abs(best)
            if end > first + 1 and not all_same:
                return number
        if worst == np.inf and best == -np.inf:  # It has no choice at all.
            continue
        if not abs(best) < np.inf:
            return NOT_FINITE
        floor = best_floor if end == first + 1 else min(best_floor, lowest_floor)
        for member in range(first, end):
            state = parts.states[member]
            values[state], errors[state] = best, max(ceiling - best, best - floor)
    return len(parts.first) - 1


@helper
def _prize(
    table: Table, component: Indices, own: int, choice: int, values: Floats, errors: Floats
) -> tuple[float, float, float]:
    """A choice's prize, the most that it can be wrong by, and the choice's chance to leave."""
    total, size = table.reward[choice], abs(table.reward[choice])
    leaves = inherited = terms = 0.0
    for outcome in outcomes_of(table, choice):
        successor, chance = table.successor[outcome], table.probability[outcome]
        if component[successor] != own:
            total += chance * values[successor]
            size += chance * abs(values[successor])
            inherited += chance * errors[successor]
            leaves, terms = leaves + chance, terms + 1
    if not leaves:  # It stays for ever, for nothing or for a total without end.
        return total * np.inf if total else 0.0, 0.0, leaves
    error = inherited + (2 * terms + EXTRA_ROUNDINGS) * EPSILON * size
    return total / leaves, error / leaves, leaves


def part_of(
    mdp: MDP, states: Indices, place: Indices, values: Floats, errors: Floats
) -> tuple[MDP, float]:
    """The model of these states alone. A move to any other ends, and pays that state's value.

    Also gives the largest error in what is so paid. `place` is scratch space, all -1.
    """
    work = mdp.n_outcomes * len(states) // mdp.n_states
    columns, inherited = _part(work, mdp.table, states, place, values, errors)
    return MDP.unnamed(Table.of(*columns)), inherited


@array_kernel
def _part(
    table: Table, states: Indices, place: Indices, values: Floats, errors: Floats
) -> tuple[tuple[Indices, Indices, Floats, Indices, Floats], float]:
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

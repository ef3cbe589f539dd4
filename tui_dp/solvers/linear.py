"""The exact values of a policy: a linear system."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import EPSILON, Floats, Indices, Mask, entries_of, starts_of
from ..base.kernel import LONG
from ..model import graph
from ..model.mdp import MDP
from .elimination import eliminate, solve_components
from .kernels import EXTRA_ROUNDINGS
from .libraries import Iterating, Solver, System, rank_of, with_solver

MANY_STEPS = 1e13  # Past this, refining cannot mend what the libraries lose to rounding.
STEPS_MARGIN = 1.01  # The expected steps are refined only once, so allow for 1% of error.
LEAST_STEPS = 0.99  # Every state takes a step, so a solver that finds fewer has broken down.
PASSES = 3  # over the outcomes, that eliminating the states of a typical chain comes to
TANGLED_SHARE = 0.1  # A library solves fewer of the states within a few passes over them all.


def classify(chain: MDP) -> tuple[Mask, Mask]:
    """At gamma 1, the states that have rewards ahead, and those that may be paid for ever."""
    earning = graph.ways_to(chain, chain.table.reward != 0) >= 0
    leaves = chain.choices_with(np.flatnonzero(~np.append(earning, False)[chain.table.successor]))
    stuck = earning & (graph.ways_to(chain, leaves) < 0)
    return earning, graph.ways_to(chain, stuck[chain.owner]) >= 0 if stuck.any() else stuck


class Evaluation(NamedTuple):
    values: Floats  # At gamma 1, a state that may be paid for ever gets minus infinity.
    steps: float  # the most that the chain takes on average, discounted
    tangled: bool  # whether a large component took a library


class TangledError(Exception):
    """A large component needs a library, and the caller has a quicker way."""


def evaluate(chain: MDP, gamma: float, tangles: bool = True) -> Evaluation:
    """Solve the components in order: by eliminating their states, or else with a library.

    Unless it may take on `tangles`, raises TangledError if the chain is tangled.
    """
    values, steps = np.zeros((2, chain.n_states + 1))
    parts, place = chain.components, np.full(len(values), -1)

    def solve_from(number: int) -> int:
        work = PASSES * chain.n_outcomes
        return solve_components(work, chain.table, gamma, parts, number, place, values, steps)

    number, tangled = solve_from(0), False
    while number < len(parts.first) - 1:
        states = np.sort(parts.members(number))
        tangled |= len(states) > TANGLED_SHARE * chain.n_states
        if tangled and not tangles:
            raise TangledError
        _solve_together(chain, gamma, states, values, steps)
        number = solve_from(number + 1)
    return Evaluation(values[:-1], STEPS_MARGIN * float(steps.max()) + 1, tangled)


def _solve_together(
    chain: MDP, gamma: float, states: Indices, values: Floats, steps: Floats
) -> None:
    """Fill in the values and steps of these states, given those of all that they lead to."""
    system = System.of(chain, gamma, states)
    values[states] = steps[states] = 0
    table, choices = chain.table, chain.table.first_choice[states]
    outcomes, counts = entries_of(table.first_outcome, choices)

    def once_left(known: Floats) -> Floats:
        terms = table.probability[outcomes] * known[table.successor[outcomes]]
        return gamma * np.add.reduceat(terms, starts_of(counts)[:-1])

    reward, delay = table.reward[choices] + once_left(values), 1 + once_left(steps)

    def by_library(solve: Solver) -> bool:
        steps[states] = found = system.refined(solve, delay, 1)
        if not found.min() > LEAST_STEPS:
            steps[states] = np.inf
        # Where the factors would fill in, eliminating would take hours.
        trusted = steps[states].max() < MANY_STEPS or isinstance(solve, Iterating)
        if trusted:
            values[states] = system.refined(solve, reward, 5)
        return trusted

    if not with_solver(system, by_library):
        order = states[np.argsort(rank_of(system))].astype(np.uint32)
        work = min(len(states) ** 3 // 3, 2 * LONG)  # At worst, since the fill is not known.
        eliminate(work, chain.table, gamma, order, np.full(len(values), -1), values, steps)


def error_of(chain: MDP, values: Floats) -> float:
    """How far these are from the values of a chain that takes under `MANY_STEPS`, at gamma 1.

    Rounding leaves residuals of both signs, which mostly cancel. So they are added up with their
    signs, and only the rounding of that sum at its worst.
    """
    unknown = classify(chain)[0]
    if values[~unknown].any() or not unknown.any():
        return np.inf
    system, reward = (
        System.of(chain, 1.0, np.flatnonzero(unknown)),
        chain.table.reward[unknown[chain.owner]],
    )
    noise = (chain.width + EXTRA_ROUNDINGS) * EPSILON

    def largest_error(solve: Solver) -> float:
        residual, terms = system.residual(reward, values[unknown])
        error = solve(residual)
        rest, more_terms = system.residual(residual, error)
        doubt = system.refined(solve, np.abs(rest) + noise * (terms + more_terms), 2)
        return float((np.abs(error) + 1.1 * np.abs(doubt)).max())

    return with_solver(system, largest_error)

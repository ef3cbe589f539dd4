"""The exact values of a policy: a linear system."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Indices, Mask, entries_of, starts_of
from ..base.kernel import LONG
from ..model import graph
from ..model.mdp import MDP
from .elimination import eliminate, solve_components
from .estimate import largest
from .libraries import Iterating, Solver, System, rank_of, with_solver

MANY_STEPS = 1e13  # Past this, refining cannot mend what the libraries lose to rounding.
LEAST_STEPS = 0.99  # Every state takes a step, so a solver that finds fewer has broken down.
PASSES = 3  # over the outcomes, that eliminating the states of a typical chain comes to
CANCELLED = 1e-12  # of the rewards that cancel in a value: what their rounding can leave in it
MOST_CANCELLED = 1000  # Cancelling excuses no more than three digits.
LARGE_SHARE = 0.1  # A library solves fewer of the states within a few passes over them all.


def classify(chain: MDP) -> tuple[Mask, Mask]:
    """At gamma 1, the states that have rewards ahead, and those that may be paid for ever."""
    earning = graph.ways_to(chain, chain.table.reward != 0) >= 0
    leaves = chain.choices_with(np.flatnonzero(~np.append(earning, False)[chain.table.successor]))
    stuck = earning & (graph.ways_to(chain, leaves) < 0)
    return earning, graph.ways_to(chain, stuck[chain.owner]) >= 0 if stuck.any() else stuck


class Evaluation(NamedTuple):
    values: Floats  # At gamma 1, a state that may be paid for ever gets minus infinity.
    steps: Floats  # on average, discounted, until no more rewards lie ahead
    factorised: bool  # whether a large component took a library


class FillInError(Exception):
    """A large component needs a library, and the caller has a quicker way."""


def evaluate(chain: MDP, gamma: float, may_factorise: bool = True) -> Evaluation:
    """Solve the components in order: by eliminating their states, or else with a library.

    Unless it `may_factorise`, raises FillInError where a large component would need that.
    """
    values, steps = np.zeros((2, chain.n_states + 1))
    parts, place = chain.components, np.full(len(values), -1)

    def solve_from(number: int) -> int:
        work = PASSES * chain.n_outcomes
        return solve_components(work, chain.table, gamma, parts, number, place, values, steps)

    number, factorised = solve_from(0), False
    while number < len(parts.first) - 1:
        states = np.sort(parts.members(number))
        factorised |= len(states) > LARGE_SHARE * chain.n_states
        if factorised and not may_factorise:
            raise FillInError
        _solve_together(chain, gamma, states, values, steps)
        number = solve_from(number + 1)
    return Evaluation(values[:-1], steps[:-1], factorised)


def are_within(share: float, errors: Floats, values: Floats, chain: MDP, gamma: float) -> bool:
    """Whether each error is within this share of its own value, or else of 1.

    Where the rewards that the chain collects cancel, their rounding is allowed for too.
    """
    allowed = share * np.maximum(np.abs(values), min(largest(values), 1))
    if (errors <= allowed).all() or not np.isfinite(errors).all():
        return bool((errors <= allowed).all())
    stakes = evaluate(chain.paying(np.abs(chain.table.reward)), gamma).values
    allowed += np.minimum(CANCELLED * np.abs(stakes), MOST_CANCELLED * allowed)
    return bool((errors <= allowed).all())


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

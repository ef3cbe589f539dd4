"""The fast solver: the quickest sound method for the model's structure, with a proven bound."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..base.arrays import Floats, Indices, frozen
from ..base.kernel import Kernel
from ..base.progress import report
from ..model.mdp import MDP
from ..model.policy import Policy
from ..model.table import Table
from . import bellman, linear
from .dijkstra import dijkstra
from .loops import refuse_unsettled
from .mixing import mixing
from .outward import MAX_WIDTH, first_guess, outward
from .problem import Estimate, Problem, largest


def optimise(problem: Problem, tolerance: float, start: Floats | None = None) -> Estimate:
    """Values within `tolerance` of the optimum, or as near as floating point allows."""
    mdp = problem.mdp
    if problem.gamma < 1:
        return _optimise(problem, tolerance, start)
    trapped = problem.trapped
    if trapped.any():
        risky = mdp.choices_with(np.flatnonzero(np.append(trapped, False)[mdp.table.successor]))
        safe = Problem(mdp.keeping(np.flatnonzero(~risky & ~trapped[mdp.owner])), 1.0)
        start = None if start is None else np.where(trapped, 0.0, start)
        values, bound = _optimise(safe, tolerance, start)
        estimate = Estimate(frozen(np.where(trapped, -np.inf, values)), bound)
    else:
        estimate = _optimise(problem, tolerance, start)
    refuse_unsettled(mdp, problem.loops, estimate.values)
    return estimate


def optimum(problem: Problem, start: Floats | None = None) -> Estimate:
    """The optimal values to rounding accuracy, tiny ones included. They are found once."""
    if problem.optimum is None:
        problem.optimum = optimise(problem, 0.0, start)
    return problem.optimum


def _optimise(problem: Problem, tolerance: float, start: Floats | None) -> Estimate:
    values = None
    for values, residual in _attempts(problem, tolerance, start):
        bound = problem.error_bound(values, residual)
        if not bound <= tolerance or not tolerance:
            residual, only_rounding = bellman.residual(problem.mdp, values, problem.gamma)
            bound = problem.error_bound(values, residual)
            at_floor = bound <= tolerance or (only_rounding and bound <= 1e-9 * largest(values))
            if not at_floor:
                continue
        return Estimate(frozen(values[:-1]), bound)
    return _iterate_policies(problem, values)


def _attempts(
    problem: Problem, tolerance: float, start: Floats | None
) -> Iterator[tuple[Floats, float]]:
    """The iterative methods that suit the model, likeliest first: padded values and a residual."""
    mdp, gamma = problem.mdp, problem.gamma
    if not mdp.n_choices:
        yield np.zeros(mdp.n_states + 1), 0.0
    if gamma == 1 and problem.loops.cost <= 0:
        return  # A residual proves nothing where steps are free.
    if mdp.n_outcomes == mdp.n_choices:
        yield dijkstra(mdp, gamma)

    def goal(values: Floats) -> float:
        return 0.9 * tolerance * 1e-30 / problem.error_bound(values, 1e-30)

    known = None if start is None else bellman.padded(start)
    width = _longest_row(mdp.n_choices, mdp.table.first_outcome)
    if gamma < 1 and (width > MAX_WIDTH or mdp.endless):
        yield mixing(mdp, gamma, width, 0.9 * tolerance * (1 - gamma), known)
    if width <= MAX_WIDTH:
        yield outward(mdp, gamma, width, goal, known)


@Kernel
def _longest_row(starts: Indices) -> int:
    longest = 0
    for row in range(len(starts) - 1):
        longest = max(longest, np.int64(starts[row + 1] - starts[row]))  # type: ignore[assignment]
    return longest


def _iterate_policies(problem: Problem, start: Floats | None) -> Estimate:
    """Policy iteration with exact evaluation: slower, but it does not mind slow mixing."""
    mdp, gamma = problem.mdp, problem.gamma
    picks: Indices = first_guess(mdp, gamma)[1]
    if start is not None and np.isfinite(start).all():
        picks = problem.improve(picks, start[:-1])[0]
    values, steps = np.full(mdp.n_states, -np.inf), np.inf
    tried: set[int] = set()
    while (key := hash(picks.tobytes())) not in tried:
        report("solving exactly")
        tried.add(key)
        better, duration = linear.evaluate(Policy.picking(picks).chain(mdp), gamma)
        # Only rounding can make an improvement worse, so there is then no more to be had.
        if np.isfinite(values).all() and not (better >= values - 1e-9 * largest(values)).all():
            break
        values, steps = np.where(np.isnan(better), -np.inf, better), duration
        picks = problem.improve(picks, values)[0]
    if not np.isfinite(values).all():
        return Estimate(frozen(values), np.inf)
    residual = bellman.residual(mdp, bellman.padded(values), gamma)[0]
    bound = min(problem.error_bound(values, residual), residual * steps if residual else 0.0)
    if gamma == 1 and bound > 1e-9 * largest(values) and mdp.n_choices > mdp.n_states:
        # The last policy is slow, but one that ties with it may not be.
        shortfall = residual + 4 * bellman.NOISE * (largest(values) + largest(mdp.table.reward))
        bound = min(bound, shortfall * _fewest_steps(problem, values))
    return Estimate(frozen(values), bound)


def _fewest_steps(problem: Problem, values: Floats) -> float:
    """At least the expected steps, from any state, of some policy that makes only best choices."""
    mdp = problem.mdp
    best = bellman.best_choices(mdp, values, 1.0, tie=bellman.NOISE)
    resting = (values == 0) & (problem.loops.rest >= 0)
    tied = mdp.keeping(np.flatnonzero(best & ~resting[mdp.owner]))
    table = tied.table
    over = np.append(np.diff(table.first_choice) == 0, True)[table.successor]
    race = replace(
        tied,
        table=Table.of(
            *table[:3], np.where(over, mdp.n_states, table.successor), -np.ones(tied.n_choices)
        ),
    )
    steps, error = roughly(race)
    return float(-steps.min() + error)


def roughly(race: MDP) -> Estimate:
    """A model in which every step costs at least 1, to about five digits."""
    return optimise(Problem(race, 1.0), 1e-5 * largest(first_guess(race, 1.0)[0]) + 1e-9)

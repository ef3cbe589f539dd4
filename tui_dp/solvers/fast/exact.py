"""Policy iteration with a linear solve: slower than sweeps, but it does not mind slow mixing."""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Indices
from ...base.kernel import Kernel
from ...base.progress import report
from ...model.policy import Policy
from ...model.structure import choices_of
from ...model.table import Table
from .. import linear
from ..estimate import NEAR_ENOUGH, largest
from ..kernels import NOISE, TINY, magnitude, q_value
from ..problem import Problem
from .guess import first_guess
from .outward import MAX_WIDTH, look_ahead

SWEEPS_AHEAD = 4  # Together they cost about as much as eliminating the states of a policy.


class Evaluated(NamedTuple):
    picks: Indices
    values: Floats
    steps: float  # the most that the policy takes on average
    tangled: bool  # whether its linear system took a library


def iterate_policies(problem: Problem, start: Floats | None, tangles: bool) -> Evaluated:
    """The best policy. Without `tangles`, raises TangledError at a tangled policy."""
    mdp, criterion = problem.mdp, problem.criterion
    tried: set[int] = set()

    def evaluate(picks: Indices) -> Evaluated:
        report("solving exactly")
        tried.add(hash(picks.tobytes()))
        found = linear.evaluate(Policy.picking(picks).chain(mdp), problem.gamma, tangles)
        values = np.where(np.isnan(found.values), -np.inf, found.values)
        return Evaluated(picks, values, found.steps, found.tangled)

    def advance(picks: Indices) -> Evaluated | None:
        """None unless this policy is new and no worse, which only rounding can make it."""
        if hash(picks.tobytes()) in tried:
            return None
        new, old = evaluate(picks), current.values
        no_worse = new.values >= old - NEAR_ENOUGH * largest(old)
        return new if no_worse.all() or not np.isfinite(old).all() else None

    guess = first_guess(mdp, problem.gamma)[1]
    if start is None or not np.isfinite(start).all():
        current = evaluate(guess)
    else:
        current = evaluate(criterion.improve(guess, start)[0])
        if current.steps > linear.MANY_STEPS:  # Unfinished values can lead away from the end.
            tried.clear()
            current = evaluate(guess)

    # Looking ahead may take a loop for as good as its way out, so the plain step has the last word.
    looks_ahead = True
    while True:
        better = None
        if looks_ahead and np.isfinite(current.values).all():
            better = advance(_ahead(problem, current))
            looks_ahead = better is not None
        better = better or advance(criterion.improve(current.picks, current.values)[0])
        if better is None:
            return current
        current = better


def _ahead(problem: Problem, current: Evaluated) -> Indices:
    """The policy after some sweeps, in which better choices show from further off."""
    mdp, gamma = problem.mdp, problem.gamma
    picks, values = current.picks.copy(), np.append(current.values, 0.0)
    for _ in range(SWEEPS_AHEAD):
        if not _improve(mdp.n_outcomes, mdp.table, gamma, picks, values):
            break
    if current.tangled and mdp.width <= MAX_WIDTH and not np.array_equal(picks, current.picks):
        further = look_ahead(mdp, gamma, values[:-1], picks)  # The next solve will be dear.
        return problem.criterion.improve(picks, further)[0]
    return picks


@Kernel
def _improve(table: Table, gamma: float, picks: Indices, values: Floats) -> int:
    """Back up each state in place, and count those that switch for more than rounding."""
    switched = 0
    for state in range(len(picks)):
        if picks[state] < 0:
            continue
        best, leader, kept = -np.inf, picks[state], -np.inf
        for choice in choices_of(table, state):
            value = q_value(table, choice, gamma, values)
            kept = value if choice == picks[state] else kept
            leader, best = np.int64(choice) if value > best else leader, max(best, value)
        if best > kept and best - kept > NOISE * magnitude(table, leader, gamma, values) + TINY:
            picks[state], kept, switched = leader, best, switched + 1
        values[state] = kept
    return switched

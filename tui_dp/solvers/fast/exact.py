"""Policy iteration with a linear solve: slower than sweeps, but it does not mind slow mixing."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Indices
from ...base.kernel import Kernel
from ...base.progress import report
from ...model.mdp import MDP
from ...model.policy import Policy
from ...model.structure import choices_of
from ...model.table import Table
from .. import linear
from ..bellman import q_value
from ..criteria import Problem
from ..estimate import NEAR_ENOUGH, largest
from ..kernels import NOISE, TINY, greedy_choices, magnitude
from .guess import first_guess
from .outward import MAX_WIDTH, look_ahead

SWEEPS_AHEAD = 4  # Together they cost about as much as eliminating the states of a policy.

Improver = Callable[[Indices, Floats], Indices]  # from a policy and its values


class Evaluated(NamedTuple):
    picks: Indices
    chain: MDP
    values: Floats
    steps: Floats  # that the policy takes on average
    factorised: bool  # whether its linear system took a library

    @classmethod
    def of(cls, mdp: MDP, gamma: float, picks: Indices, may_factorise: bool = True) -> "Evaluated":
        report("solving exactly")
        chain = Policy.picking(picks).chain(mdp)
        found = linear.evaluate(chain, gamma, may_factorise)
        values = np.where(np.isnan(found.values), -np.inf, found.values)
        return cls(picks, chain, values, found.steps, found.factorised)


def iterate_policies(problem: Problem, start: Floats | None, may_factorise: bool) -> Evaluated:
    """The best policy. Without `may_factorise`, raises FillInError where a policy needs that."""
    mdp, gamma = problem.mdp, problem.gamma

    def improve(picks: Indices, values: Floats) -> Indices:
        return problem.criterion.improve(problem, picks, values)[0]

    acts = np.diff(mdp.table.first_choice) > 0
    if mdp.n_choices == np.count_nonzero(acts):  # There is only one policy.
        only = np.where(acts, mdp.table.first_choice[:-1].astype(np.int64), -1)
        return Evaluated.of(mdp, gamma, only, may_factorise)
    guess, first = first_guess(mdp, gamma)[1], None
    if start is not None and np.isfinite(start).all():
        first = Evaluated.of(mdp, gamma, improve(guess, start), may_factorise)
    # Unfinished values can lead away from the end.
    if first is None or first.steps.max() > linear.MANY_STEPS:
        first = Evaluated.of(mdp, gamma, guess, may_factorise)
    return improve_until_stable(mdp, gamma, first, improve, may_factorise)


def improve_until_stable(
    mdp: MDP,
    gamma: float,
    current: Evaluated,
    improve: Improver | None = None,
    may_factorise: bool = True,
) -> Evaluated:
    """The rounds of policy iteration, until no improvement shows above the rounding.

    By default, to improve a policy is to be greedy in its values.
    """
    improve = improve or (lambda picks, values: greedy_choices(mdp, values, gamma, keep=picks))
    tried = {hash(current.picks.tobytes())}

    def advance(picks: Indices) -> Evaluated | None:
        """None unless this policy is new and no worse, which only rounding can make it."""
        if (key := hash(picks.tobytes())) in tried:
            return None
        tried.add(key)
        new, old = Evaluated.of(mdp, gamma, picks, may_factorise), current.values
        no_worse = new.values >= old - NEAR_ENOUGH * largest(old)
        return new if no_worse.all() or not np.isfinite(old).all() else None

    # Looking ahead may take a loop for as good as its way out, so the plain step has the last word.
    looks_ahead = True
    while True:
        better = None
        if looks_ahead and np.isfinite(current.values).all():
            better = advance(_ahead(mdp, gamma, current, improve))
            looks_ahead = better is not None
        better = better or advance(improve(current.picks, current.values))
        if better is None:
            return current
        current = better


def _ahead(mdp: MDP, gamma: float, current: Evaluated, improve: Improver) -> Indices:
    """The policy after some sweeps, in which better choices show from further off."""
    picks, values = current.picks.copy(), np.append(current.values, 0.0)
    for _ in range(SWEEPS_AHEAD):
        if not _improve(mdp.n_outcomes, mdp.table, gamma, picks, values):
            break
    if current.factorised and mdp.width <= MAX_WIDTH and not np.array_equal(picks, current.picks):
        # The next solve will be dear.
        return improve(picks, look_ahead(mdp, gamma, values[:-1], picks))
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

"""The fast solver: its methods, and the table that says when each is tried."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from ...base.arrays import EPSILON, Floats, Indices, frozen, padded
from ...model.mdp import MDP
from .. import kernels, linear
from ..average.gains import Gains
from ..criteria import Problem, Total, for_gamma
from ..criteria.average import with_bound
from ..estimate import NEAR_ENOUGH, TOLERANCE, Estimate, largest, nothing_found
from .average import iterate_gains, mix_relatively
from .bracket import bracket
from .collapsing import collapsed
from .dijkstra import dijkstra
from .exact import iterate_policies
from .guess import first_guess
from .in_stages import Stage, solve_in_stages
from .mixing import mixing
from .outward import MAX_WIDTH, outward
from .proof import proven

AIM = 0.9  # Methods aim at this share of the tolerance, which leaves room for rounding.
PROBE = 1e-30  # a residual so small that the error bound is proportional to it
FEW_STATES = 300  # Without compiled loops, these are solved sooner whole than in stages.
FEW_OUTCOMES = 1000  # For average reward, these are solved exactly in a moment.
MOST_STEPS = TOLERANCE / (4 * EPSILON)  # Over more, rounding alone can pass the tolerance.
COARSE = 1e-5  # a relative accuracy that is enough to tell a quick policy from a slow one


class FastMethod(NamedTuple):
    name: str
    suits: Callable[[Problem], bool]
    attempt: Callable[[Problem, float, Floats | None], Estimate]  # from a tolerance and a start
    decides: bool = False  # Its result stands even without a bound.


def _has_sure_moves(problem: Problem) -> bool:
    mdp = problem.mdp
    return mdp.n_outcomes == mdp.n_choices and problem.criterion.residual_gives_bound(problem)


def _is_stage(problem: Problem) -> bool:
    return isinstance(problem, Stage)


def _is_worth_splitting(problem: Problem) -> bool:
    is_large = problem.gamma == 1 and problem.mdp.n_states > FEW_STATES
    return is_large and not _is_stage(problem) and not _has_sure_moves(problem)


def _has_traps(problem: Problem) -> bool:
    return problem.gamma == 1 and problem.trapped is not None


def _has_free_loops(problem: Problem) -> bool:
    loops = problem.loops
    return _is_stage(problem) and loops is not None and bool(loops.free.any())


def _mixes(problem: Problem) -> bool:
    return problem.gamma < 1 and (problem.mdp.width > MAX_WIDTH or problem.mdp.endless)


def _may_end_on_average(problem: Problem) -> bool:
    return problem.criterion.relative and not problem.mdp.endless


def _mixes_on_average(problem: Problem) -> bool:
    return (
        problem.criterion.relative and problem.mdp.endless and problem.mdp.n_outcomes > FEW_OUTCOMES
    )


def _has_short_rows(problem: Problem) -> bool:
    return problem.mdp.width <= MAX_WIDTH and problem.criterion.residual_gives_bound(problem)


def _by_zeros(problem: Problem, tolerance: float, start: Floats | None) -> Estimate:
    return Estimate(frozen(np.zeros(problem.mdp.n_states)), 0.0)


def _by_dijkstra(problem: Problem, tolerance: float, start: Floats | None) -> Estimate:
    return _by_residual(problem, tolerance, *dijkstra(problem.mdp, problem.gamma))


def _by_mixing(problem: Problem, tolerance: float, start: Floats | None) -> Estimate:
    goal = AIM * tolerance * (1 - problem.gamma)
    return _by_residual(
        problem, tolerance, *mixing(problem.mdp, problem.gamma, goal, _padded(start))
    )


def _by_outward(problem: Problem, tolerance: float, start: Floats | None) -> Estimate:
    def goal(values: Floats) -> float:
        return AIM * tolerance * PROBE / problem.criterion.error_bound(problem, values, PROBE)

    return _by_residual(
        problem, tolerance, *outward(problem.mdp, problem.gamma, goal, _padded(start))
    )


def _by_stages(problem: Problem, tolerance: float, start: Floats | None) -> Estimate:
    return _if_enough(solve_in_stages(problem.mdp, tolerance, start, optimise), tolerance)


def _by_bracket(problem: Problem, tolerance: float, start: Floats | None) -> Estimate:
    return _if_enough(bracket(problem.mdp, start), tolerance)


def without_traps(problem: Problem) -> tuple[Problem, Indices]:
    """The problem with only the choices that keep clear of trapped states, and those choices."""
    mdp, trapped = problem.mdp, problem.trapped
    if trapped is None:
        return problem, np.arange(mdp.n_choices)
    risky = mdp.choices_with(np.flatnonzero(np.append(trapped, False)[mdp.table.successor]))
    choices = np.flatnonzero(~risky & ~trapped[mdp.owner])
    return Problem(mdp.keeping(choices), problem.criterion), choices


def _by_avoiding_traps(problem: Problem, tolerance: float, start: Floats | None) -> Estimate:
    (safe, _), trapped = without_traps(problem), problem.trapped
    assert trapped is not None
    estimate = optimise(safe, tolerance, None if start is None else np.where(trapped, 0.0, start))
    values = frozen(np.where(trapped, -np.inf, estimate.values))
    problem.require_settled(values)
    return estimate._replace(values=values)


def _by_collapsing(problem: Problem, tolerance: float, start: Floats | None) -> Estimate:
    loops = problem.loops
    assert loops is not None
    if not (smaller := collapsed(problem.mdp, loops.free)):
        return nothing_found(problem.mdp.n_states)
    if start is not None:
        start = np.bincount(smaller.place, start) / np.bincount(smaller.place)
    estimate = optimise(Stage(smaller.mdp, Total()), tolerance, start)
    return estimate._replace(values=frozen(estimate.values[smaller.place]))


def _by_policy_iteration(
    problem: Problem, tolerance: float, start: Floats | None, may_factorise: bool = True
) -> Estimate:
    try:
        best = iterate_policies(problem, start, may_factorise)
    except linear.FillInError:
        return nothing_found(problem.mdp.n_states)
    estimate = proven(problem, best, tolerance)
    problem.require_settled(estimate.values)
    return estimate


def _by_totals(problem: Problem, tolerance: float, start: Floats | None) -> Estimate:
    """Where the total reward is finite, the gain is 0 and the totals are the bias."""
    mdp, total = problem.mdp, Problem(problem.mdp, Total())
    if total.unbounded or total.trapped is not None or total.criterion.may_never_settle(total):
        return nothing_found(mdp.n_states)
    found = optimise(total, 0.0)
    relative = Gains(np.zeros(mdp.n_states), found.values).relative(mdp)
    return with_bound(mdp, relative)._replace(final=True, rough=found.rough)


def _by_relative_mixing(problem: Problem, tolerance: float, start: Floats | None) -> Estimate:
    return mix_relatively(problem.mdp, tolerance, start)


def _by_gains(problem: Problem, tolerance: float, start: Floats | None) -> Estimate:
    def discounted(gamma: float) -> Floats:
        return optimise(Problem(problem.mdp, for_gamma(gamma)), 0.0).values

    return iterate_gains(problem.mdp, start, discounted)


# Those that suit a model are tried in this order. Some make a smaller model, and solve that by this
# table again. "stages" comes early since it needs no search of the whole model's loops.
METHODS = (
    FastMethod("totals", _may_end_on_average, _by_totals),
    FastMethod("relative mixing", _mixes_on_average, _by_relative_mixing),
    FastMethod("multichain", lambda problem: problem.criterion.relative, _by_gains, decides=True),
    FastMethod("zeros", lambda problem: not problem.mdp.n_choices, _by_zeros),
    FastMethod("stages", _is_worth_splitting, _by_stages),
    FastMethod("without traps", _has_traps, _by_avoiding_traps, decides=True),
    FastMethod("dijkstra", _has_sure_moves, _by_dijkstra),
    FastMethod("mixing", _mixes, _by_mixing),
    FastMethod("elimination", _is_stage, partial(_by_policy_iteration, may_factorise=False)),
    FastMethod("collapsing", _has_free_loops, _by_collapsing),
    FastMethod("bracket", _is_stage, _by_bracket),
    FastMethod("outward", _has_short_rows, _by_outward),
    FastMethod("exact", lambda problem: True, _by_policy_iteration, decides=True),
)


def optimise(problem: Problem, tolerance: float, start: Floats | None = None) -> Estimate:
    """Values within `tolerance` of the optimum, or as near as floating point allows.

    `start` is a guess at them. Raises InputError if the problem has no values.
    """
    if own := problem.criterion.solve(problem):
        return own
    for method in METHODS:
        if method.suits(problem):
            estimate = method.attempt(problem, tolerance, start)
            if method.decides or estimate.error_bound < np.inf:
                break
            if np.isfinite(estimate.values).all():  # The next method goes on from these.
                start = estimate.values
    return estimate._replace(solved_by=estimate.solved_by or method.name)


def optimum(problem: Problem, start: Floats | None = None) -> Estimate:
    """`optimise` to rounding accuracy, tiny values included. The problem keeps the result."""
    if problem.optimum is None:
        problem.optimum = optimise(problem, 0.0, start)
    return problem.optimum


def _if_enough(estimate: Estimate, tolerance: float) -> Estimate:
    enough = tolerance
    if tolerance == 0 or (tolerance == TOLERANCE and estimate.final):  # Both are relative.
        enough = max(tolerance, NEAR_ENOUGH * largest(estimate.values) + kernels.TINY)
    return estimate if estimate.error_bound <= enough else estimate._replace(error_bound=np.inf)


def solve_coarsely(race: MDP) -> Estimate:
    """A model in which every step costs at least 1, and that can always come to an end."""
    return optimise(
        Problem(race, Total()), COARSE * max(largest(first_guess(race, 1.0)[0]), 1), None
    )


def _padded(start: Floats | None) -> Floats | None:
    return None if start is None else padded(start)


def _by_residual(problem: Problem, tolerance: float, values: Floats, residual: float) -> Estimate:
    """Padded values, with a bound if it meets the tolerance or only rounding keeps it from that."""
    bound = problem.criterion.error_bound(problem, values, residual)
    if not (tolerance and bound <= tolerance) and residual < np.inf:
        # A method's own residual allows generously for rounding, so measure it with more care.
        residual, only_rounding = kernels.residual(problem.mdp, values, problem.gamma)
        bound = problem.criterion.error_bound(problem, values, residual)
        only_rounding &= bound <= min(NEAR_ENOUGH * largest(values), MOST_STEPS * residual)
        if bound > tolerance and not only_rounding:
            bound = np.inf
    return Estimate(frozen(values[:-1]), bound)

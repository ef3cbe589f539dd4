"""The fast solver's methods for average reward."""

from collections.abc import Callable

import numpy as np

from ...base.arrays import EPSILON, Floats, Indices, frozen, padded
from ...base.progress import report
from ...model import graph
from ...model.mdp import MDP
from ...model.policy import Policy
from ..average.gains import Gains, classes_of, gains_of, has_one_class, improved
from ..criteria import Average, Problem
from ..criteria.average import require_one_gain, with_bound
from ..estimate import NEAR_ENOUGH, TOLERANCE, Estimate, largest
from ..kernels import EXTRA_ROUNDINGS, NOISE, advantages, greedy_choices
from .mixing import is_solved, mixed_policy
from .rational import far_sighted_policy

SLOW_ROUNDS = 12  # Most models take fewer.
FAR_SIGHT = 100  # steps for each state, that a discount near 1 looks ahead


def mix_relatively(mdp: MDP, tolerance: float, start: Floats | None) -> Estimate:
    """Sweeps, down to rounding. The bound is infinite if their values cannot be trusted.

    They do not stop at the tolerance, since the values can be much further off than the gain.
    """
    policy = mixed_policy(mdp, 1.0, 0.0, None if start is None else padded(start))
    values = frozen(policy.values[:-1] - policy.values[0])
    added = (policy.backed_up - policy.values)[:-1]
    gain, bound = float(added.min() + added.max()) / 2, policy.residual + policy.rounding
    # Where gains differ the values drift apart, until any residual would pass for rounding.
    enough = min(tolerance or np.inf, NEAR_ENOUGH * abs(gain) + TOLERANCE)
    if not (is_solved(policy, 0.0) and bound <= min(enough, NEAR_ENOUGH * policy.largest_reward)):
        return Estimate(values, np.inf)
    # Nothing in the sweeps sets the values of one recurrent class against those of another.
    if not has_one_class(Policy.picking(policy.picks).chain(mdp)):
        return Estimate(values, np.inf)
    return Estimate(values, bound, final=True, gain=gain, picks=frozen(policy.picks))


def iterate_gains(
    mdp: MDP, start: Floats | None, discounted: Callable[[float], Floats]
) -> Estimate:
    """Multichain policy iteration. Raises InputError if the best gain differs between states.

    A round may carry an improvement only one state further. So if it is slow, it starts afresh
    from the best policy at a gamma near 1, for which `discounted` gives the optimal values.
    """
    picks = greedy_choices(mdp, np.zeros(mdp.n_states) if start is None else start, 1.0, None)
    tried: set[int] = set()
    may_restart = True
    while hash(picks.tobytes()) not in tried:
        report("solving exactly")
        tried.add(hash(picks.tobytes()))
        gains = gains_of(Policy.picking(picks).chain(mdp))
        evaluated, picks = picks, improved(mdp, picks, gains)
        if may_restart and len(tried) == SLOW_ROUNDS and not np.array_equal(picks, evaluated):
            gamma = 1 - 1 / (FAR_SIGHT * mdp.n_states)
            picks, may_restart = greedy_choices(mdp, discounted(gamma), gamma, picks), False
            tried.clear()
    if NOISE * largest(gains.bias) > TOLERANCE * (largest(gains.gain) or 1):
        # The rounding of so large a bias can hide a better gain.
        evaluated = far_sighted_policy(Problem(mdp, Average()), evaluated)
        gains = gains_of(Policy.picking(evaluated).chain(mdp))
    require_one_gain(mdp, gains.gain)
    found = with_bound(mdp, gains.relative(mdp))._replace(final=True, picks=frozen(evaluated))
    if found.error_bound <= TOLERANCE:
        return found
    return found._replace(
        error_bound=min(found.error_bound, _bound_by_loops(mdp, evaluated, gains))
    )


def _bound_by_loops(mdp: MDP, picks: Indices, gains: Gains) -> float:
    """A bound on the gain from the choices that can be made for ever, since no others count.

    A slow route to a loop has a huge bias, whose rounding would swamp the plain bound.
    """
    gain = float(gains.gain[0])
    excess, rounding = advantages(mdp.paying(mdp.table.reward - gain), gains.bias, 1.0)
    rounding += (mdp.width + EXTRA_ROUNDINGS) * EPSILON * abs(gain)
    part = mdp.components.number
    leaves = mdp.choices_with(np.flatnonzero(part[mdp.table.successor] != part[mdp.sources()]))
    above = (excess + rounding)[graph.sustainable(mdp, ~leaves)]
    recurring = picks[classes_of(Policy.picking(picks).chain(mdp)).recurrent]
    return float(max(above.max(initial=0), (rounding - excess)[recurring].max(initial=0)))

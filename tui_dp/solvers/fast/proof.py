"""How far a policy's values can be from the optimum, whatever other policy is tried.

Values that no backup raises are a *ceiling*: no policy earns more. A ceiling for the policy's own
chain, with its rewards negated, is a floor. However a ceiling is found, it counts only once every
choice has been checked against it, with an allowance for rounding.
"""

import numpy as np

from ...base.arrays import EPSILON, Floats, Indices, Mask, frozen, padded
from ...base.kernel import Kernel
from ...model import graph
from ...model.mdp import MDP
from ...model.policy import Policy
from ...model.structure import choices_of
from ...model.table import Table
from .. import kernels, linear
from ..criteria import Problem
from ..criteria.loops import Loops
from ..estimate import NEAR_ENOUGH, TOLERANCE, Estimate, largest
from ..kernels import NOISE, TINY, advantage
from .collapsing import end_components, quotient
from .exact import Evaluated, improve_until_stable
from .in_stages import Stage
from .most_steps import most_steps
from .rational import solve_in_fractions

FLATS = (1e-13, 1e-11)  # Values that are this near, for their size, may be on one plateau.
# Each step is paid this share of its backup's terms on top, so that the search's own rounding does
# not make the check fail. If that is too little, a second attempt pays more.
SLACK = 1e-23
ATTEMPTS = 2
CONTENDING = 1e-6  # A choice that loses more of its terms is left out of the quick search.


def proven(problem: Problem, found: Evaluated, tolerance: float) -> Estimate:
    """The optimum with its bound, given the policy with which policy iteration has ended."""
    values, gamma = found.values, problem.gamma
    if not np.isfinite(values).all():
        return Estimate(frozen(values), np.inf)
    enough = tolerance or NEAR_ENOUGH * np.maximum(np.abs(values), min(largest(values), 1))
    errors, chain = _errors(problem, found, enough), found.chain

    def are_within(share: float) -> bool:
        return errors.max() <= tolerance or linear.are_within(share, errors, values, chain, gamma)

    if are_within(NEAR_ENOUGH):
        return Estimate(frozen(values), float(errors.max()), final=True)
    if exact := solve_in_fractions(problem, found.picks):
        errors = np.minimum(exact.errors, errors + np.abs(exact.values - values))
        values, chain = exact.values, Policy.picking(exact.picks).chain(problem.mdp)
    rough = not are_within(TOLERANCE)
    return Estimate(frozen(values), float(errors.max()), final=True, rough=rough)


def _errors(problem: Problem, found: Evaluated, enough: Floats | float) -> Floats:
    """For each state, how far its value can be from the policy's true one, and from the optimum.

    The dearer proofs are tried only while some error is more than `enough`.
    """
    mdp, gamma, criterion = problem.mdp, problem.gamma, problem.criterion
    values, loops = found.values, problem.loops
    if loops and (values[loops.rest >= 0] < 0).any():
        return np.full(mdp.n_states, np.inf)
    errors = _by_steps(mdp, gamma, found, found.picks)
    if not (errors <= enough).all():
        residual, _ = kernels.residual(mdp, padded(values), gamma)
        errors = np.minimum(errors, criterion.error_bound(problem, values, residual))
    if isinstance(problem, Stage) and not (errors <= enough).all():
        errors = np.minimum(errors, _by_most_steps(mdp, found))
    if (errors <= enough).all():
        return errors

    chain, idle = found.chain, found.steps == 0
    rests = loops.rest >= 0 if loops else np.zeros(mdp.n_states, bool)
    only = kernels.first_of(chain, np.ones(chain.n_choices, bool))
    below, level, doubt = _by_steps(chain, gamma, found, only), values, np.zeros(mdp.n_states)
    if loops and loops.cost >= 0:  # Only an ending pays, so its best prize is a ceiling.
        prize = loops.prize * (1 + (mdp.width + kernels.EXTRA_ROUNDINGS) * EPSILON)
        errors = np.minimum(errors, np.maximum(below, prize - values))
        if (errors <= enough).all():
            return errors
    if loops and loops.cancelling.any():
        level, (mdp, doubt) = np.zeros(mdp.n_states), _evened_out(mdp, loops, values)
    for flat in (0.0, *FLATS) if loops else (0.0,):
        if not (below <= enough).all():
            losses = chain.paying(-chain.table.reward)
            below = np.minimum(below, _headroom(losses, gamma, -values, only, idle, flat))
        if loops and found.factorised and not flat:
            continue  # Some tied policy would take too long to solve.
        above = doubt + _headroom(mdp, gamma, level, found.picks, rests, flat)
        errors = np.minimum(errors, np.maximum(below, above))
        if (errors <= np.maximum(enough, NEAR_ENOUGH * np.abs(values))).all():
            break
    return errors


def _by_steps(mdp: MDP, gamma: float, found: Evaluated, picks: Indices) -> Floats:
    """The residual times the policy's steps. That holds unless a tied choice takes longer."""
    values, steps = padded(found.values), padded(found.steps)
    rate = _rate(2 * mdp.n_outcomes, mdp.table, gamma, picks, values, steps)
    return rate * found.steps if rate < np.inf else np.full(mdp.n_states, np.inf)


@Kernel
def _rate(table: Table, gamma: float, picks: Indices, values: Floats, steps: Floats) -> float:
    """The least rate for which values ± rate * steps are a ceiling and a floor, or infinity."""
    least, most = 0.0, np.inf
    for state in range(len(picks)):
        for choice in choices_of(table, state):
            gain, rounding = advantage(table, state, choice, table.reward[choice], gamma, values)
            gain = (abs(gain) if choice == picks[state] else gain) + rounding
            delay, rounding = advantage(table, state, choice, 0.0, gamma, steps)
            delay += rounding
            if delay < 0:
                least = max(least, gain / -delay)
            elif not gain <= 0:
                return np.inf
            elif delay > 0:
                most = min(most, -gain / delay)
    least *= 1 + 4 * EPSILON
    return least if least <= most else np.inf


def _by_most_steps(mdp: MDP, found: Evaluated) -> float:
    """The residual times the steps of the slowest tied choices, if those are quick to bound.

    A choice that loses more than this product cannot make up for it, and so does not count as tied.
    """
    gain, rounding = kernels.advantages(mdp, found.values, 1.0)
    picks = found.picks[found.picks >= 0]
    gain[picks] = np.abs(gain[picks])
    gain += rounding
    residual, room = float(gain.max(initial=TINY)), kernels.TIE * largest(found.values)
    states = np.flatnonzero(~mdp.absorbing).astype(np.uint32)
    return residual * most_steps(mdp, gain >= -2 * room, states, room / residual)


def _evened_out(mdp: MDP, loops: Loops, values: Floats) -> tuple[MDP, Floats]:
    """The model that pays each choice's advantage, in which loops that break even are free.

    The values along such a loop are out of step by as much as its advantages add up to, on the way
    to one of its states. That doubt is given too, and is paid on top of the other advantages.
    """
    gain, rounding = kernels.advantages(mdp, values, 1.0)
    ties = np.abs(gain) <= NOISE * kernels.magnitudes(mdp, values, 1.0)
    even, place = end_components(mdp, loops.cancelling & ties)
    is_anchor = np.zeros(mdp.n_states, bool)
    is_anchor[np.unique(place, return_index=True)[1]] = True
    way = np.where(is_anchor, -1, graph.ways_to(mdp, is_anchor[mdp.owner], even))
    doubt = Evaluated.of(mdp.paying(np.abs(gain) + rounding), 1.0, way).values
    at_most = kernels.choice_q_values(mdp.paying(gain + rounding), doubt, 1.0) + doubt[mdp.owner]
    return mdp.paying(np.where(even, 0.0, at_most)), doubt


def _headroom(
    mdp: MDP, gamma: float, values: Floats, picks: Indices, rests: Mask, flat: float
) -> Floats:
    """How far a ceiling lies above the values, or infinity if none is found.

    It is the best total of the advantages. With a `flat`, each plateau is a single state for that.
    `rests` marks states that can stay free of rewards for ever, whose ceiling must be at least 0.
    """
    place: Indices = np.arange(mdp.n_states)
    level = values
    if flat:
        place = _plateaus(mdp, values, flat)
        tops = np.full(place.max() + 1, -np.inf)
        np.maximum.at(tops, place, values)
        level = tops[place]
    gain, rounding = kernels.advantages(mdp, level, gamma)
    gain, size = gain + rounding, kernels.magnitudes(mdp, level, gamma)
    if flat:
        smaller, origin, start = _between_plateaus(mdp, place, picks, rests)
    else:
        is_resting = rests & (values == 0)
        origin = np.flatnonzero((gain >= -CONTENDING * size) & ~is_resting[mdp.owner])
        smaller = mdp.keeping(origin)
        start = kernels.first_of(smaller, picks[smaller.owner] == origin)

    slack, unpaid = SLACK * size + 4 * TINY, mdp.paying(np.zeros(mdp.n_choices))
    for _ in range(ATTEMPTS):
        paid = smaller.paying(np.append(gain + slack, 0.0)[origin])
        best = improve_until_stable(paid, gamma, Evaluated.of(paid, gamma, start))
        room, start = best.values[place], best.picks
        if not np.isfinite(room).all():
            break
        rise, rounding = kernels.advantages(unpaid, room, gamma)
        if (gain + (rise + rounding) <= 0).all() and (level + room >= 0)[rests].all():
            raised = level - values
            return np.maximum(raised + room, 0) + 4 * EPSILON * (raised + np.abs(room))
        slack += 4 * NOISE * kernels.magnitudes(unpaid, room, gamma)
    return np.full(mdp.n_states, np.inf)


def _between_plateaus(
    mdp: MDP, place: Indices, picks: Indices, rests: Mask
) -> tuple[MDP, Indices, Indices]:
    """The model of the plateaus, the origin of its choices, and a policy for it that ends."""
    # On a plateau the ceiling is level, so a choice that stays on it cannot raise it.
    goes_to = np.append(place, -1)[mdp.table.successor]
    kept = mdp.choices_with(np.flatnonzero(goes_to != place[mdp.sources()]))
    stops = np.bincount(place[mdp.owner[kept]], minlength=place.max() + 1) == 0
    stops[place[rests]] = True
    smaller, origin = quotient(mdp, place, kept, np.flatnonzero(stops))
    own = np.zeros(mdp.n_choices + 1, bool)
    own[picks[picks >= 0]] = own[-1] = True
    ends = smaller.choices_with(np.flatnonzero(smaller.table.successor == smaller.n_states))
    way = graph.ways_to(smaller, ends, own[origin])
    return smaller, origin, np.where(way < 0, kernels.first_of(smaller, own[origin]), way)


def _plateaus(mdp: MDP, values: Floats, flat: float) -> Indices:
    """Numbers the sets of states that can go round among each other for free, at the same value.

    A policy can linger there for so long that no rounding could be allowed for at each step. To let
    it jump about within the set can only raise its value, so the ceiling stays one.
    """
    gain, _ = kernels.advantages(mdp, values, 1.0)
    ties = (mdp.table.reward == 0) & (gain >= -flat * np.abs(values[mdp.owner]))
    here, there = values[mdp.sources()], padded(values)[mdp.table.successor]
    is_flat = np.abs(there - here) <= flat * np.abs(here)
    is_flat &= np.repeat(ties, np.diff(mdp.table.first_outcome))
    place = mdp.costing(np.zeros(mdp.n_choices), is_flat).components.number[:-1]
    # A free loop that need never be left is level too, and jumping may close new ones.
    smaller, _ = quotient(mdp, place, mdp.table.reward == 0, place[:0])
    return end_components(smaller, np.ones(smaller.n_choices, bool))[1][place]

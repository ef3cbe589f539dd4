"""At gamma 1, the search for loops that gain, and for those whose gains and losses cancel.

It is policy iteration on the loops alone, where one may also stop at any time for nothing. That
takes to looping for ever only if a loop gains on average. If none does, the loops that break even
are made of its best choices.
"""

from typing import NoReturn

import numpy as np

from ...base.arrays import Floats, Indices, Mask
from ...base.errors import InputError
from ...base.progress import report
from ...model import graph
from ...model.mdp import MDP
from ...model.policy import Policy
from .. import kernels, linear
from ..bellman import greedy_choices
from ..estimate import largest
from .leap import STOP, leap, one_state_of_each_loop, plans

# The search takes this share off every reward. Otherwise a policy that is very slow to stop could
# add up the rounding in the rewards of a loop that breaks even, and make it seem to gain.
SHAVED = kernels.NOISE / 2
UNSEEN = 1e-12  # of a reward and a value: a gain that the rounding of a long sum can explain


class UnboundedError(InputError):
    """A loop gains for ever."""


def cancelling_choices(mdp: MDP, goes_on: Mask) -> Mask:
    """Of the choices that surely go on, marks those that may lie on a loop that breaks even.

    Raises UnboundedError if a loop gains.
    """
    looping = graph.sustainable(mdp, goes_on)
    if not (mdp.table.reward[looping] > 0).any():
        return np.zeros_like(looping)
    loops = mdp.keeping(np.flatnonzero(looping))
    shaved = loops.paying(loops.table.reward - SHAVED * np.abs(loops.table.reward))
    even = looping.copy()
    even[looping] = _best_when_free_to_stop(shaved)
    return graph.sustainable(mdp, even)


def _best_when_free_to_stop(loops: MDP) -> Mask:
    """Marks the choices that lose nothing against the optimal values.

    Rounds of policy iteration, which make the answer right, take turns with leaps, which make it
    quick. No policy that is kept loops for ever, and none is worse than the one before.
    """
    picks, values = np.full(loops.n_states, STOP), np.zeros(loops.n_states)
    leaps, may_leap = plans(loops), False
    while True:
        report("looking for loops that pay")
        here = values[loops.owner]
        gain = kernels.choice_q_values(loops, values, 1.0) - here
        noise = UNSEEN * (np.abs(loops.table.reward) + np.abs(here))
        gains = (gain > noise) & kernels.best_choices(loops, values, 1.0, tie=kernels.NOISE)
        if not gains.any():
            loses_nothing: Mask = gain >= -noise - _shaved_off(loops, picks)
            return loses_nothing
        if may_leap:
            plan = next(leaps)
            guess = leap(loops, plan, picks, gain - noise)
            picks, values = _better_of(loops, picks, values, guess, plan.order)
        else:
            picks, values = _improve(loops, picks, gains, gain >= 0)
        may_leap = not may_leap


def _improve(loops: MDP, picks: Indices, gains: Mask, no_loss: Mask) -> tuple[Indices, Floats]:
    """One round of policy iteration. Any loop that it closes has a gain and no loss."""
    # A state that can reach a gain at no loss switches now too, and not many rounds later.
    way = graph.ways_to(loops, gains, no_loss)
    picks = np.where(way >= 0, way, picks)
    chain = Policy.picking(picks).chain(loops)
    values = linear.evaluate(chain, 1.0).values
    if np.isinf(values).any():
        _refuse(chain, np.isinf(values))
    return picks, values


def _shaved_off(loops: MDP, picks: Indices) -> Floats:
    """The most that shaving the rewards, and rounding, can have taken from each choice's gain."""
    sizes = loops.paying(np.abs(loops.table.reward))
    totals = linear.evaluate(Policy.picking(picks).chain(sizes), 1.0).values
    return 2 * SHAVED * (kernels.choice_q_values(sizes, totals, 1.0) + totals[loops.owner])


def _better_of(
    loops: MDP, picks: Indices, values: Floats, guess: Indices, order: Indices
) -> tuple[Indices, Floats]:
    """Follow the guess where it is worth more. That is no worse than either policy anywhere."""
    if np.array_equal(guess, picks):
        return picks, values
    margin = kernels.TIE * np.abs(values) + kernels.NOISE * largest(values)
    guess, guessed = _evaluate_guess(loops, guess, order)
    if not (guessed >= values - margin).all():
        # It may go far enough, but by the wrong moves. Its own values show better ones.
        mended = np.where(guess == STOP, STOP, greedy_choices(loops, guessed, 1.0, keep=guess))
        guess, guessed = _evaluate_guess(loops, mended, order)
    if not (guessed >= values - margin).all():
        mixed = np.where(guessed > values + margin, guess, picks)
        guess, guessed = _evaluate_guess(loops, mixed, order)
    # Since the sum of the values always rises, no policy can come round again.
    if (guessed >= values - margin).all() and (guessed - values).sum() > 0:
        return guess, guessed
    return picks, values


def _evaluate_guess(loops: MDP, guess: Indices, order: Indices) -> tuple[Indices, Floats]:
    """A guess may close loops that lose. So each is opened, by stopping at one of its states.

    The choice that was given up there then gains what one turn of the loop does.
    """
    opened = guess.copy()
    opened[one_state_of_each_loop(loops, guess, order)] = STOP
    values, steps, _ = linear.evaluate(Policy.picking(opened).chain(loops), 1.0)
    given_up = guess[opened != guess]
    size = largest(values) + largest(loops.table.reward)
    doubt = max(kernels.TIE, kernels.NOISE * (steps.max() + 1)) * size
    paying = given_up[kernels.choice_q_values(loops, values, 1.0, given_up) > doubt]
    if len(paying):
        chain = Policy.picking(guess).chain(loops)
        start = np.arange(loops.n_states) == loops.owner[paying[0]]
        _refuse(chain, graph.reachable(chain, start))
    return opened, values


def _refuse(chain: MDP, endless: Mask) -> NoReturn:
    """Name a state that is paid again and again, among those that the chain may never stop from."""
    pays = chain.table.reward > 0
    recurs = graph.sure_ways_to(chain, pays, endless[chain.owner]) >= 0
    paid = chain.owner[recurs[chain.owner] & pays]
    name = chain.states[int(paid[0] if len(paid) else endless.argmax())]
    gains = "lower its cost" if chain.costs else "collect reward"
    raise UnboundedError(
        f"state {name!r} can {gains} for ever, so at gamma 1 its value is "
        "unbounded. Use gamma < 1 (such as --gamma 0.99), --horizon, or --average."
    )

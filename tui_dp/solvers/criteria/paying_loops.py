"""At gamma 1, the search for loops that gain, and for those whose gains and losses cancel.

It is policy iteration on the loops alone, where one may also stop at any time for nothing. That
takes to looping for ever only if a loop gains on average. If none does, the loops that break even
are made of its best choices.

A round carries a gain back by only one state, so a corridor needs a round for each of its states.
One sweep along the corridor can carry it all the way. That gives a guess, which must be checked.
"""

from collections.abc import Iterator
from itertools import cycle
from typing import NamedTuple, NoReturn

import numpy as np

from ...base.arrays import Floats, Indices, Mask
from ...base.errors import CriterionError
from ...base.kernel import Kernel, array_kernel
from ...base.progress import report
from ...model import graph
from ...model.mdp import MDP
from ...model.policy import Policy
from ...model.structure import Incoming, choices_of, edges_into, outcomes_of
from ...model.table import Table
from .. import kernels, linear
from ..average.gains import Classes, classes_of, recurrent_states
from ..elimination import HUGE
from ..estimate import largest
from ..kernels import greedy_choices

# The search takes this share off every reward. Otherwise a policy that is very slow to stop could
# add up the rounding in the rewards of a loop that breaks even, and make it seem to gain.
SHAVED = kernels.NOISE / 2
UNSEEN = 1e-12  # of a reward and a value: a gain that the rounding of a long sum can explain
STOP = -1  # the pick of a state that makes no choice
# One sweep knows only earlier from later. A few more also tell a slip sideways from a slip back,
# but can mistake a bump in the estimate for a prize. So guesses of both kinds take turns.
SWEEPS = (4, 1)


class UnboundedError(CriterionError):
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

    Rounds of policy iteration, which make the answer right, take turns with guesses, which make it
    quick. No policy that is kept loops for ever, and only rounding makes one worse than the last.
    """
    picks, values = np.full(loops.n_states, STOP), np.zeros(loops.n_states)
    plans, may_guess = _sweep_plans(loops), False
    rounding = np.zeros(loops.n_choices)  # what each choice has seemed to gain by rounding alone
    while True:
        report("looking for loops that pay")
        here = values[loops.owner]
        gain = kernels.choice_q_values(loops, values, 1.0) - here
        gain[picks[picks != STOP]] = 0
        noise = UNSEEN * (np.abs(loops.table.reward) + np.abs(here))
        # Asking for twice the rounding lets no choice be tried in vain again and again.
        is_gaining = (gain > noise) & (gain > 2 * rounding)
        is_gaining &= kernels.best_choices(loops, values, 1.0, tie=kernels.NOISE)
        if not is_gaining.any():
            loses_nothing: Mask = gain >= -noise - _shaved_off(loops, picks)
            return loses_nothing
        if may_guess:
            plan = next(plans)
            guess = _guess_ahead(loops, plan, picks, gain - noise)
            picks, values = _better_of(loops, picks, values, guess, plan.order)
        else:
            merit = np.where(is_gaining, gain, 0.0)
            picks, values, in_vain = _improve(loops, picks, values, merit, gain >= 0)
            rounding = np.maximum(rounding, merit * in_vain)
        may_guess = not may_guess


class Round(NamedTuple):
    picks: Indices
    values: Floats
    in_vain: Mask  # the choices whose gain proved to be rounding


def _improve(loops: MDP, picks: Indices, values: Floats, merit: Floats, no_loss: Mask) -> Round:
    """One round of policy iteration, toward the choices whose `merit` is positive."""
    # A state that can reach a gain at no loss switches now too, and not many rounds later.
    better, improved, in_vain = _switch(loops, picks, merit, no_loss)
    if (improved < values - _margin(values)).any():  # Rounding hid a loss in a tie.
        better, improved, in_vain = _switch(loops, picks, merit, merit > 0)
    # A true gain raises the value of the state that takes it.
    in_vain[better[(better != picks) & (improved <= values)]] = True
    return Round(better, improved, in_vain)


def _switch(loops: MDP, picks: Indices, merit: Floats, allowed: Mask) -> Round:
    """Head for the choices with merit by the allowed ones, but close no loop.

    In exact arithmetic any loop that it closes would gain. But if the gain comes round very seldom,
    the rounding of all the other steps outweighs it. So a loop is weighed before it is believed.
    """
    way = graph.ways_to(loops, merit > 0, allowed)
    better, in_vain = np.where(way >= 0, way, picks), np.zeros_like(allowed)
    chain = Policy.picking(better).chain(loops)
    while recurrent_states(chain).any():
        classes = classes_of(chain)
        _refuse_if_one_gains(classes)
        # Take back each loop's lesser switches. If its best still close it, they are in vain.
        has_switched = (better != picks)[classes.recurrent]
        states, loop = classes.recurrent[has_switched], classes.number[has_switched]
        best_of_loop = np.zeros(len(classes.anchors))
        np.maximum.at(best_of_loop, loop, merit[better[states]])
        is_lesser = merit[better[states]] < best_of_loop[loop]
        if is_lesser.any():
            states = states[is_lesser]
        else:
            in_vain[better[states]] = True
        better[states] = picks[states]
        chain = Policy.picking(better).chain(loops)
    return Round(better, linear.evaluate(chain, 1.0).values, in_vain)


def _refuse_if_one_gains(classes: Classes) -> None:
    """A loop that a gain has closed is cleared if it never wins, or is shown to lose as much."""
    chain, states = classes.chain, classes.recurrent
    # At this scale no sum is larger than the steps, which then show where one is capped.
    reward = chain.table.reward / max(largest(chain.table.reward), 1)
    # Wins and losses are summed apart, so that nothing cancels before they are compared.
    won, lost = classes.mean_of(reward.clip(min=0)), classes.mean_of((-reward).clip(min=0))
    loses_as_much = lost > won * (1 - kernels.NOISE)  # Sums that both underflow show nothing.
    loses_as_much[classes.number[classes.steps[states] >= HUGE]] = False
    wins = reward[chain.table.first_choice[states]] > 0
    paid = states[wins & ~loses_as_much[classes.number]]
    if len(paid):
        _refuse(chain, paid[0])


def _margin(values: Floats) -> Floats:
    """How far rounding may lower the values of a policy that is no worse."""
    return kernels.TIE * np.abs(values) + kernels.NOISE * largest(values)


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
    margin = _margin(values)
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
    doubt = max(kernels.TIE, kernels.NOISE * (float(steps.max()) + 1)) * size
    paying = given_up[kernels.choice_q_values(loops, values, 1.0, given_up) > doubt]
    if len(paying):
        _refuse(Policy.picking(guess).chain(loops), loops.owner[paying[0]])
    return opened, values


def _refuse(chain: MDP, on_loop: int) -> NoReturn:
    """Name a state that is paid again and again, on the loop through this one."""
    endless = graph.reachable(chain, np.arange(chain.n_states) == on_loop)
    pays = chain.table.reward > 0
    recurs = graph.sure_ways_to(chain, pays, endless[chain.owner]) >= 0
    paid = chain.owner[recurs[chain.owner] & pays]
    name = chain.states[int(paid[0] if len(paid) else endless.argmax())]
    gains = "lower its cost" if chain.costs else "collect reward"
    raise UnboundedError(
        f"state {name!r} can {gains} for ever, so at gamma 1 its value is "
        "unbounded. Use gamma < 1 (such as --gamma 0.99), --horizon, or --average."
    )


class SweepPlan(NamedTuple):
    """How one guess is made."""

    order: Indices  # of all states
    sweeps: int


def _sweep_plans(mdp: MDP) -> Iterator[SweepPlan]:
    """Plans without end, which go along a corridor and back, however its states are numbered."""
    everything, states = np.ones(mdp.n_choices, bool), np.arange(mdp.n_states)
    order, _ = _search_backwards(mdp.n_outcomes, mdp.incoming, everything, states)
    # A search ends at a far end of the model, which is the place to begin.
    back, _ = _search_backwards(mdp.n_outcomes, mdp.incoming, everything, order[::-1].copy())
    yield from cycle(
        SweepPlan(way, sweeps) for sweeps in SWEEPS for way in (back, back[::-1].copy())
    )


def one_state_of_each_loop(mdp: MDP, picks: Indices, order: Indices) -> Indices:
    """The first state, in this order, of each set that the policy stays in and moves all over.

    A state that stops is such a set too.
    """
    picked = np.zeros(mdp.n_choices, bool)
    picked[picks[picks != STOP]] = True
    # No root leads to an earlier one. The second search drops those that lead to a later one.
    _, roots = _search_backwards(mdp.n_outcomes, mdp.incoming, picked, order)
    _, roots = _search_backwards(mdp.n_outcomes, mdp.incoming, picked, roots[::-1].copy())
    return roots


@array_kernel
def _search_backwards(
    incoming: Incoming, allowed: Mask, starts: Indices
) -> tuple[Indices, Indices]:
    """From each start not yet found, find all that lead to it. Gives those, and the roots."""
    seen = np.zeros(len(incoming.first) - 3, np.bool_)
    found, roots = np.empty(len(seen), np.int64), np.empty(len(starts), np.int64)
    head = n_found = n_roots = 0
    for start in starts:
        if seen[start]:
            continue
        seen[start], found[n_found], roots[n_roots] = True, start, start
        n_found, n_roots = n_found + 1, n_roots + 1
        while head < n_found:
            for edge in edges_into(incoming, found[head]):
                choice = incoming.choice[edge]
                state = incoming.owner[choice]
                if allowed[choice] and not seen[state]:
                    seen[state], found[n_found] = True, state
                    n_found += 1
            head += 1
    return found[:n_found], roots[:n_roots]


def _guess_ahead(mdp: MDP, plan: SweepPlan, picks: Indices, gain: Floats) -> Indices:
    """New picks, given what each choice gains over the values of these. No outcome may end."""
    gain = gain.copy()
    gain[picks[picks != STOP]] = 0
    guess, rise, swept = picks.copy(), np.zeros(mdp.n_states), np.zeros(mdp.n_states, bool)
    for _ in range(plan.sweeps):
        _sweep(mdp.n_outcomes, mdp.table, plan.order, gain, picks, swept, rise, guess)
    return guess


@Kernel
def _sweep(
    table: Table, order: Indices, gain: Floats, picks: Indices,
    swept: Mask, rise: Floats, guess: Indices,
) -> None:  # fmt: skip
    """Estimate how far each state's value will rise, from the rises of the states swept so far.

    If the others were taken not to rise at all, a gain would fade within a few slippery steps. So
    a walk that slips to one of them is taken to come back as it would on a line, with the gambler's
    chance of min(1, to_swept / to_others). Solving for the rise then gives the divisor.
    """
    for state in order:
        best, pick = 0.0, picks[state]
        for choice in choices_of(table, state):
            total, to_swept, to_others = gain[choice], 0.0, 0.0
            for outcome in outcomes_of(table, choice):
                successor, chance = table.successor[outcome], table.probability[outcome]
                if successor == state:
                    continue
                if swept[successor]:
                    to_swept += chance
                    total += chance * rise[successor]
                else:
                    to_others += chance
            leaves = max(to_swept, to_others)
            if leaves > 0 and total > leaves * best:
                best, pick = total / leaves, choice
        rise[state], guess[state], swept[state] = best, pick, True

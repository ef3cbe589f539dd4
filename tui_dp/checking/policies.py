"""Judging someone's policy."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base.arrays import Floats, Indices, Mask
from ..base.errors import InputError
from ..base.text import counted
from ..model.mdp import MDP
from ..model.policy import Policy, indifferent_states
from ..results.solution import solution_of
from ..solvers import kernels
from .allowances import slack_of
from .answers.actions import policy_of, weights_of
from .answers.answer import NO_ENTRY, Answer
from .causes import CauseFinder, other_orders, turned_back
from .mistakes import Cause
from .proof import is_proof, log_subsets
from .reference import Reference, Result
from .verdict import (
    Verdict,
    beside_the_best,
    can_end,
    cause_lines,
    from_the_start,
    left_out_lines,
    place_of,
)

SAME_GAIN = 1e-9  # the share of the gain that rounding may take
FIRST_ON_A_TIE = Cause("ties", "ties are broken in a way that goes round in circles")


@dataclass(frozen=True, eq=False)
class Actions:
    """The actions that someone's policy may take. It is a `Comparison`."""

    reference: Reference
    weights: Floats  # by state and action
    compared: Mask  # the states
    values = None

    @cached_property
    def used(self) -> Mask:
        """Marks the choices that it makes in the states that are compared."""
        mdp = self.reference.env.mdp
        return (self.weights[mdp.owner, mdp.action] > 0) & self.compared[mdp.owner]

    def wrong(self, best: Mask) -> Mask:
        """The states where it makes no choice, or one that is not marked."""
        mdp = self.reference.env.mdp
        return self.compared & (mdp.states_with(self.used & ~best) | ~mdp.states_with(self.used))

    def misfit(self, result: Result) -> float:
        """0 if the result and a usual way to break ties give this policy; 1 if any way does."""
        # The states that are wrong by the true answer are few, and settle most results cheaply.
        mdp, witnesses = self.reference.env.mdp, self._witnesses
        marks = kernels.best_choices(result.mdp, result.ahead, result.gamma, mdp.owner[witnesses])
        if not marks[witnesses].all() or self.wrong(result.best).any():
            return np.inf
        return 0.0 if self._breaks_ties_as_usual(result.best, self.compared) else 1.0

    @cached_property
    def _witnesses(self) -> Indices:
        choices = np.flatnonzero(self.used & ~self.reference.answer.best)
        return choices[:: len(choices) // 16 + 1]

    def _breaks_ties_as_usual(self, best: Mask, states: Mask) -> bool:
        """Whether in these states it takes all best actions, or always the first, or the last."""
        mdp = self.reference.env.mdp
        choices = np.flatnonzero(best & states[mdp.owner])
        owners, used = mdp.owner[choices].astype(int), self.used[choices]
        first, last = np.diff(owners, prepend=-1) != 0, np.diff(owners, append=-1) != 0
        return bool(used.all() or np.array_equal(used, first) or np.array_equal(used, last))

    def _log_chance(self, best: Mask, states: Mask) -> float:
        """Of just these actions in these states, for someone who takes best ones."""
        if self._breaks_ties_as_usual(best, states):
            return 0.0
        mdp = self.reference.env.mdp
        return -float(np.log(np.bincount(mdp.owner, best, mdp.n_states)[states]).sum())

    def log_odds(self, result: Result | None) -> float:
        rows = self.weights[self.compared] > 0
        if (rows == rows[0]).all():
            return 0.0  # Any mistake that leaves all actions tied does the same everywhere.
        by_the_cause = self._log_chance(result.best, self.compared) if result else 0.0
        return by_the_cause - self.log_chance_by_slips

    @cached_property
    def log_chance_by_slips(self) -> float:
        """Of this policy, for someone who slips at random in as many states as it has wrong."""
        mdp, best = self.reference.env.mdp, self.reference.answer.best
        wrong = self.wrong(best)
        worse = np.bincount(mdp.owner, ~best, mdp.n_states)[wrong]
        slips = (
            log_subsets(int(self.compared.sum()), int(wrong.sum()))
            + np.log(np.maximum(worse, 1)).sum()
        )
        return self._log_chance(best, self.compared & ~wrong) - float(slips)


def judge_policy(finder: CauseFinder, readings: list[Answer], name: str) -> Verdict:
    """The verdict on the reading that comes nearest to a right answer."""
    reference = finder.reference
    env, mdp = reference.env, reference.env.mdp
    compared = reference.judged & ~indifferent_states(mdp)
    if not compared.any():
        raise InputError(f"{name} cannot be checked: in no state does the action matter.")
    fits = [
        (Actions(reference, weights, compared), answer, result)
        for answer in readings
        for weights in weights_of(env, answer)
        for result in reference.variants
    ]
    actions, answer, result = min(fits, key=lambda fit: _wrong_count(fit[0], fit[2]))
    result = reference.answer if actions.wrong(result.best).any() else result
    wrong, left_out = actions.wrong(result.best), left_out_lines(reference, compared)
    found = list(_rearrangements(actions, answer))[:1] if wrong.any() else []
    try:
        policy = policy_of(env, _filled_in(actions), name)
    except InputError:
        if not found:
            # The entries are quoted as they are written, so they are taken as names if they can be.
            as_written = next(fit[0] for fit in fits if fit[1] is answer)
            _refuse_unknown_actions(as_written, answer, name)
            raise
        fault = "it does not fit the map."
        return Verdict.failing(fault, cause_lines(found), wrong, largest_error=np.inf, causes=found)

    complaint, earns, earning = "those actions are not among the best", None, []
    losses = np.zeros(mdp.n_states)
    if reference.is_a_fixed_point:
        earned = reference.earned(policy)
        best = np.where(compared, reference.measure.best(result), 0)
        losses = np.where(compared, best - earned, 0)
        at_start = env.at_start(earned)
        earns = mdp.for_user(at_start)
        earning = [f"The policy {beside_the_best(reference, at_start)}"]
        if reference.problem.criterion.relative:
            # An action that is taken only so many times leaves the gain as it is.
            unequal = wrong
            noise = 1e-12 * np.minimum(reference.scales, 10)
            wrong = wrong & (losses > SAME_GAIN * abs(result.gain) + noise)
            if unequal.any() and not wrong.any():
                left_out.insert(
                    0,
                    f"In {counted(int(unequal.sum()), 'state')} another action has a better "
                    "relative value, but the long run does not depend on that.",
                )
        elif not wrong.any():
            # A loss too small to tell in one step can add up over many.
            lost = _never_arriving(actions, policy)
            wrong = lost | (losses > slack_of(result.values, reference.scales, converged=False))
            complaint = "the policy does worse than the best, though no one step shows it"
            if lost.any():
                complaint = "each action ties for best, but together they never arrive"
                found = [FIRST_ON_A_TIE]
    if not wrong.any():
        said = "Right: every action is among the best."
        if earns is not None:
            said = f"Right: the policy is optimal, and {from_the_start(reference, at_start)}."
        return Verdict(True, [said, *left_out], wrong, earns=earns)

    worst = int(np.where(wrong, losses, -np.inf).argmax())
    where = f"The largest loss is {losses[worst]:.4g}, at" if earning else "The first is"
    where += f" {place_of(env, worst)}"
    if found or actions.wrong(result.best)[worst]:
        where += f", where {best_in_words(mdp, result, worst)}"
    if FIRST_ON_A_TIE not in found:
        found += [_as_one_of_many(cause, reference) for cause in finder.causes(actions)]
    fault = f"in {wrong.sum():,} of {counted(int(compared.sum()), 'state')}, {complaint}."
    details = [f"{where}.", *earning, *left_out, *cause_lines(found)]
    loss = float(losses[worst])
    return Verdict.failing(
        fault, details, wrong, largest_error=loss, state=worst, earns=earns, causes=found
    )


def _as_one_of_many(cause: Cause, reference: Reference) -> Cause:
    """A whole range of gammas has the same best actions, so a policy cannot tell which it was."""
    if cause.kind != "gamma":
        return cause
    right = reference.problem.gamma
    return cause._replace(words=f"gamma is not {right:g}, but another, such as {cause.detail:g}")


def best_in_words(mdp: MDP, result: Result, state: int) -> str:
    names = (str(mdp.actions[mdp.action[c]]) for c in mdp.choices(state) if result.best[c])
    return f"the best is {' or '.join(names)}"


def _wrong_count(actions: Actions, result: Result) -> tuple[int, int]:
    """A reading that leaves states without an action comes last."""
    silent = actions.compared & ~actions.reference.env.mdp.states_with(actions.used)
    return int(silent.sum()), int(actions.wrong(result.best).sum())


def _refuse_unknown_actions(actions: Actions, answer: Answer, name: str) -> None:
    env = actions.reference.env
    for state in np.flatnonzero(actions.compared & ~env.mdp.states_with(actions.used))[:1].tolist():
        if answer.cells.ndim == 1 and answer.cells[state] != NO_ENTRY:
            entry = str(answer.cells[state])[:30]
            raise InputError(
                f"{name}, {place_of(env, state)}: {entry!r} is no action that this state has."
            )


def _filled_in(actions: Actions) -> Floats:
    """Its weights, with a best action in each state that is not compared."""
    mdp, weights = actions.reference.env.mdp, actions.weights.copy()
    picks = kernels.first_of(mdp, actions.reference.answer.best)
    states = np.flatnonzero(~actions.compared & (picks >= 0))
    weights[states] = 0
    weights[states, mdp.action[picks[states]]] = 1
    return weights


def _never_arriving(actions: Actions, policy: Policy) -> Mask:
    """The states from which an optimal policy can reach an end, and this one cannot."""
    reference, mdp = actions.reference, actions.reference.env.mdp
    ideal = solution_of(reference.env, reference.problem.gamma, reference.without_end.method).picks
    lost = can_end(mdp, ideal[ideal >= 0]) & ~can_end(mdp, policy.choices)
    # Where all ways are worth nothing, there is nowhere to arrive.
    return np.asarray(actions.compared & lost & (reference.answer.values != 0))


def _rearrangements(actions: Actions, answer: Answer) -> Iterator[Cause]:
    reference, env = actions.reference, actions.reference.env

    def explains(weights: Floats) -> bool:
        other, best = Actions(reference, weights, actions.compared), reference.answer.best
        if other.wrong(best).any():
            return False
        return is_proof(other.log_chance_by_slips - actions.log_chance_by_slips)

    for cause, turned, order in turned_back(env, answer):
        for weights in weights_of(env, turned):
            if explains(weights) or (order is not None and explains(weights[:, order])):
                yield cause
    for cause, order in other_orders(env):
        if explains(actions.weights[:, order]):
            yield cause

"""Judging someone's values or Q-values."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..base.arrays import Floats, Indices, Mask
from ..base.errors import InputError
from ..base.text import counted
from ..model.policy import Policy
from ..solvers import kernels
from .allowances import COARSEST, SINGLE_PRECISION, sizes_of, slack_of
from .answers.answer import Answer
from .answers.digits import numbers_of
from .answers.keys import plain_key
from .backup import Operator
from .causes import CauseFinder, other_orders, turned_back
from .mistakes import Cause
from .proof import log_odds_of_numbers
from .reference import Reference, Result
from .states import terminal_states
from .verdict import (
    Verdict,
    apart,
    beside_the_best,
    cause_lines,
    left_out_lines,
    place_of,
)

COARSE = 1e-3  # Rounding beyond this share of the values ahead may hide a mistake.
NEAR_GAMMA = 0.06
UNTOUCHED = Cause("untouched", "every number is 0, as it is before the first sweep")


@dataclass(frozen=True, eq=False)
class Numbers:
    """A value for each state, or a Q-value for each choice. It is a `Comparison`."""

    reference: Reference
    table: Floats  # by state, or by state and action; in rewards
    table_rounding: Floats
    tolerance: float | None

    matching = "match"  # what a right answer's entries do

    @classmethod
    def of(cls, reference: Reference, answer: Answer, tolerance: float | None) -> Numbers:
        table, rounding = numbers_of(answer.cells)
        return cls(reference, reference.env.mdp.from_user(table), rounding, tolerance)

    @property
    def by_action(self) -> bool:
        return self.table.ndim == 2

    def _flat(self, table: Floats) -> Floats:
        mdp = self.reference.env.mdp
        return table[mdp.owner, mdp.action] if self.by_action else table

    @cached_property
    def given(self) -> Floats:
        return self._flat(self.table)

    @cached_property
    def owner(self) -> Indices:
        """The state of each entry."""
        mdp = self.reference.env.mdp
        return mdp.owner if self.by_action else np.arange(mdp.n_states)

    def acceptable(self) -> Iterator[Result]:
        """The results that count as right."""
        yield from self.reference.variants

    def expected(self, result: Result) -> Floats:
        return self.unshifted(result)

    def unshifted(self, result: Result) -> Floats:
        return result.sign * (result.q_values if self.by_action else result.values)

    @cached_property
    def compared(self) -> Mask:
        """The entries that count. That of an exit which pays on leaving may be missing."""
        counts = self.reference.judged[self.owner] & np.isfinite(
            self.unshifted(self.reference.answer)
        )
        if (missing := counts & np.isnan(self.given)).any():
            env = self.reference.env
            counts &= ~(
                missing & (terminal_states(env) | _special_cases(self.reference))[self.owner]
            )
        return counts

    @cached_property
    def scales(self) -> Floats:
        """For each entry, how large the numbers are that it is made of."""
        own = np.nan_to_num(np.abs(self.unshifted(self.reference.answer)), posinf=0)
        return np.asarray(np.maximum(self.reference.scales[self.owner], own))

    @property
    def sizes(self) -> Floats:
        """For each entry, what its rounding is measured against."""
        return sizes_of(self.unshifted(self.reference.answer), self.scales)

    @cached_property
    def rounding(self) -> Floats:
        """What the writing may have lost. If that would hide every entry, they count as exact."""
        rounding = self._flat(self.table_rounding)
        return rounding if (rounding < self.scales / 4)[self.compared].any() else 0 * self.scales

    def slack(self, expected: Floats) -> Floats:
        """What the computing may have lost."""
        return slack_of(expected, self.scales, self.reference.is_a_fixed_point)

    def allowance(self, expected: Floats) -> Floats:
        if self.tolerance is not None:
            return self.tolerance + 1e-15 * np.abs(self.given)  # Decimals are not exact in binary.
        slack, rounding = self.slack(expected), self.rounding
        # Digits that were cut off lose up to twice as much, and all toward 0.
        is_cut = (np.abs(self.given) <= np.abs(expected) + slack)[self.compared].all()
        return slack + rounding * np.where(is_cut & (rounding < self.scales / 100), 1.99, 1)

    def too_coarse(self, result: Result) -> Mask:
        """The entries that match only by a rounding that would hide a large error too."""
        is_rounded = self.errors(result) > self.slack(self.expected(result))
        return is_rounded & (self.rounding > COARSEST * self.sizes) & (self.tolerance is None)

    def errors(self, result: Result) -> Floats:
        with np.errstate(invalid="ignore", over="ignore"):
            errors = np.nan_to_num(
                np.abs(self.given - self.expected(result)), nan=np.inf, posinf=np.inf
            )
        return np.where(self.compared, errors, 0)

    def excess(self, result: Result) -> Floats:
        """Each error as a multiple of what is allowed."""
        with np.errstate(invalid="ignore", over="ignore"):
            ratios = self.errors(result) / self.allowance(self.expected(result))
        return np.where(self.compared, np.nan_to_num(ratios, nan=np.inf, posinf=np.inf), 0)

    def misfit(self, result: Result) -> float:
        return float(self.excess(result).max(initial=0))

    def log_odds(self, result: Result | None) -> float:
        truth = self.reference.answer
        wrong = self.excess(truth) > 1
        window = self.rounding[wrong] + SINGLE_PRECISION * _sizes(self.given[wrong]) + 1e-300
        window = np.maximum(window, self.errors(result)[wrong]) if result else window
        return log_odds_of_numbers(int(self.compared.sum()), self.errors(truth)[wrong], window)

    @cached_property
    def values(self) -> Floats | None:
        if not self.by_action:
            return self.given
        best = np.full(len(self.table), np.nan)
        np.fmax.at(best, self.owner, self.given)
        return None if self.reference.evaluates else best

    def require_comparable(self, name: str) -> None:
        """Raises InputError if any numbers at all would match."""
        if not self.compared.any():
            raise InputError(f"{name} cannot be checked: every state is terminal or trapped.")

    def remarks(self) -> list[str]:
        """What to add about a wrong answer."""
        return []

    def implies_a_policy(self) -> bool:
        return self.reference.is_a_fixed_point and not self.reference.evaluates

    def plain_cause(self) -> Cause | None:
        """One that the numbers show by themselves."""
        return None if self.given[self.compared].any() else UNTOUCHED

    def in_order(self, columns: Indices) -> Numbers:
        return replace(
            self, table=self.table[:, columns], table_rounding=self.table_rounding[:, columns]
        )


def _sizes(numbers: Floats) -> Floats:
    return np.nan_to_num(np.abs(numbers), posinf=0)


def _special_cases(reference: Reference) -> Mask:
    """Marks the states whose name extends another's, as a natural in Blackjack extends its 21."""
    keys = list(map(plain_key, reference.env.mdp.states))
    known = set(keys)
    return np.array([key.rpartition(",")[0] in known for key in keys])


def judge_numbers(
    finder: CauseFinder, candidates: list[tuple[Numbers, Answer]], name: str
) -> Verdict:
    """The verdict on the reading that comes nearest to a right answer."""
    reference, env = finder.reference, finder.reference.env
    fits = [
        (numbers, answer, result)
        for numbers, answer in candidates
        for result in numbers.acceptable()
    ]
    numbers, answer, result = min(fits, key=lambda fit: _wrong_count(fit[0], fit[2]))
    numbers.require_comparable(name)
    is_right = numbers.misfit(result) <= 1
    result = result if is_right else reference.answer
    found = [] if is_right else list(_rearrangements(numbers, answer))
    if not found and (missing := numbers.compared & np.isnan(numbers.given)).any():
        raise InputError(f"{name} has no number for {entry_name(numbers, int(missing.argmax()))}.")
    errors, off = numbers.errors(result), numbers.excess(result) > 1
    worst = int((errors if is_right else np.where(off, errors, 0)).argmax())
    wrong = np.zeros(env.mdp.n_states, bool)
    wrong[numbers.owner[off]] = True
    states = np.zeros_like(wrong)
    states[numbers.owner[numbers.compared]] = True
    total = counted(int(numbers.compared.sum()), "Q-value" if numbers.by_action else "value")
    error, state = float(errors[worst]), int(numbers.owner[worst])
    if is_right:
        lookalikes = _lookalikes(finder, numbers, result)
        if lookalikes or numbers.too_coarse(result).any():
            return too_few_digits(numbers, result, lookalikes)
        said = (
            f"Right: all {total} {numbers.matching}; the largest difference is {errors[worst]:.2g}."
        )
        return Verdict(True, [said, *left_out_lines(reference, states)], wrong, error, state)
    lines = [
        f"The largest error is {errors[worst]:.4g}, at {entry_name(numbers, worst)}: "
        f"{correction(numbers, result, worst)}.",
        *_sum_lines(numbers, result, worst),
        *numbers.remarks(),
    ]
    earns = None
    if numbers.implies_a_policy():
        earned = env.at_start(reference.earned(_greedy(numbers)))
        earns = env.mdp.for_user(earned)
        lines.append(f"The greedy policy of these values {beside_the_best(reference, earned)}")
    plain = numbers.plain_cause()
    found += [plain] if plain else finder.causes(numbers)
    lines += left_out_lines(reference, states) + cause_lines(found)
    fault = f"{off.sum():,} of {total}."
    return Verdict.failing(
        fault, lines, wrong, largest_error=error, state=state, earns=earns, causes=found
    )


def _wrong_count(numbers: Numbers, result: Result) -> tuple[int, float, float]:
    """A reading with gaps comes last. Of those that are mostly wrong, the nearest comes first."""
    gaps = int((numbers.compared & np.isnan(numbers.given)).sum())
    wrong, half = int((numbers.excess(result) > 1).sum()), numbers.compared.sum() / 2
    distance = numbers.errors(result).clip(max=1e100).sum() if wrong > half else 0
    return gaps, min(wrong, half + 1), float(distance)


def entry_name(numbers: Numbers, entry: int) -> str:
    env = numbers.reference.env
    return env.mdp.place(entry) if numbers.by_action else place_of(env, entry)


def correction(numbers: Numbers, result: Result, entry: int) -> str:
    """Such as "3 should be 3.5"."""
    for_user = numbers.reference.env.mdp.for_user
    got, expected = apart(for_user(numbers.given[entry]), for_user(numbers.expected(result)[entry]))
    return f"{got} should be {expected}"


def _sum_lines(numbers: Numbers, result: Result, entry: int) -> list[str]:
    """How the last sweep gets an entry, for those who work it by hand."""
    reference, mdp = numbers.reference, numbers.reference.env.mdp
    if result.before is None:
        return []
    backup, state = Operator.of(reference.env, result.gamma), int(numbers.owner[entry])
    is_fresh = (backup.next < state) & reference.method.in_place
    read = np.where(is_fresh, result.values[backup.next], result.before[backup.next])
    if numbers.by_action:
        read, weights = result.ahead[backup.next], np.eye(backup.width)[mdp.action[entry]]
    elif reference.evaluates:
        weights = reference.policy.table(mdp)[state]
    else:
        weights = np.eye(backup.width)[backup.q_table(read)[state].argmax()]
    written = backup.written(state, weights, read, mdp.for_user)
    # A step of another algorithm, such as policy iteration, is no such sum.
    is_its_sum = np.isclose(written.total, mdp.for_user(numbers.expected(result)[entry]), atol=0)
    return [f"  {written}"] if is_its_sum else []


def _lookalikes(finder: CauseFinder, numbers: Numbers, result: Result) -> list[Cause]:
    """The mistakes that an answer cannot be told from, if it matches only by much rounding."""
    errors, gamma = numbers.errors(result), numbers.reference.problem.gamma
    is_coarse = (errors > COARSE * np.minimum(numbers.scales, 100)).any()
    if numbers.tolerance is not None or not is_coarse:
        return []
    # No digits rule out every gamma, so a near one counts only if it fits far better.
    return [
        each.cause
        for each in finder.lookalikes(numbers)
        if each.cause.kind != "gamma"
        or abs(each.gamma - gamma) > NEAR_GAMMA
        or (each.result and numbers.errors(each.result).max() < errors.max() / 4)
    ]


def too_few_digits(numbers: Numbers, result: Result, lookalikes: list[Cause]) -> Verdict:
    """The verdict on an answer that matches, as wrong ones with these digits would too."""
    mdp, errors = numbers.reference.env.mdp, numbers.errors(result)
    unclear = numbers.too_coarse(result)
    if not unclear.any():
        unclear = errors > numbers.slack(numbers.expected(result))
    worst, wrong = int(np.where(unclear, errors, 0).argmax()), np.zeros(mdp.n_states, bool)
    wrong[numbers.owner[unclear]] = True
    lines = [
        "No pass: the digits are too few to tell right from wrong.",
        f"At {entry_name(numbers, worst)}, {correction(numbers, result, worst)}.",
        *(f"It would look the same if {cause.words}." for cause in lookalikes[:1]),
        "Give more digits, or say with --tolerance how near is near enough.",
    ]
    error, state = float(errors[worst]), int(numbers.owner[worst])
    return Verdict(False, lines, wrong, error, state, lookalikes=lookalikes, too_few_digits=True)


def _greedy(numbers: Numbers) -> Policy:
    mdp, gamma = numbers.reference.env.mdp, numbers.reference.problem.gamma
    assert numbers.values is not None
    if numbers.by_action:
        best = ~(numbers.given < numbers.values[mdp.owner])
    else:
        best = kernels.best_choices(mdp, np.nan_to_num(numbers.values).clip(-1e100, 1e100), gamma)
    return Policy.picking(kernels.first_of(mdp, best))


def _rearrangements(numbers: Numbers, answer: Answer) -> Iterator[Cause]:
    reference, env = numbers.reference, numbers.reference.env
    for cause, turned, order in turned_back(env, answer):
        other = numbers.of(reference, turned, numbers.tolerance)
        others = (
            [other, other.in_order(order)] if numbers.by_action and order is not None else [other]
        )
        if any(each.misfit(reference.answer) <= 1 for each in others):
            yield cause
            return
    for cause, order in other_orders(env) if numbers.by_action else ():
        if numbers.in_order(order).misfit(reference.answer) <= 1:
            yield cause
            return

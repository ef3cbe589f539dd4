"""The arrays that the loops read, and the checks that outcomes pass to become them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..base.arrays import EPSILON, Floats, Indices, Mask, entries_of, frozen, starts_of
from ..base.errors import InputError, ModelError
from ..base.kernel import side_by_side

MAX_OUTCOMES = 1_000_000_000
MAX_REWARD = 1e100  # leaves room to add up any number of them
SUM_TOLERANCE = 1e-6  # accepts single precision, and thirds typed to seven places
ROUNDING = 1e-12  # how far below 0 a chance that was worked out as 1 - p - q can fall
MAX_FAULTS = 50  # of one kind
MAX_LAZY_NAMES = 10_000  # making more, only to compare them, would undo the point of being lazy


class AmountKind(NamedTuple):
    """Rewards or costs, as a new model is given them and as its errors call them."""

    noun: str
    array: str  # the usual name of an array of them
    forbidden: float  # says that the state does not have the action
    forbidden_words: str


REWARDS = AmountKind("reward", "R", -np.inf, "a reward of -inf")
COSTS = AmountKind("cost", "C", np.inf, "an infinite cost")


class Table(NamedTuple):
    first_choice: Indices  # of each state, and one more entry to close the last run
    first_outcome: Indices  # of each choice, likewise
    probability: Floats  # of each outcome
    successor: Indices  # of each outcome
    reward: Floats  # of each choice, on average

    @classmethod
    def of(cls, *columns: Indices | Floats) -> Table:
        """Every table has the same types, so each loop is compiled only once."""
        types = (np.uint32, np.uint32, np.float64, np.uint32, np.float64)
        return cls._make(map(frozen, map(np.ascontiguousarray, columns, types)))


@dataclass(frozen=True)
class Outcomes:
    """A model as flat arrays, not yet checked. The model takes the arrays over."""

    states: Sequence[Hashable]
    actions: Sequence[Hashable]
    choice_counts: Indices  # for each state, how many actions it has
    action: Indices  # for each of those choices, its position in `actions`
    outcome_counts: Indices  # for each choice
    probability: Floats  # for each outcome
    target: Indices  # for each outcome, its position in `states`
    reward: Floats  # for each outcome, or for each choice
    ends: Mask | None = None  # for each outcome
    ascending: bool = False  # promises that each choice lists its targets once each, in order
    faults: Sequence[str] = ()  # those that the builder has found already
    costs: bool = False  # whether `reward` holds costs

    @property
    def amounts(self) -> AmountKind:
        return COSTS if self.costs else REWARDS

    @property
    def pays_by_outcome(self) -> bool:
        """Whether `reward` is for each outcome. With one outcome a choice, both readings agree."""
        return len(self.reward) > len(self.action)


class CheckedTable(NamedTuple):
    """The parts of an `MDP` that come from its outcomes. The fields are explained there."""

    table: Table
    action: Indices
    target: Indices
    outcome_reward: Floats | None
    has_ends: bool


def checked_table(raw: Outcomes) -> CheckedTable:
    """Check and normalise the outcomes. Raises a ModelError that lists their faults."""
    check_names("state", raw.states)
    check_names("action", raw.actions)
    _check_sizes(raw)
    first_choice, first_outcome = starts_of(raw.choice_counts), starts_of(raw.outcome_counts)
    _check_choices_differ(raw, first_choice)
    probability = np.asarray(raw.probability, float)
    with np.errstate(all="ignore"):
        totals, least = side_by_side(
            len(probability),
            lambda: _row_sums(probability, first_outcome),
            lambda: probability.min(initial=1),
        )
    if -ROUNDING <= least < 0:
        probability, least = np.maximum(probability, 0), 0
        totals = _row_sums(probability, first_outcome)
    if faults := [*raw.faults, *_faults(raw, first_choice, first_outcome, totals, least)]:
        # An infinity counts as a fault above, so only a faulty model pays for this search.
        if np.any(np.asarray(raw.reward) == raw.amounts.forbidden):
            return checked_table(_without_forbidden(raw))
        raise ModelError(faults)

    reward = np.asarray(raw.reward, float)
    itemised = reward if raw.pays_by_outcome else None
    if itemised is not None:
        reward = _mean_rewards(probability, itemised, first_outcome)

    # At gamma 1, a sum that is only nearly 1 would leak value or make it up.
    rounded = np.abs(totals - 1) > 4 * EPSILON
    if rounded.any() and (rounded := np.abs(totals - 1) > EPSILON * raw.outcome_counts).any():
        totals = np.where(rounded, totals, 1)
        probability = probability / np.repeat(totals, raw.outcome_counts)
        reward = reward if itemised is None else reward / totals

    target, ends = np.asarray(raw.target, np.uint32), raw.ends
    if not raw.choice_counts.all():
        enters_terminal = (raw.choice_counts == 0)[target]
        ends = enters_terminal if ends is None else enters_terminal | ends

    # An outcome that cannot happen must not be an edge of the graph.
    if least == 0:
        possible = probability > 0
        first_outcome = starts_of(possible)[first_outcome]
        probability, target = probability[possible], target[possible]
        ends = None if ends is None else ends[possible]
        itemised = None if itemised is None else itemised[possible]

    successor, has_ends = target, False
    if ends is not None and ends.any():
        successor, has_ends = np.where(ends, np.uint32(len(raw.states)), target), True
    table = Table.of(first_choice, first_outcome, probability, successor, reward)
    action = frozen(np.asarray(raw.action, np.int32))
    return CheckedTable(
        table=table,
        action=action,
        target=frozen(target),
        outcome_reward=None if itemised is None else frozen(itemised),
        has_ends=has_ends,
    )


def _without_forbidden(raw: Outcomes) -> Outcomes:
    """Leave out the choices that can pay the forbidding infinity, whatever else they pay."""
    first_choice, first_outcome = starts_of(raw.choice_counts), starts_of(raw.outcome_counts)
    reward, probability = np.asarray(raw.reward), np.asarray(raw.probability)
    infinite = reward == raw.amounts.forbidden
    if not raw.pays_by_outcome:
        allowed = ~infinite
        kept = np.repeat(allowed, np.diff(first_outcome))
        reward = reward[allowed]
    else:
        can_pay = np.logical_or.reduceat(infinite & (probability > 0), first_outcome[:-1])
        must_pay = np.logical_and.reduceat(infinite, first_outcome[:-1])
        allowed = ~(can_pay | must_pay)
        kept = np.repeat(allowed, np.diff(first_outcome))
        reward = np.where(infinite, 0, reward)[kept]  # Those that are left have no chance.
    choice_counts = np.diff(starts_of(allowed)[first_choice])
    check_some_allowed(raw.states, raw.choice_counts, choice_counts, raw.amounts)
    return replace(
        raw,
        choice_counts=choice_counts,
        action=raw.action[allowed],
        outcome_counts=raw.outcome_counts[allowed],
        probability=probability[kept],
        target=np.asarray(raw.target)[kept],
        reward=reward,
        ends=None if raw.ends is None else raw.ends[kept],
    )


def check_some_allowed(
    states: Sequence[Hashable], before: Indices, after: Indices, amounts: AmountKind
) -> None:
    """Compare each state's number of actions before and after the forbidden ones were left out.

    A state that lost them all would pass for an ending that is worth 0.
    """
    if stuck := np.flatnonzero((before > 0) & (after == 0))[:MAX_FAULTS].tolist():
        said = (
            f"every action has {amounts.forbidden_words}, which forbids it. Give one a finite "
            f"{amounts.noun}, or forbid the actions that lead here and make this state terminal."
        )
        raise ModelError([f"state {states[state]!r}: {said}" for state in stuck])


def _row_sums(entries: Floats, starts: Indices) -> Floats:
    return np.add.reduceat(entries, starts[:-1]) if len(starts) <= len(entries) else entries


def _mean_rewards(probability: Floats, reward: Floats, starts: Indices) -> Floats:
    """A fair gamble comes to exactly 0, or its rounding would pay for ever at gamma 1."""
    terms = probability * reward
    mean = _row_sums(terms, starts)
    sizes = _row_sums(np.abs(terms, out=terms), starts)
    if (cancelling := np.flatnonzero(2 * np.abs(mean) < sizes)).size:
        entries, counts = entries_of(starts, cancelling)
        exact = _sums_of_products(probability[entries], reward[entries], counts, sizes[cancelling])
        mean[cancelling] = np.where(np.abs(exact) < 2 * EPSILON * sizes[cancelling], 0, exact)
    return mean


def _sums_of_products(first: Floats, second: Floats, counts: Indices, sizes: Floats) -> Floats:
    """Each row's sum, accurate however much of its size cancels (Dekker; Rump, Ogita and Oishi)."""

    def halves(numbers: Floats) -> tuple[Floats, Floats]:
        """Two numbers of 26 bits each, so that products of them are exact."""
        scaled = numbers * (2**27 + 1)
        high = scaled - (scaled - numbers)
        return high, numbers - high

    # Adding this power of two, and taking it away, leaves only bits that add up without rounding.
    large = np.repeat(np.ldexp(4.0, np.frexp(sizes)[1]), counts)
    products = np.array([one * other for one in halves(first) for other in halves(second)])
    leading, starts = (products + large) - large, starts_of(counts)[:-1]
    sums = [np.add.reduceat(part.sum(axis=0), starts) for part in (leading, products - leading)]
    return np.add(*sums)


def check_names(kind: str, names: Sequence[Hashable]) -> None:
    """Raise a ModelError that lists the names that are given more than once."""
    if len(names) > MAX_LAZY_NAMES and not isinstance(names, list | tuple):
        return
    try:
        if len(set(names)) == len(names):
            return
    except TypeError as error:
        raise InputError(f"each {kind} must be hashable, such as a tuple: {error}.") from None
    faults = [
        f"the {kind} {name!r} is given {count} times; each needs a name of its own."
        for name, count in Counter(names).items()
        if count > 1
    ]
    raise ModelError(faults[:MAX_FAULTS])


def _check_choices_differ(raw: Outcomes, first_choice: Indices) -> None:
    """No state may list an action twice."""
    # Nearly every model lists each state's actions in rising order, which is quick to see.
    rising = np.ones(len(raw.action) + 1, bool)
    np.greater(raw.action[1:], raw.action[:-1], out=rising[1:-1])
    rising[first_choice] = True
    if rising.all():
        return
    owner = np.repeat(np.arange(len(raw.states)), np.diff(first_choice))
    pairs = owner * len(raw.actions) + raw.action
    _, choices, counts = np.unique(pairs, return_index=True, return_counts=True)
    if repeated := choices[counts > 1][:MAX_FAULTS].tolist():
        said = "the state has this action more than once."
        raise ModelError([f"{_place(raw, first_choice, choice)}: {said}" for choice in repeated])


def _check_sizes(raw: Outcomes) -> None:
    choices, outcomes = int(raw.choice_counts.sum()), int(raw.outcome_counts.sum())
    if not raw.states:
        raise InputError("the model has no states.")
    if outcomes > MAX_OUTCOMES:
        raise InputError(f"the model has {outcomes:,} outcomes; the limit is {MAX_OUTCOMES:,}.")
    fits = (
        len(raw.choice_counts) == len(raw.states)
        and len(raw.action) == len(raw.outcome_counts) == choices
        and len(raw.probability) == len(raw.target) == outcomes
        and len(raw.reward) in (choices, outcomes)
        and (raw.ends is None or len(raw.ends) == outcomes)
        and raw.choice_counts.min() >= 0
        and (not choices or 0 <= raw.action.min() <= raw.action.max() < len(raw.actions))
    )
    if not fits:
        raise InputError("the arrays do not fit the counts of states, actions and outcomes.")
    if choices and raw.outcome_counts.min() < 1:
        empty = np.flatnonzero(raw.outcome_counts < 1)[:MAX_FAULTS].tolist()
        starts = starts_of(raw.choice_counts)
        said = "probabilities add up to 0, not 1."
        raise ModelError([*raw.faults, *(f"{_place(raw, starts, c)}: {said}" for c in empty)])


def _place(raw: Outcomes, first_choice: Indices, choice: int) -> str:
    state = int(np.searchsorted(first_choice, choice, "right")) - 1
    return f"state {raw.states[state]!r}, action {raw.actions[raw.action[choice]]!r}"


def _faults(
    raw: Outcomes, first_choice: Indices, first_outcome: Indices, totals: Floats, least: float
) -> Iterator[str]:
    too_large = f"a {raw.amounts.noun} is {{:g}}; it must be a number within ±1e100."
    rules = [
        (raw.probability, -ROUNDING, np.inf, "a probability is {:g}; it must be from 0 to 1."),
        (totals, 1 - SUM_TOLERANCE, 1 + SUM_TOLERANCE, "probabilities add up to {:.9g}, not 1."),
        (raw.reward, -MAX_REWARD, MAX_REWARD, too_large),
        (raw.target, 0, len(raw.states) - 1, "there is no next state {}."),
    ]
    for column, low, high, complaint in rules[int(least >= 0) :]:
        if len(column) and not _within(column, low, high):
            for entry in np.flatnonzero(~((column >= low) & (column <= high)))[:MAX_FAULTS]:
                by_choice = len(column) == len(totals)
                choice = entry if by_choice else np.searchsorted(first_outcome, entry, "right") - 1
                yield f"{_place(raw, first_choice, int(choice))}: {complaint.format(column[entry])}"


def _within(column: NDArray[Any], low: float, high: float) -> bool:
    return bool((column.dtype.kind == "u" or column.min() >= low) and column.max() <= high)

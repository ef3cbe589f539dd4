"""States that are numbers, and so have places along a line."""

import math
from collections.abc import Hashable, Sequence
from decimal import Decimal
from numbers import Real
from weakref import WeakKeyDictionary

import numpy as np

from ..base.arrays import Floats, frozen
from .mdp import MDP

MOST_NAMED_ENDS = 3  # such as "won", "lost" and "drawn"

_lines: WeakKeyDictionary[MDP, Floats | None] = WeakKeyDictionary()


def number_line(mdp: MDP) -> Floats | None:
    """Each state's number, or None unless the states are two or more different numbers.

    A few terminal states may have other names, such as "end". They get NaN, for they are not on
    the line. States with no names count as the numbers 0, 1, 2 and so on, because a model that is
    given as arrays usually means a stock or an age by them.
    """
    if mdp not in _lines:
        _lines[mdp] = _checked_line(mdp)
    return _lines[mdp]


def as_numbers(names: Sequence[Hashable], most_others: int = 0) -> Floats | None:
    """The names as distinct numbers, or None. Up to `most_others` may be words, which get NaN."""
    if isinstance(names, range):
        numbers = names.start + names.step * np.arange(len(names), dtype=float)
    else:
        # The first few names rule most models out, without making a million lazy names.
        first = range(min(len(names), most_others + 1))
        if all(math.isnan(_as_number(names[place])) for place in first):
            return None
        numbers = np.fromiter(map(_as_number, names), float, len(names))
    known = np.sort(numbers[np.isfinite(numbers)])
    if len(numbers) - len(known) > most_others or (known[1:] == known[:-1]).any():
        return None
    return frozen(np.where(np.isfinite(numbers), numbers, np.nan))


def _checked_line(mdp: MDP) -> Floats | None:
    numbers = as_numbers(mdp.states, MOST_NAMED_ENDS)
    if numbers is None:
        return None
    named = np.isnan(numbers)
    if np.count_nonzero(~named) < 2 or (named.any() and not mdp.absorbing[named].all()):
        return None
    return numbers


def _as_number(name: Hashable) -> float:
    """NaN if the name is no number. Text can be one, because files give all their names as text."""
    # The plain types come first, because a test for `Real` is slow.
    if isinstance(name, bool) or not isinstance(name, (int, float, str, Decimal, Real)):
        return math.nan
    try:
        return float(name)
    except (ValueError, OverflowError):
        return math.nan

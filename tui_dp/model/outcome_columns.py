"""Outcomes in their usual form, read a column at a time, which is far quicker than one by one."""

from collections.abc import Hashable, Mapping
from functools import reduce
from operator import iadd
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Floats, Indices, Mask


class Columns(NamedTuple):
    """The outcomes of several choices, one after another."""

    counts: Indices  # for each choice
    probability: Floats
    target: Indices
    reward: Floats
    ends: Mask


def in_columns(choices: list[Any], positions: Mapping[Hashable, int]) -> Columns | None:
    """Each choice is a list of `(probability, next state, reward, ends)`, or all lack `ends`.

    Gives None for any other form and for any fault, which the caller must then read one by one.
    """
    try:
        return _in_columns(choices, positions)
    except (KeyError, TypeError, ValueError, OverflowError):
        return None


def _in_columns(choices: list[Any], positions: Mapping[Hashable, int]) -> Columns | None:
    outcomes = _joined(choices)
    fields = _joined(outcomes)
    widths, count = set(map(len, outcomes)), len(outcomes)
    if widths == {4} and set(ends := fields[3::4]) <= {True, False}:
        width, ending = 4, np.fromiter(ends, bool, count)
    elif widths == {3} and bool not in map(type, fields[2::3]):
        width, ending = 3, np.zeros(count, bool)
    else:
        return None
    probability = np.fromiter(fields[0::width], float, count)
    reward = np.fromiter(fields[2::width], float, count)
    if np.isnan(probability).any() or np.isnan(reward).any():  # NumPy reads None as NaN.
        return None
    return Columns(
        counts=np.fromiter(map(len, choices), np.int64, len(choices)),
        probability=probability,
        target=np.fromiter(map(positions.__getitem__, fields[1::width]), np.int64, count),
        reward=reward,
        ends=ending,
    )


def _joined(lists: list[Any]) -> list[Any]:
    """Raises TypeError for all but lists and tuples, as an iterator could not be read again."""
    if not all(issubclass(kind, list | tuple) for kind in set(map(type, lists))):
        raise TypeError
    return reduce(iadd, lists, [])  # This takes half the time of itertools.chain.

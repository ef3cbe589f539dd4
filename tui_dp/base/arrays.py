"""Array types, and the two operations on compressed rows."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
AnyArray = TypeVar("AnyArray", bound=NDArray[Any])

EPSILON = float(np.finfo(float).eps)
WORTH_SHARING = 10_000  # states from which copying values costs more than checking for the 0


def frozen(array: AnyArray) -> AnyArray:
    """Make this very array read-only, and give it back."""
    array.flags.writeable = False
    return array


def starts_of(counts: Indices | Mask) -> Indices:
    """Where each row begins, and where the last one ends, given the rows' lengths."""
    starts = np.zeros(len(counts) + 1, np.uint32)
    np.cumsum(counts, dtype=np.uint32, out=starts[1:])
    return starts


def entries_of(starts: Indices, rows: Indices) -> tuple[Indices, Indices]:
    """The positions of all entries in `rows`, and how many each of those rows has."""
    begins = starts[rows].astype(np.int64)
    counts = starts[rows + 1] - begins
    return np.repeat(begins - np.cumsum(counts) + counts, counts) + np.arange(counts.sum()), counts


def padded(values: Floats) -> Floats:
    """The values with a 0 after them, for the end of the episode.

    Do not write to the result: a large sweep's values still have their 0, and are not copied.
    """
    whole = values.base
    if (
        isinstance(whole, np.ndarray)
        and whole.shape == (len(values) + 1,)
        and len(values) > WORTH_SHARING
    ):
        begins_alike = whole.ctypes.data == values.ctypes.data and whole.dtype == values.dtype
        if begins_alike and whole.flags.writeable and whole[-1] == 0:
            return whole
    return np.concatenate((values, (0.0,)))

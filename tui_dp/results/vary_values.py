"""The values at which a setting is tried."""

from typing import Any

import numpy as np

POINTS = 101  # in a range, unless the user says otherwise; it cuts the range into hundredths


def spread(low: float, high: float, points: int, whole: bool) -> list[Any]:
    """Evenly spaced values from `low` to `high`, both included."""
    if whole:
        first, length = int(low), int(high) - int(low)
        return sorted({first + length * step // (points - 1) for step in range(points)})
    # Rounding gives 0.3 and 0, where the sums would give 0.30000000000000004 and 1e-17.
    digits = 12 - int(np.floor(np.log10(high - low))) if high > low else 0
    inner = (round(value, digits) + 0.0 for value in np.linspace(low, high, points)[1:-1].tolist())
    return sorted({float(low), *inner, float(high)})

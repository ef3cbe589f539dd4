"""Random counts, such as the customers of a day."""

import math


def poisson(mean: float, most: int) -> list[float]:
    """The chances of the counts from 0 to `most`. The last of them holds the whole tail."""
    if mean == 0:
        return [1.0] + [0.0] * most
    # Logarithms, because the powers and factorials of large counts overflow.
    logs = (count * math.log(mean) - mean - math.lgamma(count + 1) for count in range(most))
    head = [math.exp(log) for log in logs]
    return [*head, max(0.0, 1 - math.fsum(head))]

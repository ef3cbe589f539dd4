"""Reading `--initial-values`."""

from contextlib import suppress

import numpy as np

from ..base.arrays import Floats
from ..base.errors import InputError
from ..checking.answers.digits import numbers_of
from ..checking.answers.reading import readings_of
from ..checking.states import left_out
from ..model.environment import Environment


def read_initial_values(env: Environment, given: str) -> Floats | float:
    """One number for every state, or the values in any file that `check --values` reads.

    Raises InputError unless the file can be read in just one way, and leaves no gap that matters.
    """
    with suppress(ValueError):
        return float(given)
    readings, name = readings_of(env, given, "values")
    values, *others = (numbers_of(reading.cells)[0] for reading in readings)
    if not all(np.array_equal(values, other, equal_nan=True) for other in others):
        raise InputError(
            f"{name} can be laid onto the states in several ways. "
            "Write a plain list, with one number for each state."
        )
    gaps = np.isnan(values)
    if (faulty := np.flatnonzero(gaps & ~left_out(env))).size:
        state = env.mdp.states[int(faulty[0])]
        raise InputError(f"{name} has no number for state {state!r}. Give every state a value.")
    return np.where(gaps, 0.0, values)

"""The ways in which a model that was found by trying falls short of its environment."""

import io
import pickle
import random
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

import tui_dp

from . import real

ONE_SEED = "the episodes of one seed"
HIDDEN_DRAW = "one draw of what reset() hides"
EARLIEST_REWARD = "the last reward as for the earliest arrival"
SAMPLED_START = "the start's chances from a sample of resets"
STATE_OUTSIDE = "no account of what it keeps in its class or its module"
TIME_ENDS = "the ending that time brings as a step limit"

TABLE_RESETS = 20


def approximate(env: tui_dp.Environment, *ways: str) -> tui_dp.Environment:
    """The environment, marked as an approximation in these ways too."""
    return replace(env, approximation=", and ".join(filter(None, (env.approximation, *ways))))


def redraws_its_table(simulator: real.Real) -> bool:
    """Random steps may not show that, if only the chances or some far states change."""
    tables = set()
    for seed in range(TABLE_RESETS):
        simulator.reset(seed)
        tables.add(hash(data_in([vars(each).get("P") for each in real.layers(simulator.env)])))
    return len(tables) > 1


def data_in(thing: Any) -> bytes:
    """The data in an object, to compare with another's."""
    stream = io.BytesIO()
    with suppress(Exception):  # A window or a lock has none.
        _DataPickler(stream).dump(thing)
    return stream.getvalue()


class _DataPickler(pickle.Pickler):
    def reducer_override(self, part: Any) -> Any:
        """Write an empty string for code, and for generators, which differ even if never used."""
        is_generator = isinstance(part, np.random.Generator | np.random.RandomState | random.Random)
        if is_generator or (callable(part) and part is not str):
            return str, ()
        return NotImplemented

"""The ways in which a model that was found by trying falls short of its environment."""

import io
import pickle
import random
from collections.abc import Hashable, Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import filterfalse
from typing import Any

import numpy as np

import tui_dp

from . import real
from .copies import copied
from .wrappers import is_harmless

ONE_SEED = "the episodes of one seed"
HIDDEN_DRAW = "one draw of what reset() hides"
EARLIEST_REWARD = "the last reward as for the earliest arrival"
SAMPLED_START = "the start's chances from a sample of resets"

TABLE_RESETS = 20


def approximate(env: tui_dp.Environment, *ways: str) -> tui_dp.Environment:
    """The environment, marked as an approximation in these ways too."""
    return replace(env, approximation=", and ".join(filter(None, (env.approximation, *ways))))


def hides_a_draw(env: Any, seeds: Iterable[int], options: Any) -> bool:
    """Whether two resets that show the same thing leave different data in the environment."""
    held: dict[Hashable, list[bytes]] = {}
    for seed in seeds:
        twin = copied(env)  # Else a count of its episodes would pass for a draw.
        shown, data = real.hashable(real.reset(twin, seed, options)), _data(twin)
        if held.setdefault(shown, data) != data:
            return True
    return False


def redraws_its_table(simulator: real.Real) -> bool:
    """Random steps may not show that, if only the chances or some far states change."""
    tables = set()
    for seed in range(TABLE_RESETS):
        simulator.reset(seed)
        tables.add(hash(_contents([vars(each).get("P") for each in real.layers(simulator.env)])))
    return len(tables) > 1


def _data(env: Any) -> list[bytes]:
    """What the environment and the wrappers that change it hold, but for the seed itself."""
    *wrappers, core = real.layers(env)
    return [
        _contents(value)
        for layer in (core, *filterfalse(is_harmless, wrappers))
        for name, value in vars(layer).items()
        if name != "_np_random_seed" and (layer is core or name != "env")
    ]


def _contents(thing: Any) -> bytes:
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

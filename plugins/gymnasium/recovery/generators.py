"""Stand-ins for NumPy's and Python's random generators, and putting them in place."""

import gc
import math
import os
import pickle
import random
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from random import Random
from types import BuiltinMethodType, MethodType
from typing import Any

import numpy as np

from .draws import MAX_BRANCHES, NEGLIGIBLE, Draws, TooManyBranches, Uniform, Unlistable

KINDS = (np.random.Generator, np.random.RandomState, random.Random)
METHODS = (MethodType, BuiltinMethodType)
PLAIN = {"seed": "seed", "sample": "random_sample", "ranf": "random_sample"}
_default_rng = np.random.default_rng
_patching = threading.RLock()


class NumpyDraws:
    """The draws of a `Generator` that can be listed, under its own names and parameters."""

    def __init__(self, draws: Draws) -> None:
        self._draws = draws

    def random(self, size: Any = None, dtype: Any = None) -> Any:
        return _each(lambda: Uniform(self._draws, [0.0, 1.0], 0.0, 1.0), size)

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        return _each(lambda low, high: self.random() * (high - low) + low, size, low, high)

    def integers(
        self, low: Any, high: Any = None, size: Any = None, dtype: Any = int, endpoint: bool = False
    ) -> Any:
        def one(low: int, high: int) -> int:
            return int(low) + self._draws.below(int(high) + endpoint - int(low))

        bounds = (0, low) if high is None else (low, high)
        return np.asarray(_each(one, size, *bounds), dtype)[()]

    def choice(self, a: Any, size: Any = None, replace: bool = True, p: Any = None) -> Any:
        numbered = isinstance(a, int | np.integer)
        count = int(a) if numbered else len(a)
        if count > MAX_BRANCHES:
            raise TooManyBranches
        weights = [1.0] * count if p is None else np.asarray(p, float).tolist()
        if p is not None and (len(p) != count or min(p) < 0 or abs(sum(weights) - 1) > 1e-6):
            raise Unlistable  # The real generator says what is wrong.

        def one() -> int:
            taken = self._draws.pick(_shares(weights))
            weights[taken] *= replace
            return taken

        return _each(one, size) if numbered else np.asarray(a)[_each(one, size)]

    def permutation(self, x: Any) -> Any:
        count = x if isinstance(x, int | np.integer) else len(x)
        return self.choice(x, count, replace=False)

    def shuffle(self, x: Any) -> None:
        order = self.permutation(len(x))
        x[:] = x[order] if isinstance(x, np.ndarray) else [x[at] for at in order]

    def binomial(self, n: Any, p: Any, size: Any = None) -> Any:
        return _each(lambda n, p: self._draws.pick(_binomial(int(n), float(p))), size, n, p)

    def poisson(self, lam: Any = 1.0, size: Any = None) -> Any:
        return _each(lambda mean: self._draws.pick(_poisson(float(mean))), size, lam)

    def geometric(self, p: Any, size: Any = None) -> Any:
        return _each(lambda p: 1 + self._draws.pick(_geometric(float(p))), size, p)

    def multinomial(self, n: int, pvals: Any) -> Any:
        counts, left = [], 1.0
        for chance in pvals[:-1]:
            counts.append(self.binomial(n, min(chance / left, 1)) if n else 0)
            n, left = n - counts[-1], left - chance
        return np.array([*counts, n])


class LegacyDraws(NumpyDraws):
    """Those of a `RandomState`, and so of NumPy's global functions."""

    random_sample = ranf = sample = NumpyDraws.random

    def rand(self, *shape: int) -> Any:
        return self.random(shape or None)

    def randint(self, low: Any, high: Any = None, size: Any = None, dtype: Any = int) -> Any:
        drawn = self.integers(low, high, size, dtype)
        return int(drawn) if dtype is int and not drawn.shape else drawn

    def seed(self, seed: Any = None) -> None:
        if seed is not None:  # What follows a fixed seed is not random.
            raise Unlistable


class PythonDraws:
    """Those of Python's `random`, which builds most of them on two."""

    def __init__(self, draws: Draws) -> None:
        self._draws, self._randbelow = draws, draws.below

    def random(self) -> Uniform:
        return Uniform(self._draws, [0.0, 1.0], 0.0, 1.0)

    def getrandbits(self, k: int) -> int:
        return self._draws.below(2**k)

    def binomialvariate(self, n: int = 1, p: float = 0.5) -> int:
        return self._draws.pick(_binomial(n, p))

    def sample(self, population: Sequence[Any], k: int) -> list[Any]:
        left = list(population)
        return [left.pop(self._draws.below(len(left))) for _ in range(k)]

    seed, uniform = LegacyDraws.seed, Random.uniform
    randrange, randint = Random.randrange, Random.randint
    choice, choices, shuffle = Random.choice, Random.choices, Random.shuffle


def _each(draw: Callable[..., Any], size: Any, *parameters: Any) -> Any:
    """One draw, or an array of them as NumPy would shape it."""
    if size is None and all(isinstance(each, int | float | np.number) for each in parameters):
        return draw(*parameters)
    shape = np.broadcast_shapes(*map(np.shape, parameters)) if size is None else size
    columns = [np.broadcast_to(each, shape).ravel().tolist() for each in parameters]
    drawn = [draw(*(column[at] for column in columns)) for at in range(int(np.prod(shape)))]
    return np.array(drawn, None if drawn else int).reshape(shape)[()]


def _shares(weights: Sequence[float]) -> list[float]:
    total = math.fsum(weights)
    return [weight / total for weight in weights]


@lru_cache(1024)
def _binomial(n: int, p: float) -> list[float]:
    if n > 1000 or n < 0 or not 0 <= p <= 1:  # Beyond 1000, the coefficients overflow.
        raise Unlistable
    return [math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(n + 1)]


@lru_cache(1024)
def _poisson(mean: float) -> list[float]:
    if not 0 <= mean < 700:  # Beyond that, the first chance underflows.
        raise Unlistable
    chances = [math.exp(-mean)]
    while len(chances) <= mean or chances[-1] > NEGLIGIBLE:
        chances.append(chances[-1] * mean / len(chances))
    return chances


@lru_cache(1024)
def _geometric(p: float) -> list[float]:
    if not 0 < p <= 1 or (1 - p) ** MAX_BRANCHES > NEGLIGIBLE:
        raise Unlistable
    chances = [p]
    while chances[-1] > NEGLIGIBLE:
        chances.append(p * (1 - p) ** len(chances))
    return chances


class StandIn:
    """A generator that lists its draws while `draws` is listing, and else makes real ones."""

    def __init__(self, draws: Draws, listed: Any, real: Any) -> None:
        self._draws, self._listed, self._real = draws, listed, real

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        """Libraries ask `isinstance` before they draw."""
        return type(self._real)

    def __deepcopy__(self, memo: Any) -> Any:
        return self

    def __getattr__(self, name: str) -> Any:
        draws, real = self._draws, getattr(self._real, name)
        listed = getattr(self._listed, name, _unlistable)
        if not callable(real):
            return _unlistable() if draws.listing else real

        def method(*arguments: Any, **keywords: Any) -> Any:
            return (listed if draws.listing else real)(*arguments, **keywords)

        setattr(self, name, method)
        return method


def _unlistable(*_: Any, **__: Any) -> Any:
    raise Unlistable


class StandIns:
    """One stand-in of each kind. Draws are independent, whichever generator makes them."""

    def __init__(self) -> None:
        self.draws = Draws()
        listed = NumpyDraws(self.draws), LegacyDraws(self.draws), PythonDraws(self.draws)
        self._real: Any = _default_rng(0), np.random.RandomState(1), random.Random(2)
        self._each = [StandIn(self.draws, *pair) for pair in zip(listed, self._real, strict=True)]

    def owns(self, generator: Any) -> bool:
        """Whether this is one of the real generators behind the stand-ins."""
        return any(generator is own for own in self._real)

    def replacing(self, thing: Any) -> Any:
        """What stands in for a generator or for one of its methods. None for anything else."""
        if type(thing) in METHODS:
            owner = self.replacing(thing.__self__)
            return owner and getattr(owner, thing.__name__, None)
        if not issubclass(type(thing), KINDS):
            return None
        kinds = zip(KINDS, self._each, strict=True)
        return next((each for kind, each in kinds if issubclass(type(thing), kind)), None)

    @contextmanager
    def in_modules(self) -> Iterator[None]:
        """Stand in for the generators and functions that modules hold, in this thread alone."""
        thread: list[int] = [threading.get_ident()]

        def default_rng(seed: Any = None) -> Any:
            return self._each[0] if seed is None and self.draws.listing else _default_rng(seed)

        def unlistable(function: Callable[..., Any]) -> Callable[..., Any]:
            """For a source of fresh entropy, from which a new generator would be made."""

            def call(*arguments: Any, **keywords: Any) -> Any:
                if self.draws.listing and threading.get_ident() in thread:
                    raise Unlistable
                return function(*arguments, **keywords)

            return call

        # NumPy has some of its global draws as plain functions, and not as methods.
        functions = {
            id(getattr(np.random, name)): getattr(self._each[1], method)
            for name, method in PLAIN.items()
        }
        functions |= {id(_default_rng): default_rng, id(os.urandom): unlistable(os.urandom)}
        with _patching:
            replaced, seed = [], Random.seed
            for names in _namespaces():
                for name, theirs in list(names.items()):
                    if id(theirs) in functions:
                        replaced.append((names, name, theirs, functions[id(theirs)]))
                    elif issubclass(type(theirs), KINDS + METHODS) and not name.startswith("__"):
                        replaced.append((names, name, theirs, self.replacing(theirs)))
            replaced = [each for each in replaced if each[-1] is not None]
            try:
                for names, name, theirs, ours in replaced:
                    names[name] = ByThread(thread, ours, theirs)
                Random.seed = unlistable(seed)  # type: ignore[method-assign]
                yield
            finally:
                Random.seed = seed  # type: ignore[method-assign]
                thread.clear()  # Whoever has kept one of them now gets the original's draws.
                for names, name, theirs, _ in replaced:
                    if type(names.get(name)) is ByThread:
                        names[name] = theirs


class ByThread:
    """Is `ours` to the threads that are listed, and `theirs` to all others."""

    def __init__(self, threads: list[int], ours: Any, theirs: Any) -> None:
        self._now: Callable[[], Any] = lambda: ours if threading.get_ident() in threads else theirs

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        return self._now().__class__

    def __deepcopy__(self, memo: Any) -> Any:
        return self

    def __getattr__(self, name: str) -> Any:
        return getattr(self._now(), name)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._now()(*arguments, **keywords)


def _namespaces() -> Iterator[dict[str, Any]]:
    """Those of the sources of randomness, and of each module that may hold an environment."""
    yield from (vars(random), vars(np.random), vars(os))
    libraries = {"numpy", "scipy", "numba", "tui_dp", *sys.stdlib_module_names}
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] not in libraries and name != __name__:
            yield getattr(module, "__dict__", {})


def every_generator() -> list[Any]:
    """All real generators in the process, to notice a draw that no stand-in saw."""
    kinds = {*KINDS, *(sub for kind in KINDS for sub in kind.__subclasses__())}
    kinds.discard(random.SystemRandom)  # It has no state.
    return [thing for thing in gc.get_objects() if type(thing) in kinds]


def state_of(generator: Any) -> Any:
    """A value that changes with each draw."""
    if isinstance(generator, np.random.Generator):
        return repr(generator.bit_generator.state)
    if isinstance(generator, np.random.RandomState):
        return pickle.dumps(generator.get_state(legacy=False))
    return generator.getstate()


def is_unused(generator: Any, seed: int) -> bool:
    """Whether it was made from this seed, and has drawn nothing."""
    makers = zip(KINDS, (_default_rng, *KINDS[1:]), strict=True)
    fresh = [make(seed) for kind, make in makers if type(generator) is kind]
    return bool(fresh) and bool(state_of(fresh[0]) == state_of(generator))

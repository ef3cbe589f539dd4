"""Running a function once for each way that its random draws can fall."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from numbers import Real
from typing import Any, NoReturn, TypeVar

Result = TypeVar("Result")

MAX_BRANCHES = 20_000  # of one call
NEGLIGIBLE = 1e-18  # A chance below this is lost when it is added to 1.


class Unlistable(BaseException):
    """The draws cannot be listed. It is no Exception, which an environment might catch."""


class TooManyBranches(Unlistable):
    """The draws can fall in more ways than the limit."""


class _Negligible(BaseException):
    """Cuts a run short, so that a loop that draws until it succeeds has finitely many."""


class Draws:
    """Walks the tree of draws depth first. Each run replays a path, and then extends it."""

    def __init__(self) -> None:
        self.listing = False  # Otherwise, stand-ins pass each draw on to a real generator.
        self.most = MAX_BRANCHES
        self._path: list[int] = []
        self._untried: list[tuple[list[int], int, float]] = []
        self._depth, self._chance, self._found = 0, 1.0, 0

    def branches(self, call: Callable[[], Result]) -> Iterator[tuple[float, Result]]:
        """Each result of the call, with its chance. Raises Unlistable."""
        self._path, self._untried, self._chance, self._found = [], [], 1.0, 1
        while True:
            self._depth, self.listing = 0, True
            try:
                result = call()
            except _Negligible:
                pass
            else:
                if self._depth < len(self._path):  # Something else decided how often it drew.
                    raise Unlistable from None
                yield self._chance, result
            finally:
                self.listing = False
            if not self._untried:
                return
            before, option, self._chance = self._untried.pop()
            self._path = [*before, option]

    def pick(self, chances: Sequence[float]) -> int:
        """The position of the option that this run takes."""
        self._depth += 1
        if self._depth <= len(self._path):
            return self._path[self._depth - 1]
        so_far, before = self._chance, self._path
        options = [at for at, chance in enumerate(chances) if so_far * chance > NEGLIGIBLE]
        if not options:
            raise _Negligible
        taken = options[0]
        self._untried += [(before, at, so_far * chances[at]) for at in options[1:]]
        self._path, self._chance = [*before, taken], so_far * chances[taken]
        self._found += len(options) - 1
        if self._found > self.most:
            raise TooManyBranches
        return taken

    def below(self, count: int) -> int:
        """One of the whole numbers from 0 to count - 1, all equally likely."""
        if count > self.most:
            raise TooManyBranches
        return self.pick([1 / count] * count)


class Uniform:
    """`offset + scale * u`, where u is known only to lie in `bounds`, which comparisons narrow.

    It is no float, so nothing can read a value from it unnoticed.
    """

    __slots__ = ("bounds", "draws", "offset", "scale")

    def __init__(self, draws: Draws, bounds: list[float], offset: float, scale: float) -> None:
        self.draws, self.bounds, self.offset, self.scale = draws, bounds, offset, scale

    def __lt__(self, other: Any) -> Any:
        if other is self:  # NumPy's searchsorted asks this.
            return False
        if not isinstance(other, _NUMBERS):
            return NotImplemented  # An array then compares each of its numbers.
        low, high = self.bounds
        cut = (float(other) - self.offset) / self.scale
        if math.isnan(cut):
            raise Unlistable
        if not low < cut < high:
            return (cut >= high) == (self.scale > 0)
        above = self.draws.pick(((cut - low) / (high - low), (high - cut) / (high - low)))
        self.bounds[1 - above] = cut
        return (not above) == (self.scale > 0)

    def __gt__(self, other: Any) -> Any:
        less = self.__lt__(other)
        return less if less is NotImplemented or other is self else not less

    __le__, __ge__ = __lt__, __gt__  # A tie has no chance.

    def __add__(self, other: Any) -> Any:
        if not isinstance(other, _NUMBERS):
            return NotImplemented
        return Uniform(self.draws, self.bounds, self.offset + float(other), self.scale)

    def __mul__(self, other: Any) -> Any:
        if not isinstance(other, _NUMBERS):
            return NotImplemented
        by = float(other)
        return Uniform(self.draws, self.bounds, self.offset * by, self.scale * by) if by else 0.0

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Any:
        return self * -1

    def __sub__(self, other: Any) -> Any:
        return self + -1 * other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __truediv__(self, other: Any) -> Any:
        return self * (1 / other)

    def __floordiv__(self, other: Any) -> float:
        return float(math.floor(self / other))

    def __abs__(self) -> Any:
        return -self if self < 0 else self

    def __floor__(self) -> int:
        least, most = sorted(self.offset + self.scale * bound for bound in self.bounds)
        low, high = math.floor(least), math.ceil(most)
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if self < middle else (middle, high)
        return low

    def __ceil__(self) -> int:
        return math.floor(self) + 1

    def __int__(self) -> int:
        return math.ceil(self) if self < 0 else math.floor(self)

    def __round__(self, digits: int | None = None) -> Any:
        if digits is None:
            return math.floor(self + 0.5)
        return round(round(self * 10**digits) / 10**digits, digits)

    def _needs_a_value(self, *_: Any) -> NoReturn:
        raise Unlistable

    __float__ = __hash__ = __repr__ = __format__ = __reduce_ex__ = _needs_a_value


_NUMBERS = (float, int, Real)  # The first two are quicker to test for.

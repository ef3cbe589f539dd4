"""Evenly spaced points over a continuous state, and the interpolation between them."""

import math
from collections import namedtuple
from collections.abc import Hashable, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

import tui_dp

Floats = NDArray[np.float64]


class Dimension(NamedTuple):
    """One number of the state, and the points that are laid along it."""

    name: str
    low: float
    high: float
    bins: int
    wraps: bool = False  # `high` is the same place as `low`, and so has no point of its own

    @property
    def gap(self) -> float:
        return (self.high - self.low) / (self.bins if self.wraps else self.bins - 1)

    @property
    def marks(self) -> Floats:
        return np.linspace(self.low, self.high, self.bins, endpoint=not self.wraps)

    @property
    def labels(self) -> list[float]:
        """The marks, rounded to a tenth of a gap or finer."""
        decimals = 1 - math.floor(math.log10(self.gap))
        return [round(mark, decimals) + 0.0 for mark in self.marks.tolist()]  # -0.0 becomes 0.0


class Lattice:
    """Every combination of the parts' marks. The last part changes fastest."""

    def __init__(self, parts: Sequence[Dimension]) -> None:
        self.parts = parts
        self.shape = tuple(part.bins for part in parts)
        self.size = math.prod(self.shape)
        self.low = np.array([part.low for part in parts])
        self.high = np.array([part.high for part in parts])
        self.gaps = np.array([part.gap for part in parts])
        self.wraps = np.array([part.wraps for part in parts])
        self._bins = np.array(self.shape)
        self._least = np.where(self.wraps, -np.inf, 0)
        self._most = np.where(self.wraps, np.inf, self._bins - 1)
        self._strides = self.size // self._bins.cumprod()
        self._corners = np.array(list(product((False, True), repeat=len(parts))))

    def points(self) -> Floats:
        """A row for each point."""
        columns = np.meshgrid(*(part.marks for part in self.parts), indexing="ij")
        return np.stack(columns, axis=-1).reshape(self.size, -1)

    def around(self, states: Floats) -> tuple[NDArray[np.int64], Floats]:
        """The corners of the cell that holds a state, and their multilinear weights.

        Given a row for each of many states, it gives a row for each. A state beyond a range
        counts as being on its edge.
        """
        scaled = (states[..., None, :] - self.low) / self.gaps
        scaled = np.minimum(np.maximum(scaled, self._least), self._most)
        below = np.floor(scaled)
        beyond = scaled - below
        # On the upper edge of a part that does not wrap, the corner that comes round weighs 0.
        places = (below.astype(np.int64) + self._corners) % self._bins
        weights = np.where(self._corners, beyond, 1 - beyond).prod(axis=-1)
        return places @ self._strides, weights

    def outside(self, states: Floats) -> NDArray[np.bool_]:
        """Marks the parts of the states that lie beyond their range by more than rounding."""
        slack = 1e-3 * self.gaps
        return np.where(
            self.wraps, False, (states < self.low - slack) | (states > self.high + slack)
        )

    def difference(self, one: Floats, other: Floats) -> Floats:
        """How far apart two states are in each part, by the shorter way round if it wraps."""
        apart, span = np.abs(one - other), self.high - self.low
        return np.where(self.wraps, np.minimum(apart % span, -apart % span), apart)

    def names(self) -> Sequence[Hashable]:
        """The points as named tuples, or as plain numbers if there is only one part."""
        if len(self.parts) == 1:
            return self.parts[0].labels
        point = cast(Any, namedtuple("Point", [part.name for part in self.parts]))
        # Another process cannot import a class that is made here, so it gets plain tuples.
        point.__reduce__ = lambda self: (tuple, (tuple(self),))
        return list(map(point._make, product(*(part.labels for part in self.parts))))

    def layout(self, glyphs: Mapping[Any, str]) -> tui_dp.Grid | tui_dp.Plot | None:
        """The first part runs across and the second upward.

        With more parts there is none, since named tuples get a grid whose axes the user can turn.
        """
        if len(self.parts) == 1:
            return tui_dp.Plot(states=self.parts[0].name)
        if len(self.parts) > 2:
            return None
        across, up = (tui_dp.Axis(part.name, part.labels) for part in self.parts)
        cells = np.arange(self.size, dtype=np.int32).reshape(self.shape).T[None].copy()
        return tui_dp.Grid(cells, glyphs=glyphs, axes=(up, across), upward=True)

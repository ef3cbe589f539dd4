"""The real environment, as a simulator for the grid's model."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

import tui_dp

from ..clock import Clock
from .lattice import Floats, Lattice
from .settable import Settable


class RealTask:
    """A `tui_dp.Simulator` that gives the nearest point, while its own state stays continuous."""

    made_the_table = True  # and so there is nothing to compare it with

    def __init__(
        self, world: Settable, lattice: Lattice, actions: Sequence[Any], clock: Clock
    ) -> None:
        self.world, self.lattice, self.actions = world, lattice, actions
        self.clock, self.steps = clock, 0
        self._locate(world.state)

    def reset(self, seed: int) -> int:
        self.steps = 0
        return self._locate(self.world.reset(seed))

    def step(self, action: int) -> tuple[int, float, bool]:
        state, reward, ended, truncated, _ = self.world.step(self.actions[action])
        self.steps += 1
        if not ended:
            self.clock.watch(self.steps, truncated)
        return self._locate(state), reward, ended

    def jump(self, state: int) -> bool:
        places = np.unravel_index(state, self.lattice.shape)
        self.world.put(self.lattice.low + self.lattice.gaps * places)
        self._locate(self.world.state)
        return True

    def neighbours(self) -> tuple[NDArray[np.int64], Floats]:
        """The points around the real state, and their weights."""
        return self._neighbours

    def _locate(self, state: Floats) -> int:
        if not np.isfinite(state).all():
            raise tui_dp.InputError(f"the state of {self.world.name} has become {state.tolist()}.")
        self._neighbours = points, weights = self.lattice.around(state)
        return int(points[weights.argmax()])

"""A horizon: only the rewards of the next so many steps count, and what is paid after them."""

import numpy as np

from ...base.arrays import EPSILON, Floats
from ...base.errors import InputError
from ...base.progress import report
from ...model.mdp import MDP
from ..bellman import sweep_with_change
from ..estimate import Estimate, largest
from ..kernels import EXTRA_ROUNDINGS
from .criterion import Criterion

MAX_HORIZON = 1_000_000
MAX_ENTRIES = 250_000_000  # A policy for each step then takes 1 GB.


class FiniteHorizon(Criterion):
    """Every model has values, and one sweep for each step finds them exactly."""

    stationary = False

    def __init__(self, mdp: MDP, gamma: float, horizon: int) -> None:
        super().__init__(mdp, gamma, horizon)
        self.horizon = horizon
        self.final: Floats = np.zeros(mdp.n_states)  # the values with no steps left
        if horizon > MAX_HORIZON or horizon * mdp.n_states > MAX_ENTRIES:
            raise InputError(
                f"a horizon of {horizon:,} is too long: the limits are {MAX_HORIZON:,} steps, and "
                f"{MAX_ENTRIES:,} for steps times states."
            )

    @staticmethod
    def applies(gamma: float, horizon: int | None) -> bool:
        return horizon is not None

    def pay_at_end(self, final: Floats) -> None:
        """Set what each state pays once the time is up. A run does so before its first step."""
        self.final = final

    def bound_after(self, sweeps: int, values: Floats) -> float | None:
        return self._rounding() if sweeps == self.horizon else None

    def solve_directly(self, start: Floats) -> Estimate:
        values = start
        for done in range(1, self.horizon + 1):
            values, _ = sweep_with_change(self.mdp, values, self.gamma, in_place=False)
            report("backward induction", done / self.horizon)
        return Estimate(values, self._rounding())

    def _rounding(self) -> float:
        """Each of the steps that count adds the rounding of one backup of the largest value."""
        steps = min(self.horizon, 1 / (1 - self.gamma)) if self.gamma < 1 else self.horizon
        roundings = self.mdp.width + EXTRA_ROUNDINGS
        largest_value = steps * largest(self.mdp.table.reward) + largest(self.final)
        return float(roundings * EPSILON * steps * largest_value)


def final_payment(criterion: Criterion) -> Floats:
    """What each state pays once the time is up, which is nothing if there is no horizon."""
    if isinstance(criterion, FiniteHorizon):
        return criterion.final
    return np.zeros(criterion.mdp.n_states)

"""A policy's values, by sweeps in place with extrapolation.

Where a model mixes, any order of the states will do. If that stalls, the model is taken to drift,
as round a long cycle. A sweep that visits successors first then carries value all the way at once.
"""

from itertools import count

import numpy as np

from ...base.arrays import Floats, Indices
from ...base.kernel import Kernel
from ...base.progress import report
from ...model.table import Table
from ..kernels import long_q_value
from .anderson import MEMORY, Anderson
from .policy_rows import PolicyRows

# A turn is one sweep in each order, and an extrapolation. The patience is how many turns may go by
# without progress. Extrapolation may show none until its memory is full, so it is more than that.
LEAST_PATIENCE = MEMORY + 2
PROGRESS = 0.1  # the share of the change that may be left: one digit is gained
MAX_STAY = 0.5  # At gamma 1, a longer stay in closed form would magnify any error in the gain.


class Evaluation:
    """Evaluates whichever policy is in `rows`, and remembers whether the model drifts."""

    def __init__(self, rows: PolicyRows, gamma: float, endless: bool, patience: int) -> None:
        self.rows, self.gamma, self.patience = rows, gamma, patience
        n_states = len(rows.stay)
        self.drifts = False
        self.orders: list[Indices] = [np.arange(n_states, dtype=np.uint32)]  # of a turn's sweeps
        self.lift = gamma / n_states if endless else 0.0  # see `_sweep`
        self.anderson = Anderson(n_states + 1, rows.work)

    def run(self, before: Floats, backed_up: Floats, aim: float) -> tuple[Floats, bool]:
        """Padded values, and whether a sweep came to change none by more than `aim`.

        The sweeps begin at `backed_up`, which is the policy's backup of `before`.
        """
        if not self.drifts:
            values, settled = self._settle(before, backed_up, aim, LEAST_PATIENCE)
            if settled:
                return values, True
            self._follow_the_drift()
        return self._settle(before, backed_up, aim, self.patience)

    def _follow_the_drift(self) -> None:
        order = self.rows.successors_first()
        self.drifts = True
        self.orders = [order[::-1].copy(), order]  # Later policies may drift the other way.
        if self.gamma < 1:  # At gamma 1 the level is the gain, which must still be found.
            self.lift = 0.0  # The states gain at different times, so they share no level.

    def _settle(
        self, before: Floats, backed_up: Floats, aim: float, patience: int
    ) -> tuple[Floats, bool]:
        rows, values, milestone = self.rows, backed_up.copy(), np.inf
        stay = rows.stay if self.gamma < 1 else np.minimum(rows.stay, MAX_STAY)
        model = (rows.table, stay, rows.runs, self.gamma, self.lift)
        values[-1] = self.lift * (backed_up - before).sum()
        self.anderson.restart(unit=aim)
        for turn in count():
            report("solving")
            last = values.copy()
            for order in self.orders:
                change = _sweep(rows.work, *model, order, values)
            self.anderson.extrapolate(last, values)
            if change <= aim:
                break
            if turn % patience == 0:
                if not change < milestone:
                    break
                milestone = PROGRESS * change
        values += values[-1] / (1 - self.gamma) if self.gamma < 1 else -values[0]
        values[-1] = 0.0
        return values, change <= aim


@Kernel
def _sweep(
    rows: Table, stay: Floats, runs: bool, gamma: float, lift: float, order: Indices, values: Floats
) -> float:
    """Back up the states in place, each self-loop in closed form. Gives the largest change.

    With no endings, the slowest mode is a level that all values share. So it is kept apart, as a
    reward for each step, in the place of the end that nothing reaches. It is a running mean of
    what the states gain, in which each has the weight `lift`.
    """
    largest, level = 0.0, values[-1]
    for state in order:
        row = np.uint32(2 * state)
        gain = long_q_value(rows, runs, row, gamma, values) - values[state] - level  # type: ignore[arg-type]
        values[state] += gain * (1 / (1 - gamma * stay[state]))
        largest = max(largest, abs(gain))
        level += lift * gain
    values[-1] = level
    return largest

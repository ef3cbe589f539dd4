"""At gamma 1, sweeps that prove their result by bracketing it from both sides.

Pay a small bonus for every step, and sweep until no value moves by half of it. Without the bonus
every backup would then lower its value, so the values are above the truth. A fine in place of the
bonus gives values below it. A free loop collects the bonus for ever, and so nothing is proven.
"""

import numpy as np

from ...base.arrays import EPSILON, Floats, frozen
from ...base.kernel import Kernel
from ...base.progress import report
from ...model.mdp import MDP
from ...model.table import Table
from ..bellman import backup
from ..estimate import Estimate, largest
from ..kernels import EXTRA_ROUNDINGS, TINY

ROUND = 8  # If so many sweeps do not gain a digit, a linear solve will be the quicker.
SETTLED = 4 * EPSILON  # a relative change that is only rounding
MARGIN = 4  # The bonus is this many times the rounding of a backup, so that half of it shows.


def bracket(mdp: MDP, start: Floats | None) -> Estimate:
    """The values to rounding, with an infinite bound if the sweeps are too slow."""
    values = np.zeros(mdp.n_states + 1) if start is None else np.append(start, 0.0)
    if not _settles(mdp, values, 0.0):
        return Estimate(frozen(values[:-1]), np.inf)
    size = largest(mdp.table.reward) + largest(values)
    bonus, bound = MARGIN * (mdp.width + EXTRA_ROUNDINGS) * EPSILON * size + TINY, 0.0
    for side in (1, -1):
        shifted = values.copy()
        if not _settles(mdp, shifted, side * bonus):
            return Estimate(frozen(values[:-1]), np.inf)
        bound = max(bound, largest(shifted - values) * (1 + EPSILON))
    return Estimate(frozen(values[:-1]), bound, final=True)


def _settles(mdp: MDP, values: Floats, bonus: float) -> bool:
    """Sweep in place until half the bonus is the most that moves; with none, until nothing does."""
    calm, changes = abs(bonus) / 2 or SETTLED, [np.inf] * ROUND
    while changes[-1] > calm:
        report("sweeping")
        absolute, relative = _sweep(mdp.n_outcomes, mdp.table, bonus, values)
        changes.append(absolute if bonus else relative)
        if not changes[-1] <= max(calm, changes[-1 - ROUND] / 10):
            return False
    return True


@Kernel
def _sweep(table: Table, bonus: float, values: Floats) -> tuple[float, float]:
    """Back up each state in place. Gives the largest change, and the largest relative one."""
    absolute = relative = 0.0
    for state in range(len(values) - 1):
        value = backup(table, state, 1.0, values) + bonus
        change = abs(value - values[state])
        absolute, values[state] = max(absolute, change), value
        if change > TINY + relative * abs(value):
            relative = change / max(abs(value), change)
    return absolute, relative

"""Average reward: the gain is the reward a step in the long run, and the values are relative.

    gain + V(s) = max over a of (reward + the mean of V(next state)),    V(first state) = 0

An episode that has ended earns 0 a step for ever. Since the first state is the one that is worth
0, the end has a relative value of its own, the `end_value`.
"""

import numpy as np

from ...base.arrays import EPSILON, Floats
from ...base.errors import InputError
from ...model.mdp import MDP
from .. import kernels
from ..estimate import Estimate
from .criterion import Criterion


class Average(Criterion):
    @staticmethod
    def applies(gamma: float, horizon: int | None) -> bool:
        return False  # It is asked for by name.

    @property
    def may_never_settle(self) -> bool:
        return True

    @property
    def caveat(self) -> str:
        return "the gain differs between states, so the sweeps have no true values to reach"


def with_end_value(mdp: MDP, end_value: float) -> MDP:
    """The model that pays the end's value on ending, so that its plain Q-values are right."""
    if not (end_value and mdp.has_ends):
        return mdp
    chance = mdp.chances_of(np.flatnonzero(mdp.table.successor == mdp.n_states))
    reward = mdp.table.reward.copy()
    reward[chance > 0] += chance[chance > 0] * end_value
    return mdp.paying(reward)


def gain_bound(mdp: MDP, values: Floats, gain: float, end_value: float) -> float:
    """How far any state's best gain can be from `gain`.

    Whatever the values are, the best gain lies between the least and the most that a backup adds
    to one (Odoni, 1969). A backup adds 0 to the end, which counts unless it is always avoided.
    """
    excess = mdp.paying(mdp.table.reward - gain)
    bound, _ = kernels.residual(excess, np.append(values, end_value), 1.0)
    bound += (mdp.width + kernels.EXTRA_ROUNDINGS) * EPSILON * abs(gain)  # as the rewards have
    if not np.diff(mdp.table.first_choice).all() or (mdp.has_ends and end_value > -np.inf):
        return max(bound, abs(gain))
    return max(bound, -gain) if mdp.has_ends else bound


def with_bound(mdp: MDP, estimate: Estimate) -> Estimate:
    """The estimate, with the bound on its gain that its values prove."""
    assert estimate.gain is not None
    bound = gain_bound(mdp, estimate.values, estimate.gain, estimate.end_value)
    return estimate._replace(error_bound=bound)


def require_one_gain(mdp: MDP, gains: Floats) -> None:
    """Raises InputError, naming the best state and the worst, unless their gains are the same."""
    best, worst = int(gains.argmax()), int(gains.argmin())
    if gains[best] == gains[worst]:
        return
    high, low = mdp.for_user(float(gains[best])), mdp.for_user(float(gains[worst]))
    digits = next(digits for digits in range(6, 18) if f"{high:.{digits}g}" != f"{low:.{digits}g}")
    what = "average cost" if mdp.costs else "gain"
    if np.diff(mdp.table.first_choice).max() > 1:
        what = f"best {what}"
    ending = "" if mdp.endless else " An episode that has ended counts 0 a step."
    raise InputError(
        f"the {what} depends on the start: it is {high:.{digits}g} a step from state "
        f"{mdp.states[best]!r}, but {low:.{digits}g} from state {mdp.states[worst]!r}.{ending} "
        "Use gamma < 1 (such as --gamma 0.99) or --horizon in place of --average."
    )

"""Average reward: the gain is the reward a step in the long run, and the values are relative.

    gain + V(s) = max over a of (reward + the mean of V(next state)),    V(first state) = 0

An episode that has ended earns 0 a step for ever. Since the first state is the one that is worth
0, the end has a relative value of its own, the `end_value`.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...base.arrays import EPSILON, Floats
from ...base.errors import CriterionError, InputError
from ...model.mdp import MDP
from .. import kernels
from ..estimate import Estimate
from ..step import Step
from .criterion import Criterion, Option, Problem


@dataclass(frozen=True)
class Average(Criterion):
    gamma: float = 1.0

    name = "average"
    option = Option("Seek the best average reward, or cost, a step.")
    aim = "{best} a step, in the long run"
    has_gamma = False
    qualifier = "relative "
    unfit = "{algorithm} cannot find an average. Use one of {others}."
    quantities = ("long run",)
    relative = True

    @classmethod
    def checked(cls, given: Any) -> bool | None:
        return True if given else None

    @classmethod
    def of(cls, given: Any, gamma: float, start: Callable[[], Floats]) -> Criterion:
        return cls()

    @classmethod
    def check_options(cls, options: Mapping[str, Any]) -> None:
        if options["update"] == "in-place":
            raise InputError("--average needs sync sweeps. Leave out --update in-place.")

    def remark(self, mdp: MDP) -> str:
        return "" if mdp.endless else "an episode that has ended counts 0 a step"

    def may_never_settle(self, problem: Problem) -> bool:
        return True

    def caveat(self, problem: Problem) -> str:
        return "the gain differs between states, so the sweeps have no true values to reach"

    def bound_at(self, problem: Problem, step: Step) -> float:
        """The bound is on the gain."""
        if step.gain is None:
            return np.inf
        return gain_bound(problem.mdp, step.values, step.gain, step.end_value)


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
    raise CriterionError(
        f"the {what} depends on the start: it is {high:.{digits}g} a step from state "
        f"{mdp.states[best]!r}, but {low:.{digits}g} from state {mdp.states[worst]!r}.{ending} "
        "Use gamma < 1 (such as --gamma 0.99) or --horizon in place of --average."
    )

"""What is to be solved: a model, and the criterion by which its rewards are added up."""

from __future__ import annotations

from ..base.errors import InputError
from ..model.environment import checked_gamma
from ..model.mdp import MDP
from ..model.policy import Policy
from .criteria import criterion_for
from .estimate import Estimate


class Problem:
    """Raises InputError if gamma is not from 0 to 1, or the horizon is too long.

    With `average`, the reward a step is maximised. Gamma is 1 then, and there can be no horizon.
    """

    def __init__(
        self, mdp: MDP, gamma: float, horizon: int | None = None, average: bool = False
    ) -> None:
        if average and horizon is not None:
            raise InputError("the average is over a run without end, so it takes no horizon.")
        self.mdp = mdp
        self.gamma = 1.0 if average else checked_gamma(gamma)
        self.average = average
        self.horizon = horizon
        self.criterion = criterion_for(self.gamma, horizon, average)(mdp, self.gamma, horizon)
        self.optimum: Estimate | None = None  # to rounding accuracy, once someone has needed it

    def with_horizon(self, horizon: int | None) -> Problem:
        """This problem if there is no horizon, and otherwise a new one."""
        return self if horizon is None else Problem(self.mdp, self.gamma, horizon)

    def with_average(self, average: bool) -> Problem:
        """This problem, unless it has to become one of average reward."""
        return Problem(self.mdp, 1.0, average=True) if average and not self.average else self

    def under(self, policy: Policy) -> Problem:
        """The problem in which this policy makes every choice. Its values are the policy's."""
        return Problem(policy.chain(self.mdp), self.gamma, self.horizon, self.average)

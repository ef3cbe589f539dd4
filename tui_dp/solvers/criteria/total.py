"""Gamma 1: all rewards count in full, so the model's loops decide whether values exist."""

from functools import cached_property

import numpy as np

from ...base.arrays import Floats, Indices, Mask, frozen
from ...model.policy import Policy
from .. import linear
from ..bellman import sweep_with_change
from .criterion import Criterion, Improvement
from .loops import Loops, UnboundedError, analyse, refuse_unsettled


class Total(Criterion):
    @staticmethod
    def applies(gamma: float, horizon: int | None) -> bool:
        return gamma == 1

    @cached_property
    def loops(self) -> Loops:
        return analyse(self.mdp)

    @cached_property
    def unbounded(self) -> UnboundedError | None:
        try:
            _ = self.loops
        except UnboundedError as error:
            return error
        return None

    @property
    def may_never_settle(self) -> bool:
        return bool(self.loops.cancelling.any())

    def require_settled(self, values: Floats) -> None:
        refuse_unsettled(self.mdp, self.loops, values)

    @property
    def caveat(self) -> str:
        fault = "are unbounded" if self.unbounded else "never settle"
        return f"at gamma 1 the values {fault}, so the sweeps have no true values to reach"

    @property
    def trapped(self) -> Mask | None:
        return self.loops.trapped if self.loops.trapped.any() else None

    @cached_property
    def diverging(self) -> Mask:
        _, paid_for_ever = linear.classify(self.mdp)
        return paid_for_ever

    def false_fixed_point(self, values: Floats, truth: Floats) -> str:
        finite = np.flatnonzero(np.isfinite(truth))
        state = int(finite[np.abs(values[finite] - truth[finite]).argmax()])
        return (
            "the sweeps get no further, with values that no best policy earns: state "
            f"{self.mdp.states[state]!r} shows {values[state]:.6g} but is worth "
            f"{truth[state]:.6g}. At gamma 1 a loop can hold on to a value from an earlier sweep. "
            "Policy iteration with exact evaluation and auto do not have this fault."
        )

    @property
    def residual_gives_bound(self) -> bool:
        return self.loops.cost > 0  # Free steps put no limit on the length of an episode.

    def error_bound(self, values: Floats, residual: float) -> float:
        """The residual can add up once a step, so this is the residual times the expected steps.

        If each step costs, then the greedy and the best policy can afford only so many: the most
        that an ending pays, less the lowest value, over the cost of a step.
        """
        loops = self.loops
        if loops.cost <= residual:
            return np.inf
        lowest = float(values[np.isfinite(values)].min(initial=0))
        return residual * (loops.prize - lowest + loops.cost) / (loops.cost - residual)

    def improve(self, picks: Indices, values: Floats) -> tuple[Indices, str]:
        """Acting greedily is not enough: it sees no way out of minus infinity, and no free loop."""
        greedy, _ = super().improve(picks, values)
        if self.unbounded:
            return greedy, ""
        loops = self.loops
        lost = np.isinf(values) & ~loops.trapped
        if lost.any():
            backed_up, _ = sweep_with_change(self.mdp, values, 1.0, in_place=False)
            lost &= np.isinf(backed_up)
        if lost.any():
            escaping = np.where(lost, loops.escape, greedy)
            return escaping, "states that never ended now head for an end"
        if np.array_equal(greedy, picks):
            resting = np.where((values < 0) & (loops.rest >= 0), loops.rest, picks)
            if not np.array_equal(resting, picks):
                return resting, "states worth less than 0 now loop for free"
        return greedy, ""

    def improve_policy(self, policy: Policy, values: Floats, exact: bool) -> Improvement:
        improvement = super().improve_policy(policy, values, exact)
        if exact or improvement.switched:
            return improvement
        # A free loop passes an old value round for ever, so sweeps never bring it to 0.
        earning, _ = linear.classify(policy.chain(self.mdp))
        if not values[~earning].any():
            return improvement
        return improvement._replace(
            values=frozen(np.where(earning, values, 0.0) + 0.0),  # Adding 0 turns -0.0 into 0.0.
            note="states that earn nothing more are set to 0",
        )

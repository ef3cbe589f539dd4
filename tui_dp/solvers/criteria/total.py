"""Gamma 1: all rewards count in full, so the model's loops decide whether values exist."""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import Floats, Indices, Mask, frozen
from ...model.mdp import MDP
from .. import linear
from ..step import Improvement, Step
from .criterion import Criterion, Problem
from .loops import Loops, analyse


@dataclass(frozen=True)
class Total(Criterion):
    gamma: float = 1.0

    name = "total"
    aim = "{best}, in total, as gamma is 1"

    def loops(self, mdp: MDP) -> Loops:
        return analyse(mdp)

    def may_never_settle(self, problem: Problem) -> bool:
        return bool(_loops(problem).cancelling.any())

    def caveat(self, problem: Problem) -> str:
        fault = "are unbounded" if problem.unbounded else "never settle"
        return f"at gamma 1 the values {fault}, so the sweeps have no true values to reach"

    def diverging(self, chain: MDP) -> Mask:
        _, paid_for_ever = linear.classify(chain)
        return paid_for_ever

    def false_fixed_point(self, mdp: MDP, values: Floats, truth: Floats) -> str:
        finite = np.flatnonzero(np.isfinite(truth))
        state = int(finite[np.abs(values[finite] - truth[finite]).argmax()])
        return (
            "the sweeps get no further, with values that no best policy earns: state "
            f"{mdp.states[state]!r} shows {values[state]:.6g} but is worth "
            f"{truth[state]:.6g}. At gamma 1 a loop can hold on to a value from an earlier sweep. "
            "Policy iteration with exact evaluation and auto do not have this fault."
        )

    def residual_gives_bound(self, problem: Problem) -> bool:
        return _loops(problem).cost > 0  # Free steps put no limit on the length of an episode.

    def error_bound(self, problem: Problem, values: Floats, residual: float) -> float:
        """The residual can add up once a step, so this is the residual times the expected steps.

        If each step costs, then the greedy and the best policy can afford only so many: the most
        that an ending pays, less the lowest value, over the cost of a step.
        """
        loops = _loops(problem)
        if loops.cost <= residual:
            return np.inf
        lowest = float(values[np.isfinite(values)].min(initial=0))
        return residual * (loops.prize - lowest + loops.cost) / (loops.cost - residual)

    def improve(self, problem: Problem, picks: Indices, values: Floats) -> tuple[Indices, str]:
        """Acting greedily is not enough: it sees no way out of minus infinity, and no free loop."""
        greedy, _ = super().improve(problem, picks, values)
        if problem.unbounded:
            return greedy, ""
        loops = _loops(problem)
        lost = np.isinf(values) & ~loops.trapped
        if lost.any():
            backed_up, _ = self.sweep(problem.mdp, values)
            lost &= np.isinf(backed_up)
        if lost.any():
            escaping = np.where(lost, loops.escape, greedy)
            return escaping, "states that never ended now head for an end"
        if np.array_equal(greedy, picks):
            resting = np.where((values < 0) & (loops.rest >= 0), loops.rest, picks)
            if not np.array_equal(resting, picks):
                return resting, "states worth less than 0 now loop for free"
        return greedy, ""

    def improve_policy(self, problem: Problem, step: Step) -> Improvement:
        improvement, values = super().improve_policy(problem, step), step.values
        if step.kind == "solve" or improvement.switched or not step.policy:
            return improvement
        # A free loop passes an old value round for ever, so sweeps never bring it to 0.
        earning, _ = linear.classify(step.policy.chain(problem.mdp))
        if not values[~earning].any():
            return improvement
        return improvement._replace(
            values=frozen(np.where(earning, values, 0.0) + 0.0),  # Adding 0 turns -0.0 into 0.0.
            note="states that earn nothing more are set to 0",
        )


def _loops(problem: Problem) -> Loops:
    assert problem.loops
    return problem.loops

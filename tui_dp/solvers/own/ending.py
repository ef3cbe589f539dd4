"""When a run of the user's function is over, and whether it has converged."""

import numpy as np

from ...base.errors import InputError
from ...base.text import at_most
from ...model.mdp import MDP
from .. import kernels
from ..estimate import TOLERANCE, Estimate, largest, meets
from ..fast.solver import evaluate_exactly
from ..options import Options
from ..step import Step, Stop
from ..stopping import AS_ASKED, CONVERGED, FUTILE_SWEEPS, StoppingRule
from ..target import Target
from .outline import Outline

MAX_YIELDS = 100_000  # unless more are asked for
PATIENCE = 20  # yields in a row that bring nothing new, and two more for each state,
MOST_PATIENCE = 1000  # up to this many.
SAMPLING_PATIENCE = 10_000  # An agent may wander for many episodes before its first reward.
# Homework stops at a change of 0.001 or less. If a sweep would move its values by more than this
# share of the largest, they are wrong and not only rough.
ROUGH = 2e-3


class UntilItEnds(StoppingRule):
    """Stops when the function does, or is right, or goes in circles. Only the truth decides."""

    def __init__(self, outline: Outline, target: Target, options: Options, start: Step) -> None:
        super().__init__(target, options, start)
        self.outline = outline
        self.tolerance = options.tolerance or TOLERANCE
        self._seen: set[int] = set()
        self._stale = 0
        self._patience = min(PATIENCE + 2 * len(start.values), MOST_PATIENCE)
        if self.outline.samples:
            self._patience = SAMPLING_PATIENCE

    def verdict(self, step: Step) -> Stop | None:
        stop = self._reason_to_stop(step)
        if self.target.refusal:
            if not stop and step.sweep >= FUTILE_SWEEPS and self.options.sweeps is None:
                return Stop(str(self.target.refusal), failed=True)
            return stop and self.target.stopped(stop.reason)
        # A function that will return something is left to do so, since that may be its policy.
        if not stop and (step.change > self.tolerance or self.outline.returns):
            return None
        self.target.truth()  # It gives a much tighter bound than the residual does.
        bound = self.target.error_bound(step)
        is_final = step.kind == "solve" or step.change == 0
        if bound <= self.tolerance or (
            is_final and meets(Estimate(self.target.truth().values, bound), self.options.tolerance)
        ):
            fault = self._fault_of_policy(step)
            return stop and Stop(fault, failed=True) if fault else CONVERGED
        if stop and (stop.failed or step.kind == "solve"):
            reason = f"{stop.reason}, with values up to {at_most(bound)} from the true ones"
            failed = stop.failed or not self._is_only_rough(step)
            if failed and self.outline.parameters and not self.outline.parameter("gamma"):
                reason += " (it has no parameter for gamma, so it may use another)"
            return Stop(reason, failed=failed)
        return stop

    def _reason_to_stop(self, step: Step) -> Stop | None:
        options = self.options
        if step.kind == "solve":
            return Stop("it returned")
        if step.sweep == options.sweeps:
            return Stop(AS_ASKED)
        if options.theta and step.change < options.theta and not self.outline.parameter("theta"):
            return Stop("the change is below theta")
        if options.sweeps is not None:
            return None
        mark = hash((step.values.tobytes(), step.policy and step.policy.choices.tobytes()))
        self._stale = self._stale + 1 if mark in self._seen else 0
        self._seen.add(mark)
        if self._stale >= self._patience:
            return Stop("it only repeats itself", failed=True)
        if step.sweep >= MAX_YIELDS:
            return Stop(f"it was stopped after {MAX_YIELDS:,} yields", failed=True)
        return None

    def _is_only_rough(self, step: Step) -> bool:
        """Whether it may just have stopped early by a rule of its own, as --theta does."""
        if self.options.tolerance or not np.isfinite(step.values).all():
            return False
        if self.outline.explores:
            return True
        problem, truth = self.target.problem, self.target.truth().values
        _, change = kernels.sweep_with_change(problem.mdp, step.values, problem.gamma, False)
        return change <= max(ROUGH * largest(truth), self.options.theta or 0)

    def _fault_of_policy(self, step: Step) -> str | None:
        """Right values do not make up for a policy that fails to earn them."""
        if step.policy is None or self.outline.evaluates:
            return None
        problem, truth = self.target.problem, self.target.truth().values
        try:
            loss = kernels.distance(evaluate_exactly(problem.under(step.policy)), truth)
        except InputError:
            loss = np.inf
        # Values that are within the tolerance can still pick the worse of two near actions.
        allowed = 2 * self.tolerance / max(1 - problem.gamma, 0.01)
        if loss <= max(allowed, TOLERANCE * largest(truth)):
            return None
        return f"its values are right, but its policy {falls_short(problem.mdp, loss)}"


def falls_short(mdp: MDP, loss: float) -> str:
    return f"costs up to {at_most(loss)} more" if mdp.costs else f"earns up to {at_most(loss)} less"

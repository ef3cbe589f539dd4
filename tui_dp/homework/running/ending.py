"""When a run of the user's function is over, and whether it has converged."""

import numpy as np

from ...base.errors import InputError
from ...base.text import at_most
from ...model.mdp import MDP
from ...solvers.estimate import TOLERANCE, Estimate, meets
from ...solvers.evaluation import evaluate_exactly
from ...solvers.options import Options
from ...solvers.step import Step, Stop
from ...solvers.stopping import AS_ASKED, CONVERGED, FUTILE_SWEEPS, StoppingRule
from ...solvers.target import Target
from .program import Program

MAX_YIELDS = 100_000  # unless more are asked for
PATIENCE = 20  # yields in a row that bring nothing new, and two more for each state,
MOST_PATIENCE = 1000  # up to this many.
SAMPLING_PATIENCE = 10_000  # An agent may wander for many episodes before its first reward.


class UntilItEnds(StoppingRule):
    """Stops when the function does, or is right, or goes in circles.

    It proves convergence itself. Whether any other end is good enough is for the judge to say.
    """

    def __init__(self, program: Program, target: Target, options: Options, start: Step) -> None:
        super().__init__(target, options, start)
        self.program, self.outline = program, program.outline
        self.tolerance = options.tolerance or TOLERANCE
        self._seen: set[int] = set()
        self._stale = 0
        self._patience = min(PATIENCE + 2 * len(start.values), MOST_PATIENCE)

    def verdict(self, step: Step) -> Stop | None:
        stop = self._reason_to_stop(step)
        if self.target.refusal:
            if not stop and step.sweep >= FUTILE_SWEEPS and self.options.sweeps is None:
                return Stop(str(self.target.refusal), failed=True)
            return stop and self.target.stopped(stop.reason)
        # A function that will return something is left to do so, since that may be its policy.
        if not stop and (step.change > self.tolerance or self.outline.returns):
            return None
        stop = self._measured(step, stop)
        if stop and (stop.converged or stop.failed or step.kind == "solve"):
            return as_judged(stop, self.program.is_right())
        return stop

    def _measured(self, step: Step, stop: Stop | None) -> Stop | None:
        """The end as the true values show it. If it was not asked for, it fails unless proven."""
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
            own = self.program.path and self.program.own_discount
            if own and own != self.target.problem.gamma:
                reason += f" (it keeps its own discount, so give --gamma {own:g})"
            is_estimate = self.program.learns and not (stop.failed or self.options.tolerance)
            return Stop(reason, failed=not is_estimate)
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
        if self._stale >= (SAMPLING_PATIENCE if self.program.learns else self._patience):
            return Stop("it only repeats itself", failed=True)
        if step.sweep >= MAX_YIELDS:
            return Stop(f"it was stopped after {MAX_YIELDS:,} yields", failed=True)
        return None

    def _fault_of_policy(self, step: Step) -> str | None:
        """Right values do not make up for a policy that fails to earn them."""
        if step.policy is None or self.program.evaluates:
            return None
        problem, truth = self.target.problem, self.target.truth().values
        known = np.isfinite(truth)
        try:
            losses = truth[known] - evaluate_exactly(problem.under(step.policy))[known]
        except InputError:
            losses = np.full(known.sum(), np.inf)
        # Values that are within the tolerance can still pick the worse of two near actions.
        allowed = 2 * self.tolerance / max(1 - problem.gamma, 0.01)
        if (losses <= np.maximum(allowed, TOLERANCE * np.abs(truth[known]))).all():
            return None
        return f"its values are right, but its policy {falls_short(problem.mdp, losses.max())}"


def as_judged(stop: Stop, is_right: bool | None) -> Stop:
    """The end of a run, which fails just if the judge, where there is one, finds it wrong."""
    if is_right is None:
        return stop
    if stop.converged and not is_right:
        return Stop("not all that it gave is right, and `check` says where", failed=True)
    return stop._replace(failed=not is_right)


def falls_short(mdp: MDP, loss: float) -> str:
    return f"costs up to {at_most(loss)} more" if mdp.costs else f"earns up to {at_most(loss)} less"

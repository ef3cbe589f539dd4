"""When a textbook run for average reward is over."""

import numpy as np

from .. import kernels
from ..estimate import Estimate, largest, meets, unreachable
from ..step import Step, Stop
from ..stopping import AS_ASKED, CONVERGED, MAX_SWEEPS, TOO_SLOW, UntilConverged

STILL = kernels.NOISE / 8  # Rounding alone can change the values by this share of their size.


def _distance(step: Step, truth: Estimate) -> float:
    of_ends = 0.0 if step.end_value == truth.end_value else abs(step.end_value - truth.end_value)
    return max(kernels.distance(step.values, truth.values), of_ends)


class UntilGainIsProven(UntilConverged):
    """Stops once the gain is proven to be within the tolerance, and the values are that near too.

    If the best policy has several recurrent classes, many sets of relative values are right. A run
    that heads for another set than the fast solver's goes on until only rounding moves it.
    """

    improves = False  # whether the run is policy iteration

    def verdict(self, step: Step) -> Stop | None:
        options, target = self.options, self.target
        before, self._before = self._before, step
        asked = self._asked(step)
        if target.refusal:
            return self._without_true_values(step, asked)

        # Policy iteration has settled only if an improvement finds nothing to change.
        may_end = step.stable or not self.improves
        last = before if step.kind == "improve" else step
        size = largest(step.values) + largest(np.array([step.gain or 0, step.end_value]))
        stuck = may_end and (last.kind == "solve" or last.change <= STILL * size)
        if step.kind == "improve" and self._repeats(step):
            stuck = True
        if stuck or (may_end and last.change <= self.tolerance and not options.theta):
            estimate = Estimate(step.values, target.error_bound(step), gain=target.truth().gain)
            is_near = _distance(step, target.truth()) <= self.tolerance
            if (is_near or stuck) and meets(
                estimate, options.tolerance if stuck else self.tolerance
            ):
                return CONVERGED
            if stuck and not asked:
                return Stop(unreachable(estimate, options.tolerance), failed=True)
        if asked:
            return Stop(asked)
        if step.sweep >= MAX_SWEEPS and options.sweeps is None:
            return Stop(TOO_SLOW, failed=True)
        return None

    def _asked(self, step: Step) -> str | None:
        theta, improves = self.options.theta, self.improves
        if theta and improves and step.stable:
            return "the policy is stable"
        if theta and not improves and step.span < theta:
            return "the span of the changes is below theta"
        swept_enough = step.kind == "sweep" and step.evaluated and not improves
        return AS_ASKED if swept_enough or step.sweep == self.options.sweeps else None


class UntilGainIsStable(UntilGainIsProven):
    """The same rule for policy iteration."""

    improves = True

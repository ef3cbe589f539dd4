"""When a textbook run is over, and why. Each algorithm names its rule, and may refine it."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats
from ..base.text import counted
from . import kernels
from .bellman import sweep_with_change
from .estimate import TOLERANCE, Estimate, largest, meets, unreachable
from .options import Options
from .step import Step, Stop
from .target import Target

MAX_SWEEPS = 1_000_000  # unless more are asked for
FUTILE_SWEEPS = 1000  # likewise, where there are no values to converge to
ROUNDING_GAP = 1e-6  # A run that is stuck relatively nearer than this is held back by rounding.
CONVERGED = Stop("converged", converged=True)
AS_ASKED = "stopped as asked"
TOO_SLOW = (
    f"{MAX_SWEEPS:,} sweeps were not enough. Use --algorithm auto, or allow more with --sweeps."
)
STILL = kernels.NOISE / 8  # Rounding alone can change the values by this share of their size.


class StoppingRule(ABC):
    """Decides when one run ends. `verdict` must get each step that follows `start`, in order."""

    def __init__(self, target: Target, options: Options, start: Step) -> None:
        self.target = target
        self.options = options

    @abstractmethod
    def verdict(self, step: Step) -> Stop | None:
        """Why the run ends with this step, or None if it goes on."""


class Signs(NamedTuple):
    """What one step suggests about the end of its run."""

    quiet: bool  # So little changes that the error is worth measuring.
    stuck: bool  # Nothing will ever change again.
    may_cycle: bool  # If an earlier step was just like this one, the run is going in circles.
    asked: str | None  # why a rule that the user gave says to stop


class UntilConverged(StoppingRule):
    """Stops once the error is proven to be within the tolerance, or can never be.

    Override `signs` if it is not the change in the values that shows an algorithm's progress.
    """

    def __init__(self, target: Target, options: Options, start: Step) -> None:
        super().__init__(target, options, start)
        self.tolerance = options.tolerance or TOLERANCE
        self._before = start
        self._landmark = start
        self._compared = 0

    def signs(self, before: Step, step: Step) -> Signs:
        """Read the progress from a step and the one before it."""
        swept, theta = step.kind == "sweep", self.options.theta
        change = step.change_since(before, ignoring=self.target.trapped) if swept else 0
        asked = None
        if theta and change < theta:
            asked = "the change is below theta"
        elif swept and step.evaluated:
            asked = AS_ASKED
        return Signs(quiet=change <= self.tolerance, stuck=change == 0, may_cycle=True, asked=asked)

    def verdict(self, step: Step) -> Stop | None:
        options, target = self.options, self.target
        quiet, stuck, may_cycle, asked = self.signs(self._before, step)
        self._before = step
        if may_cycle and self._repeats(step):
            stuck = True
        if stuck and self._leans_on_trapped(step.values):
            stuck = False
        if not asked and step.sweep == options.sweeps:
            asked = AS_ASKED
        if target.refusal:
            return self._without_true_values(step, asked)
        too_slow = step.sweep >= MAX_SWEEPS and options.sweeps is None
        if not (asked or stuck or too_slow or (quiet and not options.theta)):
            return None

        if quiet or stuck:
            target.truth()  # It gives a much tighter bound than the residual does.
        estimate = Estimate(step.values, target.error_bound(step))
        if estimate.error_bound <= self.tolerance:
            return CONVERGED
        if stuck and meets(estimate, options.tolerance) and target.is_near(step.values):
            return CONVERGED
        if asked:
            return Stop(asked)
        if stuck:
            return Stop(self._why_stuck(estimate), failed=True)
        if too_slow:
            return Stop(TOO_SLOW, failed=True)
        return None

    def _without_true_values(self, step: Step, asked: str | None) -> Stop | None:
        if asked:
            return self.target.stopped(asked)
        if step.sweep >= FUTILE_SWEEPS and self.options.sweeps is None:
            return Stop(str(self.target.refusal), failed=True)
        return None

    def _repeats(self, step: Step) -> bool:
        """Brent's method: comparing with the step at the last power of two finds any cycle."""
        old, trapped = self._landmark, self.target.trapped
        self._compared += 1
        if self._compared.bit_count() == 1:
            self._landmark = step
        if (step.kind, step.change, step.end_value) != (old.kind, old.change, old.end_value):
            return False
        if (
            step.policy
            and old.policy
            and not np.array_equal(step.policy.choices, old.policy.choices)
        ):
            return False
        counted = slice(None) if trapped is None else ~trapped
        return np.array_equal(step.values[counted], old.values[counted])

    def _leans_on_trapped(self, values: Floats) -> bool:
        """Whether some state's best action still leads to a trapped one, whose value is falling."""
        trapped, problem = self.target.trapped, self.target.problem
        if trapped is None:
            return False
        fallen = np.where(trapped, -np.inf, values)
        now, _ = sweep_with_change(problem.mdp, values, problem.gamma, in_place=False)
        later, _ = sweep_with_change(problem.mdp, fallen, problem.gamma, in_place=False)
        return not np.array_equal(now[~trapped], later[~trapped])

    def _why_stuck(self, estimate: Estimate) -> str:
        problem, truth = self.target.problem, self.target.truth()
        rounding = ROUNDING_GAP * largest(truth.values) + truth.error_bound
        if kernels.distance(estimate.values, truth.values) > rounding:
            fault = problem.criterion.false_fixed_point(problem.mdp, estimate.values, truth.values)
            if fault:
                return fault
        return unreachable(estimate, self.options.tolerance)


class UntilEvaluated(UntilConverged):
    """If an exact solve is coming, small changes are no reason to stop before it."""

    def signs(self, before: Step, step: Step) -> Signs:
        signs = super().signs(before, step)
        if self.options.evaluation is None:
            return signs._replace(quiet=False, may_cycle=False)
        return signs


class UntilPolicyIsStable(UntilConverged):
    """Only an improvement that changes nothing suggests that the run is over."""

    def signs(self, before: Step, step: Step) -> Signs:
        values_are_exact = before.kind == "solve" or before.change == 0
        return Signs(
            quiet=step.stable,
            stuck=step.stable and values_are_exact,
            may_cycle=step.kind == "improve",
            asked="the policy is stable" if step.stable and self.options.theta else None,
        )


class UntilHorizon(StoppingRule):
    """The values are exact after one sweep for each step of the horizon."""

    def verdict(self, step: Step) -> Stop | None:
        if step.sweep == self.target.problem.criterion.horizon:
            return CONVERGED
        return Stop(AS_ASKED) if step.sweep == self.options.sweeps else None


class UntilTrained(StoppingRule):
    """A learner cannot tell how near it is, so it plays its episodes and claims nothing."""

    def verdict(self, step: Step) -> Stop | None:
        if step.sweep < self.options.learning.training_episodes:
            return None
        return self.target.stopped(f"trained for {counted(step.sweep, 'episode')}")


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

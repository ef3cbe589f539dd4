"""When a textbook run is over, and why. Each algorithm names its rule, and may refine it."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats
from . import kernels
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
        now, _ = kernels.sweep_with_change(problem.mdp, values, problem.gamma, in_place=False)
        later, _ = kernels.sweep_with_change(problem.mdp, fallen, problem.gamma, in_place=False)
        return not np.array_equal(now[~trapped], later[~trapped])

    def _why_stuck(self, estimate: Estimate) -> str:
        problem, truth = self.target.problem, self.target.truth()
        rounding = ROUNDING_GAP * largest(truth.values) + truth.error_bound
        if kernels.distance(estimate.values, truth.values) > rounding:
            fault = problem.criterion.false_fixed_point(estimate.values, truth.values)
            if fault:
                return fault
        return unreachable(estimate, self.options.tolerance)

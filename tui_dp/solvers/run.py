"""A textbook algorithm on one problem: where it starts, when it stops, and how far off it is."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..base.arrays import EPSILON, Floats, frozen
from ..base.progress import report
from ..model.policy import as_policy
from . import bellman, textbook
from .auto import optimum
from .prioritized import prioritized_sweeping
from .problem import TOLERANCE, Estimate, Problem, largest, meets, unreachable
from .step import WITH_POLICY, Method, Step, Stop

MAX_SWEEPS = 1_000_000  # unless more are asked for
STEPPERS = {
    "auto": textbook.at_once,
    "value-iteration": textbook.value_iteration,
    "policy-iteration": textbook.policy_iteration,
    "policy-evaluation": textbook.policy_evaluation,
    "prioritized-sweeping": prioritized_sweeping,
}


class Run:
    def __init__(
        self, problem: Problem, method: Method, values: Floats | None = None, usual: object = None
    ) -> None:
        """From zeros or `values`; and from the method's policy, the `usual` one, or chance."""
        self.problem, self.method, mdp = problem, method, problem.mdp
        policy = None
        if method.algorithm in WITH_POLICY:
            given = next(each for each in (method.policy, usual, "uniform") if each is not None)
            policy = as_policy(mdp, given)
        values = np.zeros(mdp.n_states) if values is None else np.where(np.isinf(values), 0, values)
        self.start = Step("start", 0, frozen(values), 0.0, policy)
        self.optimises = method.algorithm != "policy-evaluation"
        self.target = problem  # whose optimum this run should reach
        if policy and not self.optimises:
            self.target = Problem(policy.chain(mdp), problem.gamma)
        self.trapped = None
        if problem.gamma == 1 and method.horizon is None:
            self.trapped = self.target.trapped
            if self.target.loops.cancelling.any():
                optimum(self.target)  # It refuses a total that never settles.
        if method.sweeps == 0:
            self.start = replace(self.start, stop=Stop("stopped before the first sweep"))
        self._truth: Estimate | None = None

    def after(self, step: Step) -> Iterator[Step]:
        """The steps that follow, without end."""
        return STEPPERS[self.method.algorithm](self.target, self.method, step)

    def steps(self, before: Step | None = None) -> Iterator[Step]:
        """The steps that follow, up to one with a `stop`."""
        before = landmark = before or self.start
        if before.stop:
            return
        count = 0
        for step in self.after(before):
            if stop := self._stop(before, step, landmark):
                values = step.values
                if stop.converged and self.trapped is not None:
                    values = frozen(np.where(self.trapped, -np.inf, values))
                yield replace(step, values=values, stop=stop)
                return
            yield step
            # Comparing with the step at each power of two finds a cycle of any length.
            before = step
            if step.kind == "improve" or self.method.algorithm != "policy-iteration":
                count += 1
                landmark = step if count.bit_count() == 1 else landmark

    def truth(self) -> Estimate:
        """The values that this run should reach."""
        if self.method.horizon is None:
            return optimum(self.target)
        if self._truth is None:
            for step in self.after(self.start):
                report("backward induction", step.sweep / self.method.horizon)
                if step.sweep == self.method.horizon:
                    self._truth = Estimate(step.values, self._rounding(step))
                    break
        assert self._truth
        return self._truth

    def error_bound(self, step: Step) -> float:
        if step.sweep == self.method.horizon:
            return self._rounding(step)
        if self.method.horizon is None and self.target.gamma < 1 and not self.target.optimum:
            values = bellman.padded(step.values)
            residual = bellman.residual(self.target.mdp, values, self.target.gamma)[0]
            return self.target.error_bound(values, residual)
        return (
            bellman.distance(step.values, self.truth().values) * (1 + EPSILON)
            + self.truth().error_bound
        )

    def _rounding(self, step: Step) -> float:
        mdp, gamma = self.target.mdp, self.target.gamma
        steps = min(step.sweep, 1 / (1 - gamma)) if gamma < 1 else step.sweep
        terms = int(np.diff(mdp.table.first_outcome).max(initial=0)) + 3
        return float(terms * EPSILON * steps * steps * largest(mdp.table.reward))

    def _stop(self, before: Step, step: Step, landmark: Step) -> Stop | None:
        method = self.method
        if step.sweep == method.horizon:
            return Stop("converged", converged=True)
        if method.horizon is not None:
            return Stop("stopped as asked") if step.sweep == method.sweeps else None
        change = textbook.change_outside(self.trapped, before, step) if step.kind == "sweep" else 0
        if method.algorithm == "policy-iteration":
            quiet = step.kind == "improve" and not step.switched and not step.note
            stuck = quiet and (before.kind == "solve" or before.change == 0)
            asked = "the policy is stable" if quiet and method.theta else ""
        else:
            quiet, stuck = change <= (method.tolerance or TOLERANCE), change == 0
            asked = "the change is below theta" if method.theta and change < method.theta else ""
            if not self.optimises and step.evaluated and step.kind == "sweep":
                asked = "stopped as asked"
            # Small changes are no reason to stop before the exact solve that is coming.
            quiet &= self.optimises or method.evaluation is not None or stuck
        asked = asked or ("stopped as asked" if step.sweep == method.sweeps else "")
        stuck = (stuck or self._repeats(step, landmark)) and not self._lured(step.values)
        spent = step.sweep >= MAX_SWEEPS and method.sweeps is None
        if not (asked or stuck or spent or (quiet and not method.theta)):
            return None
        if quiet or stuck:
            self.truth()  # It gives a much tighter bound than the residual does.
        estimate = Estimate(step.values, self.error_bound(step))
        wanted = method.tolerance or TOLERANCE
        if estimate.error_bound <= wanted or (stuck and meets(estimate, method.tolerance)):
            return Stop("converged", converged=True)
        if asked:
            return Stop(asked)
        if stuck:
            return Stop(self._why_stuck(estimate), failed=True)
        return Stop(TOO_SLOW, failed=True) if spent else None

    def _repeats(self, step: Step, landmark: Step) -> bool:
        """Whether the run is back where it was, so that it would go round for ever."""
        if (step.kind, step.change) != (landmark.kind, landmark.change):
            return False
        if self.method.algorithm == "policy-iteration":
            assert step.policy and landmark.policy
            if step.kind != "improve" or not np.array_equal(
                step.policy.choices, landmark.policy.choices
            ):
                return False
        elif not self.optimises and self.method.evaluation is None:
            return False
        counted = slice(None) if self.trapped is None else ~self.trapped
        return np.array_equal(step.values[counted], landmark.values[counted])

    def _lured(self, values: Floats) -> bool:
        """Whether a trapped state, whose value is still falling, props up another."""
        if self.trapped is None or not self.trapped.any():
            return False
        now, later = (
            bellman.sweep(self.target.mdp, each, 1.0, in_place=False)[0][~self.trapped]
            for each in (values, np.where(self.trapped, -np.inf, values))
        )
        return not np.array_equal(now, later)

    def _why_stuck(self, estimate: Estimate) -> str:
        truth = self.truth()
        gap = bellman.distance(estimate.values, truth.values)
        if self.target.gamma < 1 or gap <= 1e-6 * largest(truth.values) + truth.error_bound:
            return unreachable(estimate, self.method.tolerance)
        finite = np.isfinite(truth.values)
        state = int(
            np.flatnonzero(finite)[np.abs(estimate.values[finite] - truth.values[finite]).argmax()]
        )
        return (
            f"the sweeps get no further, with values that no best policy earns: state "
            f"{self.problem.mdp.states[state]!r} shows {estimate.values[state]:.6g} but is worth "
            f"{truth.values[state]:.6g}. At gamma 1 a loop can hold on to a value from an earlier "
            "sweep. Policy iteration with exact evaluation and auto do not have this fault."
        )


TOO_SLOW = (
    f"{MAX_SWEEPS:,} sweeps were not enough. Use --algorithm auto, or allow more with --sweeps."
)

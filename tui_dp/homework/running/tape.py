"""The user's reports as steps, kept so that a run can be rewound."""

from collections import deque
from collections.abc import Generator, Iterator
from dataclasses import replace

import numpy as np

from ...base.arrays import Floats, frozen
from ...model.environment import Environment
from ...model.policy import Policy, as_policy
from ...solvers.criteria import Problem
from ...solvers.evaluation import evaluate_exactly
from ...solvers.kernels import first_of
from ...solvers.options import Options
from ...solvers.step import Step
from .program import Program
from .report import Place, ProgramError, Report

LARGEST = 1e300  # Sums of larger values could overflow.
BUDGET = 128 * 2**20  # bytes of steps; an earlier one is found by calling the function again
STEP_OVERHEAD = 1000  # bytes of Python objects


class Tape:
    """Keeps the latest steps. Dropping it stops the function."""

    def __init__(
        self, program: Program, env: Environment, problem: Problem, options: Options, start: Step
    ) -> None:
        self.program, self.env, self.problem = program, env, problem
        self.options, self.start = options, start
        self._steps: deque[Step] = deque()
        self._first = 1  # the number of the first step that is kept, where the start is 0
        self._live: Generator[Step] | None = None
        self._fault: ProgramError | None = None  # that follows the last step that is kept
        self._room = max(2, BUDGET // (STEP_OVERHEAD + 2 * start.values.nbytes))

    def after(self, step: Step) -> Iterator[Step]:
        """The steps that follow, up to the function's end. Raises ProgramError."""
        while step.kind != "solve":
            step = self._following(step)
            yield step

    def close(self) -> None:
        """Stop the function. The steps are kept."""
        live, self._live = self._live, None
        if live:
            live.close()

    def _following(self, step: Step) -> Step:
        place = step.sweep + 1 - self._first
        if 0 <= place < len(self._steps):
            return self._steps[place]
        if self._fault and place == len(self._steps):
            raise self._fault
        # A generator that was interrupted is spent, so it is put back only after a success.
        live, self._live = self._live, None
        if live is None or place != len(self._steps):
            live = self._again_up_to(step)
        try:
            self._steps.append(next(live))
        except ProgramError as fault:
            self._fault = fault
            raise
        self._live = live
        if len(self._steps) > self._room:
            self._steps.popleft()
            self._first += 1
        return self._steps[-1]

    def _again_up_to(self, step: Step) -> Generator[Step]:
        live, again = self.call(), self.start
        for _ in range(step.sweep):
            again = next(live, again)
        if again.kind != step.kind or not np.array_equal(again.values, step.values):
            live.close()
            raise self._error(
                f"it had to be called again to reach sweep {step.sweep:,}, and gave other values "
                "this time. Start the run again, or give its random numbers a seed."
            )
        if self._first + len(self._steps) != step.sweep + 1:
            self._steps.clear()
            self._first, self._fault = step.sweep + 1, None
        return live

    def call(self) -> Generator[Step]:
        """Call the function. Each yield is a sweep, and its end is a step of the kind "solve"."""
        options, step = self.options, self.start
        reports = self.program.reports(
            self.env,
            self.problem.gamma,
            policy=options.policy,
            theta=options.theta,
            time_limit=options.time_limit,
        )
        try:
            has_values = False
            for report in reports:
                if report.values is not None or report.q is not None:
                    has_values = True
                elif has_values:  # A policy's exact values would hide a mistake in its own.
                    report = report._replace(values=step.values)
                step = self._step(step, report)
                if report.returned:
                    break
                yield step
            else:
                step = step.after_solve(step.values)
        finally:
            reports.close()
        yield replace(step, note="returned")

    def _step(self, before: Step, report: Report) -> Step:
        policy = self.start.policy if self.program.evaluates else None
        if report.policy is not None and not self.program.evaluates:
            policy = as_policy(self.problem.mdp, report.policy)
        values = self._values(report, policy, before)
        if policy is None and report.q is not None and self.program.learns:
            # A learner acts on its own table, and not on a look ahead through the model.
            mdp = self.problem.mdp
            by_choice = report.q[mdp.owner, mdp.action]
            best = by_choice == mdp.greatest_by_state(by_choice, if_none=0.0)[mdp.owner]
            policy = Policy.picking(first_of(mdp, best))
        if report.returned:
            step = before.after_solve(values)
        else:
            moved = values != before.values
            change = float(np.abs(values[moved] - before.values[moved]).max(initial=0))
            step = before.after_sweep(frozen(values), change)
        return step if policy is step.policy else replace(step, policy=policy)

    def _values(self, report: Report, policy: Policy | None, before: Step) -> Floats:
        """Where no values were given, those of the Q-table, or else those of the policy."""
        mdp, values = self.problem.mdp, report.values
        if values is None and report.q is not None:
            by_choice = report.q[mdp.owner, mdp.action]
            if policy and self.program.evaluates:
                paid = by_choice[policy.choices] * (1 if policy.chances is None else policy.chances)
                values = np.bincount(mdp.owner[policy.choices], paid, mdp.n_states).astype(float)
            else:
                values = mdp.greatest_by_state(by_choice, if_none=0.0)
        if values is None:
            if policy is None or self.program.evaluates:
                raise self._error("it takes a policy to evaluate, but gave no values.")
            return evaluate_exactly(self.problem.under(policy))
        if not np.abs(values).max() < LARGEST:
            faulty = ~(np.abs(values) < LARGEST) & ~np.isneginf(values)
            if faulty.any():
                state = int(faulty.argmax())
                when = "at its end" if report.returned else f"in sweep {before.sweep + 1:,}"
                value = -values[state] if self.program.takes_costs(self.env) else values[state]
                why = "" if np.isnan(value) else " Its values grow without bound."
                raise self._error(f"{when}, it gave state {state} the value {value:g}.{why}")
        return values

    def _error(self, problem: str) -> ProgramError:
        return ProgramError(problem, Place(self.program.label))

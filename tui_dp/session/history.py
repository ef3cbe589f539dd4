"""A run that can be rewound, within a fixed budget of memory."""

from array import array
from collections import OrderedDict
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ..base.arrays import Floats, Indices, Mask
from ..base.progress import report
from ..model.policy import Policy
from ..results.solution import Solution, optimum_of, regret_of
from ..scene.findings import Findings
from ..solvers import kernels
from ..solvers.criteria import with_end_value
from ..solvers.estimate import Estimate
from ..solvers.experience import greedy_in
from ..solvers.run import Run
from ..solvers.step import Step

BUDGET = 256 * 2**20
STEP_OVERHEAD = 1000  # bytes of Python objects
BYTES_PER_INDEX = 28  # of the few numbers that are kept for every step
MAX_FLOAT32 = 1e38  # Changes and errors are kept in single precision.
MAX_COUNTEREXAMPLES = 64  # states with a wrong action, which the next step checks first
REGRET_OUTCOMES = 2000  # With N times as many, every Nth episode has its regret measured.


class History:
    """Keeps every `stride`-th step and the latest ones used. Any other is computed again."""

    def __init__(self, run: Run, budget: int = BUDGET) -> None:
        self.run, self.budget, self.stride = run, budget, 1
        self.method = run.method  # the same object that was asked for, as callers test with `is`
        self.checkpoints = {0: run.start}
        self.recent: OrderedDict[int, Step] = OrderedDict()
        self.last = run.start
        self._frontier: Iterator[Step] | None = None
        self._step_bytes = _bytes_of(run.start)
        # A few numbers for every step, for the timeline and the plot. NaN is "not known".
        self.sweeps, self.backups = array("i", [0]), array("q", [0])
        self.changes, self.errors = array("f", [np.nan]), array("f", [np.nan])
        self.regrets = array("f", [np.nan])  # of a learner's greedy policy
        self._measured: tuple[Indices, float] | None = None  # the last such policy, and its regret
        self.solves: list[int] = []
        self.truth: Floats | None = None
        self.optimal_from: int | None = None  # the step since which the greedy policy is optimal
        self._best: Mask | None = None
        self._wrong_states = np.zeros(0, int)  # some states whose action was wrong in the last step
        self._gap = 0.0  # the least by which a best action beats one that is not best

    def __len__(self) -> int:
        return len(self.sweeps)

    @property
    def finished(self) -> bool:
        return self.last.stop is not None

    @property
    def wrong_at(self) -> int | None:
        """The step at which the user's own function is known to go wrong first."""
        return None

    def findings(self, index: int) -> Findings | None:
        """What there is to say at this step of the user's own function."""
        return None

    def reach(self, index: int) -> int:
        """Run on to this step if need be. Gives the nearest index that exists."""
        while len(self) <= index and not self.finished:
            # A generator that was interrupted is spent, so it is put back only after a success.
            frontier, self._frontier = self._frontier or self.run.steps(self.last), None
            self._append(next(frontier))
            self._frontier = frontier
            report(f"{self.run.algorithm.unit} {self.last.sweep:,}")
        return max(0, min(index, len(self) - 1))

    def __getitem__(self, index: int) -> Step:
        if index == len(self) - 1:
            return self.last
        known = index
        while known not in self.checkpoints and known not in self.recent:
            known -= 1
        step = self.checkpoints.get(known) or self.recent[known]
        for later, step in zip(range(known + 1, index + 1), self.run.after(step), strict=False):  # noqa: B020
            report("rewinding", (later - known) / (index - known))
            self._remember(later, step)
        return step

    def _append(self, step: Step) -> None:
        index = len(self)
        error, regret = np.nan, np.nan
        if self.truth is not None:
            error, regret = self._measure(index, step, self.truth)
        self._remember(index - 1, self.last)
        self.last = step
        self.sweeps.append(step.sweep)
        self.backups.append(step.backups)
        self.changes.append(
            step.change if step.kind == "sweep" and step.change < MAX_FLOAT32 else np.nan
        )
        self.errors.append(error)
        self.regrets.append(regret)
        # The return of the user's own function is of this kind too, but solves nothing.
        if step.kind == "solve" and self.run.algorithm.resumable:
            self.solves.append(index)
        self._step_bytes = max(self._step_bytes, _bytes_of(step))
        if index % self.stride == 0:
            self.checkpoints[index] = step
        while len(self.checkpoints) > max(2, self._room // 2):
            self.stride *= 2
            self.checkpoints = {
                i: kept for i, kept in self.checkpoints.items() if i % self.stride == 0
            }

    @property
    def _room(self) -> int:
        """How many steps fit beside the numbers that are kept for each."""
        return (self.budget - BYTES_PER_INDEX * len(self)) // self._step_bytes - 1

    def _remember(self, index: int, step: Step) -> None:
        self.recent[index] = step
        self.recent.move_to_end(index)
        while len(self.recent) > max(1, self._room // 2):
            self.recent.popitem(last=False)

    def learn(self, truth: Floats) -> None:
        """Once the answer is known, measure the steps that are still at hand against it."""
        run = self.run
        if run.seeks_optimum:
            found, gamma = run.problem.optimum or Estimate(truth, 0.0), run.problem.gamma
            mdp, gain = with_end_value(run.problem.mdp, found.end_value), found.gain or 0.0
            self._best = kernels.best_choices(mdp, truth, gamma)
            worse = np.flatnonzero(~self._best)
            q_values = kernels.choice_q_values(mdp, truth, gamma, worse)
            gaps = truth[mdp.owner[worse]] + gain - q_values
            self._gap = float(gaps.min(initial=np.inf))
        for index, step in sorted(
            {**self.checkpoints, **self.recent, len(self) - 1: self.last}.items()
        ):
            report("measuring the error", index / len(self))
            self.errors[index], self.regrets[index] = self._measure(index, step, truth)
        self.truth = truth

    def _measure(self, index: int, step: Step, truth: Floats) -> tuple[float, float]:
        """The step's true error, and its regret if that is due."""
        error = self.run.target.error(step.values, truth)
        self._check_policy(index, step, error)
        is_due = index % (1 + self.run.problem.mdp.n_outcomes // REGRET_OUTCOMES) == 0
        is_held = error < MAX_FLOAT32 or (error == np.inf and step.learner)
        return error if is_held else np.nan, self._regret(step) if is_due else np.nan

    def regret_at(self, index: int, step: Step) -> float:
        """That of the step at this index, which is measured now if it was passed over."""
        if self.truth is not None and np.isnan(self.regrets[index]):
            self.regrets[index] = self._regret(step)
        return self.regrets[index]

    def _regret(self, step: Step) -> float:
        """What acting greedily in the step's Q-table loses. NaN if it has none."""
        if step.q is None:
            return np.nan
        mdp = self.run.problem.mdp
        picks = kernels.first_of(mdp, greedy_in(mdp, step.q))
        if not (self._measured and np.array_equal(picks, self._measured[0])):
            regret = regret_of(Policy.picking(picks), self._optimum)
            self._measured = picks, np.nan if regret is None else regret
        return self._measured[1]

    @cached_property
    def _optimum(self) -> Solution | None:
        return optimum_of(self.run.env, self.run.problem.gamma, self.method)

    def _check_policy(self, index: int, step: Step, error: float) -> None:
        """Note whether this step's policy is optimal, by updating `optimal_from`."""
        # An error well below the gap cannot put a worse action first.
        if self._best is None or (self.optimal_from is not None and 4 * error < self._gap):
            return
        mdp, gamma = with_end_value(self.run.problem.mdp, step.end_value), self.run.problem.gamma
        # A state that was wrong last time is usually wrong still, and then settles it cheaply.
        for states in (self._wrong_states, None):
            if step.policy and step.policy.chances is None:
                wrong = step.policy.choices[~self._best[step.policy.choices]]
            elif states is None or len(states):
                greedy = kernels.best_choices(mdp, step.values, gamma, states)
                wrong = np.flatnonzero(greedy > self._best)
            else:
                continue
            if len(wrong):
                self._wrong_states, self.optimal_from = (
                    mdp.owner[wrong[:: len(wrong) // MAX_COUNTEREXAMPLES + 1]],
                    None,
                )
                return
        self._wrong_states = self._wrong_states[:0]
        self.optimal_from = index if self.optimal_from is None else self.optimal_from


def _bytes_of(step: Step) -> int:
    policy = (step.policy.choices, step.policy.chances) if step.policy else ()
    learnt = (step.q, *(step.moves or ()), *step.learner.memory) if step.learner else ()
    arrays = (step.values, *(step.log or ()), *policy, *learnt)
    return STEP_OVERHEAD + sum(each.nbytes for each in arrays if each is not None)

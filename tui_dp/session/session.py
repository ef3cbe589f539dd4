"""What the user is looking at: one run or two, and a place in them."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Indices
from ..base.errors import InputError
from ..model.environment import Environment, checked_gamma
from ..results.odds import Plan
from ..results.running import run_of
from ..results.solution import Solution
from ..scene.findings import JudgeFor
from ..scene.scene import Quantity, Scene
from ..solvers import kernels
from ..solvers.criteria import Problem
from ..solvers.method import Method
from ..solvers.target import refusal_of
from .history import BUDGET, History

QUICK = 100_000  # outcomes up to which the answer is found sooner than anyone would notice
CURVE_POINTS = 200  # more than a terminal has columns for
AUTO = Method("auto")


class Convergence(NamedTuple):
    """A sample of the steps so far, for the convergence plot."""

    steps: Indices
    changes: Floats
    errors: Floats
    regrets: Floats  # of a learner's greedy policy
    optimal_from: int | None


class RunProgress(NamedTuple):
    """Where one run stands."""

    scene: Scene
    position: int  # in its own run
    solves: int  # linear ones so far, which are work too
    error: float
    curve: Convergence
    regret: float = np.nan


@dataclass(frozen=True, eq=False)
class Timeline:
    """Where all the runs stand. It never changes, so it can be handed to another thread."""

    runs: tuple[RunProgress, ...]
    position: int
    length: int  # of the timeline so far
    finished: bool  # the timeline is whole
    quantity: Quantity = "values"  # the one that has been made ready to draw

    @property
    def scene(self) -> Scene:
        return self.runs[0].scene


class Session:
    def __init__(
        self,
        env: Environment,
        gamma: float | None,
        method: Method,
        budget: int = BUDGET,
        judge_for: JudgeFor | None = None,
    ) -> None:
        """`judge_for` gives the judge for each run of the user's own function."""
        self.env, self.budget, self.judge_for = env, budget, judge_for
        self.chosen = method  # as the user gave it, so another version may bring another horizon
        self.method = method.for_environment(env)
        self.histories: list[History] = []
        # Gamma is kept while a criterion that has none is sought.
        self.gamma = env.gamma if gamma is None else checked_gamma(gamma)
        self.problem = method.problem(env, self.gamma)
        self.rival: tuple[Problem, Method] | None = None
        self.start_over()

    def start_over(self, values: Floats | None = None, method: Method | None = None) -> None:
        """From the initial values or `values`; by the chosen method, or this once by another."""
        plans = [
            (self.problem, method or self.method),
            *([self.rival] if self.rival and not method else []),
        ]
        budget = self.budget // len(plans)
        histories = [self._history(problem, how, values, budget) for problem, how in plans]
        self.close()
        self.histories = histories
        self._as_chosen = values is None and method is None
        self.position = 0
        self.cursor: int | None = None  # counts the single backups into the present step
        self._solutions: dict[int, Solution] = {}

    def jump_to_answer(self) -> None:
        """Show the optimum, found in the quickest way. If there is none, show the first sweep."""
        if refusal_of(self.problem):
            self.start_over()
            self.forward()
        else:
            self.start_over(method=self.method.fastest())
            self.finish()

    def _history(
        self, problem: Problem, method: Method, values: Floats | None, budget: int
    ) -> History:
        if history := method.definition.history:
            own: History = history(self.env, problem, method, budget, self.judge_for)
            return own
        return History(run_of(self.env, problem, method, values), budget)

    def close(self) -> None:
        """Stop the user's function, if one is running. It is called again if it is needed."""
        for history in self.histories:
            history.run.close()

    def changed(
        self, env: Environment, gamma: float | None, method: Method, keep_place: bool = True
    ) -> Session:
        """A session with these settings, at the same sweep, or at the answer if this one is."""
        other = Session(env, gamma, method, self.budget, self.judge_for)
        if env.mdp is self.env.mdp and self._seeks(other.problem):
            other.problem = self.problem  # It may know the answer already.
            other.start_over()
        step = self.histories[0][self.indices()[0]]
        if keep_place and step.stop:
            is_slow = env.mdp.n_outcomes > QUICK and method.definition.resumable
            if is_slow and other.histories[0].run.seeks_optimum:
                other.jump_to_answer()
            other.finish()
        elif keep_place:
            other.go_to_sweep(step.sweep)
        self.close()
        return other

    def _seeks(self, problem: Problem) -> bool:
        """Whether a problem on the same model is the same as this session's."""
        return problem.criterion == self.problem.criterion

    def compare(self, gamma: float | None, method: Method | None) -> None:
        """Start over beside a second run; with no method, without one."""
        if method:
            problem = method.problem(self.env, self.gamma if gamma is None else gamma)
            rival = self.problem if self._seeks(problem) else problem, method
            run_of(self.env, *rival)  # If it is refused, nothing has changed yet.
            self.rival = rival
            self.start_over()
        else:
            self.position, self.rival = self.indices()[0], None
            while len(self.histories) > 1:
                self.histories.pop().run.close()

    def indices(self, position: int | None = None) -> list[int]:
        """Each run's step. The second keeps level in backups, and goes on after the first ends."""
        position = self.position if position is None else position
        lead, *others = self.histories
        indices = [lead.reach(position)]
        for other in others:
            work = lead.backups[indices[0]]
            while other.backups[-1] <= work and not other.finished and position:
                other.reach(len(other))
            level = bisect_right(other.backups, work) - 1 if position else 0
            indices.append(other.reach(level + position - indices[0]))
        return indices

    def go(self, position: int) -> bool:
        """Move to this place on the timeline, or as near as there is. Says whether it moved."""
        here, indices = self.position, self.indices(max(position, 0))
        beyond = indices[-1] - self.indices(indices[0])[-1]
        self.position, self.cursor = indices[0] + beyond, None
        return self.position != here

    def forward(self) -> bool:
        """Finish the present step, or make the next. Says whether there was one."""
        if self.cursor is None:
            return self.go(self.position + 1)
        self.cursor = None
        return True

    def finish(self) -> None:
        """Go on to the end."""
        while self.forward():
            pass

    def back(self) -> None:
        """Undo a single backup within a step, or else the whole step."""
        if self.cursor is not None and self.cursor > 1:
            self.cursor -= 1
        else:
            self.go(self.position - 1)

    def rewind(self) -> None:
        """Go to the start of the chosen method's run from its initial values."""
        if not self._as_chosen:
            self.start_over()
        self.go(0)

    def back_up_one(self) -> None:
        """Advance by a single backup or update. Raises InputError for the user's own function."""
        if not self.histories[0].method.definition.resumable:
            raise InputError(
                "a function is stepped from yield to yield. Yield more often for less."
            )
        cursor = (self.cursor or 0) + 1
        if self.cursor is None and not self.forward():
            return
        step = self.histories[0][self.indices()[0]]
        partial = cursor <= step.parts and self.position < len(self.histories[0])
        if self.cursor == step.parts:
            self.cursor = None
            self.back_up_one()
        else:
            self.cursor = cursor if partial else None

    def go_to_sweep(self, sweep: int) -> None:
        """Move to the first step with this many sweeps, or to the end."""
        lead = self.histories[0]
        while lead.last.sweep < sweep and not lead.finished:
            lead.reach(len(lead))
        self.go(bisect_left(lead.sweeps, sweep))

    @property
    def wrong_at(self) -> int | None:
        """The position at which the user's own function is known to go wrong first."""
        return self.histories[0].wrong_at

    @property
    def evaluated(self) -> bool:
        """Whether an evaluation has just ended."""
        return self.histories[0][self.indices()[0]].evaluated

    def solution(self, which: int = 0) -> Solution:
        """The present step, as a result."""
        history, index = self.histories[which], self.indices()[which]
        step = history[index]
        if which not in self._solutions or self._solutions[which].step is not step:
            self._solutions[which] = Solution.at(self.env, history.run, step)
        return self._solutions[which]

    def plan(self) -> Plan:
        """What a rollout from here follows."""
        scene = self._progress(0, self.indices()[0], "values").scene
        return (scene if scene.stationary else replace(scene, solution=self.solution())).plan

    def start_at(self, state: int | None) -> int | None:
        """Where a rollout begins, given the selection. None leaves it to the environment."""
        env = self.env
        if state in (None, env.first_state) or env.mdp.absorbing[state]:
            return None
        return None if env.grid and env.grid.tile(state).kind != "floor" else state

    def timeline(self, quantity: Quantity = "values") -> Timeline:
        """The runs as they stand, with all that the screen needs to draw this quantity."""
        runs = tuple(
            self._progress(which, index, quantity) for which, index in enumerate(self.indices())
        )
        finished = all(history.finished for history in self.histories)
        length = max(self.position, len(self.histories[0]) - 1)
        if finished and len(runs) > 1:
            length += len(self.histories[1]) - 1 - self.indices(length)[1]
        return Timeline(
            runs=runs, position=self.position, length=length, finished=finished, quantity=quantity
        )

    def _progress(self, which: int, index: int, quantity: Quantity) -> RunProgress:
        history, cursor = self.histories[which], None if which else self.cursor
        run, before = history.run, history[index - 1] if index else None
        step, solution = history[index], None
        if step.stop and cursor is None:
            solution = self.solution(which)
            _ = solution.best, solution.picks
        elif cursor is not None:
            step = replace(step, stop=None)
        scene = Scene(
            env=self.env,
            criterion=run.problem.criterion,
            method=history.method,
            step=step,
            before=before,
            cursor=cursor,
            truth=history.truth,
            solution=solution,
            caveat=run.target.caveat,
            findings=history.findings(index),
        )
        # The screen's thread must find these ready.
        _ = scene.scale(quantity), self.env.leaving, self.env.remarks, self.env.first_layer
        _ = scene.departures, scene.regret
        if index == 0:  # On a large model this compiles the loop that the screen uses for arrows.
            kernels.warm_up(self.env.mdp)
        regret = history.regret_at(index, step)
        steps = (
            np.linspace(0, len(history) - 1, min(len(history), CURVE_POINTS)).round().astype(int)
        )
        changes, errors, regrets = (
            np.array([kept[i] for i in steps.tolist()])
            for kept in (history.changes, history.errors, history.regrets)
        )
        curve = Convergence(
            steps=steps,
            changes=changes,
            errors=errors,
            regrets=regrets,
            optimal_from=history.optimal_from,
        )
        return RunProgress(
            scene=scene,
            position=index,
            solves=bisect_right(history.solves, index),
            error=history.errors[index],
            curve=curve,
            regret=regret,
        )


def preview(env: Environment) -> Scene:
    """The solved model if that is quick, and else its first step."""
    session = Session(env, None, AUTO)
    # An unsolved grid over a continuous task is blank, so it is worth a longer wait.
    most = 10 * QUICK if env.is_continuous else QUICK
    if env.mdp.n_outcomes * (env.horizon or 1) < most:
        session.finish()
    return session.timeline().scene

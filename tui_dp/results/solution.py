"""Solving, and what can be read from the result."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..base.arrays import Floats, Indices, Mask, frozen
from ..base.errors import InputError
from ..base.progress import report
from ..model.environment import Environment
from ..model.mdp import MDP
from ..model.policy import Policy
from ..solvers import bellman, kernels
from ..solvers.estimate import TOLERANCE, Estimate, meets, unreachable
from ..solvers.fast import ties
from ..solvers.fast.solver import optimum
from ..solvers.method import Method
from ..solvers.problem import Problem
from ..solvers.run import Run
from ..solvers.step import Step, Stop
from ..solvers.stopping import CONVERGED
from .figure import figure_spec
from .odds import Odds, Plan

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from .rollout import Episode

QUICK_TO_REFINE = 2000  # outcomes up to which refining the values beats looking for near ties
FEW_CONTENDERS = 0.25  # Copying a larger share of the choices costs more than it saves.


@dataclass(eq=False, repr=False)
class Solution:
    """Values and their bound. All else is worked out when it is first read."""

    model: Environment | MDP
    problem: Problem
    method: Method
    values: Floats
    error_bound: float
    stop: Stop
    sweeps: int = 0  # of a textbook run; auto counts none
    step: Step | None = None  # a textbook run's last
    caveat: str = ""  # says so if the sweeps have no true values to reach
    solved_by: str | None = None  # the method with which the fast solver found the values

    @classmethod
    def at(cls, env: Environment, run: Run, step: Step) -> Solution:
        """Any step of a run, as a result."""
        stop = step.stop or Stop("not finished")
        return cls(
            model=env,
            problem=run.problem,
            method=run.method,
            values=step.values,
            error_bound=run.target.error_bound(step),
            stop=stop,
            sweeps=step.sweep,
            step=step,
            caveat=run.target.caveat,
        )

    def __repr__(self) -> str:
        return f"Solution({self.stop.reason}, error_bound={self.error_bound:.2g})"

    @cached_property
    def env(self) -> Environment:
        return as_environment(self.model)

    @property
    def gamma(self) -> float:
        return self.problem.gamma

    @property
    def converged(self) -> bool:
        return self.stop.converged

    @property
    def start_value(self) -> float:
        return self.env.at_start(self.values)

    @property
    def evaluated(self) -> Policy | None:
        """The policy whose values these are, if it was only evaluated."""
        return self.step.policy if self.step and not self.method.definition.optimises else None

    @property
    def own_policy(self) -> Policy | None:
        """The policy that the user's function gave, if it gave one."""
        is_own = self.method.program and not self.evaluated
        return self.step.policy if self.step and is_own else None

    @cached_property
    def ahead(self) -> Floats:
        """The values of the next state: with a horizon, those with one step less to go."""
        if self.problem.criterion.stationary or not self.sweeps:
            return self.values
        return _last(
            run_of(self.env, self.problem, replace(self.method, sweeps=self.sweeps - 1))
        ).values

    @property
    def _optimal(self) -> bool:
        """Whether these are the optimal values, or as near to them as rounding allows."""
        at_rounding = self.stop.failed and self.method.definition.solve_at_once is not None
        finished = self.converged or at_rounding
        return finished and self.problem.criterion.stationary and not self.evaluated

    @cached_property
    def best(self) -> Mask:
        """Marks the choices that tie for best."""
        mdp, gamma = self.problem.mdp, self.gamma
        if not self._optimal:
            return frozen(kernels.best_choices(mdp, self.ahead, gamma))
        if not self.problem.optimum and mdp.n_outcomes > QUICK_TO_REFINE:
            # Values that are a little off cannot settle a near tie, but often there is none.
            near = kernels.best_choices(mdp, self.values, gamma, margin=2 * self.error_bound)
            if near.sum() == np.count_nonzero(np.diff(mdp.table.first_choice)):
                return frozen(near)
            if gamma < 1 and near.sum() < FEW_CONTENDERS * mdp.n_choices:
                return frozen(self._best_among(np.flatnonzero(near)))
        return frozen(kernels.best_choices(mdp, self._refined(self.problem).values, gamma))

    def _refined(self, problem: Problem) -> Estimate:
        # A value within its bound of 0 may be many digits too large, which is slow to wear off.
        return optimum(problem, np.where(np.abs(self.values) > self.error_bound, self.values, 0.0))

    def _best_among(self, contenders: Indices) -> Mask:
        """No other choice can be best, so a model of these alone has the same optimal values."""
        narrowed = Problem(self.problem.mdp.keeping(contenders), self.gamma)
        self.problem.optimum = refined = self._refined(narrowed)
        best = np.zeros(self.problem.mdp.n_choices, bool)
        best[contenders] = kernels.best_choices(narrowed.mdp, refined.values, self.gamma)
        return best

    @cached_property
    def picks(self) -> Indices:
        """Each state's choice under `policy`."""
        if self.schedule is not None:
            return np.asarray(self.schedule[-1])
        if own := self.own_policy:
            return _likeliest(self.problem.mdp, own)
        best = self.best
        if self._optimal and self.problem.optimum:
            return ties.decisive(self.env, self.problem, self.problem.optimum.values, best)
        return kernels.first_of(self.problem.mdp, best)

    @cached_property
    def schedule(self) -> Indices | None:
        """If the policy depends on the time, row k has its choices with k + 1 steps left."""
        schedule = self.method.definition.schedule
        return schedule(self.problem, self.sweeps) if schedule and self.sweeps else None

    @cached_property
    def policy(self) -> Indices:
        """An action for each state, as a position in `actions`; -1 where there is none."""
        return self._actions(self.picks)

    def policy_at(self, steps_left: int) -> Indices:
        """The policy with that many steps to go. Only with a horizon does it depend on them."""
        if self.schedule is None:
            return self.policy
        if not 1 <= steps_left <= len(self.schedule):
            raise InputError(f"steps_left must be from 1 to {len(self.schedule)}.")
        return self._actions(self.schedule[steps_left - 1])

    def value_of(self, state: Hashable) -> float:
        """The value of the state with this name. Raises InputError if there is none."""
        return float(self.values[self._position(state)])

    def action_at(self, state: Hashable, steps_left: int | None = None) -> Hashable | None:
        """The name of the action that `policy` takes in the state with this name, if it has any.

        Under a horizon, `steps_left` is as for `policy_at`. Raises InputError for an unknown state.
        """
        policy = self.policy if steps_left is None else self.policy_at(steps_left)
        action = int(policy[self._position(state)])
        return self.problem.mdp.actions[action] if action >= 0 else None

    @cached_property
    def _positions(self) -> dict[Hashable, int]:
        return {name: position for position, name in enumerate(self.problem.mdp.states)}

    def _position(self, state: Hashable) -> int:
        # `MDP.index` searches the states one by one, which is too slow for a loop over them all.
        if isinstance(state, Hashable) and state in self._positions:
            return self._positions[state]
        return self.problem.mdp.index(state)

    def _actions(self, picks: Indices) -> Indices:
        return frozen(self.problem.mdp.actions_of(picks))

    @cached_property
    def best_actions(self) -> list[list[int]]:
        """For each state, all the actions that tie for best, as positions in `actions`."""
        mdp, choices = self.problem.mdp, np.flatnonzero(self.best)
        actions, starts = mdp.action[choices].tolist(), choices.searchsorted(mdp.table.first_choice)
        return list(map(actions.__getitem__, map(slice, starts[:-1].tolist(), starts[1:].tolist())))

    @cached_property
    def q_values(self) -> Floats:
        """Of shape (states, actions). An action that a state lacks gets minus infinity."""
        return frozen(bellman.q_table(self.problem.mdp, self.ahead, self.gamma))

    @cached_property
    def plan(self) -> Plan:
        """What a rollout follows: the policy that was given to be evaluated, or else `policy`."""
        limit = self.method.horizon and (self.sweeps or self.method.horizon)
        if self.schedule is not None:
            return Plan(self.env, self.schedule, limit)
        given = self.evaluated if self.method.policy is not None else None
        given = given or self.own_policy
        return Plan(self.env, given or Policy.picking(self.picks), limit)

    @cached_property
    def odds(self) -> Odds:
        return Odds(self.plan)

    @property
    def success_probability(self) -> float:
        return self.odds.success

    @property
    def ending_probability(self) -> float:
        return self.odds.ending

    def rollout(
        self,
        episodes: int = 1,
        seed: int = 0,
        *,
        start: Hashable | None = None,
        names: bool = False,
    ) -> list[Episode]:
        """Play the policy, from the state named `start` if given. Episode i has seed `seed + i`.

        With `names`, the episodes hold the names of states and actions in place of their positions.
        Raises InputError for a bad count or an unknown state.
        """
        from .rollout import episodes_of, with_names

        first = None if start is None else self._position(start)
        played = episodes_of(self.plan, episodes, seed, first)
        if names:
            return [with_names(episode, self.problem.mdp) for episode in played]
        return list(played)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the values and the policy on a matplotlib axis, or on a new one. Gives the axis."""
        from ..figures.kinds import plot

        return plot(figure_spec(self), ax)

    def _repr_png_(self) -> bytes:
        """How a notebook shows a solution."""
        from ..figures.sheet import SCREEN_DPI, picture_file

        return picture_file(figure_spec(self), "png", SCREEN_DPI)


def _likeliest(mdp: MDP, policy: Policy) -> Indices:
    """Each state's first choice among those to which the policy gives the highest chance."""
    chances, highest = np.zeros(mdp.n_choices), np.zeros(mdp.n_states)
    chances[policy.choices] = 1 if policy.chances is None else policy.chances
    np.maximum.at(highest, mdp.owner, chances)
    return kernels.first_of(mdp, chances == highest[mdp.owner])


def as_environment(model: Environment | MDP) -> Environment:
    """An environment as it is, or a bare model with the default settings."""
    return model if isinstance(model, Environment) else Environment(model)


def problem_of(model: Environment | MDP, gamma: float | None) -> Problem:
    """The model at this gamma, or else at its own. Raises InputError for a bad gamma."""
    if isinstance(model, Environment):
        return Problem(model.mdp, model.gamma if gamma is None else gamma)
    return Problem(model, Environment.gamma if gamma is None else gamma)


def run_of(env: Environment, problem: Problem, method: Method, values: Floats | None = None) -> Run:
    """A run that knows the environment's own starting policy. Raises InputError as `Run` does."""
    return Run(problem, method, values, env)


def solution_of(model: Environment | MDP, problem: Problem, method: Method) -> Solution:
    """Run a method to its end. Raises InputError if it could never get there."""
    solve_at_once = method.definition.solve_at_once
    if solve_at_once is None:
        env = as_environment(model)
        run = run_of(env, problem, method)
        run.require_an_end()
        return Solution.at(env, run, _last(run))
    estimate = solve_at_once(problem, method)
    stop = CONVERGED
    if not meets(estimate, method.tolerance):
        stop = Stop(unreachable(estimate, method.tolerance), failed=True)
    if estimate.final:
        problem.optimum = estimate
    return Solution(
        model=model,
        problem=problem,
        method=method,
        values=estimate.values,
        error_bound=estimate.error_bound,
        stop=stop,
        solved_by=estimate.solved_by,
    )


def _last(run: Run) -> Step:
    step = run.start
    for step in reporting(run, run.steps()):  # noqa: B007
        pass
    return step


def reporting(run: Run, steps: Iterator[Step]) -> Iterator[Step]:
    """Pass steps on, and report how far the run has come."""
    method, first = run.method, 0.0
    total, aim = method.sweeps or method.horizon, method.theta or method.tolerance or TOLERANCE
    for step in steps:
        done = step.sweep / total if total else None
        first = first or step.change
        if not total and step.policy is None and aim < step.change < first < math.inf:
            # The change shrinks by about the same factor in each sweep.
            done = math.log(first / step.change) / math.log(first / aim)
        report(f"sweep {step.sweep:,}", done)
        yield step

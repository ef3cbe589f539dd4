"""Solving, and what can be read from the result."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ..base.arrays import Floats, Indices, Mask, frozen
from ..base.errors import InputError
from ..model.environment import Environment
from ..model.mdp import MDP
from ..model.policy import Policy
from ..solvers import kernels
from ..solvers.criteria import Horizon
from ..solvers.estimate import Estimate, meets, unreachable
from ..solvers.experience import greedy_in
from ..solvers.fast import ties
from ..solvers.kernels import q_table
from ..solvers.method import Method
from ..solvers.run import Run
from ..solvers.step import Step, Stop
from ..solvers.stopping import CONVERGED
from .choices import likeliest_choices, optimal_choices
from .odds import Odds, Plan
from .regret import loss_by_state, loss_in_all
from .running import as_environment, last_step, run_of
from .valuation import Valuation

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from .rollout import Actor, Episode

# What the values and the bound of an approximation hold for, in place of the real environment.
APPROXIMATE_MODEL = "the approximate model"


class Solution(Valuation):
    """The values, and the policy that follows from them. Each part is found when first read."""

    @classmethod
    def at(cls, env: Environment, run: Run, step: Step) -> Solution:
        """Any step of a run, as a result."""
        stop, target, true_error = step.stop or Stop("not finished"), run.target, None
        if run.algorithm.learning and not target.refusal:
            true_error = target.error(step.values, target.truth().values)
        return cls(
            model=env,
            problem=run.problem,
            method=run.method,
            solver_values=step.values,
            error_bound=run.target.error_bound(step),
            stop=stop,
            sweeps=step.sweep,
            step=step,
            caveat=run.target.caveat,
            solver_gain=step.gain,
            end_value=step.end_value,
            true_error=true_error,
        )

    def __repr__(self) -> str:
        whose = self.approximation and f" for {APPROXIMATE_MODEL}: {self.approximation}"
        notes = "".join(f"; {note}" for note in self.policy_notes)
        error = f"error_bound={self.error_bound:.2g}"
        if self.true_error is not None:
            error = f"true_error={self.true_error:.2g}"
        return f"Solution({self.stop.reason}, {error}{whose}{notes})"

    @cached_property
    def long_run(self) -> Floats | None:
        """The share of time in each state under the policy. None if it is to end some time."""
        criterion = self.problem.criterion
        if "long run" not in criterion.quantities and (criterion.horizon or self.env.can_end):
            return None
        from ..solvers.average.long_run import long_run

        policy = self.evaluated or Policy.picking(self.picks)
        return long_run(self.problem.mdp, policy, self.env.start_chances)

    @property
    def reported_long_run(self) -> Floats | None:
        """The shares take time to find, so outputs hold them only if the average was sought."""
        return self.long_run if "long run" in self.problem.criterion.quantities else None

    @cached_property
    def _optimum(self) -> Solution | None:
        return optimum_of(self.env, self.gamma, self.method)

    @cached_property
    def regret(self) -> float | None:
        """How much worse than the best the policy does from the start, or a step on average.

        That is the policy which was evaluated, or else `policy`, by its true values however early
        the run stopped. None if it or the best one has no value.
        """
        if self.schedule is not None or (self._optimal and not self.own_policy):
            return 0.0
        policy = self.evaluated or self.own_policy or Policy.picking(self.picks)
        return regret_of(policy, self._optimum)

    @cached_property
    def departures(self) -> Floats | None:
        """What the evaluated policy's action loses in each state, beside the best action."""
        if not (self.evaluated and self._optimum):
            return None
        return loss_by_state(self._optimum, self._optimum.best, self.evaluated)

    @property
    def policy_notes(self) -> list[str]:
        """How the policy that was given has been read, if it could have been read otherwise."""
        given = self.method.policy
        is_noted = isinstance(given, Policy) and given.reading
        return [f"the policy was {given.reading}"] if is_noted else []

    @property
    def own_policy(self) -> Policy | None:
        """The policy that the user's function gave, if it gave one."""
        is_own = self.method.definition.answers_with_policy and not self.evaluated
        return self.step.policy if self.step and is_own else None

    @property
    def _optimal(self) -> bool:
        """Whether these are the optimal values, or as near to them as rounding allows."""
        at_rounding = self.stop.failed and self.method.definition.solve_at_once is not None
        finished = self.converged or at_rounding
        return finished and self.problem.criterion.stationary and not self.evaluated

    @cached_property
    def best(self) -> Mask:
        """Marks the choices that tie for best."""
        if self.learnt is not None:
            return greedy_in(self.problem.mdp, self.learnt)
        if self._optimal:
            found = Estimate(self.solver_values, self.error_bound, end_value=self.end_value)
            return frozen(optimal_choices(self.problem, found))
        criterion = self.problem.criterion
        return frozen(criterion.best_choices(self.problem.mdp, self.ahead, self.end_value))

    @cached_property
    def picks(self) -> Indices:
        """Each state's choice under `policy`."""
        if self.schedule is not None:
            return np.asarray(self.schedule[-1])
        if own := self.own_policy:
            return likeliest_choices(self.problem.mdp, own)
        if self._optimal:
            return ties.decisive(self.env, self.problem, lambda: self.best)
        return kernels.first_of(self.problem.mdp, self.best)

    @cached_property
    def schedule(self) -> Indices | None:
        """If the policy depends on the time, row k has its choices with k + 1 steps left."""
        criterion = self.problem.criterion
        if isinstance(criterion, Horizon) and self.sweeps and not self.evaluated:
            return criterion.schedule(self.problem.mdp, self.sweeps)
        return None

    @cached_property
    def policy(self) -> Indices:
        """An action for each state, as a position in `actions`; -1 where there is none."""
        return self._actions(self.picks)

    def policy_at(self, steps_left: int) -> Indices:
        """The policy with that many steps to go. Only with a horizon does it depend on them."""
        if self.schedule is None:
            return self.policy
        self._check_steps_left(steps_left, least=1)
        return self._actions(self.schedule[steps_left - 1])

    def action_at(self, state: Hashable, steps_left: int | None = None) -> Hashable | None:
        """The name of the action that `policy` takes in the state with this name, if it has any.

        Under a horizon, `steps_left` is as for `policy_at`. Raises InputError for an unknown state.
        """
        policy = self.policy if steps_left is None else self.policy_at(steps_left)
        action = int(policy[self._position(state)])
        return self.problem.mdp.actions[action] if action >= 0 else None

    def act(self, observation: Any, steps_left: int | None = None) -> Any:
        """What to pass to the real environment's `step`, on seeing this. A rollout does the same.

        Under a horizon, `steps_left` is as for `policy_at`. Raises InputError for an observation
        that tells no state.
        """
        if self.schedule is None or steps_left is None:
            return self._actor.act(observation, time=0)
        self._check_steps_left(steps_left, least=1)
        return self._actor.act(observation, time=len(self.schedule) - steps_left)

    @cached_property
    def _actor(self) -> Actor:
        from .rollout import Actor

        return Actor(self.plan)

    def _actions(self, picks: Indices) -> Indices:
        return frozen(self.problem.mdp.actions_of(picks))

    @cached_property
    def best_actions(self) -> list[list[int]]:
        """For each state, all the actions that tie for best, as positions in `actions`."""
        mdp, choices = self.problem.mdp, np.flatnonzero(self.best)
        actions, starts = mdp.action[choices].tolist(), choices.searchsorted(mdp.table.first_choice)
        return list(map(actions.__getitem__, map(slice, starts[:-1].tolist(), starts[1:].tolist())))

    @cached_property
    def plan(self) -> Plan:
        """What a rollout follows: the policy that was given to be evaluated, or else `policy`."""
        horizon = self.problem.criterion.horizon
        limit, final = horizon and (self.sweeps or horizon), self._final if horizon else None
        if self.schedule is not None:
            return Plan(self.env, self.schedule, limit, final, self._q_values_at)
        given = self.evaluated if self.method.policy is not None else None
        if given := given or self.own_policy:
            return Plan(self.env, given, limit, final)
        return Plan(self.env, Policy.picking(self.picks), limit, final, self._q_values_at)

    def _q_values_at(self, steps_left: int) -> Floats:
        """In rewards. Only a schedule's depend on the steps left."""
        if self.schedule is None:
            return self.problem.mdp.from_user(self.q_values)
        ahead = self._periods.values_at(steps_left - 1)
        return q_table(self.problem.mdp, ahead, self.gamma)

    @cached_property
    def odds(self) -> Odds:
        return Odds(self.plan)

    @property
    def success_probability(self) -> float:
        """NaN for an approximation, whose real odds only rollouts can tell."""
        return np.nan if self.approximation else self.odds.success

    @property
    def ending_probability(self) -> float:
        return np.nan if self.approximation else self.odds.ending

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
        from .rollout import episodes_of, for_user, with_names

        first = None if start is None else self._position(start)
        in_rewards = episodes_of(self.plan, episodes, seed, first)
        played = (for_user(episode, self.problem.mdp) for episode in in_rewards)
        if names:
            return [with_names(episode, self.problem.mdp) for episode in played]
        return list(played)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the values and the policy on a matplotlib axis, or on a new one. Gives the axis."""
        from ..figures.sheet import plot_solution

        return plot_solution(self, ax)

    def _repr_png_(self) -> bytes:
        """How a notebook shows a solution."""
        from ..figures.sheet import notebook_png

        return notebook_png(self)


def optimum_of(model: Environment | MDP, gamma: float, method: Method) -> Solution | None:
    """The best solution under the method's criterion, or None if there are no best values."""
    try:
        return solution_of(model, gamma, method.fastest())
    except InputError:
        return None


def regret_of(policy: Policy, best: Solution | None) -> float | None:
    """What a policy loses beside the best solution. None if either has no values."""
    own = best and optimum_of(policy.chain(best.env.mdp), best.gamma, best.method)
    return loss_in_all(best, own) if own and best else None


def solution_of(model: Environment | MDP, gamma: float | None, method: Method) -> Solution:
    """Run a method to its end. Raises InputError if it could never get there."""
    if isinstance(model, Environment):
        method = method.for_environment(model)
    problem, solve_at_once = method.problem(model, gamma), method.definition.solve_at_once
    if solve_at_once is None:
        env = as_environment(model)
        run = run_of(env, problem, replace(method, watched=False))
        run.require_an_end()
        return Solution.at(env, run, last_step(run))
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
        solver_values=estimate.values,
        error_bound=estimate.error_bound,
        stop=stop,
        solved_by=estimate.solved_by,
        solver_gain=estimate.gain,
        end_value=estimate.end_value,
    )

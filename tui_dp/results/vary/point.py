"""The model at one value of a setting, solved with help from a neighbouring value."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from copy import copy
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from ...base.arrays import Floats, Indices, Mask, frozen
from ...base.errors import InputError
from ...model.environment import Environment
from ...model.mdp import MDP
from ...model.policy import Policy
from ...solvers import kernels
from ...solvers.criteria import Problem, with_end_value
from ...solvers.criteria.horizon import induce
from ...solvers.estimate import Estimate
from ...solvers.evaluation import evaluate_exactly
from ...solvers.fast.solver import optimum
from ...solvers.method import Method

# From a value of the setting to the environment and gamma. A gamma of None is the environment's.
Build = Callable[[Any], tuple[Environment, float | None]]
# Gives a method for an environment. Only its horizon, final payment and average are read.
Objective = Callable[[Environment], Method]

WARM_ROUNDS = 3  # of policy iteration from a neighbour's policy, before the fast solver takes over
# Up to these sizes, evaluating a policy exactly is quicker than sweeping from a neighbour's values.
FEW_STATES, FEW_OUTCOMES = 150, 20_000


class Refusal(NamedTuple):
    """A value at which the model cannot be built, or has no values."""

    value: Any
    error: InputError


class Evaluation(NamedTuple):
    """A policy's values, and the Q-values if it is followed after the first step."""

    values: Floats
    q: Floats


class Point:
    """The optimal values and best actions at one value. Raises InputError if there are none.

    With a horizon, they are those of the first step.
    """

    def __init__(self, value: Any, build: Build, near: Point | None, objective: Objective) -> None:
        self.value = value
        self.env, gamma = build(value)
        self.problem = objective(self.env).fastest().problem(self.env, gamma)
        criterion = self.problem.criterion
        self.horizon = criterion.horizon
        self._ranked_by = self.mdp  # the model whose Q-values rank the choices
        self._evaluated: dict[bytes, Evaluation] = {}  # of each policy that was tried
        self._picks: Indices | None = None
        # If only gamma or the horizon varies, all points have one model, and share its chains.
        self._chain: Callable[[bytes], MDP] = lru_cache(WARM_ROUNDS)(partial(_chain, self.mdp))
        if near and near.mdp is self.mdp:
            self._chain = near._chain
        self.ahead: Floats  # the values of the next state
        self._choice_set = object()  # shared by points that are known to have the same choices
        if near and have_same_choices(near.env, self.env):
            self._choice_set = near._choice_set
        if self.horizon:
            self._final = criterion.start(np.zeros(self.mdp.n_states))
            self.ahead = self._induced_from(near if near and self._extends(near) else None)
        elif criterion.option:  # Only plain backups can go on from a neighbour's policy.
            found = optimum(self.problem)
            self.ahead, self._ranked_by = found.values, with_end_value(self.mdp, found.end_value)
        elif near and near._choice_set is self._choice_set:
            self.ahead = self._solved_from(near)
        else:
            self.ahead = optimum(self.problem).values

    @property
    def mdp(self) -> MDP:
        return self.env.mdp

    def is_like(self, other: Point) -> bool:
        """Whether both have the same choices, so that their arrays can be compared."""
        return self._choice_set is other._choice_set or have_same_choices(self.env, other.env)

    def marks_for(self, other: Point, choices: Mask) -> Mask:
        """These marks on the choices, moved to the same choices of the other point."""
        return choices if self.is_like(other) else matching_choices(self.env, other.env, choices)

    def places_in(self, other: Point) -> Indices:
        """For each state, its position in the other point's model, or -1."""
        if self.is_like(other):
            return np.arange(self.mdp.n_states)
        return matching_states(self.env, other.env)

    def with_longer_horizon(self, horizon: int) -> Point:
        """The point at a later value, where the horizon is varied. Nothing is built again."""
        longer = copy(self)
        longer.value = longer.horizon = horizon
        longer.ahead, longer._picks = longer._induced_from(self), None
        for stale in ("q", "gaps", "best", "tie"):
            vars(longer).pop(stale, None)
        return longer

    def _extends(self, near: Point) -> bool:
        """Whether this is the same problem, with at least as many steps to go."""
        return (
            0 < (near.horizon or 0) <= (self.horizon or 0)
            and near.problem.gamma == self.problem.gamma
            and np.array_equal(near._final, self._final)
            and all(map(np.array_equal, near.mdp.table, self.mdp.table))
        )

    def _induced_from(self, shorter: Point | None) -> Floats:
        """Backward induction to one step short of the horizon, from where `shorter` left off."""
        values, done = (shorter.ahead, shorter.horizon) if shorter else (self._final, 1)
        assert done and self.horizon
        return induce(self.mdp, self.problem.gamma, values, self.horizon - done)

    @property
    def _is_small(self) -> bool:
        return self.mdp.n_states <= FEW_STATES and self.mdp.n_outcomes <= FEW_OUTCOMES

    @property
    def _has_long_rows(self) -> bool:
        """Then a pass over the whole model costs more than many sweeps of one policy."""
        return self.problem.gamma < 1 and kernels.has_runs(self.mdp)

    def _solved_from(self, near: Point) -> Floats:
        """A neighbour's policy is mostly still optimal, which one evaluation proves."""
        if not (self._is_small or self._has_long_rows):
            return optimum(self.problem, _as_start(near.ahead)).values
        if self.problem.unbounded:
            raise self.problem.unbounded
        picks, self.ahead = near.picks, near.ahead
        for _ in range(WARM_ROUNDS):
            values, q = self._evaluate(picks)
            if not np.isfinite(values).all():
                return optimum(self.problem).values
            self.ahead, better = values, self._improved(picks, values, q)
            if np.array_equal(better, picks):
                self.problem.require_settled(values)
                self._picks, self.q = picks, q
                # Nothing here reads the bound, so none is proven.
                self.problem.optimum = Estimate(frozen(values), np.inf, final=True)
                return values
            picks = better
        return optimum(self.problem, values).values

    def _improved(self, picks: Indices, values: Floats, q: Floats) -> Indices:
        if not self._has_long_rows:
            return self.problem.criterion.improve(self.problem, picks, values)[0]
        top = self.mdp.greatest_by_state(q)
        best = kernels.first_of(self.mdp, q == top[self.mdp.owner])
        return np.where(top - q[picks] > kernels.NOISE * np.abs(top), best, picks)

    def _evaluate(self, picks: Indices) -> Evaluation:
        """Any sweeps start from `ahead`."""
        key = picks.astype(np.int64).tobytes()
        if key not in self._evaluated:
            if len(self._evaluated) > WARM_ROUNDS:
                self._evaluated.clear()
            chain = Problem(self._chain(key), self.problem.criterion)
            if self._is_small or chain.gamma == 1:
                values = evaluate_exactly(chain)
            else:
                values = optimum(chain, self.ahead).values
            q = kernels.choice_q_values(self.mdp, values, chain.gamma, in_runs=True)
            self._evaluated[key] = Evaluation(values, q)
        return self._evaluated[key]

    @property
    def picks(self) -> Indices:
        """A best choice for each state. It may be any of those that tie."""
        if self._picks is None:
            self._picks = kernels.first_of(self.mdp, self.gaps == 0)
        return self._picks

    @cached_property
    def q(self) -> Floats:
        """The Q-value of each choice."""
        return kernels.choice_q_values(
            self._ranked_by, self.ahead, self.problem.gamma, in_runs=True
        )

    def q_under(self, picks: Indices) -> Floats:
        """The Q-values if this policy is followed after the first step."""
        if self.problem.criterion.option or np.array_equal(picks, self.picks):
            return self.q
        return self._evaluate(picks).q

    @cached_property
    def gaps(self) -> Floats:
        """How far each choice is behind the best of its state. In a trapped state it is 0."""
        top = self.mdp.greatest_by_state(self.q)[self.mdp.owner]
        return np.subtract(top, self.q, out=np.zeros(len(top)), where=top > self.q)

    @cached_property
    def best(self) -> Mask:
        """Marks the choices that tie for best."""
        mdp, gamma = self._ranked_by, self.problem.gamma
        if not self._has_long_rows:
            return kernels.best_choices(mdp, self.ahead, gamma)
        # No tie is wider than this, so only the states with a second choice so near need a look.
        size = np.abs(mdp.table.reward).max() + np.abs(self.ahead).max()
        near = self.gaps <= 2 * kernels.TIE * size + kernels.TINY
        is_close = np.bincount(mdp.owner[near], minlength=mdp.n_states) > 1
        ties = kernels.best_choices(mdp, self.ahead, gamma, np.flatnonzero(is_close))
        return np.where(is_close[mdp.owner], ties, near)

    @cached_property
    def tie(self) -> Floats:
        """For each choice, about the least gap that is not a tie."""
        sizes = self.mdp.paying(np.abs(self.mdp.table.reward))
        picks = self.picks[self.picks >= 0]
        size = np.zeros(self.mdp.n_states)
        size[self.picks >= 0] = kernels.choice_q_values(
            sizes, np.abs(self.ahead), self.problem.gamma, picks
        )
        return kernels.TIE * size[self.mdp.owner] + kernels.TINY

    @cached_property
    def matters(self) -> Mask:
        """The states whose actions matter. If the model names no start, any may be one."""
        matters = ~self.mdp.absorbing
        return matters if self.env.start is None else matters & self.env.numbered


def _chain(mdp: MDP, picks: bytes) -> MDP:
    return Policy.picking(np.frombuffer(picks, np.int64)).chain(mdp)


def _as_start(values: Floats) -> Floats | None:
    return values if np.isfinite(values).all() else None


def have_same_choices(one: Environment, other: Environment) -> bool:
    """Whether both have the same states, with the same actions, in the same order."""
    first, second = one.mdp, other.mdp
    if first is second:
        return True
    return (
        np.array_equal(first.table.first_choice, second.table.first_choice)
        and np.array_equal(first.action, second.action)
        and list(first.actions) == list(second.actions)
        and list(first.states) == list(second.states)
        and (not (one.grid and other.grid) or np.array_equal(one.grid.cells, other.grid.cells))
    )


def matching_states(old: Environment, new: Environment) -> Indices:
    """For each state of `old`, its position in `new`, or -1."""
    return _positions(_identities(old), _identities(new))


def matching_choices(old: Environment, new: Environment, marked: Mask) -> Mask:
    """Marks the choices of `new` that have the state and the action of one marked in `old`."""
    states = matching_states(old, new)[old.mdp.owner[marked]]
    actions = _positions(old.mdp.actions, new.mdp.actions)[old.mdp.action[marked]]
    shared, width = (states >= 0) & (actions >= 0), new.mdp.n_actions
    pairs = new.mdp.owner.astype(np.int64) * width + new.mdp.action
    return np.isin(pairs, states[shared] * width + actions[shared])


def _positions(names: Sequence[Hashable], among: Sequence[Hashable]) -> Indices:
    places = {name: place for place, name in enumerate(among)}
    return np.array([places.get(name, -1) for name in names], np.int64)


def _identities(env: Environment) -> Sequence[Hashable]:
    """A map's states may be only numbered, and another width gives a number to another cell."""
    if env.grid and isinstance(env.mdp.states[0], int):
        return [env.grid.place(state) or state for state in range(env.mdp.n_states)]
    return env.mdp.states

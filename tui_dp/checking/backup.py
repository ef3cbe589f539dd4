"""The Bellman operator as arrays with an entry for each outcome, so that mistakes can alter it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..base.arrays import Floats, Indices, Mask
from ..base.text import printable
from ..model.environment import Environment
from ..model.mdp import MDP
from ..model.table import Outcomes
from ..scene.findings import Arithmetic, Term

MOST_TERMS = 8  # that are written out
# From the Q-values, the right new values and the old ones, to the values that are stored.
Store = Callable[[Floats, Floats, Floats], Floats]


@dataclass(frozen=True, eq=False)
class Operator:
    """V(state) is the largest, over actions, of the sum of chance * (reward + gamma * V(next)).

    Where an outcome `ends`, `held[next]` stands in for V(next). Chances may add up to less than 1.
    """

    state: Indices
    action: Indices
    chance: Floats
    next: Indices
    reward: Floats
    ends: Mask
    held: Floats  # for each state; rightly all 0
    gamma: float
    env: Environment
    evaluates: bool = False  # A policy weighs the actions, in place of the largest being taken.
    store: Store | None = None  # a mistake that comes after the Q-values are made

    @classmethod
    def of(cls, env: Environment, gamma: float, evaluates: bool = False) -> Operator:
        mdp, outcomes = env.mdp, np.arange(env.mdp.n_outcomes)
        choice = mdp.choice_of(outcomes)
        return cls(
            state=mdp.owner[choice].astype(int),
            action=mdp.action[choice].astype(int),
            chance=mdp.table.probability,
            next=mdp.target.astype(int),
            reward=mdp.rewards(outcomes),
            ends=mdp.table.successor == mdp.n_states,
            held=np.zeros(mdp.n_states),
            gamma=gamma,
            env=env,
            evaluates=evaluates,
        )

    def but(self, **changes: Any) -> Operator:
        return replace(self, **changes)

    def only(self, outcomes: Mask | Indices) -> Operator:
        return self.but(**{name: getattr(self, name)[outcomes] for name in BY_OUTCOME})

    def plus(self, **outcomes: Any) -> Operator:
        """With further outcomes, given as an array or one value for each name in `BY_OUTCOME`."""
        arrays = np.broadcast_arrays(*(outcomes[name] for name in BY_OUTCOME))
        added = zip(BY_OUTCOME, arrays, strict=True)
        return self.but(**{n: np.concatenate([getattr(self, n), more]) for n, more in added})

    @cached_property
    def choice(self) -> Indices:
        """For each outcome, the position of its state and action among all such pairs."""
        pairs = self.state * (self.action.max(initial=0) + 1) + self.action
        return np.unique(pairs, return_inverse=True)[1]

    @property
    def is_first(self) -> Mask:
        """Marks the first outcome that each action lists."""
        return np.diff(self.choice, prepend=-1).astype(bool)

    @property
    def is_last(self) -> Mask:
        return np.diff(self.choice, append=-1).astype(bool)

    @cached_property
    def cell_reward(self) -> Floats:
        """R(s): what each state pays, be it on entering or on leaving."""
        paid = np.full(len(self.held), -np.inf)
        if self.env.leaving:
            np.maximum.at(paid, self.state, self.reward)
        else:
            arrives = (self.next != self.state) & self.env.acting[self.state]
            np.maximum.at(paid, self.next[arrives], self.reward[arrives])
        return np.where(np.isinf(paid), np.median(self.reward), paid)

    def q_table(self, read: Floats) -> Floats:
        """By state and action, given the value that is read at each outcome."""
        ahead = np.where(self.ends, self.held[self.next], read)
        return self._added_up(self.reward + self.gamma * ahead, -np.inf)

    def sizes(self, read: Floats) -> Floats:
        """How large the terms of each sum are, which says how far rounding can go."""
        terms = np.abs(self.reward) + np.abs(np.where(self.ends, 0.0, read))
        return self._added_up(np.where(np.isfinite(terms), terms, 0), 0.0)

    def written(
        self, state: int, weights: Floats, read: Floats, signed: Callable[[float], float]
    ) -> Arithmetic:
        """The sum for these actions of a state. `signed` turns a reward into what is shown."""
        terms: dict[tuple[float, float | None], float] = defaultdict(float)
        for outcome in np.flatnonzero((self.state == state) & (weights[self.action] > 0)):
            ahead = None if self.ends[outcome] else signed(read[outcome])
            chance = self.chance[outcome] * weights[self.action[outcome]]
            terms[signed(self.reward[outcome]), ahead] += chance
        listed = [Term(chance, paid, self.gamma, value) for (paid, value), chance in terms.items()]
        total = sum(t.chance * (t.reward + self.gamma * (t.value or 0.0)) for t in listed)
        names = [printable(self.env.mdp.actions[each]) for each in np.flatnonzero(weights).tolist()]
        whose = f"action {names[0]}" if len(names) == 1 else "the policy"
        return Arithmetic(whose, tuple(listed[:MOST_TERMS]), len(listed[MOST_TERMS:]), total)

    def _added_up(self, terms: Floats, blank: float) -> Floats:
        places, size = self.state * self.width + self.action, len(self.held) * self.width
        sums = np.bincount(places, self.chance * terms, size)
        return np.where(np.bincount(places, minlength=size), sums, blank).reshape(-1, self.width)

    @cached_property
    def width(self) -> int:
        """The number of columns in its Q-table."""
        return max(int(self.action.max(initial=0)) + 1, self.env.mdp.n_actions)

    def model(self) -> MDP:
        """The model whose true backup this is, if it has no `store`."""
        firsts = np.unique(self.choice, return_index=True)[1]
        lost = 1 - np.bincount(self.choice, self.chance)
        short = firsts[lost > 1e-9]
        state, action = self.state[short], self.action[short]
        whole = self.plus(
            state=state, action=action, chance=lost[lost > 1e-9], next=state, reward=0.0, ends=True
        )
        reward = whole.reward.copy()
        reward[: len(self.ends)] += self.gamma * self.ends * self.held[self.next]
        order = np.argsort(whole.choice, kind="stable")
        outcomes = Outcomes(
            range(len(self.held)),
            range(int(self.action.max(initial=0)) + 1),
            np.bincount(self.state[firsts], minlength=len(self.held)),
            self.action[firsts],
            np.bincount(whole.choice),
            whole.chance[order],
            whole.next[order],
            reward[order],
            whole.ends[order],
        )
        return MDP.from_outcomes(outcomes)


BY_OUTCOME = [field.name for field in fields(Operator)[:6]]


def values_of(q: Floats, weights: Floats | None = None) -> Floats:
    """Each state's Q-values weighed by a policy, or else their largest. With no action it is 0."""
    if weights is not None:
        return np.asarray((np.where(weights > 0, q, 0.0) * weights).sum(axis=1))
    best = q.max(axis=1)
    return np.where(best == -np.inf, 0.0, best)


def even_mix(q: Floats) -> Floats:
    """The same weight for each action that a state has."""
    known = q > -np.inf
    return np.asarray(known / np.maximum(known.sum(axis=1, keepdims=True), 1))

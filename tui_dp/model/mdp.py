"""A Markov decision process as flat arrays.

A *choice* is one action in one state. Each state has a run of choices, and each choice a run of
outcomes. An outcome that ends the episode has the successor `n_states`: an imaginary state that is
always worth 0, so nothing flows through it.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import isclose
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Floats, Indices, Mask, frozen
from ..base.errors import InputError, suggest
from . import builders, matrices, structure
from .components import Components, strong_components
from .table import Outcomes, Table, check_names, checked_table

Amount = TypeVar("Amount", float, Floats)


class Outcome(NamedTuple):
    probability: float
    state: int
    reward: float
    ends: bool

    def matches(self, mdp: MDP, state: int, reward: float, ends: bool) -> bool:
        """Single precision is near enough, and ending where nothing more happens is optional."""
        same_end = ends == self.ends or mdp.absorbing[state]
        return bool(state == self.state and same_end and isclose(reward, self.reward, rel_tol=1e-6))


@dataclass(frozen=True, eq=False, repr=False)
class MDP:
    """Build one with `from_table`, `from_arrays`, `from_sparse`, `from_outcomes` or `explore`."""

    states: Sequence[Hashable]
    actions: Sequence[Hashable]
    table: Table
    action: Indices  # of each choice
    target: Indices  # of each outcome: where it lands, even if the episode ends there
    outcome_reward: Floats | None  # None where all outcomes of a choice pay the same
    has_ends: bool  # If False, no outcome ends the episode: each successor is its target.
    ascending: bool = False  # whether each choice lists its successors once each, in order
    costs: bool = False  # The user speaks of costs, which are held here as negative rewards.

    @classmethod
    def from_outcomes(cls, outcomes: Outcomes) -> MDP:
        """Check and adopt flat arrays. This is the quickest way to build a large model."""
        checked = checked_table(outcomes)
        mdp = cls(
            states=outcomes.states,
            actions=outcomes.actions,
            ascending=outcomes.ascending and not checked.has_ends,
            **checked._asdict(),
        )
        return mdp.as_costs() if outcomes.costs else mdp

    @classmethod
    def unnamed(cls, table: Table) -> MDP:
        """A model that a solver has derived from another, and that needs no checking."""
        counts, n_states = np.diff(table.first_choice), len(table.first_choice) - 1
        action = np.arange(len(table.reward)) - np.repeat(table.first_choice[:-1], counts)
        target = np.minimum(table.successor, n_states - 1)  # An ending needs some target.
        return cls(range(n_states), range(counts.max()), table, action, target, None, has_ends=True)

    @classmethod
    def from_table(cls, P: Any) -> MDP:
        """Read Gymnasium's `P[state][action] = [(probability, next, reward, ends), ...]`."""
        return cls.from_outcomes(builders.read_table(P))

    @classmethod
    def from_arrays(
        cls,
        P: Any,
        R: Any,
        terminal: ArrayLike | None = None,
        available: ArrayLike | None = None,
        order: matrices.Order | None = None,
        *,
        costs: bool = False,
    ) -> MDP:
        """Read `P` of shape (S, A, S) or (A, S, S), and `R` of shape (S), (S, A) or that of `P`.

        Either may be a list of matrices. If A equals S and the two readings differ, `order` must
        be "SAS" or "ASS". A reward of -inf forbids an action. With `costs`, `R` holds costs, and
        inf forbids.
        """
        return cls.from_outcomes(matrices.read_arrays(P, R, terminal, available, order, costs))

    @classmethod
    def from_sparse(
        cls,
        P: Any,
        R: Any,
        terminal: ArrayLike | None = None,
        available: ArrayLike | None = None,
        order: matrices.Order | None = None,
    ) -> MDP:
        """Read SciPy's `P` of shape (S * A, S), or a list with an (S, S) matrix for each action.

        The one matrix has row `s * A + a`, or `a * S + s` if `order` is "ASS". A list, and
        `R`, are read as by `from_arrays`.
        """
        return cls.from_outcomes(matrices.read_sparse(P, R, terminal, available, order))

    @classmethod
    def explore(
        cls,
        start: Any,
        actions: Iterable[Any] | Callable[[Any], Iterable[Any]],
        outcomes: Callable[[Any, Any], Iterable[Sequence[Any]]],
        limit: int = 1_000_000,
    ) -> MDP:
        """Find the states that can be reached from `start`.

        That is one state, or a list, range, iterator or array of them. A tuple or a string is one
        state, and so is each row of an array with two axes.
        """
        return cls.from_outcomes(builders.explore(start, actions, outcomes, limit))

    @property
    def n_states(self) -> int:
        return len(self.table.first_choice) - 1

    @property
    def n_actions(self) -> int:
        return len(self.actions)

    @property
    def n_choices(self) -> int:
        return len(self.action)

    @property
    def n_outcomes(self) -> int:
        return len(self.target)

    def __repr__(self) -> str:
        return f"MDP({self.n_states} states, {self.n_actions} actions, {self.n_outcomes} outcomes)"

    def index(self, state: Hashable) -> int:
        """The position of the state with this name. Raises InputError if there is none."""
        try:
            return self.states.index(state)
        except ValueError:
            near = suggest(state, self.states) if self.n_states < 10_000 else ""
            raise InputError(f"there is no state {state!r}.{near}") from None

    def by_state(self, numbers: Mapping[Any, Any]) -> Floats:
        """A number for each state, from a dict by name in which a missing state has 0."""
        # `index` searches the states one by one, so many look-ups are quicker with a dict.
        many = enumerate(self.states) if len(numbers) > 10 else ()
        places, found = {state: place for place, state in many}, np.zeros(self.n_states)
        for state, number in numbers.items():
            found[places[state] if state in places else self.index(state)] = number
        return found

    def choices(self, state: int) -> range:
        """The choices of the state at this position."""
        return range(*self.table.first_choice[state : state + 2].tolist())

    def outcomes(self, choice: int) -> list[Outcome]:
        """All that can follow a choice."""
        span = np.arange(*self.table.first_outcome[choice : choice + 2].tolist())
        columns = (self.table.probability[span], self.target[span], self.rewards(span))
        ends = self.table.successor[span] == self.n_states
        return list(map(Outcome, *(column.tolist() for column in (*columns, ends))))

    def rewards(self, outcomes: Indices) -> Floats:
        """What each of these outcomes pays."""
        if self.outcome_reward is None:
            return self.table.reward[self.choice_of(outcomes)]
        return self.outcome_reward[outcomes]

    def choice_of(self, outcomes: Indices) -> Indices:
        """The choice to which each of these outcomes belongs."""
        return self.table.first_outcome.searchsorted(outcomes.astype(np.uint32), "right") - 1

    def actions_of(self, picks: Indices) -> Indices:
        """The action of each of these choices, as a position in `actions`. A -1 stays -1."""
        return np.append(self.action, -1)[picks]

    def choices_with(self, outcomes: Indices) -> Mask:
        """Marks the choices that have any of these outcomes."""
        marked = np.zeros(self.n_choices, bool)
        marked[self.choice_of(outcomes)] = True
        return marked

    def chances_of(self, outcomes: Indices) -> Floats:
        """For each choice, the chance of one of these outcomes."""
        chances = self.table.probability[outcomes]
        return np.bincount(self.choice_of(outcomes), chances, self.n_choices).astype(
            float, copy=False
        )

    def states_with(self, choices: Mask) -> Mask:
        """Marks the states that have any of these choices."""
        marked = np.zeros(self.n_states, bool)
        marked[self.owner[choices]] = True
        return marked

    def greatest_by_state(self, numbers: Floats, if_none: float = -np.inf) -> Floats:
        """From a number for each choice, the greatest in each state."""
        first = self.table.first_choice
        acts = first[:-1] < first[1:]
        greatest = np.full(self.n_states, if_none)
        if len(numbers):
            greatest[acts] = np.maximum.reduceat(numbers, first[:-1][acts].astype(np.intp))
        return greatest

    def sources(self) -> Indices:
        """The state from which each outcome leads."""
        return np.repeat(self.owner, np.diff(self.table.first_outcome))

    @cached_property
    def owner(self) -> Indices:
        """The state of each choice."""
        states = np.arange(self.n_states, dtype=np.uint32)
        return frozen(np.repeat(states, np.diff(self.table.first_choice)))

    @cached_property
    def width(self) -> int:
        """The most outcomes that a choice has."""
        return int(structure.longest_row(self.n_choices, self.table.first_outcome))

    @cached_property
    def incoming(self) -> structure.Incoming:
        return structure.Incoming(*structure.reverse(self.n_outcomes, self.table))

    @cached_property
    def components(self) -> Components:
        return strong_components(self.table)

    @cached_property
    def absorbing(self) -> Mask:
        """States where nothing can happen any more: they have no action, or only loop for free."""
        return frozen(structure.absorbing_states(self.n_choices, self.table))

    @property
    def endless(self) -> bool:
        """True only if no episode can ever be over."""
        return not self.has_ends and not self.absorbing.any()

    @cached_property
    def endings(self) -> Indices:
        """The outcomes after which an episode is over."""
        return frozen(structure.endings(self.n_outcomes, self.table, self.absorbing))

    def named(
        self, states: Sequence[Hashable] | None = None, actions: Sequence[Hashable] | None = None
    ) -> MDP:
        """The same model with other names, in the same order."""
        check_names("state", states or ())
        check_names("action", actions or ())
        states, actions = states or self.states, actions or self.actions
        if (len(states), len(actions)) != (self.n_states, self.n_actions):
            raise InputError(
                f"expected names for {self.n_states} states and {self.n_actions} actions."
            )
        return replace(self, states=states, actions=actions)

    def allows(self, choice: int, state: int, reward: float, ends: bool) -> bool:
        """Whether a step that was seen is among the choice's outcomes."""
        return any(outcome.matches(self, state, reward, ends) for outcome in self.outcomes(choice))

    def surprise(self, choice: int, state: int, reward: float, ends: bool) -> str:
        """Words for a step that the table does not allow."""
        seen = f"state {self.states[state]!r} with reward {reward:g}"
        if ends:
            seen += ", ending the episode"
        return f"{self.place(choice)}: step() went to {seen}, which the table does not list."

    def place(self, choice: int) -> str:
        """A choice's state and action in words, to begin an error message."""
        state, action = self.states[self.owner[choice]], self.actions[self.action[choice]]
        return f"state {state!r}, action {action!r}"

    def keeping(self, choices: Indices) -> MDP:
        """The same states with only these choices, which must be in order."""
        if len(choices) == self.n_choices:
            return self
        itemised = frozen(np.empty(0)) if self.outcome_reward is None else self.outcome_reward
        labels = structure.LabelColumns(self.action, self.target, itemised)
        table, kept = structure.subset(self.table, labels, self.owner, choices, self._certain)
        return replace(
            self,
            table=table,
            action=kept.action,
            target=kept.target if self.has_ends else table.successor,
            outcome_reward=None if self.outcome_reward is None else kept.outcome_reward,
        )

    @cached_property
    def _certain(self) -> bool:
        is_plain = self.n_outcomes == self.n_choices and self.outcome_reward is None
        return is_plain and bool((self.table.probability == 1).all())

    def as_costs(self) -> MDP:
        """The model in which what was given as a reward is a cost. Doing this twice is harmless."""
        if self.costs:
            return self
        table = Table.of(*self.table[:-1], 0.0 - self.table.reward)
        itemised = None if self.outcome_reward is None else frozen(0.0 - self.outcome_reward)
        return replace(self, table=table, outcome_reward=itemised, costs=True)

    def for_user(self, amount: Amount) -> Amount:
        """Rewards or values as the user speaks of them. A cost of 0 is never -0."""
        return 0.0 - amount if self.costs else amount

    def from_user(self, amount: Amount) -> Amount:
        """The reverse of `for_user`."""
        return self.for_user(amount)

    def paying(self, reward: Floats) -> MDP:
        """The same moves with other rewards, one for each choice."""
        table = Table.of(*self.table[:-1], reward)
        return replace(self, table=table, outcome_reward=None, ascending=False)

    def costing(self, cost: Floats, goes_on: Mask) -> MDP:
        """The same moves at a cost for each choice. The outcomes that are not marked now end."""
        successor = np.where(goes_on, self.table.successor, self.n_states)
        table = Table.of(*self.table[:3], successor, -cost)
        return replace(self, table=table, outcome_reward=None, has_ends=True, ascending=False)

    def to_sparse(self) -> tuple[Any, Floats, Mask, Mask]:
        """`P`, `R`, `terminal` and `available`, as `from_sparse` takes them. `R` holds rewards.

        A matrix cannot say that an episode ends on the way to a state that is not terminal. If one
        can, such endings lead to one more state, the last.
        """
        from scipy import sparse

        ends = (self.table.successor == self.n_states) & ~self.absorbing[self.target]
        shape = (self.n_states + int(ends.any()), self.n_actions)
        rewards, available = np.zeros(shape), np.zeros(shape, bool)
        rewards[self.owner, self.action] = self.table.reward
        available[self.owner, self.action] = True
        row_of_choice = self.owner.astype(np.int64) * self.n_actions + self.action
        rows = np.repeat(row_of_choice, np.diff(self.table.first_outcome))
        columns = np.where(ends, self.n_states, self.target)
        P = sparse.csr_array((self.table.probability, (rows, columns)), (rewards.size, shape[0]))
        return P, rewards, np.asarray(~available.any(axis=1)), available

    def to_table(self) -> dict[int, dict[int, list[Outcome]]]:
        """Gymnasium's `P`, with states and actions by their positions."""
        return {
            state: {
                int(self.action[choice]): self.outcomes(choice) for choice in self.choices(state)
            }
            for state in range(self.n_states)
        }

"""The forms in which code may want a model or a policy. The one that fits is found by trying."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...model.mdp import MDP
from .report import Unfit

POLICY_FORMS = ("chances", "dicts", "actions", "function")
MAX_CELLS = 50_000_000  # of an array of chances
AXES = {"SAS": (0, 1, 2), "ASS": (1, 0, 2), "SSA": (0, 2, 1)}


class Form(NamedTuple):
    """What parameters get in place of the table and the environment."""

    words: str
    given: dict[str, Any]  # by role
    spare: int = 0  # states that were added after the model's own


class Dense:
    """A model with no `done`. Where an ending needs it, it leads to an added state, worth 0."""

    def __init__(self, table: Any, mdp: MDP) -> None:
        self.table, self.n_actions = table, max(mdp.n_actions, 1)
        ending = {to for row in table.values() for a in row for _, to, _, done in row[a] if done}
        self.final = {
            s for s in table if all(o[2:] == (0, True) for a in table[s].values() for o in a)
        }
        self.size = len(table) + bool(ending - self.final)
        self.size += self.size == self.n_actions  # A square array would fit in the wrong order too.
        self.spare = self.size - len(table)

    def outcomes(self, state: int, action: int) -> list[tuple[float, int, float]]:
        if state >= len(self.table):
            return [(1.0, state, 0.0)]
        return [
            (chance, len(self.table) if done and to not in self.final else to, reward)
            for chance, to, reward, done in self.table[state][action]
        ]

    @cached_property
    def arrays(self) -> tuple[Floats, Floats]:
        """The chances and the rewards, by state, action and next state."""
        chances, paid = np.zeros((2, self.size, self.n_actions, self.size))
        for state, action in np.ndindex(self.size, self.n_actions):
            for chance, to, reward in self.outcomes(state, action):
                chances[state, action, to] += chance
                paid[state, action, to] += chance * reward
        return chances, paid / np.where(chances > 0, chances, 1)


class CourseModel:
    """It has the methods of the Berkeley course's models, and those of aima-python's."""

    def __init__(self, dense: Dense, gamma: float) -> None:
        self._dense, self.gamma, self.states = dense, gamma, list(range(dense.size))
        self.terminals = [s for s in self.states if s in dense.final or s not in dense.table]

    def getStates(self) -> list[int]:  # noqa: N802
        return list(self.states)

    def isTerminal(self, state: int) -> bool:  # noqa: N802
        return state in self.terminals

    def getPossibleActions(self, state: int) -> list[int]:  # noqa: N802
        return [] if self.isTerminal(state) else self.actions(state)

    def getTransitionStatesAndProbs(self, state: int, action: int) -> list[Any]:  # noqa: N802
        return [(to, chance) for chance, to in self.T(state, action)]

    def getReward(self, state: int, action: int, to: int) -> float:  # noqa: N802
        paid = [(p, r) for p, after, r in self._dense.outcomes(state, action) if after == to and p]
        return sum(p * r for p, r in paid) / (sum(p for p, _ in paid) or 1)

    def actions(self, state: int) -> list[int]:
        return list(range(self._dense.n_actions))

    def T(self, state: int, action: int) -> list[tuple[float, int]]:  # noqa: N802
        return [(chance, to) for chance, to, _ in self._dense.outcomes(state, action)]

    def R(self, state: int) -> float:  # noqa: N802
        paid = [
            sum(p * r for p, _, r in self._dense.outcomes(state, a)) for a in self.actions(state)
        ]
        if max(paid) - min(paid) > 1e-12 * abs(max(paid)):
            raise Unfit(
                "it wants one reward for each state, but this model's depend on the action. "
                "Check it on a model whose rewards do not."
            )
        return paid[0]


def other_forms(table: Any, mdp: MDP, gamma: float, roles: set[Any]) -> Iterator[Form]:
    """Those to try after Gymnasium's, for code whose parameters have these roles."""
    dense = Dense(table, mdp)
    if "R" not in roles:
        model = CourseModel(dense, gamma)
        words = "an object with the methods of the Berkeley course and of aima-python"
        yield Form(words, {"env": model, "P": model, "nS": dense.size}, dense.spare)
        if "env" in roles:
            yield Form("a table", {"env": table})
    elif dense.size**2 * dense.n_actions <= MAX_CELLS:
        chances, rewards = dense.arrays
        expected = (chances * rewards).sum(axis=2)
        for order, axes in AXES.items():
            by_order = {"SA": expected, order: rewards.transpose(axes), "AS": expected.T}
            for shape, paid in by_order.items():
                words = f"chances of shape ({', '.join(order)})"
                words += f" and rewards of shape ({', '.join(shape)})"
                given = {"P": chances.transpose(axes).copy(), "R": paid.copy(), "nS": dense.size}
                yield Form(words, given, dense.spare)

"""The forms in which code may want a model or a policy. The one that fits is found by trying."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...model.mdp import MDP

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


class BerkeleyModel:
    """It has the methods of the models in Berkeley's course."""

    def __init__(self, dense: Dense) -> None:
        self._dense = dense

    def getStates(self) -> list[int]:  # noqa: N802
        return list(range(self._dense.size))

    def isTerminal(self, state: int) -> bool:  # noqa: N802
        return state in self._dense.final or state not in self._dense.table

    def getPossibleActions(self, state: int) -> list[int]:  # noqa: N802
        return [] if self.isTerminal(state) else list(range(self._dense.n_actions))

    def getTransitionStatesAndProbs(self, state: int, action: int) -> list[Any]:  # noqa: N802
        return [(to, chance) for chance, to, _ in self._dense.outcomes(state, action)]

    def getReward(self, state: int, action: int, to: int) -> float:  # noqa: N802
        paid = [(p, r) for p, after, r in self._dense.outcomes(state, action) if after == to and p]
        return sum(p * r for p, r in paid) / (sum(p for p, _ in paid) or 1)


class AimaModel:
    """It has the methods of aima-python's models, where only a state can pay.

    So one more state is worth 1, and each action weighs that by what the action pays.
    """

    def __init__(self, dense: Dense, gamma: float) -> None:
        self._dense, self._paying = dense, dense.size
        self.gamma, self.states = gamma, list(range(dense.size + 1))
        self.terminals, self.actlist = [self._paying], list(range(dense.n_actions))

    def actions(self, state: int) -> list[int]:
        return list(self.actlist)

    def T(self, state: int, action: int) -> list[tuple[float, int]]:  # noqa: N802
        if state == self._paying:
            return [(0.0, state)]
        outcomes = self._dense.outcomes(state, action)
        paid = sum(chance * reward for chance, _, reward in outcomes)
        return [*((chance, to) for chance, to, _ in outcomes), (paid / self.gamma, self._paying)]

    def R(self, state: int) -> float:  # noqa: N802
        return float(state == self._paying)


def other_forms(table: Any, mdp: MDP, gamma: float, roles: set[Any]) -> Iterator[Form]:
    """Those to try after Gymnasium's, for code whose parameters have these roles."""
    dense = Dense(table, mdp)
    if "R" not in roles:
        berkeley, aima = BerkeleyModel(dense), AimaModel(dense, gamma)
        given: dict[str, Any] = {"env": berkeley, "P": berkeley}
        yield Form("an object with the Berkeley course's methods", given, dense.spare)
        yield Form(
            "an object with aima-python's methods", {"env": aima, "P": aima}, dense.spare + 1
        )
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

"""The forms in which code may want a model or a policy. The one that fits is found by trying."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...model.mdp import MDP
from .arguments import MANY_SWEEPS
from .names import role_of

POLICY_FORMS = ("chances", "dicts", "actions", "function")
MAX_CELLS = 50_000_000  # of an array of chances
AXES = {"S, A, S": (0, 1, 2), "A, S, S": (1, 0, 2), "S, S, A": (0, 2, 1), "S', S, A": (2, 0, 1)}
ENOUGH = 1e-9  # of a value, that may be left to a sweep beyond the last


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
        while self.n_actions in (self.size, self.size + 2):
            self.size += 1  # A square array would fit in the wrong order too.
        self.spare = self.size - len(table)

    def is_terminal(self, state: int) -> bool:
        return state in self.final or state not in self.table

    def outcomes(self, state: int, action: int) -> list[tuple[float, int, float]]:
        if state >= len(self.table):
            return [(1.0, state, 0.0)]
        return [
            (chance, len(self.table) if done and to not in self.final else to, reward)
            for chance, to, reward, done in self.table[state][action]
        ]

    def paying_by_state(self, weight: float) -> tuple[Floats, Floats]:
        """The chances and the rewards, where only a state can pay.

        Two more states pay 1 and -1. Each action leads to one of them, by what the action pays.
        """
        chances, rewards = self.arrays
        paid = weight * (chances * rewards).sum(axis=2)
        chances = np.pad(chances, ((0, 2), (0, 0), (0, 2)))
        chances[:-2, :, -2], chances[:-2, :, -1] = paid.clip(0), (-paid).clip(0)
        return chances, np.append(np.zeros(self.size), (1.0, -1.0))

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

    def getStartState(self) -> int:  # noqa: N802
        return 0

    def isTerminal(self, state: int) -> bool:  # noqa: N802
        return self._dense.is_terminal(state)

    def getPossibleActions(self, state: int) -> list[int]:  # noqa: N802
        return [] if self.isTerminal(state) else list(range(self._dense.n_actions))

    def getTransitionStatesAndProbs(self, state: int, action: int) -> list[Any]:  # noqa: N802
        chances: dict[int, float] = defaultdict(float)  # The course lists each next state once.
        for chance, to, _ in self._dense.outcomes(state, action):
            chances[to] += chance
        return list(chances.items())

    def getReward(self, state: int, action: int, to: int) -> float:  # noqa: N802
        paid = [(p, r) for p, after, r in self._dense.outcomes(state, action) if after == to and p]
        return sum(p * r for p, r in paid) / (sum(p for p, _ in paid) or 1)


class AimaModel:
    """It has the methods of aima-python's models, where only a state can pay.

    So one more state is worth 1, and each action weighs that by what the action pays.
    """

    def __init__(self, dense: Dense, gamma: float, weight: float) -> None:
        self._dense, self._paying, self._weight = dense, dense.size, weight
        self.gamma, self.states = gamma, list(range(dense.size + 1))
        self.terminals, self.actlist = [self._paying], list(range(dense.n_actions))

    def actions(self, state: int) -> list[int]:
        return list(self.actlist)

    def T(self, state: int, action: int) -> list[tuple[float, int]]:  # noqa: N802
        if state == self._paying:
            return [(0.0, state)]
        outcomes = self._dense.outcomes(state, action)
        paid = sum(chance * reward for chance, _, reward in outcomes)
        return [*((chance, to) for chance, to, _ in outcomes), (paid * self._weight, self._paying)]

    def R(self, state: int) -> float:  # noqa: N802
        return float(state == self._paying)


class _Amount(float):
    """It is no key, so code that wants an outcome in another order fails, and is not misjudged."""

    __hash__ = None  # type: ignore[assignment]


class _Triples(dict[int, dict[int, list[Any]]]):
    """(chance, next state, reward) by state and action, in brackets or in a call."""

    def __call__(self, state: int, action: int) -> list[Any]:
        return self[state][action]


class CourseModel:
    """A course's own environment. Its attributes are filled by their names, as parameters are."""

    def __init__(self, dense: Dense, gamma: float) -> None:
        states, actions = list(range(dense.size)), list(range(dense.n_actions))

        def triples(state: int, action: int) -> list[Any]:
            return [(_Amount(p), to, _Amount(r)) for p, to, r in dense.outcomes(state, action)]

        table = _Triples({s: {a: triples(s, a) for a in actions} for s in states})
        self._by_role: dict[str | None, Any] = {"P": table, "env": table, "gamma": gamma}
        self._by_role |= {"S": states, "A": actions, "nS": len(states), "nA": len(actions)}
        self.observation_space = SimpleNamespace(n=len(states))
        self.action_space = SimpleNamespace(n=len(actions))
        self.is_terminal = dense.is_terminal

    def __getattr__(self, name: str) -> Any:
        if (role := role_of(name)) and role in self._by_role:
            return self._by_role[role]
        raise AttributeError(name, name=name, obj=self)


def other_forms(table: Any, mdp: MDP, gamma: float, roles: set[Any]) -> Iterator[Form]:
    """Those to try after Gymnasium's, for code whose parameters have these roles."""
    dense = Dense(table, mdp)
    if "R" not in roles:
        berkeley, course = BerkeleyModel(dense), CourseModel(dense, gamma)
        # Berkeley's agents have no threshold. It is for their caller to ask for enough sweeps.
        count = math.log(ENOUGH) / math.log(gamma) if 0 < gamma < 1 else MANY_SWEEPS
        given = {"env": berkeley, "P": berkeley, "count": min(math.ceil(count), MANY_SWEEPS)}
        yield Form("an object with `getStates` and `getReward`", given, dense.spare)
        for state, weight in _paying_states(gamma):
            aima = AimaModel(dense, gamma, weight)
            words = f"an object with `states`, `T` and `R({state})`"
            yield Form(words, {"env": aima, "P": aima}, dense.spare + 1)
        if "env" in roles:
            yield Form("a table", {"env": table})
        given = {"env": course, "P": course.P, "nS": dense.size}
        yield Form("outcomes of the form (probability, next state, reward)", given, dense.spare)
    elif dense.size**2 * dense.n_actions <= MAX_CELLS:
        for kind, wrap in (("of shape", np.copy), ("as a function of", _as_function)):
            for order, chances, shape, rewards in _arrays(dense, gamma):
                size = chances.shape[AXES[order].index(0)]
                given = {"P": wrap(chances), "R": wrap(rewards), "nS": size}
                words = f"chances {kind} ({order}) and rewards {kind} ({shape})"
                yield Form(words, given, size - len(table))


def _arrays(dense: Dense, gamma: float) -> Iterator[tuple[str, Floats, str, Floats]]:
    """The chances in each order, with the rewards in each shape. S' is the next state."""
    chances, rewards = dense.arrays
    expected = (chances * rewards).sum(axis=2)
    for order, axes in AXES.items():
        for shape, paid in (
            ("S, A", expected),
            (order, rewards.transpose(axes)),
            ("A, S", expected.T),
        ):
            yield order, chances.transpose(axes), shape, paid
    for shape, weight in _paying_states(gamma):
        chances, paid = dense.paying_by_state(weight)
        for order, axes in AXES.items():
            yield order, chances.transpose(axes), shape, paid


def _paying_states(gamma: float) -> tuple[tuple[str, float], ...]:
    """A state may pay when it is left, which is a step later than when it is entered."""
    return ("S", 1 / (gamma or 1)), ("S'", 1.0)


def _as_function(array: Floats) -> Callable[..., float]:
    def look_up(*places: int) -> float:
        return float(array[places])

    return look_up

"""Tiny models, each made to reveal a mistake that a larger model may hide.

Their rewards are large, so that no usual theta or rounding can hide a difference, and twenty
sweeps solve them. A terminal state loops on itself for nothing, as FrozenLake's do, except in the
model that is about endings.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

from ...model.environment import Environment
from ...model.mdp import MDP

GAMMA = 0.8  # Few people write this one into their code.
ACTIONS = 4  # Much homework takes that for granted, so a state's actions repeat to fill them.
Outcomes = list[tuple[float, int, float, bool]]


@dataclass(frozen=True)
class TinyModel:
    name: str
    reveals: str
    states: list[list[Outcomes]]  # each state's actions; none if it is terminal

    @property
    def table(self) -> dict[int, dict[int, Outcomes]]:
        table = {}
        for state, listed in enumerate(self.states):
            actions = listed or [end(state, 0)]
            table[state] = {action: actions[action % len(actions)] for action in range(ACTIONS)}
        return table

    def environment(self, costs: bool = False) -> Environment:
        """With `costs`, the same model is told in costs, which are its rewards negated."""
        return Environment(
            replace(MDP.from_table(self.table), costs=costs), gamma=GAMMA, name=self.name
        )


def go(state: int, reward: float) -> Outcomes:
    return [(1.0, state, reward, False)]


def end(state: int, reward: float) -> Outcomes:
    return [(1.0, state, reward, True)]


TINY_MODELS = (
    TinyModel(
        "three steps",
        "gamma left out, or in the wrong place",
        [[go(1, 11)], [go(2, 23)], [go(3, 7)], [end(4, 47)], []],
    ),
    TinyModel(
        "two doors",
        "an action that is not the best",
        [[end(2, 13), go(1, 7)], [end(2, 31), end(2, 17)], []],
    ),
    TinyModel(
        "loaded die",
        "outcomes with the wrong weights",
        [
            [[(0.2, 1, 31, False), (0.7, 0, 7, False), (0.1, 2, 53, True)]],
            [[(0.6, 2, 19, True), (0.4, 0, 3, False)]],
            [],
        ],
    ),
    TinyModel(
        "two roads",
        "outcomes that share a next state",
        [[[(0.3, 1, 41, False), (0.6, 1, 13, False), (0.1, 2, 7, True)]], [end(2, 29)], []],
    ),
    TinyModel(
        "open exit",
        "value that leaks past the end",
        [[end(3, 19), go(2, 7)], [end(3, 17), go(2, 5)], [end(4, 29)], [go(2, 43)], []],
    ),
    TinyModel(
        "toll road",
        "a maximum from 0, or a missing abs",
        [
            [go(1, -13), go(1, -17)],
            [go(2, -29), go(2, -7)],
            [go(3, -11), go(3, -19)],
            [end(4, 9)],
            [],
            [[(0.5, 5, -23, False), (0.5, 0, -3, False)]],
        ],
    ),
    TinyModel(
        "short last leg",
        "a stop on one state's change",
        [
            [go(1, 3)],
            [go(2, 5)],
            [go(3, 7)],
            [go(4, 11)],
            [go(5, 2)],
            [end(6, 61)],
            [],
            [go(4, 13)],
        ],
    ),
    TinyModel(
        "roundabout",
        "a missing copy, or a state left out",
        [
            [[(0.6, 2, 17, False), (0.4, 1, 17, True)], end(1, 3)],
            [],
            [end(1, 5), go(3, 11)],
            [[(0.5, 0, 29, False), (0.5, 1, 29, True)]],
        ],
    ),
    TinyModel(
        "second thoughts",
        "a value that is stored too soon",
        [
            [end(2, 3), end(2, 5), end(2, 7), [(0.7, 0, 19, False), (0.3, 1, 19, False)]],
            [end(2, 11)],
            [],
            [end(2, 31), go(0, 1)],  # The mistake changes the policy too.
        ],
    ),
    TinyModel(
        "long way",
        "a policy that is improved too seldom",
        [
            [end(5, 9), go(1, -1)],
            [go(2, -2), end(5, 8)],
            [end(5, 7), go(3, -3)],
            [end(5, 6), go(4, -1)],
            [end(5, -97), end(5, 83)],
            [],
        ],
    ),
    TinyModel(
        "now or later",
        "actions chosen by the wrong sum",
        [
            [go(5, 1), end(7, 37)],
            [end(7, 41), go(5, 5)],
            [go(5, 2), go(6, 31)],
            [end(7, 29), go(5, 3)],
            [go(5, 4), end(7, 31)],
            [end(7, 43)],
            [end(7, 19)],
            [],
        ],
    ),
)

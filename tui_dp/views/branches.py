"""A state's actions, judged by the values on the board, and where each of them leads."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from ..base.arrays import Indices, entries_of
from ..model.mdp import MDP, Outcome
from ..session.arrows import Arrows
from ..session.snapshot import Snapshot


class Branch(NamedTuple):
    """One action in one state."""

    choice: int
    action: int
    q: float  # in the user's terms
    shown: bool  # It is best, or else it is the action of the policy that is being evaluated.
    taken: bool  # The converged policy takes it.


def branches_of(snapshot: Snapshot, states: Indices, arrows: Arrows) -> list[list[Branch]]:
    """The branches of each of the states, in the model's order. `arrows` has a row for each."""
    mdp = snapshot.env.mdp
    choices, counts = entries_of(mdp.table.first_choice, states)
    rows, actions = np.repeat(np.arange(len(states)), counts), mdp.action[choices]
    q_values = snapshot.q_values(choices)
    shown, taken = arrows.shown[rows, actions], arrows.taken[rows, actions]
    fields = (field.tolist() for field in (choices, actions, q_values, shown, taken))
    branches: list[list[Branch]] = [[] for _ in states]
    for row, branch in zip(rows, map(Branch, *fields), strict=True):
        branches[row].append(branch)
    return branches


def ranked(mdp: MDP, branches: list[Branch]) -> list[Branch]:
    """The action that is taken, then the others that are shown, then the rest from the best."""
    shown = [branch for branch in branches if branch.shown]
    rest = [branch for branch in branches if not branch.shown]
    shown.sort(key=lambda branch: not branch.taken)
    rest.sort(key=lambda branch: -mdp.from_user(branch.q))
    return shown + rest


def likeliest_first(mdp: MDP, choice: int) -> list[Outcome]:
    """The outcomes of a choice."""
    return sorted(mdp.outcomes(choice), key=lambda outcome: -outcome.probability)


def destinations(mdp: MDP, choice: int) -> dict[int | None, float]:
    """The chance of each next state, the likeliest first.

    None stands for an end that has no state of its own: one whose state could otherwise act.
    """
    chances: dict[int | None, float] = defaultdict(float)
    for outcome in mdp.outcomes(choice):
        bare_end = outcome.ends and not mdp.absorbing[outcome.state]
        chances[None if bare_end else outcome.state] += outcome.probability
    return dict(sorted(chances.items(), key=lambda pair: -pair[1]))

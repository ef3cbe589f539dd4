"""What is said of actions: a sign for each, where each leads, and a policy as ranges of states."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from numbers import Real
from string import ascii_uppercase, digits
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Floats, Indices, entries_of
from ..base.columns import columns_of
from ..model.environment import Environment
from ..model.layout import Grid
from ..model.mdp import MDP, Outcome
from ..model.number_line import as_numbers, number_line
from .pictures import axis_names
from .scene import Arrows, Scene

LETTERS = ascii_uppercase + digits
LONGEST_NUMBER = 5
MOST_RUNS = 10_000  # A policy that changes more often than this is not looked into.
SHORTEST_RULE = 4  # Fewer states than this are plainer one by one than as a formula.


class ActionSigns(NamedTuple):
    """Each has an entry for every action."""

    actions: Sequence[Any]
    texts: list[str]
    amounts: Floats  # its number, or else its position: what orders the colours
    numeric: bool  # whether each action is a number, and is its own sign
    meaning: str = ""  # of such a number, if the layout says


def action_signs(actions: Sequence[Any], grid: Grid | None = None) -> ActionSigns:
    """Numbers stand for themselves, and any other action gets a letter."""
    numbers = [float(a) for a in actions if isinstance(a, Real) and not isinstance(a, bool)]
    texts = [f"{number:g}" for number in numbers]
    numeric = (
        not (grid and grid.glyphs)
        and 0 < len(set(texts)) == len(actions)
        and max(map(len, texts)) <= LONGEST_NUMBER
        and all(map(math.isfinite, numbers))
    )
    if not numeric:
        texts = _letters([grid.glyph(action) if grid else str(action) for action in actions])
        numbers = list(range(len(actions)))
    meaning = grid.action_meaning if grid and numeric else ""
    return ActionSigns(actions, texts, np.array(numbers), numeric, meaning)


def _letters(names: list[str]) -> list[str]:
    """A different character for each name, from the name if possible. Too many are numbered."""
    if len(names) > len(LETTERS):
        return [str(position) for position in range(len(names))]
    words = [re.findall("[A-Z]+|[0-9]+", name.upper()) for name in names]
    shared = set(words[0]).intersection(*words) if len(words) > 1 else set()
    uses = Counter(word for own in words for word in set(own))
    wishes = []
    for name, own in zip(names, words, strict=True):
        # The rarest words come first, so that "push left" beside "push right" and "coast" is L.
        telling = sorted((word for word in own if word not in shared), key=uses.__getitem__)
        itself = name.strip() if len(name) == columns_of(name) == 1 else ""
        initials = "".join(word[0] for word in telling)
        wishes.append(itself + initials + "".join(telling) + LETTERS)
    letters = [""] * len(names)
    for reach in (1, None):  # Every name's first wish comes before any name's second.
        for position, wished in enumerate(wishes):
            free = [letter for letter in wished[:reach] if letter not in letters]
            if free and not letters[position]:
                letters[position] = free[0]
    return letters


class Term(NamedTuple):
    """One term of a backup's sum."""

    outcome: Outcome  # Its probability includes the chance that the policy takes its action.
    value: float  # of the outcome's state, as the backup reads it

    def for_user(self, mdp: MDP) -> "Term":
        """With costs in place of rewards, if the model has costs."""
        outcome = self.outcome._replace(reward=mdp.for_user(self.outcome.reward))
        return Term(outcome, mdp.for_user(self.value))


class Branch(NamedTuple):
    """One action in one state."""

    choice: int
    action: int
    q: float  # in the user's terms
    shown: bool  # It is best, or else it is the action of the policy that is being evaluated.
    taken: bool  # The converged policy takes it.


def branches_of(scene: Scene, states: Indices, arrows: Arrows) -> list[list[Branch]]:
    """The branches of each of the states, in the model's order. `arrows` has a row for each."""
    mdp = scene.env.mdp
    choices, counts = entries_of(mdp.table.first_choice, states)
    rows, actions = np.repeat(np.arange(len(states)), counts), mdp.action[choices]
    q_values = scene.q_values(choices)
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


def destinations(mdp: MDP, choice: int) -> dict[int | None, float]:
    """The chance of each next state, the likeliest first.

    None stands for an end that has no state of its own: one whose state could otherwise act.
    """
    chances: dict[int | None, float] = defaultdict(float)
    for outcome in mdp.outcomes(choice):
        bare_end = outcome.ends and not mdp.absorbing[outcome.state]
        chances[None if bare_end else outcome.state] += outcome.probability
    return dict(sorted(chances.items(), key=lambda pair: -pair[1]))


def likeliest_first(scene: Scene, choice: int) -> list[Term]:
    """The outcomes of a choice with the values ahead, in the user's terms."""
    mdp, terms = scene.env.mdp, []
    for outcome in sorted(mdp.outcomes(choice), key=lambda outcome: -outcome.probability):
        value = scene.step.end_value if outcome.ends else float(scene.ahead[outcome.state])
        terms.append(Term(outcome, value).for_user(mdp))
    return terms


def policy_ranges(env: Environment, states: Indices, actions: Indices, most: int) -> list[str]:
    """The runs of one action, or of one rule such as `9 − stock`. Empty if there are over `most`.

    The `states` are numbers, in rising order. Each has one of the `actions`, or -1 for none.
    """
    starts = np.flatnonzero(np.diff(actions, prepend=-2))
    if len(starts) > MOST_RUNS:
        return []
    ranges: list[str] = []
    for first, last, action in _merged(env, states, actions, [*starts.tolist(), len(states)]):
        if len(ranges) == most:
            return []
        ranges.append(f"{range_words(env.mdp, states[first : last + 1])}: {action}")
    return ranges


def range_words(mdp: MDP, states: Indices) -> str:
    """The first and the last of some states, such as `0 to 73`."""
    first, last = mdp.states[int(states[0])], mdp.states[int(states[-1])]
    return f"{first} to {last}" if len(states) > 1 else str(first)


def _merged(
    env: Environment, states: Indices, actions: Indices, edges: list[int]
) -> Iterator[tuple[int, int, str]]:
    """The first and last position of each range, and its action in words."""
    places, amounts = number_line(env.mdp), as_numbers(env.mdp.actions)
    assert places is not None
    runs = [(start, stop) for start, stop in pairwise(edges) if actions[start] >= 0]
    covered = 0
    for place, (start, stop) in enumerate(runs):
        if start < covered:
            continue
        covered, words = stop, str(env.mdp.actions[actions[start]])
        for slope in () if amounts is None else (1, -1):
            assert amounts is not None
            offset, reach = amounts[actions[start]] - slope * places[states[start]], start
            for later in range(place, len(runs)):
                if runs[later] != (reach, reach + 1):
                    break
                if amounts[actions[reach]] != offset + slope * places[states[reach]]:
                    break
                reach += 1
            if reach - start >= SHORTEST_RULE:
                covered, words = reach, _formula(axis_names(env).states, slope, float(offset))
        yield start, covered - 1, words


def _formula(state: str, slope: int, offset: float) -> str:
    """An action that rises or falls one for one with the state."""
    if slope < 0:
        return f"{offset:.15g} − {state}" if offset else f"−{state}"
    if not offset:
        return state
    return f"{state} {'+' if offset > 0 else '−'} {abs(offset):.15g}"

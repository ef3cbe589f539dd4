"""The written-out backups of a run, each worded once and left with blanks for its numbers.

From one sweep to the next, most states use the same sum on new numbers. So the app is asked for a
state's backup only when the last one no longer gives the state's value, or its arrows have changed.
"""

import math
import re
from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple, cast

import numpy as np

from ...base.arrays import Floats, Indices, Mask, entries_of
from ...model.policy import Policy
from ...scene.scene import Scene
from ...session.explain import Backup, explain
from ...views.canvas import Canvas
from ...views.palette import FAINT
from ...views.panel.inspector import draw_sum
from ...views.panel.update import UPDATE_ROWS
from .page import Lines, Numbering, Place, Sum

WIDTH, MOST_ROWS = 120, 30  # The page closes up the spaces, so the width only keeps names whole.
SIGNS = [chr(code) for code in range(0xFDD0, 0xFDF0)]  # Unicode keeps these out of all text.
ANY_SIGN = re.compile(f"([{''.join(SIGNS)}])")
PADDING = re.compile(" {12,}$")
ROUNDING = 1e-12  # relative


class Blank(float):
    """A number that the app's own wording writes as a sign, for the page to fill in."""

    sign: str

    def __new__(cls, sign: str) -> "Blank":
        blank = super().__new__(cls, math.nan)
        blank.sign = sign
        return blank

    def __format__(self, _: str) -> str:
        return self.sign

    def __str__(self) -> str:
        return self.sign


class Arithmetic(NamedTuple):
    """A sum, with an entry for each of its outcomes."""

    chances: Floats
    rewards: Floats
    sources: Indices  # where each is read in `_readable`


NOTHING = Arithmetic(np.zeros(0), np.zeros(0), np.zeros(0, int))


class Sums:
    """The backups of some states, at the latest step that was followed."""

    def __init__(self, states: Indices, acts: Mask) -> None:
        self.states, self._acts = states, acts
        self.sums = [Sum()] * len(states)
        self._arithmetic = [NOTHING] * len(states)
        self._sources = Numbering()  # of the values that the blanks stand for
        self._policy: Policy | None = None
        self._arrows: deque[Mask] = deque(maxlen=3)

    def follow(self, scene: Scene) -> Floats:
        """Bring `sums` to this step. Gives the values that their terms read."""
        readable, worded = _readable(scene), dict[int | None, Sum]()
        for place in np.flatnonzero(self._acts & self._stale(scene, readable)).tolist():
            state = int(self.states[place])
            # A learner says the same of all the states that it has not updated.
            is_idle = scene.step.learner and not (
                scene.step.moves and state in scene.updated_states
            )
            if (key := None if is_idle else state) not in worded:
                worded[key], self._arithmetic[place] = self._worded(scene, place)
            self.sums[place] = worded[key]
        return readable[list(self._sources)]

    def _stale(self, scene: Scene, readable: Floats) -> Mask:
        """Which of the sums must be asked for again."""
        policy, self._policy = self._policy, scene.step.policy
        self._arrows.append(scene.arrows(self.states).shown)
        if not (_is_plain_sweep(scene) and scene.step.policy is policy):
            return np.ones(len(self.states), bool)
        # Among tied actions, the one that is written out depends on this board and the last.
        changed = (np.array(self._arrows) != self._arrows[-1]).any(axis=(0, 2))
        counts = np.array([len(each.chances) for each in self._arithmetic])
        chances, rewards, sources = map(np.concatenate, zip(*self._arithmetic, strict=True))
        values = scene.numbers("values", self.states)
        with np.errstate(all="ignore"):
            terms = chances * (rewards + scene.gamma * readable[sources])
            totals = np.bincount(np.arange(len(counts)).repeat(counts), terms, len(counts))
            holds = (totals == values) | (np.abs(totals / values - 1) <= ROUNDING)
        return np.asarray(changed | ~holds | (counts == 0))

    def _worded(self, scene: Scene, place: int) -> tuple[Sum, Arithmetic]:
        if not scene.criterion.takes_maximum:  # A sum over one action would not give the value.
            return Sum(), NOTHING
        backup = explain(scene, int(self.states[place]))
        read = tuple(backup.successors)
        if not (_is_plain_sweep(scene) and backup.made and backup.stored is None):
            return Sum(lines_of(_drawn(scene, backup)), read), NOTHING
        places: dict[str, Place] = {SIGNS[0]: ("sweep", 0), SIGNS[1]: ("new", place)}
        terms = list(backup.terms)
        likeliest = sorted(range(len(terms)), key=lambda row: -terms[row].outcome.probability)
        sources = _sources(scene, backup, np.array([term.outcome.state for term in terms]))
        for sign, row in zip(SIGNS[2:], likeliest, strict=False):  # No more than these are drawn.
            if not terms[row].outcome.ends:
                places[sign] = "read", self._sources[int(sources[row])]
                terms[row] = terms[row]._replace(value=Blank(sign))
        any_sweep = replace(scene, step=replace(scene.step, sweep=cast(int, Blank(SIGNS[0]))))
        canvas = _drawn(any_sweep, replace(backup, result=Blank(SIGNS[1]), terms=terms))
        return Sum(lines_of(canvas, places), read), _arithmetic(scene, backup)


def _is_plain_sweep(scene: Scene) -> bool:
    """Whether each new value is just a sum over the old values and the new ones."""
    step, error = scene.step, scene.findings and scene.findings.error_here
    return step.kind == "sweep" and not (step.log or scene.criterion.relative or error)


def _readable(scene: Scene) -> Floats:
    """The old values, the new ones, and a 0 for the end of the episode, in the user's terms."""
    old = (scene.before or scene.step).next_input
    return scene.env.mdp.for_user(np.concatenate([old, scene.values, [0.0]]))


def _sources(scene: Scene, backup: Backup, others: Indices) -> Indices:
    """Where in `_readable` the backup read each of these states."""
    order = backup.order or ("in-place" if scene.method.in_place else "sync")
    is_new = others < backup.state if order == "in-place" else others > backup.state
    return np.where(is_new & (order != "sync"), others + scene.env.mdp.n_states, others)


def _arithmetic(scene: Scene, backup: Backup) -> Arithmetic:
    mdp, choices = scene.env.mdp, np.array([option.choice for option in backup.used])
    outcomes, counts = entries_of(mdp.table.first_outcome, choices)
    weights = np.repeat([option.chance or 1.0 for option in backup.used], counts)
    ends = mdp.table.successor[outcomes] == mdp.n_states
    return Arithmetic(
        chances=weights * mdp.table.probability[outcomes],
        rewards=mdp.for_user(mdp.rewards(outcomes)),
        sources=np.where(ends, 2 * mdp.n_states, _sources(scene, backup, mdp.target[outcomes])),
    )


def _drawn(scene: Scene, backup: Backup) -> Canvas:
    rows = UPDATE_ROWS + len(backup.terms) + backup.omitted
    return draw_sum(scene, backup, WIDTH, min(rows, MOST_ROWS))


def lines_of(canvas: Canvas, places: Mapping[str, Place] | None = None) -> Lines:
    """The canvas's words, without its rules and padding, and with `places` for their signs."""
    places, lines = places or {}, []
    for row in canvas.runs():
        line, is_apart = [], False
        for padded, style in row:
            text = PADDING.sub("", padded)
            if text and style >> 16 != FAINT:
                parts = tuple(places.get(part, part) for part in ANY_SIGN.split(text))
                line.append((parts, style, is_apart))
            is_apart = text != padded
        lines.append(tuple(line))
    return tuple(filter(None, lines))

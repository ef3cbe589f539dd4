"""The written-out backups of a run, each worded once and left with blanks for its numbers.

From one sweep to the next, most states use the same sum on new numbers. So the app is asked for a
state's backup only when the last one no longer gives the state's value, or its arrows have changed.
"""

import math
import re
from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple, cast

import numpy as np

from ...base.arrays import Floats, Indices, Mask, entries_of, padded
from ...base.text import number
from ...model.policy import Policy
from ...scene.moves import Update, update_at
from ...scene.scene import Scene
from ...session.explain import Backup, explain
from ...views.canvas import Canvas
from ...views.palette import FAINT
from ...views.panel.inspector import draw_sum
from ...views.panel.update import UPDATE_ROWS, draw_update
from .page import NUMBER_WIDTHS, Lines, Numbering, Place, Sum, Words

WIDTH, MOST_ROWS = 120, 30  # The page closes up the spaces, so the width only keeps names whole.
SIGNS = [chr(code) for code in range(0xFDD0, 0xFDF0)]  # Unicode keeps these out of all text.
MOVE, BEFORE, NEGATED, AHEAD, TARGET, AFTER = SIGNS[:6]  # in a learner's update
ANY_SIGN = re.compile(f"([{''.join(SIGNS)}])")
PADDING = re.compile(" {12,}$")
ROUNDING = 1e-12  # relative
# When a value is read: before the step, after it, or at the last logged backup of state 0, 1, 2...
OLD, NEW, LOGGED = range(3)


class Blank(float):
    """A number that the app's own wording writes as a sign, for the page to fill in."""

    sign: str

    def __new__(cls, sign: str, is_negative: bool = False) -> "Blank":
        blank = super().__new__(cls, -math.inf if is_negative else math.nan)
        blank.sign = sign
        return blank

    def __neg__(self) -> "Blank":
        return Blank(NEGATED)

    def __format__(self, _: str) -> str:
        return self.sign

    def __str__(self) -> str:
        return self.sign


class Wording(NamedTuple):
    """A sum, and its arithmetic with an entry for each outcome, if it has blanks."""

    sum: Sum
    chances: Floats = np.zeros(0)
    rewards: Floats = np.zeros(0)
    sources: Indices = np.zeros(0, int)  # as `_read` takes them


UNWORDED = Wording(Sum())


class Sums:
    """Follows the backups of some states, which have these choices, through a run."""

    def __init__(self, states: Indices, choices: Indices, acts: Mask) -> None:
        self.states, self._choices, self._acts = states, choices, acts
        self._wordings: list[dict[bool, Wording]] = [{} for _ in states]  # by whether it was made
        self._sources = Numbering()  # of the values that the blanks stand for
        self._policy: Policy | None = None
        self._arrows: deque[Mask] = deque(maxlen=3)
        self._update_wordings: dict[object, Lines] = {}

    def at(self, scene: Scene) -> tuple[list[Sum], Floats]:
        """The sums at the next step, and the values that their terms read."""
        if scene.step.learner:
            return self._updates(scene), np.zeros(0)
        for place in np.flatnonzero(self._outdated(scene)).tolist():
            self._wordings[place].clear()
        log = scene.step.log
        made = np.isin(self.states, log.states) if log else np.ones(len(self.states), bool)
        pairs = list(zip(self._wordings, made.tolist(), strict=True))
        wordings = [kept.get(is_made, UNWORDED) for kept, is_made in pairs]
        for place in np.flatnonzero(self._acts & ~self._holds(scene, wordings, made)).tolist():
            kept, is_made = pairs[place]
            wordings[place] = kept[is_made] = self._worded(scene, place)
        return [each.sum for each in wordings], _read(scene, np.array(list(self._sources), int))

    def _updates(self, scene: Scene) -> list[Sum]:
        """A learner says the same of all the states that it has not updated."""
        rows = {}
        if scene.step.moves:
            rows = {state: row for row, state in enumerate(scene.updated_states.tolist())}
        idle = Sum(lines_of(draw_update(scene, None, WIDTH, UPDATE_ROWS)))
        sums = [idle if acts else UNWORDED.sum for acts in self._acts.tolist()]
        for place, state in enumerate(self.states.tolist()):
            if state in rows:
                sums[place] = self._update(scene, update_at(scene, rows[state]))
        return sums

    def _update(self, scene: Scene, update: Update) -> Sum:
        """Updates from the same move differ only in their numbers."""
        is_negative = update.old < 0  # It is then added, where another is taken away.
        key = update.state, update.action, update.outcome, update.following, update.planned
        if (key, is_negative) not in self._update_wordings:
            blanks = update._replace(
                move=cast(int, Blank(MOVE)),
                old=Blank(BEFORE, is_negative),
                ahead=Blank(AHEAD),
                target=Blank(TARGET),
                new=Blank(AFTER),
            )
            canvas = draw_update(scene, blanks, WIDTH, UPDATE_ROWS)
            self._update_wordings[key, is_negative] = lines_of(canvas)
        texts = {
            MOVE: f"{update.move:,}",
            BEFORE: number(update.old),
            NEGATED: number(-update.old),
            AHEAD: number(update.ahead),
            TARGET: number(update.target),
            AFTER: number(update.new, NUMBER_WIDTHS["new"]),
        }
        lines = _filled(self._update_wordings[key, is_negative], texts)
        return Sum(lines, (update.outcome.state,))

    def _outdated(self, scene: Scene) -> Mask:
        """The states whose wordings may be of another action than the app would now pick."""
        policy, self._policy = self._policy, scene.step.policy
        self._arrows.append(scene.arrows(self.states).shown)
        if not (_is_plain_sweep(scene) and scene.step.policy is policy):
            return np.ones(len(self.states), bool)
        # Among tied actions, the one that is written out depends on this board and the last.
        return np.asarray((np.array(self._arrows) != self._arrows[-1]).any(axis=(0, 2)))

    def _holds(self, scene: Scene, wordings: list[Wording], made: Mask) -> Mask:
        """Which of them have blanks, and still give the state's value if it was backed up."""
        counts = np.array([len(each.chances) for each in wordings])
        _, *columns = zip(*wordings, strict=True)
        chances, rewards, sources = map(np.concatenate, columns)
        values = scene.numbers("values", self.states)
        with np.errstate(all="ignore"):
            terms = chances * (rewards + scene.gamma * _read(scene, sources))
            totals = np.bincount(np.arange(len(counts)).repeat(counts), terms, len(counts))
            agrees = (totals == values) | (np.abs(totals / values - 1) <= ROUNDING)
        return np.asarray((counts > 0) & (agrees | ~made))

    def _worded(self, scene: Scene, place: int) -> Wording:
        if not scene.criterion.takes_maximum:  # A sum over one action would not give the value.
            return UNWORDED
        backup = explain(scene, int(self.states[place]))
        read, is_passed_over = tuple(backup.successors), scene.step.log and not scene.step.policy
        if (
            not (_is_plain_sweep(scene) and (backup.made or is_passed_over))
            or backup.stored is not None
        ):
            return Wording(Sum(lines_of(_drawn(scene, backup)), read))
        result = "new", place
        if not backup.made:
            result = "q", int(self._choices.searchsorted(backup.used[0].choice))
        places: dict[str, Place] = {SIGNS[0]: ("sweep", 0), SIGNS[1]: result}
        terms = list(backup.terms)
        likeliest = sorted(range(len(terms)), key=lambda row: -terms[row].outcome.probability)
        sources = _sources(scene, backup, np.array([term.outcome.state for term in terms]))
        for sign, row in zip(SIGNS[2:], likeliest, strict=False):  # No more than these are drawn.
            if not terms[row].outcome.ends:
                places[sign] = "read", self._sources[int(sources[row])]
                terms[row] = terms[row]._replace(value=Blank(sign))
        any_sweep = replace(scene, step=replace(scene.step, sweep=cast(int, Blank(SIGNS[0]))))
        canvas = _drawn(any_sweep, replace(backup, result=Blank(SIGNS[1]), terms=terms))
        return Wording(Sum(lines_of(canvas, places), read), *_arithmetic(scene, backup))


def _is_plain_sweep(scene: Scene) -> bool:
    """Whether each new value is just a sum over the old values and the new ones."""
    error = scene.findings and scene.findings.error_here
    return scene.step.kind == "sweep" and not (scene.criterion.relative or error)


def _sources(scene: Scene, backup: Backup, others: Indices) -> Indices:
    """For each of these states, one number for it and for when the backup read it."""
    when: Indices | int = LOGGED + backup.state if backup.made else NEW
    if not scene.step.log:
        order = backup.order or ("in-place" if scene.method.in_place else "sync")
        is_new = others < backup.state if order == "in-place" else others > backup.state
        when = np.where(is_new & (order != "sync"), NEW, OLD)
    return when * (scene.env.mdp.n_states + 1) + others.astype(np.int64)


def _read(scene: Scene, sources: Indices) -> Floats:
    """The values that `_sources` names, in the user's terms. The episode's end is worth 0."""
    mdp, log = scene.env.mdp, scene.step.log
    when, others = np.divmod(sources, mdp.n_states + 1)
    old, new = padded((scene.before or scene.step).next_input), padded(scene.values)
    read = np.where(when == NEW, new[others], old[others])
    if log and (count := len(log.states)):
        turns = np.zeros(LOGGED + mdp.n_states, np.int64)  # Nothing is written before turn 0.
        turns[LOGGED + log.states] = np.arange(count)
        writes = np.sort(log.states.astype(np.int64) * count + np.arange(count))
        latest = writes.searchsorted(others * count + turns[when]) - 1
        states, their_turns = np.divmod(writes[latest], count)
        read = np.where((latest >= 0) & (states == others), log.values[their_turns], read)
    return mdp.for_user(read)


def _arithmetic(scene: Scene, backup: Backup) -> tuple[Floats, Floats, Indices]:
    """The chance, the reward and the source of each outcome."""
    mdp, choices = scene.env.mdp, np.array([option.choice for option in backup.used])
    outcomes, counts = entries_of(mdp.table.first_outcome, choices)
    weights = np.repeat([option.chance or 1.0 for option in backup.used], counts)
    return (
        weights * mdp.table.probability[outcomes],
        mdp.for_user(mdp.rewards(outcomes)),
        _sources(scene, backup, mdp.table.successor[outcomes]),
    )


def _drawn(scene: Scene, backup: Backup) -> Canvas:
    rows = UPDATE_ROWS + len(backup.terms) + backup.omitted
    return draw_sum(scene, backup, WIDTH, min(rows, MOST_ROWS))


def lines_of(canvas: Canvas, places: Mapping[str, Place] | None = None) -> Lines:
    """The canvas's words, without its rules and padding, and with `places` for their signs."""
    places, lines = places or {}, []
    for row in canvas.runs():
        line, is_apart = [], False
        for run, style in row:
            text = PADDING.sub("", run)
            if text and style >> 16 != FAINT:
                parts = tuple(places.get(part, part) for part in ANY_SIGN.split(text))
                line.append((parts, style, is_apart))
            is_apart = text != run
        lines.append(tuple(line))
    return tuple(filter(None, lines))


def _filled(lines: Lines, texts: Mapping[Any, str]) -> Lines:
    """The lines with these texts for their signs."""

    def filled(words: Words) -> Words:
        parts, style, is_apart = words
        return tuple([texts.get(part, part) for part in parts]), style, is_apart

    return tuple(tuple(map(filled, line)) for line in lines)

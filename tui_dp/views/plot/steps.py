"""The lower half of the plot: the policy as steps, with a level for each action."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np

from ...base.arrays import Floats, Indices, Mask
from ...model.number_line import as_numbers
from ...scene.actions import range_words
from ...scene.scene import Scene
from ..axes import draw_line, ticks_up
from ..canvas import Canvas, shortened, spread
from ..palette import GOOD, MUTED, REVERSE
from .curve import Stretch, write_near

MOST_STATES = 2000  # A frame works out the best actions of no more states than this,
MOST_WORK = 400_000  # and of fewer if they would have more outcomes or actions between them.
SHORTEST_LABELLED = 6  # A step of so many columns has its action written on it.
MOST_NUMBERED_LANES = 5  # More actions than this get a numeric axis, if they are numbers.


@dataclass(frozen=True, eq=False)
class PolicySteps:
    """The actions in a stretch: those of all its states, or of one in every `stride`."""

    stretch: Stretch
    stride: int
    states: Indices
    shown: Mask  # a row for each state, and a column for each action that is best in it
    actions: Indices  # the one that the line follows in each state, or -1
    undecided: Mask  # the states in which all actions tie so far
    rival: "PolicySteps | None" = None  # a compared run's, with which these share their axis

    @cached_property
    def numbers(self) -> Floats | None:
        """Each action's number, if the actions are numbers."""
        return as_numbers(self.stretch.line.mdp.actions)

    @cached_property
    def ties(self) -> tuple[Indices, Indices]:
        """The other best actions, as positions in `states` and in the model's actions."""
        rows, actions = np.nonzero(self.shown)
        other = (self.actions[rows] != actions) & (self.actions[rows] >= 0)
        return rows[other], actions[other]

    @cached_property
    def lanes(self) -> list[int] | None:
        """The actions that get a row each, from the bottom up. None if they get a numeric axis."""
        count = self.stretch.line.mdp.n_actions
        if self.numbers is None:
            return list(range(count))
        return list(self.numbers.argsort().tolist()) if count <= MOST_NUMBERED_LANES else None

    def height(self, room: int) -> int:
        """How many of so many rows it takes."""
        if self.lanes is None:
            return room // 2 if room < 16 else room * 9 // 20
        spaced = 2 * len(self.lanes) - 1
        return max(min(spaced if spaced <= room // 3 else len(self.lanes), room // 2), 1)

    def labels(self, height: int, width: int) -> dict[int, str]:
        """The labels of the vertical axis by row, in at most `width` columns."""
        if self.lanes is None:
            whole = self.numbers is not None and not (self.numbers % 1).any()
            ticks = ticks_up(*self._limits(height), height, whole)
            return {tick.cell: tick.label for tick in ticks}
        names = shortened(tuple(map(str, self.stretch.line.mdp.actions)), width)
        rows = self._rows(height)
        labels: dict[int, str] = {}
        for action, row in rows.items():
            labels[row] = "others" if row in labels else spread(names[action])
        return labels

    def draw(self, canvas: Canvas) -> None:
        """Draw the steps over the ties."""
        if self.lanes is None:
            self._draw_levels(canvas)
        else:
            self._draw_lanes(canvas)

    @cached_property
    def _across(self) -> Floats:
        return self.stretch.across(self.stretch.line.place_of[self.states])

    @cached_property
    def _runs(self) -> tuple[Floats, Indices]:
        """The edges between runs of one action, from 0 to 1 across, and the action of each run."""
        changes = np.flatnonzero(np.diff(self.actions))
        between = (self._across[changes] + self._across[changes + 1]) / 2
        return np.r_[0, between, 1], self.actions[np.r_[0, changes + 1]]

    @cached_property
    def _used(self) -> Indices:
        """The actions that are drawn, for this run or its rival."""
        used = np.union1d(self.actions[self.actions >= 0], self.ties[1])
        return np.union1d(used, self.rival._used) if self.rival else used

    def _limits(self, height: int) -> tuple[float, float]:
        """The numbers at the foot and at the top of a numeric axis."""
        assert self.numbers is not None
        used = self.numbers[self._used]
        if len(used) < 2:
            used = self.numbers
        low, high = float(used.min()), float(used.max())
        if height < 8:
            return low, high
        return low, high + (high - low) / (height - 1)  # A spare row takes the top step's label.

    def _draw_levels(self, canvas: Canvas) -> None:
        assert self.numbers is not None
        low, high = self._limits(canvas.height)
        up = np.append((self.numbers - low) / (high - low), np.nan)  # No action leaves a gap.
        edges, actions = self._runs
        steps = Canvas(canvas.width, canvas.height)
        draw_line(steps, np.repeat(edges, 2)[1:-1], np.repeat(up[actions], 2), GOOD)
        rows, tied = self.ties
        canvas.dots(self._across[rows], up[tied], MUTED)
        # A character has one colour, so a tie that shared one with the line would join the line.
        on_line = steps.chars != ord(" ")
        canvas.chars[on_line], canvas.ink[on_line] = steps.chars[on_line], GOOD
        columns = self.stretch.columns_at(edges).tolist()
        for (left, right), action in zip(pairwise(columns), actions.tolist(), strict=True):
            if action >= 0 and right - left >= SHORTEST_LABELLED:
                name = spread(self.stretch.line.mdp.actions[action])
                y = round((1 - up[action]) * (4 * canvas.height - 1)) // 4
                write_near(canvas, y, (left + right) // 2, name, GOOD)

    def _rows(self, height: int) -> dict[int, int]:
        """Each lane's row. For want of rows, unused actions go, and then the rarest share one."""
        lanes = self.lanes or []
        if len(lanes) > height:
            lanes = [action for action in lanes if action in self._used]
        if len(lanes) <= height:
            gap = 2 if 2 * len(lanes) - 1 <= height else 1
            return {action: height - 1 - gap * place for place, action in enumerate(lanes)}
        uses = np.bincount(self.actions + 1, minlength=self.shown.shape[1] + 1)[1:]
        common = sorted(lanes, key=lambda action: -uses[action])[: height - 1]
        own_rows = [action for action in lanes if action in common]
        rows = {action: height - 1 - place for place, action in enumerate(own_rows)}
        return dict.fromkeys(lanes, 0) | rows

    def _draw_lanes(self, canvas: Canvas) -> None:
        rows, (edges, actions) = self._rows(canvas.height), self._runs
        row_of = np.full(self.shown.shape[1] + 1, -1)  # The last entry stands for no action.
        row_of[list(rows)] = list(rows.values())
        which, tied = self.ties
        canvas.put((row_of[tied], self.stretch.columns_at(self._across[which])), "·", MUTED)
        columns = (edges * canvas.width).round().astype(int).clip(max=canvas.width - 1)
        columns[-1] = canvas.width
        y, left, right = row_of[actions], columns[:-1], columns[1:]
        _draw_risers(canvas, y, left)
        # Even the shortest run gets a column, so that it is not lost.
        runs = np.repeat(np.arange(len(y)), right - left)
        x = np.append(np.arange(left[0], canvas.width), left)
        bars = np.append(y[runs], y)
        canvas.put((bars[bars >= 0], x[bars >= 0]), "█", GOOD)
        for run, words in enumerate(self._run_ranges()):
            if y[run] >= 0 and (spare := right[run] - left[run] - len(words)) >= 2:
                canvas.write(y[run], left[run] + spare // 2, words, GOOD, REVERSE)

    def _run_ranges(self) -> list[str]:
        """The first and last state of each run, if those are numbers and none is skipped."""
        line, count = self.stretch.line, len(self._runs[1])
        if not line.numeric or self.stride > 1 or count > self.stretch.width:
            return []
        starts = np.flatnonzero(np.diff(self.actions, prepend=-2)).tolist()
        return [
            spread(range_words(line.mdp, self.states[start:stop]))
            for start, stop in pairwise([*starts, len(self.states)])
        ]


def _draw_risers(canvas: Canvas, y: Indices, left: Indices) -> None:
    """Join each run to the one before, given their rows (-1 for none) and first columns."""
    top, bottom = np.minimum(y[:-1], y[1:]), np.maximum(y[:-1], y[1:])
    rows = np.arange(canvas.height)[:, None]
    between, joins = np.nonzero((top >= 0) & (top < rows) & (rows < bottom))
    canvas.put((between, left[1:][joins]), "▏", GOOD)


@lru_cache(maxsize=2)  # Moving the selection should not work out the actions again.
def steps_of(scene: Scene, stretch: Stretch) -> PolicySteps:
    """The line follows the action that the policy takes, or until that is settled the first."""
    mdp = scene.env.mdp
    work = max(mdp.n_outcomes // mdp.n_states, mdp.n_actions, 1)
    stride = -(-stretch.count // max(min(MOST_STATES, MOST_WORK // work), stretch.width))
    states = stretch.states[::stride]
    arrows = scene.arrows(states)
    acting = arrows.shown.any(axis=1) & ~mdp.absorbing[states] & ~scene.is_trapped(states)
    undecided = acting & arrows.undecided
    actions = np.where(acting & ~undecided, arrows.lead, -1)
    return PolicySteps(stretch, stride, states, arrows.shown, actions, undecided)

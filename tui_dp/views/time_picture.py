"""The policy against the time left: a block of colour for each state and number of steps."""

from itertools import pairwise

import numpy as np

from ..base.arrays import Indices
from ..scene.actions import ActionSigns, action_signs
from ..scene.scene import Scene
from .axes import Tick, round_spacings
from .canvas import Canvas
from .grid import sampled
from .legend import action_papers
from .palette import PAPER
from .view import DrawSpec


class TimePicture:
    """Spreads the steps left over `length` rows or columns, with 1 in the first.

    A horizon that is longer than that is drawn only as far as the policy changes.
    """

    def __init__(self, spec: DrawSpec, length: int, thickest: int) -> None:
        self.spec, self.table = spec, spec.scene.time_left
        self.signs = time_signs(spec.scene)
        horizon, length = len(self.table.actions), max(length, 1)
        self.count = min(horizon, max(length, self.table.last_change + 1))
        self.thickness = max(min(length // self.count, thickest), 1)
        self.length = min(length, self.count * self.thickness)
        self.steps_at = 1 + sampled(np.arange(self.length), self.count, self.length)
        if self.count > self.length:  # Some are skipped, but not the last step: it differs most.
            self.steps_at = np.linspace(1, self.count, self.length).round().astype(int)

    def actions(self, states: Indices) -> Indices:
        """A row for each time, and a column a state, of places in `signs` or -1."""
        actions = self.table.actions[np.ix_(self.steps_at - 1, states)]
        found = self.steps_at[:, None] <= self.spec.scene.step.sweep
        return np.where(found & (actions >= 0), self.table.used.searchsorted(actions), -1)

    def ticks(self, apart: int) -> list[Tick]:
        """The steps drawn that are nearest to round numbers, about so many places apart."""
        least = max(apart * self.count / self.length, 1)
        spacing = next(int(each) for each in round_spacings(least) if each == int(each))
        ticks = []
        for wanted in range(spacing, self.count + 1, spacing):
            place = int(np.abs(self.steps_at - wanted).argmin())
            steps = int(self.steps_at[place])
            ticks.append(Tick(steps, str(steps), place + self.thickness // 2))
        return ticks

    def paint(self, actions: Indices, signed_rows: range | None = None) -> Canvas:
        """A character for each entry. Each run of one action along a row gets its sign."""
        canvas, signs = Canvas(actions.shape[1], actions.shape[0]), self.signs
        canvas.paper[:] = np.append(action_papers(signs), PAPER)[actions]
        canvas.ink[:] = self.spec.palette.ink_on[canvas.paper]
        for y in signed_rows or range(canvas.height):
            starts = np.flatnonzero(np.diff(actions[y], prepend=-2)).tolist()
            for left, right in pairwise([*starts, canvas.width]):
                if actions[y, left] >= 0:
                    text = self._run_text(signs.texts[actions[y, left]], right - left)
                    canvas.write(y, left, text, int(canvas.ink[y, left]))
        return canvas

    def _run_text(self, sign: str, width: int) -> str:
        """With no colours, a bracket shows how far the run goes."""
        if self.spec.shaded and len(sign) + 2 <= width:
            return f"├{sign.center(width - 2, '─')}┤"
        if self.spec.shaded and len(sign) == 1:
            return sign * width
        # Numbers that touched would read as one.
        return sign.center(width) if len(sign) + self.signs.numeric <= width else ""


def time_signs(scene: Scene) -> ActionSigns:
    """Only the actions that are ever taken get colours, so that those differ more."""
    actions = scene.env.mdp.actions
    return action_signs([actions[action] for action in scene.time_left.used.tolist()])

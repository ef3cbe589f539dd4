"""A scene as it is put on show: which of its quantities, and the marks that are laid over it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Indices, Mask
from ..model.environment import Environment
from ..results.solution import Solution
from .pictures import grid_of
from .scene import Quantity, Scene


class Mark(NamedTuple):
    """A sign and its words in a legend. A picture with room for it may draw a larger sign."""

    sign: str
    meaning: str
    brief: str = ""  # the meaning in fewer words, for a narrow legend


AGENT = Mark("●", "agent")
VISITED = Mark("•", "visited")
PATH = Mark("─", "its path", "path")
SELECTED = Mark("+", "selected")
READ = Mark("◦", "next state")  # that the selected state's backup read
ALL_TIE = Mark("·", "all actions tie", "all tie")
DIFFERS = Mark("≠", "the runs act differently", "runs differ")
DEPARTS = Mark("!", "departs from the best action", "not best")

Badge = tuple[Mark, Mask]  # a mark, and for each state of the model whether it has that mark


@dataclass(frozen=True)
class Selection:
    """What the user has selected."""

    state: int | None  # None on a cell that holds no state, such as a wall
    layer: int = 0
    cell: tuple[int, int] | None = None  # the row and the column, in a view that has cells


@dataclass(frozen=True, eq=False)
class Display:
    """What a view or a figure is asked to draw."""

    scene: Scene
    _: KW_ONLY
    quantity: Quantity = "values"
    layer: int = 0
    selection: Selection | None = None
    successors: Mapping[int, float] = field(default_factory=dict)  # each state's probability
    agent: int | None = None  # the state that a rollout has reached
    trail: Sequence[int] | Indices = ()  # the states that it has passed through
    trail_actions: Sequence[int] = ()  # the action that it took in each of those
    flagged: Mask | None = None  # the states where a checked answer is wrong
    flag_sign: str = "✗"
    flag_meaning: str = "your answer is wrong"
    flag_brief: str = "wrong"  # for a narrow legend
    rival: Scene | None = None  # a compared run
    visits: Floats | None = None  # visits per episode, shown in place of the quantity
    peers: Sequence[Scene] = ()  # of other frames or panels; a figure's scale covers them too

    @classmethod
    def of(cls, solution: Solution, layer: int | None = None) -> Display:
        """A result with no marks, on this layer or else on the start's."""
        if layer is None:
            grid = grid_of(solution.env)
            start = grid and grid.place(solution.env.first_state)
            layer = start[0] if start else 0
        return cls(Scene.of(solution), layer=layer)

    @property
    def env(self) -> Environment:
        return self.scene.env

    @property
    def path(self) -> Indices:
        """The states of the rollout so far. The agent is on the last."""
        return np.append(self.trail, [] if self.agent is None else self.agent).astype(int)

    @property
    def shows_policy(self) -> bool:
        """Whether the colours stand for actions, rather than for numbers."""
        return self.quantity == "policy" and self.visits is None

    @property
    def selected_state(self) -> int | None:
        """The selected state, or None if there is none."""
        return self.selection.state if self.selection else None

    @property
    def selected_cell(self) -> tuple[int, int] | None:
        """The selected row and column, or None if no cell is selected."""
        return self.selection.cell if self.selection else None

    @property
    def selected_is_flagged(self) -> bool:
        """If it is, the mark of the selection must not hide the flag."""
        state = self.selected_state
        return self.flagged is not None and state is not None and bool(self.flagged[state])

    @property
    def focus(self) -> int | None:
        """The state to keep in sight: the agent's, or else the selected one."""
        return self.selected_state if self.agent is None else self.agent

    @property
    def shows_time_left(self) -> bool:
        """Of two compared runs, only one may have a horizon. The other then shows its values."""
        wanted = self.quantity == "time left" and self.visits is None
        return wanted and self.scene.offers("time left")

    def numbers(self, states: Indices) -> Floats:
        """The number to show for each of the states."""
        if self.visits is not None:
            return self.visits[states]
        return self.scene.numbers(self.quantity, states)

    @property
    def scale(self) -> tuple[float, float]:
        """The numbers at the two ends of the colour ramp."""
        if self.visits is not None:
            return 0.0, float(self.visits.max())
        if self.quantity == "policy":
            return 0.0, self.scene.env.mdp.n_actions - 1.0
        low, high = self.scene.scale(self.quantity)
        if self.rival:  # One colour must mean one number on both boards.
            their_low, their_high = self.rival.scale(self.quantity)
            return min(low, their_low), max(high, their_high)
        return low, high

    def badges(self, in_sight: Indices) -> list[Badge]:
        """The marks that stand out on states. Some are looked for only in the states in sight."""
        return [badge for find in BADGES if (badge := find(self, in_sight))]


def _flagged(display: Display, in_sight: Indices) -> Badge | None:
    if display.flagged is None:
        return None
    return Mark(display.flag_sign, display.flag_meaning, display.flag_brief), display.flagged


def _differing(display: Display, in_sight: Indices) -> Badge | None:
    if not display.rival:
        return None
    ours, theirs = display.scene.arrows(in_sight).shown, display.rival.arrows(in_sight).shown
    differs = np.zeros(display.env.mdp.n_states, bool)
    differs[in_sight] = ours.any(axis=1) & ~(ours & theirs).any(axis=1)
    return DIFFERS, differs


def _departing(display: Display, in_sight: Indices) -> Badge | None:
    departures = display.scene.departures
    return None if departures is None else (DEPARTS, departures > 0)


# Every view and figure draws each of these as a warning. Later ones cover earlier ones.
BADGES: list[Callable[[Display, Indices], Badge | None]] = [_departing, _flagged, _differing]

"""What a view is asked to draw."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..base.arrays import Floats, Indices, Mask
from ..session.snapshot import Quantity, Snapshot
from .palette import Palette, tint

__all__ = ["DrawSpec", "Quantity", "Selection"]


@dataclass(frozen=True)
class Selection:
    """What the user has selected."""

    state: int | None  # None on a cell that holds no state, such as a wall
    layer: int = 0
    cell: tuple[int, int] | None = None  # the row and the column, in a view that has cells


@dataclass(frozen=True, eq=False)
class DrawSpec:
    """A snapshot, which of its quantities to show, and the marks to put on it."""

    snapshot: Snapshot
    palette: Palette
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
    rival: Snapshot | None = None  # a compared run; states where it acts otherwise are flagged
    visits: Floats | None = None  # visits per episode, shown in place of the quantity
    shaded: bool = False  # use shades of one ink, for want of colours or half blocks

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
        return wanted and self.snapshot.offers("time left")

    def numbers(self, states: Indices) -> Floats:
        """The number to show for each of the states."""
        return (
            self.snapshot.numbers(self.quantity, states)
            if self.visits is None
            else self.visits[states]
        )

    @property
    def scale(self) -> tuple[float, float]:
        """The numbers at the two ends of the colour ramp."""
        if self.visits is not None:
            return 0.0, float(self.visits.max())
        if self.quantity == "policy":
            return 0.0, self.snapshot.env.mdp.n_actions - 1.0
        low, high = self.snapshot.scale(self.quantity)
        if self.rival:  # One colour must mean one number on both boards.
            low, high = (
                min(low, self.rival.scale(self.quantity)[0]),
                max(high, self.rival.scale(self.quantity)[1]),
            )
        return low, high

    def tints(self, numbers: Floats) -> Indices:
        """The colour on the ramp for each of the numbers."""
        return tint(np.abs(numbers) if self.quantity == "change" else numbers, *self.scale)

    def flags(self, states: Indices, shown: Mask | None = None) -> Mask:
        """Which of the states are wrong, or differ from the rival's.

        Pass their arrows as `shown` if they are at hand, to save finding them again.
        """
        flagged = np.zeros(len(states), bool) if self.flagged is None else self.flagged[states]
        if self.rival:
            shown = self.snapshot.arrows(states).shown if shown is None else shown
            theirs = self.rival.arrows(states).shown
            flagged |= shown.any(axis=1) & ~(shown & theirs).any(axis=1)
        return flagged

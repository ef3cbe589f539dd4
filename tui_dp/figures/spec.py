"""What a figure is asked to draw."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base.arrays import Floats, Indices, Mask
from ..model.environment import Environment


@dataclass(frozen=True, eq=False)
class FigureSpec:
    """Values and actions on an environment, and perhaps a rollout's path."""

    env: Environment
    values: Floats  # in the user's terms, so they may be costs
    marked: Mask  # the choices to show; a state has several if they tie
    picks: Indices  # for each state, the one among them that the policy takes
    title: str
    meaning: str = "best action"  # what the marked choices are, for the key
    settled: bool = True  # False while ties may only mean that nothing is known yet
    layer: int | None = None  # to show if there is no room for all; by default the start's
    path: Sequence[int] = ()  # the states of a rollout so far; the agent is on the last
    final_values: Floats | None = None  # The scale covers these too, so that frames share it.
    quantity: str = "value"  # what the values are called
    schedule: Indices | None = None  # With a horizon, row k has the choices with k + 1 steps left.
    long_run: Floats | None = None  # the share of time in each state

    @cached_property
    def trapped(self) -> Mask:
        """The states whose value is infinitely bad."""
        trapped: Mask = np.isneginf(self.env.mdp.from_user(self.values))
        return trapped

    @property
    def trapped_words(self) -> str:
        return "trapped (∞)" if self.env.costs else "trapped (−∞)"

    @cached_property
    def acts(self) -> Mask:
        """The states that have an action to show."""
        return self.env.mdp.states_with(self.marked) & ~self.env.mdp.absorbing

    @cached_property
    def tied(self) -> Mask:
        """The states with more than one marked action."""
        return self.acts & (self._marked_counts > 1)

    @cached_property
    def undecided(self) -> Mask:
        """The states where all actions tie, in a run that has not settled or on a fine grid.

        There a cell is too small to mark a tie, and the first action would pass for a choice.
        """
        if self.settled and not self.env.is_continuous:
            return np.zeros_like(self.tied)
        all_marked: Mask = self._marked_counts == np.diff(self.env.mdp.table.first_choice)
        return self.tied & all_marked

    @cached_property
    def _marked_counts(self) -> Indices:
        mdp = self.env.mdp
        return np.bincount(mdp.owner[self.marked], minlength=mdp.n_states)

    @cached_property
    def policy(self) -> Indices:
        """Each state's action, or -1 where there is none to show."""
        return np.where(self.acts & ~self.undecided, self.env.mdp.actions_of(self.picks), -1)

    def actions_at(self, state: int) -> list[int]:
        """The marked actions of one state."""
        mdp = self.env.mdp
        return [int(mdp.action[choice]) for choice in mdp.choices(state) if self.marked[choice]]

    def scale(self, states: Indices) -> tuple[float, float]:
        """A range, never empty, that holds the finite values of these states."""
        values = self.values[states]
        if self.final_values is not None:
            values = np.append(values, self.final_values[states])
        values = values[np.isfinite(values)]
        low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
        # Differences as small as rounding must not be blown up into a shape.
        if high - low <= 1e-9 * abs(high):
            margin = abs(high) / 10 or 1.0
            return low - margin, high + margin
        return low, high

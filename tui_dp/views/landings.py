"""Where a rollout landed on a map whose layers share their cells, such as a track's speeds.

The agent is in another layer at each step, so no one layer explains its path. A cell where it
landed therefore shows the state that it was in there, and the action that it took.
"""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Indices
from ..model.layout import Grid
from .spec import DrawSpec


class Landings(NamedTuple):
    """Each has the shape of a layer."""

    states: Indices  # to show in the cells
    actions: Indices  # the one last taken in each cell, or -1


def shows_landings(spec: DrawSpec, grid: Grid) -> bool:
    """Whether the rollout has made a move, on such a map."""
    return len(spec.trail_actions) > 0 and len(grid.cells) > 1 and grid.is_one_map


def landings(spec: DrawSpec, grid: Grid) -> Landings:
    """The spec's layer, with the latest landing in each cell but the agent's."""
    states = grid.cells[spec.layer]
    if not shows_landings(spec, grid):
        return Landings(states, np.broadcast_to(-1, states.shape))
    states, actions = states.copy(), np.full(states.shape, -1)
    # A long trail repeats its states, and only the latest visit to each counts.
    _, from_end = np.unique(np.asarray(spec.trail)[::-1], return_index=True)
    for step in np.sort(len(spec.trail) - 1 - from_end).tolist():
        state = int(spec.trail[step])
        place = grid.place(state)
        if place and states[place[1:]] != spec.agent:
            states[place[1:]], actions[place[1:]] = state, spec.trail_actions[step]
    return Landings(states, actions)

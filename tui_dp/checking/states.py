"""The states on which people's conventions differ, and which a check therefore leaves out."""

import numpy as np

from ..base.arrays import Mask
from ..model.environment import Environment


def terminal_states(env: Environment) -> Mask:
    """Where an episode ends or has ended, even if the table goes on to list moves from there."""
    terminal = env.mdp.absorbing | env.pays_on_leaving
    lasts = env.mdp.target[env.endings]
    terminal[lasts[~env.acting[lasts]]] = True
    return terminal


def left_out(env: Environment) -> Mask:
    """Terminal states, unless they pay for being left; and cells like the cliff."""
    unvisited, grid = terminal_states(env), env.grid
    if grid and grid.tiles is not None:
        special = np.array([tile.kind != "floor" for tile in grid.legend])[grid.tiles]
        unvisited[grid.cells[special & (grid.cells >= 0)]] = True
    return unvisited & ~env.acting

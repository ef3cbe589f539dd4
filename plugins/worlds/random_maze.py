"""Random mazes."""

import random

import numpy as np

import tui_dp

from .world import check_chance, check_size


def generate(width: int, height: int, seed: int, loops: float = 0.0) -> str:
    """A walled maze in which every cell can be reached.

    loops: The share of inner walls to knock through. With 0 there is only one way.
    """
    check_size(height, width)
    check_chance("loops", loops)
    if min(width, height) < 3 or max(width, height) < 4:
        raise tui_dp.InputError("a maze needs at least 4x3 tiles, its outer wall included.")
    rng, tiles = random.Random(seed), bytearray(b"#" * (width * height))
    # Rooms stand at odd rows and columns. Dig on from the newest room that has a closed neighbour.
    unvisited = np.zeros((height + 2, width), bool)
    unvisited[1 : height - 1 : 2, 1 : width - 1 : 2] = True
    closed, trail = bytearray(unvisited.tobytes()), [width + 1]
    closed[width + 1], tiles[width + 1] = False, ord(".")
    while trail:
        room = trail[-1]
        if ways := [
            way
            for way in (-1, 1, -width, width)
            if closed[room + 2 * way] and (abs(way) > 1 or 0 < room % width + 2 * way < width)
        ]:
            way = rng.choice(ways)
            tiles[room + way] = tiles[room + 2 * way] = ord(".")
            closed[room + 2 * way] = False
            trail.append(room + 2 * way)
        else:
            trail.pop()
    grid = np.frombuffer(tiles, "S1").reshape(height, width)
    if loops:
        between = np.add.outer(np.arange(height), np.arange(width)) % 2 == 1
        knocked = between & (np.random.default_rng(abs(seed)).random(grid.shape) < loops)
        grid[1:-1, 1:-1][knocked[1:-1, 1:-1]] = b"."
    # An even size leaves a spare row or column, which widens the last rooms.
    if width % 2 == 0:
        grid[:, -2] = grid[:, -3]
    if height % 2 == 0:
        grid[-2] = grid[-3]
    grid[1, 1], grid[-2, -2] = b"S", b"G"
    return "".join(row.tobytes().decode() + "\n" for row in grid)

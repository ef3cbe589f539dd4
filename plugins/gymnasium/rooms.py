"""MiniGrid's room as a board, with a layer for each heading and each arrangement of its things."""

from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from tui_dp import Grid, Tile

from .real import hashable

HEADINGS = ("east →", "south ↓", "west ←", "north ↑")
MAX_CELLS = 5_000_000
WALL = Tile()
FLOOR = Tile(glyph=" ")  # Unlike a wall, it is drawn as floor even where no state is.
EXITS = {"goal": Tile("goal", "G", "goal"), "lava": Tile("lava", "L", "trap")}


class RoomContents(NamedTuple):
    """All of a state but where the agent is, and which way it faces."""

    tiles: tuple[tuple[Tile, ...], ...]
    things: tuple[str, ...]  # each thing that can move or change, in words


class Rooms:
    """Names MiniGrid's states by the room's contents, the heading, the row and the column."""

    def __init__(self) -> None:
        self._scenes: dict[RoomContents, int] = {}

    def state(self, core: Any, observation: Any) -> Hashable:
        """MiniGrid shows only a part of its state, so that is read from the room itself."""
        if not is_minigrid(core):
            return hashable(observation)
        scene = self._scenes.setdefault(_scene(core), len(self._scenes))
        column, row = core.agent_pos
        return scene, int(core.agent_dir), int(row), int(column)

    def grid(self, places: Sequence[Any]) -> Grid | None:
        """The board of these states, or None if they are not MiniGrid's or it would be huge."""
        if not self._scenes:
            return None
        scenes, layers = list(self._scenes), sorted({place[:2] for place in places})
        shape = len(layers), len(scenes[0].tiles), len(scenes[0].tiles[0])
        if np.prod(shape) > MAX_CELLS:
            return None
        cells, numbers = np.full(shape, -1, np.int32), {key: n for n, key in enumerate(layers)}
        for state, (scene, heading, row, column) in enumerate(places):
            cells[numbers[scene, heading], row, column] = state
        legend = {WALL: 0}
        codes = [
            [[legend.setdefault(tile, len(legend)) for tile in row] for row in scene.tiles]
            for scene in scenes
        ]
        tiles = np.array(codes, np.int32)[[scene for scene, _ in layers]]
        fixed = set(scenes[0].things).intersection(*(scene.things for scene in scenes))
        names = []
        for scene, heading in layers:
            changing = [thing for thing in scenes[scene].things if thing not in fixed]
            names.append(", ".join([f"facing {HEADINGS[heading]}", *changing]))
        return Grid(cells, tiles, list(legend), layers=names)


def is_minigrid(core: Any) -> bool:
    return _is_minigrid_class(type(core))  # type: ignore[arg-type]


@lru_cache(64)
def _is_minigrid_class(kind: type) -> bool:
    return any(base.__name__ == "MiniGridEnv" for base in kind.__mro__)


def _scene(core: Any) -> RoomContents:
    things = [f"carrying the {_name(core.carrying)}"] if core.carrying else []
    rows = []
    for row in range(core.grid.height):
        contents = [core.grid.get(column, row) for column in range(core.grid.width)]
        rows.append(tuple(map(_tile, contents)))
        for column, thing in enumerate(contents):
            if thing and thing.type == "door":
                things.append(f"{_name(thing)} {_door_state(thing)}")
            elif thing and thing.type in ("key", "ball", "box"):
                things.append(f"{_name(thing)} at {row},{column}")
    return RoomContents(tuple(rows), tuple(things))


def _tile(thing: Any) -> Tile:
    if thing is None or thing.type == "floor":
        return FLOOR
    if thing.type == "wall":
        return WALL
    if thing.type == "door":
        return Tile(f"{_door_state(thing)} door", "d" if thing.is_open else "D")
    glyph = "O" if thing.type == "ball" else thing.type[0].upper()
    return EXITS.get(thing.type) or Tile(_name(thing), glyph)


def _name(thing: Any) -> str:
    return f"{thing.color} {thing.type}"


def _door_state(door: Any) -> str:
    return "open" if door.is_open else "locked" if door.is_locked else "closed"

"""Where states are drawn."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from typing import Any, Literal, NamedTuple

import numpy as np

from ..base.arrays import Floats, Indices, Mask
from ..base.errors import ModelError
from .mdp import MDP

MAX_CELLS = 25_000_000
MOVES = {
    "←": (0, -1), "↓": (1, 0), "→": (0, 1), "↑": (-1, 0),
    "↖": (-1, -1), "↗": (-1, 1), "↙": (1, -1), "↘": (1, 1),
}  # fmt: skip
ARROWS = {
    "left": "←", "down": "↓", "right": "→", "up": "↑",
    "west": "←", "south": "↓", "east": "→", "north": "↑",
    "up-left": "↖", "up-right": "↗", "down-left": "↙", "down-right": "↘",
}  # fmt: skip

DECIMALS = 12  # Numbers that agree this far, such as 0.1 + 0.2 and 0.3, are one number.
MAX_STRETCH = 4  # Gaps may make a side at most so many times as long.


class Tile(NamedTuple):
    """How a cell looks. Goals and traps show their name in place of a value."""

    name: str = ""
    glyph: str = ""
    kind: Literal["floor", "goal", "trap"] = "floor"


class Axis(NamedTuple):
    title: str
    labels: Sequence[Any]  # A grid turns them into text.


@dataclass(frozen=True, eq=False)
class Grid:
    """States on cells. Several layers stack states that share a cell."""

    cells: Indices  # (layers, rows, columns): a state's position, or -1 for a wall
    tiles: Indices | None = None  # of the same shape: positions in `legend`
    legend: Sequence[Tile] = (Tile(),)
    glyphs: Mapping[Any, str] = field(default_factory=dict)  # by action; see `glyph`
    layers: Sequence[str] = ()
    wall_right: Mask | None = None  # (rows, columns): thin walls between cells
    wall_below: Mask | None = None
    axes: tuple[Axis, Axis] | None = None  # of rows and columns; makes the grid a chart of actions
    upward: bool = False  # draws row 0 at the bottom
    action_meaning: str = ""  # what the number means, for a chart whose actions are numbers

    def __post_init__(self) -> None:
        """Labels are often given as numbers, but all that draws or stores them needs text."""
        object.__setattr__(self, "layers", _as_text(self.layers))
        if self.axes:
            axes = tuple(Axis(str(title), _as_text(labels)) for title, labels in self.axes)
            object.__setattr__(self, "axes", axes)

    @classmethod
    def of(
        cls,
        mdp: MDP,
        cell: Callable[[Any], Sequence[Any] | None] = lambda state: state,
        tiles: Mapping[Any, Tile] | None = None,
        **options: Any,
    ) -> Grid:
        """Put each state on `cell(state)`: (row, column), (row, column, layer), or None.

        Whole numbers count from 0, or from the least if that is negative. Fractions go in order.
        `tiles` are by cell too. One with no layer lies on all, but is a goal or a trap only where
        the episode is over, if that differs between them.
        """
        wanted: dict[int, tuple[Any, Any, Any]] = {}
        faults = []
        for state, name in enumerate(mdp.states):
            if (where := cell(name)) is None:
                continue
            if not _is_cell(where):
                faults.append(f"state {name!r}: {where!r} is not a row and a column, as numbers.")
                continue
            wanted[state] = (tuple(where[2:]), where[0], where[1])
        layers = _numbered([layer for layer, _, _ in wanted.values()])
        tiles = tiles or {}
        faults += [f"the tile at {at!r} is not on a cell." for at in tiles if not _is_cell(at)]
        if faults or not wanted:
            raise ModelError(faults[:50] or ["the layout gives no state a cell."])
        if astray := [at for at in tiles if at[2:] and tuple(at[2:]) not in layers]:
            raise ModelError([f"the tile at {at!r} is on no state's layer." for at in astray[:50]])
        used = [*(where[1:] for where in wanted.values()), *tiles]
        rows, columns = (_positions({where[side] for where in used}) for side in (0, 1))
        places: dict[tuple[int, int, int], int] = {}
        for state, (layer, row, column) in wanted.items():
            place = (layers[layer], rows[row], columns[column])
            if (other := places.setdefault(place, state)) != state:
                name, owner = mdp.states[state], mdp.states[other]
                faults.append(f"state {name!r}: its cell is taken by state {owner!r}.")
        if faults:
            raise ModelError(faults[:50])
        shape = len(layers), max(rows.values()) + 1, max(columns.values()) + 1
        if np.prod(shape, dtype=float) > MAX_CELLS:
            raise ModelError([f"the layout has more than the limit of {MAX_CELLS:,} cells."])
        cells, drawn = np.full(shape, -1, np.int32), np.zeros(shape, np.int32)
        cells[tuple(np.array(list(places)).T)] = list(places.values())
        legend = {Tile(): 0}
        for at in sorted(tiles, key=len):  # One layer's own tile goes on top.
            tile, row, column = tiles[at], rows[at[0]], columns[at[1]]
            on = layers[tuple(at[2:])] if at[2:] else slice(None)
            drawn[on, row, column] = legend.setdefault(tile, len(legend))
            stack = cells[:, row, column]
            over = (stack >= 0) & mdp.absorbing[stack]
            if not at[2:] and over.any() and (live := (stack >= 0) & ~over).any():
                plain = tile._replace(kind="floor")
                drawn[live, row, column] = legend.setdefault(plain, len(legend))
        if len(layers) > 1:
            options.setdefault("layers", [", ".join(map(str, layer)) for layer in layers])  # type: ignore[call-overload]
        return cls(cells, drawn, tuple(legend), **options)

    @property
    def inner_walls(self) -> tuple[Mask, Mask]:
        """The thin walls right of and below each cell, less the map's edge, which is not drawn."""
        right, below = (
            np.zeros(self.shape, bool) if walls is None else walls.copy()
            for walls in (self.wall_right, self.wall_below)
        )
        right[:, -1] = below[0 if self.upward else -1] = False
        return right, below

    @property
    def shape(self) -> tuple[int, int]:
        return self.cells.shape[1], self.cells.shape[2]

    @cached_property
    def is_one_map(self) -> bool:
        """Whether every layer has the same walls and tiles, as a track has at each speed."""
        if self.tiles is None or self.axes:
            return False
        walls = self.cells < 0
        return bool((walls == walls[0]).all() and (self.tiles == self.tiles[0]).all())

    def glyph(self, action: Hashable) -> str:
        """An action named after a direction gets its arrow, and any other its name."""
        return self.glyphs.get(action) or ARROWS.get(str(action).lower(), str(action))

    @cached_property
    def _places(self) -> Indices:
        flat = self.cells.ravel()
        places = np.full(flat.max() + 2, -1)
        places[flat] = np.arange(len(flat))
        places[-1] = -1
        return places

    def place(self, state: int) -> tuple[int, int, int] | None:
        """A state's layer, row and column, if it is drawn."""
        layer, row, column = self.places(np.array([state]))
        return (int(layer[0]), int(row[0]), int(column[0])) if len(layer) else None

    def places(self, states: Indices) -> tuple[Indices, ...]:
        """The layers, rows and columns of those of the states that are drawn."""
        flat = self._places[np.minimum(states, len(self._places) - 1)]
        return np.unravel_index(flat[flat >= 0], self.cells.shape)

    def tile(self, state: int) -> Tile:
        """The tile under a state, or plain floor if it has none."""
        place = self.place(state)
        return Tile() if place is None or self.tiles is None else self.legend[self.tiles[place]]

    def faults(self, mdp: MDP) -> list[str]:
        """The ways in which this grid does not fit the model."""
        if self.cells.ndim != 3 or not self.cells.size:
            return [
                f"the layout's cells have shape {self.cells.shape}, not (layers, rows, columns)."
            ]
        if not -1 <= self.cells.min() <= self.cells.max() < mdp.n_states:
            return [f"the layout names a state beyond the model's {mdp.n_states}."]
        rows, columns = self.axes or (None, None)
        misfits = {
            "tiles": self.tiles is not None
            and (self.tiles.shape != self.cells.shape or self.tiles.max() >= len(self.legend)),
            "layers": len(self.layers) not in (0, len(self.cells)),
            "walls": any(
                walls is not None and walls.shape != self.shape
                for walls in (self.wall_right, self.wall_below)
            ),
            "axes": rows and columns and (len(rows.labels), len(columns.labels)) != self.shape,
        }
        twice = np.flatnonzero(np.bincount(self.cells.ravel() + 1)[1:] > 1)[:50]
        return [
            *(f"the layout's {part} do not fit its cells." for part in misfits if misfits[part]),
            *(f"state {mdp.states[state]!r} is on more than one cell." for state in twice),
            *(f"the layout has a glyph for {a!r}, which is no action." for a in self.glyphs
              if a not in mdp.actions),
        ]  # fmt: skip


def _as_text(labels: Sequence[Any]) -> list[str]:
    return [f"{label:g}" if isinstance(label, float) else str(label) for label in labels]


def _is_cell(where: Any) -> bool:
    return (
        isinstance(where, tuple | list)
        and len(where) >= 2
        and all(isinstance(part, int | Real) and math.isfinite(part) for part in where[:2])
    )


def _numbered(layers: list[tuple[Any, ...]]) -> dict[Hashable, int]:
    """Layers that are numbers go in order, and others as they are met."""
    distinct = list(dict.fromkeys(layers))
    if all(isinstance(part, Real | np.bool_) for layer in distinct for part in layer):
        distinct.sort()
    return {layer: number for number, layer in enumerate(distinct)}


def _positions(coordinates: set[Any]) -> dict[Any, int]:
    """The row, or the column, of each coordinate."""
    if all(coordinate == int(coordinate) for coordinate in coordinates):
        first = min(0, *map(int, coordinates))
        return {coordinate: int(coordinate) - first for coordinate in coordinates}
    positions = spaced(np.array(list(coordinates), float)).positions
    return dict(zip(coordinates, positions.tolist(), strict=True))


class Plot(NamedTuple):
    """States along a line, with their values and best actions plotted above it."""

    states: str = "state"
    actions: str = "action"


class Spacing(NamedTuple):
    marks: Floats  # the number at each position, rising
    positions: Indices  # of each number that was given


def spaced(numbers: Floats) -> Spacing:
    """Put finite numbers in order.

    Numbers that lie on equal steps keep their gaps, so that shapes stay true. Others go side by
    side.
    """
    marks, ranks = np.unique(numbers.round(DECIMALS) + 0.0, return_inverse=True)  # No -0.0.
    if len(marks) < 3:
        return Spacing(marks, ranks)
    steps = (marks - marks[0]) / np.diff(marks).min()
    if steps[-1] >= MAX_STRETCH * len(marks) or np.abs(steps - steps.round()).max() > 1e-3:
        return Spacing(marks, ranks)
    positions = steps.round().astype(int)
    filled = np.linspace(marks[0], marks[-1], positions[-1] + 1).round(DECIMALS) + 0.0
    filled[positions] = marks
    return Spacing(filled, positions[ranks])

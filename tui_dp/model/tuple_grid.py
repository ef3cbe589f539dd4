"""A grid for a model with no layout, whose states are tuples of numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, combinations
from math import prod
from numbers import Real
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..base.arrays import Floats, Indices, entries_of
from .layout import ARROWS, MAX_CELLS, Axis, Grid, spaced
from .mdp import MDP

MAX_OTHER_STATES = 3  # states that are not such tuples, such as "end". They get no cell.
MAX_CELLS_PER_STATE = 20  # A grid that is emptier than this shows no shape.
MAX_PARTS = 12


@dataclass(frozen=True, eq=False)
class TupleGrid(Grid):
    """Two parts of the states run along the axes. Each layer is one setting of the others."""

    parts: tuple[int, int] = (0, 1)  # those of the rows and of the columns
    sliders: tuple[Axis, ...] = ()  # the other parts
    settings: tuple[Indices, ...] = ()  # for each slider, its position in each layer


class Parts(NamedTuple):
    """The states that are tuples of numbers, taken apart."""

    states: Indices
    axes: list[Axis]  # for each part, its name and its numbers in order
    positions: list[Indices]  # for each part, where each of the states lies on its axis
    rises: list[float]  # for each part, how far the actions called up move along it, in all


# Reading a million names takes a while, and every new view of the model needs them.
_parts: WeakKeyDictionary[MDP, Parts | None] = WeakKeyDictionary()
_grids: WeakKeyDictionary[MDP, dict[tuple[int, int], TupleGrid | None]] = WeakKeyDictionary()


def tuple_grid(mdp: MDP, parts: tuple[int, int] | None = None) -> TupleGrid | None:
    """A grid whose rows and columns are these two parts of the states.

    By default they are the two with the most values. An action called up leads up the grid. Gives
    None if the states are not tuples of numbers, or if the grid would be too large or too empty.
    """
    if not (found := _parts_of(mdp)):
        return None
    if parts is None:
        by_size = sorted(range(len(found.axes)), key=lambda part: -len(found.axes[part].labels))
        first, second = sorted(by_size[:2])
        is_turned = abs(found.rises[second]) > abs(found.rises[first])
        parts = (second, first) if is_turned else (first, second)
    grids = _grids.setdefault(mdp, {})
    if parts not in grids:
        grids[parts] = _grid(found, *parts) if max(parts) < len(found.axes) else None
    return grids[parts]


def turned_grid(mdp: MDP, grid: TupleGrid) -> TupleGrid:
    """The grid over the next pair of parts that has one. After all pairs come their mirrors."""
    pairs = list(combinations(range(2 + len(grid.sliders)), 2))
    pairs += [(across, up) for up, across in pairs]
    after = pairs.index(grid.parts) + 1
    grids = (tuple_grid(mdp, pair) for pair in pairs[after:] + pairs[:after])
    return next(filter(None, grids))


def _parts_of(mdp: MDP) -> Parts | None:
    """The parts of the states, or None unless nearly all are tuples of two or more numbers."""
    if mdp not in _parts:
        _parts[mdp] = _find_parts(mdp)
    return _parts[mdp]


def _find_parts(mdp: MDP) -> Parts | None:
    names = mdp.states
    first_few = [names[state] for state in range(min(len(names), MAX_OTHER_STATES + 1))]
    samples = [name for name in first_few if isinstance(name, tuple) and _all_numbers(name)]
    if not samples or not 2 <= len(sample := samples[-1]) <= MAX_PARTS:
        return None
    alike = np.array([isinstance(name, tuple) and len(name) == len(sample) for name in names])
    tuples: list[Any] = [name for name, fits in zip(names, alike.tolist(), strict=True) if fits]
    numbers = _as_numbers(tuples, len(sample))
    # Beyond 2**53, floats cannot tell neighbouring whole numbers apart.
    finite = (np.abs(numbers) < 2**53).all(axis=1)
    states = np.flatnonzero(alike)[finite]
    if len(names) - len(states) > min(MAX_OTHER_STATES, len(states) // 2):
        return None
    titles = getattr(sample, "_fields", [f"part {part + 1}" for part in range(len(sample))])
    axes, positions = [], []
    for title, example, column in zip(titles, sample, numbers[finite].T, strict=True):
        spacing = spaced(column)
        axes.append(Axis(title, _labels(spacing.marks, example)))
        positions.append(spacing.positions)
    return Parts(states, axes, positions, _rises(mdp, states, positions))


def _rises(mdp: MDP, states: Indices, positions: list[Indices]) -> list[float]:
    is_up = np.array([ARROWS.get(str(action).lower()) == "↑" for action in mdp.actions], bool)
    outcomes, counts = entries_of(mdp.table.first_outcome, np.flatnonzero(is_up[mdp.action]))
    here, there = np.repeat(mdp.owner[is_up[mdp.action]], counts), mdp.table.successor[outcomes]
    places, rises = np.full(mdp.n_states + 1, np.nan), []
    for along in positions:
        places[states] = along
        moves = places[there] - places[here]
        is_step = np.abs(moves) == 1  # A longer move may be a jump back to the start.
        rises.append(float(moves[is_step] @ mdp.table.probability[outcomes][is_step]))
    return rises


def _all_numbers(name: tuple[Any, ...]) -> bool:
    return all(isinstance(part, Real | np.bool_) for part in name)


def _as_numbers(tuples: list[Any], length: int) -> Floats:
    """A row for each tuple. It is NaN if a part is not a number."""
    kinds = set(map(type, chain.from_iterable(tuples)))
    if not all(issubclass(kind, Real | np.bool_) for kind in kinds):
        tuples = [name if _all_numbers(name) else (np.nan,) * length for name in tuples]
    try:
        return np.fromiter(chain.from_iterable(tuples), float).reshape(-1, length)
    except OverflowError:
        return np.full((len(tuples), length), np.nan)


def _labels(marks: Floats, example: object) -> list[str]:
    """The numbers as text, with as few digits as tell them apart."""
    if isinstance(example, bool | np.bool_) and set(marks.tolist()) <= {0, 1}:
        return [str(bool(mark)) for mark in marks]
    for digits in range(4, 18):
        labels = [f"{n:.0f}" if n.is_integer() else f"{n:.{digits}g}" for n in marks.tolist()]
        if len(set(labels)) == len(labels):
            break
    return labels


def _grid(parts: Parts, up: int, across: int) -> TupleGrid | None:
    others = [part for part in range(len(parts.axes)) if part not in (up, across)]
    layer = np.zeros(len(parts.states), int)
    for part in others:  # Only the settings that some state has get a layer.
        combined = layer * len(parts.axes[part].labels) + parts.positions[part]
        layer = np.unique(combined, return_inverse=True)[1]
    shape = int(layer.max()) + 1, len(parts.axes[up].labels), len(parts.axes[across].labels)
    if min(shape[1:]) < 2 or prod(shape) > min(MAX_CELLS, MAX_CELLS_PER_STATE * len(parts.states)):
        return None
    cells = np.full(shape, -1, np.int32)
    cells[layer, parts.positions[up], parts.positions[across]] = parts.states
    if np.count_nonzero(cells >= 0) < len(parts.states):  # Some differ only by rounding.
        return None
    examples = np.unique(layer, return_index=True)[1]
    sliders = tuple(parts.axes[part] for part in others)
    settings = tuple(parts.positions[part][examples] for part in others)
    return TupleGrid(
        cells,
        layers=_layer_names(sliders, settings),
        axes=(parts.axes[up], parts.axes[across]),
        upward=parts.rises[up] >= 0,
        parts=(up, across),
        sliders=sliders,
        settings=settings,
    )


def _layer_names(sliders: Sequence[Axis], settings: Sequence[Indices]) -> list[str]:
    phrases = [
        [f"{slider.title} = {slider.labels[position]}" for position in positions.tolist()]
        for slider, positions in zip(sliders, settings, strict=True)
    ]
    return [", ".join(layer) for layer in zip(*phrases, strict=True)]

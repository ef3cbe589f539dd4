"""Which picture suits an environment, and where its states lie in it."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Floats, Indices
from ..model.environment import Environment
from ..model.layout import Grid, Plot
from ..model.mdp import MDP
from ..model.number_line import number_line
from ..model.tuple_grid import tuple_grid

MOST_CARDS = 32
MOST_CHOICES = 2000  # on cards, where every frame goes through them all in Python


class Picture(NamedTuple):
    """One way to show states, and the classes that draw it.

    They are named as `file.Class`, so that only those in use are imported.
    """

    suits: Callable[[Environment], bool]
    view: str  # in `views`
    figure: str  # in `figures`


def _is_board(env: Environment) -> bool:
    return env.grid is not None and not env.grid.axes


def _has_axes(env: Environment) -> bool:
    return grid_of(env) is not None


def _is_continuous(env: Environment) -> bool:
    return env.is_continuous and _has_axes(env)


def is_line(env: Environment) -> bool:
    return isinstance(env.layout, Plot) or number_line(env.mdp) is not None


def _is_small(env: Environment) -> bool:
    return env.mdp.n_states <= MOST_CARDS and env.mdp.n_choices <= MOST_CHOICES


TABLE = Picture(lambda env: True, view="table.TableView", figure="bars.Bars")

# An environment gets the first that suits it.
PICTURES = [
    Picture(_is_board, view="board.BoardView", figure="board.Board"),
    Picture(_is_continuous, view="map.MapView", figure="maps.HeatMap"),
    Picture(_has_axes, view="map.MapView", figure="maps.PolicyMap"),
    Picture(is_line, view="plot.PlotView", figure="line.LinePlot"),
    Picture(_is_small, view="cards.CardsView", figure="bars.Bars"),
    TABLE,
]


def picture_for(env: Environment) -> Picture:
    return next(picture for picture in PICTURES if picture.suits(env))


def class_named(package: str, name: str) -> Any:
    """The class or function that a table names as `file.name`, from a package above this one."""
    file, _, kind = name.rpartition(".")
    return getattr(import_module(f"tui_dp.{package}.{file}"), kind)


def grid_of(env: Environment) -> Grid | None:
    """The layout's grid, or else the one that tuples of numbers get."""
    return tuple_grid(env.mdp) if env.layout is None else env.grid


def required_grid(env: Environment) -> Grid:
    """The grid of an environment whose picture has one."""
    grid = grid_of(env)
    assert grid
    return grid


def axis_names(env: Environment) -> Plot:
    """What the states and the actions are called."""
    return env.layout if isinstance(env.layout, Plot) else Plot()


class StateLine:
    """The states from left to right. If they are not numbers, they keep the model's order."""

    def __init__(self, mdp: MDP) -> None:
        numbers = number_line(mdp)
        self.mdp, self.numeric = mdp, numbers is not None
        self.place_of = np.arange(mdp.n_states, dtype=float) if numbers is None else numbers
        # Named terminal states have NaN, which sorts last: they come after the end of the line.
        self.order: Indices = np.argsort(self.place_of, kind="stable")
        self.length = int(np.count_nonzero(~np.isnan(self.place_of)))
        self.places: Floats = self.place_of[self.order[: self.length]]

    @cached_property
    def rank_of(self) -> Indices:
        """Each state's position in `order`."""
        ranks = np.empty_like(self.order)
        ranks[self.order] = np.arange(len(ranks))
        return ranks

    @cached_property
    def in_order(self) -> bool:
        """Whether the model lists its states from left to right."""
        return bool((np.diff(self.order) == 1).all())

    @cached_property
    def whole(self) -> bool:
        """Whether all the places are whole numbers."""
        return bool((self.places == self.places.round()).all())

    @property
    def named_ends(self) -> list[int]:
        """The terminal states that have no place on the line."""
        return list(self.order[self.length :].tolist())


def listing_order(mdp: MDP) -> list[int]:
    """Numbers and tuples in rising order, and other states as the model lists them."""
    names: list[Any] = list(mdp.states)
    if all(isinstance(name, tuple) for name in names):
        with suppress(TypeError):  # Their parts may be of kinds that have no order.
            return sorted(range(len(names)), key=names.__getitem__)
    return list(StateLine(mdp).order.tolist())

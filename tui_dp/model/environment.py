"""An MDP, with what is needed to show it and run it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral, Real
from pathlib import Path
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from ..base.arrays import Floats, Indices, Mask, frozen
from ..base.errors import InputError, ModelError
from . import graph
from .initial_values import as_initial_values
from .layout import Grid, Plot
from .mdp import MDP
from .table import ROUNDING, SUM_TOLERANCE
from .tuple_grid import tuple_grid


class Simulator(Protocol):
    """The real thing that a model describes. States and actions are positions in the model.

    It gives a cost as a negative reward. It may also have `states_of(observation)`,
    `observation_of(state)` and `real_action(action)`, so that agents and `Solution.act` use its
    observations and actions. An approximation's may have `neighbours()`: the positions of the
    states around the real one, and their weights, by which rollouts interpolate the Q-values.
    """

    def reset(self, seed: int) -> int:
        """Begin an episode, and give its first state."""

    def step(self, action: int) -> tuple[int, float, bool]:
        """The next state, the reward, and whether the episode has ended."""

    def jump(self, state: int) -> bool:
        """Move to `state` after a reset. False if that is not possible."""


@runtime_checkable
class Interpolating(Protocol):
    """A `Simulator` whose own state lies between the model's, of which it gives the nearest."""

    def neighbours(self) -> tuple[Indices, Floats]:
        """The model's states around its own, and their weights, which add up to 1."""


@runtime_checkable
class Observing(Protocol):
    """A `Simulator` of a real environment, which has observations and actions of its own."""

    def states_of(self, observation: Any) -> tuple[Indices, Floats]:
        """The one state that shows this, or those around it, with weights. Raises InputError."""

    def observation_of(self, state: int) -> Any:
        """What the environment shows in this state."""

    def real_action(self, action: int) -> Any:
        """What the environment's `step` takes for this action."""


class Editor(Protocol):
    """A map that can be painted on. It is immutable, so undoing is keeping the old one.

    It may also have `original` (a `File`) and `patched()` (bytes or None), with which the app then
    saves, `strokes_to(other)`, and `rules()`, the values in force by the names of their settings.
    """

    @property
    def brushes(self) -> Sequence[str]:
        """The tiles that can be painted. The one called "reward" takes a number."""

    def paint(self, row: int, column: int, brush: str, reward: float) -> Editor:
        """A copy of the map with this cell painted."""

    def environment(self) -> Environment:
        """The environment that the map now describes."""

    def text(self, suffix: str, gamma: float) -> str:
        """The contents of a file with this suffix that reads back as the same model."""


class Wins(NamedTuple):
    """Every way to succeed, by position in the model."""

    endings: Indices  # outcomes, in rising order
    starts: Indices  # terminal states in which an episode may start, and has then won


@dataclass(frozen=True, eq=False, repr=False)
class Environment:
    """A model with its start, gamma and picture. Raises InputError if a part does not fit."""

    mdp: MDP
    start: Any = None  # a state, a list of them, or chances by state; by default the first state
    gamma: float = 0.99
    step_limit: int | None = None
    success: Callable[[Any, float], bool] | NDArray[Any] | Wins | None = None  # see `wins`
    layout: Grid | Plot | None = None
    policy: Any = None  # where policy evaluation and policy iteration start
    simulator: Simulator | None = None
    editor: Editor | None = None
    name: str = "model"
    notes: Sequence[str] = ()  # what the user should know, such as how a file was read
    source: str | None = None  # the ENV and settings that load this environment again
    settings: Mapping[str, Any] = field(default_factory=dict)
    form: Mapping[str, Any] = field(default_factory=dict)  # describes each possible setting
    path: Path | None = None  # the file behind it
    costs: bool = False  # The model's rewards are costs, so less is better.
    horizon: int | None = None  # how many steps count, unless the user says otherwise
    initial_values: Any = None  # where sweeps start; with a horizon, what is paid at its end
    approximation: str = ""  # If the model only stands in for the real thing, a few words on how.

    def __post_init__(self) -> None:
        if not isinstance(self.mdp, MDP):
            raise InputError(f"an Environment needs an MDP, not {type(self.mdp).__name__}.")
        if self.costs or self.mdp.costs:
            object.__setattr__(self, "mdp", self.mdp.as_costs())
            object.__setattr__(self, "costs", True)
        checked_gamma(self.gamma)
        for what, count in (("step limit", self.step_limit), ("horizon", self.horizon)):
            if count is not None and not (isinstance(count, Integral) and count > 0):
                raise InputError(f"the {what} must be a whole number above 0, not {count!r}.")
        if self.layout is not None and not isinstance(self.layout, Grid | Plot):
            raise InputError(
                f"a layout must be a Grid or a Plot, not {type(self.layout).__name__}."
            )
        success = self.success
        if isinstance(success, np.ndarray):
            fits = success.shape == (self.mdp.n_states,)
        else:
            fits = success is None or isinstance(success, Wins) or callable(success)
        if not fits:
            raise InputError("success must be a function, or a mask with an entry for each state.")
        if self.grid and (faults := self.grid.faults(self.mdp)):
            raise ModelError(faults)
        if self.start is not None:
            _ = self.start_chances
        _ = self.starting_values

    def __repr__(self) -> str:
        note = self.approximation and f", approximation={self.approximation!r}"
        return f"Environment({self.name!r}, {self.mdp!r}, gamma={self.gamma}{note})"

    @cached_property
    def is_continuous(self) -> bool:
        """Whether this is an approximation whose real states lie between those of the model."""
        if self.approximation and self.simulator:
            return isinstance(self.simulator, Interpolating)
        is_board = self.grid is not None and not self.grid.axes
        return bool(self.approximation) and not is_board

    @property
    def grid(self) -> Grid | None:
        return self.layout if isinstance(self.layout, Grid) else None

    @cached_property
    def start_chances(self) -> Floats:
        start, chances = self.start, np.zeros(self.mdp.n_states)
        if isinstance(start, list):
            start = dict.fromkeys(start, 1 / max(len(set(start)), 1))
        if isinstance(start, Mapping):
            chances = self.mdp.by_state(start)
        elif isinstance(start, np.ndarray):
            if start.shape != chances.shape:
                raise ModelError([f"the start has {start.size} chances for {len(chances)} states."])
            chances[:] = start
        else:
            chances[0 if start is None else self.mdp.index(start)] = 1
        chances[(chances < 0) & (chances >= -ROUNDING)] = 0
        if not (chances.min() >= 0 and abs(chances.sum() - 1) <= SUM_TOLERANCE):
            said = f"must be from 0 to 1 and add up to 1; they add up to {chances.sum():.9g}."
            raise ModelError([f"the chances of the start {said}"])
        chances /= chances.sum()
        return frozen(chances)

    @cached_property
    def starting_values(self) -> Floats | None:
        """`initial_values` as the solvers take them."""
        given = self.initial_values
        return None if given is None else as_initial_values(self.mdp, given)

    @cached_property
    def first_state(self) -> int:
        """The likeliest start."""
        return int(self.start_chances.argmax())

    @property
    def first_layer(self) -> int:
        """The start's layer, in the layout or else in the grid that tuples of numbers get."""
        grid = tuple_grid(self.mdp) if self.layout is None else self.grid
        place = grid and grid.place(self.first_state)
        return place[0] if place else 0

    @cached_property
    def remarks(self) -> list[str]:
        """The notes, and a warning if episodes cannot succeed."""
        marked = (
            isinstance(self.success, np.ndarray)
            and self.success.dtype == bool
            and self.success.any()
        )
        if marked and not self.can_succeed:
            return [*self.notes, "no goal can be reached from the start"]
        return list(self.notes)

    def at_start(self, values: Floats) -> float:
        """The average over the start states."""
        starts = np.flatnonzero(self.start_chances)
        return float((self.start_chances[starts] * values[starts]).sum())

    @cached_property
    def acting(self) -> Mask:
        """The states where some episode acts."""
        return frozen(graph.reachable(self.mdp, self.start_chances > 0) & ~self.mdp.absorbing)

    @cached_property
    def numbered(self) -> Mask:
        """The states whose values are worth showing: also floor that the start is cut off from."""
        grid, numbered = self.grid, self.acting.copy()
        if grid and grid.tiles is not None and len(grid.cells) == 1:
            floor = np.array([tile.kind == "floor" for tile in grid.legend])[grid.tiles]
            numbered[grid.cells[floor & (grid.cells >= 0)]] = True
        return frozen(numbered)

    @cached_property
    def endings(self) -> Indices:
        """The outcomes with which some episode ends."""
        endings = self.mdp.endings
        return endings[self.acting[self.mdp.owner[self.mdp.choice_of(endings)]]]

    @cached_property
    def terminal_starts(self) -> Indices:
        """The start states in which an episode is over before its first step."""
        starts = np.flatnonzero(self.start_chances)
        return starts[self.mdp.absorbing[starts]]

    @property
    def defines_win(self) -> bool:
        """Whether the model says what a win is. A tile's kind does not: it is only a look."""
        return self.success is not None

    @property
    def can_end(self) -> bool:
        return len(self.endings) > 0 or len(self.terminal_starts) > 0

    @property
    def can_succeed(self) -> bool:
        last_to_act = self.mdp.owner[self.mdp.choice_of(self.successes)]
        return bool(self.acting[last_to_act].any()) or len(self.wins.starts) > 0

    @cached_property
    def wins(self) -> Wins:
        """What counts as success. By default, the endings that pay most.

        `success` may be a function of the last state and reward, or a mask of last states.
        """
        mdp, endings, starts = self.mdp, self.mdp.endings, self.terminal_starts
        if isinstance(self.success, Wins):  # A stored model lists them outright.
            return self.success
        if self.success is None:
            most = mdp.rewards(self.endings).max(initial=-np.inf)
            return Wins(endings[mdp.rewards(endings) >= most], starts=np.array([], int))
        if isinstance(self.success, np.ndarray):
            is_win = self.success.astype(bool)
            return Wins(endings[is_win[mdp.target[endings]]], starts[is_win[starts]])
        amounts = mdp.for_user(mdp.rewards(endings))
        lasts = zip(mdp.target[endings].tolist(), amounts.tolist(), strict=True)
        won = [self.success(mdp.states[state], paid) for state, paid in lasts]
        won_at_once = [self.success(mdp.states[state], 0.0) for state in starts.tolist()]
        return Wins(endings[np.array(won, bool)], starts[np.array(won_at_once, bool)])

    @property
    def successes(self) -> Indices:
        """The endings that count as success."""
        return self.wins.endings

    @cached_property
    def pays_on_leaving(self) -> Mask:
        """Terminal states that pay when an action is taken in them, rather than on the way in."""
        mdp, endings = self.mdp, self.endings
        if self.is_continuous:  # A short last step only seems to stay where it is.
            return frozen(np.zeros(mdp.n_states, bool))
        owners = mdp.owner[mdp.choice_of(endings)]
        stays = mdp.target[endings] == owners
        counts = np.bincount(
            owners[stays][mdp.rewards(endings[stays]) != 0], minlength=mdp.n_states
        )
        totals = np.diff(mdp.table.first_outcome[mdp.table.first_choice])
        paying: Mask = (counts > 0) & (counts == totals)
        return frozen(paying)

    @cached_property
    def leaving(self) -> bool:
        """Whether rewards are paid on leaving a terminal state, rather than on entering it."""
        return bool(self.pays_on_leaving.any())


def checked_gamma(gamma: float) -> float:
    """Gamma as a float. Raises InputError unless it is a number from 0 to 1."""
    if not (isinstance(gamma, float | Real) and 0 <= gamma <= 1):
        raise InputError(f"gamma must be a number from 0 to 1, not {gamma!r}.")
    return float(gamma)

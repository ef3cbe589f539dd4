"""A number of someone's function that is wrong, with the right arithmetic."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ...base.text import printable
from ...checking.mistakes import Cause
from ...checking.verdict import apart, place_of
from ...scene.findings import Arithmetic, Order
from .sweeps import Residual, bellman_residual
from .task import Iterate, Task

Kind = Literal["backup", "action", "stop"]


@dataclass(frozen=True)
class Difference:
    """Where a function first goes wrong: in a backup, in choosing an action, or in stopping.

    For an action, `got` and `expected` are the Q-values of its own choice and of the best one. For
    a stop, they are its last value and what the sweep that it never made would give.
    """

    kind: Kind
    sweep: int | None  # from 1; None if it is found in what the function ended with
    state: int
    got: float
    expected: float
    place: str  # when and where
    finding: str  # what is wrong there
    sum: Arithmetic
    report: int = 0  # the position, from 0, of the yield or return in which it shows
    action: int | None = None  # of the Q-value, or the one that was wrongly chosen
    causes: tuple[Cause, ...] = ()  # the mistakes that reproduce its numbers, the likeliest first
    order: Order | None = None  # of the textbook's sweep, if one is named

    @property
    def arithmetic(self) -> str:
        return str(self.sum)

    @property
    def headline(self) -> str:
        return f"{self.place}: {self.finding}"

    @property
    def lines(self) -> list[str]:
        return [self.headline, f"  {self.arithmetic}"]


def name_of(task: Task, action: int) -> str:
    return printable(task.env.mdp.actions[action])


def first_wrong(residual: Residual, backwards: bool = False) -> tuple[int, int]:
    """The state and the column, in the order of the sweep."""
    states = np.flatnonzero(residual.wrong.any(axis=1))
    state = int(states[-1 if backwards else 0])
    return state, int(residual.wrong[state].argmax())


def in_backup(
    task: Task, residual: Residual, spot: tuple[int, int], sweep: int | None, when: str
) -> Difference:
    """The difference at a state and a column of a residual of the right backup."""
    state, column = spot
    got, expected = (
        task.for_function(residual.got[spot]),
        task.for_function(residual.expected[spot]),
    )
    theirs, ours = apart(got, expected)
    action = column if residual.got.shape[1] > 1 else None
    where = place_of(task.env, state)
    if action is not None:
        where += f", action {name_of(task, action)}"
        weights = np.eye(residual.q.shape[1])[action]
    elif residual.weights is not None and residual.weights[state].any():
        weights = residual.weights[state]
    else:
        with np.errstate(invalid="ignore"):  # Its values may be infinite.
            nearest = np.abs(residual.q[state] - residual.expected[spot]).argmin()
        weights = np.eye(residual.q.shape[1])[nearest]
    return Difference(
        kind="backup",
        sweep=sweep,
        state=state,
        got=got,
        expected=expected,
        place=f"{when}, {where}",
        finding=f"your function has {theirs}, and the backup gives {ours}.",
        sum=task.backup.written(state, weights, residual.read, task.for_function),
        action=action,
    )


def at_the_end(
    task: Task, last: Iterate, rounding: float, when: str = "At the end"
) -> Difference | None:
    """The last value that is furthest from its own backup."""
    residual = bellman_residual(task, task.backup, last, rounding)
    if residual.is_small:
        return None
    state, column = np.unravel_index(residual.gaps.argmax(), residual.gaps.shape)
    found = in_backup(task, residual, (int(state), int(column)), None, when)
    return replace(found, report=last.position)

"""A switch of the optimal policy: where it is, and which states take part."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Indices, Mask
from ..solvers.kernels import first_of
from .vary_point import Point


class Change(NamedTuple):
    """One state's part in a switch, by name."""

    state: Hashable
    before: Hashable
    after: Hashable


@dataclass(frozen=True)
class Switch:
    """A value of the setting at which some states need another action."""

    at: Any  # Unless the setting takes any number, this is the first value with the new policy.
    low: Any  # The switch lies from `low` to `high`.
    high: Any
    states: list[int]  # positions in the model at `high`
    changes: list[Change]  # one for each of `states`
    located: bool = True  # If False, the search was at its limit, and this may be many switches.


def switch_between(left: Point, right: Point, kept: Mask, lost: Mask) -> Switch:
    """The `lost` states of `right` give up the choices that were `kept` at `left`."""
    states = np.flatnonzero(lost)
    changes = map(
        Change,
        [right.mdp.states[state] for state in states.tolist()],
        _first_actions(left, kept, right.places_in(left)[states]),
        _first_actions(right, right.best, states),
    )
    return Switch(
        at=right.value,
        low=left.value,
        high=right.value,
        states=states.tolist(),
        changes=list(changes),
    )


def _first_actions(point: Point, marked: Mask, states: Indices) -> list[Hashable]:
    """The name of the first marked action in each of these states."""
    actions = point.mdp.action[first_of(point.mdp, marked)[states]]
    return [point.mdp.actions[action] for action in actions.tolist()]


def coincide(earlier: Switch, later: Switch, precision: float) -> bool:
    """Whether different states switch at what is, to this precision, the same number."""
    is_near = earlier.located and later.located and abs(later.at - earlier.at) <= precision
    return is_near and set(earlier.states).isdisjoint(later.states)


def joined(earlier: Switch, later: Switch) -> Switch:
    """One switch with the states of both."""
    states, changes = earlier.states + later.states, earlier.changes + later.changes
    order = np.argsort(states).tolist()
    return replace(
        earlier,
        states=[states[place] for place in order],
        changes=[changes[place] for place in order],
    )

"""A switch of the optimal policy, and where the gaps between Q-values say to look for one.

`left` and `right` are the points on its two sides. `kept` marks the choices that have been best
ever since their state last switched, and `lost` the states in which none of those is still best.
"""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ...base.arrays import Floats, Indices, Mask
from ...solvers.kernels import first_of
from .point import Point

PAST_THE_TIE = 1.5  # times the width of a tie: the lead at which a switch is sure to show
DIP = 0.5  # Try a value where a gap seems to fall below this share of its size at both ends.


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


def crossings(left: Point, right: Point, kept: Mask, recent: tuple[Point, Point]) -> Floats:
    """The values at which the choices that lead at `right` seem to overtake the kept ones.

    While the policy of `left` is held fixed, each lead is a smooth function of the setting, and for
    a reward a straight line. So secant steps from the two `recent` points soon find its zero.
    """

    def leads(point: Point) -> Floats:
        return _leads(point, point.q_under(left.picks), kept)

    first, second = recent
    with np.errstate(all="ignore"):
        rising = (leads(right) > left.tie) & left.matters[left.mdp.owner]
        tie = left.tie[rising]
        aim = np.where(leads(left)[rising] > -tie, PAST_THE_TIE * tie, 0.0)
        found = _zeros(first, leads(first)[rising] - aim, second, leads(second)[rising] - aim)
    return found[np.isfinite(found)]


def is_barely_past(left: Point, right: Point, kept: Mask, lost: Mask) -> bool:
    """Whether the `lost` states tie at `left`, and almost all the way from there to `right`."""
    choices = lost[right.mdp.owner]
    if not left.best[choices & right.best].all():
        return False
    with np.errstate(invalid="ignore"):
        leads = _leads(right, right.q, kept)[choices]
    return bool((leads <= 2 * PAST_THE_TIE * right.tie[choices]).all())


def only_passes_tie(before: Point | None, right: Point, lost: Mask) -> bool:
    """Whether the new best choices were behind at `before`, and so did not linger in a tie."""
    return before is not None and not (before.best & right.best & lost[right.mdp.owner]).any()


def crossing_between(left: Point, right: Point, kept: Mask, lost: Mask) -> float:
    """Where the new best choices draw level. If `left` has them tied, that may be before it."""
    winners = right.best & lost[right.mdp.owner]
    with np.errstate(all="ignore"):
        before, after = (_leads(point, point.q, kept)[winners] for point in (left, right))
        found = _zeros(left, before, right, after)
    found = found[np.isfinite(found)]
    return float(np.median(found)) if len(found) else float(left.value + right.value) / 2


def dip(third: Point, left: Point, right: Point) -> float | None:
    """A value between `left` and `right` at which a choice that loses at both may be best.

    It is the lowest point of a parabola through that choice's gaps there and at a `third` point.
    """
    step, width = left.value - third.value, right.value - left.value
    with np.errstate(all="ignore"):
        slope = (right.gaps - left.gaps) / width
        bend = (slope - (left.gaps - third.gaps) / step) / (step + width)
        offset = (width - slope / bend) / 2
        lowest = left.gaps - bend * offset**2
        share = lowest / np.minimum(left.gaps, right.gaps)
        suspects = (bend > 0) & (offset > 0) & (offset < width) & (share < DIP)
    suspects &= ~left.best & ~right.best
    if suspects.any():
        suspects &= right.matters[right.mdp.owner]
    if not suspects.any():
        return None
    return float(left.value + offset[suspects][share[suspects].argmin()])


def _leads(point: Point, q: Floats, kept: Mask) -> Floats:
    """How far each choice is ahead of the kept ones of its state."""
    return q - point.mdp.greatest_by_state(np.where(kept, q, -np.inf))[point.mdp.owner]


def _zeros(one: Point, at_one: Floats, other: Point, at_other: Floats) -> Floats:
    """Where each line through two points is 0."""
    zeros: Floats = one.value + (other.value - one.value) * at_one / (at_one - at_other)
    return zeros

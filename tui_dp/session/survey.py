"""What the search for switches has found along a slider."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ..base.progress import report
from .scale import Scale

if TYPE_CHECKING:
    from ..results.vary_point import Build, Objective
    from ..results.vary_search import Between, Switch


@dataclass(frozen=True)
class Survey:
    """The findings so far. It never changes, so it can be handed to another thread."""

    scale: Scale
    switches: tuple[Switch, ...] = ()  # in rising order
    refused: tuple[tuple[float, float], ...] = ()  # stretches in which every value was refused
    visited: int = 0  # evenly spaced values, from the low end
    planned: int = 1
    reached: float = -math.inf  # the last of them
    between: int = 0  # further solves, between those values
    reached_limit: bool = False  # whether the search's limit has left places unseen
    complete: bool = False  # whether every value is tried

    @property
    def done(self) -> bool:
        return self.visited == self.planned

    def crossed(self, start: float, end: float) -> list[Switch]:
        """The switches on the way from one value to another, in the order that they are met."""
        low, high = sorted((start, end))
        found = [switch for switch in self.switches if low < switch.at <= high]
        return found if start < end else found[::-1]

    def next_switch(self, value: float, direction: int) -> Switch | None:
        """The first switch above (1) or below (-1) the value, if that is known yet."""
        if value > self.reached:  # A nearer one may lie where the search has not been.
            return None
        ahead = self.crossed(value, self.scale.high if direction > 0 else self.scale.low)
        return ahead[0] if ahead else None

    def just_past(self, switch: Switch, direction: int) -> float:
        """A round value just above (1) or below (-1) the switch, and short of the next one."""
        at, scale = float(switch.at), self.scale
        if scale.whole:  # The switch is at the first value with the new policy.
            return at if direction > 0 else at - 1
        if not switch.located:  # Only these two values are known to lie on its two sides.
            return float(switch.high if direction > 0 else switch.low)
        places = [scale.low, *(float(each.at) for each in self.switches), scale.high]
        if direction > 0:
            return scale.just_past(at, min((each for each in places if each > at), default=at))
        return scale.just_past(at, max((each for each in places if each < at), default=at))


def surveys(build: Build, scale: Scale, objective: Objective) -> Iterator[Survey]:
    """Search the range from its low end, and yield the findings after each value."""
    # These are imported here because they would slow the app's start.
    from ..results.vary_point import Refusal
    from ..results.vary_search import Search
    from ..results.vary_values import POINTS, Values, spread

    between: Between = "whole numbers" if scale.whole else "numbers"
    values = spread(scale.low, scale.high, POINTS, scale.whole)
    search = Search(build, Values(values, between), objective)
    survey, refused_from = Survey(scale, planned=len(values)), None
    stretches: dict[float, float] = {}
    for visited, value in enumerate(values, 1):
        report("looking for switches")
        if isinstance(search.visit(value), Refusal):
            refused_from = value if refused_from is None else refused_from
            stretches[refused_from] = value
        else:
            refused_from = None
        yield replace(
            survey,
            switches=tuple(search.switches),
            refused=tuple(stretches.items()),
            visited=visited,
            reached=value,
            between=search.solves,
            reached_limit=search.reached_limit,
            complete=search.complete,
        )

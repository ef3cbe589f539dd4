"""The work behind a slider: trying other values of one number, and searching its range."""

from __future__ import annotations

import math
import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ..base.progress import report
from ..host.registry import Registry
from ..model.environment import Environment
from ..solvers.method import Method
from .numbers import Number
from .scale import Scale
from .session import Session
from .workbench import Workbench, WorkbenchStatus

if TYPE_CHECKING:
    from ..results.vary.point import Build, Objective
    from ..results.vary.setting import Between
    from ..results.vary.switch import Switch


class WhatIf:
    """Puts the workbench's session aside, and shows solved models in its place.

    Any thread may call `build` and `method_for`. The rest belong to the workbench's thread.
    """

    def __init__(
        self, registry: Registry, env: Environment, number: Number, status: WorkbenchStatus
    ) -> None:
        """For gamma, `env` may have edits. For a setting, it must be the saved one."""
        self.registry, self.env, self.gamma, self.number = registry, env, status.gamma, number
        self.method, self.given = status.method.fastest(), status.given
        self._aside: Session | None = None
        self._loading = threading.Lock()  # A plugin's code need not be safe for two threads.

    def build(self, value: float) -> tuple[Environment, float]:
        """The environment and gamma at this value. Raises InputError if it is refused."""
        settings = self.number.settings_at(self.env, value)
        if settings is None:
            return self.env, value
        with self._loading:
            return self.registry.load(self.env.source, settings), self.gamma

    def method_for(self, env: Environment) -> Method:
        """The quickest way to the optimum that the user seeks, in this version of the model."""
        return self.given.fitted(self.method, env)

    def show(self, workbench: Workbench, value: float) -> None:
        """Show the optimum at this value. If that raises InputError, nothing has changed."""
        env, gamma = self.build(value)
        session = Session(env, gamma, self.method_for(env), workbench.session.budget)
        session.finish()
        session.timeline()  # Finding the best actions may be refused or cancelled too.
        self._aside = self._aside or workbench.session
        workbench.session = session

    def undo(self, workbench: Workbench) -> None:
        """Go back to the session as it was, unless a value has been kept."""
        if self._aside:
            workbench.session, self._aside = self._aside, None

    def keep(self, workbench: Workbench, value: float) -> None:
        """Go on with this value and the user's own method. If that raises, nothing has changed."""
        shown = workbench.session
        before = workbench.session = self._aside or shown
        settings = self.number.settings_at(self.env, value)
        try:
            workbench.configure(settings, value if settings is None else self.gamma)
        except BaseException:  # It may have been cancelled.
            workbench.session = shown
            raise
        self._aside, session = None, workbench.session
        # A run that has not begun would put zeros in place of the picture that was just chosen.
        if not before.position and session.method.definition.optimises:
            session.jump_to_answer()


@dataclass(frozen=True)
class SearchProgress:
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


def search_range(build: Build, scale: Scale, objective: Objective) -> Iterator[SearchProgress]:
    """Search the range from its low end, and yield the findings after each value."""
    # These are imported here because they would slow the app's start.
    from ..results.vary.point import Refusal
    from ..results.vary.search import SwitchSearch
    from ..results.vary.setting import POINTS, Values, spread

    between: Between = "whole numbers" if scale.whole else "numbers"
    values = spread(scale.low, scale.high, POINTS, scale.whole)
    search = SwitchSearch(build, Values(values, between), objective)
    progress, refused_from = SearchProgress(scale, planned=len(values)), None
    stretches: dict[float, float] = {}
    for visited, value in enumerate(values, 1):
        report("looking for switches")
        if isinstance(search.visit(value), Refusal):
            refused_from = value if refused_from is None else refused_from
            stretches[refused_from] = value
        else:
            refused_from = None
        yield replace(
            progress,
            switches=tuple(search.switches),
            refused=tuple(stretches.items()),
            visited=visited,
            reached=value,
            between=search.solves,
            reached_limit=search.reached_limit,
            complete=search.complete,
        )

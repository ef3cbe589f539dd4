"""What the rest of the program may know about an algorithm."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple

from .criteria import Criterion, Discounted, Problem, Total
from .estimate import Estimate
from .options import Options
from .step import Step
from .stopping import StoppingRule, UntilConverged
from .target import Target

Steps = Callable[[Problem, Options, Step], Iterator[Step]]
StoppingRuleMaker = Callable[[Target, Options, Step], StoppingRule]


class Section(IntEnum):
    """The parts of the app's menu, from the top."""

    BASIC = 1
    VARIANT = 2
    FAST = 3


class MenuEntry(NamedTuple):
    name: str
    about: str
    section: Section = Section.BASIC
    evaluation: str | int | None = None  # the option that this entry sets


def sweep_number(step: Step) -> list[str]:
    """The usual way to say how far a run has come."""
    return [f"sweep {step.sweep:,}"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Algorithm:
    """One row of the table in `algorithms.py`. Only the first three fields are required."""

    name: str  # as --algorithm takes it
    # Yields the steps after a given one, without end. It may keep nothing that is not in that
    # step, because rewinding starts it again from any step.
    steps: Steps
    menu: tuple[MenuEntry, ...]
    criteria: tuple[type[Criterion], ...] = (Discounted, Total)  # that it can solve for
    title: str | None = None  # if it is not called by its name
    short_name: str | None = None  # which --algorithm takes too
    abbreviation: str | None = None  # for a narrow header
    stopping_rule: StoppingRuleMaker = UntilConverged
    describe_step: Callable[[Step], list[str]] = sweep_number  # for the status line

    # The options that it takes, besides sweeps, tolerance and theta
    updates: tuple[str, ...] = ("sync",)  # With `UPDATES`, it must obey `options.in_place`.
    takes_policy: bool = False  # and with it, the option `evaluation`
    # The options that choose it if no algorithm is named. No two rows may claim the same one.
    implied_by: tuple[str, ...] = ()

    # What it finds
    optimises: bool = True  # If not, `steps` gets the problem under the policy to evaluate.
    solve_at_once: Callable[[Problem, Options], Estimate] | None = None  # if it has no sweeps

    def under(
        self, criterion: type[Criterion], steps: Steps, stopping_rule: StoppingRuleMaker
    ) -> Algorithm:
        """The row that runs under the same name, for a criterion that needs other steps."""
        return replace(
            self,
            criteria=(criterion,),
            steps=steps,
            stopping_rule=stopping_rule,
            updates=("sync",),
            implied_by=(),
        )

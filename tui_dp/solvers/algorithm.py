"""What the rest of the program may know about an algorithm."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from ..base.arrays import Indices
from .estimate import Estimate
from .options import Options
from .problem import Problem
from .step import Step
from .stopping import StoppingRule, UntilConverged
from .target import Target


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
    """One row of the table in `method.py`. Only the first three fields are required."""

    name: str  # as --algorithm takes it
    # Yields the steps after a given one, without end. It may keep nothing that is not in that
    # step, because rewinding starts it again from any step.
    steps: Callable[[Problem, Options, Step], Iterator[Step]]
    menu: tuple[MenuEntry, ...]
    short_name: str | None = None  # which --algorithm takes too
    abbreviation: str | None = None  # for a narrow header
    stopping_rule: Callable[[Target, Options, Step], StoppingRule] = UntilConverged
    describe_step: Callable[[Step], list[str]] = sweep_number  # for the status line

    # The options that it takes, besides sweeps, tolerance and theta
    updates: tuple[str, ...] = ("sync",)  # With `UPDATES`, it must obey `options.in_place`.
    takes_policy: bool = False  # and with it, the option `evaluation`
    with_horizon: Algorithm | None = None  # what runs in its place if a horizon is given
    with_average: Algorithm | None = None  # likewise, for average reward
    needs_horizon: bool = False  # Then it is chosen by giving one, and not by its name.
    # The options that choose it if no algorithm is named. No two rows may claim the same one.
    implied_by: tuple[str, ...] = ()

    # What it finds
    optimises: bool = True  # If not, `steps` gets the problem under the policy to evaluate.
    solve_at_once: Callable[[Problem, Options], Estimate] | None = None  # if it has no sweeps
    schedule: Callable[[Problem, int], Indices] | None = None  # a policy for each time left

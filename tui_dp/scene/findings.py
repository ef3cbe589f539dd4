"""What is known of a run of the user's own function, for the screen to show."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Protocol, get_args

from ..model.environment import Environment
from ..solvers.method import Method

if TYPE_CHECKING:
    from ..solvers.own.report import ProgramError, Report

Order = Literal["sync", "in-place", "reversed"]  # of a sweep
ORDERS: tuple[Order, ...] = get_args(Order)
Source = Literal["values", "Q-table", "policy"]  # what the board's values were taken from


@dataclass(frozen=True)
class FirstError:
    """Where a function first goes wrong.

    A "result" is a value that is wrong at the end, by a way that is unknown. A "parting" is no
    verdict: the function leaves the textbook's path there, and may yet be right.
    """

    kind: Literal["backup", "result", "action", "stop", "parting"]
    position: int  # of the step in which it shows
    order: Order | None  # of the textbook's sweeps, if the run was held against those
    state: int
    got: str  # The two numbers have enough digits to tell them apart.
    expected: str
    place: str  # the sweep and the state, in words
    headline: str
    arithmetic: str  # the right sum
    mistakes: tuple[str, ...]  # those that reproduce its numbers, the likeliest first


@dataclass(frozen=True)
class Judgement:
    error: FirstError | None = None
    right: bool | None = None  # None until it is known
    lines: tuple[str, ...] = ()  # the whole verdict; or until there is one, how the run is going


class Judge(Protocol):
    """Holds one run against the textbook's. Both methods may raise InputError."""

    def see(self, report: Report) -> Judgement:
        """Take the next report, and say what is known so far."""

    def finish(self) -> Judgement:
        """The verdict on a run that is over."""


JudgeFor = Callable[[Environment, float, Method], Judge]  # The number is gamma.


@dataclass(frozen=True)
class Findings:
    """What there is to say at one step."""

    position: int
    judgement: Judgement  # of the whole run, as far as it has been called
    source: Source
    printed: tuple[str, ...]  # the last lines up to this step
    fault: ProgramError | None  # that ended the run after this step
    cancelled: bool  # The user broke off the function's work on the next step.
    why_endless: str = ""  # the likely cause of the wait that they broke off, if one is known

    @property
    def error_here(self) -> FirstError | None:
        """The first error, if this is its step."""
        error = self.judgement.error
        return error if error and error.position == self.position else None

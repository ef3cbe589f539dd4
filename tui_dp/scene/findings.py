"""What is known of a run of the user's own function, for the screen to show."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol, get_args

from ..model.environment import Environment
from ..solvers.method import Method

Order = Literal["sync", "in-place", "reversed"]  # of a sweep
ORDERS: tuple[Order, ...] = get_args(Order)
Basis = Literal["values", "Q-table", "policy"]  # what the board's values were taken from


class Term(NamedTuple):
    chance: float
    reward: float
    gamma: float
    value: float | None  # of the next state; None at the end of an episode


class Arithmetic(NamedTuple):
    """The right sum, on the function's own numbers."""

    whose: str  # such as "action left"
    terms: tuple[Term, ...]
    omitted: int  # further terms
    total: float

    def written(self, times: str) -> list[str]:
        """Each term, with this sign for a product."""
        rows = []
        for chance, reward, gamma, value in self.terms:
            after = "0 at the end" if value is None else f"{gamma:g}{times}{value + 0.0:.6g}"
            rows.append(f"{chance:.6g}{times}({reward + 0.0:.6g} + {after})")
        return rows + [f"{self.omitted:,} more terms"] * bool(self.omitted)

    def __str__(self) -> str:
        return f"{self.whose}: {' + '.join(self.written(' * '))} = {self.total:.6g}"


class Fault(Protocol):
    """What went wrong in the user's code, and where."""

    file: str
    line: int | None
    text: str  # of that line
    problem: str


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
    arithmetic: Arithmetic
    mistakes: tuple[str, ...]  # those that reproduce its numbers, the likeliest first


@dataclass(frozen=True)
class Judgement:
    error: FirstError | None = None
    right: bool | None = None  # None until it is known
    lines: tuple[str, ...] = ()  # the whole verdict; or until there is one, how the run is going


class LiveJudge(Protocol):
    """Holds one run against the textbook's. Both methods may raise InputError."""

    def see(self, report: Any) -> Judgement:
        """Take the next report, and say what is known so far."""

    def finish(self) -> Judgement:
        """The verdict on a run that is over."""


JudgeFor = Callable[[Environment, float, Method], LiveJudge]  # The number is gamma.


@dataclass(frozen=True)
class Findings:
    """What there is to say at one step."""

    position: int
    judgement: Judgement  # of the whole run, as far as it has been called
    source: Basis
    printed: tuple[str, ...]  # the last lines up to this step
    fault: Fault | None  # that ended the run after this step
    cancelled: bool  # The user broke off the function's work on the next step.
    why_endless: str = ""  # a possible cause of the wait that they broke off, if one is known
    watched: bool = False  # Its steps were seen, and not yielded.
    learns: bool = False  # It learns from episodes, and makes no sweeps.

    @property
    def error_here(self) -> FirstError | None:
        """The first error, if this is its step."""
        error = self.judgement.error
        return error if error and error.position == self.position else None

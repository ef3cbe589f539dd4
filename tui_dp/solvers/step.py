"""What a textbook algorithm is asked to do, and what it hands back after each step."""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Literal, NamedTuple

from ..base.arrays import Floats, Indices
from ..base.errors import InputError, unknown
from ..model.policy import Policy

ALGORITHMS = (
    "auto",
    "value-iteration",
    "policy-iteration",
    "policy-evaluation",
    "prioritized-sweeping",
)
SHORT_NAMES = {"vi": "value-iteration", "pi": "policy-iteration"}
UPDATES = ("sync", "in-place")
WITH_POLICY = ("policy-iteration", "policy-evaluation")


@dataclass(frozen=True, eq=False)
class Method:
    algorithm: str = "value-iteration"
    update: str = "sync"
    evaluation: str | int | None = None  # "sweeps", "exact" or K; None is some sweeps, then exact
    policy: Any = None
    sweeps: int | None = None
    tolerance: float | None = None
    theta: float | None = None
    horizon: int | None = None

    @classmethod
    def of(
        cls,
        algorithm: str | None = None,
        update: str | None = None,
        evaluation: str | int | None = None,
        policy: Any = None,
        sweeps: int | None = None,
        tolerance: float | None = None,
        theta: float | None = None,
        horizon: int | None = None,
        default: str = "auto",
    ) -> Method:
        """Check the options, and pick the algorithm that they ask for if none is named."""
        if tolerance is not None or theta is not None:
            for name, size in (("tolerance", tolerance), ("theta", theta)):
                if size is not None and not (isinstance(size, float | Real) and 0 < size < 1e300):
                    raise InputError(f"{name} must be a number above 0, not {size!r}.")
        if update is evaluation is policy is sweeps is theta is horizon is None:
            algorithm = algorithm or default
        else:
            evaluation = _checked(update, evaluation, sweeps, horizon)
            if algorithm in (None, "auto"):
                algorithm = "policy-iteration" if evaluation else "value-iteration"
                algorithm = "policy-evaluation" if policy is not None else algorithm
        algorithm = SHORT_NAMES.get(algorithm or default, algorithm or default)
        if algorithm not in ALGORITHMS:
            raise unknown("algorithm", algorithm, ALGORITHMS)
        if algorithm not in WITH_POLICY and (policy is not None or evaluation):
            raise InputError(f"{algorithm} evaluates no policy. Use {' or '.join(WITH_POLICY)}.")
        if horizon is not None:
            if algorithm not in ("value-iteration", "policy-evaluation"):
                raise InputError(f"a horizon is solved by backward induction, not {algorithm}.")
            if update == "in-place" or evaluation or theta:
                raise InputError(
                    "a horizon takes exactly that many sync sweeps, and no other rule."
                )
        if algorithm in WITH_POLICY and not evaluation and (sweeps is not None or theta or horizon):
            evaluation = "sweeps"
        return cls(
            algorithm, update or "sync", evaluation, policy, sweeps, tolerance, theta, horizon
        )

    @property
    def in_place(self) -> bool:
        return self.update == "in-place" or self.algorithm == "prioritized-sweeping"

    def __str__(self) -> str:
        name = self.algorithm.replace("-", " ")
        if self.horizon is not None:
            name = name.replace("value iteration", "backward induction")
            return f"{name} · horizon {self.horizon}"
        plain = self.algorithm in ("auto", "prioritized-sweeping")
        return name if plain else f"{name} · {self.update}"


def _checked(
    update: str | None, evaluation: str | int | None, sweeps: int | None, horizon: int | None
) -> str | int | None:
    if update not in (None, *UPDATES):
        raise unknown("update", update, UPDATES)
    for name, count, least in (("sweeps", sweeps, 0), ("horizon", horizon, 1)):
        if count is not None and not (isinstance(count, Integral) and count >= least):
            raise InputError(f"{name} must be a whole number from {least}, not {count!r}.")
    if evaluation in (None, "sweeps", "exact"):
        return evaluation
    if str(evaluation).isdecimal() and int(str(evaluation)) > 0:
        return int(str(evaluation))
    raise InputError(f"evaluation must be sweeps, exact or a number of sweeps, not {evaluation!r}.")


class Stop(NamedTuple):
    """Why a run ended."""

    reason: str
    converged: bool = False
    failed: bool = False  # it aimed for the tolerance, and could not reach it


@dataclass(frozen=True, eq=False)
class Step:
    """A run after one step. Nothing else is needed to go on from it."""

    kind: Literal["start", "sweep", "solve", "improve"]
    sweep: int  # sweeps so far
    values: Floats
    change: float  # the largest that this step made to a value
    policy: Policy | None = None  # the one that is being evaluated
    backups: int = 0  # of single states, so far
    round: int = 1  # of policy iteration
    round_sweeps: int = 0
    evaluated: bool = False  # this step ends an evaluation
    switched: int = 0  # the states whose action this improvement changed
    note: str = ""
    order: Indices | None = None  # prioritized sweeping: the states that were backed up
    written: Floats | None = None  # and the value that each got
    stop: Stop | None = None  # on the last step

    @property
    def converged(self) -> bool:
        return bool(self.stop and self.stop.converged)

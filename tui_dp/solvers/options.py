"""The options that an algorithm may be given."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, NamedTuple

from ..base.errors import InputError, unknown

UPDATES = ("sync", "in-place")
EVALUATIONS = ("sweeps", "exact")
MAX_THRESHOLD = 1e300  # Sums with a larger tolerance or theta could overflow.
TIME_LIMIT = 60.0  # seconds for the user's own function, unless another limit is given
MOST_PLANNING = 1_000_000


class Learning(NamedTuple):
    """The options of the learners."""

    training_episodes: int = 1000
    alpha: float = 0.1  # the step size
    epsilon: float = 0.1  # the chance of exploring
    planning: int = 0  # updates from memory after each move
    seed: int = 0

    @classmethod
    def of(cls, **given: Any) -> "Learning":
        """Raises InputError for a bad value."""
        episodes, alpha, epsilon, planning, seed = cls(**given)
        check_count("the number of training episodes", episodes, least=1)
        check_count("planning", planning, least=0)
        check_count("the seed", seed, least=0)
        if planning > MOST_PLANNING:
            raise InputError(f"planning can be at most {MOST_PLANNING:,} updates a move.")
        if not (isinstance(alpha, float | Real) and 0 < alpha <= 1):
            raise InputError(f"alpha must be a number above 0 and at most 1, not {alpha!r}.")
        if not (isinstance(epsilon, float | Real) and 0 <= epsilon <= 1):
            raise InputError(f"epsilon must be a number from 0 to 1, not {epsilon!r}.")
        return cls(int(episodes), float(alpha), float(epsilon), int(planning), int(seed))


@dataclass(frozen=True, eq=False, kw_only=True)
class Options:
    update: str = "sync"
    evaluation: str | int | None = None  # "sweeps", "exact" or K; None is some sweeps, then exact
    policy: Any = None  # to evaluate or to start from, in any form that `as_policy` takes
    sweeps: int | None = None  # stop after so many
    tolerance: float | None = None  # stop when the error is proven to be within this
    theta: float | None = None  # stop when a sweep changes no value by this much
    initial_values: Any = None  # in the user's terms, in any form that `as_initial_values` takes
    time_limit: float | None = None  # in seconds, for the user's own function
    learning: Learning = Learning()  # noqa: RUF009  It cannot be changed.
    watched: bool = True  # If only the last step is wanted, one may hold many episodes.

    @property
    def in_place(self) -> bool:
        """Whether a backup reads values that were written in the same sweep."""
        return self.update == "in-place"


def check_threshold(name: str, size: float | None) -> None:
    """Raises InputError unless this is None or a positive number."""
    if size is not None and not (isinstance(size, float | Real) and 0 < size < MAX_THRESHOLD):
        raise InputError(f"{name} must be a number above 0, not {size!r}.")


def check_count(name: str, count: int | None, least: int) -> None:
    """Raises InputError unless this is None or a whole number from `least`."""
    if count is not None and not (isinstance(count, Integral) and count >= least):
        raise InputError(f"{name} must be a whole number from {least}, not {count!r}.")


def check_update(update: str | None) -> None:
    """Raises InputError unless this is None or one of `UPDATES`."""
    if update is not None and update not in UPDATES:
        raise unknown("update", update, UPDATES)


def checked_evaluation(evaluation: str | int | None) -> str | int | None:
    """The option, with a count as an int. Raises InputError if it is none of its forms."""
    if evaluation is None or evaluation in EVALUATIONS:
        return evaluation
    if str(evaluation).isdecimal() and int(str(evaluation)) > 0:
        return int(str(evaluation))
    raise InputError(f"evaluation must be sweeps, exact or a number of sweeps, not {evaluation!r}.")

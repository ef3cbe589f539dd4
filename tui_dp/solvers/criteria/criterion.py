"""A criterion says how rewards add up to values, and a problem is a model under a criterion."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ...base.arrays import Floats, Indices, Mask
from ...base.errors import InputError
from ...model.environment import Environment
from ...model.mdp import MDP
from ...model.policy import Policy
from .. import kernels
from ..bellman import sweep_with_change
from ..estimate import Estimate
from ..step import Improvement, Step
from .loops import Loops, UnboundedError


class Option(NamedTuple):
    """How the user asks for a criterion: as `--name` in a command, and as `name=` in Python."""

    help: str
    metavar: str | None = None  # None makes it a flag
    parse: Callable[[str], Any] = str
    question: str = ""  # how the app asks for it, if not with `help`
    suggested: Callable[[Environment], Any] = lambda env: ""  # the answer that the app offers


@dataclass(frozen=True)
class Criterion:
    """What the rest of the program may ask. The defaults suit discounted sweeps of any kind."""

    gamma: float

    # What it is called

    name: ClassVar[str]  # which is also that of its option
    option: ClassVar[Option | None] = None  # None if gamma alone chooses it
    aim: ClassVar[str] = "{best}, with gamma {gamma:g}"  # in the menu; "the most reward" is best
    has_gamma: ClassVar[bool] = True  # If not, gamma is 1, and is neither shown nor set.
    qualifier: ClassVar[str] = ""  # what stands before "values" or "costs", such as "relative "
    unfit: ClassVar[str] = "{algorithm} cannot solve for this criterion. Use one of {others}."
    quantities: ClassVar[tuple[str, ...]] = ()  # what can be shown besides values and actions

    @classmethod
    def checked(cls, given: Any) -> Any:
        """What the option was given, or None if that turns it off. Raises InputError."""
        return given or None

    @classmethod
    def of(cls, given: Any, gamma: float, start: Callable[[], Floats]) -> Criterion:
        """The criterion that the option asks for. `start` gives the initial values."""
        return cls(gamma)

    @classmethod
    def label(cls, given: Any) -> str:
        """What the option adds to the name of an algorithm."""
        return cls.name if given is True else f"{cls.name} {given}"

    @classmethod
    def check_options(cls, options: Mapping[str, Any]) -> None:
        """Raises InputError if the algorithm's options cannot be obeyed under this criterion."""

    def remark(self, mdp: MDP) -> str:
        """A convention that the reader of the numbers must know, if there is one."""
        return ""

    # What its values are

    # If a backup is not the greatest Q-value, clear this: none is then written out or checked.
    takes_maximum: ClassVar[bool] = True
    relative: ClassVar[bool] = False  # Only their differences count, and there is a gain.

    @property
    def horizon(self) -> int | None:
        """The number of steps that count, if there is an end to them."""
        return None

    @property
    def stationary(self) -> bool:
        """Whether the values and the best actions are the same whatever the time left."""
        return self.horizon is None

    def start(self, values: Floats) -> Floats:
        """Where a run begins, if it is asked to begin at these values."""
        return values

    def sweep(self, mdp: MDP, values: Floats, in_place: bool = False) -> tuple[Floats, float]:
        """Back up every state. Gives the new values and the largest change."""
        return sweep_with_change(mdp, values, self.gamma, in_place)

    def best_choices(self, mdp: MDP, values: Floats, end_value: float = 0.0) -> Mask:
        """Marks the choices that tie for best, when these are the values ahead."""
        return kernels.best_choices(with_end_value(mdp, end_value), values, self.gamma)

    def solve(self, problem: Problem) -> Estimate | None:
        """The true values. None leaves them to the fast solver's table of methods."""
        return None

    # What is valid

    def check(self, mdp: MDP) -> None:
        """Raises InputError if the model is past one of the criterion's limits."""

    def loops(self, mdp: MDP) -> Loops | None:
        """The model's loops, if they can add up without limit. Raises UnboundedError."""
        return None

    def may_never_settle(self, problem: Problem) -> bool:
        """Whether solving may show that there are no values."""
        return False

    def caveat(self, problem: Problem) -> str:
        """What to say beside the sweeps of a model that has turned out to have no values."""
        return "the sweeps have no true values to reach"

    # The error bound

    def residual_gives_bound(self, problem: Problem) -> bool:
        """Whether a small enough residual makes `error_bound` finite."""
        return True

    def error_bound(self, problem: Problem, values: Floats, residual: float) -> float:
        """How far `values` can be from the truth, if no backup changes one by over `residual`."""
        return np.inf

    def bound_at(self, problem: Problem, step: Step) -> float | None:
        """The bound of a step of a run. None measures its distance from the true values."""
        return None

    def false_fixed_point(self, mdp: MDP, values: Floats, truth: Floats) -> str | None:
        """Why sweeps can be stuck at `values`, far from the truth. None if only by rounding."""
        return None

    # What an improvement is

    def diverging(self, chain: MDP) -> Mask | None:
        """Marks the states of a policy whose values sweeps may change for ever."""
        return None

    def improve(self, problem: Problem, picks: Indices, values: Floats) -> tuple[Indices, str]:
        """A choice for each state that is at least as good, and a note if it is not just greedy."""
        return kernels.greedy_choices(problem.mdp, values, self.gamma, keep=picks), ""

    def improve_policy(self, problem: Problem, step: Step) -> Improvement:
        """Improve the policy that this step has finished evaluating."""
        assert step.policy
        picks = step.policy.picks(problem.mdp)
        better, note = self.improve(problem, picks, step.values)
        return Improvement(better, step.values, switched=int((better != picks).sum()), note=note)


class Problem:
    """What is to be solved, and what is known of it so far. Raises InputError past a limit."""

    def __init__(self, mdp: MDP, criterion: Criterion) -> None:
        criterion.check(mdp)
        self.mdp, self.criterion, self.gamma = mdp, criterion, criterion.gamma
        self.optimum: Estimate | None = None  # to rounding accuracy, once someone has needed it

    def under(self, policy: Policy) -> Problem:
        """The problem in which this policy makes every choice. Its values are the policy's."""
        return Problem(policy.chain(self.mdp), self.criterion)

    @cached_property
    def loops(self) -> Loops | None:
        """Raises UnboundedError if one gains."""
        return self.criterion.loops(self.mdp)

    @cached_property
    def diverging(self) -> Mask | None:
        return self.criterion.diverging(self.mdp)

    @cached_property
    def unbounded(self) -> InputError | None:
        """The error to report if some state's value is infinitely large."""
        try:
            _ = self.loops
        except UnboundedError as error:
            return error
        return None

    @property
    def trapped(self) -> Mask | None:
        """Marks the states worth minus infinity, if there are any. Raises UnboundedError."""
        return self.loops.trapped if self.loops and self.loops.trapped.any() else None

    def require_settled(self, values: Floats) -> None:
        """Raises InputError if these optimal values show that some total has no limit."""
        if self.loops:
            self.loops.require_settled(self.mdp, values)


def with_end_value(mdp: MDP, end_value: float) -> MDP:
    """The model that pays the end's value on ending, so that its plain Q-values are right.

    Only where the values are relative is the end of an episode worth anything but 0.
    """
    if not (end_value and mdp.has_ends):
        return mdp
    chance = mdp.chances_of(np.flatnonzero(mdp.table.successor == mdp.n_states))
    reward = mdp.table.reward.copy()
    reward[chance > 0] += chance[chance > 0] * end_value
    return mdp.paying(reward)

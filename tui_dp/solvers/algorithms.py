"""The table of algorithms. Menus, help, completion and validation all derive from it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from ..base.errors import InputError
from ..model.environment import Environment
from .criteria import Average, Criterion, Discounted, Horizon, Problem, Total
from .estimate import TOLERANCE, Estimate
from .fast.solver import optimise, optimum
from .options import UPDATES, Learning, Options
from .step import Step
from .stopping import (
    StoppingRule,
    UntilConverged,
    UntilEvaluated,
    UntilGainIsProven,
    UntilGainIsStable,
    UntilHorizon,
    UntilPolicyIsStable,
    UntilTrained,
)
from .target import Target
from .textbook.average_policy_iteration import average_policy_evaluation, average_policy_iteration
from .textbook.policy_evaluation import policy_evaluation
from .textbook.policy_iteration import policy_iteration
from .textbook.prioritized_sweeping import prioritized_sweeping
from .textbook.q_learning import q_learning
from .textbook.relative_value_iteration import relative_value_iteration
from .textbook.sarsa import sarsa
from .textbook.td import td
from .textbook.value_iteration import value_iteration
from .training import with_q_table, with_values

Steps = Callable[[Problem, Options, Step], Iterator[Step]]
StoppingRuleMaker = Callable[[Target, Options, Step], StoppingRule]


class Section(IntEnum):
    """The parts of the app's menu, from the top."""

    BASIC = 1
    VARIANT = 2
    LEARNER = 3
    FAST = 4


class MenuEntry(NamedTuple):
    name: str
    about: str
    section: Section = Section.BASIC
    evaluation: str | int | None = None  # the options that this entry sets
    planning: int = 0


class Playback(Protocol):
    """The steps of a run that is not resumable, kept so that it can be rewound."""

    def after(self, step: Step) -> Iterator[Step]: ...

    def close(self) -> None: ...


def sweep_number(step: Step) -> list[str]:
    """The usual way to say how far a run has come."""
    return [f"sweep {step.sweep:,}"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Algorithm:
    """One row of the table below. Only the first three fields are required."""

    name: str  # as --algorithm takes it
    # Yields the steps after a given one, without end. It may keep nothing that is not in that
    # step, because rewinding starts it again from any step.
    steps: Steps
    menu: tuple[MenuEntry, ...]
    criteria: tuple[type[Criterion], ...] = (Discounted, Total)  # that it can solve for
    title: str | None = None  # if it is not called by its name
    short_name: str | None = None  # which --algorithm takes too
    abbreviation: str | None = None  # for a narrow header
    begin: Callable[[Environment, Options, Step], Step] | None = None  # adds to the first step
    stopping_rule: StoppingRuleMaker = UntilConverged
    describe_step: Callable[[Step], list[str]] = sweep_number  # for the status line

    # The options that it takes, besides sweeps, tolerance and theta
    updates: tuple[str, ...] = ("sync",)  # With `UPDATES`, it must obey `options.in_place`.
    takes_policy: bool = False  # and with it, the option `evaluation`
    learning: tuple[str, ...] = ()  # A learner takes these, and none of the options about sweeps.
    # The options that choose it if no algorithm is named. No two rows may claim the same one.
    implied_by: tuple[str, ...] = ()

    # What it finds
    optimises: bool = True  # If not, `steps` gets the problem under the policy to evaluate.
    solve_at_once: Callable[[Problem, Options], Estimate] | None = None  # if it has no sweeps
    answers_with_policy: bool = False  # A step's policy is its answer, even if that is not greedy.

    # Where it comes from. Code that we did not write overrides the methods below too.
    resumable: bool = True  # If not, it sets its own starting values, and its steps come whole.
    file: Path | None = None  # from which it is read again when that is saved
    is_listed: bool = True  # Its name is in the table, or in a plugin's.

    @property
    def unit(self) -> str:
        """What `Step.sweep` counts."""
        return "episode" if self.learning else "sweep"

    @property
    def length_option(self) -> str:
        """The option that says how many of those a run has."""
        return "--training-episodes" if self.learning else "--sweeps"

    def tape(
        self, env: Environment, problem: Problem, options: Options, start: Step
    ) -> Playback | None:
        """What rewinds a run, where `steps` cannot."""
        return None

    def reloaded(self) -> Algorithm:
        """The same, with its file as it is now. Raises InputError if that is gone."""
        return self

    def alternatives(self) -> list[Algorithm]:
        """The others that its file holds."""
        return []

    def judged(self, method: Any) -> Any:
        """The method, such that a run fails unless `check` would pass it."""
        return method

    def verdict(self, env: Environment | None, gamma: float | None, method: Any) -> Any:
        """What `check` says of the algorithm itself."""
        raise InputError("give values, Q-values or a policy to check, or --algorithm FILE.py.")

    @property
    def history(self) -> Callable[..., Any] | None:
        """What keeps a run for the app, if that takes more than its steps."""
        return None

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


def _solve_at_once(problem: Problem, options: Options) -> Estimate:
    return optimise(problem, options.tolerance or TOLERANCE)


def _jump_to_optimum(problem: Problem, options: Options, step: Step) -> Iterator[Step]:
    while True:
        step = step.after_estimate(optimum(problem))
        yield step


def _round_and_sweep(step: Step) -> list[str]:
    parts = [f"round {step.round}"]
    if step.stop:
        return parts + sweep_number(step) if step.sweep else parts
    if no_sweep := {"improve": "improvement", "solve": "exact solve"}.get(step.kind):
        return [*parts, no_sweep]
    return [*parts, "evaluating", *sweep_number(step)]


AUTO = Algorithm(
    name="auto",
    steps=_jump_to_optimum,
    menu=(MenuEntry("auto", "the answer in one step", Section.FAST),),
    criteria=(Criterion,),
    describe_step=lambda step: [],
    updates=(),
    solve_at_once=_solve_at_once,
)
VALUE_ITERATION = Algorithm(
    name="value-iteration",
    short_name="vi",
    abbreviation="VI",
    steps=value_iteration,
    menu=(MenuEntry("value iteration", "back up the best action"),),
    criteria=(Criterion,),
    updates=UPDATES,
    implied_by=("update", "sweeps", "theta", "horizon"),
)
POLICY_ITERATION = Algorithm(
    name="policy-iteration",
    short_name="pi",
    abbreviation="PI",
    steps=policy_iteration,
    menu=(
        MenuEntry("policy iteration", "evaluate by sweeps, then improve"),
        MenuEntry("exact policy iteration", "evaluate by a linear solve", Section.VARIANT, "exact"),
        MenuEntry("modified policy iteration", "evaluate for 5 sweeps", Section.VARIANT, 5),
    ),
    stopping_rule=UntilPolicyIsStable,
    describe_step=_round_and_sweep,
    takes_policy=True,
    updates=UPDATES,
    implied_by=("evaluation",),
)
POLICY_EVALUATION = Algorithm(
    name="policy-evaluation",
    abbreviation="evaluation",
    steps=policy_evaluation,
    menu=(MenuEntry("policy evaluation", "the values of one policy"),),
    stopping_rule=UntilEvaluated,
    takes_policy=True,
    updates=UPDATES,
    implied_by=("policy",),
    optimises=False,
)
PRIORITIZED_SWEEPING = Algorithm(
    name="prioritized-sweeping",
    steps=prioritized_sweeping,
    menu=(MenuEntry("prioritized sweeping", "the largest change first"),),
    updates=("in-place",),
)
BACKWARD_INDUCTION = Algorithm(
    name=VALUE_ITERATION.name,
    title="backward induction",
    steps=value_iteration,
    menu=(MenuEntry("backward induction", "plan for a number of steps", Section.VARIANT),),
    criteria=(Horizon,),
    stopping_rule=UntilHorizon,
)
Q_LEARNING = Algorithm(
    name="q-learning",
    title="Q-learning",
    steps=q_learning,
    menu=(
        MenuEntry("Q-learning", "learn from episodes alone", Section.LEARNER),
        MenuEntry("Dyna-Q", "also replay 10 moves after each", Section.LEARNER, planning=10),
    ),
    begin=with_q_table,
    stopping_rule=UntilTrained,
    describe_step=lambda step: [f"episode {step.sweep:,}"],
    updates=(),
    learning=Learning._fields,
)
SARSA = replace(
    Q_LEARNING,
    name="sarsa",
    title="SARSA",
    steps=sarsa,
    menu=(MenuEntry("SARSA", "learn the policy that explores", Section.LEARNER),),
    learning=("training_episodes", "alpha", "epsilon", "seed"),
)
TD = replace(
    Q_LEARNING,
    name="td",
    title="TD(0)",
    steps=td,
    menu=(MenuEntry("TD(0)", "learn the values of one policy", Section.LEARNER),),
    begin=with_values,
    takes_policy=True,
    learning=("training_episodes", "alpha", "seed"),
    optimises=False,
)

# A later row with the same name takes over under the criteria that it lists.
ALGORITHMS = (
    AUTO,
    VALUE_ITERATION,
    POLICY_ITERATION,
    POLICY_EVALUATION,
    PRIORITIZED_SWEEPING,
    Q_LEARNING,
    SARSA,
    TD,
    BACKWARD_INDUCTION,
    POLICY_EVALUATION.under(Horizon, value_iteration, UntilHorizon),
    replace(
        VALUE_ITERATION.under(Average, relative_value_iteration, UntilGainIsProven),
        title="relative value iteration",
        abbreviation="RVI",
        menu=(MenuEntry("relative value iteration", "the average reward a step"),),
    ),
    POLICY_ITERATION.under(Average, average_policy_iteration, UntilGainIsStable),
    POLICY_EVALUATION.under(Average, average_policy_evaluation, UntilGainIsProven),
)


def algorithms_for(criterion: type[Criterion]) -> dict[str, Algorithm]:
    """What runs under each name, for this criterion."""
    return {each.name: each for each in ALGORITHMS if issubclass(criterion, each.criteria)}


BY_NAME = algorithms_for(Discounted)
BY_SHORT_NAME = {each.short_name: each for each in BY_NAME.values() if each.short_name}

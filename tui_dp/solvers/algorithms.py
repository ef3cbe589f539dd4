"""The table of algorithms. Menus, help, completion and validation all derive from it."""

from collections.abc import Iterator
from dataclasses import replace

from .algorithm import Algorithm, MenuEntry, Section, sweep_number
from .criteria import Average, Criterion, Discounted, Horizon, Problem
from .estimate import TOLERANCE, Estimate
from .fast.solver import optimise, optimum
from .options import UPDATES, Options
from .step import Step
from .stopping import (
    UntilEvaluated,
    UntilGainIsProven,
    UntilGainIsStable,
    UntilHorizon,
    UntilPolicyIsStable,
)
from .textbook.average_policy_iteration import average_policy_evaluation, average_policy_iteration
from .textbook.policy_evaluation import policy_evaluation
from .textbook.policy_iteration import policy_iteration
from .textbook.prioritized_sweeping import prioritized_sweeping
from .textbook.relative_value_iteration import relative_value_iteration
from .textbook.value_iteration import value_iteration


def _solve_at_once(problem: Problem, options: Options) -> Estimate:
    return optimise(problem, options.tolerance or TOLERANCE)


def _jump_to_optimum(problem: Problem, options: Options, step: Step) -> Iterator[Step]:
    while True:
        step = step.after_estimate(optimum(problem))
        yield step


def _round_and_sweep(step: Step) -> list[str]:
    parts = [f"round {step.round}"]
    if not step.stop:
        parts.append("improving" if step.kind == "improve" else "evaluating")
    return parts + sweep_number(step)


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

# A later row with the same name takes over under the criteria that it lists.
ALGORITHMS = (
    AUTO,
    VALUE_ITERATION,
    POLICY_ITERATION,
    POLICY_EVALUATION,
    PRIORITIZED_SWEEPING,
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

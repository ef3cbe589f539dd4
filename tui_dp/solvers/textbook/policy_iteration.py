"""Policy iteration: evaluate the policy, improve it, and repeat until it stays the same."""

from collections.abc import Iterator

from ..algorithm import Algorithm, MenuEntry, Section, sweep_number
from ..options import UPDATES, Options
from ..problem import Problem
from ..step import Step
from ..stopping import Signs, UntilConverged
from .average_policy_iteration import average_policy_iteration
from .average_stopping import UntilGainIsStable
from .policy_evaluation import evaluation_step


def policy_iteration(problem: Problem, options: Options, step: Step) -> Iterator[Step]:
    """Each round is the steps of one evaluation, and then one improvement."""
    while True:
        policy = step.policy
        assert policy

        # 1. Evaluation: find the values of the policy.
        chain = problem.under(policy)
        while not step.evaluated:
            step = evaluation_step(chain, options, step)
            yield step

        # 2. Improvement: in each state, take the action that is greedy in those values.
        better = problem.criterion.improve_policy(policy, step.values, exact=step.kind == "solve")
        step = step.after_improvement(better)
        yield step


class UntilPolicyIsStable(UntilConverged):
    """Only an improvement that changes nothing suggests that the run is over."""

    def signs(self, before: Step, step: Step) -> Signs:
        values_are_exact = before.kind == "solve" or before.change == 0
        return Signs(
            quiet=step.stable,
            stuck=step.stable and values_are_exact,
            may_cycle=step.kind == "improve",
            asked="the policy is stable" if step.stable and self.options.theta else None,
        )


def describe_step(step: Step) -> list[str]:
    """The round, the half of it that is under way, and the sweep."""
    parts = [f"round {step.round}"]
    if not step.stop:
        parts.append("improving" if step.kind == "improve" else "evaluating")
    return parts + sweep_number(step)


POLICY_ITERATION = Algorithm(
    name="policy-iteration",
    short_name="pi",
    abbreviation="PI",
    steps=policy_iteration,
    menu=(
        MenuEntry("policy iteration", "evaluate by sweeps, then improve"),
        MenuEntry(
            "exact policy iteration",
            "evaluate by a linear solve",
            Section.VARIANT,
            evaluation="exact",
        ),
        MenuEntry(
            "modified policy iteration", "evaluate for 5 sweeps", Section.VARIANT, evaluation=5
        ),
    ),
    stopping_rule=UntilPolicyIsStable,
    describe_step=describe_step,
    takes_policy=True,
    updates=UPDATES,
    implied_by=("evaluation",),
    with_average=Algorithm(
        name="policy-iteration",
        abbreviation="PI",
        steps=average_policy_iteration,
        menu=(),
        stopping_rule=UntilGainIsStable,
        describe_step=describe_step,
        takes_policy=True,
    ),
)

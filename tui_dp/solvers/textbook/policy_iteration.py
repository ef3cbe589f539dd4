"""Policy iteration: evaluate the policy, improve it, and repeat until it stays the same."""

from collections.abc import Iterator

from ..criteria import Problem
from ..options import Options
from ..step import Step
from .policy_evaluation import evaluation_step


def policy_iteration(problem: Problem, options: Options, step: Step) -> Iterator[Step]:
    """Each round is the steps of one evaluation, and then one improvement."""
    while True:
        assert step.policy

        # 1. Evaluation: find the values of the policy.
        chain = problem.under(step.policy)
        while not step.evaluated:
            step = evaluation_step(chain, options, step)
            yield step

        # 2. Improvement: in each state, take the action that is greedy in those values.
        step = step.after_improvement(problem.criterion.improve_policy(problem, step))
        yield step

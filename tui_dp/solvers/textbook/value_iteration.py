"""Value iteration: V(s) <- max over a of Q(s, a), again and again.

Under a horizon the same loop is backward induction: sweep k gives the values with k steps left.
"""

from collections.abc import Iterator

from ..criteria import Problem
from ..options import Options
from ..step import Step


def value_iteration(problem: Problem, options: Options, step: Step) -> Iterator[Step]:
    """Back up every state with its best action, sweep after sweep."""
    values = step.values
    while True:
        values, change = problem.criterion.sweep(problem.mdp, values, options.in_place)
        step = step.after_sweep(values, change)
        yield step

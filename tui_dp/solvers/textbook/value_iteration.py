"""Value iteration: V(s) <- max over a of Q(s, a), again and again."""

from collections.abc import Iterator

from ..algorithm import Algorithm, MenuEntry
from ..bellman import sweep_with_change
from ..options import UPDATES, Options
from ..problem import Problem
from ..step import Step
from .backward_induction import BACKWARD_INDUCTION
from .relative_value_iteration import RELATIVE_VALUE_ITERATION


def value_iteration(problem: Problem, options: Options, step: Step) -> Iterator[Step]:
    """Back up every state with its best action, sweep after sweep."""
    mdp, gamma, values = problem.mdp, problem.gamma, step.values
    while True:
        values, change = sweep_with_change(mdp, values, gamma, in_place=options.in_place)
        step = step.after_sweep(values, change)
        yield step


VALUE_ITERATION = Algorithm(
    name="value-iteration",
    short_name="vi",
    abbreviation="VI",
    steps=value_iteration,
    menu=(MenuEntry("value iteration", "back up the best action"),),
    with_horizon=BACKWARD_INDUCTION,
    with_average=RELATIVE_VALUE_ITERATION,
    updates=UPDATES,
    implied_by=("update", "sweeps", "theta", "horizon"),
)

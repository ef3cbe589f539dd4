"""Relative value iteration: back up every state, then subtract the first state's new value.

The gain lies between the least and the most that the backup added to a value. The gap between
those two is the *span*, and it closes as the values settle (Puterman, section 8.5).
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...base.arrays import frozen
from ...model.mdp import MDP
from ..algorithm import Algorithm, MenuEntry
from ..bellman import sweep_with_change
from ..criteria.average import with_end_value
from ..options import Options
from ..problem import Problem
from ..step import Step
from .average_stopping import UntilGainIsProven

STALLED = 0.99  # A span that keeps more than this share of itself may be going round a cycle.


def relative_value_iteration(problem: Problem, options: Options, step: Step) -> Iterator[Step]:
    """Back up every state with its best action, sweep after sweep."""
    while True:
        step = relative_sweep(problem.mdp, step)
        yield step


def relative_sweep(mdp: MDP, step: Step) -> Step:
    """One sweep, after which the first state is worth 0 again."""
    backed_up, _ = sweep_with_change(
        with_end_value(mdp, step.end_value), step.values, 1.0, in_place=False
    )
    added = np.where(np.diff(mdp.table.first_choice) > 0, backed_up - step.values, 0.0)
    least, most = float(added.min()), float(added.max())

    # In a periodic model the values would swing for ever. Going half way damps the swing, and
    # leads to the same answer: it is the aperiodicity transformation.
    stalled = most - least > STALLED * step.span
    values = step.values + (added / 2 if stalled else added)
    first = float(values[0])
    values = frozen(values - first)

    return replace(
        step.after_sweep(values, change=float(np.abs(values - step.values).max())),
        gain=(least + most) / 2,
        span=most - least,
        end_value=step.end_value - first if mdp.has_ends else 0.0,
        note="a half step, to damp any cycle" if stalled else "",
    )


RELATIVE_VALUE_ITERATION = Algorithm(
    name="relative-value-iteration",
    abbreviation="RVI",
    steps=relative_value_iteration,
    menu=(MenuEntry("relative value iteration", "the average reward a step"),),
    stopping_rule=UntilGainIsProven,
)

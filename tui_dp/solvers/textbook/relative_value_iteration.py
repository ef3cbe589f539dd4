"""Relative value iteration: back up every state, then subtract the first state's new value.

The gain lies between the least and the most that the backup added to a value. The gap between
those two is the *span*, and it closes as the values settle (Puterman, section 8.5).
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...base.arrays import Floats, frozen
from ...model.mdp import MDP
from ..bellman import sweep_with_change
from ..criteria import Problem, with_end_value
from ..options import Options
from ..step import Step

STALLED = 0.99  # A span that keeps more than this share of itself may be going round a cycle.


def relative_value_iteration(problem: Problem, options: Options, step: Step) -> Iterator[Step]:
    """Back up every state with its best action, sweep after sweep."""
    step = with_known_end_value(problem, step)
    while True:
        step = relative_sweep(problem.mdp, step)
        yield step


def relative_sweep(mdp: MDP, step: Step) -> Step:
    """One sweep, after which the first state is worth 0 again."""
    added = _added_by_backups(mdp, step)
    least, most = float(added.min()), float(added.max())

    # In a periodic model the values would swing for ever. Going half way damps the swing, and
    # leads to the same answer: it is the aperiodicity transformation.
    stalled = most - least > STALLED * step.span
    if stalled:
        added = added / 2
    moves = added - added[0]

    values = frozen(step.values - step.values[0] + moves[: mdp.n_states])
    return replace(
        step.after_sweep(values, change=float(np.abs(moves).max())),
        gain=(least + most) / 2,
        span=most - least,
        end_value=float(step.end_value - step.values[0] - added[0]) if mdp.has_ends else 0.0,
        note="a half step, to damp any cycle" if stalled else "",
    )


def _added_by_backups(mdp: MDP, step: Step) -> Floats:
    """What a backup adds to each state's value, and then to the end's, if that counts."""
    model = with_end_value(mdp, step.end_value)
    backed_up, _ = sweep_with_change(model, step.values, 1.0, in_place=False)
    resting = step.end_value if mdp.has_ends else step.values  # for a state with no action
    added = np.where(np.diff(mdp.table.first_choice) > 0, backed_up, resting) - step.values
    return np.append(added, 0.0) if mdp.has_ends and step.end_value > -np.inf else added


def with_known_end_value(problem: Problem, step: Step) -> Step:
    """If every state can gain for ever, the end would fall behind without limit. Put it there."""
    if problem.optimum and problem.optimum.end_value == -np.inf:
        return replace(step, end_value=-np.inf)
    return step

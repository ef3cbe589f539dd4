"""Policy iteration for average reward, and the evaluation of one policy (Puterman, 8.6 and 9.2).

Evaluation solves gain + V(s) = reward + the mean of V(next state), under the policy. If the policy
has several recurrent classes, each may have a gain of its own.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...model.mdp import MDP
from ..average.gains import gains_of, improved
from ..bellman import greedy_choices
from ..criteria.average import with_end_value
from ..criteria.criterion import Improvement
from ..estimate import TOLERANCE
from ..options import Options
from ..problem import Problem
from ..step import Step
from .relative_value_iteration import relative_sweep, shunning_the_end

MAX_ROUND_SWEEPS = 1000  # Sweeps never settle if the gains differ, so a linear solve follows these.
SEVERAL_GAINS = "this policy's gain differs between states; the first state's is shown"


def average_policy_iteration(problem: Problem, options: Options, step: Step) -> Iterator[Step]:
    """Each round is the steps of one evaluation, and then one improvement."""
    mdp = problem.mdp
    while True:
        policy = step.policy
        assert policy

        # 1. Evaluation: find the gain and the relative values of the policy.
        chain = policy.chain(mdp)
        while not step.evaluated:
            step = _evaluation_step(chain, options, shunning_the_end(problem, step))
            yield step

        # 2. Improvement: head for a higher gain, and among equal gains be greedy in the values.
        picks = policy.picks(mdp)
        if step.kind == "solve":
            better = improved(mdp, picks, gains_of(chain))
        else:
            better = greedy_choices(with_end_value(mdp, step.end_value), step.values, 1.0, picks)
        switched = int((better != picks).sum())
        step = step.after_improvement(Improvement(better, step.values, switched, note=""))
        yield step


def average_policy_evaluation(chain: Problem, options: Options, step: Step) -> Iterator[Step]:
    """Relative sweeps with the policy's action, or a linear solve."""
    while True:
        if options.evaluation in (None, "exact"):
            step = _solve(chain.mdp, step)
        else:
            step = relative_sweep(chain.mdp, shunning_the_end(chain, step))
            step = replace(step, evaluated=step.round_sweeps == options.evaluation)
        yield step


def _evaluation_step(chain: MDP, options: Options, before: Step) -> Step:
    """One sweep or solve. The last of a round is marked `evaluated`."""
    if options.evaluation in (None, "exact") or before.round_sweeps == MAX_ROUND_SWEEPS:
        return _solve(chain, before)
    if before.end_value == -np.inf and (chain.table.successor == chain.n_states).any():
        return _solve(chain, before)  # Sweeps would give it minus infinity.
    step = relative_sweep(chain, before)
    if options.evaluation == "sweeps":
        return replace(
            step, evaluated=step.span < (options.theta or options.tolerance or TOLERANCE)
        )
    return replace(step, evaluated=step.round_sweeps == options.evaluation)


def _solve(chain: MDP, before: Step) -> Step:
    gains = gains_of(chain)
    step = before.after_estimate(gains.relative(chain))
    return replace(step, note=SEVERAL_GAINS) if np.ptp(gains.gain) else step

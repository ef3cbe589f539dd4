"""Policy iteration for average reward, and the evaluation of one policy (Puterman, 8.6 and 9.2).

Evaluation solves gain + V(s) = reward + the mean of V(next state), under the policy. If the policy
has several recurrent classes, each may have a gain of its own.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

import numpy as np

from ...model.mdp import MDP
from ..average.gains import Gains, gains_of, improved
from ..criteria import Problem, with_end_value
from ..estimate import TOLERANCE
from ..kernels import greedy_choices
from ..options import Options
from ..step import Improvement, Step
from .relative_value_iteration import relative_sweep, with_known_end_value

MAX_ROUND_SWEEPS = 1000  # Sweeps never settle if the gains differ, so a linear solve follows these.
MAX_SWEPT_ROUNDS = 1000  # A few sweeps a round are not sure to converge under this criterion.
SEVERAL_GAINS = "this policy's gain differs between states; the first state's is shown"


def average_policy_iteration(problem: Problem, options: Options, step: Step) -> Iterator[Step]:
    """Each round is the steps of one evaluation, and then one improvement."""
    mdp = problem.mdp
    while True:
        policy = step.policy
        assert policy

        # 1. Evaluation: find the gain and the relative values of the policy.
        chain = policy.chain(mdp)
        solve = cache(partial(gains_of, chain))  # Both halves of the round may need it.
        while not step.evaluated:
            step = with_known_end_value(problem, step)
            if _time_to_solve(chain, options, step):
                step = _solved(chain, solve(), step)
            else:
                step = _sweep(chain, options, step)
            yield step

        # 2. Improvement: head for a higher gain, and among equal gains be greedy in the values.
        picks = policy.picks(mdp)
        if step.kind == "solve":
            better = improved(mdp, picks, solve())
        else:
            better = greedy_choices(with_end_value(mdp, step.end_value), step.values, 1.0, picks)
        switched = int((better != picks).sum())
        step = step.after_improvement(Improvement(better, step.values, switched, note=""))
        yield step


def average_policy_evaluation(chain: Problem, options: Options, step: Step) -> Iterator[Step]:
    """Relative sweeps with the policy's action, or a linear solve."""
    while True:
        if options.evaluation in (None, "exact"):
            step = _solved(chain.mdp, gains_of(chain.mdp), step)
        else:
            step = relative_sweep(chain.mdp, with_known_end_value(chain, step))
            step = replace(step, evaluated=step.round_sweeps == options.evaluation)
        yield step


def _time_to_solve(chain: MDP, options: Options, step: Step) -> bool:
    if options.evaluation in (None, "exact") or step.round_sweeps == MAX_ROUND_SWEEPS:
        return True
    # Once a round has needed a solve, going back to sweeps could undo it again and again.
    if step.kind == "improve" and (step.span == np.inf or step.round >= MAX_SWEPT_ROUNDS):
        return True
    # Sweeps would give minus infinity to a policy that reaches an end which it should shun.
    return step.end_value == -np.inf and bool((chain.table.successor == chain.n_states).any())


def _sweep(chain: MDP, options: Options, before: Step) -> Step:
    """The last sweep of a round is marked `evaluated`."""
    step = relative_sweep(chain, before)
    if options.evaluation == "sweeps":
        settled = step.span < (options.theta or options.tolerance or TOLERANCE)
        return replace(step, evaluated=settled)
    return replace(step, evaluated=step.round_sweeps == options.evaluation)


def _solved(chain: MDP, gains: Gains, before: Step) -> Step:
    step = before.after_estimate(gains.relative(chain))
    return replace(step, note=SEVERAL_GAINS) if np.ptp(gains.gain) else step

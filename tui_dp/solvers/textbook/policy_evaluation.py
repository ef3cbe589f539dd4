"""Policy evaluation: V(s) <- the average of Q(s, a) under the policy, again and again.

A policy turns the model into a *chain*, in which each state has one choice: the policy's mix of
actions. So the ordinary sweep of that chain is the evaluation sweep.
"""

from collections.abc import Iterator
from dataclasses import replace

from ...base.arrays import Floats
from .. import sure_moves
from ..algorithm import Algorithm, MenuEntry
from ..bellman import sweep_with_change
from ..estimate import TOLERANCE
from ..fast.solver import evaluate_exactly, optimum
from ..options import UPDATES, Options
from ..problem import Problem
from ..step import Step
from ..stopping import Signs, UntilConverged
from .average_policy_iteration import average_policy_evaluation
from .average_stopping import UntilGainIsProven
from .backward_induction import BACKWARD_INDUCTION

# By sweeps alone, a random policy can take tens of thousands. So by default a linear solve ends
# an evaluation, once the change is this small or after this many sweeps.
SOLVE_BELOW_CHANGE = 1e-4
SOLVE_AFTER_SWEEPS = 100
MAX_ROUND_SWEEPS = 100_000  # Policy iteration then improves, even if the values still move.


def policy_evaluation(chain: Problem, options: Options, step: Step) -> Iterator[Step]:
    """Back up every state with the policy's action, sweep after sweep."""
    while True:
        if _time_to_solve(options, step):
            step = step.after_solve(optimum(chain).values)
        else:
            step = _sweep(chain, options, step)
        yield step


def evaluation_step(chain: Problem, options: Options, before: Step) -> Step:
    """One sweep or solve for policy iteration. The last of a round is marked `evaluated`."""
    if _time_to_solve(options, before):
        return before.after_solve(_solve(chain))
    step = _sweep(chain, options, before)
    if options.evaluation == "sweeps":
        change = step.change_since(before, ignoring=chain.criterion.diverging)
        settled = change < (options.theta or options.tolerance or TOLERANCE)
        return replace(step, evaluated=settled or step.round_sweeps == MAX_ROUND_SWEEPS)
    return step


def _sweep(chain: Problem, options: Options, step: Step) -> Step:
    sweep = sure_moves.sweep if sure_moves.are_sure(chain.mdp) else sweep_with_change
    values, change = sweep(chain.mdp, step.next_input, chain.gamma, in_place=options.in_place)
    last_asked_for = step.round_sweeps + 1 == options.evaluation
    return step.after_sweep(values, change, evaluated=last_asked_for)


def _solve(chain: Problem) -> Floats:
    if sure_moves.are_sure(chain.mdp) and chain.gamma < 1:
        return sure_moves.values_of(chain.mdp, chain.gamma)
    return evaluate_exactly(chain)


def _time_to_solve(options: Options, step: Step) -> bool:
    if options.evaluation is None and step.kind == "sweep":
        return step.change < SOLVE_BELOW_CHANGE or step.round_sweeps == SOLVE_AFTER_SWEEPS
    return options.evaluation == "exact"


class UntilEvaluated(UntilConverged):
    """If an exact solve is coming, small changes are no reason to stop before it."""

    def signs(self, before: Step, step: Step) -> Signs:
        signs = super().signs(before, step)
        if self.options.evaluation is None:
            return signs._replace(quiet=False, may_cycle=False)
        return signs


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
    with_average=Algorithm(
        name="policy-evaluation",
        abbreviation="evaluation",
        steps=average_policy_evaluation,
        menu=(),
        stopping_rule=UntilGainIsProven,
        takes_policy=True,
        optimises=False,
    ),
    # Under a horizon, it is backward induction on the policy's chain.
    with_horizon=replace(
        BACKWARD_INDUCTION,
        name="policy-evaluation",
        abbreviation="evaluation",
        takes_policy=True,
        optimises=False,
        schedule=None,
    ),
)

"""Policy evaluation: V(s) <- the average of Q(s, a) under the policy, again and again.

A policy turns the model into a *chain*, in which each state has one choice: the policy's mix of
actions. So the ordinary sweep of that chain is the evaluation sweep.
"""

from collections.abc import Iterator
from dataclasses import replace

from ..criteria import Problem
from ..estimate import TOLERANCE
from ..evaluation import evaluate_exactly, sweep_chain
from ..options import Options
from ..step import Step

# By sweeps alone, a random policy can take tens of thousands. So by default a linear solve ends
# an evaluation, once the change is this small or after this many sweeps.
SOLVE_BELOW_CHANGE = 1e-4
SOLVE_AFTER_SWEEPS = 100
MAX_ROUND_SWEEPS = 100_000  # Policy iteration then improves, even if the values still move.


def policy_evaluation(chain: Problem, options: Options, step: Step) -> Iterator[Step]:
    """Back up every state with the policy's action, sweep after sweep."""
    while True:
        if _time_to_solve(options, step):
            step = step.after_solve(evaluate_exactly(chain, with_bound=True))
        else:
            step = _sweep(chain, options, step)
        yield step


def evaluation_step(chain: Problem, options: Options, before: Step) -> Step:
    """One sweep or solve for policy iteration. The last of a round is marked `evaluated`."""
    if _time_to_solve(options, before):
        return before.after_solve(evaluate_exactly(chain))
    step = _sweep(chain, options, before)
    if options.evaluation == "sweeps":
        change = step.change_since(before, ignoring=chain.diverging)
        settled = change < (options.theta or options.tolerance or TOLERANCE)
        return replace(step, evaluated=settled or step.round_sweeps == MAX_ROUND_SWEEPS)
    return step


def _sweep(chain: Problem, options: Options, step: Step) -> Step:
    values, change = sweep_chain(chain, step.next_input, options.in_place)
    last_asked_for = step.round_sweeps + 1 == options.evaluation
    return step.after_sweep(values, change, evaluated=last_asked_for)


def _time_to_solve(options: Options, step: Step) -> bool:
    if options.evaluation is None and step.kind == "sweep":
        return step.change < SOLVE_BELOW_CHANGE or step.round_sweeps == SOLVE_AFTER_SWEEPS
    return options.evaluation == "exact"

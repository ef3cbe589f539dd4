"""The textbook algorithms. Each goes on from a given step; when to stop is decided elsewhere."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..base.arrays import Floats, Mask, frozen
from ..model.policy import Policy
from . import linear
from .auto import optimum
from .bellman import sweep
from .problem import TOLERANCE, Problem
from .step import Method, Step

# By sweeps alone, a random policy can take tens of thousands, so by default a linear solve ends it.
ROUGH_CHANGE, ROUGH_SWEEPS = 1e-4, 100
MAX_ROUND_SWEEPS = 100_000


def value_iteration(problem: Problem, method: Method, step: Step) -> Iterator[Step]:
    """Back up every state with its best action, sweep after sweep."""
    while True:
        values, change = sweep(problem.mdp, step.values, problem.gamma, method.in_place)
        step = Step("sweep", step.sweep + 1, values, change, backups=step.backups + len(values))
        yield step


def policy_evaluation(chain: Problem, method: Method, step: Step) -> Iterator[Step]:
    """Back up every state with the policy's action. `chain` is the model under that policy."""
    while True:
        if _time_to_solve(method, step):
            step = _solved(step, optimum(chain).values)
        else:
            step = _swept(chain, method, step)
        yield step


def policy_iteration(problem: Problem, method: Method, step: Step) -> Iterator[Step]:
    """Evaluate the policy, make it greedy in its values, and start over."""
    while True:
        for step in _evaluation(problem, method, step):  # noqa: B020
            yield step
        step = _improvement(problem, step)
        yield step


def at_once(problem: Problem, method: Method, step: Step) -> Iterator[Step]:
    """The fast solver, as a single step."""
    while True:
        yield (step := _solved(step, optimum(problem).values))


def _evaluation(problem: Problem, method: Method, step: Step) -> Iterator[Step]:
    assert step.policy
    chain = Problem(step.policy.chain(problem.mdp), problem.gamma)
    # At gamma 1, a state that the policy never leads to an end would keep the sweeps going.
    endless = linear.classify(chain.mdp, 1.0)[1] if chain.gamma == 1 else None
    enough = method.theta or method.tolerance or TOLERANCE
    while not step.evaluated:
        if _time_to_solve(method, step):
            step = _solved(step, _exact_values(chain))
        else:
            before, step = step, _swept(chain, method, step)
            if method.evaluation == "sweeps":
                settled = change_outside(endless, before, step) < enough
                step = replace(step, evaluated=settled or step.round_sweeps == MAX_ROUND_SWEEPS)
        yield step


def _exact_values(chain: Problem) -> Floats:
    mdp = chain.mdp
    # With sure moves or long rows, the fast solver gets to rounding sooner than factors do.
    suits = mdp.n_outcomes == mdp.n_choices or mdp.n_outcomes > 8 * mdp.n_choices
    if suits and chain.gamma < 1 and mdp.n_states > linear.DENSE_STATES:
        return optimum(chain).values
    return linear.evaluate(mdp, chain.gamma)[0]


def _improvement(problem: Problem, step: Step) -> Step:
    assert step.policy
    picks = step.policy.picks(problem.mdp)
    values, (better, note) = step.values, problem.improve(picks, step.values)
    if problem.gamma == 1 and step.kind == "sweep" and np.array_equal(better, picks):
        # Sweeps never wash an old value out of a loop that is free.
        earning = linear.classify(step.policy.chain(problem.mdp), 1.0)[0]
        if values[~earning].any():
            values, note = (
                frozen(values * earning + 0.0),
                "states that earn nothing more are set to 0",
            )
    return Step(
        "improve",
        step.sweep,
        values,
        change=0.0,
        policy=Policy.picking(better),
        backups=step.backups + len(picks),
        round=step.round,
        switched=int((better != picks).sum()),
        note=note,
    )


def _time_to_solve(method: Method, step: Step) -> bool:
    rough = step.kind == "sweep" and (
        step.change < ROUGH_CHANGE or step.round_sweeps == ROUGH_SWEEPS
    )
    return method.evaluation == "exact" or (method.evaluation is None and rough)


def _swept(chain: Problem, method: Method, step: Step) -> Step:
    values, change = sweep(chain.mdp, starting_values(step), chain.gamma, method.in_place)
    count, round = step.round_sweeps + 1, step.round + (step.kind == "improve")
    backups, enough = step.backups + len(values), count == method.evaluation
    return Step("sweep", step.sweep + 1, values, change, step.policy, backups, round, count, enough)


def _solved(step: Step, values: Floats) -> Step:
    moved = values != step.values
    change = float(np.abs(values[moved] - step.values[moved]).max(initial=0))
    return Step(
        "solve",
        step.sweep,
        frozen(values),
        change,
        step.policy,
        step.backups,
        round=step.round + (step.kind == "improve"),
        evaluated=True,
        note="solved exactly",
    )


def starting_values(step: Step) -> Floats:
    """What the next sweep reads. Minus infinity would never leave a loop, so it is 0 again."""
    return (
        np.where(np.isinf(step.values), 0.0, step.values) if step.kind == "improve" else step.values
    )


def change_outside(left_out: Mask | None, before: Step, after: Step) -> float:
    if left_out is None or not left_out.any():
        return after.change
    return float(
        np.abs(after.values[~left_out] - starting_values(before)[~left_out]).max(initial=0)
    )

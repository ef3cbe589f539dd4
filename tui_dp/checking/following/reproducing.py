"""Making right runs, to see whether one of them ends just where a function did."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from itertools import chain, product

import numpy as np

from ...base.arrays import Floats
from ...model.mdp import MDP
from ...solvers.bellman import sweep_with_change
from ...solvers.estimate import largest
from . import ending
from .record import Record
from .task import Entry, Task
from .ways import SINGLE, SWEEPING, Order

MAX_SWEPT_OUTCOMES = 20_000_000  # in one run
SWEEP_COST = 2000  # what a sweep costs beside its outcomes, counted in outcomes
MAX_BACKUPS = 200_000  # in one run that makes them one at a time
AT_REST = 1e-9  # a change after which no sweep can matter
ORDINARY_THETAS = (1e-2, 1e-3, 1e-4, 1e-5)
NEARLY = 0.25  # of its errors, and of its next changes
MOST_ROUNDS = 100  # of policy iteration


def sweeps_of(
    task: Task, model: MDP, order: Order, start: Floats, theta: float = AT_REST
) -> Iterator[Floats]:
    """The values after each sweep, until they change by less than theta or have cost too much."""
    direction = -1 if order == "reversed" else 1
    if order == "reversed":
        model = _backwards(model)
    values = start
    for count in range(max(MAX_SWEPT_OUTCOMES // (model.n_outcomes + SWEEP_COST), 2)):
        in_place = order != "sync" and (order != "aliased" or count > 0)
        before = values
        swept, _ = sweep_with_change(model, before[::direction].copy(), task.gamma, in_place)
        values = swept[::direction]
        yield values
        if np.abs(values - before)[task.judged].max() < theta:
            return


def _backwards(model: MDP) -> MDP:
    """The same model, with its states numbered from the last to the first."""
    table, last = model.table, model.n_states - 1
    states: list[list[list[tuple[float, int, float, bool]]]] = [[] for _ in range(last + 1)]
    for choice, state in enumerate(model.owner.tolist()):
        span = slice(table.first_outcome[choice], table.first_outcome[choice + 1])
        outcomes = zip(table.probability[span], table.successor[span].tolist(), strict=True)
        reward = table.reward[choice]
        states[last - state].append(
            [(p, max(last - to, 0), reward, to > last) for p, to in outcomes]
        )
    return MDP.from_table(states)


def _up_to(record: Record, sweeps: Iterator[Floats]) -> list[Entry] | None:
    """The sweeps up to the one that has the function's last values, if one has."""
    task, wanted = record.task, record.last.values
    assert wanted is not None
    allowed = record.rounding / 2 + SINGLE * np.abs(wanted)
    still_to_go = (ending.errors_of(task, wanted) - allowed).max()
    run = []
    for values in sweeps:
        run.append(Entry(values))
        if (np.abs(values - wanted) <= allowed)[task.judged].all():
            return run
        if ending.errors_of(task, values).max() < still_to_go:
            break  # No sweep leads away from the true values.
    return None


def as_textbook_run(record: Record) -> list[Entry] | None:
    """The sweeps from zeros that end in just the function's values, if there are any."""
    task = record.task
    zeros = np.zeros(task.swept.n_states)
    runs = (_up_to(record, sweeps_of(task, task.swept, order, zeros)) for order in SWEEPING)
    return next(filter(None, runs), None)


def is_reproduced(record: Record) -> bool:
    """Whether right value iteration, evaluation or policy iteration ends with its values."""
    task = record.task
    if as_textbook_run(record):
        return True
    runs = [] if task.policy else chain(_last_evaluations(record), [_q_sweeps_in_place(task)])
    return any(_up_to(record, run) for run in runs)


def _q_sweeps_in_place(task: Task) -> Iterator[Floats]:
    """The values after each sweep of a Q-table. Each entry sees those before it, in its row too."""
    mdp, table = task.env.mdp, task.env.mdp.table
    q, values = np.zeros(mdp.n_choices), np.zeros(mdp.n_states + 1)  # The last is the end's.
    for _ in range(MAX_BACKUPS // mdp.n_choices):
        for choice, state in enumerate(mdp.owner.tolist()):
            span = slice(table.first_outcome[choice], table.first_outcome[choice + 1])
            ahead = table.probability[span] @ values[table.successor[span]]
            q[choice] = table.reward[choice] + task.gamma * ahead
            values[state] = q[table.first_choice[state] : table.first_choice[state + 1]].max()
        yield values[:-1].copy()


def is_nearly_reproduced(record: Record) -> bool:
    """Whether policy iteration of which no round was seen ends nearly as a right one does.

    Another first policy, or other breaks of ties, leave nearly the same errors, which one more
    sweep would move in nearly the same way. The errors of a wrong backup would move differently.
    """
    task, wanted = record.task, record.last.values
    if record.yields or task.policy or not task.improves:
        return False
    assert wanted is not None
    error, moves = ending.errors_of(task, wanted).max(), _next_moves(task, wanted)
    for run in _last_evaluations(record):
        for values in run:
            if ending.errors_of(task, values).max() < error / 2:
                break
            is_near = np.abs(values - wanted)[task.judged].max() <= NEARLY * error
            if is_near and np.abs(_next_moves(task, values) - moves).max() <= NEARLY * largest(
                moves
            ):
                return True
    return False


def _next_moves(task: Task, values: Floats) -> Floats:
    """What one more sweep would add to each value that is judged."""
    after, _ = sweep_with_change(task.swept, values.copy(), task.gamma, in_place=False)
    return np.asarray((after - values)[task.judged])


def _last_evaluations(record: Record) -> Iterator[Iterator[Floats]]:
    """The sweeps with which policy iteration may have evaluated its last policy."""
    task, last = record.task, record.last
    assert last.values is not None
    zeros = np.zeros(len(last.values))
    weights = _greedy(task, last.values) if last.weights is None else last.weights
    model = ending.policy_of(task, weights).chain(task.env.mdp)
    earlier = [entry.values for entry in record.entries[-3:-1] if entry.values is not None]
    for start, order in product([zeros, *earlier], SWEEPING):
        if not np.array_equal(start, last.values):
            yield sweeps_of(task, model, order, start)
    # Its earlier rounds may be unseen, and yet each may begin with the values of the one before.
    first_actions = np.eye(task.available.shape[1])[task.available.argmax(axis=1)]
    uniform = task.available.astype(float)
    for theta, first, order in product(ORDINARY_THETAS, (first_actions, uniform), SWEEPING[:2]):
        yield _policy_iteration(task, first, order, theta)


def _policy_iteration(task: Task, weights: Floats, order: Order, theta: float) -> Iterator[Floats]:
    """The values at its end, if it evaluates each policy from the values of the one before."""
    values = np.zeros(len(weights))
    for _ in range(MOST_ROUNDS):
        model = ending.policy_of(task, weights).chain(task.env.mdp)
        [values] = deque(sweeps_of(task, model, order, values, theta), maxlen=1)
        before, weights = weights, _greedy(task, values)
        if np.array_equal(before[task.deciding], weights[task.deciding]):
            yield values
            return


def _greedy(task: Task, values: Floats) -> Floats:
    q = ending.look_ahead(task, values)
    return np.asarray(np.eye(q.shape[1])[q.argmax(axis=1)])


def leads_to_the_truth(task: Task, values: Floats) -> bool:
    """Whether more sweeps would mend the values. At gamma 1, a free loop keeps any that it has."""
    if task.gamma < 1:
        return True
    start = np.where(task.judged, values, task.truth)
    before, after = deque(chain([start], sweeps_of(task, task.swept, "sync", start)), maxlen=2)
    is_moving = np.abs(after - before)[task.judged].max() >= AT_REST
    return bool(is_moving or (ending.errors_of(task, after) <= task.slack).all())

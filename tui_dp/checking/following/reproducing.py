"""Runs that show whether a rough end is only an early stop: right ones, and the function's own."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain, islice, product

import numpy as np

from ...base.arrays import Floats
from ...base.errors import InputError
from ...model.mdp import MDP
from ...solvers.bellman import sweep_with_change
from ...solvers.own.program import Program
from ..allowances import SINGLE_PRECISION, affordable_sweeps
from . import ending
from .record import Record
from .task import Entry, Task
from .ways import SWEEPING, Order

MAX_BACKUPS = 200_000  # in one run that makes them one at a time
AT_REST = 1e-9  # a change after which no sweep can matter
SHARPER = 2**16  # A power of two changes no digit of a reward.


def sweeps_of(task: Task, model: MDP, order: Order, start: Floats) -> Iterator[Floats]:
    """The values after each sweep, until they are at rest or have cost too much."""
    direction = -1 if order == "reversed" else 1
    if order == "reversed":
        model = _backwards(model)
    values = start
    for count in range(affordable_sweeps(model)):
        in_place = order != "sync" and (order != "aliased" or count > 0)
        before = values
        swept, _ = sweep_with_change(model, before[::direction].copy(), task.gamma, in_place)
        values = swept[::direction]
        yield values
        if np.abs(values - before)[task.judged].max() < AT_REST:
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
    allowed = record.rounding / 2 + SINGLE_PRECISION * np.abs(wanted)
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


def converges_if_run_further(record: Record) -> bool:
    """Whether the function ends within the tolerance once its threshold is far smaller.

    A threshold in its body cannot be set, but it is small beside larger rewards. So is a constant
    that it wrongly adds, which is why it must also give zeros for no rewards.
    """
    task = record.task

    def is_true(values: Floats | None) -> bool:
        return values is not None and bool((ending.errors_of(task, values) <= task.slack).all())

    if task.theta and is_true(_called_again(record, theta=task.theta / SHARPER)):
        return True
    enlarged = _called_again(record, task.theta, factor=SHARPER)
    if enlarged is None or not is_true(enlarged / SHARPER):
        return False
    unpaid = _called_again(record, task.theta, factor=0)
    return unpaid is not None and not unpaid[task.judged].any()


def _called_again(record: Record, theta: float | None, factor: float = 1) -> Floats | None:
    """The function's last values, with each reward multiplied by `factor`. None if it fails."""
    task, method = record.task, record.task.method
    if not (method and method.program):
        return None
    env, mdp = task.env, task.env.mdp
    if factor != 1:
        by_outcome = factor * mdp.rewards(np.arange(mdp.n_outcomes))
        mdp = replace(mdp.paying(factor * mdp.table.reward), outcome_reward=by_outcome)
        env = replace(env, mdp=mdp, simulator=None)
    # The program may be one that shows each call to the judge, and this call is the judge's own.
    reports = Program.reports(
        method.program,
        env,
        task.gamma,
        policy=method.policy,
        theta=theta,
        time_limit=method.time_limit,
    )
    values = None
    try:
        with closing(reports):
            for report in islice(reports, 20 * record.yields + 1000):  # It may yield for ever.
                entry = task.entry_of(report.values, None, report.q)
                values = values if entry.values is None else entry.values
    except InputError:
        return None
    return values

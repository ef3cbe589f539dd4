"""Right sweeps, to hold against values whose own sweeps could not be watched."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from itertools import chain

import numpy as np

from ...base.arrays import Floats
from ...checking.allowances import SINGLE_PRECISION, affordable_sweeps
from ...model.mdp import MDP
from ...solvers.bellman import sweep_with_change
from ..running.report import Report
from . import ending
from .sweeps import SWEEPING, Order
from .task import Task
from .trace import RunTrace

AT_REST = 1e-9  # a change after which no sweep can matter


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


def _up_to(trace: RunTrace, sweeps: Iterator[Floats]) -> list[Floats] | None:
    """The sweeps up to the one that has the function's last values, if one has."""
    task, wanted = trace.task, trace.last.values
    assert wanted is not None
    allowed = trace.rounding / 2 + SINGLE_PRECISION * np.abs(wanted)
    still_to_go = (ending.errors_of(task, wanted) - allowed).max()
    run = []
    for values in sweeps:
        run.append(values)
        if (np.abs(values - wanted) <= allowed)[task.judged].all():
            return run
        if ending.errors_of(task, values).max() < still_to_go:
            break  # No sweep leads away from the true values.
    return None


def as_if_watched(trace: RunTrace) -> RunTrace:
    """Values that a textbook's sweep gives are taken to come from the sweeps up to it."""
    task, last = trace.task, trace.last
    if trace.yields or last.values is None or ending.are_exact(task, last.values):
        return trace
    if (evaluating := trace.evaluating_fit()) and not evaluating.misfit:
        return trace  # They are a policy's values, which says more.
    zeros = np.zeros(task.swept.n_states)
    for order in SWEEPING:
        if run := _up_to(trace, sweeps_of(task, task.swept, order, zeros)):
            watched = RunTrace(task)
            for values in run:
                watched.add(Report(values))
            watched.last, watched.rounding, watched.is_inferred = last, trace.rounding, True
            return watched
    return trace


def leads_to_the_truth(task: Task, values: Floats) -> bool:
    """Whether more sweeps would mend the values. At gamma 1, a free loop keeps any that it has."""
    if task.gamma < 1:
        return True
    start = np.where(task.judged, values, task.truth)
    before, after = deque(chain([start], sweeps_of(task, task.swept, "sync", start)), maxlen=2)
    is_moving = np.abs(after - before)[task.judged].max() >= AT_REST
    return bool(is_moving or (ending.errors_of(task, after) <= task.slack).all())

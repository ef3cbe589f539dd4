"""Whether what a function ends with is right. Only this decides the verdict, and never its path."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ...base.arrays import Floats, Mask
from ...solvers import bellman
from .rules import Rule
from .task import Entry, Task, best_of
from .ways import SINGLE, Order, Trial, Way, trial_of

LOOSEST_THETA = 0.1
LOOSEST_SHARE = 0.05  # of the largest reward: the change at which a count of sweeps may run out
MAX_SWEPT_OUTCOMES = 3_000_000  # in looking for the textbook's sweep that gives an answer
SWEEP_COST = 300  # what a sweep costs beside its outcomes, counted in outcomes


def residual_of(task: Task, rule: Rule, entry: Entry, slack: float) -> Trial:
    """The values, held against their own backups."""
    way = Way("solved", "given" if task.policy else "best")
    return trial_of(task, rule, way, entry, entry, slack)


def errors_of(task: Task, values: Floats) -> Floats:
    """For each state, by the convention for terminal states that suits the values best."""
    with np.errstate(invalid="ignore"):
        each = [
            np.where(task.judged, np.abs(values - r.values), 0) for r in task.reference.variants
        ]
    return min((np.nan_to_num(errors, nan=np.inf) for errors in each), key=np.max)


def size_of(task: Task) -> float:
    return float(np.abs(task.truth[task.judged]).max(initial=0))


def are_exact(task: Task, values: Floats) -> bool:
    return bool(errors_of(task, values).max() <= SINGLE * size_of(task) + 1e-12)


def loosest_threshold(task: Task) -> float:
    """The change at which a function may stop if all its backups are known to be right."""
    return max(task.threshold, min(LOOSEST_THETA, LOOSEST_SHARE * task.reward_size))


def are_near(task: Task, entry: Entry, threshold: float, rounding: float) -> bool:
    """Whether the values are the true ones, but for a stopping rule and rounding."""
    assert entry.values is not None
    error = errors_of(task, entry.values).max()
    if task.tolerance is not None:
        return bool(error <= task.tolerance)
    if are_exact(task, entry.values) and not entry.only_q:
        return True
    in_tenths = np.array_equal(entry.values.round(1), entry.values) and (entry.values % 1).any()
    if in_tenths and error <= 0.05 + threshold and not entry.only_q:
        return True
    trial = residual_of(task, Rule(task.backup), entry, threshold + rounding)
    if task.gamma < 1 or not trial.fits:
        return trial.fits
    # At gamma 1, wrong values can be their own backups too, where a loop is free.
    return bool(trial.gaps.max() > SINGLE * size_of(task) or error <= 100 * threshold + rounding)


def look_ahead(task: Task, values: Floats, rule: Rule | None = None) -> Floats:
    rule = rule or Rule(task.backup)
    with np.errstate(all="ignore"):
        return rule.q_table(values[rule.backup.next])


def worse_actions(task: Task, weights: Floats, q: Floats, slack: float) -> Mask:
    """Marks the states where the policy takes no action, or one that falls short by these Q."""
    best = best_of(q)[:, None]
    with np.errstate(invalid="ignore"):
        short = (weights > 0) & ~(q >= best - slack - SINGLE * np.abs(best) - 1e-12)
    return np.asarray(task.deciding & (short.any(axis=1) | ~weights.any(axis=1)))


def textbook_run(task: Task, order: Order) -> Iterator[Floats]:
    """The values after each sweep from zeros, for as long as they move and are cheap."""
    values = np.zeros(task.swept.n_states)
    for count in range(max(MAX_SWEPT_OUTCOMES // (task.swept.n_outcomes + SWEEP_COST), 2)):
        in_place = order == "in-place" or (order == "aliased" and count > 0)
        before, values = values, bellman.sweep(task.swept, values, task.gamma, in_place=in_place)
        yield values
        if np.abs(values - before)[task.judged].max() < 1e-7:
            return


def as_textbook_run(task: Task, last: Entry, rounding: float) -> list[Entry] | None:
    """The sweeps of the textbook that end in just these values, if there are any."""
    assert last.values is not None
    allowed = rounding / 2 + SINGLE * np.abs(last.values[task.judged])
    error = errors_of(task, last.values).max()
    for order in ("sync", "in-place", "aliased"):
        run = []
        for values in textbook_run(task, order):
            run.append(Entry(values))
            if (np.abs(values - last.values)[task.judged] <= allowed).all():
                return run
            if errors_of(task, values).max() < error - allowed.max():
                break  # No sweep leads away from the true values.
    return None


def is_greedy_on_the_way(task: Task, weights: Floats) -> bool:
    """Whether a right run that stopped at its theta could have given this policy."""
    for order in ("sync", "in-place"):
        for before, after in pairwise(textbook_run(task, order)):
            if np.abs(after - before)[task.judged].max() <= task.threshold:
                tables = (look_ahead(task, values) for values in (before, after))
                if any(not worse_actions(task, weights, q, 0).any() for q in tables):
                    return True
    return False

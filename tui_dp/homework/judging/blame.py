"""Finding where a wrong run first went wrong, and the mistake that reproduces it."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...base.arrays import Floats
from ...checking.causes import CauseFinder
from ...checking.hypotheses import Cause
from ...checking.numbers import Numbers
from .difference import Difference, first_wrong, in_backup
from .ending import residual_of
from .path import Break, Path, is_blank
from .record import Record
from .rules import Rule, mistaken_rules
from .task import Entry, Task
from .ways import EXACT, LOOSE, NOISE, SWEEPING, Way

MOST_CAUSES = 8  # Numbers that more mistakes would give tell nothing about which was made.
FURTHER = 40  # steps after the first wrong one, which a mistake must reproduce too
LEAST_GAIN = 20  # Where numbers are inexact, a mistake must come this many times nearer to them.


def wrong_backup(task: Task, entries: list[Entry], paths: list[Path]) -> Difference | None:
    """The first backup that is wrong, given the right rule's paths. None if there is none."""
    exact = [path for path in paths if path.way.order in EXACT]
    furthest = max(exact, key=lambda path: path.reach)
    # Policy iteration that keeps its policy to itself is only known to back up some action.
    tells_actions = furthest.way.actions in ("best", "given") or entries[0].weights is not None
    if furthest.is_whole and furthest.from_zeros and tells_actions:
        return None
    shown = entries[: (furthest.broken.place if furthest.broken else 0) + FURTHER]
    for group in (exact, [path for path in paths if path.way.order in LOOSE]):
        if found := _by_a_mistake(task, shown, group, entries[-1]):
            return found
    if any(path.is_whole and is_evidence(path, entries) for path in paths):
        return None
    if causes := final_mistakes(task, entries[-1], furthest.rounding):
        # Its path is unknown, so an earlier step that differs from the textbook's may be right.
        return final_backup(task, entries[-1], furthest.rounding, causes)
    return parting(furthest, entries)


def is_evidence(path: Path, entries: list[Entry]) -> bool:
    """Whether a fit is evidence. If the path may skip states, each step must change just one."""
    if path.way.order != "some states":
        return len(entries) > 1 or path.from_zeros or path.has_start
    run = np.array([entry.values for entry in entries[:FURTHER]])
    return len(run) > 2 and bool((np.count_nonzero(np.diff(run, axis=0), axis=1) <= 1).all())


def parting(path: Path, entries: list[Entry], from_zeros: bool | None = None) -> Difference | None:
    """Where the entries leave a path of the right rule."""
    task, broken = path.task, path.broken
    if not path.from_zeros and not path.has_start:
        # The first step is wrong, or began elsewhere. It is wrong if the same state goes on being.
        first = path.trial(task.zeros, entries[0])
        if from_zeros is None:
            state, _ = first_wrong(first, path.way.order == "reversed")
            later = pairwise(entries[:FURTHER])
            from_zeros = len(entries) == 1 or any(
                path.trial(*pair).wrong[state].any() for pair in later
            )
        if from_zeros:
            broken = Break(0, first)
    if not broken:
        return None
    sweep = path.number_of(broken.place)
    when = f"Round {sweep:,}" if path.way.order == "solved" else f"Sweep {sweep:,}"
    order = path.way.order if path.way.order in ("sync", "in-place", "reversed") else None
    if order:
        when += f" ({order})"
    spot = first_wrong(broken.trial, path.way.order == "reversed")
    return replace(
        in_backup(task, broken.trial, spot, sweep, when),
        report=entries[broken.place].position,
        order=order,
    )


def _by_a_mistake(
    task: Task, entries: list[Entry], paths: list[Path], last: Entry
) -> Difference | None:
    """The difference, if a known mistake reproduces every step in one of these ways."""
    rules = list(mistaken_rules(task))
    matches: list[tuple[Path, Path]] = []
    for right in paths:
        if right.is_whole and right.from_zeros:
            continue
        for rule in rules:
            # A path that skips states fits easily, so the last values must fit the mistake too.
            slack = right.rounding + task.threshold
            if right.way.order == "some states" and not residual_of(task, rule, last, slack).fits:
                continue
            wrong = Path(task, rule, right.way, right.rounding).follow(entries)
            if wrong.is_whole and _is_telling(right, wrong, entries):
                matches.append((right, wrong))
    if not matches:
        return None
    right, wrong = max(matches, key=lambda match: match[1].from_zeros)
    alike = [w for r, w in matches if r is right and w.from_zeros == wrong.from_zeros]
    if not is_blank(entries[0]) and not right.from_zeros:
        is_even = np.ptp(np.asarray(entries[0].values)) == 0
        right = replace(right, has_start=bool(is_even) and not wrong.from_zeros)
    difference = parting(right, entries, wrong.from_zeros)
    causes = _earned([path.rule for path in alike], entries[-1], task)
    return difference and replace(difference, causes=causes)


def _is_telling(right: Path, wrong: Path, entries: list[Entry]) -> bool:
    """Whether the mistake accounts for a step that the right rule is far from."""
    if right.broken and right.broken.place < len(entries):
        steps = _steps(right.task, entries)[right.broken.place :]
    elif wrong.from_zeros:
        steps = _steps(right.task, entries)[:1]
    else:
        return False
    return any(
        right.trial(*step).gaps.max() > LEAST_GAIN * wrong.trial(*step).gaps.max() for step in steps
    )


def _steps(task: Task, entries: list[Entry]) -> list[tuple[Entry, Entry]]:
    return list(zip([task.zeros, *entries], entries, strict=False))


def _earned(rules: list[Rule], last: Entry, task: Task) -> tuple[Cause, ...]:
    causes: dict[str, Cause] = {}
    assert last.values is not None
    terminal, values = ~task.judged, last.values
    # Mistakes that agree elsewhere are told apart by what they give the terminal states.
    for rule in sorted(
        rules, key=lambda rule: _is_contradicted(rule.backup.held[terminal], values[terminal])
    ):
        if rule.cause:
            causes.setdefault(rule.cause.kind, rule.cause)
    # A function that does nothing at all leaves zeros too.
    if len(causes) > MOST_CAUSES or not last.values[task.judged].any():
        return ()
    return tuple(causes.values())


def _is_contradicted(held: Floats, values: Floats) -> bool:
    """Whether the mistake would give the terminal states values, and the function gave none."""
    return bool(held.any() and not values.any())


def final_mistakes(task: Task, last: Entry, rounding: float) -> tuple[Cause, ...]:
    """The mistakes under which the last values are their own backups."""
    slack = rounding + task.threshold
    gap = residual_of(task, Rule(task.backup), last, slack).gaps.max()
    trials = {rule: residual_of(task, rule, last, slack) for rule in mistaken_rules(task)}
    gaps = {rule: trial.gaps.max() for rule, trial in trials.items() if trial.fits}
    least = min(gaps.values(), default=0.0)
    near = [r for r in gaps if gaps[r] <= 2 * least + 1e-12 and LEAST_GAIN * gaps[r] < gap]
    return _earned(near, last, task)


def known_mistakes(record: Record) -> tuple[Cause, ...]:
    """Those that give a run's steps, or its last values, alone or together with an early stop."""
    task, entries, last = record.task, record.entries, record.last
    assert last.values is not None
    if record.yields > 1:
        sweeping = [path.follow(entries) for path in record.paths if path.way.order in SWEEPING]
        found = wrong_backup(task, entries, sweeping)
        if found and found.causes:
            return found.causes
    if causes := final_mistakes(task, last, record.rounding):
        return causes
    rounding = np.full(len(last.values), record.rounding / 2)
    finder = CauseFinder(task.reference)
    most = task.threshold**2 * task.judged.sum()  # A residual is a sum of squares.
    near = [each for each in finder.hypotheses if each.residual(last.values) <= most]
    # A mistake that leaves the true values as they are is none on this model.
    near = [each for each in near if each.residual(task.truth) > NOISE**2]
    answer = Numbers(task.reference, last.values, rounding, None)
    return tuple(finder.with_an_early_stop(near, answer))


def final_backup(
    task: Task, last: Entry, rounding: float, causes: tuple[Cause, ...]
) -> Difference | None:
    """The last value that is furthest from its own backup."""
    trial = residual_of(task, Rule(task.backup), last, rounding)
    if trial.fits:
        return None
    state, column = np.unravel_index(trial.gaps.argmax(), trial.gaps.shape)
    difference = in_backup(task, trial, (int(state), int(column)), None, "At the end")
    return replace(difference, causes=causes, report=last.position)


def way_in_words(way: Way) -> str:
    if way.actions in ("current", "previous"):
        return "policy iteration"
    return {
        "sync": "sync sweeps",
        "in-place": "sweeps in place",
        "aliased": "sweeps, in place from the second on",
        "reversed": "sweeps in place, from the last state to the first",
    }.get(way.order, "")

"""Finding the first wrong backup, and the mistakes of the catalogue that reproduce it."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np

from ...checking.allowances import SINGLE_PRECISION
from ...checking.backup import Operator
from ...checking.causes import CauseFinder, once_each
from ...checking.mistakes import Cause
from ...checking.numbers import Numbers
from ...checking.proof import is_proof, log_odds_of_numbers
from ...scene.findings import ORDERS
from .difference import Difference, at_the_end, first_wrong, in_backup
from .sweeps import (
    EXACT,
    FURTHER,
    LOOSE,
    NOISE,
    SWEEPING,
    Fit,
    Order,
    Residual,
    bellman_residual,
    ends_in_right_sweeps,
)
from .task import Iterate
from .trace import RunTrace

MOST_CAUSES = 8  # Numbers that more mistakes would give tell nothing about which was made.
LEAST_GAIN = 20  # To reproduce inexact numbers is to come this many times nearer than is right.


class Suspect(NamedTuple):
    """A mistake that fits some steps, with their residuals under it and under the right backup."""

    cause: Cause
    backup: Operator
    mistaken: list[Residual]
    right: list[Residual]

    @property
    def gap(self) -> float:
        return max(float(residual.gaps.max()) for residual in self.mistaken)

    def is_proven(self, trace: RunTrace) -> bool:
        steps = list(zip(self.right, self.mistaken, strict=True))
        if not any(right.gaps.max() > LEAST_GAIN * its.gaps.max() for right, its in steps):
            return False
        gaps = np.array([right.gaps for right, _ in steps])
        unsure = [np.maximum(its.gaps, SINGLE_PRECISION * np.abs(its.got)) for _, its in steps]
        windows = np.array(unsure) + trace.rounding / 2 + NOISE
        wrong = gaps > windows
        compared = int(trace.task.judged.sum()) * gaps[:, 0].size
        return is_proof(log_odds_of_numbers(compared, gaps[wrong], windows[wrong]))


def _causes(trace: RunTrace, suspects: list[Suspect]) -> tuple[Cause, ...]:
    """Those of the nearest suspects that are proven, the likeliest first."""
    judged, values = trace.task.judged, np.asarray(trace.last.values)
    least = min((each.gap for each in suspects), default=0.0)
    proven = [s for s in suspects if s.gap <= 2 * least + NOISE and s.is_proven(trace)]
    # Mistakes that agree elsewhere are told apart by what they give the terminal states.
    if not values[~judged].any():
        proven.sort(key=lambda suspect: bool(suspect.backup.held[~judged].any()))
    causes = once_each(suspect.cause for suspect in proven)
    # A function that does nothing at all leaves zeros too.
    return tuple(causes) if len(causes) <= MOST_CAUSES and values[judged].any() else ()


def final_suspects(trace: RunTrace, last: Iterate) -> list[Suspect]:
    """The mistakes under which the last values are their own backups, if only by chance."""
    task = trace.task
    slack = trace.rounding + task.threshold
    right = bellman_residual(task, task.backup, last, slack)
    return [
        Suspect(cause, backup, [residual], [right])
        for cause, backup in task.mistakes
        if (residual := bellman_residual(task, backup, last, slack)).is_small
    ]


def final_mistakes(trace: RunTrace, last: Iterate) -> tuple[Cause, ...]:
    """Those of them that are proven."""
    return _causes(trace, final_suspects(trace, last))


def wrong_backup(trace: RunTrace, orders: tuple[Order, ...] = EXACT + LOOSE) -> Difference | None:
    """The first backup that is wrong in each of these orders. None if there is none."""
    iterates, fits = trace.iterates, list(trace.fits(orders))
    exact = [fit for fit in fits if fit.scheme.order in EXACT]
    furthest = max(exact, key=lambda fit: fit.reach)
    # Policy iteration that keeps its policy to itself is only known to back up some action.
    tells_actions = not furthest.scheme.improves or iterates[0].weights is not None
    if not furthest.misfit and furthest.from_zeros and tells_actions:
        return None
    # Right sweeps of a poor policy can match a mistake too, such as a minimum or a mean.
    steps = list(pairwise([trace.task.zeros, *iterates[:FURTHER]]))
    evaluating = (fit for fit in trace.fits(EXACT) if fit.scheme.improves and not fit.misfit)
    if any(all(starmap(fit.of_a_held_policy, steps)) for fit in evaluating):
        return None
    shown = iterates[: (furthest.length if furthest.misfit else 0) + FURTHER]
    # The loose orders leave so much room that many mistakes would fit their steps.
    if found := _by_a_mistake(trace, shown, exact):
        return found
    if any(fit.accounts_for(iterates) for fit in exact):
        return None
    if causes := final_mistakes(trace, iterates[-1]):
        # Its scheme is unknown, so an earlier step that differs from the textbook's may be right.
        found = at_the_end(trace.task, iterates[-1], trace.rounding)
        return found and replace(found, causes=causes)
    if any(fit.accounts_for(iterates) for fit in fits):
        return None
    if iterates[-1].held and ends_in_right_sweeps(trace.task, iterates, trace.rounding):
        return None
    return parting(furthest, iterates)


def _by_a_mistake(trace: RunTrace, shown: list[Iterate], fits: list[Fit]) -> Difference | None:
    """The difference, if a known mistake reproduces every step in the scheme of one of the fits."""
    task = trace.task
    failing = [fit for fit in fits if fit.misfit or not fit.from_zeros]
    # A mistake that accounts for the first step too goes before one that needs another start.
    for from_zeros in (True, False):
        steps = list(pairwise([task.zeros, *shown]))[not from_zeros or shown[0].is_blank :]
        for right in failing if steps else ():
            # Most mistakes are ruled out by the step that the right backup fails at.
            failed = trace.iterates[right.length : right.length + 1]
            telling, suspects = sorted(steps, key=lambda step: step[1] not in failed), []
            for cause, backup in task.mistakes:
                wrong = Fit(task, backup, right.scheme, trace.rounding)
                if all(trace.explains(wrong, *step) for step in telling):
                    residuals = ([fit.residual(*step) for step in steps] for fit in (wrong, right))
                    suspects.append(Suspect(cause, backup, *residuals))
            causes = _causes(trace, suspects)
            if (causes or (suspects and trace.last.is_blank)) and (
                found := parting(right, shown, from_zeros)
            ):
                return replace(found, causes=causes)
    return None


def parting(fit: Fit, iterates: list[Iterate], from_zeros: bool | None = None) -> Difference | None:
    """Where the iterates leave a fit of the right backup."""
    task, place, misfit = fit.task, fit.length, fit.misfit
    backwards = fit.scheme.order == "reversed"
    if not fit.from_zeros and (from_zeros or not fit.has_start):
        # The first step is wrong, or began elsewhere. It is wrong if the same state goes on being.
        first = fit.residual(task.zeros, iterates[0])
        if from_zeros is None:
            state, _ = first_wrong(first, backwards)
            later = (fit.residual(*step) for step in pairwise(iterates[:FURTHER]))
            from_zeros = len(iterates) == 1 or any(each.wrong[state].any() for each in later)
        if from_zeros:
            place, misfit = 0, first
    if not misfit:
        return None
    sweep = 1 if from_zeros and not place else fit.number_of(place)
    when = f"Round {sweep:,}" if fit.scheme.order == "solved" else f"Sweep {sweep:,}"
    order = next((each for each in ORDERS if each == fit.scheme.order), None)
    when += {"in-place": " (in place)", "reversed": " (in place, backwards)"}.get(order or "", "")
    found = in_backup(task, misfit, first_wrong(misfit, backwards), sweep, when)
    return replace(found, report=iterates[place].position, order=order)


def known_mistakes(trace: RunTrace) -> tuple[Cause, ...]:
    """Those that give a run's steps, or its last values, alone or together with an early stop."""
    task, values = trace.task, np.asarray(trace.last.values)
    if trace.yields > 1 and (found := wrong_backup(trace, SWEEPING)) and found.causes:
        return found.causes
    if causes := final_mistakes(trace, trace.last):
        return causes
    finder = CauseFinder(task.reference)
    most = task.threshold**2 * task.judged.sum()  # A hypothesis's residual is a sum of squares.
    near = [each for each in finder.hypotheses if each.residual(values) <= most]
    # A mistake that leaves the true values as they are is none on this model.
    near = [each for each in near if each.residual(task.truth) > NOISE**2]
    answer = Numbers(task.reference, values, np.full(len(values), trace.rounding / 2), None)
    return tuple(finder.with_an_early_stop(near, answer))

"""Finding why an answer is wrong, by making mistakes until one reproduces it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..base.arrays import Floats, Mask
from ..base.errors import InputError
from ..base.progress import report
from ..base.text import counted
from ..model.environment import Environment
from ..model.mdp import MDP
from ..model.policy import as_policy
from ..solvers import bellman
from ..solvers.auto import optimum
from ..solvers.problem import Problem
from ..solvers.step import UPDATES
from .mistakes import mistaken_models

USUAL_GAMMAS = (
    0.9,
    0.99,
    0.95,
    1.0,
    0.8,
    0.5,
    0.999,
    0.98,
    0.7,
    0.85,
    0.75,
    0.6,
    0.97,
    0.995,
    0.1,
    0.2,
    0.3,
    0.4,
    0.0,
)
MAX_SWEEPS, MAX_WORK = 5000, 2_000_000_000
TURNS: dict[str, Callable[[NDArray[Any]], NDArray[Any]]] = {
    "transposed": np.transpose,
    "flipped upside down": np.flipud,
    "flipped left to right": np.fliplr,
    "flipped both ways": np.flip,
}


class Cause(NamedTuple):
    kind: str
    words: str
    detail: float | None = None  # the gamma, or the number of sweeps


# How far an answer is from what this model, gamma and values give. At most 1 is a match.
Misfit = Callable[[MDP, float, Floats], float]


def causes(
    env: Environment, problem: Problem, misfit: Misfit, likely_gammas: list[float]
) -> Iterator[Cause]:
    """Every mistake that reproduces the answer, the more telling ones first."""
    mdp, gamma, settling = env.mdp, problem.gamma, ~problem.trapped

    chance = as_policy(mdp, "uniform").chain(mdp)
    random = "this comes from the uniform random policy's values, not the optimal ones"
    others = [other for other in dict.fromkeys((*USUAL_GAMMAS, *likely_gammas)) if other != gamma]
    suspects = [
        *((Cause(kind, words), model, gamma) for kind, words, model in mistaken_models(env, gamma)),
        *((Cause("gamma", f"gamma is {g:g}, not {gamma:g}", g), mdp, g) for g in others),
        (Cause("random policy", random), chance, gamma),
    ]

    def judged(model: MDP, discount: float, values: Floats) -> float:
        return misfit(mdp if model is chance else model, discount, values)

    def stopped_early(model: MDP, discount: float) -> Iterator[tuple[str, int]]:
        fits = [
            (*_nearest_sweep(model, discount, each, judged, settling), each) for each in UPDATES
        ]
        return (
            (update, sweeps) for gap, sweeps, update in sorted(fits, key=itemgetter(0)) if gap <= 1
        )

    gaps, found = [np.inf] * len(suspects), {}
    for number, (cause, model, discount) in enumerate(suspects):
        report("looking for the cause", number / len(suspects))
        with suppress(InputError):  # A mistaken model may have no finite answer.
            if cause.kind not in found:
                gaps[number] = judged(model, discount, optimum(Problem(model, discount)).values)
        if gaps[number] <= 1:
            found[cause.kind] = cause
    for model, what in ((mdp, "value iteration"), (chance, "evaluating the uniform random policy")):
        for update, sweeps in stopped_early(model, gamma):
            words = f"{what} stopped after {counted(sweeps, f'{update} sweep')}"
            found.setdefault(f"{update} sweeps", Cause(f"{update} sweeps", words, sweeps))
    # Real loops stop at some theta, so the nearest mistakes are tried with that as well.
    for number in np.argsort(gaps, kind="stable")[:4].tolist():
        cause, model, discount = suspects[number]
        if not found and gaps[number] < np.inf:
            for update, sweeps in islice(stopped_early(model, discount), 1):
                also = f"; and it stopped after {counted(sweeps, f'{update} sweep')}"
                found[cause.kind] = cause._replace(words=cause.words + also)
    yield from found.values()


def _nearest_sweep(
    model: MDP, gamma: float, update: str, misfit: Misfit, settling: Mask
) -> tuple[float, int]:
    values, nearest = np.zeros(model.n_states), (np.inf, 0)
    for sweeps in range(
        1, min(MAX_SWEEPS, MAX_WORK // (model.n_outcomes + 20 * model.n_states)) + 1
    ):
        report("looking for the cause")
        before, (values, change) = values, bellman.sweep(model, values, gamma, update == "in-place")
        if not settling.all():
            change = float(np.abs(values - before).max(where=settling, initial=0))
        if change < 1e-9 * np.abs(values).max() or not change:
            break
        gap = misfit(model, gamma, values)
        nearest = min(nearest, (gap, sweeps))
        if gap > 4 * max(nearest[0], 100) and sweeps > 2 * nearest[1] + 100:
            break  # The sweeps have left the answer far behind.
    return nearest


def fitted_gammas(env: Environment, values: Floats) -> list[float]:
    """The gamma with which these values come nearest to their own backups, in a few roundings."""
    known, (low, high) = np.where(np.isfinite(values), values, 0.0), (0.0, 1.0)
    for _ in range(5):
        trials = np.linspace(low, high, 11)
        gaps = [
            np.square(bellman.sweep(env.mdp, known, float(g), False)[0] - known)[env.acting].sum()
            for g in trials
        ]
        best = int(np.argmin(gaps))
        low, high = trials[max(best - 1, 0)], trials[min(best + 1, 10)]
    fit = float(low + high) / 2
    near = [
        round(fit + nudge * 10**-places, places) for places in (2, 3, 4) for nudge in (0, -1, 1)
    ]
    return [each for each in near if 0 <= each <= 1]


def rearranged(env: Environment, cells: NDArray[Any]) -> Iterator[tuple[str, NDArray[Any]]]:
    """The user's grid turned back in each of the usual ways."""
    grid = env.grid
    if grid and len(grid.cells) == 1 and cells.size == grid.cells.size:
        for words, turn in TURNS.items():
            yield words, turn(cells.reshape(turn(grid.cells[0]).shape))

"""Judging someone's values."""

from collections.abc import Iterator

import numpy as np

from ..base.arrays import Floats, Mask
from ..base.errors import InputError
from ..base.text import brief, counted
from ..model.environment import Environment
from ..model.policy import Policy
from ..solvers import bellman
from ..solvers.auto import optimum
from ..solvers.problem import Problem, largest
from .answers import Answer, numbers_of
from .causes import Cause, causes, fitted_gammas, rearranged
from .verdict import Verdict, cause_lines, earnings, place_of


def check_values(
    env: Environment,
    problem: Problem,
    answer: Answer,
    truth: Floats,
    counts: Mask,
    tolerance: float | None,
) -> Verdict:
    mdp, best = env.mdp, optimum(problem).values
    given, rounding = numbers_of(answer.by_state(env))

    def turned() -> Iterator[tuple[str, tuple[Floats, Floats]]]:
        for words, cells in rearranged(env, answer.cells):
            yield words, numbers_of(Answer(cells, "").by_state(env))

    if np.isnan(given[counts]).any() and all(
        np.isnan(other[0][counts]).any() for _, other in turned()
    ):
        state = mdp.states[int(np.flatnonzero(counts & np.isnan(given))[0])]
        raise InputError(f"{answer.name} has no number for state {state!r}.")

    def excess(theirs: Floats, rounding: Floats, ours: Floats) -> Floats:
        """Each error, as a multiple of what rounding and an ordinary stopping rule allow."""
        size = largest(ours[counts])
        slack = tolerance or min(1e-4 * size, 1e-3) + 1e-6 * size + 1e-300
        # Rounding so coarse that it hides everything is not rounding.
        allowed = slack + np.where(rounding < size / 4, rounding, 0)
        with np.errstate(invalid="ignore", over="ignore"):
            return np.nan_to_num(
                np.where(counts & (theirs != ours), np.abs(theirs - ours) / allowed, 0), nan=np.inf
            )

    wrong = excess(given, rounding, truth) > 1
    errors = (
        np.nan_to_num(np.abs(given - np.where(counts, truth, 0)), nan=np.inf, posinf=np.inf) * 1.0
    )
    errors[~counts] = 0
    worst = int(errors.argmax())
    if not wrong.any():
        said = (
            f"Right: all {counted(int(counts.sum()), 'value')} match; the largest difference is "
            f"{errors[worst]:.2g}."
        )
        return Verdict(True, [said], wrong, float(errors[worst]), worst)
    found = [
        Cause(words.split()[0], f"the grid is {words}")
        for words, other in turned()
        if excess(*other, truth).max() <= 1
    ]
    found += causes(
        env,
        problem,
        lambda _, __, ours: excess(given, rounding, ours).max(),
        fitted_gammas(env, given),
    )
    greedy = bellman.first_of(
        mdp,
        bellman.best_choices(mdp, np.nan_to_num(given, posinf=1e100, neginf=-1e100), problem.gamma),
    )
    earns = env.at_start(earnings(problem, Policy.picking(greedy)))
    lines = [
        f"Wrong: {wrong.sum():,} of {counted(int(counts.sum()), 'value')}.",
        (
            f"The largest error is {errors[worst]:.4g}, at {place_of(env, worst)}: "
            f"{given[worst]:.6g} should be {truth[worst]:.6g}."
        ),
        (
            f"The greedy policy of these values earns {brief(earns)} from the start; the best "
            f"earns {brief(env.at_start(best))}."
        ),
    ]
    return Verdict(
        False, lines + cause_lines(found), wrong, float(errors[worst]), worst, earns, found
    )

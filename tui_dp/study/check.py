"""Judging someone's values or policy."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import permutations
from typing import Any

import numpy as np

from ..base.arrays import Floats, Mask
from ..base.errors import InputError
from ..base.text import brief, counted
from ..model import graph
from ..model.environment import Environment
from ..model.layout import MOVES
from ..model.mdp import MDP
from ..model.policy import Policy, moot_states
from ..solvers import bellman, linear
from ..solvers.auto import optimum
from ..solvers.problem import Problem, largest
from ..solvers.step import Method
from .answers import Answer, numbers_of, policy_of, weights_of
from .causes import Cause, causes, fitted_gammas, rearranged
from .solution import problem_of, solution_of

NEAR_TIE = 1e-7  # relative; nobody's own loop tells closer actions apart
COINCIDENCE = 1e-3  # A cause must be one that a random policy would fit less often than this.


@dataclass(frozen=True)
class Verdict:
    right: bool
    lines: list[str]
    wrong: Mask  # the states
    largest_error: float = 0.0
    state: int | None = None  # where that is
    earns: float | None = (
        None  # from the start: the policy, or the one that is greedy in the values
    )
    causes: list[Cause] = field(default_factory=list)  # those that reproduce the answer

    def __bool__(self) -> bool:
        return self.right

    def __str__(self) -> str:
        return "\n".join(self.lines)


def check(
    env: Environment, values: Any, policy: Any, gamma: float | None, tolerance: float | None = None
) -> Verdict:
    if (values is None) == (policy is None):
        raise InputError("give either values or a policy to check.")
    problem = problem_of(env, gamma)
    answer = Answer.of(env, *((values, "values") if policy is None else (policy, "policy")))
    truth = optimum(problem).values
    counts = env.acting & np.isfinite(truth)
    if policy is None:
        return _check_values(env, problem, answer, counts, tolerance)
    return _check_policy(env, problem, answer, counts & ~moot_states(env.mdp))


def _check_values(
    env: Environment, problem: Problem, answer: Answer, counts: Mask, tolerance: float | None
) -> Verdict:
    mdp, truth = env.mdp, optimum(problem).values
    given, rounding = numbers_of(answer.by_state(env))
    turned = [
        (words, numbers_of(Answer(cells, "").by_state(env)))
        for words, cells in rearranged(env, answer.cells)
    ]
    if np.isnan(given[counts]).any() and all(
        np.isnan(other[0][counts]).any() for _, other in turned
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
        said = f"Right: all {counted(int(counts.sum()), 'value')} match; the largest difference is {errors[worst]:.2g}."
        return Verdict(True, [said], wrong, float(errors[worst]), worst)
    found = [
        Cause(words.split()[0], f"the grid is {words}")
        for words, other in turned
        if excess(*other, truth).max() <= 1
    ]
    found += causes(
        env,
        problem.gamma,
        lambda _, __, ours: excess(given, rounding, ours).max(),
        fitted_gammas(env, given),
    )
    greedy = bellman.first_of(
        mdp,
        bellman.best_choices(mdp, np.nan_to_num(given, posinf=1e100, neginf=-1e100), problem.gamma),
    )
    earns = env.at_start(_earned(problem, Policy.picking(greedy)))
    lines = [
        f"Wrong: {wrong.sum():,} of {counted(int(counts.sum()), 'value')}.",
        f"The largest error is {errors[worst]:.4g}, at {_place(env, worst)}: {given[worst]:.6g} should be {truth[worst]:.6g}.",
        f"The greedy policy of these values earns {brief(earns)} from the start; the best earns {brief(env.at_start(truth))}.",
    ]
    return Verdict(
        False, lines + _cause_lines(found), wrong, float(errors[worst]), worst, earns, found
    )


def _check_policy(env: Environment, problem: Problem, answer: Answer, counts: Mask) -> Verdict:
    mdp, truth = env.mdp, optimum(problem).values
    best = bellman.best_choices(mdp, truth, problem.gamma, tie=NEAR_TIE)
    weights = weights_of(env, answer)

    def fits(chances: Floats, marks: Mask) -> bool:
        used = chances[mdp.owner, mdp.action] > 0
        return bool(
            mdp.states_with(used)[counts].all() and not (used & ~marks & counts[mdp.owner]).any()
        )

    # Where actions are named by numbers, a number may be the name or the position.
    if fits(by_position := weights_of(env, replace(answer, positions=True)), best):
        weights = by_position
    found = [cause for cause, other in _misread(env, answer, weights) if fits(other, best)]
    try:
        policy = policy_of(env, weights, answer.name)
    except InputError:
        if not found:
            raise
        return Verdict(
            False,
            ["Wrong: it does not fit the map.", *_cause_lines(found[:1])],
            counts,
            np.inf,
            causes=found[:1],
        )
    used, earned = weights[mdp.owner, mdp.action] > 0, _earned(problem, policy)
    wrong = counts & mdp.states_with(used & ~best)
    losses = np.where(counts, np.where(counts, truth, 0) - earned, 0)
    advice = "those actions are not among the best"
    if not wrong.any():
        ideal = np.zeros(mdp.n_choices, bool)
        ideal[Policy.picking(solution_of(env, problem, Method("auto")).picks).choices] = True
        ending = mdp.choices_with(mdp.endings)
        lost = (graph.ways_to(mdp, ending, ideal) >= 0) & (graph.ways_to(mdp, ending, used) < 0)
        # Where all ways are worth nothing, there is nowhere to arrive.
        wrong = counts & ((losses > 1e-5 * largest(truth)) | (lost & (truth != 0)))
        advice = "each action ties for best, but together they never arrive"
    earns, worst = env.at_start(earned), int(np.where(wrong, losses, -np.inf).argmax())
    if not wrong.any():
        return Verdict(
            True,
            [f"Right: the policy is optimal, and earns {brief(earns)} from the start."],
            wrong,
            earns=earns,
        )

    def misfit(model: MDP, gamma: float, values: Floats) -> float:
        marks = bellman.best_choices(model, values, gamma, tie=NEAR_TIE)
        if not fits(weights, marks):
            return np.inf
        shares = (
            np.bincount(mdp.owner, marks, mdp.n_states)[counts]
            / np.diff(mdp.table.first_choice)[counts]
        )
        first = np.zeros_like(marks)
        first[Policy.picking(bellman.first_of(mdp, marks)).choices] = True
        return 0.0 if fits(weights, first) else 0.5 if shares.prod() < COINCIDENCE else np.inf

    if advice.startswith("each"):
        found = [
            Cause(
                "ties",
                "ties are broken by taking the first best action, which can go round in circles",
            )
        ]
    else:
        found = [*found[:1], *causes(env, problem.gamma, misfit, [])]
    lines = [
        f"Wrong: in {wrong.sum():,} of {counted(int(counts.sum()), 'state')}, {advice}.",
        f"The largest loss is {losses[worst]:.4g}, at {_place(env, worst)}, where the best is "
        + " or ".join(str(mdp.actions[mdp.action[c]]) for c in mdp.choices(worst) if best[c]) + ".",
        f"The policy earns {brief(earns)} from the start; the best earns {brief(env.at_start(truth))}.",
    ]  # fmt: skip
    return Verdict(
        False, lines + _cause_lines(found), wrong, float(losses[worst]), worst, earns, found
    )


def _misread(env: Environment, answer: Answer, weights: Floats) -> Iterator[tuple[Cause, Floats]]:
    """The policy as it would be with its grid turned, or its actions in another order."""
    actions, grid = env.mdp.actions, env.grid
    for words, cells in rearranged(env, answer.cells):
        assert grid
        cause, turned = (
            Cause(words.split()[0], f"the grid is {words}"),
            weights_of(env, Answer(cells, "")),
        )
        yield cause, turned
        moves = [MOVES.get(grid.glyph(action), (0, 0)) for action in actions]
        flip = {
            "transposed": lambda r, c: (c, r),
            "flipped upside down": lambda r, c: (-r, c),
            "flipped left to right": lambda r, c: (r, -c),
        }
        with suppress(ValueError):  # The arrows may have been turned with it.
            yield (
                cause,
                turned[
                    :,
                    [moves.index(flip.get(words, lambda r, c: (-r, -c))(*move)) for move in moves],
                ],
            )
    if len(actions) <= 6 and np.count_nonzero(env.acting) > 2 * len(actions):
        for order in permutations(range(len(actions))):
            if order != tuple(range(len(actions))):
                theirs, ours = (
                    ", ".join(str(actions[a]) for a in each) for each in (order, sorted(order))
                )
                yield (
                    Cause(
                        "action order",
                        f"the actions are numbered in the order {theirs}; here it is {ours}",
                    ),
                    weights[:, np.argsort(order)],
                )


def _earned(problem: Problem, policy: Policy) -> Floats:
    return linear.evaluate(policy.chain(problem.mdp), problem.gamma)[0]


def _place(env: Environment, state: int) -> str:
    place, name = env.grid and env.grid.place(state), env.mdp.states[state]
    return f"state {name!r}" + (
        f" (row {place[1]}, column {place[2]})" if place and place[1:] != name else ""
    )


def _cause_lines(found: list[Cause]) -> list[str]:
    if not found:
        return ["No cause was found: none of the usual mistakes reproduces this answer."]
    others = list(
        {cause.kind: cause.words for cause in found[1:] if cause.kind != found[0].kind}.values()
    )
    return [
        f"Likely cause: {found[0].words}.",
        *(f"It would be the same if {words}." for words in others[:2]),
    ]

"""Judging someone's policy."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import permutations

import numpy as np

from ..base.arrays import Floats, Mask
from ..base.errors import InputError
from ..base.text import brief, counted
from ..model import graph
from ..model.environment import Environment
from ..model.layout import MOVES
from ..model.mdp import MDP
from ..model.policy import Policy
from ..solvers import bellman
from ..solvers.auto import optimum
from ..solvers.problem import Problem, largest
from ..solvers.step import Method
from .answer_policy import policy_of, weights_of
from .answers import Answer
from .causes import Cause, causes, rearranged
from .solution import solution_of
from .verdict import Verdict, cause_lines, earnings, place_of

NEAR_TIE = 1e-7  # relative; nobody's own loop tells closer actions apart
COINCIDENCE = 1e-3  # A cause must be one that a random policy would fit less often than this.


def check_policy(env: Environment, problem: Problem, answer: Answer, counts: Mask) -> Verdict:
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
            ["Wrong: it does not fit the map.", *cause_lines(found[:1])],
            counts,
            np.inf,
            causes=found[:1],
        )
    used, earned = weights[mdp.owner, mdp.action] > 0, earnings(problem, policy)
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

    chosen = np.flatnonzero((weights[mdp.owner, mdp.action] > 0) & counts[mdp.owner])
    witnesses = chosen[:0]

    def misfit(model: MDP, gamma: float, values: Floats) -> float:
        nonlocal witnesses
        # Choices that did not fit last time usually do not fit now, which settles it cheaply.
        marks = bellman.best_choices(model, values, gamma, mdp.owner[witnesses], NEAR_TIE)
        if not marks[witnesses].all():
            return np.inf
        marks = bellman.best_choices(model, values, gamma, tie=NEAR_TIE)
        if not fits(weights, marks):
            unfit = chosen[~marks[chosen]]
            witnesses = unfit[:: len(unfit) // 16 + 1]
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
        found = [*found[:1], *causes(env, problem, misfit, [])]
    lines = [
        f"Wrong: in {wrong.sum():,} of {counted(int(counts.sum()), 'state')}, {advice}.",
        f"The largest loss is {losses[worst]:.4g}, at {place_of(env, worst)}, where the best is "
        + " or ".join(str(mdp.actions[mdp.action[c]]) for c in mdp.choices(worst) if best[c]) + ".",
        (
            f"The policy earns {brief(earns)} from the start; the best earns "
            f"{brief(env.at_start(truth))}."
        ),
    ]  # fmt: skip
    return Verdict(
        False, lines + cause_lines(found), wrong, float(losses[worst]), worst, earns, found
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

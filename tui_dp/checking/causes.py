"""Finding why an answer is wrong, by making mistakes until one reproduces it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice, permutations
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ..base.arrays import Floats, Indices
from ..base.progress import report
from ..base.text import counted
from ..model.environment import Environment
from ..model.layout import MOVES
from ..solvers import kernels
from ..solvers.bellman import sweep_with_change
from ..solvers.estimate import largest
from .answers.answer import NO_ENTRY, Answer
from .hypotheses import (
    EARLY_STOPS,
    Hypothesis,
    fitted_gammas,
    iterated_hypotheses,
    other_gammas,
    usual_hypotheses,
)
from .mistakes import RARE_GAMMAS, Cause
from .proof import is_proof
from .reference import Reference, Result, same_choices

MAX_SWEEPS = 5000  # that are tried for an early stop
MAX_SWEPT_OUTCOMES = 2_000_000_000  # likewise, in all of one run
MAX_SOLVED_OUTCOMES = 1_000_000  # in all the mistaken models that are solved
NEAREST = 4  # mistakes that are always solved, and tried together with an early stop
MOST_ACTIONS = 6  # whose 720 orders are worth trying


class Comparison(Protocol):
    """Someone's answer, ready to be held against many results."""

    def misfit(self, result: Result) -> float:
        """How far the answer is from the result. At most 1 is a match, and less is better."""

    def log_odds(self, result: Result | None) -> float:
        """How much likelier a matching result makes the answer than random slips do; with none,
        the most that any could."""

    @property
    def values(self) -> Floats | None:
        """The values that the answer implies, with NaN where it has none."""


class Sweep(NamedTuple):
    """The sweep of a run that comes nearest to an answer."""

    misfit: float
    number: int
    update: str
    result: Result | None = None

    def __str__(self) -> str:
        return counted(self.number, "sweep") + (" in place" if self.update == "in-place" else "")


class CauseFinder:
    """It keeps the mistaken results, so that a folder of answers costs little more than one."""

    def __init__(self, reference: Reference) -> None:
        self.reference = reference
        self.no_mistake = Hypothesis(Cause("", ""), reference, reference.problem.gamma)
        self.rare_gammas = other_gammas(reference, RARE_GAMMAS)

    @cached_property
    def hypotheses(self) -> list[Hypothesis]:
        return usual_hypotheses(self.reference)

    @cached_property
    def iterated(self) -> list[Hypothesis]:
        return iterated_hypotheses(self.reference)

    def lookalikes(self, answer: Comparison) -> list[Hypothesis]:
        """The mistakes that matter here, and yet would give an answer that passes as this one."""
        if self.reference.shown:
            return []
        truth, judged = self.reference.answer.values, self.reference.judged
        return [
            hypothesis
            for hypothesis in self._affordable(self.hypotheses, answer)
            if (result := hypothesis.result)
            and answer.misfit(result) <= 1
            and not np.allclose(
                result.sign * result.values[judged], truth[judged], rtol=1e-3, atol=0
            )
        ]

    def causes(self, answer: Comparison) -> list[Cause]:
        """The mistakes that reproduce the answer, and hardly by chance. The likeliest is first."""
        if self.reference.shown or not is_proof(answer.log_odds(None)):
            return []
        fitted = [] if answer.values is None else fitted_gammas(self.reference, answer.values)
        unlikely = other_gammas(self.reference, fitted) + self.rare_gammas
        solved = self._affordable(self.hypotheses + unlikely, answer)
        misfits = {}
        for count, hypothesis in enumerate(solved):
            report("looking for the cause", count / len(solved))
            misfits[hypothesis] = answer.misfit(hypothesis.result) if hypothesis.result else np.inf

        def matching(hypotheses: list[Hypothesis]) -> list[Cause]:
            found = [s for s in hypotheses if _explains(answer, misfits.get(s, np.inf), s)]
            # With few digits several gammas may match, and then the nearest counts.
            gammas = [each for each in found if each.cause.kind in ("gamma", "discounted")]
            others = sorted(gammas, key=misfits.__getitem__)[1:]
            found = [hypothesis for hypothesis in found if hypothesis not in others]
            found.sort(key=lambda hypothesis: self._rank(hypothesis, answer, misfits[hypothesis]))
            return [hypothesis.cause for hypothesis in found]

        # Numbers that match a sweep come from it, but many sweeps have the same best actions.
        stops, mistakes = list(self._early_stops(answer)), matching(self.hypotheses)
        if any(cause.kind in ("horizon", "final payment") for cause in mistakes):
            stops = []  # They would say the same, less plainly.
        found = mistakes + stops if answer.values is None else stops + mistakes
        if found := found + matching(unlikely):
            return once_each(found)
        # Real loops stop at some theta, so the nearest mistakes are tried with that as well. A leak
        # may have no limit to be near.
        nearest = [
            s for s in sorted(solved, key=misfits.__getitem__)[:NEAREST] if misfits[s] < np.inf
        ]
        leaks = [hypothesis for hypothesis in self.hypotheses if hypothesis.cause.kind == "leak"]
        found = self.with_an_early_stop(list(dict.fromkeys(nearest + leaks[:1])), answer)
        if found or answer.values is None:
            return found
        # These cost many sweeps each, and so come last.
        misfits |= {each: answer.misfit(each.result) for each in self.iterated if each.result}
        return once_each(matching(self.iterated))

    def with_an_early_stop(self, hypotheses: list[Hypothesis], answer: Comparison) -> list[Cause]:
        """The first of these mistakes that has a sweep which gives the answer, if any has."""
        for hypothesis in hypotheses:
            for sweep in self._matching_sweeps(hypothesis, answer)[:1]:
                words = f"{hypothesis.cause.words}; and it stopped after {sweep}"
                return [hypothesis.cause._replace(words=words)]
        return []

    def _rank(self, hypothesis: Hypothesis, answer: Comparison, misfit: float) -> float:
        """Mistakes that agree elsewhere are told apart by the terminal states, or by their ties."""
        if answer.values is None:
            return misfit
        agrees = np.isclose(answer.values, hypothesis.expects_of_terminals(), rtol=0.01, atol=0.01)
        return not agrees[~self.reference.judged & np.isfinite(answer.values)].all()

    def _affordable(self, hypotheses: list[Hypothesis], answer: Comparison) -> list[Hypothesis]:
        """All of them for a small model. For a large one, those that promise most."""
        count = max(NEAREST, MAX_SOLVED_OUTCOMES // max(self.reference.env.mdp.n_outcomes, 1))
        if count < len(hypotheses) and (values := answer.values) is not None:
            return sorted(hypotheses, key=lambda hypothesis: hypothesis.residual(values))[:NEAREST]
        return hypotheses[:count]

    def _early_stops(self, answer: Comparison) -> Iterator[Cause]:
        random = next(each for each in self.hypotheses if each.cause.kind == "random policy")
        runs = {
            "evaluating the policy"
            if self.reference.evaluates
            else "value iteration": self.no_mistake,
            "evaluating the uniform random policy": random,
        }
        for words, hypothesis in runs.items():
            if hypothesis.result and answer.misfit(hypothesis.result) <= 1:
                continue  # It went all the way.
            for sweep in self._matching_sweeps(hypothesis, answer):
                yield Cause(
                    EARLY_STOPS[sweep.update], f"{words} stopped after {sweep}", sweep.number
                )

    def _matching_sweeps(self, hypothesis: Hypothesis, answer: Comparison) -> list[Sweep]:
        """For each kind of update, the sweep that gives the answer, if there is one."""
        updates = self.reference.measure.updates
        nearest = [self._nearest_sweep(hypothesis, update, answer) for update in updates]
        nearest.sort(key=lambda sweep: sweep.misfit)
        return [sweep for sweep in nearest if _explains(answer, sweep.misfit, sweep)]

    def _nearest_sweep(self, hypothesis: Hypothesis, update: str, answer: Comparison) -> Sweep:
        nearest = Sweep(np.inf, 0, update)
        if not (hypothesis.mdp and (model := hypothesis.swept)):
            return nearest
        real, judged = self.reference.env.mdp, self.reference.judged
        choosing = hypothesis.mdp if same_choices(hypothesis.mdp, real) else real
        most = min(MAX_SWEEPS, MAX_SWEPT_OUTCOMES // (model.n_outcomes + 20 * model.n_states))
        if answer.values is None:  # Best actions settle long before the values do.
            most = min(most, 100 + 2 * model.n_states)
        limit, too_near = _limit_of_sweeps(hypothesis, answer)
        values = hypothesis.reference.start
        for count in range(1, most + 1):
            report("looking for the cause")
            before = values
            values, _ = sweep_with_change(
                model, values, hypothesis.gamma, in_place=update == "in-place"
            )
            change = largest(self.reference.measure.unsettled((values - before)[judged]))
            if change <= 1e-9 * np.abs(values).max(where=judged, initial=0):
                break
            result = Result(choosing, hypothesis.gamma, values, values, hypothesis.sign)
            if (misfit := answer.misfit(result)) < nearest.misfit:
                nearest = Sweep(misfit, count, update, result)
            left_behind = misfit > 4 * max(nearest.misfit, 100) and count > 2 * nearest.number + 100
            if left_behind or (
                misfit > 1 and too_near and kernels.distance(values, limit) < too_near
            ):
                break
        return nearest


def _limit_of_sweeps(hypothesis: Hypothesis, answer: Comparison) -> tuple[Floats, float]:
    """The limit of the sweeps, and a distance from it that is well within the answer's own.

    No sweep leads away from the limit, so from there on none can match. It is 0 if unknown.
    """
    if answer.values is None or not hypothesis.result or not hypothesis.reference.is_a_fixed_point:
        return np.zeros(0), 0.0
    if not hypothesis.reference.measure.sweeps_converge:
        return np.zeros(0), 0.0
    limit = hypothesis.result.values
    known = hypothesis.reference.judged & np.isfinite(limit) & np.isfinite(answer.values)
    return limit, float(
        np.abs(hypothesis.sign * answer.values[known] - limit[known]).max(initial=0)
    ) / 4


def _explains(answer: Comparison, misfit: float, source: Hypothesis | Sweep) -> bool:
    return misfit <= 1 and is_proof(answer.log_odds(source.result))


def once_each(causes: Iterable[Cause]) -> list[Cause]:
    """The first of each kind."""
    by_kind: dict[str, Cause] = {}
    for cause in causes:
        by_kind.setdefault(cause.kind, cause)
    return list(by_kind.values())


class Turn(NamedTuple):
    """What turning a grid does to its cells, and to an arrow."""

    kind: str  # of cause
    cells: Callable[[NDArray[Any]], NDArray[Any]]
    arrow: Callable[[int, int], tuple[int, int]]


TURNS = {
    "transposed": Turn("transposed", np.transpose, lambda down, right: (right, down)),
    "flipped upside down": Turn("flipped", np.flipud, lambda down, right: (-down, right)),
    "flipped left to right": Turn("flipped", np.fliplr, lambda down, right: (down, -right)),
    "flipped both ways": Turn("flipped", np.flip, lambda down, right: (-down, -right)),
}


def turned_back(env: Environment, answer: Answer) -> Iterator[tuple[Cause, Answer, Indices | None]]:
    """The answer turned in each usual way; and its order of actions, if the arrows turned too."""
    grid, given = env.grid, answer.on_grid
    if not grid or given is None:
        return
    drawn, moves = (
        grid.cells.ravel() >= 0,
        [MOVES.get(grid.glyph(a), (0, 0)) for a in env.mdp.actions],
    )
    for words, turn in TURNS.items():
        places = turn.cells(np.arange(len(given)).reshape(turn.cells(grid.cells[0]).shape))
        cells = np.full_like(answer.cells, NO_ENTRY)
        cells[grid.cells.ravel()[drawn]] = given[places.ravel()][drawn]
        turned = [turn.arrow(*move) for move in moves]
        order = np.array([moves.index(m) for m in turned]) if set(turned) == set(moves) else None
        yield (
            Cause(turn.kind, f"the grid is {words}"),
            Answer(cells, positions=answer.positions),
            order,
        )


def other_orders(env: Environment) -> Iterator[tuple[Cause, Indices]]:
    """For each other order of the actions, the columns that would put a table right."""
    actions = list(map(str, env.mdp.actions))
    for order in (
        islice(permutations(range(len(actions))), 1, None) if len(actions) <= MOST_ACTIONS else ()
    ):
        theirs = ", ".join(actions[action] for action in order)
        words = f"the actions are numbered in the order {theirs}; here it is {', '.join(actions)}"
        yield Cause("action order", words), np.argsort(order)

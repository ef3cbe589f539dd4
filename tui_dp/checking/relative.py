"""Relative values, under average reward. Adding one constant to them all changes nothing."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..base.arrays import Floats
from ..base.errors import InputError
from ..base.progress import report
from ..model.mdp import MDP
from ..solvers.bellman import sweep_with_change
from ..solvers.estimate import largest
from .allowances import SINGLE_PRECISION, affordable_sweeps, slack_of
from .mistakes import Cause
from .numbers import Numbers
from .reference import Result

MOST_OFFSET = 100  # times an entry's scale: a larger constant excuses no more
SETTLED = 1e-10  # of the spread of the values
NOISE = 1e-14
ALL_ALIKE = Cause(
    "gain", "every number is the same, as the gain is, but relative values are wanted"
)


def _middle(numbers: Floats) -> float:
    """The median, or the lower of the two in the middle."""
    return float(np.sort(numbers)[(len(numbers) - 1) // 2]) if len(numbers) else 0.0


@dataclass(frozen=True, eq=False)
class RelativeNumbers(Numbers):
    """Each result is moved by the constant that brings it nearest to the answer."""

    matching = "match but for a constant"

    def require_comparable(self, name: str) -> None:
        super().require_comparable(name)
        if self.compared.sum() == 1:
            raise InputError(f"{name} cannot be checked: one relative value alone may be anything.")

    def remarks(self) -> list[str]:
        return ["Adding one constant to them all does not make them right."]

    def implies_a_policy(self) -> bool:
        # Relative values do not say what an ending is worth beside them.
        return super().implies_a_policy() and self.reference.env.mdp.endless

    def plain_cause(self) -> Cause | None:
        given = self.given[self.compared]
        return super().plain_cause() or (ALL_ALIKE if (given == given[0]).all() else None)

    def expected(self, result: Result) -> Floats:
        return self.unshifted(result) + self._shift(result)

    def _shift(self, result: Result) -> float:
        """One that makes all entries match, or else one that leaves most of them near."""
        expected = self.unshifted(result)
        known = self.compared & np.isfinite(self.given) & np.isfinite(expected)
        if not known.any():
            return 0.0
        gaps = self.given[known] - expected[known]
        allowed = self.allowance(expected)[known]
        least, most = (gaps - allowed).max(), (gaps + allowed).min()
        if least <= most:
            return float((least + most) / 2)
        # Most people pin one state to 0, and an error is easiest to read against that state.
        middle = _middle(gaps)
        agreeing = np.count_nonzero(np.abs(gaps - middle) <= 2 * allowed)
        pinned = gaps[self.given[known] == 0]
        return float(pinned[0] if len(pinned) and agreeing < 2 else middle)

    @cached_property
    def _distances(self) -> Floats:
        """Of each true entry from the middle one, which no constant and no outlier changes."""
        true = np.where(self.compared, self.unshifted(self.reference.answer), np.nan)
        return np.nan_to_num(np.abs(true - _middle(true[self.compared])))

    @cached_property
    def scales(self) -> Floats:
        distances = self._distances
        apart = distances > NOISE * np.abs(self.unshifted(self.reference.answer))
        return np.maximum(distances, _middle(distances[apart]))

    @property
    def sizes(self) -> Floats:
        return self.scales

    def slack(self, expected: Floats) -> Floats:
        # Which entries are large depends on the state that the answer is relative to.
        most = np.minimum(self._distances.max(initial=0), MOST_OFFSET * self.scales)
        sizes = np.fmin(np.abs(self.given), most)
        return slack_of(sizes, self.scales, self.reference.is_a_fixed_point) + self._noise

    @cached_property
    def _noise(self) -> Floats:
        true = self.unshifted(self.reference.answer)
        sizes = np.nan_to_num(np.abs(self.given) + np.abs(true), posinf=0)
        return np.asarray(NOISE * (sizes + abs(self.reference.answer.gain) + 1))

    def allowance(self, expected: Floats) -> Floats:
        if self.tolerance is not None:
            return self.tolerance + self._noise
        return self.slack(expected) + self.rounding

    def log_odds(self, result: Result | None) -> float:
        """A result that matches with no constant added accounts for one number more."""
        window = largest(self.rounding) + SINGLE_PRECISION * largest(self.given) + 1e-300
        odds = super().log_odds(result)
        if result and abs(self._shift(result)) > window:
            return odds
        return odds + math.log(max(abs(self._shift(self.reference.answer)) / (2 * window), 1))

    def acceptable(self) -> Iterator[Result]:
        """Where the best policies have several recurrent classes, other solutions are right too."""
        reference = self.reference
        yield from reference.variants
        is_complete = np.isfinite(self.given[self.compared]).all()
        if reference.is_a_fixed_point and is_complete and self.misfit(reference.answer) > 1:
            for values, mdp in self._completed():
                if solution := self._solution_near(values, mdp):
                    yield solution

    def _completed(self) -> Iterator[tuple[Floats, MDP]]:
        """A value for every state, with the model that pays on ending what they say it is worth."""
        reference, answer = self.reference, self.reference.answer
        mdp, given = reference.env.mdp, self.values
        if given is None:  # They are the Q-values of a policy.
            policy = reference.policy
            weighed = self.given[policy.choices] * (1 if policy.chances is None else policy.chances)
            given = np.bincount(mdp.owner[policy.choices], weighed, mdp.n_states).astype(float)
        if self.by_action:  # A state with no action may still have a row.
            given = np.where(np.isnan(given), self.table[:, 0], given)
        shift = self._shift(answer) + (answer.gain if self.by_action else 0)
        yield np.where(reference.judged, given - shift, answer.values), answer.mdp
        if not mdp.endless and answer.gain == 0:  # Each terminal state may have its own value.
            values, ends = np.nan_to_num(given), np.flatnonzero(mdp.table.successor == mdp.n_states)
            last = np.where(reference.judged, 0, values)[mdp.target[ends]]
            paid = np.bincount(
                mdp.choice_of(ends), mdp.table.probability[ends] * last, mdp.n_choices
            )
            yield values, mdp.paying(mdp.table.reward + paid)

    def _solution_near(self, start: Floats, mdp: MDP) -> Result | None:
        """Damped sweeps lead to a solution, and never away from one. None if they go far.

        Raises InputError if they are too slow to tell.
        """
        reference, answer = self.reference, self.reference.answer
        swept = reference.policy.chain(mdp) if reference.evaluates else mdp
        reach = 2 * float(np.nanmax(self.allowance(self.unshifted(answer))))
        still = SETTLED * self.scales.min() + NOISE * (np.abs(start) + 1)
        values = start
        for _ in range(affordable_sweeps(swept)):
            report("looking for the nearest solution")
            after, _change = sweep_with_change(swept, values, 1.0, in_place=False)
            added = np.where(reference.judged, after - values - answer.gain, 0)
            if (np.abs(added) <= still).all():
                return replace(answer, mdp=mdp, values=values, ahead=values)
            values = values + added / 2
            if not largest(values - start) <= reach:
                return None
        raise InputError(
            "these values nearly solve the optimality equation, but the model mixes too slowly to "
            "tell whether they are near a solution. Give more digits, or check the policy."
        )

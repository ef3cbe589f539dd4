"""Short calls on one small model, which show what the user's code is for."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Generator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import islice, pairwise

import numpy as np

from ...base.arrays import Floats
from ...model.environment import Environment
from ...model.mdp import MDP
from .arguments import Arguments
from .outline import SCRIPT, Outline
from .report import Conduct, ProgramError, Report, TimeLimitError

MOST_REPORTS = 2000
MOST_ROUNDS = 1000  # of a `while` loop. Right sweeps settle here within a hundred.
GAMMA = 0.625  # No homework has this discount of its own.
BEFORE_DOORS, DOORS, END = 13, 14, 15
AMOUNTS = (55.0, 35.0, 45.0, 72.0)  # that the four actions pay at the doors
LEAST, MOST = min(AMOUNTS), max(AMOUNTS)
# A name is asked only where no trial can tell what broken code was meant to be.
SOLVER = re.compile(r"(?i)(value|policy|q)_?(iter|eval)|^[pv]i$")
EVALUATION = re.compile(r"(?i)^(?!.*(improve|(policy|value)_?iter)).*(eval|predict)")


@cache
def trial_model(scale: float = 1.0) -> Environment:
    """A slope that leads to four doors. Much homework takes its 16 states for granted."""

    def slope(state: int, action: int) -> list[tuple[float, int, float, bool]]:
        ahead = (min(state + 1 + action, BEFORE_DOORS), max(state - 1, 0))
        # With no risk of falling, all actions would tie at gamma 1, and policies could cycle.
        return [*((0.45, to, 0.0, False) for to in ahead), (0.1, END, 0.0, True)]

    table = [[slope(state, action) for action in range(4)] for state in range(BEFORE_DOORS)]
    table.append([[(1.0, DOORS, 0.0, False)]] * 4)
    table.append([[(1.0, END, scale * amount, True)] for amount in AMOUNTS])
    table.append([[(1.0, END, 0.0, True)]] * 4)
    return Environment(MDP.from_table(table))


@cache
def stopping_model(sign: int) -> Environment:
    """Each faulty test for convergence stops at a sweep of its own here, whatever its threshold.

    The first and the last state come to rest first. Then does a chain whose values move by `sign`,
    while those of the other states still move the other way.
    """
    chain = (7, 8, 6, 9, 5, 10, 4, 11, 3, 12, 2)  # It zigzags, so no order of sweeping is quick.
    end, pay = chain[0], 1000.0 * sign
    ahead = {state: to for to, state in pairwise(chain)} | {0: chain[4], END: chain[4]}
    outcomes = {s: [(0.9, s, -pay, False), (0.1, end, 0.0, True)] for s in range(END + 1)}
    outcomes |= {state: [(1.0, to, pay, to == end)] for state, to in ahead.items()}
    outcomes[end] = [(1.0, end, 0.0, True)]
    return Environment(MDP.from_table([[each] * 4 for each in outcomes.values()]))


@dataclass(frozen=True)
class Trial:
    """What one call on the trial model came to."""

    outline: Outline
    reports: list[Report]
    fault: ProgramError | None

    @property
    def conduct(self) -> Conduct:
        last = self.fault or (self.reports[-1] if self.reports else None)
        return last.conduct if last else Conduct()

    @cached_property
    def sweeps(self) -> list[Floats]:
        """The values that it gave or was seen to hold, in order."""
        found = (each.values if each.q is None else each.q.max(axis=1) for each in self.reports)
        return [values for values in found if values is not None]

    @property
    def values(self) -> Floats:
        """The last of them, or else NaN."""
        return self.sweeps[-1] if self.sweeps else np.full(END + 1, np.nan)

    @property
    def door(self) -> int | None:
        """The one that its last policy takes, if it gave a policy."""
        policies = [each.policy[DOORS] for each in self.reports if each.policy is not None]
        if not policies:
            return None
        return int(np.argmax(policies[-1]) if np.ndim(policies[-1]) else policies[-1])

    @property
    def is_whole(self) -> bool:
        """Whether it loops and gives a policy, with none to start from."""
        gives_one = any(each.policy is not None and not each.policy_from for each in self.reports)
        return gives_one and self.conduct.loops and not self.outline.parameter("policy")

    def earns(self, *amounts: float) -> bool:
        """Whether it finds one of these amounts at the doors."""
        found = self.values[DOORS]
        if np.isnan(found) and self.door is not None:
            found = AMOUNTS[self.door]
        return bool(np.isclose(found, amounts, rtol=0.01).any())

    @property
    def diverges(self) -> bool:
        """Whether it came to values far beyond all that the model pays."""
        seen = (each.values for each in self.reports if each.values is not None)
        return any((np.abs(values[np.isfinite(values)]) > 1e3 * MOST).any() for values in seen)

    @property
    def optimises(self) -> bool:
        """Whether it finds the best door from the far end too, which one sweep does not."""
        return self.earns(MOST) and self.values[0] != 0

    @property
    def discount(self) -> float:
        """The one that it used, or NaN."""
        with np.errstate(all="ignore"):
            return round(float(self.values[BEFORE_DOORS] / self.values[DOORS]), 4)

    def agrees_with(self, other: Trial) -> bool:
        mine, theirs = self.values[BEFORE_DOORS], other.values[BEFORE_DOORS]
        return bool(np.isclose(mine, theirs, rtol=0.01, equal_nan=True))

    @property
    def is_meant_to_solve(self) -> bool:
        return bool(SOLVER.search(self.outline.name) or self.outline.parameter("gamma"))

    @property
    def solves(self) -> bool:
        """Whether it is seen to work on the model's values, rightly or not."""
        if self.conduct.played:  # A demo may look at values, but it leaves them as they are.
            return any(not np.array_equal(each, self.sweeps[0]) for each in self.sweeps)
        if len(self.reports) > 1:
            return True
        outline = self.outline
        if self.fault and self.conduct.loops:  # It broke in its first sweep.
            return self.is_meant_to_solve or not outline.needs("values")
        if outline.parameter("values"):  # It is one step of a solver, or shows the result.
            return False
        has_model = outline.parameter("P") or outline.parameter("env") or not outline.parameters
        if SOLVER.search(outline.short_name) and (has_model or outline.parameter("gamma")):
            return True
        if isinstance(self.fault, TimeLimitError):
            return bool(has_model and outline.parameter("gamma"))
        if self.fault:
            return bool(
                outline.parameter("gamma") and outline.parameter("theta") and outline.is_free
            )
        return bool(outline.parameter("gamma") and np.nan_to_num(self.values).any())


class Trials:
    """What one solver is seen to do. It is called only when a question needs that."""

    def __init__(
        self, outline: Outline, run: Callable[[Arguments, Outline], Generator[Report]]
    ) -> None:
        self.outline, self._run = outline, run
        self._stopping: dict[int, Trial] = {}

    def _call(
        self,
        outline: Outline,
        door: int | None = None,
        gamma: float = GAMMA,
        bonus: float = 0.0,
        model: Environment | None = None,
    ) -> Trial:
        """`door` is the action of the policy that it is given."""
        policy = 0 if door is None and outline.needs("policy") else door
        arguments = replace(Arguments.of(model or trial_model(), gamma, policy, None), bonus=bonus)
        arguments.most_rounds = MOST_ROUNDS if outline.needs("R") else 0
        seen: list[Report] = []
        try:
            with closing(self._run(arguments, outline)) as reports:
                seen.extend(islice(reports, MOST_REPORTS))
        except ProgramError as fault:
            return Trial(outline, seen, fault)
        return Trial(outline, seen, None)

    @property
    def plain(self) -> Trial:
        """A wrong form of the model may run too, or hang, so forms are tried until one is right."""
        if "_plain" not in vars(self):  # A cached property would let only one thread run.
            self._plain = trial = self._call(self.outline)
            while self.outline.may_misread and trial.conduct.form:
                if trial.earns(*AMOUNTS) and 0 < trial.discount <= 1:
                    self._plain = trial
                    break
                if not (trial.reports or isinstance(trial.fault, TimeLimitError)):
                    break
                misfits = (*trial.outline.misfits, trial.conduct.form)
                trial = self._call(replace(self.outline, misfits=misfits))
        return self._plain

    def until_it_stops(self, sign: int) -> list[Floats]:
        """Its values after each sweep of the stopping model, or none if it fails there."""
        if sign not in self._stopping:
            outline = self.plain.outline if self.outline.may_misread else self.outline
            self._stopping[sign] = self._call(outline, model=stopping_model(sign))
        trial = self._stopping[sign]
        return [] if trial.fault else trial.sweeps

    @cached_property
    def evaluates(self) -> bool:
        """Whether it finds the values of a given policy, and not the optimal ones."""
        if not self.outline.parameter("policy"):
            return False
        first, outline = self.plain, self.plain.outline
        if not outline.needs("policy"):
            if first.earns(LEAST, MOST):
                return False
            first = self._call(outline, door=0)
        if first.door not in (None, 0):
            return False
        if first.door is None and not first.agrees_with(self._call(outline, door=2)):
            return True
        # It fails, or ignores the policy, or gives it back as it was.
        return bool(EVALUATION.match(outline.short_name))

    @cached_property
    def learns(self) -> bool:
        """Whether its values come from what its steps pay, and not from the model's table."""
        trial = self.plain
        if not trial.conduct.played:
            return False
        if trial.fault or not np.nan_to_num(trial.values).any():
            return isinstance(trial.fault, TimeLimitError | None) or not trial.earns(*AMOUNTS)
        return not np.array_equal(trial.values, self._call(trial.outline, bonus=1.0).values)

    @cached_property
    def is_unrelated(self) -> bool:
        """Whether its numbers stay the same with other rewards and another discount."""
        trial = self.plain
        if trial.is_meant_to_solve or trial.earns(*AMOUNTS) or trial.conduct.played:
            return False
        if not np.nan_to_num(trial.values).any():  # Many mistakes leave zeros.
            return False
        other = self._call(trial.outline, gamma=GAMMA / 2, model=trial_model(scale=2.0))
        return np.array_equal(trial.values, other.values, equal_nan=True)

    @cached_property
    def own_discount(self) -> float | None:
        """The one that it is seen to keep, if it is given none."""
        if self.outline.parameter("gamma"):
            return None
        trial, own = self.plain, self.plain.discount
        if not 0 < own <= 1 or abs(own - GAMMA) < 0.01:
            return None
        if trial.conduct.has_discount and (own == 1 or self.outline.name == SCRIPT):
            return None  # It has a variable for the discount, and ignores it.
        return own if self._call(trial.outline, gamma=own).discount == own else None


def solvers_among(candidates: Mapping[str, Trials]) -> list[str]:
    """Those that solve the model, but for any that only call a solver, or are a part of one."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        trials = dict(
            zip(candidates, pool.map(lambda c: c.plain, candidates.values()), strict=True)
        )
    working = [name for name in trials if trials[name].solves and not candidates[name].is_unrelated]
    learners = [name for name in working if candidates[name].learns]
    found = {name: trials[name] for name in working if name not in learners}

    def callees(name: str) -> list[Trial]:
        return [found[each] for each in found if each != name and each in found[name].conduct.calls]

    def is_wrapper(name: str) -> bool:
        trial, outline, called = found[name], found[name].outline, callees(name)
        if any(each.is_whole for each in called):
            return True
        only_evaluate = all(each.outline.parameter("policy") for each in called)
        if trial.fault and only_evaluate and (trial.is_meant_to_solve or outline.lines):
            return False  # It broke before it could show what it adds to an evaluation.
        if trial.door is not None and (trial.conduct.loops or all(c.door is None for c in called)):
            return False
        return bool(called) and (not trial.conduct.loops or any(c.optimises for c in called))

    def is_part(trial: Trial, whole: Trial) -> bool:
        stands_alone = trial.outline.parameter("policy") or (
            trial.optimises and whole.conduct.loops
        )
        return trial.outline.needs("values") or not stands_alone

    wholes = [name for name in found if not is_wrapper(name)]
    parts = {c.outline.entry for name in wholes for c in callees(name) if is_part(c, found[name])}
    solvers = [name for name in wholes if name not in parts] or wholes
    failing = [name for name, each in trials.items() if each.fault]
    functions = [name for name in failing if trials[name].outline.name != SCRIPT]
    standing_alone = [name for name in functions if not trials[name].outline.needs("values")]
    return solvers or learners or standing_alone or functions or failing

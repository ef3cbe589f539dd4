"""Short calls on one small model, which show what the user's code is for."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from ...base.arrays import Floats
from ...model.environment import Environment
from ...model.mdp import MDP
from .outline import SCRIPT, Outline
from .report import Conduct, ProgramError, Report, TimeLimitError

TRIAL_GAMMA = 0.625  # No homework has this discount of its own.
BEFORE_DOORS, DOORS, END = 13, 14, 15
AMOUNTS = (55.0, 35.0, 45.0, 72.0)  # that the four actions pay at the doors
LEAST, MOST = min(AMOUNTS), max(AMOUNTS)
# A name is asked only where no trial can tell what broken code was meant to be.
SOLVER = re.compile(r"(?i)(value|policy|q)_?(iter|eval)|^[pv]i$")
EVALUATION = re.compile(r"(?i)^(?!.*(improve|(policy|value)_?iter)).*(eval|predict)")


@cache
def trial_model() -> Environment:
    """A slope that leads to four doors. Much homework takes its 16 states for granted."""

    def slope(state: int, action: int) -> list[tuple[float, int, float, bool]]:
        ahead = (min(state + 1 + action, BEFORE_DOORS), max(state - 1, 0))
        return [(0.5, to, 0.0, False) for to in ahead]

    table = [[slope(state, action) for action in range(4)] for state in range(BEFORE_DOORS)]
    table.append([[(1.0, DOORS, 0.0, False)]] * 4)
    table.append([[(1.0, END, amount, True)] for amount in AMOUNTS])
    table.append([[(1.0, END, 0.0, True)]] * 4)
    return Environment(MDP.from_table(table))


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
    def values(self) -> Floats:
        """The last that it gave or was seen to hold, or else NaN."""
        for report in reversed(self.reports):
            if report.values is not None or report.q is not None:
                return np.asarray(report.values if report.q is None else report.q.max(axis=1))
        return np.full(END + 1, np.nan)

    @property
    def door(self) -> int | None:
        """The one that its last policy takes, if it gave a policy."""
        policies = [each.policy[DOORS] for each in self.reports if each.policy is not None]
        if not policies:
            return None
        return int(np.argmax(policies[-1]) if np.ndim(policies[-1]) else policies[-1])

    def earns(self, *amounts: float) -> bool:
        """Whether it finds one of these amounts at the doors."""
        found = self.values[DOORS]
        if np.isnan(found) and self.door is not None:
            found = AMOUNTS[self.door]
        return bool(np.isclose(found, amounts, rtol=0.01).any())

    @property
    def discount(self) -> float:
        """The one that it used, or NaN."""
        with np.errstate(all="ignore"):
            return round(float(self.values[BEFORE_DOORS] / self.values[DOORS]), 4)

    def agrees_with(self, other: Trial) -> bool:
        mine, theirs = self.values[BEFORE_DOORS], other.values[BEFORE_DOORS]
        return bool(np.isclose(mine, theirs, rtol=0.01, equal_nan=True))

    @property
    def solves(self) -> bool:
        """Whether it is seen to work on the model's values, rightly or not."""
        if len(self.reports) > 1:
            return True
        outline = self.outline
        if self.conduct.played:
            return False
        if self.fault and self.conduct.loops:  # It broke in its first sweep.
            return True
        if outline.parameter("values"):  # It is one step of a solver.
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


def evaluates(trial: Trial, with_policy: Callable[[int], Trial]) -> bool:
    """Whether code with a parameter for a policy finds that policy's values."""
    outline = trial.outline
    is_named_so = bool(EVALUATION.match(outline.short_name))
    if not outline.needs("policy") and trial.earns(LEAST, MOST):
        return False
    first = trial if outline.needs("policy") else with_policy(0)
    if first.door not in (None, 0):
        return False
    if first.door is None and not first.agrees_with(with_policy(2)):
        return True
    return is_named_so  # It fails, or ignores the policy, or gives it back as it was.


def solvers_among(trials: Mapping[str, Trial], learners: set[str]) -> list[str]:
    """Those that solve the model, but for any that only call a solver, or are a part of one."""
    found = {name: each for name, each in trials.items() if each.solves and name not in learners}

    def callees(name: str) -> list[Trial]:
        return [found[each] for each in found if each != name and each in found[name].conduct.calls]

    def is_wrapper(name: str) -> bool:
        trial, called = found[name], callees(name)
        if trial.door is not None and (trial.conduct.loops or all(c.door is None for c in called)):
            return False
        return bool(called) and (not trial.conduct.loops or any(c.earns(MOST) for c in called))

    def is_part(trial: Trial, whole: Trial) -> bool:
        stands_alone = trial.outline.parameter("policy") or (
            trial.earns(MOST) and whole.conduct.loops
        )
        return trial.outline.needs("values") or not stands_alone

    wholes = [name for name in found if not is_wrapper(name)]
    parts = {c.outline.entry for name in wholes for c in callees(name) if is_part(c, found[name])}
    solvers = [name for name in wholes if name not in parts] or wholes
    failing = [name for name, each in trials.items() if each.fault]
    functions = [name for name in failing if trials[name].outline.name != SCRIPT]
    return solvers or [name for name in trials if name in learners] or functions or failing

"""A result as CSV, with a row for each state, and with a horizon for each period too."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import IO, Any, NamedTuple

import numpy as np

from ..base.arrays import Floats, Indices, Mask
from ..base.errors import InputError
from ..base.progress import report
from ..base.text import printable
from ..results.solution import Solution
from ..scene.words import nouns
from ..solvers import kernels
from ..solvers.kernels import q_table
from .record import has_rounds, policy_words
from .tables import spreadsheet_text

MAX_PERIOD_ROWS = 10_000_000


class Period(NamedTuple):
    """The numbers of one step or one period, in the user's terms."""

    lead: dict[str, int]  # the columns that tell it from the others
    values: Floats
    policy: Indices
    best: Mask
    q_values: Floats


def write_csv(stream: IO[bytes], results: Iterable[Solution], every: bool) -> None:
    """With `every`, rows begin with their step. Raises InputError if the periods are too many."""
    text = io.TextIOWrapper(stream, "utf-8", newline="")
    writer = csv.writer(text)
    sheet = None
    for count, solution in enumerate(results):
        periods = _periods(solution)
        if every:
            periods = iter([_whole(solution, {"step": count, "sweep": solution.sweeps})])
        extras = _extras(solution) | (_round(solution) if every else {})
        for period in periods:
            if sheet is None:
                sheet = Spreadsheet(solution)
                # Without this mark, Excel takes the file for a legacy encoding.
                text.write("" if sheet.is_ascii else "\ufeff")
                writer.writerow([*period.lead, *sheet.headings, *extras])
            writer.writerows(sheet.rows(period, extras))
    text.detach()


def _whole(solution: Solution, lead: dict[str, int]) -> Period:
    return Period(lead, solution.values, solution.policy, solution.best, solution.q_values)


def _periods(solution: Solution) -> Iterator[Period]:
    """From one step left up to the horizon, so that the last rows are the result itself."""
    if not solution.problem.criterion.horizon:
        yield _whole(solution, {})
        return
    mdp, gamma, last = solution.env.mdp, solution.gamma, solution.sweeps
    if last > 1 and last * mdp.n_states > MAX_PERIOD_ROWS:
        raise InputError(
            f"a row for each state in each period comes to over {MAX_PERIOD_ROWS:,} rows. "
            "Export as .npz, which holds the policy of every period, or shorten the horizon."
        )
    for left in range(1, last):
        report("writing the periods", left / last)
        ahead = mdp.from_user(solution.values_at(left - 1))
        best = solution.problem.criterion.best_choices(mdp, ahead)
        picks = (
            kernels.first_of(mdp, best)
            if solution.schedule is None
            else solution.schedule[left - 1]
        )
        q_values = mdp.for_user(q_table(mdp, ahead, gamma))
        yield Period(
            {"steps_left": left}, solution.values_at(left), mdp.actions_of(picks), best, q_values
        )
    yield _whole(solution, {"steps_left": last})


def _extras(solution: Solution) -> dict[str, list[Any]]:
    """The columns that only some results have."""
    count, extras = solution.env.mdp.n_states, {}
    if solution.problem.criterion.relative:
        shares = solution.long_run
        extras["long_run"] = [None] * count if shares is None else shares.tolist()
        extras["gain"] = [solution.gain] * count
    if solution.approximation:
        extras["approximation"] = [spreadsheet_text(solution.approximation)] * count
    return extras


def _round(solution: Solution) -> dict[str, list[Any]]:
    """Where policy iteration stands, and the policy that it holds."""
    step, count = solution.step, solution.env.mdp.n_states
    if not (has_rounds(solution) and step and step.policy):
        return {}
    held = list(map(spreadsheet_text, policy_words(solution.env.mdp, step.policy)))
    return {"round": [step.round] * count, "kind": [step.kind] * count, "held_policy": held}


class Spreadsheet:
    """The names of a model as a spreadsheet needs them, worked out once for all its rows."""

    def __init__(self, solution: Solution) -> None:
        self.mdp = mdp = solution.env.mdp
        self.states = list(map(spreadsheet_text, mdp.states))
        self.actions = [*map(spreadsheet_text, mdp.actions), ""]  # The last stands for none.
        self.labels = list(map(printable, mdp.actions))
        self.is_ascii = "".join([*self.states, *self.actions, solution.approximation]).isascii()
        self.headings = ["state", nouns(solution.env).amount, "policy", "best_actions"]
        self.headings += [f"q {label}" for label in self.labels]
        self.lacking = np.ones((mdp.n_states, mdp.n_actions), bool)
        self.lacking[mdp.owner, mdp.action] = False

    def rows(self, period: Period, extras: dict[str, list[Any]]) -> Iterator[list[Any]]:
        lead = list(period.lead.values())
        columns = (
            self.states,
            period.values.tolist(),
            period.policy.tolist(),
            self._best_actions(period.best),
            self._q_rows(period.q_values),
            *extras.values(),
        )
        for state, value, action, best, q, *more in zip(*columns, strict=True):
            yield [*lead, state, value, self.actions[action], best, *q, *more]

    def _best_actions(self, best: Mask) -> Iterator[str]:
        choices = np.flatnonzero(best)
        actions = self.mdp.action[choices].tolist()
        for first, end in pairwise(choices.searchsorted(self.mdp.table.first_choice).tolist()):
            if end - first == 1:
                yield self.actions[actions[first]]
            else:
                yield spreadsheet_text(" ".join(self.labels[each] for each in actions[first:end]))

    def _q_rows(self, q_values: Floats) -> Iterator[list[float | None]]:
        """A block at a time, since Python's numbers take several times the room of NumPy's."""
        count = 1 + 100_000 // max(q_values.shape[1], 1)
        for first in range(0, len(q_values), count):
            block = slice(first, first + count)
            yield from np.where(self.lacking[block], None, q_values[block]).tolist()  # type: ignore[call-overload]

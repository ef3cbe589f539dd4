"""Short calls on small models, which show what the user's code is for."""

import os
import re
from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import islice
from typing import Any, Literal, Protocol

import numpy as np

from ...model.environment import Environment
from ...model.mdp import MDP
from .outline import SCRIPT, Outline
from .report import Place, ProgramError, Report
from .source import SourceFile

TRIAL_SECONDS, TRIAL_REPORTS = 5.0, 2000  # for a call that is only to show what the code does
SOLVER = re.compile(r"(?i)(value|policy|q)_?(iter|eval)|^[pv]i$")
EVALUATION = re.compile(r"(?i)^(?!.*(improve|(policy|value)_?iter)).*(eval|predict)")
LEAST, MOST = 3.5, 7.25


def small_lake() -> Environment:
    """Sixteen states and four actions, which much homework takes for granted."""

    def moves(state: int, action: int) -> list[tuple[float, int, float, bool]]:
        ahead = (min(state + 1 + action, 15), max(state - 1, 0))
        return [(0.5, to, float(to == 15), to == 15) for to in ahead]

    table = [[moves(state, action) for action in range(4)] for state in range(15)]
    return Environment(MDP.from_table([*table, [[(1.0, 15, 0.0, True)]] * 4]))


def two_amounts() -> Environment:
    """State 0 offers the least or the most. State 1 leads there for nothing."""
    doors = [[(1.0, 2, amount, True)] for amount in (LEAST, MOST, LEAST, MOST)]
    stay = [[(1.0, 2, 0.0, True)]] * 4
    return Environment(MDP.from_table([doors, [[(1.0, 0, 0.0, False)]] * 4, stay]))


class Triable(Protocol):
    """As much of a `Program` as a trial needs."""

    outline: Outline
    learns: bool
    is_quiet: bool

    def reports(
        self, env: Environment, gamma: float, *, policy: Any = None, time_limit: float | None = None
    ) -> Generator[Report]: ...


def solvers_in(source: SourceFile, picking: Callable[[str], Triable]) -> list[str]:
    """The ways into the file that prove to be solvers, but for those that only call one."""
    entries = source.entries()
    parts = _solving_parts(source, picking(SCRIPT)) if SCRIPT in entries else []
    if len(entries) > 1:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            seen = dict(zip(entries, pool.map(_trial, map(picking, entries)), strict=True))
        entries = [name for name in entries if seen[name] in ("gives", "sweeps")]
        entries = entries or [name for name in seen if seen[name] == "learns"]
        failing = [name for name in seen if seen[name] == "fails"]
        entries = entries or [name for name in failing if name != SCRIPT] or failing
        used = {each for name in entries for each in source.uses(name)}
        outlines = {name: source.outline(name) for name in entries}
        # An evaluation that is not given its policy means nothing apart from its caller.
        helpers = {name for name in used if EVALUATION.search(name.rpartition(".")[2])}
        entries = [name for name in entries if outlines[name].evaluates or name not in helpers]
        whole = {name for name in entries if not outlines[name].evaluates}
        entries = [
            name
            for name in entries
            if not source.uses(name) & (set(entries) if name == SCRIPT else whole)
            or (seen[name] == "gives" and outlines[name].parameter("gamma"))
        ]
    if len(parts) > 1 or (parts and SCRIPT not in entries):
        entries = [name for name in entries if name != SCRIPT] + parts
    if not entries:
        problem = "it has no solver, such as `def value_iteration(P, gamma):` with its sweeps."
        raise ProgramError(problem, Place(source.file))
    return entries


def _solving_parts(source: SourceFile, script: Triable) -> list[str]:
    """A part of the top level for each of its own loops that is seen to solve the model."""
    script.is_quiet = True
    starts: tuple[int, ...] = ()
    reports = script.reports(small_lake(), 0.9, time_limit=TRIAL_SECONDS)
    with suppress(ProgramError), closing(reports):
        for report in reports:
            starts = report.solving_lines
    ends = [*(start - 1 for start in starts[1:]), len(source.text.splitlines())]
    return [f"lines{start}-{end}" for start, end in zip(starts, ends, strict=False)]


def _trial(program: Triable) -> Literal["gives", "sweeps", "learns", "fails", None]:
    """What a function does on a small lake: gives a result, only sweeps, learns or fails."""
    program.is_quiet, outline = True, program.outline
    policy = 1 if outline.evaluates else None
    reports = program.reports(small_lake(), 0.9, policy=policy, time_limit=TRIAL_SECONDS)
    seen: list[Report] = []
    has_failed = False
    try:
        with closing(reports):
            seen.extend(islice(reports, TRIAL_REPORTS))
    except ProgramError:
        has_failed = True
    if len(seen) > 1:
        return "learns" if program.learns else "sweeps" if seen[-1].watched else "gives"
    if outline.parameter("values") or program.learns:
        return None
    # A broken solver must not be passed over, and it has shown nothing but its `def` line.
    owner, _, name = outline.name.rpartition(".")
    is_discounted = outline.parameter("gamma")
    has_a_model = outline.parameter("P") or outline.parameter("env") or not outline.parameters
    stops_itself = is_discounted and outline.parameter("theta") and not owner
    if (SOLVER.search(name) and (has_a_model or is_discounted)) or (stops_itself and has_failed):
        return "sweeps"
    if has_failed:
        return "fails"
    return "gives" if is_discounted and seen and np.any(seen[0].values) else None


def unit_of(program: Triable) -> str | None:
    """Whether it is seen to minimise "costs" or to maximise "rewards". None if it does neither."""
    with closing(program.reports(two_amounts(), 0.5, time_limit=TRIAL_SECONDS)) as reports:
        last = deque(islice(reports, TRIAL_REPORTS), maxlen=1).pop()
    if last.values is None and last.q is None:
        return {0: "costs", 1: "rewards"}.get(int(np.ravel(last.policy)[0]) % 2)
    amounts = last.q[1] if last.values is None and last.q is not None else last.values
    assert amounts is not None
    reached = 2 * amounts[0] if last.values is None else amounts[0]
    return {LEAST: "costs", MOST: "rewards"}.get(round(float(np.nan_to_num(reached)), 2))

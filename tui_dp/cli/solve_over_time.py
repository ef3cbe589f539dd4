"""What `solve` prints about time: the policy by the steps left, and the long-run shares."""

import numpy as np

from ..base.arrays import Indices
from ..base.text import counted
from ..results.solution import Solution
from ..views.canvas import spread
from ..views.words import percent, state_name

MOST_STATES = 20  # that are listed
MOST_STRETCHES = 5  # on the line of one state
MOST_COLUMNS = 40


def schedule_lines(solution: Solution, width: int) -> list[str]:
    """The states whose action changes with the time left. Empty if there is no horizon."""
    schedule = solution.schedule
    if schedule is None or len(schedule) == 1:
        return []
    changes = schedule.min(axis=0) != schedule.max(axis=0)
    states = np.flatnonzero(changes & solution.env.numbered)
    if not solution.env.grid:  # Any state may be a start, whatever the environment's own reaches.
        states = np.flatnonzero(changes & ~solution.env.mdp.absorbing)
    if not len(states):
        return ["the policy is the same whatever the time left"]
    listed = states[:MOST_STATES]
    choices = schedule[:, listed]
    lines = _table(solution, listed, choices, width) or _by_state(solution, listed, choices)
    if rest := len(states) - len(listed):
        lines.append(f"and {rest:,} more; see them all with --json or `export`")
    return [f"the action changes with the time left in {counted(len(states), 'state')}", *lines]


def _stretches(choices: Indices) -> list[tuple[int, int]]:
    """The most and the fewest steps left of each run of equal rows, in the order of time."""
    differs = (choices[1:] != choices[:-1]).reshape(len(choices) - 1, -1).any(axis=1)
    ends = [0, *(np.flatnonzero(differs) + 1).tolist(), len(choices)]
    return [(ends[place], ends[place - 1] + 1) for place in range(len(ends) - 1, 0, -1)]


def _span(most: int, fewest: int) -> str:
    return f"{most:,}" if most == fewest else f"{most:,} to {fewest:,}"


def _action(solution: Solution, choice: int) -> str:
    mdp = solution.env.mdp
    return str(mdp.actions[mdp.action[choice]])


def _table(solution: Solution, states: Indices, choices: Indices, width: int) -> list[str]:
    """A column for each stretch of time. Empty if that would be too wide."""
    stretches = _stretches(choices)
    if len(stretches) > MOST_COLUMNS:
        return []
    columns = [["steps left", *(f"state {state_name(solution.env, s)}" for s in states.tolist())]]
    for most, fewest in stretches:
        actions = [_action(solution, choice) for choice in choices[most - 1].tolist()]
        columns.append([_span(most, fewest), *actions])
    lines = _aligned(columns)
    return lines if max(len(spread(line)) for line in lines) <= width else []


def _by_state(solution: Solution, states: Indices, choices: Indices) -> list[str]:
    names, plans = ["state"], ["steps left: action"]
    for state, own in zip(states.tolist(), choices.T, strict=True):
        stretches = _stretches(own)
        parts = [
            f"{_span(most, fewest)}: {_action(solution, own[most - 1])}"
            for most, fewest in stretches[:MOST_STRETCHES]
        ]
        if rest := len(stretches) - len(parts):
            parts.append(f"and {counted(rest, 'more change')}")
        names.append(state_name(solution.env, state))
        plans.append(" · ".join(parts))
    return _aligned([names, plans])


def long_run_lines(solution: Solution) -> list[str]:
    """The states in which most time is spent. Empty unless the average was sought."""
    shares = solution.long_run
    if shares is None:
        return []
    visited = np.flatnonzero(shares)
    listed = visited
    if len(visited) > MOST_STATES:
        listed = np.argsort(-shares, kind="stable")[:MOST_STATES]
    names = [state_name(solution.env, state) for state in listed.tolist()]
    percents = [percent(share) for share in shares[listed].tolist()]
    lines = _aligned([["state", *names], ["share of time in the long run", *percents]])
    if rest := len(visited) - len(listed):
        share = max(1 - float(shares[listed].sum()), 0.0)
        lines.append(f"and {percent(share)} in {counted(rest, 'other state')}")
    return lines


def _aligned(columns: list[list[str]]) -> list[str]:
    padded = []
    for column in columns:
        sizes = [len(spread(text)) for text in column]
        padded.append(
            [text + " " * (max(sizes) - size) for text, size in zip(column, sizes, strict=True)]
        )
    return ["  ".join(cells).rstrip() for cells in zip(*padded, strict=True)]

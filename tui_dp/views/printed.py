"""A solution as plain lines, to print beneath any picture."""

import numpy as np

from ..base.arrays import Indices
from ..base.columns import aligned, padded
from ..base.text import counted, number
from ..model.number_line import number_line
from ..results.solution import Solution
from ..scene.actions import policy_ranges
from ..scene.pictures import StateLine, axis_names, listing_order
from ..scene.scene import Scene
from ..scene.time_left import stretches_of, time_left_of
from ..scene.titles import action_words
from ..scene.words import nouns, percent, state_name
from .canvas import Canvas, spread
from .palette import GOOD, MUTED, TEXT

MOST_LISTED = 400  # states
MOST_RANGES = 40
MOST_TIES = 4  # listed for one state
ONE_COLUMN = 32  # Up to so many states are listed in one column.
GAP = 5  # between columns of states
MOST_STATES = 20  # that are listed
MOST_STRETCHES = 5  # on the line of one state
MOST_COLUMNS = 40


def shown_actions(solution: Solution) -> tuple[str, Indices]:
    """A heading, and each state's action or -1."""
    scene = Scene.of(solution)
    return action_words(scene).heading, scene.env.mdp.actions_of(scene.picks)


def ranges_lines(solution: Solution, width: int) -> list[str]:
    """The policy as ranges under a heading. Empty unless the states are numbers."""
    env = solution.env
    if env.grid or number_line(env.mdp) is None:
        return []
    line, (heading, actions) = StateLine(env.mdp), shown_actions(solution)
    states = line.order[: line.length]
    acting = ~env.mdp.absorbing[states] & np.isfinite(solution.values[states])
    if not acting.any():
        return []
    ranges = policy_ranges(env, states, np.where(acting, actions[states], -1), MOST_RANGES)
    if not ranges:
        return [f"{heading}: more than {MOST_RANGES} ranges"]
    names = axis_names(env)
    lines = [f"{heading} ({names.states}: {names.actions})", ranges[0]]
    for words in ranges[1:]:
        if len(spread(f"{lines[-1]} · {words}")) <= width:
            lines[-1] += f" · {words}"
        else:
            lines.append(words)
    return lines


def draw_listing(solution: Solution, width: int) -> Canvas | None:
    """Each state with its value and actions, in as many columns as fit. None for a large model."""
    env = solution.env
    if env.mdp.n_states > MOST_LISTED:
        return None
    names, (heading, actions) = axis_names(env), shown_actions(solution)
    rows = [(names.states, nouns(env).value, names.actions if heading == "policy" else heading)]
    for state in listing_order(env.mdp):
        value = float(solution.values[state])
        words = _action_words(solution, state, int(actions[state]))
        rows.append((state_name(env, state), number(value, 10), words))
    heads, *cells = padded(rows, right=[1])
    block = len(spread("  ".join(heads))) + GAP
    columns = max(min((width + GAP) // block, -(-env.mdp.n_states // ONE_COLUMN)), 1)
    height = -(-env.mdp.n_states // columns)
    # It may be wider than asked, because a line that wraps is better than a name that is cut.
    canvas = Canvas(columns * block - GAP, height + 1)
    for column in range(columns):
        canvas.write(0, column * block, "  ".join(heads), MUTED)
        for y, (name, text, words) in enumerate(cells[column * height :][:height], 1):
            canvas.line(y, column * block, [(f"{name}  {text}  ", TEXT), (words, GOOD)])
    return canvas


def _action_words(solution: Solution, state: int, action: int) -> str:
    """The state's action, and then those that are as good."""
    mdp = solution.env.mdp
    if action < 0 or mdp.absorbing[state]:
        return "(terminal)"
    if np.isinf(solution.values[state]):
        return "(trapped)"
    best = solution.best_actions[state] if solution.evaluated is None else []
    ties = [str(mdp.actions[other]) for other in best if other != action]
    if len(ties) > MOST_TIES:
        return f"{mdp.actions[action]} (or {len(ties)} others)"
    return f"{mdp.actions[action]} (or {', '.join(ties)})" if ties else str(mdp.actions[action])


def schedule_lines(solution: Solution, width: int) -> list[str]:
    """The states whose action changes with the time left. Empty if there is no horizon."""
    time_left = time_left_of(solution)
    if not time_left:
        return []
    schedule, states = time_left.schedule, np.flatnonzero(time_left.changes)
    if not len(states):
        return ["the policy is the same whatever the time left"]
    listed = states[:MOST_STATES]
    choices = schedule[:, listed]
    lines = _by_stretch(solution, listed, choices, width) or _by_state(solution, listed, choices)
    if rest := len(states) - len(listed):
        lines.append(f"and {rest:,} more; see them all with --json or `export`")
    return [f"the action changes with the time left in {counted(len(states), 'state')}", *lines]


def _span(most: int, fewest: int) -> str:
    return f"{most:,}" if most == fewest else f"{most:,} to {fewest:,}"


def _action(solution: Solution, choice: int) -> str:
    mdp = solution.env.mdp
    return str(mdp.actions[mdp.action[choice]])


def _by_stretch(solution: Solution, states: Indices, choices: Indices, width: int) -> list[str]:
    """A column for each stretch of time. Empty if that would be too wide."""
    stretches = stretches_of(choices)
    if len(stretches) > MOST_COLUMNS:
        return []
    columns = [["steps left", *(f"state {state_name(solution.env, s)}" for s in states.tolist())]]
    for most, fewest in stretches:
        actions = [_action(solution, choice) for choice in choices[most - 1].tolist()]
        columns.append([_span(most, fewest), *actions])
    lines = aligned(zip(*columns, strict=True))
    return lines if max(len(spread(line)) for line in lines) <= width else []


def _by_state(solution: Solution, states: Indices, choices: Indices) -> list[str]:
    rows = [("state", "steps left: action")]
    for state, own in zip(states.tolist(), choices.T, strict=True):
        stretches = stretches_of(own)
        parts = [
            f"{_span(most, fewest)}: {_action(solution, own[most - 1])}"
            for most, fewest in stretches[:MOST_STRETCHES]
        ]
        if rest := len(stretches) - len(parts):
            parts.append(f"and {counted(rest, 'more change')}")
        rows.append((state_name(solution.env, state), " · ".join(parts)))
    return aligned(rows)


def long_run_lines(solution: Solution) -> list[str]:
    """The states in which most time is spent. Empty unless the average was sought."""
    shares = solution.reported_long_run
    if shares is None:
        return []
    visited = np.flatnonzero(shares)
    listed = visited
    if len(visited) > MOST_STATES:
        listed = np.argsort(-shares, kind="stable")[:MOST_STATES]
    rows = [(state_name(solution.env, state), percent(shares[state])) for state in listed.tolist()]
    lines = aligned([("state", "share of time in the long run"), *rows])
    if rest := len(visited) - len(listed):
        share = max(1 - float(shares[listed].sum()), 0.0)
        lines.append(f"and {percent(share)} in {counted(rest, 'other state')}")
    return lines

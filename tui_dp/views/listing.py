"""A solution's numbers and policy as plain lines, to print beneath any picture."""

from contextlib import suppress
from typing import Any

import numpy as np

from ..base.arrays import Indices
from ..base.text import counted, number
from ..model.mdp import MDP
from ..model.number_line import number_line
from ..results.solution import Solution
from .canvas import Canvas, spread
from .nouns import nouns
from .palette import GOOD, MUTED, TEXT
from .plot_axis import StateLine
from .ranges import axis_names, policy_ranges
from .words import state_name

MOST_LISTED = 400  # states
MOST_RANGES = 40
MOST_TIES = 4  # listed for one state
ONE_COLUMN = 32  # Up to so many states are listed in one column.
GAP = 5  # between columns of states


def shown_actions(solution: Solution) -> tuple[str, Indices]:
    """A heading, and each state's action or -1: the evaluated policy's if it has just one."""
    mdp, evaluated = solution.env.mdp, solution.evaluated
    if evaluated and evaluated.chances is None:
        return "policy evaluated", mdp.actions_of(evaluated.picks(mdp))
    if solution.schedule is not None:
        return f"policy with {counted(len(solution.schedule), 'step')} left", solution.policy
    return "policy" if solution.converged and not evaluated else "greedy policy", solution.policy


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
    for state in _in_order(env.mdp):
        value = float(solution.values[state])
        words = _action_words(solution, state, int(actions[state]))
        rows.append((state_name(env, state), number(value, 10), words))
    sizes = [max(len(spread(text)) for text in column) for column in zip(*rows, strict=True)]
    block = sum(sizes) + 4 + GAP
    columns = max(min((width + GAP) // block, -(-env.mdp.n_states // ONE_COLUMN)), 1)
    height = -(-env.mdp.n_states // columns)
    # It may be wider than asked, because a line that wraps is better than a name that is cut.
    canvas = Canvas(columns * block - GAP, height + 1)
    for column in range(columns):
        part = rows[1 + column * height :][:height]
        for y, (name, value_text, words) in enumerate([rows[0], *part]):
            x = column * block
            canvas.write(y, x, name, TEXT if y else MUTED)
            canvas.write(y, x + sizes[0] + 2, value_text.rjust(sizes[1]), TEXT if y else MUTED)
            canvas.write(y, x + sizes[0] + sizes[1] + 4, words, GOOD if y else MUTED)
    return canvas


def _in_order(mdp: MDP) -> list[int]:
    """Numbers and tuples in rising order, and other states as the model lists them."""
    names: list[Any] = list(mdp.states)
    if all(isinstance(name, tuple) for name in names):
        with suppress(TypeError):  # Their parts may be of kinds that have no order.
            return sorted(range(len(names)), key=names.__getitem__)
    return list(StateLine(mdp).order.tolist())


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

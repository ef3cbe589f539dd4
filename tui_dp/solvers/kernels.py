"""Q-values, ties and residuals for all states at once. These loops do not check their arguments.

Inside them the values have one more entry, a 0 for the end of the episode; see `padded`.
"""

import numpy as np

from ..base.arrays import EPSILON, Floats, Indices, Mask, frozen, padded
from ..base.errors import InputError
from ..base.kernel import ALWAYS_LARGE, LONG, Kernel, helper, vector_helper
from ..model.mdp import MDP
from ..model.structure import choices_of, outcomes_of
from ..model.table import Table
from . import sure_moves
from .bellman import q_value

TIE = 1e-10  # relative, since values of 1e-30 still decide a move
NOISE = 64 * EPSILON  # a relative gain this small may be rounding
NEAR = 1e-4  # A choice that is this near the best may be behind only by its own rounding.
TINY = 1e-300  # below this, floating point loses its digits
EXTRA_ROUNDINGS = 3  # in one backup, besides one for each outcome
MAX_BLANKS = 100_000_000  # in a table of states by actions; they alone would take 800 MB
LONG_ROW = 16  # outcomes from which SIMD pays


def has_runs(mdp: MDP) -> bool:
    """Whether rows may be long runs of adjacent successors, in a large model."""
    return mdp.ascending and mdp.n_outcomes > max(LONG_ROW * mdp.n_choices, ALWAYS_LARGE / 10)


@vector_helper
def _dot(chances: Floats, begin: int, values: Floats, first: int, count: int) -> float:
    total = 0.0
    for step in range(count):
        total += chances[begin + step] * values[first + step]
    return total


@helper
def long_q_value(table: Table, runs: bool, choice: int, gamma: float, values: Floats) -> float:
    """A Q-value. With `runs`, a row of consecutive successors is a plain dot product."""
    begin, end = table.first_outcome[choice], table.first_outcome[choice + 1]
    if runs and end > begin:
        count = end - begin
        first = table.successor[begin] if count < len(values) - 1 else np.uint32(0)
        if count == len(values) - 1 or table.successor[end - 1] - first + 1 == count:
            future = _dot(table.probability, begin, values, first, count)  # type: ignore[arg-type]
            return table.reward[choice] + gamma * future  # type: ignore[no-any-return]
    return q_value(table, choice, gamma, values)


@Kernel
def fill_q_values(
    begin: int, end: int, table: Table, runs: bool, gamma: float, values: Floats,
    choices: Indices, q: Floats,
) -> None:  # fmt: skip
    """Write the Q-values of `choices[begin:end]` into the same places of `q`."""
    for place in range(begin, end):
        q[place] = long_q_value(table, runs, choices[place], gamma, values)


def choice_q_values(
    mdp: MDP, values: Floats, gamma: float, choices: Indices | None = None, in_runs: bool = False
) -> Floats:
    """The Q-value of each of these choices, or else of all.

    With `in_runs`, long rows are summed as the fast solver sums them, and not in order.
    """
    choices = (
        np.arange(mdp.n_choices, dtype=np.uint32) if choices is None else choices.astype(np.uint32)
    )
    q, work = np.empty(len(choices)), mdp.n_outcomes * len(choices) // max(mdp.n_choices, 1)
    runs = in_runs and has_runs(mdp)
    fill_q_values(work, 0, len(q), mdp.table, runs, gamma, padded(values), choices, q)
    return q


@helper
def magnitude(table: Table, choice: int, gamma: float, values: Floats) -> float:
    """How large the terms of a Q-value are, and so how much rounding it can hold."""
    future = 0.0
    for outcome in outcomes_of(table, choice):
        future += table.probability[outcome] * abs(values[table.successor[outcome]])
    return abs(table.reward[choice]) + gamma * future  # type: ignore[no-any-return]


@Kernel
def _mark_best(
    begin: int, end: int, table: Table, runs: bool, gamma: float, values: Floats, states: Indices,
    n_actions: int, tie: float, noise: float, margin: float, best: Mask,
) -> None:  # fmt: skip
    q = np.empty(n_actions)
    for state in states[begin:end]:
        first, top, leader = table.first_choice[state], -np.inf, -1
        if table.first_choice[state + 1] - first == 1:
            best[first] = True
            continue
        for choice in choices_of(table, state):
            q[choice - first] = value = long_q_value(table, runs, choice, gamma, values)
            leader, top = np.int64(choice) if value > top else leader, max(top, value)  # type: ignore[assignment]
        size = magnitude(table, np.uint32(leader), gamma, values) if leader >= 0 else 0.0  # type: ignore[arg-type]
        least = top - max(tie * min(abs(top), size), noise * size) - margin
        for choice in choices_of(table, state):
            gap = least - q[choice - first]
            if 0 < gap < NEAR * size + noise * abs(table.reward[choice]):
                gap -= noise * (magnitude(table, choice, gamma, values) - size)
            best[choice] = not gap > 0


def best_choices(
    mdp: MDP,
    values: Floats,
    gamma: float,
    states: Indices | None = None,
    tie: float = TIE,
    margin: float = TINY,
    noise: float = NOISE,
) -> Mask:
    """Marks every choice that ties for best, in these states or else in all.

    It may fall short by `tie` of the best Q-value. Of large terms that cancel in that Q-value, only
    their rounding counts, which is `noise` of them.
    """
    runs = states is None and has_runs(mdp)
    states = (
        np.arange(mdp.n_states, dtype=np.uint32) if states is None else states.astype(np.uint32)
    )
    best, work = np.zeros(mdp.n_choices, bool), mdp.n_outcomes * len(states) // mdp.n_states
    arguments = (mdp.table, runs, gamma, padded(values), states, mdp.n_actions, tie, noise, margin)
    _mark_best.shared(work, len(states), *arguments, best)
    return best


def look_ahead_from(mdp: MDP, state: int, gamma: float, read: Floats) -> tuple[Floats, Mask]:
    """One state's Q-values, and which tie for best, given the value `read` at each of its outcomes.

    It runs the loops above on a table of that state alone, so the model's size does not matter.
    """
    choices = mdp.choices(state)
    starts = mdp.table.first_outcome[choices.start : choices.stop + 1]
    alone = Table.of(
        np.array([0, len(choices)]),
        starts - starts[0],
        mdp.table.probability[starts[0] : starts[-1]],
        np.arange(len(read)),
        mdp.table.reward[choices.start : choices.stop],
    )
    count, work = len(choices), len(read)
    q, best, own = np.empty(count), np.zeros(count, bool), np.arange(count, dtype=np.uint32)
    fill_q_values(work, 0, count, alone, False, gamma, read, own, q)
    first = np.zeros(1, np.uint32)
    _mark_best(work, 0, 1, alone, False, gamma, read, first, count, TIE, NOISE, TINY, best)
    return q, best


def first_of(
    mdp: MDP, marked: Mask, current: Indices | None = None, states: Indices | None = None
) -> Indices:
    """Each state's first marked choice, or -1. A marked `current` choice is kept.

    If `states` are given, all the others keep their `current` choice too.
    """
    states = np.arange(mdp.n_states) if states is None else states
    picks = np.full(mdp.n_states, -1) if current is None else current.astype(np.int64)
    _pick_first(len(states), mdp.table, frozen(marked[:]), states, picks)
    return picks


@Kernel
def _pick_first(table: Table, marked: Mask, states: Indices, picks: Indices) -> None:
    for state in states:
        # Keep the current action on a tie, or policy iteration can cycle.
        if picks[state] >= 0 and marked[picks[state]]:
            continue
        picks[state] = -1
        for choice in choices_of(table, state):
            if marked[choice]:
                picks[state] = choice
                break


@helper
def advantage(
    table: Table, state: int, choice: int, reward: float, gamma: float, values: Floats
) -> tuple[float, float]:
    """A choice's Q-value less its state's value, and the most that rounding can have changed that.

    Summing differences keeps the rounding small where neighbours are worth much the same.
    """
    here, rise, spread, terms = values[state], 0.0, 0.0, EXTRA_ROUNDINGS
    for outcome in outcomes_of(table, choice):
        term = table.probability[outcome] * (values[table.successor[outcome]] - here)
        rise, spread, terms = rise + term, spread + abs(term), terms + 1
    leak = (1 - gamma) * here
    return reward - leak + gamma * rise, terms * EPSILON * (abs(reward) + abs(leak) + spread)


@Kernel
def _advantages(table: Table, gamma: float, values: Floats, gain: Floats, rounding: Floats) -> None:
    for state in range(len(values) - 1):
        for choice in choices_of(table, state):
            reward = table.reward[choice]
            gain[choice], rounding[choice] = advantage(table, state, choice, reward, gamma, values)


def advantages(mdp: MDP, values: Floats, gamma: float) -> tuple[Floats, Floats]:
    """The `advantage` of every choice, and its rounding."""
    gain, rounding = np.empty((2, mdp.n_choices))
    _advantages(mdp.n_outcomes, mdp.table, gamma, padded(values), gain, rounding)
    return gain, rounding


def magnitudes(mdp: MDP, values: Floats, gamma: float) -> Floats:
    """The `magnitude` of every choice."""
    return choice_q_values(mdp.paying(np.abs(mdp.table.reward)), np.abs(values), gamma)


@Kernel
def _residual(table: Table, gamma: float, values: Floats) -> tuple[float, float]:
    largest = relative = 0.0
    for state in range(len(values) - 1):
        here, low, high, size = values[state], -np.inf, -np.inf, 0.0
        if here == -np.inf or table.first_choice[state] == table.first_choice[state + 1]:
            continue
        for choice in choices_of(table, state):
            gain, rounding = advantage(table, state, choice, table.reward[choice], gamma, values)
            if gain > -np.inf:
                high = max(high, gain + rounding)
                if gain - rounding > low:
                    terms = len(outcomes_of(table, choice)) + EXTRA_ROUNDINGS
                    low, size = gain - rounding, rounding / EPSILON + terms * abs(here)
        residual = max(high, -low)
        largest = max(largest, residual)
        if residual > TINY + relative * size:
            relative = residual / size if size else np.inf
    return largest, relative


def residual(mdp: MDP, values: Floats, gamma: float) -> tuple[float, bool]:
    """The most that a backup could change a value, and whether that is only rounding anywhere.

    `values` must be padded.
    """
    largest, relative = _residual(mdp.n_outcomes, mdp.table, gamma, values)
    return largest, relative <= NOISE


def distance(values: Floats, truth: Floats) -> float:
    """The largest error, over the states that are not trapped."""
    return _distance(len(values), frozen(values[:]), frozen(truth[:]))


@Kernel
def _distance(values: Floats, truth: Floats) -> float:
    largest = 0.0
    for state in range(len(values)):
        if truth[state] > -np.inf:
            largest = max(largest, abs(values[state] - truth[state]))
    return largest


def warm_up(mdp: MDP) -> None:
    """Compile the loops that the screen uses now, if the model is large enough to need that."""
    values, none = np.zeros(1), np.zeros(0, np.uint32)
    work = min(10 * mdp.n_outcomes, LONG)  # as if the screen had been drawn ten times
    _mark_best(work, 0, 0, mdp.table, False, 1.0, values, none, 1, TIE, NOISE, TINY, values > 0)
    fill_q_values(work, 0, 0, mdp.table, False, 1.0, values, none, values)


def greedy_choices(mdp: MDP, values: Floats, gamma: float, keep: Indices | None) -> Indices:
    """Each state's best choice. The one in `keep` stays unless another beats it beyond rounding."""
    states = None  # all of them, unless it is quick to tell which could switch
    if keep is not None and sure_moves.are_sure(mdp):
        states = sure_moves.may_switch(mdp, values, gamma, keep)
    best = best_choices(mdp, values, gamma, states, tie=NOISE)
    return first_of(mdp, best, keep, states)


def q_table(mdp: MDP, values: Floats, gamma: float) -> Floats:
    """`q_values` in rewards, with no checks. Raises InputError if it is too large."""
    if mdp.n_states * mdp.n_actions - mdp.n_choices > MAX_BLANKS:
        raise InputError(
            f"a table of Q-values for {mdp.n_states:,} states and {mdp.n_actions:,} actions "
            f"would pass the limit of {MAX_BLANKS:,} blanks. Let states share the names of "
            "their actions, or use `solve --json`, which has no such table."
        )
    table = np.full((mdp.n_states, mdp.n_actions), -np.inf)
    table[mdp.owner, mdp.action] = choice_q_values(mdp, values, gamma)
    return table

"""The catalogue of mistakes in a backup, the commonest first. A new one is a new function.

It serves saved answers and runs alike.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Indices
from ..model.layout import MOVES, Grid
from .backup import BY_OUTCOME, Operator, even_mix, values_of
from .states import terminal_states

Change = Callable[[Operator], Operator | None]  # None where the mistake cannot be made
COMMON_GAMMAS = (0.9, 0.99, 0.95, 1.0, 0.8, 0.5, 0.999, 0.98, 0.7, 0.85, 0.75, 0.6, 0.97, 0.995)
RARE_GAMMAS = (0.1, 0.2, 0.3, 0.4, 0.0)  # A run that stops at once is likelier than these.
IN_COSTS = {
    "reward": "cost", "r": "c", "pays": "charges", "paid": "charged", "below": "above",
    "fall": "rise", "max": "min", "min": "max", "argmax": "argmin", "argmin": "argmax",
    "maximum": "minimum", "maximised": "minimised", "minimised": "maximised",
}  # fmt: skip


class Cause(NamedTuple):
    kind: str
    words: str
    detail: float | None = None  # the gamma, or the number of sweeps

    def worded(self, costs: bool) -> Cause:
        """With its blanks, such as `{reward}`, filled in for costs or for rewards."""
        terms = IN_COSTS if costs else {term: term for term in IN_COSTS}
        return self._replace(words=self.words.format_map(terms))


MISTAKES: list[tuple[Cause, Change]] = []


def mistake(kind: str, words: str) -> Callable[[Change], Change]:
    def register(change: Change) -> Change:
        MISTAKES.append((Cause(kind, words), change))
        return change

    return register


def mistaken_backups(right: Operator, costs: bool) -> Iterator[tuple[Cause, Operator]]:
    """What each mistake makes of the backup, where it makes a difference."""
    for cause, change in MISTAKES if len(right.state) else ():
        if (wrong := change(right)) and _differs(wrong, right):
            yield cause.worded(costs), wrong


def _differs(wrong: Operator, right: Operator) -> bool:
    same = (np.array_equal(getattr(wrong, n), getattr(right, n)) for n in (*BY_OUTCOME, "gamma"))
    return not all(same) or bool(wrong.store or (wrong.held[wrong.next] * wrong.ends).any())


WORST = Cause(
    "worst action",
    "the {reward} is {minimised} where it should be {maximised}: {min} in place of {max}",
)
LEAK = "value leaks through terminal states: the next state's value is added even at the end"
LEAVING = "{reward}s are {paid} on leaving a state, but this environment {pays} on entering it"
AGAIN = ", and a terminal state {pays} again and again"


@mistake("leak", LEAK)
def leak(b: Operator) -> Operator:
    return b.but(ends=np.zeros_like(b.ends))


@mistake("leak", LEAK + AGAIN)
def leak_that_pays(b: Operator) -> Operator | None:
    return b.but(held=b.cell_reward / (1 - b.gamma)) if b.gamma < 1 else None


@mistake("leaving", LEAVING)
def paid_on_leaving(b: Operator) -> Operator | None:
    return None if b.env.leaving else b.but(reward=b.cell_reward[b.state], held=b.cell_reward)


@mistake("leaving", "a terminal state holds its {reward} as a value, so it is {paid} a step late")
def exit_paid_on_leaving(b: Operator) -> Operator | None:
    reward = np.where(b.ends, b.cell_reward[b.state], b.reward)
    return None if b.env.leaving else b.but(reward=reward, held=b.cell_reward)


@mistake(
    "entering", "{reward}s are {paid} on entering a state, but this environment {pays} on leaving"
)
def paid_on_entering(b: Operator) -> Operator | None:
    exits = b.env.pays_on_leaving
    reward = np.where(exits[b.state], 0, b.cell_reward[b.next])
    return b.but(reward=reward, ends=b.ends | exits[b.next]) if b.env.leaving else None


@mistake(
    "discounted reward", "the {reward} is discounted too: gamma * ({r} + V), not {r} + gamma * V"
)
def discounted_reward(b: Operator) -> Operator:
    return b.but(reward=b.gamma * b.reward)


@mistake("no slip", "slipping is left out: every move goes as meant")
def no_slip(b: Operator) -> Operator:
    sure = b.only(intended_outcomes(b))
    return sure.but(chance=np.ones_like(sure.chance))


@mistake("unweighted reward", "the {reward} is added without its probability: {r} + p * gamma * V")
def unweighted_reward(b: Operator) -> Operator:
    return b.but(reward=b.reward / b.chance)


@mistake("last outcome", "only the last outcome of each action counts: = in place of +=")
def last_outcome(b: Operator) -> Operator:
    return b.only(b.is_last)


@mistake(
    "goal twice", "a terminal state {pays} on entering, and also holds its {reward} as a value"
)
def goal_twice(b: Operator) -> Operator | None:
    return None if b.env.leaving else b.but(held=b.cell_reward)


@mistake("leaving", LEAVING + AGAIN)
def paid_on_leaving_for_ever(b: Operator) -> Operator | None:
    if b.env.leaving or b.gamma == 1:
        return None
    return b.but(reward=b.cell_reward[b.state], held=b.cell_reward / (1 - b.gamma))


@mistake("ordinary exits", "the exits do not end the episode: one moves on from them as from floor")
def ordinary_exits(b: Operator) -> Operator | None:
    return with_moves_from_exits(b)


OWN_VALUE = "the backup reads the state's own value in place of the next state's"


@mistake("own value", OWN_VALUE)
def own_value(b: Operator) -> Operator:
    return b.but(next=b.state, ends=np.zeros_like(b.ends))


@mistake("own value", OWN_VALUE)
def own_value_unless_it_ends(b: Operator) -> Operator:
    return b.but(next=b.state)


@mistake("overwritten outcome", "outcomes with the same next state replace each other: = for +=")
def overwritten_outcome(b: Operator) -> Operator:
    arrival = (b.choice * len(b.held) + b.next)[::-1]
    return b.only(np.sort(len(arrival) - 1 - np.unique(arrival, return_index=True)[1]))


@mistake("first outcome", "only the first outcome of each action counts, as if it were sure")
def first_outcome_as_sure(b: Operator) -> Operator:
    first = b.only(b.is_first)
    return first.but(chance=np.ones_like(first.chance))


@mistake("first outcome", "only the first outcome of each action counts")
def first_outcome(b: Operator) -> Operator:
    return b.only(b.is_first)


@mistake("first outcome", "only the first outcome of each action counts, with its whole {reward}")
def first_outcome_paid_in_full(b: Operator) -> Operator:
    return b.but(reward=b.reward / b.chance).only(b.is_first)


@mistake("last outcome", "only the last outcome of each action counts, as if it were sure")
def last_outcome_as_sure(b: Operator) -> Operator:
    last = b.only(b.is_last)
    return last.but(chance=np.ones_like(last.chance))


@mistake("floor of zero", "the search for the best action starts from 0, so nothing is {below} 0")
def floor_of_zero(b: Operator) -> Operator:
    states = np.unique(b.state)
    resign = b.action.max() + 1
    return b.plus(state=states, action=resign, chance=1.0, next=states, reward=0.0, ends=True)


@mistake("first reward", "the {reward} of each action's first outcome stands for all its outcomes")
def first_reward(b: Operator) -> Operator:
    return b.but(reward=b.reward[b.is_first][b.choice])


@mistake("last reward lost", "the {reward} of the step that ends the episode is left out")
def last_reward_lost(b: Operator) -> Operator:
    return b.but(reward=np.where(b.ends, 0, b.reward))


@mistake("no step reward", "only the step that ends the episode {pays}")
def no_step_reward(b: Operator) -> Operator:
    return b.but(reward=np.where(b.ends, b.reward, 0))


@mistake("fall ends", "the worst outcome, such as a fall, is taken to end the episode")
def fall_ends(b: Operator) -> Operator | None:
    worst = b.reward.min()
    return b.but(ends=b.ends | (b.reward == worst)) if worst < np.median(b.reward) else None


@mistake("equal chances", "the probabilities are left out, and all outcomes count alike")
def equal_chances(b: Operator) -> Operator:
    return b.but(chance=1 / np.bincount(b.choice)[b.choice])


@mistake("best outcome", "the {maximum} is taken over outcomes too, in place of their sum")
def best_outcome(b: Operator) -> Operator | None:
    place = np.arange(len(b.choice)) - np.flatnonzero(b.is_first)[b.choice]
    return b.but(action=b.action * (place.max() + 1) + place) if place.any() else None


@mistake(
    "discount misplaced", "gamma is applied to the {reward}, and not to the next state's value"
)
def discount_misplaced(b: Operator) -> Operator:
    return b.but(reward=b.gamma * b.reward, gamma=1.0)


@mistake("last action", "each action's value replaces the one before, so only the last counts")
def last_action(b: Operator) -> Operator:
    highest = np.zeros(len(b.held), int)
    np.maximum.at(highest, b.state, b.action)
    return b.only(b.action == highest[b.state])


# These come after the Q-values are made. `new` holds the right values, and `old` those before.


@mistake(
    "overwritten", "the state's value is overwritten while its actions are still being compared"
)
def overwritten(b: Operator) -> Operator | None:
    def store(q: Floats, new: Floats, old: Floats) -> Floats:
        # An action that may stay put reads the best of the actions before it, not the old value.
        stays, loops = np.zeros(q.shape), (b.next == b.state) & ~b.ends
        np.add.at(stays, (b.state[loops], b.action[loops]), b.chance[loops])
        best = _or_zero(q[:, 0])
        for action in range(1, q.shape[1]):
            best = np.maximum(best, q[:, action] + b.gamma * stays[:, action] * (best - old))
        return best

    return None if b.evaluates else b.but(store=store)


@mistake("integers", "the values are kept in an array of integers, which drops their fractions")
def integers(b: Operator) -> Operator:
    return b.but(store=lambda q, new, old: np.trunc(new))


@mistake("added on", "the backup is added to the state's old value: += in place of =")
def added_on(b: Operator) -> Operator:
    return b.but(store=lambda q, new, old: old + new)


@mistake("sum of actions", "the actions' values are added up, each at full weight")
def sum_of_actions(b: Operator) -> Operator:
    return b.but(store=lambda q, new, old: _or_zero(q).sum(axis=1))


@mistake("mean of actions", "the actions' values are averaged, each at the same weight")
def mean_of_actions(b: Operator) -> Operator:
    return b.but(store=lambda q, new, old: values_of(q, even_mix(q)))


@mistake("state left out", "the loop over the states leaves out the last one")
def last_state_left_out(b: Operator) -> Operator:
    return b.but(store=lambda q, new, old: np.append(new[:-1], 0.0))


@mistake("state left out", "the loop over the states leaves out the first one")
def first_state_left_out(b: Operator) -> Operator:
    return b.but(store=lambda q, new, old: np.append(0.0, new[1:]))


@mistake(WORST.kind, WORST.words)
def worst_action(b: Operator) -> Operator | None:
    least = b.but(store=lambda q, new, old: -values_of(np.where(q == -np.inf, q, -q)))
    return None if b.evaluates else least


@mistake("never falls", "the old value takes part in the {maximum}, so no value can {fall}")
def never_falls(b: Operator) -> Operator | None:
    return None if b.evaluates else b.but(store=lambda q, new, old: np.maximum(old, new))


@mistake("running sum", "the sum is not set back to 0 between one action and the next")
def running_sum(b: Operator) -> Operator | None:
    running = b.but(store=lambda q, new, old: _or_zero(q).cumsum(axis=1).max(axis=1))
    return None if b.evaluates else running


@mistake("argmax", "the best action's number is stored as the value: {argmax} in place of {max}")
def argmax(b: Operator) -> Operator | None:
    return None if b.evaluates else b.but(store=lambda q, new, old: q.argmax(axis=1).astype(float))


@mistake("best action", "the best action is taken, and not the policy's")
def best_action(b: Operator) -> Operator | None:
    return b.but(store=lambda q, new, old: values_of(q)) if b.evaluates else None


def _or_zero(q: Floats) -> Floats:
    return np.where(q == -np.inf, 0.0, q)


# What the mistakes on a map need to know: where each move heads, and where it can slip.


def _flat_grid(b: Operator) -> Grid | None:
    """The map, if it has one layer with a cell for each state."""
    grid = b.env.grid
    whole = grid and len(grid.cells) == 1 and np.count_nonzero(grid.cells >= 0) == len(b.held)
    return grid if whole else None


def _displacements(b: Operator, grid: Grid) -> Indices:
    """The rows and columns by which each outcome moves."""
    return np.column_stack(grid.places(b.next)[1:]) - np.column_stack(grid.places(b.state)[1:])


def intended_outcomes(b: Operator) -> Indices:
    """Each action's outcome that follows its arrow; else the likeliest; else the middle one."""
    firsts, counts = np.flatnonzero(b.is_first), np.bincount(b.choice)
    is_middle = np.arange(len(b.choice)) == (firsts + counts // 2)[b.choice]
    score = b.chance.round(9) + 1e-10 * is_middle
    if grid := _flat_grid(b):
        arrows = np.array([MOVES.get(grid.glyph(action), (0, 0)) for action in b.env.mdp.actions])
        went = _displacements(b, grid)
        as_meant = (went == arrows[b.action]).all(axis=1)
        sideways = (np.abs(went).sum(axis=1) == 1) & ~as_meant
        score = score + 4 * as_meant - 2 * sideways
    return np.asarray(np.lexsort((-score, b.choice))[firsts])


def with_moves_from_exits(b: Operator) -> Operator | None:
    """The exits get the moves of the floor, and nothing ends. None if there is no such map."""
    grid, exits = _flat_grid(b), terminal_states(b.env)
    if not grid or not exits.any() or grid.axes:
        return None
    states = np.flatnonzero(exits)
    _, rows, columns = grid.places(states)
    around = np.pad(grid.cells[0], 1, constant_values=-1)
    went, on_floor = _displacements(b, grid), ~exits[b.state]
    changed = b.only(on_floor)
    for action in np.unique(b.action[on_floor]).tolist():
        for down, right in MOVES.values():
            slips_there = on_floor & (b.action == action) & (went == (down, right)).all(axis=1)
            if not slips_there.any():
                continue
            ahead = around[rows + 1 + down, columns + 1 + right]
            ahead = np.where(ahead < 0, states, ahead)
            changed = changed.plus(
                state=states,
                action=action,
                chance=b.chance[slips_there].max(),
                next=ahead,
                reward=b.cell_reward[states if b.env.leaving else ahead],
                ends=False,
            )
    return changed.but(ends=np.zeros_like(changed.ends))

"""Blackjack's table, which Gymnasium does not give."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

import tui_dp

from .real import Real, hashable

DECK = {card: (4 if card == 10 else 1) / 13 for card in range(1, 11)}
NATURAL = 22  # in place of the total: a natural looks like any soft 21, but may pay differently
Hand = tuple[int, int]  # the total, and 1 if it counts an ace as 11


def _drawn(hand: Hand, card: int) -> Hand:
    hard, ace = hand[0] - 10 * hand[1] + card, hand[1] or card == 1
    return (hard + 10, 1) if ace and hard + 10 <= 21 else (hard, 0)


@cache
def _dealer(hand: Hand, first: bool) -> dict[int, float]:
    """The chances of the dealer's last total: 0 for bust, and NATURAL for a natural."""
    if hand[0] >= 17:
        return {hand[0] if hand[0] <= 21 else 0: 1.0}
    totals: dict[int, float] = defaultdict(float)
    for card, chance in DECK.items():
        after = _drawn(hand, card)
        for total, then in (
            {NATURAL: 1.0} if first and after[0] == 21 else _dealer(after, False)
        ).items():
            totals[total] += chance * then
    return totals


def _state(hand: Hand, shown: int, natural: bool) -> tuple[Any, ...]:
    return (hand[0], shown, hand[1], "natural") if natural else (hand[0], shown, hand[1])


class Dealer(Real):
    def states_of(self, observation: Any) -> tuple[Any, Any]:
        """A natural looks like any soft 21, and sticking is best in both."""
        states = self._showing.get(hashable(observation), [])
        if len(states) == 2:  # The natural is a start, and so comes first.
            return np.array(states[1:]), np.ones(1)
        return super().states_of(observation)


def blackjack(core: Any, get: Any) -> tui_dp.Environment:
    """The exact model of the stock Blackjack environment, which has no table."""

    def outcomes(state: Any, action: str) -> Iterator[tuple[float, Any, float, bool]]:
        total, shown, ace, *natural = state
        if action == "hit":
            for card, chance in DECK.items():
                hand = _drawn((total, ace), card)
                yield (
                    (chance, "bust", -1, True)
                    if hand[0] > 21
                    else (chance, _state(hand, shown, False), 0, False)
                )
            return
        for dealt, chance in _dealer(_drawn((0, 0), shown), True).items():
            reward: float = (total > min(dealt, 21)) - (total < min(dealt, 21))
            if natural and core.sab and dealt != NATURAL:
                reward = 1
            elif natural and core.natural and not core.sab and reward == 1:
                reward = 1.5
            yield chance, state, reward, True

    start: dict[Any, float] = defaultdict(float)
    for first in DECK:
        for second in DECK:
            hand = _drawn(_drawn((0, 0), first), second)
            for shown in DECK:
                start[_state(hand, shown, hand[0] == 21)] += (
                    DECK[first] * DECK[second] * DECK[shown]
                )
    mdp = tui_dp.MDP.explore(sorted(start), ["stick", "hit"], outcomes)
    positions = {state: position for position, state in enumerate(mdp.states)}

    def locate(env: Any, seen: Any) -> int:
        natural = sorted(env.unwrapped.player) == [1, 10]
        return positions["bust" if seen[0] > 21 else _state((seen[0], seen[2]), seen[1], natural)]

    def cell(state: Any) -> tuple[int, int] | None:
        if state == "bust":
            return None
        return state[0] - 4 + (len(state) > 3), state[1] - 1 + (0 if state[2] else 11)

    cards = ["A", *map(str, range(2, 11))]
    rows = tui_dp.Axis("your total", [*map(str, range(4, 22)), "BJ"])
    columns = tui_dp.Axis("dealer shows: with a usable ace, and without", [*cards, "", *cards])
    grid = tui_dp.Grid.of(
        mdp, cell, glyphs={"stick": "S", "hit": "H"}, axes=(rows, columns), upward=True
    )
    states: list[Any] = list(mdp.states)
    observations = [(22, 1, 0) if state == "bust" else state[:3] for state in states]
    simulator = Dealer(get, locate, (0, 1), observations)
    return tui_dp.Environment(
        mdp,
        dict(start),
        1.0,
        success=lambda _, reward: reward > 0,
        layout=grid,
        simulator=simulator,
    )

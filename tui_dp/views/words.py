"""Results in words, for the screen and the commands alike."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from ..base.text import brief, counted
from ..model.environment import Environment
from ..model.layout import MOVES
from ..results.captions import APPROXIMATE_MODEL
from ..results.odds import Odds
from .nouns import reward_words, total_words

if TYPE_CHECKING:
    from ..results.rollout import Episode

RUN_NAMES = ("A", "B")  # of two runs that are compared


def state_name(env: Environment, state: int) -> str:
    """The state's name as text. The parts of a tuple are joined by commas."""
    name = env.mdp.states[state]
    return ",".join(map(str, name)) if isinstance(name, tuple) else str(name)


def percent(chance: float) -> str:
    """A probability as a percentage. Only a certainty shows as 0% or 100%."""
    if chance in (0, 1) or 1 - chance < 1e-12:
        return f"{chance:.0%}"
    return "<0.1%" if chance < 0.0005 else ">99.9%" if chance > 0.9995 else f"{chance:.1%}"


def odds_line(odds: Odds, with_best: bool = True) -> str:
    """The chance of winning or ending, and the expected return, in one line.

    `with_best` adds the best chance that any policy has. A figure that cannot be had quickly is
    left out.
    """
    limit = f" within {counted(odds.step_limit, 'step')}" if odds.step_limit else ""
    env, parts = odds.plan.env, []
    expected = "expected cost" if env.costs else "expected return"
    if chance := _chance_words(odds, limit, with_best):
        parts.append(chance)
    if not math.isnan(odds.expected_return):
        parts.append(f"{expected} {brief(odds.expected_return)}{'' if chance else limit}")
    elif not limit:
        parts.append(f"{expected} undefined")
    if not parts:
        return f"the odds{limit} would take too long to work out"
    where = f"in {APPROXIMATE_MODEL}, " if env.approximation else ""
    return where + " · ".join(parts)


def _chance_words(odds: Odds, limit: str, with_best: bool) -> str:
    env = odds.plan.env
    if not env.can_end:
        return ""
    verb, chance = ("wins", odds.success) if env.defines_win else ("ends", odds.ending)
    if math.isnan(chance):
        return ""
    words = f"{verb} {percent(chance)}{limit}"
    if env.defines_win and with_best and odds.best_is_quick and not math.isnan(odds.best_success):
        words += f" (best possible {percent(odds.best_success)})"
    return words


def move_line(env: Environment, episode: Episode, count: int) -> str:
    """Describe the last of the episode's first `count` moves."""
    if not count:
        return f"rollout from state {state_name(env, episode.states[0])}"
    name, (here, there) = (
        env.mdp.actions[episode.actions[count - 1]],
        episode.states[count - 1 : count + 1],
    )
    went = f", to {'near ' if env.is_continuous else ''}state {state_name(env, there)}"
    if (grid := env.grid) and (move := MOVES.get(grid.glyph(name))):
        start, end, went = grid.place(here), grid.place(there), ""
        if start and end and (moved := (end[1] - start[1], end[2] - start[2])) != move:
            arrows = {way: arrow for arrow, way in MOVES.items()}
            went = (
                f", slipped {arrows[moved]}"
                if moved in arrows
                else ", stayed"
                if here == there
                else ", carried off"
            )
    reward = reward_words(env, episode.rewards[count - 1])
    total = total_words(env, sum(episode.rewards[:count]))
    return f"step {count:,}: {name}{went} · {reward} · {total}"

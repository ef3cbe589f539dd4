"""Rollouts in words: a move, an episode, many episodes summed up, and the exact odds."""

import math
from collections import Counter

from ..base.text import brief, counted, printable
from ..model.environment import Environment
from ..model.layout import MOVES, Tile
from ..results.odds import Odds
from ..results.rollout import UNFINISHED, Ending, Episode
from ..results.solution import APPROXIMATE_MODEL
from ..scene.words import nouns, percent, reward_words, state_name, total_words
from .canvas import SPILL, clipped, spread

STOPS = {
    "step limit": "stopped at the step limit",
    "loop": "stopped: this policy walks in circles and never ends",
    "gave up": "stopped: this policy takes too long to end",
}
LINE_WIDTH = 78  # 80 columns, less the app's margins
NAME_WIDTH = 24
MOST_ENTRIES = 5
RARE = 0.05  # Where not all endings can be named, one below this share is not worth naming.


def episode_line(env: Environment, episode: Episode, horizon: int | None = None) -> str:
    """How a whole episode went. `horizon` is that of the plan that it followed."""
    if episode.ended:
        how = _how_it_ended(env, episode)
    elif episode.steps == horizon:
        how = "reached the horizon"
    else:
        how = STOPS[episode.outcome]
    return f"{how} · {counted(episode.steps, 'step')} · {total_words(env, episode.total)}"


def _how_it_ended(env: Environment, episode: Episode) -> str:
    last, won = episode.states[-1], episode.outcome == "success"
    if not env.defines_win:
        return f"ended at {_place_name(env, last)}"
    name = _exit_name(env, last)
    if not name:
        return "success" if won else "ended without success"
    if not name[0].isalpha():  # A number, such as +10, takes no article.
        return f"reached {name}" if won else f"ended at {name}"
    return f"reached the {name}" if won else f"ended in the {name}"


def _exit_name(env: Environment, state: int) -> str:
    """The name of the state's tile, unless that is floor."""
    tile = env.grid.tile(state) if env.grid else Tile()
    return "" if tile.kind == "floor" else printable(tile.name)


def _place_name(env: Environment, state: int) -> str:
    """The name of the exit's tile, or else that of the state."""
    if name := _exit_name(env, state):
        return name
    name = printable(state_name(env, state))
    return name if name[:1].isalpha() else f"state {name}"


def endings_by_name(env: Environment, endings: Counter[Ending]) -> dict[str, int]:
    """How many episodes ended in each way, commonest first."""
    counts: Counter[str] = Counter()
    for ending, count in endings.items():
        counts[_ending_name(env, ending)] += count
    return dict(counts.most_common())


def _ending_name(env: Environment, ending: Ending) -> str:
    if ending.outcome in UNFINISHED:
        return ending.outcome
    if env.is_continuous:  # The nearest point of a grid is no name for an ending.
        return {"success": "won", "failure": "lost"}[ending.outcome] if env.defines_win else "ended"
    if env.defines_win and env.acting[ending.state] and not _exit_name(env, ending.state):
        # Other episodes go on from this state, as from a hand of cards, so its name tells nothing.
        return "won" if ending.outcome == "success" else reward_words(env, ending.reward)
    return _place_name(env, ending.state)


def endings_line(counts: dict[str, int], width: int = LINE_WIDTH) -> str:
    """The shares of `endings_by_name`. Those that do not fit are summed up in a last entry."""
    line = _shares(counts, list(counts)) if len(counts) <= MOST_ENTRIES else ""
    if line and len(spread(line)) <= width:
        return line
    # Episodes that did not end are named however rare, since they point to a fault of the policy.
    stopped = [name for name in counts if name in UNFINISHED]
    least = RARE * sum(counts.values())
    common = [name for name in counts if name not in UNFINISHED and counts[name] >= least]
    for kept in range(MOST_ENTRIES - 1 - len(stopped), -1, -1):
        line = _shares(counts, stopped + common[:kept])
        if len(spread(line)) <= width:
            break
    return line


def _shares(counts: dict[str, int], named: list[str]) -> str:
    total = sum(counts.values())
    entries = [(name, count) for name, count in counts.items() if name in named]
    if others := [count for name, count in counts.items() if name not in named]:
        noun = "other ending" if entries else "different ending"
        entries.append((counted(len(others), noun), sum(others)))
    return " · ".join(f"{_short(name)} {_share(count, total)}" for name, count in entries)


def _short(name: str) -> str:
    return clipped(name, NAME_WIDTH).replace(SPILL, "")


def _share(count: int, total: int) -> str:
    """In whole percent, as a sample deserves. Only all episodes show as 100%, and none as 0%."""
    share = count / total
    if share < 0.01:
        return "<1%"
    return ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def episodes_line(env: Environment, endings: Counter[Ending], returns: list[float]) -> str:
    """Many episodes on one line: how they ended, and as much about their returns as fits."""
    line = f"{len(returns):,} episodes: "
    line += endings_line(endings_by_name(env, endings), LINE_WIDTH - len(line))
    mean = f" · mean {total_words(env, sum(returns) / len(returns))}"
    totals = [env.mdp.for_user(total) for total in returns]
    extremes = f", from {brief(min(totals))} to {brief(max(totals))}"
    for longer in (line + mean + extremes, line + mean):
        if len(spread(longer)) <= LINE_WIDTH:
            return longer
    return line


def odds_line(odds: Odds, with_best: bool = True) -> str:
    """The chance of winning or ending, and the expected return, in one line.

    `with_best` adds the best chance that any policy has, if that fits. A figure that cannot be had
    quickly is left out.
    """
    limit = f" within {counted(odds.step_limit, 'step')}" if odds.step_limit else ""
    env, parts = odds.plan.env, []
    expected = nouns(env).expected
    if chance := _chance_words(odds, limit, with_best):
        parts.append(chance)
    if not math.isnan(odds.expected_return):
        parts.append(f"{expected} {brief(odds.expected_return)}{'' if chance else limit}")
    elif not limit:
        parts.append(f"{expected} undefined")
    if not parts:
        return f"the odds{limit} would take too long to work out"
    where = f"in {APPROXIMATE_MODEL}, " if env.approximation else ""
    if odds.start is not None:
        where += f"from state {state_name(env, odds.start)}, "
    line = where + " · ".join(parts)
    return odds_line(odds, with_best=False) if with_best and len(line) > LINE_WIDTH else line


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
    if (most := _best_last_reward(env)) is not None and not math.isnan(odds.success):
        words += f" ({percent(odds.success)} with {reward_words(env, most)})"
    return words


def _best_last_reward(env: Environment) -> float | None:
    """Where no win is defined, the reward that sets the best endings apart, if there are others."""
    if env.defines_win or env.is_continuous or not len(env.successes):
        return None
    best = env.mdp.rewards(env.successes)
    has_worse = (env.mdp.rewards(env.endings) < best[0]).any()
    return float(best[0]) if has_worse and (best == best[0]).all() else None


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
            if moved in arrows:
                went = f", slipped {arrows[moved]}"
            else:
                went = ", stayed" if here == there else ", carried off"
    reward = reward_words(env, episode.rewards[count - 1])
    total = total_words(env, sum(episode.rewards[:count]))
    return f"step {count:,}: {name}{went} · {reward} · {total}"

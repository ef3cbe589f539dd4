"""How episodes ended, in words: one at a time, or many summed up."""

from collections import Counter

from ..base.text import brief, counted, printable
from ..model.environment import Environment
from ..model.layout import Tile
from ..results.rollout import UNFINISHED, Ending, Episode
from .canvas import SPILL, clipped, spread
from .nouns import reward_words, total_words
from .words import state_name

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

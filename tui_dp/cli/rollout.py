import math
from collections import Counter
from dataclasses import replace

import click
import numpy as np

from ..export.record import finite
from ..model.policy import as_policy
from ..results.odds import Odds, Plan
from ..results.rollout import Ending, episodes_of
from ..results.solution import solution_of
from ..scene.words import approximation_note, percent, reward_words, total_words
from ..views.rollouts import endings_by_name, endings_line, episode_line, move_line, odds_line
from .help import ExampleFirst
from .options import Request, as_json, finish, requesting
from .output import say, say_json

MAX_LINES = 30
EXACT_KEYS = (
    "success_probability",
    "ending_probability",
    "expected_return",
    "best_success_probability",
)


@click.command("rollout", cls=ExampleFirst)
@requesting(own=("seed",))
@click.option(
    "--episodes",
    type=click.IntRange(1, 1_000_000),
    default=1,
    metavar="N",
    help="How many episodes to play. Default: 1.",
)
@click.option(
    "--seed",
    type=click.IntRange(0),
    default=0,
    metavar="S",
    help="Episode i gets the seed S + i, and a learner is trained with S. Default: 0.",
)
@as_json
def command(request: Request, episodes: int, seed: int, as_json: bool) -> None:
    """Solve, then play the policy, and give its exact odds.

    \b
    Examples:
      tui-dp rollout Taxi-v4
      tui-dp rollout FrozenLake8x8-v1 --gamma 0.9 --episodes 1000

    An approximation has no exact odds. Its returns are measured in the real environment.
    """
    env = request.environment()
    method, solution = request.method(env).judged().for_environment(env), None
    method = replace(method, learning=method.learning._replace(seed=seed))
    if not method.definition.optimises and method.policy is not None and not method.horizon:
        plan = Plan(env, as_policy(env.mdp, method.policy))
    else:
        solution = solution_of(env, request.gamma, method)
        plan = solution.plan
    totals, rows, lines = [], [], []
    endings: Counter[Ending] = Counter()
    for episode in episodes_of(plan, episodes, seed):
        totals.append(episode.total)
        total = env.mdp.for_user(episode.total)
        rows.append({"return": total, "steps": episode.steps, "outcome": episode.outcome})
        endings[episode.ending] += 1
        if episodes == 1 and episode.steps <= MAX_LINES:
            lines += [move_line(env, episode, count) for count in range(episode.steps + 1)]
            if episode.final:
                lines.append(f"at the horizon: {reward_words(env, episode.final)}")
        if episodes <= MAX_LINES:
            lines.append(episode_line(env, episode, plan.horizon))
    mean = sum(totals) / episodes
    rate = sum(row["outcome"] == "success" for row in rows) / episodes
    counts = endings_by_name(env, endings)
    if as_json:
        summary = {
            "mean_return": env.mdp.for_user(mean),
            "standard_error": finite(_standard_error(totals)),
            "success_rate": None if env.is_continuous and not env.defines_win else rate,
            "endings": counts,
            "defines_win": env.defines_win,
            "step_limit": plan.limit,
            "costs": env.costs,
            "approximation": env.approximation,
            "played_in": "the real environment" if env.simulator else "the model",
        }
        say_json({"episodes": rows} | summary | _exact(Odds(plan)))
    else:
        if episodes > 1:
            won = f"{percent(rate)} won · " if env.defines_win else ""
            line = f"{episodes:,} episodes: {won}mean {total_words(env, mean)}"
            if env.approximation:  # There are no exact odds to hold the mean against.
                line += f" · standard error {_standard_error(totals):.2g}"
            lines += [line, endings_line(counts)]
        say("\n".join([*lines, _last_line(plan)]))
    if solution:
        if solution.caveat:
            say(f"tui-dp: {solution.stop.reason}", aside=True)
        finish(solution)


def _standard_error(totals: list[float]) -> float:
    """Of the mean. One episode cannot tell."""
    if len(totals) == 1:
        return math.nan
    # Taking one return off them all leaves no rounding where they are equal.
    return float(np.std(np.subtract(totals, totals[0]), ddof=1)) / math.sqrt(len(totals))


def _exact(odds: Odds) -> dict[str, float | None]:
    """An approximation has none, since the odds of its model are not those of the real task."""
    if odds.plan.env.approximation:
        return dict.fromkeys(EXACT_KEYS)
    best = odds.best_success if odds.best_is_quick else math.nan
    figures = (odds.success, odds.ending, odds.expected_return, best)
    return dict(zip(EXACT_KEYS, map(finite, figures), strict=True))


def _last_line(plan: Plan) -> str:
    env = plan.env
    if not env.approximation:
        return f"exactly: {odds_line(Odds(plan))}"
    if env.simulator:
        return f"measured in the real environment · {approximation_note(env)}"
    return f"played in the model, not the real environment · {approximation_note(env)}"

"""Playing episodes: one that is watched, or many that are summed up."""

from collections.abc import Sequence
from functools import partial

from ...base.text import brief
from ...model.environment import Environment
from ...results.odds import Odds
from ...results.rollout import Episode, episodes_of, tally
from ...scene.words import approximation_words
from ...session.workbench import Workbench
from ...views.palette import BAD, GOOD, TEXT
from ...views.rollouts import episode_line, episodes_line, move_line, odds_line
from ..bars import Status
from ..driver import Driver
from ..keys import Handlers, Hint
from ..state import Overlay, Playback, ScreenState

EPISODES = 1000
REAL_EPISODES = 100  # A continuous task is far slower to step than a table.
HINTS = (
    Hint("play", word="pause"),
    Hint("step"),
    Hint("back"),
    Hint("finish", word="skip"),
    Hint("rollout", word="again"),
    Hint("close"),
    Hint("episodes"),
)


class RolloutMode:
    """A `Mode` in which the stepping keys move the agent, and not the run."""

    def __init__(self, state: ScreenState, driver: Driver) -> None:
        self.state, self.driver = state, driver
        self._seed = 0
        self._horizon: int | None = None  # of the plan that the watched episode follows

    def handlers(self) -> Handlers:
        handlers: Handlers = {"rollout": self._play_one, "episodes": self._play_many}
        playback, timeline = self.state.playback, self.state.timeline
        if not playback:
            return handlers
        handlers["back"] = partial(playback.move, -1)
        if not playback.over:
            handlers["step"] = partial(playback.move, 1)
            handlers["play"] = playback.pause_or_resume
        # With nothing left to run, a late key must not wipe away how the rollout ended.
        if not playback.over or (timeline.finished and timeline.position == timeline.length):
            handlers["finish"] = partial(playback.move, playback.episode.steps)
        return handlers

    def hints(self) -> Sequence[Hint]:
        playback = self.state.playback
        return HINTS if playback and not playback.over else ()

    def status(self) -> Status | None:
        playback, env = self.state.playback, self.state.env
        if not playback:
            return None
        episode = playback.episode
        if not playback.over:
            return Status(move_line(env, episode, playback.count), detail=playback.odds)
        line = episode_line(env, episode, self._horizon)
        if episode.final:
            line += f", with {brief(env.mdp.for_user(episode.final))} at the end"
        if self.state.timeline.scene.criterion.relative and episode.steps:
            line += f" · {brief(env.mdp.for_user(episode.total / episode.steps))} a step"
        again = Hint("rollout", "for another"), Hint("episodes", f"for {_count_for(env):,}")
        return Status(line, ink=_ink(env, episode), detail=playback.odds, advice=again)

    def _play_one(self) -> None:
        self._seed += 1
        seed, selected = self._seed, self.state.options.selection.state

        def play(workbench: Workbench) -> tuple[Episode, Odds]:
            plan, start = workbench.session.plan(), workbench.session.start_at(selected)
            return next(episodes_of(plan, 1, seed, start, stop_loops=True)), Odds(plan, start)

        self.driver.do(play, then=lambda result: self._watch(*result))

    def _watch(self, episode: Episode, odds: Odds) -> None:
        self.state.clear()
        self.state.playback = playback = Playback(episode)
        self._horizon = odds.plan.horizon

        def found(line: str) -> None:
            playback.odds = line

        if self.state.env.approximation:
            found(_where_played(self.state.env))
        else:
            self.driver.odds_jobs.submit(partial(odds_line, odds), then=found)

    def _play_many(self) -> None:
        self._seed += EPISODES
        seed = self._seed

        def play(workbench: Workbench) -> tuple[Status, Overlay]:
            plan, env = workbench.session.plan(), workbench.env
            returns, endings, visits = tally(plan, _count_for(env), seed)
            detail = _where_played(env) if env.approximation else odds_line(Odds(plan))
            notice = Status(episodes_line(env, endings, returns), detail=detail)
            return notice, Overlay(visits=visits, returns=returns)

        self.driver.do(play, then=lambda result: self.state.announce(*result))


def _count_for(env: Environment) -> int:
    return REAL_EPISODES if env.is_continuous and env.simulator else EPISODES


def _where_played(env: Environment) -> str:
    """It takes the place of the exact odds, which would be those of the approximation."""
    if env.simulator:
        return f"measured in the real environment · the model is {approximation_words(env)}"
    return "played in the approximation, not in the real environment"


def _ink(env: Environment, episode: Episode) -> int:
    """Where nothing counts as a win, neither an ending nor lasting to the limit is a failure."""
    if env.defines_win:
        return GOOD if episode.outcome == "success" else BAD
    return BAD if episode.outcome in ("loop", "gave up") else TEXT

"""The frames of a player: every step of the run, unless they are too many, and then a rollout."""

from collections.abc import Iterator

import numpy as np

from ...base.kernel import expect
from ...base.progress import report
from ...results.odds import Odds
from ...results.rollout import Episode, episodes_of
from ...scene.scene import Scene
from ...scene.titles import criterion_words, figure_title
from ...session.history import History
from ...session.session import Session
from ...views.rollouts import episode_line, move_line, odds_line
from ..runs import thinned
from .page import Frame, Recording
from .painter import Painter

# The limits of a player's size
MOST_STEPS, MOST_MOVES = 5000, 1000
MOST_Q_VALUES = 1_000_000  # in all its steps
FEWEST_STEPS = 20
STEPS_AT_ONCE = 32


def recording_of(session: Session) -> Recording:
    """The session's run, which has ended, and then a rollout."""
    history, env = session.histories[0], session.env
    last = _scene_at(session, len(history) - 1)
    painter, notes = Painter(last), []
    states = painter.panels.states
    q_values = sum(len(panel.actions) for panel in painter.panels.layout)
    most = max(FEWEST_STEPS, min(MOST_Q_VALUES // max(q_values, 1), MOST_STEPS))
    steps = _steps_to_show(history, 1 + most)  # The start is no step.
    expect(2 * len(steps) * len(states) * env.mdp.n_outcomes // env.mdp.n_states)  # Arrows and Q
    if len(steps) < len(history):
        shown = f"{len(steps) - 1:,} of the run's {len(history) - 1:,} steps"
        notes.append(f"This run is too long for one page, so it shows {shown}, and skips the rest.")
    if len(states) < env.mdp.n_states:
        held = f"{len(states)} of the {env.mdp.n_states:,} states"
        notes.append(f"It holds the backups of {held}, and a click picks the nearest.")
    rollout: Iterator[Frame] = iter(())
    if not (last.findings and last.findings.fault):
        plan = session.plan()
        (episode,) = episodes_of(plan, count=1, seed=0, stop_loops=True)
        odds = "" if env.approximation else odds_line(Odds(plan), with_best=False)
        rollout = _rollout(session, painter, episode, plan.horizon, odds)
        if episode.steps > MOST_MOVES:
            notes.append(f"It shows {MOST_MOVES:,} of the rollout's {episode.steps:,} moves.")

    def frames() -> Iterator[Frame]:
        for done in range(0, len(steps), STEPS_AT_ONCE):
            report("drawing the run", done / len(steps))
            indices = steps[done : done + STEPS_AT_ONCE]
            yield from painter.steps([_earlier(last, history, index) for index in indices])
        yield from rollout

    title = figure_title(env, criterion_words(env, last.criterion), [str(last.method)])
    return Recording(title.splitlines(), " ".join(notes), len(steps) - 1, frames())


def _scene_at(session: Session, index: int) -> Scene:
    session.go(index)
    return session.timeline().scene


def _earlier(last: Scene, history: History, index: int) -> Scene:
    """The scene at this step, without the convergence plot that the session would add."""
    if index == len(history) - 1:
        return last
    before, findings = history[index - 1] if index else None, history.findings(index)
    step = history[index]
    return Scene(
        last.env, last.criterion, last.method, step, before, caveat=last.caveat, findings=findings
    )


def _steps_to_show(history: History, most: int) -> list[int]:
    """First come the steps that make no sweep, such as improvements, each with the one before."""
    turns = np.flatnonzero(np.diff(history.sweeps) == 0)
    turns = turns[thinned(len(turns), most // 4)]
    wrong = [] if history.wrong_at is None else [history.wrong_at]
    landmarks = {*turns.tolist(), *(turns + 1).tolist(), *wrong}
    others = np.setdiff1d(np.arange(len(history)), list(landmarks))
    return sorted([*landmarks, *others[thinned(len(others), most - len(landmarks))].tolist()])


def _rollout(
    session: Session, painter: Painter, episode: Episode, horizon: int | None, odds: str
) -> Iterator[Frame]:
    env, history = session.env, session.histories[0]
    scene = _scene_at(session, len(history) - 1)
    for moves in thinned(episode.steps + 1, MOST_MOVES + 1):
        report("drawing the rollout", moves / (episode.steps + 1))
        if not scene.stationary and scene.method.definition.resumable:
            session.go_to_sweep(max(history.last.sweep - moves, 1))  # It acts by the time left.
            scene = session.timeline().scene
        is_over = moves == episode.steps
        line = episode_line(env, episode, horizon) if is_over else move_line(env, episode, moves)
        yield painter.move(scene, episode, moves, line, odds)

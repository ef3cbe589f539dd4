"""A run, and then a rollout, as a GIF."""

from collections.abc import Iterator
from dataclasses import replace
from typing import IO

import numpy as np

from ..base.progress import report
from ..base.text import counted
from ..figures.film import Frame, write_gif
from ..model.environment import Environment
from ..results.rollout import episodes_of
from ..results.solution import Solution
from ..scene.display import Display
from ..scene.scene import Scene
from ..scene.titles import criterion_words, figure_title, result_title
from ..scene.words import total_words
from ..session.history import History
from ..solvers.run import Run
from .runs import thinned, whole_run

RUN_FRAMES, ROLLOUT_FRAMES = 30, 40  # at most
STEP_SECONDS, MOVE_SECONDS, PAUSE_SECONDS = 0.3, 0.25, 2.0


def write_animation(stream: IO[bytes], env: Environment, run: Run) -> Solution:
    history = whole_run(run)
    solution = Solution.at(env, run, history.last)
    write_gif(stream, _frames(history, solution))
    return solution


def _frames(history: History, solution: Solution) -> Iterator[Frame]:
    indices = thinned(len(history), RUN_FRAMES)[:-1]
    final = Display.of(solution)
    for done, index in enumerate(indices):
        report("drawing the run", done / len(indices))
        display = _at_step(final, history, index)
        yield Frame(display, result_title(display.scene), STEP_SECONDS)
    yield Frame(final, result_title(final.scene), PAUSE_SECONDS)
    yield from _rollout_frames(history, solution)


def _at_step(final: Display, history: History, index: int) -> Display:
    """An earlier step, on the scale of the last."""
    scene = Scene.of(Solution.at(final.env, history.run, history[index]))
    return replace(final, scene=scene, peers=[final.scene])


def _rollout_frames(history: History, solution: Solution) -> Iterator[Frame]:
    env = solution.env
    display = final = Display.of(solution)
    (episode,) = episodes_of(solution.plan, count=1, seed=0, stop_loops=True)
    criterion = criterion_words(env, solution.problem.criterion)
    times = np.linspace(0, episode.steps, min(episode.steps + 1, ROLLOUT_FRAMES)).round()
    what = "rollout" if solution.evaluated is None else "rollout of the policy"
    for done, time in enumerate(times.astype(int).tolist()):
        report("drawing the rollout", done / len(times))
        over = time == episode.steps
        parts = [what, counted(time, "step"), total_words(env, sum(episode.rewards[:time]))]
        if over:
            judged = solution.env.defines_win or not episode.ended
            parts.append(episode.outcome if judged else "ended")
        if solution.schedule is not None:  # The agent acts by the time that is left.
            display = _at_step(final, history, max(solution.sweeps - time, 1))
        title = figure_title(env, criterion, [" · ".join(parts)])
        frame = replace(display, trail=episode.states[:time], agent=episode.states[time])
        yield Frame(frame, title, PAUSE_SECONDS if over else MOVE_SECONDS)

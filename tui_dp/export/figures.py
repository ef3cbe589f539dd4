"""Writing figures: the picture of a result, the convergence of a run, and a run as a GIF."""

import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import escape
from pathlib import Path
from typing import IO

import numpy as np

from ..base.errors import InputError
from ..base.progress import report
from ..base.text import counted
from ..figures.convergence import Curves, convergence_file
from ..figures.film import Frame, write_gif
from ..figures.sheet import picture_file
from ..figures.style import plain
from ..host.files import writing
from ..model.environment import Environment
from ..results.rollout import episodes_of
from ..results.solution import Solution
from ..scene.display import Display
from ..scene.scene import Scene
from ..scene.titles import criterion_words, figure_title, result_title
from ..scene.words import total_words, value_name
from ..session.history import History
from ..solvers.run import Run
from .record import VERSION, as_json, finite
from .tables import MAX_DOCUMENT_CELLS, heading

RUN_FRAMES, ROLLOUT_FRAMES = 30, 40  # at most
STEP_SECONDS, MOVE_SECONDS, PAUSE_SECONDS = 0.3, 0.25, 2.0
HISTORY_BYTES = 64 * 2**20


def write_picture(stream: IO[bytes], solution: Solution, kind: str, layer: int | None) -> None:
    """Write the result's picture as "png", "pdf" or "svg"."""
    report("drawing the figure")
    data = picture_file(Display.of(solution, layer), kind)
    stream.write(_with_numbers(data, solution) if kind == "svg" else data)


def _with_numbers(svg: bytes, solution: Solution) -> bytes:
    """With its numbers, `check` can read the picture like any other export."""
    data: dict[str, object] = {"tui_dp_result": VERSION}
    if solution.env.mdp.n_states <= MAX_DOCUMENT_CELLS:
        data |= {"values": finite(solution.values), "policy": solution.policy}
    title = escape(plain(heading(solution)))
    added = f"\n <title>{title}</title>\n <metadata>{as_json(data)}</metadata>".encode()
    return re.sub(rb"<svg[^>]*>", lambda opening: opening[0] + added, svg, count=1)


def export_convergence(
    env: Environment, runs: Sequence[Run], path: Path, overwrite: bool
) -> Solution:
    """Take one run or two to the end, and plot them. Gives the first one's result.

    Raises as `export` does, and InputError for a run that has no steps or no end.
    """
    with writing(path, overwrite) as stream:
        histories = [_whole(run, measured=True) for run in runs]
        names = [f"{criterion_words(env, run.problem.criterion)} · {run.method}" for run in runs]
        curves = [
            Curves(
                name, np.array(each.changes, float), np.array(each.errors, float), each.optimal_from
            )
            for name, each in zip(names, histories, strict=True)
        ]
        only_sweeps = all(each.last.sweep == len(each) - 1 for each in histories)
        title = figure_title(env, "", names if len(runs) == 1 else [])
        report("drawing the figure")
        unit, kind = "sweep" if only_sweeps else "step", path.suffix.lower()[1:]
        what = value_name(env, runs[0].problem.criterion)
        stream.write(convergence_file(curves, title, unit, what, kind))
    return Solution.at(env, runs[0], histories[0].last)


def export_animation(env: Environment, run: Run, path: Path, overwrite: bool) -> Solution:
    """Write a GIF of the run to its end, and then of a rollout. Gives the run's result.

    Raises as `export_convergence` does.
    """
    with writing(path, overwrite) as stream:
        history = _whole(run, measured=False)
        solution = Solution.at(env, run, history.last)
        write_gif(stream, _frames(history, solution))
    return solution


def _whole(run: Run, measured: bool) -> History:
    """The run to its end. If `measured`, each step has its true error, where there is one."""
    if run.algorithm.solve_at_once:
        raise InputError(
            f"{run.algorithm.name} has no steps to show. Choose another, such as value-iteration."
        )
    run.require_an_end()
    history = History(run, HISTORY_BYTES)
    if measured and not run.target.refusal:
        history.learn(run.target.truth().values)
    history.reach(sys.maxsize)
    return history


def _frames(history: History, solution: Solution) -> Iterator[Frame]:
    last = len(history) - 1
    indices = list(range(min(last, RUN_FRAMES)))
    if last >= RUN_FRAMES:  # Most happens early, so the later steps are thinned most.
        curve = np.geomspace(1, last - RUN_FRAMES + 2, RUN_FRAMES - 1).astype(int) - 1
        indices = (np.arange(RUN_FRAMES - 1) + curve).clip(max=last - 1).tolist()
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

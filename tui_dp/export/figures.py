"""The figures that can be asked for by name, as files or for a program."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from html import escape
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from ..base.errors import InputError
from ..base.progress import report
from ..figures.convergence import Curves, convergence_figure
from ..figures.q_values import q_figure
from ..figures.sheet import fitted, house_style, picture_figure, picture_file, saved
from ..figures.side_by_side import boards_figure
from ..figures.style import plain
from ..host.files import writing
from ..host.settings import spelt
from ..model.environment import Environment
from ..results.running import run_of
from ..results.solution import Solution, solution_of
from ..results.vary.point import have_same_choices
from ..results.vary.setting import Varied
from ..scene.display import Display
from ..scene.scene import Scene
from ..scene.titles import criterion_words, figure_title, work_words
from ..scene.words import value_name
from ..solvers.method import Method
from ..solvers.run import Run
from .record import VERSION, as_json, finite
from .runs import MAX_PANELS, finished, stepped_run, steps_at, whole_run
from .tables import MAX_DOCUMENT_CELLS, heading


class Subject(NamedTuple):
    """What a figure is of. `check_figure` says which figures take several methods, or `at`."""

    env: Environment
    gamma: float | None
    methods: Sequence[Method]
    at: str | Iterable[int | str] | None = None

    def solution(self) -> Solution:
        return solution_of(self.env, self.gamma, self.methods[0])

    def runs(self) -> list[Run]:
        return [stepped_run(self.env, self.gamma, method) for method in self.methods]


class Drawing(NamedTuple):
    """The solving is done. `draw` is called under the style of the kind of file."""

    draw: Callable[[], Figure]
    results: list[Solution]


def _board(subject: Subject) -> Drawing:
    if len(subject.methods) > 1:
        return _compared(subject)
    solution = subject.solution()
    return Drawing(lambda: picture_figure(Display.of(solution)), [solution])


def _compared(subject: Subject) -> Drawing:
    """A board for each algorithm, under the work that it did and how near it came."""
    env = subject.env
    runs = [run_of(env, each.problem(env, subject.gamma), each) for each in subject.methods]
    shared, names = _names(env, runs)
    boards = []
    for run, name in zip(runs, names, strict=True):
        history, target = finished(run), run.target
        solution = Solution.at(env, run, history.last)
        scene = Scene.of(solution)
        # Only our own steps have a known cost.
        is_counted = run.algorithm.resumable and not run.algorithm.solve_at_once
        lines = [name, scene.where, work_words(scene, len(history.solves)) if is_counted else ""]
        error = None if target.refusal else target.error(history.last.values, target.truth().values)
        measures = {"true error": error, "regret": solution.regret}
        lines.append(" · ".join(f"{k} {v:.3g}" for k, v in measures.items() if v is not None))
        boards.append((solution, "\n".join(filter(None, lines))))
    title = figure_title(env, shared)
    return Drawing(lambda: boards_figure(boards, title), [solution for solution, _ in boards])


def _names(env: Environment, runs: Sequence[Run]) -> tuple[str, list[str]]:
    """The criterion if the runs share one, and what tells each from the others."""
    criteria = [criterion_words(env, run.problem.criterion) for run in runs]
    if len(set(criteria)) == 1:
        return criteria[0], [str(run.method) for run in runs]
    return "", [f"{words} · {run.method}" for run, words in zip(runs, criteria, strict=True)]


def varied_boards(
    varied: Varied, values: Sequence[Any], method_for: Callable[[Environment], Method]
) -> Drawing:
    """A board for each value. Raises InputError if they are too many, or their states differ."""
    if len(values) > MAX_PANELS:
        raise InputError(f"a figure holds up to {MAX_PANELS} boards. List the values, as A,B,C.")
    boards: list[tuple[Solution, str]] = []
    for value in values:
        heading = f"{varied.name}={spelt(value)}"
        try:
            env, gamma = varied.build(value)
            boards.append((solution_of(env, gamma, method_for(env)), heading))
        except InputError as error:
            raise InputError(f"with {heading}: {error}") from error
        if not have_same_choices(env, boards[0][0].env):
            raise InputError(
                f"{varied.name} changes the states or the actions, so the boards cannot share a "
                "figure. Export each with --set."
            )
    results = [solution for solution, _ in boards]
    criteria = {criterion_words(each.env, each.problem.criterion) for each in results}
    methods = {str(each.method) for each in results if each.step}
    shared = criteria.pop() if len(criteria) == 1 else ""
    if len({each.env.name for each in results}) > 1:  # The name tells the value.
        env = replace(env, name=env.source or "model")
    title = figure_title(env, shared, methods if len(methods) == 1 else [], varied.name)
    return Drawing(lambda: boards_figure(boards, title), results)


def _q(subject: Subject) -> Drawing:
    solution = subject.solution()
    return Drawing(lambda: q_figure(Display.of(solution)), [solution])


def _sweeps(subject: Subject) -> Drawing:
    (run,) = subject.runs()
    env, boards = subject.env, []
    for step, note in steps_at(run, subject.at):
        solution = Solution.at(env, run, step)
        boards.append((solution, f"{Scene.of(solution).where}\n{note}"))
    title = figure_title(env, *_names(env, [run]))
    return Drawing(lambda: boards_figure(boards, title, needs_values=True), [solution])


def _convergence(subject: Subject) -> Drawing:
    return convergence_of(subject.env, subject.runs())


def convergence_of(env: Environment, runs: Sequence[Run]) -> Drawing:
    """Take the runs to their ends. Raises InputError for one that has no steps or no end."""
    shared, names = _names(env, runs)
    curves, results = [], []
    for run, name in zip(runs, names, strict=True):
        history = whole_run(run, measured=True)
        results.append(Solution.at(env, run, history.last))
        counts_steps = history.last.sweep == len(history) - 1
        curves.append(
            Curves(
                name=name,
                unit=run.algorithm.unit if counts_steps else "step",
                backups=np.array(history.backups, float),
                changes=np.array(history.changes, float),
                errors=np.array(history.errors, float),
                solves=history.solves,
                optimal_from=history.optimal_from,
            )
        )
    title = figure_title(env, shared, [curves[0].name] if len(runs) == 1 else [])
    quantity = value_name(env, runs[0].problem.criterion)
    return Drawing(lambda: convergence_figure(curves, title, quantity), results)


DRAWINGS = {"board": _board, "q": _q, "sweeps": _sweeps, "convergence": _convergence}


def export_figure(make: Callable[[], Drawing], path: Path, overwrite: bool) -> list[Solution]:
    """Call `make` once the file is known to be free. Gives the results, and raises as `export`."""
    kind = path.suffix.lower()[1:]
    with writing(path, overwrite) as stream:
        drawing = make()
        report("drawing the figure")
        with house_style(kind):
            stream.write(saved(drawing.draw(), kind))
    return drawing.results


def figure_for_program(drawing: Drawing) -> Figure:
    with house_style("png"):
        return fitted(drawing.draw())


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

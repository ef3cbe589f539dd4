"""The figures that can be asked for by name, as files or for a program."""

import re
from collections.abc import Callable, Iterable, Sequence
from html import escape
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from ..base.progress import report
from ..figures.convergence import Curves, convergence_figure
from ..figures.q_values import q_figure
from ..figures.sheet import fitted, house_style, picture_figure, picture_file, saved
from ..figures.side_by_side import sweeps_figure
from ..figures.style import plain
from ..host.files import writing
from ..model.environment import Environment
from ..results.solution import Solution, solution_of
from ..scene.display import Display
from ..scene.titles import criterion_words, figure_title
from ..scene.words import value_name
from ..solvers.method import Method
from ..solvers.run import Run
from .record import VERSION, as_json, finite
from .runs import stepped_run, steps_at, whole_run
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
    solution = subject.solution()
    return Drawing(lambda: picture_figure(Display.of(solution)), [solution])


def _q(subject: Subject) -> Drawing:
    solution = subject.solution()
    return Drawing(lambda: q_figure(Display.of(solution)), [solution])


def _sweeps(subject: Subject) -> Drawing:
    (run,) = subject.runs()
    results = [Solution.at(subject.env, run, step) for step in steps_at(run, subject.at)]
    return Drawing(lambda: sweeps_figure(list(map(Display.of, results))), results[-1:])


def _convergence(subject: Subject) -> Drawing:
    return convergence_of(subject.env, subject.runs())


def convergence_of(env: Environment, runs: Sequence[Run]) -> Drawing:
    """Take the runs to their ends. Raises InputError for one that has no steps or no end."""
    criteria = [criterion_words(env, run.problem.criterion) for run in runs]
    shared = criteria[0] if len(set(criteria)) == 1 else ""
    curves, results = [], []
    for run, criterion in zip(runs, criteria, strict=True):
        history = whole_run(run, measured=True)
        results.append(Solution.at(env, run, history.last))
        counts_steps = history.last.sweep == len(history) - 1
        curves.append(
            Curves(
                name=str(run.method) if shared else f"{criterion} · {run.method}",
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


def export_figure(make: Callable[[], Drawing], path: Path, replace: bool) -> list[Solution]:
    """Call `make` once the file is known to be free. Gives the results, and raises as `export`."""
    kind = path.suffix.lower()[1:]
    with writing(path, replace) as stream:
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

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from ..base.errors import InputError
from ..export.files import (
    FIGURES,
    PICTURES,
    RUN_FORMATS,
    SEVERAL,
    check_figure,
    every_step,
    export,
    export_model,
    export_run,
)
from ..export.runs import share_out, stepped_run
from ..model.environment import Environment
from ..results.running import run_of
from ..results.solution import Solution
from ..solvers.run import Run
from .help import ExampleFirst
from .options import METHOD, Command, Request, finish, plugged, requesting
from .output import say


def _with_method_options(command: Command) -> Command:
    """As in the other commands, except that --algorithm may be repeated."""
    for name, how in reversed(METHOD.items()):
        flag = f"--{name.replace('_', '-')}"
        command = click.option(flag, multiple=name == "algorithm", **how)(command)
    return command


@click.command("export", cls=ExampleFirst)
@requesting(method=False)
@_with_method_options
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    required=True,
    help="A .json, .npz, .csv, .md or .tex file, a figure as .png, .pdf or .svg, or the "
    "whole run as a .gif or as an .html player.",
)
@click.option(
    "--figure",
    type=click.Choice(list(FIGURES)),
    help="What a figure shows: the values and the policy (the default), the Q-values, several "
    "sweeps, or the error. The first and the last compare, if --algorithm is repeated.",
)
@click.option(
    "--at",
    metavar="K,K,end",
    help="The sweeps to draw, or the rounds if there are none. Default: 0,1,2,3,10,end.",
)
@click.option("--worked", is_flag=True, help="Write every backup's arithmetic, as .md or .tex.")
@click.option("--every-sweep", is_flag=True, help="Write every step of the run, not only the last.")
@click.option(
    "--model",
    is_flag=True,
    help="Write the model itself, as .json, .npz, .csv or .tsv that tui-dp opens again.",
)
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
def command(
    request: Request,
    algorithm: tuple[str, ...],
    out: Path,
    figure: str | None,
    at: str | None,
    worked: bool,
    every_sweep: bool,
    model: bool,
    force: bool,
    **options: Any,
) -> None:
    """Write the result to a file, whose suffix picks the format.

    \b
    Examples:
      tui-dp export four-by-three --out answer.tex
      tui-dp export four-by-three --sweeps 2 --worked --out key.tex
      tui-dp export small-gridworld --policy uniform --figure sweeps --out sweeps.pdf
      tui-dp export gambler --algorithm vi --algorithm pi --figure convergence --out a.pdf
      tui-dp export corner-grid --out run.gif
      tui-dp export FrozenLake-v1 --out run.html
    """
    suffix = out.suffix.lower()
    if model + every_sweep + worked + bool(figure) > 1:
        raise InputError("give only one of --model, --every-sweep, --worked and --figure.")
    check_figure(figure or "board", len(algorithm), at)
    if figure and suffix not in PICTURES and not (figure == "board" and suffix in RUN_FORMATS):
        raise InputError(f"--figure {figure} is written as .png, .pdf or .svg.")
    if len(algorithm) > 1 and (suffix not in PICTURES or model or every_sweep or worked):
        raise InputError(f"this file takes one --algorithm. {SEVERAL}")
    if every_sweep and suffix in RUN_FORMATS:
        raise InputError(f"a {suffix} file picks its own sweeps. Leave out --every-sweep.")
    requests = [request.choosing(share) for share in share_out(algorithm, options, plugged)]
    request, results = requests[0], []
    if model:
        export_model(_model(request), request.gamma, out, force)
    elif worked:
        from ..export.worked import export_key

        env = request.environment()
        run = stepped_run(env, request.gamma, request.method(env, "value-iteration"))
        results = [export_key(env, run, out, force)]
    elif figure not in (None, "board") or len(requests) > 1:
        results = _export_figure(requests, figure or "board", at, out, force)
    elif suffix in RUN_FORMATS:
        results = [export_run(*_run(request), out, force)]
    else:
        results = _export_results(request, every_sweep, out, force)
    say(f"wrote {out}", aside=True)
    for solution in results:
        if solution.caveat:
            say(f"tui-dp: {solution.stop.reason}", aside=True)
        finish(solution)


def _export_figure(
    requests: list[Request], figure: str, at: str | None, out: Path, force: bool
) -> list[Solution]:
    from ..export.figures import DRAWINGS, Subject, export_figure

    env = requests[0].environment()
    methods = [each.method(env, FIGURES[figure]).judged() for each in requests]
    subject = Subject(env, requests[0].gamma, methods, at)
    return export_figure(lambda: DRAWINGS[figure](subject), out, force)


def _export_results(request: Request, every_sweep: bool, out: Path, force: bool) -> list[Solution]:
    last: list[Solution] = []

    def results() -> Iterator[Solution]:
        for solution in every_step(*_run(request)) if every_sweep else [request.solution()]:
            last[:] = [solution]
            yield solution

    export(results(), out, force, every_sweep)
    return last


def _model(request: Request) -> Environment:
    """The environment, with the horizon and the initial values that the options give."""
    if request.options.get("average"):
        raise InputError(
            "a model file cannot hold --average. Leave it out here, and give it when you solve."
        )
    env = request.environment()
    method = request.method(env)
    initial_values = env.initial_values
    if method.no_horizon and env.horizon:
        initial_values = None  # They were what is paid at that horizon.
    if method.initial_values is not None:
        initial_values = method.initial_values
    horizon = None if method.no_horizon else method.horizon or env.horizon
    return replace(env, horizon=horizon, initial_values=initial_values)


def _run(request: Request) -> tuple[Environment, Run]:
    """The environment, and a run on it whose steps can be shown."""
    env = request.environment()
    method = request.method(env, "value-iteration").judged()
    return env, run_of(env, method.problem(env, request.gamma), method)

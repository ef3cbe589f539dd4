from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import click

from ..base.errors import InputError
from ..export.files import ANIMATION, PICTURES, every_step, export, export_model
from ..model.environment import Environment
from ..results.running import run_of
from ..results.solution import Solution
from ..solvers.run import Run
from .options import Request, finish, requesting
from .output import say


@click.command("export")
@requesting()
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    required=True,
    help="A .json, .npz, .csv, .md or .tex file, a figure as .png, .pdf or .svg, or a .gif.",
)
@click.option(
    "--figure",
    type=click.Choice(["board", "convergence"]),
    help="What a figure shows: the values and the policy (the default), or the error by sweep.",
)
@click.option("--every-sweep", is_flag=True, help="Write every step of the run, not only the last.")
@click.option(
    "--model",
    is_flag=True,
    help="Write the model itself, as .json, .npz, .csv or .tsv that tui-dp opens again.",
)
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
def command(
    request: Request, out: Path, figure: str | None, every_sweep: bool, model: bool, force: bool
) -> None:
    """Write the result to a file, whose suffix picks the format.

    \b
    Examples:
      tui-dp export four-by-three --out answer.tex
      tui-dp export corner-grid --every-sweep --out sweeps.md
      tui-dp export FrozenLake-v1 --figure convergence --out error.pdf
      tui-dp export labyrinth --out run.gif
    """
    last: list[Solution] = []

    def results() -> Iterator[Solution]:
        for solution in every_step(*_run(request)) if every_sweep else [request.solution()]:
            last[:] = [solution]
            yield solution

    suffix = out.suffix.lower()
    if model + every_sweep + bool(figure) > 1:
        raise InputError("give only one of --model, --every-sweep and --figure.")
    if figure and suffix not in PICTURES and (figure, suffix) != ("board", ANIMATION):
        raise InputError(f"--figure {figure} is written as .png, .pdf or .svg.")
    if every_sweep and suffix == ANIMATION:
        raise InputError("a GIF picks its own sweeps. Leave out --every-sweep.")
    if model:
        export_model(_model(request), request.gamma, out, force)
    elif figure == "convergence":
        from ..export.figures import export_convergence

        env, run = _run(request)
        last.append(export_convergence(env, [run], out, force))
    elif suffix == ANIMATION:
        from ..export.figures import export_animation

        last.append(export_animation(*_run(request), out, force))
    else:
        export(results(), out, force, every_sweep)
    say(f"wrote {out}", aside=True)
    for solution in last:
        if solution.caveat:
            say(f"tui-dp: {solution.stop.reason}", aside=True)
        finish(solution)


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

"""Writing a result or a model, in the format that the file's suffix names."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np

from ..base.errors import InputError, unknown
from ..host.files import writing
from ..model.environment import Environment
from ..model.stored import pack
from ..results.running import reporting
from ..results.solution import Solution
from ..scene.pictures import class_named
from ..solvers.run import Run
from .record import (
    about,
    as_json,
    finite,
    has_too_many_periods,
    names,
    new_policy,
    record,
)
from .state_rows import write_csv
from .tables import write_latex, write_markdown
from .transitions import write_transitions

SEPARATORS = {".csv": ",", ".tsv": "\t"}
PICTURES = (".png", ".pdf", ".svg")
# The formats that show a whole run. Each writer takes a stream, an environment and a run, and gives
# the run's result. They are named as `file.function`, so that only the one in use is imported.
RUN_FORMATS = {".gif": "animation.write_animation", ".html": "player.write_player"}
# Each figure, with the algorithm that it shows if none is named. `figures.py` draws them.
FIGURES = {
    "board": "auto",
    "q": "auto",
    "sweeps": "value-iteration",
    "convergence": "value-iteration",
}
SEVERAL = "Several are compared by --figure board or convergence, as .png, .pdf or .svg."
MAX_NUMBERS = 50_000_000  # in an export of every sweep


def export(
    results: Iterable[Solution],
    path: Path,
    replace: bool,
    every: bool = False,
    layer: int | None = None,
) -> None:
    """Write the results to `path`: one result, or with `every` one for each step.

    A picture with no room for all its layers shows `layer`, or else the start's.
    The results are read only once the file is known to be free. Raises ExistsError if it exists and
    `replace` is false, and InputError for an unknown suffix or a file that cannot be written.
    """
    suffix = path.suffix.lower()
    if suffix not in (*WRITERS, *PICTURES):
        raise unknown("kind of file", suffix, [*WRITERS, *PICTURES, *RUN_FORMATS])
    if every and suffix in PICTURES:
        raise InputError("a picture shows one step. For every sweep, choose another format.")
    with writing(path, replace) as stream:
        if suffix in PICTURES:
            from .figures import write_picture

            (solution,) = results
            write_picture(stream, solution, suffix[1:], layer)
        else:
            WRITERS[suffix](stream, results, every)


def export_run(env: Environment, run: Run, path: Path, replace: bool) -> Solution:
    """Write the run in one of `RUN_FORMATS`. Gives its result, and raises as `export` does."""
    write = class_named("export", RUN_FORMATS[path.suffix.lower()])
    with writing(path, replace) as stream:
        solution: Solution = write(stream, env, run)
    return solution


def check_figure(figure: str, algorithms: int, at: object) -> None:
    """Raises InputError if there is no such figure, or it does not take what is given."""
    if figure not in FIGURES:
        raise unknown("figure", figure, FIGURES)
    if at is not None and figure != "sweeps":
        raise InputError("--at chooses the panels of --figure sweeps. Add that, or leave it out.")
    if algorithms > 1 and figure not in ("board", "convergence"):
        raise InputError(f"--figure {figure} takes one --algorithm. {SEVERAL}")


def every_step(env: Environment, run: Run) -> Iterator[Solution]:
    """Yield each step of the run as a result. Raises InputError if there are too many."""
    run.require_an_end()
    yield Solution.at(env, run, run.start)
    for count, step in enumerate(reporting(run, run.steps()), 2):
        if count * env.mdp.n_states > MAX_NUMBERS:
            raise InputError(
                f"every {run.algorithm.unit} comes to over {MAX_NUMBERS:,} values. "
                f"Limit them with {run.algorithm.length_option}."
            )
        yield Solution.at(env, run, step)


def export_model(env: Environment, gamma: float | None, path: Path, replace: bool) -> None:
    """Write the model itself, with `gamma` or else its own. Raises as `export` does."""
    suffix = path.suffix.lower()
    if suffix not in (".json", ".npz", *SEPARATORS):
        raise InputError("a model is exported as .json, .npz, .csv or .tsv.")
    with writing(path, replace) as stream:
        if suffix in SEPARATORS:
            write_transitions(
                stream, env, env.gamma if gamma is None else gamma, SEPARATORS[suffix]
            )
        elif suffix == ".json":
            stream.write(as_json(pack(env, gamma)).encode())
        else:
            stored = pack(env, gamma)
            stored["about"] = as_json(stored["about"])
            np.savez_compressed(stream, **stored)


def _write_json(stream: IO[bytes], results: Iterable[Solution], every: bool) -> None:
    steps = []
    for solution in results:
        if every and solution.step:
            change, values = finite(float(solution.step.change)), finite(solution.values)
            steps.append(
                {
                    "kind": solution.step.kind,
                    "round": solution.step.round,
                    "sweep": solution.sweeps,
                    "change": change,
                    "values": values,
                }
                | ({} if solution.gain is None else {"gain": finite(solution.gain)})
                | _new_policy(solution)
            )
    data = (
        record(solution)
        | {"q_values": finite(solution.q_values)}
        | ({"steps": steps} if every else {})
    )
    stream.write(as_json(data | _timed(solution)).encode() + b"\n")


def _new_policy(solution: Solution) -> dict[str, Any]:
    policy = new_policy(solution)
    return {"policy_chances": policy.table(solution.env.mdp)} if policy else {}


def _timed(solution: Solution) -> dict[str, Any]:
    """With a horizon, row k of this is the policy with k + 1 steps left."""
    if solution.schedule is None:
        return {}
    return {"policy_by_steps_left": np.append(solution.env.mdp.action, -1)[solution.schedule]}


def _objective(solution: Solution) -> dict[str, Any]:
    """What the values mean, and what comes with them."""
    parts: dict[str, Any] = {
        "costs": solution.costs,
        "gain": solution.gain,
        "long_run": solution.reported_long_run,
        "approximation": solution.approximation or None,
    }
    if solution.problem.criterion.horizon and not has_too_many_periods(solution):
        times = range(1, solution.sweeps + 1)
        parts["values_by_steps_left"] = [solution.values_at(steps_left) for steps_left in times]
    return {name: part for name, part in parts.items() if part is not None}


def _write_npz(stream: IO[bytes], results: Iterable[Solution], every: bool) -> None:
    steps: dict[str, list[Any]] = defaultdict(list)
    for solution in results:
        if every and solution.step:
            steps["step_values"].append(solution.values)
            steps["step_sweeps"].append(solution.sweeps)
            steps["step_rounds"].append(solution.step.round)
            steps["step_kinds"].append(solution.step.kind)
            if policy := new_policy(solution):
                steps["policy_chances"].append(policy.table(solution.env.mdp))
    mdp, q_values = solution.env.mdp, solution.q_values
    best = np.zeros((mdp.n_states, mdp.n_actions), bool)
    best[mdp.owner, mdp.action] = solution.best
    np.savez(
        stream,
        values=solution.values,
        q_values=q_values,
        policy=solution.policy,
        best_actions=best,
        error_bound=solution.error_bound,
        gamma=solution.gamma,
        states=names(mdp.states),
        actions=names(mdp.actions),
        settings=json.dumps(about(solution)),
        **_timed(solution),
        **_objective(solution),
        **steps,  # type: ignore[arg-type]
    )


WRITERS: dict[str, Callable[[IO[bytes], Iterable[Solution], bool], None]] = {
    ".json": _write_json,
    ".npz": _write_npz,
    ".csv": write_csv,
    ".md": write_markdown,
    ".tex": write_latex,
}

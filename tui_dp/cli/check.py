import csv
import io
import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import click
import numpy as np

from ..base.columns import aligned
from ..base.errors import InputError
from ..base.text import printable
from ..checking.check import Graded, ProgramChecker, checker_for, graded, tally
from ..checking.verdict import Verdict, approximation_lines
from ..export.record import finite
from ..export.tables import spreadsheet_text
from ..host.files import expanded, writing
from ..solvers.algorithms import BY_NAME, BY_SHORT_NAME
from ..solvers.options import Learning
from .help import ExampleFirst
from .initial_values import read_initial_values
from .options import METHOD, Command, Request, as_json, plugged, requesting
from .output import say, say_json

ANSWER = click.Path(allow_dash=True)
NOT_SHARED = ("policy", "tolerance", "time_limit", *Learning._fields)
WHICH_ANSWER = [name for name in METHOD if name not in NOT_SHARED]


def _with_method(command: Command) -> Command:
    for name in reversed(WHICH_ANSWER):
        command = click.option(f"--{name.replace('_', '-')}", **METHOD[name])(command)
    return command


@click.command("check", cls=ExampleFirst)
@requesting(method=False, required=False)
@click.option("--values", type=ANSWER, help="A file with your values, or a folder of such files.")
@click.option("--q-values", type=ANSWER, help="A file with your Q-table, or a folder of them.")
@click.option(
    "--policy",
    type=ANSWER,
    help="A file with your policy, or a folder of them. Beside --values, the policy that they "
    "should belong to.",
)
@click.option(
    "--tolerance",
    type=click.FloatRange(0),
    metavar="T",
    help="The whole error allowed in a value. Default: what its digits suggest.",
)
@_with_method
@click.option(
    "--time-limit",
    type=float,
    metavar="SECONDS",
    help="How long your own function may run. Default: 60, or 10 on each tiny model.",
)
@click.option("--out", type=click.Path(path_type=Path), help="A .csv file for a folder's results.")
@click.option("--force", is_flag=True, help="Replace that file if it exists.")
@as_json
def command(request: Request, out: Path | None, force: bool, as_json: bool, **given: Any) -> None:
    """Check your own answer or function, and find why it is wrong.

    \b
    Examples:
      tui-dp check FrozenLake-v1 --gamma 0.9 --values V.npy
      tui-dp check small-gridworld --policy uniform --sweeps 3 --values homework/
      tui-dp check FrozenLake-v1 --algorithm mine.py
      tui-dp check --algorithm mine.py:value_iteration
      tui-dp check FrozenLake-v1 --algorithm class/ --out marks.csv

    Exits with 0 if it is right, 1 if not, and 2 if it cannot be read or run. With no ENV, a
    function is run on tiny models, each made to reveal one mistake.
    """
    if request.settings and not request.name:
        raise InputError("--set needs an environment.")
    env = request.environment() if request.name else None
    if env and given["initial_values"] is not None:
        given["initial_values"] = read_initial_values(env, given["initial_values"])
    checking = partial(checker_for, env, gamma=request.gamma, plugged=plugged, **given)
    marking: Callable[[], Iterator[Graded]]
    if _is_a_class(given["algorithm"]):
        from ..homework.marking import marked

        folder = expanded(given["algorithm"])
        marking = partial(marked, env, request.gamma, folder, lambda p: checking(algorithm=p)[1])
    else:
        checker, answer = checking()
        if isinstance(checker, ProgramChecker) or not os.path.isdir(expanded(answer)):  # noqa: PTH112
            if out:
                raise InputError("--out goes with a folder of answers.")
            verdict = checker.verdict(answer)
            record = _run_record if isinstance(checker, ProgramChecker) else _record
            if as_json:
                say_json(record(verdict))
            else:
                say(verdict)
            raise SystemExit(0 if verdict.right else 1)
        marking = partial(graded, checker, expanded(answer), expanded(out) if out else None)
    if out and out.suffix.lower() != ".csv":
        raise InputError("--out takes a .csv file. For JSON, use --json.")
    if out:
        with writing(out, force) as stream:
            rows = list(marking())
            stream.write(_as_csv(rows).encode("utf-8-sig"))
        say(f"wrote {out}", aside=True)
    else:
        rows = list(marking())
    if as_json:
        unread = {"right": None, "cause": None}
        records = [
            {"file": r.file, "message": r.message}
            | (unread if r.verdict is None else _record(r.verdict))
            for r in rows
        ]
        say_json({"results": records})
    else:
        noun = "solver" if _is_a_class(given["algorithm"]) else "file"
        say("\n".join([_as_table(rows, noun), *(approximation_lines(env) if env else [])]))
    raise SystemExit(0 if all(row.verdict for row in rows) else 1)


def _is_a_class(algorithm: str | None) -> bool:
    """Whether it names a folder of homework. The name of a built-in algorithm never does."""
    if not algorithm or algorithm in BY_NAME | BY_SHORT_NAME:
        return False
    return os.path.isdir(expanded(algorithm))  # noqa: PTH112


def _record(verdict: Verdict) -> dict[str, Any]:
    return {
        "right": verdict.right,
        "message": str(verdict),
        "wrong_states": np.flatnonzero(verdict.wrong),
        "largest_error": finite(verdict.largest_error),
        "state": verdict.state,
        "earns": None if verdict.earns is None else finite(verdict.earns),
        "cause": verdict.causes[0]._asdict() if verdict.causes else None,
        "too_few_digits": verdict.too_few_digits,
    }


def _run_record(verdict: Any) -> dict[str, Any]:
    """For the verdict on a function, which on the tiny models has a row for each."""
    record = _record(verdict) | {"first_difference": None}
    if found := verdict.difference:
        record["first_difference"] = {
            "kind": found.kind,
            "sweep": found.sweep,
            "state": found.state,
            "action": found.action,
            "got": finite(found.got),
            "expected": finite(found.expected),
            "arithmetic": found.arithmetic,
        }
    if solvers := getattr(verdict, "solvers", None):
        record["solvers"] = [
            {"solver": name, "right": None, "message": message}
            | ({} if each is None else _run_record(each))
            for name, each, message in solvers
        ]
    if rows := getattr(verdict, "rows", None):
        record["model"] = verdict.model
        record["results"] = [
            {"model": model.name}
            | ({"right": None, "message": str(fault)} if fault else _run_record(each))
            for model, each, fault in rows
        ]
    return record


def _remark(row: Graded) -> str:
    verdict = row.verdict
    if verdict is None:
        return row.message.partition("\n")[0]
    if verdict.right:
        return verdict.unchecked
    if verdict.too_few_digits:
        return "too few digits to tell right from wrong"
    return verdict.causes[0].words if verdict.causes else verdict.fault or verdict.lines[0]


def _as_table(rows: list[Graded], noun: str) -> str:
    lines = aligned((printable(row.file), row.word, printable(_remark(row))) for row in rows)
    return "\n".join([*lines, tally(rows, noun)])


def _as_csv(rows: list[Graded]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["file", "right", "wrong_states", "largest_error", "cause", "message"])
    for file, verdict, message in rows:
        cells: list[object] = ["", "", "", ""]
        if verdict is not None:
            cause = verdict.causes[0].kind if verdict.causes else ""
            cells = [str(verdict.right).lower(), verdict.wrong.sum(), verdict.largest_error, cause]
        writer.writerow(
            [spreadsheet_text(file), *cells, spreadsheet_text(" ".join(message.split("\n")))]
        )
    return text.getvalue()

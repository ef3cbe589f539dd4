import click
import numpy as np

from ..export.record import finite
from ..solvers.step import Method
from ..study.check import check
from .options import Request, as_json, requesting
from .output import say, say_json


@click.command("check")
@requesting(method=False)
@click.option("--values", type=click.Path(allow_dash=True), help="A file with your values.")
@click.option("--policy", type=click.Path(allow_dash=True), help="A file with your policy.")
@click.option(
    "--tolerance",
    type=click.FloatRange(0, min_open=True),
    metavar="T",
    help="The error allowed in a value, beyond its rounding.",
)
@click.option("--sweeps", type=int, metavar="K", help="Compare with the values after K sweeps.")
@click.option("--update", metavar="sync|in-place", help="The kind of those sweeps. Default: sync.")
@as_json
def command(
    request: Request,
    values: str | None,
    policy: str | None,
    tolerance: float | None,
    sweeps: int | None,
    update: str | None,
    as_json: bool,
) -> None:
    """Check your own values or policy, and find why they are wrong.

    Exits with 0 if they are right, 1 if not, and 2 if they cannot be read.

    \b
    Example:
      tui-dp check FrozenLake-v1 --gamma 0.9 --values V.npy
    """
    after = None if sweeps is None else Method.of(update=update, sweeps=sweeps)
    verdict = check(request.environment(), values, policy, request.gamma, tolerance, after)
    if as_json:
        say_json(
            {
                "right": verdict.right,
                "message": str(verdict),
                "wrong_states": np.flatnonzero(verdict.wrong),
                "largest_error": finite(verdict.largest_error),
                "state": verdict.state,
                "earns": None if verdict.earns is None else finite(verdict.earns),
                "cause": verdict.causes[0]._asdict() if verdict.causes else None,
            }
        )
    else:
        say(verdict)
    raise SystemExit(0 if verdict.right else 1)

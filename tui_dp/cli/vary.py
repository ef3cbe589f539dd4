from functools import partial
from pathlib import Path

import click

from ..base.errors import InputError
from ..export.variation_words import search_words, switch_lines, variation_lines
from ..model.environment import Environment
from ..results.vary.setting import POINTS, typed_values, values_to_try, varied_setting
from ..results.vary.variation import variation_of
from ..solvers.method import Method
from .help import ExampleFirst
from .options import Request, as_json, finish, registry, requesting, say_remarks
from .output import say, say_json


@click.command("vary", cls=ExampleFirst)
@requesting()
@click.argument("varying", metavar="NAME=LOW:HIGH|NAME=A,B,C")
@click.option(
    "--points", type=int, metavar="N", help=f"How many values a range has. Default: {POINTS}."
)
@click.option(
    "--max-solves",
    type=click.IntRange(min=0),
    metavar="N",
    help="How many solves the search for switches may add. Default: from 100 to 5,000, by the "
    "size of the model.",
)
@as_json
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    help="Write a .json or .csv file, or a figure as .png, .pdf or .svg.",
)
@click.option("--boards", is_flag=True, help="Make the figure a board for each value.")
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
def command(
    request: Request,
    varying: str,
    points: int | None,
    max_solves: int | None,
    as_json: bool,
    out: Path | None,
    boards: bool,
    force: bool,
) -> None:
    """Vary gamma or a setting, and find where the policy changes.

    \b
    Examples:
      tui-dp vary four-by-three step_reward=-2:0
      tui-dp vary FrozenLake-v1 gamma=0.5,0.9,0.99 --algorithm vi
      tui-dp vary inventory horizon=1:12
      tui-dp vary risky-shortcut slip=0:0.3 --out slip.png
    """
    name, equals, text = varying.partition("=")
    if not (name and equals):
        raise InputError(f"say what to vary as NAME=LOW:HIGH or NAME=A,B,C, not {varying!r}.")
    name = name.strip().replace("-", "_")
    options = request.method(None)

    def method_for(env: Environment | None) -> Method:
        # Only a policy and initial values have to be read anew for each model.
        reads = options.policy is not None or options.initial_values is not None
        return request.method(env) if reads else options

    varied = varied_setting(registry(), request.name, request.settings, name, request.gamma)
    values = values_to_try(varied, typed_values(varied, text), points)
    if boards:
        from ..export.figures import export_figure, varied_boards
        from ..export.files import PICTURES

        if as_json or not out or out.suffix.lower() not in PICTURES:
            raise InputError("--boards needs --out with a .png, .pdf or .svg file, and no --json.")
        results = export_figure(
            partial(varied_boards, varied, values.listed, method_for), out, force
        )
        say_remarks(results[0].env)
        say(f"wrote {out}", aside=True)
        for solution in results:
            finish(solution)
        return

    find = partial(variation_of, varied, values, method_for, max_solves)
    if out:
        from ..export.variation import export_variation

        variation = export_variation(find, out, force)
    else:
        variation = find()
    say_remarks(variation.env)
    if as_json:
        from ..export.variation import variation_record

        say_json(variation_record(variation))
    elif out:
        say("\n".join(switch_lines(variation)))
    else:
        say("\n".join(variation_lines(variation)))
    if out:
        say("\n".join([*search_words(variation), f"wrote {out}"]), aside=True)
    elif as_json and variation.reached_limit:
        say("\n".join(search_words(variation)), aside=True)
    for row in variation.rows:
        if row.shortfall:
            say(f"tui-dp: with {name}={row.value}: {row.shortfall}", aside=True)
            raise SystemExit(1)

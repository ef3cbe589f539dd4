import shutil
import sys
from collections import Counter

import click
import numpy as np

from ..base.text import brief, number
from ..results.solution import Solution
from ..session.snapshot import Snapshot
from ..views.kinds import view_for
from ..views.listing import MOST_LISTED, draw_listing, ranges_lines
from ..views.palette import palette
from ..views.spec import DrawSpec
from ..views.words import state_name
from .options import Request, as_json, finish, requesting
from .output import paint, say, say_json
from .solve_over_time import long_run_lines, schedule_lines
from .solve_words import heading, odds_lines, summary_lines

PIPED_WIDTH = 200


@click.command("solve")
@requesting()
@as_json
def command(request: Request, as_json: bool) -> None:
    """Print the values and the best actions.

    \b
    Examples:
      tui-dp solve FrozenLake-v1 --set map_name=8x8 --gamma 0.9
      tui-dp solve small-gridworld --policy uniform --sweeps 3
      tui-dp solve inventory --horizon 12
      tui-dp solve river-swim --average
    """
    solution = request.solution()
    if as_json:
        from ..export.record import MAX_PERIOD_ENTRIES, has_too_many_periods, record

        say_json(record(solution))
        if has_too_many_periods(solution):
            say(
                f"tui-dp: the periods are left out, since steps times states pass "
                f"{MAX_PERIOD_ENTRIES:,}. Use `export` with a .csv file.",
                aside=True,
            )
    else:
        _print(solution)
    finish(solution)


def _print(solution: Solution) -> None:
    env, snapshot = solution.env, Snapshot.of(solution)
    say(heading(solution, snapshot.where))
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else PIPED_WIDTH
    pictures = _print_pictures(snapshot, width)
    drawn = bool(pictures)
    if not _has_every_value(pictures, solution) and (listing := draw_listing(solution, width)):
        say("")
        paint(listing)
        drawn = True
    for lines in (
        ranges_lines(solution, width),
        schedule_lines(solution, width),
        long_run_lines(solution),
    ):
        if lines:
            say("\n".join(["", *lines]))
    if not drawn:
        low, high = snapshot.scale("values")
        what = "costs" if solution.costs else "values"
        say(
            f"\n{env.mdp.n_states:,} states, with {what} from {brief(low)} to {brief(high)}. See "
            "them all with --json or `export`."
        )
    say("\n".join(["", *summary_lines(solution), *odds_lines(solution, drawn)]))


def _print_pictures(snapshot: Snapshot, width: int) -> str:
    """Print the policy and the values, as far as the view can draw them whole. Gives their text."""
    env, text = snapshot.env, ""
    view = view_for(env)
    for quantity in view.quantities:
        if quantity not in ("policy", "values"):
            continue
        spec = DrawSpec(snapshot, palette("dark"), quantity=quantity, layer=env.first_layer)
        if canvas := view.draw_whole(spec, width):
            caption = view.caption(spec)
            say(f"\n{quantity}: {caption}" if caption else "")
            paint(canvas)
            text += canvas.text() + "\n"
    return text


def _has_every_value(pictures: str, solution: Solution) -> bool:
    """Whether a list would only repeat the pictures. A flat map has its numbers in its cells."""
    env = solution.env
    if not pictures or env.mdp.n_states > MOST_LISTED:
        return False
    if env.grid and len(env.grid.cells) == 1:
        return True
    values = solution.values[~env.mdp.absorbing & np.isfinite(solution.values)]
    needed = Counter(number(value, 10) for value in values.tolist())
    named = all(state_name(env, state) in pictures for state in range(env.mdp.n_states))
    return named and needed <= Counter(pictures.split())

import shutil
import sys
from collections import Counter

import click
import numpy as np

from ..base.text import at_most, brief, counted, number
from ..results.solution import APPROXIMATE_MODEL, Solution
from ..scene.display import DEPARTS
from ..scene.scene import Scene
from ..scene.words import approximation_note, nouns, state_name, which_model
from ..views.palette import palette
from ..views.printed import MOST_LISTED, draw_listing, long_run_lines, ranges_lines, schedule_lines
from ..views.rollouts import odds_line
from ..views.view import DrawSpec, view_for
from .help import ExampleFirst
from .options import Request, as_json, finish, requesting
from .output import paint, say, say_json

PIPED_WIDTH = 200


@click.command("solve", cls=ExampleFirst)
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
      tui-dp solve CliffWalking-v1 --algorithm sarsa --alpha 0.5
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
    env, scene = solution.env, Scene.of(solution)
    say(_heading(solution, scene.where))
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else PIPED_WIDTH
    pictures = _print_pictures(scene, width)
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
        low, high = scene.scale("values")
        what = f"{nouns(env).amount}s"
        say(
            f"\n{env.mdp.n_states:,} states, with {what} from {brief(low)} to {brief(high)}. See "
            "them all with --json or `export`."
        )
    say("\n".join(["", *_summary_lines(solution), *_odds_lines(solution, drawn)]))


def _print_pictures(scene: Scene, width: int) -> str:
    """Print the policy and the values, as far as the view can draw them whole. Gives their text."""
    env, text = scene.env, ""
    view = view_for(env)
    for quantity in view.quantities:
        if quantity not in ("policy", "values"):
            continue
        spec = DrawSpec(scene, palette("dark"), quantity=quantity, layer=env.first_layer)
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


def _heading(solution: Solution, where: str) -> str:
    """The environment and the method, and `where` the run ended."""
    parts = [solution.env.name, approximation_note(solution.env)]
    if solution.costs:
        parts.append("costs: less is better")
    parts.append(str(solution.method))
    if solution.problem.criterion.has_gamma:
        parts.append(f"γ {solution.gamma:g}")
    return " · ".join(filter(None, [*parts, where]))


def _summary_lines(solution: Solution) -> list[str]:
    """The main number with its bound, and what the reader must know about the values."""
    lines = [_main_line(solution), *_regret_lines(solution), *solution.policy_notes]
    if solution.problem.criterion.relative:
        first = solution.env.mdp.states[0]
        lines.append(f"the {nouns(solution.env).amount}s are relative to state {first!r}")
    # Only a horizon's plan is asked, since another may take long to find its policy.
    if solution.problem.criterion.horizon and np.any(solution.plan.final):
        unless = ", unless the episode has ended by then" if solution.env.mdp.has_ends else ""
        lines.append(f"this includes what is paid at the horizon{unless}")
    if solution.caveat:
        lines.append(solution.stop.reason)
    if trapped := int(np.isneginf(solution.solver_values).sum()):
        worth = nouns(solution.env).trapped_clause
        lines.append(f"{counted(trapped, 'state')} trapped: no sure way to an end, so {worth}")
        if np.isinf(solution.solver_values[~solution.env.mdp.absorbing]).all():
            lines.append(
                "for a task that goes on for ever, use --average, --horizon or --gamma 0.99"
            )
    return lines


def _regret_lines(solution: Solution) -> list[str]:
    """How a policy that was evaluated, or a learner's, compares with the best."""
    departures = solution.departures
    if solution.learnt is not None and solution.regret is not None:
        return [f"regret {solution.regret:.8g}, for acting greedily in the Q-table that it learnt"]
    if departures is None or solution.regret is None:
        return []
    line = f"regret {solution.regret:.8g}"
    if solution.problem.criterion.relative:
        line += " a step"
    if count := np.count_nonzero(departures):
        worst = int(departures.argmax())
        sign = f" ({DEPARTS.sign})" if Scene.of(solution).scores_an_agent else ""
        line += (
            f" · departs from the best action{sign} in {counted(int(count), 'state')}, "
            f"at most by {brief(departures[worst])} in state {state_name(solution.env, worst)}"
        )
    return [line]


def _main_line(solution: Solution) -> str:
    if not solution.problem.criterion.relative:
        figure = f"start {nouns(solution.env).amount} {solution.start_value:.8g}"
    elif solution.gain is None:
        return "there is no estimate of the average before the first sweep"
    else:
        figure = f"{nouns(solution.env).gain} {solution.gain:.8g} a step"
    whose = which_model(solution.env, "for")
    convention = ""
    if solution.env.leaving:
        convention = f" · {nouns(solution.env).reward} on leaving"
    error = f"error at most {at_most(solution.error_bound)}"
    if solution.method.definition.learning:
        measured = solution.true_error
        error = "true error " + ("undefined" if measured is None else f"{measured:.4g}")
        figure = f"estimated {figure}"
    return f"{figure} · {error}{whose}{convention}"


def _odds_lines(solution: Solution, drawn: bool) -> list[str]:
    """How the policy fares, if it was `drawn` and the model can tell."""
    if solution.approximation:
        return [f"these numbers are {APPROXIMATE_MODEL}'s; `tui-dp rollout` measures the returns"]
    if not drawn or (solution.problem.criterion.relative and not solution.env.can_end):
        return []
    if np.isinf(solution.start_value) and not solution.env.can_end:
        return []  # No action is shown for a trapped state.
    whose = "the given policy" if solution.plan.policy is solution.evaluated else "the policy shown"
    line = odds_line(solution.odds, with_best=False)
    if solution.gamma < 1 and not np.isnan(solution.odds.expected_return):
        line += ", undiscounted"
    return [f"{whose}: {line}"]

"""The sentences with which `solve` begins and ends."""

import numpy as np

from ..base.text import at_most, counted
from ..results.captions import APPROXIMATE_MODEL
from ..results.solution import Solution
from ..views.words import odds_line


def heading(solution: Solution, where: str) -> str:
    """The environment and the method, and `where` the run ended."""
    parts = [solution.env.name]
    if solution.approximation:
        parts.append(f"approximation: {solution.approximation}")
    if solution.costs:
        parts.append("costs: less is better")
    parts.append(str(solution.method))
    if not solution.method.average:
        parts.append(f"γ {solution.gamma:g}")
    return " · ".join([*parts, where])


def summary_lines(solution: Solution) -> list[str]:
    """The main number with its bound, and what the reader must know about the values."""
    lines = [_main_line(solution)]
    if solution.method.average:
        first = solution.env.mdp.states[0]
        lines.append(
            f"the {'costs' if solution.costs else 'values'} are relative to state {first!r}"
        )
    if solution.plan.final is not None and solution.plan.final.any():
        unless = ", unless the episode has ended by then" if solution.env.mdp.has_ends else ""
        lines.append(f"this includes what is paid at the horizon{unless}")
    if solution.caveat:
        lines.append(solution.stop.reason)
    if trapped := int(np.isneginf(solution.solver_values).sum()):
        worth = "the cost is inf" if solution.costs else "worth -inf"
        lines.append(f"{counted(trapped, 'state')} trapped: no sure way to an end, so {worth}")
        if np.isinf(solution.solver_values[~solution.env.mdp.absorbing]).all():
            lines.append(
                "for a task that goes on for ever, use --average, --horizon or --gamma 0.99"
            )
    return lines


def _main_line(solution: Solution) -> str:
    if not solution.method.average:
        name = "start cost" if solution.costs else "start value"
        figure = f"{name} {solution.start_value:.8g}"
    elif solution.gain is None:
        return "there is no estimate of the average before the first sweep"
    else:
        figure = f"{'average cost' if solution.costs else 'gain'} {solution.gain:.8g} a step"
    whose = f" for {APPROXIMATE_MODEL}" if solution.approximation else ""
    convention = ""
    if solution.env.leaving:
        convention = f" · {'cost' if solution.costs else 'reward'} on leaving"
    return f"{figure} · error at most {at_most(solution.error_bound)}{whose}{convention}"


def odds_lines(solution: Solution, drawn: bool) -> list[str]:
    """How the policy fares, if it was `drawn` and the model can tell."""
    if solution.approximation:
        return [f"these numbers are {APPROXIMATE_MODEL}'s; `tui-dp rollout` measures the returns"]
    if not drawn or (solution.method.average and not solution.env.can_end):
        return []
    if np.isinf(solution.start_value) and not solution.env.can_end:
        return []  # No action is shown for a trapped state.
    whose = "the given policy" if solution.plan.policy is solution.evaluated else "the policy shown"
    line = odds_line(solution.odds, with_best=False)
    if solution.gamma < 1 and not np.isnan(solution.odds.expected_return):
        line += ", undiscounted"
    return [f"{whose}: {line}"]

"""What a scene shows and what its step did, in plain words."""

import textwrap
from collections.abc import Iterable
from typing import NamedTuple

from ..base.text import at_most, brief, counted, number, printable
from ..host.settings import spelt
from ..model.environment import Environment
from ..results.solution import APPROXIMATE_MODEL
from ..solvers.criteria.criterion import Criterion
from ..solvers.method import Method
from ..solvers.step import SOLVED
from .display import Display
from .moves import episode_line, update_at, update_line
from .scene import Scene
from .words import approximation_words, gain_words, nouns, state_name, value_name, which_model

TITLE_WIDTH = 64  # characters


def title_of(display: Display) -> str:
    """What the pane of a single run shows."""
    if display.visits is not None:
        return f"visits per episode of {played(display.scene)}"
    if display.agent is not None:
        env = display.env
        real = " in the real task" if env.approximation and env.simulator else ""
        return f"{_quantity_name(display)} · rollout of {played(display.scene)}{real}"
    return _quantity_name(display) + _whose_values(display) + _whose_actions(display.scene)


def _quantity_name(display: Display) -> str:
    env = display.env
    if display.shows_time_left:
        return "policy by time left"
    if display.quantity == "long run":
        return "share of time in the long run"
    if display.quantity == "departures":
        return "what each departure costs"
    name: str = display.quantity
    if name == "values":
        name = value_name(env, display.scene.criterion, plural=True)
    if env.costs and display.quantity in ("values", "Q-values") and display.agent is None:
        return f"{name}, the lowest is best"
    return name


def _whose_values(display: Display) -> str:
    """A title must say so if the numbers are not those that the user's function gave."""
    findings = display.scene.findings
    if not findings:
        return ""
    if display.quantity == "Q-values":
        return " · one step ahead of its values"
    origins = {"Q-table": " · from its Q-table", "policy": " · solved for its policy"}
    return origins.get(findings.source, "")


def _whose_actions(scene: Scene) -> str:
    """While a policy is evaluated, a title must say whether the actions shown are its own."""
    if scene.follows_policy:
        return " · the policy's own actions"
    if scene.step.policy and scene.step.policy.chances is not None:
        return " · greedy actions, not the policy's"
    return ""


def method_title(method: Method, brief: bool = False, bare: bool = False) -> str:
    """The algorithm and its main option. The usual, synchronous sweep goes without saying."""
    usual = method.has_choice_of_update and not (method.in_place or method.criterion_label)
    return method.title(brief=brief, bare=bare or usual)


def compared_titles(scene: Scene, rival: Scene, solves: int, name: str) -> tuple[str, str]:
    """What sets this run apart from its rival, and how much work it has done."""
    title = method_title(scene.method)
    if scene.gamma != rival.gamma:
        is_same = title == method_title(rival.method)
        title = f"γ {scene.gamma:g}" if is_same else f"γ {scene.gamma:g} · {title}"
    return (
        f"{name}: {title}{_whose_actions(scene)}",
        f"{work_words(scene, solves)} · {scene.where}",
    )


def work_words(scene: Scene, solves: int) -> str:
    exact = f" · {counted(solves, 'exact solve')}" if solves else ""
    return f"{scene.step.backups:,} backups{exact}"


def step_line(scene: Scene) -> str:
    """One line on the step that is on the board. There is one for every kind of step."""
    step = scene.step
    if step.moves and scene.cursor is not None:
        return update_line(scene, update_at(scene, scene.cursor - 1))
    if (state := scene.backed_up) is not None:
        return _backup_line(scene, state)
    if step.stop:
        return _regret_words(scene) + _end_line(scene, step.stop.reason)
    if not scene.method.definition.resumable:
        return _own_line(scene)
    if step.kind == "start":
        return _start_line(scene)
    if step.kind == "episode":
        return episode_line(scene)
    if step.kind == "improve":
        return _improvement_line(scene)
    if step.kind == "solve":
        if scene.gain is not None:
            gain = _gain_words(scene) + which_model(scene.env, "in")
            return f"solved exactly: the policy's {gain}{_note(scene)}"
        if scene.env.approximation:
            return f"solved exactly: the policy's values in {APPROXIMATE_MODEL}"
        return "solved exactly: these are this policy's own values"
    return _sweep_line(scene)


def _regret_words(scene: Scene) -> str:
    regret = scene.regret
    return "" if regret is None else f"regret {regret:.4g} · "


def _gain_words(scene: Scene) -> str:
    return f"{nouns(scene.env).gain} is {scene.gain:.6g} a step"


def _note(scene: Scene) -> str:
    note = scene.step.note
    return f" · {note}" if note not in ("", SOLVED) else ""


def _own_line(scene: Scene) -> str:
    """Nothing is known of how a function got its numbers, so this says only what it gave."""
    step, name = scene.step, scene.method.title(brief=True)
    if step.kind == "start":
        return f"{name} has not given anything yet"
    source = scene.findings.source if scene.findings else "values"
    gave = {"values": "these values", "Q-table": "a Q-table", "policy": "a policy"}[source]
    verb = "has" if scene.findings and scene.findings.watched else "yielded"
    return f"{name} {verb} {gave} · {_change(step.change)}"


def _change(change: float) -> str:
    return f"largest change {brief(change)}" if change else "no value changed"


def _start_line(scene: Scene) -> str:
    if not scene.stationary:
        final = "these are paid at the end" if scene.values.any() else "all values are 0"
        return f"no steps left: {final}"
    if scene.values.any():
        return "starting from these values"
    reading = scene.step.policy.reading if scene.step.policy else ""
    return f"the policy was {reading}" if reading else "every value starts at 0"


def _backup_line(scene: Scene, state: int) -> str:
    value = nouns(scene.env).value
    old, new = scene.old_and_new(state)
    moved = (
        f"stayed at {number(new)}" if old == new else f"went from {number(old)} to {number(new)}"
    )
    return f"backed up state {state_name(scene.env, state)} alone: its {value} {moved}"


def _sweep_line(scene: Scene) -> str:
    step = scene.step
    if scene.gain is not None:
        return _relative_sweep_line(scene)
    if not scene.stationary:
        did = f"found the values with {counted(step.sweep, 'step')} left"
    elif step.log:
        did = f"made {counted(len(step.log.states), 'backup')}, the most urgent first"
    elif step.policy:
        did = "updated every state by the policy"
    else:
        did = f"updated every state by its {nouns(scene.env).best} action"
    ended = " · the evaluation is over" if step.evaluated else ""
    return f"sweep {step.sweep:,} {did} · {_change(step.change)}{ended}"


def _relative_sweep_line(scene: Scene) -> str:
    """The gain is the middle of the span. The true one lies in that span, unless episodes end."""
    step = scene.step
    whose = "the policy's " if step.policy else "the "
    bound = f"within {at_most(step.span / 2)}"
    if scene.env.mdp.has_ends:
        bound = "as an estimate"
    return f"sweep {step.sweep:,}: {whose}{_gain_words(scene)}, {bound}{_note(scene)}"


def _improvement_line(scene: Scene) -> str:
    step, changed = scene.step, "the policy is stable: no state has a better action"
    if step.switched:
        states = counted(step.switched, "state")
        changed = f"the policy changed in {states}, to the best actions by these values"
    return f"{changed} · {step.note}" if step.note else changed


def _end_line(scene: Scene, reason: str) -> str:
    if scene.caveat or not scene.solution:
        return reason
    if not scene.method.definition.resumable and not scene.step.converged:
        return reason  # It has the distance from the true values where that matters.
    if (error := scene.solution.true_error) is not None:
        return f"true error {error:.4g}{which_model(scene.env, 'in')} · {reason}"
    off = scene.solution.error_bound
    bound = f"no value is off by more than {at_most(off)}" if off else "every value is exact"
    if scene.env.approximation:
        bound = f"within {at_most(off)}, for {APPROXIMATE_MODEL} only"
    if scene.gain is not None:
        bound = f"{_gain_words(scene)}, within {at_most(off)}{which_model(scene.env, 'in')}"
    if not scene.step.converged:
        return f"{reason.rstrip('.')} · {bound}"
    whose = "the policy's" if scene.solution.evaluated else "the optimal"
    if scene.gain is not None:
        return f"{whose} {bound}"
    return f"these are {whose} {nouns(scene.env).values} · {bound}"


def played(scene: Scene) -> str:
    """The policy that a rollout from here follows."""
    if scene.has_own_policy:
        return "the function's policy"
    return "the evaluated policy" if scene.plays_policy else "the greedy policy"


def time_remark(scene: Scene) -> str:
    """What the picture of the time left shows so far, in a few words."""
    found, last_change = scene.step.sweep, scene.time_left.last_change
    if not found:
        return "each sweep adds one step"
    if found < len(scene.time_left.actions):
        return f"found up to {counted(found, 'step')} left"
    if last_change == 1:
        return "the time left makes no difference"
    return f"the same from {last_change:,} steps left on" if last_change < found else ""


def figure_title(
    env: Environment, criterion: str, lines: Iterable[str] = (), varied: str = ""
) -> str:
    """The name and the criterion, over those lines. It hides no setting and no approximation."""
    notes = [
        line
        for words in (settings_words(env, varied), approximation_words(env))
        for line in textwrap.wrap(words, TITLE_WIDTH, max_lines=3, placeholder="…")
    ]
    return "\n".join([" · ".join(filter(None, [printable(env.name), criterion])), *notes, *lines])


def settings_words(env: Environment, varied: str = "") -> str:
    """The settings that differ from their defaults, but for the one that is varied."""
    defaults = {name: spelt(setting.default) for name, setting in env.form.items()}
    given = {name: spelt(value) for name, value in env.settings.items() if name != varied}
    changed = (f"{name}={value}" for name, value in given.items() if value != defaults.get(name))
    return printable(" · ".join(changed))


def criterion_words(env: Environment, criterion: Criterion) -> str:
    """What is maximised or minimised."""
    if not criterion.has_gamma:
        return f"{criterion.name} {nouns(env).reward}"
    return f"costs · γ = {criterion.gamma:g}" if env.costs else f"γ = {criterion.gamma:g}"


def result_title(scene: Scene) -> str:
    """The title of a figure of the scene."""
    algorithm, lines = scene.method.definition, []
    if not algorithm.solve_at_once:
        lines.append(" · ".join([str(scene.method), *algorithm.describe_step(scene.step)]))
    if scene.gain is not None:
        lines.append(f"gain: {gain_words(scene.env, scene.gain)}")
    return figure_title(scene.env, criterion_words(scene.env, scene.criterion), lines)


class ActionWords(NamedTuple):
    """What the actions on show are."""

    key: str  # in a figure
    heading: str  # of a printed list


def action_words(scene: Scene) -> ActionWords:
    if scene.has_own_policy:
        return ActionWords("the function's policy", "policy")
    if scene.follows_policy:
        return ActionWords("evaluated policy", "policy evaluated")
    if scene.method.definition.optimises:
        if not scene.stationary and scene.step.sweep:
            left = f"with {counted(scene.step.sweep, 'step')} left"
            return ActionWords(f"best action {left}", f"policy {left}")
        if scene.step.converged:
            return ActionWords("best action", "policy")
    return ActionWords("greedy action", "greedy policy")

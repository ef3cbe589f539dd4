"""What the last step of a run did, in plain words."""

from ..base.text import at_most, brief, counted, number
from ..results.captions import APPROXIMATE_MODEL
from ..session.snapshot import Snapshot
from ..solvers.step import SOLVED
from .nouns import nouns
from .words import state_name


def step_line(snapshot: Snapshot) -> str:
    """One line on the step that is on the board. There is one for every kind of step."""
    step = snapshot.step
    if (state := snapshot.backed_up) is not None:
        return _backup_line(snapshot, state)
    if step.stop:
        return _end_line(snapshot, step.stop.reason)
    if snapshot.method.program:
        return _own_line(snapshot)
    if step.kind == "start":
        return _start_line(snapshot)
    if step.kind == "improve":
        return _improvement_line(snapshot)
    if step.kind == "solve":
        if snapshot.gain is not None:
            gain = _gain_words(snapshot) + _in_which_model(snapshot)
            return f"solved exactly: the policy's {gain}{_note(snapshot)}"
        if snapshot.env.approximation:
            return f"solved exactly: the policy's values in {APPROXIMATE_MODEL}"
        return "solved exactly: these are the policy's true values"
    return _sweep_line(snapshot)


def _in_which_model(snapshot: Snapshot) -> str:
    return f" in {APPROXIMATE_MODEL}" if snapshot.env.approximation else ""


def _gain_words(snapshot: Snapshot) -> str:
    return f"{nouns(snapshot.env).gain} is {snapshot.gain:.6g} a step"


def _note(snapshot: Snapshot) -> str:
    note = snapshot.step.note
    return f" · {note}" if note not in ("", SOLVED) else ""


def _own_line(snapshot: Snapshot) -> str:
    """Nothing is known of how a function got its numbers, so this says only what it gave."""
    step, name = snapshot.step, snapshot.method.title(brief=True)
    if step.kind == "start":
        return f"{name} has not given anything yet"
    source = snapshot.findings.source if snapshot.findings else "values"
    gave = {"values": "these values", "Q-table": "a Q-table", "policy": "a policy"}[source]
    return f"{name} yielded {gave} · {_change(step.change)}"


def _change(change: float) -> str:
    return f"largest change {brief(change)}" if change else "no value changed"


def _start_line(snapshot: Snapshot) -> str:
    if not snapshot.stationary:
        final = "these are paid at the end" if snapshot.values.any() else "all values are 0"
        return f"no steps left: {final}"
    if snapshot.values.any():
        return "starting from these values"
    return "every value starts at 0"


def _backup_line(snapshot: Snapshot, state: int) -> str:
    value = nouns(snapshot.env).value
    old, new = snapshot.old_and_new(state)
    moved = (
        f"stayed at {number(new)}" if old == new else f"went from {number(old)} to {number(new)}"
    )
    return f"backed up state {state_name(snapshot.env, state)} alone: its {value} {moved}"


def _sweep_line(snapshot: Snapshot) -> str:
    step = snapshot.step
    if snapshot.gain is not None:
        return _relative_sweep_line(snapshot)
    if not snapshot.stationary:
        did = f"found the values with {counted(step.sweep, 'step')} left"
    elif step.log:
        did = f"made {counted(len(step.log.states), 'backup')}, the most urgent first"
    elif step.policy:
        did = "updated every state by the policy"
    else:
        did = f"updated every state by its {'cheapest' if snapshot.env.costs else 'best'} action"
    ended = " · the evaluation is over" if step.evaluated else ""
    return f"sweep {step.sweep:,} {did} · {_change(step.change)}{ended}"


def _relative_sweep_line(snapshot: Snapshot) -> str:
    """The gain is the middle of the span. The true one lies in that span, unless episodes end."""
    step = snapshot.step
    whose = "the policy's " if step.policy else "the "
    bound = f"within {at_most(step.span / 2)}"
    if snapshot.env.mdp.has_ends:
        bound = "as an estimate"
    return f"sweep {step.sweep:,}: {whose}{_gain_words(snapshot)}, {bound}{_note(snapshot)}"


def _improvement_line(snapshot: Snapshot) -> str:
    step, changed = snapshot.step, "the policy is stable: no state has a better action"
    if step.switched:
        states = counted(step.switched, "state")
        changed = f"the policy changed in {states}, to the best actions by these values"
    return f"{changed} · {step.note}" if step.note else changed


def _end_line(snapshot: Snapshot, reason: str) -> str:
    if snapshot.caveat or not snapshot.solution:
        return reason
    if snapshot.method.program and not snapshot.step.converged:
        return reason  # It has the distance from the true values where that matters.
    off = snapshot.solution.error_bound
    bound = f"no value is off by more than {at_most(off)}" if off else "every value is exact"
    if snapshot.env.approximation:
        bound = f"within {at_most(off)}, for {APPROXIMATE_MODEL} only"
    if snapshot.gain is not None:
        bound = f"{_gain_words(snapshot)}, within {at_most(off)}{_in_which_model(snapshot)}"
    if not snapshot.step.converged:
        return f"{reason.rstrip('.')} · {bound}"
    whose = "the policy's" if snapshot.solution.evaluated else "the optimal"
    if snapshot.gain is not None:
        return f"{whose} {bound}"
    return f"these are {whose} {nouns(snapshot.env).values} · {bound}"


def played(snapshot: Snapshot) -> str:
    """The policy that a rollout from here follows."""
    if snapshot.has_own_policy:
        return "the function's policy"
    return "the evaluated policy" if snapshot.plays_policy else "the greedy policy"


def time_remark(snapshot: Snapshot) -> str:
    """What the picture of the time left shows so far, in a few words."""
    found, last_change = snapshot.step.sweep, snapshot.time_left.last_change
    if not found:
        return "each sweep adds one step"
    if found < len(snapshot.time_left.actions):
        return f"found up to {counted(found, 'step')} left"
    if last_change == 1:
        return "the time left makes no difference"
    return f"the same from {last_change:,} steps left on" if last_change < found else ""

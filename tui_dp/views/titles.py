"""The titles of the panes that show runs."""

from ..session.snapshot import Snapshot
from ..session.timeline import RunProgress
from .narration import played
from .nouns import nouns
from .spec import DrawSpec


def title_of(spec: DrawSpec) -> str:
    """What the pane of a single run shows."""
    if spec.visits is not None:
        return f"visits per episode of {played(spec.snapshot)}"
    if spec.agent is not None:
        env = spec.snapshot.env
        real = " in the real task" if env.approximation and env.simulator else ""
        return f"{_quantity_name(spec)} · rollout of {played(spec.snapshot)}{real}"
    return _quantity_name(spec) + _whose_values(spec) + _whose_actions(spec.snapshot)


def _quantity_name(spec: DrawSpec) -> str:
    env = spec.snapshot.env
    if spec.shows_time_left:
        return "policy by time left"
    if spec.quantity == "long run":
        return "share of time in the long run"
    name = nouns(env).values if spec.quantity == "values" else spec.quantity
    if spec.snapshot.method.average and spec.quantity == "values":
        name = "relative costs" if env.costs else "relative values"
    if env.costs and spec.quantity in ("values", "Q-values") and spec.agent is None:
        return f"{name}, the lowest is best"
    return name


def _whose_values(spec: DrawSpec) -> str:
    """A title must say so if the numbers are not those that the user's function gave."""
    findings = spec.snapshot.findings
    if not findings:
        return ""
    if spec.quantity == "Q-values":
        return " · one step ahead of its values"
    origins = {"Q-table": " · from its Q-table", "policy": " · solved for its policy"}
    return origins.get(findings.source, "")


def _whose_actions(snapshot: Snapshot) -> str:
    """While a policy is evaluated, a title must say whether the actions shown are its own."""
    if snapshot.follows_policy:
        return " · the policy's own actions"
    if snapshot.step.policy and snapshot.step.policy.chances is not None:
        return " · greedy actions, not the policy's"
    return ""


def compared_titles(run: RunProgress, name: str) -> tuple[str, str]:
    """Which run this is, and how much work it has done."""
    snapshot = run.snapshot
    solves = f" + {run.solves} exact" if run.solves else ""
    gamma = "" if snapshot.method.average else f" · γ {snapshot.gamma:g}"
    return (
        f"{name}: {snapshot.method}{gamma}{_whose_actions(snapshot)}",
        f"{snapshot.step.backups:,} backups{solves} · {snapshot.where}",
    )

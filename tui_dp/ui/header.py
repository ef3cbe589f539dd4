"""The top line: the environment, what is sought and how, and the place in the run."""

import math

from ..base.text import at_most
from ..session.session import RunProgress
from ..session.snapshot import Snapshot
from ..views.canvas import Canvas
from ..views.palette import ACCENT, BAD, BOLD, GOOD, MUTED, TEXT

LEAST_NAME_COLUMNS = 16


def draw_header(
    run: RunProgress, speed: float | None, ascii_only: bool, width: int, height: int
) -> Canvas:
    """The name and the algorithm are cut where room is short, but never the tags."""
    snapshot, canvas = run.snapshot, Canvas(width, height)
    name, tags = snapshot.env.name, _tags(snapshot)
    where = " · ".join(filter(None, (_pace(speed), _gain(run, ascii_only), snapshot.where)))
    brief = _how(snapshot, brief=True)
    if min(len(name), LEAST_NAME_COLUMNS) + len(tags) + len(brief) + len(where) + 5 > width:
        where = " · ".join(filter(None, (_pace(speed), snapshot.where)))
    end = max(canvas.right(0, f"{where} ", _ink(snapshot), BOLD), len(tags) + 2)
    how = _how(snapshot)
    if len(name) + len(tags) + len(how) + 4 > end:
        how = brief
    # The name and the algorithm get canvases of their own, which cut them off where they must end.
    left = Canvas(end - 1, 1)
    room = left.width - len(tags)
    title = Canvas(max(room - len(how) - 2, min(room, LEAST_NAME_COLUMNS)), 1)
    after_name = min(title.write(0, 1, name, TEXT, BOLD), title.width)
    left.paste(0, 0, title)
    after_tags = left.write(0, after_name, tags, ACCENT, BOLD)
    centred = min((width - len(how)) // 2, left.width - len(how))
    left.write(0, max(after_tags + 2, centred), how, MUTED)
    canvas.paste(0, 0, left)
    return canvas


def _gain(run: RunProgress, ascii_only: bool) -> str:
    """The average a step, and how far the true one can be from it. Empty until it is bounded."""
    mdp, gain = run.snapshot.env.mdp, run.snapshot.step.gain
    if gain is None or run.gain_bound == math.inf:
        return ""
    sign = "+/-" if ascii_only else "±"  # The usual stand-in, +, would read as a sum.
    bound = f" {sign} {at_most(run.gain_bound)}" if run.gain_bound else ""
    return f"{'cost' if mdp.costs else 'gain'} {mdp.for_user(gain):.6g}{bound}"


def _tags(snapshot: Snapshot) -> str:
    """What no number on the screen may be read without."""
    tags = " · costs" if snapshot.env.costs else ""
    return f"{tags} · approximation" if snapshot.env.approximation else tags


def _how(snapshot: Snapshot, brief: bool = False) -> str:
    title = snapshot.method.title(brief)
    return title if snapshot.method.average else f"{title} · γ {snapshot.gamma:g}"


def _pace(speed: float | None) -> str:
    if speed is None:
        return ""
    return f"▸ {speed:g}/s" if speed < math.inf else "▸ full speed"


def _ink(snapshot: Snapshot) -> int:
    step = snapshot.step
    if step.converged:
        return GOOD
    return BAD if step.stop and step.stop.failed else ACCENT

"""Small charts: the timeline, and the spread of returns."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ..base.arrays import Floats
from ..base.text import brief
from ..session.timeline import Timeline
from .axes import round_label, round_spacings
from .canvas import Canvas
from .own_code import WORDINGS
from .palette import ACCENT, BOLD, FAINT, MUTED, TEXT


def timeline_width(width: int) -> int:
    """The columns that the track takes, in a timeline of this width."""
    return max(width - 27, 1)


def draw_timeline(timeline: Timeline, width: int) -> Canvas:
    """Draw one row: a track with a knob at the present step, and the step's number."""
    canvas, length = Canvas(width, 1), timeline_width(width)
    knob = round(timeline.position / max(timeline.length, 1) * (length - 1))
    spans = [("━" * knob, ACCENT), ("●", ACCENT, BOLD), ("─" * (length - 1 - knob), FAINT)]
    canvas.line(0, 1, [*spans, ("┤" if timeline.finished else "┄", FAINT)])  # type: ignore[list-item]
    findings = timeline.snapshot.findings
    if findings and (error := findings.judgement.error):
        column = round(error.position / max(timeline.length, 1) * (length - 1))
        if column == knob and not findings.error_here:  # It must not hide the knob.
            column += 1 if error.position > timeline.position else -1
        canvas.write(0, 1 + column, "✗", WORDINGS[error.kind].ink, BOLD)
    canvas.right(
        0,
        f"step {timeline.position:,} of {timeline.length:,}{'' if timeline.finished else '+'} ",
        MUTED,
    )
    return canvas


def draw_spread(
    returns: Sequence[float] | Floats, width: int, height: int, heading: str = "return"
) -> Canvas:
    """A histogram on its side, with a row for each return, or for each range of them."""
    canvas = Canvas(width, height)
    labels, counts = _bins(np.asarray(returns), max(height - 1, 2))
    x = max(len(heading), *map(len, labels)) + 1
    canvas.line(0, 0, [(heading.rjust(x - 1), MUTED), (" │", FAINT), ("episodes", MUTED)])
    room = width - x - len(f" {max(counts):,}") - 1
    for y, (label, count) in enumerate(zip(labels[::-1], counts[::-1], strict=True), 1):
        length = round(count / max(counts) * room)
        bar = "▆" * length or "▏"
        canvas.line(y, 0, [(label.rjust(x - 1), TEXT), (" ┤", FAINT)])
        if count:
            canvas.line(y, x + 1, [(bar, ACCENT), (f" {count:,}", TEXT)])
    return canvas


def _bins(returns: Floats, most: int) -> tuple[list[str], list[int]]:
    """The label and the count of each row, from the lowest return up. Ranges have round ends."""
    returns = returns.round(9)
    values, counts = np.unique(returns, return_counts=True)
    if len(values) <= most and len(set(labels := list(map(brief, values)))) == len(values):
        return labels, counts.tolist()
    for spacing in round_spacings((values[-1] - values[0]) / most):
        first, last = (math.floor(end / spacing + 1e-9) for end in (values[0], values[-1]))
        if last - first < most:
            break
    places = np.floor(returns / spacing + 1e-9) - first
    edges = [round_label(multiple * spacing, spacing) for multiple in range(first, last + 2)]
    labels = [f"[{low}, {high})" for low, high in pairwise(edges)]
    return labels, np.bincount(places.astype(int)).tolist()

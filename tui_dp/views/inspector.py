"""The panel on one state: its actions by the values on the board, and beneath them its backup."""

import math
from typing import Any

import numpy as np

from ..base.text import counted, number
from ..session.explain import Backup, Option
from ..session.snapshot import Snapshot
from .backup_sum import draw_sum
from .canvas import Canvas, clipped, spread
from .nouns import nouns
from .palette import ACCENT, BOLD, FAINT, GOOD, MUTED, TEXT
from .view import View

MOST_BARS = 11
SHORTEST_BAR = 0.2  # as a share of the longest
SIDE_BY_SIDE = 68  # columns from which a low panel has the sum beside the bars


def rows_wanted(snapshot: Snapshot) -> int:
    """The rows that the panel needs.

    It is judged by the start state, so that the panel keeps its size while the selection moves.
    """
    mdp, choices = snapshot.env.mdp, snapshot.env.mdp.choices(snapshot.env.first_state)
    starts = mdp.table.first_outcome[choices.start : choices.stop + 1]
    terms = int(np.diff(starts).max(initial=1))
    if snapshot.method.definition.takes_policy:
        terms = max(terms, mdp.n_actions)
    closing = 2 if snapshot.method.average else 0
    return 7 + closing + min(mdp.n_actions, MOST_BARS) + min(terms, 8)


def draw_state(
    view: View[Any],
    snapshot: Snapshot,
    options: list[Option],
    backup: Backup,
    width: int,
    height: int,
) -> Canvas:
    """Draw a state's value, a bar for each of its `options`, and the written-out `backup`."""
    canvas = Canvas(width, height)
    if not options:
        _write_value(canvas, snapshot, backup.state)
        canvas.write(2, 0, "The episode is over here.", MUTED)
        return canvas
    bars, sums = min(len(options), MOST_BARS), 1 + min(len(backup.terms), 3)
    sums += (backup.less is not None) + (backup.half_way_from is not None)
    if width >= SIDE_BY_SIDE and height < 2 + bars + sums:
        half = width // 2
        canvas.paste(0, 0, _draw_actions(view, snapshot, options, backup.state, half - 2, height))
        canvas.paste(0, half + 1, draw_sum(snapshot, backup, width - half - 1, height))
        return canvas
    gap = int(height >= 5 + bars + sums)
    rows = min(2 + gap + bars, max(height - sums, min(1 + bars, 5, height - 2), 1))
    canvas.paste(0, 0, _draw_actions(view, snapshot, options, backup.state, width, rows))
    canvas.paste(rows + gap, 0, draw_sum(snapshot, backup, width, height - rows - gap))
    return canvas


def _write_value(canvas: Canvas, snapshot: Snapshot, state: int) -> int:
    old, new = (number(value, 10) for value in snapshot.old_and_new(state))
    text = f"{new}, trapped" if snapshot.values[state] == -math.inf else new
    change = [(old, TEXT), (" → ", MUTED)] if old != new else []
    return canvas.line(0, 0, [("V  ", MUTED), *change, (text, ACCENT, BOLD)])


def _draw_actions(
    view: View[Any],
    snapshot: Snapshot,
    options: list[Option],
    state: int,
    width: int,
    height: int,
) -> Canvas:
    """The bars, under as many of the value, an empty row and their heading as there is room for."""
    canvas, loss = Canvas(width, height), nouns(snapshot.env).loss
    above = max(0, min(height - min(len(options), MOST_BARS), 3))
    if height > 4:
        above = max(above, 2 if height > 6 else 1)
    if above:
        end = _write_value(canvas, snapshot, state)
        remark = "no episode acts here"
        if not snapshot.env.acting[state] and end + len(remark) < width:
            canvas.right(0, remark, MUTED)
        elif above == 1 and end + len(loss) + 6 < width:
            canvas.right(0, f"Q · {loss}", MUTED)
    if above > 1:
        canvas.write(above - 1, 0, _heading(snapshot, width - len(loss) - 1), MUTED)
        canvas.right(above - 1, loss, MUTED)
    canvas.paste(above, 0, _draw_bars(view, snapshot, options, width, height - above))
    return canvas


def _heading(snapshot: Snapshot, width: int) -> str:
    if not snapshot.stationary:
        return f"Q with {counted(max(snapshot.step.sweep, 1), 'step')} left"
    if snapshot.gain is not None:
        return f"Q, less the {nouns(snapshot.env).gain}"
    if snapshot.env.costs:
        full = "Q as costs: the lowest is best"
        return full if len(full) <= width else "Q: lowest is best"
    full = "Q, one step ahead of the board"
    return full if len(full) <= width else "Q, one step ahead"


def _draw_bars(
    view: View[Any], snapshot: Snapshot, options: list[Option], width: int, height: int
) -> Canvas:
    """A row for each action, or for those that matter most."""
    canvas, listed, mdp = Canvas(width, height), options, snapshot.env.mdp
    if len(options) > height:
        ranked = sorted(options, key=lambda option: (not option.shown, not option.best, -option.q))
        listed = sorted(ranked[: max(height - 1, 1)])
        canvas.write(len(listed), 0, f"and {len(options) - len(listed):,} more", MUTED)
    top = max(option.q for option in options)
    losses = [0.0 if option.best else top - option.q for option in listed]
    worst = max(filter(math.isfinite, losses), default=0.0) or 1.0
    tags = _tags(listed, losses, snapshot.follows_policy, roomy=width >= 36)
    texts = [number(mdp.for_user(option.q)) for option in listed]
    labels = [view.action_label(option.action) for option in listed]
    numbers_width = max(map(len, texts)) + max(map(len, tags)) + 2
    label_width = _label_width(labels, width - numbers_width)
    x = label_width + max(map(len, texts)) + 2
    room = width - label_width - numbers_width - 1
    for y, option in enumerate(listed):
        look = (GOOD, BOLD) if option.shown else (TEXT, 0)
        canvas.write(y, 0, clipped(labels[y], label_width), *look)
        canvas.write(y, x - 1 - len(texts[y]), texts[y], *look)
        if room > 2:
            length = _bar_length(room, option.best, losses[y] / worst, mdp.costs)
            end = canvas.write(y, x, "▆" * length, GOOD if option.shown else MUTED)
            canvas.write(y, end, "·" * (room - length), FAINT)
        canvas.right(y, tags[y], GOOD if option.shown else TEXT)
    return canvas


def _label_width(labels: list[str], room: int) -> int:
    """Names leave the bars some room, unless that would make two of them look alike."""
    longest = max(len(spread(label)) for label in labels)
    width = min(longest, max(room - 7, 7))
    while width < min(longest, room) and len({clipped(x, width) for x in labels}) < len(labels):
        width += 1
    return width


def _bar_length(room: int, best: bool, share_of_worst: float, costs: bool) -> int:
    """A loss shortens a bar of reward, and lengthens one of cost. Even the least loss shows."""
    if not math.isfinite(share_of_worst):
        return room if costs else 0
    gap = 0 if best else max(round(room * share_of_worst * (1 - SHORTEST_BAR)), 1)
    return room - round(room * (1 - SHORTEST_BAR)) + gap if costs else room - gap


def _tags(
    listed: list[Option], losses: list[float], follows_policy: bool, roomy: bool
) -> list[str]:
    """Each listed action's loss, or the word for what it is."""
    improvable = any(option.shown and not option.best for option in listed)
    tags = []
    for option, loss in zip(listed, losses, strict=True):
        amount = number(loss, 6) if loss > 0 else "tiny"
        if option.shown and follows_policy:
            tags.append(f"policy {amount}" if roomy and not option.best else "policy")
        elif not option.best:
            tags.append(amount)
        elif option.shown:
            tags.append("best")
        else:
            tags.append("better" if improvable else "as good")
    return tags

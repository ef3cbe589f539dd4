"""A slider's strip: its value, a track that marks the switches of the policy, and an axis."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..base.arrays import Mask
from ..model.environment import Environment
from ..scene.words import state_name
from ..session.scale import Scale, written
from ..session.slider import SearchProgress
from .axes import ticks_across, write_across
from .canvas import Canvas, Span, spread
from .palette import ACCENT, BAD, BOLD, FAINT, MARK, MUTED, REVERSE, TEXT

if TYPE_CHECKING:
    from ..results.vary.switch import Switch

MARGIN = 2  # columns on each side of the track
MOST_NAMED = 6  # states in the line on a switch


class Strip(NamedTuple):
    """All that the strip shows."""

    name: str
    value: float
    was: float | None  # before the slider was opened
    refused: bool
    progress: SearchProgress


def track_width(width: int) -> int:
    """The columns that the track has in a strip of this width."""
    return max(width - 2 * MARGIN, 1)


def draw_strip(strip: Strip, width: int, height: int) -> Canvas:
    """Three rows: the value and the search in words, the track, and its axis."""
    canvas, scale, columns = Canvas(width, height), strip.progress.scale, track_width(width)
    legend = _draw_track(canvas, strip, columns)
    ticks = ticks_across(scale.low, scale.high, columns, whole=scale.whole)
    write_across(canvas, 2, MARGIN, columns, ticks, MUTED)

    ink = BAD if strip.refused else ACCENT
    x = canvas.write(0, 1, f"● {strip.name} = {written(strip.value)}", ink, BOLD)
    was = "" if strip.was in (None, strip.value) else f" (was {written(strip.was or 0)})"
    full, brief = _search_words(strip.progress)
    for before, words in ((was, full), (was, brief), ("", brief)):
        spans: list[Span] = [*legend, (words, MUTED)]
        start = width - 1 - sum(len(spread(span[0])) for span in spans)
        if start >= x + len(before) + 2:
            canvas.write(0, x, before, MUTED)
            break
    canvas.line(0, max(start, x + 2), spans)
    return canvas


def _draw_track(canvas: Canvas, strip: Strip, columns: int) -> list[Span]:
    """Draw the second row, and give the key to the marks on it."""
    progress, scale = strip.progress, strip.progress.scale

    def column(value: float) -> int:
        return MARGIN + _column(scale, value, columns)

    canvas.write(1, MARGIN, "┄" * columns, FAINT)
    canvas.write(1, MARGIN, "━" * (columns * progress.visited // progress.planned), MUTED)
    for low, high in progress.refused:
        canvas.write(1, column(low), "×" * (column(high) - column(low) + 1), BAD)
    counts = Counter(column(switch.at) for switch in progress.switches)
    for x, count in counts.items():
        canvas.write(1, x, _sign(count), MARK, BOLD)
    knob = column(strip.value)
    if knob in counts:  # The knob must not hide a switch.
        canvas.write(1, knob, _sign(counts[knob]), ACCENT, BOLD | REVERSE)
    else:
        canvas.write(1, knob, "●", ACCENT, BOLD)

    found = len(progress.switches)
    legend: list[Span] = []
    if found:
        legend += [("◆ ", MARK, BOLD), (f"{found:,} switch{'es' if found > 1 else ''}  ", TEXT)]
    elif progress.done:
        legend.append(("no switch found  ", TEXT))
    if (most := max(counts.values(), default=0)) > 1:
        legend += [(_sign(most), MARK, BOLD), (" together  ", MUTED)]
    if progress.refused:
        legend += [("×", BAD), (" refused  ", MUTED)]
    return legend


def _column(scale: Scale, value: float, columns: int) -> int:
    return round(max(0.0, min(scale.share(value), 1.0)) * (columns - 1))


def _sign(switches: int) -> str:
    """The mark on a column that holds so many."""
    if switches == 1:
        return "◆"
    return str(switches) if switches < 10 else "#"


def _search_words(progress: SearchProgress) -> tuple[str, str]:
    """How far or how finely the range has been searched, in full and in brief."""
    if not progress.done:
        share = f"{progress.visited / progress.planned:.0%}"
        return f"searching for switches … {share}", f"searching {share}"
    if progress.complete:
        return "searched every whole number", "searched all"
    scale = progress.scale
    gap = (scale.high - scale.low) / max(progress.planned - 1, 1)
    full = f"searched every {gap:.3g}"
    if progress.between:
        full += f", and {progress.between:,} values between"
    if progress.reached_limit:
        return f"{full}; there may be more", "there may be more"
    return full, f"searched every {gap:.3g}"


def switch_lines(
    env: Environment, switch: Switch, progress: SearchProgress, rising: bool
) -> tuple[str, str]:
    """Which switch has been passed, and what it does to each state in that direction."""
    count, number = len(switch.changes), progress.switches.index(switch) + 1
    where = f"at {switch.at:.6g}"
    if not switch.located:
        where = f"between {switch.low:.6g} and {switch.high:.6g}"
    side = "above" if rising else "below"
    headline = (
        f"{side} switch {number:,} of {len(progress.switches):,}, {where}: "
        f"{count:,} state{'s' if count > 1 else ''} flipped"
    )
    parts = []
    flipped = flipped_states(env, switch)
    for state, (name, before, after) in zip(
        switch.states[:MOST_NAMED], switch.changes, strict=False
    ):
        old, new = (before, after) if rising else (after, before)
        is_shown = state < len(flipped) and flipped[state]
        parts.append(f"{_place(env, state) if is_shown else name}: {old} → {new}")
    if count > MOST_NAMED:
        parts.append(f"and {count - MOST_NAMED:,} more")
    return headline, " · ".join(parts)


def flipped_states(env: Environment, switch: Switch) -> Mask:
    """Marks the switch's states. A setting such as a size may have taken some of them away."""
    mdp = env.mdp
    flipped = np.zeros(mdp.n_states, bool)
    for state, change in zip(switch.states, switch.changes, strict=True):
        if state < mdp.n_states and mdp.states[state] == change.state:
            flipped[state] = True
    return flipped


def _place(env: Environment, state: int) -> str:
    """A cell is easier to find by its row and column than by its number."""
    if env.grid and len(env.grid.cells) == 1 and (place := env.grid.place(state)):
        return f"row {place[1]}, column {place[2]}"
    return f"state {state_name(env, state)}"

"""The convergence plot: one run step by step, or several against the work that they have done."""

import math
from collections.abc import Sequence
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator

from ..base.arrays import Floats
from . import style
from .sheet import blank_axis
from .style import KEY_SIZE, PLAIN, Key, plain

SIZE = 5.6, 3.4  # inches
COLOURS = style.BLUE, "#d55e00", "#009e73", "#cc79a7", "#f0b030", "#56b4e9", style.INK
FAR_APART = 20  # If one run works this many times as long as another, the work gets a log scale.
MAX_DOTS = 40  # steps that are each marked on a curve
MAX_TICKS = 8
# The powers of ten on the scale. More would show only rounding, or flatten a race's slower runs.
DECADES, RACE_DECADES = 13, 5
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Curves(NamedTuple):
    """One run, with an entry for each step from the start. NaN is "not known"."""

    name: str
    unit: str  # what a step is called
    backups: Floats  # so far
    changes: Floats
    errors: Floats
    solves: list[int]  # the steps that are linear solves, and so make no backups
    optimal_from: int | None  # the step since which the policy is optimal


def convergence_figure(runs: Sequence[Curves], title: str, quantity: str) -> Figure:
    """A log scale has no place for 0, which lies on the lower edge with all that is too small.

    `quantity` is what the values are called.
    """
    figure, ax = blank_axis(SIZE)
    if len(runs) == 1:
        key = _put_steps(ax, runs[0])
        ax.set_ylabel(f"largest difference in {quantity}", **PLAIN)
    else:
        key = _put_race(ax, runs)
        ax.set_ylabel(f"largest true error in {quantity}", **PLAIN)
    if any(line.get_marker() == "v" for line in ax.lines):
        key.append((style.sign("v", style.MUTED), "exactly 0"))
    ax.tick_params(labelsize=KEY_SIZE)
    ax.grid(color=style.BLANK)
    style.open_frame(ax)
    style.put_key(ax, key, drop=40)
    style.put_title(ax, title)
    return figure


def _put_steps(ax: Axes, run: Curves) -> Key:
    _set_scale(ax, np.append(run.changes, run.errors), DECADES)
    steps = np.arange(len(run.errors), dtype=float)
    key: Key = []
    for numbers, dashes, words in (
        (run.errors, "-", "true error"),
        (run.changes, "--", "largest change"),
    ):
        if not np.isnan(numbers).all():
            key.append((_put_curve(ax, steps, numbers, dashes, style.BLUE), words))
    if run.optimal_from is not None:
        line = ax.axvline(run.optimal_from, color=style.BLUE, linestyle=":", linewidth=1.2)
        key.append((line, f"policy optimal from {run.unit} {run.optimal_from:,}"))
    _count_along(ax, max(steps[-1], 1), run.unit)
    return key


def _put_race(ax: Axes, runs: Sequence[Curves]) -> Key:
    """A run that has no true values shows its largest change instead."""
    heights = [run.changes if np.isnan(run.errors).all() else run.errors for run in runs]
    _set_scale(ax, np.concatenate(heights), RACE_DECADES)
    key: Key = []
    marks: Key = []
    for run, numbers, colour in zip(runs, heights, cycle(COLOURS)):
        known, optimal = numbers is run.errors, run.optimal_from
        line = _put_curve(ax, run.backups, numbers, "-" if known else "--", colour)
        key.append((line, plain(run.name) + ("" if known else ": largest change")))
        on_scale = np.maximum(numbers, ax.get_ylim()[0])
        for steps, marker, words in (
            (run.solves, "s", "an exact solve, not counted"),
            (
                [] if optimal is None else [optimal],
                "*",
                "policy optimal from here",
            ),
        ):
            look: dict[str, Any] = {"ms": 11 if marker == "*" else 6, "clip_on": False, "zorder": 3}
            ax.plot(run.backups[steps], on_scale[steps], marker, color=colour, mec="white", **look)
            marks += [(style.sign(marker, style.MUTED, look["ms"] - 1), words)] if steps else []
    totals = [max(run.backups[-1], 1) for run in runs]
    _count_along(ax, max(totals), "backups done")
    if max(totals) > FAR_APART * min(totals):
        first = min(run.backups[run.backups > 0].min(initial=max(totals)) for run in runs)
        ax.set_xscale("symlog", linthresh=10 ** math.floor(math.log10(first)), linscale=0.4)
        ax.set_xlim(0, 1.2 * max(totals))
    ax.xaxis.set_major_formatter("{x:,.0f}")
    return key + style.once_each(marks)


def _count_along(ax: Axes, last: float, what: str) -> None:
    ax.set_xlim(-0.02 * last, 1.02 * last)
    ax.xaxis.set_major_locator(style.round_integers(7))
    ax.set_xlabel(what, **PLAIN)


def _set_scale(ax: Axes, numbers: Floats, decades: int) -> None:
    numbers = numbers[np.isfinite(numbers)]
    powers = np.log10(numbers[numbers > 0]) if (numbers > 0).any() else np.zeros(1)
    low, high = math.floor(powers.min()), math.ceil(powers.max() + 0.05)
    lowest = math.ceil(powers[0] + 0.05) - decades  # from the start, since a run may diverge
    is_cut, low = low < lowest, max(low, lowest)
    stride = math.ceil((high - low) / MAX_TICKS)
    ticks = {
        10.0**power: "10" + str(power).translate(SUPERSCRIPTS)
        for power in range(low, high + 1)
        if (power - low * is_cut) % stride == 0
    }
    bottom = 10.0**low
    if is_cut:
        ticks[bottom] = f"≤ {ticks[bottom]}"
    elif (numbers == 0).any():  # It stands apart from the scale, beyond a break in the axis.
        gap = 10 ** ((high - low) / 14)
        bottom /= gap**2
        ticks[bottom] = "0"
        ax.spines["left"].set_bounds(bottom * gap, 10.0**high)
    ax.set_yscale("log")
    ax.set_yticks(list(ticks), list(ticks.values()), **PLAIN)
    ax.set_ylim(bottom, 10.0**high)
    ax.yaxis.set_minor_locator(NullLocator())


def _put_curve(ax: Axes, places: Floats, numbers: Floats, dashes: str, colour: str) -> Line2D:
    steps, known = places[np.isfinite(numbers)], numbers[np.isfinite(numbers)]
    marker = "o" if len(steps) <= MAX_DOTS else ""
    heights = np.maximum(known, ax.get_ylim()[0])
    (line,) = ax.plot(steps, heights, dashes, color=colour, marker=marker, markersize=3.5)
    if dashes != "-":
        line.set_markerfacecolor("white")
    if (known == 0).any():
        ax.plot(steps[known == 0], heights[known == 0], "v", color=colour, clip_on=False)
    return line

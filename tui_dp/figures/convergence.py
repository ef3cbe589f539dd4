"""The convergence plot: the largest change and the true error, step by step."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator

from ..base.arrays import Floats
from . import style
from .sheet import blank_axis, house_style, saved
from .style import KEY_SIZE, PLAIN, Key, plain

SIZE = 5.6, 3.4  # inches
COLOURS = style.BLUE, "#d55e00"
MAX_DOTS = 40  # steps that are each marked on a curve
MAX_TICKS = 8
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Curves(NamedTuple):
    """One run, with an entry for each step from the start. NaN is "not known"."""

    name: str
    changes: Floats
    errors: Floats
    optimal_from: int | None  # the step since which the policy is optimal


def convergence_file(
    runs: Sequence[Curves], title: str, unit: str, quantity: str, kind: str
) -> bytes:
    """The plot of one run or two as "png", "pdf" or "svg".

    `unit` is what a step is called, and `quantity` what the values are called.
    """
    with house_style(kind):
        figure, ax = blank_axis(SIZE)
        draw_convergence(ax, runs, unit)
        ax.set_ylabel(f"largest difference in {quantity}", **PLAIN)
        style.put_title(ax, title)
        return saved(figure, kind)


def draw_convergence(ax: Axes, runs: Sequence[Curves], unit: str) -> None:
    """Plot the runs on a log scale. That has no place for 0, which is marked on the lower edge."""
    _set_scale(ax, np.concatenate([each for run in runs for each in (run.changes, run.errors)]))
    key: Key = []
    any_zero = False
    for run, colour in zip(runs, COLOURS, strict=False):
        whose = f"{plain(run.name)}: " if len(runs) > 1 else ""
        for numbers, dashes, words in (
            (run.errors, "-", "true error"),
            (run.changes, "--", "largest change"),
        ):
            if not np.isnan(numbers).all():
                key.append((_put_curve(ax, numbers, dashes, colour), whose + words))
                any_zero |= bool((numbers == 0).any())
        if run.optimal_from is not None:
            line = ax.axvline(run.optimal_from, color=colour, linestyle=":", linewidth=1.2)
            key.append((line, f"{whose}policy optimal from {unit} {run.optimal_from:,}"))
    if any_zero:
        key.append((style.sign("v", style.MUTED), "exactly 0"))
    last = max(1, *(len(run.changes) - 1 for run in runs))
    ax.set_xlim(-0.02 * last, 1.02 * last)
    ax.xaxis.set_major_locator(style.round_integers())
    ax.set_xlabel(unit, **PLAIN)
    ax.tick_params(labelsize=KEY_SIZE)
    ax.grid(color=style.BLANK)
    style.open_frame(ax)
    style.put_key(ax, key, drop=40)


def _set_scale(ax: Axes, numbers: Floats) -> None:
    powers = np.log10(numbers[numbers > 0]) if (numbers > 0).any() else np.zeros(1)
    low, high = math.floor(powers.min()), math.ceil(powers.max() + 0.05)
    stride = math.ceil((high - low) / MAX_TICKS)
    ticks = {
        10.0**power: "10" + str(power).translate(SUPERSCRIPTS)
        for power in range(low, high + 1)
        if power % stride == 0
    }
    bottom = 10.0**low
    if (numbers == 0).any():  # It stands apart from the scale, beyond a break in the axis.
        gap = 10 ** ((high - low) / 14)
        bottom /= gap**2
        ticks[bottom] = "0"
        ax.spines["left"].set_bounds(bottom * gap, 10.0**high)
    ax.set_yscale("log")
    ax.set_yticks(list(ticks), list(ticks.values()), **PLAIN)
    ax.set_ylim(bottom, 10.0**high)
    ax.yaxis.set_minor_locator(NullLocator())


def _put_curve(ax: Axes, numbers: Floats, dashes: str, colour: str) -> Line2D:
    steps = np.flatnonzero(~np.isnan(numbers))
    known = numbers[steps]
    marker = "o" if len(steps) <= MAX_DOTS else ""
    heights = np.where(known > 0, known, np.nan)
    (line,) = ax.plot(steps, heights, dashes, color=colour, marker=marker, markersize=3.5)
    if dashes != "-":
        line.set_markerfacecolor("white")
    zeros = steps[known == 0]
    ax.plot(zeros, np.full(len(zeros), ax.get_ylim()[0]), "v", color=colour, clip_on=False)
    return line

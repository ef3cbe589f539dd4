"""Figures across the values of a setting, with the policy's switches marked."""

import textwrap
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from . import style
from .sheet import blank_axis, house_style, saved
from .style import KEY_SIZE, PLAIN, Key

WIDTH, PANEL_HEIGHT = 5.6, 1.8  # inches
GAP = 0.1  # between panels, as a share of one
MAX_DOTS = 40  # values that are drawn as dots, and not as a curve
NOTE_WIDTH, NOTE_LINES = 80, 3  # of the words about one switch
SWITCH, CROWDED = "#d55e00", "#fbe3d0"


class Chart(NamedTuple):
    title: str
    name: str  # of the setting
    places: list[float]  # of the rows, along the axis
    labels: list[str] | None  # for values that are not numbers, whose places are 0, 1, 2 and so on
    curves: dict[str, list[Any]]  # a panel each, with a number or None for each place
    switches: list[float]
    policy: str  # what it is that switches
    notes: list[str]  # what changes at each switch, or nothing if they are many
    crowded: list[tuple[float, float]]  # stretches whose switches were not located
    refused: list[float]  # places with no answer


def variation_file(chart: Chart, kind: str) -> bytes:
    """The chart as "png", "pdf" or "svg"."""
    count = len(chart.curves)
    with house_style(kind):
        figure, whole = blank_axis((WIDTH, PANEL_HEIGHT * max(count, 1.5)))
        whole.remove()
        grid = {"left": 0, "right": 1, "bottom": 0, "top": 1, "hspace": GAP}
        panels = figure.subplots(count, sharex=True, squeeze=False, gridspec_kw=grid)[:, 0]
        marks: dict[str, Any] = {}
        for ax, title in zip(panels, chart.curves, strict=True):
            marks |= _put_curve(ax, chart, title) | _put_switches(ax, chart)
        last = panels[-1]
        if chart.labels:
            last.set_xlim(-0.5, len(chart.labels) - 0.5)
            style.put_ticks(last.xaxis, chart.labels, WIDTH * 72)
        elif all(isinstance(place, int) for place in chart.places):
            last.xaxis.set_major_locator(MaxNLocator(integer=True))
        last.set_xlabel(style.axis_title(chart.name), **PLAIN)
        figure.align_ylabels(panels)
        style.put_title(panels[0], chart.title)
        key: Key = [(mark, words) for words, mark in marks.items()]
        style.put_key(last, key, drop=40)
        _put_notes(last, chart.notes)
        return saved(figure, kind)


def _put_notes(ax: Axes, notes: list[str]) -> None:
    """List the switches beneath the key."""
    if not notes:
        return
    wrapper = textwrap.TextWrapper(
        NOTE_WIDTH, subsequent_indent="    ", max_lines=NOTE_LINES, placeholder=" …"
    )
    ax.annotate(
        "\n".join(map(wrapper.fill, notes)),
        (0, 0),
        xycoords=ax.get_legend() or ax,
        xytext=(0, -6),
        textcoords="offset points",
        va="top",
        size=KEY_SIZE,
        linespacing=1.4,
        **PLAIN,
    )


def _put_curve(ax: Axes, chart: Chart, title: str) -> dict[str, Any]:
    """Draw one panel's numbers. Gives the marks that need explaining, by their words."""
    order = np.argsort(chart.places)
    places = np.array(chart.places, float)[order]
    heights = np.array(chart.curves[title], float)[order]
    # A line between far points would claim values that were never found.
    apart = chart.labels or len(places) <= MAX_DOTS
    ax.plot(
        places,
        np.where(np.isfinite(heights), heights, np.nan),
        color=style.BLUE,
        linestyle="" if apart else "-",
        marker="o" if apart else "",
        markersize=4,
    )
    marks = {}
    for words, marker, where in (
        ("no answer", "x", chart.refused),
        ("infinity", "^", places[np.isposinf(heights)].tolist()),
        ("minus infinity", "v", places[np.isneginf(heights)].tolist()),
    ):
        if where:
            on_edge: dict[str, Any] = {"transform": ax.get_xaxis_transform(), "clip_on": False}
            ax.plot(where, [0] * len(where), marker, color=style.BAD, markersize=4, **on_edge)
            marks[words] = style.sign(marker, style.BAD)
    if title == "chance of success":
        ax.set_ylim(-0.04, 1.04)
        ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.set_ylabel(title, **PLAIN)
    ax.tick_params(labelsize=KEY_SIZE)
    ax.grid(axis="y", color=style.BLANK)
    style.open_frame(ax)
    return marks


def _put_switches(ax: Axes, chart: Chart) -> dict[str, Any]:
    marks: dict[str, Any] = {}
    for at in chart.switches:
        line = ax.axvline(at, color=SWITCH, linestyle="--", linewidth=0.8, zorder=1)
        marks[f"{chart.policy} switches"] = line
    for low, high in chart.crowded:
        ax.axvspan(low, high, color=CROWDED, linewidth=0, zorder=0)
        marks["switches that were not located"] = style.swatch(CROWDED)
    return marks
